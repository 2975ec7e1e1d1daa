"""Keeping a callee's inner sizes out of its caller's bound.

Left alone they are multiplied again at each level of calls, so one loop deep in a library makes hundreds of functions
cubic. What `evidence` does not support is the callee's named remainder, and the bound is an estimate.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Bound, Growth, Measure, Size, Term, of, of_terms, term_growth, total, without_sizes
from bigolens.cost.summaries.evidence import Evidence
from bigolens.cost.summaries.terms import name_of_call, once_through
from bigolens.cost.summaries.visibility import Sight, Visibility
from bigolens.cost.summary import Charge, Step, StepKind, Summary


class Folding:
    def __init__(self, visibility: Visibility, summary: Summary) -> None:
        self._visibility = visibility
        evidence = (Evidence(visibility, charge, is_derived=True) for charge in summary.charges)
        self._is_derived = summary.time_basis == "derived" and all(one.supports_all for one in evidence)
        self.remainders: list[str] = []
        """The callees whose inner work was left out."""
        self._folded_sizes: set[Size] = set()

    def charge(self, charge: Charge) -> Charge:
        if self._is_derived:
            return charge
        evidence = Evidence(self._visibility, charge, is_derived=False)
        callee = _first_callee(charge)
        bound = total(self._folded(term, evidence, callee) for term in charge.bound.ordered_terms)
        if bound == charge.bound:
            return charge
        self._folded_sizes |= charge.bound.sizes - bound.sizes
        self._name(callee)
        return charge._replace(bound=bound, steps=_steps_within(charge.steps, bound))

    def space(self, bound: Bound, time: Bound) -> Bound:
        kept = of_terms(without_sizes(term, self._folded_sizes - time.sizes) for term in bound.terms)
        looks_too_small = kept.growth.degree < min(bound.growth.degree, 1)
        return kept + (once_through(time) if time.growth.degree >= 1 else time) if looks_too_small else kept

    def without_minor_charges(self, charges: list[Charge]) -> list[Charge]:
        """In an estimate, a callee's work gets no letter where something that is easier to see costs as much."""
        ranked = [(charge, self._remoteness(charge)) for charge in charges]
        kept, highest = [], Growth(False, 0, 0)
        for rank in sorted({rank for _, rank in ranked}):
            alike = sorted((one for one, own in ranked if own == rank), key=lambda one: one.bound.growth, reverse=True)
            # Of the work that the reader cannot see at all, the costliest is enough.
            shown = alike[:1] if rank == Sight.FOREIGN.remoteness else alike
            kept += [one for one in shown if not rank or one.bound.growth > highest]
            highest = max(highest, alike[0].bound.growth)
        is_kept = set(map(id, kept)).__contains__
        for charge in charges:
            if not is_kept(id(charge)):
                self._folded_sizes |= charge.bound.sizes
                self._name(_first_callee(charge))
        return [charge for charge in charges if is_kept(id(charge))]

    def foreign_to(self, space: Bound, time: Bound) -> bool:
        """Whether the space has sizes that only a callee knows. They count as folded from here on."""
        found = {size for size in space.sizes - time.sizes if self._visibility.of(size) is Sight.FOREIGN}
        self._folded_sizes |= found
        return bool(found)

    def _remoteness(self, charge: Charge) -> int:
        visibility = self._visibility
        own = {size for step in charge.steps if visibility.is_own(step) for size in step.factor.sizes}
        if not any(step.kind is StepKind.CALL for step in charge.steps):
            return 0
        inner = charge.bound.sizes - own
        if any(size.measure is Measure.EDGES and visibility.of(size) is not Sight.FOREIGN for size in inner):
            return 0
        return max((visibility.of(size).remoteness or bool(size.path[1:]) for size in inner), default=0)

    def _name(self, callee: str) -> None:
        if callee and callee not in self.remainders:
            self.remainders.append(callee)

    def _folded(self, term: Term, evidence: Evidence, callee: str) -> Bound:
        kept = evidence.supported(term)
        bound = of_terms([kept])
        if kept == term or term_growth(kept).degree >= 1 or term_growth(kept).exponential:
            return bound
        # Little else is left, so one size stands in for what went.
        left_out = of_terms([term - kept])
        seen = [size for size in sorted(left_out.sizes) if evidence.sight(size) is not Sight.FOREIGN]
        stand_in = seen[0] if seen else Size(Measure.GUESS, f"work in {callee}")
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


def _first_callee(charge: Charge) -> str:
    call = next((step for step in charge.steps if step.kind is StepKind.CALL), None)
    return "" if call is None else name_of_call(call)
