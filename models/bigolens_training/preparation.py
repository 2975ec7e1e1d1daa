"""From corpora and folders of unlabelled code to the examples of a full training run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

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

VALIDATION_SHARE = 0.15
_VALIDATION_SEED = 100
_AUGMENTED_SHARE = 0.15
_MOST_RENAMINGS = 6
_UNITS_PER_FOLDER = 1200
_REPEATS = {"algorithms": 3, "textbooks": 2}
"""The few files that show the rarer algorithms are seen more often."""


@dataclass
class Prepared:
    training: list[Example] = field(default_factory=list)
    validation: list[Example] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    """Rows that gave no example, by the kind of error."""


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
    random, prepared = Random(seed), Prepared()
    for row in tqdm([row for row in rows if not row.held_out], "Analysing", disable=None):
        if row.falls_in(VALIDATION_SHARE, _VALIDATION_SEED) and row.corpus != "generated":
            prepared.validation += examples_of([row], prepared.skipped)
        elif examples := list(examples_of([row], prepared.skipped)):
            copies = rewritten(row) if row.corpus in _REPEATS or random.random() < _AUGMENTED_SHARE else []
            if reads_source:
                renamings = random.randint(0, _MOST_RENAMINGS) if row.algorithms else 0
                copies += [with_random_names(row, random) for _ in range(renamings)]
            prepared.training += [*examples * _REPEATS.get(row.corpus, 1), *examples_of(copies, prepared.skipped)]
    if reads_source:
        prepared.training += list(concatenations(prepared.training, random))
    for folder in tqdm(unlabelled, "Pseudo-labelling", disable=None):
        taken = 0
        for analysis in analyses_in(folder):
            examples = list(unlabelled_examples(analysis, f"unlabelled:{folder.name}:{taken}"))
            # Spurious names are rare, so finding them takes a large share of the ordinary code.
            part = prepared.validation if random.random() < 2 * VALIDATION_SHARE else prepared.training
            part += map(_labelled_by_sym, examples)
            if (taken := taken + len(examples)) >= _UNITS_PER_FOLDER:
                break
    prepared.training = [_without_answer(example) for example in prepared.training]
    # Real code with an estimated time is scarce, and it is all that the growth head is ever asked about.
    prepared.training += [
        each
        for each in prepared.training
        if each.units[0].time and "time" in each.growths and each.corpus != "generated"
    ]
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
