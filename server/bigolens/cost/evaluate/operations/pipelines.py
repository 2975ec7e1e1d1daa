"""Operations that run a function on each element, or walk collections side by side."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

from bigolens import ir
from bigolens.bounds.algebra import Bound, Measure, Size, of
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant, symbol
from bigolens.cost.domain import elements, measures, storing, variables
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.symbols import Ceiling, Meaning
from bigolens.cost.domain.values import Cell, Iteration, Role, Value, named
from bigolens.cost.evaluate import arithmetic, containers, loops
from bigolens.cost.evaluate.operations import contents, costs
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.facts.syntax import inside, last_name
from bigolens.facts.writes import assigned_in
from bigolens.library import MAPS

_ACCUMULATOR = ""
"""The name of the variable that a fold keeps its result in."""


def each(call: LibraryCall, callback: Value, use: Callable[[Value], None], accumulator: Cell | None = None) -> None:
    """Run a callback as the body of a loop, and hand each of its results to `use`."""
    run, function = call.run, callback.function
    assigned = assigned_in(function.body, run.library) - function.locals if function else set()

    def body(current: Value) -> None:
        args = _callback_arguments(call, current)
        if accumulator is not None:
            args.insert(0, variables.read(run, accumulator))
        count = _arity(callback, function) if function else 1 + (accumulator is not None)
        use(run.call(callback, CallSite(call.node, args[:count])))

    times = costs.callback_count(call)
    has_key = run.library.names.key_argument in call.keywords and (not function or len(function.params) < 2)
    if call.operation.compares and has_key:
        # A key is worked out once for each item, unlike a comparison.
        times = measures.metered_size(run, call.first)
    first_charge = len(run.scope.charges)
    loops.over(run, call.node, call.subject, call.first, assigned | {_ACCUMULATOR}, body, times=times)
    # The operation has paid for the passes themselves.
    run.scope.charges[first_charge:] = [charge for charge in run.scope.charges[first_charge:] if len(charge.steps) > 1]


def _callback_arguments(call: LibraryCall, current: Value) -> list[Value]:
    run, collection = call.run, call.first
    position = run.scalar(run.local(call.size()).poly)
    if collection.kind in MAPS:
        key = elements.view(run, collection, keys=True)
        return [key, current] if run.library.implicit_this else [current, key]
    return [current, elements.view(run, collection)] if call.operation.compares else [current, position, collection]


def _arity(callback: Value, function: ir.Function) -> int:
    """A method that is not bound takes its receiver first."""
    is_unbound = function.owner is not None and callback.receiver is None and not function.is_static and function.name
    return len(function.params) + bool(is_unbound)


def _new_sequence(call: LibraryCall) -> Value:
    if call.first.kind == "table" and call.operation.result == "mapped":
        return call.run.new("table", ZERO)
    is_lazy = call.first.kind == "iterator" or call.run.library.maps_lazily
    return call.run.new("iterator" if is_lazy else "list", ZERO)


def _mapped(call: LibraryCall) -> Value:
    run, result = call.run, _new_sequence(call)
    if not call.callbacks:
        return containers.copy(run, call.first, result.kind)
    each(call, call.callbacks[0], partial(storing.store, run, result))
    result.size, result.is_from_input = call.size(), call.first.is_raw_input
    return result


def _flattened(call: LibraryCall) -> Value:
    run, operation, result = call.run, call.operation, _new_sequence(call)
    add_row = partial(containers.add_all, run, result)
    if call.callbacks:
        each(call, call.callbacks[0], add_row)
    else:
        loops.over(run, call.node, call.subject, call.first, set(), add_row)
        run.charge(operation.name, call.node, operation.text, call.subject, measures.size(run, result), call.first)
    result.kind = operation.variant or result.kind
    return result


def _generated(call: LibraryCall) -> Value:
    """A list of a callback's results, for each item of a collection or up to a count or a record's length."""
    run, source = call.run, call.first
    length = (source.fields or {}).get(run.library.names.length_field)
    if length or call.operation.variant == "counted":
        source = containers.array(run, [variables.read(run, length) if length else source], call.node)
        call = call._replace(operands=[source, *call.operands[1:]])
    if not call.callbacks:
        return source if call.operation.effect else containers.copy(run, source, "list")
    result = _mapped(call)
    # Written in place, only new rows take more memory.
    result.kind = "iterator" if call.operation.effect and result.pool is None else "list"
    if call.operation.effect:
        elements.may_hold_items_of(run, source, result)
    return result


def _fold(call: LibraryCall) -> Value:
    run, callbacks = call.run, call.callbacks
    starts = [one for one in call.operands[1:] if one not in callbacks]
    accumulator = Cell(_ACCUMULATOR, run.clock)
    accumulator.initial = starts[0] if starts else elements.view(run, call.first)
    if not callbacks:
        return _sum(call)

    def keep(value: Value) -> None:
        if value is not variables.read(run, accumulator):
            run.scope.state[accumulator] = value

    each(call, callbacks[-1], keep, accumulator)
    return variables.read(run, accumulator)


def _sum(call: LibraryCall) -> Value:
    run, source = call.run, call.first
    start, item = call.operand(1) or call.keywords.get(run.library.names.start_argument), elements.view(run, source)
    if start is not None and start.kind in ("list", "tuple"):
        size = call.size() * measures.size(run, item)
        run.charge("sum_lists", call.node, "`{}` copies the total for each list", call.node, call.size() * size, source)
        return containers.copy(run, item, start.kind, size)
    count = run.symbols.bound(call.size())
    if source.path is not None and item.kind != "truth":
        # One size for the whole sum keeps a table over it as small as people state it.
        return named(f"sum({source.name})")
    amounts = measures.number(run, item).bound()
    return run.scalar(run.local(amounts if count.is_constant else _whole_sum(call, count, amounts)).poly)


def _whole_sum(call: LibraryCall, count: Bound, amounts: Bound) -> Ceiling:
    """A sum of constants is their count. Any other is one size."""
    whole = of(Size(Measure.NUMBER, f"sum({call.first.name or call.run.text(call.subject or call.node, 24)})"))
    return lambda: whole if call.run.symbols.resolve(amounts).sizes else count


def _together(call: LibraryCall) -> Value:
    """An iterator of tuples with one item from each source."""
    run, variant = call.run, call.operation.variant
    if variant == "zip":
        return _transposed(call) if call.spreads else _side_by_side(run, call.operands)
    if variant == "enumerate":
        return _side_by_side(run, [None, call.first])
    if variant == "neighbours":
        return _side_by_side(run, [call.first, call.first])
    return _product(call) if variant == "product" else _groups(call)


def _side_by_side(run: Run, sources: Sequence[Value | None]) -> Value:
    """None stands for the position."""
    sizes = [(source, measures.size(run, source)) for source in sources if source]
    finite = [size for source, size in sizes if not source.iteration.is_endless]
    shortest = run.symbols.one_of(run.clock, finite or [size for _, size in sizes], Meaning.MIN)
    items = [elements.iterated(run, source) if source else run.scalar(run.local(shortest).poly) for source in sources]
    result = _tuples(run, shortest, items)
    result.iteration = Iteration(sources)
    return result


def _tuples(run: Run, size: Poly, items: list[Value]) -> Value:
    result = run.new("iterator", size)
    result.element = run.any_of(elements.tuple_of(run, items))
    return result


def _transposed(call: LibraryCall) -> Value:
    run, rows = call.run, call.first
    height, *_ = [measures.size(run, operand) for operand in call.operands]
    column = containers.copy(run, elements.view(run, rows), "list", height)
    width = measures.size(run, elements.view(run, rows))
    result = containers.copy(run, rows, "iterator", width)
    result.element = run.any_of(column)
    pool = elements.pool_of(result)
    pool.size = width * height
    run.charge("copy", call.node, "`{}` transposes", call.node, measures.size(run, pool).bound())
    return result


def _product(call: LibraryCall) -> Value:
    run = call.run
    size = reduce(Poly.__mul__, [measures.size(run, source) for source in call.operands])
    repeats = call.keywords.get(run.library.names.repeat_argument)
    times = measures.number(run, repeats) if repeats else UNITY
    if call.spreads and elements.element(run, call.operands[-1]).kind == "range":
        # One range for each axis: these are the cells of an array, whose number is a size of its own.
        size = symbol(Size(Measure.SIZE, run.text(call.node, 24)))
    elif call.spreads:
        size = arithmetic.power(run, constant(2), size)
    if times is not UNITY:
        size = arithmetic.power(run, size, times)
    return _tuples(run, size, [elements.iterated(run, source) for source in call.operands])


def _groups(call: LibraryCall) -> Value:
    """Each key comes with a run of the items, and the runs add up to the whole."""
    run, source, size = call.run, call.first, call.size()
    key, groups = elements.iterated(run, source), run.new("iterator", size)
    groups.element = run.any_of(containers.copy(run, source, "iterator"))
    elements.pool_of(groups).size = size
    result = _tuples(run, size, [key, elements.view(run, groups)])
    result.iteration = Iteration([source, groups])
    return result


def _selections(call: LibraryCall) -> Value:
    """The combinations or permutations of a collection."""
    run = call.run
    count = call.number(1) if len(call.operands) > 1 else call.size()
    size = costs.result_size(call) if count.constant is None else arithmetic.power(run, call.size(), count)
    result = run.new("iterator", size)
    result.element = run.any_of(containers.copy(run, call.first, "list", count))
    return result


def _collector(call: LibraryCall) -> Value:
    """Without a variant it makes what the collector inside it makes. One that `is_sized` makes a map of groups."""
    variant = call.operation.variant
    inner = next((one for one in call.operands if one.role is Role.COLLECTOR), None)
    kind = "map" if variant == "groups" else variant or (inner.kind if inner else "list")
    value = Value(Role.COLLECTOR, call.run.clock, _supplied_kind(call, kind) or kind)
    value.members = [*(one for one in call.operands if one.function is not None), *(inner.members if inner else ())]
    if variant == "groups":
        value.is_sized = inner is None or inner.kind in contents.ROWS
    elif inner is not None and not variant:
        value.is_sized = inner.is_sized
    return value


def _supplied_kind(call: LibraryCall, usual: str | None) -> str | None:
    """The kind that an argument such as `TreeMap::new` makes."""
    library, node = call.run.library, call.node
    if not isinstance(node, ir.Call):
        return None
    if last_name(node.callee) == library.names.collector_of_type:
        made = [one.type.name if isinstance(one, ir.New) else last_name(one) for one in inside(*node.args)]
        return next(filter(None, (library.types.get(name or "") for name in made)), None)
    suppliers = (one.owner for one in node.args if isinstance(one, ir.Attr) and one.name == ir.CONSTRUCTOR)
    kinds = (library.types.get(last_name(owner) or "") for owner in suppliers)
    return next((kind for kind in kinds if kind in MAPS and usual in MAPS), None)


BUILDERS: dict[str, Builder] = {
    "mapped": _mapped,
    "flattened": _flattened,
    "generated": _generated,
    "fold": _fold,
    "sum": _sum,
    "together": _together,
    "selections": _selections,
    "collector": _collector,
}
