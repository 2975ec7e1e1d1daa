"""Puts sums, operators and comparisons into their normal form."""

from typing import NamedTuple

from bigolens.algorithms.events import terms
from bigolens.algorithms.events.queries import integer, is_call
from bigolens.algorithms.events.terms import EMPTY, ONE, TWO, ZERO, Compare, Const, In, Less, NotIn, Scaled, Sum, Term
from bigolens.facts import roles

_HALF = Const(0.5)
_OPERATORS = {
    "*": terms.Product,
    "/": terms.Quotient,
    "%": terms.Remainder,
    "**": terms.Power,
    "@": terms.MatrixProduct,
    "<<": terms.ShiftLeft,
    "&": terms.BitAnd,
    "|": terms.BitOr,
    "^": terms.Xor,
    "or": terms.Or,
    "<=>": Compare,
    "in": In,
}


def addends(term: Term) -> dict[Term, int]:
    """The coefficient of each addend but the constant. What is no sum is its own only addend."""
    if type(term) is Sum:
        return dict((each.value, each.coefficient) if type(each) is Scaled else (each, 1) for each in term.operands)
    return {} if type(term) is Const and type(term.value) is int else {term: 1}


def constant_of(term: Term) -> int:
    return term.constant if type(term) is Sum else integer(term) or 0


def net_change(term: Term) -> int:
    """A sum's value where each addend is 1, whose sign tells whether it raises or lowers."""
    return constant_of(term) + sum(addends(term).values())


def add(left: Term, right: Term, factor: int = 1) -> Term:
    """`left + factor * right`."""
    constant = constant_of(left) + factor * constant_of(right)
    if type(right) is Const and type(left) is not Const and type(right.value) is int:
        return _sum(constant, left.operands if type(left) is Sum else (left,))
    total = addends(left)
    for term, coefficient in addends(right).items():
        total[term] = total.get(term, 0) + factor * coefficient
    kept = [term if count == 1 else Scaled(count, term) for term, count in total.items() if count]
    return _sum(constant, tuple(sorted(kept, key=repr) if len(kept) > 1 else kept))


def _sum(constant: int, operands: tuple[Term, ...]) -> Term:
    if not operands:
        return Const(constant)
    is_plain = not constant and len(operands) == 1 and type(operands[0]) is not Scaled
    return operands[0] if is_plain else Sum(constant, operands)


def subtract(left: Term, right: Term) -> Term:
    if type(left) is Sum and left.operands == (right,):
        return Const(left.constant)
    return ZERO if left == right else add(left, right, -1)


def negative(term: Term) -> Term:
    return subtract(ZERO, term)


def offset(left: Term, right: Term) -> int | None:
    """`left - right`, where that is a constant."""
    return constant_of(left) - constant_of(right) if addends(left) == addends(right) else None


class Difference(NamedTuple):
    subtrahend: Term
    minuend: Term


def as_difference(term: Term) -> Difference | None:
    """The two sides of `a - b`, whatever constant is added."""
    counts = addends(term)
    return Difference(*sorted(counts, key=counts.__getitem__)) if sorted(counts.values()) == [-1, 1] else None


def is_position(term: Term) -> bool:
    """Whether it is a sum of plain variables, as most indices are."""
    found = addends(term)
    return bool(found) and all(type(each) is terms.Var for each in found)


def is_character(term: Term) -> bool:
    """Whether it may be `'a' + x`: the IR spells some languages' characters as their code."""
    return constant_of(term) >= ord(" ")


def without_modulus(term: Term) -> Term:
    """`x` from `x % m`, and from `(x % m + m) % m`."""
    while type(term) is terms.Remainder:
        rest = subtract(term.left, term.right)
        term = rest if type(rest) is terms.Remainder else term.left
    return term


def binary(operator: str, left: Term, right: Term) -> Term:
    """`operator` is spelled as in the IR."""
    match operator:
        case "+":
            return add(left, right)
        case "-":
            return subtract(left, right)
        case "<" | "<=":
            return _ordering(left, right)
        case ">" | ">=":
            return _ordering(right, left)
        case "==" | "!=":
            return _equality(operator == "==", *((right, left) if type(left) is Const else (left, right)))
        case "and":
            return terms.And((left, right))
    if simpler := _simplified(operator, left, right):
        return simpler
    return _OPERATORS[operator](left, right) if operator in _OPERATORS else terms.OtherOperator(operator, (left, right))


def _simplified(operator: str, left: Term, right: Term) -> Term | None:
    """One spelling for doubling, halving and parity, and none for defaults and truncation."""
    match operator, integer(right):
        case "*", int(factor):
            return add(ZERO, left, factor)
        case "*", _ if right == _HALF:
            return terms.Quotient(left, TWO)
        case "*", _ if (multiplier := integer(left)) is not None:
            return add(ZERO, right, multiplier)
        case "<<", 1:
            return add(left, left)
        case ">>", 1:
            return terms.Quotient(left, TWO)
        case "&", 1:
            return terms.Remainder(left, TWO)
        case "or", _ if right in (ZERO, EMPTY):
            return left
        case "|", 0:
            return left
        case "|", 1 if type(left) is Sum:
            return add(left, ONE)
    return None


def _ordering(small: Term, large: Term) -> Less:
    if ZERO in (small, large) and (difference := as_difference(subtract(large, small))):
        return Less(difference.subtrahend, difference.minuend)
    if type(small) is Compare and type(large) is Const:
        return Less(small.left, small.right)
    if type(large) is Compare and type(small) is Const:
        return Less(large.right, large.left)
    return Less(small, large)


def _equality(is_equal: bool, left: Term, right: Term) -> Term:
    relation = terms.Equal if is_equal else terms.Unequal
    if type(right) is Const:
        if type(left) is Compare:
            return relation(left.left, left.right) if right == ZERO else Less(left.left, left.right)
        holds = is_equal == bool(right.value)
        if right.value is None or isinstance(right.value, bool):
            return terms.Truthy(left) if holds else terms.Falsy(left)
        if type(left) is In:
            return left if holds else NotIn(left.left, left.right)
    if is_call(right, roles.END) and is_call(left, roles.FIND) and left.operands and right.operands:
        key, container = left.operands[-1], right.operands[-1]
        return NotIn(key, container) if is_equal else In(key, container)
    return relation(left, right)


def either(values: list[Term]) -> Term:
    """One of these values; a constant beside a single other one is taken for a default."""
    telling = [value for value in values if type(value) is not Const]
    return telling[0] if len(telling) == 1 else terms.Either(tuple(values))
