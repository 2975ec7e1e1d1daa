"""Reading and changing values: variables, measures, elements and growth."""

from __future__ import annotations

from collections.abc import Sequence

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Size, total
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant, symbol
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.state import Carried, Run, Scope
from bigolens.cost.symbols import SETTLED, Ceiling, Local
from bigolens.cost.values import EXTENT, NUMBER, SIZE, Cell, Value
from bigolens.library import COLLECTIONS, FIXED_LENGTH, MAPS, library_for

_LONGEST_PATH = 4
LARGEST_ALPHABET = 512
"""A fixed table is a constant up to this length; a longer one is room for an input."""


def read(run: Run, cell: Cell, scope: Scope | None = None) -> Value:
    scope = scope or run.scope
    value: Value | None = scope.state.get(cell)
    if value is not None:
        return value
    if scope.parent is None or cell.born >= scope.born:
        if cell.initial is None:
            cell.initial = cell.make() if cell.make else named(cell.name)
        return cell.initial
    if (value := scope.heads.get(cell)) is not None:
        return value
    entry = read(run, cell, scope.parent)
    if entry.target is None and (
        cell.name in scope.assigned or (cell.is_field and entry.kind == "number" and entry.role != "constant")
    ):
        scope.heads[cell] = head(scope, entry)
        return scope.heads[cell]
    return entry


def settled(run: Run, ceiling: Ceiling, role: str = "") -> Local:
    return run.symbols.new(SETTLED, ceiling, role)


def is_set(run: Run, cell: Cell) -> bool:
    scope: Scope | None = run.scope
    while scope is not None and cell not in scope.state:
        scope = scope.parent
    return scope is not None or cell.initial is not None or cell.is_field


def head(scope: Scope, entry: Value) -> Value:
    value = among("head", scope.born, [entry])
    value.scope = scope
    value.is_piece = entry.is_piece
    return value


def named(root: str, path: tuple[str, ...] = (), born: int = 0) -> Value:
    value = Value("input", born)
    value.path = (root, path[:_LONGEST_PATH])
    value.name = ".".join((root, *path))
    return value


def among(role: str, born: int, members: list[Value]) -> Value:
    value = Value(role, born)
    value.members = members
    for member in members:
        if member.literal is None or member.literal.value is not None:
            value.take_type_of(member)
        if member.origins:
            value.origins |= member.origins
    if members:
        value.name = members[0].name
    return value


def apply_type(run: Run, value: Value, written: ir.Type | None, home: ir.Module | None) -> Value:
    if written is None or home is None or (value.kind is not None and value.type is not None):
        return value
    kind, cls = run.summaries.meaning_of_type(home, written)
    if cls is not None:
        value.cls = value.cls or cls
    if kind is not None and (value.kind is None or value.kind_is_guess):
        value.kind, value.kind_is_guess = kind, written.name in library_for(home.language).loose_types
    if kind is not None:
        value.type, value.type_home = written, home
    return value


def number(run: Run, value: Value) -> Poly:
    if value.number is None:
        value.number = _first_measure(run, value, NUMBER)
    return value.number


def extent(run: Run, value: Value) -> Poly:
    if value.extent is None:
        parent = value.parent
        holder = parent.base if parent is not None and parent.role == "head" else parent
        is_gathered = holder is not None and holder.role == "new" and holder.kind in COLLECTIONS
        if parent is not None and parent.name != ir.THIS and not is_gathered:
            value.extent = extent(run, parent) - UNITY
        elif value.literal is not None:
            value.extent = ZERO
        elif value.role == "new":
            value.extent = settled(run, lambda: _linked_nodes(run)).poly
        else:
            value.extent = _first_measure(run, value, EXTENT)
    return value.extent


def size(run: Run, value: Value, scope: Scope | None = None) -> Poly:
    scope = scope or run.scope
    if value.role == "alias" and value.size is None:
        return size(run, value.members[0], scope)
    current: Poly | None = scope.state.get(value)
    if current is not None:
        return current
    if scope.parent is None or value.born >= scope.born or value.role == "constant":
        return first_size(run, value)
    carried = scope.carried.get((value, SIZE))
    if carried is None:
        entry = size(run, value, scope.parent)
        if scope.is_closed or (value.kind in FIXED_LENGTH and value.kind not in run.frame.library.mutable):
            return entry
        carried = _carry(run, scope, value, SIZE, entry)
    return carried.local.poly


def first_size(run: Run, value: Value) -> Poly:
    if value.size is None:
        value.size = _first_measure(run, value, SIZE)
    return value.size


def measure(run: Run, value: Value, which: str, scope: Scope | None = None) -> Poly:
    return size(run, value, scope) if which == SIZE else number(run, value) if which == NUMBER else extent(run, value)


def peak(run: Run, value: Value) -> Bound:
    """The most that a collection ever holds."""
    if value.capacity is not None:
        return value.capacity
    most = total(map(run.symbols.bound, (first_size(run, value), *(value.sizes_seen or ()))))
    if (keys := distinct_keys(run, value)) is None:
        return most
    distinct = first_size(run, value).bound() + keys
    return settled(run, lambda: min(map(run.symbols.resolve, (most, distinct)), key=lambda one: one.growth)).bound


def distinct_keys(run: Run, collection: Value) -> Bound | None:
    """How many different keys have been added to a set or map, where that is known of each addition."""
    choices = [_choices(run, key) for key in collection.added_keys]
    return total(filter(None, choices)) if choices and None not in choices else None


def _choices(run: Run, key: Value | None) -> Bound | None:
    """How many different values a key can be, if it is a constant, an item of an input, a position or a remainder."""
    if key is None or key.literal is not None:
        return None if key is None else ONE
    if key.role == "view" and key.parent is not None and not isinstance(key.step, str):
        is_fixed = key.base.role == "input" and key.base.born == 0 and not key.base.sizes_seen
        is_fixed = is_fixed and all(member.role == "input" for member in key.members[0].members)
        return cells_of(run, key.parent) if is_fixed else None
    position = run.symbols.exactly(key.number) if key.kind == "number" and key.number is not None else ZERO
    moving = run.symbols.within(position)
    if len(moving) == 1 and moving[0].role == "remainder" and position == moving[0].poly:
        modulus = run.symbols.limit(moving[0])
        is_vast = isinstance(modulus, Poly) and (modulus.constant or 0) > LARGEST_ALPHABET
        return None if is_vast else run.symbols.ceiling(moving[0])
    return position.magnitude() if moving and all(local.role == "index" for local in moving) else None


def length(run: Run, value: Value) -> Poly:
    return metered(run, size(run, value))


def metered(run: Run, current: Poly) -> Poly:
    """An amount that is paid for. In a branch of a loop, it may be paid off by resetting it there."""
    if run.scope.parent is None or not run.symbols.within(current):
        return current
    local = run.local(current)
    local.read_in = run.branches[run.scope.branch_depth :] or [run.scope.tail]
    return local.poly


def _first_measure(run: Run, value: Value, which: str) -> Poly:
    members = value.members
    if value.role == "head" and value.scope is not None and not value.scope.is_closed:
        entry = measure(run, members[0], which, value.scope.parent)
        return _carry(run, value.scope, value, which, entry).local.poly
    if value.kind == "character" and value.role == "view" and which == SIZE:
        return UNITY
    if value.role == "join":
        options = [first_size(run, one) if which == SIZE else measure(run, one, which) for one in members]
        return run.symbols.one_of(value.born, options, "branch", value.fork)
    if value.path is not None and value.role != "any":
        return symbol(Size(which, *value.path))
    if value.role == "new" or (not members and value.role != "any"):
        return run.local(UNITY).poly if value.kind == "truth" and which == NUMBER else UNITY

    def ceiling() -> Bound:
        if which == SIZE:
            return total(peak(run, member) for member in value.members)
        return total(measure(run, member, which).magnitude() for member in value.members)

    if value.role != "view":
        return settled(run, ceiling).poly
    # Two elements share a ceiling but are not equal, so each gets its own symbol.
    local = run.symbols.new(value.born, settled(run, ceiling).bound, "element" if which == NUMBER else "")
    if which != EXTENT:
        local.row = value
    return local.poly


def _carry(run: Run, scope: Scope, value: Value, which: str, entry: Poly) -> Carried:
    carried = scope.carried[value, which] = Carried(run.symbols.new(scope.born, entry), entry, value, which)
    return carried


def _linked_nodes(run: Run) -> Bound:
    older = (extent(run, target).bound() for target in run.link_targets if target.role != "new")
    return peak(run, run.linked) + total(older)


def element(run: Run, collection: Value, keys: bool = False) -> Value:
    """The value that stands for every element, or every key."""
    found = collection.keys if keys else collection.element
    if found is not None:
        return found
    members = collection.members
    if collection.role in ("head", "view", "alias") and members:
        return element(run, members[0], keys)
    found = among("any", collection.born, [])
    if keys:
        collection.keys = found
    else:
        collection.element = found
    for member in members:
        if member.literal is None:
            include(found, element(run, member, keys))
    if collection.path is not None:
        root, path = collection.path
        include(found, named(root, (*path, "key" if keys else ELEMENT)))
    if collection.kind in ("string", "builder"):
        found.kind, found.members, found.size, found.number = "character", [], UNITY, UNITY
    elif collection.type is not None and collection.type.args:
        arguments = collection.type.args
        written = arguments[1] if collection.kind in MAPS and not keys and len(arguments) > 1 else arguments[0]
        for typed in (found, *found.members):
            apply_type(run, typed, written, collection.type_home)
    return found


def include(summary: Value, value: Value) -> None:
    if value is not summary and isinstance(summary.members, list) and value not in summary.members[-8:]:
        summary.members.append(value)
        if value.literal is None or value.literal.value is not None:
            summary.take_type_of(value)
        if summary.element is not None and value.element is not None:
            include(summary.element, value.element)


def view(run: Run, collection: Value, index: Value | None = None, keys: bool = False) -> Value:
    """One element. Reading the same place again gives the same value."""
    place: object = index.literal.value if index is not None and index.literal is not None else index
    # A later line of an open loop may change a list, so only a tuple's positions hold there.
    is_fixed = collection.kind == "tuple" or collection.born >= run.scope.born
    if collection.items is not None and isinstance(place, int) and is_fixed and not keys:
        return item(run, collection, place)
    if index is not None and collection.views and place in collection.views:
        return collection.views[place]
    value = part(max(collection.born, index.born) if index else run.clock, element(run, collection, keys), collection)
    value.step = index
    if index is not None:
        value.origins |= index.origins
        collection.views = collection.views or {}
        collection.views[place] = value
    if collection.role in ("new", "head", "join") and (index is None or collection.kind == "list"):
        value.origins |= {collection.base}
    return value


def part(born: int, summary: Value, parent: Value) -> Value:
    value = Value("view", born)
    value.members = (summary,)
    value.take_type_of(summary)
    value.parent, value.origins, value.is_piece, value.is_read = parent, parent.origins, True, parent.is_read
    return value


def item(run: Run, record: Value, position: int, seen: set[Value] | None = None) -> Value:
    """One position of a tuple."""
    if record.items is not None and -len(record.items) <= position < len(record.items):
        return record.items[position]
    if record.role == "join" and all(member.items for member in record.members):
        value = among("join", record.born, [item(run, member, position) for member in record.members])
        value.fork = record.fork
        value.is_piece = all(member.is_piece or member.literal is not None for member in value.members)
        return value
    seen = set() if seen is None else seen
    sources = _tuples_behind(record, seen)
    if not sources:
        value = view(run, record)
        if record.kind == "tuple" and record.type is not None and position < len(record.type.args):
            value.kind = value.type = value.cls = None
            apply_type(run, value, record.type.args[position], record.type_home)
        return value
    return part(run.clock, among("any", record.born, [item(run, one, position, seen) for one in sources]), record)


def _tuples_behind(value: Value, seen: set[Value]) -> list[Value]:
    if value in seen:
        return []
    seen.add(value)
    if value.items is not None:
        return [value]
    return [found for member in value.members for found in _tuples_behind(member, seen)]


def tuple_of(run: Run, items: Sequence[Value], kind: str = "tuple") -> Value:
    value = run.new(kind)
    value.size = constant(len(items))
    value.element = among("any", run.clock, list(items[:16]))
    value.items = items if kind == "tuple" else None
    value.origins = value.element.origins if len(items) <= (8 if kind == "tuple" else 4) else frozenset()
    return value


def held(run: Run, collection: Value) -> Value:
    if collection.held is None:
        collection.held = Value("new", collection.born, "list")
        collection.held.size = ZERO
    return collection.held


def cache_of(function: Value) -> Value:
    if function.held is None:
        function.held = Value("new", function.born if function.closure is not None else 0, "map")
    return function.held


def cells_of(run: Run, collection: Value) -> Bound:
    """How many places there are at this depth of a nested collection."""
    outer = collection.parent
    above = cells_of(run, outer) if outer is not None and not isinstance(collection.step, str) else ONE
    return above * settled(run, lambda: peak(run, collection)).bound
