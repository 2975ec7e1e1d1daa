"""Counting sort: a tally by key, and then the items gone through in order by it."""

from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import ONE, Term, elements, linear, mentions, offset, operands, parts


def counting_sort(facts: Facts, file: File) -> bool:
    if set(_tallied(facts)) & set(_unrolled(facts)):
        return True
    steps = [
        (bool(_tallied(each)), bool(_unrolled(each))) for each in (facts, *file.called(facts.calls)) if facts.params
    ]
    return (True, False) in steps and (False, True) in steps


def is_counting_step(facts: Facts) -> bool:
    return bool(_tallied(facts) or _unrolled(facts))


def _tallied(facts: Facts) -> list[Term]:
    """The tables that count items."""
    tables = [each.target[1] for each in facts.stores if each.loop and elements(each.target[2]) and each.change == ONE]
    return tables + [call.target for call in facts.calls if call.name == "Counter"]


def _unrolled(facts: Facts) -> list[Term]:
    """The tables of counts by which items are placed, or whose keys are repeated."""
    placing = [count for store in facts.stores for count in _places_by(store)]
    counts = [(count, keys) for keys in facts.loops for count in keys.subscripts if count[2] in keys.counters]
    return [count[1] for count in (*placing, *(count for count, keys in counts if _repeats_key(count, keys)))]


def _places_by(store: Event) -> list[Term]:
    """The count in `output[--counts[item]] = item`."""
    return [
        count
        for count in linear(store.target[2])[1]
        if store.loop and count[0] == store.value[0] == "at" and mentions(count[2], store.value)
        if any(offset(value, count) in (1, -1) for value in store.loop.values(count))
    ]


def _repeats_key(count: Term, keys: Loop) -> bool:
    """Whether a table's position is used as many times as the table says: by an inner loop, or by multiplying."""
    for inner in keys.loops:
        if any(count in (*atom, *linear(atom[-1])[1]) for atom in inner.test) or count in inner.starts.values():
            uses = [*(each.value for each in (*inner.stores, *inner.puts)), *(test.target for test in inner.tests)]
            if any(_uses_key(use, count[2]) for use in uses):
                return True
    return any(
        _uses_key(part[1], count[2])
        for output in (*keys.writes, *keys.puts)
        for part in parts(output.value)
        if part[::2] == ("*", count) and part[1][0] in ("list", "call")
    )


def _uses_key(term: Term, key: Term) -> bool:
    """Whether the key is a value there, rather than a position."""
    return term == key or (term[0] != "at" and any(_uses_key(each, key) for each in operands(term)))
