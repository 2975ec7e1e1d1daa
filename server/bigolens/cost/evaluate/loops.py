"""Loops: one pass over the body, with the variables that it changes left symbolic."""

from __future__ import annotations

from collections.abc import Callable, Set
from enum import StrEnum, auto

from bigolens import ir
from bigolens.bounds.algebra import Measure, minimum
from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost.domain import elements, measures, merging, variables
from bigolens.cost.domain.frames import Exit
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.scopes import Carried, Count, Guard, Scope, Strength
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value, named
from bigolens.cost.evaluate import branching, hidden_calls, likely_kinds, loop_costs, rules, streams
from bigolens.cost.solve import charging, conditions, loop_carried, paid_once, trips
from bigolens.cost.solve.progress import Progress
from bigolens.cost.summary import LoopRule
from bigolens.facts.writes import assigned_in
from bigolens.library import COLLECTIONS, MAPS


def while_loop(run: Run, node: ir.Loop) -> None:
    scope = run.open_scope(node, assigned_in([node], run.library))
    flags: list[Value] = []

    def test() -> None:
        if node.test is not None:
            condition, _ = branching.evaluate_test(run, node.test)
            scope.flow.guards[:0] = conditions.guards(run, condition, True)
            scope.flow.can_exit |= condition.literal is not None and not condition.literal.value
            scope.activity.lookups_in_test = len(scope.activity.lookups) if node.test_first else 0
            flags.extend(conditions.leaves(condition))

    def one_pass() -> None:
        if node.test_first:
            test()
        run.execute(node.body)
        _rejoin(run, scope)
        if run.left_by is None:
            run.execute(node.update)
            if not node.test_first:
                test()

    is_block = isinstance(node.test, ir.Const) and not node.test.value
    repeats = _interpret_pass(run, scope, one_pass) and not is_block
    count = rules.count_while(run, Progress(run, scope), flags) if repeats else _ONCE
    loop_costs.close(run, scope, count, node.test)


_ONCE = Count(LoopRule.CONSTANT, UNITY)


def for_each(run: Run, node: ir.ForEach) -> None:
    collection = items_of(run, run.evaluate(node.iterable), node.iterable)
    if collection.kind is None and collection.declared is None and collection.name:
        likely_kinds.guess(run, collection, node.iterable)

    def body(current: Value) -> None:
        run.assign(node.target, variables.apply_type(run, current, node.type, run.module))
        run.execute(node.body)

    gives = Gives(run.library.map_items) if collection.kind in MAPS else Gives.ELEMENT
    assigned = assigned_in(node.body, run.library)
    first_charge = len(run.scope.charges)
    over(run, node, node.iterable, collection, assigned, body, Gives.KEY if node.over_keys else gives)
    paid_once.note_resumed(run, collection, run.scope.charges[first_charge:])


def items_of(run: Run, value: Value, node: ir.Node) -> Value:
    """What iterating over a value goes through, where its class says so."""
    if value.kind == "reader":
        return streams.lines_of(run, value, node)
    name = run.library.operators.get("iterate")
    if value.cls is None or name is None or not run.definitions.methods(value.cls, name):
        # An object that was just made has no length of its own, yet it may range over anything.
        is_range = value.cls is not None and value.kind == "object" and value.role is Role.NEW
        return named(run.text(node), born=value.born) if is_range else value
    items = run.call_method(value, name, CallSite(node, []), node)
    hidden_calls.doubt_steps(run, items, node)
    return items if items.kind in COLLECTIONS else value


class Gives(StrEnum):
    ELEMENT = auto()
    KEY = auto()
    ENTRY = auto()


def over(
    run: Run,
    node: ir.Node,
    subject: ir.Node | None,
    collection: Value,
    assigned: Set[str],
    body: Callable[[Value], None],
    gives: Gives = Gives.ELEMENT,
    times: Poly | None = None,
) -> None:
    """Run `body` on each item of a collection, or a given number of times."""
    most, collection.is_sized = times or measures.metered_size(run, collection), True
    span = times or measures.size(run, collection)
    scope = run.open_scope(node, assigned)
    scope.flow.can_exit = True
    index = run.symbols.new(scope.born, most, Meaning.INDEX)
    # A search may look at any item in any of its steps.
    position = run.local(measures.size(run, collection)) if times else index
    current = scope.variable = _item_at(run, collection, position.poly, gives)

    def one_pass() -> None:
        body(current)
        _rejoin(run, scope)

    count = _count_items(run, collection, index, most, span) if _interpret_pass(run, scope, one_pass) else _ONCE
    loop_costs.close(run, scope, count, subject, collection)


def _item_at(run: Run, collection: Value, position: Poly, gives: Gives) -> Value:
    sources, stride, _ = collection.iteration
    if stride is not None and collection.number is not None:
        return run.scalar(collection.number + stride * position)
    if len(sources) > 1:
        return elements.tuple_of(run, [elements.iterated(run, one) if one else run.scalar(position) for one in sources])
    if collection.kind == "entries" or gives is Gives.ENTRY:
        return elements.entry(run, collection.pointee)
    return elements.view(run, collection.walked, keys=gives is Gives.KEY)


def _count_items(run: Run, collection: Value, index: Local, most: Poly, span: Poly) -> Count:
    scope = run.scope
    if collection.kind == "list" and (queue := _added_to(scope, collection)):
        # A list that grows while it is gone through is a worklist.
        scope.flow.guards.append(Guard(scope.carried[queue, Measure.SIZE].local.poly, Strength.MUST))
        return Count(LoopRule.GUESS, most)
    position = Carried(index, ZERO, run.scalar(), Measure.NUMBER)
    if collection.iteration.is_endless:
        return rules.count_while(run, Progress(run, scope, position), [])
    early = None
    if exits := [guard for guard in scope.flow.guards if guard.is_firm]:
        progress = Progress(run, scope, position)
        early = trips.by_guards(progress, progress.moving(exits))
    # Counting an exit may have taken the position for a variable that is scaled.
    index.meaning, index.ceiling = Meaning.INDEX, most
    if early is not None:
        index.ceiling = minimum(run.symbols.bound(most), run.symbols.as_bound(early.trips))
        return Count(LoopRule.EACH, index.ceiling, [span, *early.slacks])
    drained = [one.entry for one in scope.carried.values() if one.measure is Measure.SIZE and one.change.is_negative]
    return Count(LoopRule.EACH, most, [span, *drained], stride=collection.iteration.stride or UNITY)


def _added_to(scope: Scope, collection: Value) -> Value | None:
    """The collection, or the variable that stands for it where `+=` adds to it."""
    names = (collection, *(head for head in scope.heads.values() if set(head.members) <= {collection, head}))
    pushed = (push.collection for push in scope.activity.pushes)
    return next((one for one in pushed if one in names and (one, Measure.SIZE) in scope.carried), None)


def _rejoin(run: Run, scope: Scope) -> None:
    """The end of the body, where the paths that took `continue` come back in."""
    if run.left_by is None:
        loop_carried.note_changes(run, scope.flow.tail)
    elif run.left_by is not Exit.CONTINUE:
        charging.pay_once(run, run.left_by, 0, len(run.frame.self_calls))
    if scope.flow.continues:
        scope.flow.has_continue = True
        scope.state = merging.merge_all(run, scope.flow.continues + ([] if run.left_by else [scope.state]))
        scope.flow.continues, run.left_by = [], None


def _interpret_pass(run: Run, scope: Scope, one_pass: Callable[[], None]) -> bool:
    """Says whether any path goes round again."""
    run.policy.begin_loop(run, scope)
    traces = run.traces
    one_pass()
    repeats, run.left_by = run.left_by is None, None
    run.traces = (run.traces if repeats else traces) | scope.flow.traces
    loop_carried.close_pass(run, scope, scope.state if repeats else {})
    loop_carried.fix_unchanged(run, scope)
    return repeats
