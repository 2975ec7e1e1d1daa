"""Cases that a test has bounded: after `if len(xs) <= 8:`, work that depends on that length alone is constant."""

from __future__ import annotations

from collections.abc import Iterator

from bigolens.bounds.algebra import ONE, Bound, Size
from bigolens.bounds.exact import Poly, from_bound
from bigolens.cost.domain.measures import LARGEST_ALPHABET
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Tested
from bigolens.cost.domain.symbols import Local
from bigolens.cost.domain.values import Value
from bigolens.cost.summary import StepKind

_LOWEST_LIMIT = 2
"""A lower one tests a sign, and says nothing of how far below zero a number is."""


def discount(run: Run, tested: Tested) -> None:
    """Take what the test has bounded out of the charges made since."""
    charges = run.scope.charges
    if len(charges) <= tested.first_charge or not (amounts := list(_bounded(tested.condition, tested.holds))):
        return
    small = _SmallSizes(run, amounts, tested.first_symbol)
    under_test = charges[tested.first_charge :]
    for charge in under_test:
        charge.bound = charge.bound.substitute(small.as_constant)
        if charge.bound.is_constant and charge.steps[0].kind is StepKind.CALL:
            run.summary.small_calls.add(charge.steps[0].node)
        charge.steps = tuple(step.with_factor(step.factor.substitute(small.as_constant)) for step in charge.steps)
    charges[tested.first_charge :] = [charge for charge in under_test if charge.bound.sizes]


def _bounded(condition: Value, holds: bool) -> Iterator[Poly]:
    """The amounts that are at most a small constant."""
    if condition.test is None:
        return
    op, operands = condition.test
    if op == "not":
        yield from _bounded(operands[0], not holds)
    elif op == ("and" if holds else "or"):
        for operand in operands:
            yield from _bounded(operand, holds)
    elif op == "<" or (op == "!=" and not holds):
        left, right = (operand.number for operand in operands)
        if left is None or right is None:
            return
        excesses = [left - right, right - left] if op == "!=" else [left - right if holds else right - left]
        yield from (excess.varying for excess in excesses if _LOWEST_LIMIT <= -excess.offset <= LARGEST_ALPHABET)


class _SmallSizes:
    def __init__(self, run: Run, amounts: list[Poly], first_symbol: int) -> None:
        self._symbols = run.symbols
        self._amounts = amounts
        self._first_symbol = first_symbol
        self._unfinished = {one.local for scope in run.scope.nest for one in scope.carried.values()}
        """The ceilings of these hold only for the first pass so far."""
        self._known: dict[Size, bool] = {}

    def as_constant(self, size: Size) -> Bound | None:
        return ONE if self._is_small(size) else None

    def _is_small(self, size: Size) -> bool:
        if size not in self._known:
            self._known[size] = False
            is_tested = any(len(one.terms) == 1 and one.coefficient(size) >= 1 for one in self._amounts)
            local = self._symbols.locals.get(size)
            self._known[size] = is_tested or (local is not None and self._has_small_ceiling(local))
        return self._known[size]

    def _has_small_ceiling(self, local: Local) -> bool:
        ceiling = local.exact or local.ceiling
        if local.serial < self._first_symbol or local in self._unfinished or callable(ceiling):
            return False
        amount = ceiling if isinstance(ceiling, Poly) else from_bound(ceiling)
        sizes = amount.bound().sizes
        is_part = any(amount.varying in (one, one.scaled(0.5)) for one in self._amounts)
        return bool(sizes) and (is_part or all(map(self._is_small, sorted(sizes))))
