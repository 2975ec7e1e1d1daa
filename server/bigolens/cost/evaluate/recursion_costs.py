"""Closing a recursion whose calls are counted: its cost, its ceilings, its stack and the state that follows it."""

from __future__ import annotations

from functools import partial

from bigolens.bounds.algebra import ONE, Bound, Measure, exponential, total
from bigolens.bounds.exact import Poly
from bigolens.cost.derivation import Use
from bigolens.cost.domain import measures, storing
from bigolens.cost.domain.scopes import Carried, PendingCharge
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import rules
from bigolens.cost.idioms import successor_walk
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import ceilings, charging, dividing, equations, leaving, marking, nesting, structural
from bigolens.cost.solve.amortisation import Totals
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule, Step, StepKind
from bigolens.library import MAPS

_TEXTS = {
    RecursionRule.DIVIDE: "`{}` divides the problem",
    RecursionRule.DECREASE: "`{}` takes the problem down step by step",
    RecursionRule.PARTITION: "`{}` may split off only one item each time",
    RecursionRule.STRUCTURAL: "`{}` visits each node once",
    RecursionRule.MEMOISED: "`{}` solves each memoised state once",
    RecursionRule.MARKED: "`{}` visits each unmarked state once",
    RecursionRule.CONSUMING: "`{}` takes one item for each call",
    RecursionRule.BACKTRACKING: "`{}` tries each choice and undoes it",
    RecursionRule.OVERLAPPING: "`{}` solves the same subproblems again",
    RecursionRule.BRANCHING: "`{}` branches at every level",
    RecursionRule.GUESS: "`{}` recurses, and no rule bounds it",
}
_SHOWN_AS_DECREASE = (RecursionRule.PARTITION, RecursionRule.CONSUMING)
_ON_DISJOINT_PARTS = (RecursionRule.STRUCTURAL, RecursionRule.DIVIDE, RecursionRule.PARTITION)


def close(recurrence: Recurrence, solution: Solution, result: Value, returned: Poly | None) -> None:
    """`returned` is the length of the result, if that is a collection."""
    run, scope = recurrence.run, recurrence.scope
    count = run.symbols.new(scope.born - 1, solution.calls, Meaning.NODES if solution.over_nodes else None)
    if not solution.is_proved:
        count.meaning = Meaning.GUESS
    count.mark, count.row = solution.mark, solution.subtree
    totals = Totals(run, scope, count.bound)
    totals.by_traversal = structural.known_totals(recurrence, solution, count)
    ceilings.bound_carried(totals, count.poly)
    nesting.estimate_totals(totals, solution.rule, rules.likely_total)
    _bound_by_depth(recurrence, solution)
    _bound_by_nodes(recurrence, solution)
    longest = _longest_result(recurrence, solution, returned)
    for call in recurrence.calls:
        call.result.members = [result]
        call.result_size.ceiling = longest
        call.result_number.ceiling = lambda: count.bound + measures.number(run, result).bound()
    if recurrence.calls:
        _charge(recurrence, solution, totals)
        _hold_frames(recurrence, solution)
    else:
        scope.outer.charges += scope.charges
    leaving.leave(totals, count.poly)
    if returned is not None and result.role is not Role.INPUT:
        storing.resize(run, result, run.invariant(run.symbols.bound(returned)).poly)


def _bound_by_depth(recurrence: Recurrence, solution: Solution) -> None:
    """Parameters, and collections that are pushed before a call and popped after it, build up along one path."""
    run, scope = recurrence.run, recurrence.scope
    down_a_path = Totals(run, scope, solution.depth)
    for carried in scope.carried.values():
        subject, local = carried.subject, carried.local
        is_parameter = subject.scope is scope and subject not in scope.heads.values()
        if is_parameter and local.exact is None:
            highest = solution.ranges.get(local) or partial(ceilings.highest, down_a_path, carried)
            local.ceiling = carried.entry if carried.measure is Measure.EXTENT else highest
        elif not is_parameter and local.exact is not None and _is_longer_at_calls(recurrence, carried):
            run.symbols.set_exact(local, None)
            local.ceiling = carried.entry.bound() + solution.depth
        if solution.mark is subject and carried.measure is Measure.SIZE:
            run.heap.capacity[subject] = solution.calls


def _bound_by_nodes(recurrence: Recurrence, solution: Solution) -> None:
    """A walk that marks the nodes of its path may go through all of them, so a table keyed by node is no longer."""
    run, scope = recurrence.run, recurrence.scope
    if solution.doubt is None or solution.doubt.reason is not Reason.ALL_CHOICES:
        return
    keys: dict[Value, set[Value]] = {}
    for collection, key in scope.activity.lookups:
        keys.setdefault(collection, set()).add(key)
    marks = marking.tested_and_written(scope)
    nodes = {key for mark in marks for key in keys.get(mark, ()) if key in recurrence.heads.values()}
    for carried in scope.carried.values() if len(nodes) == 1 else ():
        table = carried.subject
        used = {*keys.get(table, ()), *run.heap.added_keys.get(table, ())}
        if carried.measure is Measure.SIZE and table.kind in MAPS and table not in marks and used == nodes:
            most = run.heap.capacity[table] = measures.first_size(run, table).bound() + solution.depth
            run.symbols.set_exact(carried.local, None)
            carried.local.ceiling = most


def _space_rests_on_count(recurrence: Recurrence, solution: Solution) -> bool:
    """Whether the depth is in doubt too, or the calls add to something that outlives them."""
    scope = recurrence.scope
    lengths = (one for one in scope.carried.values() if one.measure is Measure.SIZE and one.subject.scope is not scope)
    is_depth_guessed = solution.doubt is not None and solution.doubt.reason is Reason.ALL_CHOICES
    return is_depth_guessed or any(one.next != one.local.poly for one in lengths)


def _is_longer_at_calls(recurrence: Recurrence, carried: Carried) -> bool:
    own, symbols = carried.local.poly, recurrence.run.symbols
    changes = (symbols.exactly(call.sizes.get(carried.subject, own) - own) for call in recurrence.calls)
    return carried.measure is Measure.SIZE and any(change.positive_part.terms for change in changes)


def _longest_result(recurrence: Recurrence, solution: Solution, returned: Poly | None) -> Bound:
    if returned is None:
        return ONE
    symbols, born = recurrence.run.symbols, recurrence.scope.born
    inner = {call.result_size.size for call in recurrence.calls}
    sizes = [symbols.at_most(size, born, inner) for size in symbols.outcomes(returned, born)]
    built_on_inner = [size for size in sizes if symbols.widened(size.bound(), born, inner).sizes & inner]
    if not built_on_inner:
        return total(size.bound() for size in sizes)
    widened = total(symbols.widened(size.bound(), born, inner) for size in built_on_inner)
    if any(sum(power for atom, power in term if atom in inner) > 1 for term in widened.terms):
        # Each item of one result is paired with each of another.
        return exponential(2.0, solution.depth)
    multiplies = any(
        (len(term) > 1 or coefficient > 1) and any(atom in inner for atom, _ in term)
        for size in built_on_inner
        for term, coefficient in size.terms.items()
    )
    if multiplies and solution.rule not in _ON_DISJOINT_PARTS:
        # A merge adds what it has passed to what is left. The two have separate ceilings, but do not double it.
        taken_off = (size.scaled(-1).positive_part for size in built_on_inner)
        if not any(symbols.within(amount) for amount in taken_off):
            return exponential(2.0, solution.depth)
        recurrence.run.estimate(Doubt(Reason.MERGED_RESULT, recurrence.frame.function.name))
    return solution.division.part if solution.rule is RecursionRule.DIVIDE else solution.calls


def _charge(recurrence: Recurrence, solution: Solution, totals: Totals) -> None:
    run, scope, first = recurrence.run, recurrence.scope, recurrence.calls[0]
    rule = RecursionRule.DECREASE if solution.rule in _SHOWN_AS_DECREASE else solution.rule
    step = Step(StepKind.RECURSION, rule, first.function, first.node, _TEXTS[solution.rule], first.node, totals.passes)
    if run.frames[0] is recurrence.frame:
        run.summary.recursion = rule
    if solution.doubt is not None:
        run.estimate(solution.doubt, space_too=_space_rests_on_count(recurrence, solution))
    if not solution.is_proved:
        run.estimate(Doubt(Reason.UNBOUNDED_RECURSION, recurrence.frame.function.name))
    scope.outer.charges.append(PendingCharge(totals.passes, (step,)))
    work: dict[PendingCharge, Bound] = {}
    for charge in scope.charges:
        if successor_walk.runs_once(recurrence, solution, charge):
            run.estimate(Doubt(Reason.SUCCESSOR_WALK), space_too=False)
            scope.outer.charges.append(charge)
            continue
        if charging.passes_on_once(totals, charge):
            continue
        if charge.base_case_of is scope and not recurrence.branches:
            # A chain of calls has one end.
            charge.bound = run.symbols.widened(charge.bound, scope.born)
            scope.outer.charges.append(charge)
            continue
        work[charge] = charge.bound
        if rule is RecursionRule.DIVIDE:
            charge.bound = dividing.sum_over_levels(recurrence, charge.bound, solution)
            charging.repeat(scope, charge, step)
        else:
            charge.bound = totals.over_loop(charge.bound)
            charging.repeat(scope, charge, step._replace(saving=totals.saving) if totals.saving else step)
    if run.derivation is not None:
        solved = equations.of_recursion(recurrence, solution, total(work.values()), total(one.bound for one in work))
        run.derivation.recursions.setdefault(first.node, []).append(solved)


def _hold_frames(recurrence: Recurrence, solution: Solution) -> None:
    """The stack, the memo, and what each waiting call keeps."""
    run, born = recurrence.run, recurrence.scope.born
    run.heap.hold(Use.STACK, solution.depth)
    if solution.rule is RecursionRule.MEMOISED and solution.mark is not None and solution.mark.size is None:
        run.heap.hold(Use.MEMO, solution.calls)
    if solution.rule is RecursionRule.DIVIDE:
        return
    inner = {call.result_size.size for call in recurrence.calls if solution.rule is RecursionRule.STRUCTURAL}

    def is_from_subtree(value: Value) -> bool:
        """What one subtree gave is no part of what the next gives."""
        return bool(inner and run.symbols.widened(measures.peak(run, value), born, inner).sizes & inner)

    for value in run.heap.allocations[: recurrence.calls[-1].allocations_before]:
        if value.born >= born and value.role is Role.NEW and not is_from_subtree(value):
            run.heap.copies[value] = solution.depth
