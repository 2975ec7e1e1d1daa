"""What a condition says about the amounts in it."""

from __future__ import annotations

from collections.abc import Iterator

from bigolens.bounds.exact import UNITY
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Guard, Strength
from bigolens.cost.domain.values import Value
from bigolens.library import COLLECTIONS


def leaves(condition: Value) -> Iterator[Value]:
    """The values that it compares or tests."""
    if condition.test is None:
        yield condition
    else:
        for operand in condition.test.operands:
            yield from leaves(operand)


def guards(run: Run, condition: Value, holds: bool, strength: Strength = Strength.MUST) -> list[Guard]:
    """The amounts that are positive where a condition holds, or where it does not."""
    if condition.test is None:
        return _differences(run, condition, None, strength) if holds else []
    op, operands = condition.test
    if op == "not":
        return guards(run, operands[0], not holds, strength)
    if op in ("and", "or"):
        if (op == "or") == holds and strength is Strength.MUST:
            strength = Strength.EITHER
        return [guard for operand in operands for guard in guards(run, operand, holds, strength)]
    left, right = operands
    if op == "<":
        slack = measures.number(run, right) - measures.number(run, left)
        return [Guard(slack if holds else UNITY - slack, strength)]
    if left.literal is not None:
        left, right = right, left
    if right.literal is not None and isinstance(right.literal.value, bool):
        return guards(run, left, holds != right.literal.value, strength)
    return _differences(run, left, right, strength) if holds else []


def _differences(run: Run, value: Value, other: Value | None, strength: Strength) -> list[Guard]:
    """The ways in which a value can be on its way to `other`, or to being empty."""
    found = []
    if value.kind in COLLECTIONS or (value.kind is None and other is None):
        found.append(Guard(measures.size(run, value), strength, value))
    if value.kind in ("number", "cursor", "character", "foreign", None):
        if other is None:
            # `~i` is a negative amount, on its way up to zero.
            found.append(Guard(measures.number(run, value).absolute, strength, value))
        elif not other.is_null:
            gap = measures.number(run, value) - measures.number(run, other)
            found += [Guard(slack, strength, value, is_equality=True) for slack in (gap, gap.scaled(-1))]
    if value.kind in ("object", "foreign", "map", None):
        found.append(Guard(measures.extent(run, value), strength, value))
    return found
