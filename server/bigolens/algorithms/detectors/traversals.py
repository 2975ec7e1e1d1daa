"""Breadth-first and depth-first search."""

from dataclasses import replace
from itertools import permutations

from bigolens.algorithms.facts import Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    THIS,
    ZERO,
    Term,
    holder,
    indices,
    is_call,
    linear,
    mentions,
    mentions_any,
    operands,
    root,
)


def bfs(facts: Facts, file: File) -> bool:
    if any(_reads_on(loop) or _builds_level(loop, facts) or _is_array_queue(loop) for loop in facts.loops):
        return True
    # A queue whose items only come round again, changed by arithmetic, takes turns.
    puts = [put for order, put in file.about(facts, expansions) if order == "queue"]
    return any(
        put.value[0] not in ("+", "list", "new") or len(put.loops) > 1 or _fans_out(put, puts) or _has_marks(facts)
        for put in puts
    )


def dfs(facts: Facts, file: File) -> bool:
    if any(descends(call, facts) for call in facts.recursions):
        return True
    return any(
        _has_marks(facts) or _is_part(put.value) or (len(put.loops) > 1 and put.value[0] != "+")
        for order, put in file.about(facts, expansions)
        if order == "stack"
    )


def _fans_out(put: Event, puts: list[Event]) -> bool:
    """Whether one item may lead to several."""
    is_several = put.value[0] == "list" and {each[0] for each in operands(put.value)} in ({"list"}, {"field"}, {"+"})
    return is_several or any(other is not put and not other.excludes(put) for other in puts)


def _has_marks(facts: Facts) -> bool:
    """Whether places are noted as they are reached, rather than items moved about, and the notes are tested."""
    noted = [
        root(store.target)
        for store in facts.stores
        if store.loop and root(store.target) not in (root(store.value), holder(store.value))
    ]
    noted += [put.target for put in facts.puts if put.end == "keyed"]
    return any(mentions_any(test.target, noted) for test in facts.tests)


def _is_part(value: Term) -> bool:
    """Whether a value is a node's child or neighbour, alone or wrapped with notes about it."""
    if value[0] in ("list", "new", "call", "slice"):
        return any(each[0] == "field" or (each[0] != "at" and _is_part(each)) for each in operands(value))
    return value[0] in ("field", "at")


def expansions(facts: Facts, _: File) -> list[tuple[str, Event]]:
    """Each put that feeds a worklist with something found from its current item, and the order of the list."""
    found: list[tuple[str, Event]] = []
    for take in facts.takes:
        loop, feeds = next(((each, fed) for each in take.loops if (fed := _feeds(each, take.target))), (None, []))
        if not loop or take.end == "inside" or any(put.end == "keyed" for put in feeds):
            continue
        bounds = [term for each in loop.chain for term in (*each.test, *each.starts.values())]
        is_endless = all(atom[1][0] == "const" for atom in loop.test)
        if is_endless or any(mentions(term, take.target) for term in bounds):
            current = _current(take, loop)
            is_altered = any(store.target[1] == take.value for store in loop.stores)
            puts = [put for put in feeds if _is_found_from(put, current) or (is_altered and put.loop is not loop)]
            order = "stack" if all(put.end == take.end for put in puts) else "queue"
            is_sorted = take.end == "least" or any(
                call.name == "sort" and mentions(call.target, take.target) for call in loop.calls
            )
            found += [("least" if is_sorted else order, put) for put in puts]
    return found


def _current(take: Event, loop: Loop) -> list[Term]:
    """The item that is taken, other ways to read it, and the variables and lists that are made from it."""
    found = loop.derived([take.value, *([("at", take.target, ZERO)] if take.end == "front" else [])])
    others = [put for put in loop.puts if put.target != take.target]
    found += [put.target for put in others if put.target in loop.assigned and mentions_any(put.value, found)]
    return found + [("end", put.target) for put in others if put.value == take.value]


def _feeds(loop: Loop, worklist: Term) -> list[Event]:
    """The puts into a list, and the writes that replace it with itself and more."""
    joined = [
        replace(write, value=added, end="front" if write.value[0] != "+" and write.value[-1] == worklist else "back")
        for write in loop.assigned.get(worklist, ())
        if worklist in write.value and (write.value[0] in ("+", "list") or is_call(write.value, "concat"))
        for added in operands(write.value)
        if added != worklist
    ]
    return [put for put in loop.puts if put.target == worklist] + joined


def _is_found_from(put: Event, current: list[Term]) -> bool:
    if mentions_any(put.value, current):
        return put.value != current[0]
    inner = put.loop
    if not (inner and inner.outer and inner.varies(put.value)):
        return False
    choices = (*(test.target for test in inner.tests), *inner.test, *inner.starts.values())
    return any(mentions_any(term, current) for term in choices)


def _found_in(loop: Loop, level: Term) -> list[Event]:
    """The puts of what is found from each item of a list that the loop goes through."""
    current = [take.value for take in loop.takes if take.target == level]
    owner = level[1] if level[0] == "field" and level[1] != THIS else NULL
    if loop.over == level or any(mentions(atom[-1], ("len", level)) or holder(atom[1]) == owner for atom in loop.test):
        current += [("at", level, counter) for counter in loop.counters]
    if not current:
        return []
    current = loop.derived(current)
    return [put for put in loop.puts if _is_found_from(put, current) and put.value[:2] != ("at", level)]


def _is_unvisited(put: Event, loop: Loop) -> bool:
    """Whether a put is guarded by a mark that is set along with it."""
    marks = [root(store.target) for store in loop.stores if store.branches == put.branches]
    return any(atom[0] in ("out", "false") or mentions_any(atom, marks) for atom in put.guards)


def _reads_on(loop: Loop) -> bool:
    """A queue that is only read forwards, while it grows."""
    return any(
        put.target == queue
        and (put.loop is not loop or holder(put.value) or loop.over == queue or _is_unvisited(put, loop))
        for queue in {put.target for put in loop.puts}
        if all(take.target != queue or take.end == "inside" for take in loop.takes)
        for put in _found_in(loop, queue)
        if put.end != "keyed" or put.guards or (put.loops[0].over or NULL)[0] == "field"
        if not any(way.branches == put.branches and way.order > put.order for way in loop.exits)
    )


def _builds_level(loop: Loop, facts: Facts) -> bool:
    """A level builds the next one, and is replaced by it in the next round or the next call."""
    rounds: Region = loop.outer or facts
    if not loop.puts or not (loop.outer or facts.recursions):
        return False
    handovers = [(each.target, each.value) for each in (*rounds.writes, *rounds.puts) if loop.outer]
    handovers += [pair for call in facts.recursions if not call.loop for pair in facts.passed(call)]
    handovers += [
        pair for call in rounds.calls if call.name == "swap" for pair in permutations(operands(call.target), 2)
    ]
    for level, value in handovers:
        built = [put for put in loop.puts if put.target != level and (put.target == value or put.target in value)]
        for put in (each for each in _found_in(loop, level) if each in built) if built else ():
            ends = [test.target for test in rounds.tests if test.loop is loop.outer]
            is_search = any(mentions_any(atom, (level, put.target)) for atom in ends)
            is_neighbour = put.loop is not loop or _is_part(put.value) or (put.is_conditional and _fans_out(put, built))
            if (is_search and is_neighbour) or (_is_unvisited(put, loop) and (is_search or is_neighbour)):
                return True
    return False


def _is_array_queue(loop: Loop) -> bool:
    """`while head < tail`, reading at the head and writing at the tail."""
    return any(
        store.target[2] == atom[2] and store.loop is not loop and ("at", store.target[1], atom[1]) in loop.subscripts
        for atom in loop.test
        if atom[0] in ("<", "!=")
        and atom[1] in loop.counters
        and any(step > 0 for step, _ in loop.steps.get(atom[2], ()))
        for store in loop.stores
    )


def descends(call: Event, facts: Facts) -> bool:
    """Whether a recursive call goes to a child or a neighbour of its argument."""
    marks = marks_of(facts)
    # Marks that are taken off again, with a position that merely advances, enumerate arrangements.
    is_lasting = bool(marks) and not _unmarks(marks, facts)
    for param, value in facts.passed(call):
        if mentions_any(value, _positions(call, facts)) and value != param:
            is_neighbour = value[0] in ("at", "field") or linear(value)[1].get(param) == 1
            if _is_child(value, param, call) or is_lasting or (marks and is_neighbour):
                return True
        elif _is_sibling(value, param, call) or _is_branch(value, param, call, facts):
            return True
    # On a grid the neighbours are written out.
    return bool(facts.branching) and any(len(indices(mark.target)) == 2 or len(facts.recursions) >= 4 for mark in marks)


def _positions(call: Event, facts: Facts) -> list[Term]:
    """The counters of the loops around a call, and cursors along a list of edges that is linked through an array."""
    linked = [
        each for loop in call.loops for each, start in loop.starts.items() if set(indices(start)) & set(facts.params)
    ]
    return [counter for loop in call.loops for counter in loop.counters] + linked


def _is_child(value: Term, node: Term, call: Event) -> bool:
    """An item of the node, or what is made from the node and each item of a call on it, such as a path."""
    is_listed = any(loop.over and loop.over[0] == "call" and node in loop.over for loop in call.loops)
    return mentions(value, node) and (value[0] in ("at", "field") or (value[0] == "call" and is_listed))


def _is_sibling(cursor: Term, node: Term, call: Event) -> bool:
    """A cursor that starts at the node's first child and follows links."""
    return call.loop is not None and cursor in call.loop.cursors and holder(call.loop.starts.get(cursor, NULL)) == node


def _is_branch(value: Term, node: Term, call: Event, facts: Facts) -> bool:
    """One field of the node, where another call gets another."""
    if call.loop or value[:2] != ("field", node):
        return False
    others = [dict(facts.passed(each)).get(node, value) for each in facts.recursions if not call.excludes(each)]
    return any(other != value and other[:2] == value[:2] for other in others)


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
