"""Two pointers and monotonic stacks."""

from itertools import permutations, product

from bigolens.algorithms.detectors.windows import has_trailing_start
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    Term,
    add,
    comparisons,
    elements,
    indices,
    mentions,
    mentions_any,
    offset,
    operands,
    sides,
)


def two_pointers(facts: Facts, _: File) -> bool:
    return any(
        _chases(loop)
        or _laps(loop)
        or (
            len(loop.steps) >= 2
            and (_converges(loop) or _opposes(loop) or _run_apart(loop) or has_trailing_start(loop))
        )
        or _skips_runs(loop)
        for loop in facts.loops
    ) or _converges_by_recursion(facts)


def monotonic_stack(facts: Facts, _: File) -> bool:
    """A comparison with the top decides whether it is popped."""
    return any(
        mentions(side, top) and other[0] != "const" and (not pop.loops[0].puts or not mentions(other, top))
        for top, pop in (*_pops(facts), *_pops_from_array(facts))
        for side, other in comparisons(pop.conditions)
    )


def _converges(loop: Loop) -> bool:
    return any(
        up > 0 > down and rise.origin is fall.origin and _is_used(high, loop)
        for atom in loop.test
        if atom[0] in ("<", "!=")
        for low, high in sides(atom)
        for (up, rise), (down, fall) in product(loop.steps.get(low, ()), loop.steps.get(high, ()))
    )


def _is_used(cursor: Term, loop: Loop) -> bool:
    uses = [each.value for each in (*loop.writes, *loop.calls, *loop.puts) if each.target != cursor]
    uses += [test.target for test in loop.tests if test.target not in loop.test]
    return any(mentions(use, cursor) for use in (*loop.subscripts, *uses))


def _opposes(loop: Loop) -> bool:
    """One cursor rises and one falls, as a comparison of what they point at decides."""
    rising = [cursor for cursor in loop.one_way if cursor in loop.counters and loop.counters[cursor] > 0]
    falling = [cursor for cursor in loop.one_way if cursor in loop.counters and loop.counters[cursor] < 0]
    for up, down in product(rising, falling):
        moves = [loop.steps[up][0][1], loop.steps[down][0][1]]
        if moves[0].excludes(moves[1]):
            if any(mentions(atom, up) and mentions(atom, down) for atom in moves[0].guards):
                return True
        elif any(
            atom[0] == "==" and {atom[1], atom[2]} == {("at", items, up), ("at", items, down)}
            for items in loop.read_by(up)
            for atom in moves[0].conditions
        ):
            return True
    return False


def _converges_by_recursion(facts: Facts) -> bool:
    if facts.branching or facts.loops or len(facts.recursions) > 2:
        return False
    moves = {(param, offset(value, param)) for call in facts.recursions for param, value in facts.passed(call)}
    read = {part[2] for part in facts.subscripts}
    return any((low, 1) in moves and (high, -1) in moves and {low, high} <= read for low, high in facts.compared)


def _laps(loop: Loop) -> bool:
    """One cursor takes one step through a table or a function, and another takes two."""
    steps = [write for write in loop.writes if write.value[0] in ("at", "call") and write.target[0] == "var"]
    return any(
        slow.value[-1] == slow.target
        and fast.value[:2] == fast.value[-1][:2] == slow.value[:2]
        and fast.value[-1][-1] == fast.target
        for slow, fast in permutations([step for step in steps if operands(step.value)], 2)
    )


def _run_apart(loop: Loop) -> bool:
    """Two cursors that are never set back, of which one moves only when a comparison of items allows."""
    restarted = [
        counter
        for inner in loop.loops
        if inner.over
        for counter in inner.counters
        if inner.over in inner.read_by(counter)
    ]
    cursors = [cursor for cursor in loop.one_way if loop.read_by(cursor) and cursor not in restarted]
    for lead, lag in permutations(cursors, 2):
        compacts = any(store.target[2] == lag and store.value == ("at", store.target[1], lead) for store in loop.stores)
        for _, move in loop.steps[lag] if lead in loop.counters else ():
            inner = move.loops[0]
            # An inner loop that feeds another structure is a sweep over events.
            is_sweep = inner is not loop and (inner.puts or inner.takes or any(call.callee for call in inner.calls))
            compared = ("list", *(part[2] for atom in move.conditions for part in elements(atom)))
            is_decided = mentions(compared, lead) and (compacts or mentions(compared, lag))
            is_decided |= inner is not loop and mentions(compared, lag) and mentions(("list", *inner.test), lead)
            is_decided &= not any({lead, lag} <= set(indices(part)) for part in loop.subscripts)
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
        if jump.loop is loop
        and jump.target != ahead
        and jump.order > inner.order
        and offset(jump.value, ahead) is not None
        if ahead in loop.starts or offset(inner.starts.get(ahead, ONE), jump.target) is not None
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
    """Each stack's top with its pop, where that repeats until the current item can be pushed."""
    return [
        (take.value, take)
        for take in facts.takes
        if take.loop and take.end in ("back", "front")
        if all(put.excludes(take) and _waits(put, take) for put in take.loop.puts if put.target == take.target)
        if any(put.target == take.target and put.end == take.end for put in facts.puts)
        or any(take.target in value and value[0] == "+" for value in facts.values(take.target))
    ]


def _waits(push: Event, pop: Event) -> bool:
    """Whether a single loop moves on to the next item only when it pushes."""
    moves = [move for cursor, steps in push.loops[0].steps.items() if mentions(push.value, cursor) for _, move in steps]
    return bool(moves) and all(move.excludes(pop) for move in moves)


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
