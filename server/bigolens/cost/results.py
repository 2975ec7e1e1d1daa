"""What each library operation gives back. `result` in the library data names one of these builders, or a kind."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from bigolens import ir
from bigolens.bounds.algebra import Size, exponential
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant, symbol
from bigolens.cost import (
    arithmetic,
    calls,
    conditions,
    conversions,
    memory,
    names,
    operations,
    pipelines,
    storing,
    subscripts,
)
from bigolens.cost.library_call import Call
from bigolens.cost.progress import divide
from bigolens.cost.state import Run
from bigolens.cost.values import Value
from bigolens.library import COLLECTIONS, MAPS


def build(call: Call) -> Value:
    name = call.operation.result
    if call.operation.callback and name not in ("mapped", "flattened", "fold", "generated") and not call.operation.key:
        for callback in call.callbacks:
            pipelines.each(call, callback, lambda _: None)
    builder = _BUILDERS.get(name) or pipelines.BUILDERS.get(name) or conversions.BUILDERS.get(name)
    return builder(call) if builder else sized(call, name) if name in COLLECTIONS else call.run.new(name or None)


def copy(run: Run, source: Value, kind: str | None, size: Poly | None = None) -> Value:
    result = run.new(kind, memory.size(run, source) if size is None else size)
    result.origins, result.is_read = source.origins, source.is_read
    if kind in ("string", "builder"):
        return result
    if source.kind == "entries" or (
        source.kind in MAPS and kind not in MAPS and run.frame.library.map_items == "entry"
    ):
        pairs = source.pointee
        entry = memory.tuple_of(run, [memory.view(run, pairs, keys=True), memory.view(run, pairs)])
        result.element = memory.among("any", run.clock, [entry])
        values = memory.among("alias", pairs.born, [pairs])
        values.kind = "iterator"
        result.sources = (pairs, values) if pairs.kind in MAPS and kind not in MAPS else ()
    elif kind in MAPS and source.kind not in (*MAPS, None) and memory.element(run, source).kind in ("list", "tuple"):
        result.element = memory.among("any", run.clock, [memory.item(run, memory.view(run, source), 1)])
    elif source.stride is not None and source.number is not None:
        result.element = memory.among(
            "any", run.clock, [run.scalar(source.number + source.stride * memory.size(run, source))]
        )
    else:
        items = memory.element(run, source, keys=source.kind in MAPS and kind not in MAPS)
        result.element = memory.among("any", run.clock, [items])
    if kind in MAPS:
        result.keys = memory.among("any", run.clock, [memory.element(run, source, keys=source.kind in MAPS)])
    if source.held is not None and source.kind == "iterator":
        result.held = source.held
    return result


def sized(call: Call, kind: str | None) -> Value:
    run, source = call.run, call.operands[0]
    if call.operation.is_textual and (source.is_piece or source.kind in ("number", "character", "truth", "object")):
        result = run.new(kind)
        result.size, result.is_piece = memory.size(run, source) if source.is_piece else UNITY, True
        result.is_read, result.is_digits, result.origins = source.is_read, source.is_digits, source.origins
        return result
    result = copy(run, source, kind, operations.result_size(call))
    result.is_read = source.is_being_read and call.operation.converts
    if call.operation.name == "iterate":
        result.sources, result.stride, result.number = (source,), source.stride, source.number
    if source.is_read and source.path is not None and call.operation.converts:
        result.path = source.path
    for other in call.operands[1:] if call.operation.name in ("concat", "union") else ():
        memory.include(memory.element(run, result), memory.element(run, other))
    return result


def fill(run: Run, collection: Value, value: Value, node: ir.Node) -> None:
    memory.include(memory.element(run, collection), value)
    if value.kind in COLLECTIONS and run.frame.library.copies_values:
        row = memory.size(run, value) + (memory.size(run, value.held) if value.held else ZERO)
        cells = memory.size(run, collection) * row
        storing.grow(run, memory.held(run, collection), cells)
        run.charge(run.step("operation", "allocate", node, "`{}` is filled with rows", None, run.symbols.bound(cells)))


def _like(call: Call) -> Value:
    source = call.operands[0]
    result = sized(call, source.kind or (None if call.operation.name in ("copy", "union") else "list"))
    result.kind_is_guess, result.is_sized = source.kind is None or source.kind_is_guess, True
    return result


def _extreme(call: Call) -> Value:
    run, operands = call.run, [one for one in call.operands if one not in call.callbacks]
    if len(operands) == 1 or (operands[0].kind in COLLECTIONS and operands[1].kind not in COLLECTIONS):
        values = list(operands[0].items or ())
        if not values:
            return memory.view(run, operands[0], keys=operands[0].kind in MAPS)
    else:
        values = operands
    if any(value.kind in COLLECTIONS for value in values):
        return memory.among("any", run.clock, values)
    role = "min" if call.operation.name.startswith("min") else "max"
    if role == "min" and len(values) == 2:
        for entry, room in (values, values[::-1]):
            signs = (
                [room.number.coefficient(one.size) for one in run.symbols.within(room.number)] if room.number else []
            )
            if entry.role == "view" and sorted(signs) == [-1, 1]:
                run.scope.mirrors.append(entry.base)
    # An infinity is where a running minimum starts, not a limit on it.
    finite = [value for value in values if role == "max" or not _may_be_infinite(run, value)] or values
    result = run.scalar(run.symbols.one_of(run.clock, [memory.number(run, value) for value in finite], role))
    result.origins = frozenset().union(*(value.origins for value in values))
    return result


def _may_be_infinite(run: Run, value: Value) -> bool:
    return value.role == "head" and memory.number(run, value.members[0]).constant is not None


def _range(call: Call) -> Value:
    run = call.run
    start, stop = (ZERO, call.number(0)) if len(call.operands) == 1 else (call.number(0), call.number(1))
    stride = call.number(2) if len(call.operands) > 2 else UNITY
    result = run.new("range")
    is_falling = stride.is_negative
    span = start - stop if is_falling else stop - start
    result.number, result.stride, result.size = start, stride, divide(span, stride.scaled(-1) if is_falling else stride)
    result.element = memory.among("any", run.clock, [run.scalar(start), run.scalar(stop)])
    return result


def _element(call: Call) -> Value:
    run, collection, key = call.run, call.operands[0], call.operand(1)
    if call.operation.key and key is not None and collection.kind not in MAPS and key.kind == "number":
        subscripts.note_in_range(run, collection, key)
    if key is not None and key.kind == "cursor":
        return key
    for scope in run.open_scopes() if key is not None and call.operation.key and call.callbacks else ():
        # The function runs only where the key is missing.
        scope.tested.setdefault(collection.base, []).extend(call.operands[1:2])
    made = [
        calls.call_value(run, one, call.operands[1:2], {}, call.node) for one in call.callbacks if call.operation.key
    ]
    for default in made:
        storing.store(run, collection, default)
    for default in call.operands[2:] if call.operation.key and not made else ():
        if not (call.operation.callback and default.target is not None):
            memory.include(memory.element(run, collection), default)
    is_keyed = call.operation.key and key is not None
    value = memory.view(run, collection.walked, key if is_keyed else None, keys=call.operation.name == "first_key")
    value.is_taken = call.operation.effect == "takes"
    return value


def _size(call: Call) -> Value:
    call.operands[0].is_sized = True
    value = call.run.scalar(memory.size(call.run, call.operands[0]))
    value.origins = call.operands[0].origins if call.operands[0].role == "head" else frozenset()
    return value


def _emptiness(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    if source.kind == "reader":
        return run.new("truth")
    has_items = conditions.truth(run, "<", run.scalar(ZERO), run.scalar(memory.size(run, source)))
    return has_items if call.operation.result == "has_items" else conditions.truth(run, "not", has_items)


def _position(call: Call) -> Value:
    """An index or a count: at most the size."""
    run, source = call.run, call.operands[0]
    position = run.local(memory.size(run, source)).poly
    if source.role == "alias" or (run.frame.library.copies_values and call.operation.result == "place"):
        is_iterator = source.kind != "string" or source.role == "alias"
        if is_iterator and call.operation.result == "place":
            return arithmetic.cursor(run, source.members[0] if source.role == "alias" else source, position)
    return run.scalar(position)


def _slice(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    lower, upper = call.operand(1), call.operand(2)
    width = subscripts.between(run, source, lower, upper)
    if call.operation.name == "slice_by_length" and upper is not None:
        width = call.number(2)
    is_plain = all(one.literal is not None for one in call.operands[1:])
    if call.operation.name == "sublist":
        return copy(run, source, "iterator", width)
    return subscripts.part_of(run, call.node, source, width, is_plain)


def _magnitude(call: Call) -> Value:
    """A number of the size that the operation's formula gives."""
    if call.operands[0].kind == "table":
        return _like(call._replace(operation=call.operation._replace(size=((("", "n", 1.0),),))))
    amount = operations.result_size(call)
    return call.run.scalar(amount if call.operation.name != "abs" else call.run.local(amount.magnitude()).poly)


def _memoised(call: Call) -> Value:
    wrapped = call.operands[0]
    if not isinstance(wrapped.target, list):
        return names.reference(call.run, ir.External("cache"))
    wrapped.is_memoised = True
    return wrapped


def _moved(call: Call) -> Value:
    """The contents go to the result, and leave the source empty."""
    source = call.operands[0]
    if source.kind not in ("list", "deque") or source.role != "new" or len(call.operands) > 1:
        return source
    result = copy(call.run, source, source.kind)
    result.held, result.sources = source.held, (source,)
    storing.resize(call.run, source, ZERO)
    storing.note_write(call.run, source, None, removes=True)
    return result


def _forgotten(call: Call) -> Value:
    """Clearing a function's cache."""
    storing.note_write(call.run, memory.cache_of(call.operands[0]), None, removes=True)
    return call.run.new(None)


def _mapping_part(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    part = call.operation.name.removeprefix("list_")
    kind = "set" if part == "keys" and source.kind in (*MAPS, None) else "iterator"
    result = Value("alias", source.born, "entries" if part == "entries" else kind)
    result.members, result.name = (source,), source.name
    result.over = source if part == "entries" else None
    if part == "keys":
        result.role, result.size = "new", memory.size(run, source)
        result.element = memory.element(run, source, keys=True)
    return result if not any(call.operation.time_for(source.kind)) else copy(run, result, "list")


def _counted(call: Call) -> Value:
    run = call.run
    result = copy(run, call.operands[0], "map")
    result.element = memory.among("any", run.clock, [run.scalar(memory.size(run, call.operands[0]))])
    memory.held(run, result.element).size = result.size
    return result


def _next_order(call: Call) -> Value:
    """`next_permutation` takes one from the orders that are left."""
    run, collection = call.run, call.operands[0].base
    cell = names.field_cell(run, collection, "<orders>")
    if cell.initial is None:
        cell.initial = Value("new", collection.born, "iterator")
        cell.initial.size = memory.settled(run, lambda: exponential(None, memory.peak(run, collection))).poly
    storing.grow(run, cell.initial, constant(-1))
    return conditions.truth(run, "<", run.scalar(ZERO), run.scalar(memory.size(run, cell.initial)))


def _endless(call: Call) -> Value:
    """`count`, `cycle` and `iter(function, sentinel)`: only the loop's own exits say how far it goes."""
    result = call.run.new("iterator", symbol(Size("guess", f"items taken from {call.run.text(call.node, 24)}")))
    result.is_endless = True
    if call.operation.name == "count_up":
        start, step = call.operands[0], call.operand(1)
        result.number = call.number(0) if start.kind != "list" else ZERO
        result.stride = call.number(1) if step else UNITY
    return result


def _swap(call: Call) -> Value:
    targets = [call.subject, *call.node.args][-2:] if isinstance(call.node, ir.Call) else []
    if len(targets) == len(call.operands) == 2:
        for target, value in zip(filter(None, targets), call.operands[::-1], strict=False):
            names.assign(call.run, target, value)
    return call.run.new(None)


def _table(call: Call) -> Value:
    shape = call.operands[0]
    cells = reduce(Poly.__mul__, (memory.number(call.run, one) for one in shape.items or (shape,)))
    result = operations.array(call.run, [call.run.scalar(cells)], call.node)
    result.kind = "table"
    return result


def _tuple_item(call: Call) -> Value:
    return memory.item(call.run, call.operands[0], call.operation.name == "second")


_BUILDERS: dict[str, Callable[[Call], Value]] = {
    "same": lambda call: call.operands[0],
    "like": _like,
    "extreme": _extreme,
    "range": _range,
    "element": _element,
    "size": _size,
    "has_items": _emptiness,
    "is_empty": _emptiness,
    "count": _position,
    "place": _position,
    "slice": _slice,
    "magnitude": _magnitude,
    "memoised": _memoised,
    "collected": lambda call: sized(call, call.operands[-1].kind if len(call.operands) > 1 else "list"),
    "mapping_part": _mapping_part,
    "counted": _counted,
    "swap": _swap,
    "moved": _moved,
    "forgotten": _forgotten,
    "endless": _endless,
    "next_order": _next_order,
    "new_table": _table,
    "tuple_item": _tuple_item,
    "arguments": lambda call: memory.tuple_of(
        call.run, call.operands, "tuple" if call.operation.name == "pair" else "list"
    ),
    "begin": lambda call: arithmetic.cursor(call.run, call.operands[0], ZERO),
    "end": lambda call: arithmetic.cursor(call.run, call.operands[0], memory.size(call.run, call.operands[0])),
    "power": lambda call: call.run.scalar(arithmetic.power(call.run, call.number(0), call.number(-1))),
    "divmod": lambda call: memory.tuple_of(
        call.run, [arithmetic.binary(call.run, op, call.operands[0], call.operands[-1], call.node) for op in "/%"]
    ),
    "arithmetic": lambda call: arithmetic.binary(
        call.run, call.operation.text, call.operands[0], call.operands[-1], call.node
    ),
    "unknown": lambda call: memory.named(call.run.text(call.node, 24), born=call.run.clock),
    "next_place": lambda call: arithmetic.binary(call.run, "+", call.operands[0], call.run.scalar(UNITY), call.node),
    "small": lambda call: call.run.scalar(call.run.local(UNITY).poly),
}
