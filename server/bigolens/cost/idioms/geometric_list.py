"""A list that gets a multiple of its last item, or a sum of its last few, until that reaches a limit.

    def fibonacci_below(n: int):  # O(log n), derived
        found = [1, 2]
        while found[-1] < n:
            found.append(found[-1] + found[-2])

Proves a logarithmic count, given that the items are positive.
Near misses: the last item plus a constant, a limit that moves, items that are not read from the end.
"""

from __future__ import annotations

from bigolens.bounds.exact import ZERO
from bigolens.cost.domain.scopes import Count, Strength
from bigolens.cost.domain.symbols import Local
from bigolens.cost.solve import links
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule


def count(loop: WhileLoop) -> Count | None:
    symbols, scope = loop.run.symbols, loop.scope
    for sequence, value in scope.activity.pushes:
        added = value.number or ZERO
        sources = links.entries_in(symbols, added, sequence.base)
        if sum(added.coefficient(one.size) for one in sources) <= 1 or not all(map(_is_from_end, sources)):
            continue
        for guard in scope.flow.guards:
            last = links.entries_in(symbols, guard.slack, sequence.base)
            has_fixed_limit = all(one in last or one.born < scope.born for one in symbols.within(guard.slack))
            if (
                guard.strength is Strength.MUST
                and has_fixed_limit
                and last
                and guard.slack.coefficient(last[0].size) < 0
            ):
                return Count(LoopRule.GEOMETRIC, guard.slack.bound().log())
    return None


def _is_from_end(entry: Local) -> bool:
    position = entry.row and entry.row.index
    return position is not None and position.number is not None and position.number.offset < 0
