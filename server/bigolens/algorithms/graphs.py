"""Traversals, shortest paths and topological order."""

from collections.abc import Iterator

from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.heaps import is_sift
from bigolens.algorithms.sorting import extreme_of, selects
from bigolens.algorithms.terms import (
    ONE,
    THIS,
    Term,
    add,
    indices,
    linear,
    mentions,
    mentions_any,
    orders,
    parts,
    root,
)


def _expansions(facts: Facts) -> Iterator[tuple[str, Event]]:
    """Each put that feeds a worklist with something found from its current item, and the order of the list."""
    for take in facts.takes:
        loop = next((each for each in take.loops if any(put.target == take.target for put in each.puts)), None)
        if not loop or take.end == "inside":
            continue
        tests = [atom for each in take.loops for atom in (*each.test, *each.starts.values())]
        if any(mentions(atom, take.target) for atom in tests):
            current = loop.derived([take.value])
            puts = [put for put in loop.puts if put.target == take.target and _is_found_from(put, current)]
            is_stack = all(put.end == take.end for put in puts)
            yield from (("least" if take.end == "least" else "stack" if is_stack else "queue", put) for put in puts)
    for loop in facts.loops:
        yield from (("queue", put) for put in _level_puts(loop))


def _is_found_from(put: Event, current: list[Term]) -> bool:
    if put.value == current[0]:
        return False
    if mentions_any(put.value, current):
        return True
    inner = put.loop
    if not (inner and inner.outer and inner.varies(put.value)):
        return False
    return any(
        mentions_any(term, current)
        for term in (*(test.target for test in inner.tests), *inner.test, *inner.starts.values())
    )


def _level_puts(loop: Loop) -> Iterator[Event]:
    """A queue that is only read forwards, or a level that builds the next one and is replaced by it."""
    for put in loop.puts:
        replaced = [write.target for write in loop.outer.writes if write.value == put.target] if loop.outer else []
        for queue in (put.target, *replaced):
            is_read = loop.over == queue or any(mentions(atom, ("len", queue)) for atom in loop.test)
            is_search = (
                queue == put.target
                or any(mentions(atom, queue) for atom in loop.chain[1].test)
                or any(atom[0] in ("out", "false") for atom in put.guards)
            )
            if is_read and is_search and (put.loop is not loop or put.value[0] == "field"):
                current = [("at", queue, counter) for counter in loop.counters]
                if current and _is_found_from(put, loop.derived(current)):
                    yield put


def _array_queue(loop: Loop) -> bool:
    """`while head < tail`, reading at the head and writing at the tail."""
    return any(
        atom[0] == "<"
        and atom[1] in loop.counters
        and atom[2] in loop.steps
        and store.target[2] == atom[2]
        and store.loop is not loop
        and ("at", store.target[1], atom[1]) in loop.subscripts
        and loop.steps[atom[2]][0][0] > 0
        for atom in loop.test
        for store in loop.stores
    )


def bfs(facts: Facts, _: File) -> bool:
    return any(order == "queue" for order, _ in _expansions(facts)) or any(map(_array_queue, facts.loops))


def _descends(facts: Facts, call: Event) -> bool:
    """Whether a recursive call goes to a child or a neighbour of its argument."""
    nodes = facts.derived([*facts.params, THIS])
    receiver = [(THIS, call.target[3])] if len(call.target) > len(call.value) + 2 else []
    for param, value in (*receiver, *facts.passed(call)):
        if call.loop:
            looped = [counter for loop in call.loops for counter in loop.counters]
            is_element = value[0] in ("at", "field") and mentions_any(value, looped)
            if is_element and (mentions(value, param) or (_marks(facts) and mentions_any(value, nodes))):
                return True
            is_beside = linear(value)[1].get(param) == 1 and len(facts.params) > 1
            if value != param and mentions_any(value, looped) and _marks(facts) and (is_beside or not _unmarks(facts)):
                return True
        elif value[:2] == ("field", param):
            if any(
                value != other and other[:2] == ("field", param) and not call.excludes(each)
                for each in facts.recursions
                for other in each.target[3:]
            ):
                return True
    return bool(facts.branching) and any(
        len(indices(mark.target)) == 2 or len(facts.recursions) >= 4 for mark in _mark_events(facts)
    )


def _mark_events(facts: Facts) -> list[Event]:
    first = facts.recursions[0].order
    stores = [
        write
        for write in facts.writes
        if write.target[0] != "var" and (write.target[0] == "at" or write.target[1] != THIS)
    ]
    passed = [*facts.params, *(value for call in facts.recursions for value in call.value[1:])]
    marks = [
        (store, [root(store.target)] if store.target[0] == "at" else [store.target])
        for store in stores
        if mentions_any(store.target, passed)
    ]
    marks += [(put, [put.target]) for put in facts.puts if mentions_any(put.value, passed)]
    return [
        event
        for event, tables in marks
        if event.order < first
        and any(
            mentions_any(test.target, tables)
            or (test.target[1][0] == "field" and test.target[1][2:] == event.target[2:])
            for test in facts.tests
        )
    ]


def _marks(facts: Facts) -> bool:
    """Whether it notes where it is before it goes on, and tests such notes."""
    return bool(_mark_events(facts))


def _unmarks(facts: Facts) -> bool:
    last = facts.recursions[-1].order
    return all(
        any(event.order > last and event.target == mark.target for event in (*facts.writes, *facts.takes))
        for mark in _mark_events(facts)
    )


def dfs(facts: Facts, _: File) -> bool:
    if any(_descends(facts, call) for call in facts.recursions):
        return True
    has_marks = any(store.value[0] == "const" for store in facts.stores)
    return any(
        order == "stack"
        and (put.value[0] in ("field", "at") or (len(put.loops) > 1 and put.value[0] != "+") or has_marks)
        for order, put in _expansions(facts)
    )


def _relaxes(loop: Loop) -> bool:
    """Whether a distance is lowered to another plus an edge."""
    for write in loop.writes:
        if write.target[0] == "var" or write.loop is loop:
            continue
        if write.value[:2] == ("call", "min") and write.target in write.value:
            if any(len(linear(each)[1]) >= 2 for each in write.value[3:]):
                return True
        elif (len(linear(write.value)[1]) >= 2 or write.value[:2] == ("call", "max")) and (
            orders(write.guards, write.value, write.target)
        ):
            return True
    return False


def dijkstra(facts: Facts, file: File) -> bool:
    for order, put in _expansions(facts):
        if order == "least" and put.loop and put.loop.outer:
            if _relaxes(put.loops[-1]):
                return True
            sums = [
                part
                for part in parts(put.value)
                if part[0] == "+" and mentions(part, ("end", put.target)) and len(linear(part)[1]) >= 2
            ]
            costs = [
                part
                for part in sums
                if any(
                    each[:2] == ("at", ("end", put.target)) or each[:2] == ("field", ("end", put.target))
                    for each in linear(part)[1]
                )
            ]
            if (
                costs
                and put.value[0] in ("list", "new", "call")
                and any(atom[0] in ("out", "false") for loop in put.loops for atom in (*put.guards, *loop.guards))
            ):
                return any(cost == put.value[1] or cost in put.value[2:] for cost in costs)
    for loop in facts.loops:
        if loop.loops and _relaxes(loop):
            picks = (
                any(extreme_of(inner) for inner in loop.loops if inner.outer is loop)
                or any(
                    call.loop is loop
                    and (
                        (call.target[1] == "min" and len(call.value) == 2)
                        or (call.callee and _picks(file.facts(call.callee), file))
                    )
                    for call in loop.calls
                )
                or any(take.loop is loop and take.end == "least" for take in loop.takes)
            )
            if picks and (
                loop.takes
                or loop.puts
                or any(write.value[0] == "const" and write.target[0] != "var" for write in loop.writes)
                or any(call.callee for call in loop.calls)
            ):
                return True
    return False


def _picks(helper: Facts, file: File) -> bool:
    return selects(helper) or any(map(is_sift, file.reach(helper)))


def topological_sort(facts: Facts, _: File) -> bool:
    for take in facts.takes:
        # The edge itself is removed, and a node that has no more is queued.
        if (
            take.target[0] == "at"
            and len(take.loops) >= 2
            and any(
                put.value == take.target[2] and any(mentions(atom, take.target) for atom in put.guards)
                for put in take.loops[0].puts
            )
        ):
            return True
    for lowered in facts.writes:
        if lowered.target[0] != "var" and len(lowered.loops) >= 2 and lowered.value == add(lowered.target, ONE, -1):
            for put in lowered.loops[0].puts:
                is_ready = any(atom[0] in ("==", "false", "<") and lowered.target in atom for atom in put.guards)
                if is_ready and (lowered.target[0] == "field" or mentions_any(put.value, indices(lowered.target))):
                    return True
    calls = [call for call in facts.recursions if call.loop]
    if not calls or not any(_descends(facts, call) for call in calls):
        return False
    marks = _mark_events(facts)
    return bool(marks) and any(
        put.order > calls[0].order
        and not put.loop
        and (put.value in facts.params or (put.value[0] in ("field", "list") and mentions_any(put.value, facts.params)))
        and not any(mentions(test.target, put.target) for test in facts.tests if test.order < put.order)
        for put in facts.puts
    )
