"""Linked lists, hash maps, tries and disjoint sets."""

from itertools import combinations

from bigolens import ir
from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.heaps import is_sift
from bigolens.algorithms.terms import (
    NULL,
    THIS,
    Term,
    elements,
    holder,
    linear,
    mentions,
    mentions_any,
    parts,
    sides,
)

_MOST_NODE_FIELDS = 4
_COLLECTIONS = {"[]", "List", "ArrayList", "list", "vector", "Set", "Map", "Array"}
_HASHES = {"hash", "hashCode"}


def _own(facts: Facts, events: list[Event]) -> list[Event]:
    """Leaves out what a called method does, unless it is a mere accessor."""
    return [event for event in events if event.origin is facts.function or len(event.origin.body) == 1]


def _followed(facts: Facts) -> list[tuple[Event, Term, str]]:
    """Each step along a link, by assignment or recursion, with the cursor and the link's name."""
    steps = [(write, write.target, write.value[2]) for write in facts.advances if write.loop]
    steps += [
        (write, write.target, write.value[2])
        for write in facts.writes
        if write.loop and write.value == ("field", ("field", write.target, write.value[-1]), write.value[-1])
    ]
    for call in facts.recursions:
        receivers = [(THIS, call.target[3])] if len(call.target) > len(call.value) + 2 else []
        pairs = [*receivers, *facts.passed(call)]
        steps += [(call, node, value[2]) for node, value in pairs if value[:2] == ("field", node)]
    return steps


def _tree_links(file: File) -> set[str]:
    """The links of nodes that have two children."""
    links: set[str] = set()
    for facts in file.examined:
        for (first, cursor, name), (second, other, other_name) in combinations(_followed(facts)[:12], 2):
            if cursor == other and name != other_name and first.loop is second.loop:
                links |= {name, other_name}
    for owner in file.module.classes:
        if len(links & owner.fields.keys()) >= 2:
            links |= owner.fields.keys()
    return links


def _spliced(facts: Facts) -> set[str]:
    """The links that the function rewires: `a.link = b.link.link`, or a node put before or after another."""
    found = set()
    for write in _own(facts, facts.writes):
        match write.target, write.value:
            case ("field", ("field", _, name), same), _ if name == same:
                found.add(name)
            case ("field", _, name), ("field", ("field", _, inner), same) if name == same == inner:
                found.add(name)
            case ("field", node, name), value if node not in (THIS, value) and value[0] != "const":
                # Whatever held one of the two nodes then holds the other.
                later = [other for other in facts.writes if other.order > write.order]
                pushes = any(other.target == value and other.value == node for other in later) and not any(
                    other.value == value
                    for other in facts.writes
                    if other.target[0] == "field" and other.target[1] == THIS
                )
                appends = any(other.target == node and other.value in (value, write.target) for other in later)
                if pushes or appends:
                    found.add(name)
    return found


def _stepped(facts: Facts) -> set[str]:
    """The links that the function follows, or along which it drops a first node."""
    dropped = {write.value[2] for write in _own(facts, facts.advances) if write.target[0] == "field"}
    return dropped | {name for _, _, name in _followed(facts)}


def _splices_by_call(facts: Facts) -> bool:
    """The same through the setter of a class that is out of sight: `node.setLink(first); first = node`."""
    return any(
        (call.value[1] in facts.values(call.target[3]) or call.target[3] in facts.values(call.value[1]))
        and any(value[0] == "new" for node in call.target[3:] for value in facts.values(node))
        for call in facts.calls
        if not call.callee and len(call.target) == 5 and len(call.value) == 2
    )


def _is_node(owner: ir.Class) -> bool:
    """Whether a class is a value and a link or two, with no collection of children."""
    return len(owner.fields) <= _MOST_NODE_FIELDS and not any(
        (field.type and field.type.args and field.type.name in _COLLECTIONS)
        or any(isinstance(value, ir.Literal) for value, _ in field.assignments)
        for field in owner.fields.values()
    )


def _list_links(file: File) -> set[str]:
    """The links that this file rewires, or follows and either sets or declares in a small class."""
    links = {name for facts in file.examined for name in _spliced(facts)}
    stepped = {name for facts in file.examined for name in _stepped(facts)}
    if not links and not stepped:
        return links
    followed = {name for facts in file.examined for _, _, name in _followed(facts)}
    written = {
        write.target[2]
        for facts in file.examined
        for write in facts.writes
        if write.target[0] == "field" and write.target[1] != THIS
    }
    written |= {
        part[1][1]
        for facts in file.examined
        for write in facts.writes
        for part in write.value[1:]
        if write.value[0] == "list"
        and part[0] == "list"
        and len(part) == 3
        and part[1][0] == "const"
        and part[2] in (NULL, write.target)
    }
    if any(map(_splices_by_call, file.examined)):
        written |= followed
    of_nodes = {name for owner in file.module.classes if _is_node(owner) for name in owner.fields}
    of_others = {name for owner in file.module.classes for name in owner.fields} - of_nodes
    links |= (stepped & of_nodes) | ((followed & written) - of_others)
    return links - file.once(_tree_links)


def _wraps_first(facts: Facts) -> bool:
    """`first = Node(value, first)`."""
    return any(
        write.target[0] == "field"
        and write.value[0] in ("new", "call", "list")
        and any(write.target in (each, each[-1]) for each in write.value[1:] if type(each) is tuple)
        for write in _own(facts, facts.writes)
    )


def _chains(file: File) -> set[ir.Function]:
    """The functions whose lists are a hash map's buckets."""
    users = [facts for facts in file.examined if hash_map(facts, file)]
    owners = {facts.function.owner for facts in users} - {None}
    helpers = {helper.function for facts in users for helper in file.reach(facts)}
    return helpers | {function for function in file.module.functions if function.owner in owners}


def linked_list(facts: Facts, file: File) -> bool:
    used = _spliced(facts) | _stepped(facts)
    if not used:
        return _wraps_first(facts) and any(
            other.function.owner is facts.function.owner and _stepped(other) and linked_list(other, file)
            for other in file.examined
        )
    if _finds_root(facts, file) or facts.function in file.once(_chains):
        return False
    if used & file.once(_list_links):
        return True
    # A bare walk from a given node, whose class is out of sight.
    is_declared = any(name in owner.fields for name in used for owner in file.module.classes)
    return not (
        is_declared
        or any(call.target[1] not in PRINTS for call in facts.calls if call not in facts.recursions)
        or used & file.once(_tree_links)
    ) and any(
        {("true", cursor), ("true", step.value)} & set(step.conditions)
        and (not step.loop or mentions_any(step.loop.starts.get(cursor, cursor), facts.params))
        for step, cursor, _ in _followed(facts)
    )


def _is_slot(index: Term, facts: Facts, file: File, depth: int = 0) -> bool:
    """Whether a position is a key's hash, reduced to the size of the table."""
    if index[0] in ("%", "&") and index[1][0] != "const":
        is_hashed = any(part[0] in ("call", "field") and _HASHES & set(part[1:3]) for part in parts(index))
        if index[0] == "&":
            return is_hashed or (any(linear(side)[0] == -1 for side in index[1:]) and mentions_any(index, facts.params))
        is_ring = any(each[:2] == ("field", THIS) for each in linear(index[1])[1])
        return is_hashed or (
            not is_ring and (mentions_any(index[1], facts.derived(facts.params)) or bool(depth and facts.loops))
        )
    if index[::2] == ("field", "hashCode"):
        return index[1] in facts.params
    if depth > 2:
        return False
    if index[0] == "call" and not isinstance(index[1], str):
        helper = file.facts(index[1])
        return any(_is_slot(way.value, helper, file, depth + 1) for way in helper.results)
    inner = (
        facts.values(index)
        if index[0] == "var"
        else [each for each in index[1:] if type(each) is tuple]
        if index[0] in ("+", "either") or index[:2] == ("call", "abs")
        else []
    )
    return any(_is_slot(each, facts, file, depth + 1) for each in inner)


def _slots(facts: Facts, file: File) -> list[Term]:
    """The subscripts of a lasting table by a hash, the position being worked out here or handed to a helper."""
    if not facts.params:
        return []
    slots = [
        part
        for part in facts.subscripts
        if (holder(part[1]) or part[1])[0] == "var"
        and (holder(part[1]) or part[1]) not in facts.assigned
        and _is_slot(part[2], facts, file)
    ]
    for call in facts.calls:
        if call.callee and call.callee.owner is facts.function.owner:
            given = [
                position
                for position, argument in enumerate(call.value[1:])
                if argument[0] in ("%", "&", "call") and _is_slot(argument, facts, file)
            ]
            helper = file.facts(call.callee) if given else facts
            slots += [
                part
                for part in helper.subscripts
                for position in given
                if part[2] in helper.params[position : position + 1]
            ]
    return slots


def _base(place: Term, facts: Facts) -> list[Term]:
    """A place, what holds it, and what those were first set to."""
    found = [place]
    while owner := holder(found[-1]):
        found.append(owner)
    return found + facts.values(found[-1])


def _hash_tables(file: File) -> set[Term]:
    """The tables into whose slots something made from a parameter is put."""
    tables = set()
    for facts in file.examined:
        for slot in _slots(facts, file):
            given = facts.derived(facts.params)
            kept = [
                (event.target, event.value)
                for event in (*facts.writes, *facts.puts)
                if event.target[0] != "var" or event.end
            ]
            kept += [
                (call.target[3], call.value)
                for call in facts.calls
                if call.callee or len(call.target) > 4
                if len(call.target) > 3
            ]
            if slot not in facts.subscripts or any(
                slot in _base(place, facts)
                and (mentions_any(value, given) or value in facts.assigned)
                and not (value[0] == "+" and mentions(value, place))
                and value != ("list", slot)
                for place, value in kept
            ):
                if slot[1] not in facts.params or not any(loop.counters for loop in facts.loops):
                    tables.add(slot[1])
    return tables


def hash_map(facts: Facts, file: File) -> bool:
    slots = _slots(facts, file)
    return bool(slots) and any(slot[1] in file.once(_hash_tables) for slot in slots)


def is_hash_function(facts: Facts) -> bool:
    returned = [value for way in facts.results for value in (way.value, *facts.values(way.value))]
    return not facts.stores and any(
        value[0] == "%" and value[1][0] != "const" and value[2][0] != "list" for value in returned
    )


def _descends_by_symbol(loop: Loop, facts: Facts) -> bool:
    for write in loop.writes:
        cursor = write.target
        if cursor[0] != "var" or write.loop is not loop:
            continue
        children = [write.value, *loop.values(write.value)]
        for child in children:
            if child[0] != "at" or mentions(child[2], cursor) or not loop.varies(child[2]):
                continue
            grows = any(store.target == child for store in loop.stores)
            is_path = any(
                part[:2] == ("call", "split")
                for over in (loop.over or NULL, *facts.values(loop.over or NULL))
                for part in parts(over)
            )
            if child[1][:2] == ("field", cursor) and not is_path:
                return True
            if grows and not is_path and (child[1] == cursor or child[1][::2] == ("at", cursor)) and elements(child[2]):
                return True
    return False


def trie(facts: Facts, _: File) -> bool:
    if any(_descends_by_symbol(loop, facts) for loop in facts.loops):
        return True
    for call in facts.recursions:
        for node, child in facts.passed(call):
            if child[0] == "at" and child[1][:2] == ("field", node) and not call.loop:
                if any(part[1] in facts.params for part in elements(child[2])):
                    return True
    return False


def _parent_step(item: Term, parent: Term) -> bool:
    return (parent[0] == "at" and parent[2] == item) or (
        parent[0] == "field" and (parent[1] == item or parent[1][::2] == ("at", item))
    )


def _climbs(facts: Facts) -> list[tuple[Term, bool]]:
    """Each `parent[x]` that is followed until it ends, and whether the end is an item that is its own parent."""
    found = []
    for body, updates in facts.updates:
        for item, value in updates:
            if value[0] not in ("at", "field") or not (
                parents := [part for part in parts(value) if _parent_step(item, part)]
            ):
                continue
            parent = parents[-1]
            stops = [test.target for test in body.tests if parent in test.target]
            if any(item in atom and atom[0] in ("==", "!=") for atom in stops):
                found.append((parent, True))
            elif parent[0] == "at" and any(
                other in (("const", -1), ("const", 0)) for atom in stops for _, other in sides(atom)
            ):
                found.append((parent, False))
    return found


def _finds_root(facts: Facts, file: File) -> bool:
    return any(
        is_own or _compresses(facts, parent) or facts.function in file.once(_joined)
        for parent, is_own in _climbs(facts)
    )


def _compresses(facts: Facts, parent: Term) -> bool:
    return any(
        store.target == parent and store.value in [call.target for call in facts.recursions] for store in facts.stores
    )


def _roots_joined(facts: Facts, file: File) -> list[Facts]:
    """The finds from which one root is made the parent of another."""
    finds = {
        call.target: file.facts(call.callee)
        for call in facts.calls
        if call.callee and call.callee is not facts.function
    }
    finds = {term: helper for term, helper in finds.items() if helper.bodies and _climbs(helper)}
    if not finds:
        return []
    roots = facts.derived(list(finds))
    joins = any(
        write.target[0] != "var" and mentions_any(write.target, roots) and write.value in roots and holder(write.target)
        for write in _own(facts, facts.writes)
    )
    return list(finds.values()) if joins else []


def _joined(file: File) -> set[object]:
    return {find.function for facts in file.examined for find in _roots_joined(facts, file)}


def union_find(facts: Facts, file: File) -> bool:
    return _finds_root(facts, file) or bool(_roots_joined(facts, file))


def is_structure_part(facts: Facts) -> bool:
    """Whether a function looks like the working part of a list, a hash map, a heap or disjoint sets."""
    return bool(
        is_hash_function(facts)
        or _spliced(facts)
        or _stepped(facts)
        or (facts.bodies and (_climbs(facts) or is_sift(facts)))
    )
