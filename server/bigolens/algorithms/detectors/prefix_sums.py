"""Prefix sums: in a table, as a running total whose values are kept, or from a library."""

from bigolens.algorithms.detectors.recurrences import recurrences
from bigolens.algorithms.expressions import RUNNING_TOTALS
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    ZERO,
    Term,
    add,
    holder,
    is_call,
    is_extreme,
    linear,
    mentions,
    mentions_any,
    parts,
    without_modulus,
)


def prefix_sum(facts: Facts, _: File) -> bool:
    # C++'s `accumulate` takes a range and gives only the last total.
    if any(
        call.name in RUNNING_TOTALS and (call.name != "accumulate" or len(call.arguments) == 1) for call in facts.calls
    ):
        return True
    found = recurrences(facts)
    if {each.table for each in found if each.accumulates} - {each.table for each in found if each.is_table_step(facts)}:
        return True
    return any(_keeps_running_total(loop, facts) for loop in facts.loops)


def _taken_in(write: Event, loop: Loop) -> Term | None:
    """What a write adds to its variable, if that is the current item or is decided by it."""
    value = without_modulus(write.value)
    if write.loop is not loop or not (
        value[:2] == ("^", write.target) or (value[0] == "+" and linear(value)[1].get(write.target) == 1)
    ):
        return None
    change = value[2] if value[0] == "^" else add(value, write.target, -1)
    sources = (
        [atom for atom in write.guards[-1:] if not mentions(atom, write.target)] if change[0] == "const" else [change]
    )
    is_item = any(holder(part) and mentions_any(part, loop.cursors) for source in sources for part in parts(source))
    return change if is_item else None


def _keeps_running_total(loop: Loop, facts: Facts) -> bool:
    changes = {
        total: [_taken_in(write, loop) for write in writes]
        for total, writes in loop.assigned.items()
        if total[0] == "var"
    }
    totals = {total: each[0] for total, each in changes.items() if each[0] and all(each)}
    outputs = [each for each in (*loop.stores, *loop.puts) if each.loop is loop and each.end != "least"]
    for total, change in totals.items():
        if any(_records(output, total, change[0] == "const", loop) for output in outputs):
            return True
        # What the left side gains, the right side loses.
        is_steady = not any(write.is_conditional for write in loop.assigned[total])
        if is_steady and change[0] != "const" and add(ZERO, change, -1) in totals.values():
            return True
        if change[0] == "at" and (
            _marks_ranges(change[1], facts)
            or _weighs_against_whole(total, change[1], loop)
            or (is_steady and _tracks_peak(total, loop))
        ):
            return True
    return False


def _records(output: Event, total: Term, is_count: bool, loop: Loop) -> bool:
    """Whether each value of a running total is kept: in a list, or as a key that later ones are matched against."""
    if output.value == total:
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


def _marks_ranges(table: Term, facts: Facts) -> bool:
    """Whether a table is a difference array: raised where a range starts, and lowered as much where it ends."""
    marks = [store for store in facts.stores if store.target[1] == table and store.loop]
    return any(
        start.loop is end.loop and start.target != end.target and add(start.change, end.change) == ZERO
        for start in marks
        for end in marks
    )


def _weighs_against_whole(total: Term, items: Term, loop: Loop) -> bool:
    return any(
        is_call(part, "sum", "reduce", "accumulate") and mentions(part, items)
        for test in loop.tests
        if mentions(test.target, total)
        for part in parts(test.target)
    )


def _tracks_peak(total: Term, loop: Loop) -> bool:
    return any(
        is_extreme(write.value) and write.target in write.value and mentions(write.value, total)
        for write in loop.writes
    )
