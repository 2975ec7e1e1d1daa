"""Arrays and data frames: their dimensions, their operators and their subscripts.

A table whose dimensions the code shows has tables for its rows. Any other has one dimension, its number of items.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum, auto
from math import prod

from bigolens import ir
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value, origins_of
from bigolens.cost.evaluate.operations import contents
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summary import DeclaredType
from bigolens.library import COLLECTIONS, HASHED, TEXTS

_MOST_DIMENSIONS = 4


class Layout(StrEnum):
    """What a subscript of a table picks. A language's `table_types` has the type that stands for each."""

    ARRAY = auto()
    SERIES = auto()
    """An item, by its label."""
    FRAME = auto()
    """A column."""
    GROUPS = auto()
    """A column of each group."""


def has_layout(run: Run, table: Value, layout: Layout) -> bool:
    return table.type_name == run.library.names.table_types.get(layout)


def lay_out(run: Run, table: Value, layout: Layout) -> Value:
    table.declared = DeclaredType(ir.Type(run.library.names.table_types[layout]), run.module)
    return table


def is_sequence(value: Value) -> bool:
    return value.kind in COLLECTIONS and value.kind not in TEXTS


def _levels(run: Run, value: Value, at_least: int = 1) -> list[Value]:
    """The value, one of its rows, one of that row's rows, and so on."""
    levels = [value]
    while len(levels) < _MOST_DIMENSIONS:
        row = elements.element(run, levels[-1])
        has_rows = row.kind in contents.ROWS - HASHED
        if not has_rows and (len(levels) >= at_least or row.kind == "number"):
            break
        made = row.members[0] if row.kind == "table" and len(row.members) == 1 else None
        levels.append(made or elements.view(run, levels[-1]))
    return levels


def dimensions(run: Run, value: Value, at_least: int = 1) -> list[Poly]:
    """With `at_least`, a table of unknown shape is taken to have that many."""
    if contents.is_number(value):
        return [UNITY]
    return [measures.size(run, level) for level in _levels(run, value, at_least)]


def cells(run: Run, value: Value) -> Poly:
    return measures.metered(run, prod(dimensions(run, value), start=UNITY))


def item_of(run: Run, value: Value) -> Value:
    """The value that stands for every cell."""
    return elements.element(run, _levels(run, value)[-1])


def view(run: Run, lengths: Sequence[Poly], source: Value | None = None) -> Value:
    """A table that takes no memory of its own. It holds the items of `source`, or else numbers."""
    item = run.scalar(run.local(UNITY).poly) if source is None else item_of(run, source)
    for length in reversed(lengths):
        row = run.new("table")
        row.size, row.element = length, run.any_of(item)
        item = row
    if source is not None and source.kind == "table":
        item.declared, item.origins = source.declared, source.origins
    return item


def allocate(run: Run, lengths: Sequence[Poly], source: Value | None = None) -> Value:
    table = view(run, lengths, source)
    run.heap.allocations.append(table)
    if len(lengths) > 1:
        elements.pool_of(table).size = prod(lengths, start=UNITY)
    return table


def broadcast(run: Run, operands: Sequence[Value]) -> Value:
    """The result of working on the operands item by item. An axis of one item stretches to the other's length."""
    shapes = [dimensions(run, one) for one in operands]
    widest = max(shapes, key=len)
    lengths = []
    for axis in range(-len(widest), 0):
        options = [shape[axis] for shape in (widest, *shapes) if len(shape) >= -axis]
        lengths.append(next((length for length in options if length.constant is None), options[0]))
    result = allocate(run, lengths, next((one for one in operands if one.kind == "table"), operands[0]))
    result.origins = origins_of(operands)
    return result


def operator(run: Run, op: str, operands: Sequence[Value], node: ir.Node) -> Value:
    run.note_operation(node, "concat", "table")
    if op == "@":
        return product(run, operands[0], operands[-1], node, likely_rank=2)
    tables = [one for one in operands if one.kind == "table"]
    result = broadcast(run, tables)
    # Findings take a call under the name `concat` to join tables, which `operator.add` does not.
    name = "elementwise" if isinstance(node, ir.Call) else "concat"
    run.charge(name, node, "`{}` works on every item", node, cells(run, result), tables[0])
    return result


def product(run: Run, left: Value, right: Value, node: ir.Node, likely_rank: int) -> Value:
    """A matrix product. `likely_rank` is the number of dimensions of an operand whose shape is not known."""
    if any(len(_levels(run, one)) == 1 and item_of(run, one).kind != "number" for one in (left, right)):
        run.estimate(Doubt(Reason.UNKNOWN_SHAPE, run.text(node)))
    *rows, shared = dimensions(run, left, likely_rank)
    columns = dimensions(run, right, likely_rank)[1:][-1:]
    run.charge("multiply", node, "`{}` multiplies rows by columns", node, prod((*rows, *columns), start=shared), left)
    return allocate(run, [*rows, *columns]) if rows or columns else run.scalar(run.local(UNITY).poly)


def select(run: Run, table: Value, key: Value, node: ir.Index) -> Value | None:
    """The part that a subscript picks, where that is more than one item or row."""
    if _picks_columns(run, table, key):
        columns = view(run, dimensions(run, table), table)
        is_one = key.kind != "list" and not has_layout(run, table, Layout.GROUPS)
        return lay_out(run, columns, Layout.SERIES) if is_one else columns
    keys = list(key.items) if key.kind == "tuple" and key.items else [key]
    if not any(is_sequence(one) or _is_interval(one) or one.is_null for one in keys):
        return None
    axes, lengths = dimensions(run, table, sum(not one.is_null for one in keys)), []
    if isinstance(node.owner, ir.Attr) and has_layout(run, table, Layout.SERIES):
        # The second key of a frame's rows picks columns, whose number is fixed.
        axes, keys = axes[:1], keys[:1]
    for one in keys:
        if one.is_null:
            lengths.append(UNITY)
        elif axes and (length := _picked(run, one, axes.pop(0))) is not None:
            lengths.append(length)
    if not any(map(is_sequence, keys)):
        return view(run, [*lengths, *axes], table) if lengths else None
    copied = allocate(run, [*lengths, *axes] or [UNITY], table)
    run.charge("select", node, "`{}` copies what it picks", node, cells(run, copied), table)
    return copied


def _picks_columns(run: Run, table: Value, key: Value) -> bool:
    is_name = key.kind == "string" or (key.kind == "list" and elements.element(run, key).kind == "string")
    if table.declared is None:
        return is_name
    has_columns = has_layout(run, table, Layout.FRAME) or has_layout(run, table, Layout.GROUPS)
    return has_columns and (is_name or key.kind is None)


def _picked(run: Run, key: Value, whole: Poly) -> Poly | None:
    """How much of an axis a key picks; None for a single place."""
    if not _is_interval(key):
        return measures.size(run, key) if is_sequence(key) else None
    lower, upper = (None if end.is_null else end for end in key.items or ())
    return measures.between(run, whole, lower, upper)


def _is_interval(key: Value) -> bool:
    return key.kind == "object" and len(key.items or ()) == 2


def store(run: Run, table: Value, key: Value, node: ir.Index) -> None:
    """Pay for writing to a part, or for a new last row."""
    part = select(run, table, key, node)
    if part is None and key.kind == "number" and measures.number(run, key) == measures.size(run, table):
        part = table
    if part is not None:
        run.charge("fill", node, "writes all of `{}`", node, cells(run, part), table)
