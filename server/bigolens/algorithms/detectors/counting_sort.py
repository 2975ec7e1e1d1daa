"""Counting sort: items are tallied or shelved by key, and then gone through in the order of the keys."""

from collections.abc import Iterator

from bigolens import ir
from bigolens.algorithms.events.arithmetic import addends, is_character, net_change, offset
from bigolens.algorithms.events.conditions import limit
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    any_mentions,
    elements,
    holder,
    in_one_array,
    integer,
    is_call,
    is_getter,
    is_new,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import NULL, ONE, ZERO, Const, Item, ListOf, Product, Sum, Term, Top, Var
from bigolens.algorithms.events.trace import End, Event, Loop, Store, Trace
from bigolens.facts import roles

_TALLIES = roles.COUNTER | roles.COUNT_BY_VALUE


def counting_sort(trace: Trace, file: File) -> bool:
    """`counts[x] += 1` or `shelves[key(x)].append(x)` for each item, and then the table read out key by key."""
    # With a comparison sort beside them, the tally or the shelves are not what orders the items.
    if any(call.name in roles.SORT for call in trace.calls):
        return False
    tallies = _tallied(trace)
    if tallies and (is_placing(trace) or set(tallies) & set(_unrolled(trace))):
        return True
    return _joins_shelves(trace) or _takes_in_order(trace) or _has_steps_in_helpers(trace, file)


def _has_steps_in_helpers(trace: Trace, file: File) -> bool:
    """The steps may be functions of their own, but not those that a demonstration happens to call."""
    if not (trace.params or trace.function.owner):
        return False
    steps = [trace, *file.called([call for call in trace.calls if call.callee in file.once(_looping)])]
    has_counting = any(_tallied(each) and not _unrolled(each) for each in steps)
    return has_counting and any(_unrolled(each) and not _tallied(each) for each in steps)


def _looping(file: File) -> set[ir.Function]:
    return {trace.function for trace in file.examined if trace.loops}


def is_counting_step(trace: Trace) -> bool:
    return bool(_tallied(trace) or _unrolled(trace))


def is_placing(trace: Trace) -> bool:
    return any(map(_places_by, trace.stores))


def _tallied(trace: Trace) -> list[Term]:
    """The tables that count items."""
    tables = [
        store.target.owner
        for store in trace.stores
        if store.loop and store.value == Sum(1, (store.target,))
        if type(store.target.index) is not Const and store.target.index not in store.loops[-1].steps
    ]
    counters = [call.target for call in trace.calls if call.name in _TALLIES]
    return [*tables, *counters, *(write.target for write in trace.writes if write.value in counters)]


def _unrolled(trace: Trace) -> list[Term]:
    """The tables of counts by which items are placed, or whose keys are repeated."""
    placing = [count for store in trace.stores for count in _places_by(store)]
    repeating = [
        count
        for keys in trace.loops
        if not _is_unsorted(keys.over, trace)
        for count in (*keys.subscripts, *(Item(entry, ONE) for entry in keys.subscripts if entry.owner == keys.over))
        if (key := _key_of(count, keys))
        if _repeats_key(count, key, keys) or _spends(count, key, keys)
    ]
    return [root(count) for count in (*placing, *repeating)]


def _is_unsorted(table: Term | None, trace: Trace) -> bool:
    """Whether it is a map that gives its keys as they came, or by their hashes."""
    made = trace.with_values(table) if table else []
    return any(is_new(each, roles.UNSORTED_MAP_TYPES) or is_call(each, roles.UNSORTED_MAP_TYPES) for each in made)


def _key_of(count: Item, keys: Loop) -> Term | None:
    """The cursor that takes a table's positions in order, the item of a list of keys, or the key of a map's entry."""
    listed = [Item(keys.over, each) for each in keys.counters] if keys.over else []
    if count.owner in listed and count.index == ONE:
        return Item(count.owner, ZERO)
    return next((each for each in addends(count.index) if each in keys.steps or each in listed), None)


def _places_by(store: Store) -> list[Term]:
    """The count in `output[--counts[item]] = item`."""
    return [
        count
        for count in addends(store.target.index)
        if store.loop and type(count) is Item and _is_key_of(count.index, store.value, store.loop)
        if any(in_one_array(each.target, count) and integer(each.change) in (1, -1) for each in store.loop.stores)
    ]


def _is_key_of(key: Term, item: Term, loop: Loop) -> bool:
    """Whether a key is worked out from the current item, which may be kept as its position."""
    if item in loop.counters:
        return any(each.index == item for each in elements(key))
    return type(item) is Item and any_mentions(loop.with_values(key), item)


def _repeats_key(count: Term, key: Term, keys: Loop) -> bool:
    """Whether a key is used as many times as the table says: by an inner loop, by multiplying or by the library."""
    is_current = key in keys.counters or type(key) is Item
    if is_current and any(_runs_for(count, inner) and _hands_out(inner, key) for inner in keys.loops):
        return True
    return any(mentions(run, count) and _uses_key(run, key) for run in _runs(count, keys))


def _runs_for(count: Term, loop: Loop) -> bool:
    """Whether a loop counts up to a count, or down from it."""
    is_limit = any(count in atom.operands or count in addends(limit(atom)) for atom in loop.test)
    return is_limit or count in loop.starts.values()


def _runs(count: Term, keys: Loop) -> Iterator[Term]:
    """What may be a list or text of one repeated item."""
    yield from (call.target for call in keys.calls if call.name in roles.REPEAT)
    for output in (*keys.writes, *keys.puts):
        is_text = keys.starts.get(output.target) == Const("")
        yield from (part for part in parts(output.value) if _is_repetition(part, is_text))
    for put in keys.puts:
        # `append(count, character)` or `insert(end, count, item)`.
        match put.value:
            case ListOf([*_, times, item] as arguments) if times == count:
                if is_call(arguments[0], roles.END) or is_character(item):
                    yield put.value


def _is_repetition(term: Term, is_text: bool) -> bool:
    """`[key] * count`, `chr(key) * count` or `string(count, key)`."""
    if type(term) is Product:
        return is_text or any(type(each) is ListOf or is_call(each, roles.TO_TEXT) for each in term.operands)
    return is_new(term, roles.TEXT_TYPES)


def _spends(count: Term, key: Term, keys: Loop) -> bool:
    """Whether a key is handed out as its count is lowered, and the next key follows when none is left."""
    return (
        any(offset(value, count) == -1 for value in keys.values(count))
        and key in keys.one_way
        and any(count in atom.operands for step in keys.steps[key] for atom in step.write.conditions)
        and _hands_out(keys, key)
    )


def _takes_in_order(trace: Trace) -> bool:
    """Whether the items are taken key by key, a count at a time, until a rank is reached or a budget is spent."""
    tallies = [each for each in trace.stores if each.loop and _adds_on(each) and elements(each.target.index)]
    if not tallies:
        return False
    # A table that is also lowered holds the ends of ranges.
    lowered = [store.target.owner for store in trace.stores if net_change(store.change) < 0]
    return any(
        keys.over in (None, table) and _stops_at_total(keys, [Item(table, key) for key in keys.counters])
        for tally in tallies
        if (table := tally.target.owner) not in lowered
        for keys in trace.loops
        if keys.order > tally.order and not _is_map(keys.over, trace)
    )


def _is_map(table: Term | None, trace: Trace) -> bool:
    """A hash map gives its keys in no order."""
    return any(lookup.target == table for lookup in trace.lookups)


def _adds_on(write: Event) -> bool:
    return type(write.value) is Sum and write.target in write.value.operands


def _stops_at_total(keys: Loop, counts: list[Term]) -> bool:
    totals = [
        write.target
        for write in keys.direct(keys.writes)
        if type(write.target) is Var and _adds_on(write) and mentions_any(write.value, counts)
    ]
    caps = [call.target for call in keys.calls if call.name in roles.MIN and mentions_any(call.target, counts)]
    return any(mentions_any(stop, totals) for stop in (*keys.stops, *caps))


def _hands_out(loop: Loop, key: Term) -> bool:
    values = [each.value for each in (*loop.writes, *loop.puts) if each.target != key]
    values += [call.value for call in loop.calls if call.name in roles.PRINT]
    return any(_uses_key(use, key) for use in (*values, *loop.body_tests))


def _uses_key(term: Term, key: Term) -> bool:
    """Whether the key is a value there, rather than a position."""
    return term == key or (type(term) is not Item and any(_uses_key(each, key) for each in term.operands))


def _joins_shelves(trace: Trace) -> bool:
    """Each item is put on the shelf for its key, and the shelves are joined in order."""
    return any(
        _is_emptied(shelf.owner, put, trace)
        for put in trace.puts
        if put.loop and put.end is End.BACK and type(shelf := put.target) is Item
        if _is_key_of(shelf.index, put.value, put.loop) and not any(is_call(each, roles.HASH) for each in parts(shelf))
    )


def _is_emptied(table: Term, shelving: Event, trace: Trace) -> bool:
    """Whether the shelves are joined as they are. A bucket sort still has to sort each."""
    if any(call.name in roles.SORTED_COPY or (call.callee and mentions(call.value, table)) for call in trace.calls):
        return False
    later = [loop for loop in trace.loops if loop.order > shelving.order]
    if _is_map(table, trace):
        return any(_copies_shelves(table, keys) for keys in later if not mentions(keys.over or NULL, table))
    return any(_copies_shelves(table, keys) for keys in later) or _is_flattened(table, trace)


def _copies_shelves(table: Term, keys: Loop) -> bool:
    """Whether each shelf in turn, or its items, goes into another sequence."""
    shelves = [Item(table, counter) for counter in keys.counters]
    outputs = [each for each in (*keys.puts, *keys.stores) if each.end is not End.KEYED]
    moved = [each.value for each in outputs if not mentions(each.target, table)]
    moved += [write.change for write in keys.writes if mentions(write.value, write.target)]
    return any(value in shelves or (type(value) in (Item, Top) and holder(value) in shelves) for value in moved)


def _is_flattened(table: Term, trace: Trace) -> bool:
    return any(
        (is_call(part, roles.FLATTEN) or is_getter(part, roles.FLATTEN)) and table in part.operands
        for output in (*trace.writes, *trace.results)
        for part in parts(output.value)
    )
