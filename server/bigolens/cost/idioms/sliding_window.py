"""A collection that every pass cuts back once it is past a limit: a window, or a batch that is flushed when full.

    def moving_sums(items: list[int], k: int):  # O(n·k), derived
        recent = []
        for item in items:
            recent.append(item)
            if len(recent) > k:
                recent.pop(0)
            print(sum(recent))

Proves that the length stays within the limit, as it does where the loop is left once it is reached.
Near misses: a pass that adds more than is cut, a limit that the loop changes, a cut that some passes never reach.
"""

from __future__ import annotations

import math
from functools import partial

from bigolens.bounds.algebra import Bound, Measure
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Branch, Carried, Guard, Scope, State
from bigolens.cost.domain.symbols import Symbols
from bigolens.cost.domain.values import Value
from bigolens.cost.solve import conditions


def note_cut_in_branch(run: Run, before: State, taken: Branch, condition: Value, holds: bool) -> None:
    """After one side of a condition that every pass tests."""
    scope = run.scope
    if not _is_comparison(condition):
        return
    for carried in [one for one in scope.carried.values() if one.measure is Measure.SIZE]:
        length = before.get(carried.subject, carried.local.poly)
        is_emptied = carried.local in taken.resets and taken.resets[carried.local].constant is not None
        removed = math.inf if is_emptied else (length - scope.state.get(carried.subject, length)).constant or 0
        if removed <= 0:
            continue
        reached = [guard for guard in conditions.guards(run, condition, not holds) if guard.is_equality]
        if not reached:
            for guard in (one for one in conditions.guards(run, condition, holds) if not one.is_equality):
                _note_limit(run.symbols, carried, length - guard.slack, removed)
        elif not carried.entry.terms:
            # Only a length that rises from nothing, one at a time, cannot step over a limit that it must equal.
            for guard in reached:
                _note_limit(run.symbols, carried, length - guard.slack, 1)


def note_exit(run: Run, condition: Value, holds: bool) -> None:
    """After a side of a condition that leaves the loop, as `if len(best) == 10: break` does."""
    scope, way = run.scope, tuple(run.branches)
    for guard in conditions.guards(run, condition, not holds) if _is_comparison(condition) else ():
        for length in (one for one in scope.carried.values() if one.measure is Measure.SIZE):
            limit = guard.slack + length.local.poly
            can_step_over = guard.is_equality and bool(length.entry.terms)
            if limit.constant is not None and not can_step_over and not scope.flow.continues:
                length.known_ceiling = partial(_ceiling_at_exit, run.symbols, scope, length, way)


def _ceiling_at_exit(symbols: Symbols, scope: Scope, length: Carried, way: tuple[Branch, ...]) -> Bound | None:
    """Every addition must be on the way to the test."""
    writes = scope.activity.writes.get(length.subject.base, ())
    is_tested = all(write.branches[: len(way)] == way for write in writes)
    return _ceiling(symbols, length, ZERO, 1) if is_tested else None


def note_cut_by_loop(run: Run, inner: Scope, stop: Guard) -> None:
    """After a loop that drains collections until `stop`, as `while len(recent) > k` does."""
    if not run.is_unconditional:
        return
    for drained in inner.carried.values():
        if (carried := run.scope.carried.get((drained.subject, Measure.SIZE))) is not None:
            _note_limit(run.symbols, carried, drained.local.poly - stop.slack, math.inf)


def _is_comparison(condition: Value) -> bool:
    test = condition.test
    return test is not None and (_is_comparison(test.operands[0]) if test.op == "not" else test.op in ("<", "!="))


def _note_limit(symbols: Symbols, length: Carried, limit: Poly, removed: float) -> None:
    if symbols.predates(limit, length.local.born):
        length.known_ceiling = partial(_ceiling, symbols, length, limit, removed)


def _ceiling(symbols: Symbols, length: Carried, limit: Poly, removed: float) -> Bound | None:
    outcomes = symbols.outcomes(length.next, length.local.born)
    gains = [(after - length.local.poly).positive_part.constant for after in outcomes]
    is_kept_short = gains and all(gain is not None and gain <= removed for gain in gains)
    return symbols.bound(length.entry) + symbols.bound(limit) if is_kept_short else None
