"""One generated program's derived bound against its counted operations."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bigolens.bounds.notation import growth_name
from bigolens.measure.inputs.sources import readings_of
from bigolens.measure.options import Options
from bigolens.measure.race import Race
from bigolens.measure.runners.python import CountingRunner
from bigolens.measure.subject import subject_at
from bigolens.settings import Settings

from .programs import PRELUDE, program

# Every generated form has its worst case on a rising or a falling list.
_GENERATORS = """
from types import SimpleNamespace

def rising(size):
    head = None
    for _ in range(size):
        head = SimpleNamespace(next=head)
    graph = [[(vertex + 1) % size, vertex // 2] for vertex in range(size)]
    return list(range(size)), list(range(size)), size, graph, head

def falling(size):
    xs, ys, *others = rising(size)
    return xs[::-1], ys[::-1], *others
"""


class Comparison(NamedTuple):
    seed: int
    outcome: str
    source: str
    expression: str
    measured: str | None

    def __str__(self):
        return (
            f"seed {self.seed}: {self.expression} against {self.measured}\n{self.source.removeprefix(PRELUDE).strip()}"
        )


def compare(seed):
    source = program(seed)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "generated.py").write_text(source)
        (folder / "inputs.py").write_text(_GENERATORS)
        generators = [f"{folder / 'inputs.py'}:{name}" for name in ("rising", "falling")]
        subjects = [subject_at(folder / "generated.py", "run", each, Settings()) for each in generators]
        time = subjects[0].report.time
        if time.basis != "derived":
            return Comparison(seed, "not derived", source, time.expression, None)
        fit = max((_counted(subject, folder) for subject in subjects), key=lambda fit: fit.growth)
    derived = subjects[0].summary.time.growth
    fit = fit.beside(derived)
    grain = 3 if fit.shows_logs else 2
    agrees = fit.growth[:grain] == derived[:grain]
    return Comparison(seed, "agrees" if agrees else "disagrees", source, time.expression, growth_name(fit.growth))


def _counted(subject, folder):
    with closing(CountingRunner(subject, (), Options(), folder)) as runner:
        return Race(runner).worst(readings_of(subject)).fit(is_counted=True)
