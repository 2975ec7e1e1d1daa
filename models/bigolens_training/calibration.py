"""Confidences and thresholds, fitted on validation examples."""

from collections.abc import Sequence

from sklearn.linear_model import LogisticRegression

from bigolens.inference.growths import choose
from bigolens.inference.network import BOUNDS
from bigolens_training.examples import Example
from bigolens_training.learner import Learner

SILENT = 1.0
"""A threshold that no probability passes: the label is left to the structural detector."""
_THRESHOLDS = (0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
_OVERRULES = (0.9, 0.8, 0.7, 0.6, 0.5)
_LEAST_PRECISION = 0.8
_FEWEST_ESTIMATES = 30


def calibrate(learner: Learner, validation: Sequence[Example]) -> None:
    config = learner.network.config
    outputs = list(learner.probabilities(validation))

    def marks(bound: str, overrule: float) -> list[tuple[float, bool]]:
        """The log-odds of each estimate, and whether it is right."""
        return [
            (log_odds, growth in example.growths[bound])
            for example, (growths, _) in zip(validation, outputs, strict=True)
            if (offer := getattr(example.units[0], bound)) and bound in example.growths
            for growth, log_odds in [choose(growths[BOUNDS.index(bound)].tolist(), offer[0], overrule)]
        ]

    config.overrule = max(
        _OVERRULES, key=lambda each: sum(right for bound in BOUNDS for _, right in marks(bound, each))
    )
    for bound in BOUNDS:
        if line := _platt(marks(bound, config.overrule)):
            config.calibration[bound] = line
    for index, name in enumerate(config.thresholds):
        config.thresholds[name] = _threshold(name, validation, [float(each[index]) for _, each in outputs])


def _platt(marks: list[tuple[float, bool]]) -> tuple[float, float] | None:
    is_right = [right for _, right in marks]
    if len(marks) < _FEWEST_ESTIMATES or len(set(is_right)) < 2:
        return None
    fitted = LogisticRegression().fit([[log_odds] for log_odds, _ in marks], is_right)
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

    best = max(_THRESHOLDS, key=gain)
    return best if gain(best) > 1 else SILENT  # one right addition may be luck
