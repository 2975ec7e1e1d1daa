"""Counting sort: items are tallied or shelved by key, and then gone through in the order of the keys."""

from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import NULL, ONE, Term, elements, is_call, linear, mentions, offset, operands, parts

_REPEATING = {"repeat", "fill_n", "fill", "nCopies", "string", "append", "insert"}
_FLATTENING = {"flat", "flat()", "concat", "chain", "from_iterable", "sum"}


def counting_sort(facts: Facts, file: File) -> bool:
    # With a comparison sort beside them, the tally or the shelves are not what orders the items.
    if any(call.name == "sort" for call in facts.calls):
        return False
    if set(_tallied(facts)) & set(unrolled(facts)) or any(_is_emptied(each, facts) for each in _shelves(facts)):
        return True
    steps = [(bool(_tallied(each)), bool(unrolled(each))) for each in (facts, *file.called(facts.calls))]
    return (True, False) in steps and (False, True) in steps and bool(facts.params or facts.function.owner)


def is_counting_step(facts: Facts) -> bool:
    return bool(_tallied(facts) or unrolled(facts))


def _tallied(facts: Facts) -> list[Term]:
    """The tables that count items."""
    tables = [
        each.target[1]
        for each in facts.stores
        if each.loop
        and each.change == ONE
        and each.target[2][0] != "const"
        and each.target[2] not in each.loops[-1].steps
    ]
    counters = [call.target for call in facts.calls if call.name in ("Counter", "bincount")]
    return tables + counters + [write.target for write in facts.writes if write.value in counters]


def unrolled(facts: Facts) -> list[Term]:
    """The tables of counts by which items are placed, or whose keys are repeated."""
    placing = [count for store in facts.stores for count in _places_by(store)]
    repeating = [
        count
        for keys in facts.loops
        for count in keys.subscripts
        if (key := _key_of(count, keys))
        if _repeats_key(count, key, keys) or _spends(count, key, keys)
    ]
    return [count[1] for count in (*placing, *repeating)]


def _key_of(count: Term, keys: Loop) -> Term | None:
    """The cursor that takes a table's positions in order."""
    sorted_keys = [("at", keys.over, each) for each in keys.counters if is_call(keys.over or NULL, "sorted")]
    return next((each for each in linear(count[2])[1] if each in keys.steps or each in sorted_keys), None)


def _places_by(store: Event) -> list[Term]:
    """The count in `output[--counts[item]] = item`."""
    return [
        count
        for count in linear(store.target[2])[1]
        if store.loop and count[0] == "at" and _is_key_of(count[2], store.value, store.loop)
        if any(offset(value, count) in (1, -1) for value in store.loop.values(count))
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
    values = [each.value for each in (*keys.writes, *keys.puts)]
    runs = [part for value in values for part in parts(value) if part[0] == "*"]
    runs = [run for run in runs if any(each[0] == "list" or is_call(each, "chr", "str") for each in operands(run))]
    runs += [call.target for call in keys.calls if call.name in _REPEATING]
    runs += [part for value in values for part in parts(value) if part[:2] == ("new", "string")]
    runs += [put.value for put in keys.puts if put.value[:2] == ("list", count)]
    return any(mentions(run, count) and _uses_key(run, key) for run in runs)


def _spends(count: Term, key: Term, keys: Loop) -> bool:
    """Whether a key is handed out as its count is lowered, and the next key follows when none is left."""
    is_lowered = any(offset(value, count) == -1 for value in keys.values(count))
    return (
        is_lowered
        and key in keys.one_way
        and any(count in atom for _, step in keys.steps[key] for atom in step.conditions)
        and _hands_out(keys, key)
    )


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
