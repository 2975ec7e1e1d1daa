"""For each algorithm, the probability from which the model may name it, fitted on validation examples."""

from collections.abc import Sequence
from typing import NamedTuple

from bigolens.report import LEARNED_ALGORITHMS
from bigolens_training.examples import UNLABELLED, Example
from bigolens_training.learner import Learner

SILENT = 1.0
"""A threshold that no probability passes: the label is left to the structural detector."""
_THRESHOLDS = (0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
_LEAST_PRECISION = 0.8
_LUCK = 2
"""So many right additions may be chance."""


class Addition(NamedTuple):
    probability: float
    is_right: bool
    group: str


def set_thresholds(learner: Learner, validation: Sequence[Example]) -> None:
    """The model only adds to the detectors, so it is judged on what they miss."""
    config = learner.network.config
    outputs = [algorithms.tolist() for algorithms in learner.algorithms(validation)]
    made: list[bool] = []
    for index, name in enumerate(config.thresholds):
        # Unlabelled code counts as not holding the algorithm.
        additions = [
            Addition(probabilities[index], name in example.present, example.group)
            for example, probabilities in zip(validation, outputs, strict=True)
            if name not in example.detected
            and (name in example.present | example.absent or example.corpus == UNLABELLED)
        ]
        config.thresholds[name] = threshold_for(additions)
        if name not in LEARNED_ALGORITHMS:
            made += (each.is_right for each in additions if each.probability > config.thresholds[name])
    config.precision = round((sum(made) + 1) / (len(made) + 2), 2)  # Laplace's rule, since they are few


def threshold_for(additions: Sequence[Addition]) -> float:
    """The highest threshold, unless a lower one clearly gains or it loses. A wrong addition costs several right ones.

    The detectors were written with the validation code in view, so they miss less there than on users' code. That the
    model adds nothing there is therefore no reason to silence it.
    """
    penalty = _LEAST_PRECISION / (1 - _LEAST_PRECISION)

    def gain(threshold: float) -> float:
        # Solutions of one problem are near-copies, and count once.
        problems = {(each.group, each.is_right) for each in additions if each.probability > threshold}
        return sum(1 if is_right else -penalty for _, is_right in problems)

    highest, best = _THRESHOLDS[0], max(_THRESHOLDS, key=gain)
    if gain(best) > max(gain(highest), 0) + _LUCK:
        return best
    return highest if gain(highest) >= 0 else SILENT
