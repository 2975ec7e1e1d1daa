"""Counting sort: items are tallied or shelved by key, and then gone through in the order of the keys."""

from collections.abc import Iterator

from bigolens import ir
from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import CONTINUE, Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    ONE,
    ZERO,
    Term,
    elements,
    integer,
    is_call,
    linear,
    mentions,
    mentions_any,
    offset,
    operands,
    parts,
    root,
)

_REPEATING = {"repeat", "fill_n", "fill", "nCopies", "string", "append", "insert"}
_FLATTENING = {"flat", "flat()", "concat", "chain", "from_iterable", "sum"}


def counting_sort(facts: Facts, file: File) -> bool:
    # With a comparison sort beside them, the tally or the shelves are not what orders the items.
    if any(call.name == "sort" for call in facts.calls):
        return False
    tallies = _tallied(facts)
    if tallies and (is_placing(facts) or set(tallies) & set(_unrolled(facts))):
        return True
    if any(_is_emptied(each, facts) for each in _shelves(facts)) or _takes_in_order(facts):
        return True
    # The steps may be functions of their own, but not those that a demonstration happens to call.
    if not (facts.params or facts.function.owner):
        return False
    steps = [facts, *file.called([call for call in facts.calls if call.callee in file.once(_looping)])]
    counting = [each for each in steps if _tallied(each) and not _unrolled(each)]
    return bool(counting) and any(_unrolled(each) and not _tallied(each) for each in steps)


def _looping(file: File) -> set[ir.Function]:
    return {facts.function for facts in file.examined if facts.loops}


def is_counting_step(facts: Facts) -> bool:
    return bool(_tallied(facts) or _unrolled(facts))


def is_placing(facts: Facts) -> bool:
    return any(map(_places_by, facts.stores))


def _tallied(facts: Facts) -> list[Term]:
    """The tables that count items."""
    tables = [
        each.target[1]
        for each in facts.stores
        if each.loop
        and each.value == ("+", 1, each.target)
        and each.target[2][0] != "const"
        and each.target[2] not in each.loops[-1].steps
    ]
    counters = [call.target for call in facts.calls if call.name in ("Counter", "bincount")]
    return tables + counters + [write.target for write in facts.writes if write.value in counters]


def _unrolled(facts: Facts) -> list[Term]:
    """The tables of counts by which items are placed, or whose keys are repeated."""
    placing = [count for store in facts.stores for count in _places_by(store)]
    repeating = [
        count
        for keys in facts.loops
        for count in (*keys.subscripts, *(("at", item, ONE) for item in keys.subscripts if item[1] == keys.over))
        if (key := _key_of(count, keys))
        if _repeats_key(count, key, keys) or _spends(count, key, keys)
    ]
    return [root(count) for count in (*placing, *repeating)]


def _key_of(count: Term, keys: Loop) -> Term | None:
    """The cursor that takes a table's positions in order, the item of a list of keys, or the key of a map's entry."""
    listed = [("at", keys.over, each) for each in keys.counters]
    if count[1] in listed and count[2] == ONE:
        return ("at", count[1], ZERO)
    return next((each for each in linear(count[2])[1] if each in keys.steps or each in listed), None)


def _places_by(store: Event) -> list[Term]:
    """The count in `output[--counts[item]] = item`."""
    return [
        count
        for count in linear(store.target[2])[1]
        if store.loop and count[0] == "at" and _is_key_of(count[2], store.value, store.loop)
        if any(each.target[1] == count[1] and integer(each.change) in (1, -1) for each in store.loop.stores)
    ]


def _is_key_of(key: Term, item: Term, loop: Loop) -> bool:
    """Whether a key is worked out from the current item, which may be kept as its position."""
    if item in loop.counters:
        return any(part[2] == item for part in elements(key))
    return item[0] == "at" and any(mentions(each, item) for each in (key, *loop.values(key)))


def _repeats_key(count: Term, key: Term, keys: Loop) -> bool:
    """Whether a key is used as many times as the table says: by an inner loop, by multiplying or by the library."""
    for inner in keys.loops if key in keys.counters or key[0] == "at" else ():
        is_bound = any(count in (*atom, *linear(atom[-1])[1]) for atom in inner.test)
        if (is_bound or count in inner.starts.values()) and _hands_out(inner, key):
            return True
    return any(mentions(run, count) and _uses_key(run, key) for run in _runs(count, keys))


def _runs(count: Term, keys: Loop) -> Iterator[Term]:
    """What may be a list or text of one repeated item."""
    yield from (call.target for call in keys.calls if call.name in _REPEATING)
    for output in (*keys.writes, *keys.puts):
        is_text = keys.starts.get(output.target) == ("const", "")
        for part in parts(output.value):
            is_sequence = is_text or any(each[0] == "list" or is_call(each, "chr", "str") for each in operands(part))
            if (part[0] == "*" and is_sequence) or part[:2] == ("new", "string"):
                yield part
    # C++ has `append(count, character)` and `insert(place, count, item)`.
    for put in keys.puts:
        if (
            put.value[0] == "list"
            and put.value[-2:-1] == (count,)
            and (is_call(put.value[1], "end") or linear(put.value[-1])[0] >= ord(" "))
        ):
            yield put.value


def _spends(count: Term, key: Term, keys: Loop) -> bool:
    """Whether a key is handed out as its count is lowered, and the next key follows when none is left."""
    is_lowered = any(offset(value, count) == -1 for value in keys.values(count))
    return (
        is_lowered
        and key in keys.one_way
        and any(count in atom for _, step in keys.steps[key] for atom in step.conditions)
        and _hands_out(keys, key)
    )


def _takes_in_order(facts: Facts) -> bool:
    """Whether the items are taken key by key, a count at a time, until a rank is reached or a budget is spent."""
    tallies = [each for each in facts.stores if each.loop and _adds_on(each) and elements(each.target[2])]
    # A table that is also lowered holds the ends of ranges.
    lowered = [each.target[1] for each in facts.stores if _is_negative(each.change)] if tallies else []
    return any(
        keys.over in (None, table) and _stops_at_total(keys, [("at", table, key) for key in keys.counters])
        for tally in tallies
        if (table := tally.target[1]) not in lowered
        for keys in facts.loops
        if keys.order > tally.order and all(lookup.target != keys.over for lookup in facts.lookups)
    )


def _adds_on(write: Event) -> bool:
    return write.value[0] == "+" and write.target in write.value


def _stops_at_total(keys: Loop, counts: list[Term]) -> bool:
    totals = [
        write.target
        for write in keys.writes
        if write.loop is keys and write.target[0] == "var" and _adds_on(write)
        if mentions_any(write.value, counts)
    ]
    stops = [*keys.test, *(atom for way in keys.exits if way.target != CONTINUE for atom in way.guards)]
    stops += [call.target for call in keys.calls if call.name == "min" and mentions_any(call.target, counts)]
    return any(mentions_any(stop, totals) for stop in stops)


def _is_negative(change: Term) -> bool:
    constant, addends = linear(change)
    return constant + sum(addends.values()) < 0


def _hands_out(loop: Loop, key: Term) -> bool:
    uses = [each.value for each in (*loop.writes, *loop.puts) if each.target != key]
    uses += [call.value for call in loop.calls if call.name in PRINTS]
    uses += [test.target for test in loop.tests if test.target not in loop.test]
    return any(_uses_key(use, key) for use in uses)


def _uses_key(term: Term, key: Term) -> bool:
    """Whether the key is a value there, rather than a position."""
    return term == key or (term[0] != "at" and any(_uses_key(each, key) for each in operands(term)))


def _shelves(facts: Facts) -> list[Event]:
    """The puts of each item on the shelf for its key."""
    return [
        put
        for put in facts.puts
        if put.loop and put.end == "back" and put.target[0] == "at" and _is_key_of(put.target[2], put.value, put.loop)
        if not any(is_call(part, "hash", "hashCode") for part in parts(put.target))
    ]


def _is_emptied(shelving: Event, facts: Facts) -> bool:
    """Whether the shelves are joined in order as they are. A bucket sort still has to sort each."""
    table = shelving.target[1]
    if any(call.name == "sorted" or (call.callee and mentions(call.value, table)) for call in facts.calls):
        return False
    is_map = any(lookup.target == table for lookup in facts.lookups)
    for keys in facts.loops:
        if keys.order > shelving.order and not (is_map and mentions(keys.over or NULL, table)):
            shelves = [("at", table, counter) for counter in keys.counters]
            outputs = [each for each in (*keys.puts, *keys.writes) if each.end or each.target[0] == "at"]
            moved = [each.value for each in outputs if not mentions(each.target, table) and each.end != "keyed"]
            moved += [write.change for write in keys.writes if mentions(write.value, write.target)]
            if any(value in shelves or (value[0] in ("at", "end") and value[1] in shelves) for value in moved):
                return True
    values = [each.value for each in (*facts.writes, *facts.results)]
    return not is_map and any(
        table in part and (is_call(part, *_FLATTENING) or (part[0] == "field" and part[2] in _FLATTENING))
        for value in values
        for part in parts(value)
    )
