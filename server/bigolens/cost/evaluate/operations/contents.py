"""How many items there are to go through, where that is not simply one collection's length."""

from __future__ import annotations

from bigolens.bounds.algebra import minimum
from bigolens.bounds.exact import UNITY, ZERO, Poly, from_bound
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.library import COLLECTIONS, HASHED, LAZY, SCALARS, TEXTS

ROWS = COLLECTIONS - TEXTS - LAZY - {"tuple"}
"""The kinds of element that count by their length. Any other is one item."""
_DEEPEST = 3


def is_number(value: Value) -> bool:
    """By its type. The result of arithmetic on values without types may be an array."""
    return value.kind in SCALARS and value.declared is not None


def deep_size(run: Run, value: Value, depth: int = _DEEPEST) -> Poly:
    """A list of lists is a grid. The rows of a map, and the maps in a list, add up to their total."""
    if is_number(value):
        return UNITY
    size = measures.metered_size(run, value)
    if not depth or value.kind in TEXTS or value.kind not in COLLECTIONS:
        return size
    row = elements.element(run, value)
    if value.role is Role.NEW and size.constant is not None:
        # It is written out, and each part has a size of its own.
        return sum((deep_size(run, part, depth - 1) for part in row.members if part.kind in ROWS), size)
    if row.kind not in ROWS:
        return size
    is_ragged = value.kind in HASHED or row.kind in HASHED or (value.pool is not None and value.kind != "table")
    if is_ragged and (whole := elements.all_rows(run, value)) is not None:
        return size + from_bound(whole)
    return size * deep_size(run, elements.view(run, value), depth - 1)


def written_size(run: Run, values: list[Value]) -> Poly:
    """The items that printing or hashing these goes through. An array goes by its address."""
    known = (one for one in values if one.kind in ROWS and one.kind != "array" and not one.kind_is_guess)
    return sum((deep_size(run, one) for one in known), ZERO)


def shorter(run: Run, one: Value, other: Value) -> Poly:
    """Of a row and a whole collection it is the row, since rows add up."""
    if one.is_unit_size != other.is_unit_size:
        return measures.metered_size(run, one if one.is_unit_size else other)
    return from_bound(minimum(*(run.symbols.bound(measures.size(run, side)) for side in (one, other))))
