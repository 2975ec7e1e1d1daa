"""Results that are numbers, positions or truth values."""

from __future__ import annotations

from bigolens.bounds.algebra import exponential
from bigolens.bounds.exact import UNITY, ZERO, constant
from bigolens.cost.domain import elements, measures, storing
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value, origins_of
from bigolens.cost.evaluate import arithmetic, names
from bigolens.cost.evaluate.operations import costs
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.library import COLLECTIONS


def _extreme(call: LibraryCall) -> Value:
    """The least or greatest of several operands, or of the items of one."""
    run, operands = call.run, [one for one in call.operands if one not in call.callbacks]
    is_of_items = len(operands) == 1 or (operands[0].kind in COLLECTIONS and operands[1].kind not in COLLECTIONS)
    values = operands[0].items if is_of_items else operands
    if not values:
        return elements.iterated(run, operands[0])
    if any(value.kind in COLLECTIONS for value in values):
        return run.any_of(*values)
    meaning, limits = Meaning(call.operation.variant), values
    if meaning is Meaning.MIN:
        run.scope.activity.minima.append(values)
        limits = [value for value in values if not _may_be_infinite(run, value)] or values
    result = run.scalar(run.symbols.one_of(run.clock, [measures.number(run, value) for value in limits], meaning))
    result.origins = origins_of(values)
    return result


def _may_be_infinite(run: Run, value: Value) -> bool:
    """An infinity is where a running minimum starts, not a limit on it."""
    return value.role is Role.HEAD and measures.number(run, value.members[0]).constant is not None


def _size(call: LibraryCall) -> Value:
    call.first.is_sized = True
    value = call.run.scalar(call.size())
    if call.first.role is Role.HEAD:
        value.origins = call.first.origins
    return value


def _has_items(call: LibraryCall) -> Value:
    return call.run.new("truth") if call.first.kind == "reader" else call.run.is_positive(call.size())


def _is_empty(call: LibraryCall) -> Value:
    return call.run.new("truth") if call.first.kind == "reader" else call.run.truth("not", _has_items(call))


def _count(call: LibraryCall) -> Value:
    """An index or a count: at most the size."""
    return call.run.scalar(call.run.local(call.size()).poly)


def _place(call: LibraryCall) -> Value:
    """Where a search ends: an iterator where the language has them, and else an index."""
    run, source = call.run, call.first
    position = run.local(call.size()).poly
    if source.role is Role.ALIAS:
        return run.cursor(source.members[0], position)
    return (
        run.cursor(source, position) if run.library.copies_values and source.kind != "string" else run.scalar(position)
    )


def _magnitude(call: LibraryCall) -> Value:
    """A number of the size that the operation's formula gives."""
    amount = costs.result_size(call)
    return call.run.scalar(call.run.local(amount.magnitude()).poly if call.operation.variant == "absolute" else amount)


def _next_order(call: LibraryCall) -> Value:
    """Stepping to the next permutation takes one from the orders that are left."""
    run, collection = call.run, call.first.base
    cell = names.field_cell(run, collection, "<orders>")
    if cell.initial is None:
        cell.initial = Value(Role.NEW, collection.born, "iterator")
        cell.initial.size = run.invariant(lambda: exponential(None, measures.peak(run, collection))).poly
    storing.grow(run, cell.initial, constant(-1))
    return run.is_positive(measures.size(run, cell.initial))


def _operator(call: LibraryCall, op: str) -> Value:
    return arithmetic.binary(call.run, op, call.first, call.operands[-1], call.node)


BUILDERS: dict[str, Builder] = {
    "extreme": _extreme,
    "size": _size,
    "has_items": _has_items,
    "is_empty": _is_empty,
    "count": _count,
    "place": _place,
    "magnitude": _magnitude,
    "next_order": _next_order,
    "begin": lambda call: call.run.cursor(call.first, ZERO),
    "end": lambda call: call.run.cursor(call.first, call.size()),
    "next_place": lambda call: arithmetic.binary(call.run, "+", call.first, call.run.scalar(UNITY), call.node),
    "power": lambda call: call.run.scalar(arithmetic.power(call.run, call.number(0), call.number(-1))),
    "divmod": lambda call: elements.tuple_of(call.run, [_operator(call, "/"), _operator(call, "%")]),
    "arithmetic": lambda call: _operator(call, call.operation.variant),
    "small": lambda call: call.run.scalar(call.run.local(UNITY).poly),
}
