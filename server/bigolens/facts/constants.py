"""Which expressions are the same in every run of a program. It goes by their definitions, never by their names."""

from bigolens import ir
from bigolens.facts.definitions import Definitions, Field, class_of
from bigolens.facts.syntax import is_own_field, last_name
from bigolens.library import library_for

_LONGEST_CHAIN = 4
_INPUTS = ("read", "reader", "unknown", "loaded")


def is_fixed(node: ir.Node, function: ir.Function, definitions: Definitions, depth: int = 0) -> bool:
    """Literals, classes and what comes from outside the project, and variables that are only made of those."""
    if isinstance(node, ir.Name | ir.Attr):
        return depth < _LONGEST_CHAIN and _names_constant(node, function, definitions, depth)
    if isinstance(node, ir.Call) and _may_read_input(node, function, definitions):
        return False
    if isinstance(node, ir.Literal) and not any(isinstance(item, ir.Spread) for item in node.items):
        return bool(node.items)
    if isinstance(node, ir.Build) and isinstance(loop := node.body[0], ir.ForEach):
        return is_fixed(loop.iterable, function, definitions, depth)
    parts = [node.callee.owner, *node.args] if isinstance(node, ir.Call) and type(node.callee) is ir.Attr else None
    parts = parts or (node.args if isinstance(node, ir.Call) else list(node.children()))
    is_leaf = isinstance(node, ir.Const | ir.Lambda)
    return is_leaf or (bool(parts) and all(is_fixed(part, function, definitions, depth) for part in parts))


def _may_read_input(call: ir.Call, function: ir.Function, definitions: Definitions) -> bool:
    name, library = last_name(call.callee) or "", library_for(function.module.language)
    operation = library.function(name, len(call.args)) or library.method(name, None, len(call.args))
    if operation is not None:
        return operation.result in _INPUTS
    return name not in library.types and isinstance(definitions.named_by(function.module, call.callee), list)


def _names_constant(node: ir.Name | ir.Attr, function: ir.Function, definitions: Definitions, depth: int) -> bool:
    module = function.module
    if isinstance(node, ir.Name) and (node.id == ir.THIS or (function.name and function.sees_local(node.id))):
        return False
    if field := _field_named(node, function, definitions):
        return _keeps_first_value(field, definitions, depth)
    found = definitions.named_by(module, node)
    if isinstance(found, ir.Variable):
        return _keeps_first_value(Field(found, module), definitions, depth)
    if found is None and isinstance(node, ir.Attr):
        return is_fixed(node.owner, function, definitions, depth)
    return found is not None


def _field_named(node: ir.Name | ir.Attr, function: ir.Function, definitions: Definitions) -> Field | None:
    is_implicit = isinstance(node, ir.Name) and library_for(function.module.language).implicit_this
    owner: object = class_of(function)
    if not is_implicit and not is_own_field(node):
        owner = definitions.named_by(function.module, node.owner) if isinstance(node, ir.Attr) else None
    while isinstance(owner, ir.Class):
        if field := definitions.field(owner, last_name(node) or ""):
            return field
        owner = owner.outer if is_implicit else None
    return None


def _keeps_first_value(field: Field, definitions: Definitions, depth: int) -> bool:
    variable = field.variable
    if variable.is_reassigned or len(variable.assignments) != 1:
        return False
    value, holder = variable.assignments[0]
    is_added_to = any(definitions.may_grow(module, variable.name, "map") for module in {field.home, holder.module})
    return not is_added_to and is_fixed(value, holder, definitions, depth + 1)
