"""Adding to collections, and the memory that this keeps alive."""

from __future__ import annotations

from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost import memory
from bigolens.cost.state import Run, Write
from bigolens.cost.values import Value
from bigolens.library import COLLECTIONS, FIXED_LENGTH, HASHED, MAPS, RECORDS


def resize(run: Run, collection: Value, new_size: Poly) -> None:
    if collection.role == "alias" and collection.size is None:
        collection = collection.members[0]
    run.scope.state[collection] = new_size
    if collection.sizes_seen is None:
        collection.sizes_seen = []
    collection.sizes_seen.append(new_size)


def add_key(run: Run, collection: Value, key: Value) -> None:
    """Make room for a key, unless it came from going through the collection's own keys."""
    is_own = key.role == "view" and key.members[0] is collection.keys and not key.is_taken
    if not is_own or any(write.removes for write in run.scope.writes.get(collection.base, ())):
        grow(run, collection, UNITY, key)
    store(run, collection, key, keys=True)


def grow(run: Run, collection: Value, amount: Poly, key: Value | None = None) -> None:
    if collection.kind in HASHED and collection.role == "new" and not amount.is_negative:
        collection.added_keys = (*collection.added_keys, key)
    if collection.role == "head" and not amount.is_negative and collection.kind in MAPS:
        # The variable may move on to another node of a nested structure.
        grow(run, run.linked, amount)
    if collection.role != "new" and collection.sizes_seen is None:
        run.allocations.append(collection)
    longer = memory.size(run, collection) + amount
    resize(run, collection, longer if collection.limit is None or amount.is_negative else collection.limit)
    collection.items = None
    if collection.role == "join" and amount.constant and amount.constant > 0:
        for option in collection.members:
            if option.role in ("new", "input") and option.literal is None:
                grow(run, option, amount)
    if collection.role == "view" and collection.parent is not None and not amount.is_negative:
        if isinstance(collection.step, str):
            grow(run, run.linked, amount)
            return
        outer = collection.base
        pool = memory.held(run, outer)
        grow(run, pool, amount)
        if outer.sizes_seen is None and outer.role != "new":
            run.allocations.append(pool)
        # One row may get everything that is added to any row.
        added = memory.held(run, collection.members[0])
        grow(run, added, amount)
        memory.include(collection.members[0], added)
        if collection.parent.kind in MAPS:
            grow(run, collection.parent, UNITY, collection.step)


def store(run: Run, collection: Value, value: Value, keys: bool = False, replaces: bool = False) -> None:
    """Note that a collection now holds `value`, and the memory that this keeps alive."""
    collection.views = None
    if (
        value.kind in COLLECTIONS
        and value.role == "new"
        and not keys
        and _extends_row(run, collection, value)
        and replaces
    ):
        return
    memory.include(memory.element(run, collection, keys), value)
    for stored in value.items or (value,):
        if stored.role == "new" and stored.kind in RECORDS:
            keep_alive(run, stored)
        elif stored.role == "join" and all(one.is_blank or one.parent is collection for one in stored.members):
            # `rows[key] = rows[key] or []` adds no items.
            continue
        elif stored.kind in COLLECTIONS and stored.role in ("new", "head", "join") and not stored.is_piece:
            grow(run, memory.held(run, collection.base), _footprint(run, stored))


def _extends_row(run: Run, collection: Value, value: Value) -> bool:
    """Storing a longer copy of one of its rows is adding to that row."""
    longest = run.symbols.at_most(memory.size(run, value), run.scope.born, ())
    for (amount,) in run.symbols.paths([longest], run.scope.born) or () if run.scope.parent else ():
        for local in run.symbols.within(amount):
            row = local.row
            if row is not None and row.base is collection.base and local.role != "element" and amount != local.poly:
                row.members[0].take_type_of(value)
                grow(run, row, amount - local.poly)
                return True
    return False


def keep_alive(run: Run, record: Value) -> None:
    if record.born >= run.scope.born:
        grow(run, run.linked, UNITY)


def _footprint(run: Run, value: Value) -> Poly:
    current = memory.length(run, value)
    if current.constant is not None and value.role == "new" and value.kind not in FIXED_LENGTH:
        # An empty row is often stored first and filled afterwards.
        current = memory.settled(run, lambda: memory.peak(run, value)).poly
    elif value.born < run.scope.born:
        return ZERO
    return current + memory.size(run, value.held) if value.held is not None else current


def note_write(run: Run, collection: Value, value: Value | None, removes: bool = False) -> None:
    base = collection.base
    calls_before = sum(len(frame.self_calls) for frame in run.frames)
    key = next((key for looked_in, key in run.looked_in[:-4:-1] if looked_in is base), None)
    for scope in run.open_scopes():
        scope.writes.setdefault(base, []).append(Write(value, calls_before, key, tuple(run.branches), removes))


def note_push(run: Run, collection: Value, value: Value) -> None:
    for scope in run.open_scopes():
        scope.pushes.append((collection, value))


def note_lookup(run: Run, collection: Value, key: Value) -> None:
    run.looked_in.append((collection.base, key))
    for scope in run.open_scopes():
        scope.lookups.append((collection, key))
    if run.mode == "program" and key.kind == "number" and _is_from_input(key):
        run.indexed_by_input.add(collection.base)
    row = key.parent
    if row is not None and row.parent is collection and collection.path is not None:
        run.graphs.add(collection.path)


def _is_from_input(value: Value) -> bool:
    return value.is_read or (value.role == "view" and any(one.is_read for one in value.members[0].members))


def note_recount(run: Run, table: Value, key: Value, value: Value) -> None:
    """`counts[key] = counts[key] + 1` is a tally too."""
    amount = value.number if run.scope.parent is not None else None
    for old in run.symbols.within(amount) if amount is not None and amount.offset > 0 else ():
        if old.row is not None and old.row.parent is table and old.row.step is key and amount == old.poly + UNITY:
            note_tally(run, table, run.scalar(UNITY))


def note_tally(run: Run, table: Value, step: Value) -> None:
    """An entry that is counted up in a loop can reach the sum of all the steps."""
    summary = memory.element(run, table)
    if summary.held is None:
        memory.include(
            summary, run.scalar(memory.settled(run, lambda: memory.peak(run, memory.held(run, summary))).poly)
        )
    if run.scope.parent is not None:
        amount = memory.number(run, step)
        grow(run, memory.held(run, summary), amount.scaled(-1) if amount.is_negative else amount)
