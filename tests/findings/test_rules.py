import re
import tomllib
from pathlib import Path

import pytest

from bigolens import findings, languages
from bigolens.analysis import Analyzer
from bigolens.findings.__main__ import page
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from findings.annotated import findings_in, marked, read

ROOT = Path(__file__).parents[2]
FILES = [ROOT / "tests" / "cases.toml", ROOT / "tests" / "cost" / "waste.toml"]
CASES = [case for path in FILES for case in tomllib.loads(path.read_text("utf-8"))["case"] if "warns" in case]
EXAMPLES = sorted(path for path in Path(__file__).parent.glob("*/*.txt") if path.parent.name != "fixes")
JOIN = """\
def with_owners(pets, people):
    return [(pet, owner_of(pet, people)) for pet in pets]
"""
HELPER = """\
def owner_of(pet, people):
    for person in people:
        if person.id == pet.owner:
            return person
"""


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_marked_lines_warn_and_their_look_alikes_do_not(path):
    source, language = read(path.parent.name, path.stem), path.stem
    found = findings_in(source, language)
    for severity, marker in (("warning", "warns"), ("information", "informs")):
        assert {(one.span.line, one.rule) for one in found if one.severity == severity} == marked(source, marker)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_acceptance_case(case):
    analysis = Analyzer().analyze(languages.lower(case["code"], case["language"]))
    findings.attach(analysis)
    function = next(one for one in analysis.report.functions if one.name == case["function"])
    assert {one.severity for one in function.findings} == ({"warning"} if case["warns"] else set())


@pytest.mark.parametrize("rule", findings.RULES.values(), ids=findings.RULES)
def test_the_example_in_a_rules_docs_gets_that_warning(rule):
    language, source = re.search(r"```(\w+)\n(.*?)```", rule.docs, re.DOTALL).groups()
    assert [one.rule for one in findings_in(source, language)] == [rule.name]


def test_the_page_of_rules_is_current():
    assert (ROOT / "docs" / "rules.md").read_text("utf-8") == page()


def test_a_message_gives_the_place_the_costs_and_the_remedy():
    source = "def common(left, right: list[int]):\n    return [one for one in left if one in right]\n"
    [finding] = findings_in(source, "python")
    assert finding.span == (2, 35, 2, 47)
    assert finding.message == (
        "`one in right` scans `right` for each item of `left`, which costs O(n·m) (n = `len(left)`, m = `len(right)`). "
        "Look in a set that is built once: that costs O(n + m). A quick fix needs a type annotation for `left`."
    )


def test_a_memo_is_costed_by_the_analysis():
    source = "def paths(a, b):\n    return 1 if a == 0 or b == 0 else paths(a - 1, b) + paths(a, b - 1)\n"
    [finding] = findings_in(source, "python")
    assert re.search(r"Memoise it: that costs O\((a·b|b·a)\)\.$", finding.message)


def test_a_loop_without_a_bound_is_described_in_sizes_of_its_own():
    source = "def f(feed):\n    seen = []\n    while item := feed.read():\n        seen.insert(0, item)\n"
    [finding] = findings_in(source, "python")
    assert "O(n²) (n = `len(seen)`)" in finding.message


def test_top_level_code_warns_on_the_program():
    source = "names = input().split()\nrepeated = [name for name in names if names.count(name) > 1]\n"
    analysis = Analyzer().analyze(languages.lower(source, "python"))
    findings.attach(analysis)
    assert [one.rule for one in analysis.report.program.findings] == ["repeated-lookup"]


@pytest.mark.parametrize("is_split", [False, True])
def test_the_loops_function_gets_the_warning_and_the_helpers_line_is_related(is_split, tmp_path):
    (tmp_path / "owners.py").write_text(HELPER)
    (tmp_path / "main.py").write_text(JOIN + ("from owners import owner_of\n" if is_split else HELPER))
    report = Pipeline([tmp_path], Settings()).analyze_file(str(tmp_path / "main.py")).report
    [finding] = [one for function in report.functions for one in function.findings]
    assert report.functions[0].findings == [finding]
    assert finding.span == (2, 18, 2, 39)
    helper = finding.related[-1]
    assert (helper.path, helper.span.line) == ((str(tmp_path / "owners.py"), 2) if is_split else (None, 4))


def test_a_caller_warns_once_its_helper_becomes_a_scan(tmp_path):
    pipeline, path = Pipeline([tmp_path], Settings()), str(tmp_path / "main.py")
    indexed = "def owner_of(pet, people):\n    return people[pet.owner]\n"
    reports = [pipeline.analyze_text(path, JOIN + helper, "python").report for helper in (indexed, HELPER, indexed)]
    assert [len(report.functions[0].findings) for report in reports] == [0, 1, 0]


@pytest.mark.parametrize(
    ("path", "severity"),
    [
        ("tests/check.py", "information"),
        ("test_owners.py", "information"),
        ("test.py", "warning"),
        ("contest.py", "warning"),
    ],
)
def test_waste_in_a_test_is_information(path, severity, tmp_path):
    report = Pipeline([tmp_path], Settings()).analyze_text(str(tmp_path / path), JOIN + HELPER, "python").report
    assert [one.severity for one in report.functions[0].findings] == [severity]


def test_loops_that_share_a_helpers_scan_share_one_finding():
    source = JOIN + JOIN.replace("with_owners", "again") + HELPER
    [finding] = findings_in(source, "python")
    assert (finding.span.line, finding.related[-1].span.line) == (2, 4)


def test_an_exponential_ranks_above_a_square_and_that_above_a_product():
    sources = [
        "def f(n):\n    return 1 if n < 2 else f(n - 1) + f(n - 2)\n",
        "def f(xs: list):\n    return [xs.index(x) for x in xs]\n",
        "def f(xs: list, ys):\n    return [xs.index(y) for y in ys]\n",
    ]
    exponential, square, product = (findings_in(source, "python")[0].priority for source in sources)
    assert exponential > square > product


@pytest.mark.parametrize("names", [("text", "word"), ("items", "item"), ("ALLOWED", "key")])
def test_names_play_no_part(names):
    source = "function f(keys, {0}) {{ return keys.filter(({1}) => {0}.includes({1})); }}".format(*names)
    assert [one.priority for one in findings_in(source, "javascript")] == [58]


def test_a_helpers_own_work_beside_a_callback_stands_in_no_statement_of_the_caller():
    source = (
        "function each(items, visit) { for (const item of items) { visit(item, [...items]); } }\n"
        "function known(items) { const seen = []; each(items, (item) => { seen.unshift(item); }); }\n"
    )
    assert findings_in(source, "javascript") == []


@pytest.mark.parametrize(
    ("step", "remedy"),
    [("frame.drop(index=one)", "make them in one call"), ("pd.concat([frame, one])", "join them once")],
)
def test_the_remedy_for_a_copied_frame_fits_the_change(step, remedy):
    source = f"import pandas as pd\ndef f(frame: pd.DataFrame, some):\n    for one in some:\n        frame = {step}\n"
    [finding] = findings_in(source, "python")
    assert remedy in finding.message


@pytest.mark.parametrize(("parts", "size"), [("Promise.all(load())", "load()"), ("load().slice(1)", "load()")])
def test_a_size_is_named_after_the_collection_and_not_a_namespace(parts, size):
    source = f"async function f() {{ return (await {parts}).reduce((all, one) => [...all, ...one], []); }}"
    [finding] = findings_in(source, "javascript")
    assert f"`len({size})`" in finding.message


def test_a_helpers_loop_is_named_where_its_call_is_marked():
    source = (
        "def total(sizes):\n    whole = 0\n    for size in sizes:\n        whole += size\n    return whole\n"
        "def f(sizes, items):\n    for item in items:\n        send(sizes)\n        print(total(sizes))\n"
    )
    [finding] = findings_in(source, "python")
    assert finding.message.startswith("The loop in `total` gives the same result")


def test_work_in_a_macro_is_told_by_the_macros_name():
    in_macro, _ = findings_in(read("noise", "cpp"), "cpp")
    assert in_macro.message.startswith("In the macro `DRAIN`, ")
    assert [note.span.line for note in in_macro.related] == [10]
