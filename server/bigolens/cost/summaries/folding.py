"""Keeping a callee's inner sizes out of its caller's bound.

Left alone they are multiplied again at each level of calls, so one loop deep in a library makes hundreds of functions
cubic. They are the callee's named remainder instead, and the bound is an estimate.
"""

from __future__ import annotations

from collections.abc import Set

from bigolens import ir
from bigolens.bounds.algebra import Bound, Measure, Size, Term, of, of_terms, term_growth, total, without_sizes
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summaries.visibility import Sight, Visibility
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.facts.syntax import excerpt
from bigolens.library import OPERATIONS


class Folding:
    def __init__(self, visibility: Visibility) -> None:
        self._visibility = visibility
        self.callees: dict[Size, str] = {}
        """The inner sizes that were left out, each with the callee that it came from."""
        self._stand_ins: set[Size] = set()

    def charge(self, charge: Charge) -> Charge:
        inner = self._inner_sizes(charge)
        if not inner:
            return charge
        self.callees |= dict.fromkeys(sorted(inner - self.callees.keys()), _first_callee(charge))
        first, *rest = charge.steps
        function = self._visibility.function
        shown = [step for step in rest if function.encloses(step.function) or step.factor.sizes.isdisjoint(inner)]
        steps = tuple(step.with_factor(self._without(step.factor, inner)) for step in (first, *shown))
        return charge._replace(bound=self._without(charge.bound, inner), steps=steps)

    def space(self, bound: Bound, time: Bound) -> Bound:
        return self.without_needless_stand_ins(self._without(bound, self.callees.keys() - time.sizes))

    def without_needless_stand_ins(self, bound: Bound) -> Bound:
        """A remainder gets a letter only where the bound would otherwise look cheaper than it is."""
        own = of_terms(without_sizes(term, self._stand_ins) for term in bound.terms)
        return own if own.growth >= bound.growth else bound

    def _inner_sizes(self, charge: Charge) -> set[Size]:
        visibility = self._visibility
        callees_steps = [step for step in charge.steps if not visibility.function.encloses(step.function)]
        if not callees_steps:
            return set()
        own = {size for step in charge.steps if visibility.is_own(step) for size in step.factor.sizes}
        slight = {size for step in callees_steps if step.is_guess or _is_textual(step) for size in step.factor.sizes}
        return {size for size in charge.bound.sizes - own if self._is_inner(size, size in slight)}

    def _is_inner(self, size: Size, is_slight: bool) -> bool:
        """A callee's work inside one element is part of going through the elements, unless it is a plain loop."""
        sight = self._visibility.of(size)
        is_in_element = ELEMENT in size.path and (is_slight or size.path[-1] != ELEMENT or sight is Sight.HELD)
        return is_in_element or sight in (Sight.BURIED, Sight.FOREIGN)

    def _without(self, bound: Bound, inner: Set[Size]) -> Bound:
        return total(self._term_without(term, inner) for term in bound.ordered_terms)

    def _term_without(self, term: Term, inner: Set[Size]) -> Bound:
        """Inner sizes are no factor of anything else. Where little else is left, one size stands in for them."""
        kept = without_sizes(term, inner)
        if kept == term or term_growth(kept).degree >= 1 or term_growth(kept).exponential:
            return of_terms([kept])
        left_out = of_terms([term - kept])
        work = Size(Measure.GUESS, f"work in {self.callees[min(left_out.sizes & inner)]}")
        self._stand_ins.add(work)
        is_logarithmic = not (left_out.growth.degree or left_out.growth.exponential)
        return of_terms([kept]) + (of(work).log() if is_logarithmic else of(work))


def _is_textual(step: Step) -> bool:
    return step.kind is StepKind.OPERATION and step.rule in OPERATIONS and OPERATIONS[step.rule].is_textual


def _first_callee(charge: Charge) -> str:
    call = next((step for step in charge.steps if step.kind is StepKind.CALL), None)
    if call is None:
        return charge.steps[-1].function.name
    return excerpt(call.function.module, call.node.callee if isinstance(call.node, ir.Call) else call.node)
