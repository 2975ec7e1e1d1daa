"""Recursion whose depth is counted as a loop's passes are, and the guess where no rule holds."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from bigolens.bounds.algebra import ONE, Bound, Measure, exponential, total
from bigolens.bounds.exact import Poly
from bigolens.cost.domain import measures
from bigolens.cost.domain.frames import SelfCall
from bigolens.cost.domain.scopes import Carried, Count, Guard
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import counting, marking, movement, trips
from bigolens.cost.solve.movement import Motion, MoveTable
from bigolens.cost.solve.recurrence import Recurrence, Solution, times_run
from bigolens.cost.summary import LoopRule, RecursionRule

_MOST_FIXED_LEVELS = 6
_MOST_DIMENSIONS_OF_A_BOARD = 2


def by_steps(recurrence: Recurrence) -> Solution | None:
    flags = _untested_flags(recurrence)
    guards = [one for one in recurrence.guards if one not in flags and not recurrence.is_untested_interval(one)]
    count = levels(recurrence, guards, recurrence.moves if guards == recurrence.guards else recurrence.moves_of(guards))
    if count is None:
        return None
    depth = recurrence.run.symbols.as_bound(count.trips)
    if not recurrence.branches:
        return Solution(RecursionRule.DECREASE, depth, depth)
    is_mutual = any(not recurrence.frame.function.encloses(call.function) for call in recurrence.calls)
    if is_mutual and (recurrence.scope.activity.calls_unknown or _is_in_open_loop(recurrence)):
        # Methods that call one another among unknown calls, or as they read on, walk some nested thing.
        return None
    if not _each_call_has_own_measure(recurrence):
        return None
    width = total(loop.trips.bound() for loop in recurrence.loops() if loop.trips is not None)
    if not depth.is_constant:
        return _exponential(recurrence, depth, width, is_proved=True)
    if not _is_fixed_by_a_test(recurrence):
        return None
    fixed = (count.trips.constant or 0) if isinstance(count.trips, Poly) else 0
    calls = width**fixed if 0 < fixed <= _MOST_FIXED_LEVELS else width
    return Solution(RecursionRule.BRANCHING, calls, ONE, is_proved=width.is_constant)


def _untested_flags(recurrence: Recurrence) -> list[Guard]:
    """A parameter that every call sets to a constant stops the next level only if every call tests it."""
    rows = _all_paths(recurrence.moves)
    ending = [one for at, one in enumerate(recurrence.guards) if all(row[at].motion is Motion.ENDS for row in rows)]
    tested = {one for guard in recurrence.tested_by_every_call() for one in guard.slack.sizes()} if ending else set()
    return [guard for guard in ending if tested.isdisjoint(guard.slack.sizes())]


def _is_fixed_by_a_test(recurrence: Recurrence) -> bool:
    """Limits that start as constants and close in on the data's values do not make the depth a constant."""
    symbols = recurrence.run.symbols
    stated = [one for one in recurrence.guards if one.is_stated and not symbols.involves(one.slack, Meaning.ELEMENT)]
    return levels(recurrence, stated, recurrence.moves_of(stated)) is not None


def _each_call_has_own_measure(recurrence: Recurrence) -> bool:
    """An amount that all calls share is used up only once, unless it is a collection that gets its items back."""
    progress, activity = recurrence.progress, recurrence.scope.activity
    rows = _all_paths(recurrence.moves)
    falling = (guard for at, guard in enumerate(recurrence.guards) if any(row[at].advances for row in rows))
    measures_used = [one for guard in falling for one in progress.carried_in(guard.slack)]
    parameters = recurrence.carried_parameters()
    return any(one in parameters or activity.removes_from(one.subject.base) for one in measures_used)


def levels(recurrence: Recurrence, guards: Sequence[Guard], moves: Mapping[SelfCall, MoveTable]) -> Count | None:
    rows = _all_paths(moves)
    return counting.best(recurrence.progress, guards, rows) if rows else None


def _all_paths(moves: Mapping[SelfCall, MoveTable]) -> MoveTable:
    return [row for table in moves.values() for row in table]


def _exponential(recurrence: Recurrence, depth: Bound, width: Bound, is_proved: bool) -> Solution:
    activity, undoes = recurrence.scope.activity, recurrence.undoes()
    widest = max(sum(map(times_run, trace)) for trace in recurrence.traces)
    if widest < math.inf:
        calls = exponential(float(max(widest, 2)), depth)
    elif undoes and any(mark in activity.tested for mark in activity.writes):
        # Permutations: each level has one choice fewer.
        calls = exponential(None, depth)
    else:
        calls = exponential(_base_of_looped_calls(recurrence, width), depth)
    if undoes:
        return Solution(RecursionRule.BACKTRACKING, calls, depth, is_proved)
    rule = RecursionRule.OVERLAPPING if _repeats_subproblems(recurrence) else RecursionRule.BRANCHING
    return Solution(rule, calls, depth, is_proved)


def _base_of_looped_calls(recurrence: Recurrence, width: Bound) -> float | Bound | None:
    """2 for subsets, where each level's loop takes up where the one above stands. None for permutations, where it is
    only one shorter. Otherwise every level has the same choices.
    """
    slacks = [slack for loop in recurrence.loops() for slack in loop.slacks]
    limits = [one for slack in slacks for one in recurrence.progress.carried_in(slack)]
    if not limits:
        return width
    calls = recurrence.following.values()
    is_one_shorter = any(all(_loses_one(recurrence, one, call[one.local.size]) for call in calls) for one in limits)
    return None if is_one_shorter else 2.0


def _loses_one(recurrence: Recurrence, limit: Carried, passed: Poly) -> bool:
    """By a fixed step, or as `xs[:i] + xs[i + 1:]` does."""
    is_both_sides = limit.measure is Measure.SIZE and len(passed.positive_part.sizes()) > 1
    return is_both_sides or bool((recurrence.run.symbols.exactly(passed) - limit.local.poly).constant)


def _repeats_subproblems(recurrence: Recurrence) -> bool:
    """Whether it is a pure function from scalars to a scalar, which two ways down can reach with equal arguments."""
    scope, results = recurrence.scope, recurrence.frame.results
    return (
        bool(results)
        and results[-1].kind in (None, "number", "truth")
        and all(mark.born >= scope.born for mark in scope.activity.writes)
        and all(head.kind in ("number", None, "string") for head in recurrence.heads.values())
        and not any(_is_text_built_up(recurrence, one) for one in recurrence.carried_parameters())
    )


def _is_text_built_up(recurrence: Recurrence, parameter: Carried) -> bool:
    own = parameter.local
    if parameter.measure is not Measure.SIZE or parameter.subject.kind != "string":
        return False
    passed = [following[own.size] for following in recurrence.following.values()]
    return any(size != own.poly and size.coefficient(own.size) and not (size - own.poly).is_negative for size in passed)


def guess(recurrence: Recurrence) -> Solution:
    spans, marks = _spans(recurrence), marking.tested_and_written(recurrence.scope)
    depth = _likely_depth(recurrence, spans)
    activity = recurrence.scope.activity
    # Among calls that are not known, a mark that is undone more likely guards against cycles than tries choices.
    if not recurrence.branches or activity.calls_unknown or _is_in_open_loop(recurrence):
        depth = _scaled(recurrence, depth)
    elif depth.growth.degree <= _MOST_DIMENSIONS_OF_A_BOARD:
        if (recurrence.copies_marks() and not activity.writes) or _tries_choices(recurrence, marks):
            doubt = Doubt(Reason.ALL_CHOICES, recurrence.frame.function.name)
            return _exponential(recurrence, depth, depth, is_proved=True)._replace(doubt=doubt)
        if spans and not marks and {head.kind for head in recurrence.heads.values()} == {"number"}:
            return _exponential(recurrence, depth, depth, is_proved=False)
    return Solution(RecursionRule.GUESS, depth, depth, is_proved=False)


def _tries_choices(recurrence: Recurrence, marks: list[Value]) -> bool:
    """Whether a loop makes calls, and a mark that is set on the way to one is taken back after it."""
    writes = recurrence.scope.activity.writes
    around_a_call = (mark for mark in marks if len({write.calls_before for write in writes[mark]}) > 1)
    return bool(recurrence.loops()) and any(marking.is_undone(mark, writes[mark]) for mark in around_a_call)


def _is_in_open_loop(recurrence: Recurrence) -> bool:
    """A loop that reads on or follows links goes through no choices."""
    loops = recurrence.loops()
    rules = (inner.rule for inner in recurrence.scope.inner_loops if inner.scope in loops)
    is_guessed = any(
        recurrence.run.symbols.involves(one.trips, Meaning.GUESS) for one in loops if one.trips is not None
    )
    return is_guessed or any(rule in (LoopRule.GUESS, LoopRule.LINKS) for rule in rules)


def guess_at_states(recurrence: Recurrence) -> Bound:
    """The likely number of calls if none is made twice."""
    return _scaled(recurrence, _likely_depth(recurrence, _spans(recurrence)))


def _spans(recurrence: Recurrence) -> list[Bound]:
    progress = recurrence.progress
    typed = [one for one in recurrence.guards if all(head.subject.kind for head in progress.carried_in(one.slack))]
    return [progress.span_bound(guard.slack) for guard in typed[:2]]


def _likely_depth(recurrence: Recurrence, spans: list[Bound]) -> Bound:
    run, marks = recurrence.run, marking.tested_and_written(recurrence.scope)
    tables = [measures.cells_of(run, one) for one, _ in recurrence.scope.activity.lookups if one.base in marks]
    return trips.likely_or_named(run, total(spans + tables), f"depth of {recurrence.frame.function.name}")


def _scaled(recurrence: Recurrence, depth: Bound) -> Bound:
    return depth.log() if movement.scales_a_number(recurrence.progress) else depth
