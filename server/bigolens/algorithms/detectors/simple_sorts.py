"""Bubble, insertion and selection sort."""

from collections.abc import Callable
from itertools import permutations

from bigolens.algorithms.detectors.heaps import sifts
from bigolens.algorithms.expressions import BISECT
from bigolens.algorithms.facts import CONTINUE, Facts, Loop, Region, Swap
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ZERO,
    Term,
    comparisons,
    elements,
    holder,
    is_call,
    linear,
    mentions,
    mentions_any,
    offset,
    orders,
    parts,
)


def bubble_sort(facts: Facts, file: File) -> bool:
    return _repeats(_bubbles, facts, file)


def insertion_sort(facts: Facts, file: File) -> bool:
    return _repeats(_inserts, facts, file) or _inserts_by_library(facts) or _inserts_by_halving(facts)


def selection_sort(facts: Facts, file: File) -> bool:
    for body in facts.bodies:
        # Elimination also picks a row and swaps it, but goes on to compute new values.
        if any(store.value[0] in ("+", "*", "/") for store in body.stores):
            continue
        if (chosen := extremes_picked(body, file)) and _moves_out(body, body.derived(chosen)):
            return True
    return any(map(_exchanges, facts.loops))


def is_bubble_pass(facts: Facts) -> bool:
    return any(map(_bubbles, facts.loops))


def is_insertion_pass(facts: Facts) -> bool:
    return any(map(_inserts, facts.loops))


def is_selection_pass(facts: Facts) -> bool:
    return any(map(_extremes_kept, facts.loops)) and not any(loop.outer for loop in facts.loops)


def _repeats(is_pass: Callable[[Loop], bool], facts: Facts, file: File) -> bool:
    """Whether the function repeats such a pass, written here or in a helper, by a loop or by recursion."""
    if any((loop.outer or facts.recursions) and is_pass(loop) for loop in facts.loops):
        return True
    helpers = file.called([call for call in facts.calls if call.loop or facts.recursions])
    return any(is_pass(loop) for helper in helpers if not helper.recursions for loop in helper.loops if not loop.outer)


def _are_neighbours(first: Term, second: Term) -> bool:
    match first, second:
        case ("at", array, left), ("at", other, right) if array == other:
            return offset(left, right) in (1, -1)
        case ("at", record, left), ("at", other, right) if left == right:
            return _are_neighbours(record, other)
        case ("field", node, name), ("field", other, same) if name == same:
            return holder(node) == other or holder(other) == node or _are_neighbours(node, other)
    return False


def _neighbour_swaps(loop: Loop) -> list[Swap]:
    return [
        swap
        for swap in loop.swaps
        if swap.event.loop is loop and _are_neighbours(*swap.places) and orders(swap.event.conditions, *swap.places)
    ]


def _sinks(loop: Loop, swap: Swap) -> bool:
    """Whether a pass of neighbour swaps carries one item into a sorted part, rather than sweeping the unsorted one."""
    stops_at_order = not orders(swap.event.guards, *swap.places) or any(
        way.loop is loop and way.target != CONTINUE and way.excludes(swap.event) for way in loop.exits
    )
    starts = [linear(loop.starts.get(counter, ZERO))[1] for counter, step in loop.counters.items() if step < 0]
    outer = loop.outer.counters if loop.outer else {}
    return stops_at_order or any(start.get(counter) == step == 1 for start in starts for counter, step in outer.items())


def _bubbles(loop: Loop) -> bool:
    is_sweep = any(not _sinks(loop, swap) for swap in _neighbour_swaps(loop))
    return is_sweep and all(abs(step) == 1 for step in loop.counters.values())


def _outer_items(loop: Loop, array: Term) -> list[Term]:
    return [("at", array, counter) for counter in loop.outer.counters] if loop.outer else []


def _inserts(loop: Loop) -> bool:
    if loop.swaps:
        return any(_sinks(loop, swap) for swap in _neighbour_swaps(loop)) or _follows_item(loop)
    for shift in loop.stores:
        array = shift.target[1]
        is_row = mentions_any(array, loop.chain[-1].steps)
        if shift.loop is not loop or not _are_neighbours(shift.target, shift.value) or is_row:
            continue
        if any(
            mentions(item, shift.value) and key[0] != "const" and key != shift.target
            for item, key in comparisons(shift.conditions)
        ):
            return mentions_any(shift.target[2], loop.counters)
        # Binary insertion shifts without comparing, and then writes the current item back.
        later = [store for store in loop.outer.stores if store.loop is loop.outer] if loop.outer else []
        if any(store.order > shift.order and store.value in _outer_items(loop, array) for store in later):
            return True
    return False


def _follows_item(loop: Loop) -> bool:
    """Swaps towards the front while the item, tracked by a variable or held in one, is less than the one before."""
    for swap in loop.swaps:
        for item, before in permutations(swap.places):
            if not item[0] == before[0] == "at" or loop.counters.get(before[2]) != -1:
                continue
            is_tracked = before[2] in loop.values(item[2]) or loop.counters.get(item[2]) == -1
            held = _outer_items(loop, item[1]) if _are_neighbours(item, before) else []
            if any(orders(swap.event.conditions, each, before) for each in ([item] if is_tracked else held)):
                return True
    return False


def _inserts_by_library(facts: Facts) -> bool:
    """A scan for the current item's place, and a list's own insertion."""
    return any(
        holder(other) == put.target
        and any(mentions(item, part) and part[2] in outer.counters for part in elements(put.value))
        for put in facts.puts
        if put.end == "inside"
        for outer in put.loops
        for inner in outer.loops
        for item, other in inner.compared
    )


def _inserts_by_halving(facts: Facts) -> bool:
    """The current item goes back into its array at a place that a search found."""
    stored = [
        (store, store.target[1])
        for store in facts.stores
        if any(is_call(part, BISECT) for part in parts(store.target[2]))
    ]
    inserted = [(put, put.target) for put in facts.puts if put.end == "inside" and put.loop and put.loop.takes]
    return any(
        event.value == ("at", array, counter)
        and (loop.loops or any(call.callee or call.name == BISECT for call in loop.calls))
        for event, array in (*stored, *inserted)
        for loop in event.loops[-1:]
        for counter in loop.counters
    )


def _extremes_kept(loop: Loop) -> list[Term]:
    """The variables in which a loop keeps its least or greatest item, or the place of it."""
    cursors = [*loop.counters, *(advance.target for advance in loop.advances)]
    kept = [write for write in loop.writes if write.loop is loop and write.is_conditional and write.target[0] != "at"]
    bests = [write.target for write in kept if write.target not in cursors]
    return [
        write.target
        for write in kept
        if write.target in bests and mentions_any(write.value, cursors)
        for item, best in comparisons(write.guards)
        if item[0] != "var"
        and mentions_any(item, cursors)
        and mentions_any(best, bests)
        and not mentions_any(best, cursors)
    ]


def extremes_picked(body: Region, file: File) -> list[Term]:
    """The least or greatest items that each round picks: by an inner loop, a helper or the library."""
    picked = [kept for loop in body.loops if loop.outer is body.innermost for kept in _extremes_kept(loop)]
    return picked + [
        call.target
        for call in body.calls
        if call.loop is body.innermost
        if (call.name in ("min", "max") and len(call.arguments) == 1)
        or call.name in ("min_element", "max_element")
        or (call.callee and call.callee is not call.origin and is_selection_pass(file.facts(call.callee)))
    ]


def _moves_out(body: Region, chosen: list[Term]) -> bool:
    """Whether the chosen item is swapped into place, or taken out and appended to another list."""
    if any(mentions_any(place, chosen) for swap in body.swaps for place in swap.places):
        return not sifts(body)
    if any(mentions_any(store.target[2], chosen) and store.value[:2] == store.target[:2] for store in body.stores):
        return True
    if any(
        place[2] in chosen and mentions(place[2], place[1]) and other[2] in body.steps
        for place, other in body.handed_places
    ):
        return True
    is_moved = all(any(mentions_any(each.value, chosen) for each in events) for events in (body.takes, body.puts))
    return is_moved and not any(loop.puts or loop.stores for loop in body.loops)


def _exchanges(loop: Loop) -> bool:
    """The variant of selection that swaps each smaller item into the current place at once."""
    return any(
        fixed in _outer_items(loop, moving[1]) and fixed[2] not in loop.assigned and moving[2] in loop.counters
        for swap in loop.swaps
        if swap.event.loop is loop and orders(swap.event.guards, *swap.places)
        for fixed, moving in permutations(swap.places)
        if moving[0] == "at"
    )
