"""The growth head's last lessons, by TCProF: code that needs an estimate."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from sklearn.model_selection import GroupKFold

from bigolens.inference.network import Network
from bigolens_training import tcprof
from bigolens_training.examples import Example
from bigolens_training.learner import FrozenFeatures, Learner
from bigolens_training.trust import Unseen

_FOLDS = 5
_EPOCHS, _RATE, _BATCH = 4, 6e-4, 128
_POOL_SHARE = 0.05
"""What the whole pool weighs, beside the labels."""

RECIPE = tcprof.Method()


class Estimates(NamedTuple):
    labelled: Sequence[Example]
    augmented: Sequence[Example] = ()
    pool: Sequence[Example] = ()

    def without(self, groups: set[str]) -> "Estimates":
        return Estimates(*([each for each in part if _problem(each) not in groups] for part in self))


class GrowthTrainer:
    """Trains copies of the growth head over a frozen encoder."""

    def __init__(self, network: Network, seed: int) -> None:
        network.zero_grad()
        self._network, self._seed = network.requires_grad_(False), seed
        self._features = FrozenFeatures(network)

    def trained(self, estimates: Estimates, method: tcprof.Method = RECIPE) -> Learner:
        labelled, augmented = _weighted(estimates.labelled), _weighted(estimates.augmented if method.augment else ())
        if method.co_train:
            # A problem that has no other version stands for itself.
            rewritten = set(map(_problem, augmented))
            augmented += [each for each in labelled if _problem(each) not in rewritten]
        weight = _POOL_SHARE * sum(each.weight for each in labelled) / max(len(estimates.pool), 1)
        pool = [replace(each, weight=min(weight, 1.0)) for each in estimates.pool]
        learners = [
            Learner(with_own_growth_head(self._network), _RATE, _BATCH, self._seed + twin, self._features)
            for twin in range(1 + method.co_train)
        ]
        for _ in tcprof.train(learners, labelled, augmented, pool, _EPOCHS, method.symbolic, schedule=_falling):
            pass
        return learners[0]

    def cross_validated(self, estimates: Estimates, method: tcprof.Method = RECIPE) -> Iterator[Unseen]:
        """Each labelled example, with what a head that knows nothing of its problem or file makes of it."""
        groups = list(map(_problem, estimates.labelled))
        for _, indices in GroupKFold(_FOLDS).split(groups, groups=groups) if len(set(groups)) >= _FOLDS else ():
            tested = [estimates.labelled[index] for index in indices]
            learner = self.trained(estimates.without(set(map(_problem, tested))), method)
            yield from map(Unseen, tested, (each.tolist() for each in learner.growths(tested)))


def with_own_growth_head(network: Network) -> Network:
    """A copy that shares all else, and in which that head alone learns."""
    shared = (network.encoder, network.grams, network.algorithms, network.profiles, network.reader)
    copy = deepcopy(network.requires_grad_(False), {id(each): each for each in shared})
    for head in filter(None, (copy.growth, copy.facts)):
        head.requires_grad_(True)
    return copy


def _problem(example: Example) -> str:
    """A table puts its own name before a group, which may be another corpus's."""
    return example.group.removeprefix(f"{example.corpus}:")


def _weighted(examples: Sequence[Example]) -> list[Example]:
    """Solutions of one problem are near-copies, as the functions of one file are in part."""
    copies = Counter(map(_problem, examples))
    return [replace(each, weight=copies[_problem(each)] ** -0.5) for each in examples]


def _falling(epochs_done: float) -> float:
    return 1 - epochs_done / _EPOCHS
