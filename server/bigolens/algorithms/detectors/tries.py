"""Tries: one child is followed for each symbol of a key."""

from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import elements, indices, is_call, is_item_at, is_item_of, mentions, parts
from bigolens.algorithms.events.terms import NULL, Const, Field, In, Item, ListOf, NotIn, Or, Term, Top, Var
from bigolens.algorithms.events.trace import Event, Loop, Trace
from bigolens.facts import roles


def trie(trace: Trace, _: File) -> bool:
    """`for symbol in key: node = node.children[symbol]`, or the same by recursion."""
    return any(_descends_by_symbol(loop, trace) for loop in trace.loops) or any(
        _is_child(child, node) and any(item.owner in trace.params for item in elements(child.index))
        for call in trace.recursions
        if not call.loop
        for node, child in trace.passed(call)
        if type(child) is Item
    )


def _is_child(child: Item, node: Term) -> bool:
    """Whether it is `node.children[key]`, or `nodes[node].children[key]`."""
    children = child.owner
    return type(children) is Field and node in (children.owner, *indices(children.owner))


def _descends_by_symbol(loop: Loop, trace: Trace) -> bool:
    descents = (
        (write.target, child)
        for write in loop.direct(loop.writes)
        if type(write.target) is Var
        for child in _places(write, loop)
        if not mentions(child.index, write.target) and loop.varies(child.index)
    )
    for node, child in descents:
        if _is_child(child, node):
            is_grown = any(type(value) is not ListOf for value in loop.values(child))
            return is_grown or not _follows_dotted_path(loop, trace)
        if _is_nested_map(child, node, loop):
            return not _follows_dotted_path(loop, trace)
    return False


def _places(write: Event, loop: Loop) -> list[Item]:
    """The subscripts that a value is read from, through a temporary, a default or an owning pointer, or stored at."""
    values = loop.with_values(write.value)
    values += [each.operands[0] for each in values if type(each) in (Or, Top)]
    values += [store.target for store in loop.stores if store.value == write.value and store.order < write.order]
    return [each for each in values if type(each) is Item]


def _is_nested_map(child: Item, node: Term, symbols: Loop) -> bool:
    """Without a class for its nodes, only adding children or marking ends tells a trie from any other nested data."""
    is_inside = child.owner == node or is_item_at(child.owner, node)
    return bool(is_inside and elements(child.index)) and (
        child in symbols.assigned or _marks_each_key(node, symbols) or _asks_for_end(node, symbols)
    )


def _asks_for_end(node: Term, symbols: Loop) -> bool:
    """Whether each map on the way is asked for the next symbol, and for a fixed key that ends a word."""
    keys = [atom.left for atom in symbols.tested if isinstance(atom, In | NotIn) and mentions(atom.right, node)]
    return {Item, Const} <= set(map(type, keys))


def _marks_each_key(node: Term, symbols: Loop) -> bool:
    """Whether a loop over keys follows each through maps that grow by themselves, and marks where it ends."""
    keys = symbols.outer
    return (
        keys is not None
        and is_item_of(symbols.over or NULL, keys.over)
        and any(store.target.owner == node and type(store.target.index) is Const for store in keys.stores)
    )


def _follows_dotted_path(loop: Loop, trace: Trace) -> bool:
    return any(is_call(part, roles.SPLIT) for keys in trace.with_values(loop.over or NULL) for part in parts(keys))
