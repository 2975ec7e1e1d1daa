"""A position that all calls share, that each moves on before it branches and that none moves back.

    def build(tokens: list[int]):  # O(n), derived
        at = 0
        def read():
            nonlocal at
            if at >= len(tokens):
                return None
            at += 1
            return read(), read()
        return read()

Proves one call for each step of the position.
Near misses: a position that is moved back after a call, or that moves only after the first call.
"""

from __future__ import annotations

import math

from bigolens.cost.solve import descending
from bigolens.cost.solve.recurrence import Recurrence, Solution, times_run
from bigolens.cost.summary import RecursionRule


def solve(recurrence: Recurrence) -> Solution | None:
    moved, progress = set.intersection(*(call.moved for call in recurrence.calls)), recurrence.progress
    guards = [one for one in recurrence.guards if all(head.subject in moved for head in progress.carried_in(one.slack))]
    if not guards or any(times_run(call) == math.inf for call in recurrence.calls):
        return None
    if (count := descending.levels(recurrence, guards, recurrence.moves_of(guards))) is None:
        return None
    calls = recurrence.run.symbols.as_bound(count.trips)
    return Solution(RecursionRule.DECREASE, calls, calls)
