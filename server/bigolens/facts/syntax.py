"""Small questions about the form of a node."""

from typing import TypeGuard

from bigolens import ir


def last_name(node: ir.Node) -> str | None:
    return node.id if type(node) is ir.Name else node.name if type(node) is ir.Attr else None


def excerpt(module: ir.Module, node: ir.Node, longest: int = 40) -> str:
    """Its source on one line, cut short, and fit to stand between backticks."""
    text = " ".join(module.text(node.start, min(node.end, node.start + 8 * longest)).replace("`", "'").split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def inside(*nodes: ir.Node) -> list[ir.Node]:
    return list(ir.walk(nodes, into_functions=True))


def holds(outer: ir.Node | ir.Function | ir.Class, inner: ir.Node | ir.Function) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def path_of(node: ir.Node | None) -> str:
    """`name` or `name.field`; empty for any other expression."""
    if isinstance(node, ir.Attr) and (owner := path_of(node.owner)):
        return f"{owner}.{node.name}"
    return node.id if isinstance(node, ir.Name) else ""


def free_names(*nodes: ir.Node) -> set[str]:
    """The variables that expressions read, less those that they bind themselves."""
    names, bound = set(), set()
    for node in inside(*nodes):
        if isinstance(node, ir.Name):
            names.add(node.id)
        elif isinstance(node, ir.Lambda):
            bound |= node.function.locals
        elif isinstance(node, ir.ForEach):
            bound |= free_names(node.target)
    return names - bound


def method_call(node: ir.Node | None) -> tuple[ir.Node, str, list[ir.Node]] | None:
    """The receiver, name and arguments of a call of a method."""
    if isinstance(node, ir.Call) and isinstance(node.callee, ir.Attr):
        return node.callee.owner, node.callee.name, node.args
    return None


def statements(body: list[ir.Node]) -> list[ir.Node]:
    """The statements of a body at every depth, without entering expressions."""
    found = list(body)
    for node in found:
        if type(node) is ir.If:
            found += node.then
            found += node.otherwise
        elif type(node) is ir.Loop or type(node) is ir.ForEach or type(node) is ir.Try:
            found += node.body
    return found


def is_own_field(node: ir.Node) -> TypeGuard[ir.Attr]:
    """`this.name`."""
    return type(node) is ir.Attr and last_name(node.owner) == ir.THIS


def is_field_of_other(node: ir.Node) -> TypeGuard[ir.Attr]:
    """`owner.name`, where the owner is anything but `this`."""
    return type(node) is ir.Attr and last_name(node.owner) != ir.THIS


def holds_its_kind(owner: ir.Class) -> bool:
    """Whether a class declares a collection of its own instances."""
    types = [inner for variable in owner.fields.values() if variable.type for inner in variable.type.args]
    for each in types:
        types += each.args
    return any(each.name == owner.name for each in types)


def always_raises(block: list[ir.Node]) -> bool:
    """Whether throwing is the only way out of a block."""
    if not block or not isinstance(block[-1], ir.Return) or not block[-1].raises:
        return False
    exits = (one for one in ir.walk(block) if isinstance(one, ir.Return | ir.Jump | ir.Yield))
    return all(isinstance(one, ir.Return) and one.raises for one in exits)


def is_null(node: ir.Node) -> bool:
    return isinstance(node, ir.Const) and node.value is None


def filled_name(statement: ir.Node) -> str | None:
    """The variable that a statement sets only where it is null."""
    match statement:
        case ir.If(test=test, then=[ir.Assign(target=ir.Name(id=name), op=None)], otherwise=[]):
            return name if _null_tested(test) == name else None
        case ir.Assign(target=ir.Name(id=name), op=None, value=ir.Op(op="?:", args=[test, then, otherwise])):
            kept = then if isinstance(test, ir.Op) and test.op == "!=" else otherwise
            return name if _null_tested(test, ("==", "!=")) == name == path_of(kept) else None
        case ir.Assign(target=ir.Name(id=name), op=None, value=ir.Op(op="or", args=[kept, _])):
            return name if path_of(kept) == name else None
        case ir.Assign(target=ir.Name(id=name), op="or"):
            return name
    return None


def _null_tested(test: ir.Node, operators: tuple[str, ...] = ("==",)) -> str | None:
    is_null_test = isinstance(test, ir.Op) and test.op in operators and is_null(test.args[1])
    return path_of(test.args[0]) if isinstance(test, ir.Op) and is_null_test else None
