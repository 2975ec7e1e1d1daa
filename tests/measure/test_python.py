"""Counting, through the command line."""

import pytest

GROWTHS = [
    ("def f(xs: list[int]): return len(xs)", "1"),
    ("def f(n: int):\n while n: n //= 2", "log n"),
    ("def f(n: int): return str(n)", "log n"),
    ("def f(n: int): return [str(i) for i in range(n)]", "n"),
    ("def f(n: int): return all(n % d for d in range(2, int(n**0.5) + 1))", "sqrt n"),
    ("def f(xs, ys):\n s = set(xs)\n return [y in s for y in ys]", "n"),
    ("def f(xs, ys): return [y in xs for y in ys if len(xs)]", "n^2"),
    ("def f(xs: list[int]): return [sum(xs) for _ in range(50)], sorted(xs)", "n log n"),
    ("def f(xs: list[int]):\n while xs: xs.pop()", "n"),
    ("def f(xs: list[int]):\n while xs: xs.pop(0)", "n^2"),
    ("def f(xs: list[int]):\n while xs: del xs[0]", "n^2"),
    ("import operator\ndef f(xs: list[int]): return [operator.countOf(xs, x) for x in xs]", "n^2"),
    ("def f(s: str):\n while s: s = s[1:]", "n^2"),
    ("def f(s: str):\n t = ''\n for c in s: t = t + c", "n"),
    ("def f(xs: list[int]):\n t = []\n for x in xs: t = t + [x]", "n^2"),
    ("def f(rows: list[list[int]]): return max(map(sum, rows))", "n^2"),
    ("def f(edges: list[list[int]]): return [a + b for a, b in edges]", "n"),
    ("def f(n: int): return n if n < 2 else f(n - 1) + f(n - 2)", "exp"),
    ("def f(n: int, memo={}):\n if n not in memo: memo[n] = n and f(n - 1) + f(n - 1)\n return memo[n]", "n"),
    ("def f(xs: list[int]): return list(permutations(xs))", "exp"),
    ("def f(node):\n if node:\n  yield from f(node.left)\n  yield node.val\n  yield from f(node.right)", "n^2"),
    ("def f(orders): return {o.customer: o.total * 2 for o in orders}", "n"),
    ("async def f(rows): return [row['id'] for row in rows]", "n"),
]


@pytest.mark.parametrize(("code", "growth"), GROWTHS)
def test_counts_tell_growths_apart(measurer, code, growth):
    assert measurer.result(measurer.write("a.py", code), "f")["time"]["growth"] == growth


def test_reports_the_costliest_shape_with_its_time_and_memory(measurer):
    code = """
    class Solution:
        def sort(self, xs: List[int]) -> List[int]:
            out = list(xs)
            for i in range(1, len(out)):
                while i and out[i - 1] > out[i]:
                    out[i - 1], out[i] = out[i], out[i - 1]
                    i -= 1
            return out
    """
    found = measurer.result(measurer.write("a.py", code), "Solution.sort", "--at", "10^5")
    assert (found["time"]["growth"], found["space"]["growth"]) == ("n^2", "n")
    assert (found["verdict"], found["shape"], found["method"]) == ("agrees", "reversed", "counted")
    last = found["points"][-1]
    assert last["peak_bytes"] >= 8 * last["size"] and last["seconds"] > 0
    assert found["at"]["size"] == 100_000 and found["at"]["extrapolated"] and 30 < found["at"]["seconds"] < 30_000
    again = measurer.result("a.py", "sort")
    assert [each["operations"] for each in again["points"]] == [each["operations"] for each in found["points"]]


@pytest.mark.parametrize(("inner", "growths"), [("ys", ["n", "n"]), ("xs", ["n^2", "n"])])
def test_each_size_is_varied_alone(measurer, inner, growths):
    code = f"def f(xs: list[int], ys: list[int]): return sum(ys) + sum(x * y for x in xs for y in {inner})"
    found = measurer.result(measurer.write("a.py", code), "f")
    assert found["time"]["growth"] == "n^2"
    assert [(each["size"], each["growth"]) for each in found["sizes"]] == [
        ("len(xs)", growths[0]),
        ("len(ys)", growths[1]),
    ]


def test_work_that_the_analysis_cannot_see_is_slower(measurer):
    code = """
    def scan(xs): return sum(xs)
    def f(xs: list[int]): return [globals()["sc" + "an"](xs) for _ in xs]
    """
    found = measurer.result(measurer.write("a.py", code), "f")
    assert (found["verdict"], found["time"]["growth"]) == ("slower", "n^2")
    assert "a.py:2" in found["notes"][0]


def test_a_square_that_the_bound_takes_for_a_product_is_slower(measurer):
    code = "def f(xs: list[int], ys: list[int]): return [(sum(ys), getattr(xs, 'co' + 'py')()) for _ in xs]"
    found = measurer.result(measurer.write("a.py", code), "f")
    assert found["verdict"] == "slower" and "`len(xs)`" in found["reason"]


def test_a_graph_that_is_no_tree_does_not_refute_a_walk_of_trees(measurer):
    code = """
    def f(n: int, edges: list[list[int]]):
        rows = [[] for _ in range(n + 1)]
        for a, b in edges:
            rows[a].append(b)
            rows[b].append(a)
        def size(at, parent): return 1 + sum(size(other, at) for other in rows[at] if other != parent)
        return size(1, -1)
    """
    assert measurer.result(measurer.write("a.py", code), "f")["verdict"] in ("agrees", "inconclusive")


def test_a_worst_case_that_no_input_meets_is_faster(measurer):
    code = "def f(xs: list[int]): return sorted(xs) if sum(xs) == -7 else None"
    assert measurer.result(measurer.write("a.py", code), "f")["verdict"] == "faster"
    assert measurer.result(measurer.write("a.py", code.replace("sum(xs)", "xs[0]")), "f")["verdict"] == "inconclusive"


def test_the_cells_of_a_grid_agree_with_a_bound_in_their_total(measurer):
    code = "def f(rows):\n for row in rows:\n  for cell in row: print(cell)"
    found = measurer.result(measurer.write("a.py", code), "f")
    assert (found["verdict"], found["time"]["growth"]) == ("agrees", "n^2")


def test_a_graph_gets_adjacency_lists(measurer):
    code = """
    def reach(graph, start):
        seen, stack = {start}, [start]
        while stack:
            for other in graph[stack.pop()]:
                if other not in seen:
                    seen.add(other)
                    stack.append(other)
        return seen
    """
    found = measurer.result(measurer.write("a.py", code), "reach")
    assert (found["verdict"], found["time"]["growth"]) == ("agrees", "n")


def test_library_work_that_cannot_be_counted_is_timed(measurer):
    code = "import json\ndef f(xs: list[int]): return [len(json.dumps(xs)) for _ in xs]"
    found = measurer.result(measurer.write("a.py", code), "f")
    assert (found["method"], found["time"]["growth"]) == ("timed", "n^2")


def test_a_script_that_reads_its_input_is_measured_with_the_modules_it_imports(measurer):
    measurer.write("app/__init__.py", "")
    measurer.write("app/util.py", "def rank(xs, x): return sum(y < x for y in xs)\nTEXT = open(__file__).read()")
    code = """
    from .util import rank
    n = int(input())
    def f(xs: list[int]): return [rank(xs, x) for x in xs]
    print(f(list(range(n))))
    """
    assert measurer.result(measurer.write("app/main.py", code), "f")["time"]["growth"] == "n^2"


def test_a_generator_serves_where_the_guess_does_not_fit(measurer):
    code = """
    class Shelf:
        def __init__(self): self.items = []
        def ranks(self): return [self.items.index(x) for x in self.items]
    """
    assert "--generator" in measurer.failure(measurer.write("shelf.py", code), "Shelf.ranks")
    measurer.write("inputs.py", "from shelf import Shelf\ndef make(n):\n s = Shelf()\n s.items += range(n)\n return s")
    found = measurer.result("shelf.py", "Shelf.ranks", "--generator", "inputs.py:make")
    assert (found["verdict"], found["time"]["growth"]) == ("agrees", "n^2")


def test_a_size_that_no_input_reaches_is_inconclusive(measurer):
    code = "class A:\n def __init__(self): self.xs = []\n def f(self, k: int): return [x + k for x in self.xs]"
    found = measurer.result(measurer.write("a.py", code), "A.f")
    assert found["verdict"] == "inconclusive" and "len(self.xs)" in found["reason"]


def test_text_and_plot(measurer):
    measurer.write("a.py", "def f(xs: list[int]): return sorted(xs)")
    status, output, _ = measurer.run("a.py", "f", "--at", "100000", "--plot", "f.svg")
    assert status == 0 and output.startswith("f: agrees.")
    assert "measured n log n" in output and "(extrapolated)" in output and output.count("●") > 5
    assert "<svg" in (measurer.folder / "f.svg").read_text()
    assert ".png" in measurer.failure("a.py", "f", "--plot", "a.py")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(("b.py", "f"), "no such file"), (("a.py", "outre"), "it has outer"), (("a.py", "inner"), "inside another")],
)
def test_wrong_use(measurer, arguments, said):
    measurer.write("a.py", "def outer(n):\n def inner(): pass")
    status, _, errors = measurer.run(*arguments)
    assert status == 2 and said in errors
