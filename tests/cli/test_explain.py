"""`analyze --explain`, `--function` and standard input."""

import io
import os
import subprocess
import sys

import pytest

from cli.samples import CALLER, GUESSED, LINEAR, QUADRATIC

SHOP = """
    def unpaid(orders: list[int], paid: list[int]):
        return [order for order in orders if order not in paid]
    class Cart:
        def total(self, prices: list[int]):
            return sum(prices)
    class Till:
        def total(self):
            return 0
"""
JAVA = "class A { int solve(int[] xs) { int t = 0; for (int x : xs) t += x; return t; } }"


@pytest.fixture
def pipe(monkeypatch):
    def send(data):
        stream = io.BytesIO(data if isinstance(data, bytes) else data.encode())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))

    return send


def test_the_tree_comes_with_the_findings_and_their_fixes(project):
    project.write("shop.py", SHOP)
    lines = project.run("analyze", "shop.py", "--no-model", "--explain", "--function", "unpaid").out.splitlines()
    assert [line.removeprefix(" " * 10) for line in lines[2:6]] == [
        "Time O(n·m)",
        "└─ ★ O(n·m)  loop over `orders`: n passes",
        "   │  line 2: return [order for order in orders if order not in paid]",
        "   └─ ★ O(n·m)  `in` scans `paid`: n times × O(m)",
    ]
    assert "[repeated-lookup]" in lines[-3] and lines[-2].endswith("quick fix: Look in a set made from `paid`")


def test_a_pipe_without_line_drawing_characters_gets_a_plain_tree(project):
    project.write("shop.py", SHOP)
    command = [sys.executable, "-m", "bigolens", "analyze", "shop.py", "--no-model", "--explain"]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode("cp1252")
    assert "`- * O(n·m)  loop over `orders`" in out and "\\u" not in out


def test_a_cached_file_is_explained_too_and_only_on_request(project):
    project.write("helper.py", QUADRATIC)
    project.write("main.py", CALLER)
    plain = project.analyze("main.py").functions
    explained = project.analyze("main.py", "--explain").functions["report"]
    (call,) = explained.pop("breakdown")["time"]["parts"]
    assert (call["callee"]["path"], call["parts"][0]["place"]["line"]) == ("helper.py", 3)
    assert plain == {"report": explained} == project.analyze("main.py").functions


def test_an_estimate_says_what_it_rests_on(project):
    project.write("a.py", GUESSED)
    out = project.run("analyze", "a.py", "--no-model", "--explain", "--function", "solve").out
    assert "no rule bounds the loop `x != 1`" in out.partition("The estimate rests on")[2]


@pytest.mark.parametrize("explain", [(), ("--explain",)])
@pytest.mark.parametrize(
    ("wanted", "found"), [("Cart.total", ["Cart.total"]), ("total", ["Cart.total", "Till.total"]), ("solve", ["solve"])]
)
def test_function_picks_from_all_the_files(project, wanted, found, explain):
    project.write("shop.py", SHOP)
    project.write("other.py", LINEAR)
    run = project.analyze(".", "--function", wanted, *explain)
    assert (list(run.functions), len(run.files)) == (found, 1)
    assert all(("breakdown" in each) == bool(explain) for each in run.functions.values())


def test_a_function_that_is_not_there_is_wrong_use(project):
    project.write("shop.py", SHOP)
    run = project.analyze("shop.py", "--function", "unpayd")
    assert (run.status, run.out) == (2, "") and "no function `unpayd` in shop.py" in run.err and "unpaid" in run.err


@pytest.mark.parametrize(
    ("data", "options", "language"),
    [
        (LINEAR, (), "python"),
        (JAVA, (), "java"),
        (LINEAR.replace("\n", "\r\n").encode("utf-16"), (), "python"),
        (LINEAR + "def half(:\n", ("--language", "python"), "python"),
        ("function solve(xs) { for (const x of xs) g(); }", ("--stdin-filename", "a.ts"), "typescript"),
    ],
)
def test_standard_input(project, pipe, data, options, language):
    pipe(data)
    (file,) = project.analyze("-", "--explain", *options).files.values()
    assert (file["language"], file["functions"][0]["breakdown"]["time"]["parts"][0]["count"]) == (language, "n passes")


def test_standard_input_stands_in_for_a_file_and_leaves_no_trace_of_itself(project, pipe):
    project.write("helper.py", QUADRATIC)
    project.write("main.py", "def report(rows):\n    return 0\n")
    for _ in range(2):
        pipe(CALLER)
        assert project.analyze("-", "--stdin-filename", "main.py").functions["report"]["time"]["growth"] == "n^2"
        assert project.analyze("main.py").functions["report"]["time"]["growth"] == "1"


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        ("f(x);", ["-"], "could be python or"),
        ("def half(:", ["-"], "give --language"),
        ("\n", ["-"], "it is empty"),
        (b"\0\1\2", ["-", "--language", "python"], "standard input: "),
        ("", [".", "--language", "java"], "give - as the PATH"),
    ],
)
def test_a_language_is_never_guessed(project, pipe, data, arguments, message):
    pipe(data)
    run = project.analyze(*arguments)
    assert run.status == 2 and message in run.err
