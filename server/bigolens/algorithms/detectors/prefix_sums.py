"""Prefix sums: in a table, as a running total whose values are kept, or from a library."""

from functools import reduce
from itertools import combinations

from bigolens.algorithms.detectors.recurrences import lets_go, recurrences
from bigolens.algorithms.expressions import RUNNING_TOTALS
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    ZERO,
    Term,
    add,
    callee_of,
    holder,
    indices,
    is_call,
    is_extreme,
    linear,
    mentions,
    mentions_any,
    operands,
    parts,
    root,
    without_modulus,
)


def prefix_sum(facts: Facts, file: File) -> bool:
    # C++'s `accumulate` takes a range and gives only the last total.
    if any(
        call.name in RUNNING_TOTALS and (call.name != "accumulate" or len(call.arguments) == 1) for call in facts.calls
    ):
        return True
    found = file.about(facts, recurrences)
    if {each.table for each in found if each.accumulates} - {each.table for each in found if each.is_table_step(facts)}:
        return True
    return any(_keeps_running_total(loop, facts) or _copies_and_counts(loop) for loop in facts.loops)


def _copies_and_counts(loop: Loop) -> bool:
    """Each entry starts as a copy of the last, and then the current item is added to it."""
    for count in loop.stores:
        if count.loop is not loop or linear(count.value)[1].get(count.target) != 1 or not indices(count.target):
            continue
        table, position = root(count.target), indices(count.target)[0]
        last = ("at", table, add(position, ONE, -1))
        copies = [
            store
            for store in loop.stores
            if store.order < count.order
            and not store.is_conditional
            and mentions(store.target, ("at", table, position))
        ]
        is_copied = any(
            mentions(each.value, last) and each.value[0] != "+" and not is_extreme(each.value) for each in copies
        )
        if is_copied and mentions_any(position, loop.counters) and not mentions(count.change, table):
            return True
    return False


def _taken_in(write: Event, loop: Loop) -> Term | None:
    """What a write adds to its variable, if that is the current item or is decided by it."""
    value = without_modulus(write.value)
    if write.loop is not loop or not (
        value[:2] in (("^", write.target), ("*", write.target))
        or (value[0] == "+" and linear(value)[1].get(write.target) == 1)
    ):
        return None
    change = value[2] if value[0] != "+" else add(value, write.target, -1)
    sources = (
        [atom for atom in write.guards[-1:] if not mentions(atom, write.target)] if change[0] == "const" else [change]
    )
    is_item = any(holder(part) and mentions_any(part, loop.cursors) for source in sources for part in parts(source))
    return change if is_item else None


def _keeps_running_total(loop: Loop, facts: Facts) -> bool:
    changes = {
        total: [_taken_in(write, loop) for write in writes if write.value != total]
        for total, writes in loop.assigned.items()
        if total[0] == "var"
    }
    totals = {
        total: each[0]
        for total, each in changes.items()
        if each and each[0] and all(each) and not lets_go(reduce(add, filter(None, each)))
    }
    outputs = [each for each in (*loop.stores, *loop.puts) if each.loop is loop and each.end != "least"]
    for total, change in totals.items():
        if any(_records(output, total, change, loop) for output in outputs):
            return True
        if holder(change) and any(_is_noted_on_item(write, total, change, loop) for write in loop.writes):
            return True
        # What the left side gains, the right side loses.
        is_steady = not any(write.is_conditional for write in loop.assigned[total])
        if is_steady and change[0] != "const" and add(ZERO, change, -1) in totals.values():
            return True
        tables = [item[1] for item in linear(change)[1] if item[0] == "at"]
        if any(_marks_ranges(table, facts) or _weighs_against_whole(total, table, loop, facts) for table in tables):
            return True
        if (tables and is_steady and _tracks_peak(total, loop)) or _is_indexed(total, loop):
            return True
    return False


def _records(output: Event, total: Term, change: Term, loop: Loop) -> bool:
    """Whether each value of a running total is kept: in a list, or as a key that later ones are matched against."""
    is_count = change[0] == "const"
    is_share = output.value[:2] == ("/", total) and not loop.varies(output.value[2])
    is_listed = output.value == total or is_share or (holder(change) and output.end and _holds(output.value, total))
    if is_listed and output.end != "keyed":
        return not output.is_conditional and (
            not is_count or mentions_any(output.target, loop.counters.keys() - {total})
        )
    table, key = (output.target, output.value) if output.end else output.target[1:]
    if not mentions(key, total) or (is_count and output.value[0] == "at"):
        return False
    if key == total and not is_count and (output.value in loop.cursors or output.change == ONE):
        return True
    asked = [*(test.target for test in loop.tests), *(write.value for write in loop.writes if write is not output)]
    return any(
        part[0] in ("at", "in", "out") and table in part and mentions(part, total)
        for term in asked
        for part in parts(term)
    )


def _is_noted_on_item(write: Event, total: Term, item: Term, loop: Loop) -> bool:
    """`row.balance = total`, once the row is counted. Noted before that, the total is an offset in a layout."""
    is_after = write.order > loop.assigned[total][-1].order
    return write.value == total and write.target != item and holder(write.target) == holder(item) and is_after


def _holds(record: Term, total: Term) -> bool:
    return record == total or (record[0] in ("list", "new") and any(_holds(each, total) for each in operands(record)))


def _is_indexed(total: Term, loop: Loop) -> bool:
    """Whether one structure is asked about each total, and then told of it."""
    calls = [
        call
        for call in loop.calls
        if call.callee and call.receiver and any(total in linear(each)[1] for each in call.arguments)
    ]
    return any(
        first.receiver == second.receiver and first.callee is not second.callee
        for first, second in combinations(calls, 2)
    )


def _marks_ranges(table: Term, facts: Facts) -> bool:
    """Whether a table is a difference array: raised where a range starts, and lowered as much where it ends."""
    marks = [store for store in facts.stores if store.target[1] == table and store.loop]
    return any(
        start.loop is end.loop and start.target != end.target and add(start.change, end.change) == ZERO
        for start in marks
        for end in marks
    )


def _weighs_against_whole(total: Term, items: Term, loop: Loop, facts: Facts) -> bool:
    sums = [
        write.target
        for write in facts.writes
        if write.loop and write.order < loop.order and write.change[:2] == ("at", items)
    ]
    return any(
        part in sums or (is_call(part, "sum", "reduce", "accumulate") and mentions(part, items))
        for use in (*(test.target for test in loop.tests), *(call.value for call in loop.calls))
        if mentions(use, total)
        for part in parts(use)
        if part != total
    )


def _tracks_peak(total: Term, loop: Loop) -> bool:
    """Whether the best of the totals is kept. With a further item or a call added, it is a schedule or a game."""
    return any(
        mentions(each, total)
        and not any(callee_of(term) or (holder(term) and count > 0) for term, count in linear(each)[1].items())
        for write in loop.writes
        if is_extreme(write.value) and write.target in write.value
        for each in operands(write.value)
    )
