"""Which variables and fields a piece of code assigns, and to what. `bindings.py` has where each is mentioned."""

from collections import defaultdict
from collections.abc import Iterator

from bigolens import ir
from bigolens.facts.syntax import last_name
from bigolens.library import Library


def assigned_in(nodes: list[ir.Node], library: Library | None = None) -> set[str]:
    """The variables and fields that these nodes may rebind; with a library, by its `swap` too."""
    names: set[str] = set()
    for node in ir.walk(nodes, into_functions=True):
        if type(node) is ir.Assign or type(node) is ir.ForEach:
            names.update(rebound_by(node.target))
        elif type(node) is ir.Call and library is not None and _is_swap(node, library):
            sides = [node.callee.owner, *node.args] if type(node.callee) is ir.Attr else node.args
            names.update(filter(None, map(last_name, sides)))
    return names


def rebound_by(target: ir.Node) -> Iterator[str]:
    """A pattern rebinds its leaves, and not the names in their subscripts."""
    if type(target) is ir.Literal or type(target) is ir.Spread:
        for part in target.children():
            yield from rebound_by(part)
    elif type(target) is ir.Op and target.op == "deref":
        yield from rebound_by(target.args[0])
    elif name := last_name(target):
        yield name


def _is_swap(call: ir.Call, library: Library) -> bool:
    operation = library.function(last_name(call.callee) or "", len(call.args))
    return operation is not None and operation.name == "swap"


def plain_assignments(function: ir.Function, nodes: list[ir.Node]) -> dict[str, ir.Variable]:
    """Each variable with the values that it gets whole, in closures too: only those tell the interpreter its size."""
    found = {param.name: ir.Variable(param.name, param.type, is_reassigned=True) for param in function.params}
    for node in nodes:
        if not isinstance(node, ir.Assign | ir.ForEach):
            continue
        for target in ir.walk([node.target]) if isinstance(node.target, ir.Literal) else [node.target]:
            if isinstance(target, ir.Name):
                is_first = target.id not in found
                variable = found.setdefault(target.id, ir.Variable(target.id, node.type))
                if isinstance(node, ir.Assign) and node.value is not None and node.op is None and target is node.target:
                    variable.assignments.append((node.value, function))
                variable.is_reassigned |= not (is_first and variable.assignments)
    return found


def possible_values(function: ir.Function) -> dict[str, ir.Variable]:
    """Each variable with all that it may hold, defaults and items too: grading must miss none."""
    types: dict[str, ir.Type | None] = {param.name: param.type for param in function.params}
    values = defaultdict(list, {param.name: [param.default] for param in function.params if param.default})
    for node in ir.walk(function.body):
        if isinstance(node, ir.Assign | ir.ForEach):
            if isinstance(node.target, ir.Name) and node.type:
                types[node.target.id] = node.type
            for name, value in _bound(node.target, node.value if isinstance(node, ir.Assign) else _item(node.iterable)):
                values[name].append(value)
    return {
        name: ir.Variable(name, types.get(name), [(value, function) for value in values[name]])
        for name in {*types, *values}
    }


def _item(whole: ir.Node) -> ir.Node:
    return ir.Index(whole.start, whole.end, whole, ir.Opaque(whole.end, whole.end, []))


def _bound(target: ir.Node, value: ir.Node | None) -> Iterator[tuple[str, ir.Node]]:
    """Each name of a pattern, with the part of the value that it gets."""
    if value and isinstance(target, ir.Name):
        yield target.id, value
    elif value and isinstance(target, ir.Literal):
        parts = value.items if isinstance(value, ir.Literal) and len(value.items) == len(target.items) else None
        for position, item in enumerate(target.items):
            match item:
                case ir.Literal(items=[ir.Const(value=str(key)), inner]) if target.kind == "map":
                    yield from _bound(inner, ir.Attr(item.start, item.end, value, key))
                case _:
                    yield from _bound(item, parts[position] if parts else _item(value))
