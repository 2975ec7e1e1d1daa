"""Small questions about the form of a node."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeGuard

from bigolens import ir

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
BLOCKS = {ir.If: ("then", "otherwise"), ir.Loop: ("body",), ir.ForEach: ("body",), ir.Try: ("body", "final")}
"""The fields of a statement that hold statements, less the handlers of errors."""


class MethodCall(NamedTuple):
    receiver: ir.Node
    name: str
    args: list[ir.Node]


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


def method_call(node: ir.Node | None) -> MethodCall | None:
    if isinstance(node, ir.Call) and isinstance(node.callee, ir.Attr):
        return MethodCall(node.callee.owner, node.callee.name, node.args)
    return None


def called(node: ir.Node) -> ir.Node:
    """`f` from `f(x)`, and any other node itself."""
    return node.callee if isinstance(node, ir.Call) else node


def arguments(call: ir.Call) -> list[ir.Node]:
    """With those that are given by keyword."""
    return [*call.args, *call.keywords.values()] if call.keywords else call.args


def takes(function: ir.Function, count: int, has_defaults_elsewhere: bool = False) -> bool:
    """Whether so many arguments fit."""
    params = function.params
    required = 0 if has_defaults_elsewhere else sum(not (param.default or param.variadic) for param in params)
    return required <= count and (count <= len(params) or any(param.variadic for param in params))


def items_of(node: ir.Node) -> list[ir.Node]:
    """`a` and `b` from the pattern or collection `(a, b)`, and any other node alone."""
    return node.items if isinstance(node, ir.Literal) else [node]


def statements(body: list[ir.Node]) -> list[ir.Node]:
    """Outermost first, and without `finally` blocks: a quicker look than `statements_in`."""
    found = list(body)
    for node in found:
        if type(node) is ir.If:
            found += node.then
            found += node.otherwise
        elif type(node) is ir.Loop or type(node) is ir.ForEach or type(node) is ir.Try:
            found += node.body
    return found


def statements_in(block: Iterable[ir.Node]) -> Iterator[ir.Node]:
    """Each statement in source order, before those inside it."""
    for statement in block:
        yield statement
        for name in BLOCKS.get(type(statement), ()):
            yield from statements_in(getattr(statement, name))


def all_functions(module: ir.Module) -> list[ir.Function]:
    """With the top level, the initialisers and the lambdas."""
    named = [module.top_level, *module.functions, *module.initialisers]
    nested = (node for each in named if not each.outer or not each.name for node in inside(*each.body))
    return list(dict.fromkeys([*named, *(node.function for node in nested if isinstance(node, ir.Lambda))]))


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
    nodes = list(ir.walk(block))
    loops = [one for one in nodes if isinstance(one, ir.Loop | ir.ForEach)]
    jumps = (one for one in nodes if isinstance(one, ir.Jump))
    if any(sum(holds(loop, jump) for loop in loops) <= jump.outward for jump in jumps):
        return False
    return all(isinstance(one, ir.Return) and one.raises for one in nodes if isinstance(one, ir.Return | ir.Yield))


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
