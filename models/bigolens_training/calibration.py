"""Confidences and thresholds, fitted on validation examples."""

from collections.abc import Sequence

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from bigolens.inference.growths import CHOICES
from bigolens.inference.network import BOUNDS
from bigolens_training.examples import Example
from bigolens_training.learner import Learner

SILENT = 1.0
"""A threshold that no probability passes: the label is left to the structural detector."""
_THRESHOLDS = (0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
_LEAST_PRECISION = 0.8
_FEWEST_ESTIMATES = 30


def calibrate(learner: Learner, validation: Sequence[Example]) -> None:
    config = learner.network.config
    outputs = list(learner.probabilities(validation))
    for index, bound in enumerate(BOUNDS):
        estimates = [
            (growths[index], example.growths[bound])
            for example, (growths, _) in zip(validation, outputs, strict=True)
            if getattr(example.units[0], bound) and bound in example.growths
        ]
        if line := _platt(estimates):
            config.calibration[bound] = line
    for index, name in enumerate(config.thresholds):
        config.thresholds[name] = _threshold(name, validation, [float(each[index]) for _, each in outputs])


def _platt(estimates: list[tuple[Tensor, frozenset[str]]]) -> tuple[float, float] | None:
    is_right = [CHOICES[int(probabilities.argmax())] in right for probabilities, right in estimates]
    if len(estimates) < _FEWEST_ESTIMATES or len(set(is_right)) < 2:
        return None
    log_odds = torch.stack([probabilities.max() for probabilities, _ in estimates]).logit(eps=1e-4)
    fitted = LogisticRegression().fit(log_odds[:, None].numpy(), is_right)
    return round(float(fitted.coef_[0, 0]), 3), round(float(fitted.intercept_[0]), 3)


def _threshold(name: str, examples: Sequence[Example], probabilities: list[float]) -> float:
    """The model only adds to the detectors, so it is judged on what they miss.

    Unlabelled code counts as not holding the algorithm. Each wrong addition costs several right ones.
    """
    additions = [
        (probability, name in example.present)
        for example, probability in zip(examples, probabilities, strict=True)
        if name not in example.detected and (name in example.present | example.absent or example.corpus == "unlabelled")
    ]
    penalty = _LEAST_PRECISION / (1 - _LEAST_PRECISION)

    def gain(threshold: float) -> float:
        return sum(1 if is_right else -penalty for probability, is_right in additions if probability > threshold)

    return max((SILENT, *_THRESHOLDS), key=gain)
