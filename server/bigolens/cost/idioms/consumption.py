"""Recursion that uses up what all of its calls share: the items of a collection, or the rest of a sequence.

    def tour(edges: dict[str, list[str]], at: str, route: list[str]):  # O(n), derived
        while edges[at]:
            tour(edges, edges[at].pop(), route)
        route.append(at)

Proves one call for each item where each call takes one out. For a parser, whose calls stand in loops and share a
position, it estimates one call for each step.
Near misses: items that are put back, a collection that each call makes for itself, a position that is reset.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Bound, total
from bigolens.bounds.exact import ZERO
from bigolens.cost.domain import elements, measures
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule


def by_taking(recurrence: Recurrence) -> Solution | None:
    run, scope = recurrence.run, recurrence.scope
    taken = [next((value for value in call.arguments.values() if value.is_taken), None) for call in recurrence.calls]
    sources = [value.parent for value in taken if value is not None and value.parent is not None]
    changing = {push.collection.base for push in scope.activity.pushes}
    changing |= {head.base for head in recurrence.heads.values()}
    if len(sources) < len(taken) or any(one.base in changing or one.base.born >= scope.born for one in sources):
        return None
    items = total((one.parent and elements.all_rows(run, one.parent)) or measures.cells_of(run, one) for one in sources)
    return _solution(recurrence, run.invariant(items).bound)


def by_reading_on(recurrence: Recurrence) -> Solution | None:
    for guard in recurrence.guards:
        changing = recurrence.progress.carried_in(guard.slack)
        position = changing[0]
        is_shared = len(changing) == 1 and position.subject in recurrence.calls[0].moved
        if is_shared and guard.slack.coefficient(position.local.size) < 0 and not position.next.constant:
            whole = recurrence.progress.limit(guard.slack)
            if whole.sizes:
                return _solution(recurrence, whole, position.subject.name)._replace(is_proved=False)
    return None


def _solution(recurrence: Recurrence, calls: Bound, position: str | None = None) -> Solution:
    """A loop that makes a call, or moves the position, in each pass has no more passes than there are calls."""
    passes = {size for loop in recurrence.loops() for size in (loop.trips or ZERO).sizes()}
    inner_loops = list(recurrence.scope.inner_loops)
    for inner in inner_loops:
        inner_loops += inner.scope.inner_loops
        if position in inner.scope.assigned:
            passes.add(inner.passes.size)
    return Solution(RecursionRule.CONSUMING, calls, calls, adds_up_to_calls=lambda local: local.size in passes)
