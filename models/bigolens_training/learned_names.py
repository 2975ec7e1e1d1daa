"""The algorithms that have no detector: the head that scores their profiles, and the names that they replace."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor

from bigolens.inference.network import Bag, Network, ProfileHead
from bigolens.report import DETECTED_ALGORITHMS
from bigolens_training.examples import Example

_EPOCHS, _RATE, _BATCH = 12, 2.0, 256
_DECAY, _DROPOUT = 0.0015, 0.6
_THRESHOLD = 0.45
_EPSILON = 2.5e-3
"""Adam's usual one gives a run that is seen once as much weight as one that every example has."""
_POSITIVE_WEIGHT = 10.0
_LEAST_MISTAKES, _MISTAKEN_SHARE = 2, 0.7


class Lesson(NamedTuple):
    """An example as the head reads it."""

    bags: list[Bag]
    labels: Tensor
    weights: Tensor


def learn_names(network: Network, examples: Sequence[Example], seed: int) -> None:
    """Those that have no detector, and an example. An encoder of source text has learned them already."""
    config = network.config
    names = sorted({name for each in examples for name in each.present} - set(DETECTED_ALGORITHMS))
    config.replaces = mistaken_names(names, examples)
    if names and config.reads == "ir":
        config.profiled = names
        config.thresholds |= dict.fromkeys(names, _THRESHOLD)
        head = network.profiles = ProfileHead(network.reader, len(names)).to(network.device)
        fit(head, lessons_of(head, names, examples), seed)


def lessons_of(head: ProfileHead, names: Sequence[str], examples: Sequence[Example]) -> list[Lesson]:
    copies, lessons = Counter(example.group for example in examples if example.present), []
    for example in examples:
        if bags := [head.bag(unit) for unit in example.units if unit.names_algorithms]:
            labels, trust = torch.tensor([example.target(name) for name in names]).T
            weights = trust * torch.where(labels > 0, _POSITIVE_WEIGHT, 1.0) / max(copies[example.group], 1) ** 0.5
            lessons.append(Lesson(bags, labels, weights))
    return lessons


def fit(head: ProfileHead, lessons: list[Lesson], seed: int) -> None:
    torch.manual_seed(seed)
    groups = [{"params": [head.runs.weight], "weight_decay": _DECAY}, {"params": [head.bias], "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, _RATE, eps=_EPSILON, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, _EPOCHS)
    for epoch in range(_EPOCHS):
        shuffled = Random(seed * 1000 + epoch).sample(lessons, len(lessons))
        for start in range(0, len(shuffled), _BATCH):
            batch = shuffled[start : start + _BATCH]
            logits = logits_of(head, batch, _DROPOUT)
            labels = torch.stack([each.labels for each in batch]).to(logits.device)
            weights = torch.stack([each.weights for each in batch]).to(logits.device)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
            optimiser.zero_grad()
            (loss / _BATCH).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
        schedule.step()


def logits_of(head: ProfileHead, lessons: Sequence[Lesson], dropout: float = 0.0) -> Tensor:
    """A label is on a file, so the file's score is the highest of its units'."""
    per_unit = head([bag for each in lessons for bag in each.bags], dropout)
    lengths = torch.tensor([len(each.bags) for each in lessons], device=per_unit.device)
    return torch.segment_reduce(per_unit, "max", lengths=lengths)


def mistaken_names(names: Sequence[str], examples: Sequence[Example]) -> dict[str, list[str]]:
    """For each name, those of the detectors that are as a rule wrong where they appear in its examples."""
    mistaken = {}
    for name in names:
        own = {each.group: each for each in examples if name in each.present}.values()
        wrong = Counter(other for each in own for other in each.detected & each.absent)
        right = Counter(other for each in own for other in each.detected & each.present)
        mistaken[name] = sorted(
            other
            for other, count in wrong.items()
            if count >= _LEAST_MISTAKES and count >= _MISTAKEN_SHARE * (count + right[other])
        )
    return {name: others for name, others in mistaken.items() if others}
