"""Results that are arrays and data frames, or describe them."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost.derivation import Use
from bigolens.cost.domain import elements, measures, variables
from bigolens.cost.domain.values import Iteration, Value, named
from bigolens.cost.evaluate import names
from bigolens.cost.evaluate.operations import contents, costs, tables
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.cost.evaluate.operations.tables import Layout
from bigolens.library import MAPS

_LIKELY_DIMENSIONS = 3


def _paid(call: LibraryCall, table: Value) -> Value:
    run, operation = call.run, call.operation
    run.charge(operation.name, call.node, operation.text, call.node, tables.cells(run, table), call.first)
    return table


def _lengths(call: LibraryCall, shape: list[Value]) -> list[Poly]:
    """A shape is given as numbers, as a tuple of them, or as the shape of another table."""
    if shape[0].kind == "tuple" and shape[0].over is not None:
        return tables.dimensions(call.run, shape[0].over)
    return [measures.number(call.run, one) for one in shape[0].items or shape]


def _new(call: LibraryCall) -> Value:
    """The variant is the position of the shape, or says that each operand is a length. No shape gives one number."""
    run, variant = call.run, call.operation.variant
    shape = [value for name, value in call.keywords.items() if name in run.library.names.shape_arguments]
    if not shape:
        shape = call.operands[int(variant) :][:1] if variant.isdecimal() else call.operands
    if not shape or (shape[0].is_blank and shape[0].literal is None):
        return run.scalar(run.local(UNITY).poly)
    lengths = _lengths(call, shape)
    return _paid(call, tables.allocate(run, [lengths[0], lengths[-1]] if variant == "square" else lengths))


def _converted(call: LibraryCall) -> Value:
    """A map gives a table its columns."""
    run, source = call.run, call.first
    if source.kind == "table" and call.operation.variant == "view":
        return _view(call)
    lengths = [contents.deep_size(run, source)] if source.kind in MAPS else tables.dimensions(run, source)
    return _paid(call, tables.allocate(run, lengths, None if source.kind in MAPS else source))


def _loaded(call: LibraryCall) -> Value:
    table = named(call.run.text(call.node, 24), born=call.run.clock)
    table.kind = "table"
    call.run.heap.hold(Use.BUILT, measures.size(call.run, table).bound())
    return _paid(call, table)


def _reduced(call: LibraryCall) -> Value:
    """One number, or one for each group or each line along an axis."""
    run, table = call.run, call.first
    axis = call.keywords.get(run.library.names.axis_argument)
    lengths = tables.dimensions(run, table)
    if tables.has_layout(run, table, Layout.GROUPS):
        return tables.lay_out(run, tables.allocate(run, lengths), Layout.SERIES)
    if axis is None:
        total = named(run.text(call.node, 24), born=run.clock)
        total.kind = "number"
        return total
    position = measures.number(run, axis).constant
    if len(lengths) > 1 and position is not None and -len(lengths) <= position < len(lengths):
        del lengths[int(position)]
    return tables.allocate(run, lengths, table)


def _reshaped(call: LibraryCall) -> Value:
    """A length of -1, or none, stands for all the items that are left."""
    run, (table, *shape) = call.run, call.operands
    whole = tables.cells(run, table)
    lengths = _lengths(call, shape) if shape else [whole]
    if any(length.is_negative for length in lengths):
        is_column = all(length.constant in (1, -1) for length in lengths)
        lengths = [whole if length.is_negative else length for length in lengths] if is_column else [whole]
    return (tables.allocate if call.operation.variant == "copy" else tables.view)(run, lengths, table)


def _view(call: LibraryCall) -> Value:
    lengths = tables.dimensions(call.run, call.first)
    return tables.view(call.run, lengths[::-1] if call.operation.variant == "transposed" else lengths, call.first)


def _column(call: LibraryCall) -> Value:
    column = _view(call)
    is_of_frame = tables.has_layout(call.run, column, Layout.FRAME)
    return tables.lay_out(call.run, column, Layout.SERIES) if is_of_frame else column


def _shape(call: LibraryCall) -> Value:
    lengths = tables.dimensions(call.run, call.first, _LIKELY_DIMENSIONS)
    shape = elements.tuple_of(call.run, [call.run.scalar(length) for length in lengths])
    shape.over = call.first
    return shape


def _labels(call: LibraryCall) -> Value:
    """The names of the columns, which are hashed."""
    name = call.node.name if isinstance(call.node, ir.Attr) else call.operation.name
    labels = variables.read(call.run, names.field_cell(call.run, call.first, name))
    labels.kind = labels.kind or "set"
    return labels


def _groups(call: LibraryCall) -> Value:
    """Going through it gives each key with a table, and these add up to the whole."""
    run, table = call.run, call.first
    size = measures.size(run, table)
    groups = run.new("iterator", size)
    groups.element = run.any_of(tables.view(run, [size], table))
    elements.pool_of(groups).size = size
    result = tables.allocate(run, [size], table)
    result.iteration = Iteration([table, groups])
    return result


def _outer(call: LibraryCall) -> Value:
    return tables.allocate(call.run, [tables.cells(call.run, one) for one in call.operands[:2]])


def _product(call: LibraryCall) -> Value:
    return tables.product(call.run, call.first, call.operands[-1], call.node, int(call.operation.variant))


def _flat(call: LibraryCall) -> Value:
    return tables.allocate(call.run, [costs.result_size(call._replace(operands=costs.by_cells(call)))], call.first)


def _elementwise(call: LibraryCall) -> Value:
    return _paid(call, tables.broadcast(call.run, [one for one in call.operands if tables.is_sequence(one)]))


BUILDERS: dict[str, Builder] = {
    "new_table": _new,
    "to_table": _converted,
    "loaded": _loaded,
    "reduced": _reduced,
    "reshaped": _reshaped,
    "table_view": _view,
    "column": _column,
    "shape": _shape,
    "labels": _labels,
    "table_groups": _groups,
    "outer_product": _outer,
    "mesh": lambda call: elements.tuple_of(call.run, [_outer(call), _outer(call)]),
    "matrix_product": _product,
    "flat_table": _flat,
    "elementwise": _elementwise,
    "cells": lambda call: call.run.scalar(tables.cells(call.run, call.first)),
}
