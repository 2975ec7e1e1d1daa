"""Most functions hold no algorithm, which their summary and statements show without a look at expressions."""

from dataclasses import replace

from bigolens import ir
from bigolens.algorithms.events.sizes import is_small_class
from bigolens.cost.summary import Summary
from bigolens.facts import roles
from bigolens.facts.calls import is_task
from bigolens.facts.syntax import COMPARISONS, holds_its_kind, is_field_of_other, is_own_field, last_name, statements

_TELLING_ALONE = {
    *("bisect", "bisect_range", "heap_push", "heap_pop", "heap_replace", "heapify"),
    *("tally", "modular_power", "pop_front", "dequeue"),
}
"""The operations that make a function worth reading."""
_TELLING_IN_A_LOOP = {"set_at", "put", "pop", "max_of", "min_of", "insert_at", "remove_at", "swap", "splice"}
_TELLING_VALUES = {ir.Call, ir.Attr, ir.Op, ir.Index, ir.Lambda, ir.Build}
_TELLING_FUNCTIONS = roles.NEW_SET | roles.HEAP_SORT
_TOTALS = roles.EXTREME | roles.SUM
_HASHING = roles.MODULO | roles.HASH


def is_worth_reading(summary: Summary) -> bool:
    function = summary.function
    if summary.recursion or function in summary.callees.values() or is_task(function):
        return True
    return _has_telling_operations(summary) or _is_telling(function.body, function)


def _has_telling_operations(summary: Summary) -> bool:
    repeats, keyed = bool(summary.loops), 0
    for node, (operation, kind) in summary.operations.items():
        if operation in _TELLING_ALONE or kind == "heap" or (repeats and operation in _TELLING_IN_A_LOOP):
            return True
        has_fixed_key = type(node) is ir.Index and type(node.index) is ir.Const
        if kind == "set" or (kind == "map" and not has_fixed_key):
            if repeats or (kind == "set" and type(node) is ir.New and node.args):
                return True
            keyed += 1
    return keyed > 1 and is_small_class(summary.function.owner)


def _is_telling(body: list[ir.Node], function: ir.Function) -> bool:
    computed: set[str | None] = set()
    for node in statements(body):
        if type(node) is ir.Loop or (type(node) is ir.ForEach and _may_work_through(node)):
            return True
        if type(node) is ir.Assign:
            if _may_be_hash(node.target) or _may_relink(node, function) or _is_stored_under(node.target, computed):
                return True
            if type(node.value) is ir.Call:
                computed.add(last_name(node.target))
        value = node.value if type(node) is ir.Assign or type(node) is ir.Return else node
        if type(value) in _TELLING_VALUES and (_may_be_hash(value) or _holds_telling(value, function)):
            return True
    return False


def _is_stored_under(target: ir.Node, computed: set[str | None]) -> bool:
    """Whether a position is the result of a call, which may be a hash."""
    return type(target) is ir.Index and type(target.index) is ir.Name and target.index.id in computed


def _holds_telling(value: ir.Node | None, function: ir.Function) -> bool:
    """Looks along calls for closures, recursion, sets and running totals: most other expressions hold none."""
    if type(value) is ir.Call:
        if _is_telling_call(value, function):
            return True
        inside = [value.callee, *value.args]
    elif type(value) is ir.Attr:
        if value.name in roles.SIZE_FIELD and type(value.owner) is ir.New:
            return True
        inside = [value.owner]
    elif type(value) is ir.Op:
        inside = value.args
    elif type(value) is ir.Lambda:
        return not value.function.name and _is_telling(value.function.body, function)
    else:
        is_built = type(value) is ir.Build and value.kind == "set"
        return is_built or (type(value) is ir.Build and ir.Assign in map(type, ir.walk(value.body)))
    return any(type(each) in _TELLING_VALUES and _holds_telling(each, function) for each in inside)


def _is_telling_call(call: ir.Call, function: ir.Function) -> bool:
    name = last_name(call.callee)
    return (
        name in roles.RUNNING_TOTALS
        or (name in _TELLING_FUNCTIONS and type(call.callee) is ir.Name)
        or (name == function.name and _may_recurse(call.callee, function))
        or (name in roles.EACH and any(_calls_back(each, function) for each in call.args))
    )


def _may_recurse(callee: ir.Node, function: ir.Function) -> bool:
    """Whether a namesake is called plainly, through a namespace, or on a link of a node."""
    if type(callee) is not ir.Attr or not function.owner:
        return True
    return (is_own_field(callee.owner) and is_small_class(function.owner)) or holds_its_kind(function.owner)


def _calls_back(callback: ir.Node, function: ir.Function) -> bool:
    if type(callback) is not ir.Lambda:
        return last_name(callback) == function.name
    return any(
        _may_scan(node.value if type(node) is ir.Return and node.value else node) or type(node) is ir.If
        for node in statements(callback.function.body)
    )


def _may_work_through(loop: ir.ForEach) -> bool:
    """Whether a loop may scan its collection, or adds to it as it goes."""
    name = loop.iterable.id if type(loop.iterable) is ir.Name else ""
    return any(
        _may_scan(node)
        or (type(node) is ir.Call and type(node.callee) is ir.Attr and last_name(node.callee.owner) == name)
        for node in statements(loop.body)
    )


def _may_scan(node: ir.Node) -> bool:
    """Whether a statement in a loop over a collection compares its items, or carries a value on to the next."""
    if type(node) is ir.If:
        return _may_match(node.test)
    if type(node) is ir.Assign:
        return (
            node.op is not None
            or type(node.value) is ir.Index
            or type(node.target) in (ir.Literal, ir.Slice, ir.Index)
            or _is_fed_back(node)
            or (type(node.value) is ir.Op and node.value.op == "+")
        )
    if type(node) is ir.Call:
        is_on_item = type(node.callee) is ir.Attr and type(node.callee.owner) is ir.Index
        return (
            is_on_item
            or last_name(node.callee) in roles.EXTEND
            or any(type(argument) is ir.Op and argument.op == "+" for argument in node.args)
            or any(type(each) is ir.Call and last_name(each.callee) in _TOTALS for each in node.args)
        )
    return type(node) is ir.ForEach


def _is_fed_back(node: ir.Assign) -> bool:
    """`x = f(x, ...)` or `x = x.children.get(...)`."""
    if type(node.value) is not ir.Call:
        return False
    receiver = node.value.callee
    while type(receiver) is ir.Attr:
        receiver = receiver.owner
    return any(type(each) is ir.Name and each.id == last_name(node.target) for each in (receiver, *node.value.args))


def _may_match(test: ir.Node) -> bool:
    if type(test) is ir.Op and test.op in ("and", "or", "not"):
        return any(map(_may_match, test.args))
    if type(test) is ir.Call:
        return last_name(test.callee) in roles.EQUALS or len(test.args) == 2
    return (
        type(test) is ir.Op
        and test.op in COMPARISONS
        and (type(test.args[1]) is not ir.Const or type(test.args[0]) is ir.Call)
    )


def _may_relink(node: ir.Assign, function: ir.Function) -> bool:
    """`node.link = other`, or `head = head.link`."""
    target, value = node.target, node.value
    if type(target) is ir.Literal and type(value) is ir.Literal:
        pairs = zip(target.items, value.items, strict=False)
        return any(_may_relink(replace(node, target=one, value=other), function) for one, other in pairs)
    if type(value) is ir.Call and last_name(value.callee) in roles.MOVE and value.args:
        value = value.args[0]
    if type(target) is ir.Index and type(target.index) is ir.Index and type(value) is ir.Index:
        return last_name(target.owner) == last_name(value.owner)
    if is_field_of_other(target) and type(value) in (ir.Name, ir.Attr):
        return True
    return _follows_link(target, value, function)


def _follows_link(target: ir.Node, value: ir.Node | None, function: ir.Function) -> bool:
    """`head = head.link`, or `head = head.getLink()` where `head` outlasts the call."""
    link = value.callee if type(value) is ir.Call and not value.args else value
    return (
        type(link) is ir.Attr
        and last_name(link.owner) == last_name(target)
        and (link is value or type(target) is ir.Attr or last_name(target) not in function.locals)
    )


def _may_be_hash(node: ir.Node | None) -> bool:
    """Whether a value is a remainder or masked, or is looked up by one or by a call."""
    if type(node) is ir.Index:
        return _may_be_hash(node.index) or (type(node.index) is ir.Call and type(node.owner) is ir.Attr)
    if type(node) is ir.Call:
        if last_name(node.callee) in _HASHING:
            return True
        receiver = node.callee.owner if type(node.callee) is ir.Attr else None
        is_on_bucket = type(receiver) is ir.Index and _may_be_hash(receiver)
        return is_on_bucket or (len(node.args) == 1 and _may_be_hash(node.args[0]))
    if type(node) is not ir.Op or type(node.args[0] if node.args else None) is ir.Const:
        return False
    if node.op == "&":
        return (
            any(type(each) is ir.Op or type(each) is ir.Call for each in node.args)
            and type(node.args[1]) is not ir.Const
        )
    return node.op == "%" and type(node.args[1]) is not ir.Literal
