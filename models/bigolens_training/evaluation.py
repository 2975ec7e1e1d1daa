"""The whole product's answers for labelled rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from bigolens.inference.join import join
from bigolens.inference.units import units_of
from bigolens.report import FileReport, FunctionReport
from bigolens_training.analysed import analyse, position_of
from bigolens_training.corpora import Row

if TYPE_CHECKING:
    from bigolens.inference.engine import Engine


class Outcome(NamedTuple):
    row: Row
    report: FileReport

    @property
    def subject(self) -> FunctionReport | None:
        """What the row's complexity labels describe."""
        if not self.row.function:
            return self.report.program
        position = position_of(self.row.function, self.report)
        return None if position is None else self.report.functions[position]

    @property
    def algorithms(self) -> set[str]:
        return {algorithm.name for algorithm in self.report.algorithms}

    def answer(self, measure: str) -> tuple[str | None, str | None, str, float | None]:
        """For `label`, `time` or `space`: the row's value, ours, its basis and its confidence."""
        expected = getattr(self.row, measure)
        if not (subject := self.subject):
            return expected, None, "failed", None
        bound = subject.space if measure == "space" else subject.time
        return expected, bound.growth_class if measure == "label" else bound.growth, bound.basis, bound.confidence

    def miss(self) -> dict[str, Any] | None:
        """All there is to know about a wrong answer; None for a right one."""
        answers = {measure: self.answer(measure) for measure in ("label", "time", "space")}
        wrong = [measure for measure, (expected, found, *_) in answers.items() if expected and expected != found]
        if self.row.algorithms - self.algorithms or self.row.absent & self.algorithms:
            wrong.append("algorithms")
        if not wrong:
            return None
        ours: dict[str, Any] = {"error": self.report.error, "algorithms": sorted(self.algorithms)}
        if subject := self.subject:
            for name, bound in (("time", subject.time), ("space", subject.space)):
                ours[name] = {key: getattr(bound, key) for key in bound.__slots__}
            ours["explanation"] = [f"line {note.span.line}: {note.text}" for note in subject.explanation]
            ours["assumptions"] = subject.assumptions
        fields = ("corpus", "group", "language", "function", "label", "time", "space", "stated", "code")
        labels = {"algorithms": sorted(self.row.algorithms), "spurious": sorted(self.row.absent & self.algorithms)}
        return {"wrong": wrong, **{field: getattr(self.row, field) for field in fields}, **labels, "ours": ours}


def outcomes(rows: Iterable[Row], engine: Engine | None = None) -> Iterator[Outcome]:
    for row in rows:
        try:
            analysis = analyse(row.code, row.language)
        except Exception as error:  # A row that cannot be analysed is a wrong answer, counted under "failed".
            yield Outcome(row, FileReport("", row.language, f"{type(error).__name__}: {error}"))
            continue
        report = analysis.report
        if engine:
            units = units_of(analysis)
            report = join(report, units, engine.predict(units))
        yield Outcome(row, report)
