"""Backtracking: each choice is tried by recursion, and then taken back or left behind."""

from itertools import product

from bigolens.algorithms.detectors.dynamic_programming import is_cached
from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import RAISE, Event, Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ZERO,
    Term,
    add,
    holder,
    integer,
    linear,
    mentions,
    mentions_any,
    offset,
    operands,
    parts,
    root,
)

_MOST_TESTS = 40


def backtracking(facts: Facts, _: File) -> bool:
    if not (facts.branching or any(call.loop for call in facts.recursions)) or is_cached(facts.function):
        return False
    # A search reports failure by returning. One that raises is a parser, or a walk that guards against cycles.
    if len(facts.tests) > _MOST_TESTS or any(way.target == RAISE for way in facts.exits):
        return False
    return any(
        _undoes(call, facts) or _undoes_by_helper(call, facts) or _copies(call, facts) or _overwrites(call, facts)
        for call in facts.recursions
    )


def _undoes(call: Event, facts: Facts) -> bool:
    """Whether a change made before a recursive call is taken back after it."""
    kept = [
        each for each in facts.writes if each.target[0] == "at" or (holder(each.target) and each.value[0] == "const")
    ]
    before = [each for each in (*kept, *facts.puts) if each.order < call.order and not each.excludes(call)]
    after = [each for each in (*kept, *facts.takes) if each.order > call.order and not each.excludes(call)]
    return any(
        _is_undone(change, undo) and not mentions(undo.value, call.target) for change, undo in product(before, after)
    )


def _is_undone(change: Event, undo: Event) -> bool:
    if change.target != undo.target or change.loop is not undo.loop or bool(change.end) != bool(undo.end):
        return False
    if undo.end or undo.value[0] in ("^", "&") or root(undo.value) == root(undo.target):
        return True
    if mentions(undo.value, undo.target):
        return add(change.change, undo.change) == ZERO
    # A mark that moves on from "entered" to "done" belongs to a search for cycles.
    is_finished = 0 < (integer(change.value) or 0) < (integer(undo.value) or 0)
    is_restored = undo.value[0] == "const" or ("==", undo.target, undo.value) in change.all_guards
    return is_restored and not is_finished and change.value != undo.value


def _undoes_by_helper(call: Event, facts: Facts) -> bool:
    """One helper places and another removes, or one does both by a flag."""
    helpers = [each for each in facts.calls if each.callee not in (None, facts.function) and each.loop is call.loop]
    return call.loop is not None and any(
        first.arguments[:-1] == second.arguments[:-1]
        and (first.callee is second.callee) != (first.value == second.value)
        for first, second in product(helpers, helpers)
        if first.order < call.order < second.order and len(first.arguments) > 1
    )


def _is_longer(value: Term, param: Term) -> bool:
    """A list or text with something added. Java's and C++'s characters are their code."""
    return value[0] in ("+", "list") and param in value and (len(operands(value)) > 1 or linear(value)[0] >= ord(" "))


def _copies(call: Event, facts: Facts) -> bool:
    """Whether a choice recurses on a longer copy of a partial solution, which is put out or counted when whole."""
    passed = [(param, each) for param, value in facts.passed(call) for each in (value, *facts.values(value))]
    if any(value[0] == "field" for _, value in passed):
        return False
    prints = [each for each in facts.calls if each.name in PRINTS]
    outputs = [each.value for each in (*facts.puts, *prints) if not each.loop]
    outputs += [way.value for way in facts.results if way.value[0] == "list" and call.loop]
    lengths = [test.target for test in facts.tests] if call.loop and call.is_conditional else []
    return any(
        any(mentions(output, param) for output in outputs)
        or (any(mentions(atom, ("len", param)) for atom in lengths) and any(part[0] == "list" for part in parts(value)))
        for param, value in passed
        if _is_longer(value, param)
    )


def _overwrites(call: Event, facts: Facts) -> bool:
    """Whether each choice is written over the last in one place of a solution, and the next place follows."""
    places = [param for param, value in facts.passed(call) if offset(value, param) == 1]
    return call.loop is not None and any(
        store.order < call.order and store.target[2] in places and mentions_any(store.value, call.loop.counters)
        for store in call.loop.stores
    )
