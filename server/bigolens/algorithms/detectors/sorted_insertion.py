"""The insertion sort that first finds an item's place, and then puts it there in one go."""

from typing import NamedTuple

from bigolens.algorithms.events.arithmetic import offset
from bigolens.algorithms.events.conditions import comparisons, orders
from bigolens.algorithms.events.expressions import BISECT
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    elements,
    holder,
    is_item_of,
    mentions,
    mentions_any,
    middles,
    only_item,
    parts,
)
from bigolens.algorithms.events.terms import NULL, Field, Item, ListOf, Slice, Sum, Term, Top
from bigolens.algorithms.events.trace import End, Event, Loop, Region, Trace
from bigolens.facts import roles


class _Insertion(NamedTuple):
    sequence: Term
    """In a linked list, the node before the place."""
    item: Term


def inserts_each(trace: Trace, file: File) -> bool:
    """Whether each round takes another item to its place, here or through a helper."""
    return any(_inserts_current(loop, file) for loop in trace.loops) or any(
        any(_is_current(each, call) for each in call.arguments) and inserts_given(file.trace(call.callee))
        for call in trace.repeated_calls
        if call.callee and call.callee is not trace.function
    )


def inserts_given(trace: Trace) -> bool:
    """Whether it puts an item that it is given into a sorted sequence."""
    if trace.recursions:
        return not trace.loops and any(_prepends(way, trace) for way in trace.results)
    return bool(trace.loops) and any(
        item in trace.params and _seeks(loop, sequence, item)
        for sequence, item in _insertions(trace, is_shifted=False)
        for loop in trace.loops
    )


def _is_current(argument: Term, call: Event) -> bool:
    return type(argument) in (Item, Top) and (not call.loop or call.loop.varies(argument))


def _inserts_current(loop: Loop, file: File) -> bool:
    if not loop.loops and not loop.calls:
        return False
    helpers = file.called(loop.direct(loop.calls)) if loop.stores else []
    is_shifted = any(map(_shifts, (*loop.loops, *(inner for helper in helpers for inner in helper.loops))))
    return any(
        _is_taken_in_turn(item, loop)
        and (_is_sought_here(item, sequence, loop) or _is_sought_by_call(item, sequence, loop, file))
        for sequence, item in _insertions(loop, is_shifted)
    )


def _is_taken_in_turn(item: Term, loop: Loop) -> bool:
    """A merge in place also shifts, but moves on only by a comparison."""
    moves = [step.write for counter in loop.counters if mentions(item, counter) for step in loop.steps[counter]]
    return loop.varies(item) and not any(move.is_conditional for move in loop.direct(moves))


def _is_sought_here(item: Term, sequence: Term, loop: Loop) -> bool:
    if any(_seeks(inner, sequence, item) for inner in loop.loops):
        return True
    if holder(item) != sequence:
        return False
    if any(map(_is_halving, loop.loops)):
        return True
    # The place that a shift from the item's own position reaches needs no search in sight.
    position = item.index if type(item) is Item else NULL
    return position in loop.counters and any(_shifts(inner) and _starts_at(inner, position) for inner in loop.loops)


def _is_sought_by_call(item: Term, sequence: Term, loop: Loop, file: File) -> bool:
    is_own = holder(item) == sequence
    calls = [call for call in loop.calls if item in call.arguments or (is_own and sequence in call.arguments)]
    if is_own:
        return any(call.name == BISECT for call in calls) or any(helper.compared for helper in file.called(calls))
    return any(map(_finds_place, file.called(calls)))


def _starts_at(loop: Loop, position: Term) -> bool:
    return any(offset(loop.start_of(counter), position) in (0, -1) for counter in loop.counters)


def _is_halving(loop: Loop) -> bool:
    return any(middles(item) for item, _ in loop.compared)


def _finds_place(trace: Trace) -> bool:
    return not (trace.stores or trace.puts) and any(
        _seeks(loop, sequence, item) for loop in trace.loops for sequence in trace.params for item in trace.params
    )


def _seeks(loop: Loop, sequence: Term, item: Term) -> bool:
    """Whether a loop steps through a sequence until a member is out of order with an item."""
    return not any(part in loop.assigned for part in parts(item)) and any(
        holder(part) in (sequence, NULL) and mentions_any(part, loop.cursors)
        for member, sought in comparisons((*loop.stops, *(atom for put in loop.puts for atom in put.guards)))
        if mentions(sought, item)
        for part in parts(member)
    )


def _shifts(loop: Loop) -> bool:
    """`a[j + 1] = a[j]` in every pass. In `a[j] = a[--j]` both sides read the same."""
    return any(
        is_item_of(store.value, store.target.owner) and offset(store.target.index, store.value.index) in (1, 0, -1)
        for store in loop.stores
        if not store.guards
    )


def _insertions(region: Region, is_shifted: bool) -> list[_Insertion]:
    """The items that go in between a sequence's members. Once the members are shifted, any store is one."""
    found = [_Insertion(put.target, only_item(put.value) or put.value) for put in region.puts if put.end is End.INSIDE]
    found += [each for event in (*region.writes, *region.exits) for each in _spliced_by(event, region)]
    for call in region.calls:
        if call.name in roles.ROTATE and len(call.arguments) == 3:
            found += [_Insertion(item.owner, item) for item in elements(call.arguments[0])]
    if is_shifted or _moves_block(region):
        found += [_Insertion(store.target.owner, store.value) for store in region.direct(region.stores)]
    return found


def _spliced_by(event: Event, region: Region) -> list[_Insertion]:
    """`node.next = before.next; before.next = node`, or `a[:i] + [item] + a[i:]`."""
    match event.target, event.value:
        case Field(node, link), Field(before, same) if link == same and node != before:
            # Without the second write a field is merely copied, or a node is unlinked.
            is_linked_in = node in region.values(event.value)
            return [_Insertion(before, node)] if is_linked_in else []
        case _, Sum(_, pieces) | ListOf(pieces):
            cuts = [piece for piece in pieces if type(piece) is Slice]
            if len(cuts) > 1:
                return [_Insertion(cuts[0].owner, only_item(each) or each) for each in pieces if each not in cuts]
    return []


def _moves_block(region: Region) -> bool:
    """`memmove`, or `a[i + 1 : j + 1] = a[i:j]`."""
    return any(call.name in roles.BLOCK_MOVE for call in region.calls) or any(
        type(write.target) is Slice
        and type(write.value) is Slice
        and offset(write.target.lower, write.value.lower) == 1
        for write in region.writes
    )


def _prepends(way: Event, trace: Trace) -> bool:
    """`[item] + rest` where the item comes before the first of the rest; a merge has two sequences instead."""
    return any(
        mentions(way.value, ListOf((item,))) and rest in way.value.operands and orders(way.guards, item, rest)
        for item in trace.params
        for rest in trace.params
    )
