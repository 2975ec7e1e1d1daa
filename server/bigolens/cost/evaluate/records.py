"""The collections that an instance holds, which copying, comparing or hashing it field by field goes through."""

from __future__ import annotations

from collections.abc import Iterator

from bigolens import ir
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain import variables
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import names, pointers
from bigolens.cost.evaluate.operations import contents
from bigolens.library import COLLECTIONS, LAZY

_DEEPEST = 2
_SIZED = COLLECTIONS - LAZY - {"array"}
"""An array in a field has a fixed length, or goes by its address."""


def collections_in(run: Run, instance: Value, depth: int = _DEEPEST) -> Iterator[Value]:
    """In its fields and in the records that it holds. What it only points to is not its own."""
    for name, variable, home in _own_fields(run, instance):
        shape = run.summaries.shape(variable, home)
        if shape.kind in _SIZED or (depth and shape.cls is not None and shape.cls is not instance.cls):
            part = variables.read(run, names.field_cell(run, instance, name))
            if part.kind not in _SIZED:
                yield from collections_in(run, part, depth - 1)
            elif _counts_by_length(part):
                yield part


def _own_fields(run: Run, instance: Value) -> Iterator[tuple[str, ir.Variable, ir.Module]]:
    for cls in run.definitions.lineage(instance.cls) if instance.cls else ():
        for name, variable in run.definitions.fields(cls).items():
            written = variable.type
            is_held = not written or not (written.by_reference or pointers.is_pointer_type(run, written, cls.module))
            if is_held and not variable.is_static:
                yield name, variable, cls.module


def _counts_by_length(part: Value) -> bool:
    """A name or label is not what grows, and a pair has two items."""
    return part.kind != "string" and not is_fixed_tuple(part)


def is_fixed_tuple(value: Value) -> bool:
    return value.kind == "tuple" and value.declared is not None and len(value.declared.written.args) > 1


def size(run: Run, instance: Value) -> Poly:
    """An element counts as one item, whatever it holds."""
    parts = () if instance.is_unit_size else collections_in(run, instance)
    return sum((contents.deep_size(run, part) for part in parts), ZERO)


def go_through(run: Run, instance: Value, node: ir.Node, operation: str, text: str) -> None:
    note_operand(run, instance)
    run.charge(operation, node, text, node, size(run, instance))


def note_operand(run: Run, value: Value) -> None:
    """Only the function's own text counts, since that is what its reader sees."""
    path = value.base.path if value.role is Role.HEAD else value.path
    is_whole = value.cls is not None and not value.is_unit_size
    if path is not None and is_whole and run.summary.function.encloses(run.frame.function):
        run.summary.operands.add(path)


def is_compared_by_fields(run: Run, cls: ir.Class) -> bool:
    return any(one.is_record for one in run.definitions.lineage(cls))
