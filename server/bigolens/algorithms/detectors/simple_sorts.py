"""Bubble, insertion and selection sort."""

from collections.abc import Callable
from itertools import permutations

from bigolens.algorithms.detectors.heaps import sifts
from bigolens.algorithms.detectors.sorted_insertion import inserts_each, inserts_given
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import addends, offset
from bigolens.algorithms.events.conditions import comparisons, limit, orders, subject
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    holder,
    in_one_array,
    integer,
    is_item_at,
    is_slice_of,
    mentions,
    mentions_any,
    root,
)
from bigolens.algorithms.events.terms import ZERO, Call, Const, Field, Item, ListOf, Product, Quotient, Sum, Term, Var
from bigolens.algorithms.events.trace import CallEvent, End, Event, Loop, Region, Store, Swap, Trace
from bigolens.facts import roles


def bubble_sort(trace: Trace, file: File) -> bool:
    """Repeated sweeps of `if a[j] > a[j + 1]: swap(a[j], a[j + 1])`."""
    return _repeats(_bubbles, trace, file) or any(map(_starts_over, trace.bodies))


def insertion_sort(trace: Trace, file: File) -> bool:
    """For each item, `while a[j] > item: a[j + 1] = a[j]`, the same by swaps, or a search and an insertion."""
    return (
        _repeats(_inserts, trace, file)
        or inserts_each(trace, file)
        or any(_exchanges(loop) and _is_over_front(loop) for loop in trace.loops)
    )


def selection_sort(trace: Trace, file: File) -> bool:
    """In each round, `if a[j] < a[least]: least = j` over the rest, and then `a[least]` is moved into place."""
    return (
        any(_selects(body, file) for body in trace.bodies)
        or any(_exchanges(loop) and not _is_over_front(loop) for loop in trace.loops)
        or any(is_selection_pass(helper) and _selects(helper, file) for helper in _repeated_helpers(trace, file))
    )


def is_bubble_pass(trace: Trace) -> bool:
    return any(map(_bubbles, trace.bodies))


def is_insertion_pass(trace: Trace) -> bool:
    return any(map(_inserts, trace.bodies)) or inserts_given(trace)


def is_selection_pass(trace: Trace) -> bool:
    if not trace.loops:
        return _is_recursive_extreme(trace)
    return any(map(_extremes_kept, trace.loops)) and not any(loop.outer for loop in trace.loops)


def _repeated_helpers(trace: Trace, file: File) -> list[Trace]:
    return [each for each in file.called(trace.repeated_calls) if each is not trace]


def _repeats(is_pass: Callable[[Region], bool], trace: Trace, file: File) -> bool:
    """Whether the function repeats such a pass, written here or in a helper, by a loop or by recursion."""
    if any((loop.outer or trace.recursions) and is_pass(loop) for loop in trace.loops):
        return True
    return any(
        is_pass(body)
        for helper in _repeated_helpers(trace, file)
        if not (helper.recursions and helper.loops)
        for body in ([loop for loop in helper.loops if not loop.outer] or helper.bodies)
    )


def _are_neighbours(first: Term, second: Term, body: Region) -> bool:
    match first, second:
        case Item(array, left), Item(other, right) if array == other:
            return offset(left, right) in (1, -1) or _trails(left, right, body)
        case Item(record, left), Item(other, right) if left == right:
            return _are_neighbours(record, other, body)
        case Field(node, name), Field(other, same) if name == same:
            is_linked = holder(node) == other or holder(other) == node
            return is_linked or _trails(node, other, body) or _are_neighbours(node, other, body)
    return False


def _trails(first: Term, second: Term, body: Region) -> bool:
    """Whether two variables move together, one step apart."""
    if not isinstance(body, Loop):
        return False
    if first in body.counters and body.counters[first] == body.counters.get(second):
        return offset(body.start_of(first), body.start_of(second)) in (1, -1)
    return any(
        write.value == lead and not write.is_conditional
        for lag, lead in permutations((first, second))
        if lead in body.one_way or lead in (step.target for step in body.advances)
        for write in body.assigned.get(lag, ())
    )


def _neighbour_swaps(body: Region) -> list[Swap]:
    return [
        swap
        for swap in body.swaps
        if swap.event.loop is body.innermost
        and _are_neighbours(*swap.places, body)
        and orders(swap.event.conditions, *swap.places)
    ]


def _sinks(body: Region, swap: Swap) -> bool:
    """Whether a pass of neighbour swaps carries one item into a sorted part, rather than sweeping the unsorted one."""
    if not isinstance(body, Loop):
        return all(orders(call.guards, *swap.places) for call in body.calls if call.callee is call.origin)
    outer = body.outer_counters
    starts = [(addends(body.start_of(counter)), step) for counter, step in body.counters.items()]
    starts_at_front = any(not start and step > 0 for start, step in starts)
    if starts_at_front and not mentions_any(swap.places[0], outer):
        return False
    goes_back_from_outer = any(
        start.get(counter) == pace == 1 for start, step in starts if step < 0 for counter, pace in outer.items()
    )
    return goes_back_from_outer or _stops_once_in_order(body, swap)


def _stops_once_in_order(loop: Loop, swap: Swap) -> bool:
    is_ordered_by_test = not orders(swap.event.guards, *swap.places)
    ways_out = (way for way in loop.direct(loop.exits) if way.target is not terms.CONTINUE)
    return is_ordered_by_test or any(way.excludes(swap.event) for way in ways_out)


def _bubbles(body: Region) -> bool:
    is_sweep = any(not _sinks(body, swap) for swap in _neighbour_swaps(body))
    return is_sweep and (not isinstance(body, Loop) or all(abs(step) == 1 for step in body.counters.values()))


def _starts_over(body: Region) -> bool:
    """A single loop or recursion that sweeps, and sets its cursor back to the start."""
    if not body.swaps or not _bubbles(body):
        return False
    stepped = {cursor for cursor, value in body.updates if offset(value, cursor) == 1}
    stepped -= {cursor for cursor, value in body.updates if offset(value, cursor) == -1}
    return any(cursor in stepped and integer(value) is not None for cursor, value in body.updates)


def _inserts(body: Region) -> bool:
    if any(_sinks(body, swap) for swap in _neighbour_swaps(body)):
        return True
    if not isinstance(body, Loop):
        return False
    if body.swaps:
        return any(_follows_item(*places, swap, body) for swap in body.swaps for places in _items_swapped(swap))
    return any(_makes_room(shift, body) for shift in body.direct(body.stores))


def _items_swapped(swap: Swap) -> list[tuple[Item, Item]]:
    """Both places in both orders, if they are subscripts."""
    first, second = swap.places
    return [(first, second), (second, first)] if type(first) is Item and type(second) is Item else []


def _makes_room(shift: Store, loop: Loop) -> bool:
    """Whether a store moves an item up by one place, since it is out of order with the one that is held."""
    if not _are_neighbours(shift.target, shift.value, loop):
        return False
    if mentions_any(shift.target.owner, loop.chain[-1].steps) or not mentions_any(shift.value, loop.counters):
        return False
    is_refilled = any(type(value) is not Const and not loop.varies(value) for value in loop.values(shift.value))
    return any(
        mentions(item, shift.value) and type(key) is not Const and (key != shift.target or is_refilled)
        for item, key in comparisons(shift.conditions)
    )


def _follows_item(item: Item, before: Item, swap: Swap, loop: Loop) -> bool:
    """Swaps towards the front while the item, tracked by a variable or held in one, is less than the one before."""
    if loop.counters.get(before.index) != -1:
        return False
    if before.index in loop.values(item.index) or loop.counters.get(item.index) == -1:
        return orders(swap.event.conditions, item, before)
    held = (Item(item.owner, counter) for counter in loop.outer_counters)
    return _are_neighbours(item, before, loop) and any(orders(swap.event.conditions, each, before) for each in held)


def _selects(body: Region, file: File) -> bool:
    chosen = extremes_picked(body, file) or _picked_out_of_sight(body)
    return bool(chosen) and not _eliminates(body) and _moves_out(body, body.derived(chosen))


def _eliminates(body: Region) -> bool:
    """Gaussian elimination also picks a row and swaps it, but goes on to compute new values."""
    swapped = [place for swap in body.swaps for place in swap.places]
    return any(
        type(store.value) in (Sum, Product, Quotient) and store.target not in swapped
        for store in body.stores
        if not swapped or root(store.target) in map(root, swapped)
    )


def _picked_out_of_sight(body: Region) -> list[Term]:
    """`swap(a, i, find(a, i))` for each position, with both functions out of sight."""
    return [
        found.index
        for found, place in body.handed_places
        if place.index in body.steps and type(found.index) is Call
        if found.index.operands[:2] == (place.owner, place.index)
    ]


def _is_recursive_extreme(trace: Trace) -> bool:
    """The first item is compared with the best of the rest."""
    if len(trace.recursions) != 1 or trace.stores or trace.puts:
        return False
    return any(
        is_item_at(best, trace.recursions[0].target) and in_one_array(item, best) for item, best in trace.compared
    )


def _extremes_kept(loop: Loop) -> list[Term]:
    """The variables in which a loop keeps its least or greatest item, or the place of it."""
    cursors = [*loop.counters, *(advance.target for advance in loop.advances)]
    writes = loop.direct(loop.writes)
    running = [write.target for write in writes if _keeps_extreme_item(write, cursors)]
    notes = [each for each in writes if each.is_conditional and type(each) is not Store and each.target not in cursors]
    bests = [note.target for note in notes]
    return running + [note.target for note in notes if _notes_better_item(note, cursors, bests)]


def _keeps_extreme_item(write: Event, cursors: list[Term]) -> bool:
    """`best = min(best, a[j])`."""
    if type(write.target) is not Var or not write.keeps_extreme:
        return False
    return any(type(each) is Item and each.index in cursors for each in write.value.operands)


def _notes_better_item(note: Event, cursors: list[Term], bests: list[Term]) -> bool:
    """`if a[j] < a[best]: best = j`."""
    return mentions_any(note.value, cursors) and any(
        mentions_any(item, cursors) and mentions_any(best, bests) and not mentions_any(best, cursors)
        for item, best in comparisons(note.guards)
        if type(item) is not Var
    )


def extremes_picked(body: Region, file: File) -> list[Term]:
    """The least or greatest items that each round picks: by an inner loop, a helper or the library."""
    picked = [kept for loop in body.loops if loop.outer is body.innermost for kept in _extremes_kept(loop)]
    return picked + [call.target for call in body.direct(body.calls) if _picks_extreme(call, file)]


def _picks_extreme(call: CallEvent, file: File) -> bool:
    if call.callee:
        return call.callee is not call.origin and is_selection_pass(file.trace(call.callee))
    return call.name in roles.EXTREME_PLACE or (call.name in roles.EXTREME_ITEM and len(call.arguments) == 1)


def _moves_out(body: Region, chosen: list[Term]) -> bool:
    """Whether the chosen item is swapped into place, or taken out and appended to another list."""
    if any(mentions_any(place, chosen) for swap in body.swaps for place in swap.places):
        return not sifts(body)
    if any(store.is_move and mentions_any(store.target.index, chosen) for store in body.stores):
        return True
    if any(
        found.index in chosen
        and mentions(found.index, found.owner)
        and (place.index in body.steps or not body.innermost)
        for found, place in body.handed_places
    ):
        return True
    return _is_handed_on(body, chosen) and not _is_greedy(body, chosen)


def _is_greedy(body: Region, chosen: list[Term]) -> bool:
    """Whether a round does more than list its pick: it fills a set, drains another list or looks the pick up."""
    sources = [take.target for take in body.takes]
    is_looked_up = bool(sources) and any(item.index in chosen and item.owner not in sources for item in body.subscripts)
    return (
        is_looked_up
        or any(put.end is End.KEYED for put in body.puts)
        or any(loop.puts or loop.stores for loop in body.loops)
        or len(set(sources)) > 1
    )


def _is_handed_on(body: Region, chosen: list[Term]) -> bool:
    """Whether it is removed or sliced out, and then appended, or returned before the sorted rest."""
    removals = body.takes or [
        write for write in body.writes if any(is_slice_of(each, write.target) for each in write.value.operands)
    ]
    results = body.results if isinstance(body, Trace) else []
    outputs = body.puts or [way for way in results if type(way.value) in (Sum, ListOf, Call)]
    return all(any(mentions_any(each.value, chosen) for each in events) for events in (removals, outputs))


def _exchanges(loop: Loop) -> bool:
    """`if a[j] < a[i]: swap(a[i], a[j])`: the variant that swaps each smaller item into the current place at once."""
    return any(
        orders(swap.event.guards, moving, current)
        for swap in loop.swaps
        if swap.event.loop is loop
        for fixed, moving in _items_swapped(swap)
        if fixed.owner == moving.owner and moving.index in loop.counters
        if fixed.index in loop.outer_counters and fixed.index not in loop.assigned
        # The item in the current place may be kept in a variable too.
        for current in (fixed, *(variable for variable, start in loop.starts.items() if start == fixed))
    )


def _is_over_front(loop: Loop) -> bool:
    """Whether an inner loop runs from the start up to the outer one's place, over what is sorted already."""
    return any(
        loop.starts.get(subject(atom)) == ZERO and loop.outer_counters.get(limit(atom)) == 1 for atom in loop.test
    )
