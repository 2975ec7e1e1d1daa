"""Union-find: a climb to the root, and one root made the parent of another."""

from typing import NamedTuple

from bigolens import ir
from bigolens.algorithms.events.conditions import Atom, sides
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import holder, is_item_at, is_item_of, mentions, mentions_any, parts
from bigolens.algorithms.events.terms import MINUS_ONE, ZERO, Equal, Field, In, Item, NotIn, Term, Truth, Unequal
from bigolens.algorithms.events.trace import Region, Store, Trace


class Climb(NamedTuple):
    parent: Term
    ends_at_itself: bool
    """Whether a root is its own parent, rather than having a marker such as -1 for one."""


def union_find(trace: Trace, file: File) -> bool:
    """`while parent[x] != x: x = parent[x]`, `parent[find(a)] = find(b)`, or relabelling a whole set."""
    for parent, ends_at_itself in climbs(trace):
        # A climb that ends at a marker may only trace a path back, unless it compresses or its roots are joined.
        compresses = type(parent) is Item and any(call.target in trace.values(parent) for call in trace.recursions)
        # So may any chain of objects end at one that links to itself.
        is_root_found = ends_at_itself and (type(parent) is Item or _shortens_links(parent, trace))
        if is_root_found or compresses or trace.function in file.once(_joined_finds):
            return True
    return any(map(_relabels, trace.stores)) or bool(file.about(trace, _finds_joined_by))


def _shortens_links(parent: Term, trace: Trace) -> bool:
    return any(_is_same_link(write.target, parent) for body in trace.bodies for write in body.writes)


def _is_same_link(place: Term, parent: Term) -> bool:
    if type(parent) is Field:
        return type(place) is Field and place.name == parent.name
    return type(place) is Item


def climbs(trace: Trace) -> list[Climb]:
    """Each `parent[x]` that is followed until it ends."""
    found = (_climb(item, value, body) for body in trace.bodies for item, value in body.updates if holder(value))
    return list(filter(None, found))


def _climb(item: Term, value: Term, body: Region) -> Climb | None:
    parent = next((part for part in parts(value) if _is_parent(part, item)), None)
    if not parent:
        return None
    stops = [atom for atom in body.tested if parent in atom.operands]
    if any(type(atom) in (Equal, Unequal) and item in atom.operands for atom in stops):
        # A chain of objects that may also end in nothing, as an error's causes do, only guards against a loop.
        may_end_in_null = type(parent) is Field and any(isinstance(atom, Truth) for atom in stops)
        return Climb(parent, not may_end_in_null)
    return Climb(parent, False) if any(_is_marker_test(atom, parent) for atom in body.tested) else None


def _is_parent(parent: Term, item: Term) -> bool:
    """`parents[item]`, `item.parent` or `nodes[item].parent`."""
    if type(parent) is Field:
        return parent.owner == item or is_item_at(parent.owner, item)
    return is_item_at(parent, item)


def _is_marker_test(atom: Atom, parent: Term) -> bool:
    """Whether a test asks if an item has a parent at all."""
    if isinstance(atom, In | NotIn):
        return parent == Item(atom.right, atom.left)
    return parent in atom.operands and (isinstance(atom, Truth) or ZERO in atom.operands or MINUS_ONE in atom.operands)


def _relabels(store: Store) -> bool:
    """Quick-find: `for i in ...: if label[i] == label[a]: label[i] = label[b]`."""
    labels, position = store.target.owner, store.target.index

    def is_fixed_label(term: Term) -> bool:
        return is_item_of(term, labels) and not mentions(term, position)

    if not (store.loop and position in store.loop.counters and is_fixed_label(store.value)):
        return False
    pairs = (pair for atom in store.guards if type(atom) is Equal for pair in sides(atom))
    return any(mine == store.target and is_fixed_label(other) for mine, other in pairs)


def _finds_joined_by(trace: Trace, file: File) -> list[ir.Function]:
    """The functions that find roots, where this one makes one root the parent of another."""
    finds = {
        call.target: call.callee
        for call in trace.calls
        if call.callee and call.callee is not trace.function and trace.writes and climbs(file.trace(call.callee))
    }
    roots = trace.derived(finds) if finds else []
    parents = [climb.parent for find in set(finds.values()) for climb in climbs(file.trace(find))]
    joins = any(
        write.value in roots and _is_same_link(write.target, parent) and mentions_any(write.target, roots)
        for write in trace.own(trace.writes)
        for parent in parents
    )
    return list(finds.values()) if joins else []


def _joined_finds(file: File) -> set[ir.Function]:
    return {find for trace in file.examined for find in _finds_joined_by(trace, file)}
