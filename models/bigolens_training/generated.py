"""Programs whose time is known by construction: the brute force and roundabout loops that the corpora lack."""

from random import Random
from textwrap import indent

from bigolens.bounds.algebra import Growth
from bigolens.bounds.notation import growth_name
from bigolens_training.corpora import Row

# In a template, `I` is a fresh variable and BODY what repeats. Each comes with its degree and its logarithms.
_LOOPS = (
    ("for I in range(n):\n    BODY", 1, 0),
    ("for I in items:\n    BODY", 1, 0),
    ("for I in range(4):\n    BODY", 0, 0),
    ("I = n\nwhile I > 0:\n    BODY\n    I -= 1", 1, 0),
    ("I = 0\nwhile True:\n    if I >= n:\n        break\n    BODY\n    I += 1", 1, 0),
    ("I = 0\ndoneI = False\nwhile not doneI:\n    BODY\n    I += 1\n    doneI = I >= n", 1, 0),
    ("I = 0\nwhile I < n:\n    BODY\n    I += 1 + items[I] % 2", 1, 0),
    ("I = 1\nwhile I % n != 0:\n    BODY\n    I += 1", 1, 0),
    ("I = 0\nwhile items[I] != max_item:\n    BODY\n    I = (I + 1) % n", 1, 0),
    ("I = 1\nwhile I < n:\n    BODY\n    I *= 2", 0, 1),
    ("I = n\nwhile I > 1:\n    BODY\n    I = I // 2 if I % 2 == 0 else I - 1", 0, 1),
    ("I = 0\nwhile 2**I < n:\n    BODY\n    I += 1", 0, 1),
    ("I, nextI = 1, 1\nwhile nextI < n:\n    BODY\n    I, nextI = nextI, I + nextI", 0, 1),
    ("I = n\nwhile I > 3:\n    BODY\n    I -= I // 3", 0, 1),
    ("I = 1\nwhile I * I <= n:\n    BODY\n    I += 1", 0.5, 0),
    ("I, restI = 1, n\nwhile restI > 0:\n    BODY\n    restI -= I\n    I += 1", 0.5, 0),
    ("I = 0\nwhile I * (I + 1) // 2 < n:\n    BODY\n    I += 1", 0.5, 0),
    ("def walkI(I):\n    if I == n:\n        return\n    BODY\n    walkI(I + 1)\nwalkI(0)", 1, 0),
    ("def walkI(I):\n    if I > 1:\n        BODY\n        walkI(I // 2)\nwalkI(n)", 0, 1),
    (
        "def splitI(I, endI):\n    if endI - I < 2:\n        BODY\n        return\n"
        "    splitI(I, (I + endI) // 2)\n    splitI((I + endI) // 2, endI)\nsplitI(0, n)",
        1,
        0,
    ),
)
_EXPONENTIAL = (
    "for I in range(1 << n):\n    BODY",
    "def tryI(I):\n    if I == n:\n        BODY\n        return\n    tryI(I + 1)\n    tryI(I + 1)\ntryI(0)",
    "def tryI(I):\n    BODY\n    for restI in range(I, n):\n        tryI(restI + 1)\ntryI(0)",
    "def tryI(I):\n    BODY\n    return 1 if I < 2 else tryI(I - 1) + tryI(I - 2)\ntryI(n)",
)
_WORK = (
    ("total[0] += 1", 0, 0),
    ("total[0] = max(total[0], items[0] * 3)", 0, 0),
    ("if total[0] % 3 == 0:\n    total[0] += items[-1]", 0, 0),
    ("total[0] += sum(items)", 1, 0),
    ("total[0] += -1 in items", 1, 0),
    ("total[0] += sorted(items)[0]", 1, 1),
)
_FUNCTION = (
    "def work(items):\n    n = len(items)\n    max_item = items[-1]\n    total = [0]\n    BODY\n    return total[0]\n"
)


def generated_rows(count: int, seed: int = 0) -> list[Row]:
    """Each is `work(items)`, whose worst case is a list of distinct numbers."""
    random = Random(seed)
    rows = []
    for number in range(count):
        code, degree, logs = random.choices(_WORK, weights=(3, 3, 3, 1, 1, 1))[0]
        growth = Growth(False, degree, logs)
        for depth in range(random.choice((1, 1, 2, 2, 3))):
            template, more_degree, more_logs = random.choice(_LOOPS)
            code = _around(template.replace("I", f"i{depth}"), code)
            growth = Growth(False, growth.degree + more_degree, growth.logs + more_logs)
        if random.random() < 0.1:
            code, growth = _around(random.choice(_EXPONENTIAL).replace("I", "k"), code), Growth(True, 0, 0)
        code = _around(_FUNCTION, code)
        rows.append(Row("generated", f"generated:{number}", "python", code, function="work", time=growth_name(growth)))
    return rows


def _around(template: str, body: str) -> str:
    before, _, after = template.partition("BODY")
    head = before.rstrip(" ")
    return head + indent(body, before[len(head) :]) + after
