"""Merge sort: halves or doubling runs, and a merge."""

from itertools import product

from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add
from bigolens.algorithms.events.conditions import Pair, comparisons
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    callee_of,
    elements,
    holder,
    is_extreme,
    is_field_of,
    is_slice_of,
    mentions,
    mentions_any,
    middles,
    only_item,
    parts,
)
from bigolens.algorithms.events.terms import Call, Const, Either, Item, ListOf, Member, New, Slice, Sum, Term, Top, Var
from bigolens.algorithms.events.trace import CallEvent, Event, Loop, Region, Trace
from bigolens.facts import roles

_MOST_COMPARISONS = 24
_MOST_PARTS = 6


def merge_sort(trace: Trace, file: File) -> bool:
    """`merge(sort(a[:middle]), sort(a[middle:]))`, or merges of runs that double in width."""
    if not trace.branching and not any(_recurses_on_each_half(loop, trace) for loop in trace.loops):
        return any(
            is_merge(trace) or any(map(is_merge, file.called(loop.calls)))
            for loop in trace.loops
            if _grows_runs(loop, trace)
        )
    if not _splits(trace):
        return False
    return (
        any(map(_is_library_merge, trace.calls))
        or any(map(is_merge, file.reach(trace)))
        or any(are_halves(first, second) and _joins(trace, file, first, second) for first, second in trace.branching)
    )


def _splits(trace: Trace) -> bool:
    """Whether it recurses on a few parts, and not for each child of a node or each case of a syntax."""
    if any(_recurses_on_each_half(loop, trace) for loop in trace.loops):
        return True
    return len(trace.recursions) <= _MOST_PARTS and not any(call.loop for call in trace.recursions)


def _is_library_merge(call: CallEvent) -> bool:
    """The library's `merge` takes two ranges and an output."""
    return call.name in roles.MERGE_IN_PLACE or (call.name in roles.MERGE and len(call.arguments) == 5)


def _grows_runs(loop: Loop, trace: Trace) -> bool:
    """Runs double in width, by this loop or by recursion, or they start as single items and are put back merged."""
    if loop.loops and any(map(_doubles, loop.writes)):
        return True
    if any(value == add(param, param) for param, value in trace.updates):
        return True
    return bool(loop.puts) and any(holder(only_item(put.value) or terms.NULL) for put in trace.puts)


def _doubles(write: Event) -> bool:
    """`width *= 2`, `width = 2 ** k` or `width = 1 << k`."""
    match write.value:
        case terms.Power(Const(2)) | terms.ShiftLeft(Const(1)):
            return True
    return write.value == add(write.target, write.target)


def _recurses_on_each_half(loop: Loop, trace: Trace) -> bool:
    return type(loop.over) is ListOf and bool(middles(loop.over) and loop.direct(trace.recursions))


def is_merge(trace: Trace) -> bool:
    """Whether it repeatedly passes on the smaller of two heads."""
    return _drops_lesser_head(trace) or any(map(_merges, trace.loops if trace.branching else trace.bodies))


def _drops_lesser_head(trace: Trace) -> bool:
    """Each of two recursive calls goes on without the first item of another of two compared sequences."""
    if len(trace.recursions) != 2 or trace.branching:
        return False
    dropped = {param for param, value in trace.updates if is_slice_of(value, param) and value.lower == terms.ONE}
    return len(dropped) == 2 and any({holder(left), holder(right)} == dropped for left, right in trace.compared)


def are_halves(first: Event, second: Event) -> bool:
    """Whether two calls get fixed halves, rather than the sides of a pivot."""
    is_computed = any(type(part) is New or callee_of(part) for part in parts(first.value))
    return not is_computed and mentions_any(second.value, middles(first.value))


def _merges(body: Region) -> bool:
    if not body.compared or body.swaps:
        return False
    if body.innermost and _takes_turns(body):
        return True
    outputs = _decided_outputs(body)
    return any(
        _are_alternatives(first, second) and not _is_handed_both(first, pair)
        for pair in body.compared[:_MOST_COMPARISONS]
        if pair[0] != pair[1]
        for first, second in product(*([each for each in outputs if _is_head(each.value, side)] for side in pair))
    )


def _is_handed_both(output: Event, heads: Pair) -> bool:
    """A call that gets both of the compared values passes on neither in place of the other."""
    return type(output) is CallEvent and all(head in output.arguments for head in heads)


def _decided_outputs(body: Region) -> list[Event]:
    """What is passed on under a condition. A loop that only keeps the smaller head in a variable finds a minimum."""
    has_output = body.stores or body.puts or not body.innermost
    writes = [write for write in body.writes if has_output or type(write.target) is not Var]
    calls = [call for call in body.calls if not any(call.target in atom.operands for atom in body.tested)]
    # Only a recursive merge passes a head on by returning it.
    exits = [] if body.innermost else body.exits
    return [each for each in (*writes, *body.puts, *exits, *calls) if each.guards or _is_choice(each.value)]


def _are_alternatives(first: Event, second: Event) -> bool:
    """Whether either head goes to the same output, by one choice or under two conditions."""
    if first is second:
        return _is_choice(first.value)
    if first.guards == second.guards or type(first.target) is not type(second.target):
        return False
    match first.target, second.target:
        case Member(one) | Slice(one), Member(other) | Slice(other):
            return one == other
        case Call(callee), Call(same):
            return callee == same
    return first.target == second.target


def _takes_turns(body: Region) -> bool:
    """The order of two heads decides which cursor moves up, and the lesser is passed on or shifted into place."""
    moves = [move for steps in body.steps.values() for size, move in steps if size == 1 and move.guards]
    turns = [(first.target, second.target) for first, second in product(moves, moves) if first.excludes(second)]
    passed = [each.value for each in (*body.stores, *body.puts)]
    return any(
        value in (left, right) or (is_extreme(value) and value.operands == (left, right))
        for left, right in body.compared[:_MOST_COMPARISONS]
        if type(left) is Item and type(right) is Item
        if left.index != right.index and (left.index, right.index) in turns
        for value in passed
    )


def _is_head(value: Term, compared: Term) -> bool:
    """Whether a value that is passed on is the one that was compared, or holds it."""
    if type(value) is Top:
        sources = value.owner.operands if type(value.owner) is Either else (value.owner,)
        return any(holder(part) in sources for part in parts(compared))
    if type(value) is Var:
        return compared in (value, Item(value, terms.ZERO)) or any(is_field_of(part, value) for part in parts(compared))
    if type(value) in (Either, Sum, ListOf):
        return any(_is_head(each, compared) for each in value.operands)
    return type(value) is Item and mentions(compared, value)


def _joins(trace: Trace, file: File, first: CallEvent, second: CallEvent) -> bool:
    """Whether two halves, once done, are put in order by something that is not plainly a merge."""
    later = [call for call in trace.calls if call.order > second.order and call.callee is not trace.function]
    loops = [loop for loop in trace.loops if loop.order > second.order]
    loops += [loop for helper in file.called(later) for loop in helper.loops]
    are_drained = {first.target, second.target} <= {take.target for take in trace.takes}
    return (
        (are_drained and bool(trace.compared))
        or any(map(_reorders, loops))
        or any(_is_handed_halves(call, first, second) for call in later if not call.callee)
    )


def _is_handed_halves(call: CallEvent, first: CallEvent, second: CallEvent) -> bool:
    """Whether a call out of sight gets both results, both slices to fill an array from, or the array and its middle."""
    given = call.arguments
    if Slice not in map(type, parts(first.value)):
        return call.is_unseen_effect and len(given) > 3 and bool(middles(call.value)) and given[0] in first.arguments
    if given[:2] == (first.target, second.target):
        return not is_extreme(call.target)
    return call.is_unseen_effect and len(given) > 2 and {*first.arguments[:1], *second.arguments[:1]} <= set(given)


def _reorders(loop: Loop) -> bool:
    moves = [each for each in (*loop.stores, *loop.puts) if type(each.value) in (Item, Top) and each.is_conditional]
    compared = [pair for move in moves for pair in comparisons(move.guards)]
    return not loop.swaps and any(elements(left) and elements(right) for left, right in compared)


def _is_choice(value: Term) -> bool:
    return Either in (type(value), type(holder(value)))
