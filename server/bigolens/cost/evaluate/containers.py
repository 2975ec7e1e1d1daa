"""Making, copying and filling whole collections. The caller pays for the copy."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, Poly, from_bound
from bigolens.cost.domain import activity, elements, measures, storing
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Iteration, Value, alias_of
from bigolens.library import COLLECTIONS, MAPS, TEXTS


def copy(run: Run, source: Value, kind: str | None, size: Poly | None = None) -> Value:
    result = run.new(kind, measures.size(run, source) if size is None else size)
    result.origins, result.is_from_input = source.origins, source.is_from_input
    if kind in TEXTS:
        return result
    is_from_map = source.kind in MAPS and kind not in MAPS
    if source.kind == "entries" or (is_from_map and run.library.map_items == "entry"):
        _hold_entries(run, result, source.pointee)
    else:
        result.element = run.any_of(_copied_element(run, source, kind))
    if kind in MAPS:
        result.keys = run.any_of(elements.element(run, source, keys=source.kind in MAPS))
    if source.kind == "iterator":
        result.pool = source.pool
    return result


def _hold_entries(run: Run, result: Value, mapping: Value) -> None:
    result.element = run.any_of(elements.entry(run, mapping))
    if mapping.kind in MAPS and result.kind not in MAPS:
        values = alias_of(mapping)
        values.kind = "iterator"
        result.iteration = Iteration((mapping, values))


def _copied_element(run: Run, source: Value, kind: str | None) -> Value:
    is_to_map = kind in MAPS and source.kind not in MAPS and source.kind is not None
    if is_to_map and elements.element(run, source).kind in ("list", "tuple"):
        return elements.item(run, elements.view(run, source), 1)
    if source.iteration.stride is not None and source.number is not None:
        return run.scalar(source.number + source.iteration.stride * measures.size(run, source))
    return elements.element(run, source, keys=source.kind in MAPS and kind not in MAPS)


def add_all(run: Run, collection: Value, source: Value) -> None:
    if source.kind is None:
        is_single = source.is_unit_size and collection.kind in TEXTS
    else:
        is_single = source.kind not in COLLECTIONS or (source.is_unit_size and source.kind == "string")
    storing.grow(run, collection, UNITY if is_single else measures.metered_size(run, source))
    for scope in run.scope.nest:
        scope.activity.extended.append(collection.base)
    added = source if is_single else elements.view(run, source.walked)
    elements.may_hold(run, collection, added)
    if source.pool is not None:
        storing.grow(run, elements.pool_of(collection), measures.size(run, source.pool))
    for item in source.items or (added,):
        activity.note_push(run, collection, item)


def fill(run: Run, collection: Value, value: Value, node: ir.Node) -> None:
    """Where values are copied, each place gets a row of its own, which is paid for here."""
    elements.may_hold(run, collection, value)
    if value.kind in COLLECTIONS and run.library.copies_values:
        row = measures.size(run, value) + measures.pool_size(run, value)
        cells = measures.size(run, collection) * row
        storing.grow(run, elements.pool_of(collection), cells)
        run.charge("allocate", node, "`{}` is filled with rows", None, cells)


def array(run: Run, dimensions: list[Value], node: ir.Node) -> Value:
    """Allocates one, and pays for it."""
    value = run.new("array", measures.number(run, dimensions[0]) if dimensions else ZERO)
    cells = run.symbols.bound(measures.first_size(run, value))
    row = value
    for dimension in dimensions[1:]:
        inner = run.new("array")
        inner.size = measures.number(run, dimension)
        row.element = run.any_of(inner)
        row, cells = inner, cells * run.symbols.bound(inner.size)
        elements.pool_of(value).size = from_bound(cells)
    run.note_operation(node, "allocate", "array")
    run.charge("allocate", node, "`{}` is allocated", node, cells)
    return value
