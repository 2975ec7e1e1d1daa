"""Putting a call's operands into its operation's formulas."""

from __future__ import annotations

from collections.abc import Callable

from bigolens import ir
from bigolens.bounds.algebra import exponential
from bigolens.bounds.exact import UNITY, ZERO, Poly, from_bound
from bigolens.cost.derivation import Use
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value, alias_of
from bigolens.cost.evaluate.operations import contents, tables
from bigolens.cost.evaluate.operations.library_call import LibraryCall
from bigolens.cost.reasons import Doubt, Reason
from bigolens.library import MAYBE_COLLECTIONS, SCALARS, Effect, Formula, Operation

_POSITIONS = {"n": 0, "m": 1, "l": 2, "v": 0, "k": 1, "j": 2}
_VALUES = "vkj"
_OF_CONTENTS: dict[str, Callable[[Run, list[Value]], Poly]] = {
    "d": lambda run, operands: contents.deep_size(run, operands[0]),
    "a": contents.written_size,
    "s": lambda run, operands: contents.shorter(run, operands[0], operands[-1]),
    "r": lambda run, operands: _rows(run, operands[0]),
}


def amount(run: Run, formula: Formula, operands: list[Value]) -> Poly:
    whole = ZERO
    for factors in formula:
        term = UNITY
        for function, variable, power in factors:
            factor = _applied(run, function, _variable(run, variable, operands), power)
            term = factor if term is UNITY else term * factor
        whole = term if whole is ZERO else whole + term
    return whole


def _variable(run: Run, variable: str, operands: list[Value]) -> Poly:
    if variable in _OF_CONTENTS:
        return _OF_CONTENTS[variable](run, operands)
    position = _POSITIONS[variable]
    if position >= len(operands):
        return UNITY
    operand = operands[position]
    if variable in _VALUES:
        return measures.number(run, operand)
    is_scalar = position > 0 and (operand.kind not in MAYBE_COLLECTIONS or operand.literal is not None)
    is_one_item = (
        position == 1 and operand.is_unit_size and operand.kind is None and operands[0].kind in ("table", "string")
    )
    return UNITY if is_scalar or is_one_item or contents.is_number(operand) else measures.metered_size(run, operand)


def _applied(run: Run, function: str, argument: Poly, power: float) -> Poly:
    if not function and power == 1:
        return argument
    bound = run.symbols.bound(argument)
    if function == "log":
        bound = bound.log()
    elif function:
        bound = exponential(2.0 if function == "exp" else None, bound)
    return from_bound(bound**power)


def _counted_operands(call: LibraryCall) -> list[Value]:
    """The operands, with a constant in place of each element that an operation on text is free on."""
    run, operation, first, last = call.run, call.operation, call.first, call.operands[-1]
    is_text_search = operation.key and (first.kind == "string" or (first.kind is None and last.kind == "string"))
    if not operation.is_textual and not is_text_search:
        return call.operands
    is_one_item = first.is_unit_size and first.kind not in contents.ROWS
    if operation.name == "equals" and (is_one_item or call.size().constant is not None):
        return [run.scalar(UNITY)]
    return [run.scalar(UNITY) if _is_free_text(call, one) else one for one in call.operands]


def _is_free_text(call: LibraryCall, text: Value) -> bool:
    """An element is free. So are a number's digits where they are only padded, or the number is one of many."""
    is_read_through = text.is_digits and call.operation.name != "pad" and not call.run.in_loop
    return text.is_unit_size and text.kind in ("string", None, *SCALARS) and not is_read_through


def result_size(call: LibraryCall) -> Poly:
    return amount(call.run, call.operation.size, _counted_operands(call))


def callback_count(call: LibraryCall) -> Poly:
    return amount(call.run, call.operation.callback, _counted_operands(call))


def by_cells(call: LibraryCall) -> list[Value]:
    """The operands, with all of a table's cells in place of its rows."""
    return [_flattened(call.run, one) if one.kind == "table" else one for one in call.operands]


def _flattened(run: Run, table: Value) -> Value:
    flat = alias_of(table, tables.cells(run, table))
    flat.element, flat.is_unit_size = tables.item_of(run, table), table.is_unit_size
    return flat


def _rows(run: Run, value: Value) -> Poly:
    is_flattened = value.kind == "table" and value.role is Role.ALIAS
    return measures.size(run, value.members[0] if is_flattened else value)


def time_of(run: Run, operation: Operation, operand: Value) -> Formula:
    times = run.library.times
    own = times.get(operand.type_name) or times.get(operand.kind or "") or {}
    return own.get(operation.name) or operation.time_for(operand.kind)


def _charge_spreads(call: LibraryCall) -> None:
    written = call.node.args if isinstance(call.node, ir.Call) else []
    for node, operand in zip(reversed(written), reversed(call.operands), strict=False):
        if isinstance(node, ir.Spread) and not operand.is_raw_input:
            size = measures.metered_size(call.run, operand)
            call.run.charge("scan", call.node, "goes through `{}`", node.value, size, operand)


def charge(call: LibraryCall) -> None:
    run, operation, first = call.run, call.operation, call.first
    if operation.is_variadic:
        _charge_spreads(call)
    formula = time_of(run, operation, first)
    if not any(formula):
        return
    operands = _counted_operands(call._replace(operands=by_cells(call)))
    if operation.converts and (first.is_raw_input or is_split_element(first)):
        return
    cost = run.symbols.bound(amount(run, formula, operands))
    if cost.is_constant:
        return
    if operation.depends_on_kind and first.kind is None:
        run.summary.needs_caller = True
        name = first.name if call.subject is None else run.text(call.subject)
        run.estimate(Doubt(Reason.UNKNOWN_KIND, name), space_too=False)
    if operation.space:
        run.heap.hold(Use.WORKING, run.symbols.bound(amount(run, operation.space, operands)))
    run.charge(operation.name, call.node, operation.text, call.subject or call.node, cost, first)
    run.scope.charges[-1].removes_item = _surely_removes(operation, first, operands)


def is_split_element(value: Value) -> bool:
    return value.is_unit_size and value.kind == "list" and value.role is Role.NEW


def _surely_removes(operation: Operation, collection: Value, operands: list[Value]) -> bool:
    """A search for an item to remove may find none, but a position always holds one."""
    if operation.name not in ("remove_at", "splice") or operation.effect != Effect.TAKES or collection.kind != "list":
        return False
    return len(operands) > 1 and operands[1].kind in ("number", "cursor") and not operands[1].is_unit_size
