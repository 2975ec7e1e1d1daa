"""Two pointers and monotonic stacks."""

from itertools import permutations

from bigolens.algorithms.detectors.windows import has_trailing_start
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    Term,
    add,
    comparisons,
    elements,
    mentions,
    mentions_any,
    offset,
    sides,
)


def two_pointers(facts: Facts, _: File) -> bool:
    return any(
        _chases(loop)
        or (len(loop.steps) >= 2 and (_converges(loop) or _run_apart(loop) or has_trailing_start(loop)))
        or _skips_runs(loop)
        for loop in facts.loops
    )


def monotonic_stack(facts: Facts, _: File) -> bool:
    """A comparison with the top decides whether it is popped."""
    return any(
        mentions(side, top) and other[0] != "const"
        for top, pop in (*_pops(facts), *_pops_from_array(facts))
        for side, other in comparisons(pop.conditions)
    )


def _converges(loop: Loop) -> bool:
    return any(
        any(step > 0 for step, _ in loop.steps.get(low, ())) and any(step < 0 for step, _ in loop.steps.get(high, ()))
        for atom in loop.test
        if atom[0] in ("<", "!=")
        for low, high in sides(atom)
    )


def _run_apart(loop: Loop) -> bool:
    """Two cursors that are never set back, of which one moves only when a comparison of items allows."""
    cursors = [cursor for cursor in loop.one_way if loop.read_by(cursor)]
    for lead, lag in permutations(cursors, 2):
        compacts = any(store.target[2] == lag and store.value == ("at", store.target[1], lead) for store in loop.stores)
        for _, move in loop.steps[lag] if lead in loop.counters else ():
            inner = move.loops[0]
            # An inner loop that feeds another structure is a sweep over events.
            is_sweep = inner is not loop and (inner.puts or inner.takes or any(call.callee for call in inner.calls))
            compared = ("list", *(part[2] for atom in move.conditions for part in elements(atom)))
            is_decided = mentions(compared, lead) and (compacts or mentions(compared, lag))
            if is_decided and not is_sweep and (move.is_conditional or inner is not loop):
                return True
    return False


def _skips_runs(loop: Loop) -> bool:
    """A second cursor runs ahead over like items, and the first then jumps to it."""
    return any(
        len({part for part in elements(atom) if mentions_any(part[2], (ahead, jump.target))}) > 1
        for inner in loop.loops
        for ahead in inner.counters
        for jump in loop.writes
        if jump.loop is loop and jump.order > inner.order and offset(jump.value, ahead) is not None
        if offset(inner.starts.get(ahead, ONE), jump.target) is not None
        for atom in inner.test
    )


def _chases(loop: Loop) -> bool:
    """Two cursors along the same links, one faster or ahead."""
    match loop.advances:
        case [first, second] if (
            len(loop.writes) == 2 and first.value[2] == second.value[2] and not first.is_conditional
        ):
            return sum(any(mentions(test.target, step.target) for test in loop.tests) for step in loop.advances) == 1
    links = [advance.value[2] for advance in loop.advances]
    return any(write.value == ("field", ("field", write.target, link), link) for link in links for write in loop.writes)


def _pops(facts: Facts) -> list[tuple[Term, Event]]:
    """Each stack's top with its pop, where that repeats in a loop and the pushes stand outside it."""
    return [
        (take.value, take)
        for take in facts.takes
        if take.loop and take.end in ("back", "front") and not any(put.target == take.target for put in take.loop.puts)
        if any(put.target == take.target and put.end == take.end for put in facts.puts)
    ]


def _pops_from_array(facts: Facts) -> list[tuple[Term, Event]]:
    """The same for a stack that is kept in an array, with a cursor for its top."""
    return [
        (("at", push.target[1], index), pop)
        for top, moves in facts.steps.items()
        for step, pop in moves
        if step == -1 and len(pop.loops) > 1 and top in pop.loops[1].counters and not facts.swaps
        for push in pop.loops[1].stores
        if push.target[2] == top and all(store.target[1] != push.target[1] for store in pop.loops[0].stores)
        for index in (top, add(top, ONE, -1))
    ]
