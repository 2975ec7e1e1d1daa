def wander(n):
    seen = "start"
    while n != 1:
        n = (n * n + 5) % 1005 ^ n >> 1
    return n, seen
