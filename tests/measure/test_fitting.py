import math

import pytest

from bigolens.bounds.algebra import Growth
from bigolens.bounds.notation import growth_name
from bigolens.measure.expectation import Expected
from bigolens.measure.fitting import fit_counts, fit_times
from bigolens.measure.verdict import judge

SIZES = [2**power for power in range(2, 14)]


def named(fit):
    return fit.growth and growth_name(fit.growth)


def test_a_small_term_that_grows_faster_is_found_at_its_place():
    fit = fit_counts(SIZES, [{0: 5000 * n, 1: n * n / 8} for n in SIZES])
    assert (named(fit), fit.place) == ("n^2", 1)


def test_a_place_whose_count_is_down_to_luck_sets_no_growth():
    lucky = dict(zip(SIZES[-5:], (20, 10, 900, 700, 8000), strict=True))
    assert named(fit_counts(SIZES, [{0: 3 * n, 1: lucky.get(n, 1)} for n in SIZES])) == "n"


@pytest.mark.parametrize(("cost", "growth"), [(lambda n: n**4, "n^4"), (lambda n: 1.5**n, "exp")])
def test_a_steep_polynomial_is_no_exponential(cost, growth):
    sizes = [4, 6, 8, 12, 16, 20, 24, 28]
    assert named(fit_counts(sizes, [{0: cost(n)} for n in sizes])) == growth


@pytest.mark.parametrize(
    ("nanoseconds", "growth"),
    [
        (lambda n: 50 + 3 * math.log(n), "1"),
        (lambda n: 50 + 5 * n * math.log(n), "n"),
        (lambda n: 50 + 5 * n * (20 if n == SIZES[-1] else 1), "n"),
        (lambda n: 50 + 5 * n + n * n / 10, "n^2"),
        (lambda n: 50 + n**1.7 / 50, "n"),
        (lambda n: 50 + 5 * n**1.7, "n^2"),
        (lambda n: 50 + 5 * n**1.52, None),
    ],
)
def test_timings_give_the_degree_or_nothing(nanoseconds, growth):
    assert named(fit_times([(n, nanoseconds(n) / 1e9) for n in SIZES])) == growth


def test_inputs_that_are_turned_away_make_no_exponential():
    costs = {4: 2, 6: 2, 8: 2, 16: 2, 32: 40_000, 40: 2, 64: 170_000}
    assert named(fit_counts(list(costs), [{0: cost} for cost in costs.values()])) == "n^2"


def test_one_jump_from_a_flat_curve_is_no_growth():
    costs = {4: 2, 6: 2, 8: 2, 16: 2, 32: 40_000}
    assert named(fit_counts(list(costs), [{0: cost} for cost in costs.values()])) is None


@pytest.mark.parametrize(("degree", "verdict"), [(0.5, "inconclusive"), (1, "faster")])
def test_a_logarithm_is_denied_only_where_it_could_be_fitted(degree, verdict):
    bound = Growth(False, degree, 1)
    fit = fit_counts(SIZES, [{0: n**degree} for n in SIZES])
    assert judge(fit, Expected(bound, bound, []), "self").verdict == verdict


@pytest.mark.parametrize(("degree", "verdict"), [(0.79, "agrees"), (1, "slower")])
def test_a_rare_degree_stands_where_it_fits(degree, verdict):
    bound = Growth(False, 0.79, 0)
    fit = fit_counts(SIZES, [{0: n**degree} for n in SIZES])
    assert judge(fit, Expected(bound, bound, []), "self").verdict == verdict
