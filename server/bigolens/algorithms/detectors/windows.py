"""Sliding windows: items enter some state at one end, and leave it at the other."""

from itertools import permutations, product

from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    THIS,
    ZERO,
    Term,
    add,
    elements,
    holder,
    is_extreme,
    linear,
    mentions,
    mentions_any,
    offset,
    operands,
    parts,
    root,
    without_modulus,
)

_MOST_ITEMS = 30


def sliding_window(facts: Facts, _: File) -> bool:
    return (
        _expires(facts)
        or _drops_oldest(facts)
        or _overwrites_oldest(facts)
        or any(
            _has_fixed_width(loop) or has_trailing_start(loop) or _jumps(loop) or _follows_queue(loop) or _rolls(loop)
            for loop in facts.loops
            if loop.subscripts and _leads(loop)
        )
    )


def has_trailing_start(loop: Loop) -> bool:
    """Whether the window's start has a cursor of its own."""
    leads = [counter for counter, step in loop.counters.items() if step == 1]
    moves = {cursor: loop.steps[cursor][0] for cursor in loop.one_way}
    starts = [
        cursor for cursor, (step, move) in moves.items() if step > 0 and (move.is_conditional or move.loop is not loop)
    ]
    if not leads or not starts:
        return False
    return any(
        mentions(leaving, start) and mentions_any(entering, leads) and not mentions(entering, start)
        for entering, leaving in _exchanged(loop)
        for start in starts
    ) or any(
        loop.read_by(start) & loop.read_by(lead) and _measures(loop, lead, start)
        for start in starts
        if moves[start][1].loop is not loop and len(loop.steps[start]) == 1
        for lead in leads
    )


def _leads(loop: Loop) -> list[Term]:
    return [counter for counter, step in loop.counters.items() if abs(step) == 1]


def _has_fixed_width(loop: Loop) -> bool:
    return any(
        _is_fixed(add(entering, leaving, -1), loop)
        for entering, leaving in _exchanged(loop)
        if mentions_any(entering, _leads(loop))
    )


def _is_fixed(width: Term, loop: Loop) -> bool:
    constant, ends = linear(width)
    if not ends:
        # Neighbours, or the two items beside one, make a difference and no window.
        return constant > 2
    if ends.keys() <= loop.counters.keys():
        is_steady = all(
            not write.is_conditional and write.loop is loop for each in ends for write in loop.assigned[each]
        )
        return is_steady and not sum(count * loop.counters[each] for each, count in ends.items())
    # Halves that are compared item by item are as far apart as the loop is long.
    lengths = [add(ZERO, atom[-1], -1) for atom in loop.test if ZERO in loop.starts.values()]
    return not loop.varies(width) and width not in lengths


def _signed_by(write: Event) -> list[tuple[int, Term]]:
    """What a write adds to its target or takes from it, with the sign: an amount, a key or a test that is counted."""
    target, value = write.target, without_modulus(write.value)
    key = target[2] if target[0] == "at" else NULL
    if value[0] == "const":
        return [(1 if value[1] else -1, key)]
    if value[0] in ("|", "^", "*", "/") and value[1] == target:
        return [(1 if value[0] in ("|", "*") else -1, value[2])]
    constant, addends = linear(add(value, target, -1))
    # A rolling hash also scales what it has.
    if value[0] != "+" or (addends.pop(target, 0) and value == write.value):
        return []
    counted = write.guards[-1] if constant and write.guards and key == NULL else key
    return [*((count, term) for term, count in addends.items()), (constant or sum(addends.values()), counted)]


def _exchanged(loop: Loop) -> list[tuple[Term, Term]]:
    """Pairs of positions in one sequence whose items change the same state in opposite ways."""
    if len({part[1] for part in loop.subscripts}) == len(loop.subscripts):
        return []
    changes = [
        (write.target[1] if write.target[0] == "at" else write.target, sign, term)
        for write in loop.writes
        for sign, term in _signed_by(write)
    ]
    changes += [(put.target, 1, put.value) for put in loop.puts]
    # Each window's total may be worked out from the last one listed.
    for output in (*loop.puts, *loop.stores):
        table, addends = root(output.target), linear(output.value)[1]
        if any(holder(term) == table for term in addends):
            changes += [(table, count, term) for term, count in addends.items() if holder(term) != table]
    changes += [(take.target, -1, take.value[2]) for take in loop.takes if take.value[0] == "at"]
    # Calls that take one item each are taken to add and to remove, if they differ.
    handed = [call for call in loop.calls if (call.callee or call.is_unseen_effect) and len(call.arguments) == 1]
    ways = list(dict.fromkeys(call.target[1] for call in handed if call.arguments[0][0] == "at"))
    signs = dict(zip(ways, (1, -1), strict=True)) if len(ways) == 2 else {}
    changes += [(call.receiver or THIS, signs.get(call.target[1], 0), call.arguments[0]) for call in handed]
    signed = [(state, sign, item) for state, sign, term in changes for item in elements(term)]
    return [
        (without_modulus(entering[2]), without_modulus(leaving[2]))
        for (state, sign, entering), (other_state, other_sign, leaving) in permutations(signed[:_MOST_ITEMS], 2)
        if state == other_state and sign * other_sign < 0 and entering[1] == leaving[1]
    ]


def _measures(loop: Loop, lead: Term, start: Term) -> bool:
    """Whether the loop works out the window's width."""
    terms = [*(write.value for write in loop.writes), *(test.target for test in loop.tests)]
    sums = (linear(part)[1] for term in terms for part in parts(term) if part[0] == "+")
    return any(addends.get(start) == -1 and addends.get(lead) == 1 for addends in sums)


def _jumps(loop: Loop) -> bool:
    """The window's start jumps past the last place of the entering item."""
    return any(
        mentions(write.value, store.target) and _measures(loop, lead, write.target)
        for lead in _leads(loop)
        for store in loop.stores
        if offset(store.value, lead) is not None
        for write in loop.writes
        if write.target in loop.starts
    )


def _follows_queue(loop: Loop) -> bool:
    """The positions in the window wait in a queue, whose front is dropped as the start passes it."""
    starts = [
        each
        for each in loop.starts
        if any(write.is_conditional or write.loop is not loop for write in loop.assigned.get(each, ()))
    ]
    return any(
        _measures(loop, put.value, start) or any(start in atom and mentions(atom, take.target) for atom in take.guards)
        for take, put in product(loop.takes, loop.puts)
        if take.end == "front" and put.target == take.target and put.value in _leads(loop)
        for start in starts
    )


def _expires(facts: Facts) -> bool:
    """A queue of recent positions or times, whose front is dropped when it falls a width behind the newest."""
    return any(
        atom == ("in", newest, take.target) or _measures_age(atom, take.target, newest)
        for take, put in product(facts.takes, facts.puts)
        if put.target == take.target and (take.end, put.end) in (("front", "back"), ("least", "least"))
        for newest in (put.value, *(operands(put.value) if put.value[0] in ("list", "new") else ()))
        if newest[0] != "const" and not mentions(newest, take.target)
        for atom in take.conditions
    )


def _measures_age(atom: Term, queue: Term, newest: Term) -> bool:
    """Whether a test holds a queue's front and its newest entry a width apart, and looks nothing up by them."""
    entries = (("end", queue), ("at", queue, ZERO), newest)
    return (
        mentions_any(atom, entries[:2])
        and mentions(atom, newest)
        and any(side[0] == "+" for side in atom[1:])
        and all(part[1] in entries or mentions(("list", *entries), part) for part in elements(atom))
    )


def _drops_oldest(facts: Facts) -> bool:
    """The window's items wait in a queue, and the one that leaves it is taken from a total."""
    return any(
        linear(lost.change)[1].get(oldest) == -1
        and any(linear(gained.change)[1].get(put.value) == 1 for gained in facts.assigned[lost.target])
        for take in facts.takes
        if take.end == "front"
        for put in facts.puts
        if put.target == take.target
        for oldest in (take.value, ("at", take.target, ZERO))
        for lost in facts.writes
    )


def _overwrites_oldest(facts: Facts) -> bool:
    """The window's items lie in a ring, and a total loses the one that is overwritten."""
    if not facts.stores:
        return False
    turning = [write.target for write in facts.writes if write.value[0] == "%" and mentions(write.value, write.target)]
    return any(
        linear(write.change)[1].get(store.target) == -1 and write.order < store.order and write.target[0] != "at"
        for store in facts.stores
        if store.target[2][0] == "%" or store.target[2] in turning
        for write in facts.writes
    )


def _rolls(loop: Loop) -> bool:
    """A hash or other digest is updated from the items at both ends of a fixed width."""
    return any(
        entering[1] == leaving[1]
        and entering[2] in _leads(loop)
        and (width := add(entering[2], leaving[2], -1))[0] != "const"
        and not loop.varies(width)
        for write in loop.writes
        if write.target[0] == "var"
        and mentions(write.value, write.target)
        and not is_extreme(write.value)
        and write.target not in linear(without_modulus(write.value))[1]
        and write.value[0] != "+"
        for entering, leaving in permutations(elements(write.value)[:_MOST_ITEMS], 2)
    )
