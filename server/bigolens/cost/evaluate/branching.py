"""Conditions: interpreting both sides, and noting what the test says of the loop or recursion around it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bigolens import ir
from bigolens.cost.domain import activity, merging
from bigolens.cost.domain.frames import Exit, Trace
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Branch, Lookup, State, Strength, Tested
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import hidden_calls
from bigolens.cost.idioms import sliding_window
from bigolens.cost.solve import charging, conditions, loop_carried, paid_once, regrowth, small_cases

_MOST_TRACES = 64


class _Side(NamedTuple):
    """One side of a condition in a loop, and how things stood when it began."""

    condition: Value
    holds: bool
    strength: Strength
    state: State
    first_charge: int
    first_call: int


def evaluate_test(run: Run, node: ir.Node) -> tuple[Value, list[Value]]:
    """A condition's value, and the collections that it consults."""
    first_lookup = len(run.lookups)
    condition = hidden_calls.truth(run, run.evaluate(node), node)
    if not run.in_loop:
        return condition, []
    entries = [leaf for leaf in conditions.leaves(condition) if leaf.role is Role.VIEW]
    tested = run.lookups[first_lookup:] + [Lookup(entry.base, entry.index) for entry in entries if entry.index]
    for collection, key in tested:
        activity.note_tested(run, collection, key)
    if entries:
        ordered = {side.base for side in _ordered(condition) if side.role is Role.VIEW}
        for scope in run.scope.nest:
            scope.activity.ordered |= ordered
    return condition, [lookup.collection for lookup in tested]


def _ordered(condition: Value) -> Iterator[Value]:
    """The values that it compares by size, other than with a literal."""
    if condition.test is not None:
        op, operands = condition.test
        if op == "<" and all(side.literal is None for side in operands):
            yield from operands
        for operand in operands:
            yield from _ordered(operand)


def branch(run: Run, test: ir.Node, then: Callable[[], None], otherwise: Callable[[], None]) -> object:
    """Interpret both sides and join their states. Returns the fork that tells the two apart."""
    condition, tested = evaluate_test(run, test)
    scope, io = run.scope, run.io
    strength = Strength.MUST if run.is_unconditional else Strength.SOME_PATHS
    before, traces, reads, most_reads = scope.state, run.traces, io.reads, io.reads
    states, exits, traces_after, goes_on = [], [], set(), True
    for holds, interpret in ((True, then), (False, otherwise)):
        scope.state, run.traces, io.reads = before.copy(), traces, reads
        first_charge, first_call = len(scope.charges), len(run.frame.self_calls)
        outcome = _tested(run, test, condition, holds)
        run.branches.append(Branch(tested, outcome))
        interpret()
        discount(run, outcome)
        taken = run.branches.pop()
        io.reads = most_reads = max(most_reads, io.reads)
        if scope.parent is not None:
            _note_side(run, _Side(condition, holds, strength, before, first_charge, first_call), taken)
        if run.left_by is None:
            states.append(scope.state)
            traces_after |= run.traces
            goes_on = holds
        else:
            exits.append(run.left_by)
            run.left_by = None
    scope.state = before
    if run.frame.recursion is not None or scope.is_recursion:
        _note_stops(run, condition)
    if not states:
        run.left_by = max(exits)
        return None
    if exits:
        run.passed_tests.append(_tested(run, test, condition, goes_on))
    run.traces = traces_after if len(traces_after) <= _MOST_TRACES else {max(traces_after, key=_longest_first_made)}
    fork = object()
    scope.flow.conditions[fork] = condition
    scope.state = states[0] if len(states) == 1 else merging.merge(run, states[0], states[1], fork)
    return fork


def _tested(run: Run, test: ir.Node, condition: Value, holds: bool) -> Tested:
    return Tested(test, condition, holds, len(run.scope.charges), len(run.symbols.locals))


@contextmanager
def under_test(run: Run, test: ir.Node, condition: Value, holds: bool) -> Iterator[None]:
    """For the operand that a short circuit may skip."""
    outcome = _tested(run, test, condition, holds)
    run.passed_tests.append(outcome)
    yield
    run.passed_tests.pop()
    if len(run.scope.charges) > outcome.first_charge:
        discount(run, outcome)


def discount(run: Run, tested: Tested) -> None:
    """Where the code under a test ends: take off what the test shows to be small or rare."""
    paid_once.note_fill(run, tested)
    regrowth.amortise(run, tested)
    small_cases.discount(run, tested)


def _note_side(run: Run, side: _Side, taken: Branch) -> None:
    scope = run.scope
    loop_carried.note_changes(run, taken)
    if len(scope.charges) > side.first_charge:
        _note_equality(run, side)
    if side.strength is Strength.MUST and not scope.is_recursion and scope.activity.writes:
        sliding_window.note_cut_in_branch(run, side.state, taken, side.condition, side.holds)
    if run.left_by is Exit.RETURN and scope is run.frame.scope and scope.is_recursion:
        _note_base_case(run, side)
    elif run.left_by is not None and run.left_by is not Exit.CONTINUE and scope is not run.frame.scope:
        # The loop goes on only where the other side is taken.
        scope.state = side.state
        sliding_window.note_exit(run, side.condition, side.holds)
        scope.flow.guards += conditions.guards(run, side.condition, not side.holds, side.strength)
        charging.pay_once(run, run.left_by, side.first_charge, side.first_call)


def _note_base_case(run: Run, side: _Side) -> None:
    if run.traces == {()} and len(run.frame.self_calls) == side.first_call:
        for charge in run.scope.charges[side.first_charge :]:
            charge.base_case_of = run.scope


def _note_equality(run: Run, side: _Side) -> None:
    """The charges under a plain `a == b` are paid only where the two are equal."""
    otherwise = conditions.guards(run, side.condition, not side.holds)
    gaps = [guard.slack for guard in otherwise if guard.is_equality and guard.strength is Strength.MUST]
    if len(gaps) == 2 and len(list(conditions.leaves(side.condition))) == 2:
        for charge in run.scope.charges[side.first_charge :]:
            charge.only_where_zero = gaps[0]


def _note_stops(run: Run, condition: Value) -> None:
    """Either side of any test in a recursion may be what stops it."""
    stops = [
        guard for holds in (True, False) for guard in conditions.guards(run, condition, holds, Strength.SOME_PATHS)
    ]
    next(scope for scope in run.scope.nest if scope.is_recursion).flow.guards += stops


def _longest_first_made(trace: Trace) -> tuple[int, list[int]]:
    """Traces are kept in a set, so ties must not be left to its order."""
    return len(trace), [-call.result_size.serial for call in trace]
