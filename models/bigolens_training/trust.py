"""From cross-validated estimates: where the model may leave the analysis's guess, and the confidence that it shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import hypot
from statistics import fmean
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from bigolens.inference.folder import Trust
from bigolens.inference.growths import choose
from bigolens.inference.messages import BOUNDS, Setting
from bigolens_training.examples import Example

NEVER = 1.0
_MARGINS = (0.8, 0.6, 0.4, 0.3, 0.2, 0.1, 0.05)
_FEWEST_ESTIMATES = 30
_SIGMAS = 2.0


class Unseen(NamedTuple):
    example: Example
    probabilities: list[list[float]]
    """Bounds × choices."""

    def mark(self, bound: str, margin: float) -> tuple[float, bool]:
        """The log-odds of the estimate, and whether it is right."""
        guess = getattr(self.example.units[0], bound)[0]
        growth, log_odds = choose(self.probabilities[BOUNDS.index(bound)], guess, margin)
        return log_odds, growth in self.example.growths[bound]


def trust_from(unseen: Sequence[Unseen]) -> dict[Setting, dict[str, Trust]]:
    """Where there are too few estimates to tell, the model is not asked."""
    trust: dict[Setting, dict[str, Trust]] = defaultdict(dict)
    for (setting, bound), part in _by_kind(unseen).items():
        margin = _margin(part, bound)
        log_odds, is_right = zip(*(each.mark(bound, margin) for each in part), strict=True)
        if len(part) >= _FEWEST_ESTIMATES and len(set(is_right)) == 2:
            line = LogisticRegression().fit([[each] for each in log_odds], is_right)
            trust[setting][bound] = Trust(
                margin, round(float(line.coef_[0, 0]), 3), round(float(line.intercept_[0]), 3)
            )
    return dict(trust)


def figures(unseen: Sequence[Unseen]) -> Iterator[str]:
    for (setting, bound), part in _by_kind(unseen).items():
        margins = (_margin(part, bound), NEVER)
        right, guessed = (fmean(each.mark(bound, margin)[1] for each in part) for margin in margins)
        yield f"{setting}: {right:.1%} of {len(part)} {bound} estimates are right, and {guessed:.1%} of the guesses"


def _by_kind(unseen: Sequence[Unseen]) -> dict[tuple[Setting, str], list[Unseen]]:
    parts = defaultdict(list)
    for each in unseen:
        for bound in each.example.asked:
            parts[each.example.units[0].setting, bound].append(each)
    return dict(sorted(parts.items()))


def _margin(part: list[Unseen], bound: str) -> float:
    """The one that gains most, of those whose gain is more than chance. A problem's solutions win or lose together."""

    def sure_gain(margin: float) -> float:
        by_problem: dict[str, int] = defaultdict(int)
        for each in part:
            by_problem[each.example.group] += each.mark(bound, margin)[1] - each.mark(bound, NEVER)[1]
        return sum(by_problem.values()) - _SIGMAS * hypot(*by_problem.values())

    return max((NEVER, *_MARGINS), key=sure_gain)
