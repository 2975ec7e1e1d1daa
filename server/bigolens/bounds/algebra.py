"""Bounds: immutable sums of products of sizes, without coefficients or dominated terms.

Terms and factors are sets, whose order differs from process to process. Wherever the order can reach a result, go
through `Bound.ordered_terms` and `factors_of`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from enum import StrEnum
from functools import lru_cache, reduce
from itertools import combinations
from typing import NamedTuple


class Measure(StrEnum):
    SIZE = "len"
    NUMBER = "value"
    EXTENT = "nodes"
    """The nodes of a linked structure."""
    EDGES = "edges"
    """The items in all the rows of an adjacency list."""
    CELLS = "cells"
    """The items in all the rows of any other nested collection."""
    GUESS = "guess"
    """What no rule bounded."""
    LOCAL = "local"
    """A symbol that lives only while a function is interpreted."""


class Size(NamedTuple):
    """A named quantity: a measure of what `path` reaches from `root`."""

    measure: Measure
    root: str
    path: tuple[str, ...] = ()


class Log(NamedTuple):
    size: Size


class Exp(NamedTuple):
    """`base` to the power of `exponent`; without a base, the factorial of `exponent`."""

    base: float | Bound | None
    exponent: Bound


class Min(NamedTuple):
    options: tuple[Bound, Bound]
    """In a fixed order, so that equal minima compare equal."""


Atom = Size | Log | Exp | Min
Term = frozenset[tuple[Atom, float]]
UNIT: Term = frozenset()
LOG_LOG = 0.01
"""The power of a logarithm that stands for log log, which lies below every whole power of it."""
_MOST_TERMS = 6


class Growth(NamedTuple):
    """A bound with every size set to n. Growths compare by how fast they grow."""

    exponential: bool
    degree: float
    logs: float


class Bound:
    __slots__ = ("_growth", "_hash", "_ordered_terms", "sizes", "terms")

    def __init__(self, terms: frozenset[Term]) -> None:
        self.terms = terms
        self.sizes: frozenset[Size] = frozenset().union(*(_sizes_in(term)[0] for term in terms))
        self._hash = hash(terms)
        self._growth: Growth | None = None
        self._ordered_terms: list[Term] | None = None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Bound) and self.terms == other.terms)

    def __repr__(self) -> str:
        return f"Bound({[dict(term) for term in self.terms]})"

    def __add__(self, other: Bound) -> Bound:
        if self is other or not other.sizes:
            return self
        return _normalised(self.terms | other.terms) if self.sizes else other

    def __mul__(self, other: Bound) -> Bound:
        if not other.sizes:
            return self
        if not self.sizes:
            return other
        return of_terms(multiply(left, right) for left in self.terms for right in other.terms)

    def __pow__(self, power: float) -> Bound:
        if power == 1:
            return self
        return of_terms(frozenset((atom, round(own * power, 3)) for atom, own in term) for term in self.terms)

    def __le__(self, other: Bound) -> bool:
        return all(any(_dominates(big, small) for big in other.terms) for small in self.terms)

    @property
    def is_constant(self) -> bool:
        return not self.sizes

    @property
    def ordered_terms(self) -> list[Term]:
        """The slowest to grow comes first."""
        if self._ordered_terms is None:
            self._ordered_terms = sorted(self.terms, key=_rank) if len(self.terms) > 1 else list(self.terms)
        return self._ordered_terms

    @property
    def growth(self) -> Growth:
        if self._growth is None:
            self._growth = max(map(term_growth, self.terms))
        return self._growth

    def log(self) -> Bound:
        return total(_log_of(atom) for term in self.terms for atom, power in term if power > 0)

    def substitute(self, replace: Callable[[Size], Bound | None]) -> Bound:
        """Put a bound in place of each size for which `replace` gives one."""
        if not self.sizes:
            return self
        if len(self.sizes) == 1:
            (only,) = self.sizes
            if (bound := replace(only)) is None:
                return self
            return bound if self is of(only) else _substituted(self, frozenset({(only, bound)}))
        # `replace` may work a ceiling out on demand, so the order of the calls matters.
        found = {size: bound for size in sorted(self.sizes) if (bound := replace(size)) is not None}
        return _substituted(self, frozenset(found.items())) if found else self


def sizes_of(atom: Atom) -> Iterable[Size]:
    if isinstance(atom, Size):
        return (atom,)
    if isinstance(atom, Log):
        return (atom.size,)
    if isinstance(atom, Exp):
        return atom.exponent.sizes | atom.base.sizes if isinstance(atom.base, Bound) else atom.exponent.sizes
    return [size for option in atom.options for size in option.sizes]


@lru_cache(maxsize=8192)
def of(atom: Atom) -> Bound:
    return of_terms([frozenset({(atom, 1.0)})])


def of_terms(terms: Iterable[Term]) -> Bound:
    return _normalised(frozenset(terms))


def total(bounds: Iterable[Bound]) -> Bound:
    growing = [bound for bound in bounds if bound.sizes]
    if len(growing) < 2:
        return growing[0] if growing else ONE
    return _normalised(frozenset().union(*(bound.terms for bound in growing)))


def product(bounds: Iterable[Bound]) -> Bound:
    return reduce(Bound.__mul__, bounds, ONE)


def without_guesses(bound: Bound) -> Bound:
    return bound.substitute(lambda size: ONE if size.measure == Measure.GUESS else None)


def exponential(base: float | Bound | None, exponent: Bound) -> Bound:
    if isinstance(base, Bound) and base.is_constant:
        base = 2.0
    if exponent.is_constant or (isinstance(base, int | float) and base <= 1):
        return base if isinstance(base, Bound) else ONE
    if exponent.growth.exponential or (isinstance(base, Bound) and base.growth.exponential):
        # Towers of powers are all called exponential.
        return of(Exp(2.0, total(map(of, exponent.sizes))))
    if base == 2 and all(len(term) == 1 and isinstance(next(iter(term))[0], Log) for term in exponent.terms):
        return total(map(of, exponent.sizes))
    return of(Exp(base, exponent))


def minimum(left: Bound, right: Bound) -> Bound:
    if left <= right:
        return left
    if right <= left:
        return right
    if len(left.terms) + len(right.terms) > 3 or any(_sizes_in(term)[1] for term in left.terms | right.terms):
        # Either side is a bound, and one is easier to read than a minimum of sums.
        return min(left, right, key=lambda bound: (bound.growth, len(bound.terms)))
    first, second = sorted((left, right), key=_canonical)
    return of(Min((first, second)))


@lru_cache(maxsize=4096)
def tidy(bound: Bound) -> Bound:
    """The worst case in the fewest terms: a divisor may be 1, and n·m adds nothing to n² + m²."""
    bound = of_terms(frozenset(factor for factor in term if factor[1] > 0) for term in bound.terms)
    terms = set(bound.terms)
    for term in bound.ordered_terms if len(terms) > 2 else ():
        rivals = [_sizes_in(one)[0] for one in terms if term_growth(one) >= term_growth(term)]
        sizes = _sizes_in(term)[0]
        for pair in combinations([size for size in sorted(sizes) if sizes - {size} in rivals], 2):
            others, whole = of_terms(terms - {term}), of_terms([term])
            if all(whole.substitute({old: of(new)}.get) <= others for old, new in (pair, pair[::-1])):
                terms.remove(term)
                break
    return of_terms(terms)


def multiply(left: Term, right: Term) -> Term:
    if not left or not right:
        return left or right
    powers = dict(left)
    for atom, power in right:
        powers[atom] = round(powers.get(atom, 0) + power, 3)
    minima = [atom for atom in powers if type(atom) is Min]
    for atom in sorted(minima, key=_canonical):
        # min(k, n) / k is at most 1.
        for divisor in sorted((one for one, power in powers.items() if power < 0), key=_canonical):
            if powers[atom] > 0 and of(divisor) in atom.options:
                powers[atom], powers[divisor] = 0, powers[divisor] + powers[atom]
    return frozenset(item for item in powers.items() if item[1])


def without_sizes(term: Term, sizes: Set[Size]) -> Term:
    return frozenset(factor for factor in term if sizes.isdisjoint(sizes_of(factor[0])))


def divided(term: Term, size: Size, power: float = 1) -> Term:
    return multiply(term, frozenset({(size, -power)}))


@lru_cache(maxsize=8192)
def factors_of(term: Term) -> list[tuple[Atom, float]]:
    return sorted(term, key=lambda factor: _canonical(factor[0])) if len(term) > 1 else list(term)


@lru_cache(maxsize=8192)
def term_growth(term: Term) -> Growth:
    is_exponential, degree, logs = False, 0.0, 0.0
    for atom, power in term:
        if isinstance(atom, Size):
            degree += power
        elif isinstance(atom, Log):
            logs += power
        elif isinstance(atom, Exp):
            is_exponential = is_exponential or power > 0
        else:
            least = min(option.growth for option in atom.options)
            is_exponential = is_exponential or least.exponential
            degree += least.degree * power
            logs += least.logs * power
    return Growth(True, 0, 0) if is_exponential else Growth(False, round(degree, 2), round(logs))


def _log_of(atom: Atom) -> Bound:
    if isinstance(atom, Size):
        return of(Log(atom))
    if isinstance(atom, Log):
        return ONE
    if isinstance(atom, Exp):
        return atom.exponent
    left, right = atom.options
    return minimum(left.log(), right.log())


@lru_cache(maxsize=16384)
def _sizes_in(term: Term) -> tuple[frozenset[Size], bool]:
    """A term's sizes, and whether it takes a minimum."""
    return frozenset(size for atom, _ in term for size in sizes_of(atom)), any(type(atom) is Min for atom, _ in term)


@lru_cache(maxsize=8192)
def _rank(term: Term) -> tuple[object, ...]:
    """An order by growth that is the same in every process, whatever its hash seed."""
    factors = sorted((type(atom).__name__, sorted(sizes_of(atom)), power) for atom, power in term)
    details = sorted((_canonical(atom), power) for atom, power in term if isinstance(atom, Exp | Min))
    return term_growth(term), term_growth(frozenset(one for one in term if type(one[0]) is not Exp)), factors, details


def _canonical(part: Atom | Bound | float | None) -> str:
    """A spelling that equal parts share in every process, to sort them by."""
    if isinstance(part, Bound):
        terms = ([(_canonical(atom), float(power)) for atom, power in factors_of(term)] for term in part.terms)
        return "+".join(sorted(map(str, terms)))
    if isinstance(part, Size):
        return f"{part.measure} {part.root} {part.path}"
    if isinstance(part, Log | Exp | Min):
        inside = part.options if isinstance(part, Min) else part
        return f"{type(part).__name__}({', '.join(map(_canonical, inside))})"
    return "!" if part is None else f"{part:g}"


@lru_cache(maxsize=16384)
def _normalised(terms: frozenset[Term]) -> Bound:
    kept = [term for term in terms if term]
    if len(kept) > 1:
        # Only a term that names all of another's sizes can dominate it, unless that one takes a minimum.
        named = [(term, _sizes_in(term)) for term in kept]
        kept = [
            term
            for term, (sizes, has_minimum) in named
            if not any(
                other is not term and (sizes <= others or has_minimum) and _dominates(other, term)
                for other, (others, _) in named
            )
        ]
    if len(kept) > _MOST_TERMS:
        # Nobody reads a longer sum. Locals may stand for anything, so more of them are kept.
        is_open = any(size.measure == Measure.LOCAL for term in kept for size in _sizes_in(term)[0])
        kept = sorted(kept, key=_rank)[-_MOST_TERMS * (4 if is_open else 1) :]
    return Bound(frozenset(kept)) if kept else ONE


@lru_cache(maxsize=16384)
def _substituted(bound: Bound, replacements: frozenset[tuple[Size, Bound]]) -> Bound:
    found = dict(replacements)

    def factor(atom: Atom, power: float) -> Bound:
        if power > 0:
            return _substituted_atom(atom, found) ** power
        # A ceiling on a divisor says nothing about the quotient, so a replaced divisor counts as 1.
        return ONE if any(size in found for size in sizes_of(atom)) else of(atom) ** power

    return total(product(factor(atom, power) for atom, power in factors_of(term)) for term in bound.terms)


def _substituted_atom(atom: Atom, found: dict[Size, Bound]) -> Bound:
    if isinstance(atom, Size):
        return found.get(atom) or of(atom)
    if isinstance(atom, Log):
        return found[atom.size].log() if atom.size in found else of(atom)
    if isinstance(atom, Exp):
        base = atom.base.substitute(found.get) if isinstance(atom.base, Bound) else atom.base
        return exponential(base, atom.exponent.substitute(found.get))
    left, right = atom.options
    return minimum(left.substitute(found.get), right.substitute(found.get))


@lru_cache(maxsize=32768)
def _dominates(big: Term, small: Term) -> bool:
    """Whether `small` is O(`big`) whatever the sizes are."""
    if not small or big == small:
        return True
    surplus = dict(big)
    for atom, power in small:
        surplus[atom] = round(surplus.get(atom, 0) - power, 3)
    missing = [atom for atom, power in surplus.items() if power < 0]
    if minima := [atom for atom in missing if isinstance(atom, Min)]:
        # A minimum is at most either of its options.
        first = min(minima, key=_canonical)
        power = -surplus[first]
        rest = multiply(small, frozenset({(first, -power)}))
        return any(
            all(_dominates(big, multiply(rest, term)) for term in (option**power).terms) for option in first.options
        )
    return all(any(spare > 0 and _outgrows(other, atom) for other, spare in surplus.items()) for atom in missing)


def _outgrows(big: Atom, small: Atom) -> bool:
    if isinstance(big, Size):
        return isinstance(small, Log) and small.size == big
    if not isinstance(big, Exp):
        return False
    if isinstance(small, Exp):
        if not isinstance(small.base, int | float) or not small.exponent <= big.exponent:
            return False
        return big.base is None or (isinstance(big.base, int | float) and big.base > small.base)
    return all(of(size) <= big.exponent for size in sizes_of(small))


ONE = Bound(frozenset({UNIT}))
