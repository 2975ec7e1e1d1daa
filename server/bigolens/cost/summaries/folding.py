"""Keeping a callee's inner sizes out of its caller's bound.

Left alone they are multiplied again at each level of calls, so one loop deep in a library makes hundreds of functions
cubic. A callee is a factor of a caller's loop only by a plain pass over a collection, and by one such pass at most. The
rest is the callee's named remainder, and the bound is an estimate.
"""

from __future__ import annotations

from collections.abc import Set

from bigolens.bounds.algebra import (
    Bound,
    Exp,
    Measure,
    Size,
    Term,
    factors_of,
    of,
    of_terms,
    sizes_of,
    term_growth,
    total,
    without_sizes,
)
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summaries.visibility import Sight, Visibility
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.facts.syntax import called, excerpt
from bigolens.library import OPERATIONS, TEXTS

_MOST_CALLS_TO_A_HELPER = 2
_HIGHEST_DEGREE_OF_A_CALL = 2
_SIGHTS = list(Sight)


class Folding:
    def __init__(self, visibility: Visibility, is_derived: bool) -> None:
        self._visibility = visibility
        self._is_derived = is_derived
        self.callees: dict[Size, str] = {}
        """The inner sizes that were left out, each with the callee that it came from."""
        self._stand_ins: set[Size] = set()

    def charge(self, charge: Charge) -> Charge:
        evidence = _Evidence(self._visibility, charge, self._is_derived)
        if not evidence.is_in_doubt:
            return charge
        bound = total(self._folded(term, evidence) for term in charge.bound.ordered_terms)
        if bound == charge.bound:
            return charge
        self.callees |= dict.fromkeys(sorted(charge.bound.sizes - self.callees.keys()), evidence.callee)
        return charge._replace(bound=bound, steps=self._steps_within(charge.steps, bound))

    def space(self, bound: Bound, time: Bound) -> Bound:
        gone = self.callees.keys() - time.sizes
        kept = of_terms(without_sizes(term, gone) for term in bound.terms)
        return kept if kept.growth.degree >= min(bound.growth.degree, 1) else _linear_part(time)

    def without_needless_stand_ins(self, bound: Bound) -> Bound:
        """A remainder gets a letter only where the bound would otherwise look cheaper than it is."""
        own = of_terms(without_sizes(term, self._stand_ins) for term in bound.terms)
        return own if own.growth >= bound.growth else bound

    def _folded(self, term: Term, evidence: _Evidence) -> Bound:
        kept = evidence.supported(term)
        if kept == term or term_growth(kept).degree >= 1 or term_growth(kept).exponential:
            return self._renamed(kept, evidence)
        # Little else is left, so one size stands in for what went.
        left_out = of_terms([term - kept])
        seen = [size for size in sorted(left_out.sizes) if evidence.sight(size) is not Sight.FOREIGN]
        work = of(seen[0]) if seen else self._stand_in(evidence)
        is_logarithmic = not (left_out.growth.degree or left_out.growth.exponential)
        return self._renamed(kept, evidence) + (work.log() if is_logarithmic else work)

    def _renamed(self, term: Term, evidence: _Evidence) -> Bound:
        def stand_in(size: Size) -> Bound | None:
            return (
                self._stand_in(evidence) if size not in evidence.own and evidence.sight(size) is Sight.FOREIGN else None
            )

        return of_terms([term]).substitute(stand_in)

    def _stand_in(self, evidence: _Evidence) -> Bound:
        work = Size(Measure.GUESS, f"work in {evidence.callee}")
        self._stand_ins.add(work)
        return of(work)

    def _steps_within(self, steps: tuple[Step, ...], bound: Bound) -> tuple[Step, ...]:
        """The function's own steps, and of a callee's those that the bound still shows."""
        function, shown = self._visibility.function, []
        for step in steps:
            if step.factor <= bound:
                shown.append(step)
            elif function.encloses(step.function):
                inner = bound.sizes - {size for one in shown if one.repeats for size in one.factor.sizes}
                sizes = (inner if step.kind is StepKind.CALL else step.factor.sizes & bound.sizes) or bound.sizes
                shown.append(step.with_factor(_within(bound, sizes) if not shown else total(map(of, sizes))))
        return tuple(shown) or (steps[0].with_factor(bound),)


class _Evidence:
    """What the steps of one charge show of the factors in its bound."""

    def __init__(self, visibility: Visibility, charge: Charge, is_derived: bool) -> None:
        self.sight = visibility.of
        function = visibility.function
        own_steps = [step for step in charge.steps if visibility.is_own(step) and step.factor.sizes]
        inner_steps = [step for step in charge.steps if not function.encloses(step.function)]
        calls = [step for step in charge.steps if step.kind is StepKind.CALL]
        self.own = {size for step in own_steps for size in step.factor.sizes}
        self.callee = _callee(calls, charge)
        is_helper = len(calls) <= _MOST_CALLS_TO_A_HELPER and all(
            one.function.module is function.module for one in inner_steps
        )
        sizes = charge.bound.sizes
        is_in_sight = all(self.sight(size) is Sight.VISIBLE for size in sizes)
        is_on_text = charge.operand is not None and charge.operand.kind in TEXTS
        passes = [
            step
            for step in inner_steps
            if _is_plain_pass(step, is_on_text, sum(one.is_guess for one in charge.steps) > 1)
        ]
        passed = {size[1:] for step in passes for size in step.factor.sizes}
        # The total of a collection's rows comes from a pass over it, or over each row.
        self._passed = {size for size in sizes if size[1:] in passed or (size.root, (*size.path, ELEMENT)) in passed}
        slight = {size for size in sizes - self.own if self._is_slight(size, is_helper and is_in_sight)}
        self._slight = slight if inner_steps else set()
        self._keeps_exponential = (is_helper and is_in_sight) or any(
            step.factor.growth.exponential and step.kind is StepKind.RECURSION for step in own_steps
        )
        own_degree = sum(self._degree(step, is_derived) for step in own_steps)
        inner_degree = sum(min(step.factor.growth.degree, 1) for step in passes)
        self._most = own_degree + min(inner_degree, 1 if own_degree else _HIGHEST_DEGREE_OF_A_CALL)
        self._is_trusted = is_in_sight and (not inner_steps or (is_helper and is_derived))
        if self._is_trusted:
            self._most = float("inf")
        self.is_in_doubt = bool(self._slight) or not self._is_trusted

    def _is_slight(self, size: Size, is_from_helper: bool) -> bool:
        """A callee's work inside one element is part of going through the elements, unless it is a plain loop."""
        sight = self.sight(size)
        if ELEMENT in size.path:
            is_row = size.path[-1] == ELEMENT and sight is Sight.VISIBLE
            return size not in self._passed or not is_row
        if is_from_helper and not size.path:
            return False
        is_remote = sight is Sight.FOREIGN or (sight is Sight.BURIED and len(size.path) > 2)
        return size not in self._passed or is_remote

    def _degree(self, step: Step, is_derived: bool) -> float:
        """A collection that a callee made counts as one size, however it was filled."""
        degree = step.factor.growth.degree
        is_in_sight = all(self.sight(size) is Sight.VISIBLE for size in step.factor.sizes)
        return degree if is_in_sight and (is_derived or step.kind is StepKind.RECURSION) else min(degree, 1)

    def supported(self, term: Term) -> Term:
        """The term less its slight factors, and less the least likely others beyond the degree that the steps show."""
        room, kept = max(self._most, 1), []
        for atom, power in sorted(factors_of(without_sizes(term, self._slight)), key=lambda one: self._rank(one[0])):
            if isinstance(atom, Exp) and not self._keeps_exponential:
                continue
            weight = term_growth(frozenset({(atom, 1)})).degree
            if weight > 0 and power > 0:
                power = min(power, room / weight)
            room -= weight * power
            if power:
                kept.append((atom, power))
        return frozenset(kept)

    def _rank(self, atom: object) -> tuple[bool, bool, int, int]:
        size = min(sizes_of(atom))
        return size not in self.own, size not in self._passed, _SIGHTS.index(self.sight(size)), len(size.path)


def _is_plain_pass(step: Step, is_on_text: bool, follows_guess: bool) -> bool:
    """Work on text is left out, since a name or a message is not what grows."""
    if step.kind is StepKind.CALL or not step.factor.sizes:
        return False
    if step.is_guess:
        return all(size.measure is Measure.SIZE for size in step.factor.sizes) and not follows_guess
    if step.kind is not StepKind.OPERATION:
        return True
    return not is_on_text and not (step.rule in OPERATIONS and OPERATIONS[step.rule].is_textual)


def _within(bound: Bound, sizes: Set[Size]) -> Bound:
    return of_terms(without_sizes(term, bound.sizes - sizes) for term in bound.terms)


def _linear_part(bound: Bound) -> Bound:
    return total(map(of, bound.sizes)) if bound.growth.degree >= 1 else bound


def _callee(calls: list[Step], charge: Charge) -> str:
    if not calls:
        return charge.steps[-1].function.name
    return excerpt(calls[0].function.module, called(calls[0].node))
