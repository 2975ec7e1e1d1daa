"""The insertion sort that first finds an item's place, and then puts it there in one go."""

from bigolens.algorithms.expressions import BISECT
from bigolens.algorithms.facts import CONTINUE, Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    Term,
    comparisons,
    holder,
    mentions,
    middles,
    offset,
    operands,
    orders,
    parts,
)

_BLOCK_MOVES = {"arraycopy", "copyWithin", "memmove", "copy_backward", "move_backward"}


def inserts_each(facts: Facts, file: File) -> bool:
    """Whether each round takes another item to its place, here or through a helper."""
    return any(_inserts_current(loop, file) for loop in facts.loops) or any(
        any(_is_current(each, call) for each in call.arguments) and inserts_given(file.facts(call.callee))
        for call in facts.repeated_calls
        if call.callee and call.callee is not facts.function
    )


def inserts_given(facts: Facts) -> bool:
    """Whether it puts an item that it is given into a sorted sequence."""
    if facts.recursions:
        return not facts.loops and any(_conses(way, facts) for way in facts.results)
    return bool(facts.loops) and any(
        item in facts.params and _seeks(loop, sequence, item)
        for sequence, item in _placed(facts, is_shifted=False)
        for loop in facts.loops
    )


def _is_current(argument: Term, call: Event) -> bool:
    return argument[0] in ("at", "end") and (not call.loop or call.loop.varies(argument))


def _inserts_current(loop: Loop, file: File) -> bool:
    if not loop.loops and not loop.calls:
        return False
    helpers = file.called([call for call in loop.calls if call.loop is loop]) if loop.stores else []
    is_shifted = any(map(_shifts, (*loop.loops, *(inner for helper in helpers for inner in helper.loops))))
    return any(
        _is_taken_in_turn(item, loop)
        and (_is_sought_here(item, sequence, loop) or _is_sought_by_call(item, sequence, loop, file))
        for sequence, item in _placed(loop, is_shifted)
    )


def _is_taken_in_turn(item: Term, loop: Loop) -> bool:
    """A merge in place also shifts, but moves on only by a comparison."""
    steps = [step for counter in loop.counters if mentions(item, counter) for _, step in loop.steps[counter]]
    return loop.varies(item) and not any(step.loop is loop and step.is_conditional for step in steps)


def _is_sought_here(item: Term, sequence: Term, loop: Loop) -> bool:
    if any(_seeks(inner, sequence, item) for inner in loop.loops):
        return True
    # The place that a shift from the item's own position reaches needs no search in sight.
    return holder(item) == sequence and any(
        _is_halving(inner) or (item[-1] in loop.counters and _shifts(inner) and _starts_at(inner, item[-1]))
        for inner in loop.loops
    )


def _is_sought_by_call(item: Term, sequence: Term, loop: Loop, file: File) -> bool:
    is_own = holder(item) == sequence
    calls = [call for call in loop.calls if item in call.arguments or (is_own and sequence in call.arguments)]
    if is_own:
        return any(call.name == BISECT for call in calls) or any(helper.compared for helper in file.called(calls))
    return any(map(_finds_place, file.called(calls)))


def _starts_at(loop: Loop, position: Term) -> bool:
    return any(offset(loop.starts.get(counter, counter), position) in (0, -1) for counter in loop.counters)


def _is_halving(loop: Loop) -> bool:
    return any(middles(item) for item, _ in loop.compared)


def _finds_place(facts: Facts) -> bool:
    return not (facts.stores or facts.puts) and any(
        _seeks(loop, sequence, item) for loop in facts.loops for sequence in facts.params for item in facts.params
    )


def _seeks(loop: Loop, sequence: Term, item: Term) -> bool:
    """Whether a loop steps through a sequence until a member is out of order with an item."""
    ends = [*(way for way in loop.exits if way.target != CONTINUE), *loop.puts]
    return not any(part in loop.assigned for part in parts(item)) and any(
        mentions(sought, item)
        and holder(part) in (sequence, NULL)
        and any(mentions(part, each) for each in loop.cursors)
        for member, sought in comparisons((*loop.test, *(atom for end in ends for atom in end.guards)))
        for part in parts(member)
    )


def _shifts(loop: Loop) -> bool:
    """In `a[j] = a[--j]` both sides read the same."""
    return any(
        store.value[:2] == store.target[:2]
        and offset(store.target[2], store.value[2]) in (1, 0, -1)
        and not store.guards
        for store in loop.stores
    )


def _placed(region: Region, is_shifted: bool) -> list[tuple[Term, Term]]:
    """Each sequence, or the node before the place, with an item that goes in between its members."""
    found = [(put.target, _unwrapped(put.value)) for put in region.puts if put.end == "inside"]
    is_shifted |= any(call.name in _BLOCK_MOVES for call in region.calls)
    for event in (*region.writes, *region.exits):
        match event.target, event.value:
            case ("slice", _, start, _), ("slice", _, source, _) if offset(start, source) == 1:
                is_shifted = True
            case ("field", node, link), ("field", before, same) if link == same and node != before:
                found.append((before, node))
            case _, ("+" | "list", *_):
                pieces = operands(event.value)
                cuts = [piece[1] for piece in pieces if piece[0] == "slice"]
                items = [_unwrapped(piece) for piece in pieces if piece[0] != "slice"]
                found += [(cuts[0], item) for item in items if len(cuts) > 1]
    for call in region.calls:
        if call.name == "rotate" and len(call.arguments) == 3:
            found += [(part[1], part) for part in parts(call.arguments[0]) if part[0] == "at"]
    stored = [(store.target[1], store.value) for store in region.stores if store.loop is region.innermost]
    return found + stored if is_shifted else found


def _unwrapped(term: Term) -> Term:
    return operands(term)[0] if term[0] == "list" and len(term) == 2 else term


def _conses(way: Event, facts: Facts) -> bool:
    """`[item] + rest` where the item comes before the first of the rest; a merge has two sequences instead."""
    return any(
        mentions(way.value, ("list", item)) and rest in operands(way.value) and orders(way.guards, item, rest)
        for item in facts.params
        for rest in facts.params
    )
