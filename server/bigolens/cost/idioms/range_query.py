"""A segment tree's query: both ends of an interval are compared with a fixed range, so most calls return at once.

    def query(tree: list[int], node: int, low: int, high: int, first: int, last: int):  # O(log n), derived
        if last < low or high < first:
            return 0
        if first <= low and high <= last:
            return tree[node]
        middle = (low + high) // 2
        left = query(tree, 2 * node, low, middle, first, last)
        return left + query(tree, 2 * node + 1, middle + 1, high, first, last)

Proves that two calls on each level go further, where no call is made for an interval that the range covers, nor for
one that it misses. Where a test of the data stands in for the first of these, it estimates that.
Near misses: comparisons that decide no call, a walk that lacks either exit, one position in place of a range.
"""

from __future__ import annotations

from collections.abc import Iterable

from bigolens.bounds.algebra import Size
from bigolens.bounds.exact import Poly
from bigolens.cost.domain.frames import SelfCall
from bigolens.cost.domain.scopes import Guard, Strength
from bigolens.cost.domain.symbols import Meaning, Symbols
from bigolens.cost.domain.values import Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import conditions
from bigolens.cost.solve.recurrence import Recurrence


def is_pruned(recurrence: Recurrence, interval: Poly) -> bool:
    symbols = recurrence.run.symbols
    ends = {one.local.size for one in recurrence.progress.carried_in(interval)}
    tested = [guard.slack for guard in recurrence.scope.flow.guards if guard.is_stated]
    if len(ends) == 1:
        # A node's number says nothing of its range, so the node keeps both ends, and their middle is compared.
        can_go_one_way = any(len(trace) == 1 for trace in recurrence.traces)
        return can_go_one_way and any(_has_middle_of_fields(symbols, slack) for slack in tested)
    calls = dict.fromkeys(call for trace in recurrence.traces if len(trace) > 1 for call in trace)
    ways = [conditions.guards_on_way(recurrence.run, call.conditions) for call in calls]
    if len(ends) != 2 or not ways or not all(_leaves_if_missed(recurrence, way, ends) for way in ways):
        return False
    if all(_leaves_if_covered(symbols, way, ends) for way in ways):
        return True
    stops_at_find = any(_tests_result(one.condition, calls) for call in calls for one in call.conditions)
    if stops_at_find:
        recurrence.run.estimate(Doubt(Reason.EARLY_FIND), space_too=False)
    return stops_at_find


def _leaves_if_missed(recurrence: Recurrence, way: list[Guard], ends: set[Size]) -> bool:
    """The range must reach the interval or its middle, or else is cut to fit it and must not be empty."""
    progress = recurrence.progress
    for guard in way:
        options = (option for local in progress.symbols.within(guard.slack) for option in local.options)
        sizes = {size for amount in (guard.slack, *options) for size in amount.sizes()}
        if (
            guard.strength is Strength.MUST
            and sizes - ends
            and not progress.symbols.involves(guard.slack, Meaning.ELEMENT)
        ):
            is_cut_range = len(progress.carried_in(guard.slack)) == 2
            if is_cut_range or not ends.isdisjoint(sizes):
                return True
    return False


def _leaves_if_covered(symbols: Symbols, way: list[Guard], ends: set[Size]) -> bool:
    """One end or the other must stick out of the range."""
    compared: set[Size] = set()
    for guard in way:
        sizes = set(guard.slack.sizes())
        is_end_and_limit = len(sizes) == 2 and len(sizes & ends) == 1
        if (
            guard.strength is Strength.EITHER
            and is_end_and_limit
            and not symbols.involves(guard.slack, Meaning.ELEMENT)
        ):
            compared |= sizes
    return len(compared) > len(ends) and compared >= ends


def _tests_result(condition: Value, calls: Iterable[SelfCall]) -> bool:
    return any(leaf is call.result for leaf in conditions.leaves(condition) for call in calls)


def _has_middle_of_fields(symbols: Symbols, slack: Poly) -> bool:
    return sum(one.row is not None and abs(slack.coefficient(one.size)) == 0.5 for one in symbols.within(slack)) == 2
