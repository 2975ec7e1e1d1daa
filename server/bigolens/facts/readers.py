"""Which methods are a reader's: those that move a position, kept in a field, on through what the object holds."""

from bigolens import ir
from bigolens.facts.syntax import is_own_field, last_name, method_call
from bigolens.facts.tree import Tree
from bigolens.library import library_for


def fields_read_as_positions(tree: Tree) -> set[str]:
    """`pos`, where it reads `buffer[pos]`, `buffer[pos++]` or `text.charAt(pos + 1)`."""
    library = library_for(tree.module.language)
    stored = {node.target for node in tree.nodes if type(node) is ir.Assign}
    positions = [node.index for node in tree.nodes if type(node) is ir.Index and node not in stored]
    for call in filter(None, map(method_call, tree.nodes)):
        operation = library.method(call.name, None, 1) if len(call.args) == 1 else None
        if operation is not None and operation.name == "at":
            positions += call.args
    return {name for position in positions if (name := _field(tree, _start_of(position)))}


def fields_moved_on(tree: Tree) -> set[str]:
    """Those that it adds to, or sets from a variable that it adds to."""
    assignments = [node for node in tree.nodes if type(node) is ir.Assign and node.value is not None]
    rising = {last_name(node.target) for node in assignments if node.op == "+"}
    moved = (node for node in assignments if node.op == "+" or last_name(_start_of(node.value or node)) in rising)
    return {name for node in moved if (name := _field(tree, node.target))}


def _start_of(position: ir.Node) -> ir.Node:
    if type(position) is ir.Assign and position.op == "+":
        return position.target
    return position.args[0] if type(position) is ir.Op and position.op == "+" else position


def _field(tree: Tree, node: ir.Node) -> str | None:
    if is_own_field(node):
        return node.name
    is_bare = type(node) is ir.Name and library_for(tree.module.language).implicit_this
    return last_name(node) if is_bare and not tree.function.sees_local(last_name(node) or "") else None
