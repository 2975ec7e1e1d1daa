"""Most functions hold no algorithm, which their summary and statements show without a look at expressions."""

from bigolens import ir
from bigolens.algorithms.expressions import RUNNING_TOTALS
from bigolens.algorithms.scope import statements
from bigolens.cost.summary import Summary
from bigolens.cost.syntax import last_name

_TELLING_ALONE = {"bisect", "bisect_range", "heap_push", "heap_pop", "heap_replace", "heapify", "tally"}
_TELLING_IN_A_LOOP = {
    "set_at",
    "put",
    "pop",
    "pop_front",
    "dequeue",
    "max_of",
    "min_of",
    "insert_at",
    "remove_at",
    "swap",
    "splice",
}


def is_worth_reading(summary: Summary) -> bool:
    if summary.recursion or summary.function in summary.callees.values():
        return True
    repeats = bool(summary.loops)
    for node, (operation, kind) in summary.operations.items():
        if repeats and kind == "map" and not (type(node) is ir.Index and type(node.index) is ir.Const):
            return True
        if (
            operation in _TELLING_ALONE
            or kind == "heap"
            or (repeats and (operation in _TELLING_IN_A_LOOP or kind == "set"))
        ):
            return True
    for node in statements(summary.function.body):
        if type(node) is ir.Loop or (type(node) is ir.ForEach and any(map(_may_scan, statements(node.body)))):
            return True
        if type(node) is ir.Assign and (_reduces(node.value) or _reduces(node.target) or _may_relink(node)):
            return True
        if (type(node) is ir.Return and _reduces(node.value)) or _accumulates(node):
            return True
    return False


def _may_scan(node: ir.Node) -> bool:
    """Whether a statement in a loop over a collection compares its items, or carries a value on to the next."""
    if type(node) is ir.If:
        return _may_match(node.test)
    if type(node) is ir.Assign:
        return (
            node.op is not None
            or type(node.value) is ir.Index
            or type(node.target) in (ir.Literal, ir.Slice)
            or (type(node.value) is ir.Op and node.value.op == "+")
        )
    if type(node) is ir.Call:
        return any(type(argument) is ir.Op and argument.op == "+" for argument in node.args)
    return type(node) is ir.ForEach


def _may_match(test: ir.Node) -> bool:
    if type(test) is ir.Op and test.op in ("and", "or", "not"):
        return any(map(_may_match, test.args))
    if type(test) is ir.Call:
        return last_name(test.callee) in ("equals", "equalsIgnoreCase")
    return (
        type(test) is ir.Op
        and test.op in ("==", "!=", "<", ">", "<=", ">=")
        and (type(test.args[1]) is not ir.Const or type(test.args[0]) is ir.Call)
    )


def _may_relink(node: ir.Assign) -> bool:
    """`node.link = other`, or `head = head.link`."""
    target, value = node.target, node.value
    if (
        type(target) is ir.Attr
        and last_name(target.owner) != ir.THIS
        and (type(value) is ir.Name or type(value) is ir.Attr)
    ):
        return True
    link = value.callee if type(value) is ir.Call and not value.args else value
    return (
        type(link) is ir.Attr
        and last_name(link.owner) == last_name(target)
        and (link is value or type(target) is ir.Attr)
    )


def _reduces(node: ir.Node | None) -> bool:
    """Whether a value is a remainder, or is looked up by one."""
    if type(node) is ir.Index:
        return _reduces(node.index)
    if type(node) is ir.Call:
        return len(node.args) == 1 and _reduces(node.args[0])
    return (
        type(node) is ir.Op
        and node.op == "%"
        and type(node.args[0]) is not ir.Const
        and type(node.args[1]) is not ir.Literal
    )


def _accumulates(node: ir.Node | None) -> bool:
    node = node.value if type(node) is ir.Assign or type(node) is ir.Return else node
    return type(node) is ir.Call and (
        last_name(node.callee) in RUNNING_TOTALS or (len(node.args) == 1 and _accumulates(node.args[0]))
    )
