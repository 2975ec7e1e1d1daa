"""Algorithm names from a user's few labels. The network is left as it is, so nothing is forgotten."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from bigolens.inference.folder import Prototype
from bigolens.inference.readers import LineReader, normalised, similarity
from bigolens_training.examples import Example
from bigolens_training.learner import Learner

_LEAST_SIMILARITY, _USUAL_SIMILARITY = 0.16, 0.25
_LONE_EXAMPLE = 0.5
_MARGIN = 0.02
_BACKGROUND_MATCHES = 0.003

Profile = dict[int, float]


def teach(learner: Learner, labelled: Sequence[Example], background: Sequence[Example]) -> None:
    """`background` is ordinary code, in which a taught name should all but never appear."""
    config, reader = learner.network.config, learner.network.reader
    assert isinstance(reader, LineReader)

    def profiles(examples: Iterable[Example]) -> list[list[Profile]]:
        found = ([reader.profile(unit) for unit in each.units if unit.names_algorithms] for each in examples)
        return [each for each in found if each]

    missed: set[str] = set()
    for example, probabilities in zip(labelled, learner.algorithms(labelled), strict=True):
        found = set(example.detected)
        for (name, threshold), probability in zip(config.thresholds.items(), probabilities.tolist(), strict=True):
            if probability > threshold and name not in found:
                found.add(name)
                if name in example.absent:
                    config.thresholds[name] = probability + _MARGIN
        missed |= example.present - found
    ordinary = profiles(background) if missed else []
    for name in sorted(missed):
        if positives := profiles(each for each in labelled if name in each.present):
            negatives = profiles(each for each in labelled if name in each.absent)
            config.prototypes[name] = _prototype(positives, negatives, ordinary)


def _prototype(
    positives: list[list[Profile]], negatives: list[list[Profile]], ordinary: list[list[Profile]]
) -> Prototype:
    # A label is on a piece of code, and the function in it that is most like the other examples is the algorithm.
    rough = _mean([profile for each in positives for profile in each])
    chosen = [max(each, key=lambda profile: similarity(profile, rough)) for each in positives]
    centre = _mean(chosen)

    def scores(examples: list[list[Profile]]) -> list[float]:
        return sorted(max(similarity(profile, centre) for profile in each) for each in examples)

    if len(chosen) < 3:
        threshold = _LONE_EXAMPLE
    else:
        # How each example fares against the others says how far an unseen one may lie.
        alike = sorted(similarity(each, _mean(chosen[:at] + chosen[at + 1 :])) for at, each in enumerate(chosen[:50]))
        typical = median(alike)
        threshold = max(_LEAST_SIMILARITY, min(0.9 * alike[len(alike) // 8], max(_USUAL_SIMILARITY, 0.4 * typical)))
    rejected = [score for score in scores(negatives) if score < median(scores(positives))]
    rejected += scores(ordinary)[: round(len(ordinary) * (1 - _BACKGROUND_MATCHES))]
    threshold = max(threshold, max(rejected, default=0.0) + _MARGIN)
    return Prototype({gram: round(weight, 4) for gram, weight in centre.items()}, round(threshold, 3))


def _mean(profiles: list[Profile]) -> Profile:
    total: Profile = defaultdict(float)
    for profile in profiles:
        for gram, weight in profile.items():
            total[gram] += weight
    return normalised(total)
