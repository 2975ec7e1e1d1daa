"""Test cases, which count as one, and batches of lines, whose sizes add up to one size."""

from __future__ import annotations

from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size, Term, divided, of, of_terms
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.summary import Charge, LoopRule, StepKind


class Batch(NamedTuple):
    """A loop that reads as many cases or lines as the input's first number says, and the names that it gives them."""

    loop: ir.Node
    passes: Size
    names: frozenset[str]


def builds_on_earlier_passes(scope: Scope) -> bool:
    """Test cases do not: all that they keep is a counter, or a collection that they clear or never read."""
    consulted = {lookup.collection.base for lookup in scope.activity.lookups}

    def is_kept(carried: Carried) -> bool:
        if carried.measure is Measure.NUMBER:
            return carried.change.constant is None
        return carried.subject in consulted and not scope.activity.removes_from(carried.subject)

    return any(is_kept(one) for one in scope.carried.values() if one.local.exact is None)


def pooled(charge: Charge, batches: list[Batch]) -> Charge:
    """Work on each of a batch of cases or lines adds up to the same work on all of them together."""
    bound, steps = charge.bound, charge.steps
    for batch in batches:
        is_inside = any(step.node is batch.loop for step in steps)
        together = of_terms(_pooled_term(term, batch, is_inside) for term in bound.terms)
        if together != bound:
            bound = together
            steps = tuple(
                step._replace(kind=StepKind.AMORTISED, rule=LoopRule.GUESS) if step.factor == of(batch.passes) else step
                for step in steps
            )
    return Charge(bound, steps, charge.operand)


def _pooled_term(term: Term, batch: Batch, is_inside: bool) -> Term:
    sizes = [atom for atom, power in term if isinstance(atom, Size) and power >= 1]
    has_part = any(
        size != batch.passes and size.root in batch.names and (is_inside or size.measure == Measure.SIZE)
        for size in sizes
    )
    return divided(term, batch.passes) if has_part and batch.passes in sizes else term
