"""Dijkstra's algorithm and topological order."""

from bigolens.algorithms.detectors.heaps import is_sift
from bigolens.algorithms.detectors.simple_sorts import extremes_picked
from bigolens.algorithms.detectors.traversals import Order, descends, expansions, marks_of
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import addends, net_change
from bigolens.algorithms.events.conditions import Atom, limit, orders, subject
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    any_mentions,
    holder,
    in_one_array,
    indices,
    is_call,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import ZERO, Call, Const, Equal, Falsy, Field, Item, Less, New, NotIn, Sum, Term
from bigolens.algorithms.events.trace import End, Event, Loop, Region, Store, Trace
from bigolens.facts import roles

_PICKS_LEAST = roles.BEGIN | roles.MIN | roles.SORT | roles.SORTED_COPY
_MOST_EDGE_KINDS = 3
_MOST_TESTS = 24


def dijkstra(trace: Trace, file: File) -> bool:
    """The nearest node `u` is taken, and then `if dist[u] + w < dist[v]: dist[v] = dist[u] + w` for its edges."""
    queued = [put for order, put in file.about(trace, expansions) if order is Order.PRIORITY]
    if any(_queues_longer_path(put) or any(map(_relaxes, put.loops)) for put in queued):
        return True
    rounds = [take.loop for take in trace.takes if take.end is End.LEAST and take.loop]
    if any(is_relaxation(helper) for loop in rounds for helper in file.called(loop.calls)):
        return True
    return any(
        loop.loops and _relaxes(loop) and (_settles_nearest(loop, file) or _queues_with_priority(loop))
        for loop in trace.loops
    )


def topological_sort(trace: Trace, _: File) -> bool:
    """`degree[v] -= 1; if degree[v] == 0: queue.append(v)`, the same by scans, or a search's finishing order."""
    return (
        any(map(frees_node, (*trace.writes, *trace.takes)))
        or any(map(_is_ready, trace.puts))
        or any(map(_rescans_counts, trace.stores))
        or _collects_finished(trace)
    )


def is_relaxation(trace: Trace) -> bool:
    return any(put.end is End.LEAST and put.loop for put in trace.puts) and _relaxes(trace)


def _is_path_length(value: Term) -> bool:
    """One distance and one edge. A spanning tree keeps the edge alone."""
    return (type(value) in (Sum, terms.Product) and any(map(holder, parts(value)))) or is_call(value, roles.MAX)


def _relaxes(region: Region) -> bool:
    """Whether an inner loop lowers a distance to another plus an edge, itself or by a setter that is out of sight."""
    writes = [write for write in region.writes if holder(write.target)] + region.setter_writes
    return any(_improves(write) for write in writes if write.loop is not region)


def _improves(write: Event) -> bool:
    if write.keeps_extreme:
        # The greatest product is the likeliest path.
        is_least = is_call(write.value, roles.MIN)
        return any(_is_path_length(each) and (is_least or type(each) is terms.Product) for each in write.value.operands)
    return _is_path_length(write.value) and orders(write.guards, write.value, write.target)


def _settles_nearest(loop: Loop, file: File) -> bool:
    """Whether each round takes the nearest node from a heap, or scans for it and marks it."""
    calls = loop.direct(loop.calls)
    if any(map(_takes_least, loop.takes)) or any(map(is_sift, file.reached_by(calls))):
        return True
    sets_flag = any(type(write.value) is Const and holder(write.target) for write in loop.writes)
    may_mark = sets_flag or loop.takes or loop.puts or file.called(calls)
    return bool(may_mark and (extremes_picked(loop, file) or any(map(_compares_distances, loop.loops))))


def _takes_least(take: Event) -> bool:
    return take.end is End.LEAST or any(is_call(part, _PICKS_LEAST) for part in parts(take.value))


def _queues_with_priority(loop: Loop) -> bool:
    """A queue of a class that is out of sight is handed each node with its weighted distance."""
    handed = [(put.target, put.value) for put in loop.puts]
    handed += [(call.receiver or terms.NULL, call.value) for call in loop.calls]
    return all(put.end is not End.FRONT for put in loop.puts) and any(
        mentions_any(value, (store.target, store.value)) and any_mentions(loop.test, queue)
        for store in loop.stores
        if len(addends(store.value)) > 1
        for queue, value in handed
    )


def _compares_distances(scan: Loop) -> bool:
    """Whether a reduction, which changes nothing, weighs two entries of one table."""
    return scan.is_callback and not scan.stores and any(in_one_array(*pair) for pair in scan.compared)


def _queues_longer_path(put: Event) -> bool:
    """The form without relaxing: the cost so far plus an edge is queued for each neighbour of an unsettled node."""
    taken, stores, entry = terms.Top(put.target), put.loops[-1].stores, put.value.operands
    # The cost comes first in a tuple; elsewhere it is what is noted when a node is settled.
    costs = list(entry[:1] if type(put.value) is terms.ListOf else entry)
    costs += [each for each in entry if any(store.value in addends(each) for store in stores)]
    is_longer = any(len(steps) >= 2 and taken in map(holder, steps) for steps in map(addends, costs))
    noted = [store.target for store in stores if holder(store.value) == taken]
    is_unsettled = any(type(atom) in (NotIn, Falsy) or mentions_any(atom, noted) for atom in put.all_guards)
    return is_longer and len(put.loops) > 1 and is_unsettled


def frees_node(removal: Event) -> bool:
    """A node's count of edges is lowered, or an edge of it removed, and the node is queued when it has no more."""
    edges = removal.target
    if len(removal.loops) < 2 or not holder(edges) or not (removal.end or removal.change == terms.MINUS_ONE):
        return False
    appends = [store for store in removal.loops[0].stores if store.target.index in store.loops[0].steps]
    return any(
        type(edges) is Field or mentions_any(put.value, indices(edges)) or mentions(edges, put.value)
        for put in (*removal.loops[0].puts, *appends)
        if any(_tests_what_is_left(atom, removal) for atom in put.guards) and _is_read_again(put, removal.loops[-1])
    )


def _tests_what_is_left(atom: Atom, removal: Event) -> bool:
    edges = removal.target
    left = (edges, terms.Length(edges), removal.value, *(Field(edges, name) for name in roles.SIZE_FIELD))
    return type(atom) in (Equal, Falsy, Less) and any(each in left for each in atom.operands)


def _is_read_again(put: Event, rounds: Loop) -> bool:
    uses = [*(take.target for take in rounds.takes), *rounds.tested, *rounds.test]
    uses += [each.value for each in (*rounds.writes, *rounds.calls, *rounds.puts)]
    return any_mentions(uses, root(put.target))


def _is_ready(put: Event) -> bool:
    """Round after round, a scan picks the nodes that wait for nothing, or only for those already picked."""
    if len(put.loops) < 2 or put.loops[-1].over or not mentions_any(put.value, put.loops[0].counters):
        return False
    scan, rounds = put.loops[:2]
    if len(rounds.tests) > _MOST_TESTS:
        return False
    if demands := [atom for atom in put.guards if type(atom) is terms.Truthy and is_call(atom.value, roles.ALL)]:
        return _asks_for_picked(demands, rounds)
    zeros = [subject(atom) for atom in put.guards if type(atom) is Falsy or atom == Equal(subject(atom), ZERO)]
    tables = [
        root(each.value if type(each) is terms.Length else each) for each in zeros if mentions_any(each, scan.counters)
    ]
    return any(any_mentions(tables, root(each)) for each in _lowered(rounds, scan, picked=put.target))


def _asks_for_picked(demands: list[terms.Truthy], rounds: Loop) -> bool:
    """`if all(each in done for each in needs[node])`."""
    picked = [each.target for each in (*rounds.puts, *rounds.takes) if each.target not in rounds.assigned]
    questions = [part for atom in demands for part in parts(atom) if type(part) in (terms.In, NotIn, Call)]
    return any(each in picked for question in questions for each in question.operands[-2:])


def _lowered(rounds: Loop, scan: Loop, picked: Term) -> list[Term]:
    """The entries that lose an edge in a round, and the tables that are built again without the picked nodes."""
    lowered = [take.target for take in rounds.takes if type(take.target) is Item]
    stores = [store.target for store in rounds.stores if store.loop is not scan and _is_lowering(store.change)]
    rebuilt = [
        write.target
        for write in rounds.writes
        if type(write.value) is New
        and any(type(part) is terms.Scaled and part.value == picked for part in parts(write.value))
    ]
    return [*lowered, *stores, *rebuilt]


def _rescans_counts(removal: Store) -> bool:
    """A scan finds a node whose count of edges is zero, and the counts of its neighbours are lowered."""
    if len(removal.loops) < 2 or not _is_lowering(removal.change):
        return False
    neighbours, rounds = removal.loops[0], removal.loops[-1]
    if not mentions_any(removal.target, neighbours.counters):
        return False
    nodes = [
        counter
        for test in rounds.tests
        if test.loop not in (rounds, neighbours) and _tests_for_zero(test.target)
        for counter in test.loops[0].counters
        if subject(test.target) == Item(removal.target.owner, counter)
    ]
    edges = (removal.value, removal.target, *removal.conditions)
    return bool(nodes) and any(any_mentions(edges, node) for node in rounds.derived(nodes))


def _tests_for_zero(atom: Atom) -> bool:
    return isinstance(atom, terms.Truth) or (type(atom) is not Less and atom.right == ZERO)


def _is_lowering(change: Term) -> bool:
    return net_change(change) == -1 and len(addends(change)) < 2


def _collects_finished(trace: Trace) -> bool:
    """A depth-first search that reaches each node once lists it after everything that it leads to."""
    call = next((call for call in trace.recursions if call.loop and descends(call, trace)), None)
    if not call or len(trace.recursions) > _MOST_EDGE_KINDS:
        return False
    finished = _noted_after(call, trace)
    listed = [each for each in finished if each.end is not End.KEYED]
    unvisited_in = [atom.right for atom in call.all_guards if type(atom) is NotIn]
    if listed and any(each.target in unvisited_in for each in finished):
        return True
    is_marked = any(not mark.end or _joins_visited(mark, trace) for mark in marks_of(trace))
    return is_marked and not all(_is_tested_before(each, trace) for each in listed)


def _joins_visited(put: Event, trace: Trace) -> bool:
    """Whether the node goes into a set, or into a list that is asked for its members."""
    is_asked = any(type(atom) in (terms.In, NotIn) and limit(atom) == put.target for atom in trace.tested)
    return _is_node(put.value, trace) and (put.end is End.KEYED or is_asked)


def _noted_after(call: Event, trace: Trace) -> list[Event]:
    """The puts of the current node that follow the loop over its neighbours."""
    appends = [store for store in trace.stores if store.target.index in trace.steps]
    later = [each for each in (*trace.puts, *appends) if each.order > call.order and not each.loop]
    return [each for each in later if _is_node(each.value, trace)]


def _is_tested_before(put: Event, trace: Trace) -> bool:
    return any(mentions(test.target, put.target) for test in trace.tests if test.order < put.order)


def _is_node(value: Term, trace: Trace) -> bool:
    is_made_from_one = type(value) in (Field, terms.ListOf, New) and mentions_any(value, trace.params)
    return is_made_from_one or value in (*trace.params, terms.THIS)
