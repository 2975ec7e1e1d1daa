"""The three measures of a value: its number, its size, and its extent, which is how many nodes it reaches.

Each is made when it is first asked for. Asking inside a loop for one that a pass may change makes it carried.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size, total
from bigolens.bounds.exact import UNITY, ZERO, Poly, symbol
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.library import COLLECTIONS, FIXED_LENGTH

LARGEST_ALPHABET = 512
"""A fixed table is a constant up to this length; a longer one is room for an input."""


def number(run: Run, value: Value) -> Poly:
    if value.number is None:
        value.number = _first_measure(run, value, Measure.NUMBER)
    return value.number


def extent(run: Run, value: Value) -> Poly:
    if value.extent is None:
        parent = value.parent
        holder = parent.base if parent is not None and parent.role is Role.HEAD else parent
        is_gathered = holder is not None and holder.role is Role.NEW and holder.kind in COLLECTIONS
        is_own_field = parent is not None and parent.name == ir.THIS and parent.role is not Role.HEAD
        if parent is not None and not is_own_field and not is_gathered:
            value.extent = extent(run, parent) - UNITY
        elif value.literal is not None:
            value.extent = ZERO
        elif value.role is Role.NEW:
            value.extent = run.invariant(lambda: _linked_nodes(run)).poly
        else:
            value.extent = _first_measure(run, value, Measure.EXTENT)
    return value.extent


def size(run: Run, value: Value, scope: Scope | None = None) -> Poly:
    """The length on the current path."""
    scope = scope or run.scope
    if value.size is None and value.role is Role.ALIAS:
        return size(run, value.members[0], scope)
    current: Poly | None = scope.state.get(value)
    if current is not None:
        return current
    if scope.parent is None or value.born >= scope.born or value.role is Role.CONSTANT:
        return first_size(run, value)
    carried = scope.carried.get((value, Measure.SIZE))
    if carried is None:
        entry = size(run, value, scope.parent)
        if scope.is_closed or (value.kind in FIXED_LENGTH and value.kind not in run.library.mutable):
            return entry
        carried = _carry(run, scope, value, Measure.SIZE, entry)
    return carried.local.poly


def first_size(run: Run, value: Value) -> Poly:
    if value.size is None:
        value.size = _first_measure(run, value, Measure.SIZE)
    return value.size


def measure(run: Run, value: Value, which: Measure, scope: Scope | None = None) -> Poly:
    if which is Measure.SIZE:
        return size(run, value, scope)
    return number(run, value) if which is Measure.NUMBER else extent(run, value)


def between(run: Run, whole: Poly, lower: Value | None, upper: Value | None) -> Poly:
    """The number of items from `lower` up to `upper`, where a negative position counts from the end."""

    def position(value: Value) -> Poly:
        amount = number(run, value)
        return whole + amount if amount.is_negative else amount

    return (whole if upper is None else position(upper)) - (ZERO if lower is None else position(lower))


def pool_size(run: Run, collection: Value) -> Poly:
    """The number of items in the rows that a collection owns."""
    return ZERO if collection.pool is None else size(run, collection.pool)


def is_input_sized(run: Run, value: Value) -> bool:
    if value.kind not in COLLECTIONS or value.is_unit_size:
        return False
    return size(run, value).constant is None


def metered_size(run: Run, value: Value) -> Poly:
    return metered(run, size(run, value))


def metered(run: Run, amount: Poly) -> Poly:
    """An amount that is about to be paid for. It notes the branches that it is read in, which may reset it."""
    if not run.in_loop or not run.symbols.within(amount):
        return amount
    local = run.local(amount)
    local.read_in = run.branches_in(run.scope) or [run.scope.flow.tail]
    return local.poly


def peak(run: Run, value: Value) -> Bound:
    """The most that a collection has held so far."""
    if value in run.heap.capacity:
        return run.heap.capacity[value]
    most = total(map(run.symbols.bound, (first_size(run, value), *(value.sizes_seen or ()))))
    if (keys := distinct_keys(run, value)) is None:
        return most
    distinct = first_size(run, value).bound() + keys
    return run.invariant(lambda: min(map(run.symbols.resolve, (most, distinct)), key=lambda one: one.growth)).bound


def final_peak(run: Run, value: Value) -> Local:
    """The most that a collection ever holds, code that is yet to be interpreted included."""
    return run.invariant(lambda: peak(run, value))


def cells_of(run: Run, collection: Value) -> Bound:
    """How many places there are at this depth of a nested collection."""
    outer = collection.container
    above = ONE if outer is None else cells_of(run, outer)
    return above * final_peak(run, collection).bound


def distinct_keys(run: Run, collection: Value) -> Bound | None:
    """How many different keys have been added to a set or map, where that is known of each addition."""
    choices = [None if key is None else _possible_values(run, key) for key in run.heap.added_keys.get(collection, ())]
    return total(filter(None, choices)) if choices and None not in choices else None


def _possible_values(run: Run, key: Value) -> Bound | None:
    """How many different values a key can be, if it is a constant, an item of an input, a position or a remainder."""
    if key.literal is not None:
        return ONE
    if key.role is Role.VIEW and key.container is not None:
        return cells_of(run, key.container) if _is_item_of_unchanged_input(key) else None
    if key.kind != "number" or key.number is None:
        return None
    position = run.symbols.exactly(key.number)
    moving = run.symbols.within(position)
    if len(moving) == 1 and moving[0].meaning is Meaning.REMAINDER and position == moving[0].poly:
        modulus = run.symbols.limit(moving[0])
        is_vast = isinstance(modulus, Poly) and (modulus.constant or 0) > LARGEST_ALPHABET
        return None if is_vast else run.symbols.ceiling(moving[0])
    return position.magnitude() if moving and all(local.meaning is Meaning.INDEX for local in moving) else None


def _is_item_of_unchanged_input(item: Value) -> bool:
    source = item.base
    keeps_length = source.role is Role.INPUT and source.born == 0 and not source.sizes_seen
    return keeps_length and all(stored.role is Role.INPUT for stored in item.members[0].members)


def _first_measure(run: Run, value: Value, which: Measure) -> Poly:
    role, members = value.role, value.members
    if value.scope is not None and role is Role.HEAD and not value.scope.is_closed:
        entry = measure(run, members[0], which, value.scope.parent)
        return _carry(run, value.scope, value, which, entry).local.poly
    if which is Measure.SIZE and value.find_size is not None:
        return value.find_size()
    if value.kind == "character" and role is Role.VIEW and which is Measure.SIZE:
        return UNITY
    if role is Role.JOIN:
        options = [first_size(run, one) if which is Measure.SIZE else measure(run, one, which) for one in members]
        return run.symbols.one_of(value.born, options, Meaning.BRANCH, value.fork)
    if role is not Role.ANY:
        if value.path is not None:
            return symbol(Size(which, *value.path))
        if not members or role is Role.NEW:
            return run.local(UNITY).poly if value.kind == "truth" and which is Measure.NUMBER else UNITY
    return _measure_of_members(run, value, which)


def _measure_of_members(run: Run, value: Value, which: Measure) -> Poly:
    """Members may still be added, so the ceiling is worked out on demand."""

    def ceiling() -> Bound:
        if which is Measure.SIZE:
            return total(peak(run, member) for member in value.members)
        return total(measure(run, member, which).magnitude() for member in value.members)

    shared = run.invariant(ceiling)
    if value.role is not Role.VIEW:
        return shared.poly
    # Two elements share a ceiling but are not equal, so each gets its own symbol.
    local = run.symbols.new(value.born, shared.bound, Meaning.ELEMENT if which is Measure.NUMBER else None)
    if which is not Measure.EXTENT:
        local.row = value
    return local.poly


def _carry(run: Run, scope: Scope, value: Value, which: Measure, entry: Poly) -> Carried:
    carried = scope.carried[value, which] = Carried(run.symbols.new(scope.born, entry), entry, value, which)
    return carried


def _linked_nodes(run: Run) -> Bound:
    older = (extent(run, target).bound() for target in run.heap.link_targets if target.role is not Role.NEW)
    return peak(run, run.heap.linked) + total(older)
