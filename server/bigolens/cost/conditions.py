"""Branches, and what a condition says about the amounts in it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from bigolens import ir
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost import memory, merging
from bigolens.cost.state import Branch, Carried, Guard, Run, State, Trace
from bigolens.cost.values import SIZE, Test, Value
from bigolens.library import COLLECTIONS

_MOST_TRACES = 64


def truth(run: Run, op: str, *operands: Value) -> Value:
    value = Value("new", run.clock, "truth")
    value.test = Test(op, operands)
    return value


def evaluate_test(run: Run, node: ir.Node) -> tuple[Value, list[Value]]:
    """A condition's value, and the collections that it consults."""
    before = len(run.looked_in)
    value = run.evaluate(run, node)
    if run.scope.parent is None:
        return value, []
    tested = run.looked_in[before:]
    tested += [(leaf.base, leaf.step) for leaf in leaves(value) if leaf.role == "view" and isinstance(leaf.step, Value)]
    relaxed = {side.base for sides in _orderings(value) for side in sides if side.role == "view"}
    for scope in run.open_scopes():
        scope.relaxed |= relaxed
        for collection, key in tested:
            scope.tested.setdefault(collection, []).append(key)
    return value, [collection for collection, _ in tested]


def _orderings(value: Value) -> Iterator[Sequence[Value]]:
    if value.test is not None:
        op, operands = value.test
        if op == "<" and all(side.literal is None for side in operands):
            yield operands
        for operand in operands:
            yield from _orderings(operand)


def leaves(value: Value) -> Iterator[Value]:
    if value.test is None:
        yield value
    else:
        for operand in value.test.operands:
            yield from leaves(operand)


def guards(run: Run, value: Value, holds: bool, strength: str) -> list[Guard]:
    """The amounts that are positive where a condition holds, or where it does not."""
    if value.test is None:
        return _differences(run, value, None, strength) if holds else []
    op, operands = value.test
    if op == "not":
        return guards(run, operands[0], not holds, strength)
    if op in ("and", "or"):
        if (op == "or") == holds and strength == "must":
            strength = "either"
        return [guard for operand in operands for guard in guards(run, operand, holds, strength)]
    left, right = operands
    if op == "<":
        slack = memory.number(run, right) - memory.number(run, left)
        return [Guard(slack if holds else UNITY - slack, strength)]
    if left.literal is not None:
        left, right = right, left
    if right.literal is not None and isinstance(right.literal.value, bool):
        return guards(run, left, holds != right.literal.value, strength)
    return _differences(run, left, right, strength) if holds else []


def _differences(run: Run, value: Value, other: Value | None, strength: str) -> list[Guard]:
    """The ways in which a value can be on its way to `other`, or to being empty."""
    found = []
    is_null = other is not None and other.literal is not None and other.literal.value is None
    if value.kind in COLLECTIONS or (value.kind is None and other is None):
        found.append(Guard(memory.size(run, value), strength, value))
    if value.kind in ("number", "cursor", "character", "foreign", None) and not is_null:
        slack = memory.number(run, value)
        if other is None:
            # `~i` is a negative amount, on its way up to zero.
            found.append(Guard(slack.scaled(-1) if slack.is_negative else slack, strength, value))
        else:
            slack -= memory.number(run, other)
            found += [Guard(slack, strength, value, True), Guard(slack.scaled(-1), strength, value, True)]
    if value.kind in ("object", "foreign", "map", None):
        found.append(Guard(memory.extent(run, value), strength, value))
    return found


def branch(run: Run, test: ir.Node, then: Callable[[], None], otherwise: Callable[[], None]) -> object:
    """Interpret both sides and join their states. Returns the fork that tells the two apart."""
    condition, tested = evaluate_test(run, test)
    scope, frame = run.scope, run.frame
    in_loop = scope.parent is not None
    strength = "must" if len(run.branches) == scope.branch_depth and not scope.continues else "exit"
    before, traces, reads, most_reads = scope.state, run.traces, run.reads, run.reads
    states, ends, traces_after = [], [], set()
    for holds, side in ((True, then), (False, otherwise)):
        scope.state, run.traces, run.reads = before.copy(), traces, reads
        charges, calls = len(scope.charges), len(frame.self_calls)
        run.branches.append(Branch(tested))
        side()
        run.reads = most_reads = max(most_reads, run.reads)
        note_resets(run, taken := run.branches.pop())
        if in_loop and len(scope.charges) > charges:
            equalities = [
                guard.slack
                for guard in guards(run, condition, not holds, "must")
                if guard.is_equality and guard.strength == "must"
            ]
            for due in scope.charges[charges:] if len(equalities) == 2 and len(list(leaves(condition))) == 2 else ():
                due.only_at = equalities[0]
        if in_loop and strength == "must" and not scope.is_recursion and scope.writes:
            _note_trimming(run, before, taken, condition, holds)
        left_by, run.left_by = run.left_by, None
        if left_by is None:
            states.append(scope.state)
            traces_after |= run.traces
            continue
        ends.append(left_by)
        if in_loop and left_by != "continue" and scope is not frame.scope:
            scope.state = before
            scope.guards += guards(run, condition, not holds, strength)
            charge_once(run, charges, calls, left_by)
    if frame.recursion is not None or scope.is_recursion:
        scope.state = before
        stops = guards(run, condition, True, "exit") + guards(run, condition, False, "exit")
        next(outer for outer in run.open_scopes() if outer.is_recursion).guards += stops
    if not states:
        scope.state = before
        run.left_by = max(ends, key=("return", "break", "continue").index)
        return None
    run.traces = traces_after if len(traces_after) <= _MOST_TRACES else {max(traces_after, key=_longest_first_made)}
    fork = object()
    scope.state = states[0] if len(states) == 1 else merging.merge(run, states[0], states[1], fork)
    return fork


def _longest_first_made(trace: Trace) -> tuple[int, list[int]]:
    """Traces are kept in a set, so ties must not be left to its order."""
    return len(trace), [-int(call.result_size.size.root) for call in trace]


def _note_trimming(run: Run, before: State, taken: Branch, condition: Value, holds: bool) -> None:
    """`if len(recent) > limit: recent.pop(0)` keeps a window, and so does emptying a batch that is full."""
    scope = run.scope
    for (collection, which), carried in list(scope.carried.items()):
        if which != SIZE or (collection not in scope.state and carried.local not in taken.resets):
            continue
        length = before.get(collection, carried.local.poly)
        is_emptied = carried.local in taken.resets and taken.resets[carried.local].constant is not None
        removed = math.inf if is_emptied else (length - scope.state.get(collection, length)).constant or 0
        if removed <= 0 or not _is_comparison(condition):
            continue
        # A length that rises from nothing, one at a time, cannot step over the limit that it is tested to equal.
        reached = [guard for guard in guards(run, condition, not holds, "must") if guard.is_equality]
        if reached and carried.entry.terms:
            continue
        for guard in reached or [one for one in guards(run, condition, holds, "must") if not one.is_equality]:
            note_limit(run, carried, length - guard.slack, 1 if reached else removed)


def note_limit(run: Run, length: Carried, limit: Poly, removed: float) -> None:
    if all(local.born < length.local.born for local in run.symbols.within(limit)):
        length.trimmed = limit, removed


def _is_comparison(condition: Value) -> bool:
    if condition.test is None:
        return False
    return (
        _is_comparison(condition.test.operands[0]) if condition.test.op == "not" else condition.test.op in ("<", "!=")
    )


def charge_once(run: Run, first_charge: int, first_call: int, left_by: str) -> None:
    """What is done on the way out of a loop is not repeated by it."""
    scope = run.scope
    first_charge = max(first_charge, scope.charges_before_continue)
    outside = run.frame.scope if left_by == "return" else scope.parent
    if outside is not None and outside is not scope:
        outside.charges += scope.charges[first_charge:]
        del scope.charges[first_charge:]
        for call in run.frame.self_calls[first_call:]:
            call.loops = [loop for loop in call.loops if not outside.born < loop.born <= scope.born]


def note_resets(run: Run, taken: Branch) -> None:
    scope = run.scope
    if not scope.carried:
        return
    now = {head: scope.state.get(cell, head) for cell, head in scope.heads.items()}
    for (subject, which), carried in scope.carried.items():
        current = now.get(subject, subject)
        amount = scope.state.get(current, current.size) if which == SIZE else current.number
        is_changed = current is not subject or subject in scope.state
        if is_changed and amount is not None:
            (taken.moves if amount.coefficient(carried.local.size) else taken.resets)[carried.local] = amount
