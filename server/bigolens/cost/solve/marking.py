"""Marks: collections, such as a visited set, that let work be done once for each state that can be reached."""

from __future__ import annotations

from collections.abc import Sequence, Set
from itertools import combinations

from bigolens.bounds.algebra import Bound, total
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Lookup, Scope, Tested, Write
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.solve import conditions
from bigolens.library import HASHED, MAPS


def tested_and_written(scope: Scope) -> list[Value]:
    """Those of the collections from before the scope that may be marks."""
    return [mark for mark in scope.activity.writes if mark.born < scope.born and mark in scope.activity.tested]


def lasting_marks(scope: Scope) -> list[Value]:
    """The marks that are never taken back."""
    return [mark for mark in tested_and_written(scope) if not is_undone(mark, scope.activity.writes[mark])]


def is_undone(mark: Value, writes: list[Write]) -> bool:
    if any(write.removes for write in writes):
        return True
    return swaps_entries(mark, writes) or any(_takes_back(mark, *pair) for pair in combinations(writes[:12], 2))


def swaps_entries(table: Value, writes: list[Write]) -> bool:
    return sum(conditions.is_entry_of(table, write.value) for write in writes) > 1


def _takes_back(mark: Value, first: Write, later: Write) -> bool:
    """Whether a write after a recursive call restores what a write on the way to that call changed."""
    if later.calls_before == first.calls_before or later.branches[: len(first.branches)] != first.branches:
        return False
    if later.value is None or conditions.is_entry_of(mark, later.value):
        return True
    if _stops_next_visit(mark, later.value, later.way_to_call):
        return False
    if later.value.literal is None or first.value is None:
        return False
    after = later.value.literal.value
    if first.value.literal is None:
        return not after or after == -1 or isinstance(after, str)
    before = first.value.literal.value
    # Colours move on from grey to black; only a return to the blank value is an undo.
    return after != before and not (type(after) is int and type(before) is int and after > before > 0)


def _stops_next_visit(mark: Value, entry: Value, way: Sequence[Tested]) -> bool:
    """Whether the way to a call is barred by this entry, or by any entry where a map is only asked for its keys."""
    if not any(conditions.reads_entry(tested.condition, mark) for tested in way):
        leaves = (leaf for tested in way for leaf in conditions.leaves(tested.condition))
        return mark.kind in MAPS and any(leaf.kind == "truth" and leaf.role is Role.NEW for leaf in leaves)
    written = conditions.literal_of(entry)
    return written is not None and bars_way(mark, written.value, way)


def bars_way(mark: Value, entry: conditions.Literal, way: Sequence[Tested]) -> bool:
    return any(conditions.outcome_with(tested.condition, mark, entry) is (not tested.holds) for tested in way)


def note_graphs(run: Run, scope: Scope) -> None:
    """Rows whose elements index an array of marks are adjacency lists."""
    for mark in lasting_marks(scope):
        if mark.kind not in HASHED and scope.activity.writes[mark][0].value:
            for key in scope.activity.tested[mark]:
                if key.step is None and key.parent is not None and key.parent.parent is not None:
                    run.heap.note_graph(key.parent.parent)


def reachable_states(
    run: Run, scope: Scope, sources: Set[Value], marks: list[Value], keys: Set[Value] = frozenset()
) -> Bound | None:
    """How many places can be named by `keys`, or by values computed from `sources`, going by what they subscript."""
    used = [one.collection for one in scope.activity.lookups if _names_a_place(one, sources, keys)]
    tables = [one for one in used if one.base in marks and one.kind not in HASHED and one.kind != "string"]
    chosen = [one for one in tables if not _is_fixed(run, one.base)] or _read_only(run, scope, used) or tables
    return total(measures.cells_of(run, one) for one in chosen if one.base is chosen[0].base) if chosen else None


def _names_a_place(lookup: Lookup, sources: Set[Value], keys: Set[Value]) -> bool:
    collection, key = lookup
    is_within_row = collection.parent is not None and (key.base is collection.base or collection.kind in HASHED)
    return (not key.origins.isdisjoint(sources) or key in keys) and not is_within_row


def _read_only(run: Run, scope: Scope, collections: list[Value]) -> list[Value]:
    unchanged = [one for one in collections if one.base not in scope.activity.writes and one.base.born < scope.born]
    return [one for one in unchanged if not _is_fixed(run, one)]


def _is_fixed(run: Run, collection: Value) -> bool:
    return collection.role in (Role.NEW, Role.CONSTANT) and measures.peak(run, collection).is_constant


def total_of_rows(run: Run, local: Local, sources: Set[Value], states: Local) -> Bound | None:
    """Each state is expanded once, so the rows that are reached from `sources` add up to the edges."""
    row = local.row if local.meaning not in (Meaning.ELEMENT, Meaning.NODES) else None
    if row is None or row.parent is None or row.origins.isdisjoint(sources):
        return None
    if row.index is None:
        return states.bound if states.meaning is Meaning.NODES else None
    edges = elements.all_rows(run, row.parent)
    if edges is None:
        return None
    run.heap.note_graph(row.base)
    shared = run.symbols.new(states.born, edges)
    shared.mark = states.mark
    return shared.bound
