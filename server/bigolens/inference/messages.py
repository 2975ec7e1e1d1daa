"""What the model is asked and what it answers, as plain data."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal

BOUNDS = ("time", "space")


class Setting(StrEnum):
    """The kinds of code, for each of which the model is trusted and calibrated apart."""

    PROJECT = auto()
    """A function of a file that has many, or that calls into other files."""
    EXERCISE = auto()
    """A function of a short file that stands alone."""
    PROGRAM = auto()


@dataclass(slots=True)
class Unit:
    """A function with the helpers it reaches, a class, or the file's program."""

    kind: Literal["function", "class", "program"]
    position: int
    """In the report's `functions` or `classes`."""
    bodies: list[str]
    """Token lines: the function's own, then each helper's; or each method's."""
    sources: list[str]
    """The same functions as text without comments, for encoders that read source."""
    helpers: list[int] = field(default_factory=list)
    facts: str = ""
    time: list[str] = field(default_factory=list)
    space: list[str] = field(default_factory=list)
    """The growths on offer, the analysis's own guess first; none where the bound needs no estimate."""
    names_algorithms: bool = True
    entry_points: list[int] = field(default_factory=list)
    """The functions that hold this one, or do no more than hand their input on to it."""
    setting: Setting = Setting.EXERCISE


@dataclass(slots=True)
class Estimate:
    growth: str
    confidence: float


@dataclass(slots=True)
class Prediction:
    time: Estimate | None = None
    space: Estimate | None = None
    algorithms: dict[str, float] = field(default_factory=dict)
    own: list[str] = field(default_factory=list)
    """Those of the algorithms that the function also shows without its helpers."""
    replaced: list[str] = field(default_factory=list)
    """The names that the detectors mistake these algorithms for."""
