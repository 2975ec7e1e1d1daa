"""Keeping a callee's inner sizes out of its caller's bound.

Left alone they are multiplied again at each level of calls, so one loop deep in a library makes hundreds of functions
cubic. What `evidence` does not support is the callee's named remainder, and the bound is an estimate.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Bound, Measure, Size, Term, of, of_terms, term_growth, total, without_sizes
from bigolens.cost.summaries.evidence import Evidence
from bigolens.cost.summaries.visibility import Sight, Visibility
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.facts.syntax import called, excerpt


class Folding:
    def __init__(self, visibility: Visibility, is_derived: bool) -> None:
        self._visibility = visibility
        self._is_derived = is_derived
        self.remainders: list[str] = []
        """The callees whose inner work was left out."""
        self._folded_sizes: set[Size] = set()
        self._stand_ins: set[Size] = set()

    def charge(self, charge: Charge) -> Charge:
        evidence = Evidence(self._visibility, charge, self._is_derived)
        if evidence.supports_all:
            return charge
        callee = _first_callee(charge)
        bound = total(self._folded(term, evidence, callee) for term in charge.bound.ordered_terms)
        if bound == charge.bound:
            return charge
        self._folded_sizes |= charge.bound.sizes - bound.sizes
        if callee and callee not in self.remainders:
            self.remainders.append(callee)
        return charge._replace(bound=bound, steps=_steps_within(charge.steps, bound))

    def space(self, bound: Bound, time: Bound) -> Bound:
        kept = of_terms(without_sizes(term, self._folded_sizes - time.sizes) for term in bound.terms)
        looks_too_small = kept.growth.degree < min(bound.growth.degree, 1)
        return kept + _once_through(time) if looks_too_small else kept

    def without_needless_stand_ins(self, bound: Bound) -> Bound:
        """A remainder gets a letter only where the bound would otherwise look cheaper than it is."""
        own = of_terms(without_sizes(term, self._stand_ins) for term in bound.terms)
        return own if own.growth >= bound.growth else bound

    def _folded(self, term: Term, evidence: Evidence, callee: str) -> Bound:
        kept = evidence.supported(term)
        bound = of_terms([kept])
        if kept == term or term_growth(kept).degree >= 1 or term_growth(kept).exponential:
            return bound
        # Little else is left, so one size stands in for what went.
        left_out = of_terms([term - kept])
        seen = [size for size in sorted(left_out.sizes) if evidence.sight(size) is not Sight.FOREIGN]
        stand_in = seen[0] if seen else Size(Measure.GUESS, f"work in {callee}")
        if evidence.sight(stand_in) is not Sight.VISIBLE:
            self._stand_ins.add(stand_in)
        is_logarithmic = not (left_out.growth.degree or left_out.growth.exponential)
        return bound + (of(stand_in).log() if is_logarithmic else of(stand_in))


def _steps_within(steps: tuple[Step, ...], bound: Bound) -> tuple[Step, ...]:
    """The steps with the factors that the bound still shows. A call stands for all that the loops around it leave."""
    shown: list[Step] = []
    for step in steps:
        around = {size for outer in shown if outer.repeats for size in outer.factor.sizes}
        sizes = (bound.sizes - around if step.kind is StepKind.CALL else step.factor.sizes) & bound.sizes
        if step.factor <= bound:
            shown.append(step)
        elif step.kind is StepKind.CALL:
            shown.append(step.with_factor(of_terms(without_sizes(term, bound.sizes - sizes) for term in bound.terms)))
        else:
            shown.append(step.with_factor(total(map(of, sizes))))
    return tuple(shown)


def _once_through(bound: Bound) -> Bound:
    return total(map(of, bound.sizes)) if bound.growth.degree >= 1 else bound


def _first_callee(charge: Charge) -> str:
    call = next((step for step in charge.steps if step.kind is StepKind.CALL), None)
    return "" if call is None else excerpt(call.function.module, called(call.node))
