"""Most functions hold no algorithm, which their summary and statements show without a look at expressions."""

from dataclasses import replace

from bigolens import ir
from bigolens.algorithms.expressions import EACH, RUNNING_TOTALS
from bigolens.algorithms.scope import is_task, statements
from bigolens.cost.summary import Summary
from bigolens.cost.syntax import last_name

_TELLING_ALONE = {
    *("bisect", "bisect_range", "heap_push", "heap_pop", "heap_replace", "heapify"),
    *("tally", "modular_power", "pop_front", "dequeue"),
}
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
    if summary.recursion or summary.function in summary.callees.values() or is_task(summary.function):
        return True
    repeats = bool(summary.loops)
    if summary.function.owner and sum(kind in ("map", "set") for _, kind in summary.operations.values()) > 1:
        return True
    for node, (operation, kind) in summary.operations.items():
        if kind == "set" and type(node) is ir.New and node.args:
            return True
        if repeats and kind == "map" and not (type(node) is ir.Index and type(node.index) is ir.Const):
            return True
        if (
            operation in _TELLING_ALONE
            or kind == "heap"
            or (repeats and (operation in _TELLING_IN_A_LOOP or kind == "set"))
        ):
            return True
    return _is_telling(summary.function.body, summary.function)


def _is_telling(body: list[ir.Node], function: ir.Function) -> bool:
    computed = set()
    for node in statements(body):
        if type(node) is ir.Assign:
            if type(node.value) is ir.Call:
                computed.add(last_name(node.target))
            # It may be a hash that is stored under.
            if (
                type(node.target) is ir.Index
                and type(node.target.index) is ir.Name
                and node.target.index.id in computed
            ):
                return True
        if type(node) is ir.Loop or (type(node) is ir.ForEach and any(map(_may_scan, statements(node.body)))):
            return True
        if type(node) is ir.Assign and (_reduces(node.value) or _reduces(node.target) or _may_relink(node, function)):
            return True
        if (
            (type(node) is ir.Return and _reduces(node.value))
            or (type(node) is ir.Call and _reduces(node))
            or _accumulates(node)
        ):
            return True
        if _holds_telling(node.value if type(node) is ir.Assign or type(node) is ir.Return else node, function):
            return True
    return False


def _holds_telling(value: ir.Node | None, function: ir.Function) -> bool:
    """Looks along calls for closures, recursion and sets: most other expressions hold none."""
    if type(value) is ir.Lambda:
        return not value.function.name and _is_telling(value.function.body, function)
    if type(value) is ir.Op:
        return any(_holds_telling(each, function) for each in value.args)
    if type(value) is ir.Attr:
        return (value.name == "size" and type(value.owner) is ir.New) or _holds_telling(value.owner, function)
    if type(value) is ir.Build:
        return value.kind == "set" or any(type(node) is ir.Assign for node in ir.walk(value.body))
    if type(value) is not ir.Call:
        return False
    name = last_name(value.callee)
    is_bare = type(value.callee) is ir.Name
    if (name == function.name and (is_bare or not function.owner or _is_on_field(value))) or (
        name in ("set", "sort_heap") and is_bare
    ):
        return True
    if name in EACH and any(_calls_back(each, function) for each in value.args):
        return True
    return any(_holds_telling(each, function) for each in (value.callee, *value.args))


def _is_on_field(call: ir.Call) -> bool:
    receiver = call.callee.owner if type(call.callee) is ir.Attr else None
    return type(receiver) is ir.Attr and last_name(receiver.owner) == ir.THIS


def _calls_back(callback: ir.Node, function: ir.Function) -> bool:
    if type(callback) is not ir.Lambda:
        return last_name(callback) == function.name
    return any(
        _may_scan(node.value if type(node) is ir.Return and node.value else node) or type(node) is ir.If
        for node in statements(callback.function.body)
    )


def _may_scan(node: ir.Node) -> bool:
    """Whether a statement in a loop over a collection compares its items, or carries a value on to the next."""
    if type(node) is ir.If:
        return _may_match(node.test)
    if type(node) is ir.Assign:
        return (
            node.op is not None
            or type(node.value) is ir.Index
            or type(node.target) in (ir.Literal, ir.Slice)
            or type(node.target) is ir.Index
            or _is_fed_back(node)
            or (type(node.value) is ir.Op and node.value.op == "+")
        )
    if type(node) is ir.Call:
        is_on_item = type(node.callee) is ir.Attr and type(node.callee.owner) is ir.Index
        return (
            is_on_item
            or last_name(node.callee) == "extend"
            or any(type(argument) is ir.Op and argument.op == "+" for argument in node.args)
            or any(type(each) is ir.Call and last_name(each.callee) in ("min", "max", "sum") for each in node.args)
        )
    return type(node) is ir.ForEach


def _is_fed_back(node: ir.Assign) -> bool:
    """`x = f(x, ...)`."""
    return type(node.value) is ir.Call and any(
        type(each) is ir.Name and each.id == last_name(node.target) for each in node.value.args
    )


def _may_match(test: ir.Node) -> bool:
    if type(test) is ir.Op and test.op in ("and", "or", "not"):
        return any(map(_may_match, test.args))
    if type(test) is ir.Call:
        return last_name(test.callee) in ("equals", "equalsIgnoreCase") or len(test.args) == 2
    return (
        type(test) is ir.Op
        and test.op in ("==", "!=", "<", ">", "<=", ">=")
        and (type(test.args[1]) is not ir.Const or type(test.args[0]) is ir.Call)
    )


def _may_relink(node: ir.Assign, function: ir.Function) -> bool:
    """`node.link = other`, or `head = head.link`."""
    target, value = node.target, node.value
    if type(target) is ir.Literal and type(value) is ir.Literal:
        pairs = zip(target.items, value.items, strict=False)
        return any(_may_relink(replace(node, target=one, value=other), function) for one, other in pairs)
    if type(value) is ir.Call and last_name(value.callee) == "move" and value.args:
        value = value.args[0]
    if type(target) is ir.Index and type(target.index) is ir.Index and type(value) is ir.Index:
        return last_name(target.owner) == last_name(value.owner)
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
        and (link is value or type(target) is ir.Attr or last_name(target) not in function.locals)
    )


def _reduces(node: ir.Node | None) -> bool:
    """Whether a value is a remainder or masked, or is looked up by one or by a call."""
    if type(node) is ir.Index:
        return _reduces(node.index) or (type(node.index) is ir.Call and type(node.owner) is ir.Attr)
    if type(node) is ir.Call:
        if last_name(node.callee) in ("floorMod", "hash", "hashCode"):
            return True
        receiver = node.callee.owner if type(node.callee) is ir.Attr else None
        return (len(node.args) == 1 and _reduces(node.args[0])) or (type(receiver) is ir.Index and _reduces(receiver))
    if type(node) is not ir.Op or type(node.args[0] if node.args else None) is ir.Const:
        return False
    if node.op == "&":
        return (
            any(type(each) is ir.Op or type(each) is ir.Call for each in node.args)
            and type(node.args[1]) is not ir.Const
        )
    return node.op == "%" and type(node.args[1]) is not ir.Literal


def _accumulates(node: ir.Node | None) -> bool:
    node = node.value if type(node) is ir.Assign or type(node) is ir.Return else node
    return type(node) is ir.Call and (
        last_name(node.callee) in RUNNING_TOTALS or (len(node.args) == 1 and _accumulates(node.args[0]))
    )
