"""Heaps, a library's or one written out in an array, and heapsort."""

from itertools import permutations

from bigolens.algorithms.facts import Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    elements,
    linear,
    mentions_any,
)

_LIBRARY_STEPS = {"heapify", "make_heap", "push_heap", "pop_heap"}


def heap(facts: Facts, file: File) -> bool:
    uses = [each for each in (*facts.puts, *facts.takes) if each.end == "least"]
    uses += [call for call in facts.calls if call.name in _LIBRARY_STEPS]
    if any(use.origin is facts.function for use in uses) or is_sift(facts):
        return True
    # A method that adds or removes changes the array, and has a sift restore the order.
    owner = facts.function.owner
    return bool(owner and (facts.puts or facts.takes or facts.stores)) and any(
        helper.function.owner is owner and is_sift(helper) for helper in file.called(facts.calls)
    )


def heap_sort(facts: Facts, file: File) -> bool:
    return _drains_heap(facts) or any(
        any(map(sifts, loop.loops)) or any(map(is_sift, file.called(loop.calls)))
        for loop in facts.loops
        if _moves_top_to_end(loop)
    )


def is_sift(facts: Facts) -> bool:
    return any(map(sifts, facts.bodies))


def sifts(body: Region) -> bool:
    """Whether a loop or recursion compares items, and moves them between parent and child."""
    arrays = {store.target[1] for store in body.stores if store.value[:2] == store.target[:2]}
    arrays |= {swap.places[0][1] for swap in body.swaps}
    if not arrays:
        return False
    relatives = [write.target for write in body.writes if write.target[0] == "var" and _is_relative(write.value)]
    return any(
        _is_relative(part[2]) or mentions_any(part[2], relatives)
        for item, other in body.compared
        if other[0] != "const"
        for part in elements(item)
        if part[1] in arrays and len(linear(part[2])[1]) == 1
    )


def _is_relative(index: Term) -> bool:
    """Whether this is the position of a child or of the parent: 2i + c, or (i + c) / 2."""
    constant, addends = linear(index)
    if len(addends) != 1 or abs(constant) > 2:
        return False
    [(base, coefficient)] = addends.items()
    if base[0] == "/" and base[2] == TWO and coefficient == 1:
        return [(each[0], count) for each, count in linear(base[1])[1].items()] == [("var", 1)]
    return coefficient == 2 and base[0] == "var"


def _moves_top_to_end(loop: Loop) -> bool:
    moves = [(store.target, store.value) for store in loop.stores] + loop.handed_places
    moves += [(end, top) for swap in loop.swaps for end, top in permutations(swap.places)]
    return any(
        end[0] == "at" and top in (("at", end[1], ZERO), ("at", end[1], ONE)) and loop.varies(end[2])
        for end, top in moves
    )


def _drains_heap(facts: Facts) -> bool:
    """Everything goes into a library's heap, and comes out into a list."""
    if len(facts.takes) != 1 or facts.takes[0].end != "least" or not (loop := facts.takes[0].loop) or loop.outer:
        return False
    outputs = [(each.value, each.end == "least") for each in (*loop.puts, *loop.stores)]
    takes_some = any(atom[0] == "<" and atom[2][0] not in ("const", "len") for atom in loop.test)
    is_filtered = any(put.guards for put in facts.puts if put.loop)
    return outputs == [(facts.takes[0].value, False)] and not takes_some and not is_filtered
