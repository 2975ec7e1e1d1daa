"""A window whose start follows its end item by item, and on some paths jumps to it.

    def trim(items: list[int], most: int):  # O(n), estimated
        start = weight = 0
        for end in range(len(items)):
            if items[end] < 0:
                start, weight = end + 1, 0
                continue
            weight += items[end]
            while weight > most:
                weight -= items[start]
                start += 1

Estimates that the jump is never backwards, since only the data keeps the start behind the end.
Near misses: a position that every pass sets afresh, or that has a limit of its own and so may run ahead.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Measure
from bigolens.bounds.exact import Poly
from bigolens.cost.domain.scopes import Carried
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.reasons import Reason
from bigolens.cost.solve.nesting import Likely, Nest
from bigolens.cost.summary import LoopRule


def likely_total(nest: Nest) -> Likely | None:
    outer, inner = nest.outer, nest.inner.scope
    if nest.inner.rule is not LoopRule.COUNTED or outer.is_recursion:
        return None
    stated = {size for guard in inner.flow.guards if guard.is_stated for size in guard.slack.sizes()}
    for position in inner.carried.values():
        if position.measure is not Measure.NUMBER or position.change.constant != 1 or position.local.size in stated:
            continue
        is_subscript = any(key.number == position.local.poly for _, key in inner.activity.lookups)
        starts = (one for one in outer.carried.values() if one.subject.name == position.subject.name)
        if is_subscript and any(one.measure is Measure.NUMBER and _follows_or_jumps(nest, one) for one in starts):
            longest = nest.totals.symbols.widened(nest.inner.passes.bound, outer.born)
            return Likely(Reason.JUMPS_FORWARD, nest.totals.passes + longest)
    return None


def _follows_or_jumps(nest: Nest, start: Carried) -> bool:
    outcomes = nest.totals.symbols.outcomes(start.next, nest.outer.born)
    jumps = [after for after in outcomes if not after.coefficient(start.local.size)]
    goes_back = any((after - start.local.poly).is_negative for after in outcomes if after not in jumps)
    return 0 < len(jumps) < len(outcomes) and not goes_back and all(_is_at_end(nest, after) for after in jumps)


def _is_at_end(nest: Nest, place: Poly) -> bool:
    found = nest.totals.symbols.within(place)
    return any(
        one.meaning is Meaning.INDEX and one.born == nest.outer.born and place.coefficient(one.size) == 1
        for one in found
    )
