"""Divide and conquer: calls on fractions of the problem, or on parts that together are no larger than it.

Holds where every call scales the amount that stops the recursion, and each call site runs a fixed number of times.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from bigolens.bounds.algebra import Bound, Measure, Size, Term, of_terms, term_growth, total
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain.frames import SelfCall, Trace
from bigolens.cost.domain.scopes import Carried, Guard
from bigolens.cost.domain.symbols import Local
from bigolens.cost.solve import counting, descending
from bigolens.cost.solve.movement import Motion, Move
from bigolens.cost.solve.recurrence import Division, Recurrence, Solution, times_run
from bigolens.cost.summary import RecursionRule

_BY_FACTORS = frozenset((Motion.SHRINKS, Motion.GROWS, Motion.EUCLID, Motion.BITS))


def by_division(recurrence: Recurrence, is_pruned: Callable[[Recurrence, Poly], bool]) -> Solution | None:
    """`is_pruned` says of an interval that only a few calls on each level go further."""
    progress = recurrence.progress
    # A node's number in a heap-shaped table doubles as its interval halves, and the interval says more.
    for position, guard in sorted(
        enumerate(recurrence.guards), key=lambda pair: -len(progress.carried_in(pair[1].slack))
    ):
        moves = {call: [row[position] for row in table] for call, table in recurrence.moves.items()}
        moves = {call: column for call, column in moves.items() if not _is_of_fixed_size(recurrence, call)}
        every_move = [move for column in moves.values() for move in column]
        motions = {move.motion for move in every_move}
        is_chain = all(len(trace) == 1 for trace in recurrence.traces)
        alternates = is_chain and counting.divides_by_remainder(progress, guard.slack, every_move)
        if not moves or not (motions <= _BY_FACTORS or alternates) or _is_bystander(recurrence, guard):
            continue
        exponent = _critical_exponent(recurrence, moves)
        if exponent == math.inf:
            continue
        if exponent and is_pruned(recurrence, guard.slack):
            exponent = 0.0
        is_rising = Motion.GROWS in motions or Motion.BITS in motions
        # Without a test, nothing says that one parameter is the limit of another.
        if not is_rising or guard.is_stated or len(progress.carried_in(guard.slack)) < 2:
            return _divided(recurrence, guard.slack, exponent, is_rising)
    return None


def _is_of_fixed_size(recurrence: Recurrence, call: SelfCall) -> bool:
    """As the call is that combines the results of two halves, in a list of two. It adds a constant to each call."""
    parameters, following = recurrence.carried_parameters(), recurrence.following[call]
    lengths = [one for one in parameters if one.measure is Measure.SIZE]
    is_fixed = all(following[one.local.size].constant is not None for one in lengths)
    return bool(lengths) and is_fixed and len(recurrence.heads) == 1 and times_run(call) == 1


def _is_bystander(recurrence: Recurrence, guard: Guard) -> bool:
    """A parameter may be divided in every call while another one, which runs out, decides when the calls stop."""
    progress, deciding = recurrence.progress, recurrence.tested_by_every_call()
    tested = {one for other in deciding for one in progress.carried_in(other.slack)}
    if not deciding or tested.issuperset(progress.carried_in(guard.slack)):
        return False
    return descending.levels(recurrence, deciding, recurrence.moves_of(deciding)) is not None


def _divided(recurrence: Recurrence, slack: Poly, exponent: float, is_rising: bool) -> Solution:
    progress, changing = recurrence.progress, recurrence.progress.carried_in(slack)
    whole = progress.limit(slack) if is_rising else progress.span_bound(slack)
    if len(changing) == 2 and not exponent:
        whole = recurrence.run.policy.searched_range(progress.span(slack).constant or 0) or whole
    calls = whole**exponent if exponent else whole.log()
    division = Division(total(one.local.bound for one in changing), whole, exponent)
    return Solution(RecursionRule.DIVIDE, calls, whole.log(), ranges=_ranges(changing, whole), division=division)


def _ranges(parameters: list[Carried], whole: Bound) -> dict[Local, Bound]:
    return {one.local: whole + one.entry.bound() for one in parameters}


def _critical_exponent(recurrence: Recurrence, moves: dict[SelfCall, list[Move]]) -> float:
    """The p at which the subproblems' sizes to the power p add up to the problem's, on the costliest path."""
    ratios = {call: max(move.ratio for move in column) for call, column in moves.items()}

    def on_path(trace: Trace) -> float:
        parts = [(times_run(call), ratios[call]) for call in trace if call in ratios]
        if any(times == math.inf for times, _ in parts):
            return math.inf
        low, high = 0.0, 16.0
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if sum(times * ratio**middle for times, ratio in parts) > 1 else (low, middle)
        return round(low, 2)

    return max(map(on_path, recurrence.traces))


def shrinking_sizes(recurrence: Recurrence, solution: Solution) -> frozenset[Size]:
    """The amounts that are as large as one call's problem."""
    lengths = {one.local.size for one in recurrence.carried_parameters() if one.measure is Measure.SIZE}
    return solution.division.part.sizes | lengths


def sum_over_levels(recurrence: Recurrence, work: Bound, solution: Solution) -> Bound:
    """The master theorem."""
    symbols, born = recurrence.run.symbols, recurrence.scope.born
    if solution.over_nodes:
        return symbols.widened(work, born) * solution.depth
    _, whole, exponent = solution.division
    varying = shrinking_sizes(recurrence, solution)

    def level_sum(term: Term) -> Bound:
        own = frozenset(factor for factor in term if of_terms([frozenset({factor})]).sizes & varying)
        rest, degree = of_terms([term - own]), term_growth(own).degree
        at_top = of_terms([own]).substitute(lambda size: whole if size in varying else None)
        if degree == exponent:
            return rest * at_top * solution.depth
        return rest * (at_top if degree > exponent else solution.calls)

    return total(map(level_sum, symbols.widened(work, born, varying).terms))


def by_partition(recurrence: Recurrence) -> Solution | None:
    """Parts that together are no larger than the whole, however unevenly it is split, as in quicksort."""
    if any(times_run(call) != 1 for call in recurrence.calls) or not recurrence.branches:
        return None
    subscripts = [guard for guard in recurrence.scope.flow.guards if not guard.is_stated]
    for guard in recurrence.guards:
        if recurrence.is_untested_interval(guard) and not recurrence.progress.moving(subscripts):
            # Its ends are no positions, but limits that close in on the data's values.
            continue
        if all(_shares_out(recurrence, guard.slack, trace) for trace in recurrence.traces):
            whole = recurrence.progress.span_bound(guard.slack)
            is_fixed = recurrence.progress.span(guard.slack).constant and guard in recurrence.tested_by_every_call()
            if whole.is_constant and not is_fixed:
                # Limits that a call does not test, or an interval taken backwards, say nothing of the work.
                continue
            ranges = _ranges(recurrence.progress.carried_in(guard.slack), whole)
            return Solution(RecursionRule.PARTITION, whole, whole, ranges=ranges)
    return None


def _splits_off_a_few(recurrence: Recurrence, slack: Poly, parts: list[Poly]) -> bool:
    """One call gets all but a few items and the others a fixed number, and nothing else changes from call to call."""
    progress = recurrence.progress
    large = [part for part in parts if part.constant is None]
    measured = {one.subject for one in progress.carried_in(slack)}
    is_all_measured = all(one.subject in measured for one in progress.carried.values() if one.subject.scope)
    return len(large) == 1 < len(parts) and large[0].offset < slack.offset and is_all_measured


def _shares_out(recurrence: Recurrence, slack: Poly, trace: Trace) -> bool:
    progress, changing = recurrence.progress, recurrence.progress.carried_in(slack)
    parts = [progress.symbols.exactly(slack.substitute(recurrence.following[call])) for call in trace]
    is_reset = all(part.constant is not None for part in parts)
    if is_reset or not slack.varying.positive_part.terms:
        return False
    if any(part.varying == slack.varying for part in parts):
        return _splits_off_a_few(recurrence, slack, parts)
    excess = (sum(parts, ZERO) - slack).varying
    if not excess.terms or excess.is_negative or len(trace) == 1:
        return True
    if len(changing) == 1:
        # Lists that are filtered out of the parameter.
        return changing[0].measure is Measure.SIZE and not any(map(progress.carried_in, parts))
    # Each of two calls keeps one end of the interval.
    kept = [[recurrence.following[call][one.local.size] == one.local.poly for one in changing] for call in trace]
    return sorted(kept) == [[False, True], [True, False]]
