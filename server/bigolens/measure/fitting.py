"""From costs at several sizes to a growth."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import linear_regression, median_low
from typing import NamedTuple

from bigolens.bounds.algebra import Growth

Curve = Sequence[tuple[int, float]]
"""Sizes with their costs, the smallest first."""

CONSTANT, EXPONENTIAL = Growth(False, 0, 0), Growth(True, 0, 0)
_GROWTHS = [
    Growth(False, degree, logs)
    for degree, most_logs in ((0, 2), (0.5, 0), (1, 2), (1.5, 0), (2, 1), (3, 1), (4, 0), (5, 0), (6, 0))
    for logs in range(most_logs + 1)
]
_STEEPEST_POLYNOMIAL = 6.5
_LARGEST_EXPONENTIAL_SIZE = 64
_SIZE_THAT_SHOWS_LOGS = 128
_SMALLEST_SHARE = 0.005
"""Of all operations, for a place to be fitted."""
_LEAST_SETTLED_SIZE = 32
_WIDEST_SWING, _SLOPE_OF_LUCK = 0.15, 0.1
_DROP_OF_AN_EXIT = 100
_DOUBLINGS_TIMED = 4
_TIMER_NOISE, _COLD_CALL = 3e-7, 2e-5
_ITEMS_THAT_FIT_A_CACHE, _TWO_CACHE_MISSES = 8192, 2e-7
_MEMORY_NOISE = 400


class Fit(NamedTuple):
    growth: Growth | None
    slope: float = 0.0
    """Of the cost against the size, both on logarithmic scales, at the largest sizes."""
    shows_logs: bool = False
    """Whether the points tell a logarithmic factor from none."""
    place: int | None = None
    """The place in the code whose count grows fastest."""
    is_faint: bool = False
    """The times are so short that their growth may only be the cache, which making a larger input leaves colder."""
    span: tuple[int, int] | None = None
    """The sizes between which the slope of counts was taken."""

    def beside(self, bound: Growth) -> "Fit":
        """A rare growth, such as √n log n, is never fitted by itself, but stands where it is as near as any."""
        if self.growth is None or self.span is None or bound.exponential or bound in _GROWTHS:
            return self
        own, other = (abs(self.slope - _slope_of(growth, *self.span)) for growth in (self.growth, bound))
        is_as_near = other <= own or self.growth[:2] == bound[:2]
        return self._replace(growth=bound, shows_logs=False) if is_as_near else self


def slope_between(first: tuple[int, float], last: tuple[int, float]) -> float:
    return math.log(last[1] / first[1]) / math.log(last[0] / first[0])


def value_at(growth: Growth, size: float) -> float:
    return float(size**growth.degree * math.log2(size + 1) ** growth.logs)


def fit_counts(sizes: Sequence[int], counts: Sequence[Mapping[int, float]]) -> Fit:
    """Each place in the code is fitted alone, so a costly term shows even beside a larger one that grows slowly."""
    totals = [(size, 1 + sum(each.values())) for size, each in zip(sizes, counts, strict=True)]
    kept = [at for at, (_, cost) in enumerate(totals) if not _is_lucky_exit(cost, totals[:at])]
    sizes, counts, totals = [sizes[at] for at in kept], [counts[at] for at in kept], [totals[at] for at in kept]
    if len(sizes) < 3:
        return Fit(None)
    best = fit_exact(totals)
    if best.growth == EXPONENTIAL:
        return best
    for place, last in counts[-1].items():
        curve = [(size, each[place]) for size, each in zip(sizes, counts, strict=True) if each.get(place)]
        if len(curve) < 4 or last < totals[-1][1] * _SMALLEST_SHARE or _is_erratic(curve):
            continue
        fit = fit_exact(curve, must_be_steady=True)
        if fit.growth is not None and (best.growth is None or fit.growth >= best.growth):
            best = fit._replace(place=place)
    return best


def _is_lucky_exit(cost: float, smaller: Curve) -> bool:
    """An input that is turned away at once says nothing of the worst case."""
    return any(earlier > _DROP_OF_AN_EXIT * cost for _, earlier in smaller)


def fit_exact(curve: Curve, must_be_steady: bool = False) -> Fit:
    """For costs that repeat. A steady curve grows as fast over its last span as over the one before."""
    if _is_exponential(curve):
        return Fit(EXPONENTIAL, slope_between(curve[-2], curve[-1]))
    last = curve[-1]
    if _is_erratic(curve) and (slope := _top_slope(curve, span=64)) is not None:
        return Fit(
            Growth(False, round(slope), 0) if slope > 0.5 else None if slope > _SLOPE_OF_LUCK else CONSTANT, slope
        )
    middle = _at_most(curve, last[0] / (256 if last[0] >= 1 << 20 else 4 if last[0] >= 512 else 2))
    first = _at_most(curve, middle[0] ** 2 / last[0] if last[0] >= 1 << 20 else middle[0] / 2)
    if middle is last or slope_between(middle, last) > _STEEPEST_POLYNOMIAL:
        return Fit(None)
    shows_logs = last[0] >= _SIZE_THAT_SHOWS_LOGS
    growth = _nearest(middle, last, shows_logs)
    if must_be_steady:
        growth = min(growth, _nearest(first, middle, shows_logs) if first is not middle else CONSTANT)
    return Fit(growth, slope_between(middle, last), shows_logs, span=(middle[0], last[0]))


def _is_erratic(curve: Curve) -> bool:
    """Whether the cost hangs on the luck of the input, so that its slope swings from step to step."""
    slopes = [slope_between(*pair) for pair in pairwise(curve[-5:]) if pair[0][0] >= _LEAST_SETTLED_SIZE]
    turns = [later - earlier for earlier, later in pairwise(slopes)]
    if not turns:
        return False
    swings = min(max(turns), -min(turns)) > _WIDEST_SWING or max(map(abs, turns)) > 5 * _WIDEST_SWING
    return swings or min(slopes) < -_SLOPE_OF_LUCK


def _at_most(curve: Curve, size: float) -> tuple[int, float]:
    return next((point for point in reversed(curve) if point[0] <= size), curve[0])


def _slope_of(growth: Growth, first: int, last: int) -> float:
    return slope_between((first, value_at(growth, first)), (last, value_at(growth, last)))


def _nearest(first: tuple[int, float], last: tuple[int, float], with_logs: bool) -> Growth:
    slope = slope_between(first, last)

    def distance(growth: Growth) -> float:
        own = _slope_of(growth, first[0], last[0])
        # Lower terms bend every curve a little, so the plainer growth wins a near tie.
        return abs(slope - own) + 0.02 * growth.logs**2 + 0.05 * (growth.degree % 1 > 0)

    return min((each for each in _GROWTHS if with_logs or not (each.logs or each.degree % 1)), key=distance)


def _is_exponential(curve: Curve) -> bool:
    """A polynomial's slope settles. An exponential's goes on rising with the size."""
    last = curve[-1]
    middle = _at_most(curve, last[0] * 0.75)
    first = _at_most(curve, middle[0] * 0.7)
    if last[0] > _LARGEST_EXPONENTIAL_SIZE or middle is last:
        return False
    if first is not middle and middle[1] <= first[1]:
        return False  # One jump from a flat curve is an input that got past a test.
    late = slope_between(middle, last)
    return late > _STEEPEST_POLYNOMIAL or (first is not middle and late > max(4.5, 1.25 * slope_between(first, middle)))


def fit_times(curve: Curve) -> Fit:
    """Timings show the degree, but caches and branch prediction bend them as much as a logarithm does."""
    if len(curve) < 4:
        return Fit(None)
    if _is_exponential(curve):
        return Fit(EXPONENTIAL, slope_between(curve[-2], curve[-1]))
    overhead = min(cost for _, cost in curve)
    if curve[-1][1] < 4 * overhead + 10 * _TIMER_NOISE:
        is_long = curve[-1][0] >= 256 * curve[0][0] or curve[-1][1] < 2 * overhead + _TIMER_NOISE
        return Fit(CONSTANT) if is_long and curve[-1][0] >= 128 else Fit(None)
    slope = _usual_slope([(size, cost - overhead / 2) for size, cost in curve if cost > 1.5 * overhead + _TIMER_NOISE])
    return (
        Fit(None) if slope is None else Fit(_whole_degree(slope, *curve[-1]), slope, is_faint=curve[-1][1] < _COLD_CALL)
    )


def _usual_slope(curve: Curve) -> float | None:
    """Over the last few doublings. Outgrowing a cache, or being compiled anew, makes one or two of them steep."""
    doublings = [(_at_most(curve, point[0] / 2), point) for point in curve if point[0] >= 2 * curve[0][0]]
    slopes = [slope_between(*pair) for pair in doublings[-_DOUBLINGS_TIMED:]]
    return median_low(slopes) if len(slopes) > 1 else None


def _top_slope(curve: Curve, span: int) -> float | None:
    if len(curve) < 3:
        return None
    top = [point for point in curve if point[0] * span >= curve[-1][0]]
    top = top if len(top) >= 3 else list(curve[-3:])
    return linear_regression([math.log(size) for size, _ in top], [math.log(cost) for _, cost in top]).slope


def _whole_degree(slope: float, size: int, seconds: float) -> Growth | None:
    if 0.42 <= slope <= 0.58:
        return Growth(False, 0.5, 0)
    below = max(0, math.floor(slope))
    # As an input outgrows the caches, each of its items slows down, but only until it costs a miss or two.
    may_be_cache = size**below >= _ITEMS_THAT_FIT_A_CACHE and seconds / size**below < _TWO_CACHE_MISSES
    if slope - below < (0.9 if may_be_cache else 0.45 if below else 0.35):
        return Growth(False, below, 0)
    return Growth(False, below + 1, 0) if slope - below >= 0.6 else None


def fit_memory(curve: Curve) -> Fit:
    """Tables grow in steps, so peaks show only the degree."""
    if len(curve) < 4:
        return Fit(None)
    fixed = min(cost for _, cost in curve)
    size, peak = curve[-1]
    if peak - fixed < max(_MEMORY_NOISE, min(size / 4, 4 * _MEMORY_NOISE)):
        return Fit(CONSTANT if size >= 128 else None)
    grown = [(size, cost - 0.9 * fixed) for size, cost in curve if cost > fixed]
    if len(grown) > 2 and size <= 32 and _is_exponential(grown):
        return Fit(EXPONENTIAL)
    slope = _top_slope(grown, span=16)
    return Fit(None) if slope is None else Fit(Growth(False, max(0, round(slope)), 0), slope)


def extrapolate(fit: Fit, curve: Curve, size: int) -> float | None:
    """The cost at another size, from the nearest point. None past what a number can hold."""
    if fit.growth is None:
        return None
    known = min(curve, key=lambda point: abs(math.log(point[0] / size)))
    try:
        if not fit.growth.exponential:
            return known[1] * value_at(fit.growth, size) / value_at(fit.growth, known[0])
        (before, earlier_cost), (last, cost) = curve[-2:]
        return float(known[1] * (cost / earlier_cost) ** ((size - known[0]) / (last - before)))
    except OverflowError:
        return None
