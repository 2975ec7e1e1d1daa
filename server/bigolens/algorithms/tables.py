"""Dynamic programming, prefix sums and backtracking."""

from bigolens import ir
from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    ZERO,
    Term,
    add,
    elements,
    holder,
    indices,
    integer,
    linear,
    mentions,
    mentions_any,
    offset,
    parts,
    root,
    without_modulus,
)

_MOST_SEARCH_TESTS = 24
_CACHES = {"cache", "lru_cache"}
_COMBINING = {"+", "*", "|", "or", "and", "either", "var", "const"}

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


def _cells(term: Term) -> list[Term]:
    """The whole subscripts in a term: `f[i][j]`, but not its row."""
    found = [part for part in parts(term) if part[0] in ("at", "end")]
    rows = [part[1] for part in found]
    return [part for part in found if part not in rows]


def _table(cell: Term) -> Term:
    while cell[0] in ("at", "end"):
        cell = cell[1]
    return cell


def _earlier(store: Event) -> list[Term]:
    """The other cells of a table that a write is computed from, directly or through a running best."""
    whole, table = store.loops[-1], _table(store.target)
    # Two rows that take turns are one table, and so are two tables that feed each other.
    tables = [table, *(write.target for write in whole.writes if write.value == table)]
    tables += [
        _table(other.target)
        for other in whole.stores
        if other.value[0] != "at" and table in map(_table, _cells(other.value))
    ]
    sources = [store.value]
    sources += [
        value
        for part in parts(store.value)
        if part[0] == "var" and part not in whole.steps
        for value in whole.values(part)
        if mentions(value, part)
    ]
    if store.value == ("const", True) and store.value[1] is True:
        sources = [atom for atom in store.guards if atom[0] == "true"]
    return [
        cell
        for cell in dict.fromkeys(cell for source in sources for cell in _cells(source))
        if _table(cell) in tables
        and (
            cell[0] == "end"
            or indices(cell) != indices(store.target)
            or _table(cell) in whole.assigned
            and cell != store.target
        )
    ]


def _distances(store: Event, cell: Term) -> list[int | None]:
    return [offset(mine, its) for mine, its in zip(indices(store.target), indices(cell), strict=False)]


def _is_adjacent(store: Event, cell: Term) -> bool:
    return _table(cell) == _table(store.target) and all(each in (-1, 0, 1) for each in _distances(store, cell))


def _accumulates(store: Event, earlier: list[Term]) -> bool:
    """`sums[i] = sums[i - 1] + item`, in one or two dimensions."""
    value = without_modulus(store.value)
    if value[0] not in ("+", "^", "*") or not all(_is_adjacent(store, cell) for cell in earlier):
        return False
    addends = linear(value)[1] if value[0] == "+" else dict.fromkeys(value[1:], 1)
    signs = sorted(addends.get(cell, 0) for cell in earlier)
    return signs == [-1, 1, 1] or (signs == [1] and any(elements(each) for each in addends if each not in earlier))


def _recurrences(facts: Facts) -> list[tuple[Event, list[Term]]]:
    written = [event for event in (*facts.stores, *facts.puts) if event.loop and event.end in ("", "back")]
    return [
        (event, earlier)
        for event in written
        if event.value[0] not in ("at", "end", "list") and (earlier := _earlier(event))
    ]


def _is_worklist(loop: Loop) -> bool:
    """Whether a loop runs until it has used up what it adds to."""
    grown = [event.target for event in (*loop.puts, *loop.takes)] + [
        store.target[2] for store in loop.stores if store.target[2] in loop.steps.keys() - loop.counters.keys()
    ]
    return (
        any(mentions_any(atom, grown) for atom in loop.test)
        and (loop.over is None or loop.over in grown)
        and bool(loop.loops)
    )


def _is_extreme(term: Term) -> bool:
    return term[:2] in (("call", "min"), ("call", "max"))


def _is_table_step(store: Event, earlier: list[Term], facts: Facts) -> bool:
    value, loops = without_modulus(store.value), store.loops
    if _accumulates(store, earlier) or (value[0] not in _COMBINING and not _is_extreme(value)):
        return False
    if any(part[0] == "const" and isinstance(part[1], str) for part in value[2:] if type(part) is tuple) or (
        facts.recursions and _is_extreme(value) and all(each[0] == "at" for each in value[3:])
    ):
        return False
    if any(swap.event.loop is store.loop for swap in facts.swaps) or any(map(_is_worklist, loops)):
        return False
    counters = [counter for loop in loops for counter in loop.counters]
    if store.end:
        return len(earlier) > 1 and all(_table(cell) == store.target for cell in earlier) and value[0] == "+"
    keys = indices(store.target)
    if not any(mentions_any(key, counters) for key in keys) and len(earlier) < 2 and not _is_extreme(value):
        return False
    if any(part[0] == "call" and not isinstance(part[1], str) for key in keys for part in parts(key)):
        return False
    if len(earlier) == 1 and _is_adjacent(store, earlier[0]) and len(keys) == 1:
        # A running minimum, a factorial or a rolling hash has no choice to make.
        is_running = (
            earlier[0] in value if _is_extreme(value) and not any(each[0] == "+" for each in value[3:]) else False
        )
        if is_running or value[0] == "*" or (value[0] == "+" and linear(value)[1].get(earlier[0]) != 1):
            return False
    if value[0] == "+" and all(count < 0 for term, count in linear(value)[1].items() if mentions_any(term, earlier)):
        return False
    return any(map(_is_extreme, parts(value))) or _table(store.target) not in facts.params or len(earlier) > 1


def _rolls(loop: Loop) -> bool:
    """A table kept in a few variables: the best so far with or without each item, or a recurrence's last terms."""
    state = {
        target: [without_modulus(write.value) for write in writes]
        for target, writes in loop.assigned.items()
        if target not in loop.steps and (target in loop.starts or (target[0] == "at" and target[2][0] == "const"))
    }
    if not state or not loop.counters:
        return False
    reads = {
        target: {part for value in values for part in parts(value) if part in state} for target, values in state.items()
    }

    def extends(target: Term, value: Term) -> list[Term]:
        """The state that is carried on through a minimum or maximum with an item added."""
        sums = [each for part in parts(value) if _is_extreme(part) for each in part[3:] if each[0] == "+"]
        carried = [term for each in sums if elements(each) for term, count in linear(each)[1].items() if count > 0]
        if value[0] == "+" and elements(value):
            carried += [
                each
                for term, count in linear(value)[1].items()
                if _is_extreme(term) and count > 0
                for each in term[3:]
                if each != target or ZERO in term
            ]
        return [term for term in carried if term in state]

    extended = {
        target: [each for value in values for each in extends(target, value)] for target, values in state.items()
    }
    if any(
        target in reads[source]
        or extended[source]
        and target in reads[target]
        and sum(map(bool, extended.values())) > 2
        for target, sources in extended.items()
        for source in sources
    ):
        return True
    return any(
        value[0] == "+"
        and len(sources := [each for each, count in linear(value)[1].items() if each in state and count > 0]) > 1
        and any(target in reads[source] for source in sources if source != target)
        and min(linear(value)[1].values()) > 0
        for target, values in state.items()
        for value in values
    )


def dynamic_programming(facts: Facts, _: File) -> bool:
    if facts.recursions and _is_memoised(facts):
        return True
    return any(_is_table_step(store, earlier, facts) for store, earlier in _recurrences(facts)) or any(
        map(_rolls, facts.loops)
    )


def _totals(loop: Loop) -> dict[Term, Term]:
    """The variables that only ever take in the current item, with what is added."""
    found = {}
    for total, writes in loop.assigned.items():
        if total[0] != "var" or any(write.loop is not loop for write in writes):
            continue
        values = [without_modulus(write.value) for write in writes]
        changes = [
            add(value, total, -1) if value[0] == "+" else value[2]
            for value in values
            if (value[0] == "+" and linear(value)[1].get(total) == 1) or value[:2] == ("^", total)
        ]
        if len(changes) == len(writes) and all(
            any(
                mentions_any(term, loop.cursors) and term != total and holder(term)
                for source in (change, *write.guards[-1:])
                for term in parts(source)
            )
            and not mentions(write.guards[-1] if write.guards else ZERO, total)
            for change, write in zip(changes, writes, strict=True)
        ):
            found[total] = changes[0]
    return found


def _keeps_running_total(loop: Loop, facts: Facts) -> bool:
    totals = _totals(loop)
    for total, change in totals.items():
        for event in (*loop.stores, *loop.puts):
            if event.loop is not loop or event.end == "least":
                continue
            is_kept = event.value == total and not event.is_conditional and change[0] != "const"
            key = event.value if event.end else event.target[2]
            is_asked = any(
                mentions(part[2 if part[0] == "at" else 1], total)
                and (event.target if event.end else event.target[1]) in part
                for other in (*loop.tests, *loop.writes)
                if other is not event
                for part in parts(other.target if other.value == NULL else other.value)
                if part[0] in ("at", "in", "out")
            )
            if is_kept or (
                mentions(key, total)
                and is_asked
                and total not in loop.counters.keys() - totals.keys()
                and (len(loop.assigned[total]) > 1 or change[0] != "const" or event.value[0] != "at")
            ):
                return True
        # What the left side gains, the right side loses.
        if change[0] != "const" and add(ZERO, change, -1) in totals.values():
            return True
        if change[0] == "at" and _marks_ranges(change[1], facts):
            return True
    return False


def _marks_ranges(table: Term, facts: Facts) -> bool:
    """Whether a table is a difference array: raised where a range starts, and lowered as much where it ends."""
    changes = [add(store.value, store.target, -1) for store in facts.stores if store.target[1] == table and store.loop]
    return any(add(ZERO, change, -1) in changes for change in changes)


def prefix_sum(facts: Facts, _: File) -> bool:
    if any(
        call.target[1] in _RUNNING_TOTALS or (call.target[1] == "accumulate" and len(call.value) == 2)
        for call in facts.calls
    ):
        return True
    recurrences = _recurrences(facts)
    tables = {_table(store.target) for store, earlier in recurrences if _is_table_step(store, earlier, facts)}
    return any(
        _accumulates(store, earlier) and _table(store.target) not in tables for store, earlier in recurrences
    ) or any(_keeps_running_total(loop, facts) for loop in facts.loops)


def _undoes(facts: Facts, call: Event) -> bool:
    """Whether a change made before a recursive call is taken back after it."""
    before = [event for event in (*facts.writes, *facts.puts) if event.order < call.order and not event.excludes(call)]
    after = [event for event in (*facts.writes, *facts.takes) if event.order > call.order and not event.excludes(call)]
    for undo in after:
        if (
            mentions(undo.value, call.target)
            or (undo.target[0] != "at" and not undo.end and undo.value[0] != "const")
            or (undo.target[0] == "var" and not undo.end)
        ):
            continue
        for change in before:
            if change.target != undo.target or change.loop is not undo.loop or bool(change.end) != bool(undo.end):
                continue
            if (
                undo.end
                or undo.value == undo.target
                or (undo.value[0] == "const" and change.value != undo.value and not _is_finished(change, undo))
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
    """Whether each choice recurses on a longer copy of a partial solution, or overwrites one place of it."""
    counters = list(call.loop.counters) if call.loop else []
    for param, value in facts.passed(call):
        is_longer = (value[0] == "+" and linear(value)[1].get(param) == 1 and len(linear(value)[1]) > 1) or (
            value[0] == "list" and param in value
        )
        outputs = [
            *(put.value for put in facts.puts if not put.loop),
            *(each.value for each in facts.calls if each.target[1] in PRINTS and not each.loop),
        ]
        if (
            is_longer
            and any(mentions(output, param) for output in outputs)
            and not any(each[0] == "field" for _, each in facts.passed(call))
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


def _is_finished(change: Event, undo: Event) -> bool:
    """Whether a mark moves on from "entered" to "done", as in a search for cycles."""
    return (integer(undo.value) or 0) > (integer(change.value) or 1 << 30) > 0


def backtracking(facts: Facts, _: File) -> bool:
    if not (any(call.loop for call in facts.recursions) or facts.branching) or _is_cached(facts.function):
        return False
    # A search reports failure by returning. One that raises is a parser, or a walk that guards against cycles.
    if len(facts.tests) > _MOST_SEARCH_TESTS or any(way.target == ("raise",) for way in facts.exits):
        return False
    return any(_undoes(facts, call) or _extends_choice(facts, call) for call in facts.recursions)
