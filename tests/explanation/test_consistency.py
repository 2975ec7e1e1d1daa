"""What must hold of every breakdown, over all the programs that test the bounds."""

import math
import re
import tomllib
from functools import cache
from pathlib import Path

import msgspec
import pytest

from bigolens import wording
from bigolens.explanation.building import explain
from explanation.explaining import analysed, everything

TESTS = Path(__file__).parent.parent
FILES = [TESTS / "cases.toml", *sorted((TESTS / "cost").glob("*.toml"))]
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


@cache
def explained(path):
    found = []
    for case in tomllib.loads(path.read_text("utf-8"))["case"]:
        analysis = analysed(case["code"], case["language"])
        summaries = [analysis.program, *analysis.summaries.values()]
        for summary, report in zip(summaries, analysis.report.program_and_functions, strict=True):
            found.append((case["id"], report, explain(analysis, summary)))
    return found


def value(formula, n):
    """With every letter set to n. It reads the text that the user does, and shares no code with the algebra."""
    text = re.sub(r"log([²³]?) ([A-Za-z])\b", r"(L)\1", formula.replace("log log n", "(LL)"))
    text = re.sub(r"(?<![A-Za-z])[A-KM-Za-z](?![A-Za-z])", "n", text)
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: "**" + power[0].translate(SUPERSCRIPTS), text)
    text = re.sub(r"(?<=[\w)]) (?=\()", "*", text).replace("·", "*").replace("^", "**")
    text = text.replace("n√n", "n*√n").replace("√n", "n**0.5")
    return eval(text, {"n": float(n), "L": math.log2(n), "LL": math.log2(math.log2(n)), "min": min})


def is_polynomial(*formulas):
    return not any(re.search(r"[ⁿᵐᵏ!]|\^[(a-zA-Z]|log log [^n]|[a-z]\d|√[^n]|√n\w", formula) for formula in formulas)


def grows_alike(one, other):
    """Their ratio settles; a missing logarithm would move it by half."""
    ratios = [one(n) / other(n) for n in (2**20, 2**40)]
    return 0.75 < ratios[1] / ratios[0] < 1.33


def terms(cost):
    return set(cost.removeprefix("~")[2:-1].split(" + "))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_dominant_parts_give_the_bound_that_is_shown(path):
    for name, report, tree in explained(path):
        for account, shown in ((tree.time, report.time), (tree.space, report.space)):
            assert account.bound == wording.bound(shown), name
            assert shown.variables.items() <= account.letters.items(), name
            given = set().union(*(terms(each.cost) for each in account.parts if each.is_dominant))
            assert terms(shown.expression) - {"1", "?"} <= given, name
        assert bool(tree.grounds) == ("estimated" in (report.time.basis, report.space.basis)), name


def test_every_product_that_is_written_gives_its_parts_cost():
    parts = [each for path in FILES for _, _, tree in explained(path) for each in everything(tree.time.parts)]
    checked = 0
    for each in parts:
        product = re.fullmatch(r"(.+) (?:times|levels) × (?:O\((.+)\)|(.+) (?:passes|calls) = (.+))", each.count)
        if product and is_polynomial(each.count):
            times, factor, result = product[1], product[2] or product[3], product[4] or each.cost[2:-1]
            assert grows_alike(lambda n: value(times, n) * value(factor, n), lambda n: value(result, n)), each.count  # noqa: B023
            checked += 1
    assert checked > 200


def test_every_dividing_recurrence_has_the_solution_that_it_states():
    equations = {
        each.equation for path in FILES for *_, tree in explained(path) for each in everything(tree.time.parts)
    }
    dividing = [
        re.fullmatch(r"T\((\w)\) = (.*T\(\d*\1/\d+\)) \+ (.+), so T\(\1\) = O\((.+)\)", one) for one in equations
    ]
    for _, calls, work, solution in (found.groups() for found in dividing if found and found[3].count(found[1]) <= 1):
        subproblems = re.findall(r"(\d*)T\((\d*)\w/(\d+)\)", calls)
        if re.fullmatch(r"1|(\w)[²³]?", work) and (work == "1" or work[0] in calls):

            @cache
            def solve(n, subproblems=tuple(subproblems), work=work):
                parts = (int(times or 1) * solve(n * int(up or 1) // int(down)) for times, up, down in subproblems)
                return 1 if n < 4 else sum(parts) + value(work, n)

            assert grows_alike(solve, lambda n, solution=solution: value(solution, n)), (calls, work)
    assert sum(map(bool, dividing)) > 8


def test_explaining_leaves_the_summaries_and_the_cached_report_as_they_were():
    analysis = analysed("def a(n):\n    return n and b(n - 1)\ndef b(n):\n    return [a(n - 1), sorted(range(n))]\n")
    stored = msgspec.msgpack.encode(analysis.report)
    first = [explain(analysis, summary) for summary in analysis.summaries.values()]
    assert all(tree.space.parts for tree in first)
    assert first == [explain(analysis, analysis.store.summary(function)) for function in analysis.summaries]
    assert msgspec.msgpack.encode(analysis.report) == stored and b"breakdown" not in stored
