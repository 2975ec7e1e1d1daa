"""The contents of collections. One value stands for all the elements, and each read gives a view of that one."""

from __future__ import annotations

from collections.abc import Sequence

from bigolens.bounds.algebra import Bound, Measure, Size, of, total
from bigolens.bounds.exact import UNITY, ZERO, constant
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.domain import measures, variables
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import STAND_INS, Role, Value, combined, either, named
from bigolens.library import MAPS, TEXTS


def element(run: Run, collection: Value, keys: bool = False) -> Value:
    """The value that stands for every element, or every key."""
    found = collection.keys if keys else collection.element
    if found is not None:
        return found
    members = collection.members
    if members and (collection.role in STAND_INS or collection.role is Role.VIEW):
        return element(run, members[0], keys)
    found = combined(Role.ANY, collection.born, [])
    if keys:
        collection.keys = found
    else:
        collection.element = found
    for member in members:
        if member.literal is None:
            include(found, element(run, member, keys))
    if collection.path is not None:
        include(found, named(collection.path.root, (*collection.path.steps, "key" if keys else ELEMENT)))
    _give_type(run, found, collection, keys)
    return found


def _give_type(run: Run, summary: Value, collection: Value, keys: bool) -> None:
    if collection.kind in TEXTS:
        summary.kind, summary.members, summary.size, summary.number = "character", [], UNITY, UNITY
    elif collection.declared is not None and (arguments := collection.declared.written.args):
        written = arguments[1] if collection.kind in MAPS and not keys and len(arguments) > 1 else arguments[0]
        for typed in (summary, *summary.members):
            variables.apply_type(run, typed, written, collection.declared.home)


def include(summary: Value, value: Value) -> None:
    """Make `summary` stand for one more value."""
    if value is not summary and isinstance(summary.members, list) and value not in summary.members[-8:]:
        summary.members.append(value)
        if not value.is_null:
            summary.take_type_of(value)
        if summary.element is not None and value.element is not None:
            include(summary.element, value.element)


def may_hold(run: Run, collection: Value, value: Value) -> None:
    include(element(run, collection), value)


def may_hold_items_of(run: Run, collection: Value, source: Value) -> None:
    include(element(run, collection), element(run, source))


def view(run: Run, collection: Value, index: Value | None = None, keys: bool = False) -> Value:
    """One element. Reading the same place again gives the same value."""
    place: object = index.literal.value if index is not None and index.literal is not None else index
    # A later line of an open loop may change a list, so only a tuple's positions hold there.
    is_fixed = collection.kind == "tuple" or collection.born >= run.scope.born
    if collection.items is not None and isinstance(place, int) and is_fixed and not keys:
        return item(run, collection, place)
    if index is not None and collection.views and place in collection.views:
        return collection.views[place]
    born = max(collection.born, index.born) if index else run.clock
    value = view_of(element(run, collection, keys), collection, born)
    value.step = index
    if index is not None:
        value.origins |= index.origins
        collection.views = collection.views or {}
        collection.views[place] = value
    if collection.role in LOCAL_ROLES and (index is None or collection.kind == "list"):
        value.origins |= {collection.base}
    return value


LOCAL_ROLES = frozenset((Role.NEW, Role.HEAD, Role.JOIN))
"""The roles of collections that the function may have made itself."""


def iterated(run: Run, collection: Value) -> Value:
    """One element, or of a map one key."""
    return view(run, collection, keys=collection.kind in MAPS)


def entry(run: Run, mapping: Value, index: Value | None = None) -> Value:
    """One key with its value."""
    return tuple_of(run, [view(run, mapping, keys=True), view(run, mapping, index)])


def view_of(summary: Value, parent: Value, born: int) -> Value:
    value = Value(Role.VIEW, born)
    value.members = (summary,)
    value.take_type_of(summary)
    value.parent, value.origins = parent, parent.origins
    value.is_unit_size, value.is_from_input = True, parent.is_from_input
    return value


def item(run: Run, record: Value, position: int, seen: set[Value] | None = None) -> Value:
    """One position of a tuple."""
    if record.items is not None and -len(record.items) <= position < len(record.items):
        return record.items[position]
    if record.role is Role.JOIN and all(member.items for member in record.members):
        return either([item(run, member, position) for member in record.members], record.born, record.fork)
    seen = set() if seen is None else seen
    if sources := _tuples_behind(record, seen):
        options = [item(run, one, position, seen) for one in sources]
        return view_of(combined(Role.ANY, record.born, options), record, run.clock)
    value, declared = view(run, record), record.declared
    if record.kind == "tuple" and declared is not None and position < len(declared.written.args):
        value.kind = value.declared = value.cls = None
        variables.apply_type(run, value, declared.written.args[position], declared.home)
    return value


def _tuples_behind(value: Value, seen: set[Value]) -> list[Value]:
    if value in seen:
        return []
    seen.add(value)
    if value.items is not None:
        return [value]
    return [found for member in value.members for found in _tuples_behind(member, seen)]


def tuple_of(run: Run, items: Sequence[Value], kind: str = "tuple") -> Value:
    """A collection that is written out."""
    value = run.new(kind)
    value.size = constant(len(items))
    value.element = run.any_of(*items[:16])
    value.items = items if kind == "tuple" else None
    value.origins = value.element.origins if len(items) <= (8 if kind == "tuple" else 4) else frozenset()
    return value


def pool_of(collection: Value) -> Value:
    if collection.pool is None:
        collection.pool = Value(Role.NEW, collection.born, "list")
        collection.pool.size = ZERO
    return collection.pool


def cache_of(function: Value) -> Value:
    if function.pool is None:
        function.pool = Value(Role.NEW, function.born if function.closure is not None else 0, "map")
    return function.pool


def all_rows(run: Run, collection: Value, is_keyed: bool = False) -> Bound | None:
    """The number of items in all the rows of a collection, where that is known."""
    if collection.role is Role.HEAD and collection.kind == "list" and collection.base.role is Role.NEW:
        return None  # A later pass may have put other rows in its place.
    while collection.role in STAND_INS:
        collection = collection.members[0]
    if collection.role is Role.JOIN and collection.pool is None:
        options = [all_rows(run, one, is_keyed) for one in collection.members if one.role is not Role.NEW or one.pool]
        if options and None not in options:
            return total(filter(None, options))
    added = measures.pool_size(run, collection).bound()
    if collection.path is not None and collection.role is Role.INPUT:
        if collection.kind in MAPS or (is_keyed and collection.kind is None):
            run.heap.maps.add(collection.path)
        return of(Size(Measure.CELLS, *collection.path)) + added
    rows = [element(run, collection)]
    for row in rows:
        rows += [member for member in row.members if member not in rows]
    has_uncounted_rows = any(row.role is Role.INPUT or (row.role is Role.NEW and row.pool is not None) for row in rows)
    return None if collection.pool is None or has_uncounted_rows else added
