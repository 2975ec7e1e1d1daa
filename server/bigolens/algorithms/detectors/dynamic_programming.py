"""Dynamic programming: a memo, a table, or the last rows of one kept in variables."""

from collections.abc import Container

from bigolens import ir
from bigolens.algorithms.detectors.recurrences import recurrences
from bigolens.algorithms.facts import Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ZERO,
    Term,
    elements,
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
from bigolens.cost.syntax import last_name

_CACHES = {"cache", "lru_cache"}
_MOST_OTHER_CALLS = 6
_MOST_STATES = 12


def dynamic_programming(facts: Facts, _: File) -> bool:
    if facts.recursions and (is_cached(facts.function) or _is_memoised(facts)):
        return True
    return any(each.is_table_step(facts) for each in recurrences(facts)) or any(map(_rolls, facts.loops))


def is_cached(function: ir.Function) -> bool:
    return any(last_name(node) in _CACHES for node in ir.walk(function.decorators))


def _is_memoised(facts: Facts) -> bool:
    """Whether it keeps what the recursion worked out under its arguments, and returns what it kept."""
    # A loader also keeps its results, but mostly calls other things.
    if (
        sum(call.callee is not facts.function and not is_extreme(call.target) for call in facts.calls)
        > _MOST_OTHER_CALLS
    ):
        return False
    first, given = facts.recursions[0], facts.derived(facts.params)
    # A mark that is set on the way in guards against cycles instead.
    entered = [
        each.target
        for each in facts.stores
        if each.order < first.order and not each.excludes(first) and integer(each.value)
    ]
    return any(
        any(mentions_any(key, given) for key in indices(store.target))
        and any(test.order < first.order and mentions(test.target, root(store.target)) for test in facts.tests)
        and any(mentions(way.value, store.target) for way in facts.results)
        for store in facts.stores
        if store.order > first.order and store.target not in first.arguments
        if store.value[0] != "const" or store.target not in entered
    )


def _rolls(loop: Loop) -> bool:
    """The best so far with or without each item, or the last terms of a recurrence."""
    states = {
        target: [without_modulus(write.value) for write in writes]
        for target, writes in loop.assigned.items()
        if target not in loop.steps and (target in loop.starts or (target[0] == "at" and target[2][0] == "const"))
    }
    if not loop.counters or len(states) > _MOST_STATES:
        return False
    if any(
        _restarts(state, loop) or any(_extends(value, state) for value in values) for state, values in states.items()
    ):
        return True
    reads = {
        (target, source): value
        for target, values in states.items()
        for value in values
        if _is_combination(value, states, loop)
        for source in parts(value)
        if source in states and source != target
    }
    is_chain = sum(_extends(value, source) for (_, source), value in reads.items()) > 2
    return is_chain or any((source, target) in reads and value != source for (target, source), value in reads.items())


def _extends(value: Term, state: Term) -> bool:
    """Whether a choice is made between carrying a state on with an item added, and starting again."""
    choices = [operands(part) for part in parts(value) if is_extreme(part)]
    if any(
        each[0] == "+" and linear(each)[1].get(state, 0) > 0 and elements(each) for choice in choices for each in choice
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
    return any(write.value[0] == "+" and elements(write.change) for write in writes) and any(
        (write.value == ZERO and ("<", total, ZERO) in write.guards) or _is_at_least_zero(write.value, total)
        for write in writes
    )


def _is_combination(value: Term, states: Container[Term], loop: Loop) -> bool:
    """Whether a value is made from states and items by adding, multiplying and choosing alone."""
    if value in states or value in loop.steps or value[0] in ("const", "at"):
        return True
    if value[0] == "+":
        return all(
            _is_combination(each, states, loop) and (count > 0 or each not in states)
            for each, count in linear(value)[1].items()
        )
    return (value[0] == "*" or is_extreme(value)) and all(
        _is_combination(each, states, loop) for each in operands(value)
    )
