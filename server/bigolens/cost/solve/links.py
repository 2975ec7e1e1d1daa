"""The links that a loop follows: from node to node by fields, or from entry to entry of a table."""

from __future__ import annotations

from typing import NamedTuple

from bigolens.bounds.exact import Poly
from bigolens.cost.domain.scopes import Scope
from bigolens.cost.domain.symbols import Local, Meaning, Symbols
from bigolens.cost.domain.values import Role, Value
from bigolens.library import MAYBE_RECORDS


class Chain(NamedTuple):
    """`variable = table[variable]`."""

    table: Value
    variable: Value


def pointers(scope: Scope) -> list[Value]:
    """The variables and fields that a loop moves from node to node."""
    return [
        head
        for head in scope.heads.values()
        if len(head.members) > 1 and head.kind in MAYBE_RECORDS and _is_linked(head.members[1])
    ]


def _is_linked(value: Value) -> bool:
    return value.is_field or (value.role in (Role.JOIN, Role.AFTER) and any(one.is_field for one in value.members))


def chain_in(scope: Scope) -> Chain | None:
    for head in scope.heads.values():
        if len(head.members) > 1 and (table := table_between(head, head.members[-1])) is not None:
            return Chain(table, head)
    return None


def table_between(start: Value, value: Value) -> Value | None:
    """The table through which `value` was looked up from `start`."""
    index = value.index
    if value.parent is None or index is None:
        return None
    is_near = index.number is not None and start.number is not None and index.number.varying == start.number
    return value.parent if index is start or is_near or table_between(start, index) else None


def entries_in(symbols: Symbols, amount: Poly, table: Value) -> list[Local]:
    """The entries of a table that an amount is made of."""
    found = symbols.within(amount)
    return [one for one in found if one.meaning is Meaning.ELEMENT and one.row and one.row.base is table]
