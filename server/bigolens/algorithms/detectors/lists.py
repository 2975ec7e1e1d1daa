"""Linked lists. A link is a field that the file follows or rewires, and that is no branch of a tree."""

from itertools import combinations, permutations

from bigolens import ir
from bigolens.algorithms.detectors.disjoint_sets import union_find
from bigolens.algorithms.detectors.hashing import hash_map
from bigolens.algorithms.detectors.heaps import melds
from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    THIS,
    Term,
    mentions,
    mentions_any,
)

_MOST_NODE_FIELDS = 4
_MOST_STEPS = 12
_COLLECTIONS = {"[]", "List", "ArrayList", "list", "vector", "Set", "Map", "Array"}


def linked_list(facts: Facts, file: File) -> bool:
    used = file.about(facts, links_used)
    if not used:
        return _unlinks_in_arrays(facts) or (
            bool(_wrapped_firsts(facts))
            and any(
                other.function.owner is facts.function.owner
                and file.about(other, links_used)
                and linked_list(other, file)
                for other in file.examined
            )
        )
    is_list = used & file.once(_list_links) or (not used & file.once(_tree_links) and _is_bare_walk(facts, file))
    return bool(is_list) and not (union_find(facts, file) or melds(facts)) and facts.function not in file.once(_chains)


def links_used(facts: Facts, _: File) -> set[str]:
    return _spliced(facts) | _stepped(facts)


def _followed(facts: Facts) -> list[tuple[Event, Term, str]]:
    """Each step along a link, by a loop or by recursion, with the cursor and the link's name."""
    moves = [(write, write.target, write.value) for write in facts.writes if write.loop]
    moves += [(call, *pair) for call in facts.recursions for pair in facts.passed(call)]
    return [
        (event, cursor, value[2])
        for event, cursor, value in moves
        if value[0] == "field" and cursor[0] != "at" and value[1] in (cursor, ("field", cursor, value[2]))
        if cursor != THIS or _may_hold_own_class(facts.function.owner, value[2])
    ]


def _may_hold_own_class(owner: ir.Class | None, name: str) -> bool:
    """A method that calls its namesake on a field of another type delegates."""
    declared = owner.fields[name].type if owner and name in owner.fields else None
    return not owner or not declared or owner.name in (declared.name, *(each.name for each in declared.args))


def _stepped(facts: Facts) -> set[str]:
    """The links that the function follows, or along which it drops a first node."""
    dropped = {write.value[2] for write in facts.own(facts.advances) if write.target[0] == "field"}
    return dropped | {name for _, _, name in _followed(facts)}


def _spliced(facts: Facts) -> set[str]:
    """The links that the function rewires: `a.link = b.link.link`, or a node put before or after another."""
    found = set()
    for write in facts.own(facts.writes):
        match write.target, write.value:
            case ("field", ("field", _, name), same), value if name == same and (
                value != NULL or write.origin is facts.function
            ):
                found.add(name)
            case ("field", _, name), ("field", ("field", _, inner), same) if name == same == inner:
                found.add(name)
            case ("field", ("field", node, back), name), ("field", other, same) if (node, name) == (other, same):
                if _bypasses(node, name, back, facts):
                    found.add(name)
            case ("field", _, name), value if value[0] != "const" and _is_walked_to(write, facts):
                found.add(name)
            case ("field", ("field", _, _) as end, name), value if value == end and end in facts.assigned:
                # The old last node, which a temporary kept, is linked to the new one.
                found.add(name)
            case ("field", node, name), value if node not in (THIS, value) and value[0] != "const":
                # Whatever held one of the two nodes then holds the other.
                moves = [(value, node), *([] if node[0] == "at" else [(node, value), (node, write.target)])]
                if any(
                    each.order > write.order and each.value == new and not each.excludes(write)
                    for old, new in moves
                    for each in facts.assigned.get(old, ())
                ):
                    found.add(name)
    return found


def _bypasses(node: Term, link: str, back: str, facts: Facts) -> bool:
    """Whether a node's other neighbour is pointed past it too. In a tree, a third link would be set."""
    fields = [write for write in facts.writes if write.target[0] == "field" and write.target[1] != THIS]
    is_mirrored = ("field", node, back) in facts.values(("field", ("field", node, link), back))
    return is_mirrored and {write.target[2] for write in fields if write.value[0] != "const"} == {link, back}


def _is_walked_to(write: Event, facts: Facts) -> bool:
    """Whether the link that is set was followed up to here, as in appending."""
    return any(step.value == write.target and step.order < write.order for step in facts.advances)


def _splices_by_call(facts: Facts) -> bool:
    """The same through the setter of a class that is out of sight: a new node is hung on a cursor, or before one."""
    for call in facts.calls:
        if call.is_unseen_effect and call.receiver and len(call.arguments) == 1:
            for old, new in permutations((call.receiver, call.arguments[0])):
                is_new = any(value[0] in ("new", "call") for value in (new, *facts.values(new)))
                if is_new and (new in facts.values(old) or old in (step.target for step in facts.advances)):
                    return True
    return False


def _unlinks_in_arrays(facts: Facts) -> bool:
    """`after[before[x]] = after[x]` and its mirror, where nodes are numbers."""
    moves = {
        (store.target[1], store.target[2][1])
        for store in facts.stores
        if store.target[2][0] == "at" and store.value == ("at", store.target[1], store.target[2][2])
    }
    return any(after != before and (before, after) in moves for after, before in moves)


def _wrapped_firsts(facts: Facts) -> list[Term]:
    """`first = Node(value, first)`."""
    return [
        write.target
        for write in facts.own(facts.writes)
        if write.target[0] == "field"
        and write.value[0] in ("new", "call", "list")
        and mentions(write.value, write.target)
    ]


def _fields_set(facts: Facts) -> set[str]:
    """The fields that the function sets on other objects, or starts a written-out node with."""
    names = {write.target[2] for write in facts.writes if write.target[0] == "field" and write.target[1] != THIS}
    for write in facts.writes:
        for item in write.value[1:] if write.value[0] == "list" else ():
            match item:
                case ("list", ("const", name), value) if value in (NULL, write.target) or (
                    value[0] == "field" and value in facts.assigned
                ):
                    names.add(name)
    return names


def _is_node(owner: ir.Class) -> bool:
    """Whether a class is a value and a link or two, with no collection of children."""
    return len(owner.fields) <= _MOST_NODE_FIELDS and not any(
        (field.type and field.type.args and field.type.name in _COLLECTIONS)
        or any(isinstance(value, ir.Literal) for value, _ in field.assignments)
        for field in owner.fields.values()
    )


def _list_links(file: File) -> set[str]:
    """The links that this file rewires, or steps along and either sets or declares in a small class."""
    spliced, stepped, written = (
        {name for facts in file.examined for name in names(facts)} for names in (_spliced, _stepped, _fields_set)
    )
    followed = {name for facts in file.examined for _, _, name in _followed(facts)}
    # Nothing but a list is walked two links at a time.
    written |= {
        name
        for facts in file.examined
        for step, cursor, name in _followed(facts)
        if step.value[:2] == ("field", ("field", cursor, name))
    }
    if any(map(_splices_by_call, file.examined)):
        written |= followed
        spliced |= {name for name in stepped if name.endswith("()")}
    firsts = {first for facts in file.examined for first in _wrapped_firsts(facts)}
    spliced |= {
        step.value[2]
        for facts in file.examined
        for step in facts.advances
        if step.target in firsts and not step.value[2].endswith("()")
    }
    nodes = [owner for owner in file.module.classes if _is_node(owner)]
    of_nodes = {name for owner in nodes for name in owner.fields}
    of_nodes |= {
        function.name for function in file.module.functions if function.is_property and function.owner in nodes
    }
    declared = {name for owner in file.module.classes for name in owner.fields}
    return (spliced | (stepped & of_nodes) | ((followed & written) - declared)) - file.once(_tree_links)


def _tree_links(file: File) -> set[str]:
    """The links of nodes that have two children."""
    links: set[str] = set()
    for facts in file.examined:
        # A walk with a stack goes on from a node that it popped.
        resumed = [
            (each, each.target, each.value[2])
            for each in facts.writes
            if each.value[0] == "field" and each.value[1][0] == "end"
        ]
        steps = [*_followed(facts), *resumed][:_MOST_STEPS]
        for (first, cursor, name), (second, other, other_name) in combinations(steps, 2):
            if cursor == other and name != other_name and first.loops[-1:] == second.loops[-1:]:
                links |= {name, other_name}
    # The way back from a child is a link of the tree too.
    links |= {
        write.target[2]
        for facts in (file.examined if links else ())
        for write in facts.writes
        if write.target[0] == "field" and write.target[1][0] == "field" and write.target[1][2] in links
    }
    trees = [owner for owner in file.module.classes if len(links & owner.fields.keys()) >= 2]
    return links.union(*(owner.fields for owner in trees))


def _chains(file: File) -> set[ir.Function]:
    """The functions whose lists are a hash map's buckets."""
    users = [facts for facts in file.examined if hash_map(facts, file)]
    owners = {facts.function.owner for facts in users} - {None}
    helpers = {helper.function for facts in users for helper in file.reach(facts)}
    owners |= {each for each in file.module.classes if each.outer in owners}
    return helpers | {function for function in file.module.functions if function.owner in owners}


def _is_bare_walk(facts: Facts, file: File) -> bool:
    """A walk to the end from a given node whose class is out of sight, in a function that does little else."""
    has_other_calls = any(call.name not in PRINTS for call in facts.calls if call.callee is not facts.function)
    if has_other_calls or any(loop.outer for loop in facts.loops):
        return False
    return any(
        {("true", cursor), ("true", step.value)} & set(step.conditions)
        and (not step.loop or mentions_any(step.loop.starts.get(cursor, cursor), facts.params))
        for step, cursor, name in _followed(facts)
        if not name.endswith("()") and not any(name in owner.fields for owner in file.module.classes)
    )
