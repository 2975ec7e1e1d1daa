"""Conditions as runs of atoms, and the values that they compare."""

from collections.abc import Iterable

from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import as_difference
from bigolens.algorithms.events.queries import elements, mentions, parts
from bigolens.algorithms.events.terms import ZERO, Binary, Call, Compare, Falsy, Less, Relation, Term, Truth, Truthy

Atom = Relation | Truth
Pair = tuple[Term, Term]

_OPPOSITE = {terms.Equal: terms.Unequal, terms.Unequal: terms.Equal, terms.In: terms.NotIn, terms.NotIn: terms.In}


def subject(atom: Atom) -> Term:
    """The left side of a relation, or the value whose truth is tested."""
    return atom.operands[0]


def limit(atom: Atom) -> Term:
    """The right side of a relation, or the value whose truth is tested."""
    return atom.operands[-1]


def negate(atom: Atom) -> Atom:
    if isinstance(atom, Truth):
        return Falsy(atom.value) if type(atom) is Truthy else Truthy(atom.value)
    return Less(atom.right, atom.left) if type(atom) is Less else _OPPOSITE[type(atom)](atom.left, atom.right)


def atoms(test: Term, holds: bool = True) -> tuple[Atom, ...]:
    """The atoms of a test that holds or fails, with `and` and `or` alike flattened."""
    match test:
        case Relation():
            return (test if holds else negate(test),)
        case terms.And() | terms.Or():
            return tuple(atom for operand in test.operands for atom in atoms(operand, holds))
        case terms.Not(value) | Falsy(value):
            return atoms(value, not holds)
        case Truthy(value):
            return atoms(value, holds)
    return (Truthy(test) if holds else Falsy(test),)


def sides(term: Term) -> tuple[Pair, ...]:
    """The two operands in both orders; nothing for a term that is not binary."""
    return ((term.left, term.right), (term.right, term.left)) if isinstance(term, Binary) else ()


def comparisons(conditions: Iterable[Atom]) -> list[Pair]:
    """The pairs, in both orders, that conditions order: by an operator, or by a function that is handed both."""
    pairs: list[Pair] = []
    for atom in conditions:
        if verdict := _verdict_tested(atom):
            pairs += _compared_inside(verdict)
        elif type(atom) is Less:
            pairs += _compared_by_direction(atom)
            pairs += sides(atom)
    return pairs


def _verdict_tested(atom: Atom) -> Term | None:
    """`less(a, b)` from a test of its truth, or `compare(a, b)` from a test against a constant."""
    operands = atom.operands
    if len(operands) == 2 and terms.Const not in map(type, operands):
        return None
    return next((each for each in operands if type(each) in (Call, Compare, terms.Either)), None)


def _compared_inside(verdict: Term) -> list[Pair]:
    pairs: list[Pair] = []
    for part in parts(verdict):
        if type(part) in (Less, Compare, Call) and len(part.operands) > 1:
            # A comparator or a flag may be passed beside the two items.
            items = [each for each in part.operands if elements(each)]
            first, second = items if len(items) == 2 else part.operands[-2:]
            pairs += (first, second), (second, first)
    return pairs


def _compared_by_direction(atom: Less) -> list[Pair]:
    """`(a - b) * direction < 0`."""
    products = [side for side, other in sides(atom) if type(side) is terms.Product and other == ZERO]
    differences = filter(None, (as_difference(factor) for product in products for factor in product.operands))
    return [pair for first, second in differences for pair in ((first, second), (second, first))]


def orders(conditions: Iterable[Atom], first: Term, second: Term) -> bool:
    """Whether a condition orders the two values, or keys taken from them."""
    return any(mentions(left, first) and mentions(right, second) for left, right in comparisons(conditions))
