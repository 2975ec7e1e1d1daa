"""Holds a fitted growth against the bound, and claims no more than the points show."""

from typing import NamedTuple

from bigolens.bounds.algebra import Growth
from bigolens.bounds.notation import describe, growth_name
from bigolens.measure.expectation import Expected
from bigolens.measure.fitting import CONSTANT, Fit
from bigolens.measure.result import Verdict

_LINEAR = Growth(False, 1, 0)
_CLEAR_MARGIN = 0.7
"""How much steeper than the bound a curve must be before its degree is taken to be higher."""
_SLOPE_OF_A_LOG = 0.15


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str


DOUBTFUL_INPUT = Judgement(
    "inconclusive",
    "This input costs more than the bound, but the function never ends on others that were tried, so it may not be"
    " meant to take this one. A generator can settle it.",
)


def plausible(fit: Fit, expected: Expected | None, is_time: bool = True) -> list[Growth]:
    """The growths that the points allow. Of those that they cannot tell apart, the bound's own comes first."""
    fit = fit.beside(expected.usual) if expected else fit
    if fit.growth is None or fit.shows_logs or fit.growth.exponential:
        return [fit.growth] if fit.growth else []
    found = [fit.growth, fit.growth._replace(logs=int(fit.growth.degree in (0, 1) and is_time))]
    if expected and expected.usual[:2] == fit.growth[:2]:
        found.insert(0, expected.usual)
    return list(dict.fromkeys(found))


def exceeds(fit: Fit, expected: Expected) -> bool:
    """Whether the points clearly grow faster than the bound."""
    fit = fit.beside(expected.most)
    if fit.growth is None or fit.is_faint or expected.most.exponential:
        return False
    if fit.growth.exponential:
        return fit.slope > expected.most.degree + 2
    if fit.shows_logs:
        return fit.growth > expected.most
    steepest = expected.most.degree + _SLOPE_OF_A_LOG * expected.most.logs + _CLEAR_MARGIN
    return fit.growth.degree > expected.most.degree and fit.slope >= steepest


def exceeds_alone(fit: Fit, expected: Expected) -> bool:
    """One pass proves nothing here: a bound often names only one of two lengths that are meant to be equal."""
    return fit.growth is not None and fit.growth.degree >= 2 and exceeds(fit._replace(shows_logs=False), expected)


def judge(fit: Fit, expected: Expected | None, receiver: str) -> Judgement:
    fit = fit.beside(expected.usual) if expected else fit
    if fit.growth is None:
        return Judgement("inconclusive", "The points follow no one growth.")
    if expected is None:
        return Judgement("inconclusive", "The analysis has no bound to compare with.")
    bound = spoken(expected.usual)
    if exceeds(fit, expected):
        return Judgement("slower", f"The cost grows faster than the bound, which is {bound} on these inputs.")
    grain = 3 if fit.shows_logs else 2
    measured = fit.growth[:grain]
    if measured > expected.most[:grain]:
        return Judgement("inconclusive", f"The cost may grow faster than the bound's {bound}, but not clearly.")
    if expected.unreached and measured < expected.usual[:grain]:
        names = ", ".join(f"`{describe(size, receiver)}`" for size in expected.unreached)
        return Judgement("inconclusive", f"No input made {names} grow. A generator can.")
    if fit.growth == CONSTANT and expected.usual >= _LINEAR:
        return Judgement("inconclusive", f"No input reached the work that costs {bound}. A generator can.")
    if measured < expected.usual[:grain]:
        return Judgement(
            "faster", f"No input that was tried costs the bound's {bound}. The worst case may need another."
        )
    if fit.shows_logs or fit.growth.exponential:
        return Judgement("agrees", "The cost grows as the bound says.")
    if expected.usual.logs:
        without = spoken(expected.usual._replace(logs=0))
        return Judgement("inconclusive", f"The degree agrees, but these points cannot tell {without} from {bound}.")
    return Judgement("agrees", "The cost grows as the bound says, to within a logarithmic factor.")


def spoken(growth: Growth) -> str:
    return spoken_name(growth_name(growth))


def spoken_name(growth: str) -> str:
    """For people: `n^2` is n²."""
    words = {"1": "constant", "exp": "exponential"}
    return words.get(growth) or growth.replace("^2", "²").replace("^3", "³").replace("sqrt ", "√")
