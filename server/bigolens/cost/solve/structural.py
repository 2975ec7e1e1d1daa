"""Structural recursion: each call goes down to another part of a linked structure."""

from __future__ import annotations

from itertools import combinations

from bigolens import ir
from bigolens.bounds.algebra import Bound, Measure, exponential, total
from bigolens.bounds.exact import ZERO
from bigolens.cost.domain import measures
from bigolens.cost.domain.frames import SelfCall
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Route
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import marking
from bigolens.cost.solve.amortisation import KnownTotal
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule


def by_structure(recurrence: Recurrence) -> Solution | None:
    routes = _routes(recurrence)
    if not routes or not all(any(by_call[call] for by_call in routes.values()) for call in recurrence.calls):
        return None
    starts = [recurrence.parameters[name] for name in routes]
    roots = [value.members[0] if value.scope is recurrence.scope else value for value in starts]
    nodes = total(measures.extent(recurrence.run, root).bound() for root in roots)
    for trace in recurrence.traces:
        for one, other in combinations(trace, 2):
            if all(_overlap(by_call[one], by_call[other]) for by_call in routes.values()):
                return Solution(RecursionRule.OVERLAPPING, exponential(2.0, nodes), nodes, is_proved=False)
    branches = any(len(trace) > 1 or trace[0].loops for trace in recurrence.traces)
    found = Solution(RecursionRule.STRUCTURAL, nodes, nodes, over_nodes=True, subtree=roots[0] if branches else None)
    return found._replace(doubt=Doubt(Reason.SHARED_PART)) if _shares_a_part(recurrence) else found


def _shares_a_part(recurrence: Recurrence) -> bool:
    """Whether two calls on one path get the same child, each paired with another."""
    walked = {head for head in recurrence.heads.values() if head.kind not in ("number", "string")}
    for trace in recurrence.traces:
        given = (call.arguments.values() for call in trace)
        parts = [{value for value in values if value.is_field and value.parent in walked} for values in given]
        if any(len(one) > 1 and one & other for one, other in combinations(parts, 2)):
            return True
    return False


def _routes(recurrence: Recurrence) -> dict[str, dict[SelfCall, Route | None]]:
    """For each parameter that some call descends from, the route that each call takes."""
    routes = {
        name: {
            call: call.arguments[name].route_from(value) if name in call.arguments else None
            for call in recurrence.calls
        }
        for name, value in recurrence.parameters.items()
        if value.kind not in ("number", "string")
    }
    return {name: by_call for name, by_call in routes.items() if any(by_call.values())}


def _overlap(one: Route | None, other: Route | None) -> bool:
    return one is not None and other is not None and one[: len(other)] == other[: len(one)]


def known_totals(recurrence: Recurrence, solution: Solution, count: Local) -> KnownTotal:
    """The totals that follow from making one call for each node or state."""
    visits_once = solution.rule in (RecursionRule.STRUCTURAL, RecursionRule.MARKED, RecursionRule.MEMOISED)
    widths, walked = _numbers_of_children(recurrence, solution) if visits_once else set(), recurrence.walked()

    def known_total(local: Local) -> Bound | None:
        if local in widths:
            return count.bound
        if visits_once and (rows := marking.total_of_rows(recurrence.run, local, walked, count)):
            return rows
        return count.bound if solution.adds_up_to_calls and solution.adds_up_to_calls(local) else None

    return known_total


def _numbers_of_children(recurrence: Recurrence, solution: Solution) -> set[Local]:
    """The lengths of nested lists that the calls go into, and of the chains of siblings that they go along."""
    widths = set()
    if solution.over_nodes:
        for one in recurrence.carried_parameters():
            is_list = one.measure is Measure.SIZE and one.subject.kind != "string"
            if is_list and any(value.route_from(one.subject) for value in recurrence.passed(one.subject)):
                widths.add(one.local)
    if solution.rule is RecursionRule.STRUCTURAL:
        for loop in recurrence.loops():
            counts = recurrence.run.symbols.within(loop.trips or ZERO)
            widths |= {one for one in counts if one.meaning is Meaning.LINKS or _counts_own_children(recurrence, one)}
    return widths


def _counts_own_children(recurrence: Recurrence, count: Local) -> bool:
    """Whether it is the length of one field of the receiver, in a method that recurses on that field's items."""
    this, symbols = recurrence.frame.this, recurrence.run.symbols
    if this is None or this.path is None or ir.THIS not in _routes(recurrence):
        return False
    length = symbols.widened(count.bound, recurrence.scope.born)
    return length.growth.degree == 1 and all(size.root == this.path.root for size in length.sizes)
