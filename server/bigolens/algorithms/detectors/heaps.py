"""Heaps, a library's or one written out in an array, and heapsort."""

from itertools import permutations

from bigolens.algorithms.facts import Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    callee_of,
    elements,
    holder,
    integer,
    is_extreme,
    linear,
    mentions_any,
    operands,
    orders,
)

_LIBRARY_STEPS = {"heapify", "make_heap", "push_heap", "pop_heap"}


def heap(facts: Facts, file: File) -> bool:
    uses = [each for each in (*facts.puts, *facts.takes) if each.end == "least" and not _is_tree(each.target, facts)]
    uses += [call for call in facts.calls if call.name in _LIBRARY_STEPS]
    if any(use.origin is facts.function for use in uses) or is_sift(facts) or melds(facts):
        return True
    # A method that adds or removes changes the array, and has a sift restore the order.
    owner = facts.function.owner
    return bool(owner and (facts.puts or facts.takes or facts.stores)) and any(
        helper.function.owner is owner and is_sift(helper) for helper in file.called(facts.calls)
    )


def _is_tree(container: Term, facts: Facts) -> bool:
    return any(value[:2] in (("new", "TreeSet"), ("new", "TreeMap")) for value in facts.values(container))


def heap_sort(facts: Facts, file: File) -> bool:
    if any(call.name == "sort_heap" for call in facts.calls):
        return True
    return any(
        (_moves_top_to_end(loop) and _restores_order(loop, file)) or (not loop.outer and _drains(loop, facts, file))
        for loop in facts.loops
    )


def _restores_order(loop: Loop, file: File) -> bool:
    helpers = [each for helper in file.called(loop.calls) for each in file.reach(helper)]
    return any(map(sifts, loop.loops)) or any(map(is_sift, helpers))


def is_sift(facts: Facts) -> bool:
    return any(map(sifts, facts.bodies))


def sifts(body: Region) -> bool:
    """Whether a loop or recursion compares items, and moves them between parent and child."""
    arrays = {store.target[1] for store in body.stores if store.value[:2] == store.target[:2]}
    arrays |= {swap.places[0][1] for swap in body.swaps}
    if not arrays:
        return False
    relatives = [
        each.target for each in (*body.writes, *body.puts) if not holder(each.target) and _is_relative(each.value)
    ]
    relatives += [each.target for each in body.writes if is_extreme(each.value) and mentions_any(each.value, relatives)]
    return any(
        _is_relative(part[2]) or mentions_any(part[2], relatives)
        for item, other in body.compared
        if other[0] != "const"
        for part in elements(item)
        if part[1] in arrays and len(linear(part[2])[1]) == 1
    )


def _is_relative(index: Term) -> bool:
    """Whether this is the position of a child or of the parent: 2i + c, or (i + c) / 2."""
    if index[0] == "at" and index[1][0] == "list":
        return any(map(_is_relative, operands(index[1])))
    constant, addends = linear(index)
    if len(addends) != 1 or abs(constant) > 2:
        return False
    [(base, coefficient)] = addends.items()
    if base[0] == "/" and base[2] == TWO and coefficient == 1:
        return [(each[0], count) for each, count in linear(base[1])[1].items()] == [("var", 1)]
    return coefficient == 2 and base[0] == "var"


def _moves_top_to_end(loop: Loop) -> bool:
    if any(("end", take.target) in swap.places for take in loop.takes for swap in loop.swaps):
        return any(put.value[0] == "end" for put in loop.puts)
    moves = [(store.target, store.value) for store in loop.stores] + loop.handed_places
    moves += [(end, top) for swap in loop.swaps for end, top in permutations(swap.places)]
    return any(
        end[0] == "at" and top in (("at", end[1], ZERO), ("at", end[1], ONE), ("end", end[1])) and loop.varies(end[2])
        for end, top in moves
    )


def _drains(loop: Loop, facts: Facts, file: File) -> bool:
    """Everything goes into a heap, and this loop takes it all out into a list."""
    if (
        not (loop.takes or loop.calls)
        or not _runs_to_the_end(loop, facts)
        or any(put.is_conditional for put in facts.own(facts.puts) if put.loop)
    ):
        return False
    if [call.name for call in loop.calls if call.name in _LIBRARY_STEPS] == ["pop_heap"]:
        return True
    outputs = [each for each in (*loop.puts, *loop.stores) if each.origin is facts.function]
    if len(outputs) != 1 or outputs[0].end in ("least", "keyed") or outputs[0].is_conditional:
        return False
    item = outputs[0].value
    if any(take.end == "least" for take in loop.takes):
        return len(facts.takes) == 1 and facts.takes[0].value in (item, holder(item), add(ZERO, item, -1))
    is_top = callee_of(item) or item[0] in ("either", "var", "end") or item[::2] in (("at", ZERO), ("at", ONE))
    return bool(is_top and (facts.params or len(facts.loops) > 1) and _restores_order(loop, file))


def _runs_to_the_end(loop: Loop, facts: Facts) -> bool:
    """Whether nothing but the number of items stops the loop."""
    sizes = [atom[-1] for other in facts.loops if other is not loop for atom in other.test]
    limits = [
        each
        for atom in loop.test
        if atom[0] == "<"
        for side in atom[1:]
        for each in linear(loop.starts.get(side) or side)[1]
    ]
    is_counted = any(atom[0] == "<" and (integer(atom[2]) or 0) > 1 for atom in loop.test)
    return not (loop.exits or is_counted) and all(
        each[0] in ("len", "field", "call") or each in sizes for each in limits
    )


def melds(facts: Facts) -> bool:
    """Two trees are joined under the lesser root, whose children then change sides."""
    if len(facts.params) != 2 or not orders((test.target for test in facts.tests), *facts.params):
        return False
    children = [place for swap in facts.swaps for place in swap.places if place[0] == "field"]
    return any(call.target in facts.values(child) for call in facts.recursions for child in children)
