"""From corpora and folders of unlabelled code to the examples of a full training run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Self

from tqdm import tqdm

from bigolens.analysis import Analysis
from bigolens.inference.network import BOUNDS
from bigolens.pipeline import Pipeline
from bigolens.settings import load
from bigolens.sources import source_files
from bigolens_training.analysed import analyse
from bigolens_training.augmentation.rows import rewritten, with_random_names
from bigolens_training.corpora import Row
from bigolens_training.examples import Example, concatenations, example_of, unlabelled_examples
from bigolens_training.holes import HOLES, with_a_hole

VALIDATION_SHARE = 0.15
_VALIDATION_SEED = 100
_AUGMENTED_SHARE = 0.15
_MOST_RENAMINGS = 6
_UNITS_PER_FOLDER = 1200
_ROWS_PER_TASK = 50
_REPEATS = {"algorithms": 3, "programs": 3, "textbooks": 2}
"""The few files that show the rarer algorithms are seen more often."""


@dataclass
class Prepared:
    training: list[Example] = field(default_factory=list)
    validation: list[Example] = field(default_factory=list)
    estimates: list[Example] = field(default_factory=list)
    """Real code whose labelled bound the analysis could not derive: all that the growth head is ever asked about."""
    skipped: dict[str, int] = field(default_factory=dict)
    """Rows that gave no example, by the kind of error."""

    def add(self, other: Self) -> None:
        self.training += other.training
        self.validation += other.validation
        self.estimates += other.estimates
        self.skipped = dict(Counter(self.skipped) + Counter(other.skipped))


def analyses_in(folder: Path) -> Iterator[Analysis]:
    """In a fixed but mixed order, so that the first few are a fair sample."""
    settings = load(folder)
    pipeline = Pipeline([folder.absolute()], settings)
    paths = list(source_files(folder, settings))
    for path in Random(0).sample(paths, len(paths)):
        if analysis := pipeline.analyze_file(path).analysis:
            yield analysis


def examples_of(rows: Iterable[Row], skipped: dict[str, int]) -> Iterator[Example]:
    for row in rows:
        try:
            yield example_of(row, analyse(row.code, row.language))
        except Exception as error:  # One broken file of a corpus must not end a long run.
            skipped[type(error).__name__] = skipped.get(type(error).__name__, 0) + 1


def prepare(rows: Sequence[Row], unlabelled: Sequence[Path], reads_source: bool, seed: int) -> Prepared:
    """Held-out rows are left out. Validation takes whole groups from the rest, and is never augmented."""
    prepared, rows = Prepared(), [row for row in rows if not row.held_out]
    of_row = partial(_prepared_row, reads_source=reads_source, seed=seed)
    of_folder = partial(_prepared_folder, seed=seed)
    with ProcessPoolExecutor() as pool:
        for part in tqdm(pool.map(of_row, rows, chunksize=_ROWS_PER_TASK), "Analysing", len(rows), disable=None):
            prepared.add(part)
        for part in tqdm(pool.map(of_folder, unlabelled), "Pseudo-labelling", len(unlabelled), disable=None):
            prepared.add(part)
    # A hole made in another solution of a problem would give away the estimates that the calibration rests on.
    estimated = {example.group for example in prepared.estimates}
    prepared.training = [each for each in prepared.training if each.corpus != HOLES or each.group not in estimated]
    if reads_source:
        prepared.training += list(concatenations(prepared.training, Random(seed)))
    return prepared


def _prepared_row(row: Row, reads_source: bool, seed: int) -> Prepared:
    random, prepared = Random(f"{seed}:{row.code}"), Prepared()
    is_real = row.corpus != "generated"
    if not (example := next(examples_of([row], prepared.skipped), None)):
        return prepared
    # The growth head learns these afterwards, by cross-validation, so the encoder must not have met them.
    if is_kept_back := is_real and example.asked:
        prepared.estimates.append(replace(example, units=example.units[:1]))
    if is_real and row.falls_in(VALIDATION_SHARE, _VALIDATION_SEED):
        prepared.validation.append(example)
        return prepared
    copies = rewritten(row) if row.corpus in _REPEATS or random.random() < _AUGMENTED_SHARE else []
    if reads_source and row.algorithms:
        copies += [with_random_names(row, random) for _ in range(random.randint(0, _MOST_RENAMINGS))]
    examples = [*[example] * _REPEATS.get(row.corpus, 1), *examples_of(copies, prepared.skipped)]
    prepared.training += [replace(each, growths={}) if is_kept_back else _without_answer(each) for each in examples]
    if not reads_source and (hole := with_a_hole(row, example, random)):
        prepared.training.append(hole)
    return prepared


def _prepared_folder(folder: Path, seed: int) -> Prepared:
    random, prepared, taken = Random(seed), Prepared(), 0
    for analysis in analyses_in(folder):
        examples = list(unlabelled_examples(analysis, f"unlabelled:{folder.name}:{taken}"))
        # Spurious names are rare, so finding them takes a large share of the ordinary code.
        part = prepared.validation if random.random() < 2 * VALIDATION_SHARE else prepared.training
        part += (_without_answer(_labelled_by_sym(example)) for example in examples)
        if (taken := taken + len(examples)) >= _UNITS_PER_FOLDER:
            break
    return prepared


def _labelled_by_sym(example: Example) -> Example:
    unit = example.units[0]
    growths = {bound: frozenset([growth]) for bound, growth in example.symbolic.items() if not getattr(unit, bound)}
    return replace(example, growths=growths)


def _without_answer(example: Example) -> Example:
    """Where nothing is left to estimate, the unit's facts would give the label away."""
    subject, *others = example.units
    if any(getattr(subject, bound) for bound in BOUNDS):
        return example
    return replace(example, units=[replace(subject, facts=""), *others])
