"""Recursion: record each call of a function to itself, then count the calls by how the arguments move."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bigolens import ir
from bigolens.bounds.algebra import ONE, exponential, total
from bigolens.bounds.exact import Poly
from bigolens.cost import carrying, memory, nesting, storing
from bigolens.cost.amortisation import Totals
from bigolens.cost.recurrences import Recurrence
from bigolens.cost.solution import Solution
from bigolens.cost.state import Due, Frame, Run, Scope
from bigolens.cost.symbols import Local
from bigolens.cost.values import EXTENT, NUMBER, SIZE, Value
from bigolens.facts.syntax import last_name
from bigolens.facts.writes import assigned_in
from bigolens.library import COLLECTIONS

_TEXTS = {
    "divide": "`{}` divides the problem",
    "decrease": "`{}` takes the problem down step by step",
    "partition": "`{}` may split off only one item each time",
    "structural": "`{}` visits each node once",
    "memoised": "`{}` solves each memoised state once",
    "marked": "`{}` visits each unmarked state once",
    "consuming": "`{}` takes one item for each call",
    "backtracking": "`{}` tries each choice and undoes it",
    "overlapping": "`{}` solves the same subproblems again",
    "branching": "`{}` branches at every level",
    "guess": "`{}` recurses, and no rule bounds it",
}


@dataclass(eq=False)
class SelfCall:
    node: ir.Node
    function: ir.Function
    arguments: dict[str, Value]
    sizes: dict[Value, Poly]
    """The lengths, at the call, of its arguments and of the collections that changed on the way to it."""
    loops: list[Scope]
    result: Value
    result_size: Local
    result_number: Local
    allocations_before: int
    moved: set[Value]
    """The shared numbers that have taken a step on the way to it."""
    tested: set[Value]
    """The collections that conditions have consulted by then."""


def begin(run: Run, function: ir.Function) -> None:
    scope = run.open_scope(
        ir.Node(function.name_start, function.name_end), assigned_in(function.body, run.frame.library)
    )
    scope.is_recursion = True
    run.traces = {()}


def parameter(run: Run, function: ir.Function, position: int, value: Value) -> Value:
    """What a parameter is in any of the calls."""
    param = function.params[position]
    if value.target is not None and value.role != "input":
        return value
    if run.summaries.outline(function).passes_on(position, param.name):
        return value
    head = memory.apply_type(run, memory.head(run.scope, value), param.type, function.module)
    head.origins, head.name, head.is_piece = frozenset({head}), param.name, False
    return head


def call_again(run: Run, frame: Frame, arguments: dict[str, Value], this: Value | None, node: ir.Node) -> Value:
    assert frame.recursion is not None
    loops = [scope for scope in run.open_scopes() if scope.born > frame.recursion.born]
    changed = [place for scope in (*loops, frame.recursion) for place in scope.state if isinstance(place, Value)]
    sized = [value for value in arguments.values() if value.kind in COLLECTIONS or value.kind is None]
    sizes = {value: memory.size(run, value) for value in (*sized, *changed)}
    result = memory.among("any", run.clock, [])
    for earlier in frame.results:
        if earlier.literal is None or earlier.literal.value is not None:
            result.take_type_of(earlier)
    if frame.function.is_generator:
        result.kind = "iterator"
    memory.apply_type(run, result, frame.function.returns, frame.function.module)
    result_size = run.symbols.new(frame.recursion.born, ONE)
    result_number = memory.settled(run, ONE)
    part = run.local(result_size.poly)
    starts = [cell.initial for cell in frame.cells.values() if cell.initial and cell.initial.scope is frame.recursion]
    passed = [value for value in (*arguments.values(), this) if value is not None]
    descends = any(value.steps_from(start) for value in passed for start in (*starts, frame.this) if start)
    if descends or any(value.role == "view" and not value.origins.isdisjoint(starts) for value in passed):
        part.whole = result_size.bound
    result.size, result.number = part.poly, result_number.poly
    given = _with_companions(run, frame, result)
    if this is not None:
        arguments = {**arguments, ir.THIS: this}
    moved = {
        head
        for cell, head in frame.recursion.heads.items()
        if head.kind == "number" and (memory.number(run, memory.read(run, cell)) - memory.number(run, head)).constant
    }
    function, allocations, tested = run.frame.function, len(run.allocations), set(frame.recursion.tested)
    call = SelfCall(
        node, function, arguments, sizes, loops, result, result_size, result_number, allocations, moved, tested
    )
    frame.self_calls.append(call)
    run.traces = {(*trace, call) for trace in run.traces}
    return given


def _returned_items(frame: Frame) -> Sequence[Value]:
    return next((one.items for one in frame.results if one.items and len(one.items) > 1), ())


def _main_part(frame: Frame) -> int | None:
    """Where a function returns one collection along with some scalars: its place among them."""
    places = [at for at, item in enumerate(_returned_items(frame)) if item.kind in ("list", "array") or item.is_sized]
    return places[0] if len(places) == 1 else None


def _with_companions(run: Run, frame: Frame, result: Value) -> Value:
    """What a recursive call gives, where `result` stands only for the collection in it."""
    place = _main_part(frame)
    if place is None:
        return result
    first = _returned_items(frame)
    result.kind, result.type = first[place].kind or "list", None
    scalar = memory.among("any", run.clock, [])
    scalar.number = result.number
    return memory.tuple_of(run, [result if at == place else scalar for at in range(len(first))])


def solve(run: Run, frame: Frame, parameters: dict[str, Value], result: Value, callee: Value | None) -> None:
    scope, calls = run.scope, frame.self_calls
    heads = {name: value for name, value in parameters.items() if value.scope is scope}
    place = _main_part(frame) if calls else None
    result = result if place is None else memory.item(run, result, place)
    returned = memory.size(run, result) if result.kind in COLLECTIONS else None
    for head in heads.values():
        passed = [call.arguments.get(head.name, head) for call in calls]
        for value in passed:
            head.take_type_of(value)
        for which in (NUMBER,) if head.kind == "number" else (SIZE,) if head.kind in COLLECTIONS else ():
            memory.measure(run, head, which)
    recurrence = Recurrence(run, frame, parameters, heads)
    carrying.read_ends(run, scope, scope.state)
    recurrence.hand_on()
    carrying.settle_unchanged(scope)
    solution = recurrence.solve(_memo(run, frame, callee)) if calls else Solution("decrease", ONE, ONE)

    count = run.symbols.new(scope.born - 1, solution.calls, "nodes" if solution.over_nodes else "")
    if not solution.is_proved:
        count.role = "guess"
    count.mark, count.row = solution.mark, solution.subtree
    totals, down_a_path = Totals(run, scope, count.bound), Totals(run, scope, solution.depth)
    totals.special = recurrence.shares(solution, count)
    carrying.bound_heads(run, scope, totals, count.poly)
    nesting.weigh_inner_loops(run, scope, solution.rule, totals)
    _bound_by_depth(run, scope, calls, down_a_path, solution)
    _size_results(run, frame, result, returned, solution, count)
    if calls:
        _charge(run, frame, solution, totals, recurrence)
        _hold_frames(run, scope, calls, solution)
    else:
        assert scope.parent is not None
        scope.parent.charges += scope.charges
    carrying.leave(run, scope, totals, count.poly)
    if returned is not None and result.role != "input":
        storing.resize(run, result, memory.settled(run, run.symbols.bound(returned)).poly)


def _memo(run: Run, frame: Frame, callee: Value | None) -> Value | None:
    """The cache that a decorator or wrapper keeps for the function."""
    wrappers = [node.callee if isinstance(node, ir.Call) else node for node in frame.function.decorators]
    is_decorated = any(last_name(node) in frame.library.memoisers for node in wrappers) or any(
        run.summaries.is_memoiser(frame.function.module, node) for node in wrappers
    )
    is_decorated |= run.mode == "memoised" and run.frames[0] is frame
    if not is_decorated and not (callee is not None and callee.is_memoised):
        return None
    return memory.cache_of(callee or Value("new", 0))


def _bound_by_depth(run: Run, scope: Scope, calls: list[SelfCall], down_a_path: Totals, solution: Solution) -> None:
    """Parameters, and collections that are pushed before a call and popped after it, build up along one path."""
    for carried in scope.carried.values():
        subject, local = carried.subject, carried.local
        if subject.scope is scope and subject not in scope.heads.values():
            if local.exact is None:
                local.ceiling = solution.ranges.get(local) or partial(
                    carrying.highest, run, scope, down_a_path, carried
                )
                if carried.measure == EXTENT:
                    local.ceiling = carried.entry
        elif carried.measure == SIZE and local.exact is not None:
            pushed = [run.symbols.exactly(call.sizes.get(subject, local.poly) - local.poly) for call in calls]
            if any(change.terms and not change.is_negative for change in pushed):
                local.exact = None
                local.ceiling = carried.entry.bound() + solution.depth
        if solution.mark is subject and carried.measure == SIZE:
            subject.capacity = solution.calls


def _size_results(
    run: Run, frame: Frame, result: Value, returned: Poly | None, solution: Solution, count: Local
) -> None:
    calls, scope = frame.self_calls, run.scope
    own = [call.result_size.size for call in calls]
    paths = run.symbols.paths([returned], scope.born) if returned is not None else None
    sizes = [run.symbols.at_most(size, scope.born, own) for (size,) in paths or ()]
    inner = [size for size in sizes if run.symbols.widened(size.bound(), scope.born, set(own)).sizes & set(own)]
    multiplies = any(
        term and (len(term) > 1 or coefficient > 1) and any(atom in own for atom, _ in term)
        for size in inner
        for term, coefficient in size.terms.items()
    )
    if multiplies and solution.rule not in ("structural", "divide", "partition"):
        ceiling = exponential(2.0, solution.depth)
    elif inner:
        ceiling = solution.measure if solution.rule == "divide" else solution.calls
    else:
        ceiling = total(size.bound() for size in sizes)
    for call in calls:
        call.result_size.ceiling = ceiling
        call.result.members = [result]
        call.result_number.ceiling = lambda: count.bound + memory.number(run, result).bound()


def _charge(run: Run, frame: Frame, solution: Solution, totals: Totals, recurrence: Recurrence) -> None:
    scope, first = run.scope, frame.self_calls[0]
    assert scope.parent is not None
    rule = "decrease" if solution.rule in ("partition", "consuming") else solution.rule
    step = run.step("recursion", rule, first.node, _TEXTS[solution.rule], first.node, totals.passes)
    step = step._replace(function=first.function)
    if run.frames[0] is frame:
        run.summary.recursion = rule
    if not solution.is_proved:
        run.estimate(f"no rule bounds the recursion of `{frame.function.name}`")
    scope.parent.charges.append(Due(totals.passes, (step,)))
    searches = rule == "structural" and len(frame.self_calls) > 2 and all(len(one) == 1 for one in recurrence.traces)
    for due in scope.charges:
        if searches and due.steps[-1].rule in ("links", "structural") and due.steps[-1].kind != "operation":
            # As when a search tree deletes: the walk for a successor starts only where the search ends.
            run.estimate("a second walk down the structure is taken to run only where the search ends", False)
            scope.parent.charges.append(due)
            continue
        due.bound = recurrence.by_levels(due.bound, solution) if rule == "divide" else totals.over_loop(due.bound)
        carrying.repeat(scope, due, step)


def _hold_frames(run: Run, scope: Scope, calls: list[SelfCall], solution: Solution) -> None:
    """The stack, the memo, and what each waiting call keeps."""
    run.extra_space.append(solution.depth)
    if solution.rule == "memoised" and solution.mark is not None and solution.mark.size is None:
        run.extra_space.append(solution.calls)
    results = {call.result_size.size for call in calls} if solution.rule == "structural" else set()

    def is_result(value: Value) -> bool:
        """What one subtree gave is no part of what the next gives."""
        return bool(results and run.symbols.widened(memory.peak(run, value), scope.born, results).sizes & results)

    if solution.rule != "divide":
        for value in run.allocations[: calls[-1].allocations_before]:
            if value.born >= scope.born and value.role == "new" and not is_result(value):
                value.copies = solution.depth
