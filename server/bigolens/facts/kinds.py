"""The kind of collection that the use of a value without a type points to."""

from collections.abc import Iterator

from bigolens import ir
from bigolens.facts.syntax import last_name, method_call
from bigolens.library import Library

_SET_OPERATORS = ("|", "&", "^")


def handle_of(node: ir.Node) -> str:
    """`name` for a variable, `.name` for a field of any object, and `[]` after either for its rows."""
    if type(node) is ir.Index:
        owner = handle_of(node.owner)
        return owner and f"{owner}[]"
    return node.id if type(node) is ir.Name else f".{node.name}" if type(node) is ir.Attr else ""


def kinds_shown(nodes: list[ir.Node], library: Library) -> Iterator[tuple[str, str]]:
    """Handles with a kind, once for each sign of it. `object` says only that it is none of the library's."""
    positions = _positions(nodes, library)
    for node in nodes:
        if (call := method_call(node)) and call.name in library.suggests:
            yield handle_of(call.receiver), library.suggests[call.name]
        elif type(node) is ir.Attr and not library.knows_member(node.name):
            yield handle_of(node.owner), "object"
        elif type(node) is ir.Op and node.op in _SET_OPERATORS and not any(type(one) is ir.Const for one in node.args):
            yield from ((handle_of(operand), "set") for operand in node.args)
        elif type(node) is ir.Index and _is_key(node.index, positions):
            yield handle_of(node.owner), "map"


def _is_key(subscript: ir.Node, positions: set[str | None]) -> bool:
    if type(subscript) is ir.Const:
        return isinstance(subscript.value, str)
    return isinstance(subscript, ir.Name | ir.Attr) and last_name(subscript) not in positions


def _positions(nodes: list[ir.Node], library: Library) -> set[str | None]:
    """The variables that are counted, compared by size or take part in arithmetic."""
    numbers: list[ir.Node] = []
    for node in nodes:
        if type(node) is ir.Op and node.op in ("+", "-", "*", "/", "%", "<", "<=", ">", ">="):
            numbers += node.args
        elif type(node) is ir.Assign and (node.op or type(node.value) in (ir.Const, ir.Op)):
            numbers.append(node.target)
        elif type(node) is ir.ForEach and type(node.iterable) is ir.Call:
            operation = library.function(last_name(node.iterable.callee) or "", len(node.iterable.args))
            numbers += ir.walk([node.target]) if operation and operation.name in ("range", "enumerate") else ()
    return set(map(last_name, numbers))
