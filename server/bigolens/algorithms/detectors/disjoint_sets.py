"""Union-find: a climb to the root, and one root made the parent of another."""

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ZERO,
    Term,
    holder,
    mentions,
    mentions_any,
    parts,
    sides,
)


def union_find(facts: Facts, file: File) -> bool:
    for parent, ends_at_itself in climbs(facts):
        # A climb that ends at a marker may only trace a path back, unless it compresses or its roots are joined.
        compresses = parent[0] == "at" and any(call.target in facts.values(parent) for call in facts.recursions)
        if ends_at_itself or compresses or facts.function in file.once(_joined_finds):
            return True
    return any(map(_relabels, facts.stores)) or bool(file.about(facts, _finds_joined_by))


def climbs(facts: Facts) -> list[tuple[Term, bool]]:
    """Each `parent[x]` that is followed until it ends, and whether the end is an item that is its own parent."""
    found = []
    for body, updates in facts.updates:
        for item, value in updates:
            parent = next((part for part in parts(value) if _is_parent(part, item)), None) if holder(value) else None
            stops = [test.target for test in body.tests if parent in test.target] if parent else []
            if parent and any(item in atom and atom[0] in ("==", "!=") for atom in stops):
                # A chain of objects that may also end in nothing, as an error's causes do, only guards against a loop.
                found.append((parent, parent[0] != "field" or all(len(atom) > 2 for atom in stops)))
            elif parent and any(_is_marker_test(test.target, parent) for test in body.tests):
                found.append((parent, False))
    return found


def _is_marker_test(atom: Term, parent: Term) -> bool:
    """Whether a test asks if an item has a parent at all."""
    if atom[0] in ("in", "out"):
        return parent == ("at", atom[2], atom[1])
    return parent in atom and (len(atom) == 2 or ZERO in atom or ("const", -1) in atom)


def _relabels(store: Event) -> bool:
    """Quick-find: every item with the label of one gets the label of another."""
    labels = store.target[1]
    return (
        store.loop is not None
        and store.target[2] in store.loop.counters
        and store.value[:2] == ("at", labels)
        and not mentions(store.value, store.target[2])
        and any(
            mine == store.target and other[:2] == ("at", labels) and not mentions(other, store.target[2])
            for atom in store.guards
            if atom[0] == "=="
            for mine, other in sides(atom)
        )
    )


def _is_parent(parent: Term, item: Term) -> bool:
    entry = parent[1] if parent[0] == "field" else parent
    return entry[::2] == ("at", item) or (parent[0] == "field" and entry == item)


def _finds_joined_by(facts: Facts, file: File) -> list[ir.Function]:
    finds = {
        call.target: call.callee
        for call in facts.calls
        if call.callee and call.callee is not facts.function and facts.writes and climbs(file.facts(call.callee))
    }
    roots = facts.derived(list(finds)) if finds else []
    joins = any(
        write.value in roots and holder(write.target) and mentions_any(write.target, roots)
        for write in facts.own(facts.writes)
    )
    return list(finds.values()) if joins else []


def _joined_finds(file: File) -> set[ir.Function]:
    return {find for facts in file.examined for find in _finds_joined_by(facts, file)}
