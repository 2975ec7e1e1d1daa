"""Tries: one child is followed for each symbol of a key."""

from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import NULL, Term, elements, indices, is_call, mentions, parts


def trie(facts: Facts, _: File) -> bool:
    return any(_descends_by_symbol(loop, facts) for loop in facts.loops) or any(
        _is_child(child, node) and any(part[1] in facts.params for part in elements(child[2]))
        for call in facts.recursions
        if not call.loop
        for node, child in facts.passed(call)
    )


def _is_child(child: Term, node: Term) -> bool:
    """Whether it is `node.children[key]`, or `nodes[node].children[key]`."""
    return child[0] == "at" and child[1][0] == "field" and node in (child[1][1], *indices(child[1][1]))


def _descends_by_symbol(loop: Loop, facts: Facts) -> bool:
    for write in loop.writes:
        node = write.target
        for child in _places(write, loop) if node[0] == "var" and write.loop is loop else ():
            if mentions(child[2], node) or not loop.varies(child[2]):
                continue
            if _is_child(child, node):
                is_grown = any(value[0] != "list" for value in loop.values(child))
                return is_grown or not _is_dotted_path(loop.over or NULL, facts)
            # Without a class for its nodes, only adding children tells a trie from any other nested data.
            is_nested = child[1] == node or child[1][::2] == ("at", node)
            if (
                is_nested
                and elements(child[2])
                and (child in loop.assigned or _marks_each_key(node, loop) or _asks_for_end(node, loop))
            ):
                return not _is_dotted_path(loop.over or NULL, facts)
    return False


def _places(write: Event, loop: Loop) -> list[Term]:
    """The subscripts that a value is read from, through a temporary, a default or an owning pointer, or stored at."""
    values = [write.value, *loop.values(write.value)]
    values += [each[1] for each in values if each[0] in ("or", "end")]
    values += [store.target for store in loop.stores if store.value == write.value and store.order < write.order]
    return [each for each in values if each[0] == "at"]


def _asks_for_end(node: Term, symbols: Loop) -> bool:
    """Whether each map on the way is asked for the next symbol, and for a fixed key that ends a word."""
    asked = [test.target for test in symbols.tests if test.target[0] in ("in", "out")]
    return {"at", "const"} <= {key[0] for _, key, container in asked if mentions(container, node)}


def _marks_each_key(node: Term, symbols: Loop) -> bool:
    """Whether a loop over keys follows each through maps that grow by themselves, and marks where it ends."""
    keys = symbols.outer
    return (
        keys is not None
        and (symbols.over or NULL)[:2] == ("at", keys.over)
        and any(store.target[1] == node and store.target[2][0] == "const" for store in keys.stores)
    )


def _is_dotted_path(keys: Term, facts: Facts) -> bool:
    return any(is_call(part, "split") for value in (keys, *facts.values(keys)) for part in parts(value))
