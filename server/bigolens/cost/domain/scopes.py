"""Scopes: a function's body, one loop, or all the calls of one recursion, and what one pass over each shows."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound, Measure
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost.domain.symbols import Local
from bigolens.cost.domain.values import Cell, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summary import LoopRule, Step

if TYPE_CHECKING:
    from bigolens.cost.domain.frames import Trace

State = dict[Cell | Value, Any]
"""What each cell holds and how long each collection is, where that changed since the scope began."""


class Once(NamedTuple):
    """Work that is not done again for as long as the same `holder` records it."""

    holder: Value
    name: str
    """The variable or field that must not be set anew, if any."""
    doubt: Doubt | None


class PendingCharge:
    """A charge that is still being multiplied by the loops around it."""

    only_where_zero: Poly | None = None
    """It is paid only in the passes in which this amount is zero."""
    base_case_of: Scope | None = None
    """The recursion that makes no further call on the path that pays it."""
    looseness: Doubt | None = None
    """Why no input may cost this much."""
    removes_item = False
    """It is the cost of closing the gap that one item leaves in `operand`."""

    def __init__(self, bound: Bound, steps: tuple[Step, ...], operand: Value | None = None) -> None:
        self.bound = bound
        self.steps = steps
        self.operand = operand
        self.once: Once | None = None
        self.same_in: frozenset[ir.Node] = frozenset()
        self.changed_in: frozenset[ir.Node] = frozenset()

    @property
    def is_resumed(self) -> bool:
        """It is for a loop over an iterator that goes on where it last stopped."""
        return bool(self.once and self.once.doubt and self.once.doubt.reason is Reason.RESUMED)


class Carried:
    """A loop-carried amount: one measure of a variable or collection that each pass hands to the next."""

    next: Poly
    """What it is at the end of a pass."""
    exits: list[Poly]
    """What it is at each `break`."""
    known_ceiling: Callable[[], Bound | None] | None = None
    """Set by an idiom that may know a better ceiling than the sum of all passes."""

    def __init__(self, local: Local, entry: Poly, subject: Value, measure: Measure) -> None:
        """`local` is the amount at the top of any pass, and `entry` what it is before the first."""
        self.local = local
        self.entry = entry
        self.subject = subject
        self.measure = measure

    @property
    def change(self) -> Poly:
        """What one pass adds to it."""
        return self.next - self.local.poly


class Strength(StrEnum):
    """How surely a guard is tested."""

    MUST = auto()
    """In every pass."""
    EITHER = auto()
    """As one side of an `or`."""
    SOME_PATHS = auto()
    IMPLIED = auto()
    """Never, but code that works keeps to it, as with a subscript's range."""


class Guard(NamedTuple):
    """An amount, the slack, that is positive while a scope goes on."""

    slack: Poly
    strength: Strength
    subject: Value | None = None
    is_equality: bool = False
    """It comes from `!=`, so the slack may start on either side of zero, or step over it."""

    @property
    def is_stated(self) -> bool:
        return self.strength is not Strength.IMPLIED

    @property
    def is_firm(self) -> bool:
        """Whether the scope surely ends once the slack is used up."""
        return self.strength is Strength.MUST and not self.is_equality


class Count(NamedTuple):
    """How many passes a loop makes, and by which rule."""

    rule: LoopRule
    trips: Poly | Bound
    slacks: Sequence[Poly] = ()
    """The amounts on entry that each pass uses up."""
    mark: Value | None = None
    """The count is a total over all runs of the loop for as long as this mark is kept."""
    span: float = 0
    """For a logarithmic count, the constant that it is the logarithm of."""
    stride: Poly = UNITY


class Branch:
    """One side of a condition."""

    def __init__(self, tested: list[Value], outcome: Tested | None = None) -> None:
        """`tested` holds the collections that the condition consults."""
        self.tested = tested
        self.outcome = outcome
        self.resets: dict[Local, Poly] = {}
        """The carried amounts that it sets afresh, and to what."""
        self.moves: dict[Local, Poly] = {}
        """The ones that it moves on, and to where."""


class Tested(NamedTuple):
    """The outcome of a condition, and where the charges and symbols that are made under it begin."""

    test: ir.Node
    condition: Value
    holds: bool
    first_charge: int
    first_symbol: int


class Write(NamedTuple):
    value: Value | None
    """None for a removal or an update in place."""
    calls_before: int
    """The number of recursive calls so far."""
    key: Value | None
    branches: tuple[Branch, ...]
    removes: bool
    way_to_call: Sequence[Tested] = ()
    """The conditions that led to the latest recursive call."""


class Lookup(NamedTuple):
    collection: Value
    key: Value


class Push(NamedTuple):
    collection: Value
    value: Value


class Activity:
    """What a pass does, inner scopes included. It holds plain facts; each rule finds its own pattern in them."""

    lookups_in_test = 0
    """How many of the lookups come from the loop's own condition."""
    stores_links = False
    calls_unknown = False
    calls_unread = False
    """Some call is costed by a summary, which does not say what the callee assigns."""

    def __init__(self) -> None:
        self.writes: dict[Value, list[Write]] = {}
        self.rebinds: dict[str, set[ir.Node]] = {}
        """Where each variable or field is assigned, by its last name."""
        self.extended: list[Value] = []
        """The collections to which all the items of another are added."""
        self.lookups: list[Lookup] = []
        self.pushes: list[Push] = []
        self.tested: dict[Value, list[Value]] = {}
        """The collections that conditions consult, and by which keys."""
        self.ordered: set[Value] = set()
        """The tables whose entries are compared by size with other amounts."""
        self.moduli: list[tuple[Poly, Poly]] = []
        """What remainders are taken of, and by."""
        self.exponents: list[Poly] = []
        """The powers that constants are raised to."""
        self.minima: list[Sequence[Value]] = []
        """The operands of each minimum, inner scopes left out."""

    def removes_from(self, collection: Value) -> bool:
        return any(write.removes for write in self.writes.get(collection, ()))


class Flow:
    """The ways in which a pass ends."""

    can_exit = False
    has_continue = False
    charges_before_continue = 0
    """The charges up to here are on a path that goes round again."""

    def __init__(self) -> None:
        self.guards: list[Guard] = []
        self.conditions: dict[object, Value] = {}
        """The condition behind each fork at which two paths of a pass meet again."""
        self.continues: list[State] = []
        self.breaks: list[State] = []
        self.traces: set[Trace] = set()
        """Those of the paths that jump."""
        self.tail = Branch([])
        """The paths that reach the end of the body."""


class InnerLoop(NamedTuple):
    scope: Scope
    rule: LoopRule
    passes: Local


class Scope:
    is_recursion = False
    is_closed = False
    """Its pass is over, so no further amount becomes carried."""
    variable: Value | None = None
    """What a loop over a collection gives each pass."""

    # Known once the passes are counted
    trips: Poly | None = None
    slacks: Sequence[Poly] = ()
    divided: Carried | None = None
    """The one number that the passes divide until it runs out."""

    def __init__(self, parent: Scope | None, born: int, node: ir.Node, assigned: Set[str], branch_depth: int) -> None:
        """Whatever has a lower `born` was there before the first pass. `assigned` names what a pass may rebind."""
        self.parent = parent
        self.nest: tuple[Scope, ...] = (self, *parent.nest) if parent else ()
        """This loop or recursion and those around it, innermost first."""
        self.born = born
        self.node = node
        self.assigned = assigned
        self.branch_depth = branch_depth
        self.state: State = {}
        self.charges: list[PendingCharge] = []
        self.heads: dict[Cell, Value] = {}
        self.carried: dict[tuple[Value, Measure], Carried] = {}
        self.flow = Flow()
        self.activity = Activity()
        self.children: list[Scope] = []
        self.inner_loops: list[InnerLoop] = []
        """The children that are loops, once they are counted."""

    @property
    def outer(self) -> Scope:
        """The parent of a scope that is known to be a loop or recursion."""
        assert self.parent is not None
        return self.parent

    @property
    def is_outermost(self) -> bool:
        return len(self.nest) == 1
