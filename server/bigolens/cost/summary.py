"""What the analysis knows about one function when it is done."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound
from bigolens.report import Basis

if TYPE_CHECKING:
    from bigolens.cost.values import Shape

WEIGHTS = SHORT_WEIGHT, HELPER_WEIGHT, PROGRAM_HELPER_WEIGHT, RECURSION_WEIGHT = 60, 300, 1500, 2000
"""The most nodes that a callee may take and still be interpreted in place."""


class Step(NamedTuple):
    """One link in a derivation, made by the rule that made its `factor`.

    `kind` is `loop`, `amortised` (a loop over which the steps below it are a total), `call`, `recursion` or
    `operation`. A library call that runs a callback per element is a `loop`. `rule` is the loop's or recursion's
    shape, or the abstract operation. `{}` in `text` stands for the source of `subject`.
    """

    kind: str
    rule: str
    function: ir.Function
    node: ir.Node
    text: str
    subject: ir.Node | None
    factor: Bound


class Operand(NamedTuple):
    """The collection that an operation works on, or that a loop runs over."""

    kind: str | None
    kind_is_certain: bool
    """False where the kind comes only from how the value is used."""
    name: str
    """How the summarised function knows it (`paid`, `<this>.members`), or empty."""
    same_in: frozenset[ir.Node] = frozenset()
    """The enclosing loops in each of whose passes this is the same collection."""
    changed_in: frozenset[ir.Node] = frozenset()
    """The enclosing loops that add to it, remove from it, write into it or rebind its variable."""


class Charge(NamedTuple):
    """A part of the time, with the steps that make it, outermost first."""

    bound: Bound
    steps: tuple[Step, ...]
    operand: Operand | None = None


class LoopFact(NamedTuple):
    """`rule` is `counted`, `each`, `geometric`, `root`, `halving`, `euclid`, `bits`, `links`, `draining`,
    `flag`, `worklist`, `constant`, `cases` (a program's test cases), `endless` or `guess`."""

    rule: str
    trips: Bound


@dataclass(slots=True, eq=False)
class Summary:
    function: ir.Function
    time: Bound = ONE
    space: Bound = ONE
    time_basis: Basis = "derived"
    space_basis: Basis = "derived"
    reason: str | None = None
    certain_time: Bound = ONE
    certain_space: Bound = ONE
    """Where the basis is `estimated`: the bounds if every guess made in this function turned out constant."""
    charges: list[Charge] = field(default_factory=list)
    """Every part of the time that is not constant, dominated parts included."""
    unknown_calls: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    recursion: str | None = None
    """`divide`, `decrease`, `structural`, `memoised`, `marked`, `backtracking`, `overlapping` (subproblems are
    solved again), `branching` or `guess`."""
    loops: dict[ir.Node, LoopFact] = field(default_factory=dict)
    operations: dict[ir.Node, tuple[str, str | None]] = field(default_factory=dict)
    """The abstract operation and container kind of each library call, subscript and `in`."""
    callees: dict[ir.Node, ir.Function] = field(default_factory=dict)
    """With `loops` and `operations`, this also covers the closures and helpers that were interpreted in place."""
    result: Shape | None = None
    growths: list[tuple[str, tuple[str, ...], Bound]] = field(default_factory=list)
    """How much each input, by root and path, grows."""
    weight: int = 0
    """The number of nodes interpreted."""
    depends_on_caller: bool = False
    needs_caller: bool = False
    """It calls a function that it is given, or guessed the kind of a collection."""
    is_free_of_waste: bool = False
    """Set once the search for avoidable cost has found none, so that edits elsewhere do not repeat it."""
    reads_input: bool = False
    prints: bool = False

    @property
    def outside_view(self) -> tuple[object, ...]:
        """Everything that a caller's analysis reads."""
        costs = self.time, self.space, self.time_basis, self.space_basis, self.reason, self.leading_charges
        effects = self.result, self.growths, self.reads_input, self.prints, self.unknown_calls, self.assumptions
        in_place = (
            self.recursion,
            bool(self.loops),
            self.depends_on_caller,
            self.needs_caller,
            bisect_left(WEIGHTS, self.weight),
        )
        return costs, effects, in_place

    @property
    def leading_charges(self) -> list[Charge]:
        """One charge for each term of the time."""
        left, chosen = set(self.time.terms), []
        for charge in sorted(self.charges, key=lambda charge: (charge.bound.growth, len(charge.steps)), reverse=True):
            if left & charge.bound.terms:
                left -= charge.bound.terms
                chosen.append(charge)
        return chosen
