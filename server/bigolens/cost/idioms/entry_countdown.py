"""A loop that counts one entry of a table down.

    def drain(counts: list[int], key: int):  # O(n), derived
        while counts[key] > 0:
            counts[key] -= 1

Proves as many passes as the entry's value, given that the update in place lowers it.
Near misses: an entry that is assigned afresh, a key that the loop changes.
"""

from __future__ import annotations

from bigolens.cost.domain.scopes import Count, Scope, Strength
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Value
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule


def count(loop: WhileLoop) -> Count | None:
    scope = loop.scope
    for guard in (one for one in scope.flow.guards if one.strength is Strength.MUST):
        for local in loop.run.symbols.within(guard.slack):
            entry = local.row if local.meaning is Meaning.ELEMENT and guard.slack.coefficient(local.size) > 0 else None
            if entry is not None and entry.born < scope.born and _is_updated(scope, entry):
                return Count(LoopRule.COUNTED, local.poly)
    return None


def _is_updated(scope: Scope, entry: Value) -> bool:
    return any(write.value is None and write.key is entry.step for write in scope.activity.writes.get(entry.base, ()))
