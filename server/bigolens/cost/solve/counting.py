"""From the moves of a scope's guards to the number of passes or calls that they allow.

Holds where no path raises the slack and every path that goes round again lowers it, or one of a few that add up.
"""

from __future__ import annotations

import math
from collections.abc import Sequence, Set
from functools import reduce
from typing import NamedTuple

from bigolens.bounds.algebra import ONE, Bound, Log, Measure, minimum, sizes_of, total
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost.domain.scopes import Count, Guard, Strength
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.solve import conditions, movement
from bigolens.cost.solve.movement import OTHER, Motion, Move, MoveTable
from bigolens.cost.solve.progress import Progress
from bigolens.cost.summary import LoopRule
from bigolens.library import COLLECTIONS


class _Column(NamedTuple):
    """One guard, with its move on each path."""

    guard: Guard
    moves: Sequence[Move]

    @property
    def never_rises(self) -> bool:
        return OTHER not in self.moves

    @property
    def always_advances(self) -> bool:
        return all(move.advances for move in self.moves)


def best(progress: Progress, guards: Sequence[Guard], table: MoveTable) -> Count | None:
    """The tightest count that the guards give."""
    columns = [_Column(guard, [row[position] for row in table]) for position, guard in enumerate(guards)]
    falling = _falling(progress, columns)
    slacks = [slack for one in falling if one.always_advances for slack in _count(progress, one).slacks]
    if either := [one for one in falling if one.guard.strength is Strength.EITHER]:
        if any(_may_refill(progress, one) for one in columns):
            return None
        # Each side of an `or` runs out by itself, and a path that moves none is the one on which all have.
        whole = _sum(progress, either)
        # Sides that are used up from the start leave it to one that does not move.
        if not _is_over_at_once(whole):
            return whole._replace(slacks=slacks)
        falling = [one for one in falling if one not in either]
    if always := [one for one in falling if one.always_advances]:
        return _tightest(progress, always, slacks)
    return _shared_between(progress, falling, len(table))


def _is_over_at_once(count: Count) -> bool:
    return count.trips.constant in (0, 1) if isinstance(count.trips, Poly) else count.trips.is_constant


def _falling(progress: Progress, columns: list[_Column]) -> list[_Column]:
    falling = [one for one in columns if one.never_rises and any(move.advances for move in one.moves)]
    # Steps that are the data's own values may be tiny, so a subscript that moves along is the better witness.
    sure = [one for one in falling if not any(movement.is_by_data(progress, move) for move in one.moves)]
    return sure if any(one.always_advances for one in sure) else falling


def _may_refill(progress: Progress, column: _Column) -> bool:
    """Whether it is one side of an `or`, on collections that a pass may add to or a number that it adds up."""
    changing = progress.carried_in(column.guard.slack)
    is_length = all(one.measure is Measure.SIZE and one.subject.kind in COLLECTIONS for one in changing)
    outcomes = (after for one in changing for after in progress.symbols.outcomes(one.next, progress.scope.born))
    is_backlog = len(changing) == 1 and any(
        after.coefficient(changing[0].local.size) == 1 and progress.symbols.involves(after, Meaning.ELEMENT)
        for after in outcomes
    )
    return column.guard.strength is Strength.EITHER and not column.never_rises and (is_length or is_backlog)


def _tightest(progress: Progress, columns: list[_Column], slacks: list[Poly]) -> Count:
    """Of guards that each advance on every path, those that are tested most surely decide."""
    surest = (
        [one for one in columns if one.guard.is_firm]
        or [one for one in columns if one.guard.strength is Strength.MUST]
        or [one for one in columns if one.guard.is_stated]
        or columns
    )
    counts = [_count(progress, one) for one in surest]
    if len(counts) == 1:
        return counts[0]._replace(slacks=slacks)
    # A subscript or an exit on some paths may never be reached, so only conditions cut one another short.
    combine = minimum if surest[0].guard.strength is Strength.MUST else Bound.__add__
    return Count(counts[0].rule, reduce(combine, (progress.symbols.as_bound(one.trips) for one in counts)), slacks)


def _shared_between(progress: Progress, columns: list[_Column], paths: int) -> Count | None:
    """Every path advances one guard or another, as in a merge."""
    for chosen in ([one for one in columns if one.guard.is_stated], columns):
        if chosen and all(any(one.moves[path].advances for one in chosen) for path in range(paths)):
            return _sum(progress, chosen)
    return None


def _sum(progress: Progress, columns: list[_Column]) -> Count:
    counts = [_count(progress, one) for one in columns]
    exact = [one.trips for one in counts if isinstance(one.trips, Poly)]
    if len(exact) == len(counts) and not any(one.guard.is_equality for one in columns):
        return Count(counts[0].rule, sum(exact[1:], exact[0]))
    return Count(counts[0].rule, total(progress.symbols.as_bound(one.trips) for one in counts))


def _count(progress: Progress, column: _Column) -> Count:
    return count(progress, column.guard.slack, column.moves)


def count(progress: Progress, slack: Poly, moves: Sequence[Move]) -> Count:
    """How many of these moves one slack allows. The slowest kind of move decides."""
    motions = {move.motion for move in moves if move.advances} - {Motion.ENDS}
    if not motions:
        return Count(LoopRule.CONSTANT, ONE)
    if Motion.COUNTED in motions and not divides_by_remainder(progress, slack, moves):
        return _by_steps(progress, slack, [move.amount for move in moves if move.motion is Motion.COUNTED])
    if Motion.ROOT in motions:
        power = max(move.ratio for move in moves if move.motion is Motion.ROOT)
        return Count(LoopRule.ROOT, progress.limit(slack) ** power)
    if Motion.EUCLID in motions:
        return Count(LoopRule.EUCLID, progress.span(slack).magnitude().log())
    return _by_factors(progress, slack, motions)


def divides_by_remainder(progress: Progress, slack: Poly, moves: Sequence[Move]) -> bool:
    """Whether a number's own remainder picks between dividing it and a step that goes through all remainders.

    A few steps then always lead to a division, as in fast exponentiation.
    """
    if {move.motion for move in moves if move.advances} - {Motion.ENDS} != {Motion.COUNTED, Motion.SHRINKS}:
        return False
    changing = progress.carried_in(slack)
    own = [one.local.poly for one in changing]
    choices = progress.between_calls + [choice for one in changing for choice in progress.choices_in(one.next)]
    tested = (leaf.number for choice in choices for leaf in conditions.leaves(choice) if leaf.literal is None)
    if not all(amount and (amount in own or _is_worked_out_in_pass(progress, amount)) for amount in tested):
        return False
    moduli = [modulus.constant for dividend, modulus in progress.scope.activity.moduli if dividend in own]
    steps = [move.amount.constant for move in moves if move.motion is Motion.COUNTED]
    return any(modulus and all(step and math.gcd(int(step), int(modulus)) == 1 for step in steps) for modulus in moduli)


def _is_worked_out_in_pass(progress: Progress, amount: Poly) -> bool:
    """Whether it names no input and no other variable, as a remainder or a literal does."""
    found = (progress.symbols.locals.get(size) for size in amount.sizes())
    return all(one and one.born >= progress.scope.born and one.size not in progress.carried for one in found)


def _by_factors(progress: Progress, slack: Poly, motions: Set[Motion]) -> Count:
    changing = progress.carried_in(slack)
    if Motion.GROWS in motions:
        for one in changing:
            if slack.coefficient(one.local.size) <= 0:
                one.local.meaning, one.local.ceiling = Meaning.GEOMETRIC, progress.limit(slack)
    if Motion.GROWS in motions or Motion.BITS in motions:
        return Count(LoopRule.BITS if Motion.BITS in motions else LoopRule.GEOMETRIC, progress.limit(slack).log())
    if len(changing) == 1:
        changing[0].local.meaning, progress.scope.divided = Meaning.GEOMETRIC, changing[0]
    span = progress.span(slack)
    rule = LoopRule.GEOMETRIC if len(changing) == 1 else LoopRule.HALVING
    return Count(rule, progress.symbols.bound(span).log(), span=span.constant or 0)


def _by_steps(progress: Progress, slack: Poly, steps: Sequence[Poly]) -> Count:
    span = progress.span(slack)
    falling = {one.measure for one in progress.carried_in(slack) if slack.coefficient(one.local.size) > 0}
    rule = LoopRule.COUNTED
    if falling == {Measure.EXTENT}:
        rule = LoopRule.LINKS
    elif falling == {Measure.SIZE}:
        rule = LoopRule.DRAINING
    is_even = progress.symbols.predates(steps[0], progress.scope.born) and all(step == steps[0] for step in steps)
    stride = steps[0] if is_even else UNITY
    return Count(rule, _logarithmic_gap(progress, span) or span.divided_by(stride), [span], stride=stride)


def _logarithmic_gap(progress: Progress, span: Poly) -> Bound | None:
    """A gap as wide as the counter's own logarithm, like its digit sum, hardly widens as the counter moves."""
    scope, carried = progress.scope, progress.carried
    is_recomputed = any(one.born >= scope.born and one.meaning is None for one in progress.symbols.within(span))
    if not is_recomputed or scope.is_recursion:
        return None
    gap = progress.symbols.widened(span.bound(), scope.born, carried)
    moving = [atom for term in gap.terms for atom, _ in term if any(size in carried for size in sizes_of(atom))]
    if not moving or not all(isinstance(atom, Log) for atom in moving):
        return None
    return gap.substitute(lambda size: carried[size].entry.bound() if size in carried else None)
