"""What the model is asked and what it answers, as plain data."""

from dataclasses import dataclass, field
from typing import Literal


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


@dataclass(slots=True)
class Estimate:
    growth: str
    confidence: float


@dataclass(slots=True)
class Prediction:
    time: Estimate | None = None
    space: Estimate | None = None
    algorithms: dict[str, float] = field(default_factory=dict)
