"""One generated program's derived bound against its measurement."""

from typing import NamedTuple

from bigolens.analysis import Analyzer
from bigolens.languages import lower

from .counting import Measurement, measure
from .programs import PRELUDE, program


class Comparison(NamedTuple):
    seed: int
    outcome: str
    source: str
    expression: str
    measured: Measurement | None

    def __str__(self):
        return (
            f"seed {self.seed}: {self.expression} against {self.measured}\n{self.source.removeprefix(PRELUDE).strip()}"
        )


def compare(seed):
    source = program(seed)
    analysis = Analyzer().analyze(lower(source, "python"))
    time, summary = analysis.report.functions[-1].time, analysis.summaries[analysis.module.functions[-1]]
    if time.basis != "derived":
        return Comparison(seed, "not derived", source, time.expression, None)
    measured = measure(source)
    outcome = "agrees" if measured.agrees_with(*summary.time.growth) else "disagrees"
    return Comparison(seed, outcome, source, time.expression, measured)
