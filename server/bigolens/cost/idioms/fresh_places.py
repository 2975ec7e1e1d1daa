"""A loop whose condition needs a fresh place in each pass: one that it then marks, or the next key of a set.

    def longest_run(numbers: set[int]):  # O(n), derived
        for start in numbers:
            if start - 1 not in numbers:
                end = start
                while end in numbers:
                    end += 1

Proves that there are no more passes than places. It takes any test of the set around the loop to pick the start of
a run, so that no two walks share a key.
Near misses: a mark that is undone, a set that the loop adds to, a key that does not move.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Measure
from bigolens.bounds.exact import ZERO
from bigolens.cost.domain import measures
from bigolens.cost.domain.scopes import Count
from bigolens.cost.domain.values import Role
from bigolens.cost.solve import marking
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule
from bigolens.library import HASHED


def count(loop: WhileLoop) -> Count | None:
    run, scope = loop.run, loop.scope
    marks = marking.lasting_marks(scope)
    for collection, key in scope.activity.lookups[: scope.activity.lookups_in_test]:
        moves = key.role is Role.HEAD or any(one.born == scope.born for one in run.symbols.within(key.number or ZERO))
        if moves and collection.base in marks and collection.kind in ("list", "array"):
            return Count(LoopRule.LINKS, measures.cells_of(run, collection), mark=collection.base)
        carried = scope.carried.get((key, Measure.NUMBER))
        steps_on = moves and carried is not None and carried.change.constant
        if steps_on and collection.kind in HASHED and collection.base not in scope.activity.writes:
            starts_run = any(collection.base in taken.tested for taken in run.branches)
            return Count(
                LoopRule.COUNTED, measures.cells_of(run, collection), mark=collection.base if starts_run else None
            )
    return None
