import pytest

from bigolens import settings
from bigolens.inference.messages import Estimate, Prediction
from bigolens.inference.units import units_of
from bigolens.pipeline import Pipeline
from cli.samples import BINARY_SEARCH, CALLER, GUESSED, LINEAR, MISSTATED, QUADRATIC

UNRESOLVED = "import other\n\ndef solve(x):\n    return other.work()\n"
ORDERINGS = "from itertools import permutations\n\ndef solve(xs):\n    return list(permutations(xs))\n"


@pytest.mark.parametrize(
    ("code", "options", "outcome"),
    [
        (LINEAR, "--max-time=O(n)", "met"),
        (LINEAR, "--max-time=logarithmic", "broken"),
        (QUADRATIC, "--max-time=nlogn", "broken"),
        (QUADRATIC, "--max-time=O(n·m)", "met"),
        (QUADRATIC, "--max-space=1", "met"),
        ("def solve(xs):\n    return xs[:]", "--max-space=O(1)", "broken"),
        (ORDERINGS, "--max-time=2^n", "broken"),
        (GUESSED, "--max-time=1", "uncertain"),
        (GUESSED, "--max-time=n^3", "uncertain"),
        (UNRESOLVED, "--max-time=n", "uncertain"),
        (UNRESOLVED + QUADRATIC.replace("solve", "slow"), "--max-time=n", "broken"),
        (LINEAR + "    for x in\n", "--max-time=n^2", "uncertain"),
        ("n = int(input())\nfor i in range(n):\n    print(i)", "--max-time=1", "broken"),
        (LINEAR + QUADRATIC.replace("solve", "slow"), "--max-time=n --function=solve", "met"),
        (LINEAR, "--max-time=n --function=other", "broken"),
        (BINARY_SEARCH, "--require=binary-search", "met"),
        (BINARY_SEARCH, "--forbid=binary_search", "broken"),
        (BINARY_SEARCH + "def top(xs):\n    return solve(xs, 1)", "--require=binary_search --function=top", "met"),
        (BINARY_SEARCH + "def top(xs):\n    return 1 in xs", "--require=binary_search --function=top", "broken"),
        (LINEAR.replace("solve", "binary_search"), "--require=binary_search", "broken"),
        (UNRESOLVED, "--require=binary_search", "uncertain"),
        (UNRESOLVED, "--forbid=binary_search", "uncertain"),
        (LINEAR, "--forbid-calls=sort", "met"),
        ("def f(xs):\n    xs.sort()", "--forbid-calls=sort", "broken"),
        ("def f(xs):\n    return sorted(xs)", "--forbid-calls=sort", "broken"),
        ("def f(xs):\n    return sorted(xs)[0]", "--forbid-calls=sorted", "broken"),
        ("def f(xs):\n    return lambda: sorted(xs)", "--forbid-calls=sort", "broken"),
        ("def f(xs):\n    return list(map(sorted, xs))", "--forbid-calls=sorted", "uncertain"),
        ("def f(xs):\n    return list(map(sorted, xs))", "--forbid-calls=sort", "uncertain"),
        ("def sort(xs):\n    return xs\ndef f(xs):\n    return sort(xs)", "--forbid-calls=sort", "met"),
        ("def f(sort):\n    return sort + 1  # sort()", "--forbid-calls=sort", "met"),
        ("from heapq import heappop as take\ndef f(xs):\n    return take(xs)", "--forbid-calls=heapq", "broken"),
        (UNRESOLVED, "--forbid-calls=sort", "uncertain"),
        ("def f(xs):\n    xs.sort()", "--forbid-calls=.sort()", "broken"),
        ("import heapq\ndef f(xs):\n    heapq.heapify(xs)", "--forbid-calls=heapq.*", "broken"),
    ],
)
def test_outcome(project, code, options, outcome):
    project.write("a.py", code)
    run = project.check(*options.split())
    assert run.outcomes == [outcome]
    assert run.status == (outcome != "met")
    assert (f"constraint-{outcome}" in run.rules) == (outcome != "met")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("A.java", "import java.util.*;\nclass A { void f(int[] a) { Arrays.sort(a); } }"),
        ("a.js", "const f = (a) => a.toSorted();"),
        ("a.ts", "function f(a: number[]) { a.sort((x, y) => x - y); }"),
        ("a.cpp", "void f(std::vector<int>& a) { std::stable_sort(a.begin(), a.end()); }"),
    ],
)
def test_built_in_sort_in_each_language(project, name, code):
    project.write(name, code)
    assert project.check("--forbid-calls", "sort").outcomes == ["broken"]


def test_helpers_in_other_files_count(project):
    project.write("caller.py", CALLER)
    project.write("helper.py", BINARY_SEARCH.replace("xs, wanted):", "xs, wanted=0):\n    xs = sorted(xs)"))
    verdicts = project.check("--require=binary_search", "--forbid-calls=sort").files["caller.py"]["constraints"]
    assert [verdict["outcome"] for verdict in verdicts] == ["met", "broken"]


def test_uncertain_can_be_allowed(project):
    project.write("a.py", GUESSED)
    run = project.check("--max-time=n", "--allow-uncertain")
    assert (run.status, run.rules) == (0, ["constraint-uncertain"])


def test_per_path_and_beyond_the_reach_of_a_submission(project):
    project.write("bigolens.toml", '[[constraints]]\npaths = ["week1/"]\nmax-time = "O(n)"')
    project.write("week1/ann/a.py", "# bigolens: ignore-file\n" + QUADRATIC)
    project.write("week1/ann/bigolens.toml", 'exclude = ["*"]')
    project.write("week2/a.py", QUADRATIC)
    assert project.check().outcomes == ["broken"]
    assert project.run("check", "week1/ann").status == 1


@pytest.mark.parametrize(
    ("comment", "outcomes"),
    [
        ("# bigolens: max-time O(n log n)", ["broken"]),
        ("# bigolens: max-time=n^2, max-space: O(1) -- as the task says", ["met", "met"]),
        ("# bigolens: require binary search, bfs; forbid-calls sort", ["broken", "broken", "met"]),
    ],
)
def test_by_comment(project, comment, outcomes):
    project.write("a.py", f"{comment}\n{QUADRATIC}\n{BINARY_SEARCH.replace('solve', 'other')}")
    run = project.check()
    assert run.outcomes == outcomes
    assert {verdict["function"] for verdict in run.files["a.py"]["constraints"]} == {"solve"}


def test_comment_apart_from_functions_holds_for_the_file(project):
    project.write("a.py", f"# bigolens: max-time n\n\n{LINEAR}\n{QUADRATIC.replace('solve', 'slow')}")
    assert [finding["message"].split()[0] for finding in project.check().findings] == ["`slow`"]


@pytest.mark.parametrize(
    "text", ["max-tim n", "max-time", "max-time O(n", "require magic", "forbid-calls sort heapq", "ignore[nothing]", ""]
)
def test_wrong_comment_is_named(project, text):
    project.write("a.py", f"# bigolens: {text}\n{LINEAR}")
    assert project.check().rules == ["bad-directive"]


@pytest.mark.parametrize(
    ("code", "is_reported"),
    [
        (MISSTATED.replace("O(n)", "O(n)  # bigolens: ignore"), False),
        ("# bigolens: ignore[stated-complexity] -- n is small\n" + MISSTATED, False),
        (MISSTATED + "# bigolens: ignore-file[stated-complexity]\n", False),
        ("# bigolens: ignore[bad-directive]\n" + MISSTATED, True),
        ("x = 1  # bigolens: ignore\n" + MISSTATED, True),
        ('x = "# bigolens: ignore-file"\n' + MISSTATED, True),
    ],
)
def test_inline_ignores(project, code, is_reported):
    project.write("a.py", code)
    assert project.check().rules == ["stated-complexity"] * is_reported


def test_ignored_rule_in_settings(project):
    project.write("a.py", MISSTATED)
    project.write("bigolens.toml", 'ignore = ["stated-complexity"]')
    assert project.check().status == 0


@pytest.mark.parametrize(("confidence", "outcome"), [(0.99, "met"), (0.7, "uncertain")])
def test_judged_again_after_the_model(project, confidence, outcome):
    path = project.write("a.py", "# bigolens: require gcd; max-time n\n" + GUESSED)
    result = Pipeline([project.folder], settings.load(path)).analyze_file(str(path))
    units = units_of(result.analysis)
    report = result.with_model(units, [Prediction(Estimate("log n", 0.99), None, {"gcd": confidence}) for _ in units])
    assert [verdict.outcome for verdict in result.report.constraints] == ["broken", "uncertain"]
    assert [verdict.outcome for verdict in report.constraints] == [outcome, "uncertain"]
    assert len(report.functions[0].findings) == 1 + (outcome != "met")


@pytest.mark.parametrize("limit", ["1s", "2 sec", "500ms", "1.5 seconds", "256MB", "1 GiB", "1000", "10^6", "O(2s)"])
def test_an_amount_is_no_limit(project, limit):
    project.write("a.py", f"# bigolens: max-space {limit}\n{LINEAR}")
    assert project.check().rules == ["bad-directive"]
    by_option = project.check("--max-time", limit)
    project.write("bigolens.toml", f'[[constraints]]\nmax-time = "{limit}"')
    for run in (by_option, project.check()):
        assert (run.status, "is an amount" in run.err, "`O(n log n)`" in run.err) == (2, True, True)


@pytest.mark.parametrize("limit", ["1", "O(1)", "2n", "2^n", "O(s)", "O(2m)", "m"])
def test_bounds_that_look_like_amounts(limit):
    assert settings.Constraint(max_time=limit).max_time == limit


def test_message_names_the_cause_and_line(project):
    project.write("a.py", LINEAR + "print(solve([1])\n")
    run = project.check("--max-time=n", "--forbid-calls=sort")
    (finding,) = run.findings
    assert (finding["line"], finding["message"]) == (6, "The file would not compile: '(' was never closed")
    assert {each["message"] for each in run.files["a.py"]["constraints"]} == {f"{finding['message']} (line 6)"}


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("sorted(xs)", "`sorted`, which the ban on `sort` forbids"),
        ("from heapq import heappop; heappop(xs)", "`heappop`, which the ban on `heapq` forbids"),
        ("from heapq import heappop as h; h(xs)", "`heapq.heappop` through `h`, which the ban on `heapq` forbids"),
        ("max(xs)", "`max`, which is forbidden"),
    ],
)
def test_message_names_the_call_and_the_ban(project, code, ending):
    project.write("a.py", f"def f(xs):\n    {code}\n")
    (finding,) = project.check("--forbid-calls=sort,heapq,max").findings
    assert finding["message"] == f"`f` calls {ending}"


def test_one_doubt_is_said_once_for_all_bans(project):
    project.write("a.py", "def f(xs):\n    mystery(xs)\n")
    assert project.check("--forbid-calls=sort,heapq").rules == ["constraint-uncertain"]


def test_a_cached_grade_follows_the_files_that_it_reaches(project):
    project.write("a.py", "import setup\n\n" + LINEAR)
    for code, outcome in (("x = len([2, 1])", "met"), ("x = sorted([2, 1])", "broken"), ("x = len([1])", "met")):
        project.write("setup.py", code)
        assert project.check("--forbid-calls=sort").files["a.py"]["constraints"][0]["outcome"] == outcome
