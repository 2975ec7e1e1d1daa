"""Recursion that uses up something which all of its calls share: a collection, or the rest of a sequence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from bigolens.bounds.algebra import Bound, total
from bigolens.bounds.exact import ZERO
from bigolens.cost import memory
from bigolens.cost.amortisation import all_rows
from bigolens.cost.solution import Solution
from bigolens.cost.state import Guard
from bigolens.cost.symbols import Local

if TYPE_CHECKING:
    from bigolens.cost.recurrences import Recurrence


def by_taking(recurrence: Recurrence) -> Solution | None:
    """Each call takes an item out of a shared collection that nothing refills."""
    taken = [next((value for value in call.arguments.values() if value.is_taken), None) for call in recurrence.calls]
    sources = [value.parent for value in taken if value is not None and value.parent is not None]
    refilled = {collection.base for collection, _ in recurrence.scope.pushes}
    changing = refilled | {head.base for head in recurrence.heads.values()}
    if len(sources) < len(taken) or any(
        one.base in changing or one.base.born >= recurrence.scope.born for one in sources
    ):
        return None
    items = total(
        (one.parent and all_rows(recurrence.run, one.parent)) or memory.cells_of(recurrence.run, one) for one in sources
    )
    whole = memory.settled(recurrence.run, items).bound
    return Solution("consuming", whole, whole)


def by_reading_on(recurrence: Recurrence, candidates: Sequence[Guard]) -> Solution | None:
    """A parser: calls in loops that share a position in one sequence, which moves on before the first of them."""
    moved = recurrence.calls[0].moved
    for guard in candidates:
        heads = recurrence.progress.heads_in(guard.slack)
        if len(heads) == 1 and heads[0].subject in moved and guard.slack.coefficient(heads[0].local.size) < 0:
            whole = recurrence.progress.limit(guard.slack)
            if whole.sizes and not heads[0].next.constant:
                recurrence.position = heads[0].subject.name
                return Solution("consuming", whole, whole, is_proved=False)
    return None


def shares(recurrence: Recurrence, count: Local) -> Callable[[Local], Bound | None]:
    """A loop that makes a call, or moves the position, in each pass has no more passes than there are calls."""
    around = {size for call in recurrence.calls for loop in call.loops for size in (loop.trips or ZERO).sizes()}
    inner_loops = list(recurrence.scope.inner_loops)
    for inner in inner_loops:
        inner_loops += inner.scope.inner_loops
        around |= {inner.passes.size} if recurrence.position in inner.scope.assigned else set()
    return lambda local: count.bound if local.size in around else None
