"""The order in which the general rules and the idioms are tried. The first that answers decides."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from bigolens.bounds.algebra import Measure, Size, of
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Count
from bigolens.cost.domain.values import Value
from bigolens.cost.idioms import (
    adjacency_arrays,
    argument_swap,
    boxed_position,
    consumption,
    cyclic_sort,
    entry_countdown,
    fresh_places,
    geometric_list,
    jumping_window,
    linear_sieve,
    link_table,
    list_middle,
    match_extension,
    neighbour_swaps,
    range_query,
    retry,
    rewired_links,
    shared_position,
    skip_links,
    stack_walk,
    taking_turns,
    tree_adjacency,
)
from bigolens.cost.solve import descending, dividing, memoisation, structural, trips
from bigolens.cost.solve.nesting import Likely, Nest
from bigolens.cost.solve.progress import Progress
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule

Question = TypeVar("Question")
Answer = TypeVar("Answer")
LoopCounter = Callable[[WhileLoop], Count | None]
RecursionSolver = Callable[[Recurrence], Solution | None]

WHILE_LOOPS: list[LoopCounter] = [
    retry.count,
    trips.by_progress,
    fresh_places.count,
    link_table.count,
    geometric_list.count,
    cyclic_sort.count,
    trips.by_division,
    entry_countdown.count,
    neighbour_swaps.count,
    taking_turns.count,
]

INNER_LOOPS: list[Callable[[Nest], Likely | None]] = [
    stack_walk.likely_total,
    match_extension.likely_total,
    linear_sieve.likely_total,
    skip_links.likely_total,
    adjacency_arrays.likely_total,
    rewired_links.likely_total,
    jumping_window.likely_total,
]


def _first_answer(rules: Sequence[Callable[[Question], Answer | None]], question: Question) -> Answer | None:
    """A rule may make symbols and set ceilings, so none is tried once another has answered."""
    for rule in rules:
        if (answer := rule(question)) is not None:
            return answer
    return None


def likely_total(nest: Nest) -> Likely | None:
    return _first_answer(INNER_LOOPS, nest)


def count_while(run: Run, progress: Progress, flags: list[Value]) -> Count:
    if trips.is_endless(run, progress.scope, flags):
        return Count(LoopRule.ENDLESS, of(Size(Measure.GUESS, "passes")))
    loop = WhileLoop(run, progress, flags)
    found = _first_answer(WHILE_LOOPS, loop)
    return trips.guess(loop) if found is None or loop.scope.node in run.summaries.withheld_loops else found


def _by_division(recurrence: Recurrence) -> Solution | None:
    return dividing.by_division(recurrence, range_query.is_pruned)


def _needs_no_marks(recurrence: Recurrence) -> Solution | None:
    """The halves of an interval never meet again, nor do the branches of a tree, so marks say no more of those."""
    divided = _by_division(recurrence)
    if divided is None:
        return tree_adjacency.solve_if_surely_a_tree(recurrence)
    return divided if len(divided.ranges) > 1 else None


SINGLE_CALLS: list[RecursionSolver] = [link_table.solve, _by_division, descending.by_steps]
BRANCHING_CALLS: list[RecursionSolver] = [_needs_no_marks, memoisation.by_states]
ANY_CALLS: list[RecursionSolver] = [
    structural.by_structure,
    _by_division,
    boxed_position.solve,
    shared_position.solve,
    dividing.by_partition,
    consumption.by_taking,
    consumption.by_reading_on,
    list_middle.solve,
    tree_adjacency.solve,
    descending.by_steps,
    neighbour_swaps.solve,
    memoisation.by_states,
]


def solve(recurrence: Recurrence) -> Solution:
    if found := argument_swap.solve(recurrence):
        return found
    recurrence.find_guards()
    first = BRANCHING_CALLS if recurrence.branches else SINGLE_CALLS
    if recurrence.memo is not None:
        first = [memoisation.by_states, *([] if recurrence.branches else SINGLE_CALLS)]
    return _first_answer(first + ANY_CALLS, recurrence) or descending.guess(recurrence)
