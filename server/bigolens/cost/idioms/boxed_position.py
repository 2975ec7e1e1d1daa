"""A position that all calls share through a list of one item, and that each moves on before it branches.

    def build(tokens: list[int], at: list[int]):  # O(n), derived
        if at[0] == len(tokens) or tokens[at[0]] < 0:
            return None
        at[0] += 1
        return build(tokens, at), build(tokens, at)

Proves one call for each item of the collection that the position subscripts, given that it moves one way.
Near misses: a position that changes again after a call, that some path to a call leaves alone, or that is a count.
"""

from __future__ import annotations

import math

from bigolens.cost.domain import measures
from bigolens.cost.domain.scopes import Write
from bigolens.cost.solve import conditions
from bigolens.cost.solve.recurrence import Recurrence, Solution, times_run
from bigolens.cost.summary import RecursionRule


def solve(recurrence: Recurrence) -> Solution | None:
    scope = recurrence.scope
    if any(times_run(call) == math.inf for call in recurrence.calls):
        return None
    for box, writes in scope.activity.writes.items():
        is_one_place = all(write.key is not None and write.key.literal is not None for write in writes)
        if box.born >= scope.born or not is_one_place or any(write.calls_before or write.removes for write in writes):
            continue
        if not any(_steps_before_every_call(recurrence, write) for write in writes):
            continue
        for collection, key in scope.activity.lookups:
            if conditions.is_entry_of(box, key) and collection.born < scope.born:
                calls = measures.cells_of(recurrence.run, collection)
                return Solution(RecursionRule.DECREASE, calls, calls)
    return None


def _steps_before_every_call(recurrence: Recurrence, write: Write) -> bool:
    is_step = write.value is None or bool(write.value.number and write.value.number.offset and not write.value.literal)
    way = [taken.outcome for taken in write.branches[recurrence.scope.branch_depth :]]
    return is_step and all(tested in call.conditions for call in recurrence.calls for tested in way)
