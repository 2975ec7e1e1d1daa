"""The six sorts."""

from collections.abc import Callable
from itertools import permutations

from bigolens.algorithms.facts import Event, Facts, Loop, Region, Swap
from bigolens.algorithms.file import File
from bigolens.algorithms.heaps import is_sift, sifts
from bigolens.algorithms.searching import LIBRARY_SEARCHES
from bigolens.algorithms.terms import (
    NULL,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    comparisons,
    elements,
    holder,
    linear,
    mentions,
    mentions_any,
    offset,
    orders,
    parts,
    root,
)

_MOST_COMPARISONS = 24


def _are_neighbours(first: Term, second: Term) -> bool:
    match first, second:
        case ("at", array, left), ("at", other, right) if array == other:
            return offset(left, right) in (1, -1)
        case ("at", array, left), ("at", other, right) if left == right:
            return _are_neighbours(array, other)
        case ("field", node, name), ("field", other, same) if name == same:
            return holder(node) == other or holder(other) == node
    return False


def _passes(facts: Facts, file: File, is_pass: Callable[[Loop, Facts], bool]) -> bool:
    """Whether the function repeats such a pass, written here or in a helper, by a loop or by recursion."""
    if any((loop.outer or facts.recursions) and is_pass(loop, facts) for loop in facts.loops):
        return True
    repeated = [call for call in facts.calls if (call.loop or facts.recursions) and call.callee is not facts.function]
    return any(
        not loop.outer and not helper.recursions and is_pass(loop, helper)
        for helper in file.called(repeated)
        for loop in helper.loops
    )


def _neighbour_swaps(loop: Loop) -> list[Swap]:
    return [
        swap
        for swap in loop.swaps
        if swap.event.loop is loop
        and _are_neighbours(swap.first, swap.second)
        and orders(swap.event.conditions, swap.first, swap.second)
    ]


def _sinks(loop: Loop, swap: Swap) -> bool:
    """Whether a pass of neighbour swaps carries one item into a sorted part, rather than sweeping the unsorted one."""
    if not orders(swap.event.guards, swap.first, swap.second):
        return True
    if any(way.loop is loop and way.target != ("continue",) and way.excludes(swap.event) for way in loop.exits):
        return True
    outer = loop.outer.counters if loop.outer else {}
    return all(step > 0 for step in outer.values()) and any(
        step < 0 and linear(loop.starts.get(counter, ZERO))[1].get(each) == 1
        for counter, step in loop.counters.items()
        for each in outer
    )


def bubbles(loop: Loop, _: Facts) -> bool:
    return any(not _sinks(loop, swap) for swap in _neighbour_swaps(loop)) and all(
        abs(step) == 1 for step in loop.counters.values()
    )


def bubble_sort(facts: Facts, file: File) -> bool:
    return _passes(facts, file, bubbles)


def inserts(loop: Loop, facts: Facts) -> bool:
    if loop.swaps:
        return any(_sinks(loop, swap) for swap in _neighbour_swaps(loop)) or _follows_item(loop)
    for shift in loop.stores:
        if (
            shift.loop is loop
            and _are_neighbours(shift.target, shift.value)
            and not loop.chain[-1].varies(shift.target[1])
        ):
            if any(
                mentions(item, shift.value) and other[0] != "const" for item, other in comparisons(shift.conditions)
            ):
                return mentions_any(shift.target[2], loop.counters)
            if _reinserts(loop, shift.target[1], facts):
                return True
    return False


def _reinserts(loop: Loop, array: Term, facts: Facts) -> bool:
    """Whether the outer loop's current item is written back after a shift, as binary insertion does."""
    return loop.outer is not None and any(
        store.loop is loop.outer
        and store.order > loop.order
        and store.target[1] == array
        and store.value in [("at", array, counter) for counter in loop.outer.counters]
        for store in facts.stores
    )


def _inserts_by_library(facts: Facts) -> bool:
    """A scan for the current item's place, and a list's own insertion."""
    return any(
        mentions_any(item, [part for part in elements(put.value) if part[2] in outer.counters])
        and holder(other) == put.target
        for put in facts.puts
        if put.end == "inside"
        for outer in put.loops
        for inner in outer.loops
        for item, other in inner.compared
    )


def _inserts_by_halving(facts: Facts) -> bool:
    """The current item goes back into its array at a place found by binary search."""
    for store in facts.stores:
        if store.loop and store.value in [("at", store.target[1], counter) for counter in store.loop.counters]:
            searches = [call.target for call in store.loop.calls if call.target[1] in LIBRARY_SEARCHES]
            if mentions_any(store.target[2], searches):
                return True
    return False


def insertion_sort(facts: Facts, file: File) -> bool:
    return _passes(facts, file, inserts) or _inserts_by_library(facts) or _inserts_by_halving(facts)


def _follows_item(loop: Loop) -> bool:
    """Swaps towards the front while the item, kept track of in a variable, is less than the one before."""
    held = [("at", swap.first[1], each) for swap in loop.swaps for each in (loop.outer.counters if loop.outer else ())]
    return any(
        loop.counters.get(before[2]) == -1
        and (
            (
                orders(swap.event.conditions, item, before)
                and (before[2] in loop.values(item[2]) or loop.counters.get(item[2]) == -1)
            )
            or (_are_neighbours(item, before) and any(orders(swap.event.conditions, each, before) for each in held))
        )
        for swap in loop.swaps
        if swap.first[0] == swap.second[0] == "at"
        for item, before in permutations(swap[:2])
    )


def extreme_of(loop: Loop) -> list[Term]:
    """The variables in which a loop keeps its least or greatest element, or the place of it."""
    cursors = [*loop.counters, *(advance.target for advance in loop.advances)]
    kept = [
        write
        for write in loop.writes
        if write.loop is loop
        and write.is_conditional
        and write.target[0] in ("var", "field")
        and write.target not in cursors
    ]
    holders = [write.target for write in kept]
    return [
        write.target
        for write in kept
        if mentions_any(write.value, cursors)
        for item, best in comparisons(write.guards)
        if item[0] != "var"
        and mentions_any(item, cursors)
        and mentions_any(best, holders)
        and not mentions_any(best, cursors)
    ]


def selects(facts: Facts, _: File | None = None) -> bool:
    return any(extreme_of(loop) for loop in facts.loops)


def _exchanges(loop: Loop, _: Facts) -> bool:
    """The variant that swaps each smaller item into the current place at once."""
    return loop.outer is not None and any(
        swap.event.loop is loop
        and orders(swap.event.guards, swap.first, swap.second)
        and holder(fixed) == holder(moving)
        and fixed[0] == "at"
        and fixed[2] in loop.outer.counters
        and moving[2] in loop.counters
        and fixed[2] not in loop.assigned
        for swap in loop.swaps
        for fixed, moving in ((swap.first, swap.second), (swap.second, swap.first))
    )


def selection_sort(facts: Facts, file: File) -> bool:
    for body in facts.bodies:
        own = body if isinstance(body, Loop) else None
        if not (body.stores or body.takes or body.swaps or any(call.is_unseen_effect for call in body.calls)):
            continue
        chosen = [kept for loop in body.loops if loop.outer is own for kept in extreme_of(loop)]
        for call in body.calls:
            is_builtin = call.target[1] in ("min", "max", "min_element", "max_element") and len(call.value) == 2
            if call.loop is own and (is_builtin or call.target[1] in ("min_element", "max_element")):
                chosen.append(call.target)
            elif call.loop is own and call.callee and call.callee is not facts.function:
                helper = file.facts(call.callee)
                if selects(helper) and not any(loop.outer for loop in helper.loops):
                    chosen.append(call.target)
        # Elimination also picks and swaps a row, but computes new values too.
        if (
            chosen
            and not any(store.value[0] in ("+", "*", "/") for store in body.stores)
            and _moves_out(body, body.derived(chosen))
        ):
            return True
    return any(_exchanges(loop, facts) for loop in facts.loops)


def _moves_out(body: Region, chosen: list[Term]) -> bool:
    """Whether the chosen item is swapped into place, or taken out and appended to another list."""
    if any(mentions_any(swap.first, chosen) or mentions_any(swap.second, chosen) for swap in body.swaps):
        return not sifts(body)
    if any(
        call.is_unseen_effect
        and len(call.value) == 4
        and call.value[1] in each
        and {each, cursor} == set(call.value[2:])
        for call in body.calls
        for each in chosen
        for cursor in body.steps
    ):
        return True
    if any(
        mentions_any(store.target[2], chosen) and holder(store.value) == store.target[1] and store.value[0] == "at"
        for store in body.stores
    ):
        return True
    return (
        any(mentions_any(take.value, chosen) for take in body.takes)
        and any(mentions_any(put.value, chosen) for put in body.puts)
        and not any(loop.puts or loop.stores for loop in body.loops)
    )


def _is_head(value: Term, compared: Term) -> bool:
    """Whether a value that is passed on is the one that was compared, or holds it."""
    if value[0] == "end":
        return any(holder(part) == value[1] for part in parts(compared))
    if value[0] == "var":
        return any(part[:2] == ("field", value) for part in parts(compared))
    if value[0] in ("either", "+", "list"):
        return any(_is_head(each, compared) for each in value[1:] if type(each) is tuple)
    return value[0] == "at" and mentions(compared, value)


def merges(facts: Facts, _: File | None = None) -> bool:
    """Whether it repeatedly passes on the smaller of two heads."""
    for body in facts.bodies:
        if not body.compared or body.swaps or (body is facts and facts.branching):
            continue
        outputs = [
            event
            for event in (*body.writes, *body.puts, *body.exits, *body.calls)
            if event.guards or event.value[0] == "either"
        ]
        for left, right in body.compared[:_MOST_COMPARISONS]:
            firsts, seconds = ([event for event in outputs if _is_head(event.value, side)] for side in (left, right))
            if left != right and any(
                first.value[0] == "either"
                if first is second
                else first.target[:2] == second.target[:2]
                and first.guards != second.guards
                and (first.target[0] != "var" or first.end or body.stores or body.puts or body is facts)
                for first in firsts
                for second in seconds
            ):
                return True
    return False


def _joins(facts: Facts, file: File, first: Event, second: Event) -> bool:
    """Whether two halves, once done, are put in order by something that is not plainly a merge."""
    later = [call for call in facts.calls if call.order > second.order and call.callee is not facts.function]
    loops = [loop for loop in facts.loops if loop.order > second.order]
    loops += [
        loop for helper in file.called(later) for each in file.reach(helper) if each is not facts for loop in each.loops
    ]
    if any(_reorders(loop) for loop in loops):
        return True
    return any(
        not call.callee
        and (
            call.target[1] == "inplace_merge"
            or (
                call.target[3:] == (first.target, second.target)
                and call.target[2]
                and any(part[0] == "slice" for part in parts(first.target))
            )
        )
        for call in later
    )


def _reorders(loop: Loop) -> bool:
    moved = [event for event in (*loop.stores, *loop.puts) if event.value[0] in ("at", "end") and event.is_conditional]
    return not loop.swaps and any(
        elements(left) and elements(right) for event in moved for left, right in comparisons(event.guards)
    )


def merge_sort(facts: Facts, file: File) -> bool:
    if facts.branching:
        if any(merges(each) for each in file.reach(facts)):
            return True
        return any(_are_halves(*pair) and _joins(facts, file, *pair) for pair in facts.branching)
    doubling = [
        loop for loop in facts.loops if any(write.value == add(write.target, write.target) for write in loop.writes)
    ]
    return any(loop.loops and (merges(facts) or any(map(merges, file.called(loop.calls)))) for loop in doubling)


def _partitions_in_place(loop: Loop) -> bool:
    """Items are compared with a pivot and change places in their array."""
    places = [root(swap.first) for swap in loop.swaps]
    # A comparison's result may be kept in a variable first.
    kept = [("<", *write.value[1:]) for write in loop.writes if write.value[0] == "<=>"]
    places += [store.target[1] for store in loop.stores if store.value[:2] == store.target[:2]]
    return any(
        pivot[0] not in ("const", "len")
        and any(
            mentions_any(part, loop.cursors) and (root(part) in places or part in places)
            for part in parts(item)
            if holder(part)
        )
        for item, pivot in ([*loop.compared, *comparisons(kept)] if places else ())
    )


def _collected(facts: Facts) -> set[Term]:
    """The lists that receive the items on one side of a pivot."""
    return {
        put.target
        for put in facts.puts
        if put.loop and put.value[0] in ("at", "end", "field")
        for item, pivot in comparisons(put.guards)
        if mentions(item, put.value) and pivot[0] != "const" and not mentions_any(pivot, put.loop.cursors)
    }


def _relinks_around_pivot(loop: Loop) -> bool:
    nodes = [advance.target for advance in loop.advances] + [
        write.target for write in loop.writes if write.value[:2] == ("field", write.target)
    ]
    return any(
        write.target[0] == "field"
        and write.value in nodes
        and item[:2] == ("field", write.value)
        and not loop.varies(pivot)
        for write in loop.writes
        for item, pivot in comparisons(write.guards)
    )


def _are_halves(first: Event, second: Event) -> bool:
    """Whether two calls get fixed halves, rather than the sides of a pivot."""
    shared = set(parts(first.value)) & set(parts(second.value))
    return any(part[0] == "/" and part[2] == TWO for part in shared) and not any(
        part[0] == "new" or (part[0] == "call" and not isinstance(part[1], str)) for part in parts(first.value)
    )


def _splits_around(facts: Facts, earlier: list[Event], first: Event, second: Event) -> bool:
    """Whether calls made for their effect take the two sides of a position found from the array and its bounds."""
    return all(way.value == NULL or way.value in facts.params for way in facts.results) and any(
        {add(call.target, ONE), add(call.target, ONE, -1)} <= {*first.value[1:], *second.value[1:]}
        and sum(argument in facts.params for argument in call.value[1:]) >= 2
        and not any(mentions(write.value, first.target) for write in facts.writes)
        for call in earlier
    )


def partitions(facts: Facts, _: File | None = None) -> bool:
    return (
        any(_partitions_in_place(loop) or _relinks_around_pivot(loop) for loop in facts.loops)
        or len(_collected(facts)) > 1
    )


def quick_sort(facts: Facts, file: File) -> bool:
    if not facts.recursions:
        return any(_stacks_ranges(loop, facts, file) for loop in facts.loops if loop.puts or len(loop.stores) > 3)
    # One side may be left to a loop instead of a second call.
    pairs = facts.branching or [(call, call) for call in facts.recursions if call.loop and not call.loop.counters]
    for first, second in pairs:
        if _are_halves(first, second) or (first.loop and first.loop.over):
            continue
        sides_kept = _collected(facts)
        if all(mentions_any(call.value, sides_kept) for call in (first, second)) and len(sides_kept) > 1:
            return True
        earlier = [call for call in facts.calls if call.order < second.order and call.callee is not facts.function]
        helpers = [each for helper in file.called(earlier) for each in file.reach(helper) if each is not facts]
        own = [loop for loop in facts.loops if loop.order < second.order and (loop.loops or loop not in second.loops)]
        if (
            _splits_around(facts, earlier, first, second)
            or any(map(partitions, helpers))
            or any(_partitions_in_place(loop) or _relinks_around_pivot(loop) for loop in own)
        ):
            return not any(map(merges, file.reach(facts)))
    return False


def _stacks_ranges(loop: Loop, facts: Facts, file: File) -> bool:
    """The form with its own stack: both sides of a partition's result are pushed."""
    if loop.outer:
        return False
    pushed = [part for event in (*loop.puts, *loop.stores) for part in parts(event.value) if part[0] == "+"]
    return any(
        call.callee and add(call.target, ONE) in pushed and partitions(file.facts(call.callee)) for call in loop.calls
    ) or (
        bool(loop.takes)
        and len(loop.puts) >= 2
        and bool(loop.swaps)
        and bool(loop.loops)
        and bool(pushed)
        and partitions(facts)
    )


def heap_sort(facts: Facts, file: File) -> bool:
    for loop in facts.loops:
        moves = [(store.target, store.value) for store in loop.stores]
        moves += [pair for swap in loop.swaps for pair in permutations(swap[:2])]
        moves += [
            (("at", call.value[1], end), ("at", call.value[1], top))
            for call in loop.calls
            if call.is_unseen_effect and len(call.value) == 4
            for top, end in permutations(call.value[2:])
        ]
        if any(
            top[:2] == end[:2] and top[0] == "at" and top[2] in (ZERO, ONE) and loop.varies(end[2])
            for end, top in moves
        ) and (any(map(sifts, loop.loops)) or any(map(is_sift, file.called(loop.calls)))):
            return True
    return _drains_heap(facts)


def _drains_heap(facts: Facts) -> bool:
    """Everything goes into a library heap, and comes out into a list."""
    if len(facts.takes) != 1 or facts.takes[0].end != "least" or not (loop := facts.takes[0].loop):
        return False
    outputs = [*loop.puts, *loop.stores]
    counts = [atom[2] for atom in loop.test if atom[0] == "<" and atom[2][0] != "const"]
    return (
        len(outputs) == 1
        and outputs[0].value == facts.takes[0].value
        and outputs[0].end != "least"
        and not loop.outer
        and all(count[0] == "len" for count in counts)
        and not any(put.guards for put in facts.puts if put.loop)
    )


def tallies(facts: Facts) -> bool:
    return any(
        store.loop and store.value == add(store.target, ONE) and elements(store.target[2]) for store in facts.stores
    )


def _repeats_keys(event: Event) -> bool:
    """Whether an output is each position of a table, as many times as the table says."""
    for keys in event.loops:
        for count in (part for part in keys.subscripts if part[2] in keys.counters and part[1] != root(event.target)):
            if (
                event.loop
                and event.loop is not keys
                and not elements(event.value)
                and count[2] in linear(event.value)[1]
            ):
                if any(mentions(term, count) for term in (*event.loop.test, *event.loop.starts.values())):
                    return True
            elif any(
                part[0] == "*" and count in part and part[1][0] == "list" and mentions(part[1], count[2])
                for part in parts(event.value)
            ):
                return True
    return False


def places_by_count(facts: Facts) -> bool:
    return any(_repeats_keys(event) for event in (*facts.stores, *facts.puts)) or any(
        store.loop
        and store.value[0] == "at"
        and mentions(place[2], store.value)
        and any(offset(value, place) in (1, -1) for value in store.loop.values(place))
        for store in facts.stores
        for place in linear(store.target[2])[1]
        if place[0] == "at"
    )


def counting_sort(facts: Facts, file: File) -> bool:
    if tallies(facts) and places_by_count(facts):
        return True
    if not facts.params:
        return False
    steps = [(tallies(each), places_by_count(each)) for each in (facts, *file.called(facts.calls))]
    return (True, False) in steps and (False, True) in steps
