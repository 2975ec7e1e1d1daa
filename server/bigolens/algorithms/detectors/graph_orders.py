"""Dijkstra's algorithm and topological order."""

from bigolens.algorithms.detectors.heaps import is_sift
from bigolens.algorithms.detectors.simple_sorts import extremes_picked
from bigolens.algorithms.detectors.traversals import descends, expansions, marks_of
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    Term,
    holder,
    indices,
    is_call,
    linear,
    mentions,
    mentions_any,
    operands,
    orders,
    parts,
)


def dijkstra(facts: Facts, file: File) -> bool:
    if any(order == "least" and _queues_longer_path(put) for order, put in expansions(facts)):
        return True
    return any(loop.loops and _relaxes(loop) and _settles_nearest(loop, file) for loop in facts.loops)


def topological_sort(facts: Facts, _: File) -> bool:
    return any(map(_frees_node, (*facts.writes, *facts.takes))) or _collects_finished(facts)


def _is_path_length(value: Term) -> bool:
    """One distance and one edge. A spanning tree keeps the edge alone."""
    return (value[0] in ("+", "*") and any(map(holder, parts(value)))) or is_call(value, "max")


def _relaxes(loop: Loop) -> bool:
    """Whether an inner loop lowers a distance to another plus an edge."""
    return any(
        (
            is_call(write.value, "min")
            and write.target in write.value
            and any(map(_is_path_length, operands(write.value)))
        )
        or (_is_path_length(write.value) and orders(write.guards, write.value, write.target))
        for write in loop.writes
        if holder(write.target) and write.loop is not loop
    )


def _settles_nearest(loop: Loop, file: File) -> bool:
    """Whether each round takes the nearest node from a heap, or scans for it and marks it."""
    helpers = file.called([call for call in loop.calls if call.loop is loop])
    if any(take.end == "least" or is_call(take.value[-1], "begin") for take in loop.takes) or any(
        is_sift(each) for helper in helpers for each in file.reach(helper)
    ):
        return True
    marks = (
        loop.takes
        or loop.puts
        or helpers
        or any(each.value[0] == "const" and holder(each.target) for each in loop.writes)
    )
    return bool(marks and extremes_picked(loop, file))


def _queues_longer_path(put: Event) -> bool:
    """The form without a table of distances: the cost so far plus an edge is queued for each unsettled neighbour."""
    taken = ("end", put.target)
    is_longer = any(
        len(addends) >= 2 and any(holder(each) == taken for each in addends)
        for _, addends in map(linear, operands(put.value)[:1] if put.value[0] == "list" else operands(put.value))
    )
    return is_longer and len(put.loops) > 1 and any(atom[0] in ("out", "false") for atom in put.all_guards)


def _frees_node(removal: Event) -> bool:
    """A node's count of edges is lowered, or an edge of it removed, and the node is queued when it has no more."""
    edges = removal.target
    if len(removal.loops) < 2 or not holder(edges) or not (removal.end or removal.change == ("const", -1)):
        return False
    return any(
        (edges[0] == "field" or mentions_any(put.value, indices(edges)))
        and any(atom[0] in ("==", "false", "<") and (edges in atom or ("len", edges) in atom) for atom in put.guards)
        for put in removal.loops[0].puts
    )


def _collects_finished(facts: Facts) -> bool:
    """A depth-first search with marks lists each node after everything that it leads to."""
    call = next((call for call in facts.recursions if call.loop and descends(call, facts)), None)
    if not call or not any(mark.value in facts.params or not mark.end for mark in marks_of(facts)):
        return False
    return any(
        (put.value in facts.params or (put.value[0] in ("field", "list") and mentions_any(put.value, facts.params)))
        and not any(mentions(test.target, put.target) for test in facts.tests if test.order < put.order)
        for put in facts.puts
        if put.order > call.order and not put.loop
    )
