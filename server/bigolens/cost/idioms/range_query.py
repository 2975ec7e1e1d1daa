"""A segment tree's query: both ends of an interval are compared with a fixed range, so most calls return at once.

    def query(tree: list[int], node: int, low: int, high: int, first: int, last: int):  # O(log n), derived
        if last < low or high < first:
            return 0
        if first <= low and high <= last:
            return tree[node]
        middle = (low + high) // 2
        left = query(tree, 2 * node, low, middle, first, last)
        return left + query(tree, 2 * node + 1, middle + 1, high, first, last)

Proves that two calls on each level go further, given that the comparisons are those of a range query.
Near misses: an interval that is compared with one position only, or with the data.
"""

from __future__ import annotations

from bigolens.bounds.exact import Poly
from bigolens.cost.domain.symbols import Meaning, Symbols
from bigolens.cost.solve.recurrence import Recurrence


def is_pruned(recurrence: Recurrence, interval: Poly) -> bool:
    symbols = recurrence.run.symbols
    ends = {one.local.size for one in recurrence.progress.carried_in(interval)}
    tested = [guard.slack for guard in recurrence.scope.flow.guards if guard.is_stated]
    if len(ends) == 1:
        # A node's number says nothing of its range, so the node keeps both ends, and their middle is compared.
        can_go_one_way = any(len(trace) == 1 for trace in recurrence.traces)
        return can_go_one_way and any(_has_middle_of_fields(symbols, slack) for slack in tested)
    compared_ends, limits = set(), set()
    for slack in tested:
        sizes = set(symbols.exactly(slack).sizes())
        if len(sizes) == 2 and len(sizes & ends) == 1 and not symbols.involves(slack, Meaning.ELEMENT):
            compared_ends |= sizes & ends
            limits |= sizes - ends
    return len(ends) == len(compared_ends) == 2 and len(limits) >= 2


def _has_middle_of_fields(symbols: Symbols, slack: Poly) -> bool:
    return sum(one.row is not None and abs(slack.coefficient(one.size)) == 0.5 for one in symbols.within(slack)) == 2
