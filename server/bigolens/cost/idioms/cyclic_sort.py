"""Cyclic sort: each pass swaps an item into the place that its own value names, where it stays.

    def place(items: list[int]):  # O(n), derived
        for i in range(len(items)):
            while items[items[i]] != items[i]:
                j = items[i]
                items[i], items[j] = items[j], items[i]

Proves one pass for each item over all runs of the loop, given that the test stops at an item that is in place.
Near misses: a swap at places that the items do not name, a third write, a loop with a counter of its own.
"""

from __future__ import annotations

from bigolens.cost.domain import measures
from bigolens.cost.domain.scopes import Count
from bigolens.cost.solve import links, marking
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule


def count(loop: WhileLoop) -> Count | None:
    if loop.stated:
        return None
    run, activity = loop.run, loop.scope.activity
    for table, writes in activity.writes.items():
        places = [write.key.number for write in writes if write.key and write.key.number]
        is_named_by_item = any(links.entries_in(run.symbols, place, table) for place in places)
        is_one_swap = len({write.key for write in writes}) == 2 and marking.swaps_entries(table, writes)
        if is_named_by_item and is_one_swap and table in activity.tested:
            return Count(LoopRule.COUNTED, measures.cells_of(run, table), mark=table)
    return None
