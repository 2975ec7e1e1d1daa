"""Passes that swap neighbours until nothing moves.

    def bubble_sort(items: list[int]):  # O(n²), derived
        swapped = True
        while swapped:
            swapped = False
            for i in range(len(items) - 1):
                if items[i] > items[i + 1]:
                    items[i], items[i + 1] = items[i + 1], items[i]
                    swapped = True

Proves one sweep for each item, or one pass for each inversion, given that each swap puts a pair in order.
Near misses: swaps of items that are further apart, swaps that no comparison of the items decides.
"""

from __future__ import annotations

from bigolens.cost.domain import measures
from bigolens.cost.domain.scopes import Count
from bigolens.cost.solve import marking
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule


def count(loop: WhileLoop) -> Count | None:
    activity = loop.scope.activity
    if loop.flags and not any(flag.kind in ("truth", "number") for flag in loop.flags):
        return None
    for table, writes in activity.writes.items():
        places = [write.key.number for write in writes if write.key and write.key.number and write.value]
        are_neighbours = len(places) > 1 and (places[0] - places[1]).constant in (1, -1)
        if are_neighbours and marking.is_undone(table, writes) and table in activity.tested:
            # Without a sweep inside it, a pass is one swap.
            return Count(LoopRule.FLAG, measures.cells_of(loop.run, table) ** (1 if loop.scope.inner_loops else 2))
    return None
