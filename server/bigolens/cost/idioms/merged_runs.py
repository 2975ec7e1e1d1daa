"""A collection of runs, two of which are taken out and put back as one until one is left.

    def merge_all(items: list[int]):  # O(n log n), estimated
        runs = deque([item] for item in items)
        while len(runs) > 1:
            runs.append(runs.popleft() + runs.popleft())

Estimates that a run is as long as its two parts. Each item is then merged log n times if the runs wait their turn in
a queue or heap, and n times if the newest is taken again at once.
Near misses: a run that is put back shorter or unchanged, items that are numbers.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import Bound, Measure, total
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.domain.symbols import Local
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve.amortisation import Totals
from bigolens.library import COLLECTIONS


def add_up(totals: Totals) -> bool:
    """Give the lengths of the runs that a draining loop takes their ceiling and their total, if it merges them."""
    run, scope = totals.run, totals.scope
    for queue, merged in scope.activity.pushes:
        length = scope.carried.get((queue, Measure.SIZE))
        if length is None or merged.kind not in COLLECTIONS or not _leaves_one_fewer(scope, length):
            continue
        if len(parts := _parts(run, scope, queue, merged)) < 2:
            continue
        runs = length.entry.bound()
        items = runs * _longest_at_first(run, scope, queue)
        run.estimate(Doubt(Reason.MERGED_RUNS, queue.name))
        for part in parts:
            part.ceiling = items
            totals.assume(part, items * (runs if _takes_newest(run, scope, queue, part) else runs.log()))
        return True
    return False


def _leaves_one_fewer(scope: Scope, length: Carried) -> bool:
    """Two runs are removed, or a position that the loop compares with the length passes them."""
    following = {one.local.size: one.next for one in scope.carried.values()}
    waiting = (guard.slack for guard in scope.flow.guards if guard.slack.coefficient(length.local.size) == 1)
    return any((slack.substitute(following) - slack).constant == -1 for slack in waiting)


def _parts(run: Run, scope: Scope, queue: Value, merged: Value) -> list[Local]:
    """The lengths of the queue's items that the new one's length comes from."""
    rows = {
        size: local
        for size, local in run.symbols.locals.items()
        if local.born >= scope.born and local.meaning is None and local.row and local.row.parent is queue
    }
    sizes = run.symbols.widened(measures.peak(run, merged), scope.born, rows).sizes if len(rows) > 1 else set()
    return [local for size, local in rows.items() if size in sizes]


def _longest_at_first(run: Run, scope: Scope, queue: Value) -> Bound:
    held = [elements.element(run, queue)]
    for one in held:
        held += [member for member in one.members if member not in held and member.born < scope.born]
    return total(measures.first_size(run, one).bound() for one in held if one.role in (Role.NEW, Role.INPUT))


def _takes_newest(run: Run, scope: Scope, queue: Value, part: Local) -> bool:
    uses = (run.summary.operations.get(node) for node in ir.walk([scope.node]))
    # Where a queue's `pop` gives nothing back, the item was read from its front.
    is_stack = queue.kind == "list" or (queue.kind == "deque" and part.row is not None and part.row.is_taken)
    return is_stack and any(use and use.name == "pop" for use in uses)
