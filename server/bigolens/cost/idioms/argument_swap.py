"""A call that only puts the arguments in order, which a second one would undo.

    def distance(a: int, b: int):  # O(1), derived
        if a < b:
            return distance(b, a)
        return a - b

Proves a constant depth, given that the function returns at all.
Near misses: an argument that also changes, as in `gcd(b, a % b)`; such a call in a loop.
"""

from __future__ import annotations

from bigolens.bounds.algebra import ONE
from bigolens.cost.domain.frames import SelfCall
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule


def solve(recurrence: Recurrence) -> Solution | None:
    only_reorders = all(not call.loops and _reorders(recurrence, call) for call in recurrence.calls)
    return Solution(RecursionRule.DECREASE, ONE, ONE) if only_reorders else None


def _reorders(recurrence: Recurrence, call: SelfCall) -> bool:
    heads, following = set(recurrence.heads.values()), recurrence.following[call]
    if len(recurrence.heads) > 1 and {call.arguments.get(name) for name in recurrence.heads} == heads:
        return True
    # `choose(n, n - k)`, applied twice, gives the first arguments back.
    parameters = recurrence.carried_parameters()
    moved = [one.local for one in parameters if following[one.local.size] != one.local.poly]
    is_own_inverse = all(following[local.size].substitute(following) == local.poly for local in moved)
    is_all_measured = {one.subject for one in parameters} >= heads
    return bool(moved) and is_own_inverse and is_all_measured and len(recurrence.calls) == 1
