"""Large constants that stand for the limit of a program's input."""

from __future__ import annotations

from collections.abc import Set

from bigolens.bounds.algebra import Bound, Measure, Size, of
from bigolens.bounds.exact import as_poly, symbol
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Count, Scope
from bigolens.cost.domain.values import Value
from bigolens.cost.solve import trips
from bigolens.cost.solve.progress import Progress
from bigolens.cost.summary import LoopRule

LIMIT = Size(Measure.GUESS, "the limit of the input")
_STANDS_FOR_LIMIT = 10_000
"""A program that reads input and counts this far is running up to the limit of that input."""
_STANDS_FOR_VALUES = 99
"""A table this long that the input's numbers index has a place for each value that they may take."""
_STANDS_FOR_BITS = 28
"""As many bits or halvings as this, which is more than an alphabet has letters, span any number in the input."""


def count(run: Run, scope: Scope, plain: Count, indexed_by_input: Set[Value]) -> Count | None:
    """What a loop with a fixed number of passes stands for."""
    fixed = as_poly(plain.trips).constant or 0
    is_by_bits = _STANDS_FOR_BITS <= fixed < _STANDS_FOR_LIMIT and _goes_through_bits(run, scope)
    if is_by_bits or (plain.rule is LoopRule.HALVING and searched_range(plain.span)):
        return Count(LoopRule.LIMIT, of(LIMIT).log())
    lookups = scope.activity.lookups
    spans_values = fixed >= _STANDS_FOR_VALUES and any(one.collection.base in indexed_by_input for one in lookups)
    if fixed >= _STANDS_FOR_LIMIT or spans_values:
        return Count(LoopRule.LIMIT, symbol(LIMIT).divided_by(plain.stride))
    return None


def _goes_through_bits(run: Run, scope: Scope) -> bool:
    shifts = any(one.born == scope.born for power in scope.activity.exponents for one in run.symbols.within(power))
    return shifts or trips.divisions(Progress(run, scope)) is not None


def searched_range(width: float) -> Bound | None:
    return of(LIMIT) if width >= _STANDS_FOR_LIMIT else None
