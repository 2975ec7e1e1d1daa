"""Linked lists, hash maps, tries and disjoint sets."""

from itertools import combinations

from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import THIS, Term, elements, holder, linear, mentions, mentions_any, parts, sides

_MOST_NODE_FIELDS = 5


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


def _relinked(facts: Facts) -> set[str]:
    """The links that the function splices: `a.link = b.link`, or a node put before or after another."""
    found = set()
    writes = _own(facts, facts.writes)
    for write in writes:
        match write.target, write.value:
            case ("field", ("field", _, name), same), _ if name == same:
                found.add(name)
            case ("field", _, name), ("field", ("field", _, inner), same) if name == same == inner:
                found.add(name)
            case ("field", node, name), value if node != THIS and value[0] != "const":
                # The old holder of either end moves to the other: a push, an append or a reversal.
                pushes = node in facts.values(value) and value[0] in ("var", "field")
                appends = node != value and (value in facts.values(node) or write.target in facts.values(node))
                between = value[0] == "field" and value[2] == name and node in facts.values(value)
                if pushes or appends or between:
                    found.add(name)
            case ("field", owner, _), ("field", old, name) if owner == THIS and old == write.target:
                found.add(name)
    return found


def _list_links(file: File) -> set[str]:
    """The links that this file splices, or both follows and sets."""
    links = {name for facts in file.examined for name in _relinked(facts)}
    followed = {name for facts in file.examined for _, _, name in _followed(facts)}
    if followed:
        links |= followed & {
            write.target[2]
            for facts in file.examined
            for write in facts.writes
            if write.target[0] == "field" and write.target[1] != THIS
        }
        for owner in file.module.classes:
            if len(owner.fields) <= _MOST_NODE_FIELDS:
                links |= followed & owner.fields.keys()
    return links - file.once(_tree_links) if links else links


def linked_list(facts: Facts, file: File) -> bool:
    used = _relinked(facts) | {name for _, _, name in _followed(facts)}
    if not used:
        return False
    if used & file.once(_list_links):
        return not _finds_root(facts, file)
    # A bare walk over nodes that are defined elsewhere.
    return (
        not facts.calls
        and len(facts.function.params) > 0
        and not used & file.once(_tree_links)
        and any(
            ("true", cursor) in step.conditions or ("true", step.value) in step.conditions
            for step, cursor, _ in _followed(facts)
        )
        and not any(name in owner.fields for name in used for owner in file.module.classes)
    )


def _is_slot(index: Term, facts: Facts, file: File, depth: int = 0) -> bool:
    """Whether a position is a key's hash, reduced to the size of the table."""
    if index[0] in ("%", "&"):
        hashed = index[1] if index[0] == "%" else index
        is_ring = hashed[0] in ("+", "field") and any(each[:2] == ("field", THIS) for each in linear(hashed)[1])
        is_hash = any(part[0] == "call" or (part[0] == "field" and part[2] == "hashCode") for part in parts(hashed))
        if index[0] == "&" and not is_hash:
            return False
        return (
            is_hash
            or (not is_ring and mentions_any(hashed, facts.derived(facts.params)))
            or (depth > 0 and not is_ring and bool(facts.loops))
        )
    if depth > 2:
        return False
    if index[0] == "var":
        return any(_is_slot(value, facts, file, depth + 1) for value in facts.values(index))
    if index[0] == "call" and not isinstance(index[1], str):
        helper = file.facts(index[1])
        return any(_is_slot(way.value, helper, file, depth + 1) for way in helper.results)
    inner = (
        index[3:]
        if index[:2] == ("call", "abs")
        else index[1:]
        if index[0] == "either"
        else linear(index)[1]
        if index[0] == "+"
        else ()
    )
    return any(_is_slot(each, facts, file, depth + 1) for each in inner)


def _slots(facts: Facts, file: File) -> list[Term]:
    """The subscripts of a lasting table by a hash."""
    return [
        part
        for part in facts.subscripts
        if part[1][0] in ("field", "var")
        and not (part[1][0] == "var" and part[1] in facts.assigned and facts.function.name)
        if _is_slot(part[2], facts, file)
    ]


def _hash_tables(file: File) -> set[Term]:
    """The tables into whose slots a key, or something made from a parameter, is put."""
    tables = set()
    for facts in file.examined:
        if slots := _slots(facts, file):
            given = facts.derived(facts.params)
            places = facts.derived(slots)
            for event in (*facts.writes, *facts.puts, *facts.calls):
                is_kept = event.target[0] != "var" or event in facts.puts
                if (
                    is_kept
                    and mentions_any(event.target, places)
                    and mentions_any(event.value, given)
                    and not mentions(event.value, event.target)
                ):
                    tables |= {
                        slot[1]
                        for slot in slots
                        if slot[1] not in facts.params or len(facts.params) <= 3 and not facts.loops
                    }
    return tables


def hash_map(facts: Facts, file: File) -> bool:
    slots = _slots(facts, file)
    return bool(slots) and any(slot[1] in file.once(_hash_tables) for slot in slots)


def is_hash_function(facts: Facts) -> bool:
    return not facts.stores and any(
        way.value[0] == "%" or any(value[0] == "%" for value in facts.values(way.value)) for way in facts.results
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
            is_path = loop.over is not None and loop.over[:2] in (("call", "split"), ("slice", ("call", "split")))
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
            parents = [part for part in parts(value) if _parent_step(item, part)]
            if not parents or value[0] not in ("at", "field"):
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
