"""Which helpers are small enough to read in place, and which classes to be one data structure."""

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.calls import CallResolver
from bigolens.facts.syntax import last_name, statements

_MOST_HELPER_STATEMENTS = 10
_MOST_METHODS = 7
_MOST_FIELDS = 5


def is_small_helper(function: ir.Function, calls: CallResolver) -> bool:
    """Whether it is a few statements without a loop or recursion."""
    is_decorated = len(function.decorators) > function.is_static
    if is_decorated or not _is_short(statements(function.body)):
        return False
    return not any(_may_repeat(node, function, calls) for node in ir.walk(function.body, into_functions=True))


def _is_short(body: list[ir.Node]) -> bool:
    """A swap may come with any number of calls that draw it."""
    if len(body) <= _MOST_HELPER_STATEMENTS:
        return bool(body)
    stores = sum(type(node) is ir.Assign and type(node.target) is ir.Index for node in body)
    return stores == 2 and sum(type(node) is not ir.Call for node in body) <= _MOST_HELPER_STATEMENTS


def _may_repeat(node: ir.Node, function: ir.Function, calls: CallResolver) -> bool:
    if type(node) is ir.Call:
        return last_name(node.callee) in roles.EACH or calls.resolve(node, function) is function
    if type(node) is ir.Lambda:
        return len(node.function.body) > 1
    return type(node) in (ir.Loop, ir.ForEach) and not only_prints(node)


def only_prints(node: ir.Node) -> bool:
    """Whether it is a loop that just shows a collection."""
    return (
        (type(node) is ir.Loop or type(node) is ir.ForEach)
        and bool(node.body)
        and all(type(each) is ir.Call and last_name(each.callee) in roles.PRINT for each in node.body)
    )


def is_small_class(owner: ir.Class | None) -> bool:
    """Whether a class is likely one data structure rather than a part of an application."""
    return bool(owner and len(owner.methods) <= _MOST_METHODS and len(owner.fields) <= _MOST_FIELDS)
