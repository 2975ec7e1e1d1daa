"""Finds the costliest shape: all grow together, and the cheap ones are dropped before they take much time."""

from collections.abc import Callable
from itertools import chain

from bigolens.measure.fitting import CONSTANT
from bigolens.measure.inputs.sources import Shapes
from bigolens.measure.runners.base import Cause, Failure, Runner, Sample
from bigolens.measure.series import FIRST_SIZE, Series, next_size

_LARGEST_NUMBER = 1 << 28
_LEAST_TOP_SIZE = 64
_LARGEST_VARIED = 512
"""A failure past this size is not put down to the values."""
_MOST_FAILURES, _MOST_FAILURES_A_SHAPE, _MOST_HANGS = 100, 16, 5
_FEWEST_POINTS = 3
_FINALISTS = 2
_CLEARLY_STEEPER = 0.4
_QUICK, _CAREFUL = 0.0005, 0.008
"""Seconds of repeated calls for one point."""
_POINTS_REPEATED = 5


class Race:
    def __init__(self, runner: Runner, progress: Callable[[float, str], None] = lambda share, message: None) -> None:
        self._runner, self._progress = runner, progress
        self.tried: list[Series] = []
        self.is_particular = False
        """Whether a small input never ended, as a cycle does not where a tree is meant. Others may be invalid too."""
        self._failures = self._hangs = 0
        self._expected: float | None = None
        self._outcomes: dict[str, Failure | None] = {}
        """Of each smallest input so far. Shapes that differ in nothing that the function takes give the same one."""

    def worst(self, readings: list[Shapes]) -> Series | None:
        """From the first reading that the function takes. None if it failed on every input."""
        failed: list[Series] = []
        for shapes in readings:
            self.tried, self._failures = [], 0
            entered = (self._entered(Series(name, next(sources), sources)) for name, sources in shapes.items())
            self._climb([series for series in entered if series])
            if any(len(series.samples) >= _FEWEST_POINTS for series in self.tried):
                break
            failed += self.tried
        else:
            self.tried = sorted(failed, key=lambda series: -len(series.samples))
            return None
        longest = max((len(series.samples) for series in self.tried), default=0)
        finished = [series for series in self.tried if len(series.samples) >= min(longest, 4)]
        worst = max(self._comparable(finished), key=self._rank)
        self._repeat(worst)
        return worst

    def alone(self, series: Series, most: int | None = None) -> Series:
        """Climbs with one series, whose source is settled."""
        if self._step(series, FIRST_SIZE):
            self._climb([series], share=0.25, most=most or _LARGEST_NUMBER)
            self._repeat(series)
        return series

    def _comparable(self, finished: list[Series]) -> list[Series]:
        """Those that reached the last size, and those that could not because they cost too much or crashed."""
        top = max(series.top for series in finished)
        ended = [series for series in finished if series.failure and series.fit(self._runner.counts).growth]
        at_top = [series for series in finished if series.top == top]
        best = max(at_top, key=self._rank).fit(self._runner.counts).growth or CONSTANT
        steeper = [series for series in ended if (series.fit(self._runner.counts).growth or CONSTANT)[:2] > best[:2]]
        return [series for series in steeper if series.top > _LARGEST_VARIED or _is_costly(series)] or at_top

    def _rank(self, series: Series) -> tuple[object, ...]:
        """Timings are too noisy to pick the steepest of several."""
        growth = series.fit(True).growth if self._runner.counts else None
        return growth or CONSTANT, series.last.cost

    def _entered(self, series: Series) -> Series | None:
        """With the first of its sources that the function takes, unless another shape gives the same inputs."""
        self._progress(0.1, f"trying {series.name} input")
        first_failed: Series | None = None
        failures = 0
        for source in chain([series.source], series.others):
            attempt = Series(series.name, source, series.others)
            key = repr([source.signature, *(source.arguments(attempt.sizes(size)) for size in (FIRST_SIZE, 6))])
            if key in self._outcomes and self._outcomes[key] is None:
                return None
            if key in self._outcomes:
                continue
            if failures >= _MOST_FAILURES_A_SHAPE or self._has_given_up:
                break
            if self._step(attempt, FIRST_SIZE):
                self._outcomes[key] = None
                self.tried.append(attempt)
                return attempt
            self._outcomes[key] = attempt.failure
            first_failed = first_failed or attempt
            failures += 1 if attempt.failure and attempt.failure.cause is Cause.ERROR else _MOST_FAILURES_A_SHAPE // 2
        self.tried += filter(None, [first_failed])
        return None

    @property
    def _has_given_up(self) -> bool:
        return self._failures >= _MOST_FAILURES or self._hangs >= _MOST_HANGS

    def _climb(self, running: list[Series], share: float = 1, most: int = _LARGEST_NUMBER) -> None:
        runner, size = self._runner, FIRST_SIZE
        is_warm = not runner.warm_up or runner.keeps_state or share < 1
        while running:
            # Work that does not depend on the size tells nothing, and only has to be afforded.
            effort = max(series.last.effort - series.samples[FIRST_SIZE].effort for series in running)
            items = (
                max(series.source.bulk(series.sizes(size)) for series in running)
                if _has_growing_length(running[0])
                else 0
            )
            filled = max(effort / (runner.enough * share), items / (runner.most_cells * share), size / _LARGEST_NUMBER)
            if size >= most or (filled >= 0.99 and (size >= _LEAST_TOP_SIZE or filled >= 5)):
                return
            self._progress(0.2 + 0.6 * min(1, filled) ** 0.25, f"n = {size:,}")
            if not is_warm and (size >= _LEAST_TOP_SIZE or filled > 0.3) and size > FIRST_SIZE:
                is_warm = True
                self._warm_up(running)
                continue
            is_dear = max(series.last.effort for series in running) >= runner.enough
            if len(running) > _FINALISTS and ((filled >= 1 / 20 and size >= 8) or (is_dear and size >= 16)):
                running = self._finalists(running, _FINALISTS)
            elif filled >= 1 / 4 and size >= _LEAST_TOP_SIZE:
                running = self._finalists(running, 1)
            size = next_size(size, max(series.slope for series in running), may_leap=not items and size >= 16)
            size = min(size, _LARGEST_NUMBER)
            running = [each for series in running if (each := self._advanced(series, size))]

    def _warm_up(self, running: list[Series]) -> None:
        for series in running:
            self._retake(series, [series.top], self._runner.warm_up / len(running))
        for series in running:
            self._retake(series, sorted(series.samples), _QUICK)

    def _finalists(self, running: list[Series], count: int) -> list[Series]:
        """The costliest, and the steepest in case it is about to pass them."""
        chosen = sorted(running, key=self._rank, reverse=True)[:count]
        steepest = max(running, key=lambda series: series.slope)
        is_gaining = steepest.slope > max(each.slope for each in chosen) + _CLEARLY_STEEPER
        return [*chosen, steepest] if is_gaining else chosen

    def _advanced(self, series: Series, size: int) -> Series | None:
        """The series with one more size, or its successor if the function stops taking its values."""
        if self._step(series, size):
            return series
        assert series.failure is not None
        if series.failure.cause is Cause.LIMIT and size > series.top + 1 and series.top < _LEAST_TOP_SIZE:
            self._step(series, (series.top + size) // 2)
        for source in series.others if size <= _LARGEST_VARIED and series.failure.cause is Cause.ERROR else ():
            if self._has_given_up:
                break
            successor = Series(series.name, source, series.others)
            if all(self._step(successor, each) for each in (size, *series.samples)):
                self.tried.append(successor)
                return successor
        return None

    def _step(self, series: Series, size: int) -> bool:
        try:
            series.samples[size] = self._sample(series, size, _QUICK)
        except Failure as failure:
            series.failure, series.failed_size = failure, size
            self._failures += 1
            self.is_particular |= failure.cause is not Cause.ERROR and size <= 2 * FIRST_SIZE
            self._hangs += failure.cause is Cause.LIMIT
            return False
        return True

    def _sample(self, series: Series, size: int, effort: float) -> Sample:
        # The first call that never ends may only be slow. After it, patience runs short.
        expected = self._expected if self._expected is not None or not self._hangs else 0.0
        sample = self._runner.sample(series.arguments(size), series.source.signature, effort, expected)
        self._expected = max(self._expected or 0, sample.effort)
        return sample

    def _repeat(self, series: Series) -> None:
        if not self._runner.counts:
            self._retake(series, sorted(series.samples, reverse=True)[:_POINTS_REPEATED], _CAREFUL)
            self._retake(series, sorted(series.samples)[:-_POINTS_REPEATED], _QUICK)

    def _retake(self, series: Series, sizes: list[int], effort: float) -> None:
        """Noise only ever adds time, so the least is kept."""
        for size in sizes:
            try:
                series.samples[size] = min(
                    series.samples[size], self._sample(series, size, effort), key=lambda it: it.cost
                )
            except Failure:
                return


def _is_costly(series: Series) -> bool:
    return series.failure is not None and series.failure.cause is Cause.LIMIT


def _has_growing_length(series: Series) -> bool:
    return any(not slot.is_number and slot not in series.held for slot in series.source.slots)
