import pytest

from bigolens.bounds.algebra import LOG_LOG, ONE, Measure, Size, exponential, minimum, of, tidy
from bigolens.bounds.notation import Naming, growth_class, growth_name

N, M = of(Size(Measure.SIZE, "a")), of(Size(Measure.SIZE, "b"))


def spell(bound):
    return Naming([N + M], ["a", "b"], "self").expression(bound)


@pytest.mark.parametrize(
    ("bound", "expression", "growth", "nearest"),
    [
        (ONE, "O(1)", "1", "constant"),
        (N + M + N.log(), "O(n + m)", "n", "linear"),
        (N * N + N * M, "O(n² + n·m)", "n^2", "quadratic"),
        (tidy((N + M) * (N + M)), "O(n² + m²)", "n^2", "quadratic"),
        (tidy((N + M) * (N + M).log()), "O(n log n + m log m)", "n log n", "nlogn"),
        (tidy(N * M**-1), "O(n)", "n", "linear"),
        (N.log() * N.log(), "O(log² n)", "log^2 n", "logn"),
        (N * N.log() ** LOG_LOG, "O(n log log n)", "n", "linear"),
        (N**1.5, "O(n√n)", "n sqrt n", "nlogn"),
        (minimum(N, M), "O(min(m, n))", "n", "linear"),
        (minimum(N, M) + N, "O(n)", "n", "linear"),
        (exponential(2.0, N) + N**3, "O(2ⁿ)", "exp", "exponential"),
        (exponential(2.0, N) + exponential(None, N), "O(n!)", "exp", "exponential"),
        (exponential(2.0, N.log()), "O(n)", "n", "linear"),
        (exponential(2.0, N).log(), "O(n)", "n", "linear"),
    ],
)
def test_spelling(bound, expression, growth, nearest):
    assert (spell(bound), growth_name(bound.growth), growth_class(bound.growth)) == (expression, growth, nearest)


def test_substitution_reaches_inside_logarithms_and_exponents():
    bound = N.log() * exponential(2.0, N)
    assert spell(bound.substitute({Size(Measure.SIZE, "a"): M}.get)) == "O(2ᵐ log m)"
    assert bound.substitute({Size(Measure.SIZE, "a"): ONE}.get) == ONE
