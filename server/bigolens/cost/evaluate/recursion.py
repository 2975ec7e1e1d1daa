"""Recursion: one pass over the body with symbolic parameters, which records each call of the function to itself."""

from __future__ import annotations

from collections.abc import Sequence

from bigolens import ir
from bigolens.bounds.algebra import ONE
from bigolens.cost.domain import elements, measures, variables
from bigolens.cost.domain.frames import Frame, Invocation, SelfCall
from bigolens.cost.domain.run import Run, name_node
from bigolens.cost.domain.scopes import Scope
from bigolens.cost.domain.values import Cell, Role, Value
from bigolens.cost.evaluate import recursion_costs, rules
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule
from bigolens.facts.writes import assigned_in
from bigolens.library import COLLECTIONS, MAYBE_COLLECTIONS

_STEPS = frozenset(("+", "-", "*", "/", "%", "<<", ">>"))


def begin(run: Run, function: ir.Function) -> Scope:
    scope = run.open_scope(name_node(function), assigned_in(function.body, run.library))
    scope.is_recursion = True
    run.traces = {()}
    return scope


def parameter(run: Run, function: ir.Function, position: int, value: Value) -> Value:
    """What a parameter is in any of the calls."""
    param = function.params[position]
    if value.referent is not None and value.role is not Role.INPUT:
        return value
    if run.definitions.overview(function).passes_on(position, param.name) and not _is_stepped(run, function, param):
        return value
    head = variables.apply_type(run, variables.head(run.scope, value), param.type, function.module)
    head.origins, head.name, head.is_unit_size = frozenset({head}), param.name, False
    return head


def _is_stepped(run: Run, function: ir.Function, param: ir.Param) -> bool:
    """After `left -= 1` a call gets another number under the same name, unless all calls share the variable."""
    if param.type is not None and (param.type.by_reference or param.type.name == "*"):
        return False
    writes = (one for one in run.definitions.overview(function).nodes if isinstance(one, ir.Assign))
    own = (one for one in writes if isinstance(one.target, ir.Name) and one.target.id == param.name)
    return any((one.op or getattr(one.value, "op", None)) in _STEPS for one in own)


def is_shared(run: Run, frame: Frame, position: int) -> bool:
    """A number that is handed on by reference or address is one variable for all the calls, and older than them."""
    param = frame.function.params[position]
    if frame.recursion is None or param.type is None or not (param.type.by_reference or param.type.name == "*"):
        return False
    written = param.type.args[0] if param.type.name == "*" and param.type.args else param.type
    is_number = run.definitions.meaning_of_type(frame.function.module, written).kind == "number"
    return is_number and run.definitions.overview(frame.function).passes_on(position, param.name)


def call_again(run: Run, frame: Frame, invocation: Invocation, node: ir.Node) -> Value:
    """Record the call, and give a result whose measures get their ceilings once the recursion is solved."""
    scope = frame.scope
    loops_around = [inner for inner in run.scope.nest if inner.born > scope.born]
    changed = [place for inner in (*loops_around, scope) for place in inner.state if isinstance(place, Value)]
    sized = [value for value in invocation.arguments.values() if value.kind in MAYBE_COLLECTIONS]
    sizes = {value: measures.size(run, value) for value in (*sized, *changed)}
    result = _typed_result(run, frame)
    result_size, result_number = run.symbols.new(scope.born, ONE), run.invariant(ONE)
    own_size = run.local(result_size.poly)
    if _goes_into_a_part(frame, invocation):
        own_size.whole = result_size.bound
    result.size, result.number = own_size.poly, result_number.poly
    given = _with_scalars(run, frame, result)
    call = SelfCall(
        node=node,
        function=run.frame.function,
        arguments=invocation.with_receiver,
        sizes=sizes,
        loops=loops_around,
        result=result,
        result_size=result_size,
        result_number=result_number,
        moved=_moved_numbers(run, scope),
        allocations_before=len(run.heap.allocations),
        tested=set(scope.activity.tested),
        conditions=[*run.passed_tests, *(taken.outcome for taken in run.branches_in(scope) if taken.outcome)],
    )
    frame.self_calls.append(call)
    run.traces = {(*trace, call) for trace in run.traces}
    return given


def _typed_result(run: Run, frame: Frame) -> Value:
    result = run.any_of()
    for earlier in frame.results:
        if not earlier.is_null:
            result.take_type_of(earlier)
    if frame.function.is_generator:
        result.kind = "iterator"
    return variables.apply_result_type(run, result, frame.function)


def _goes_into_a_part(frame: Frame, invocation: Invocation) -> bool:
    """Whether an argument is a field or element of a parameter, so that calls in a loop get disjoint parts."""
    heads = [cell.initial for cell in frame.cells.values() if cell.initial and cell.initial.scope is frame.scope]
    starts = [*heads, frame.this] if frame.this else heads
    return any(
        any(value.route_from(start) for start in starts)
        or (value.role is Role.VIEW and not value.origins.isdisjoint(heads))
        for value in invocation.with_receiver.values()
    )


def _moved_numbers(run: Run, scope: Scope) -> set[Value]:
    """Since the top of the call, or of this pass of a loop around it."""

    def has_stepped(cell: Cell) -> bool:
        now = measures.number(run, variables.read(run, cell))
        starts = (one.heads[cell] for one in run.scope.nest if one.born >= scope.born and cell in one.heads)
        return any((now - measures.number(run, start)).constant for start in starts)

    return {head for cell, head in scope.heads.items() if head.kind == "number" and has_stepped(cell)}


def _returned_items(frame: Frame) -> Sequence[Value]:
    return next((one.items for one in frame.results if one.items and len(one.items) > 1), ())


def _place_of_collection(frame: Frame) -> int | None:
    """Where a function returns one collection along with some scalars: its place among them."""
    places = [at for at, item in enumerate(_returned_items(frame)) if item.kind in ("list", "array") or item.is_sized]
    return places[0] if len(places) == 1 else None


def _with_scalars(run: Run, frame: Frame, result: Value) -> Value:
    """What a recursive call gives, where `result` stands only for the collection in it."""
    place = _place_of_collection(frame)
    if place is None:
        return result
    returned = _returned_items(frame)
    result.kind, result.declared = returned[place].kind or "list", None
    scalar = run.any_of()
    scalar.number = result.number
    return elements.tuple_of(run, [result if at == place else scalar for at in range(len(returned))])


def close(run: Run, frame: Frame, parameters: dict[str, Value], result: Value, callee: Value | None) -> None:
    """Solve the recursion, pay for it, and make the enclosing scope current."""
    recurses = bool(frame.self_calls)
    if recurses and (place := _place_of_collection(frame)) is not None:
        result = elements.item(run, result, place)
    returned = measures.size(run, result) if result.kind in COLLECTIONS else None
    recurrence = Recurrence(run, frame, parameters, _memo(run, frame, callee) if recurses else None)
    solution = rules.solve(recurrence) if recurses else Solution(RecursionRule.DECREASE, ONE, ONE)
    recursion_costs.close(recurrence, solution, result, returned)


def _memo(run: Run, frame: Frame, callee: Value | None) -> Value | None:
    """The cache that a decorator or wrapper keeps for the function."""
    is_memoised = (
        run.definitions.is_memoised(frame.function)
        or (run.policy.assumes_memo and run.frames[0] is frame)
        or (callee is not None and callee.is_memoised)
    )
    return elements.cache_of(callee or Value(Role.NEW, 0)) if is_memoised else None
