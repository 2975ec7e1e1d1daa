"""For each algorithm, the probability from which the model may name it, fitted on validation examples."""

from collections.abc import Sequence

from bigolens_training.examples import Example
from bigolens_training.learner import Learner

SILENT = 1.0
"""A threshold that no probability passes: the label is left to the structural detector."""
_THRESHOLDS = (0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
_LEAST_PRECISION = 0.8


def set_thresholds(learner: Learner, validation: Sequence[Example]) -> None:
    """The model only adds to the detectors, so it is judged on what they miss."""
    config = learner.network.config
    outputs = [algorithms.tolist() for _, algorithms in learner.probabilities(validation)]
    for index, name in enumerate(config.thresholds):
        # Unlabelled code counts as not holding the algorithm.
        additions = [
            (probabilities[index], name in example.present)
            for example, probabilities in zip(validation, outputs, strict=True)
            if name not in example.detected
            and (name in example.present | example.absent or example.corpus == "unlabelled")
        ]
        threshold = config.thresholds[name] = _threshold(additions)
        if made := [is_right for probability, is_right in additions if probability > threshold]:
            config.precisions[name] = round((sum(made) + 1) / (len(made) + 2), 2)  # Laplace's rule, as they are few


def _threshold(additions: list[tuple[float, bool]]) -> float:
    """Each wrong addition costs several right ones."""
    penalty = _LEAST_PRECISION / (1 - _LEAST_PRECISION)

    def gain(threshold: float) -> float:
        return sum(1 if is_right else -penalty for probability, is_right in additions if probability > threshold)

    best = max(_THRESHOLDS, key=gain)
    return best if gain(best) > 1 else SILENT  # one right addition may be luck
