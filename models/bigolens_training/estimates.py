"""The growth head's last lessons: real code that needs an estimate. Cross-validation sets its confidence."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from statistics import fmean

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from torch import Tensor

from bigolens.inference.growths import choose
from bigolens.inference.network import BOUNDS, Network
from bigolens_training.examples import Example
from bigolens_training.learner import FrozenFeatures, Learner

_FOLDS = 5
_EPOCHS, _RATE, _BATCH = 3, 3e-4, 32
_OVERRULES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4)
_FEWEST_ESTIMATES = 30


def learn_estimates(network: Network, examples: Sequence[Example], seed: int) -> list[str]:
    """Trains the growth head alone and calibrates it. Returns the cross-validated figures, as lines of text."""
    copies = Counter(example.group for example in examples)
    examples = [replace(example, weight=copies[example.group] ** -0.5) for example in examples]
    network.zero_grad()
    network.requires_grad_(False).growth.requires_grad_(True)
    features, start = FrozenFeatures(network), deepcopy(network.growth.state_dict())

    def trained_on(part: Sequence[Example]) -> Learner:
        network.growth.load_state_dict(start)
        learner = Learner(network, _RATE, _BATCH, seed, features)
        for _ in range(_EPOCHS):
            learner.epoch(part, lambda done: 1 - done / _EPOCHS)
        return learner

    unseen: list[tuple[Example, Tensor]] = []
    groups = [example.group for example in examples]
    for indices in GroupKFold(_FOLDS).split(groups, groups=groups) if len(copies) >= _FOLDS else ():
        taught, tested = ([examples[index] for index in part] for part in indices)
        unseen += zip(tested, (growths for growths, _ in trained_on(taught).probabilities(tested)), strict=True)
    trained_on(examples)
    return _calibrate(network, unseen)


def _calibrate(network: Network, unseen: list[tuple[Example, Tensor]]) -> list[str]:
    def marks(bound: str, overrule: float) -> list[tuple[float, bool]]:
        """The log-odds of each estimate, and whether it is right."""
        return [
            (log_odds, growth in example.growths[bound])
            for example, growths in unseen
            if bound in example.asked
            for guess in getattr(example.units[0], bound)[:1]
            for growth, log_odds in [choose(growths[BOUNDS.index(bound)].tolist(), guess, overrule)]
        ]

    config, figures = network.config, []
    config.overrule = max(
        _OVERRULES, key=lambda each: sum(right for bound in BOUNDS for _, right in marks(bound, each))
    )
    for bound in BOUNDS:
        found = marks(bound, config.overrule)
        is_right = [right for _, right in found]
        if len(found) < _FEWEST_ESTIMATES or len(set(is_right)) < 2:
            continue
        line = LogisticRegression().fit([[log_odds] for log_odds, _ in found], is_right)
        config.calibration[bound] = round(float(line.coef_[0, 0]), 3), round(float(line.intercept_[0]), 3)
        guessed = fmean(right for _, right in marks(bound, overrule=float("inf")))
        figures.append(
            f"Cross-validated, {fmean(is_right):.1%} of {len(found)} {bound} estimates are right,"
            f" and {guessed:.1%} of the analysis's guesses"
        )
    return figures
