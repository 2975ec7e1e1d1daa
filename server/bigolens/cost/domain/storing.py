"""Adding to collections, and the memory that this keeps alive."""

from __future__ import annotations

from bigolens.bounds.algebra import exponential
from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.library import COLLECTIONS, FIXED_LENGTH, HASHED, MAPS, RECORDS


def resize(run: Run, collection: Value, new_size: Poly) -> None:
    if collection.size is None and collection.role is Role.ALIAS:
        collection = collection.members[0]
    run.scope.state[collection] = new_size
    if collection.sizes_seen is None:
        collection.sizes_seen = []
    collection.sizes_seen.append(new_size)


def add_key(run: Run, collection: Value, key: Value) -> None:
    """Make room for a key, unless it came from going through the collection's own keys."""
    is_own = key.role is Role.VIEW and key.members[0] is collection.keys and not key.is_taken
    if not is_own or run.scope.activity.removes_from(collection.base):
        grow(run, collection, ZERO if run.in_loop and _is_written_out(key) else UNITY, key)
    store(run, collection, key, keys=True)


def _is_written_out(key: Value) -> bool:
    """One of a few constants, which later passes only store under again."""
    return all(map(_is_written_out, key.members)) if key.role is Role.JOIN else key.literal is not None


def grow(run: Run, collection: Value, amount: Poly, key: Value | None = None) -> None:
    """Change a length by `amount`, which is negative for a removal."""
    heap, role, adds = run.heap, collection.role, not amount.is_negative
    if adds and collection.kind in HASHED and role is Role.NEW:
        heap.added_keys.setdefault(collection, []).append(key)
    if adds and collection.kind in MAPS and role is Role.HEAD:
        # The variable may move on to another node of a nested structure.
        grow(run, heap.linked, amount)
    if collection.sizes_seen is None and role is not Role.NEW:
        heap.allocations.append(collection)
    new_size = measures.size(run, collection) + amount
    resize(run, collection, heap.max_length.get(collection, new_size) if adds else new_size)
    collection.items = None
    if role is Role.JOIN and (amount.constant or 0) > 0:
        for option in collection.members:
            if option.role in (Role.NEW, Role.INPUT) and option.literal is None:
                grow(run, option, amount)
    elif adds and collection.parent is not None and role is Role.VIEW:
        for alias in _other_names(run, collection):
            grow(run, alias, amount, key)
        _grow_owner(run, collection, collection.parent, amount)


def _other_names(run: Run, row: Value) -> list[Value]:
    """The collections with names of their own that a row of `(left, right)` or `[(a, left), (b, right)]` may be."""
    table = row.base
    if row.is_field or table.role is not Role.NEW or table.kind in MAPS:
        return []
    named = [one for one in row.members[0].members if one.role is Role.NEW and one.name and one.kind == row.kind]
    return named if named and measures.first_size(run, table).constant else []


def _grow_owner(run: Run, row: Value, owner: Value, amount: Poly) -> None:
    """What is added to an element or field is also added to whatever holds that."""
    if row.is_field:
        grow(run, run.heap.linked, amount)
        return
    outermost = row.base
    pool = elements.pool_of(outermost)
    grow(run, pool, amount)
    if outermost.sizes_seen is None and outermost.role is not Role.NEW:
        run.heap.allocations.append(pool)
    # One row may get everything that is added to any row.
    added = elements.pool_of(row.members[0])
    grow(run, added, amount)
    elements.include(row.members[0], added)
    if owner.kind in MAPS:
        grow(run, owner, UNITY, row.index)


def store(run: Run, collection: Value, value: Value, keys: bool = False, replaces: bool = False) -> None:
    """Note that a collection now holds `value`, and the memory that this keeps alive."""
    collection.views = None
    is_new_row = value.kind in COLLECTIONS and value.role is Role.NEW and not keys
    if is_new_row and _grow_copied_row(run, collection, value) and replaces:
        return
    elements.include(elements.element(run, collection, keys), value)
    if run.in_loop and _multiplies_an_entry(run, collection, value):
        highest = run.invariant(lambda: exponential(2.0, measures.peak(run, collection.base)))
        elements.include(elements.element(run, collection), run.scalar(highest.poly))
    for stored in value.items or (value,):
        if stored.kind in RECORDS and stored.role is Role.NEW:
            keep_alive(run, stored)
        elif stored.kind in COLLECTIONS and _adds_row(collection, stored):
            grow(run, elements.pool_of(collection.base), _footprint(run, stored))


def _multiplies_an_entry(run: Run, collection: Value, stored: Value) -> bool:
    """As in a table of powers."""
    if stored.kind != "number" or stored.number is None or stored.role is not Role.NEW:
        return False
    entries = (one for one in run.symbols.within(stored.number) if one.meaning is Meaning.ELEMENT)
    return any(one.row and one.row.parent is collection and stored.number.coefficient(one.size) > 1 for one in entries)


def _adds_row(collection: Value, stored: Value) -> bool:
    if stored.role is Role.JOIN and all(one.is_blank or one.parent is collection for one in stored.members):
        # `rows[key] = rows[key] or []` adds no items.
        return False
    return stored.role in elements.LOCAL_ROLES and not stored.is_unit_size


def _grow_copied_row(run: Run, collection: Value, value: Value) -> bool:
    """Storing a longer copy of one of its rows is adding to that row. Says whether `value` is such a copy."""
    longest = run.symbols.at_most(measures.size(run, value), run.scope.born)
    amounts = run.symbols.outcomes(longest, run.scope.born) if run.in_loop else []
    for amount in amounts:
        for local in run.symbols.within(amount):
            row = local.row if local.meaning is not Meaning.ELEMENT else None
            if row is not None and row.base is collection.base and amount != local.poly:
                row.members[0].take_type_of(value)
                grow(run, row, amount - local.poly)
                return True
    return False


def keep_alive(run: Run, record: Value) -> None:
    if record.born >= run.scope.born:
        grow(run, run.heap.linked, UNITY)


def _footprint(run: Run, value: Value) -> Poly:
    current = measures.metered_size(run, value)
    if current.constant is not None and value.role is Role.NEW and value.kind not in FIXED_LENGTH:
        # An empty row is often stored first and filled afterwards.
        current = measures.final_peak(run, value).poly
    elif value.born < run.scope.born:
        return ZERO
    return current + measures.pool_size(run, value)


def count_up(run: Run, table: Value, step: Value) -> None:
    """An entry that is counted up in a loop can reach the sum of all the steps."""
    summary = elements.element(run, table)
    if summary.pool is None:
        whole = run.invariant(lambda: measures.peak(run, elements.pool_of(summary)))
        elements.include(summary, run.scalar(whole.poly))
    if run.in_loop:
        grow(run, elements.pool_of(summary), measures.number(run, step).absolute)


def count_up_if_incremented(run: Run, table: Value, key: Value, value: Value) -> None:
    """`counts[key] = counts[key] + 1` counts up as `+=` does."""
    amount = value.number
    if not run.in_loop or amount is None or amount.offset <= 0:
        return
    for old in run.symbols.within(amount):
        if old.row is not None and old.row.parent is table and old.row.step is key and amount == old.poly + UNITY:
            count_up(run, table, run.scalar(UNITY))
