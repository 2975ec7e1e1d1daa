"""Backtracking: each choice is tried by recursion, and then taken back or left behind."""

from itertools import product

from bigolens.algorithms.detectors.dynamic_programming import is_memoised
from bigolens.algorithms.detectors.traversals import marks_of
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, addends, is_character, offset
from bigolens.algorithms.events.conditions import Atom, limit
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    any_mentions,
    elements,
    holder,
    integer,
    is_call,
    is_extreme,
    is_field_of,
    is_item_of,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import THIS, Call, Const, Equal, Field, Format, Item, ListOf, Sum, Term, Var, Xor
from bigolens.algorithms.events.trace import CallEvent, End, Event, Loop, Store, Trace, Update
from bigolens.facts import roles
from bigolens.facts.calls import has_library_memoiser

_MOST_STEPS = 36
_LAST_COLOUR = 3


def backtracking(trace: Trace, _: File) -> bool:
    """`path.append(x); search(); path.pop()`, or `search(path + [x])`, for each of several choices."""
    has_choices = trace.branching or any(call.loop for call in trace.recursions)
    if not has_choices or _is_other_recursion(trace):
        return False
    marks = marks_of(trace)
    if any(_is_lasting(mark, trace) for mark in (*marks, *trace.stores)):
        return False
    return any(
        tries(call, trace)
        for call in trace.recursions
        if marks or not _walks_a_tree(call, trace)
        for tries in (_undoes, _undoes_by_helper, _copies, _overwrites, _excludes_taken)
    )


def _is_other_recursion(trace: Trace) -> bool:
    """A search is short, keeps no results, and reports failure by returning. A parser or a guarded walk raises."""
    return (
        max(len(trace.tests), len(trace.calls)) > _MOST_STEPS
        or any(way.target is terms.RAISE for way in trace.exits)
        or has_library_memoiser(trace.function)
        or is_memoised(trace)
        or any(_enters_items(call, trace) for call in trace.recursions)
    )


def _is_lasting(mark: Event, trace: Trace) -> bool:
    """A note of a visit that all calls share, and that is never taken back."""
    if type(mark) is Store:
        return _moves_on_to_done(mark, trace) or _stays_visited(mark, trace)
    is_shared = mark.end is End.KEYED and type(mark.target) in (Var, Field) and mark.target not in trace.assigned
    return is_shared and all(take.target != mark.target for take in trace.takes)


def _stays_visited(mark: Store, trace: Trace) -> bool:
    """`visited[node] = True`, which bars later calls, and nothing else changes that table."""
    table = root(mark.target)
    if mark.value != Const(True) or mark.target.index not in trace.params:
        return False
    is_changed = any(each is not mark and root(each.target) == table for each in (*trace.writes, *trace.takes))
    return not is_changed and any(any_mentions(call.guards, table) for call in trace.recursions)


def _moves_on_to_done(mark: Store, trace: Trace) -> bool:
    """`colour[node] = Colour.GREY`, and later another named state, but never the one that it had before."""
    if type(mark.value) is not Field or not mentions(trace.recursions[0].value, mark.target.index):
        return False
    later = [write.value for write in trace.assigned[mark.target] if write.order > mark.order]
    return bool(later) and all(
        type(each) is Field and Equal(mark.target, each) not in mark.all_guards for each in later
    )


def _walks_a_tree(call: CallEvent, trace: Trace) -> bool:
    """A walk that keeps the path to its node visits what is there, and makes no choices."""
    return any(
        (type(value) is Item or (type(value) is Field and param != THIS)) and _is_inside(value, param)
        for param, value in trace.passed(call)
    )


def _enters_items(call: CallEvent, trace: Trace) -> bool:
    """A walk through nested data. Its marks guard against data that holds itself."""
    return any(
        call.loop and call.loop.over == param and is_item_of(value, param) for param, value in trace.passed(call)
    )


def _is_inside(value: Term, node: Term) -> bool:
    """Whether a value is reached from a node through one of its fields."""
    owner = value.operands[0] if type(value) is Call and value.operands else holder(value)
    return is_field_of(value, node) or (owner is not None and _is_inside(owner, node))


def _undoes(call: CallEvent, trace: Trace) -> bool:
    """Whether a change made before a recursive call is taken back after it."""
    writes = [write for write in trace.writes if _may_be_choice(write, trace)]
    changes = [each for each in (*writes, *trace.puts, *trace.takes) if not each.excludes(call)]
    before = [each for each in changes if each.order < call.order]
    if not _has_goal(trace):
        before = [each for each in before if not _may_keep_path(each, call, trace)]
    after = [each for each in changes if each.order > call.order and not mentions(each.value, call.target)]
    return any(_takes_back(undo, change, trace) for change, undo in product(before, after)) or any(
        change.end and _is_truncated_after(change.target, call, trace) for change in before
    )


def _may_keep_path(change: Event, call: CallEvent, trace: Trace) -> bool:
    """A plain walk also notes each node on the way in, or keeps those that it is inside to guard against cycles."""
    is_asked = any(type(atom) in (terms.In, terms.NotIn) and limit(atom) == change.target for atom in trace.tested)
    return is_asked or (call.loop is not None and change.loop is None)


def _has_goal(trace: Trace) -> bool:
    """Whether it asks how far it has come, or adds up or weighs what its choices give."""
    answers = [call.target for call in trace.recursions]
    values = [each.value for each in (*trace.writes, *trace.results)]
    if any((type(value) is Sum or is_extreme(value)) and mentions_any(value, answers) for value in values):
        return not any(type(value) is Sum and _has_text(value) for value in values)
    bounds = [atom for loop in trace.loops for atom in loop.test]
    return any(_measures_progress(atom, trace) for atom in trace.tested if atom not in bounds)


def _has_text(term: Term) -> bool:
    return any(type(each) is Const and isinstance(each.value, str) for each in term.operands)


def _measures_progress(atom: Atom, trace: Trace) -> bool:
    """`node == target`, `len(path) == n`, or `not rest` for a parameter that is used up."""
    if isinstance(atom, terms.Truth):
        return any(param == atom.value and type(value) in (Sum, terms.Slice) for param, value in trace.updates)
    if type(atom) in (terms.In, terms.NotIn) or _has_text(atom):
        return False
    measures = [each for side in atom.operands for each in addends(side)]
    grown = [terms.Length(put.target) for put in trace.puts if any(put.target == each.target for each in trace.takes)]
    return any(each in grown or each in trace.params for each in measures)


def _may_be_choice(write: Event, trace: Trace) -> bool:
    """A store, a flag on an object, or an item that is added to a total."""
    if type(write) is Store or (holder(write.target) and type(write.value) is Const):
        return True
    return bool(write.loop and trace.results and type(write.value) is Sum and elements(write.change))


def _is_truncated_after(container: Term, call: Event, trace: Trace) -> bool:
    return any(
        cut.name in roles.TRUNCATE and cut.order > call.order and cut.receiver == container for cut in trace.calls
    )


def _takes_back(undo: Event, change: Event, trace: Trace) -> bool:
    """An item is put and then taken, taken and then put back, stored and then removed, or written back."""
    if change.loop is not undo.loop:
        return False
    if change.end:
        return change.target == undo.target and bool(undo.end) and (change in trace.puts) != (undo in trace.puts)
    if undo.end:
        return undo in trace.takes and change.target == undo.value
    return change.target == undo.target and _restores(undo, change)


def _restores(undo: Event, change: Event) -> bool:
    value = undo.value
    if type(value) in (Xor, terms.BitAnd) or root(value) == root(undo.target):
        return True
    if mentions(value, undo.target):
        return add(change.change, undo.change) == terms.ZERO
    # A mark that moves on from "entered" to "done" belongs to a search for cycles.
    is_finished = 0 < (integer(change.value) or 0) < (integer(value) or 0) <= _LAST_COLOUR
    is_named = type(value) is Field or (type(value) is Var and not undo.origin.sees_local(value.name))
    is_blank = type(value) is Const or (is_named and undo.loop is not None)
    was_there = Equal(undo.target, value) in change.all_guards
    return (is_blank or was_there) and not is_finished and change.value != value


def _undoes_by_helper(call: CallEvent, trace: Trace) -> bool:
    """One helper places and another removes, or one does both by a flag."""
    if not call.loop:
        return False
    calls = call.loop.direct(trace.calls)
    helpers = [each for each in calls if each.is_unseen_effect or each.callee not in (None, trace.function)]
    return any(
        _is_pair(first, second, call)
        for first, second in product(helpers, helpers)
        if first.order < call.order < second.order and first.receiver == second.receiver
    )


def _is_pair(first: CallEvent, second: CallEvent, call: CallEvent) -> bool:
    is_same = first.target.callee == second.target.callee
    if first.callee and len(first.arguments) > 1 and first.arguments[:-1] == second.arguments[:-1]:
        flag, other = first.arguments[-1], second.arguments[-1]
        return (flag != other and type(flag) is type(other) is Const) if is_same else flag == other
    # A move is made on a state that the call is handed, where a walk would hand on the child itself.
    is_move = any(call.loops[0].varies(each) and each not in call.arguments for each in first.arguments)
    is_handed = first.receiver in (None, THIS, *call.arguments)
    return is_move and is_handed and not is_same and second.arguments in (first.arguments, ())


def _copies(call: CallEvent, trace: Trace) -> bool:
    """Whether a choice recurses on a longer copy of a partial solution, which is put out or counted when whole."""
    passed = [Update(param, each) for param, value in trace.passed(call) for each in trace.with_values(value)]
    if any(type(value) is Field for _, value in passed):
        return False
    return any(
        any_mentions(_solutions(call, trace), param) or _is_measured(param, value, call, trace)
        for param, value in passed
        if _is_longer(value, param)
    )


def _is_longer(value: Term, param: Term) -> bool:
    """A list or text with something added."""
    is_joined = type(value) in (Sum, ListOf, Format) or is_call(value, roles.CONCAT)
    if not is_joined or param not in value.operands or min(addends(value).values()) < 0:
        return False
    return len(value.operands) > 1 or type(value) is Format or is_character(value)


def _solutions(call: CallEvent, trace: Trace) -> list[Term]:
    """What the function lists, prints or returns once a solution is whole."""
    prints = [each for each in trace.calls if each.name in roles.PRINT]
    outputs = [each for each in trace.direct((*trace.puts, *prints)) if not _is_mark(each, trace)]
    if call.loop:
        outputs += [way for way in trace.results if type(way.value) is ListOf]
        if any(call.target in atom.operands for atom in trace.tested):
            outputs += trace.direct(trace.results)
    return [each.value for each in outputs]


def _is_mark(put: Event, trace: Trace) -> bool:
    return put.end is End.KEYED and any_mentions(trace.tested, put.target)


def _is_measured(param: Term, longer: Term, call: Event, trace: Trace) -> bool:
    """Whether choices are tested, and a list of them is whole at some length."""
    is_pruned = call.loop is not None and call.is_conditional
    return is_pruned and any_mentions(trace.tested, terms.Length(param)) and ListOf in map(type, parts(longer))


def _overwrites(call: CallEvent, trace: Trace) -> bool:
    """Whether each choice is written over the last in one place of a solution, or into a copy that is handed on."""
    loop = call.loop
    if not loop:
        return False
    places = [param for param, value in trace.passed(call) if offset(value, param) == 1]
    copies = [value for param, value in trace.passed(call) if _is_copy(value, param, loop)]
    return any(
        each.target in copies or root(each.target) in copies or (type(each) is Store and each.target.index in places)
        for each in loop.direct((*loop.stores, *loop.puts))
        if each.order < call.order and mentions_any(each.value, loop.counters)
    )


def _is_copy(value: Term, param: Term, loop: Loop) -> bool:
    return (
        type(value) in (Var, Call, terms.Slice, terms.New)
        and value != param
        and any_mentions(loop.with_values(value), param)
    )


def _excludes_taken(call: CallEvent, trace: Trace) -> bool:
    """Whether each choice joins a copy of the set, or mask, of those taken, which rules out later ones."""
    if not call.loop:
        return False
    grown = [param for param, value in trace.passed(call) if type(value) is terms.BitOr and param in value.operands]
    return any(mentions_any(term, trace.derived(grown)) for term in (*call.conditions, *call.loop.starts.values()))
