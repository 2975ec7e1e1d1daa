"""The copies that a language with value semantics makes on assignment, in calls and in containers."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain import elements, measures, variables
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import containers
from bigolens.cost.evaluate.operations import results
from bigolens.cost.evaluate.operations.library_call import LibraryCall
from bigolens.library import COLLECTIONS, MAPS, OPERATIONS, RECORDS, SCALARS


def converted(
    run: Run, value: Value, source: ir.Node, written: ir.Type | None, node: ir.Node, is_argument: bool = False
) -> Value:
    """The value of `source` as a variable of the written type holds it."""
    if value.kind not in COLLECTIONS or value.kind == "array" or (written is not None and written.by_reference):
        return value
    kind = run.definitions.meaning_of_type(run.module, written).kind if written else None
    view_types = run.library.names.view_types
    if kind is None and value.type_name in view_types:
        return value
    if written is not None and written.name in view_types:
        is_braced = isinstance(source, ir.Literal) and value.items is not None and len(value.items) == 1
        return viewed(run, elements.item(run, value, 0) if is_braced else value, written)
    if isinstance(source, ir.Literal):
        if value.items and len(value.items) == 1 and _is_copied_by_braces(run, written, value.items[0]):
            return converted(run, value.items[0], source.items[0], written, node, is_argument)
        return _from_braces(run, value, kind)
    is_temporary = not isinstance(source, ir.Name | ir.Attr | ir.Index)
    if is_temporary or _is_small(value, is_argument) or (is_argument and kind == "array"):
        return value
    operation = OPERATIONS["pass_by_value" if is_argument else "copy"]
    return results.produce(LibraryCall(run, operation, [value], node, source))


def viewed(run: Run, source: Value, written: ir.Type) -> Value:
    """The same items under a type that does not own them."""
    if source.type_name == written.name and source.role is not Role.ALIAS:
        return source
    view = variables.apply_type(run, run.new(None), written, run.module)
    view.size, view.is_unit_size, view.origins = measures.size(run, source), source.is_unit_size, source.origins
    if view.kind != "string":
        view.element = run.any_of(elements.element(run, source))
    return view


def stored(call: LibraryCall, value: Value, position: int = -1) -> Value:
    """The value of an argument, counted from the last, as the container or pair that takes it holds it."""
    args = call.node.args if isinstance(call.node, ir.Call) else []
    if not call.run.library.copies_values or len(args) < -position:
        return value
    return converted(call.run, value, args[position], None, args[position])


def _is_small(value: Value, is_argument: bool) -> bool:
    return value.kind == "tuple" or (value.is_unit_size and (value.kind == "string" or not is_argument))


def _from_braces(run: Run, value: Value, kind: str | None) -> Value:
    if kind in MAPS:
        return containers.copy(run, value, kind)
    if kind in COLLECTIONS or kind in RECORDS:
        value.kind = kind
    return value


def _is_copied_by_braces(run: Run, written: ir.Type | None, only: Value) -> bool:
    """Whether `T name{only}` copies the collection `only`, which cannot be one of its elements."""
    if written is None or not written.args or only.kind not in COLLECTIONS or only.kind in ("string", "tuple", "array"):
        return False
    item_kind = run.definitions.meaning_of_type(run.module, written.args[0]).kind
    return item_kind in SCALARS or item_kind == "string"
