"""Quicksort: a partition around a pivot, and then both sides."""

from bigolens.algorithms.detectors.merge_sort import are_halves, is_merge
from bigolens.algorithms.events.arithmetic import add, subtract
from bigolens.algorithms.events.conditions import comparisons
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    holder,
    is_call,
    is_field_of,
    mentions,
    mentions_any,
    only_item,
    parts,
    root,
)
from bigolens.algorithms.events.terms import NULL, ONE, Compare, Const, Field, Item, Length, Less, Sum, Term
from bigolens.algorithms.events.trace import CallEvent, End, Event, Loop, Trace
from bigolens.facts import roles


def quick_sort(trace: Trace, file: File) -> bool:
    """`p = partition(a, low, high); sort(a, low, p - 1); sort(a, p + 1, high)`, by recursion or with a stack."""
    if not trace.recursions:
        return any(_stacks_ranges(loop, file) for loop in trace.loops if not loop.outer)
    # One side may be left to a loop instead of a second call.
    pairs = trace.branching or [(call, call) for call in trace.recursions if call.loop and not call.loop.counters]
    sorts_sides = any(_are_sides(first, second, trace, file) for first, second in pairs)
    return sorts_sides and not any(map(is_merge, file.reach(trace)))


def is_partition(trace: Trace) -> bool:
    return any(map(_partitions, trace.loops)) or len(_collected(trace)) > 1


def _are_sides(first: CallEvent, second: CallEvent, trace: Trace, file: File) -> bool:
    """Whether two recursive calls get the sides of a partition."""
    if first.loop and first.loop.over:
        return False
    collected = _collected(trace)
    if len(collected) > 1 and all(mentions_any(call.target, collected) for call in (first, second)):
        return True
    if are_halves(first, second):
        return False
    earlier = [call for call in trace.calls if call.order < second.order and call.callee is not trace.function]
    return (
        any(is_call(put.target, roles.PARTITION) and mentions(first.value, put.target) for put in trace.puts)
        or any(is_partition(helper) for helper in file.reached_by(earlier) if helper is not trace)
        or _partitions_before(second, trace)
        or _splits_around(earlier, first, second, trace)
    )


def _partitions_before(call: Event, trace: Trace) -> bool:
    earlier = [loop for loop in trace.loops if loop.order < call.order]
    return any(_partitions(loop) for loop in earlier if loop.loops or loop not in call.loops)


def _partitions(loop: Loop) -> bool:
    return _partitions_in_place(loop) or _relinks_around_pivot(loop) or _fills_both_ends(loop)


def _partitions_in_place(loop: Loop) -> bool:
    """Items are compared with a pivot, and change places in their array."""
    arrays = _rearranged(loop)
    if not arrays:
        return False
    # The result of a three-way comparison may be kept in a variable first.
    kept = comparisons(Less(*write.value.operands) for write in loop.writes if type(write.value) is Compare)
    return any(
        holder(part) and root(part) in arrays and loop.varies(part)
        for item, pivot in (*loop.compared, *kept)
        if type(pivot) not in (Const, Length)
        for part in parts(item)
    )


def _rearranged(loop: Loop) -> list[Term]:
    arrays = [root(swap.places[0]) for swap in loop.swaps]
    arrays += [store.target.owner for store in loop.stores if store.is_move]
    insertions = [put for put in loop.puts if put.end in (End.INSIDE, End.FRONT)]
    return arrays + [put.target for put in insertions if holder(put.value) == put.target]


def _fills_both_ends(loop: Loop) -> bool:
    """Each item is copied to the front or the back of another array, by how it compares."""
    directions = {
        loop.counters.get(store.target.index)
        for store in loop.stores
        if type(store.value) is Item
        and any(item == store.value and not loop.varies(pivot) for item, pivot in comparisons(store.guards))
    }
    return directions >= {1, -1}


def _relinks_around_pivot(loop: Loop) -> bool:
    """`if node.value < pivot: tail.next = node`."""
    return any(
        is_field_of(item, write.value) and write.value in loop.cursors and not loop.varies(pivot)
        for write in loop.writes
        if type(write.target) is Field
        for item, pivot in comparisons(write.guards)
    )


def _collected(trace: Trace) -> set[Term]:
    """The lists that receive the items on one side of a pivot."""
    copies = [store for store in trace.stores if holder(store.value) != store.target.owner]
    joins = [write for write in trace.writes if type(write.value) is Sum]
    return {
        *(put.target for put in trace.puts if _is_on_one_side(put.value, put)),
        *(store.target.owner for store in copies if _is_on_one_side(store.value, store)),
        *(
            write.target
            for write in joins
            if any(_is_on_one_side(item, write) for item in filter(None, map(only_item, write.value.operands)))
        ),
    }


def _is_on_one_side(item: Term, move: Event) -> bool:
    """Whether an item is moved because of how it compares with a pivot."""
    if not (move.loop and holder(item)):
        return False
    return any(
        # What an iterator gave before the loop reads the same as what it gives inside.
        pivot == compared or not mentions_any(pivot, move.loop.cursors)
        for compared, pivot in comparisons(move.guards)
        if mentions(compared, item) and type(pivot) is not Const
    )


def _splits_around(earlier: list[CallEvent], first: CallEvent, second: CallEvent, trace: Trace) -> bool:
    """Whether calls made for their effect take the two sides of a position found from the array and its bounds."""
    has_result = any(way.value not in (NULL, *trace.params) for way in trace.results)
    if has_result or any(mentions(write.value, first.target) for write in trace.writes):
        return False
    return any(
        any(_is_beside(each, call.target, below) for each in first.arguments)
        and any(_is_beside(each, call.target, above) for each in second.arguments)
        for below, above in ((-1, 1), (1, -1), (0, 1), (-1, 0))
        for call in earlier
        if sum(argument in trace.params for argument in call.arguments) >= (2 if below and above else 3)
    )


def _is_beside(bound: Term, found: Term, side: int) -> bool:
    """Whether a bound is next to a position that a call gave, alone or as one of a pair."""
    position = subtract(bound, Const(side))
    return found in (position, holder(position))


def _stacks_ranges(loop: Loop, file: File) -> bool:
    """The form with a stack of its own, on which both sides of a partition are pushed."""
    if loop.takes and len(loop.puts) >= 2 and loop.loops and loop.swaps:
        return _partitions_in_place(loop)
    return any(
        mentions(pushed.value, add(call.target, ONE)) and is_partition(file.trace(call.callee))
        for call in loop.calls
        if call.callee
        for pushed in (*loop.puts, *loop.stores)
    )
