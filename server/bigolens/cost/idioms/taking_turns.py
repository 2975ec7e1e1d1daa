"""A queue whose items go to the back again, with a count that is one lower, until the count runs out.

    def serve(work: list[int]):  # O(n·m), estimated
        waiting = list(work)
        while waiting:
            left = waiting.pop()
            if left > 1:
                waiting.append(left - 1)

Estimates one pass for each unit of each count, which the item holds or names in a table.
Near misses: a neighbour that is queued when its count runs out, an item that comes back unchanged.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Bound, Measure, total
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Count, Scope
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import conditions
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule


def count(loop: WhileLoop) -> Count | None:
    run, scope = loop.run, loop.scope
    pushes = scope.activity.pushes
    for queue, value in pushes:
        length = scope.carried.get((queue, Measure.SIZE))
        is_only_push = sum(push.collection is queue for push in pushes) == 1
        if length is None or not is_only_push or scope.inner_loops or not scope.activity.removes_from(queue):
            continue
        if not any(guard.slack.coefficient(length.local.size) > 0 for guard in loop.stated):
            continue
        for part in value.items or [value]:
            if (most := _own_count(run, scope, queue, part) or _count_in_table(run, scope, queue, part)) is not None:
                run.estimate(Doubt(Reason.TAKES_TURNS, queue.name), space_too=False)
                length.known_ceiling = length.entry.bound
                return Count(LoopRule.WORKLIST, length.entry.bound() * most)
    return None


def _own_count(run: Run, scope: Scope, queue: Value, part: Value) -> Bound | None:
    """A tested count that came from the queue: it is queued lower, or is a field that is set in the queued item."""
    passed = (taken.outcome for write in scope.activity.writes[queue.base] for taken in write.branches)
    tests = [*scope.flow.conditions.values(), *(outcome.condition for outcome in passed if outcome)]
    for amount in (leaf.number for test in tests for leaf in conditions.leaves(test) if leaf.number):
        for count in run.symbols.within(amount):
            row = count.row
            if row is None or count.meaning is not Meaning.ELEMENT:
                continue
            is_lowered = conditions.is_entry_of(queue, row) and ((part.number or count.poly) - count.poly).is_negative
            is_set = row.parent is part and conditions.is_entry_of(queue, part) and (amount - count.poly).is_negative
            if (is_lowered and part.number and part.number.coefficient(count.size)) or is_set:
                return run.symbols.ceiling(count)
    return None


def _count_in_table(run: Run, scope: Scope, queue: Value, part: Value) -> Bound | None:
    """`left[job] -= 1`, where `job` came from the queue."""
    if not conditions.is_entry_of(queue, part):
        return None
    for table, writes in scope.activity.writes.items():
        is_updated = any(write.key is part and _lowers(write.value) for write in writes)
        if table is not queue and is_updated and part in scope.activity.tested.get(table, ()):
            at_first = [one for one in elements.element(run, table).members if one.role in (Role.INPUT, Role.ANY)]
            return total(measures.number(run, one).magnitude() for one in at_first)
    return None


def _lowers(stored: Value | None) -> bool:
    """None is an update in place."""
    return stored is None or (stored.number is not None and bool(stored.number.scaled(-1).positive_part.terms))
