"""TCProF (Hahn et al. 2025), Algorithm 1: few-shot self-training and co-training with symbolic pseudo-labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from torch import Tensor

from bigolens.inference.growths import CHOICES
from bigolens_training.corpora import BadInput, Row
from bigolens_training.examples import CHOICES_OF_CLASS, Example
from bigolens_training.learner import Learner

THRESHOLD = 0.7


class Method(NamedTuple):
    """Which of the algorithm's parts are switched on."""

    augment: bool = True
    symbolic: bool = True
    co_train: bool = True

    @classmethod
    def named(cls, name: str) -> "Method":
        training, *switches = name.split("+")
        if training not in ("self", "co") or not set(switches) <= {"aug", "sym"}:
            raise BadInput(f"unknown method {name}: use `self` or `co`, with `+aug`, `+sym` or both")
        return cls("aug" in switches, "sym" in switches, training == "co")


def shots(rows: Sequence[Row], count: int, random: Random, prefer: Callable[[Row], object] | None = None) -> list[Row]:
    """`count` rows of each class. The paper's artificial sampling prefers rows whose loops can be converted."""
    by_class = defaultdict(list)
    for row in random.sample(rows, len(rows)):
        by_class[row.label].append(row)
    chosen = []
    for label, part in by_class.items():
        if len(part) < count:
            raise BadInput(f"{count} shots need {count} rows of each class, and {label} has {len(part)}")
        chosen += sorted(part, key=lambda row: bool(prefer and not prefer(row)))[:count]
    return chosen


def likeliest_class(growths: Tensor) -> tuple[float, str]:
    time = dict(zip(CHOICES, growths[0].tolist(), strict=True))
    whole = sum(time.values())  # Growths that may tie add up to more than one.
    shares = ((sum(time[name] for name in sorted(names)), label) for label, names in CHOICES_OF_CLASS.items())
    share, label = max(shares)
    return share / max(whole, 1.0), label


def pseudo_labels(learner: Learner, pool: Sequence[Example], symbolic: bool, threshold: float) -> dict[int, Example]:
    """The model's class where it is confident enough, and otherwise Sym's."""
    labelled = {}
    for index, growths in enumerate(learner.growths(pool)):
        confidence, label = likeliest_class(growths)
        if confidence >= threshold:
            labelled[index] = replace(pool[index], growths={"time": CHOICES_OF_CLASS[label]})
        elif symbolic and (answer := pool[index].symbolic.get("time")):
            labelled[index] = replace(pool[index], growths={"time": frozenset([answer])})
    return labelled


def train(
    learners: Sequence[Learner],
    labelled: Sequence[Example],
    augmented: Sequence[Example],
    pool: Sequence[Example],
    epochs: int,
    symbolic: bool,
    threshold: float = THRESHOLD,
    schedule: Callable[[float], float] = lambda done: 1.0,
) -> Iterator[int]:
    """Yields after each epoch. One learner self-trains on both sets; two take one each, and label for each other."""
    own = [[*labelled, *augmented]] if len(learners) == 1 else [labelled, augmented or labelled]
    received: list[dict[int, Example]] = [{} for _ in learners]
    for epoch in range(1, epochs + 1):
        for learner, given, pseudo in zip(learners, own, received, strict=True):
            learner.epoch([*given, *pseudo.values()], schedule)
        if epoch < epochs:
            for teacher, pupil in zip(learners, reversed(received), strict=True):
                pupil.update(pseudo_labels(teacher, pool, symbolic, threshold))
        yield epoch
