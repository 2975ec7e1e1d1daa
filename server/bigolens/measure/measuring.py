"""One measurement, from the function to the result."""

import os
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bigolens import wording
from bigolens.bounds.algebra import Bound
from bigolens.bounds.notation import growth_name
from bigolens.languages.registry import LANGUAGES
from bigolens.measure import fitting, resources, verdict
from bigolens.measure.advice import generator_advice
from bigolens.measure.expectation import Expected, expected_growth
from bigolens.measure.inputs.making import Slot
from bigolens.measure.inputs.signatures import NoInput
from bigolens.measure.inputs.sources import readings_of
from bigolens.measure.options import Options
from bigolens.measure.race import Race
from bigolens.measure.result import Alone, CannotMeasure, Fitted, Forecast, Measurement, Point, ShapeTried
from bigolens.measure.runners import timing_runner
from bigolens.measure.runners.base import Runner
from bigolens.measure.runners.python import CountingRunner, PythonRunner
from bigolens.measure.series import Series
from bigolens.measure.subject import Subject
from bigolens.report import Complexity, FunctionReport

_HELD_SIZE, _LARGEST_HELD_SIZE = 16, 2048
_MOST_SIZES_VARIED = 4


def measure(subject: Subject, options: Options) -> Measurement:
    """Raises `CannotMeasure` with the reason where there is no result."""
    try:
        first = next(next(iter(readings_of(subject)[0].values())))
    except NoInput as reason:
        raise CannotMeasure(f"`{subject.function.name}`: {reason}. {generator_advice(subject)}") from None
    options.progress(0, "loading the code")
    with TemporaryDirectory(prefix="bigolens-", ignore_cleanup_errors=True) as scratch, ExitStack() as stack:
        folder = Path(scratch)
        timer = stack.enter_context(closing(timing_runner(subject, first.signature, options, folder)))
        counter = None
        if isinstance(timer, PythonRunner):
            counter = stack.enter_context(closing(CountingRunner(subject, first.signature, options, folder)))
            counter.start()
        timer.start()
        return _Experiment(subject, options, counter or timer, timer).result()


class _Experiment:
    def __init__(self, subject: Subject, options: Options, runner: Runner, timer: Runner) -> None:
        self._subject, self._options, self._timer = subject, options, timer
        self._notes: list[str] = []
        self._runner, self._race, self._worst = self._raced(runner)
        if isinstance(runner, CountingRunner) and runner.uncounted:
            self._prefer_times(list(runner.uncounted))
        self._fit = self._worst.fit(self._runner.counts)

    def _raced(self, runner: Runner) -> tuple[Runner, Race, Series]:
        race = Race(runner, self._options.progress)
        worst = race.worst(readings_of(self._subject))
        if worst is None:
            failed = race.tried[0]
            advice = (
                "" if self._subject.generator else f"\nNo other input did better. {generator_advice(self._subject)}"
            )
            raise CannotMeasure(f"`{self._subject.function.name}` {failed.failure_text()}.{advice}")
        return runner, race, worst

    def _prefer_times(self, uncounted: list[str]) -> None:
        """Counts that leave out a library's work stand only if timings show no higher degree."""
        runner, race, worst = self._raced(self._timer)
        by_time, by_count = worst.fit(False).growth, self._worst.fit(True).growth
        names = ", ".join(f"`{name}`" for name in sorted(uncounted)[:4])
        if by_count is None or (by_time is not None and by_time[:2] > by_count[:2]):
            self._runner, self._race, self._worst = runner, race, worst
            self._notes.append(f"The work inside {names} cannot be counted, so the function was timed.")
        else:
            self._notes.append(f"The work inside {names} is not in the counts. Timings show no higher degree.")

    def result(self) -> Measurement:
        subject, worst, options = self._subject, self._worst, self._options
        report, summary = subject.report, subject.summary
        expected = self._expected(report.time, summary.time, worst)
        judgement = verdict.judge(self._fit, expected, LANGUAGES[subject.module.language].receiver)
        options.progress(0.8, "varying each size alone")
        sizes = []
        for slot, fit, alone in self._each_size_alone():
            sizes.append(
                Alone(worst.source.name_of(slot), _name(fit, alone), growth_name(alone.usual) if alone else None)
            )
            if alone and judgement.verdict != "slower" and verdict.exceeds_alone(fit, alone):
                judgement = verdict.Judgement(
                    "slower", f"The cost grows faster in `{worst.source.name_of(slot)}` than the bound does."
                )
        if judgement.verdict == "slower" and self._race.is_particular:
            judgement = verdict.DOUBTFUL_INPUT
        options.progress(0.9, "taking time and memory")
        times, memory, space = self._resources()
        self._add_notes(judgement)
        return Measurement(
            subject.module.path,
            subject.function.qualified_name,
            subject.module.dialect or subject.module.language,
            "counted" if self._runner.counts else "timed",
            _fitted(self._fit, report, expected, is_time=True),
            _fitted(space, report, self._expected(report.space, summary.space, worst), is_time=False),
            *judgement,
            shape=worst.name,
            inputs=worst.source.meaning(),
            points=self._points(times, memory, expected),
            sizes=sizes,
            shapes=self._shapes(),
            at=self._forecast(times, expected),
            notes=self._notes,
        )

    @staticmethod
    def _expected(shown: Complexity, bound: Bound, series: Series) -> Expected | None:
        return None if shown.basis == "unknown" else expected_growth(bound, series)

    def _each_size_alone(self) -> list[tuple[Slot, fitting.Fit, Expected | None]]:
        worst, bound, found = self._worst, self._subject.summary.time, []
        roots = {size.root for size in bound.sizes}
        slots = [slot for slot in worst.source.slots if slot.root in roots or worst.source.recipe is None]
        lengths = [slot for slot in worst.source.slots if not slot.is_number]
        if max(len(slots), len(lengths)) < 2 or (self._fit.growth or fitting.EXPONENTIAL).exponential:
            return []
        for slot in slots[:_MOST_SIZES_VARIED]:
            series = self._alone(slot, _HELD_SIZE)
            if slot.is_number and series.fit(self._runner.counts).growth in (None, fitting.CONSTANT):
                # A number often counts only while it stays below a length.
                held_size = min(worst.top, _LARGEST_HELD_SIZE)
                series = self._alone(slot, held_size, most=held_size // 4)
            expected = self._expected(self._subject.report.time, bound, series)
            fit = series.fit(self._runner.counts)
            # One size cannot cost more than all together, unless the input has stopped making sense.
            is_sound = fit.growth and self._fit.growth and fit.growth[:2] <= self._fit.growth[:2]
            found.append((slot, fit if is_sound else fitting.Fit(None), expected))
        return found

    def _alone(self, slot: Slot, held_size: int, most: int | None = None) -> Series:
        held = {other: held_size for other in self._worst.source.slots if other != slot}
        return Race(self._runner).alone(Series(self._worst.name, self._worst.source, held=held), most)

    def _resources(self) -> tuple[Series, dict[int, int], fitting.Fit]:
        timer, worst = self._timer, self._worst
        if not isinstance(timer, PythonRunner):
            return worst, {}, fitting.Fit(None)
        times = resources.timed(worst, timer, self._options.at) if self._runner.counts else worst
        # The shape that takes longest may hold few different items.
        varied = next((each for each in self._race.tried if len(each.samples) > 4), worst)
        memories = [resources.peaks(series, timer) for series in dict.fromkeys((worst, varied))]
        return times, memories[0], resources.space_fit(memories, self._race.tried)

    def _points(self, times: Series, memory: dict[int, int], expected: Expected | None) -> list[Point]:
        worst, points = self._worst, []
        guide = fitting.Fit(expected.usual) if expected and not expected.usual.exponential else fitting.Fit(None)
        # A bound has no constant of its own. Its curve meets the points in their middle, where overheads have faded.
        anchor = [worst.curve[len(worst.curve) * 2 // 3]]
        for size, sample in sorted(worst.samples.items()):
            seconds = times.samples[size].cost if size in times.samples else None
            operations = round(sample.cost) if self._runner.counts else None
            bound = fitting.extrapolate(guide, anchor, size)
            points.append(Point(size, seconds, operations, memory.get(size), sample.depth, bound))
        return points

    def _shapes(self) -> list[ShapeTried]:
        latest = {series.name: series for series in self._race.tried} | {self._worst.name: self._worst}
        return [
            ShapeTried(
                name,
                series.top or None,
                series.last.cost if series.samples else None,
                series.failure_text() if series.failure else None,
            )
            for name, series in latest.items()
        ]

    def _forecast(self, times: Series, expected: Expected | None) -> Forecast | None:
        if (size := self._options.at) is None:
            return None
        fit = self._fit._replace(growth=next(iter(verdict.plausible(self._fit, expected)), None))
        return Forecast(size, fitting.extrapolate(fit, times.curve, size) if len(times.samples) > 1 else None)

    def _add_notes(self, judgement: verdict.Judgement) -> None:
        runner, place = self._runner, self._fit.place
        if isinstance(runner, CountingRunner) and place is not None and judgement.verdict == "slower":
            path, line = runner.places[place]
            self._notes.append(f"The count grows fastest at {os.path.basename(path)}:{line}.")
        self._notes += filter(None, [runner.note])
        if self._subject.generator:
            self._notes.append("Each size in the bound is taken to grow like the generator's n.")
        if self._fit.growth != fitting.EXPONENTIAL:
            self._notes += filter(None, [resources.recursion_note(self._race.tried, self._options.at)])


def _name(fit: fitting.Fit, expected: Expected | None) -> str | None:
    return next(map(growth_name, verdict.plausible(fit, expected)), None)


def _fitted(fit: fitting.Fit, report: FunctionReport, expected: Expected | None, is_time: bool) -> Fitted:
    others = [growth_name(each) for each in verdict.plausible(fit, expected, is_time)[1:]]
    shown = wording.time_bound(report) if is_time else wording.bound(report.space)
    basis = (report.time if is_time else report.space).basis
    return Fitted(_name(fit, expected), others, shown, growth_name(expected.usual) if expected else None, basis)
