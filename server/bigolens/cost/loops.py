"""Loops: one pass over the body with the changing variables left symbolic, then a count of the passes."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Set

from bigolens import ir
from bigolens.bounds.algebra import Bound, minimum
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant
from bigolens.cost import (
    calls,
    carrying,
    conditions,
    memory,
    merging,
    names,
    nesting,
    program_loops,
    storing,
    traversal,
)
from bigolens.cost.amortisation import Totals
from bigolens.cost.progress import Count, Progress, as_poly
from bigolens.cost.state import Carried, Guard, Run, Scope
from bigolens.cost.summary import LoopFact
from bigolens.cost.symbols import Local
from bigolens.cost.trips import by_progress, count_while
from bigolens.cost.values import NUMBER, SIZE, Value
from bigolens.facts.writes import assigned_in
from bigolens.library import MAPS

_TEXTS = {
    "each": "loop over `{}`",
    "counted": "loop while `{}`",
    "geometric": "loop while `{}`, scaling each time",
    "root": "loop while `{}`, up to a root",
    "halving": "loop while `{}`, shrinking the interval by a factor",
    "euclid": "loop while `{}`, taking remainders",
    "bits": "loop while `{}`, one bit at a time",
    "links": "loop while `{}`, following links",
    "draining": "loop while `{}`, emptying it",
    "flag": "loop while `{}`, until nothing moves",
    "worklist": "worklist loop on `{}`, once for each state",
    "limit": "loop on `{}`, taken to run up to the limit of the input",
    "guess": "loop while `{}`, which no rule bounds",
}


def while_loop(run: Run, node: ir.Loop) -> None:
    scope = run.open_scope(node, assigned_in([node], run.frame.library))
    flags: list[Value] = []

    def test() -> None:
        if node.test is not None:
            condition, _ = conditions.evaluate_test(run, node.test)
            scope.guards[:0] = conditions.guards(run, condition, True, "must")
            scope.can_exit |= condition.literal is not None and not condition.literal.value
            scope.lookups_in_test = len(scope.lookups) if node.test_first else 0
            flags.extend(conditions.leaves(condition))

    def one_pass() -> None:
        if node.test_first:
            test()
        run.execute(run, node.body)
        _rejoin(run, scope)
        if run.left_by is None:
            run.execute(run, node.update)
            if not node.test_first:
                test()

    _run(run, scope, one_pass, node.test, lambda: count_while(run, Progress(run, scope), flags))


def for_each(run: Run, node: ir.ForEach) -> None:
    collection = calls.items_of(run, run.evaluate(run, node.iterable), node.iterable)
    library = run.frame.library
    if collection.kind is None and collection.type is None and collection.name:
        names.guess_kind(run, collection, node.iterable)

    def one_pass(current: Value) -> None:
        names.assign(run, node.target, memory.apply_type(run, current, node.type, run.frame.function.module))
        run.execute(run, node.body)

    gives = "key" if node.over_keys else library.map_items if collection.kind in MAPS else "element"
    over(run, node, node.iterable, collection, assigned_in(node.body, library), one_pass, gives)


def over(
    run: Run,
    node: ir.Node,
    subject: ir.Node | None,
    collection: Value,
    assigned: Set[str],
    body: Callable[[Value], None],
    gives: str = "element",
    times: Poly | None = None,
) -> None:
    """Run `body` on each `element`, `key` or `entry` of a collection, or a given number of times."""
    trips, collection.is_sized = times or memory.length(run, collection), True
    span = times or memory.size(run, collection)
    scope = run.open_scope(node, assigned)
    scope.can_exit = True
    index = run.symbols.new(scope.born, trips, "index")
    if collection.stride is not None and collection.number is not None:
        current = run.scalar(collection.number + collection.stride * index.poly)
    elif len(collection.sources) > 1:
        position = run.scalar(index.poly)
        sides = [memory.view(run, one, keys=one.kind in MAPS) if one else position for one in collection.sources]
        current = memory.tuple_of(run, sides)
    elif gives == "entry" or collection.kind == "entries":
        source = collection.pointee
        current = memory.tuple_of(run, [memory.view(run, source, keys=True), memory.view(run, source)])
    else:
        current = memory.view(run, collection.walked, keys=gives == "key")
    scope.variable = current

    def count() -> Count:
        if collection.kind == "list" and any(one is collection for one, _ in scope.pushes):
            scope.guards.append(Guard(scope.carried[collection, SIZE].local.poly, "must"))
            return Count("guess", trips)
        progress = Progress(run, scope, Carried(index, ZERO, run.scalar(), NUMBER))
        if collection.is_endless:
            return count_while(run, progress, [])
        exits = [guard for guard in scope.guards if guard.strength == "must" and not guard.is_equality]
        early = by_progress(scope, progress, progress.moving(exits), []) if exits else None
        index.role, index.ceiling = "index", trips
        if early is None:
            shrinking = [
                one for one in scope.carried.values() if one.measure == SIZE and (one.next - one.local.poly).is_negative
            ]
            return Count("each", trips, [span, *(one.entry for one in shrinking)], stride=collection.stride or UNITY)
        index.ceiling = minimum(run.symbols.bound(trips), progress.as_bound(early.trips))
        return Count("each", index.ceiling, [span, *early.slacks])

    def one_pass() -> None:
        body(current)
        _rejoin(run, scope)

    _run(run, scope, one_pass, subject, count, collection)


def jump(run: Run, node: ir.Jump) -> None:
    scope = run.scope
    if scope is run.frame.scope:
        return
    loops = [outer for outer in run.open_scopes() if outer.born > run.frame.scope.born][: node.outward + 1]
    for outer in loops[1:]:
        outer.can_exit |= node.breaks or outer is not loops[-1]
        if not node.breaks and outer is loops[-1]:
            outer.continues.append(outer.state.copy())
            outer.charges_before_continue = sys.maxsize
    if node.breaks or node.outward:
        scope.breaks.append(scope.state)
        scope.can_exit = True
    else:
        scope.continues.append(scope.state)
        scope.charges_before_continue = len(scope.charges)
    scope.traces |= run.traces
    run.left_by = "break" if node.breaks or node.outward else "continue"


def _rejoin(run: Run, scope: Scope) -> None:
    if run.left_by is None:
        conditions.note_resets(run, scope.tail)
    elif run.left_by != "continue":
        conditions.charge_once(run, 0, len(run.frame.self_calls), run.left_by)
    if scope.continues:
        scope.state = merging.merge_all(run, scope.continues + ([] if run.left_by else [scope.state]))
        scope.continues, run.left_by = [], None


def _run(
    run: Run,
    scope: Scope,
    one_pass: Callable[[], None],
    subject: ir.Node | None,
    count_passes: Callable[[], Count],
    collection: Value | None = None,
) -> None:
    assert scope.parent is not None
    before, traces = program_loops.traffic(run), run.traces
    one_pass()
    runs_once, run.left_by = run.left_by is not None, None
    run.traces = run.traces | scope.traces if not runs_once else traces | scope.traces
    carrying.read_ends(run, scope, {} if runs_once else scope.state)
    carrying.settle_unchanged(scope)
    count = Count("constant", UNITY) if runs_once else count_passes()
    is_open = count.rule == "guess" and scope.node not in run.summaries.withheld_loops
    worklist = traversal.find_worklist(run, scope, as_poly(count.trips).bound()) if is_open else None
    if worklist is not None and not worklist.is_guessed:
        count = Count("worklist", worklist.states)
    if run.mode == "program":
        count = program_loops.reinterpreted(run, scope, count, before)
    if count.rule == "endless":
        run.give_up("a loop runs until something outside it stops it")
    elif count.rule == "guess" or (worklist is not None and not worklist.is_proved):
        run.estimate(f"no rule bounds the loop `{run.text(subject or scope.node)}`")

    fixed = count.trips.constant if isinstance(count.trips, Poly) else None if count.trips.sizes else 2
    passes = run.symbols.new(scope.born - 1, count.trips)
    passes.slacks = scope.spans = count.slacks
    passes.mark, passes.read_in = count.mark, run.branches[scope.parent.branch_depth :] or [scope.parent.tail]
    passes.dividend = scope.divided.entry if scope.divided and count.rule == "geometric" else None
    stops = [guard for guard in scope.guards if guard.strength != "index"]
    passes.runs_out = (
        isinstance(count.trips, Poly) and len(stops) == 1 and not scope.lookups_in_test and not scope.can_exit
    )
    passes.role = count.rule if count.rule in ("guess", "links") else ""
    scope.trips = passes.poly if fixed is None else constant(max(fixed, 1))
    if any(mark in scope.writes for taken in run.branches for mark in taken.tested):
        most = run.symbols.at_most(
            as_poly(count.trips), scope.parent.born, [one.local.size for one in scope.parent.carried.values()]
        )
        passes.role = "sieve" if any(power < 0 for term in most.terms for _, power in term) else passes.role
    traversal.note_graphs(run, scope)
    totals = Totals(run, scope, scope.trips.bound())
    if worklist is not None:
        _share_states(run, scope, worklist, passes, totals)
    carrying.bound_heads(run, scope, totals, as_poly(count.trips))
    nesting.weigh_inner_loops(run, scope, count.rule, totals)
    nesting.note_loop(scope, count.rule, passes)
    rule = "constant" if fixed is not None and count.rule not in ("cases", "endless") else count.rule
    rule = "guess" if rule == "limit" else rule
    run.summary.loops[scope.node] = LoopFact(rule, totals.passes)
    text = _TEXTS.get(count.rule, "loop") if subject is not None else "loop"
    step = run.step("loop", rule, scope.node, text, subject, totals.passes)
    carrying.pass_charges_on(run, scope, totals, step, collection)
    carrying.leave(run, scope, totals, scope.trips)
    for carried in scope.carried.values() if passes.runs_out and count.rule == "draining" else ():
        if stops[0].slack == carried.local.poly and carried.subject.scope is not scope:
            storing.resize(run, carried.subject, ZERO)
        outer = scope.parent.carried.get((carried.subject, SIZE))
        if outer is not None and len(run.branches) == scope.parent.branch_depth and not scope.parent.continues:
            conditions.note_limit(run, outer, carried.local.poly - stops[0].slack, math.inf)


def _share_states(run: Run, scope: Scope, worklist: traversal.Worklist, passes: Local, totals: Totals) -> None:
    queue, family = worklist.queue, worklist.family
    passes.mark, passes.role = worklist.mark, "nodes"
    waiting = scope.carried[queue, SIZE]
    rows = traversal.row_totals(run, family, passes)
    pushed = {size for size in run.symbols.exactly(waiting.next).sizes() if waiting.next.coefficient(size) > 0}

    has_marks = any(mark not in family for mark in traversal.lasting_marks(scope))

    def special(local: Local) -> Bound | None:
        if local is waiting.local or (local.slacks and local.size in pushed and not has_marks):
            return passes.bound
        return rows(local)

    totals.special = special
    paths = run.symbols.paths([waiting.next], scope.born)
    if queue.kind != "heap" and paths and all(after.coefficient(waiting.local.size) > 0 for (after,) in paths):
        # The queue's lengths add up to the states only where each pass takes a whole level.
        for due in scope.charges:
            if due.subject is queue and due.bound is due.steps[-1].factor and due.steps[-1].rule != "extend":
                due.bound = due.bound.substitute(lambda _: passes.bound)
    if queue.kind != "heap":
        waiting.local.role, waiting.local.ceiling = "geometric", worklist.states
        for collection in (queue, *family, *queue.members, *filter(None, [worklist.mark])):
            if collection.sizes_seen and (collection in family or collection.kind in ("set", "map")):
                collection.capacity = worklist.states
