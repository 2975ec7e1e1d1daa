"""Passes that swap neighbours until nothing moves.

    def bubble_sort(items: list[int]):  # O(n²), derived
        swapped = True
        while swapped:
            swapped = False
            for i in range(len(items) - 1):
                if items[i] > items[i + 1]:
                    items[i], items[i + 1] = items[i + 1], items[i]
                    swapped = True

Proves one sweep for each item, given that each swap puts a pair in order. A sweep that ends at its first swap, or a
pass without a sweep, mends one of the n² inversions, and a position that starts again after it walks n items for each.
Near misses: swaps of items that are further apart, swaps that no comparison of the items decides.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import Measure
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Count, Scope, Write
from bigolens.cost.domain.values import Value
from bigolens.cost.solve import links, marking
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule, RecursionRule
from bigolens.facts.syntax import free_names


def count(loop: WhileLoop) -> Count | None:
    run, scope = loop.run, loop.scope
    if loop.flags and not any(flag.kind in ("truth", "number") for flag in loop.flags):
        return None
    if (table := _swapped_table(scope)) is None:
        return None
    if scope.inner_loops:
        degree = 2 if _sweeps_stop_at_a_swap(run, scope, table) else 1
    else:
        degree = 3 if _starts_again(scope, scope.activity.writes[table]) else 2
    return Count(LoopRule.FLAG, measures.cells_of(run, table) ** degree)


def solve(recurrence: Recurrence) -> Solution | None:
    """A function that sweeps, and calls itself if it has swapped."""
    run, scope = recurrence.run, recurrence.scope
    table = None if recurrence.branches or not scope.inner_loops else _swapped_table(scope)
    if table is None:
        return None
    calls = measures.cells_of(run, table) ** (2 if _sweeps_stop_at_a_swap(run, scope, table) else 1)
    return Solution(RecursionRule.DECREASE, calls, calls)


def _swapped_table(scope: Scope) -> Value | None:
    for table, writes in scope.activity.writes.items():
        places = [write.key.number for write in writes if write.key and write.key.number and write.value]
        are_neighbours = len(places) > 1 and (places[0] - places[1]).constant in (1, -1)
        if are_neighbours and marking.is_undone(table, writes) and table in scope.activity.tested:
            return table
    return None


def _sweeps_stop_at_a_swap(run: Run, scope: Scope, table: Value) -> bool:
    sweeps = [inner.scope for inner in scope.inner_loops if table in inner.scope.activity.writes]
    return all(_leaves_on_items(run, sweep, table) or _tests_own_flag(sweep) for sweep in sweeps)


def _leaves_on_items(run: Run, sweep: Scope, table: Value) -> bool:
    return any(links.entries_in(run.symbols, guard.slack, table) for guard in sweep.flow.guards if guard.is_stated)


def _tests_own_flag(sweep: Scope) -> bool:
    flags = {cell.name for cell, head in sweep.heads.items() if head.kind == "truth"}
    test = sweep.node.test if isinstance(sweep.node, ir.Loop) else None
    return test is not None and not flags.isdisjoint(free_names(test))


def _starts_again(scope: Scope, writes: list[Write]) -> bool:
    """Whether the branch that swaps also sets the position afresh."""
    reset = {local for write in writes for taken in write.branches for local in taken.resets}
    places = {size for write in writes if write.key and write.key.number for size in write.key.number.sizes()}
    numbers = (one.local for one in scope.carried.values() if one.measure is Measure.NUMBER)
    return any(local in reset and local.size in places for local in numbers)
