"""From corpora and folders of unlabelled code to the examples of a full training run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Self

from tqdm import tqdm

from bigolens.analysis import Analysis
from bigolens.inference.messages import BOUNDS
from bigolens.pipeline import Pipeline
from bigolens.processes.pool import Pool
from bigolens.settings import load
from bigolens.sources import source_files
from bigolens_training.analysed import analyse
from bigolens_training.augmentation.rows import rewritten, with_random_names
from bigolens_training.corpora import Row
from bigolens_training.corpora.places import Place
from bigolens_training.corpora.rows import is_sampled
from bigolens_training.examples import UNLABELLED, Example, concatenations, example_of, unlabelled_examples
from bigolens_training.holes import HOLES, with_a_hole
from bigolens_training.real_code import real_files

VALIDATION_SHARE = 0.15
_VALIDATION_SEED = 100
_AUGMENTED_SHARE = 0.15
_MOST_RENAMINGS = 6
_ENCODED_SHARE = 0.3
_UNITS_PER_FOLDER = 4000
_ROWS_PER_TASK = 50
_REPEATS = {"algorithms": 3, "programs": 3, "textbooks": 2}
"""The few files that show the rarer algorithms are seen more often."""


@dataclass
class Prepared:
    training: list[Example] = field(default_factory=list)
    validation: list[Example] = field(default_factory=list)
    ordinary: list[Example] = field(default_factory=list)
    """More unlabelled code than the encoder has time for. Only the heads learn from it."""
    estimates: list[Example] = field(default_factory=list)
    """Code whose labelled bound the analysis could not derive: all that the growth head is ever asked about."""
    augmented: list[Example] = field(default_factory=list)
    """Other versions of the estimates."""
    skipped: dict[str, int] = field(default_factory=dict)
    """Rows that gave no example, by the kind of error."""

    @property
    def pool(self) -> list[Example]:
        """The unlabelled code that needs an estimate."""
        everything = (*self.training, *self.validation, *self.ordinary)
        return [each for each in everything if each.corpus == UNLABELLED and each.units[0].time]

    def add(self, other: Self) -> None:
        self.training += other.training
        self.validation += other.validation
        self.ordinary += other.ordinary
        self.estimates += other.estimates
        self.augmented += other.augmented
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


def prepare(
    rows: Sequence[Row], projects: Mapping[Path, list[Place]], unlabelled: Sequence[Path], reads_source: bool, seed: int
) -> Prepared:
    """Held-out rows are left out. Validation takes whole groups from the rest, and is never augmented."""
    prepared, rows = Prepared(), [row for row in rows if not row.held_out]
    of_row = partial(_prepared_row, reads_source=reads_source, seed=seed)
    with Pool() as pool:
        stages = {
            "Analysing projects": (pool.map(_prepared_project, projects, projects.values()), projects),
            "Pseudo-labelling": (pool.map(_prepared_folder, unlabelled), unlabelled),
            "Analysing": (pool.map(of_row, rows, chunksize=_ROWS_PER_TASK), rows),
        }
        for title, (parts, sources) in stages.items():
            for part in tqdm(parts, title, len(sources), disable=None):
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
        prepared.estimates.append(_subject_of(example))
        prepared.augmented += (_subject_of(each) for each in examples_of(rewritten(row), {}) if each.asked)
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


def _subject_of(example: Example) -> Example:
    return replace(example, units=example.units[:1])


def _prepared_project(root: Path, places: list[Place]) -> Prepared:
    prepared = Prepared()
    for labelled, augmented, others in real_files(root, places):
        prepared.estimates += labelled
        prepared.augmented += augmented
        _add_unlabelled(prepared, others)
    return prepared


def _prepared_folder(folder: Path) -> Prepared:
    prepared, taken = Prepared(), 0
    for analysis in analyses_in(folder):
        examples = list(unlabelled_examples(analysis, f"{UNLABELLED}:{folder.name}:{taken}"))
        _add_unlabelled(prepared, examples)
        if (taken := taken + len(examples)) >= _UNITS_PER_FOLDER:
            break
    return prepared


def _add_unlabelled(prepared: Prepared, examples: list[Example]) -> None:
    for example in examples:
        # Spurious names are rare, so finding them takes a large share of the ordinary code.
        if is_sampled(example.group, 2 * VALIDATION_SHARE, _VALIDATION_SEED):
            prepared.validation.append(example)
        elif is_sampled(example.units[0].bodies[0], _ENCODED_SHARE, _VALIDATION_SEED):
            prepared.training.append(_without_answer(_labelled_by_sym(example)))
        else:
            prepared.ordinary.append(example)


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
