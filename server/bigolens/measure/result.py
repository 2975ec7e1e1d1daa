"""What a measurement says. The JSON of `bigolens measure` is these records."""

from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["agrees", "slower", "faster", "inconclusive"]


class CannotMeasure(Exception):
    """The message gives the cause, and what the user can do about it."""


class Refused(CannotMeasure):
    """The code reaches files, the network or other processes, and the user has not allowed that."""

    def __init__(self, what: str) -> None:
        super().__init__(f"refused: {what}. Code that uses files, the network or other processes needs --allow-io")


@dataclass(slots=True)
class Fitted:
    growth: str | None
    """Spelled as in a report. None where the points show no growth for certain."""
    alternatives: list[str] = field(default_factory=list)
    """Other growths that the points cannot tell from it."""
    bound: str | None = None
    """What the analysis says, as the lens shows it."""
    bound_growth: str | None = None
    """How that bound grows on these inputs: the cells of an n by n grid are `n^2`."""
    basis: str = "unknown"


@dataclass(slots=True)
class Point:
    size: int
    seconds: float | None = None
    operations: int | None = None
    peak_bytes: int | None = None
    depth: int | None = None
    """Of the call stack."""
    bound: float | None = None
    """The bound's curve, in `operations` where those are counted and otherwise in `seconds`."""


@dataclass(slots=True)
class Alone:
    """The growth in one size, with the others held."""

    size: str
    growth: str | None
    bound_growth: str | None


@dataclass(slots=True)
class ShapeTried:
    name: str
    size: int | None
    """The largest that ran."""
    cost: float | None
    """At that size, in operations or seconds."""
    failure: str | None = None
    """What ended it, with the input."""


@dataclass(slots=True)
class Forecast:
    size: int
    seconds: float | None
    """None where no growth was fitted, or the time is past all reckoning."""
    extrapolated: bool = True


@dataclass(slots=True)
class Measurement:
    path: str
    function: str
    language: str
    method: Literal["counted", "timed"]
    time: Fitted
    space: Fitted
    verdict: Verdict
    reason: str
    """The verdict, as a sentence."""
    shape: str
    """Of the costliest input, on which the points were taken."""
    inputs: str
    """What n is in that input."""
    points: list[Point]
    sizes: list[Alone] = field(default_factory=list)
    shapes: list[ShapeTried] = field(default_factory=list)
    at: Forecast | None = None
    notes: list[str] = field(default_factory=list)
