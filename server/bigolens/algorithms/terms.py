"""Expressions as plain tuples in one normal form, so that equal values compare equal however they were written.

    ("var", name)  ("const", value)  ("field", owner, name)  ("at", owner, index)  ("len", owner)
    ("end", container)                       what a queue, stack or heap gives next
    ("+", constant, *addends)                an addend may be ("times", coefficient, term)
    ("call", callee, site, *arguments)       a library name or a function; a receiver comes first; no site if pure
    ("new", type name, *arguments)  ("list", *items)  ("slice", owner, lower, upper)  (operator, *operands)

A condition is a run of atoms: ("<", a, b) for any ordering, ("==", a, b), ("!=", a, b), ("in", item, container),
("out", item, container), ("true", a) and ("false", a).
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from bigolens import ir

Term = tuple[Any, ...]

THIS: Term = ("var", ir.THIS)
NULL: Term = ("const", None)
ZERO: Term = ("const", 0)
ONE: Term = ("const", 1)
TWO: Term = ("const", 2)
UNKNOWN: Term = ("?",)

_OPPOSITE = {"==": "!=", "!=": "==", "in": "out", "out": "in", "true": "false", "false": "true"}


def linear(term: Term) -> tuple[int, dict[Term, int]]:
    """The constant and the coefficient of each addend."""
    if term[0] == "const" and type(term[1]) is int:
        return term[1], {}
    if term[0] != "+":
        return 0, {term: 1}
    return term[1], dict((part[2], part[1]) if part[0] == "times" else (part, 1) for part in term[2:])


def add(left: Term, right: Term, factor: int = 1) -> Term:
    """`left + factor * right`."""
    if factor == -1 and left == right:
        return ZERO
    constant, addends = linear(left)
    other_constant, others = linear(right)
    constant += factor * other_constant
    for term, coefficient in others.items():
        addends[term] = addends.get(term, 0) + factor * coefficient
    kept = [term if count == 1 else ("times", count, term) for term, count in addends.items() if count]
    if not kept:
        return ("const", constant)
    if len(kept) == 1 and not constant and kept[0][0] != "times":
        return kept[0]
    return ("+", constant, *sorted(kept, key=hash))


def integer(term: Term) -> int | None:
    return term[1] if term[0] == "const" and type(term[1]) is int else None


def is_position(term: Term) -> bool:
    """Whether it is a sum of plain variables, as most indices are."""
    addends = linear(term)[1]
    return bool(addends) and all(addend[0] == "var" for addend in addends)


def offset(left: Term, right: Term) -> int | None:
    """`left - right`, where that is a constant."""
    (constant, addends), (other_constant, others) = linear(left), linear(right)
    return constant - other_constant if addends == others else None


def binary(operator: str, left: Term, right: Term) -> Term:
    number = integer(right)
    match operator:
        case "+" | "-":
            return add(left, right, 1 if operator == "+" else -1)
        case "*" if right == ("const", 0.5):
            return ("/", left, TWO)
        case "*" if number is not None:
            return add(ZERO, left, number)
        case "*" if integer(left) is not None:
            return add(ZERO, right, left[1])
        case "<<" if number == 1:
            return add(left, left)
        case ">>" if number == 1:
            return ("/", left, TWO)
        case "&" if number == 1:
            return ("%", left, TWO)
        case "or" if right in (ZERO, ("list",)):
            return left
        case "|" if number == 0:
            return left
        case "|" if number == 1 and left[0] == "+":
            return add(left, ONE)
        case "<" | "<=" | ">" | ">=":
            return _ordering(left, right) if operator[0] == "<" else _ordering(right, left)
        case "==" | "!=":
            return _equality(operator, *((right, left) if left[0] == "const" else (left, right)))
    return (operator, left, right)


def _ordering(small: Term, large: Term) -> Term:
    if ZERO in (small, large) and sorted(linear(difference := add(large, small, -1))[1].values()) == [-1, 1]:
        lesser, greater = sorted(linear(difference)[1], key=linear(difference)[1].__getitem__)
        return ("<", lesser, greater)
    if _is_three_way(small) and large[0] == "const":
        return ("<", small[-2], small[-1])
    if _is_three_way(large) and small[0] == "const":
        return ("<", large[-1], large[-2])
    return ("<", small, large)


def _equality(operator: str, left: Term, right: Term) -> Term:
    if right[0] == "const":
        if _is_three_way(left):
            return (operator if right == ZERO else "<", left[-2], left[-1])
        if right[1] is None or isinstance(right[1], bool):
            return ("true" if (operator == "==") == bool(right[1]) else "false", left)
        if left[0] == "in":
            return left if (operator == "==") == bool(right[1]) else negate(left)
    if right[0] == "call" and right[1] == "end" and left[0] == "call" and left[1] == "find":
        return ("out" if operator == "==" else "in", left[-1], right[-1])
    return (operator, left, right)


def _is_three_way(term: Term) -> bool:
    return bool(term[0] == "<=>")


def negate(atom: Term) -> Term:
    return ("<", atom[2], atom[1]) if atom[0] == "<" else (_OPPOSITE[atom[0]], *atom[1:])


def atoms(test: Term, holds: bool = True) -> tuple[Term, ...]:
    """The atoms of a test that holds or fails, with `and` and `or` alike flattened."""
    match test[0]:
        case "and" | "or":
            return tuple(atom for operand in test[1:] for atom in atoms(operand, holds))
        case "not" | "false":
            return atoms(test[1], not holds)
        case "true":
            return atoms(test[1], holds)
        case "<" | "==" | "!=" | "in" | "out":
            return (test if holds else negate(test),)
    return (("true" if holds else "false", test),)


@lru_cache(maxsize=4096)
def parts(term: Term) -> tuple[Term, ...]:
    """The term and every term inside it."""
    found: tuple[Term, ...] = (term,)
    for inner in term:
        if type(inner) is tuple:
            found += parts(inner)
    return found


def operands(term: Term) -> list[Term]:
    """The terms directly inside this one."""
    return [inner for inner in term if type(inner) is tuple]


def is_call(term: Term, *names: str) -> bool:
    """Whether it is a call to a library function of one of these names."""
    return term[0] == "call" and term[1] in names


def is_extreme(term: Term) -> bool:
    return is_call(term, "min", "max")


def callee_of(term: Term) -> ir.Function | None:
    return term[1] if term[0] == "call" and isinstance(term[1], ir.Function) else None


def middles(term: Term) -> list[Term]:
    """The halvings inside a term."""
    return [part for part in parts(term) if part[0] == "/" and part[2] == TWO]


def mentions(term: Term, part: Term) -> bool:
    return part in parts(term)


def mentions_any(term: Term, wanted: Iterable[Term]) -> bool:
    return any(map(parts(term).__contains__, wanted))


def elements(term: Term) -> list[Term]:
    """The subscripts inside a term."""
    return [part for part in parts(term) if part[0] == "at"]


def root(term: Term) -> Term:
    """The table under a run of subscripts."""
    while term[0] == "at":
        term = term[1]
    return term


def indices(term: Term) -> list[Term]:
    return [*indices(term[1]), term[2]] if term[0] == "at" else []


def holder(term: Term) -> Term | None:
    """The collection or node that a value is read from."""
    return term[1] if term[0] in ("at", "end", "field") else None


def without_modulus(term: Term) -> Term:
    """`x` from `x % m`, and from `(x % m + m) % m`."""
    while term[0] == "%":
        rest = add(term[1], term[2], -1)
        term = rest if rest[0] == "%" else term[1]
    return term


def either(values: list[Term]) -> Term:
    """One of these values; a constant beside a single other one is taken for a default."""
    telling = [value for value in values if value[0] != "const"]
    return telling[0] if len(telling) == 1 else ("either", *values)


def sides(atom: Term) -> tuple[tuple[Term, Term], ...]:
    """The two operands in both orders; nothing for an atom with one."""
    return ((atom[1], atom[2]), (atom[2], atom[1])) if len(atom) == 3 else ()


def comparisons(conditions: Iterable[Term]) -> list[tuple[Term, Term]]:
    """The pairs, in both orders, that conditions order: by an operator, or by a function that is handed both."""
    pairs: list[tuple[Term, Term]] = []
    for atom in conditions:
        is_verdict = len(atom) == 2 or "const" in (atom[1][0], atom[2][0])
        asked = [side for side in atom[1:] if side[0] in ("call", "<=>", "either")] if is_verdict else []
        for part in parts(asked[0]) if asked else ():
            if part[0] in ("<", "<=>", "call") and len(given := operands(part)) > 1:
                # A comparator or a flag may be passed beside the two items.
                items = [each for each in given if elements(each)]
                pairs += sides(("<", *(items if len(items) == 2 else given[-2:])))
        if atom[0] == "<" and not asked:
            # A difference of two items, times a direction.
            for product in (side for side, zero in sides(atom) if side[0] == "*" and zero == ZERO):
                for addends in (linear(factor)[1] for factor in operands(product)):
                    pairs += sides(("<", *addends)) if sorted(addends.values()) == [-1, 1] else ()
            pairs += sides(atom)
    return pairs


def orders(conditions: Iterable[Term], first: Term, second: Term) -> bool:
    """Whether a condition orders the two values, or keys taken from them."""
    return any(mentions(left, first) and mentions(right, second) for left, right in comparisons(conditions))
