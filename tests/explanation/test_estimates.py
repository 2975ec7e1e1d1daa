from dataclasses import replace

import pytest

from bigolens.explanation.building import explain
from bigolens.explanation.shown import as_shown
from bigolens.report import Complexity
from explanation.explaining import analysed, breakdown, everything

GUESSED = """
    def f(steps: int, names):
        while steps != 1:
            steps = steps // 2 if steps % 2 == 0 else 3 * steps + 1
            print(steps in names)
"""


def with_model(**changes):
    analysis = analysed(GUESSED)
    (report,), (summary,) = analysis.report.functions, analysis.summaries.values()
    return explain(analysis, summary), replace(report, time=replace(report.time, **changes))


def test_every_guess_is_listed_at_its_line_in_the_bounds_letters():
    found = breakdown(GUESSED)
    assert found.time.bound == "~O(n²)"
    assert [(each.place and each.place.span.line, each.count) for each in found.grounds] == [
        (4, "counted as O(n)"),
        (2, "counted as n passes"),
        (None, "the time would be O(n)"),
    ]


def test_a_derived_bound_rests_on_no_guess_not_even_one_on_the_way_to_throwing():
    code = "def f(xs: list[int], names):\n    if not xs:\n        raise ValueError(0 in names)\n    {}(xs)\n"
    assert breakdown(code.format("sum")).grounds == []
    assert [each.place.span.line for each in breakdown(code.format("send")).grounds] == [4]


def test_a_model_that_agrees_adds_only_its_confidence():
    rules, report = with_model(confidence=0.82)
    shown = as_shown(rules, report)
    assert (shown.time, shown.grounds[:-1], shown.grounds[-1].count) == (rules.time, rules.grounds, "82%")


@pytest.mark.parametrize("label", [None, "linear"])
def test_no_figure_of_the_rules_stays_under_another_bound(label):
    linear = Complexity("O(n)", {"n": "the size of the input"}, "n", "linear", "estimated", 0.7)
    rules, report = with_model()
    shown = as_shown(rules, report if label else replace(report, time=linear), label)
    assert (shown.time.bound, shown.time.letters) == ("O(n)" if label else "~O(n)", linear.variables)
    assert ("your label" if label else "the model's") in shown.time.conclusion
    parts = list(everything(shown.time.parts))
    assert [each.text for each in parts] == [each.text for each in everything(rules.time.parts)]
    assert not any(each.cost or each.count or each.is_dominant for each in parts)
    assert [each.count for each in shown.grounds] == ["", ""] + ["70%"] * (not label)


def test_a_label_does_not_set_a_derived_tree_aside():
    analysis = analysed("def f(xs: list[int]):\n    return sum(xs)\n")
    rules = explain(analysis, *analysis.summaries.values())
    assert as_shown(rules, analysis.report.functions[0], "cubic") == rules


def test_a_guess_about_the_receiver_names_it_as_the_language_does():
    analysis = analysed("""
        from collections.abc import Mapping
        class Table(Mapping):
            def cells(self, keys):
                return [cell for key in keys for cell in self[key]]
    """)
    tree = explain(analysis, list(analysis.summaries.values())[-1])
    assert "`self`" in tree.grounds[0].text and tree.grounds[0].text == analysis.report.functions[-1].time.reason
