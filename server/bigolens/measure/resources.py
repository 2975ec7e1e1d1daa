"""The time and memory of a Python function, taken without the instrumentation that counts its operations."""

from contextlib import suppress

from bigolens.measure import fitting
from bigolens.measure.runners.base import Failure
from bigolens.measure.runners.python import PythonRunner
from bigolens.measure.series import Series, next_size

_DEFAULT_RECURSION_LIMIT = 1000
_EFFORT = 0.002
_LONGEST_CALL = 0.1
_POINTS_TRACED = 6
_DEEPEST_TRACED = 1100
"""Tracing walks the whole stack at each allocation."""


def timed(series: Series, runner: PythonRunner, towards: int | None) -> Series:
    """At the same sizes, and at larger ones if that brings a forecast nearer."""
    found = Series(series.name, series.source)

    def take(size: int) -> None:
        found.samples[size] = runner.sample(series.arguments(size), series.source.signature, _EFFORT, None)

    with suppress(Failure):
        for size in sorted(series.samples):
            take(size)
        while towards and found.last.cost < _LONGEST_CALL / 4:
            size = next_size(found.top, found.slope)
            if size > towards or series.source.bulk(series.sizes(size)) > 8 * runner.most_cells or series.failure:
                break
            take(size)
    return found


def peaks(series: Series, runner: PythonRunner) -> dict[int, int]:
    """In bytes, at the smallest size and the largest ones."""
    sizes = [size for size, sample in sorted(series.samples.items()) if (sample.depth or 0) <= _DEEPEST_TRACED]
    found = {}
    with suppress(Failure):
        # The first call may fill the library's own caches.
        for size in [*sizes[:1], *sorted({*sizes[:1], *sizes[-_POINTS_TRACED:]})]:
            found[size] = runner.peak_bytes(series.arguments(size), series.source.signature)
    return found


def space_fit(memories: list[dict[int, int]], tried: list[Series]) -> fitting.Fit:
    """The faster of the heap's growth and the call stack's."""
    heaps = [fitting.fit_memory(sorted(each.items())) for each in memories]
    stacks = [fitting.fit_exact(curve, must_be_steady=True) for curve in map(_depths, tried) if len(curve) > 4]
    known = [fit for fit in (*heaps, *stacks) if fit.growth is not None]
    best = max(known, key=lambda fit: fit.growth or fitting.CONSTANT, default=fitting.Fit(None))
    is_heap_unknown = all(fit.growth is None for fit in heaps)
    return fitting.Fit(None) if is_heap_unknown and best.growth == fitting.CONSTANT else best


def recursion_note(tried: list[Series], at: int | None) -> str | None:
    """The driver lifts Python's limit on recursion, which the user's own program would meet."""
    for series in (each for each in tried if len(each.samples) > 4):
        size, depths = at or series.top, _depths(series)
        if (fitting.extrapolate(fitting.fit_exact(depths), depths, size) or 0) > _DEFAULT_RECURSION_LIMIT:
            return (
                f"On {series.name} input at n = {size:,} it recurses deeper than"
                f" Python's default limit of {_DEFAULT_RECURSION_LIMIT:,} calls."
            )
    return None


def _depths(series: Series) -> list[tuple[int, float]]:
    return [(size, sample.depth or 1) for size, sample in sorted(series.samples.items())]
