"""Library operations that run a function on each element, or walk collections side by side."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant
from bigolens.cost import arithmetic, calls, loops, memory, operations, results, storing
from bigolens.cost.library_call import Call
from bigolens.cost.values import Cell, Value
from bigolens.facts.syntax import last_name
from bigolens.facts.writes import assigned_in
from bigolens.library import MAPS


def each(call: Call, callback: Value, use: Callable[[Value], None], state: Cell | None = None) -> None:
    """Run a callback as the body of a loop."""
    run, collection = call.run, call.operands[0]
    function = callback.target[0] if isinstance(callback.target, list) else None
    assigned = assigned_in(function.body, run.frame.library) - function.locals if function else set()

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
    if call.operation.name.startswith("sort") and "key" in call.keywords and (not function or len(function.params) < 2):
        # A key is worked out once for each item, unlike a comparison.
        times = memory.length(run, collection)
    before = len(run.scope.charges)
    loops.over(run, call.node, call.subject, collection, assigned | {""}, body, times=times)
    # The operation has paid for the passes themselves.
    run.scope.charges[before:] = [due for due in run.scope.charges[before:] if len(due.steps) > 1]


def _mapped(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    is_lazy = source.kind == "iterator" or run.frame.library.maps_lazily
    result = run.new("iterator" if is_lazy else "list", ZERO)

    def keep(value: Value) -> None:
        if call.operation.result == "flattened":
            operations.add_all(run, result, value)
        else:
            storing.store(run, result, value)

    if not call.callbacks and call.operation.result == "flattened":
        loops.over(run, call.node, call.subject, source, set(), keep)
        cost = run.symbols.bound(memory.size(run, result))
        run.charge(
            run.step("operation", call.operation.name, call.node, call.operation.text, call.subject, cost), source
        )
        return result
    if not call.callbacks:
        return results.copy(run, source, result.kind)
    each(call, call.callbacks[0], keep)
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
        return results.copy(run, source, "list")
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

    each(call, callbacks[-1], keep, state)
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
        return results.copy(run, items, start.kind, size)
    count = run.symbols.bound(memory.size(run, source))
    if source.path is not None and items.kind != "truth":
        # One size for the whole sum keeps a table over it as small as people state it.
        return memory.named(f"sum({source.name})")
    return run.scalar(
        run.local(lambda: count * (memory.number(run, items).bound() if count.is_constant else count**0)).poly
    )


def _together(call: Call) -> Value:
    """`zip`, `enumerate` and `product`: tuples with one item from each operand."""
    run, name = call.run, call.operation.name
    sources = call.operands if name in ("zip", "product") else call.operands[:1] * (1 + (name == "neighbours"))
    sizes = [memory.size(run, source) for source in sources]
    if call.spreads and name == "zip":
        column = results.copy(run, memory.view(run, sources[0]), "list", sizes[0])
        result = results.copy(run, sources[0], "iterator", memory.size(run, memory.view(run, sources[0])))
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
        size = arithmetic.power(run, constant(2), size) if call.spreads else size
        size = size if times is UNITY else arithmetic.power(run, size, times)
    else:
        sizes = [size for size, source in zip(sizes, sources, strict=True) if not source.is_endless] or sizes
        size = run.symbols.one_of(run.clock, sizes, "min")
    result = run.new("iterator", size)
    items = [memory.view(run, source, keys=source.kind in MAPS) for source in sources]
    items = [run.scalar(run.local(size).poly), *items] if name == "enumerate" else items
    if name in ("enumerate", "zip", "neighbours"):
        result.sources = [None, *sources] if name == "enumerate" else sources
    if name == "group":
        groups = run.new("iterator", size)
        groups.element = memory.among("any", run.clock, [results.copy(run, sources[0], "iterator")])
        memory.held(run, groups).size = size
        result.sources = [sources[0], groups]
        items.append(memory.view(run, groups))
    result.element = memory.among("any", run.clock, [memory.tuple_of(run, items)])
    return result


def _selections(call: Call) -> Value:
    """`combinations` and `permutations`."""
    run, source = call.run, call.operands[0]
    count = call.number(1) if len(call.operands) > 1 else memory.size(run, source)
    is_fixed = count.constant is not None
    result = run.new(
        "iterator", arithmetic.power(run, memory.size(run, source), count) if is_fixed else operations.result_size(call)
    )
    result.element = memory.among("any", run.clock, [results.copy(run, source, "list", count)])
    return result


def _collector(call: Call) -> Value:
    value = Value("collector", call.run.clock, {"to_set": "set", "to_map": "map"}.get(call.operation.name, "list"))
    value.members = [one for one in call.operands if isinstance(one.target, list)]
    if isinstance(call.node, ir.Call) and last_name(call.node.callee) == "toCollection":
        made = (one.type.name if isinstance(one, ir.New) else last_name(one) for one in ir.walk(call.node.args, True))
        value.kind = next(filter(None, (call.run.frame.library.types.get(name or "") for name in made)), value.kind)
    return value


BUILDERS: dict[str, Callable[[Call], Value]] = {
    "mapped": _mapped,
    "flattened": _mapped,
    "generated": _generated,
    "fold": _fold,
    "sum": _sum,
    "together": _together,
    "selections": _selections,
    "collector": _collector,
}
