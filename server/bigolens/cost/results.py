"""What each library operation gives back. `result` in the library data names one of these builders, or a kind."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

from bigolens import ir
from bigolens.cost import arithmetic, calls, conditions, loops, memory, names, operations, subscripts
from bigolens.cost.algebra import exponential, minimum
from bigolens.cost.exact import UNITY, ZERO, Poly, constant
from bigolens.cost.progress import divide
from bigolens.cost.state import Run
from bigolens.cost.syntax import assigned_in, last_name
from bigolens.cost.values import Cell, Value
from bigolens.library import COLLECTIONS, MAPS, Operation


class Call(NamedTuple):
    run: Run
    operation: Operation
    operands: list[Value]
    node: ir.Node
    subject: ir.Node | None
    keywords: Mapping[str, Value]

    @property
    def callbacks(self) -> list[Value]:
        given = [*self.operands[1:], *(value for name, value in self.keywords.items() if name == "key")]
        key = self.keywords.get("key")
        if key is not None and key.parent is not None and key.step in ("index", "count"):
            # Only a sequence has these methods, whatever else is known of it. They are not its fields.
            (key.parent.fields or {}).pop(str(key.step), None)
            return [names.reference(self.run, ir.External(str(key.step)), key.parent)]
        known = [one for one in given if one.kind == "function" or (one.target is not None and one.kind is None)]
        handed_on = [member for one in given if one.role == "collector" for member in one.members]
        return known or handed_on or (given[:1] if self.operation.needs_callback else [])

    def operand(self, position: int) -> Value | None:
        return self.operands[position] if position < len(self.operands) else None

    def number(self, position: int) -> Poly:
        return memory.number(self.run, self.operands[position])

    def size(self) -> Poly:
        return operations.amount(
            self.run, self.operation.size, operations.counted_operands(self.run, self.operation, self.operands)
        )


def build(call: Call) -> Value:
    name = call.operation.result
    if call.operation.callback and name not in ("mapped", "flattened", "fold", "generated"):
        for callback in call.callbacks:
            _each(call, callback, lambda _: None)
    builder = _BUILDERS.get(name)
    return builder(call) if builder else _collection(call, name) if name in COLLECTIONS else call.run.new(name or None)


def _each(call: Call, callback: Value, use: Callable[[Value], None], state: Cell | None = None) -> None:
    """Run a callback as the body of a loop."""
    run, collection = call.run, call.operands[0]
    function = callback.target[0] if isinstance(callback.target, list) else None
    assigned = assigned_in(function.body) - function.locals if function else set()

    def body(current: Value) -> None:
        position = run.scalar(run.local(memory.size(run, collection)).poly)
        args = [current, position, collection]
        if collection.kind in MAPS:
            args = [memory.view(run, collection, keys=True), current][:: 1 if run.frame.library.implicit_this else -1]
        elif call.operation.name.startswith("sort"):
            args = [current, memory.view(run, collection)]
        if state is not None:
            args.insert(0, memory.read(run, state))
        count = len(function.params) if function else 1 + (state is not None)
        is_unbound = function is not None and function.owner is not None and callback.receiver is None
        count += is_unbound and function is not None and not function.is_static and bool(function.name)
        use(calls.call_value(run, callback, args[:count], {}, call.node))

    times = operations.amount(run, call.operation.callback, call.operands)
    before = len(run.scope.charges)
    loops.over(run, call.node, call.subject, collection, assigned | {""}, body, times=times)
    # The operation has paid for the passes themselves.
    run.scope.charges[before:] = [due for due in run.scope.charges[before:] if len(due.steps) > 1]


def copy(run: Run, source: Value, kind: str | None, size: Poly | None = None) -> Value:
    result = run.new(kind, memory.size(run, source) if size is None else size)
    result.origins, result.is_read = source.origins, source.is_read
    if kind in ("string", "builder"):
        return result
    if source.kind == "entries" or (
        source.kind in MAPS and kind not in MAPS and run.frame.library.map_items == "entry"
    ):
        pairs = source.members[0] if source.kind == "entries" else source
        entry = memory.tuple_of(run, [memory.view(run, pairs, keys=True), memory.view(run, pairs)])
        result.element = memory.among("any", run.clock, [entry])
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


def _collection(call: Call, kind: str | None) -> Value:
    run, source = call.run, call.operands[0]
    if call.operation.name == "iterate" and source.stride is not None:
        return source
    if call.operation.is_textual and (source.is_piece or source.kind in ("number", "character", "truth", "object")):
        result = run.new(kind)
        result.size, result.is_piece = memory.size(run, source) if source.is_piece else UNITY, True
        result.is_read, result.origins = source.is_read, source.origins
        return result
    result = copy(run, source, kind, call.size())
    result.is_read = source.is_being_read and call.operation.converts
    if call.operation.name == "iterate":
        result.sources = (source,)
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
        memory.grow(run, memory.held(run, collection), cells)
        run.charge(run.step("operation", "allocate", node, "`{}` is filled with rows", None, run.symbols.bound(cells)))


def _like(call: Call) -> Value:
    result = _collection(call, call.operands[0].kind or "list")
    result.kind_is_guess = call.operands[0].kind is None
    return result


def _mapped(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    is_lazy = source.kind == "iterator" or run.frame.library.maps_lazily
    result = run.new("iterator" if is_lazy else "list", ZERO)

    def keep(value: Value) -> None:
        if call.operation.result == "flattened":
            operations.add_all(run, result, value)
        else:
            memory.store(run, result, value)

    if not call.callbacks and call.operation.result == "flattened":
        loops.over(run, call.node, call.subject, source, set(), keep)
        cost = run.symbols.bound(memory.size(run, result))
        run.charge(
            run.step("operation", call.operation.name, call.node, call.operation.text, call.subject, cost), source
        )
        return result
    if not call.callbacks:
        return copy(run, source, result.kind)
    _each(call, call.callbacks[0], keep)
    if call.operation.result != "flattened":
        result.size = memory.size(run, source)
        result.is_read = source.is_being_read
    return result


def _generated(call: Call) -> Value:
    """`Array.from`, which also takes `{length: n}`, and `Arrays.setAll`."""
    run, source = call.run, call.operands[0]
    if source.fields and "length" in source.fields:
        source = operations.array(run, [memory.read(run, source.fields["length"])], call.node)
        call = call._replace(operands=[source, *call.operands[1:]])
    if not call.callbacks:
        return copy(run, source, "list")
    result = _mapped(call)
    result.kind = "list"
    if call.operation.effect:
        memory.include(memory.element(run, source), memory.element(run, result))
    return result


def _fold(call: Call) -> Value:
    run, callbacks = call.run, call.callbacks
    starts = [one for one in call.operands[1:] if one not in callbacks]
    state = Cell("", run.clock)
    state.initial = starts[0] if starts else memory.view(run, call.operands[0])
    if not callbacks:
        return _sum(call)

    def keep(value: Value) -> None:
        if value is not memory.read(run, state):
            run.scope.state[state] = value

    _each(call, callbacks[-1], keep, state)
    return memory.read(run, state)


def _sum(call: Call) -> Value:
    run, source, start = call.run, call.operands[0], call.operand(1) or call.keywords.get("start")
    items = memory.view(run, source)
    if start is not None and start.kind in ("list", "tuple"):
        size = memory.size(run, source) * memory.size(run, items)
        cost = run.symbols.bound(memory.size(run, source) * size)
        run.charge(
            run.step("operation", "sum_lists", call.node, "`{}` copies the total for each list", call.node, cost),
            source,
        )
        return copy(run, items, start.kind, size)
    count = run.symbols.bound(memory.size(run, source))
    if source.path is not None and items.kind != "truth":
        # One size for the whole sum keeps a table over it as small as people state it.
        return memory.named(f"sum({source.name})")
    return run.scalar(
        run.local(lambda: count * (memory.number(run, items).bound() if count.is_constant else count**0)).poly
    )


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


def _together(call: Call) -> Value:
    """`zip`, `enumerate` and `product`: tuples with one item from each operand."""
    run, name = call.run, call.operation.name
    sources = call.operands if name in ("zip", "product") else call.operands[:1] * (1 + (name == "neighbours"))
    is_spread = isinstance(call.node, ir.Call) and any(isinstance(one, ir.Spread) for one in call.node.args)
    sizes = [memory.size(run, source) for source in sources]
    if is_spread and name == "zip":
        column = copy(run, memory.view(run, sources[0]), "list", sizes[0])
        result = copy(run, sources[0], "iterator", memory.size(run, memory.view(run, sources[0])))
        result.element = memory.among("any", run.clock, [column])
        memory.held(run, result).size = memory.first_size(run, result) * sizes[0]
        run.charge(
            run.step(
                "operation",
                "copy",
                call.node,
                "`{}` transposes",
                call.node,
                memory.size(run, memory.held(run, result)).bound(),
            )
        )
        return result
    if name == "product":
        size = reduce(Poly.__mul__, sizes)
        times = memory.number(run, call.keywords["repeat"]) if "repeat" in call.keywords else UNITY
        size = arithmetic.power(run, constant(2), size) if is_spread else size
        size = size if times is UNITY else arithmetic.power(run, size, times)
    else:
        size = sizes[0] if len(sizes) == 1 else run.local(reduce(minimum, map(run.symbols.bound, sizes))).poly
    result = run.new("iterator", size)
    items = [memory.view(run, source, keys=source.kind in MAPS) for source in sources]
    items = [run.scalar(run.local(size).poly), *items] if name == "enumerate" else items
    if name in ("enumerate", "zip", "neighbours"):
        result.sources = [None, *sources] if name == "enumerate" else sources
    if name == "group":
        items.append(copy(run, sources[0], "iterator"))
        memory.held(run, result).size = size
    result.element = memory.among("any", run.clock, [memory.tuple_of(run, items)])
    return result


def _selections(call: Call) -> Value:
    """`combinations` and `permutations`."""
    run, source = call.run, call.operands[0]
    count = call.number(1) if len(call.operands) > 1 else memory.size(run, source)
    is_fixed = count.constant is not None
    result = run.new("iterator", arithmetic.power(run, memory.size(run, source), count) if is_fixed else call.size())
    result.element = memory.among("any", run.clock, [copy(run, source, "list", count)])
    return result


def _element(call: Call) -> Value:
    run, collection, key = call.run, call.operands[0], call.operand(1)
    if call.operation.key and key is not None and collection.kind not in MAPS and key.kind == "number":
        subscripts.note_in_range(run, collection, key)
    if key is not None and key.kind == "cursor":
        return key
    made = [calls.call_value(run, one, [key] if key else [], {}, call.node) for one in call.callbacks]
    for default in made if call.operation.key else ():
        memory.store(run, collection, default)
    for default in call.operands[2:] if call.operation.key and not made else ():
        memory.include(memory.element(run, collection), default)
    is_keyed = call.operation.key and key is not None
    value = memory.view(run, collection, key if is_keyed else None, keys=call.operation.name == "first_key")
    value.is_taken = call.operation.effect == "takes"
    return value


def _size(call: Call) -> Value:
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


def _split(call: Call) -> Value:
    run, text = call.run, call.operands[0]
    limit = call.operands[2].literal if len(call.operands) > 2 else None
    is_piece = text.is_piece and not text.is_read
    result = run.new("list", None if is_piece else constant(2) if limit else memory.size(run, text))
    result.size, result.is_piece, result.is_read = result.size or memory.size(run, text), is_piece, text.is_read
    word = run.new("string")
    word.size, word.is_read = memory.size(run, text), text.is_read
    if text.is_read:
        word.role, word.path = "input", (text.name, ("[]",))
    result.element = memory.among("any", run.clock, [word])
    memory.held(run, result).size = ZERO if is_piece else memory.size(run, text)
    return result


def _joined(call: Call) -> Value:
    run = call.run
    parts = next((one for one in call.operands if one.kind != "string"), call.operands[-1])
    size = memory.length(run, parts) + (memory.size(run, parts.held) if parts.held is not None else ZERO)
    if parts.is_piece and parts.kind == "list" and parts.role == "new":
        return _collection(call._replace(operands=[parts]), "string")
    subject = call.node.args[0] if parts is not call.operands[0] and isinstance(call.node, ir.Call) else call.subject
    run.charge(run.step("operation", "join", call.node, "joins `{}`", subject, run.symbols.bound(size)), parts)
    return run.new("string", size)


def _to_text(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    if source.kind in COLLECTIONS:
        if not source.is_piece:
            cost = run.symbols.bound(memory.length(run, source))
            run.charge(
                run.step("operation", "to_text", call.node, "`{}` is copied as text", call.subject, cost), source
            )
        return _collection(call, "string")
    # Digits cost nothing until the code goes through them.
    digits = run.new("string")
    digits.size = run.local(lambda: memory.number(run, source).magnitude().log()).poly
    digits.is_piece, digits.origins = True, source.origins
    return digits


def _to_number(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    if (
        source.kind in ("number", "cursor", "character")
        or (source.kind is None and source.role != "input")
        or (source.literal is None and (source.path is not None or source.role == "view"))
    ):
        result = run.scalar(call.number(0))
    else:
        result = run.scalar(UNITY if source.literal else run.local(lambda: _parsed(call)).poly)
    result.origins, result.is_read = source.origins, source.is_read
    return result


def _parsed(call: Call) -> Poly:
    return memory.number(call.run, memory.named(call.run.text(call.node, 24)))


def _magnitude(call: Call) -> Value:
    """A number of the size that the operation's formula gives."""
    if call.operands[0].kind == "table":
        return _like(call._replace(operation=call.operation._replace(size=((("", "n", 1.0),),))))
    amount = call.size()
    return call.run.scalar(amount if call.operation.name != "abs" else call.run.local(amount.magnitude()).poly)


def _read(call: Call) -> Value:
    run, name = call.run, call.operation.name
    if name == "read_into" and isinstance(call.node, ir.Call):
        for target in call.node.args[1:]:
            operations.read_into(run, target)
        return run.new("reader")
    value = operations.read_input(run, call.node, {"read_number": "number", "read_lines": "list"}.get(name, "string"))
    value.is_piece = value.is_piece and name == "read"
    return value


def _memoised(call: Call) -> Value:
    wrapped = call.operands[0]
    if not isinstance(wrapped.target, list):
        return names.reference(call.run, ir.External("cache"))
    wrapped.is_memoised = True
    return wrapped


def _collector(call: Call) -> Value:
    value = Value("collector", call.run.clock, {"to_set": "set", "to_map": "map"}.get(call.operation.name, "list"))
    value.members = [one for one in call.operands if isinstance(one.target, list)]
    if isinstance(call.node, ir.Call) and last_name(call.node.callee) == "toCollection":
        made = (one.type.name if isinstance(one, ir.New) else last_name(one) for one in ir.walk(call.node.args, True))
        value.kind = next(filter(None, (call.run.frame.library.types.get(name or "") for name in made)), value.kind)
    return value


def _mapping_part(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    part = call.operation.name.removeprefix("list_")
    kind = "set" if part == "keys" and source.kind in (*MAPS, None) else "iterator"
    result = Value("alias", source.born, "entries" if part == "entries" else kind)
    result.members, result.name = (source,), source.name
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
    memory.grow(run, cell.initial, constant(-1))
    return conditions.truth(run, "<", run.scalar(ZERO), run.scalar(memory.size(run, cell.initial)))


def _swap(call: Call) -> Value:
    if isinstance(call.node, ir.Call) and len(call.node.args) == len(call.operands) == 2:
        for target, value in zip(call.node.args, call.operands[::-1], strict=True):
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
    "mapped": _mapped,
    "flattened": _mapped,
    "generated": _generated,
    "fold": _fold,
    "sum": _sum,
    "extreme": _extreme,
    "range": _range,
    "together": _together,
    "selections": _selections,
    "element": _element,
    "size": _size,
    "has_items": _emptiness,
    "is_empty": _emptiness,
    "count": _position,
    "place": _position,
    "slice": _slice,
    "split": _split,
    "joined": _joined,
    "to_text": _to_text,
    "to_number": _to_number,
    "magnitude": _magnitude,
    "read": _read,
    "memoised": _memoised,
    "collector": _collector,
    "collected": lambda call: _collection(call, call.operands[-1].kind if len(call.operands) > 1 else "list"),
    "mapping_part": _mapping_part,
    "counted": _counted,
    "swap": _swap,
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
