"""The Z algorithm and Manacher's: each match starts from an earlier one, cut down to the furthest point reached.

    def z_array(text: str):  # O(n), estimated
        z, left, right = [0] * len(text), 0, 0
        for i in range(1, len(text)):
            if i < right:
                z[i] = min(z[i - left], right - i)
            while i + z[i] < len(text) and text[z[i]] == text[i + z[i]]:
                z[i] += 1
            if i + z[i] > right:
                left, right = i, i + z[i]

Estimates that all the matches add up to one walk, since it does not check that the furthest point moves on.
Near misses: matches that start from nothing, a minimum with a fixed limit.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from bigolens.bounds.exact import ZERO
from bigolens.cost.domain.scopes import Activity
from bigolens.cost.domain.symbols import Symbols
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Reason
from bigolens.cost.solve.nesting import Likely, Nest
from bigolens.cost.summary import LoopRule


def likely_total(nest: Nest) -> Likely | None:
    outer, inner = nest.outer.activity, nest.inner
    if inner.rule not in (LoopRule.COUNTED, LoopRule.GUESS):
        return None
    compares = any(len(keys) > 1 and text not in outer.writes for text, keys in inner.scope.activity.tested.items())
    if compares and any(table in outer.writes for table in _tables_cut_to_a_gap(nest.totals.symbols, outer)):
        return Likely(Reason.MATCH_EXTENSION, nest.totals.passes)
    return None


def _tables_cut_to_a_gap(symbols: Symbols, activity: Activity) -> Iterator[Value]:
    """The table in each `min(table[i], one - other)`."""
    for operands in (one for one in activity.minima if len(one) == 2):
        for entry, gap in permutations(operands):
            amount = gap.number or ZERO
            signs = sorted(amount.coefficient(one.size) for one in symbols.within(amount))
            if entry.role is Role.VIEW and signs == [-1, 1]:
                yield entry.base
