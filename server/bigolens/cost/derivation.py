"""What an explanation needs beyond a summary. Only a run that is made for one keeps it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size
from bigolens.cost.reasons import Doubt
from bigolens.cost.summary import RecursionRule

PROBLEM = Size(Measure.NUMBER, "<problem>")
"""The size of what one call of a recursion is given."""


class Site(NamedTuple):
    function: ir.Function
    node: ir.Node


class Use(StrEnum):
    """What memory is taken for."""

    BUILT = auto()
    """A collection that the code makes."""
    ADDED = auto()
    """What it adds to an input."""
    LINKED = auto()
    """The records that it links to others."""
    STACK = auto()
    MEMO = auto()
    """The cache of a decorator or wrapper."""
    CALL = auto()
    """All that a callee takes, by its summary."""
    WORKING = auto()
    """The working memory of a library call."""


class Held(NamedTuple):
    """A part of the space."""

    use: Use
    bound: Bound
    sites: tuple[Site, ...]
    """The calls that were read in place on the way, outermost first, and then where the memory is taken."""
    name: str = ""
    kind: str | None = None
    copies: Bound = ONE
    """How many are alive at once; `bound` is for all of them."""
    length: Bound | None = None
    """Of a collection, without the items of its rows."""


class Subproblem(NamedTuple):
    """A recursive call. Its problem is the caller's times `ratio`, less `step`; where neither is known, both are 0."""

    times: float
    """Infinite in a loop whose length depends on the input."""
    ratio: float = 0
    step: float = 0


class Recursion(NamedTuple):
    rule: RecursionRule
    function: ir.Function
    calls: Bound
    depth: Bound
    subproblems: list[Subproblem]
    """On the path that makes the most calls."""
    whole: Bound
    """The size of the first call's problem."""
    work: Bound
    """What one call does besides its recursive calls. Where the problem is split, it is in terms of `PROBLEM`."""
    cost: Bound
    """Of all the calls."""
    is_proved: bool

    def resolved(self, resolve: Callable[[Bound], Bound]) -> Recursion:
        calls, depth, whole, work, cost = map(resolve, (self.calls, self.depth, self.whole, self.work, self.cost))
        return self._replace(calls=calls, depth=depth, whole=whole, work=work, cost=cost)


@dataclass(slots=True)
class Derivation:
    recursions: dict[ir.Node, list[Recursion]] = field(default_factory=dict)
    """By the node of their step. A helper that is called in two places is solved twice."""
    space: list[Held] = field(default_factory=list)
    doubts: dict[Doubt, Site | None] = field(default_factory=dict)
    """All of them, where a summary has only the first."""
    sites: dict[object, tuple[Site, ...]] = field(default_factory=dict)
    """Where each entry of the heap's accounts was made."""
