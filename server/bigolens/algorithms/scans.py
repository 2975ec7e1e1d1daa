"""Single passes that keep a little state: two pointers, sliding windows and monotonic stacks."""

from itertools import permutations

from bigolens.algorithms.facts import Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    ZERO,
    Term,
    add,
    elements,
    linear,
    mentions,
    mentions_any,
    offset,
    sides,
    without_modulus,
)

_MOST_ITEMS = 30


def _read_by(loop: Loop, cursor: Term) -> list[Term]:
    """The sequences that a cursor reads."""
    return [part[1] for part in loop.subscripts if cursor in linear(part[2])[1] and len(linear(part[2])[1]) == 1]


def _converges(loop: Loop) -> bool:
    for atom in loop.test:
        for low, high in sides(atom) if atom[0] in ("<", "!=") else ():
            ups, downs = loop.steps.get(low, ()), loop.steps.get(high, ())
            if any(step > 0 for step, _ in ups) and any(step < 0 for step, _ in downs):
                return True
    return False


def _run_apart(loop: Loop) -> bool:
    """Two cursors that start outside the loop, of which one moves only when a comparison of items allows."""
    cursors = [cursor for cursor in loop.steps if _only_steps(loop, cursor) and _read_by(loop, cursor)]
    for lead, lag in permutations(cursors, 2):
        for _, move in loop.steps[lag] if lead in loop.counters else ():
            compared = [part[2] for atom in move.conditions for part in elements(atom)]
            reads_lead, reads_lag = (any(mentions(index, cursor) for index in compared) for cursor in (lead, lag))
            compacts = any(
                store.target[2] == lag and store.value == ("at", store.target[1], lead) for store in loop.stores
            )
            is_held_back = move.is_conditional or move.loop is not loop
            # An inner loop that feeds another structure is a sweep over events.
            is_sweep = (
                move.loop is not loop
                and move.loop
                and (move.loop.puts or move.loop.takes or any(call.callee for call in move.loop.calls))
            )
            if is_held_back and not is_sweep and reads_lead and (reads_lag or compacts):
                return True
    return False


def _only_steps(loop: Loop, cursor: Term) -> bool:
    """Whether a variable moves one way, and is never set back."""
    moves = loop.steps[cursor]
    return len(moves) == len(loop.assigned[cursor]) and len({step > 0 for step, _ in moves}) == 1


def _skips_runs(loop: Loop) -> bool:
    """A second cursor runs ahead over like items, and the first then jumps to it."""
    return any(
        linear(inner.starts.get(ahead, ONE))[1] == {write.target: 1}
        and linear(write.value)[1] == {ahead: 1}
        and any(
            len({part for part in elements(atom) if mentions_any(part[2], (ahead, write.target))}) > 1
            for atom in inner.test
        )
        for inner in loop.loops
        for ahead in inner.counters
        for write in loop.writes
        if write.loop is loop and write.order > inner.order
    )


def _chases(loop: Loop) -> bool:
    """Two cursors along the same links, one faster or ahead."""
    return any(
        write.value == ("field", ("field", write.target, slow.value[2]), slow.value[2])
        or (
            write in loop.advances
            and write.target != slow.target
            and write.value[2] == slow.value[2]
            and not write.is_conditional
            and not slow.is_conditional
            and len(loop.writes) == 2
            and not any(mentions(test.target, slow.target) for test in loop.tests)
        )
        for slow in loop.advances
        for write in loop.writes
    )


def two_pointers(facts: Facts, _: File) -> bool:
    return any(
        _chases(loop)
        or _skips_runs(loop)
        or (len(loop.steps) >= 2 and (_converges(loop) or _run_apart(loop) or _stretches(loop)))
        for loop in facts.loops
    )


def _signed_items(loop: Loop) -> list[tuple[Term, int, Term]]:
    """Each item that is added to some state or taken from it: the state, the sign and the item."""
    found = []
    for write in loop.writes:
        if without_modulus(write.value)[0] == "+":
            constant, addends = linear(add(without_modulus(write.value), write.target, -1))
            if write.target in addends:
                continue
            state = write.target[1] if write.target[0] == "at" else write.target
            found += [(state, count, item) for term, count in addends.items() for item in elements(term)]
            if write.target[0] == "at":
                found += [(state, constant or sum(addends.values()), item) for item in elements(write.target[2])]
            elif constant and write.guards:
                found += [(state, constant, item) for item in elements(write.guards[-1])]
        elif write.value[0] == "const" and write.target[0] == "at":
            found += [(write.target[1], 1 if write.value[1] else -1, item) for item in elements(write.target[2])]
        elif write.value[0] in ("|", "^", "*", "/") and write.value[1] == write.target:
            found += [(write.target, 1 if write.value[0] in "|*" else -1, item) for item in elements(write.value[2])]
    found += [(put.target, 1, item) for put in loop.puts for item in elements(put.value)]
    return found + [
        (take.target, -1, item) for take in loop.takes if take.value[0] == "at" for item in elements(take.value[2])
    ]


def _stretches(loop: Loop) -> bool:
    """A window whose start has a cursor of its own."""
    leads = [counter for counter, step in loop.counters.items() if step == 1]
    lags = [
        cursor
        for cursor, moves in loop.steps.items()
        if _only_steps(loop, cursor)
        and moves[0][0] > 0
        and (moves[0][1].is_conditional or moves[0][1].loop is not loop)
    ]
    if not leads or not lags:
        return False
    return any(
        mentions_any(leaving, lags) and not mentions_any(entering, lags) and mentions_any(entering, leads)
        for entering, leaving in _exchanged(loop)
    ) or any(
        _read_by(loop, lag)
        and set(_read_by(loop, lag)) & set(_read_by(loop, lead))
        and _measures(loop, lead, lag)
        and loop.steps[lag][0][1].loop is not loop
        for lead in leads
        for lag in lags
        if lead != lag
    )


def _exchanged(loop: Loop) -> list[tuple[Term, Term]]:
    """Pairs of positions in one sequence whose items change the same state in opposite ways."""
    signed = _signed_items(loop)
    return [
        (entering[2], leaving[2])
        for (state, sign, entering), (other_state, other_sign, leaving) in permutations(signed[:_MOST_ITEMS], 2)
        if state == other_state and sign * other_sign < 0 and entering[1] == leaving[1]
    ]


def _measures(loop: Loop, lead: Term, start: Term) -> bool:
    return any(addends.get(start) == -1 and addends.get(lead) == 1 for _, addends in map(linear, loop.terms))


def _slides(loop: Loop) -> bool:
    leads = [counter for counter, step in loop.counters.items() if abs(step) == 1]
    for entering, leaving in _exchanged(loop) if leads else ():
        width = add(entering, leaving, -1)
        if mentions_any(entering, leads) and (width[1] > 1 if width[0] == "const" else not loop.varies(width)):
            return True
    return bool(leads) and (_stretches(loop) or _jumps(loop, leads) or _expires(loop, leads))


def _expires(loop: Loop, leads: list[Term]) -> bool:
    """A queue of recent positions, whose front is dropped when it falls a width behind."""
    return any(
        take.end == "front"
        and put.target == take.target
        and put.value in leads
        and any(
            mentions(atom, put.value)
            and mentions_any(atom, (take.value, ("at", take.target, ZERO)))
            and not any(part[1] != take.target for part in elements(atom))
            for atom in take.conditions
        )
        for take in loop.takes
        for put in loop.puts
    )


def _jumps(loop: Loop, leads: list[Term]) -> bool:
    """The window's start jumps past the last place of the entering item."""
    places = [store.target for store in loop.stores if any(offset(store.value, lead) is not None for lead in leads)]
    starts = [
        write.target for write in loop.writes if write.target in loop.starts and mentions_any(write.value, places)
    ]
    return any(_measures(loop, lead, start) for start in starts for lead in leads)


def sliding_window(facts: Facts, _: File) -> bool:
    return any(map(_slides, facts.loops))


def _tops(loop: Loop, around: Region) -> list[Term]:
    """The tops of the stacks that the loop pops, and that are pushed around it."""
    tops = [
        take.value
        for take in loop.takes
        if take.loop is loop
        and take.end in ("back", "front")
        and any(put.target == take.target and put.end == take.end and put.loop is not loop for put in around.puts)
    ]
    # A stack kept in an array, with a cursor for its top.
    for top, step in loop.counters.items():
        if step == -1 and loop.outer and top in loop.outer.counters and not around.swaps:
            arrays = {store.target[1] for store in around.stores if store.target[2] == top and store.loop is loop.outer}
            arrays -= {store.target[1] for store in loop.stores}
            tops += [("at", array, index) for array in arrays for index in (top, add(top, ONE, -1))]
    return tops


def monotonic_stack(facts: Facts, _: File) -> bool:
    return any(
        mentions(side, top) and other[0] != "const"
        for loop in facts.loops
        for top in _tops(loop, facts)
        for side, other in loop.compared
    )
