from random import Random

import pytest

from bigolens.inference.growths import GROWTHS
from bigolens.inference.join import join
from bigolens.inference.messages import Estimate, Prediction, Setting
from bigolens.inference.regrowth import with_growth
from bigolens.inference.units import units_of
from bigolens.report import Complexity
from bigolens_training.analysed import analyse
from bigolens_training.augmentation.names import randomise_names

PUZZLE = """
def wander(rows, start):
    '''Time: O(1)'''
    for row in rows:
        place = start  # binary search
        while place * place % 7 != row:
            place = place * 3 + row ^ 5
    return place

def total(values):
    result = 0
    for value in values:
        result += value
    return result

def twice(values):
    for _ in range(2):
        print(total(values))

def plain(x):
    return x + 1
"""


@pytest.fixture(scope="module")
def analysis():
    return analyse(PUZZLE, "python")


def functions_of(analysis):
    return [unit for unit in units_of(analysis) if unit.kind == "function"]


def test_only_what_needs_the_model_is_a_unit(analysis):
    wander, total, twice = functions_of(analysis)
    assert (bool(wander.time), total.time, twice.helpers, len(twice.bodies)) == (True, [], [1], 2)


def test_nothing_below_the_derived_part_is_on_offer(analysis):
    offer = units_of(analysis)[0].time
    assert offer[0] == analysis.report.functions[0].time.growth
    assert {"n", "n log n", "exp"} <= set(offer)
    assert not {"1", "log n", "sqrt n"} & set(offer)


def test_names_and_comments_reach_no_encoder(analysis):
    renamed, renaming = randomise_names(analysis, Random(0))
    assert {"wander", "rows", "place"} <= renaming.keys()
    assert len(set(renaming.values())) == len(renaming)
    assert "wander" not in renamed
    assert [(unit.bodies, unit.facts) for unit in units_of(analyse(renamed, "python"))] == [
        (unit.bodies, unit.facts) for unit in units_of(analysis)
    ]
    assert not any(words in units_of(analysis)[0].sources[0] for words in ("O(1)", "binary search"))


def test_languages_share_their_tokens():
    python = "def f(n):\n    s = 0\n    while n > 0:\n        s += n % 10\n        n //= 10\n    return s\n"
    java = "class A { int g(int x) { int t = 0; while (0 < x) { t += x % 10; x /= 10; } return t; } }"
    assert units_of(analyse(python, "python"))[0].bodies == units_of(analyse(java, "java"))[0].bodies


def test_join_changes_estimates_only_and_leaves_the_report_alone(analysis):
    before, units = repr(analysis.report), functions_of(analysis)
    wander, total, *_ = join(analysis.report, units, [Prediction(Estimate("n^2 log n", 0.61))] * 3).functions
    time = wander.time
    assert (time.expression, time.growth_class, time.basis, time.confidence) == (
        "O(n² log n)",
        "quadratic",
        "estimated",
        0.61,
    )
    assert "the model estimates O(n² log n) time" in wander.assumptions[-1]
    assert total == analysis.report.functions[1]
    assert repr(analysis.report) == before


def test_an_agreeing_estimate_keeps_the_users_variables(analysis):
    own = analysis.report.functions[0].time
    time = join(analysis.report, units_of(analysis)[:1], [Prediction(Estimate(own.growth, 0.8))]).functions[0].time
    assert (time.expression, time.variables, time.confidence) == (own.expression, own.variables, 0.8)


def test_a_helpers_algorithm_is_not_its_callers(analysis):
    found = Prediction(algorithms={"summing": 0.9})
    report = join(analysis.report, functions_of(analysis), [Prediction(), found, found])
    named = [
        [each.name for each in place.algorithms if each.name == "summing"] for place in (report, *report.functions)
    ]
    assert named == [["summing"], [], ["summing"], [], []]


@pytest.mark.parametrize(
    ("expression", "letters", "growth", "rewritten"),
    [
        ("O(n·m + k)", "nmk", "n", "O(n + m + k)"),
        ("O(V·E + k)", "VEk", "n log n", "O(V log V + E log E + k)"),
        ("O(m + log k)", "mk", "n^2", "O(m² + log k)"),
        ("O(2ᵏ)", "k", "n^2", "O(k²)"),
        ("O(1)", "", "n", "O(x)"),
        ("O(n²)", "n", "1", "O(1)"),
    ],
)
def test_another_growth_is_written_in_the_same_letters(expression, letters, growth, rewritten):
    meanings = {letter: f"len({letter}s)" for letter in letters}
    bound = with_growth(Complexity(expression, meanings, "", "", "estimated"), GROWTHS[growth], {"x": "len(xs)"})
    assert (bound.expression, bound.growth) == (rewritten, growth)
    assert bound.variables == {letter: f"len({letter}s)" for letter in letters or "x" if letter in rewritten}


@pytest.mark.parametrize(("others", "setting"), [(0, Setting.EXERCISE), (12, Setting.PROJECT)])
def test_only_in_a_project_may_nested_loops_be_estimated_as_linear(others, setting):
    code = "def f(xs: list, ys):\n    for x in xs:\n        for y in ys:\n            x = x * y\n    mystery(xs)\n"
    unit = units_of(analyse(code + "".join(f"def g{at}(): pass\n" for at in range(others)), "python"))[0]
    assert (unit.setting, unit.time[0], "n" in unit.time) == (setting, "n^2", bool(others))
    assert "1" not in unit.time
