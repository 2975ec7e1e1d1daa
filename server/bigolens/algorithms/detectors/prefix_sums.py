"""Prefix sums: in a table, as a running total whose values are kept, or from a library."""

from functools import reduce
from itertools import combinations

from bigolens.algorithms.detectors.recurrences import gives_up_item, recurrences
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, addends, negative, subtract, without_modulus
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    callee_of,
    holder,
    indices,
    is_call,
    is_extreme,
    is_item_of,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import ONE, ZERO, Const, In, Item, ListOf, New, NotIn, Sum, Term, Var, Xor
from bigolens.algorithms.events.trace import CallEvent, End, Event, Loop, Store, Trace
from bigolens.facts import roles

_WHOLE_TOTALS = roles.SUM | roles.FOLD | roles.ACCUMULATE


def prefix_sum(trace: Trace, file: File) -> bool:
    """`sums[i] = sums[i - 1] + a[i]`, `total += x; sums.append(total)` or `accumulate(a)`."""
    if any(map(_gives_running_totals, trace.calls)):
        return True
    found = file.about(trace, recurrences)
    if {each.table for each in found if each.accumulates} - {each.table for each in found if each.is_table_step(trace)}:
        return True
    return any(_keeps_running_total(loop, trace) or _copies_and_counts(loop) for loop in trace.loops)


def _gives_running_totals(call: CallEvent) -> bool:
    return call.name in roles.RUNNING_TOTALS and (call.name not in roles.ACCUMULATE or len(call.arguments) == 1)


def _copies_and_counts(loop: Loop) -> bool:
    """Each entry starts as a copy of the last, and then the current item is added to it."""
    return any(
        mentions_any(indices(count.target)[0], loop.counters)
        and not mentions(count.change, root(count.target))
        and _starts_as_copy(count, loop)
        for count in loop.direct(loop.stores)
        if addends(count.value).get(count.target) == 1
    )


def _starts_as_copy(count: Store, loop: Loop) -> bool:
    table, position = root(count.target), indices(count.target)[0]
    entry, last = Item(table, position), Item(table, subtract(position, ONE))
    return any(
        mentions(store.value, last) and type(store.value) is not Sum and not is_extreme(store.value)
        for store in loop.stores
        if store.order < count.order and not store.is_conditional and mentions(store.target, entry)
    )


def _keeps_running_total(loop: Loop, trace: Trace) -> bool:
    """Its values are recorded, another total loses what it gains, or it answers questions about ranges."""
    totals = _running_totals(loop)
    return any(
        _is_recorded(total, change, loop)
        or (type(change) is not Const and _is_steady(total, loop) and negative(change) in totals.values())
        or _serves_ranges(total, change, loop, trace)
        or _is_indexed(total, loop)
        for total, change in totals.items()
    )


def _running_totals(loop: Loop) -> dict[Term, Term]:
    """The variables that only ever take in the current item, each with what it takes in."""
    totals: dict[Term, Term] = {}
    for total, writes in loop.assigned.items():
        if type(total) is Var:
            changes = [_taken_in(write, loop) for write in writes if write.value != total]
            items = list(filter(None, changes))
            if items and all(changes) and not gives_up_item(reduce(add, items)):
                totals[total] = items[0]
    return totals


def _taken_in(write: Event, loop: Loop) -> Term | None:
    """What a write adds to its variable, if that is the current item or is decided by it."""
    if write.loop is not loop:
        return None
    match value := without_modulus(write.value):
        case Xor(old, amount) | terms.Product(old, amount) if old == write.target:
            change = amount
        case Sum() if addends(value).get(write.target) == 1:
            change = subtract(value, write.target)
        case _:
            return None
    deciding = [atom for atom in write.guards[-1:] if not mentions(atom, write.target)]
    sources = deciding if type(change) is Const else [change]
    is_item = any(holder(part) and mentions_any(part, loop.cursors) for source in sources for part in parts(source))
    return change if is_item else None


def _is_steady(total: Term, loop: Loop) -> bool:
    return not any(write.is_conditional for write in loop.assigned[total])


def _is_recorded(total: Term, change: Term, loop: Loop) -> bool:
    outputs = [each for each in loop.direct((*loop.stores, *loop.puts)) if each.end is not End.LEAST]
    return any(_records(output, total, change, loop) for output in outputs) or bool(
        holder(change) and any(_is_noted_on_item(write, total, change, loop) for write in loop.writes)
    )


def _records(output: Event, total: Term, change: Term, loop: Loop) -> bool:
    """Whether each value of a running total is kept: in a list, or as a key that later ones are matched against."""
    is_count = type(change) is Const
    if output.end is not End.KEYED and _lists_total(output, total, change, loop):
        # A count that is stored under each item's own key only numbers the items.
        places = [each for index in indices(output.target) for each in addends(index)]
        has_position = not is_count or any(each in loop.counters and each != total for each in places)
        return has_position and not output.is_conditional
    table, key = output.target.operands if type(output) is Store else (output.target, output.value)
    if not mentions(key, total) or (is_count and type(output.value) is Item):
        return False
    if key == total and not is_count and (output.value in loop.cursors or output.change == ONE):
        return True
    asked: list[Term] = [*loop.tested]
    if type(output) is Store:
        asked += [write.value for write in loop.writes if write is not output]
    return any(_looks_up(term, table, total) for term in asked)


def _lists_total(output: Event, total: Term, change: Term, loop: Loop) -> bool:
    """Whether the value is the total, its share of a whole, or a record that holds it."""
    value = output.value
    is_share = type(value) is terms.Quotient and value.left == total and not loop.varies(value.right)
    return value == total or is_share or bool(holder(change) and output.end and _holds(value, total))


def _looks_up(term: Term, table: Term, total: Term) -> bool:
    lookups = (part for part in parts(term) if type(part) in (Item, In, NotIn))
    return any(table in lookup.operands and mentions(lookup, total) for lookup in lookups)


def _is_noted_on_item(write: Event, total: Term, item: Term, loop: Loop) -> bool:
    """`row.balance = total`, once the row is counted. Noted before that, the total is an offset in a layout."""
    is_after = write.order > loop.assigned[total][-1].order
    return write.value == total and write.target != item and holder(write.target) == holder(item) and is_after


def _holds(record: Term, total: Term) -> bool:
    return record == total or (type(record) in (ListOf, New) and any(_holds(each, total) for each in record.operands))


def _is_indexed(total: Term, loop: Loop) -> bool:
    """Whether one structure is asked about each total, and then told of it."""
    calls = [
        call
        for call in loop.calls
        if call.callee and call.receiver and any(total in addends(each) for each in call.arguments)
    ]
    return any(
        first.receiver == second.receiver and first.callee is not second.callee
        for first, second in combinations(calls, 2)
    )


def _serves_ranges(total: Term, change: Term, loop: Loop, trace: Trace) -> bool:
    """Whether the total of a table undoes its differences, is set against the whole, or has its peak kept."""
    tables = [item.owner for item in addends(change) if type(item) is Item]
    if any(_marks_ranges(table, trace) or _weighs_against_whole(total, table, loop, trace) for table in tables):
        return True
    return bool(tables) and _is_steady(total, loop) and _tracks_peak(total, loop)


def _marks_ranges(table: Term, trace: Trace) -> bool:
    """Whether a table is a difference array: raised where a range starts, and lowered as much where it ends."""
    marks = [store for store in trace.stores if store.target.owner == table and store.loop]
    return any(
        start.loop is end.loop and start.target != end.target and add(start.change, end.change) == ZERO
        for start, end in combinations(marks, 2)
    )


def _weighs_against_whole(total: Term, items: Term, loop: Loop, trace: Trace) -> bool:
    earlier = [write for write in trace.writes if write.loop and write.order < loop.order]
    sums = [write.target for write in earlier if is_item_of(write.change, items)]
    return any(
        part in sums or (is_call(part, _WHOLE_TOTALS) and mentions(part, items))
        for use in (*loop.tested, *(call.value for call in loop.calls))
        if mentions(use, total)
        for part in parts(use)
        if part != total
    )


def _tracks_peak(total: Term, loop: Loop) -> bool:
    """Whether the best of the totals is kept. With a further item or a call added, it is a schedule or a game."""
    return any(
        mentions(each, total)
        and not any(callee_of(term) or (holder(term) and count > 0) for term, count in addends(each).items())
        for write in loop.writes
        if write.keeps_extreme
        for each in write.value.operands
    )
