"""Exact amounts: polynomials over sizes, which keep the coefficients and signs that bounds drop."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from bigolens.bounds.algebra import ONE, UNIT, Atom, Bound, Size, Term, factors_of, multiply, of_terms, sizes_of

_NOISE = 1e-9
_MOST_TERMS = 16


class Poly:
    """Sizes are taken as non-negative, and division as exact."""

    __slots__ = ("_bound", "_sizes", "terms")

    def __init__(self, terms: dict[Term, float]) -> None:
        self.terms = terms
        self._bound: Bound | None = None
        self._sizes: list[Size] | None = None

    def __repr__(self) -> str:
        return " + ".join(f"{c:g}{[(tuple(a)[:2], p) for a, p in term]}" for term, c in self.terms.items()) or "0"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: Poly) -> Poly:
        return self.plus(other, 1)

    def __sub__(self, other: Poly) -> Poly:
        return self.plus(other, -1)

    def __mul__(self, other: Poly) -> Poly:
        if len(self.terms) * len(other.terms) > _MOST_TERMS:
            return from_bound(self.bound() * other.bound())
        terms: dict[Term, float] = {}
        for term, factor in other.terms.items():
            _add_to(terms, {multiply(own, term): c for own, c in self.terms.items()}, factor)
        return Poly(terms) if self.terms and other.terms else ZERO

    def plus(self, other: Poly, factor: float) -> Poly:
        if not other.terms or not factor:
            return self
        terms = self.terms.copy()
        _add_to(terms, other.terms, factor)
        return Poly(terms)

    def scaled(self, factor: float) -> Poly:
        return Poly({term: c * factor for term, c in self.terms.items()}) if factor else ZERO

    def divided_by(self, divisor: Poly) -> Poly:
        """A divisor with several sizes in it counts as 1."""
        if fixed := divisor.constant:
            return self.scaled(1 / fixed)
        varying = divisor.varying.terms
        if len(varying) != 1 or next(iter(varying.values())) < 0:
            return self
        ((term, coefficient),) = varying.items()
        inverse = Poly({frozenset((atom, -power) for atom, power in term): 1 / coefficient})
        # A constant over a size is at most that constant.
        return (self.varying * inverse).plus(UNITY, max(self.offset, 0))

    @property
    def constant(self) -> float | None:
        """The value, if no size is involved."""
        if not self.terms:
            return 0
        return self.terms.get(UNIT) if len(self.terms) == 1 else None

    @property
    def offset(self) -> float:
        return self.terms.get(UNIT, 0)

    @property
    def varying(self) -> Poly:
        """Everything but the offset."""
        if UNIT not in self.terms:
            return self
        terms = self.terms.copy()
        del terms[UNIT]
        return Poly(terms)

    @property
    def positive_part(self) -> Poly:
        return Poly({term: c for term, c in self.terms.items() if c > 0})

    @property
    def is_negative(self) -> bool:
        return bool(self.terms) and max(self.terms.values()) < 0

    @property
    def absolute(self) -> Poly:
        """Negated if it is surely negative."""
        return self.scaled(-1) if self.is_negative else self

    def sizes(self) -> list[Size]:
        if self._sizes is None:
            self._sizes = [size for term in self.terms for size in _sizes_in(term)]
        return self._sizes

    def coefficient(self, size: Size) -> float:
        return self.terms.get(_alone(size), 0)

    def bound(self) -> Bound:
        if self._bound is None:
            positive = [term for term, c in self.terms.items() if c > 0 and term]
            self._bound = of_terms(positive) if positive else ONE
        return self._bound

    def magnitude(self) -> Bound:
        return of_terms(self.terms)

    def substitute(self, found: Mapping[Size, Poly]) -> Poly:
        """Replace sizes that stand as factors with small whole powers; others stay."""
        if found.keys().isdisjoint(self.sizes()):
            return self
        terms = self.terms.copy()
        for term, coefficient in self.terms.items():
            if not found.keys().isdisjoint(_atoms_in(term)):
                _add_to(terms, {term: 1}, -coefficient)
                _add_to(terms, _substituted(term, found).terms, coefficient)
        return Poly(terms)


def _add_to(terms: dict[Term, float], added: dict[Term, float], factor: float) -> None:
    for term, coefficient in added.items():
        summed = terms.get(term, 0) + coefficient * factor
        if abs(summed) > _NOISE:
            terms[term] = summed
        else:
            terms.pop(term, None)


def _substituted(term: Term, found: Mapping[Size, Poly]) -> Poly:
    product = UNITY
    for atom, power in factors_of(term):
        if isinstance(atom, Size) and atom in found and power in (1, 2, 3):
            for _ in range(int(power)):
                product = found[atom] if product is UNITY else product * found[atom]
        else:
            product *= Poly({frozenset({(atom, power)}): 1})
    return product


@lru_cache(maxsize=8192)
def _atoms_in(term: Term) -> tuple[Atom, ...]:
    return tuple(atom for atom, _ in term)


@lru_cache(maxsize=8192)
def _alone(size: Size) -> Term:
    return frozenset({(size, 1.0)})


@lru_cache(maxsize=8192)
def _sizes_in(term: Term) -> tuple[Size, ...]:
    return tuple(sorted(size for atom, _ in term for size in sizes_of(atom)))


@lru_cache(maxsize=1024)
def constant(value: float) -> Poly:
    return Poly({UNIT: max(-1e30, min(value, 1e30))}) if value else ZERO


@lru_cache(maxsize=8192)
def symbol(size: Size) -> Poly:
    return Poly({_alone(size): 1})


def from_bound(bound: Bound) -> Poly:
    return Poly(dict.fromkeys(bound.ordered_terms, 1))


def as_poly(amount: Poly | Bound) -> Poly:
    return amount if isinstance(amount, Poly) else from_bound(amount)


ZERO = Poly({})
UNITY = constant(1)
