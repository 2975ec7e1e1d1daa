"""What a function does, as a flat run of events under loops and conditions. Every detector reads this."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise, permutations
from typing import Any, NamedTuple, TypeVar

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import addends, subtract
from bigolens.algorithms.events.conditions import Atom, Pair, comparisons, orders
from bigolens.algorithms.events.queries import (
    in_one_array,
    integer,
    is_extreme,
    is_field_of,
    mentions,
    mentions_any,
    parts,
)
from bigolens.algorithms.events.terms import CONTINUE, RETURN, THIS, Call, Field, Item, ListOf, Sum, Term, Top, Var, Xor
from bigolens.facts import roles
from bigolens.library import library_for

_MOST_RECURSIONS = 12
_WIDEST_SWAP = 4
"""How many writes a swap may span: a display is often updated between its halves."""
_NO_SWAPS = roles.EXTREME | roles.RANGE


class End(Enum):
    """Where in its container a put or a take works."""

    FRONT = auto()
    BACK = auto()
    INSIDE = auto()
    LEAST = auto()  # a heap
    KEYED = auto()  # a set or a map


@dataclass(slots=True, eq=False)
class Event:
    """A write of `value` to `target`, a put of `value` into `target`, a take from it, a look-up in it or an exit.

    An exit's target is the way out, such as `RETURN`.
    """

    target: Term
    value: Term
    order: int
    loop: Loop | None
    guards: tuple[Atom, ...]
    """The conditions inside the innermost loop under which this runs, earlier exits included."""
    branches: tuple[int, ...]
    """Each enclosing branch by number, negative for its other arm."""
    origin: ir.Function
    """The small helper whose body this came from, or the function itself."""
    end: End | None = None
    """Only a put or a take has one."""

    @property
    def change(self) -> Term:
        """How much a write adds to its target."""
        return subtract(self.value, self.target)

    @property
    def keeps_extreme(self) -> bool:
        """`best = max(best, other)`."""
        return is_extreme(self.value) and self.target in self.value.operands

    @property
    def wraps_around(self) -> bool:
        """`i = (i + 1) % size`."""
        return type(self.value) is terms.Remainder and mentions(self.value, self.target)

    @property
    def all_guards(self) -> list[Atom]:
        return [*self.guards, *(atom for loop in self.loops for atom in loop.guards)]

    @property
    def loops(self) -> list[Loop]:
        """The loops around it, innermost first."""
        return self.loop.chain if self.loop else []

    @property
    def outermost(self) -> Loop | None:
        return self.loop.chain[-1] if self.loop else None

    @property
    def conditions(self) -> tuple[Atom, ...]:
        """The guards and the test of the innermost loop."""
        return self.guards + self.loop.test if self.loop else self.guards

    @property
    def is_conditional(self) -> bool:
        return len(self.branches) > (len(self.loop.branches) if self.loop else 0)

    def excludes(self, other: Event) -> bool:
        """Whether the two stand in opposite arms of a branch."""
        return any(-branch in other.branches for branch in self.branches)

    def restated(self, kind: type[E], target: Term, value: Term, end: End | None = None) -> E:
        """Another event in the same place, such as the write that a setter stands for."""
        return kind(target, value, self.order, self.loop, self.guards, self.branches, self.origin, end)


E = TypeVar("E", bound=Event)


@dataclass(slots=True, eq=False)
class Store(Event):
    """A write to a subscript."""

    target: Item

    @property
    def is_move(self) -> bool:
        """`a[i] = a[j]`."""
        return in_one_array(self.target, self.value)


@dataclass(slots=True, eq=False)
class Advance(Event):
    """The write `cursor = cursor.link`."""

    value: Field


@dataclass(slots=True, eq=False)
class Test(Event):
    """One atom of a condition."""

    target: Atom


@dataclass(slots=True, eq=False)
class CallEvent(Event):
    """A call that is not read in place. The target stands for its result, and the value lists its arguments."""

    target: Call
    value: ListOf
    receiver: Term | None = None
    callee: ir.Function | None = None
    name: str = ""
    """The name of a callee that is out of sight."""
    is_unseen_effect: bool = False
    """Whether it stands as a statement, and its callee is out of sight."""

    @property
    def arguments(self) -> tuple[Term, ...]:
        return self.value.operands


class Swap(NamedTuple):
    places: Pair
    event: Event


class Step(NamedTuple):
    """The write `variable += size`, for a constant size."""

    size: int
    write: Event


class Update(NamedTuple):
    """A variable, with its value in the next pass of a loop or the next recursive call."""

    variable: Term
    value: Term


@dataclass(eq=False)
class Region:
    """The events of a function or a loop, those of its inner loops included."""

    writes: list[Event] = field(default_factory=list)
    puts: list[Event] = field(default_factory=list)
    takes: list[Event] = field(default_factory=list)
    calls: list[CallEvent] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    exits: list[Event] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    subscripts: set[Item] = field(default_factory=set)

    @property
    def innermost(self) -> Loop | None:
        """The loop of the events that stand directly in this region."""
        return self if isinstance(self, Loop) else None

    def direct(self, events: Iterable[E]) -> list[E]:
        """Leaves out what stands in an inner loop."""
        loop = self.innermost
        return [event for event in events if event.loop is loop]

    @cached_property
    def assigned(self) -> dict[Term, list[Event]]:
        by_target: dict[Term, list[Event]] = {}
        for write in self.writes:
            by_target.setdefault(write.target, []).append(write)
        return by_target

    def values(self, target: Term) -> list[Term]:
        return [write.value for write in self.assigned.get(target, ())]

    def with_values(self, term: Term) -> list[Term]:
        """A term, and what is written to it if it is a variable or another place."""
        return [term, *self.values(term)]

    @cached_property
    def stores(self) -> list[Store]:
        return [write for write in self.writes if type(write) is Store]

    @cached_property
    def advances(self) -> list[Advance]:
        return [write for write in self.writes if type(write) is Advance]

    @cached_property
    def steps(self) -> dict[Term, list[Step]]:
        """The variables that move by constants, with each move."""
        moves: dict[Term, list[Step]] = {}
        for write in self.writes:
            if type(write.value) is Sum and type(write) is not Store and (size := integer(write.change)):
                moves.setdefault(write.target, []).append(Step(size, write))
        return moves

    @cached_property
    def cursors(self) -> list[Term]:
        """What moves through a collection here, by steps or along links."""
        return [*self.steps, *(advance.target for advance in self.advances)]

    @cached_property
    def updates(self) -> list[Update]:
        """How variables change from one round to the next: a loop's own writes, or a recursion's arguments."""
        return [Update(write.target, write.value) for write in self.direct(self.writes)]

    @cached_property
    def tested(self) -> list[Atom]:
        return [test.target for test in self.tests]

    @cached_property
    def compared(self) -> list[Pair]:
        return comparisons(self.tested)

    def varies(self, term: Term) -> bool:
        return any(part in self.assigned or type(part) is Top for part in parts(term))

    def derived(self, sources: Iterable[Term]) -> list[Term]:
        """`sources` and the variables computed from them here."""
        found = list(sources)
        for write in self.writes:
            if type(write.target) is Var and write.target not in found and mentions_any(write.value, found):
                found.append(write.target)
        return found

    @cached_property
    def swaps(self) -> list[Swap]:
        """Exchanges of two places, by any temporary, tuple, helper or arithmetic trick."""
        places = [write for write in self.writes if type(write.target) is not Var]
        found = []
        for position, first in enumerate(places):
            for second in places[position + 1 : position + _WIDEST_SWAP]:
                is_beside = first.branches == second.branches and first.loop is second.loop
                if is_beside and first.target != second.target and self._exchange(first, second):
                    found.append(Swap((first.target, second.target), first))
                    break
        for call in filter(self._may_swap, self.calls):
            found += [Swap(places, call) for places in (*_items_handed(call), *self._positions_handed(call))]
        return found

    def _exchange(self, first: Event, second: Event) -> bool:
        if first.value == second.target:
            is_spare = type(second.value) is not Item and self.values(second.value)[-1:] == [first.target]
            return second.value == first.target or (is_spare and type(first.target) is type(second.target))
        is_trick = type(first.value) in (Sum, Xor) and type(second.value) is type(first.value)
        return is_trick and all(mentions(a.value, b.target) for a in (first, second) for b in (first, second))

    def _may_swap(self, call: CallEvent) -> bool:
        """A call out of sight that is made for its effect, or `a = swapped(a, i, j)` under a condition."""
        if len(call.arguments) < 2 or call.callee or call.name in _NO_SWAPS:
            return False
        may_give_array = len(call.arguments) > 2 and call.is_conditional
        return call.is_unseen_effect or (may_give_array and any(each.value == call.target for each in self.writes))

    def _positions_handed(self, call: CallEvent) -> list[Pair]:
        """The places in `swap(array, i, j)`, `array.swap(i, j)` or `swap(i, j)`, for an array that is read there."""
        arguments, found = call.arguments[:3], []
        for array in {item.owner for item in self.subscripts}:
            places: list[Term] = [Item(array, each) for each in arguments if each != array]
            are_read = [place in self.subscripts for place in places]
            is_array_given = len(arguments) == 3 or call.receiver == array
            if len(places) == 2 and (all(are_read) or (any(are_read) and is_array_given)):
                found.append((places[0], places[1]))
        return found

    @property
    def setter_writes(self) -> list[Event]:
        """Each `node.f(value)` out of sight, as a write of the value to the node."""
        return [
            call.restated(Event, call.receiver, call.arguments[0])
            for call in self.calls
            if call.is_unseen_effect and call.receiver and len(call.arguments) == 1
        ]

    @property
    def handed_places(self) -> list[tuple[Item, Item]]:
        """For each `f(array, i, j)` out of sight, both places in both orders, though nothing here reads them."""
        return [
            (Item(call.arguments[0], first), Item(call.arguments[0], second))
            for call in self.calls
            if call.is_unseen_effect and len(call.arguments) == 3
            for first, second in permutations(call.arguments[1:])
        ]


def _items_handed(call: CallEvent) -> list[Pair]:
    """The places in `if a[i] > a[j]: swap(a[i], a[j])`."""
    first, second, *others = call.arguments
    if others or call.receiver or not call.is_conditional or not in_one_array(first, second):
        return []
    # Without references, items can be exchanged only if they are objects, such as bars, compared by a key.
    by_reference = library_for(call.origin.module.language).passes_variables_by_reference
    may_change = by_reference or (first, second) not in comparisons(call.guards)
    return [(first, second)] if may_change and orders(call.guards, first, second) else []


@dataclass(eq=False)
class Loop(Region):
    """Any loop, as a `while`: one over a collection counts through it, and its element is a subscript."""

    outer: Loop | None = None
    test: tuple[Atom, ...] = ()
    guards: tuple[Atom, ...] = ()
    branches: tuple[int, ...] = ()
    order: int = 0
    starts: dict[Term, Term] = field(default_factory=dict)
    """The values on entry of the variables that the loop changes, where known."""
    over: Term | None = None
    """The collection that it runs over."""
    is_callback: bool = False
    """Whether a library function such as `map` or `find` runs it; `forEach` is a loop like any other."""

    @cached_property
    def chain(self) -> list[Loop]:
        """This loop and those around it, innermost first."""
        return [self, *self.outer.chain] if self.outer else [self]

    @cached_property
    def counters(self) -> dict[Term, int]:
        """The variables that this very loop steps, with a step."""
        return {variable: size for variable, moves in self.steps.items() for size, write in moves if write.loop is self}

    @property
    def outer_counters(self) -> dict[Term, int]:
        return self.outer.counters if self.outer else {}

    @cached_property
    def one_way(self) -> list[Term]:
        """The variables that step in one direction, and are never set back."""
        return [
            variable
            for variable, moves in self.steps.items()
            if len(moves) == len(self.assigned[variable]) and len({step.size > 0 for step in moves}) == 1
        ]

    @property
    def body_tests(self) -> list[Atom]:
        return [atom for atom in self.tested if atom not in self.test]

    @property
    def stops(self) -> list[Atom]:
        """The conditions that decide when it ends."""
        return [*self.test, *(atom for way in self.exits if way.target is not CONTINUE for atom in way.guards)]

    def start_of(self, variable: Term) -> Term:
        return self.starts.get(variable, variable)

    def may_skip(self, event: Event) -> bool:
        """Whether an event is under a branch or in an inner loop, and so does not happen just once a pass."""
        return event.is_conditional or event.loop is not self

    def read_by(self, cursor: Term) -> set[Term]:
        """The sequences that a cursor reads."""
        return {item.owner for item in self.subscripts if addends(item.index).keys() == {cursor}}


@dataclass(eq=False, kw_only=True)
class Trace(Region):
    function: ir.Function
    params: list[Term]
    sources: set[ir.Function]
    """The function and those that it calls, on whose bodies this trace rests."""
    answers: dict[object, Any] = field(default_factory=dict)
    """What has been worked out from this trace and those of the helpers."""
    measured: set[Term] = field(default_factory=set)
    """The collections whose length is read."""
    lookups: list[Event] = field(default_factory=list)
    """Reads and membership tests on built-in maps and sets: the container and the key."""

    @cached_property
    def recursions(self) -> list[CallEvent]:
        calls = [call for call in self.calls if call.callee is self.function]
        # A helper's call on another object was resolved by a guess, and a second guess is one too many.
        certain = [call for call in calls if call.origin is self.function or call.receiver in (None, THIS)]
        return certain[:_MOST_RECURSIONS]

    @cached_property
    def branching(self) -> list[tuple[CallEvent, CallEvent]]:
        """Successive recursive calls that can both run."""
        return [(first, second) for first, second in pairwise(self.recursions) if not first.excludes(second)]

    @cached_property
    def repeated_calls(self) -> list[CallEvent]:
        """The calls made once a round. Divide and conquer repeats its calls too, but not over the same items."""
        is_round = bool(self.recursions and not self.branching)
        return [call for call in self.calls if call.loop or is_round]

    @cached_property
    def results(self) -> list[Event]:
        return [way for way in self.exits if way.target is RETURN]

    @cached_property
    def bodies(self) -> list[Region]:
        """What repeats: each loop, and the function if it calls itself."""
        return [*self.loops, self] if self.recursions else [*self.loops]

    @cached_property
    def updates(self) -> list[Update]:
        return [update for call in self.recursions for update in self.passed(call)]

    def passed(self, call: CallEvent) -> list[Update]:
        """Each parameter, the receiver too, with what a recursive call gives it."""
        return [Update(THIS, call.receiver or THIS), *map(Update, self.params, call.arguments)]

    def own_field(self, term: Term) -> ir.Variable | None:
        """The declaration of `this.name`."""
        owner = self.function.owner
        return owner.fields.get(term.name) if owner and is_field_of(term, THIS) else None

    def own(self, events: list[E]) -> list[E]:
        """Leaves out what a helper does, unless it is a mere accessor."""
        return [event for event in events if event.origin is self.function or len(event.origin.body) == 1]
