"""Heaps: a library's, or one written out in an array."""

from bigolens.algorithms.facts import Facts, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import TWO, Term, elements, linear, mentions_any


def _is_relative(index: Term) -> bool:
    """Whether this is the position of a child or of the parent: 2i + c, or (i + c) / 2."""
    constant, addends = linear(index)
    if len(addends) != 1 or abs(constant) > 2:
        return False
    [(base, coefficient)] = addends.items()
    if base[0] == "/" and base[2] == TWO and coefficient == 1:
        return [(each[0], count) for each, count in linear(base[1])[1].items()] == [("var", 1)]
    return coefficient == 2 and base[0] == "var"


def sifts(body: Region) -> bool:
    """Whether a loop or recursion compares items and moves them between parent and child."""
    arrays = {store.target[1] for store in body.stores if store.value[:2] == store.target[:2]}
    arrays |= {swap.first[1] for swap in body.swaps}
    if not arrays:
        return False
    relatives = [write.target for write in body.writes if write.target[0] == "var" and _is_relative(write.value)]
    return any(
        part[1] in arrays and other[0] != "const" and (_is_relative(part[2]) or mentions_any(part[2], relatives))
        for item, other in body.compared
        for part in elements(item)
        if len(linear(part[2])[1]) == 1
    )


def is_sift(facts: Facts) -> bool:
    return any(sifts(body) and not any(map(sifts, body.loops)) for body in facts.bodies)


def heap(facts: Facts, file: File) -> bool:
    if any(event.end == "least" and event.origin is facts.function for event in (*facts.puts, *facts.takes)):
        return True
    if any(call.target[1] in ("heapify", "make_heap", "push_heap", "pop_heap") for call in facts.calls):
        return True
    if is_sift(facts):
        return True
    # Adding or removing: the array changes, and a sift restores the order.
    changes = facts.puts or facts.takes or facts.stores
    return bool(changes and facts.function.owner) and any(
        helper.function.owner is facts.function.owner and is_sift(helper) for helper in file.called(facts.calls)
    )
