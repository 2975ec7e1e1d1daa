"""Tries: one child is followed for each symbol of a key."""

from bigolens.algorithms.facts import Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import NULL, Term, elements, is_call, mentions, parts


def trie(facts: Facts, _: File) -> bool:
    return any(_descends_by_symbol(loop, facts) for loop in facts.loops) or any(
        _is_child(child, node) and any(part[1] in facts.params for part in elements(child[2]))
        for call in facts.recursions
        if not call.loop
        for node, child in facts.passed(call)
    )


def _is_child(child: Term, node: Term) -> bool:
    return bool(child[0] == "at" and child[1][:2] == ("field", node))


def _descends_by_symbol(loop: Loop, facts: Facts) -> bool:
    for write in loop.writes:
        node = write.target
        for child in (write.value, *loop.values(write.value)) if node[0] == "var" and write.loop is loop else ():
            if child[0] != "at" or mentions(child[2], node) or not loop.varies(child[2]):
                continue
            # Without a class for its nodes, only adding children tells a trie from any other nested data.
            is_nested = child[1] == node or child[1][::2] == ("at", node)
            if _is_child(child, node) or (is_nested and child in loop.assigned and elements(child[2])):
                return not _is_dotted_path(loop.over or NULL, facts)
    return False


def _is_dotted_path(keys: Term, facts: Facts) -> bool:
    return any(is_call(part, "split") for value in (keys, *facts.values(keys)) for part in parts(value))
