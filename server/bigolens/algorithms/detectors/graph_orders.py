"""Dijkstra's algorithm and topological order."""

from dataclasses import replace

from bigolens.algorithms.detectors.heaps import is_sift
from bigolens.algorithms.detectors.simple_sorts import extremes_picked
from bigolens.algorithms.detectors.traversals import descends, expansions, marks_of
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
    is_extreme,
    linear,
    mentions,
    mentions_any,
    operands,
    orders,
    parts,
    root,
)

_ALL = ("all", "every", "allMatch", "issubset", "issuperset", "containsAll")


def dijkstra(facts: Facts, file: File) -> bool:
    if any(
        order == "least" and (_queues_longer_path(put) or any(map(_relaxes, put.loops)))
        for order, put in file.about(facts, expansions)
    ):
        return True
    if any(
        take.end == "least" and take.loop and any(map(is_relaxation, file.called(take.loop.calls)))
        for take in facts.takes
    ):
        return True
    return any(
        loop.loops and _relaxes(loop) and (_settles_nearest(loop, file) or _queues_with_priority(loop))
        for loop in facts.loops
    )


def topological_sort(facts: Facts, _: File) -> bool:
    return (
        any(map(frees_node, (*facts.writes, *facts.takes)))
        or any(map(_is_ready, facts.puts))
        or any(map(_rescans_counts, facts.stores))
        or _collects_finished(facts)
    )


def is_relaxation(facts: Facts) -> bool:
    return any(put.end == "least" and put.loop for put in facts.puts) and _relaxes(facts)


def _is_path_length(value: Term) -> bool:
    """One distance and one edge. A spanning tree keeps the edge alone."""
    return (value[0] in ("+", "*") and any(map(holder, parts(value)))) or is_call(value, "max")


def _relaxes(loop: Region) -> bool:
    """Whether an inner loop lowers a distance to another plus an edge, itself or by a setter that is out of sight."""
    writes = [write for write in loop.writes if holder(write.target)]
    writes += [
        replace(call, target=call.receiver, value=call.arguments[0])
        for call in loop.calls
        if call.is_unseen_effect and call.receiver and len(call.arguments) == 1
    ]
    return any(_improves(write) for write in writes if write.loop is not loop)


def _improves(write: Event) -> bool:
    if is_extreme(write.value) and write.target in write.value:
        # The greatest product is the likeliest path.
        return any(
            _is_path_length(each) and (write.value[1] == "min" or each[0] == "*") for each in operands(write.value)
        )
    return _is_path_length(write.value) and orders(write.guards, write.value, write.target)


def _settles_nearest(loop: Loop, file: File) -> bool:
    """Whether each round takes the nearest node from a heap, or scans for it and marks it."""
    helpers = file.called([call for call in loop.calls if call.loop is loop])
    if any(
        take.end == "least" or any(is_call(part, "begin", "min", "sort", "sorted") for part in parts(take.value))
        for take in loop.takes
    ) or any(is_sift(each) for helper in helpers for each in file.reach(helper)):
        return True
    marks = (
        loop.takes
        or loop.puts
        or helpers
        or any(each.value[0] == "const" and holder(each.target) for each in loop.writes)
    )
    return bool(marks and (extremes_picked(loop, file) or any(map(_compares_distances, loop.loops))))


def _queues_with_priority(loop: Loop) -> bool:
    """A queue of a class that is out of sight is handed each node with its weighted distance."""
    handed = [(put.target, put.value) for put in loop.puts] + [
        (call.receiver or NULL, call.value) for call in loop.calls
    ]
    return all(put.end != "front" for put in loop.puts) and any(
        mentions_any(value, (store.target, store.value)) and any(mentions(atom, queue) for atom in loop.test)
        for store in loop.stores
        if len(linear(store.value)[1]) > 1
        for queue, value in handed
    )


def _compares_distances(scan: Loop) -> bool:
    """Whether a reduction, which changes nothing, weighs two entries of one table."""
    return scan.is_callback and not scan.stores and any(a[0] == "at" and a[:2] == b[:2] for a, b in scan.compared)


def _queues_longer_path(put: Event) -> bool:
    """The form without relaxing: the cost so far plus an edge is queued for each neighbour of an unsettled node."""
    taken, stores, entry = ("end", put.target), put.loops[-1].stores, operands(put.value)
    # The cost comes first in a tuple; elsewhere it is what is noted when a node is settled.
    costs = entry[:1] if put.value[0] == "list" else entry
    costs += [each for each in entry if any(store.value in linear(each)[1] for store in stores)]
    is_longer = any(
        len(addends) >= 2 and any(holder(each) == taken for each in addends) for _, addends in map(linear, costs)
    )
    noted = [store.target for store in stores if holder(store.value) == taken]
    is_unsettled = any(atom[0] in ("out", "false") or mentions_any(atom, noted) for atom in put.all_guards)
    return is_longer and len(put.loops) > 1 and is_unsettled


def frees_node(removal: Event) -> bool:
    """A node's count of edges is lowered, or an edge of it removed, and the node is queued when it has no more."""
    edges = removal.target
    if len(removal.loops) < 2 or not holder(edges) or not (removal.end or removal.change == ("const", -1)):
        return False
    left = (edges, ("len", edges), ("field", edges, "size"), removal.value)
    queued = (
        *removal.loops[0].puts,
        *(store for store in removal.loops[0].stores if store.target[2] in store.loops[0].steps),
    )
    return any(
        (edges[0] == "field" or mentions_any(put.value, indices(edges)) or mentions(edges, put.value))
        and any(atom[0] in ("==", "false", "<") and any(each in atom for each in left) for atom in put.guards)
        for put in queued
        if _is_read_again(put, removal.loops[-1])
    )


def _is_read_again(put: Event, rounds: Loop) -> bool:
    uses = [*(take.target for take in rounds.takes), *(test.target for test in rounds.tests), *rounds.test]
    uses += [each.value for each in (*rounds.writes, *rounds.calls, *rounds.puts)]
    return any(mentions(use, root(put.target)) for use in uses)


def _is_ready(put: Event) -> bool:
    """Round after round, a scan picks the nodes that wait for nothing, or only for those already picked."""
    if len(put.loops) < 2 or put.loops[-1].over or not mentions_any(put.value, put.loops[0].counters):
        return False
    scan, rounds = put.loops[:2]
    if any(is_call(atom[1], *_ALL) for atom in put.guards if atom[0] == "true"):
        picked = [each.target for each in (*rounds.puts, *rounds.takes)]
        asked = [part for atom in put.guards for part in parts(atom) if part[0] in ("in", "out", "call")]
        return any(part[-1] in picked or part[-2] in picked for part in asked)
    waits = [atom[1] for atom in put.guards if atom[0] == "false" or atom[::2] == ("==", ZERO)]
    tables = [root(each[1] if each[0] == "len" else each) for each in waits if mentions_any(each, scan.counters)]
    lowered = [each.target for each in rounds.takes if each.target[0] == "at"]
    lowered += [store.target for store in rounds.stores if store.loop is not scan and _is_lowering(store.change)]
    lowered += [
        write.target
        for write in rounds.writes
        if write.value[0] == "new" and any(part[::2] == ("times", put.target) for part in parts(write.value))
    ]
    return any(mentions(table, root(each)) for each in lowered for table in tables)


def _rescans_counts(removal: Event) -> bool:
    """A scan finds a node whose count of edges is zero, and the counts of its neighbours are lowered."""
    if (
        len(removal.loops) < 2
        or not _is_lowering(removal.change)
        or not mentions_any(removal.target, removal.loops[0].counters)
    ):
        return False
    neighbours, rounds = removal.loops[0], removal.loops[-1]
    nodes = [
        counter
        for test in rounds.tests
        if test.loop not in (rounds, neighbours) and test.target[0] != "<" and test.target[2:] in ((), (ZERO,))
        for counter in test.loops[0].counters
        if test.target[1] == ("at", removal.target[1], counter)
    ]
    edges = ("list", removal.value, removal.target, *removal.conditions)
    return bool(nodes) and mentions_any(edges, rounds.derived(nodes))


def _is_lowering(change: Term) -> bool:
    constant, addends = linear(change)
    return constant + sum(addends.values()) == -1 and len(addends) < 2


def _collects_finished(facts: Facts) -> bool:
    """A depth-first search that reaches each node once lists it after everything that it leads to."""
    call = next((call for call in facts.recursions if call.loop and descends(call, facts)), None)
    if not call:
        return False
    listed = [
        each
        for each in (*facts.puts, *(store for store in facts.stores if store.target[2] in facts.steps))
        if each.order > call.order and not each.loop and _is_node(each.value, facts)
    ]
    if any(each.end != "keyed" for each in listed) and any(
        atom[0] == "out" and atom[2] == each.target for atom in call.all_guards for each in listed
    ):
        return True
    return any(_is_node(mark.value, facts) or not mark.end for mark in marks_of(facts)) and any(
        each.end != "keyed"
        and not any(mentions(test.target, each.target) for test in facts.tests if test.order < each.order)
        for each in listed
    )


def _is_node(value: Term, facts: Facts) -> bool:
    return value in (*facts.params, THIS) or (
        value[0] in ("field", "list", "new") and mentions_any(value, facts.params)
    )
