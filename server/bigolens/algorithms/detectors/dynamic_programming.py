"""Dynamic programming: a memo, a table, or the last rows of one kept in variables."""

from collections.abc import Collection, Iterable

from bigolens.algorithms.detectors.recurrences import recurrences
from bigolens.algorithms.detectors.traversals import descends
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, addends, without_modulus
from bigolens.algorithms.events.conditions import Pair
from bigolens.algorithms.events.expressions import BISECT
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    any_mentions,
    elements,
    holder,
    indices,
    integer,
    is_call,
    is_extreme,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import ZERO, Call, Const, Either, Field, Item, Less, Product, Sum, Term, Var
from bigolens.algorithms.events.trace import Event, Loop, Store, Trace
from bigolens.facts import roles
from bigolens.facts.calls import has_library_memoiser

_ARITHMETIC = roles.EXTREME | roles.ABS | roles.RANGE | roles.SUM | roles.BEGIN | roles.END | {BISECT}
_MOST_OTHER_CALLS = 6
_MOST_STATES = 12


def dynamic_programming(trace: Trace, file: File) -> bool:
    """`memo[n] = f(n - 1) + ...`, `best[i] = max(best[i - 1], ...)` or `a, b = b, a + b`."""
    if _builds_on_calls(trace) and (
        has_library_memoiser(trace.function) or is_memoised(trace) or _weighs_subtrees(trace)
    ):
        return True
    return (
        any(each.is_table_step(trace) for each in file.about(trace, recurrences))
        or any(_rolls(loop, trace) for loop in trace.loops)
        or any(map(_doubles_jumps, trace.stores))
    )


def _builds_on_calls(trace: Trace) -> bool:
    """A cached look-up that only hands its question on, and returns that answer as it is, has no subproblems."""
    returned = [way.value for way in trace.results]
    tested = [each for atom in trace.tested for each in atom.operands]
    return any(call.target not in returned or call.target in tested for call in trace.recursions)


def is_memoised(trace: Trace) -> bool:
    """Whether it keeps what the recursion worked out under its arguments, and returns what it kept."""
    # A loader also keeps its results, but mostly calls other things.
    other_calls = sum(call.callee is not trace.function and call.name not in _ARITHMETIC for call in trace.calls)
    return other_calls <= _MOST_OTHER_CALLS and any(
        _is_memo_entry(store.target, call, trace) and not _is_mark(store, call, trace)
        for store in trace.stores
        for call in trace.recursions
        if store.order > call.order and store.target not in call.arguments and store.value != store.target
    )


def _is_memo_entry(entry: Item, call: Event, trace: Trace) -> bool:
    """Whether its key comes from the parameters, its table is asked before the call, and it is returned."""
    given = trace.derived(trace.params)
    asked = [test.target for test in trace.tests if test.order < call.order]
    returned = [way.value for way in trace.results[:1] if way.order < call.order]
    readings = [entry, *(Call(name, 0, entry.operands) for name in roles.FIND)]
    return (
        any(mentions_any(key, given) for key in indices(entry))
        and any_mentions((*asked, *returned), root(entry))
        and any(mentions_any(way.value, readings) for way in trace.results)
    )


def _is_mark(store: Event, call: Event, trace: Trace) -> bool:
    """A mark that is set on the way in guards against cycles, unless it is the answer that is returned at the end."""
    is_set_before = any(
        each.order < call.order and not each.excludes(call) and integer(each.value)
        for each in trace.assigned[store.target]
    )
    return type(store.value) is Const and is_set_before and not mentions(trace.results[-1].value, store.target)


def _weighs_subtrees(trace: Trace) -> bool:
    """Each subtree gives an answer for each of its states, and the best of them is chosen."""
    answers = [call.target for call in trace.recursions if descends(call, trace)]
    choices = [call.target for call in trace.calls if is_extreme(call.target)]
    return any(len({_key(part) for part in parts(choice) if holder(part) in answers}) > 1 for choice in choices)


def _key(member: Term) -> Term | str:
    return member.index if type(member) is Item else member.name if type(member) is Field else terms.MINUS_ONE


def _doubles_jumps(store: Store) -> bool:
    """`up[i][k] = up[up[i][k - 1]][k - 1]`."""
    table, keys = root(store.target), indices(store.value)
    return (
        store.loop is not None
        and len(keys) == len(indices(store.target)) == 2
        and root(store.value) == table
        and any(type(key) is Item and root(key) == table for key in keys)
    )


def _rolls(loop: Loop, trace: Trace) -> bool:
    """The best so far with or without each item, or the last terms of a recurrence, kept in a few variables."""
    if not loop.counters or len(states := _states(loop)) > _MOST_STATES:
        return False
    positions = {each for item in loop.subscripts for each in addends(item.index)}
    carried = [state for state in states if state not in positions and _is_set_before(state, loop, trace)]
    if any(_restarts(state, loop) or any(_extends(value, state) for value in states[state]) for state in carried):
        return True
    reads = _reads(states)
    return sum(_extends(value, source) for (_, source), value in reads.items()) > 2 or _feed_each_other(carried, reads)


def _states(loop: Loop) -> dict[Term, list[Term]]:
    """The variables and fixed cells that a loop writes, less its cursors, with their values less a fixed modulus."""
    return {
        target: [write.value if _has_varying_divisor(write, loop) else without_modulus(write.value) for write in writes]
        for target, writes in loop.assigned.items()
        if target not in loop.one_way
        if type(target) is Var or (type(target) is Item and type(target.index) is Const)
    }


def _has_varying_divisor(write: Event, loop: Loop) -> bool:
    return type(write.value) is terms.Remainder and loop.varies(write.value.right)


def _is_set_before(state: Term, loop: Loop, trace: Trace) -> bool:
    return state in trace.params or type(state) is Item or trace.assigned[state][0].order <= loop.order


def _reads(states: dict[Term, list[Term]]) -> dict[Pair, Term]:
    """For each state and another that it is computed from, the value: one that is no mere copy, if there is one."""
    return {
        (target, source): value
        for target, values in states.items()
        for value in sorted(values, key=lambda each: each not in states)
        if _is_combination(value, states)
        for source in parts(value)
        if source in states and source != target
    }


def _feed_each_other(carried: list[Term], reads: dict[Pair, Term]) -> bool:
    """Whether two carried states lie on a cycle that does more than exchange them."""
    return any(
        value != source
        and target in (cycle := _sources(source, reads))
        and sum(each in cycle and target in _sources(each, reads) for each in carried) > 1
        and not _is_relayed_total(cycle, reads)
        for (target, source), value in reads.items()
    )


def _is_relayed_total(cycle: list[Term], reads: dict[Pair, Term]) -> bool:
    """Whether each state is just one other with something added: a running total under several names."""
    steps = [(target, source, value) for (target, source), value in reads.items() if target in cycle]
    return len(steps) == len(cycle) and all(
        addends(value).get(source) == 1 and not mentions(value, target) for target, source, value in steps
    )


def _sources(state: Term, reads: Iterable[Pair]) -> list[Term]:
    """A state and all that it is computed from, at any remove."""
    found = [state]
    for each in found:
        found += [source for target, source in reads if target == each and source not in found]
    return found


def _extends(value: Term, state: Term) -> bool:
    """`max(state + item, ...)` or `max(state, 0) + item`: a state is carried on with an item, or starts again."""
    options = [each for part in parts(value) if is_extreme(part) for each in part.operands if elements(each)]
    if any(_grows(option, state) for option in options):
        return True
    return bool(type(value) is Sum and elements(value)) and any(
        count > 0 and _is_at_least_zero(term, state) for term, count in addends(value).items()
    )


def _grows(value: Term, state: Term) -> bool:
    if type(value) is Sum:
        return addends(value).get(state, 0) > 0
    return type(value) is Product and state in value.operands


def _is_at_least_zero(term: Term, state: Term) -> bool:
    return is_call(term, roles.MAX) and set(term.operands) == {state, ZERO}


def _restarts(total: Term, loop: Loop) -> bool:
    """A running total that starts again when it falls below zero."""
    writes = loop.assigned[total]
    items = [write.change for write in writes if type(write.value) is Sum and elements(write.change)]
    return any(
        _is_at_least_zero(write.value, total)
        or (write.value in (ZERO, item) and {Less(total, ZERO), Less(add(total, item), item)} & set(write.guards))
        for write in writes
        for item in items
    )


def _is_combination(value: Term, states: Collection[Term]) -> bool:
    """Whether the states enter a value by adding, multiplying and choosing alone."""
    if value in states or not mentions_any(value, states):
        return True
    if type(value) is Sum:
        return all(
            _is_combination(each, states) and (count > 0 or not mentions_any(each, states))
            for each, count in addends(value).items()
        )
    if type(value) is Product and any(map(_is_negated, parts(value))):
        return False
    is_combining = type(value) in (Product, Either) or is_extreme(value)
    return is_combining and all(_is_combination(each, states) for each in value.operands)


def _is_negated(term: Term) -> bool:
    return type(term) is Sum and not term.constant and set(addends(term).values()) == {-1}
