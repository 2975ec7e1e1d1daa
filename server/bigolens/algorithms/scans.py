"""Single passes that keep a little state: two pointers, sliding windows and monotonic stacks."""

from itertools import permutations

from bigolens.algorithms.facts import Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import ONE, Term, add, elements, linear, mentions, mentions_any, offset, parts, sides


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
    cursors = [
        cursor
        for cursor in loop.steps
        if len(loop.assigned[cursor]) == len(loop.steps[cursor]) and _read_by(loop, cursor)
    ]
    for lead, lag in permutations(cursors, 2):
        if lead not in loop.counters or any(step > 0 for step, _ in loop.steps[lag]) == any(
            step < 0 for step, _ in loop.steps[lag]
        ):
            continue
        for _, move in loop.steps[lag]:
            compared = [part for atom in move.conditions for part in elements(atom)]
            reads_lead = any(mentions(part[2], lead) for part in compared)
            reads_lag = any(mentions(part[2], lag) for part in compared)
            compacts = any(
                store.target[2] == lag and store.value == ("at", store.target[1], lead) for store in loop.stores
            )
            if (move.is_conditional or move.loop is not loop) and reads_lead and (reads_lag or compacts):
                return True
    return False


def _chases(loop: Loop) -> bool:
    """A slow and a fast cursor along links."""
    return any(
        write.value == ("field", ("field", write.target, slow.value[2]), slow.value[2])
        for slow in loop.advances
        for write in loop.writes
    )


def two_pointers(facts: Facts, _: File) -> bool:
    return any(
        _chases(loop) or (len(loop.steps) >= 2 and (_converges(loop) or (_run_apart(loop) and not _slides(loop))))
        for loop in facts.loops
    )


def _signed_items(loop: Loop) -> list[tuple[Term, int, Term]]:
    """Each item that is added to some state or taken from it: the state, the sign and the item."""
    found = []
    for write in loop.writes:
        if write.value[0] == "+":
            constant, addends = linear(add(write.value, write.target, -1))
            if write.target in addends:
                continue
            state = write.target[1] if write.target[0] == "at" else write.target
            found += [(state, count, item) for term, count in addends.items() for item in elements(term)]
            if constant and write.target[0] == "at":
                found += [(state, constant, item) for item in elements(write.target[2])]
            elif constant and write.guards and state not in loop.counters.keys() - {state}:
                found += [(state, constant, item) for item in elements(write.guards[-1])]
        elif write.value[0] == "const" and write.target[0] == "at":
            found += [(write.target[1], 1 if write.value[1] else -1, item) for item in elements(write.target[2])]
        elif write.value[0] in ("|", "^", "*", "/") and write.value[1] == write.target:
            found += [(write.target, 1 if write.value[0] in "|*" else -1, item) for item in elements(write.value[2])]
    found += [(put.target, 1, item) for put in loop.puts for item in elements(put.value)]
    return found + [
        (take.target, -1, item) for take in loop.takes if take.value[0] == "at" for item in elements(take.value[2])
    ]


def _slides(loop: Loop) -> bool:
    leads = [counter for counter, step in loop.counters.items() if step == 1]
    if not leads:
        return False
    signed = _signed_items(loop)
    for state, sign, entering in signed:
        for other_state, other_sign, leaving in signed:
            if (
                state != other_state
                or sign * other_sign >= 0
                or entering[1] != leaving[1]
                or not mentions_any(entering[2], leads)
            ):
                continue
            width = add(entering[2], leaving[2], -1)
            if width[0] == "const":
                if width[1] > 1:
                    return True
            elif not mentions_any(width, leads) or any(
                all(step > 0 for step, _ in moves)
                and cursor in linear(leaving[2])[1]
                and cursor not in linear(entering[2])[1]
                and len(moves) == len(loop.assigned[cursor])
                for cursor, moves in loop.steps.items()
            ):
                return True
    return _jumps(loop, leads)


def _jumps(loop: Loop, leads: list[Term]) -> bool:
    """The window's start jumps past the last place of the entering item."""
    places = [store.target for store in loop.stores if any(offset(store.value, lead) is not None for lead in leads)]
    starts = [
        write.target for write in loop.writes if write.target in loop.starts and mentions_any(write.value, places)
    ]
    return any(
        linear(part)[1].get(start) == -1 and any(linear(part)[1].get(lead) == 1 for lead in leads)
        for start in starts
        for part in loop.terms
    )


def sliding_window(facts: Facts, _: File) -> bool:
    return any(map(_slides, facts.loops))


def monotonic_stack(facts: Facts, _: File) -> bool:
    for loop in facts.loops:
        if not loop.outer:
            continue
        tops = [
            take.value
            for take in loop.takes
            if take.loop is loop
            and take.end in ("back", "front")
            and any(
                put.target == take.target and put.end == take.end for put in loop.outer.puts if put.loop is not loop
            )
        ]
        # A stack kept in an array, with a cursor for its top.
        for top, step in loop.counters.items():
            if step == -1 and top in loop.outer.counters:
                tops += [
                    ("at", store.target[1], index)
                    for store in loop.outer.stores
                    if store.target[2] == top and store.loop is loop.outer
                    for index in (top, add(top, ONE, -1))
                    if not loop.stores or store.target[1] != loop.stores[0].target[1]
                ]
        if any(
            test.target[0] == "<" and any(top in parts(test.target) for top in tops)
            for test in loop.tests
            if test.loop is loop
        ):
            return True
    return False
