"""Results that are collections, their elements, or the operands themselves."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size
from bigolens.bounds.exact import UNITY, ZERO, constant, symbol
from bigolens.cost.domain import activity, elements, measures, storing
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Iteration, Role, Value, alias_of, named
from bigolens.cost.evaluate import containers, names, subscripts
from bigolens.cost.evaluate.operations import costs, tables
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.cost.summary import DeclaredType
from bigolens.facts.syntax import called
from bigolens.library import COLLECTIONS, MAPS, SCALARS, Effect


def sized(call: LibraryCall, kind: str | None) -> Value:
    """A copy of the first operand, of the length that the operation's formula gives."""
    run, source, operation = call.run, call.first, call.operation
    if operation.is_textual and (source.is_unit_size or source.kind in SCALARS or source.kind == "object"):
        result = run.new(kind)
        result.size, result.is_unit_size = call.size() if source.is_unit_size else UNITY, True
        result.is_from_input, result.is_digits, result.origins = source.is_from_input, source.is_digits, source.origins
        return result
    if kind == source.kind == "table":
        return tables.allocate(run, [costs.result_size(call), *tables.dimensions(run, source)[1:]], source)
    result = containers.copy(run, source, kind, costs.result_size(call))
    result.is_from_input = source.is_raw_input and operation.converts
    if source.is_from_input and operation.converts:
        result.path = source.path
    if operation.variant == "lazy":
        result.iteration, result.number = Iteration((source,), source.iteration.stride), source.number
    elif operation.variant == "of_all":
        for other in call.operands[1:]:
            elements.may_hold_items_of(run, result, other)
    return result


def like(call: LibraryCall) -> Value:
    source = call.first
    keeps_unknown_kind = call.operation.name in ("copy", "union")
    result = sized(call, source.kind or (None if keeps_unknown_kind else "list"))
    result.kind_is_guess, result.is_sized = source.kind is None or source.kind_is_guess, True
    return result


def _range(call: LibraryCall) -> Value:
    run = call.run
    start, stop = (ZERO, call.number(0)) if len(call.operands) == 1 else (call.number(0), call.number(1))
    stride = call.number(2) if len(call.operands) > 2 else UNITY
    result = run.new("range")
    result.number, result.iteration = start, Iteration(stride=stride)
    result.size = (start - stop if stride.is_negative else stop - start).divided_by(stride.absolute)
    result.element = run.any_of(run.scalar(start), run.scalar(stop))
    return result


def _endless(call: LibraryCall) -> Value:
    """Only the exits of the loop over it say how far it goes."""
    name = f"items taken from {call.run.text(call.node, 24)}"
    result, stride = call.run.new("iterator", symbol(Size(Measure.GUESS, name))), None
    if call.operation.variant == "counting":
        # A call without arguments has an empty list for its operand.
        result.number = ZERO if call.first.kind == "list" else call.number(0)
        stride = call.number(1) if len(call.operands) > 1 else UNITY
    result.iteration = Iteration(stride=stride, is_endless=True)
    return result


def _element(call: LibraryCall) -> Value:
    run, collection, operation, second = call.run, call.first, call.operation, call.operand(1)
    if second is not None and second.kind == "cursor":
        return second
    key = second if operation.key else None
    if key is not None and key.kind == "number" and collection.kind not in MAPS:
        activity.note_in_range(run, collection, key)
    if operation.key:
        _add_defaults(call)
    value = elements.view(run, collection.walked, key, keys=operation.variant == "key")
    value.is_taken = operation.effect is Effect.TAKES
    return value


def _add_defaults(call: LibraryCall) -> None:
    """What a missing key gives: the result of a callback, or else a further operand."""
    run, collection, callbacks, keys = call.run, call.first, call.callbacks, call.operands[1:2]
    if not callbacks:
        for default in call.operands[2:]:
            if not (call.operation.callback and default.referent is not None):
                elements.may_hold(run, collection, default)
        return
    for key in keys:
        # The callback runs only where the key is missing.
        activity.note_tested(run, collection.base, key)
    for default in [run.call(callback, CallSite(call.node, list(keys))) for callback in callbacks]:
        storing.store(run, collection, default)


def _slice(call: LibraryCall) -> Value:
    run, variant = call.run, call.operation.variant
    if not variant and (piece := subscripts.next_piece(run, call.node, call.first, call.operand(1), call.operand(2))):
        return piece
    width = subscripts.between(run, call.first, call.operand(1), call.operand(2))
    if variant == "counted" or (variant == "by_length" and len(call.operands) > 2):
        width = call.number(-1)
    if variant == "view":
        return containers.copy(run, call.first, "iterator", width)
    has_fixed_ends = all(one.literal is not None for one in call.operands[1:])
    return subscripts.part_of(run, call.node, call.first, width, has_fixed_ends)


def _mapping_part(call: LibraryCall) -> Value:
    """A map's keys, values or entries: a view of them, or a list where the operation takes time."""
    run, source, variant = call.run, call.first, call.operation.variant
    part = Value(Role.ALIAS, source.born, "iterator")
    part.members, part.name = (source,), source.name
    if variant == "entries":
        part.kind, part.over = "entries", source
    elif variant == "keys":
        kind = "sorted_set" if source.kind == "sorted_map" else "set"
        part.kind = kind if source.kind in MAPS or source.kind is None else "iterator"
        part.role, part.size, part.element = Role.NEW, call.size(), elements.element(run, source, keys=True)
    return containers.copy(run, part, "list") if any(call.operation.time_for(source.kind)) else part


def _counted(call: LibraryCall) -> Value:
    """A map of counters that add up to the operand's length."""
    result = containers.copy(call.run, call.first, "map")
    result.element = call.run.any_of(call.run.scalar(call.size()))
    elements.pool_of(result.element).size = result.size
    return result


def _grouped(call: LibraryCall, kind: str = "map") -> Value:
    """Lists that add up to the operand's length, by key or side by side."""
    run, size = call.run, call.size()
    result = run.new(kind, constant(2) if call.operation.variant == "halves" else size)
    result.element = run.any_of(containers.copy(run, call.first, "list"))
    result.keys = run.any_of(elements.element(run, call.first))
    elements.pool_of(result).size = size
    return result


def _collected(call: LibraryCall) -> Value:
    collector = call.operands[-1]
    kind = collector.kind if collector.role is Role.COLLECTOR else "list"
    if kind not in COLLECTIONS:
        return call.run.scalar(call.run.local(call.size()).poly)
    return _grouped(call, kind) if collector.is_sized else sized(call, kind)


def _counted_out(call: LibraryCall) -> Value:
    """A range that is stored."""
    items = _range(call)
    result = containers.copy(call.run, items, call.operation.variant)
    call.run.charge("allocate", call.node, "`{}` is allocated", call.node, measures.size(call.run, items))
    return result


def _tree_part(call: LibraryCall) -> Value:
    part = alias_of(call.first)
    part.declared = DeclaredType(ir.Type(call.run.library.names.tree_part_type), call.run.module)
    return part


def _interval(call: LibraryCall) -> Value:
    """A slice as a value, which has its two ends."""
    result = call.run.new("object")
    result.items = call.operands[:2] if len(call.operands) > 1 else [call.run.scalar(ZERO), call.first]
    return result


def _unknown(call: LibraryCall) -> Value:
    """A value with sizes of its own. A piece of a text counts as an element does."""
    if call.operation.variant == "piece":
        return result_of(call.run, call.node)
    return named(call.run.text(call.node, 24), born=call.run.clock)


def result_of(run: Run, node: ir.Node) -> Value:
    """What a call gives, where nothing is known of that."""
    result = named(f"{run.text(called(node))}()", born=run.clock)
    result.is_unit_size = True
    return result


def _inserter(call: LibraryCall) -> Value:
    inserter = Value(Role.COLLECTOR, call.run.clock)
    inserter.over = call.first
    return inserter


def _pointer(call: LibraryCall) -> Value:
    """The characters of a text, which are then handed on and compared by their address."""
    if call.first.kind != "string":
        return call.first
    pointer = alias_of(call.first)
    pointer.kind, pointer.is_unit_size = "array", call.first.is_unit_size
    return pointer


def _moved(call: LibraryCall) -> Value:
    """The contents go to the result, and leave the source empty."""
    run, source = call.run, call.first
    if source.kind not in ("list", "deque") or source.role is not Role.NEW or len(call.operands) > 1:
        return source
    result = containers.copy(run, source, source.kind)
    result.pool, result.iteration = source.pool, Iteration((source,))
    storing.resize(run, source, ZERO)
    activity.note_write(run, source, removes=True)
    return result


def _swap(call: LibraryCall) -> Value:
    targets = [call.subject, *call.node.args][-2:] if isinstance(call.node, ir.Call) else []
    if len(targets) == len(call.operands) == 2:
        for target, value in zip(filter(None, targets), call.operands[::-1], strict=False):
            call.run.assign(target, value)
    return call.run.new(None)


def _memoised(call: LibraryCall) -> Value:
    if call.first.function is None:
        return names.reference(call.run, ir.External(call.run.library.names.memoiser))
    call.first.is_memoised = True
    return call.first


def _forgotten(call: LibraryCall) -> Value:
    """Clearing a function's cache."""
    activity.note_write(call.run, elements.cache_of(call.first), removes=True)
    return call.run.new(None)


BUILDERS: dict[str, Builder] = {
    "like": like,
    "range": _range,
    "endless": _endless,
    "element": _element,
    "slice": _slice,
    "mapping_part": _mapping_part,
    "counted": _counted,
    "grouped": _grouped,
    "parts": lambda call: _grouped(call, "list"),
    "counted_out": _counted_out,
    "interval": _interval,
    "tree_part": _tree_part,
    "inserter": _inserter,
    "allocated": lambda call: containers.array(call.run, call.operands[:1], call.node),
    "matches": lambda call: call.run.new("iterator", costs.result_size(call)),
    "named_function": lambda call: names.reference(call.run, ir.External(call.operation.variant)),
    "pointer": _pointer,
    "moved": _moved,
    "swap": _swap,
    "memoised": _memoised,
    "forgotten": _forgotten,
    "same": lambda call: call.first,
    "collected": _collected,
    "arguments": lambda call: elements.tuple_of(call.run, call.operands, call.operation.variant),
    "tuple_item": lambda call: elements.item(call.run, call.first, int(call.operation.variant)),
    "unknown": _unknown,
}
