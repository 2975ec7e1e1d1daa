"""A recursion as its rules see it, and what they answer. Each recursive call is a path, as in a loop."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain import measures
from bigolens.cost.domain.frames import Frame, SelfCall
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Guard, Scope, Strength
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Value
from bigolens.cost.reasons import Doubt
from bigolens.cost.solve import conditions, loop_carried, marking, movement
from bigolens.cost.solve.movement import MoveTable
from bigolens.cost.solve.progress import Progress
from bigolens.cost.summary import RecursionRule


class Division(NamedTuple):
    """For divide and conquer: the size of one call's problem, of the whole problem, and the leaves' exponent."""

    part: Bound = ONE
    whole: Bound = ONE
    exponent: float = 0


class Solution(NamedTuple):
    rule: RecursionRule
    calls: Bound
    depth: Bound
    is_proved: bool = True
    mark: Value | None = None
    over_nodes: bool = False
    """There is one call for each node of a linked structure."""
    subtree: Value | None = None
    """For a walk that branches, the one node that it starts from."""
    ranges: Mapping[Local, Bound] = {}
    """Ceilings on the parameters."""
    division: Division = Division()
    adds_up_to_calls: Callable[[Local], bool] | None = None
    """Says of a symbol that its total over all calls is at most their number."""
    doubt: Doubt | None = None
    """Why the count is an estimate, although it is no guess."""


class Recurrence:
    def __init__(self, run: Run, frame: Frame, parameters: dict[str, Value], memo: Value | None) -> None:
        """Closes the pass of the current scope. `memo` is the cache that a decorator or wrapper keeps."""
        self.run = run
        self.scope = scope = run.scope
        self.frame = frame
        self.memo = memo
        self.calls = frame.self_calls
        traces = (tuple(call for call in trace if call in self.calls) for trace in frame.traces)
        self.traces = [trace for trace in traces if trace] or [tuple(self.calls)]
        self.branches = any(len(trace) > 1 or times_run(trace[0]) != 1 for trace in self.traces if trace)
        self.parameters = {**parameters, ir.THIS: frame.this} if frame.this else parameters
        self.heads = {name: value for name, value in parameters.items() if value.scope is scope}
        """The parameters that differ from call to call."""
        self.following: dict[SelfCall, dict[Size, Poly]] = {call: {} for call in self.calls}
        """What each carried amount is in each call."""
        self.guards: list[Guard] = []
        self.moves: dict[SelfCall, MoveTable] = {}
        self._measure_arguments()
        loop_carried.close_pass(run, scope, scope.state)
        self._follow_calls()
        self.progress = Progress(run, scope)
        # A collection that is pushed for a call and popped after it measures the recursion too.
        self.progress.carried = {size: one for size, one in self.progress.carried.items() if self._is_changed(one)}
        sides = {(one.condition, one.holds) for call in self.calls for one in call.conditions}
        self.progress.between_calls = [one for one, holds in sides if holds and (one, False) in sides]
        loop_carried.fix_unchanged(run, scope)

    def carried_parameters(self) -> list[Carried]:
        return [one for one in self.scope.carried.values() if self.heads.get(one.subject.name) is one.subject]

    def passed(self, head: Value) -> list[Value]:
        """What each call gives a parameter."""
        return [call.arguments.get(head.name, head) for call in self.calls]

    def loops(self) -> list[Scope]:
        """The loops around the calls, once for each call."""
        return [loop for call in self.calls for loop in call.loops]

    def undoes(self) -> bool:
        return any(marking.is_undone(mark, writes) for mark, writes in self.scope.activity.writes.items())

    def copies_marks(self) -> bool:
        """Whether each call gets its own copy of what has been tried, which undoes marks as surely as removing them."""
        tested = self.scope.activity.tested
        return any(head.kind in ("list", "set", "tuple") and head.base in tested for head in self.heads.values())

    def walked(self) -> set[Value]:
        return {value for value in self.parameters.values() if value.scope is self.scope or value.name == ir.THIS}

    def _measure_arguments(self) -> None:
        for head in self.heads.values():
            for value in self.passed(head):
                head.take_type_of(value)
            loop_carried.carry_by_kind(self.run, head)
        # Measuring an argument may bring up another measure of a parameter.
        for _ in range(2):
            for carried in self.carried_parameters():
                for call in self.calls:
                    self._amount_passed(call, carried)

    def _amount_passed(self, call: SelfCall, carried: Carried) -> Poly:
        value = call.arguments.get(carried.subject.name)
        if value is None:
            return ZERO
        if carried.measure is Measure.SIZE and value in call.sizes:
            return call.sizes[value]
        return measures.measure(self.run, value, carried.measure)

    def _follow_calls(self) -> None:
        fork, own = object(), self.carried_parameters()
        for carried in self.scope.carried.values():
            size = carried.local.size
            for call, following in self.following.items():
                at_call = call.sizes.get(carried.subject) if carried.measure is Measure.SIZE else None
                following[size] = self._amount_passed(call, carried) if carried in own else at_call or carried.next
            if carried in own and self.calls:
                options = [following[size] for following in self.following.values()]
                carried.next = self.run.symbols.one_of(self.scope.born, options, Meaning.BRANCH, fork)

    def _is_changed(self, carried: Carried) -> bool:
        return any(following[carried.local.size] != carried.local.poly for following in self.following.values())

    def find_guards(self) -> None:
        """Fill `guards` with the amounts that may run out, the surest first, and `moves` with what calls do to them."""
        numbers, lengths_and_numbers = self._parameter_amounts()
        intervals = [high - low for low, high in combinations(numbers[:5], 2)]
        stated = [guard for guard in self.scope.flow.guards if guard.is_stated]
        # `lo == hi` does not say which end is the upper one, but people write the lower one first.
        slacks = [guard.slack for guard in stated if not (guard.is_equality and guard.slack.scaled(-1) in intervals)]
        # A test inside a loop, or the loop's own range, stops the recursion just as well.
        slacks += [slack for loop in dict.fromkeys(self.loops()) for slack in loop.slacks]
        implied = [guard.slack for guard in self.scope.flow.guards if not guard.is_stated]
        guards = [Guard(slack, Strength.SOME_PATHS) for slack in slacks]
        guards += [Guard(slack, Strength.IMPLIED) for slack in (*implied, *lengths_and_numbers, *intervals)]
        self.guards = self.progress.moving([guard for guard in guards if not self._is_on_links(guard)], 20)
        # Where every call has `lo <= hi`, the other side of that test, `lo - hi`, measures nothing.
        deciding = self.tested_by_every_call()
        backwards = {one.slack.varying.scaled(-1) for one in deciding if len(self.progress.carried_in(one.slack)) > 1}
        self.guards = [one for one in self.guards if one in deciding or one.slack.varying not in backwards]
        self.moves = self.moves_of(self.guards)

    def is_untested_interval(self, guard: Guard) -> bool:
        """Any two numbers may be the ends of an interval, but only a test of both shows that it stops the calls."""
        ends = set(self.progress.carried_in(guard.slack))
        tests = (self.run.symbols.exactly(one.slack) for one in self.scope.flow.guards)
        is_tested = guard.is_stated or any(ends <= set(self.progress.carried_in(slack)) for slack in tests)
        return len(ends) > 1 and not is_tested

    def tested_by_every_call(self) -> list[Guard]:
        """Those of the guards without which no call is made."""
        ways = [conditions.guards_on_way(self.run, call.conditions) for call in self.calls]
        passed = [{one.slack.varying for one in way if one.strength is Strength.MUST} for way in ways]
        return [guard for guard in self.guards if all(guard.slack.varying in slacks for slacks in passed)]

    def _parameter_amounts(self) -> tuple[list[Poly], list[Poly]]:
        order = list(self.heads)
        own = sorted(self.carried_parameters(), key=lambda one: order.index(one.subject.name))
        numbers = [one.local.poly for one in own if one.measure is Measure.NUMBER]
        return numbers, [one.local.poly for one in own if one.measure is not Measure.EXTENT]

    def _is_on_links(self, guard: Guard) -> bool:
        return any(one.measure is Measure.EXTENT for one in self.progress.carried_in(guard.slack))

    def moves_of(self, guards: Sequence[Guard]) -> dict[SelfCall, MoveTable]:
        if not guards:
            return {}
        slacks = [guard.slack for guard in guards]
        tables = {call: movement.moves(self.progress, slacks, self.following[call]) for call in self.calls}
        # A call with nothing changed would never return, so that path is not taken.
        return {call: movement.changing_paths(table) or table for call, table in tables.items()}


def times_run(call: SelfCall) -> float:
    """How often one call site runs in one call; infinite where that depends on the input."""
    counts = [loop.trips.constant if loop.trips is not None else None for loop in call.loops]
    return math.prod(math.inf if count is None else count for count in counts)
