"""How one path through a scope moves a slack: `n - i` is counted down by `i += 1`, and shrinks with `n //= 2`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Exp, Measure, Size
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost.domain.scopes import Carried
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.solve.progress import Progress
from bigolens.facts.syntax import last_name


class Motion(StrEnum):
    SAME = auto()
    ENDS = auto()
    """Nothing is left of it."""
    COUNTED = auto()
    """It falls by `amount`."""
    SHRINKS = auto()
    """It is multiplied by `ratio`."""
    GROWS = auto()
    """A variable that rises to a limit is divided by `ratio`."""
    ROOT = auto()
    """It lasts for its limit to the power `ratio`."""
    BITS = auto()
    EUCLID = auto()
    OTHER = auto()
    """It may rise."""


class Move(NamedTuple):
    motion: Motion
    amount: Poly = UNITY
    ratio: float = 0.5

    @property
    def advances(self) -> bool:
        return self is not SAME and self is not OTHER


SAME, OTHER = Move(Motion.SAME), Move(Motion.OTHER)
Following = Mapping[Size, Poly]
"""What each carried amount is in the next pass or call."""
MoveTable = list[list[Move]]
"""For each path, how it moves each slack."""


def moves(progress: Progress, slacks: Sequence[Poly], following: Following | None = None) -> MoveTable:
    following = following or {size: one.next for size, one in progress.carried.items()}
    sizes = list({one.local.size: None for slack in slacks for one in progress.carried_in(slack)})
    paths = progress.symbols.paths([*(following[size] for size in sizes), *progress.never_zero], progress.scope.born)
    if not paths:
        return [[OTHER] * len(slacks)]
    possible = [path for path in paths if all(tested.terms for tested in path[len(sizes) :])] or paths
    return [[_move(progress, slack, dict(zip(sizes, path, strict=False))) for slack in slacks] for path in possible]


def changing_paths(table: MoveTable) -> MoveTable:
    return [row for row in table if any(move is not SAME for move in row)]


def _move(progress: Progress, slack: Poly, following: Following) -> Move:
    after = slack.substitute(following)
    move = _classify(progress, slack, after, following)
    if move is OTHER:
        move = _classify(progress, slack, progress.at_most(after), following)
        # A ceiling that stays the same shows no progress, and does not show that nothing changes.
        return OTHER if move is SAME else move
    return move


def _classify(progress: Progress, slack: Poly, after: Poly, following: Following) -> Move:
    changed = [one for one in progress.carried_in(slack) if following[one.local.size] != one.local.poly]
    if not changed:
        return SAME
    most_left_at_end = 1 if all(one.measure is Measure.NUMBER for one in changed) else 0
    if after.constant is not None and after.offset <= most_left_at_end:
        return Move(Motion.ENDS)
    change = after - slack
    takes_remainder = progress.symbols.involves(change, Meaning.REMAINDER)
    if takes_remainder and any(_is_euclid_step(progress, following[one.local.size]) for one in changed):
        return Move(Motion.EUCLID)
    for one in changed:
        move = _by_one_variable(progress, slack, one, following[one.local.size])
        if move is not None and (len(changed) == 1 or _others_help(progress, slack, one, following)):
            return move
    return _by_factor(progress, slack, after) or _by_difference(progress, change)


def _by_factor(progress: Progress, slack: Poly, after: Poly) -> Move | None:
    """An interval that is cut to a fraction of itself."""
    ratio = next((after.terms.get(term, 0) / coefficient for term, coefficient in slack.terms.items() if term), 0)
    if not 0 < ratio < 1:
        return None
    start = progress.symbols.exactly(progress.at_entry(slack))
    is_backwards = (start.varying if start.varying.terms else start).is_negative
    rest = after.varying.plus(slack.varying, -ratio)
    return None if is_backwards or rest.positive_part.terms else Move(Motion.SHRINKS, ratio=ratio)


def _by_difference(progress: Progress, change: Poly) -> Move:
    if not change.terms:
        return SAME
    changing = progress.carried_in(change)
    # A step that is itself a variable of the loop may grow from pass to pass.
    steps = [] if progress.scope.is_recursion else [one for one in changing if one.measure is Measure.NUMBER]
    if change.varying.is_negative and any(one.next.coefficient(one.local.size) > 1 for one in steps):
        return Move(Motion.BITS)
    if not change.is_negative:
        return OTHER
    if progress.symbols.involves(change, Meaning.LOWEST_BIT) or (changing and change.magnitude().growth.exponential):
        return Move(Motion.BITS)
    if any(change.coefficient(one.local.size) and (one.change.constant or 0) > 0 for one in steps):
        return Move(Motion.ROOT)
    return Move(Motion.COUNTED, change.scaled(-1))


def _others_help(progress: Progress, slack: Poly, variable: Carried, following: Following) -> bool:
    after = slack.substitute({size: value for size, value in following.items() if size != variable.local.size})
    change = progress.at_most(after) - slack
    return not change.varying.terms or change.is_negative


def _by_one_variable(progress: Progress, slack: Poly, variable: Carried, after: Poly) -> Move | None:
    """A variable that is multiplied or divided, or that counts up to a root."""
    size = variable.local.size
    if size in exponents_against(slack) and (variable.local.poly - after).is_negative:
        return Move(Motion.BITS)
    powers = [(dict(term)[size], coefficient) for term, coefficient in slack.terms.items() if size in dict(term)]
    if not powers:
        return None
    power, coefficient = max(powers)
    must_rise = (coefficient < 0) == (power > 0)
    if must_rise and not progress.scope.is_recursion and _adds_like_fibonacci(progress, variable):
        return Move(Motion.GROWS)
    scaling = _scaling(after, size)
    if scaling is None:
        return None
    if not must_rise:
        is_divided = scaling.divides and len(after.varying.terms) == 1
        return Move(Motion.SHRINKS, ratio=scaling.ratio if scaling.ratio < 1 else 0.5) if is_divided else None
    if scaling.multiplies:
        return Move(Motion.GROWS, ratio=1 / scaling.ratio if scaling.ratio > 1 else 0.5)
    is_nonlinear = power > 1 or min(powers)[0] < power or _is_times_another(progress, slack, size)
    if is_nonlinear and (variable.local.poly - after).is_negative:
        return Move(Motion.ROOT, ratio=1 / max(power, 2))
    return None


class _Scaling(NamedTuple):
    """The leading term of a variable's next value: `ratio` × the variable to `power` × other factors."""

    ratio: float
    power: float
    other_powers: list[float]

    @property
    def multiplies(self) -> bool:
        return self.ratio > 0 and (self.ratio > 1 or self.power > 1 or any(power > 0 for power in self.other_powers))

    @property
    def divides(self) -> bool:
        return 0 < self.ratio < 1 or self.power < 1 or any(power < 0 for power in self.other_powers)


def _scaling(after: Poly, size: Size) -> _Scaling | None:
    found = [
        _Scaling(ratio, dict(term)[size], [power for atom, power in term if atom != size])
        for term, ratio in after.terms.items()
        if size in dict(term)
    ]
    return max(found, key=lambda one: (len(one.other_powers), one.power), default=None)


def _is_times_another(progress: Progress, slack: Poly, size: Size) -> bool:
    return any(size in dict(term) and len(progress.carried_in(Poly({term: 1}))) > 1 for term in slack.terms)


def _adds_like_fibonacci(progress: Progress, variable: Carried) -> bool:
    """Whether it and another variable are added into each other."""
    for other in progress.carried_in(variable.next):
        if other is variable:
            continue
        own, other_own = (one.next.coefficient(one.local.size) for one in (variable, other))
        taken, given = variable.next.coefficient(other.local.size), other.next.coefficient(variable.local.size)
        weights = (own, taken, given, other_own)
        if min(weights) >= 0 and taken * given >= 1 and sum(weights) > 2:
            return True
    return False


def _is_euclid_step(progress: Progress, after: Poly) -> bool:
    """Whether it is a remainder by a variable that does more than count."""
    divisors = [
        divisor
        for local in progress.symbols.within(after)
        if local.meaning is Meaning.REMAINDER and isinstance(local.ceiling, Poly) and after == local.poly
        for divisor in progress.carried_in(local.ceiling)
    ]
    return any(not divisor.change.constant for divisor in divisors)


def exponents_against(slack: Poly) -> set[Size]:
    """The sizes in the exponents of the powers that use an amount up."""
    powers = (atom for term, coefficient in slack.terms.items() if coefficient < 0 for atom, _ in term)
    return {size for atom in powers if type(atom) is Exp for size in atom.exponent.sizes}


def is_by_data(progress: Progress, move: Move) -> bool:
    """Whether the step is an element's value, which may be tiny."""
    steps = progress.symbols.within(move.amount)
    return not move.amount.offset and any(
        step.meaning is Meaning.ELEMENT and step.born >= progress.scope.born for step in steps
    )


def scales_a_number(progress: Progress) -> bool:
    """Whether a variable in the condition is multiplied on some path, or divided, but not both."""
    scope = progress.scope
    test = scope.node.test if isinstance(scope.node, ir.Loop) else None
    tested = None if test is None or isinstance(test, ir.Const) else set(map(last_name, ir.walk([test])))
    for size, one in progress.carried.items():
        if one.measure is Measure.NUMBER and (tested is None or one.subject.name in tested):
            outcomes = progress.symbols.outcomes(one.next, scope.born)
            ratios = [0.5 if _may_be_remainder(progress, after) else after.coefficient(size) for after in outcomes]
            if any(ratio > 1 for ratio in ratios) != any(0 < ratio < 1 for ratio in ratios):
                return True
    return False


def _may_be_remainder(progress: Progress, after: Poly) -> bool:
    return any(
        local.meaning is Meaning.REMAINDER
        and after == local.poly
        and not progress.symbols.widened(local.bound, local.born, progress.carried).sizes.isdisjoint(progress.carried)
        for local in progress.symbols.within(after)
    )
