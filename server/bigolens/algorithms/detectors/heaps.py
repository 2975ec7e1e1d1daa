"""Heaps, a library's or one written out in an array, and heapsort."""

from itertools import permutations

from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import addends, constant_of, negative
from bigolens.algorithms.events.conditions import Pair, limit, orders
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    callee_of,
    elements,
    holder,
    integer,
    is_extreme,
    is_half,
    is_item_at,
    is_new,
    mentions_any,
)
from bigolens.algorithms.events.terms import ONE, ZERO, Call, Const, Field, Item, Length, Less, ListOf, Term, Top, Var
from bigolens.algorithms.events.trace import End, Loop, Region, Trace
from bigolens.facts import roles


def heap(trace: Trace, file: File) -> bool:
    """`heappush(queue, x)`, a sift, a meld, or a method that changes an array and has it sifted."""
    changes = (*trace.puts, *trace.takes)
    uses = [each for each in changes if each.end is End.LEAST and not _is_tree(each.target, trace)]
    uses += [call for call in trace.calls if call.name in roles.HEAP_STEP]
    if any(use.origin is trace.function for use in uses) or is_sift(trace) or melds(trace):
        return True
    owner = trace.function.owner
    return bool(owner and (changes or trace.stores)) and any(
        helper.function.owner is owner and is_sift(helper) for helper in file.called(trace.calls)
    )


def _is_tree(container: Term, trace: Trace) -> bool:
    return any(is_new(value, roles.TREE_TYPES) for value in trace.values(container))


def heap_sort(trace: Trace, file: File) -> bool:
    """`for end in ...: swap(a[0], a[end]); sift(a, 0)`, or `while heap: out.append(heappop(heap))`."""
    return any(call.name in roles.HEAP_SORT for call in trace.calls) or any(
        (_moves_top_to_end(loop) and _restores_order(loop, file)) or (not loop.outer and _drains(loop, trace, file))
        for loop in trace.loops
    )


def _restores_order(loop: Loop, file: File) -> bool:
    return any(map(sifts, loop.loops)) or any(map(is_sift, file.reached_by(loop.calls)))


def is_sift(trace: Trace) -> bool:
    return any(map(sifts, trace.bodies))


def sifts(body: Region) -> bool:
    """Whether a loop or recursion compares items, and moves them between parent and child."""
    arrays = {holder(swap.places[0]) for swap in body.swaps}
    arrays |= {store.target.owner for store in body.stores if store.is_move}
    if not arrays:
        return False
    relatives = [
        each.target for each in (*body.writes, *body.puts) if not holder(each.target) and _is_relative(each.value)
    ]
    relatives += [each.target for each in body.writes if is_extreme(each.value) and mentions_any(each.value, relatives)]
    return any(
        _is_relative(item.index) or mentions_any(item.index, relatives)
        for side, other in body.compared
        if type(other) is not Const
        for item in elements(side)
        if item.owner in arrays and len(addends(item.index)) == 1
    )


def _is_relative(index: Term) -> bool:
    """Whether this is the position of a child or of the parent: 2i + c, or (i + c) / 2."""
    if type(index) is Item and type(index.owner) is ListOf:
        return any(map(_is_relative, index.owner.operands))
    if len(addends(index)) != 1 or abs(constant_of(index)) > 2:
        return False
    [(base, coefficient)] = addends(index).items()
    if is_half(base) and coefficient == 1:
        return [(type(each), count) for each, count in addends(base.left).items()] == [(Var, 1)]
    return coefficient == 2 and type(base) is Var


def _moves_top_to_end(loop: Loop) -> bool:
    if any(Top(take.target) in swap.places for take in loop.takes for swap in loop.swaps):
        return any(type(put.value) is Top for put in loop.puts)
    moves: list[Pair] = [*((store.target, store.value) for store in loop.stores), *loop.handed_places]
    moves += [(end, top) for swap in loop.swaps for end, top in permutations(swap.places)]
    return any(
        type(end) is Item and holder(top) == end.owner and _is_first(top) and loop.varies(end.index)
        for end, top in moves
    )


def _is_first(item: Term) -> bool:
    """A heap in an array starts at 0 or at 1."""
    return type(item) is Top or is_item_at(item, ZERO) or is_item_at(item, ONE)


def _drains(loop: Loop, trace: Trace, file: File) -> bool:
    """Everything goes into a heap, and this loop takes it all out into a list."""
    if not (loop.takes or loop.calls) or not _runs_to_the_end(loop, trace):
        return False
    if any(put.loop and put.is_conditional for put in trace.own(trace.puts)):
        return False
    steps = [call.name for call in loop.calls if call.name in roles.HEAP_STEP]
    if len(steps) == 1 and steps[0] in roles.HEAP_TOP_TO_END:
        return True
    match [each for each in (*loop.puts, *loop.stores) if each.origin is trace.function]:
        case [output] if output.end not in (End.LEAST, End.KEYED) and not output.is_conditional:
            return _is_taken_from_heap(output.value, loop, trace, file)
    return False


def _is_taken_from_heap(item: Term, loop: Loop, trace: Trace, file: File) -> bool:
    if any(take.end is End.LEAST for take in loop.takes):
        return len(trace.takes) == 1 and trace.takes[0].value in (item, holder(item), negative(item))
    may_be_top = callee_of(item) or type(item) in (terms.Either, Var) or _is_first(item)
    return bool(may_be_top and (trace.params or len(trace.loops) > 1) and _restores_order(loop, file))


def _runs_to_the_end(loop: Loop, trace: Trace) -> bool:
    """Whether nothing but the number of items stops the loop."""
    orderings = [atom for atom in loop.test if type(atom) is Less]
    if loop.exits or any((integer(atom.right) or 0) > 1 for atom in orderings):
        return False
    sizes = [limit(atom) for other in trace.loops if other is not loop for atom in other.test]
    limits = (each for atom in orderings for side in atom.operands for each in addends(loop.start_of(side)))
    return all(type(each) in (Length, Field, Call) or each in sizes for each in limits)


def melds(trace: Trace) -> bool:
    """Two trees are joined under the lesser root, whose children then change sides."""
    if len(trace.params) != 2 or not orders(trace.tested, *trace.params):
        return False
    children = [place for swap in trace.swaps for place in swap.places if type(place) is Field]
    return any(call.target in trace.values(child) for call in trace.recursions for child in children)
