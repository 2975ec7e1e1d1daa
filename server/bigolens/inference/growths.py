"""The growths that the model chooses between."""

from functools import cache
from math import log

from bigolens.bounds.algebra import Growth
from bigolens.bounds.notation import growth_name

_POLYNOMIAL = ((0, 0), (0, 1), (0, 2), (0.5, 0), (1, 0), (1, 1), (1, 2), (1.5, 0), (2, 0), (2, 1), (3, 0), (4, 0))
GROWTHS = {
    growth_name(growth): growth
    for growth in (*(Growth(False, degree, logs) for degree, logs in _POLYNOMIAL), Growth(True, 0, 0))
}
OTHER = "other"
"""Stands for the analysis's own guess where that is none of `GROWTHS`."""
CHOICES = (*GROWTHS, OTHER)


def choice_of(growth: Growth) -> str:
    return name if (name := growth_name(growth)) in GROWTHS else OTHER


@cache
def choices_from(floor: Growth, guess: Growth) -> tuple[str, ...]:
    """Nothing below what the analysis derived is on offer."""
    return tuple(dict.fromkeys([choice_of(guess), *(name for name, growth in GROWTHS.items() if growth >= floor)]))


def choose(probabilities: list[float], guess: str, margin: float, least: float = 0.0) -> tuple[str, float]:
    """The likeliest of `CHOICES` if it leads the guess by more than `margin`, else the guess; and its log-odds."""
    probability, growth = max(zip(probabilities, CHOICES, strict=True))
    of_guess = probabilities[CHOICES.index(guess)]
    if probability < least or probability - of_guess <= margin:
        probability, growth = of_guess, guess
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return growth, log(probability / (1 - probability))
