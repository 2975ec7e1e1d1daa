"""Worklists: loops that run until a collection is empty while they also add to it, once for each state."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound, Measure, Size, of, total
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.solve import marking
from bigolens.cost.solve.amortisation import Totals
from bigolens.library import COLLECTIONS, HASHED, MAYBE_COLLECTIONS


class Worklist(NamedTuple):
    queue: Value
    family: set[Value]
    """The queue, and the lists that take its place."""
    states: Bound
    is_proved: bool
    mark: Value | None = None
    is_guessed: bool = False
    """Nothing says what the states are, so the loop's own guess stands for them."""


def find(run: Run, scope: Scope, guess: Bound) -> Worklist | None:
    for queue in _possible_queues(scope):
        family = _family(scope, queue)
        added = [push.value for push in scope.activity.pushes if push.collection.base in family]
        if not added and queue.role is not Role.HEAD:
            continue
        found = _by_states(run, scope, queue, family, added)
        is_filtered = any(value.parent is not None and value.parent.base is queue.base for value in added)
        if found is None and not is_filtered and isinstance(scope.node, ir.Loop) and (added or scope.inner_loops):
            return Worklist(queue, family, run.invariant(guess, Meaning.GUESS).bound, is_proved=False, is_guessed=True)
        return found
    return None


def find_under_limit(run: Run, scope: Scope) -> Worklist | None:
    """A search that also stops at some depth still expands each state once, if a mark is set once for each."""
    marks = [mark for mark in marking.lasting_marks(scope) if mark not in scope.activity.ordered]
    if not marks or not scope.inner_loops or not isinstance(scope.node, ir.Loop):
        return None
    marked = of(Size(Measure.GUESS, f"len({marks[0].name})"))
    found = find(run, scope, marked)
    if found is None or marks[0] in found.family:
        return None
    return found if found.mark else found._replace(states=marked, is_proved=False, is_guessed=True)


def _possible_queues(scope: Scope) -> list[Value]:
    """The collections whose length a condition tests, and in a loop without one, those that it empties."""
    guarded = {size for guard in scope.flow.guards if guard.is_stated for size in guard.slack.sizes()}
    lengths = [one for one in scope.carried.values() if one.measure is Measure.SIZE and one.local.exact is None]
    tested = [one.subject for one in lengths if one.local.size in guarded]
    if isinstance(scope.node, ir.Loop) and not isinstance(scope.node.test, ir.Const | None):
        return tested
    return tested + [
        one.subject for one in lengths if one.local.size not in guarded and _is_emptied(scope, one.subject)
    ]


def _is_emptied(scope: Scope, queue: Value) -> bool:
    is_replaced = queue.role is Role.HEAD and queue.kind in ("list", "deque")
    return is_replaced or (queue.kind not in HASHED and scope.activity.removes_from(queue.base))


def _family(scope: Scope, queue: Value) -> set[Value]:
    family = {queue.base, *(member.base for member in queue.members)}
    # The next level may be gathered in another list first.
    levels = [push.value.parent for push in scope.activity.pushes if push.collection.base in family]
    return family | {level for level in levels if level and level.role is Role.NEW and level.born >= scope.born}


def _by_states(run: Run, scope: Scope, queue: Value, family: set[Value], added: list[Value]) -> Worklist | None:
    marks = [mark for mark in marking.lasting_marks(scope) if mark not in family]
    seeds = run.symbols.bound(scope.carried[queue, Measure.SIZE].entry)
    parts = [part for value in added for part in value.items or (value,)]
    states = marking.reachable_states(run, scope, family, marks, set(parts))
    if any(value.is_taken and value.parent in family for value in added) and _is_queue(scope, queue):
        # An item that is put back may wait for all the others.
        waiting = seeds if states is None else states + seeds
        return Worklist(queue, family, waiting * waiting, is_proved=False)
    if marks and states is not None:
        # An entry that is compared by size may be improved many times, unless a heap takes the best state first.
        set_once = next((mark for mark in marks if mark not in scope.activity.ordered), None)
        return Worklist(queue, family, states + seeds, set_once is not None or _is_heap(run, queue), set_once)
    if any(_descends(part, family) for part in parts):
        roots = _roots(run, scope, queue)
        nodes = total(measures.extent(run, root).bound() for root in roots)
        return Worklist(queue, family, nodes + seeds, is_proved=bool(roots))
    if states is None:
        return None
    # A node that is queued along with its parent needs no mark.
    return Worklist(queue, family, states + seeds, is_proved=any(len(value.items or ()) > 1 for value in added))


def _is_queue(scope: Scope, queue: Value) -> bool:
    """A stack or a heap gives an item that was put back at once, so something else must change in between."""
    return queue.kind == "deque" and not scope.activity.ordered


def _is_heap(run: Run, queue: Value) -> bool:
    return queue.kind == "heap" or any(use.name == "heap_pop" for use in run.summary.operations.values())


def _descends(value: Value, family: Set[Value]) -> bool:
    """Whether a value is reached through a field, or an element, of something taken from the worklist."""
    if value.role in (Role.JOIN, Role.HEAD):
        return any(member.role is not Role.HEAD and _descends(member, family) for member in value.members)
    parent = value.parent
    if parent is None or (parent.base in family and parent.role is not Role.VIEW):
        return False
    if not value.is_field and parent.kind not in MAYBE_COLLECTIONS:
        return False
    while parent.parent is not None and parent.index is None:
        if parent.parent.base in family:
            return value.kind != "number"
        parent = parent.parent
    return parent.role is Role.HEAD and value.is_field


def _roots(run: Run, scope: Scope, queue: Value) -> list[Value]:
    """The linked structures from before the loop that the queue, or a variable, starts with."""
    starts = [elements.element(run, queue), *(head.members[0] for head in scope.heads.values() if head is not queue)]
    roots = [root for start in starts for root in _older_values(start, scope.born, set())]
    return [root for root in roots if root.kind not in COLLECTIONS or root.role is Role.INPUT]


def _older_values(value: Value, born: int, seen: set[Value]) -> list[Value]:
    if value in seen or value.literal is not None or value.kind in ("number", "string", "truth"):
        return []
    seen.add(value)
    if value.role is Role.VIEW and value.born >= born:
        return []
    if value.born < born and value.role is not Role.ANY and value.items is None:
        return [value]
    return [older for inner in value.items or value.members for older in _older_values(inner, born, seen)]


def share_states(totals: Totals, worklist: Worklist, passes: Local) -> None:
    """Each state is queued and expanded once, which gives totals to the queue's length and to the rows."""
    run, scope = totals.run, totals.scope
    passes.mark, passes.meaning = worklist.mark, Meaning.NODES
    waiting = scope.carried[worklist.queue, Measure.SIZE]
    pushed = {size for size in run.symbols.exactly(waiting.next).sizes() if waiting.next.coefficient(size) > 0}
    has_marks = any(mark not in worklist.family for mark in marking.lasting_marks(scope))

    def known_total(local: Local) -> Bound | None:
        if local is waiting.local or (local.slacks and local.size in pushed and not has_marks):
            return passes.bound
        return marking.total_of_rows(run, local, worklist.family, passes)

    totals.by_traversal = known_total
    if worklist.queue.kind != "heap":
        _charge_queue_in_every_pass(run, scope, waiting, passes)
        waiting.local.meaning, waiting.local.ceiling = Meaning.GEOMETRIC, worklist.states
        _cap_at_states(run, worklist)


def _charge_queue_in_every_pass(run: Run, scope: Scope, waiting: Carried, passes: Local) -> None:
    """The queue's lengths add up to the states only where each pass takes a whole level."""
    outcomes = run.symbols.outcomes(waiting.next, scope.born)
    if outcomes and all(after.coefficient(waiting.local.size) > 0 for after in outcomes):
        for charge in scope.charges:
            work = charge.steps[-1]
            if charge.operand is waiting.subject and charge.bound is work.factor and work.rule != "extend":
                charge.bound = charge.bound.substitute(lambda _: passes.bound)


def _cap_at_states(run: Run, worklist: Worklist) -> None:
    queue, family = worklist.queue, worklist.family
    for collection in (queue, *family, *queue.members, *filter(None, [worklist.mark])):
        if collection.sizes_seen and (collection in family or collection.kind in ("set", "map")):
            run.heap.capacity[collection] = worklist.states
