import json
import re

import pytest

from bigolens.sources import is_peripheral_path, is_test_path
from cli.samples import CALLER, LINEAR, MISSTATED, QUADRATIC

LOOKUP = "def unpaid(orders: list[int], paid: list[int]):\n    return [o for o in orders if o not in paid]\n"
CUBIC = "def triples(xs):\n    return [(a, b, c) for a in xs for b in xs for c in xs]\n"
PRODUCT = "def across(xs, ys):\n    return [(a, b) for a in xs for b in ys]\n"


def ranked(project, *arguments):
    return json.loads(project.analyze(*(arguments or ["."]), "--top", "20").out)


def rows(project, *arguments):
    return [(row["section"], row["name"], row["callers"]) for row in ranked(project, *arguments)["hotspots"]]


def label(project, path, function, code, said):
    row = {"version": 1, "path": path, "function": function, "label": said, "language": "python", "code": code}
    project.write("bigolens-labels.jsonl", json.dumps(row) + "\n")


def test_findings_come_first_and_then_the_costliest(project):
    project.write("a.py", PRODUCT + QUADRATIC + CUBIC)
    project.write("b.py", LINEAR + LOOKUP)
    found = ranked(project)
    assert found["summary"] == "5 functions in 2 files: 1 finding, 3 costly functions."
    assert [(row["name"], row["time"], row["path"], row["line"], row["rule"]) for row in found["hotspots"]] == [
        ("unpaid", "O(n·m)", "b.py", 7, "repeated-lookup"),
        ("triples", "O(n³)", "a.py", 9, None),
        ("solve", "O(n²)", "a.py", 3, None),
        ("across", "O(n·m)", "a.py", 1, None),
    ]


def test_text(project):
    project.write("helper.py", QUADRATIC + PRODUCT)
    project.write("main.py", CALLER + LOOKUP)
    project.write("tests/test_main.py", CUBIC)
    project.write("binary.py", b"\0")
    run = project.run("analyze", ".", "--no-model", "--top", "2")
    lines = run.out.splitlines()
    assert run.status == 0 and lines[0].endswith("2 costly functions. 1 file could not be analysed.")
    assert lines[1].startswith("binary.py: error:")
    assert lines[3:5] == ["Findings", "   1  unpaid  main.py:7"] and lines[5].endswith("[repeated-lookup]")
    assert lines[7:10] == ["Costliest functions", "   2  solve  O(n²)  helper.py:1", "        n = len(xs)"]
    assert lines[-3].strip() == "also the cost of 1 caller: report"
    assert lines[-1] == "1 more with a larger --top. --include-tests adds 1 file of tests and examples."


def test_a_row_gives_only_the_steps_of_its_own_cost(project):
    project.write("a.py", "def f(xs, ys):\n    print(sorted(ys))\n    return [(a, b) for a in xs for b in xs]\n")
    assert [reason.partition(",")[0] for reason in ranked(project)["hotspots"][0]["reasons"]] == ["loop over `xs`"] * 2


def test_a_cost_is_listed_where_it_arises(project):
    project.write("helper.py", QUADRATIC)
    project.write("main.py", CALLER + "def outer(rows):\n    return report(rows)\n")
    project.write("test_main.py", CALLER.replace("report", "test_solve"))
    assert rows(project) == [("costliest", "solve", ["report", "outer"])]
    assert rows(project, "main.py") == [("costliest", "report", ["outer"])]


@pytest.mark.parametrize(("folder", "section"), [("_vendor", "unlikely"), ("shared", "costliest")])
def test_a_cost_in_a_copy_of_another_project_is_less_likely_to_matter(project, folder, section):
    project.write(f"{folder}/helper.py", QUADRATIC)
    project.write("main.py", CALLER.replace("from helper", f"from {folder}.helper"))
    assert rows(project, "main.py") == [(section, "report", [])]


def test_a_finding_in_a_comprehension_of_several_lines_stands_for_its_cost(project):
    project.write("shop.py", LOOKUP.replace(" for o", "\n        for o").replace(" if o", "\n        if o"))
    assert rows(project) == [("findings", "unpaid", [])]


def test_a_caller_that_repeats_a_cost_has_a_row_of_its_own(project):
    project.write("helper.py", QUADRATIC)
    project.write("main.py", CALLER.replace("solve(rows)", "[solve(rows + [row]) for row in rows]"))
    assert rows(project) == [("costliest", "report", []), ("costliest", "solve", [])]


def test_a_finding_stands_for_its_own_cost_and_no_other(project):
    project.write("shop.py", LOOKUP + "def remind(orders, paid):\n    return unpaid(orders, paid)\n")
    assert rows(project) == [("findings", "unpaid", ["remind"])]
    cubic = "    print([(a, b, c) for a in paid for b in paid for c in paid])\n"
    project.write("shop.py", LOOKUP.replace("    return", cubic + "    return"))
    assert rows(project) == [("findings", "unpaid", []), ("costliest", "unpaid", [])]


def test_further_findings_of_a_function_come_after_those_of_the_others(project):
    twice = LOOKUP.replace("    return", "    print([p for p in paid if p in orders])\n    return")
    project.write("a.py", twice + twice.replace("unpaid", "due"))
    assert [row["line"] for row in ranked(project)["hotspots"]] == [2, 5, 3, 6]


def test_overloads_and_top_level_code(project):
    loops = "{ int s = 0; for (int a : xs) for (int b : xs) s += a * b; return s; }"
    project.write("A.java", f"class A {{\nint f(int[] xs) {loops}\nint f(int[] xs, int unused) {loops}\n}}")
    project.write("script.py", "n = int(input())\nfor i in range(n):\n    for j in range(n):\n        print(i, j)\n")
    assert [name for _, name, _ in rows(project)] == ["A.f", "A.f", "top-level code"]


def test_a_wrong_comment_on_the_bound_is_a_finding_and_a_bad_directive_is_none(project):
    project.write("a.py", MISSTATED + "# bigolens: nonsense\n")
    assert sorted(project.analyze().rules) == ["bad-directive", "stated-complexity"]
    assert {row["rule"] for row in ranked(project)["hotspots"]} - {None} == {"stated-complexity"}


@pytest.mark.parametrize(
    ("body", "section"),
    [
        ("return [a + b for a in xs for b in ys]", "costliest"),
        ("return [cell for row in xs for cell in row]", "unlikely"),
        ("return [i + j for i in range(len(xs)) for j in range(i)]", "costliest"),
        ("return [xs[:i] for i in range(len(xs))]", "costliest"),
        ("return [text[:i] for i in range(len(text))]", "unlikely"),
        ("return [text[j:i] for i in range(len(text)) for j in range(i)]", "costliest"),
        ("while more():\n        print([x for x in xs])", "unlikely"),
        ("for x in xs:\n        ys.extend(fetch(x))", "unlikely"),
        ("for x in xs:\n        for y in fetch(x): print(y)", "unlikely"),
        ("for x in xs:\n        for y in sorted(ys, key=x): print(y)", "costliest"),
        ("for x in xs:\n        for option in options: print(x, option)", "unlikely"),
        ("for x in xs:\n        for y in ys: print(x, y, [each for each in options])", "costliest"),
        ("s = ''\n    for line in text.splitlines():\n        for word in line.split(): s = word + s", "unlikely"),
    ],
)
def test_only_plainly_repeated_work_is_among_the_costliest(project, body, section):
    project.write("a.py", f"def f(xs: list, ys: list, text: str, *options):\n    {body}\n")
    assert rows(project) == [(section, "f", [])]


def test_a_square_that_is_plain_ranks_above_a_cube_that_is_not(project):
    project.write(
        "a.py", "def cells(cube):\n    return [x for plane in cube for row in plane for x in row]\n" + PRODUCT
    )
    assert [name for _, name, _ in rows(project)] == ["across", "cells"]


def test_a_square_that_is_plain_ranks_above_one_whose_bound_says_more(project):
    project.write("a.py", "def cells(xs, rows):\n    return [c for x in xs for row in rows for c in row]\n" + PRODUCT)
    found = [(row["section"], row["name"], row["time"]) for row in ranked(project)["hotspots"]]
    assert found == [("costliest", "across", "O(n·m)"), ("costliest", "cells", "O(n·m·k)")]


def test_a_row_explains_each_letter_of_its_steps(project):
    project.write(
        "a.py", "def f(xs: list, a: set, b: set):\n    keep = list(b)\n    return [a & b for x in xs for y in xs]\n"
    )
    (row,) = ranked(project)["hotspots"]
    text = " ".join(row["variables"] + row["reasons"])
    assert set(re.findall(r"\b([nmkp])\b", text)) == set(re.findall(r"\b([nmkp]) = ", text)) >= {"n", "m"}


def test_tests_are_not_analysed_unless_asked_for(project):
    project.write("a.py", PRODUCT)
    project.write("tests/binary.py", b"\0")
    assert ranked(project)["errors"] == []
    assert [each["path"] for each in ranked(project, ".", "--include-tests")["errors"]] == ["tests/binary.py"]


@pytest.mark.parametrize(
    ("head", "is_hidden"),
    [
        ("/*\n * A licence.\n */\n// Code generated by a tool. DO NOT EDIT.\n", True),
        ("/** @generated */\n", True),
        ("/* eslint-disable */\n// @ts-nocheck\n", True),
        ("// @ts-nocheck\n", False),
        ("// Checks the generated tables.\n", False),
        ("const banner = `\n// @generated\n`;\n", False),
    ],
)
def test_generated_files_are_hidden(project, head, is_hidden):
    project.write("a.py", LINEAR)
    project.write("b.js", head + "function pairs(xs) { for (const a of xs) for (const b of xs) use(a, b); }\n")
    assert (len(rows(project)), ranked(project)["hidden"]) == (not is_hidden, is_hidden)


def test_tests_are_ranked_when_asked_for(project):
    project.write("a.py", PRODUCT)
    project.write("tests/helpers.py", CUBIC)
    assert (len(rows(project)), ranked(project)["hidden"]) == (1, 1)
    assert [name for _, name, _ in rows(project, ".", "--include-tests")] == ["triples", "across"]
    assert [name for _, name, _ in rows(project, "tests")] == ["triples"]


def test_labels_correct_the_ranking(project):
    project.write("helper.py", QUADRATIC)
    project.write("main.py", CALLER)
    label(project, "helper.py", "solve", QUADRATIC, "linear")
    assert rows(project) == []
    project.write("helper.py", QUADRATIC.replace("x * y", "x - y"))
    assert rows(project) == [("costliest", "solve", ["report"])]
    project.write("helper.py", LINEAR)
    label(project, "helper.py", "solve", LINEAR, "cubic")
    assert [(row["name"], row["time"]) for row in ranked(project)["hotspots"]] == [("solve", "O(n³) (labelled)")]


def test_a_damaged_labels_file_is_named(project):
    project.write("a.py", QUADRATIC)
    project.write("bigolens-labels.jsonl", "{\n")
    run = project.analyze(".", "--top", "1")
    assert "bigolens-labels.jsonl:1" in run.err and len(json.loads(run.out)["hotspots"]) == 1


def test_a_row_in_a_notebook_names_its_cell(project):
    cells = [{"cell_type": "code", "source": source} for source in (LINEAR, "\n" + PRODUCT)]
    project.write("a.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    assert [(row["cell"], row["line"]) for row in ranked(project)["hotspots"]] == [(2, 2)]


@pytest.mark.parametrize("options", [["--top", "0"], ["--top", "3", "--explain"], ["--include-tests"]])
def test_wrong_use(project, options):
    project.write("a.py", LINEAR)
    run = project.analyze(".", *options)
    assert run.status == 2 and "--top" in run.err


@pytest.mark.parametrize(
    "path", ["benchmarks/run.py", "src/ParseBenchmark.java", "db/db_bench.cc", "examples/a.js", "test-jpms/A.java"]
)
def test_code_around_a_project_is_hidden_but_is_no_test(path):
    assert is_peripheral_path(path) and not is_test_path(path)


@pytest.mark.parametrize("path", ["com/example/Shop.java", "workbench/view.ts", "contest/a.cpp", "src/document.py"])
def test_a_likeness_of_name_hides_nothing(path):
    assert not is_peripheral_path(path)
