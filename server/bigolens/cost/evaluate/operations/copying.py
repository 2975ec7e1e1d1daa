"""The copies that a language with value semantics makes on assignment, in calls and in containers."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value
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
    if isinstance(source, ir.Literal):
        if value.items and len(value.items) == 1 and _is_copied_by_braces(run, written, value.items[0]):
            return converted(run, value.items[0], source.items[0], written, node, is_argument)
        return _from_braces(run, value, kind)
    is_temporary = not isinstance(source, ir.Name | ir.Attr | ir.Index)
    if is_temporary or _is_small(value, is_argument) or (is_argument and kind == "array"):
        return value
    operation = OPERATIONS["pass_by_value" if is_argument else "copy"]
    return results.produce(LibraryCall(run, operation, [value], node, source))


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
