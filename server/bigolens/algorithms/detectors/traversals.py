"""Breadth-first and depth-first search."""

from collections.abc import Iterator

from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    THIS,
    Term,
    holder,
    indices,
    linear,
    mentions,
    mentions_any,
    root,
)


def bfs(facts: Facts, _: File) -> bool:
    if any(_reads_level(loop) or _is_array_queue(loop) for loop in facts.loops):
        return True
    # A queue whose items only come round again, changed by arithmetic, takes turns.
    return any(
        order == "queue" and (put.value[0] != "+" or len(put.loops) > 1 or facts.stores)
        for order, put in expansions(facts)
    )


def dfs(facts: Facts, _: File) -> bool:
    if any(descends(call, facts) for call in facts.recursions):
        return True
    has_marks = any(store.value[0] == "const" for store in facts.stores)
    return any(
        order == "stack"
        and (has_marks or put.value[0] in ("field", "at") or (len(put.loops) > 1 and put.value[0] != "+"))
        for order, put in expansions(facts)
    )


def expansions(facts: Facts) -> Iterator[tuple[str, Event]]:
    """Each put that feeds a worklist with something found from its current item, and the order of the list."""
    for take in facts.takes:
        loop = next((each for each in take.loops if any(put.target == take.target for put in each.puts)), None)
        if (
            not loop
            or take.end == "inside"
            or any(put.end == "keyed" and put.target == take.target for put in loop.puts)
        ):
            continue
        bounds = [term for each in take.loops for term in (*each.test, *each.starts.values())]
        if any(mentions(term, take.target) for term in bounds) or all(atom[1][0] == "const" for atom in loop.test):
            current = loop.derived([take.value])
            puts = [put for put in loop.puts if put.target == take.target and _is_found_from(put, current)]
            order = "least" if take.end == "least" else "stack" if all(put.end == take.end for put in puts) else "queue"
            yield from ((order, put) for put in puts)


def _is_found_from(put: Event, current: list[Term]) -> bool:
    if mentions_any(put.value, current):
        return put.value != current[0]
    inner = put.loop
    if not (inner and inner.outer and inner.varies(put.value)):
        return False
    choices = (*(test.target for test in inner.tests), *inner.test, *inner.starts.values())
    return any(mentions_any(term, current) for term in choices)


def _reads_level(loop: Loop) -> bool:
    """A queue that is only read forwards, or a level that builds the next one and is replaced by it."""
    for put in loop.puts:
        if put.loop is loop and put.value[0] != "field":
            continue
        queues = [put.target]
        for write in (*loop.outer.writes, *loop.outer.puts) if loop.outer else ():
            is_search = any(mentions(atom, write.target) for atom in loop.chain[1].test)
            if write.value == put.target and (is_search or any(atom[0] in ("out", "false") for atom in put.guards)):
                queues.append(write.target)
        read = [queue for queue in queues if any(atom[-1] == ("len", queue) for atom in loop.test)]
        current = [("at", queue, counter) for queue in read for counter in loop.counters]
        if current and _is_found_from(put, loop.derived(current)):
            return True
    return False


def _is_array_queue(loop: Loop) -> bool:
    """`while head < tail`, reading at the head and writing at the tail."""
    return any(
        store.target[2] == atom[2] and store.loop is not loop and ("at", store.target[1], atom[1]) in loop.subscripts
        for atom in loop.test
        if atom[0] == "<" and atom[1] in loop.counters and any(step > 0 for step, _ in loop.steps.get(atom[2], ()))
        for store in loop.stores
    )


def descends(call: Event, facts: Facts) -> bool:
    """Whether a recursive call goes to a child or a neighbour of its argument."""
    marks = marks_of(facts)
    counters = [counter for loop in call.loops for counter in loop.counters]
    for param, value in facts.passed(call):
        if mentions_any(value, counters) and value != param:
            is_element = value[0] in ("at", "field")
            is_neighbour = is_element or linear(value)[1].get(param) == 1
            # Marks that are taken off again, with a position that merely advances, enumerate arrangements.
            if (is_element and mentions(value, param)) or (marks and (is_neighbour or not _unmarks(marks, facts))):
                return True
        elif not call.loop and value[:2] == ("field", param):
            others = [
                dict(facts.passed(each)).get(param, value) for each in facts.recursions if not call.excludes(each)
            ]
            if any(other != value and other[:2] == value[:2] for other in others):
                return True
    # On a grid the neighbours are written out.
    return bool(facts.branching) and any(len(indices(mark.target)) == 2 or len(facts.recursions) >= 4 for mark in marks)


def marks_of(facts: Facts) -> list[Event]:
    """What a recursive function notes about its place before it goes on, and also tests."""
    first = facts.recursions[0]
    places = [*facts.params, *first.arguments]
    marks = [
        write
        for write in facts.writes
        if holder(write.target) not in (None, THIS) and mentions_any(write.target, places)
    ]
    marks += [put for put in facts.puts if mentions_any(put.value, places) and put.target[0] != "built"]
    return [
        mark
        for mark in marks
        if mark.order < first.order and any(_is_test_of(test.target, mark) for test in facts.tests)
    ]


def _is_test_of(atom: Term, mark: Event) -> bool:
    is_same_field = mark.target[0] == "field" and atom[1][::2] == mark.target[::2]
    return is_same_field or mentions(atom, mark.target if mark.end else root(mark.target))


def _unmarks(marks: list[Event], facts: Facts) -> bool:
    later = {each.target for each in (*facts.writes, *facts.takes) if each.order > facts.recursions[-1].order}
    return all(mark.target in later for mark in marks)
