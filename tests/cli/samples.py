LINEAR = """def solve(xs):
    total = 0
    for x in xs:
        total += x
    return total
"""
QUADRATIC = """def solve(xs):
    total = 0
    for x in xs:
        for y in xs:
            total += x * y
    return total
"""
GUESSED = """def solve(x):
    steps = 0
    while x != 1:
        x = x // 2 if x % 2 == 0 else 3 * x + 1
        steps += 1
    return steps
"""
BINARY_SEARCH = """def solve(xs, wanted):
    low, high = 0, len(xs) - 1
    while low <= high:
        middle = (low + high) // 2
        if xs[middle] == wanted:
            return middle
        if xs[middle] < wanted:
            low = middle + 1
        else:
            high = middle - 1
    return -1
"""
MISSTATED = "# Time: O(n)\n" + QUADRATIC
CALLER = "from helper import solve\n\n\ndef report(rows):\n    return solve(rows)\n"
