"""The costs of one source of inputs at growing sizes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec import Raw, json

from bigolens.measure import fitting
from bigolens.measure.inputs.making import Slot
from bigolens.measure.inputs.sources import Source
from bigolens.measure.runners.base import Failure, Sample

FIRST_SIZE = 4
_LADDER = sorted({*range(FIRST_SIZE, 16), *(step << octave for step in (4, 5, 6, 7) for octave in range(2, 7))})
_MOST_GROWTH_A_STEP = 9
_LARGEST_STEEP = 128
"""What is steeper than cubic has run out of time by this size."""


@dataclass(slots=True, eq=False)
class Series:
    name: str
    source: Source
    others: Iterator[Source] = field(default_factory=lambda: iter(()))
    """The sources to turn to if this one fails."""
    held: Mapping[Slot, int] = field(default_factory=dict)
    """The sizes that do not grow."""
    samples: dict[int, Sample] = field(default_factory=dict)
    failure: Failure | None = None
    failed_size: int = 0
    _inputs: dict[int, Raw] = field(default_factory=dict)

    def sizes(self, size: int) -> dict[Slot, int]:
        return {slot: self.held.get(slot, size) for slot in self.source.slots}

    @property
    def top(self) -> int:
        return max(self.samples, default=0)

    @property
    def last(self) -> Sample:
        return self.samples[self.top]

    @property
    def curve(self) -> list[tuple[int, float]]:
        return [(size, self.samples[size].cost) for size in sorted(self.samples)]

    @property
    def slope(self) -> float:
        """Over the last step while the sizes are small, and then over the last doubling."""
        *earlier, last = self.curve
        is_small = last[0] <= _LARGEST_STEEP
        before = [point for point in earlier if is_small or 2 * point[0] <= last[0]]
        return fitting.slope_between(before[-1], last) if before else 0.0

    def arguments(self, size: int) -> Raw:
        if size not in self._inputs:
            self._inputs[size] = Raw(json.encode(self.source.arguments(self.sizes(size))))
        return self._inputs[size]

    def fit(self, is_counted: bool) -> fitting.Fit:
        sizes = sorted(self.samples)
        if is_counted:
            return fitting.fit_counts(sizes, [self.samples[size].counts for size in sizes])
        return fitting.fit_times(self.curve)

    def failure_text(self) -> str:
        return f"{self.failure} on {self.source.shown(self.sizes(self.failed_size))}"


def next_size(size: int, slope: float, may_leap: bool = False) -> int:
    """Twice the size, or less where that would multiply the cost too much. Even sizes suit more functions."""
    if size == FIRST_SIZE:
        return size + 2
    if may_leap and slope < 0.7:
        return size * 4
    if size >= _LARGEST_STEEP:
        return size * 2
    most = size * min(2, _MOST_GROWTH_A_STEP ** (1 / max(1, slope * (1.4 if slope > 3.5 else 1))))
    if most >= 1.7 * size:
        most = 2 * size
    reachable = [each for each in _LADDER if size < each <= most]
    # Powers of two come first, so that tables and halvings are compared at like points.
    best = max(reachable, key=lambda each: (math.log2(each) % 1 == 0, each % 2 == 0, each), default=None)
    return best or next(each for each in _LADDER if each > size)
