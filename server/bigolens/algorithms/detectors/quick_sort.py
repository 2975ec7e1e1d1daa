"""Quicksort: a partition around a pivot, and then both sides."""

from bigolens.algorithms.detectors.merge_sort import are_halves, is_merge
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    ONE,
    Term,
    add,
    comparisons,
    holder,
    mentions,
    mentions_any,
    operands,
    parts,
    root,
)


def quick_sort(facts: Facts, file: File) -> bool:
    if not facts.recursions:
        return any(_stacks_ranges(loop, facts, file) for loop in facts.loops if not loop.outer)
    # One side may be left to a loop instead of a second call.
    pairs = facts.branching or [(call, call) for call in facts.recursions if call.loop and not call.loop.counters]
    return any(_partitions_for(first, second, facts, file) for first, second in pairs) and not any(
        map(is_merge, file.reach(facts))
    )


def is_partition(facts: Facts) -> bool:
    return any(map(_partitions, facts.loops)) or len(_collected(facts)) > 1


def _partitions_for(first: Event, second: Event, facts: Facts, file: File) -> bool:
    if first.loop and first.loop.over:
        return False
    collected = _collected(facts)
    if len(collected) > 1 and all(mentions_any(call.target, collected) for call in (first, second)):
        return True
    if are_halves(first, second):
        return False
    if any(put.target[:2] == ("call", "partition") and mentions(first.value, put.target) for put in facts.puts):
        return True
    earlier = [call for call in facts.calls if call.order < second.order and call.callee is not facts.function]
    helpers = [each for helper in file.called(earlier) for each in file.reach(helper) if each is not facts]
    own = [loop for loop in facts.loops if loop.order < second.order and (loop.loops or loop not in second.loops)]
    return (
        any(map(is_partition, helpers)) or any(map(_partitions, own)) or _splits_around(earlier, first, second, facts)
    )


def _partitions(loop: Loop) -> bool:
    return _partitions_in_place(loop) or _relinks_around_pivot(loop) or _fills_both_ends(loop)


def _partitions_in_place(loop: Loop) -> bool:
    """Items are compared with a pivot, and change places in their array."""
    places = [root(swap.places[0]) for swap in loop.swaps]
    places += [store.target[1] for store in loop.stores if store.value[:2] == store.target[:2]]
    places += [put.target for put in loop.puts if put.end in ("inside", "front") and holder(put.value) == put.target]
    if not places:
        return False
    # The result of a three-way comparison may be kept in a variable first.
    kept = comparisons(("<", *write.value[1:]) for write in loop.writes if write.value[0] == "<=>")
    return any(
        holder(part) and root(part) in places and loop.varies(part)
        for item, pivot in (*loop.compared, *kept)
        if pivot[0] not in ("const", "len")
        for part in parts(item)
    )


def _fills_both_ends(loop: Loop) -> bool:
    """Each item is copied to the front or the back of another array, by how it compares."""
    paces = {
        loop.counters.get(store.target[2])
        for store in loop.stores
        if store.value[0] == "at"
        and any(item == store.value and not loop.varies(pivot) for item, pivot in comparisons(store.guards))
    }
    return paces >= {1, -1}


def _relinks_around_pivot(loop: Loop) -> bool:
    return any(
        item[:2] == ("field", write.value) and write.value in loop.cursors and not loop.varies(pivot)
        for write in loop.writes
        if write.target[0] == "field"
        for item, pivot in comparisons(write.guards)
    )


def _collected(facts: Facts) -> set[Term]:
    """The lists that receive the items on one side of a pivot."""
    moves = [(put.target, put.value, put) for put in facts.puts]
    moves += [(store.target[1], store.value, store) for store in facts.stores if holder(store.value) != store.target[1]]
    moves += [
        (write.target, part[1], write)
        for write in facts.writes
        if write.value[0] == "+"
        for part in operands(write.value)
        if part[0] == "list" and len(part) == 2
    ]
    return {
        receiver
        for receiver, value, move in moves
        if move.loop and holder(value)
        for item, pivot in comparisons(move.guards)
        # What an iterator gave before the loop reads the same as what it gives inside.
        if mentions(item, value)
        and pivot[0] != "const"
        and (pivot == item or not mentions_any(pivot, move.loop.cursors))
    }


def _splits_around(earlier: list[Event], first: Event, second: Event, facts: Facts) -> bool:
    """Whether calls made for their effect take the two sides of a position found from the array and its bounds."""
    builds = any(way.value not in (NULL, *facts.params) for way in facts.results) or any(
        mentions(write.value, first.target) for write in facts.writes
    )
    return not builds and any(
        any(_is_beside(each, call.target, below) for each in first.arguments)
        and any(_is_beside(each, call.target, above) for each in second.arguments)
        for below, above in ((-1, 1), (1, -1), (0, 1), (-1, 0))
        for call in earlier
        if sum(argument in facts.params for argument in call.arguments) >= (2 if below and above else 3)
    )


def _is_beside(bound: Term, found: Term, side: int) -> bool:
    """Whether a bound is next to a position that a call gave, alone or as one of a pair."""
    position = add(bound, ONE, -side)
    return found in (position, holder(position))


def _stacks_ranges(loop: Loop, facts: Facts, file: File) -> bool:
    """The form with a stack of its own, on which both sides of a partition are pushed."""
    if loop.takes and len(loop.puts) >= 2 and loop.loops and loop.swaps:
        return _partitions_in_place(loop)
    return any(
        mentions(pushed.value, add(call.target, ONE)) and is_partition(file.facts(call.callee))
        for call in loop.calls
        if call.callee
        for pushed in (*loop.puts, *loop.stores)
    )
