"""Runnable programs composed at random. The generator never works out what one costs: running it does.

Each has `run(xs, ys, n, graph, head)`, and reaches its worst case on one of the inputs of `counting.inputs`.
"""

import random
from dataclasses import dataclass, replace
from textwrap import dedent, indent

PRELUDE = "import bisect\nimport heapq\nfrom collections import deque\nfrom functools import cache\n"

# BODY is a random block; $N a number, $S and $T lists. Other $ names are made fresh.
# The first value is roughly the degree that the form adds, and only serves to keep programs quick to run.
# `$i` becomes a number that the body may use.
LOOPS = [
    (1, "for $i in range($N):\n    BODY"),
    (1, "for $i in range(1, $N + 1, 2):\n    BODY"),
    (1, "for $i in range($N, 0, -1):\n    BODY"),
    (1, "for $x in $S:\n    BODY"),
    (1, "for $i, $x in enumerate($S):\n    BODY"),
    (1, "for $x, $y in zip($S, $T):\n    BODY"),
    (1, "for $x in $S:\n    if $x < 0:\n        break\n    BODY"),
    (1, "for $x in $S:\n    if $x % 2:\n        continue\n    BODY"),
    (1, "$i = 0\nwhile $i < $N:\n    BODY\n    $i += 1"),
    (1, "$i = $N\nwhile $i > 0:\n    BODY\n    $i -= 2"),
    (1, "$i = 0\nwhile True:\n    if $i >= $N:\n        break\n    BODY\n    $i += 1"),
    (
        1,
        """
        $a, $b = 0, len($S) - 1
        while $a < $b:
            BODY
            if $S[$a] % 2:
                $a += 1
            else:
                $b -= 1
        """,
    ),
    (1, "$a = list($S)\nwhile $a:\n    $a.pop()\n    BODY"),
    (1, "$a = deque($S)\nwhile $a:\n    $a.popleft()\n    BODY"),
    (2, "$a = list($S)\nwhile $a:\n    $a.pop(0)\n    BODY"),
    (2, "$a = $S\nwhile $a:\n    $a = $a[1:]\n    BODY"),
    (1, "$a = list($S)\nheapq.heapify($a)\nwhile $a:\n    heapq.heappop($a)\n    BODY"),
    (0, "for $x in range(3):\n    BODY"),
    (0, "for $x in (-1, 1):\n    BODY"),
    (0.4, "$i = 1\nwhile $i < $N:\n    BODY\n    $i *= 2"),
    (0.4, "$i = $N\nwhile $i > 0:\n    BODY\n    $i //= 2"),
    (0.4, "$a = $N\nwhile $a:\n    BODY\n    $a >>= 1"),
    (
        0.4,
        """
        $a, $b = 0, $N
        while $a < $b:
            $c = ($a + $b) // 2
            BODY
            if $c % 3:
                $a = $c + 1
            else:
                $b = $c
        """,
    ),
    (0.6, "$a = 1\nwhile $a * $a <= $N:\n    BODY\n    $a += 1"),
    (1.4, "for $a in range(1, $N + 1):\n    for $b in range($a, $N + 1, $a):\n        BODY"),
    (1, "$a = 0\nfor $b in range(len($S)):\n    while $a < $b and $S[$a] + 3 < $S[$b]:\n        BODY\n        $a += 1"),
    (1, "$a = []\nfor $x in $S:\n    while $a and $a[-1] < $x:\n        $a.pop()\n        BODY\n    $a.append($x)"),
    (2, "$a = []\nfor $x in $S:\n    $a.append($x)\n    for $y in $a:\n        BODY"),
    (
        1,
        """
        $a = []
        for $x in $S:
            $a.append($x)
            if $x % 5 == 0:
                for $y in $a:
                    BODY
                $a = []
        """,
    ),
]
LOOPS_OVER_STRUCTURES = [
    (1, "$a = head\nwhile $a is not None:\n    BODY\n    $a = $a.next"),
    (1, "for $a in range(len(graph)):\n    for $b in graph[$a]:\n        graph[$b]\n        BODY"),
    (
        1,
        """
        $a, $b = {0}, deque([0])
        while $b:
            for $c in graph[$b.popleft()]:
                if $c not in $a:
                    $a.add($c)
                    $b.append($c)
                    BODY
        """,
    ),
]
OPERATIONS = [
    (0, "total += len($S)"),
    (0, "total += $N % 7"),
    (0.4, "total += bisect.bisect_left($S, total)"),
    (1, "total += sum($S) % 3"),
    (1, "total += max($S, default=0) % 3"),
    (1, "total += $S.count(total)"),
    (1, "if total in $S:\n    total += 1"),
    (1, "total += len($S[1:])"),
    (1, "total += len($S + $T)"),
    (1, "total += len([0] * $N)"),
    (1, "total += len([$x + 1 for $x in $S if $x % 2])"),
    (1, "total += any($x < 0 for $x in $S)"),
    (1, "$a = set($S)\nfor $x in $T:\n    total += $x in $a"),
    (1, "$a = {}\nfor $x in $S:\n    $a[$x] = $a.get($x, 0) + 1"),
    (1.4, "total += len(sorted($S))"),
]
# How to make a container, how to add to it, and the degree of that.
CONTAINERS = [
    ("[]", "$C.append(total)", 0),
    ("set()", "$C.add(total)", 0),
    ("{}", "$C[total] = 1", 0),
    ("deque()", "$C.appendleft(total)", 0),
    ("[]", "heapq.heappush($C, total)", 0),
    ("set()", "if total not in $C:\n    $C.add(total)", 0),
    ("[]", "if total not in $C:\n    $C.append(total)", 1),
    ("[]", "$C.insert(0, total)", 1),
    ("[]", "$C = $C + [total]", 1),
]
# The degree, the call, and the helper `$f`, whose body may use `k` and `s`.
HELPERS = [
    (0, "$f($S, $N)", "def $f(s, k):\n    BODY\n    return 1"),
    (1, "$f($S, $N)", "def $f(s, k):\n    if k <= 0:\n        return 0\n    BODY\n    return $f(s, k - 1)"),
    (0.4, "$f($S, $N)", "def $f(s, k):\n    if k <= 1:\n        return 0\n    BODY\n    return $f(s, k // 2)"),
    (
        1,
        "$f($S, $N)",
        "def $f(s, k):\n    if k <= 1:\n        return 0\n    BODY\n    return $f(s, k // 2) + $f(s, k // 2)",
    ),
    (2, "$f($S, $N)", "def $f(s, k):\n    if not s:\n        return 0\n    BODY\n    return $f(s[1:], k)"),
    (
        1.4,
        "$f($S, $N)",
        """
        def $f(s, k):
            if len(s) <= 1:
                return 0
            BODY
            middle = len(s) // 2
            return $f(s[:middle], k) + $f(s[middle:], k)
        """,
    ),
    (
        1,
        "$f($S, $N, {})",
        """
        def $f(s, k, memo):
            if k <= 1:
                return 0
            if k not in memo:
                BODY
                memo[k] = $f(s, k - 1, memo) + $f(s, k - 2, memo)
            return memo[k]
        """,
    ),
    (
        1,
        "$f($S, $N)",
        """
        def $f(s, start):
            @cache
            def step(k):
                if k <= 1:
                    return 0
                BODY
                return step(k - 1) + step(k - 2)
            return step(start)
        """,
    ),
    (
        1,
        "$f($S, $N)",
        """
        def $f(s, k):
            if k <= 0:
                return 0
            BODY
            return $f_back(s, k - 1)

        def $f_back(s, k):
            return $f(s, k - 1) if k > 0 else 0
        """,
    ),
]
EXPONENTIAL = [
    "def $f(k):\n    return 1 if k <= 1 else $f(k - 1) + $f(k - 2)",
    "def $f(k):\n    total = 0\n    for mask in range(1 << k):\n        total += 1\n    return total",
    "def $f(k):\n    total = 1\n    for i in range(k):\n        total += $f(i)\n    return total",
]


@dataclass(frozen=True)
class _Scope:
    numbers: tuple[str, ...]
    lists: tuple[str, ...]
    room: float
    depth: int = 0
    has_structures: bool = False
    filling: str | None = None
    """The statement that ends each innermost block."""


def program(seed):
    return _Generator(seed).program()


class _Generator:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._helpers = []
        self._names = 0

    def program(self):
        room = self._random.choice([0.5, 1.5, 2, 2, 2.5, 3])
        body = self._block(_Scope(("n", "len(xs)", "len(ys)"), ("xs", "ys"), room, has_structures=True))
        if self._random.random() < 0.03:
            name = self._fresh("f")
            self._helpers.append(self._random.choice(EXPONENTIAL).replace("$f", name))
            body += f"\ntotal += {name}(n)"
        run = "def run(xs: list, ys: list, n, graph, head):\n" + indent(f"total = 0\n{body}\nreturn total", "    ")
        return "\n\n".join([PRELUDE, *self._helpers, run]) + "\n"

    def _block(self, scope):
        if scope.filling:
            return self._loop(scope) if scope.room > 0 and scope.depth < 3 else f"total += 1\n{scope.filling}"
        return "\n".join(self._statement(scope) for _ in range(self._random.choice([1, 1, 1, 2])))

    def _statement(self, scope):
        forms = [self._operation] * (1 + 2 * scope.depth)
        if scope.depth < 3:
            forms += [self._loop] * 6 + [self._call] * 2 + [self._container] * (scope.room >= 1)
        return self._random.choice(forms)(scope)

    def _operation(self, scope):
        return self._filled(self._pick(OPERATIONS, scope)[1], scope)[0]

    def _loop(self, scope):
        degree, template = self._pick(LOOPS + LOOPS_OVER_STRUCTURES * scope.has_structures, scope)
        text, counter = self._filled(template, scope)
        numbers = (*scope.numbers, counter, counter) if counter else scope.numbers
        return _with_body(
            text, self._block(replace(scope, numbers=numbers, room=scope.room - degree, depth=scope.depth + 1))
        )

    def _call(self, scope):
        degree, call, definition = self._pick(HELPERS, scope)
        name = self._fresh("f")
        body = self._block(_Scope(("k", "k", "len(s)"), ("s",), scope.room - degree, scope.depth + 1))
        self._helpers.append(_with_body(dedent(definition).strip().replace("$f", name), f"total = 0\n{body}"))
        return "total += " + self._filled(call.replace("$f", name), scope)[0]

    def _container(self, scope):
        """Fills a container in random loops, then goes through it."""
        empty, addition, degree = self._random.choice([each for each in CONTAINERS if 1 + each[2] <= scope.room])
        name, item = self._fresh("c"), self._fresh("x")
        size = 1 if degree else self._random.choice([1, min(2, scope.room)])
        filling = self._loop(replace(scope, room=size, filling=addition.replace("$C", name)))
        body = self._block(replace(scope, room=scope.room - size, depth=scope.depth + 2))
        return f"{name} = {empty}\n{filling}\n" + _with_body(f"for {item} in {name}:\n    BODY", body)

    def _pick(self, forms, scope):
        return self._random.choice([form for form in forms if form[0] <= scope.room + 0.01])

    def _filled(self, template, scope):
        text, choose = dedent(template).strip(), self._random.choice
        names = {letter: self._fresh(letter) for letter in "ixyabc" if f"${letter}" in text}
        chosen = {"N": choose(scope.numbers), "S": choose(scope.lists), "T": choose(scope.lists)}
        for letter, name in (names | chosen).items():
            text = text.replace(f"${letter}", name)
        return text, names.get("i")

    def _fresh(self, letter):
        self._names += 1
        return f"{letter}{self._names}"


def _with_body(template, body):
    before, after = template.split("BODY")
    margin = before[before.rindex("\n") + 1 :]
    return before + indent(body, margin).lstrip() + after
