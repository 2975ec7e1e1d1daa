"""Counting sort: a tally by key, and then the items written out by it."""

from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import ONE, elements, linear, mentions, offset, parts, root


def counting_sort(facts: Facts, file: File) -> bool:
    if _tallies(facts) and _writes_out(facts):
        return True
    steps = [(_tallies(each), _writes_out(each)) for each in (facts, *file.called(facts.calls)) if facts.params]
    return (True, False) in steps and (False, True) in steps


def is_counting_step(facts: Facts) -> bool:
    return _tallies(facts) or _writes_out(facts)


def _tallies(facts: Facts) -> bool:
    return any(store.loop and elements(store.target[2]) and store.change == ONE for store in facts.stores)


def _writes_out(facts: Facts) -> bool:
    return any(map(_places_by_count, facts.stores)) or any(map(_repeats_keys, (*facts.stores, *facts.puts)))


def _places_by_count(store: Event) -> bool:
    """`output[--counts[item]] = item`."""
    return (
        store.loop is not None
        and store.value[0] == "at"
        and any(
            mentions(count[2], store.value) and offset(value, count) in (1, -1)
            for count in linear(store.target[2])[1]
            if count[0] == "at"
            for value in store.loop.values(count)
        )
    )


def _repeats_keys(output: Event) -> bool:
    """Whether an output is each position of a table, as many times as the table says."""
    for keys in output.loops:
        inner = output.loops[0]
        for count in keys.subscripts:
            if count[2] not in keys.counters or count[1] == root(output.target):
                continue
            if inner is not keys and count[2] in linear(output.value)[1] and not elements(output.value):
                is_repeated = any(mentions(term, count) for term in (*inner.test, *inner.starts.values()))
            else:
                is_repeated = any(
                    part[0] == "*" and part[1][0] == "list" and part[2] == count and mentions(part[1], count[2])
                    for part in parts(output.value)
                )
            if is_repeated:
                return True
    return False
