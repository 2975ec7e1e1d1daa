"""Small questions about a term."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import TypeGuard

from bigolens import ir
from bigolens.algorithms.events.terms import TWO, Call, Const, Field, Item, ListOf, Member, New, Quotient, Slice, Term
from bigolens.facts import roles


@lru_cache(maxsize=4096)
def parts(term: Term) -> tuple[Term, ...]:
    """The term and every term inside it."""
    found: tuple[Term, ...] = (term,)
    for inner in term.operands:
        found += parts(inner)
    return found


def mentions(term: Term, part: Term) -> bool:
    return part in parts(term)


def mentions_any(term: Term, wanted: Iterable[Term]) -> bool:
    return any(map(parts(term).__contains__, wanted))


def any_mentions(terms: Iterable[Term], part: Term) -> bool:
    return any(part in parts(term) for term in terms)


def elements(term: Term) -> list[Item]:
    """The subscripts inside a term."""
    return [part for part in parts(term) if type(part) is Item]


def is_half(term: Term) -> TypeGuard[Quotient]:
    return type(term) is Quotient and term.right == TWO


def middles(term: Term) -> list[Quotient]:
    """The halvings inside a term."""
    return [part for part in parts(term) if is_half(part)]


def root(term: Term) -> Term:
    """`table` from `table[i][j]`."""
    while type(term) is Item:
        term = term.owner
    return term


def indices(term: Term) -> list[Term]:
    """`i` and `j` from `table[i][j]`."""
    return [*indices(term.owner), term.index] if type(term) is Item else []


def holder(term: Term) -> Term | None:
    """The collection or node that a value is read from."""
    return term.owner if isinstance(term, Member) else None


def is_item_of(term: Term, owner: Term | None) -> TypeGuard[Item]:
    return type(term) is Item and term.owner == owner


def is_item_at(term: Term, index: Term) -> TypeGuard[Item]:
    return type(term) is Item and term.index == index


def is_field_of(term: Term, owner: Term) -> TypeGuard[Field]:
    return type(term) is Field and term.owner == owner


def is_slice_of(term: Term, owner: Term) -> TypeGuard[Slice]:
    return type(term) is Slice and term.owner == owner


def in_one_array(first: Term, second: Term) -> bool:
    return type(first) is Item and is_item_of(second, first.owner)


def only_item(term: Term) -> Term | None:
    """`item` from `[item]`."""
    return term.operands[0] if type(term) is ListOf and len(term.operands) == 1 else None


def integer(term: Term) -> int | None:
    return term.value if type(term) is Const and type(term.value) is int else None


def is_call(term: Term, names: Collection[str]) -> bool:
    """Whether it calls a function that is out of sight, by one of these names."""
    return type(term) is Call and term.callee in names


def is_getter(term: Term, names: Collection[str]) -> bool:
    """Whether it calls a method without arguments that is out of sight, by one of these names."""
    return type(term) is Field and is_getter_name(term.name) and term.name in names


def is_getter_name(name: str) -> bool:
    return name.endswith("()")


def is_new(term: Term, types: Collection[str]) -> bool:
    return type(term) is New and term.type in types


def is_extreme(term: Term) -> bool:
    return type(term) is Call and term.callee in roles.EXTREME


def callee_of(term: Term) -> ir.Function | None:
    return term.callee if type(term) is Call and isinstance(term.callee, ir.Function) else None
