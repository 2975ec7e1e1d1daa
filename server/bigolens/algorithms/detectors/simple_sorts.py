"""Bubble, insertion and selection sort."""

from collections.abc import Callable
from itertools import permutations

from bigolens.algorithms.detectors.heaps import sifts
from bigolens.algorithms.detectors.sorted_insertion import inserts_each, inserts_given
from bigolens.algorithms.facts import CONTINUE, Event, Facts, Loop, Region, Swap
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ZERO,
    Term,
    comparisons,
    holder,
    integer,
    is_extreme,
    linear,
    mentions,
    mentions_any,
    offset,
    operands,
    orders,
    root,
)


def bubble_sort(facts: Facts, file: File) -> bool:
    return _repeats(_bubbles, facts, file) or any(map(_starts_over, facts.bodies))


def insertion_sort(facts: Facts, file: File) -> bool:
    return (
        _repeats(_inserts, facts, file)
        or inserts_each(facts, file)
        or any(_exchanges(loop) and _is_over_front(loop) for loop in facts.loops)
    )


def selection_sort(facts: Facts, file: File) -> bool:
    return (
        any(_selects(body, file) for body in facts.bodies)
        or any(_exchanges(loop) and not _is_over_front(loop) for loop in facts.loops)
        or any(is_selection_pass(helper) and _selects(helper, file) for helper in _repeated_helpers(facts, file))
    )


def is_bubble_pass(facts: Facts) -> bool:
    return any(map(_bubbles, facts.bodies))


def is_insertion_pass(facts: Facts) -> bool:
    return any(map(_inserts, facts.bodies)) or inserts_given(facts)


def is_selection_pass(facts: Facts) -> bool:
    if not facts.loops:
        return _is_recursive_extreme(facts)
    return any(map(_extremes_kept, facts.loops)) and not any(loop.outer for loop in facts.loops)


def _repeated_helpers(facts: Facts, file: File) -> list[Facts]:
    return [each for each in file.called(facts.repeated_calls) if each is not facts]


def _repeats(is_pass: Callable[[Region], bool], facts: Facts, file: File) -> bool:
    """Whether the function repeats such a pass, written here or in a helper, by a loop or by recursion."""
    if any((loop.outer or facts.recursions) and is_pass(loop) for loop in facts.loops):
        return True
    return any(
        is_pass(body)
        for helper in _repeated_helpers(facts, file)
        for body in ([loop for loop in helper.loops if not loop.outer] or helper.bodies)
        if not (helper.recursions and helper.loops)
    )


def _are_neighbours(first: Term, second: Term, body: Region) -> bool:
    match first, second:
        case ("at", array, left), ("at", other, right) if array == other:
            return offset(left, right) in (1, -1) or _trails(left, right, body)
        case ("at", record, left), ("at", other, right) if left == right:
            return _are_neighbours(record, other, body)
        case ("field", node, name), ("field", other, same) if name == same:
            is_linked = holder(node) == other or holder(other) == node
            return is_linked or _trails(node, other, body) or _are_neighbours(node, other, body)
    return False


def _trails(first: Term, second: Term, body: Region) -> bool:
    """Whether two variables move together, one step apart."""
    if not isinstance(body, Loop):
        return False
    if body.counters.get(first, 0) == body.counters.get(second):
        return offset(body.starts.get(first, first), body.starts.get(second, second)) in (1, -1)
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
    starts = [(linear(body.starts.get(counter, counter))[1], step) for counter, step in body.counters.items()]
    outer = body.outer.counters if body.outer else {}
    if any(not start and step > 0 for start, step in starts) and not mentions_any(swap.places[0], outer):
        return False
    stops_at_order = not orders(swap.event.guards, *swap.places) or any(
        way.loop is body and way.target != CONTINUE and way.excludes(swap.event) for way in body.exits
    )
    return stops_at_order or any(
        start.get(counter) == pace == 1 for start, step in starts if step < 0 for counter, pace in outer.items()
    )


def _bubbles(body: Region) -> bool:
    is_sweep = any(not _sinks(body, swap) for swap in _neighbour_swaps(body))
    return is_sweep and (not isinstance(body, Loop) or all(abs(step) == 1 for step in body.counters.values()))


def _starts_over(body: Region) -> bool:
    """A single loop or recursion that sweeps, and sets its cursor back to the start."""
    if not body.swaps or not _bubbles(body):
        return False
    if isinstance(body, Facts):
        moves = [pair for call in body.recursions for pair in body.passed(call)]
    else:
        moves = [(write.target, write.value) for write in body.writes if write.loop is body]
    stepped = {cursor for cursor, value in moves if offset(value, cursor) == 1}
    stepped -= {cursor for cursor, value in moves if offset(value, cursor) == -1}
    return any(cursor in stepped and integer(value) is not None for cursor, value in moves)


def _outer_items(loop: Loop, array: Term) -> list[Term]:
    return [("at", array, counter) for counter in loop.outer.counters] if loop.outer else []


def _inserts(body: Region) -> bool:
    if any(_sinks(body, swap) for swap in _neighbour_swaps(body)):
        return True
    if not isinstance(body, Loop):
        return False
    if body.swaps:
        return _follows_item(body)
    return any(_makes_room(shift, body) for shift in body.stores if shift.loop is body)


def _makes_room(shift: Event, loop: Loop) -> bool:
    """Whether a store moves an item up by one place, since it is out of order with the one that is held."""
    if not _are_neighbours(shift.target, shift.value, loop):
        return False
    if mentions_any(shift.target[1], loop.chain[-1].steps) or not mentions_any(shift.value, loop.counters):
        return False
    is_refilled = any(value[0] != "const" and not loop.varies(value) for value in loop.values(shift.value))
    return any(
        mentions(item, shift.value) and key[0] != "const" and (key != shift.target or is_refilled)
        for item, key in comparisons(shift.conditions)
    )


def _follows_item(loop: Loop) -> bool:
    """Swaps towards the front while the item, tracked by a variable or held in one, is less than the one before."""
    for swap in loop.swaps:
        for item, before in permutations(swap.places):
            if not item[0] == before[0] == "at" or loop.counters.get(before[2]) != -1:
                continue
            is_tracked = before[2] in loop.values(item[2]) or loop.counters.get(item[2]) == -1
            held = _outer_items(loop, item[1]) if _are_neighbours(item, before, loop) else []
            if any(orders(swap.event.conditions, each, before) for each in ([item] if is_tracked else held)):
                return True
    return False


def _selects(body: Region, file: File) -> bool:
    chosen = extremes_picked(body, file) or _picked_out_of_sight(body)
    if not chosen:
        return False
    # Elimination also picks a row and swaps it, but goes on to compute new values.
    swapped = [place for swap in body.swaps for place in swap.places]
    if any(
        store.value[0] in ("+", "*", "/") and store.target not in swapped
        for store in body.stores
        if not swapped or root(store.target) in map(root, swapped)
    ):
        return False
    return _moves_out(body, body.derived(chosen))


def _picked_out_of_sight(body: Region) -> list[Term]:
    """`swap(a, i, find(a, i))` for each position, with both functions out of sight."""
    return [
        place[2]
        for place, other in body.handed_places
        if other[2] in body.steps and place[2][0] == "call" and place[2][3:5] == other[1:]
    ]


def _is_recursive_extreme(facts: Facts) -> bool:
    """The first item is compared with the best of the rest."""
    return (
        len(facts.recursions) == 1
        and not (facts.stores or facts.puts)
        and any(
            best[0] == "at" and best[2] == facts.recursions[0].target and item[:2] == best[:2]
            for item, best in facts.compared
        )
    )


def _extremes_kept(loop: Loop) -> list[Term]:
    """The variables in which a loop keeps its least or greatest item, or the place of it."""
    cursors = [*loop.counters, *(advance.target for advance in loop.advances)]
    kept = [write for write in loop.writes if write.loop is loop and write.is_conditional and write.target[0] != "at"]
    running = [
        write.target
        for write in loop.writes
        if write.loop is loop and write.target[0] == "var" and is_extreme(write.value) and write.target in write.value
        if any(each[0] == "at" and each[2] in cursors for each in operands(write.value))
    ]
    bests = [write.target for write in kept if write.target not in cursors]
    return running + [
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
        if (call.name in ("min", "max", "argmin", "argmax") and len(call.arguments) == 1)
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
        place[2] in chosen and mentions(place[2], place[1]) and (other[2] in body.steps or not body.innermost)
        for place, other in body.handed_places
    ):
        return True
    return _is_handed_on(body, chosen) and not any(loop.puts or loop.stores for loop in body.loops)


def _is_handed_on(body: Region, chosen: list[Term]) -> bool:
    """Whether it is removed or sliced out, and then appended, or returned before the sorted rest."""
    removals = body.takes or [
        write for write in body.writes if ("slice", write.target) in (each[:2] for each in operands(write.value))
    ]
    results = body.results if isinstance(body, Facts) else []
    outputs = body.puts or [way for way in results if way.value[0] in ("+", "list", "call")]
    return all(any(mentions_any(each.value, chosen) for each in events) for events in (removals, outputs))


def _exchanges(loop: Loop) -> bool:
    """The variant of selection that swaps each smaller item into the current place at once."""
    return any(
        fixed in _outer_items(loop, moving[1]) and fixed[2] not in loop.assigned and moving[2] in loop.counters
        for swap in loop.swaps
        if swap.event.loop is loop
        for fixed, moving in permutations(swap.places)
        if moving[0] == "at"
        # The item in the current place may be kept in a variable too.
        if any(
            orders(swap.event.guards, moving, each)
            for each in (fixed, *(variable for variable, start in loop.starts.items() if start == fixed))
        )
    )


def _is_over_front(loop: Loop) -> bool:
    """Whether an inner loop runs from the start up to the outer one's place, over what is sorted already."""
    outer = loop.outer.counters if loop.outer else {}
    return any(loop.starts.get(atom[1]) == ZERO and outer.get(atom[-1]) == 1 for atom in loop.test)
