"""A solved recursion as the terms of its equation, such as T(n) = 2T(n/2) + n, for an explanation."""

from __future__ import annotations

from bigolens.bounds.algebra import Bound, of
from bigolens.cost.derivation import PROBLEM, Recursion, Subproblem
from bigolens.cost.domain.frames import SelfCall
from bigolens.cost.solve import dividing
from bigolens.cost.solve.movement import Motion, Move
from bigolens.cost.solve.recurrence import Recurrence, Solution, times_run
from bigolens.cost.summary import RecursionRule

_TOLERANCE = 0.03
"""The critical exponent is rounded to two places."""


def of_recursion(recurrence: Recurrence, solution: Solution, work: Bound, cost: Bound) -> Recursion:
    """`work` is what one call does, and `cost` what that adds up to."""
    if solution.rule in (RecursionRule.DIVIDE, RecursionRule.PARTITION):
        shrinking = dividing.shrinking_sizes(recurrence, solution) | {local.size for local in solution.ranges}
        work = recurrence.run.symbols.widened(work, recurrence.scope.born, shrinking)
        work = work.substitute(lambda size: of(PROBLEM) if size in shrinking else None)
    if solution.rule is RecursionRule.DIVIDE:
        subproblems, whole = _fractions(recurrence, solution), solution.division.whole
    else:
        subproblems, whole = _steps_down(recurrence, solution), solution.depth
    if not subproblems:
        subproblems = _widest([[_subproblem(call) for call in trace] for trace in recurrence.traces])
    return Recursion(
        rule=solution.rule,
        function=recurrence.frame.function,
        calls=solution.calls,
        depth=solution.depth,
        subproblems=subproblems,
        whole=whole,
        work=work,
        cost=cost + solution.calls,
        is_proved=solution.is_proved,
    )


def _fractions(recurrence: Recurrence, solution: Solution) -> list[Subproblem]:
    """Only those that give the exponent that the solver found."""
    for moves in _moves_by_guard(recurrence):
        if all(move.motion in (Motion.SHRINKS, Motion.GROWS) for own in moves.values() for move in own):
            ratios = {call: max(move.ratio for move in own) for call, own in moves.items()}
            paths = [[_subproblem(call, ratios[call]) for call in trace] for trace in recurrence.traces]
            weights = [sum(one.times * one.ratio**solution.division.exponent for one in path) for path in paths]
            if abs(max(weights) - 1) < _TOLERANCE:
                fitting = (path for path, weight in zip(paths, weights, strict=True) if weight == max(weights))
                return _widest(list(fitting))
    return []


def _steps_down(recurrence: Recurrence, solution: Solution) -> list[Subproblem]:
    """By the amount that every call takes a fixed step off, and that is as large as the recursion is deep."""
    for guard, moves in zip(recurrence.guards, _moves_by_guard(recurrence), strict=False):
        steps = {call: min(map(_fixed_step, own), default=0) for call, own in moves.items()}
        if all(steps.values()) and recurrence.progress.span_bound(guard.slack) == solution.depth:
            return _widest([[_subproblem(call, 1, steps[call]) for call in trace] for trace in recurrence.traces])
    return []


def _moves_by_guard(recurrence: Recurrence) -> list[dict[SelfCall, list[Move]]]:
    return [
        {call: [row[position] for row in table] for call, table in recurrence.moves.items()}
        for position in range(len(recurrence.guards))
    ]


def _fixed_step(move: Move) -> float:
    return (move.amount.constant or 0) if move.motion is Motion.COUNTED else 0


def _subproblem(call: SelfCall, ratio: float = 0, step: float = 0) -> Subproblem:
    return Subproblem(times_run(call), ratio, step)


def _widest(paths: list[list[Subproblem]]) -> list[Subproblem]:
    """The one with the most calls, and of those with the largest problems."""
    return max(paths, key=lambda path: (sum(one.times for one in path), [(one.ratio, -one.step) for one in path]))
