"""Dynamic programming: a memo, a table, or the last rows of one kept in variables."""

from collections.abc import Collection, Iterable

from bigolens import ir
from bigolens.algorithms.detectors.recurrences import recurrences
from bigolens.algorithms.detectors.traversals import descends
from bigolens.algorithms.expressions import BISECT
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ZERO,
    Term,
    add,
    elements,
    holder,
    indices,
    integer,
    is_call,
    is_extreme,
    linear,
    mentions,
    mentions_any,
    operands,
    parts,
    root,
    without_modulus,
)
from bigolens.facts.syntax import last_name
from bigolens.library import library_for

_ARITHMETIC = {"min", "max", "abs", "range", "sum", "begin", "end", BISECT}
_MOST_OTHER_CALLS = 6
_MOST_STATES = 12


def dynamic_programming(facts: Facts, file: File) -> bool:
    if facts.recursions and (is_cached(facts.function) or is_memoised(facts) or _weighs_subtrees(facts)):
        return True
    return (
        any(each.is_table_step(facts) for each in file.about(facts, recurrences))
        or any(_rolls(loop, facts) for loop in facts.loops)
        or any(map(_doubles_jumps, facts.stores))
    )


def is_cached(function: ir.Function) -> bool:
    memoisers = library_for(function.module.language).memoisers
    return any(last_name(node) in memoisers for node in ir.walk(function.decorators))


def is_memoised(facts: Facts) -> bool:
    """Whether it keeps what the recursion worked out under its arguments, and returns what it kept."""
    # A loader also keeps its results, but mostly calls other things.
    if (
        sum(call.callee is not facts.function and call.name not in _ARITHMETIC for call in facts.calls)
        > _MOST_OTHER_CALLS
    ):
        return False
    given = facts.derived(facts.params)
    asked = [(test.order, test.target) for test in facts.tests] + [(way.order, way.value) for way in facts.results[:1]]
    return any(
        any(mentions_any(key, given) for key in indices(store.target))
        and any(order < call.order and mentions(term, root(store.target)) for order, term in asked)
        and any(
            mentions_any(way.value, (store.target, ("call", "find", 0, *store.target[1:]))) for way in facts.results
        )
        and not _is_mark(store, call, facts)
        for store in facts.stores
        for call in facts.recursions
        if store.order > call.order and store.target not in call.arguments and store.value != store.target
    )


def _is_mark(store: Event, call: Event, facts: Facts) -> bool:
    """A mark that is set on the way in guards against cycles, unless it is the answer that is returned at the end."""
    return (
        store.value[0] == "const"
        and any(
            each.order < call.order and not each.excludes(call) and integer(each.value)
            for each in facts.assigned[store.target]
        )
        and not mentions(facts.results[-1].value, store.target)
    )


def _weighs_subtrees(facts: Facts) -> bool:
    """Each subtree gives an answer for each of its states, and the best of them is chosen."""
    answers = [call.target for call in facts.recursions if descends(call, facts)]
    choices = [call.target for call in facts.calls if is_extreme(call.target)]
    return any(len({part[2] for part in parts(choice) if holder(part) in answers}) > 1 for choice in choices)


def _doubles_jumps(store: Event) -> bool:
    """`up[i][k] = up[up[i][k - 1]][k - 1]`."""
    table, keys = root(store.target), indices(store.value)
    return (
        store.loop is not None
        and len(keys) == len(indices(store.target)) == 2
        and root(store.value) == table
        and any(key[0] == "at" and root(key) == table for key in keys)
    )


def _rolls(loop: Loop, facts: Facts) -> bool:
    """The best so far with or without each item, or the last terms of a recurrence."""
    states = {
        target: [write.value if _is_remainder(write.value, loop) else without_modulus(write.value) for write in writes]
        for target, writes in loop.assigned.items()
        if target not in loop.one_way and (target[0] == "var" or (target[0] == "at" and target[2][0] == "const"))
    }
    if not loop.counters or len(states) > _MOST_STATES:
        return False
    positions = {each for part in loop.subscripts for each in linear(part[2])[1]}
    carried = [
        state
        for state in states
        if state not in positions
        and (state in facts.params or state[0] == "at" or facts.assigned[state][0].order <= loop.order)
    ]
    if any(_restarts(state, loop) or any(_extends(value, state) for value in states[state]) for state in carried):
        return True
    reads = {
        (target, source): value
        for target, values in states.items()
        for value in sorted(values, key=lambda each: each not in states)
        if _is_combination(value, states)
        for source in parts(value)
        if source in states and source != target
    }
    if sum(_extends(value, source) for (_, source), value in reads.items()) > 2:
        return True
    # Two states feed each other, and are not merely exchanged.
    return any(
        value != source
        and target in (circle := _sources(source, reads))
        and sum(each in circle and target in _sources(each, reads) for each in carried) > 1
        for (target, source), value in reads.items()
    )


def _is_remainder(value: Term, loop: Loop) -> bool:
    return value[0] == "%" and loop.varies(value[2])


def _sources(state: Term, reads: Iterable[tuple[Term, Term]]) -> list[Term]:
    """A state and all that it is computed from, at any remove."""
    found = [state]
    for each in found:
        found += [source for target, source in reads if target == each and source not in found]
    return found


def _extends(value: Term, state: Term) -> bool:
    """Whether a choice is made between carrying a state on with an item added, and starting again."""
    choices = [operands(part) for part in parts(value) if is_extreme(part)]
    grown = [each for choice in choices for each in choice if elements(each)]
    if any(
        (each[0] == "+" and linear(each)[1].get(state, 0) > 0) or (each[0] == "*" and state in each) for each in grown
    ):
        return True
    return bool(value[0] == "+" and elements(value)) and any(
        count > 0 and _is_at_least_zero(term, state) for term, count in linear(value)[1].items()
    )


def _is_at_least_zero(term: Term, state: Term) -> bool:
    return is_call(term, "max") and set(operands(term)) == {state, ZERO}


def _restarts(total: Term, loop: Loop) -> bool:
    """A running total that starts again when it falls below zero."""
    writes = loop.assigned[total]
    items = [write.change for write in writes if write.value[0] == "+" and elements(write.change)]
    return any(
        _is_at_least_zero(write.value, total)
        or (
            write.value in (ZERO, item)
            and not {("<", total, ZERO), ("<", add(total, item), item)}.isdisjoint(write.guards)
        )
        for write in writes
        for item in items
    )


def _is_combination(value: Term, states: Collection[Term]) -> bool:
    """Whether the states enter a value by adding, multiplying and choosing alone."""
    if value in states or not mentions_any(value, states):
        return True
    if value[0] == "+":
        return all(
            _is_combination(each, states) and (count > 0 or not mentions_any(each, states))
            for each, count in linear(value)[1].items()
        )
    if value[0] == "*" and any(
        set(linear(factor)[1].values()) == {-1} for factor in parts(value) if factor[:2] == ("+", 0)
    ):
        return False
    return (value[0] in ("*", "either") or is_extreme(value)) and all(
        _is_combination(each, states) for each in operands(value)
    )
