"""Counts the operations of Python solutions, and lists the derived bounds that the counts refute.

python -m benchmarks.refuting ../leetcode --split train --mutants --show
"""

import argparse
import random
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from benchmarks.measuring import entry
from benchmarks.mutants import mutants
from bigolens.bounds.notation import growth_name
from bigolens.measure import verdict
from bigolens.measure.expectation import expected_growth
from bigolens.measure.inputs.signatures import NoInput
from bigolens.measure.inputs.sources import readings_of
from bigolens.measure.options import Options
from bigolens.measure.race import Race
from bigolens.measure.result import CannotMeasure
from bigolens.measure.runners.python import CountingRunner
from bigolens.measure.subject import subject_at
from bigolens.settings import Settings
from bigolens_training import corpora

_PATIENCE = Options(time_limit=0.2)


def counted(code, name, basis):
    """The function, the race of its inputs and the worst of them. None unless its time has that basis."""
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "solution.py")
        file.write_text(code, "utf-8")
        subject = subject_at(file, name, None, Settings())
        if subject.report.time.basis != basis:
            return None
        with closing(CountingRunner(subject, (), _PATIENCE, Path(scratch))) as runner:
            race = Race(runner)
            return subject, race, race.worst(readings_of(subject))


def outcome(code, name):
    """What counting says of the bound, with the evidence."""
    with suppress(CannotMeasure, NoInput):
        if not (found := counted(code, name, "derived")):
            return "not derived", ""
        subject, race, worst = found
        if worst and (fit := worst.fit(is_counted=True)).growth:
            expected = expected_growth(subject.summary.time, worst)
            evidence = f"{subject.report.time.expression}, but {growth_name(fit.growth)} on {worst.name} input"
            if verdict.exceeds(fit, expected) and not race.is_particular:
                is_by_log = fit.growth[:2] == expected.most[:2]
                return "refuted by a logarithm" if is_by_log else "refuted", evidence
            is_too_high = fit.growth.degree >= 1 and (
                expected.usual.exponential or expected.usual.degree >= fit.growth.degree + 1
            )
            return "too high" if is_too_high and not fit.growth.exponential else "stands", evidence
    return "not measured", ""


def programs(rows, are_mutants, chance):
    for row in rows:
        if not are_mutants:
            yield row.group, row.code, entry(row)
            continue
        with suppress(SyntaxError):
            if changed := list(mutants(row.code)):
                change, code = chance.choice(changed)
                yield f"{row.group}, {change}", code, entry(row).partition("@")[0]


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.refuting", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--split", choices=("held-out", "train"), default="held-out")
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mutants", action="store_true", help="run one mutant of each solution in its place")
    parser.add_argument("--show", action="store_true", help="print the training programs whose bound is in doubt")
    options = parser.parse_args()
    if options.show and options.split == "held-out":
        parser.error("held-out programs are not shown")
    rows = [row for folder in options.corpora for row in corpora.read(folder) if row.language == "python"]
    rows = [row for row in rows if row.function and row.held_out == (options.split == "held-out")]
    chance, tally = random.Random(options.seed), Counter()
    chance.shuffle(rows)
    for label, code, name in tqdm(list(programs(rows, options.mutants, chance))[: options.rows], disable=None):
        found, evidence = outcome(code, name)
        tally[found] += 1
        if options.show and found.startswith(("refuted", "too high")):
            print(f"## {found}: {label}: {evidence}\n{code}", flush=True)
    print(", ".join(f"{count} {found}" for found, count in tally.most_common()))


if __name__ == "__main__":
    main()
