"""What a function does, as a flat run of events under loops and conditions. Every detector reads these."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, permutations
from typing import Any, NamedTuple

from bigolens import ir
from bigolens.algorithms.terms import (
    THIS,
    Term,
    add,
    comparisons,
    integer,
    linear,
    mentions,
    mentions_any,
    orders,
    parts,
)

_MOST_RECURSIONS = 12
_WIDEST_SWAP = 4
"""How many writes a swap may span: a display is often updated between its halves."""

BREAK: Term = ("break",)
CONTINUE: Term = ("continue",)
RAISE: Term = ("raise",)
RETURN: Term = ("return",)


@dataclass(slots=True, eq=False)
class Event:
    """A write of `value` to `target`, a put of `value` into `target`, a take from it, a call, a test or an exit.

    A call's target is its term and its value the list of its arguments. An exit's target is the way out.
    """

    target: Term
    value: Term
    order: int
    loop: Loop | None
    guards: tuple[Term, ...]
    """The conditions inside the innermost loop under which this runs, earlier exits included."""
    branches: tuple[int, ...]
    """Each enclosing branch by number, negative for its other arm."""
    origin: ir.Function
    """The small helper whose body this came from, or the function itself."""
    end: str = ""
    """Where a put or a take works: `front`, `back`, `least` (a heap), `keyed` (a set) or `inside`."""
    receiver: Term | None = None
    is_unseen_effect: bool = False
    """Whether this is a call that stands as a statement, to a function that is out of sight."""
    callee: ir.Function | None = None
    name: str = ""
    """The name of a call that is not to a function of the workspace."""

    @property
    def arguments(self) -> Term:
        return self.value[1:]

    @property
    def change(self) -> Term:
        """How much a write adds to its target."""
        return add(self.value, self.target, -1)

    @property
    def all_guards(self) -> list[Term]:
        return [*self.guards, *(atom for loop in self.loops for atom in loop.guards)]

    @property
    def loops(self) -> list[Loop]:
        return self.loop.chain if self.loop else []

    @property
    def conditions(self) -> tuple[Term, ...]:
        """The guards and the test of the innermost loop."""
        return self.guards + self.loop.test if self.loop else self.guards

    @property
    def is_conditional(self) -> bool:
        return len(self.branches) > (len(self.loop.branches) if self.loop else 0)

    def excludes(self, other: Event) -> bool:
        return any(-branch in other.branches for branch in self.branches)


class Swap(NamedTuple):
    places: tuple[Term, Term]
    event: Event


@dataclass(eq=False)
class Region:
    """The events of a function or a loop, those of its inner loops included."""

    writes: list[Event] = field(default_factory=list)
    puts: list[Event] = field(default_factory=list)
    takes: list[Event] = field(default_factory=list)
    calls: list[Event] = field(default_factory=list)
    tests: list[Event] = field(default_factory=list)
    exits: list[Event] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    subscripts: set[Term] = field(default_factory=set)

    @cached_property
    def assigned(self) -> dict[Term, list[Event]]:
        by_target: dict[Term, list[Event]] = {}
        for write in self.writes:
            by_target.setdefault(write.target, []).append(write)
        return by_target

    def values(self, target: Term) -> list[Term]:
        return [write.value for write in self.assigned.get(target, ())]

    @cached_property
    def stores(self) -> list[Event]:
        """The writes to subscripts."""
        return [write for write in self.writes if write.target[0] == "at"]

    @cached_property
    def steps(self) -> dict[Term, list[tuple[int, Event]]]:
        """The variables that move by constants, with each move."""
        moves: dict[Term, list[tuple[int, Event]]] = {}
        for write in self.writes:
            is_moved = write.value[0] == "+" and write.target[0] != "at"
            if is_moved and (step := integer(write.change)):
                moves.setdefault(write.target, []).append((step, write))
        return moves

    @cached_property
    def advances(self) -> list[Event]:
        """The writes `cursor = cursor.link`."""
        return [
            write
            for write in self.writes
            if write.value[0] == "field" and write.value[1] == write.target and write.target[0] != "at"
        ]

    @cached_property
    def swaps(self) -> list[Swap]:
        """Exchanges of two places, by any temporary, tuple, helper or arithmetic trick."""
        places = [write for write in self.writes if write.target[0] != "var"]
        found = []
        for position, first in enumerate(places):
            for second in places[position + 1 : position + _WIDEST_SWAP]:
                is_beside = first.branches == second.branches and first.loop is second.loop
                if is_beside and first.target != second.target and self._exchange(first, second):
                    found.append(Swap((first.target, second.target), first))
                    break
        return found + self._unseen_swaps()

    def _exchange(self, first: Event, second: Event) -> bool:
        if first.value == second.target:
            is_spare = second.value[0] != "at" and self.values(second.value)[-1:] == [first.target]
            return second.value == first.target or (is_spare and first.target[0] == second.target[0])
        is_trick = first.value[0] in ("+", "^") and second.value[0] == first.value[0]
        return is_trick and all(mentions(a.value, b.target) for a in (first, second) for b in (first, second))

    def _unseen_swaps(self) -> list[Swap]:
        """Calls out of sight, made for their effect, that are handed two positions in an array or their items."""
        found = []
        for call in self.calls:
            arguments = call.arguments[:3]
            if len(arguments) < 2 or call.callee or call.name in ("min", "max", "range"):
                continue
            is_kept = len(arguments) == 3 and call.is_conditional and any(w.value == call.target for w in self.writes)
            if not (call.is_unseen_effect or is_kept):
                continue
            are_items = len(arguments) == 2 and arguments[0][0] == "at" and arguments[0][:2] == arguments[1][:2]
            # Without references, items can be exchanged only if they are objects, such as bars, compared by a key.
            may_change = are_items and (
                call.origin.module.language == "cpp" or arguments not in comparisons(call.guards)
            )
            if may_change and call.is_conditional and not call.receiver and orders(call.guards, *arguments):
                found.append(Swap((arguments[0], arguments[1]), call))
            for array in {part[1] for part in self.subscripts}:
                places = [("at", array, each) for each in arguments if each != array]
                is_read = [place in self.subscripts for place in places]
                if len(places) == 2 and (
                    all(is_read) or (any(is_read) and (len(arguments) == 3 or call.receiver == array))
                ):
                    found.append(Swap((places[0], places[1]), call))
        return found

    @cached_property
    def compared(self) -> list[tuple[Term, Term]]:
        return comparisons(test.target for test in self.tests)

    @property
    def handed_places(self) -> list[tuple[Term, Term]]:
        """For each `f(array, i, j)` out of sight, both places in both orders, though nothing here reads them."""
        return [
            (("at", call.arguments[0], first), ("at", call.arguments[0], second))
            for call in self.calls
            if call.is_unseen_effect and len(call.arguments) == 3
            for first, second in permutations(call.arguments[1:])
        ]

    @property
    def innermost(self) -> Loop | None:
        """The loop of the events that stand directly in this region."""
        return self if isinstance(self, Loop) else None

    def varies(self, term: Term) -> bool:
        return any(part in self.assigned or part[0] == "end" for part in parts(term))

    def derived(self, sources: list[Term]) -> list[Term]:
        """`sources` and the variables computed from them here."""
        found = list(sources)
        for write in self.writes:
            if write.target[0] == "var" and write.target not in found and mentions_any(write.value, found):
                found.append(write.target)
        return found

    @cached_property
    def cursors(self) -> list[Term]:
        """What moves through a collection here, by steps or along links."""
        return [*self.steps, *(advance.target for advance in self.advances)]


@dataclass(eq=False)
class Loop(Region):
    """Any loop, as a `while`: one over a collection counts through it, and its element is a subscript."""

    outer: Loop | None = None
    test: tuple[Term, ...] = ()
    guards: tuple[Term, ...] = ()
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
        return [self, *self.outer.chain] if self.outer else [self]

    @cached_property
    def counters(self) -> dict[Term, int]:
        """The variables that this very loop steps, with a step."""
        return {variable: step for variable, moves in self.steps.items() for step, write in moves if write.loop is self}

    @cached_property
    def one_way(self) -> list[Term]:
        """The variables that step in one direction, and are never set back."""
        return [
            variable
            for variable, moves in self.steps.items()
            if len(moves) == len(self.assigned[variable]) and len({step > 0 for step, _ in moves}) == 1
        ]

    def read_by(self, cursor: Term) -> set[Term]:
        """The sequences that a cursor reads."""
        return {part[1] for part in self.subscripts if linear(part[2])[1].keys() == {cursor}}


@dataclass(eq=False, kw_only=True)
class Facts(Region):
    function: ir.Function
    params: list[Term]
    sources: set[ir.Function]
    """The function and those that it calls, on whose bodies these facts rest."""
    answers: dict[object, Any] = field(default_factory=dict)
    """What has been worked out from these facts and those of the helpers."""
    measured: set[Term] = field(default_factory=set)
    """The collections whose length is read."""
    lookups: list[Event] = field(default_factory=list)
    """Reads and membership tests on built-in maps and sets: the container and the key."""

    @cached_property
    def recursions(self) -> list[Event]:
        calls = [call for call in self.calls if call.callee is self.function]
        # A helper's call on another object was resolved by a guess, and a second guess is one too many.
        return [call for call in calls if call.origin is self.function or call.receiver in (None, THIS)][
            :_MOST_RECURSIONS
        ]

    @cached_property
    def branching(self) -> list[tuple[Event, Event]]:
        """Successive recursive calls that can both run."""
        return [(first, second) for first, second in pairwise(self.recursions) if not first.excludes(second)]

    @cached_property
    def repeated_calls(self) -> list[Event]:
        """The calls made once a round. Divide and conquer repeats its calls too, but not over the same items."""
        is_round = bool(self.recursions and not self.branching)
        return [call for call in self.calls if call.loop or is_round]

    @cached_property
    def results(self) -> list[Event]:
        return [way for way in self.exits if way.target == RETURN]

    def passed(self, call: Event) -> list[tuple[Term, Term]]:
        """Each parameter, the receiver too, with what a recursive call gives it."""
        return [(THIS, call.receiver or THIS), *zip(self.params, call.arguments, strict=False)]

    def own(self, events: list[Event]) -> list[Event]:
        """Leaves out what a helper does, unless it is a mere accessor."""
        return [event for event in events if event.origin is self.function or len(event.origin.body) == 1]

    @cached_property
    def bodies(self) -> list[Region]:
        """What repeats: each loop, and the function if it calls itself."""
        return [*self.loops, self] if self.recursions else [*self.loops]

    @cached_property
    def updates(self) -> list[tuple[Region, list[tuple[Term, Term]]]]:
        """How variables change from one round to the next, by assignment or by recursion alike."""
        rounds: list[tuple[Region, list[tuple[Term, Term]]]] = [
            (loop, [(write.target, write.value) for write in loop.writes if write.loop is loop]) for loop in self.loops
        ]
        if self.recursions:
            rounds.append((self, [pair for call in self.recursions for pair in self.passed(call)]))
        return rounds
