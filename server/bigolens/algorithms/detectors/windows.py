"""Sliding windows: items enter some state at one end, and leave it at the other."""

from itertools import permutations, product
from typing import NamedTuple

from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import addends, constant_of, negative, offset, subtract, without_modulus
from bigolens.algorithms.events.conditions import Atom, Pair, limit
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    any_mentions,
    elements,
    holder,
    is_extreme,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import NULL, THIS, ZERO, BitOr, Const, In, Item, New, Sum, Term, Top, Var, Xor
from bigolens.algorithms.events.trace import End, Event, Loop, Store, Trace

_MOST_ITEMS = 30


class _Change(NamedTuple):
    """A total, table or set gains an amount, or loses it."""

    state: Term
    sign: int
    amount: Term


def sliding_window(trace: Trace, _: File) -> bool:
    """`total += a[i] - a[i - k]`, a start that trails the end, or a queue whose old entries expire."""
    return (
        _expires(trace)
        or _drops_oldest(trace)
        or _overwrites_oldest(trace)
        or any(
            _has_fixed_width(loop) or has_trailing_start(loop) or _jumps(loop) or _follows_queue(loop) or _rolls(loop)
            for loop in trace.loops
            if loop.subscripts and _leads(loop)
        )
    )


def has_trailing_start(loop: Loop) -> bool:
    """Whether the window's start has a cursor of its own."""
    leads = [counter for counter, step in loop.counters.items() if step == 1]
    first_steps = [loop.steps[cursor][0] for cursor in loop.one_way]
    moves = [step.write for step in first_steps if step.size > 0 and loop.may_skip(step.write)]
    if not leads or not moves:
        return False
    return any(
        mentions(leaving, move.target) and mentions_any(entering, leads) and not mentions(entering, move.target)
        for entering, leaving in _exchanged(loop)
        for move in moves
    ) or any(_catches_up(move, lead, loop) for move in moves for lead in leads)


def _catches_up(move: Event, lead: Term, loop: Loop) -> bool:
    """Only an inner loop moves the start, through the sequence that the end reads, and the width is measured."""
    start = move.target
    is_inner_only = move.loop is not loop and len(loop.steps[start]) == 1
    return bool(is_inner_only and loop.read_by(start) & loop.read_by(lead)) and _measures(loop, lead, start)


def _leads(loop: Loop) -> list[Term]:
    return [counter for counter, step in loop.counters.items() if abs(step) == 1]


def _has_fixed_width(loop: Loop) -> bool:
    return any(
        _is_fixed(subtract(entering, leaving), loop)
        for entering, leaving in _exchanged(loop)
        if mentions_any(entering, _leads(loop))
    )


def _is_fixed(width: Term, loop: Loop) -> bool:
    ends = addends(width)
    if not ends:
        # Neighbours, or the two items beside one, make a difference and no window.
        return constant_of(width) > 2
    if ends.keys() <= loop.counters.keys():
        is_steady = not any(loop.may_skip(write) for each in ends for write in loop.assigned[each])
        return is_steady and not sum(count * loop.counters[each] for each, count in ends.items())
    # Halves that are compared item by item are as far apart as the loop is long.
    is_half = ZERO in loop.starts.values() and any(width == negative(limit(atom)) for atom in loop.test)
    return not loop.varies(width) and not is_half


def _exchanged(loop: Loop) -> list[Pair]:
    """The entering and leaving positions in one sequence, whose items change the same state in opposite ways."""
    if len({item.owner for item in loop.subscripts}) == len(loop.subscripts):
        return []
    writes = [write for write in loop.writes if write.guards or type(write) is Store or elements(write.value)]
    changes = [change for write in writes for change in _changes_by_write(write)]
    changes += _changes_to_containers(loop) + _changes_by_calls(loop)
    items = [(change, item) for change in changes for item in elements(change.amount)]
    return [
        (without_modulus(entering.index), without_modulus(leaving.index))
        for (gain, entering), (loss, leaving) in permutations(items[:_MOST_ITEMS], 2)
        if gain.sign * loss.sign < 0 and gain.state == loss.state and entering.owner == leaving.owner
    ]


def _changes_by_write(write: Event) -> list[_Change]:
    """What a write adds to its target or takes from it: an amount, a key or a test that is counted."""
    target, value = write.target, without_modulus(write.value)
    state, key = target.operands if type(target) is Item else (target, NULL)
    match value:
        case Const(is_set):
            return [_Change(state, 1 if is_set else -1, key)]
        case BitOr(old, amount) | terms.Product(old, amount) if old == target:
            return [_Change(state, 1, amount)]
        case Xor(old, amount) | terms.Quotient(old, amount) if old == target:
            return [_Change(state, -1, amount)]
    if type(value) is not Sum:
        return []
    amounts = addends(subtract(value, target))
    # Only a rolling hash, which has a modulus, also scales what it has.
    if amounts.pop(target, 0) and value == write.value:
        return []
    counted = write.guards[-1] if value.constant and write.guards and key == NULL else key
    changes = [_Change(state, count, amount) for amount, count in amounts.items()]
    return [*changes, _Change(state, value.constant or sum(amounts.values()), counted)]


def _changes_to_containers(loop: Loop) -> list[_Change]:
    changes = [_Change(put.target, 1, put.value) for put in loop.puts]
    # Each window's total may be worked out from the last one listed.
    for output in (*loop.puts, *loop.stores):
        table, amounts = root(output.target), addends(output.value)
        if any(holder(each) == table for each in amounts):
            changes += [_Change(table, count, each) for each, count in amounts.items() if holder(each) != table]
    return changes + [_Change(take.target, -1, take.value.index) for take in loop.takes if type(take.value) is Item]


def _changes_by_calls(loop: Loop) -> list[_Change]:
    """Two functions that are each handed one item are taken to add and to remove."""
    calls = [call for call in loop.calls if (call.callee or call.is_unseen_effect) and len(call.arguments) == 1]
    callees = list(dict.fromkeys(call.target.callee for call in calls if type(call.arguments[0]) is Item))
    signs = dict(zip(callees, (1, -1), strict=True)) if len(callees) == 2 else {}
    return [_Change(call.receiver or THIS, signs.get(call.target.callee, 0), call.arguments[0]) for call in calls]


def _measures(loop: Loop, lead: Term, start: Term) -> bool:
    """Whether the loop works out the window's width, `lead - start`."""
    uses = [*(write.value for write in loop.writes), *loop.tested]
    sums = (addends(part) for term in uses for part in parts(term) if type(part) is Sum)
    return any(counts.get(start) == -1 and counts.get(lead) == 1 for counts in sums)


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
    starts = [each for each in loop.starts if any(map(loop.may_skip, loop.assigned.get(each, ())))]
    return any(
        _measures(loop, put.value, start)
        or any(start in atom.operands and mentions(atom, take.target) for atom in take.guards)
        for take, put in product(loop.takes, loop.puts)
        if take.end is End.FRONT and put.target == take.target and put.value in _leads(loop)
        for start in starts
    )


def _expires(trace: Trace) -> bool:
    """A queue of recent positions or times, whose front is dropped when it falls a width behind the newest."""
    return any(
        atom == In(newest, take.target) or _measures_age(atom, take.target, newest)
        for take, put in product(trace.takes, trace.puts)
        if put.target == take.target and (take.end, put.end) in ((End.FRONT, End.BACK), (End.LEAST, End.LEAST))
        for newest in _whole_and_fields(put.value)
        if type(newest) is not Const and not mentions(newest, take.target)
        for atom in take.conditions
    )


def _whole_and_fields(entry: Term) -> tuple[Term, ...]:
    return (entry, *entry.operands) if type(entry) in (terms.ListOf, New) else (entry,)


def _measures_age(atom: Atom, queue: Term, newest: Term) -> bool:
    """Whether a test holds a queue's front and its newest entry a width apart, and looks nothing up by them."""
    fronts = (Top(queue), Item(queue, ZERO))
    entries = (*fronts, newest)
    return (
        mentions_any(atom, fronts)
        and mentions(atom, newest)
        and Sum in map(type, atom.operands)
        and all(item.owner in entries or any_mentions(entries, item) for item in elements(atom))
    )


def _drops_oldest(trace: Trace) -> bool:
    """The window's items wait in a queue, and the one that leaves it is taken from a total."""
    return any(
        addends(lost.change).get(oldest) == -1
        and any(addends(gained.change).get(put.value) == 1 for gained in trace.assigned[lost.target])
        for take, put in product(trace.takes, trace.puts)
        if take.end is End.FRONT and put.target == take.target
        for oldest in (take.value, Item(take.target, ZERO))
        for lost in trace.writes
    )


def _overwrites_oldest(trace: Trace) -> bool:
    """The window's items lie in a ring, and a total loses the one that is overwritten."""
    if not trace.stores:
        return False
    wrapping = [write.target for write in trace.writes if write.wraps_around]
    return any(
        write.order < store.order and type(write) is not Store and addends(write.change).get(store.target) == -1
        for store in trace.stores
        if type(store.target.index) is terms.Remainder or store.target.index in wrapping
        for write in trace.writes
    )


def _rolls(loop: Loop) -> bool:
    """A hash or other digest is updated from the items at both ends of a fixed width."""
    return any(
        entering.owner == leaving.owner
        and entering.index in _leads(loop)
        and type(width := subtract(entering.index, leaving.index)) is not Const
        and not loop.varies(width)
        for write in filter(_updates_digest, loop.writes)
        for entering, leaving in permutations(elements(write.value)[:_MOST_ITEMS], 2)
    )


def _updates_digest(write: Event) -> bool:
    """Whether a variable is worked out from itself by more than adding or choosing."""
    digest, value = write.target, write.value
    if type(digest) is not Var or type(value) is Sum or is_extreme(value):
        return False
    return mentions(value, digest) and digest not in addends(without_modulus(value))
