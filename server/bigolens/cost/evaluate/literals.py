"""Values that are written out: constants, collections, comprehensions and closures."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, constant
from bigolens.cost.domain import activity, elements, measures, storing
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Referent, Role, Value
from bigolens.cost.evaluate import containers, names, streams
from bigolens.cost.evaluate.operations import copying
from bigolens.library import COLLECTIONS

_MOST_ITEMS_READ = 32


def const(run: Run, node: ir.Const) -> Value:
    written = node.value
    value = run.new("number")
    value.literal = node
    if isinstance(written, str):
        value.kind, value.size, value.number = "string", constant(len(written)), UNITY
    elif written is None:
        value.kind, value.size, value.number = None, ZERO, ZERO
    else:
        value.number = constant(written)
        if type(written) is bool:
            value.kind = "truth"
    return value


def collection(run: Run, node: ir.Literal) -> Value:
    if len(node.items) > _MOST_ITEMS_READ and all(type(item) is ir.Const for item in node.items):
        table = elements.tuple_of(run, [run.evaluate(node.items[-1])], "list")
        table.kind, table.size = node.kind, constant(len(node.items))
        return table
    spreads = [run.evaluate(item) for item in node.items if type(item) is ir.Spread]
    items = [run.evaluate(item) for item in node.items if type(item) is not ir.Spread]
    result = _map(run, items) if node.kind == "map" else _sequence(run, node.kind, items, is_whole=not spreads)
    records = [one for one in spreads if node.kind == "map" and _is_record(one)]
    if records and len(records) == len(spreads):
        return _copy_of_records(run, result, records)
    run.heap.allocations.append(result)
    for spread in (one for one in spreads if one not in records):
        _spread_into(run, result, spread, node)
    return result


def _is_record(value: Value) -> bool:
    return value.role is not Role.HEAD and (value.kind != "map" or value.is_unit_size)


def _copy_of_records(run: Run, result: Value, records: list[Value]) -> Value:
    """A record's keys are part of the program's shape, unless the code goes through them."""
    written, result.size, result.is_unit_size = measures.first_size(run, result), None, True
    result.find_size = lambda: sum((measures.size(run, record) for record in records), written)
    for record in records:
        elements.may_hold_items_of(run, result, record)
    return result


def _sequence(run: Run, kind: str, items: list[Value], is_whole: bool) -> Value:
    result = elements.tuple_of(run, items, kind)
    if kind == "list" and is_whole and 0 < len(items) <= 4:
        # Short lists stand for tuples where a language has none.
        result.items = items
    if kind != "tuple":
        for item in items:
            if item.kind in COLLECTIONS and item.literal is None and item.role is Role.NEW:
                storing.store(run, result, item)
    return result


def _map(run: Run, entries: list[Value]) -> Value:
    pairs = [entry.items for entry in entries if entry.items and len(entry.items) == 2]
    result = elements.tuple_of(run, [value for _, value in pairs], "map")
    result.keys = run.any_of(*(key for key, _ in pairs[:8]))
    if run.library.objects_are_maps:
        for key, value in pairs:
            if key.literal is not None:
                names.field_cell(run, result, str(key.literal.value)).initial = value
    return result


def _spread_into(run: Run, result: Value, spread: Value, node: ir.Literal) -> None:
    containers.add_all(run, result, spread)
    result.is_from_input = spread.is_raw_input and len(node.items) == 1
    run.note_operation(node, "spread", node.kind)
    if not result.is_from_input:
        run.charge("spread", node, "`{}` copies what it spreads", node, measures.metered_size(run, spread), spread)


def comprehension(run: Run, node: ir.Build) -> Value:
    frame, first_charge, reads = run.frame, len(run.scope.charges), run.io.reads
    result = run.new(node.kind, ZERO)
    outer, frame.yielded = frame.yielded, result
    run.execute(node.body)
    frame.yielded = outer
    added = run.scope.charges[first_charge:]
    source = added[0].operand if len(added) == 1 else None
    if source is not None and streams.is_one_line(source, run.io.reads - reads):
        # Converting the tokens of one line is part of reading it.
        del run.scope.charges[first_charge:]
        result.is_from_input = True
    return result


def yielded(run: Run, node: ir.Yield) -> None:
    frame = run.frame
    result = frame.yielded = frame.yielded or run.new("iterator", ZERO)
    if isinstance(node.value, ir.Spread):
        items = run.evaluate(node.value)
        containers.add_all(run, result, items)
        if any(call.result is items for call in frame.self_calls):
            run.charge("relay", node, "`{}` hands each item up one level", node, measures.size(run, items), items)
    elif node.value is not None:
        value = run.evaluate(node.value)
        if result.kind == "map" and value.items:
            storing.add_key(run, result, value.items[0])
            value = value.items[-1]
        else:
            storing.grow(run, result, UNITY, value)
        storing.store(run, result, value)
        activity.note_push(run, result, value)


def closure(run: Run, node: ir.Lambda) -> Value:
    run.frame.has_closures = True
    copying.captured(run, node)
    value = run.new("function")
    value.referent = Referent([node.function], run.frame.this, run.frame)
    return value
