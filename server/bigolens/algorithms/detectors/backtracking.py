"""Backtracking: each choice is tried by recursion, and then taken back or left behind."""

from itertools import product

from bigolens.algorithms.detectors.dynamic_programming import is_cached, is_memoised
from bigolens.algorithms.detectors.traversals import marks_of
from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import RAISE, Event, Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    THIS,
    ZERO,
    Term,
    add,
    elements,
    holder,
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

_CUTTING = {"setLength", "resize"}
_MOST_STEPS = 36
_LAST_COLOUR = 3


def backtracking(facts: Facts, _: File) -> bool:
    if not (facts.branching or any(call.loop for call in facts.recursions)) or is_cached(facts.function):
        return False
    # A search reports failure by returning. One that raises is a parser, or a walk that guards against cycles.
    if max(len(facts.tests), len(facts.calls)) > _MOST_STEPS or any(way.target == RAISE for way in facts.exits):
        return False
    if is_memoised(facts) or any(_enters_items(call, facts) for call in facts.recursions):
        return False
    marks = marks_of(facts)
    if any(_is_lasting(mark, facts) for mark in (*marks, *facts.stores)):
        return False
    return any(
        tries(call, facts)
        for call in facts.recursions
        if marks or not _walks_a_tree(call, facts)
        for tries in (_undoes, _undoes_by_helper, _copies, _overwrites, _excludes_taken)
    )


def _is_lasting(mark: Event, facts: Facts) -> bool:
    """A note of a visit that all calls share, and that is never taken back."""
    if not mark.end:
        later = [write for write in facts.assigned[mark.target] if write.order > mark.order]
        is_reset = any(each.value[0] != "field" or ("==", each.target, each.value) in mark.all_guards for each in later)
        is_entered = mark.target[0] != "end" and mentions(facts.recursions[0].value, mark.target[2])
        return mark.value[0] == "field" and bool(later) and is_entered and not is_reset
    is_shared = mark.end == "keyed" and mark.target[0] in ("var", "field") and mark.target not in facts.assigned
    return is_shared and all(take.target != mark.target for take in facts.takes)


def _walks_a_tree(call: Event, facts: Facts) -> bool:
    """A walk that keeps the path to its node visits what is there, and makes no choices."""
    return any(
        value[0] in ("field", "at") and _is_inside(value, param)
        for param, value in facts.passed(call)
        if param != THIS or value[0] == "at"
    )


def _enters_items(call: Event, facts: Facts) -> bool:
    """A walk through nested data. Its marks guard against data that holds itself."""
    return any(
        call.loop and value[:2] == ("at", param) == ("at", call.loop.over) for param, value in facts.passed(call)
    )


def _is_inside(value: Term, node: Term) -> bool:
    """Whether a value is reached from a node through one of its fields."""
    owner = holder(value) or (operands(value)[0] if value[0] == "call" and operands(value) else None)
    return owner is not None and ((owner == node and value[0] == "field") or _is_inside(owner, node))


def _undoes(call: Event, facts: Facts) -> bool:
    """Whether a change made before a recursive call is taken back after it."""
    kept = [
        each
        for each in facts.writes
        if each.target[0] == "at"
        or (holder(each.target) and each.value[0] == "const")
        or (each.loop and facts.results and each.value[0] == "+" and elements(each.change))
    ]
    changes = [each for each in (*kept, *facts.puts, *facts.takes) if not each.excludes(call)]
    before = [each for each in changes if each.order < call.order]
    after = [each for each in changes if each.order > call.order and not mentions(each.value, call.target)]
    cuts = [each for each in facts.calls if each.name in _CUTTING and each.order > call.order]
    return any(
        _is_reversed(change, undo, facts) if change.end or undo.end else _is_restored(change, undo)
        for change, undo in product(before, after)
        if change.loop is undo.loop
    ) or any(change.end and change.target == cut.receiver for change, cut in product(before, cuts))


def _is_reversed(change: Event, undo: Event, facts: Facts) -> bool:
    """An item is put and then taken, or taken and then put back."""
    if not change.end:
        return undo in facts.takes and change.target == undo.value
    return change.target == undo.target and bool(undo.end) and (change in facts.puts) != (undo in facts.puts)


def _is_restored(change: Event, undo: Event) -> bool:
    if change.target != undo.target:
        return False
    if undo.value[0] in ("^", "&") or root(undo.value) == root(undo.target):
        return True
    if mentions(undo.value, undo.target):
        return add(change.change, undo.change) == ZERO
    # A mark that moves on from "entered" to "done" belongs to a search for cycles.
    is_finished = 0 < (integer(change.value) or 0) < (integer(undo.value) or 0) <= _LAST_COLOUR
    is_named = undo.value[0] == "field" or (undo.value[0] == "var" and not undo.origin.sees_local(undo.value[1]))
    is_blank = undo.value[0] == "const" or (is_named and undo.loop is not None)
    is_restored = is_blank or ("==", undo.target, undo.value) in change.all_guards
    return is_restored and not is_finished and change.value != undo.value


def _undoes_by_helper(call: Event, facts: Facts) -> bool:
    """One helper places and another removes, or one does both by a flag."""
    helpers = [
        each
        for each in facts.calls
        if each.loop is call.loop and (each.is_unseen_effect or each.callee not in (None, facts.function))
    ]
    return call.loop is not None and any(
        _is_pair(first, second, call)
        for first, second in product(helpers, helpers)
        if first.order < call.order < second.order and first.receiver == second.receiver
    )


def _is_pair(first: Event, second: Event, call: Event) -> bool:
    is_same: bool = first.target[1] == second.target[1]
    if first.callee and len(first.arguments) > 1 and first.arguments[:-1] == second.arguments[:-1]:
        is_flagged = first.value != second.value and first.value[-1][0] == second.value[-1][0] == "const"
        return is_flagged if is_same else first.value == second.value
    # A move is made on a state that the call is handed, where a walk would hand on the child itself.
    is_move = any(call.loops[0].varies(each) and each not in call.arguments for each in first.arguments)
    is_handed = first.receiver in (None, THIS, *call.arguments)
    return is_move and is_handed and not is_same and second.arguments in (first.arguments, ())


def _is_longer(value: Term, param: Term) -> bool:
    """A list or text with something added. Java's and C++'s characters are their code."""
    if param not in value or not (value[0] in ("+", "list", "format") or is_call(value, "concat")):
        return False
    if min(linear(value)[1].values()) < 0:
        return False
    return len(operands(value)) > 1 or value[0] == "format" or linear(value)[0] >= ord(" ")


def _copies(call: Event, facts: Facts) -> bool:
    """Whether a choice recurses on a longer copy of a partial solution, which is put out or counted when whole."""
    passed = [(param, each) for param, value in facts.passed(call) for each in (value, *facts.values(value))]
    if any(value[0] == "field" for _, value in passed):
        return False
    prints = [each for each in facts.calls if each.name in PRINTS]
    outputs = [each.value for each in (*facts.puts, *prints) if not each.loop and not _is_mark(each, facts)]
    outputs += [way.value for way in facts.results if way.value[0] == "list" and call.loop]
    if call.loop and any(call.target in test.target for test in facts.tests):
        outputs += [way.value for way in facts.results if not way.loop]
    lengths = [test.target for test in facts.tests] if call.loop and call.is_conditional else []
    return any(
        any(mentions(output, param) for output in outputs)
        or (any(mentions(atom, ("len", param)) for atom in lengths) and any(part[0] == "list" for part in parts(value)))
        for param, value in passed
        if _is_longer(value, param)
    )


def _overwrites(call: Event, facts: Facts) -> bool:
    """Whether each choice is written over the last in one place of a solution, or into a copy that is handed on."""
    if not call.loop:
        return False
    places = [param for param, value in facts.passed(call) if offset(value, param) == 1]
    copies = [
        value
        for param, value in facts.passed(call)
        if value != param and any(mentions(each, param) for each in (value, *call.loop.values(value)))
        if value[0] in ("var", "call", "slice", "new")
    ]
    return any(
        (put.target in copies or root(put.target) in copies or (not put.end and put.target[2] in places))
        and put.order < call.order
        and put.loop is call.loop
        and mentions_any(put.value, call.loop.counters)
        for put in (*call.loop.stores, *call.loop.puts)
    )


def _is_mark(put: Event, facts: Facts) -> bool:
    return put.end == "keyed" and any(mentions(test.target, put.target) for test in facts.tests)


def _excludes_taken(call: Event, facts: Facts) -> bool:
    """Whether each choice joins a copy of the set, or mask, of those taken, which rules out later ones."""
    grown = [param for param, value in facts.passed(call) if value[0] == "|" and param in value]
    asked = [*call.conditions, *call.loops[0].starts.values()] if call.loop else []
    return any(mentions_any(term, facts.derived(grown)) for term in asked)
