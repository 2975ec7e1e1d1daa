"""Dynamic programming, prefix sums and backtracking."""

from collections.abc import Iterable

from bigolens import ir
from bigolens.algorithms.expressions import PRINTS, RUNNING_TOTALS
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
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

_MOST_SEARCH_TESTS = 40
_MOST_STATES = 12
_CACHES = {"cache", "lru_cache"}
_COMBINING = {"+", "*", "|", "or", "and", "either", "var", "const"}


def _is_cached(function: ir.Function) -> bool:
    return any(
        (node.id if isinstance(node, ir.Name) else getattr(node, "name", "")) in _CACHES
        for node in ir.walk(function.decorators)
    )


def _is_memoised(facts: Facts) -> bool:
    """Whether it keeps what the recursion worked out under its arguments, and returns what it kept."""
    if _is_cached(facts.function):
        return True
    first, given = facts.recursions[0].order, facts.derived(facts.params)
    for store in facts.stores:
        table = root(store.target)
        is_keyed = store.order > first and any(mentions_any(key, given) for key in indices(store.target))
        is_asked = any(test.order < first and mentions(test.target, table) for test in facts.tests)
        is_parent = any(store.target in call.value for call in facts.recursions)
        if is_keyed and is_asked and not is_parent and any(mentions(way.value, store.target) for way in facts.results):
            # A mark that is set on the way in guards against cycles instead.
            return not any(
                other.target == store.target
                and other.order < first
                and other.value[0] == "const"
                and other.value != ZERO
                and not other.excludes(store)
                and store.value[0] == "const"
                for other in facts.stores
            )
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
    if value[0] == "^" and len(earlier) == 3:
        return True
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


def _is_extended(value: Term, state: Term) -> bool:
    """Whether a choice is made between carrying a state on with an item added, and starting again."""
    if any(
        each[0] == "+" and linear(each)[1].get(state, 0) > 0 and elements(each)
        for part in parts(value)
        if _is_extreme(part)
        for each in part[3:]
    ):
        return True
    return (
        value[0] == "+"
        and bool(elements(value))
        and any(
            _is_extreme(term) and count > 0 and {state, ZERO} <= set(term[3:])
            for term, count in linear(value)[1].items()
        )
    )


def _restarts(loop: Loop, total: Term) -> bool:
    """A running total that starts again when it falls below zero."""
    return any(value[0] == "+" and elements(value) and mentions(value, total) for value in loop.values(total)) and any(
        (write.value == ZERO and ("<", total, ZERO) in write.guards)
        or (write.value[:2] == ("call", "max") and set(write.value[3:]) == {total, ZERO})
        for write in loop.assigned[total]
    )


def _is_combination(value: Term, states: Iterable[Term], loop: Loop) -> bool:
    """Whether a value is made from states and items by adding, multiplying and choosing alone."""
    if value in states or value[0] in ("const", "at") or value in loop.steps:
        return True
    inner = (
        value[3:]
        if _is_extreme(value)
        else value[1:]
        if value[0] == "*"
        else linear(value)[1]
        if value[0] == "+"
        else ()
    )
    return bool(inner) and all(
        _is_combination(each, states, loop) and (each not in states or linear(value)[1].get(each, 1) > 0)
        for each in inner
    )


def _rolls(loop: Loop) -> bool:
    """A table kept in a few variables: the best so far with or without each item, or a recurrence's last terms."""
    states = {
        target: [without_modulus(write.value) for write in writes]
        for target, writes in loop.assigned.items()
        if target not in loop.steps and (target in loop.starts or (target[0] == "at" and target[2][0] == "const"))
    }
    if not loop.counters or len(states) > _MOST_STATES:
        return False
    if any(
        _restarts(loop, state) or any(_is_extended(value, state) for value in values)
        for state, values in states.items()
    ):
        return True
    reads = {
        (target, part): value
        for target, values in states.items()
        for value in values
        if _is_combination(value, states, loop)
        for part in parts(value)
        if part in states and part != target
    }
    chained = [pair for pair, value in reads.items() if _is_extended(value, pair[1])]
    return len(chained) > 2 or any(
        (source, target) in reads and value != source for (target, source), value in reads.items()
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
            and (change[0] != "const" or not mentions(write.guards[-1], total))
            for change, write in zip(changes, writes, strict=True)
        ):
            found[total] = changes[0]
    return found


def _keeps_running_total(loop: Loop, facts: Facts) -> bool:
    totals = _totals(loop)
    for total, change in totals.items():
        if any(_records(event, total, change, loop) for event in (*loop.stores, *loop.puts) if event.loop is loop):
            return True
        if change[0] == "const":
            continue
        # What the left side gains, the right side loses.
        if add(ZERO, change, -1) in totals.values() or (change[0] == "at" and _marks_ranges(change[1], facts)):
            return True
        grand = [
            part
            for test in loop.tests
            if mentions(test.target, total)
            for part in parts(test.target)
            if part[:2] in (("call", "sum"), ("call", "reduce"), ("call", "accumulate"))
        ]
        if change[0] == "at" and any(mentions(part, change[1]) for part in grand):
            return True
    return False


def _records(event: Event, total: Term, change: Term, loop: Loop) -> bool:
    """Whether each value of a running total is kept: in a list, or as a key that later ones are matched against."""
    if event.end == "least":
        return False
    if event.value == total:
        return change[0] != "const" and not event.is_conditional
    key, table = (event.value, event.target) if event.end else (event.target[2], event.target[1])
    if not mentions(key, total):
        return False
    if (
        change[0] != "const"
        and key == total
        and (event.value in loop.cursors or offset(event.value, event.target) == 1)
    ):
        return True
    asked = [*(test.target for test in loop.tests), *(write.value for write in loop.writes if write is not event)]
    return (change[0] != "const" or event.value[0] != "at") and any(
        part[0] in ("at", "in", "out") and table in part and mentions(part, total)
        for term in asked
        for part in parts(term)
    )


def _marks_ranges(table: Term, facts: Facts) -> bool:
    """Whether a table is a difference array: raised where a range starts, and lowered as much where it ends."""
    changes = [add(store.value, store.target, -1) for store in facts.stores if store.target[1] == table and store.loop]
    return any(add(ZERO, change, -1) in changes for change in changes)


def prefix_sum(facts: Facts, _: File) -> bool:
    if any(
        call.target[1] in RUNNING_TOTALS and (call.target[1] != "accumulate" or len(call.value) == 2)
        for call in facts.calls
    ):
        return True
    recurrences = _recurrences(facts)
    tables = {_table(store.target) for store, earlier in recurrences if _is_table_step(store, earlier, facts)}
    return any(
        _accumulates(store, earlier) and _table(store.target) not in tables for store, earlier in recurrences
    ) or any(_keeps_running_total(loop, facts) for loop in facts.loops)


def _is_undone(change: Event, undo: Event) -> bool:
    if change.target != undo.target or change.loop is not undo.loop or bool(change.end) != bool(undo.end):
        return False
    if undo.end or undo.value == undo.target or undo.value[0] in ("at", "^", "&"):
        return True
    if mentions(undo.value, undo.target):
        return add(change.value, undo.value) == add(undo.target, undo.target)
    # A mark that moves on from "entered" to "done" belongs to a search for cycles.
    is_finished = (integer(undo.value) or 0) > (integer(change.value) or 1 << 30) > 0
    is_restored = undo.value[0] == "const" or any(
        undo.value in atom and undo.target in atom and atom[0] == "==" for atom in _all_guards(change)
    )
    return is_restored and not is_finished and change.value != undo.value


def _all_guards(event: Event) -> list[Term]:
    return [*event.guards, *(atom for loop in event.loops for atom in loop.guards)]


def _undoes(facts: Facts, call: Event) -> bool:
    """Whether a change made before a recursive call is taken back after it."""
    kept = [
        write
        for write in facts.writes
        if write.target[0] == "at" or (write.target[0] == "field" and write.value[0] == "const")
    ]
    before = [event for event in (*kept, *facts.puts) if event.order < call.order and not event.excludes(call)]
    after = [event for event in (*kept, *facts.takes) if event.order > call.order and not event.excludes(call)]
    if any(_is_undone(change, undo) for undo in after if not mentions(undo.value, call.target) for change in before):
        return True
    # One helper places and another removes, or one does both by a flag.
    helpers = [
        each for each in facts.calls if each.callee and each.callee is not facts.function and each.loop is call.loop
    ]
    return call.loop is not None and any(
        first.order < call.order < second.order
        and first.value[:-1] == second.value[:-1]
        and len(first.value) > 2
        and (first.callee is second.callee) != (first.value == second.value)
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
            *(way.value for way in facts.results if way.value[0] == "list" and call.loop),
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


def backtracking(facts: Facts, _: File) -> bool:
    if not (any(call.loop for call in facts.recursions) or facts.branching) or _is_cached(facts.function):
        return False
    # A search reports failure by returning. One that raises is a parser, or a walk that guards against cycles.
    if len(facts.tests) > _MOST_SEARCH_TESTS or any(way.target == ("raise",) for way in facts.exits):
        return False
    return any(_undoes(facts, call) or _extends_choice(facts, call) for call in facts.recursions)
