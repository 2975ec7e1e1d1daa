"""Breadth-first and depth-first search."""

from enum import Enum, auto
from itertools import permutations
from typing import NamedTuple

from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import addends
from bigolens.algorithms.events.conditions import Atom, Pair, limit, subject
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    any_mentions,
    holder,
    indices,
    is_call,
    is_field_of,
    is_item_of,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import NULL, THIS, Call, Const, Field, Item, Less, ListOf, New, Sum, Term, Top
from bigolens.algorithms.events.trace import CallEvent, End, Event, Loop, Region, Trace
from bigolens.facts import roles

_MOST_TESTS = 100
"""A loop with more cases is a parser, whose stack holds what is still open."""


class Order(Enum):
    """In which order a worklist gives its items back."""

    QUEUE = auto()
    STACK = auto()
    PRIORITY = auto()


class Expansion(NamedTuple):
    """A put that feeds a worklist with something found from its current item."""

    order: Order
    put: Event


def bfs(trace: Trace, file: File) -> bool:
    """`while queue: node = queue.popleft(); for each in edges[node]: queue.append(each)`, or level by level."""
    if any(_reads_on(loop) or _builds_level(loop, trace) or _is_array_queue(loop) for loop in trace.loops):
        return True
    # A queue whose items only come round again, changed by arithmetic, takes turns.
    puts = [put for order, put in file.about(trace, expansions) if order is Order.QUEUE]
    return any(
        type(put.value) not in (Sum, ListOf, New) or len(put.loops) > 1 or _fans_out(put, puts) or _has_marks(trace)
        for put in puts
    )


def dfs(trace: Trace, file: File) -> bool:
    """`for child in node.children: visit(child)`, or a worklist that is a stack."""
    if any(descends(call, trace) for call in trace.recursions):
        return True
    return any(
        _has_marks(trace) or _is_part(put.value) or (len(put.loops) > 1 and type(put.value) is not Sum)
        for order, put in file.about(trace, expansions)
        if order is Order.STACK
    )


def marks_visits(traces: list[Trace], file: File) -> bool:
    """Whether a search notes where it has been, as that of a graph must. A walk over nested data does not."""
    return any(marks_of(trace) if trace.recursions else _has_marks(trace) for trace in traces if file.about(trace, dfs))


def _fans_out(put: Event, puts: list[Event]) -> bool:
    """Whether one item may lead to several."""
    is_several = type(put.value) is ListOf and set(map(type, put.value.operands)) in ({ListOf}, {Field}, {Sum})
    return is_several or any(other is not put and not other.excludes(put) for other in puts)


def _has_marks(trace: Trace) -> bool:
    """Whether places are noted as they are reached, rather than items moved about, and the notes are tested."""
    noted = [
        root(store.target)
        for store in trace.stores
        if store.loop and root(store.target) not in (root(store.value), holder(store.value))
    ]
    noted += [put.target for put in trace.puts if put.end is End.KEYED]
    return any(mentions_any(atom, noted) for atom in trace.tested)


def _is_part(value: Term) -> bool:
    """Whether a value is a node's child or neighbour, alone or wrapped with notes about it."""
    if type(value) in (ListOf, New, Call, terms.Slice):
        return any(type(each) is not Item and _is_part(each) for each in value.operands)
    return type(value) in (Field, Item)


def expansions(trace: Trace, _: File) -> list[Expansion]:
    return [each for take in trace.takes if take.end is not End.INSIDE for each in _expansions_from(take)]


def _expansions_from(take: Event) -> list[Expansion]:
    """Those in the innermost loop around a take that also feeds its worklist."""
    loop = next((each for each in take.loops if _feeds(each, take.target)), None)
    if not loop or len(loop.tests) > _MOST_TESTS or not _runs_until_empty(loop, take.target):
        return []
    feeds = _feeds(loop, take.target)
    if any(put.end is End.KEYED for put in feeds):
        return []
    current = _current(take, loop)
    is_altered = any(store.target.owner == take.value for store in loop.stores)
    puts = [put for put in feeds if _is_found_from(put, current) or (is_altered and put.loop is not loop)]
    order = _order(take, puts, loop)
    return [Expansion(order, put) for put in puts]


def _runs_until_empty(loop: Loop, worklist: Term) -> bool:
    is_endless = all(type(subject(atom)) is Const for atom in loop.test)
    bounds = (term for each in loop.chain for term in (*each.test, *each.starts.values()))
    return is_endless or any_mentions(bounds, worklist)


def _order(take: Event, puts: list[Event], loop: Loop) -> Order:
    is_sorted = any(call.name in roles.SORT and mentions(call.target, take.target) for call in loop.calls)
    if is_sorted or take.end is End.LEAST:
        return Order.PRIORITY
    return Order.STACK if all(put.end is take.end for put in puts) else Order.QUEUE


def _current(take: Event, loop: Loop) -> list[Term]:
    """The item that is taken, other ways to read it, and the variables and lists that are made from it."""
    found = loop.derived([take.value, Item(take.target, terms.ZERO)] if take.end is End.FRONT else [take.value])
    others = [put for put in loop.puts if put.target != take.target]
    found += [put.target for put in others if put.target in loop.assigned and mentions_any(put.value, found)]
    return found + [Top(put.target) for put in others if put.value == take.value]


def _feeds(loop: Loop, worklist: Term) -> list[Event]:
    """The puts into a list, and the writes that replace it with itself and more."""
    feeds = [put for put in loop.puts if put.target == worklist]
    for write in loop.assigned.get(worklist, ()):
        pieces = write.value.operands
        if worklist in pieces and (type(write.value) in (Sum, ListOf) or is_call(write.value, roles.CONCAT)):
            # A sum keeps no order of its pieces.
            end = End.FRONT if type(write.value) is not Sum and pieces[-1] == worklist else End.BACK
            feeds += [write.restated(Event, worklist, added, end) for added in pieces if added != worklist]
    return feeds


def _is_found_from(put: Event, current: list[Term]) -> bool:
    """Whether what is put is made from the current item, or picked by an inner loop that asks about it."""
    if mentions_any(put.value, current):
        return put.value != current[0]
    inner = put.loop
    if not (inner and inner.outer and inner.varies(put.value)):
        return False
    return any(mentions_any(term, current) for term in (*inner.tested, *inner.test, *inner.starts.values()))


def _found_in(loop: Loop, level: Term) -> list[Event]:
    """The puts of what is found from each item of a list that the loop goes through."""
    current = [take.value for take in loop.direct(loop.takes) if take.target == level]
    if _counts_through(loop, level):
        current += [Item(level, counter) for counter in loop.counters]
    if not current:
        return []
    current = loop.derived(current)
    return [put for put in loop.puts if _is_found_from(put, current) and not is_item_of(put.value, level)]


def _counts_through(loop: Loop, level: Term) -> bool:
    """Whether a loop runs over a list, up to its length, or by a cursor that the list's owner keeps."""
    owner = level.owner if type(level) is Field and level.owner != THIS else NULL
    return loop.over == level or any(
        mentions(limit(atom), terms.Length(level)) or holder(subject(atom)) == owner for atom in loop.test
    )


def _is_unvisited(put: Event, loop: Loop) -> bool:
    """Whether a put is guarded by a mark that is set along with it."""
    marks = [root(store.target) for store in loop.stores if store.branches == put.branches]
    return any(type(atom) in (terms.NotIn, terms.Falsy) or mentions_any(atom, marks) for atom in put.guards)


def _reads_on(loop: Loop) -> bool:
    """A queue that is only read forwards, while it grows."""
    return any(
        put.target == queue and _grows_queue(put, loop)
        for queue in {put.target for put in loop.puts}
        if queue not in loop.assigned
        if all(take.target != queue or take.end is End.INSIDE for take in loop.takes)
        for put in _found_in(loop, queue)
    )


def _grows_queue(put: Event, loop: Loop) -> bool:
    is_neighbour = put.loop is not loop or holder(put.value) or loop.over == put.target or _is_unvisited(put, loop)
    only_fills_set = put.end is End.KEYED and not put.guards and type(put.loops[0].over) is not Field
    is_put_back = put.loop is loop and any(take.target == put.target for take in loop.takes)
    is_last_act = any(_ends_loop_after(way, put, loop) for way in loop.exits)
    return bool(is_neighbour) and put.end is not End.INSIDE and not (only_fills_set or is_put_back or is_last_act)


def _ends_loop_after(way: Event, put: Event, loop: Loop) -> bool:
    """Whether an exit is sure to follow a put, so that the loop never comes to what was put."""
    is_sure = way.order > put.order and way.branches == put.branches[: len(way.branches)]
    return is_sure and (way.branches == put.branches or (way.loop is loop and way.target is terms.BREAK))


def _builds_level(loop: Loop, trace: Trace) -> bool:
    """A level builds the next one, and is replaced by it in the next round or the next call."""
    if not loop.puts or not (loop.outer or trace.recursions):
        return False
    return any(_is_next_level(value, level, loop, loop.outer or trace) for level, value in _handovers(loop, trace))


def _handovers(loop: Loop, trace: Trace) -> list[Pair]:
    """Each variable with what replaces it between two runs of a loop."""
    rounds = loop.outer or trace
    changes = (*rounds.writes, *rounds.puts) if loop.outer else ()
    found = [(each.target, each.value) for each in changes if loop not in each.loops]
    found += [update for call in trace.recursions if not call.loop for update in trace.passed(call)]
    swaps = [call.target for call in rounds.calls if call.name in roles.SWAP]
    return found + [(first, second) for swap in swaps for first, second in permutations(swap.operands, 2)]


def _is_next_level(value: Term, level: Term, loop: Loop, rounds: Region) -> bool:
    built = [put for put in loop.puts if put.target != level and put.target in (value, *value.operands)]
    if not built:
        return False
    ends = [test.target for test in rounds.direct(rounds.tests)]
    for put in filter(built.__contains__, _found_in(loop, level)):
        ends_when_empty = any(_asks_if_empty(atom, each) for atom in ends for each in (level, put.target))
        is_neighbour = put.loop is not loop or _is_part(put.value) or (put.is_conditional and _fans_out(put, built))
        if ends_when_empty + is_neighbour + _is_unvisited(put, loop) >= 2:
            return True
    return False


def _asks_if_empty(atom: Atom, level: Term) -> bool:
    """Whether a test is about a level as a whole, rather than about its items."""
    return mentions(atom, level) and not any(is_item_of(part, level) for part in parts(atom))


def _is_array_queue(loop: Loop) -> bool:
    """`while head < tail`, reading at the head and writing at the tail."""
    return any(
        store.target.index == tail and store.loop is not loop and Item(store.target.owner, head) in loop.subscripts
        for head, tail in (atom.operands for atom in loop.test if type(atom) in (Less, terms.Unequal))
        if head in loop.counters and any(step.size > 0 for step in loop.steps.get(tail, ()))
        for store in loop.stores
    )


def descends(call: CallEvent, trace: Trace) -> bool:
    """Whether a recursive call goes to a child or a neighbour of its argument."""
    if _is_namesake(call, trace):
        return False
    marks, positions = marks_of(trace), _positions(call, trace)
    # Marks that are taken off again, with a position that merely advances, enumerate arrangements.
    is_lasting = bool(marks) and not _unmarks(marks, trace)
    for param, value in trace.passed(call):
        if mentions_any(value, positions) and value != param:
            is_neighbour = type(value) in (Item, Field) or addends(value).get(param) == 1
            if _is_child(value, param, call) or is_lasting or (marks and is_neighbour):
                return True
        elif _is_sibling(value, param, call) or _is_branch(value, param, call, trace):
            return True
    # On a grid the neighbours are written out.
    return bool(trace.branching) and any(len(indices(mark.target)) == 2 or len(trace.recursions) >= 4 for mark in marks)


def _is_namesake(call: CallEvent, trace: Trace) -> bool:
    """Whether the call more likely means another class's method: on a field of another type, or in a loop's test."""
    owner, receiver = trace.function.owner, call.receiver
    if not owner or receiver in (None, THIS):
        return False
    field = trace.own_field(receiver)
    if field and field.type and not field.type.args:
        return field.type.name not in (owner.name, *(base.name for base in owner.bases))
    return any(call.target in atom.operands for loop in trace.loops for atom in loop.test)


def _positions(call: Event, trace: Trace) -> list[Term]:
    """The counters of the loops around a call, and cursors along a list of edges that is linked through an array."""
    linked = [
        each for loop in call.loops for each, start in loop.starts.items() if set(indices(start)) & set(trace.params)
    ]
    return [counter for loop in call.loops for counter in loop.counters] + linked


def _is_child(value: Term, node: Term, call: Event) -> bool:
    """An item of the node, or what is made from the node and each item of a call on it, such as a path."""
    is_listed = any(type(loop.over) is Call and node in loop.over.operands for loop in call.loops)
    return mentions(value, node) and (type(value) in (Item, Field) or (type(value) is Call and is_listed))


def _is_sibling(cursor: Term, node: Term, call: Event) -> bool:
    """A cursor that starts at the node's first child and follows links."""
    return call.loop is not None and cursor in call.loop.cursors and holder(call.loop.starts.get(cursor, NULL)) == node


def _is_branch(value: Term, node: Term, call: Event, trace: Trace) -> bool:
    """One field of the node, where another call gets another."""
    if call.loop or not is_field_of(value, node):
        return False
    others = [dict(trace.passed(each)).get(node, value) for each in trace.recursions if not call.excludes(each)]
    return any(other != value and is_field_of(other, node) for other in others)


def marks_of(trace: Trace) -> list[Event]:
    """What a recursive function notes about its place before it goes on, and also tests."""
    first = trace.recursions[0]
    places = [*trace.params, *first.arguments]
    marks = [
        each for each in trace.writes if holder(each.target) not in (None, THIS) and mentions_any(each.target, places)
    ]
    marks += [put for put in trace.puts if mentions_any(put.value, places) and type(put.target) is not terms.Built]
    earlier = [mark for mark in marks if mark.order < first.order and mark.target is not terms.UNKNOWN]
    return [mark for mark in earlier if any(_is_test_of(atom, mark) for atom in trace.tested)]


def _is_test_of(atom: Atom, mark: Event) -> bool:
    tested, place = subject(atom), mark.target
    is_same_field = type(place) is Field and type(tested) is Field and tested.name == place.name
    return is_same_field or mentions(atom, place if mark.end else root(place))


def _unmarks(marks: list[Event], trace: Trace) -> bool:
    later = {each.target for each in (*trace.writes, *trace.takes) if each.order > trace.recursions[-1].order}
    return all(mark.target in later for mark in marks)
