"""Dynamic programming, prefix sums and backtracking."""

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    Term,
    add,
    elements,
    indices,
    linear,
    mentions,
    mentions_any,
    offset,
    parts,
    root,
    without_modulus,
)

_CACHES = {"cache", "lru_cache"}
_RUNNING_TOTALS = {"partial_sum", "cumsum", "inclusive_scan", "exclusive_scan"}


def _is_cached(function: ir.Function) -> bool:
    return any(
        (node.id if isinstance(node, ir.Name) else getattr(node, "name", "")) in _CACHES
        for node in ir.walk(function.decorators)
    )


def _is_memoised(facts: Facts) -> bool:
    """Whether it keeps what the recursion worked out under its arguments, and returns what it kept."""
    if _is_cached(facts.function):
        return True
    worked_out = facts.derived([call.target for call in facts.recursions])
    for store in facts.stores:
        keys = indices(store.target)
        is_keyed = any(mentions_any(key, facts.derived(facts.params)) for key in keys)
        is_result = mentions_any(store.value, worked_out) or any(
            mentions_any(atom, worked_out) for atom in store.guards
        )
        is_returned = any(way.value == store.target for way in facts.results)
        asks = [test.target for test in facts.tests if mentions(test.target, root(store.target))]
        is_parent = any(store.target in call.value for call in facts.recursions)
        if is_keyed and is_result and is_returned and asks and not is_parent:
            return True
    return False


def _earlier(store: Event, tables: list[Term]) -> list[Term]:
    """The other cells of the table that a write is computed from."""
    rank = len(indices(store.target))
    return [
        part
        for part in parts(store.value)
        if part != store.target and part[0] in ("at", "end") and (root(part) if part[0] == "at" else part[1]) in tables
        if part[0] == "end" or len(indices(part)) == rank
    ]


def _accumulates(store: Event, earlier: list[Term]) -> bool:
    """`sums[i] = sums[i - 1] + item`, in one or two dimensions."""
    value = without_modulus(store.value)
    if value[0] not in ("+", "^", "*"):
        return False
    addends = linear(value)[1] if value[0] == "+" else dict.fromkeys(value[1:], 1)
    if not all(part in addends and abs(addends[part]) == 1 for part in earlier) or len(addends) == len(earlier):
        return False
    distances = [
        [offset(mine, its) for mine, its in zip(indices(store.target), indices(part), strict=False)] for part in earlier
    ]
    if not all(each in (-1, 0, 1) for distance in distances for each in distance):
        return False
    return len(earlier) == 1 or (len(earlier) == 3 and sum(addends[part] for part in earlier) == 1)


def _recurrences(facts: Facts) -> list[tuple[Event, list[Term]]]:
    found = []
    for store in (*facts.stores, *facts.puts):
        if store.loop and store.value[0] != "const":
            table = root(store.target)
            # Two rows that take turns are one table.
            rows = [
                write.target for write in store.loops[-1].writes if write.value == table and write.target[0] == "var"
            ]
            if earlier := _earlier(store, [table, *rows]):
                found.append((store, earlier))
    return found


def _is_table_step(store: Event, earlier: list[Term], facts: Facts) -> bool:
    if store not in facts.stores or _accumulates(store, earlier) or not store.loop:
        return False
    if (
        store.value in earlier
        and len(indices(store.target)) == 1
        or any(swap.event.loop is store.loop for swap in facts.swaps)
    ):
        return False
    counters = [counter for loop in store.loops for counter in loop.counters]
    is_worklist = any(loop.takes and loop.over is None and not loop.counters for loop in store.loops)
    if is_worklist or not any(mentions_any(index, counters) for index in indices(store.target)):
        return False
    table = root(store.target)
    if store.value in earlier:
        return False
    is_optimised = any(part[:2] in (("call", "min"), ("call", "max")) for part in parts(store.value))
    return is_optimised or table in facts.assigned or table not in facts.params


def _rolls(loop: Loop) -> bool:
    """A table kept in variables: the best so far with or without each item, or the last terms of a recurrence."""
    writes = [
        write
        for write in loop.writes
        if write.loop is loop and write.target[0] == "var" and write.target not in loop.steps
    ]
    carried = [write.target for write in writes if write.target in loop.starts]
    for write in writes:
        if write.target not in carried:
            continue
        value = without_modulus(write.value)
        for part in parts(value):
            if part[:2] in (("call", "min"), ("call", "max")):
                extended = [each for each in part[3:] if each[0] == "+" and elements(each)]
                sources = [each for term in extended for each in linear(term)[1] if each in carried]
                if write.target in sources or any(
                    mentions_any(other, [write.target]) for each in sources for other in loop.values(each)
                ):
                    return True
                if part != value and write.target in part and elements(value) and value[0] == "+":
                    return True
        if value[0] == "+" and not write.is_conditional:
            sources = [each for each in linear(value)[1] if each in carried]
            if (
                len(sources) >= 2
                and any(write.target in loop.values(each) for each in sources)
                and min(linear(value)[1].values()) > 0
            ):
                return True
    return False


def dynamic_programming(facts: Facts, _: File) -> bool:
    if facts.recursions and _is_memoised(facts):
        return True
    return any(_is_table_step(store, earlier, facts) for store, earlier in _recurrences(facts)) or any(
        map(_rolls, facts.loops)
    )


def _keeps_running_total(loop: Loop, facts: Facts) -> bool:
    for write in loop.writes:
        total, value = write.target, without_modulus(write.value)
        if write.loop is not loop or total[0] != "var" or len(loop.assigned[total]) > 1 + write.is_conditional:
            continue
        is_sum = value[0] == "+" and linear(value)[1].get(total) == 1 and elements(value)
        if not (is_sum or (value[0] == "^" and total in value and elements(value))):
            continue
        kept = [event for event in (*loop.stores, *loop.puts) if event.loop is loop and event.end != "least"]
        if any(event.value == total and not event.is_conditional for event in kept) or any(
            without_modulus(event.target[2] if event.target[0] == "at" and not event.end else event.value) == total
            and any(mentions(use.value, total) for use in facts.hashed)
            for event in kept
        ):
            return True
    return False


def prefix_sum(facts: Facts, _: File) -> bool:
    if any(
        call.target[1] in _RUNNING_TOTALS or (call.target[1] == "accumulate" and len(call.value) == 2)
        for call in facts.calls
    ):
        return True
    recurrences = _recurrences(facts)
    tables = {root(store.target) for store, earlier in recurrences if _is_table_step(store, earlier, facts)}
    return any(
        _accumulates(store, earlier) and not store.is_conditional and root(store.target) not in tables
        for store, earlier in recurrences
    ) or any(_keeps_running_total(loop, facts) for loop in facts.loops)


def _undoes(facts: Facts, call: Event) -> bool:
    """Whether a change made before a recursive call is taken back after it."""
    before = [event for event in (*facts.writes, *facts.puts) if event.order < call.order and not event.excludes(call)]
    after = [event for event in (*facts.writes, *facts.takes) if event.order > call.order and not event.excludes(call)]
    for undo in after:
        if mentions(undo.value, call.target) or (
            undo.target[0] == "var"
            and not undo.end
            and undo.target not in facts.params
            and undo.target[1] in facts.function.locals
        ):
            continue
        for change in before:
            if change.target != undo.target or change.loop is not undo.loop or bool(change.end) != bool(undo.end):
                continue
            if (
                undo.end
                or undo.value == undo.target
                or (undo.value[0] == "const" and change.value != undo.value)
                or undo.value[0] in ("at", "^", "&")
            ):
                return True
            if add(change.value, undo.value) == add(undo.target, undo.target):
                return True
    # One helper places and another, or the same one, removes.
    helpers = [
        each for each in facts.calls if each.callee and each.callee is not facts.function and each.loop is call.loop
    ]
    return call.loop is not None and any(
        first.order < call.order < second.order
        and first.callee is second.callee
        and first.value[:-1] == second.value[:-1]
        and first.value != second.value
        for first in helpers
        for second in helpers
    )


def _extends_choice(facts: Facts, call: Event) -> bool:
    """Whether each pass of a loop recurses on a longer copy of a partial solution, or overwrites one place of it."""
    if not call.loop:
        return False
    counters = list(call.loop.counters)
    for param, value in facts.passed(call):
        is_longer = (value[0] == "+" and linear(value)[1].get(param) == 1) or (value[0] == "list" and param in value)
        if (
            is_longer
            and mentions_any(value, counters)
            and any(put.value == param or mentions(put.value, param) for put in facts.puts if not put.loop)
        ):
            return True
        if offset(value, param) == 1 and any(
            store.loop is call.loop
            and store.order < call.order
            and store.target[2] == param
            and mentions_any(store.value, counters)
            for store in facts.stores
        ):
            return True
    return False


def backtracking(facts: Facts, _: File) -> bool:
    if not (any(call.loop for call in facts.recursions) or facts.branching) or _is_cached(facts.function):
        return False
    return any(_undoes(facts, call) or _extends_choice(facts, call) for call in facts.recursions)
