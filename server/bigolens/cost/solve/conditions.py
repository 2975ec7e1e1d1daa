"""What a condition says about the amounts in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bigolens import ir
from bigolens.bounds.exact import UNITY
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Guard, Strength, Tested
from bigolens.cost.domain.values import Role, Value
from bigolens.library import COLLECTIONS

Literal = int | float | str | bool | None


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


def guards_on_way(run: Run, way: Iterable[Tested]) -> list[Guard]:
    """The amounts that are positive once all these conditions are passed."""
    found = (guard for tested in way for guard in guards(run, tested.condition, tested.holds))
    return [guard._replace(slack=run.symbols.exactly(guard.slack)) for guard in found]


def reads_entry(condition: Value, table: Value) -> bool:
    return any(is_entry_of(table, leaf) for leaf in leaves(condition))


def is_entry_of(table: Value, value: Value | None) -> bool:
    return value is not None and value.role is Role.VIEW and value.base is table


def outcome_with(condition: Value, table: Value, entry: Literal) -> bool | None:
    """What a condition gives if the table's entries are `entry`; None where that does not decide it."""
    if condition.test is None:
        return bool(entry) if is_entry_of(table, condition) else None
    op, operands = condition.test
    if op in ("<", "!="):
        sides: list[Literal] = []
        for operand in operands:
            if is_entry_of(table, operand):
                sides.append(entry)
            elif (written := literal_of(operand)) is not None:
                sides.append(written.value)
        return _compared(op, *sides) if len(sides) == 2 else None
    outcomes = [outcome_with(operand, table, entry) for operand in operands]
    if op == "not":
        return None if outcomes[0] is None else not outcomes[0]
    decisive = op == "or"
    return decisive if decisive in outcomes else None if None in outcomes else not decisive


def literal_of(value: Value) -> ir.Const | None:
    """Also of a negative number or a named constant."""
    amount = value.number.constant if value.number is not None and value.kind == "number" else None
    is_exact = amount is not None and value.literal is None and (amount != 1 or value.role is Role.CONSTANT)
    return ir.Const(0, 0, amount) if is_exact else value.literal


def _compared(op: str, left: Literal, right: Literal) -> bool | None:
    if op == "!=":
        return left != right
    return left < right if isinstance(left, int | float) and isinstance(right, int | float) else None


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
