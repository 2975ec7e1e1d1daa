"""Linked lists. A link is a field that the file follows or rewires, and that is no branch of a tree."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations, permutations
from typing import NamedTuple

from bigolens import ir
from bigolens.algorithms.detectors.disjoint_sets import union_find
from bigolens.algorithms.detectors.hashing import hash_map
from bigolens.algorithms.detectors.heaps import melds
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import is_field_of, is_getter_name, mentions, mentions_any
from bigolens.algorithms.events.terms import NULL, THIS, Call, Const, Field, Item, ListOf, New, Term, Top, Truthy
from bigolens.algorithms.events.trace import Event, Trace
from bigolens.facts import roles

_MOST_NODE_FIELDS = 4
_MOST_HOPS = 12
_MOST_LIST_LINKS = 2
_FUNCTIONS_PER_USER = 10
"""A file is about a list if one function in so many uses its link."""


class _Hop(NamedTuple):
    """A step along a link, by a write in a loop or by a recursive call."""

    event: Event
    cursor: Term
    link: str


def linked_list(trace: Trace, file: File) -> bool:
    """`node = node.next`, `a.next = b.next` or `first = Node(value, first)`."""
    used = file.about(trace, links_used)
    if not used:
        return _unlinks_in_arrays(trace) or _pushes_onto_list(trace, file)
    is_only_link = file.once(_central_links) == used and not used & file.once(_tree_links)
    is_list = used & file.once(_list_links) or (is_only_link and _is_bare_walk(trace, file))
    return bool(is_list) and not (union_find(trace, file) or melds(trace)) and trace.function not in file.once(_chains)


def links_used(trace: Trace, _: File) -> set[str]:
    return _spliced(trace) | _stepped(trace)


def _pushes_onto_list(trace: Trace, file: File) -> bool:
    """Whether it wraps a first node in a new one, in a class that has other operations of a list."""
    return bool(_wrapped_firsts(trace)) and any(
        other.function.owner is trace.function.owner and file.about(other, links_used) and linked_list(other, file)
        for other in file.examined
    )


def _hops(trace: Trace) -> list[_Hop]:
    moves = [(write, write.target, write.value) for write in trace.writes if write.loop]
    moves += [(call, *update) for call in trace.recursions for update in trace.passed(call)]
    return [
        _Hop(event, cursor, value.name)
        for event, cursor, value in moves
        if type(value) is Field and type(cursor) is not Item and value.owner in (cursor, Field(cursor, value.name))
        if cursor != THIS or _may_hold_own_class(trace.function.owner, value.name)
    ]


def _may_hold_own_class(owner: ir.Class | None, name: str) -> bool:
    """A method that calls its namesake on a field of another type delegates."""
    declared = owner.fields[name].type if owner and name in owner.fields else None
    return not owner or not declared or owner.name in (declared.name, *(each.name for each in declared.args))


def _followed(trace: Trace) -> set[str]:
    return {hop.link for hop in _hops(trace)}


def _followed_twice(trace: Trace) -> set[str]:
    """`fast = fast.next.next`."""
    return {link for event, cursor, link in _hops(trace) if is_field_of(event.value, Field(cursor, link))}


def _stepped(trace: Trace) -> set[str]:
    """The links that the function follows, or along which it drops a first node."""
    dropped = {write.value.name for write in trace.own(trace.advances) if type(write.target) is Field}
    return dropped | _followed(trace)


def _spliced(trace: Trace) -> set[str]:
    """The links that the function rewires."""
    writes = trace.own(trace.writes)
    return {each.target.name for each in writes if type(each.target) is Field and _splices(each, each.target, trace)}


def _splices(write: Event, target: Field, trace: Trace) -> bool:
    node, link, value = target.owner, target.name, write.value
    match node, value:
        case Field(_, name), _ if name == link and (value != NULL or write.origin is trace.function):
            return True  # a.link.link = b
        case _, Field(Field(_, inner), outer) if inner == outer == link:
            return True  # a.link = b.link.link
        case Field(removed, back), _ if value == Field(removed, link):
            return _bypasses(removed, link, back, trace)  # a.back.link = a.link
    if type(value) is Const:
        return False
    if _is_walked_to(write, trace):
        return True
    if value == node:
        # The old last node, which a temporary kept, is linked to the new one.
        return type(node) is Field and node in trace.assigned
    return node != THIS and _changes_hands(write, node, trace)


def _changes_hands(write: Event, node: Term, trace: Trace) -> bool:
    """Whether, after `node.link = other`, whatever held one of the two nodes holds the other."""
    other = write.value
    moves = [(other, node)] if type(node) is Item else [(other, node), (node, other), (node, write.target)]
    return any(
        each.order > write.order and each.value == new and not each.excludes(write)
        for old, new in moves
        for each in trace.assigned.get(old, ())
    )


def _bypasses(node: Term, link: str, back: str, trace: Trace) -> bool:
    """Whether a node's other neighbour is pointed past it too. In a tree, a third link would be set."""
    is_mirrored = Field(node, back) in trace.values(Field(Field(node, link), back))
    relinks = [write for write in trace.writes if type(write.value) is not Const]
    return is_mirrored and _set_on_others(relinks) == {link, back}


def _set_on_others(writes: list[Event]) -> set[str]:
    return {write.target.name for write in writes if type(write.target) is Field and write.target.owner != THIS}


def _is_walked_to(write: Event, trace: Trace) -> bool:
    """Whether the link that is set was followed up to here, as in appending."""
    return any(step.value == write.target and step.order < write.order for step in trace.advances)


def _splices_by_call(trace: Trace) -> bool:
    """The same through the setter of a class that is out of sight: a new node is hung on a cursor, or before one."""
    return any(
        new in trace.values(old) or any(step.target == old for step in trace.advances)
        for write in trace.setter_writes
        for old, new in permutations((write.target, write.value))
        if any(type(value) in (New, Call) for value in trace.with_values(new))
    )


def _unlinks_in_arrays(trace: Trace) -> bool:
    """`after[before[x]] = after[x]` and its mirror, where nodes are numbers."""
    moves = {
        (store.target.owner, neighbour.owner)
        for store in trace.stores
        if type(neighbour := store.target.index) is Item and store.value == Item(store.target.owner, neighbour.index)
    }
    return any(after != before and (before, after) in moves for after, before in moves)


def _wrapped_firsts(trace: Trace) -> list[Term]:
    """`first = Node(value, first)`."""
    return [
        write.target
        for write in trace.own(trace.writes)
        if type(write.target) is Field and type(write.value) in (New, Call, ListOf)
        if mentions(write.value, write.target)
    ]


def _fields_set(trace: Trace) -> set[str]:
    """The fields that the function sets on other objects, or starts a written-out node with: `{next: null}`."""
    names = _set_on_others(trace.writes)
    entries = ((write, each) for write in trace.writes if type(write.value) is ListOf for each in write.value.operands)
    for write, entry in entries:
        match entry:
            case ListOf([Const(str(name)), value]):
                if value in (NULL, write.target) or (type(value) is Field and value in trace.assigned):
                    names.add(name)
    return names


def _is_node(owner: ir.Class) -> bool:
    """Whether a class is a value and a link or two, with no collection of children."""
    return len(owner.fields) <= _MOST_NODE_FIELDS and not any(
        (field.type and field.type.args and field.type.name in roles.COLLECTION_TYPES)
        or any(isinstance(value, ir.Literal) for value, _ in field.assignments)
        for field in owner.fields.values()
    )


def _list_links(file: File) -> set[str]:
    """The links that this file rewires, or steps along and either sets or declares in a small class."""

    def in_file(names: Callable[[Trace], set[str]]) -> set[str]:
        return {name for trace in file.examined for name in names(trace)}

    spliced, stepped, followed = in_file(_spliced), in_file(_stepped), in_file(_followed)
    likely = _popped_links(file)
    # Nothing but a list is walked two links at a time.
    written = in_file(_fields_set) | in_file(_followed_twice)
    if any(map(_splices_by_call, file.examined)):
        written |= followed
        likely |= set(filter(is_getter_name, stepped))
    declared = {name for owner in file.module.classes for name in owner.fields}
    likely |= (stepped & _node_members(file.module)) | ((followed & written) - declared)
    # `a.name.name = b` may set a field that only shares the name of its holder.
    links = (spliced & stepped) | ((spliced | likely) & file.once(_central_links))
    return links - file.once(_tree_links)


def _central_links(file: File) -> set[str]:
    """The links that the file is about. Any program climbs to a parent or unwraps a wrapper now and then."""
    users = Counter(link for trace in file.examined for link in file.about(trace, links_used))
    followed = {link for trace in file.examined for link in _followed(trace)}
    if len(followed) > _MOST_LIST_LINKS:
        return set()
    functions = sum(bool(function.name) for function in file.module.functions)
    return {link for link, count in users.items() if count * _FUNCTIONS_PER_USER >= functions}


def _popped_links(file: File) -> set[str]:
    """`first = first.link`, where the file also has `first = Node(value, first)`."""
    firsts = {first for trace in file.examined for first in _wrapped_firsts(trace)}
    links = (step.value.name for trace in file.examined for step in trace.advances if step.target in firsts)
    return {link for link in links if not is_getter_name(link)}


def _node_members(module: ir.Module) -> set[str]:
    nodes = [owner for owner in module.classes if _is_node(owner)]
    properties = {function.name for function in module.functions if function.is_property and function.owner in nodes}
    return properties.union(*(owner.fields for owner in nodes))


def _tree_links(file: File) -> set[str]:
    """The links of nodes that have two children."""
    links = {link for trace in file.examined for link in _alternative_links(trace) | _rotated_links(trace)}
    if not links:
        return links
    # The way back from a child is a link of the tree too.
    fields = [write.target for trace in file.examined for write in trace.writes if type(write.target) is Field]
    links |= {each.name for each in fields if type(each.owner) is Field and each.owner.name in links}
    trees = [owner for owner in file.module.classes if len(links & owner.fields.keys()) >= 2]
    return links.union(*(owner.fields for owner in trees))


def _rotated_links(trace: Trace) -> set[str]:
    """`node.right = child.left` and `child.left = node`, where `child` was `node.right`."""
    links = set()
    for write in trace.writes:
        match write.target, write.value:
            case Field(node, down), Field(child, up) if child == write.target and down != up:
                if node in trace.values(write.value):
                    links |= {down, up}
    return links


def _alternative_links(trace: Trace) -> set[str]:
    """The links of which one walk follows two with the same cursor."""
    # A walk with a stack goes on from a node that it popped.
    resumed = [
        _Hop(write, write.target, write.value.name)
        for write in trace.writes
        if type(write.value) is Field and type(write.value.owner) is Top
    ]
    return {
        link
        for first, second in combinations([*_hops(trace), *resumed][:_MOST_HOPS], 2)
        if first.cursor == second.cursor and first.link != second.link
        if first.event.outermost is second.event.outermost
        for link in (first.link, second.link)
    }


def _chains(file: File) -> set[ir.Function]:
    """The functions whose lists are a hash map's buckets."""
    users = [trace for trace in file.examined if hash_map(trace, file)]
    owners = {trace.function.owner for trace in users} - {None}
    helpers = {helper.function for trace in users for helper in file.reach(trace)}
    owners |= {each for each in file.module.classes if each.outer in owners}
    return helpers | {function for function in file.module.functions if function.owner in owners}


def _is_bare_walk(trace: Trace, file: File) -> bool:
    """A walk to the end from a given node whose class is out of sight, in a function that does little else."""
    has_other_calls = any(call.name not in roles.PRINT for call in trace.calls if call.callee is not trace.function)
    if has_other_calls or any(loop.outer for loop in trace.loops):
        return False
    return any(
        (Truthy(cursor) in step.conditions or Truthy(step.value) in step.conditions)
        and (not step.loop or mentions_any(step.loop.start_of(cursor), trace.params))
        for step, cursor, link in _hops(trace)
        if not is_getter_name(link) and not any(link in owner.fields for owner in file.module.classes)
    )
