"""Taking factors out of a term, for as long as it stays linear."""

from __future__ import annotations

from collections.abc import Iterable

from bigolens import ir
from bigolens.bounds.algebra import Bound, Size, Term, multiply, of, of_terms, term_growth, total
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.facts.syntax import called, excerpt


def plain_sizes(term: Term) -> list[Size]:
    """Those that stand as factors themselves."""
    return sorted(atom for atom, _ in term if isinstance(atom, Size))


def without(term: Term, sizes: Iterable[Size]) -> Term:
    """Their logarithms stay: sorting each piece is still a sort."""
    for size in sizes:
        term = if_linear(frozenset(factor for factor in term if factor[0] != size), term)
    return term


def over(term: Term, factor: Bound) -> Term:
    """The term divided by the largest part of the factor that it holds."""
    powers = dict(term)
    for part in reversed(factor.ordered_terms):
        if part and all(powers.get(atom, 0) >= power > 0 for atom, power in part):
            return if_linear(multiply(term, frozenset((atom, -power) for atom, power in part)), term)
    return term


def if_linear(smaller: Term, otherwise: Term) -> Term:
    growth = term_growth(smaller)
    return smaller if growth.degree >= 1 or growth.exponential else otherwise


def once_through(bound: Bound) -> Bound:
    return total(map(of, bound.sizes))


def with_terms(charge: Charge, terms: Iterable[Term]) -> Charge:
    """Its steps lose the sizes that its bound does."""
    bound = of_terms(terms)
    if bound == charge.bound:
        return charge
    gone = sorted(charge.bound.sizes - bound.sizes)
    factors = (of_terms(without(term, gone) for term in step.factor.terms) for step in charge.steps)
    return charge._replace(bound=bound, steps=tuple(map(Step.with_factor, charge.steps, factors)))


def is_from_call(size: Size) -> bool:
    return any(part.endswith(")") for part in (size.root, *size.path))


def is_rescanned(charge: Charge, by: Step) -> bool | None:
    """Whether each pass of a loop or recursion goes through the same collection; None where that is not known."""
    operand = charge.operand
    if operand is None:
        return None
    if by.kind is StepKind.RECURSION:
        return bool(operand.same_in - operand.changed_in)
    return by.node in operand.same_in


def name_of_call(step: Step, longest: int = 40) -> str:
    """As the source spells it. A hidden call goes by the method that it runs."""
    if step.kind is StepKind.CALL and not isinstance(step.node, ir.Call | ir.New | ir.Attr):
        return step.text.split("`")[1]
    return excerpt(step.function.module, called(step.node), longest)
