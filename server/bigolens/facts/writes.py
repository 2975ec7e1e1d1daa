"""Which variables and fields a piece of code assigns."""

from collections.abc import Iterator

from bigolens import ir
from bigolens.facts.syntax import last_name
from bigolens.library import Library


def assigned_in(nodes: list[ir.Node], library: Library | None = None) -> set[str]:
    """The variables and fields that these nodes may rebind; with a library, by its `swap` too."""
    names: set[str] = set()
    for node in ir.walk(nodes, into_functions=True):
        if type(node) is ir.Assign or type(node) is ir.ForEach:
            names.update(_rebound(node.target))
        elif type(node) is ir.Call and library is not None and _is_swap(node, library):
            sides = [node.callee.owner, *node.args] if type(node.callee) is ir.Attr else node.args
            names.update(filter(None, map(last_name, sides)))
    return names


def _rebound(target: ir.Node) -> Iterator[str]:
    """A pattern rebinds its leaves, and not the names in their subscripts."""
    if type(target) is ir.Literal or type(target) is ir.Spread:
        for part in target.children():
            yield from _rebound(part)
    elif name := last_name(target):
        yield name


def _is_swap(call: ir.Call, library: Library) -> bool:
    operation = library.function(last_name(call.callee) or "", len(call.args))
    return operation is not None and operation.name == "swap"
