"""Worklists and marked recursion: work that is done once for each state that can be reached."""

from __future__ import annotations

from collections.abc import Callable, Set
from itertools import combinations
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound, total
from bigolens.cost import memory
from bigolens.cost.amortisation import all_rows
from bigolens.cost.state import Run, Scope, Write
from bigolens.cost.symbols import Local
from bigolens.cost.values import SIZE, Value
from bigolens.library import COLLECTIONS, HASHED


class Worklist(NamedTuple):
    queue: Value
    family: set[Value]
    """The queue, and the lists that take its place."""
    states: Bound
    mark: Value | None
    is_proved: bool
    is_guessed: bool = False


def lasting_marks(scope: Scope) -> list[Value]:
    """The collections that a scope both tests and writes, and never takes a write back from."""
    return [
        mark
        for mark, writes in scope.writes.items()
        if mark.born < scope.born and mark in scope.tested and not is_undone(mark, writes)
    ]


def note_graphs(run: Run, scope: Scope) -> None:
    """Rows whose elements index a mark are adjacency lists."""
    for mark in lasting_marks(scope):
        for key in scope.tested[mark]:
            rows = key.parent.parent if key.parent is not None and key.step is None else None
            if rows is not None and rows.path is not None and mark.kind not in HASHED and scope.writes[mark][0].value:
                run.graphs.add(rows.path)


def marks_what_it_tests(scope: Scope, mark: Value, parameters: Set[Value], arguments: Set[Value]) -> bool:
    """Whether a recursion writes the very place that it, or its caller, looked at first."""

    def is_same(tested: Value, written: Value | None) -> bool:
        if written is None or tested is written or tested.kind in ("tuple", "string", "list"):
            return True
        if written in parameters and (tested in arguments or tested.role == "view"):
            return True
        if tested in parameters and written in arguments:
            return True
        if tested.number is None or written.number is None:
            return tested.role == written.role == "view"
        if tested.role == written.role == "new" and len(written.origins & parameters) > 1:
            # Several parameters packed into one key.
            return True
        passed = [argument.number for argument in arguments]
        return tested.number == written.number or (written in parameters and tested.number in passed)

    return any(is_same(tested, write.key) for tested in scope.tested[mark] for write in scope.writes[mark])


def is_undone(mark: Value, writes: list[Write]) -> bool:
    if any(write.removes for write in writes):
        return True
    return swaps_entries(mark, writes) or any(_takes_back(mark, *pair) for pair in combinations(writes[:12], 2))


def swaps_entries(table: Value, writes: list[Write]) -> bool:
    return sum(_is_entry_of(table, write.value) for write in writes) > 1


def _is_entry_of(table: Value, value: Value | None) -> bool:
    return value is not None and value.role == "view" and value.base is table


def _takes_back(mark: Value, first: Write, later: Write) -> bool:
    """Whether a write after a recursive call restores what a write on the way to that call changed."""
    if later.calls_before == first.calls_before or later.branches[: len(first.branches)] != first.branches:
        return False
    if later.value is None or _is_entry_of(mark, later.value):
        return True
    if later.value.literal is None or first.value is None:
        return False
    after = later.value.literal.value
    if first.value.literal is None:
        return not after or after == -1 or isinstance(after, str)
    before = first.value.literal.value
    # Colours move on from grey to black; only a return to the blank value is an undo.
    return after != before and not (type(after) is int and type(before) is int and after > before > 0)


def reachable_states(
    run: Run, scope: Scope, sources: Set[Value], marks: list[Value], keys: Set[Value] = frozenset()
) -> Bound | None:
    """How many places can be named by values computed from `sources`, going by what they subscript."""
    used = [
        collection
        for collection, key in scope.lookups
        if (key.origins & sources or key in keys)
        and not (collection.parent is not None and (key.base is collection.base or collection.kind in HASHED))
    ]
    tables = [one for one in used if one.base in marks and one.kind not in HASHED and one.kind != "string"]
    others = [one for one in used if one.base not in scope.writes and one.base.born < scope.born]
    chosen = [one for one in tables if not _is_fixed(run, one.base)] or [
        one for one in others if not _is_fixed(run, one)
    ]
    chosen = chosen or tables
    return total(memory.cells_of(run, one) for one in chosen if one.base is chosen[0].base) if chosen else None


def _is_fixed(run: Run, collection: Value) -> bool:
    return collection.role in ("new", "constant") and memory.peak(run, collection).is_constant


def find_worklist(run: Run, scope: Scope, guess: Bound) -> Worklist | None:
    """A loop that runs until a collection is empty while it also adds to it. `guess` stands in for unknown states."""
    in_guards = {size for guard in scope.guards if guard.strength != "index" for size in guard.slack.sizes()}
    for carried in sorted(scope.carried.values(), key=lambda one: one.local.size not in in_guards):
        queue = carried.subject
        is_drained = any(write.removes for write in scope.writes.get(queue.base, ())) and queue.kind not in HASHED
        is_replaced = queue.role == "head" and queue.kind in ("list", "deque")
        if carried.measure != SIZE or carried.local.exact is not None:
            continue
        if carried.local.size not in in_guards and not ((is_drained or is_replaced) and not _has_condition(scope)):
            continue
        family = {queue.base, *(member.base for member in queue.members)}
        # The next level may be gathered in another list first.
        batches = [value.parent for collection, value in scope.pushes if collection.base in family]
        family |= {batch for batch in batches if batch and batch.role == "new" and batch.born >= scope.born}
        added = [value for collection, value in scope.pushes if collection.base in family]
        if added or queue.role == "head":
            found = _worklist(run, scope, queue, family, added)
            is_sifted = any(value.parent is not None and value.parent.base is queue.base for value in added)
            if (
                found is not None
                or is_sifted
                or not isinstance(scope.node, ir.Loop)
                or not (added or scope.inner_loops)
            ):
                return found
            return Worklist(queue, family, memory.settled(run, guess, "guess").bound, None, False, True)
    return None


def _has_condition(scope: Scope) -> bool:
    return isinstance(scope.node, ir.Loop) and not isinstance(scope.node.test, ir.Const | None)


def _seeds(value: Value, born: int, seen: set[Value]) -> list[Value]:
    """The linked structures from before a loop that a worklist, or a variable, starts with."""
    if value in seen or value.literal is not None or value.kind in ("number", "string", "truth"):
        return []
    seen.add(value)
    if value.role == "view" and value.born >= born:
        return []
    if value.born < born and value.role != "any" and value.items is None:
        return [value]
    return [seed for inner in value.items or value.members for seed in _seeds(inner, born, seen)]


def _worklist(run: Run, scope: Scope, queue: Value, family: set[Value], added: list[Value]) -> Worklist | None:
    marks = [mark for mark in lasting_marks(scope) if mark not in family]
    seeds = run.symbols.bound(scope.carried[queue, SIZE].entry)
    parts = [part for value in added for part in value.items or (value,)]
    states = reachable_states(run, scope, family, marks, set(parts))
    descends = [part for part in parts if _descends(part, family)]
    if marks and states is not None:
        once = [mark for mark in marks if mark not in scope.relaxed]
        # Only a heap takes states in an order that settles each the first time.
        is_ordered = queue.kind == "heap" or any(name == "heap_pop" for name, _ in run.summary.operations.values())
        return Worklist(queue, family, states + seeds, once[0] if once else None, bool(once) or is_ordered)
    if descends:
        starts = [memory.element(run, queue), *(head.members[0] for head in scope.heads.values() if head is not queue)]
        roots = [seed for start in starts for seed in _seeds(start, scope.born, set())]
        roots = [root for root in roots if root.kind not in COLLECTIONS or root.role == "input"]
        nodes = total(memory.extent(run, root).bound() for root in roots)
        return Worklist(queue, family, nodes + seeds, None, bool(roots))
    if states is None:
        return None
    return Worklist(
        queue, family, states + seeds, None, any(len(value.items or ()) > 1 for value in added) and not marks
    )


def _descends(value: Value, family: Set[Value]) -> bool:
    """Whether a value is reached through a field, or an element, of something taken from the worklist."""
    if value.role in ("join", "head"):
        return any(member.role != "head" and _descends(member, family) for member in value.members)
    parent = value.parent
    if parent is None or (parent.base in family and parent.role != "view"):
        return False
    if isinstance(value.step, str) or parent.kind in (*COLLECTIONS, None):
        while parent.parent is not None and not isinstance(parent.step, Value):
            if parent.parent.base in family:
                return value.kind != "number"
            parent = parent.parent
        return parent.role == "head" and isinstance(value.step, str)
    return False


def row_totals(run: Run, sources: Set[Value], states: Local) -> Callable[[Local], Bound | None]:
    """Each state is expanded once, so the rows of all states add up to the edges."""

    def total_of(local: Local) -> Bound | None:
        row = local.row
        if row is None or row.parent is None or local.role in ("element", "nodes") or not row.origins & sources:
            return None
        if not isinstance(row.step, Value):
            return states.bound if states.role == "nodes" else None
        edges = all_rows(run, row.parent)
        if edges is None:
            return None
        if row.base.path is not None:
            run.graphs.add(row.base.path)
        shared = run.symbols.new(states.born, edges)
        shared.mark = states.mark
        return shared.bound

    return total_of
