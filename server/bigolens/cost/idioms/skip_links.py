"""The prefix function, or the nearest greater item: a walk along links compares data, and its end is the next link.

    def nearest_smaller(items: list[int]):  # O(n), estimated
        before = [-1] * len(items)
        for i in range(len(items)):
            j = i - 1
            while j >= 0 and items[j] >= items[i]:
                j = before[j]
            before[i] = j

Estimates that each link that is followed skips entries for good.
Near misses: a walk that tests or changes the links themselves, links that do not come from the walk's end.
"""

from __future__ import annotations

from bigolens.bounds.exact import ZERO
from bigolens.cost.domain.scopes import Scope
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Reason
from bigolens.cost.solve import links
from bigolens.cost.solve.nesting import Likely, Nest
from bigolens.cost.summary import LoopRule


def likely_total(nest: Nest) -> Likely | None:
    inner = nest.inner.scope
    chain = links.chain_in(inner) if nest.inner.rule is LoopRule.LINKS else None
    if chain is None or nest.longest_run() is None:
        return None
    table, activity = chain.table.base, inner.activity
    stores_end = any(
        write.value and _is_end_of(inner, write.value) for write in nest.outer.activity.writes.get(table, ())
    )
    compares_data = activity.tested and table not in activity.tested and table not in activity.writes
    return Likely(Reason.SKIP_LINKS, nest.totals.passes) if stores_end and compares_data else None


def _is_end_of(walk: Scope, value: Value) -> bool:
    is_computed_after = value.role is Role.NEW and value.born >= walk.born and bool((value.number or ZERO).sizes())
    return is_computed_after or value.role in (Role.AFTER, Role.JOIN)
