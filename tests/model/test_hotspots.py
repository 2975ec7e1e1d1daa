"""How the model's word bears on the ranking."""

import pytest

from bigolens.hotspots.candidates import candidates_of
from bigolens.hotspots.ranking import rank
from bigolens.inference.join import join
from bigolens.inference.messages import Estimate, Prediction
from bigolens.inference.units import units_of
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings

SCAN = "def f(xs: list):\n    send(xs)\n    return sum(xs)\n"
PAIRS = "def f(xs: list):\n    send(xs)\n    return sum(a * b for a in xs for b in xs)\n"


@pytest.mark.parametrize(
    ("code", "growth", "expected"),
    [
        (SCAN, "n^2", []),
        (PAIRS, "n^2", [("costliest", "~O(n²)")]),
        (PAIRS, "n^3", [("unlikely", "~O(n³)")]),
        (PAIRS, "n", []),
        (PAIRS.replace("b in xs", "b in xs for c in xs"), "n^2", [("costliest", "~O(n²)")]),
    ],
)
def test_a_row_needs_both_the_analysis_and_the_model(code, growth, expected):
    result = Pipeline([], Settings()).analyze_text("a.py", code, "python")
    units = units_of(result.analysis)
    report = join(result.report, units, [Prediction(Estimate(growth, 0.6)) for _ in units])
    assert report.functions[0].time.growth == growth
    rows = rank([candidates_of("a.py", report, False, {})])
    assert [(row.section, row.time) for row in rows] == expected
    is_overruled = result.report.functions[0].time.growth != growth
    assert all(("the model has overruled" in row.reasons[0]) == is_overruled for row in rows)
