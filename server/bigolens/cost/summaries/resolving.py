"""Turning a finished run into a summary, in terms of the function's inputs."""

from __future__ import annotations

from collections.abc import Callable, Set

from bigolens.bounds.algebra import ONE, Bound, Measure, Size, of, product, tidy, total, without_guesses
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.derivation import Derivation
from bigolens.cost.domain import shapes
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import PendingCharge
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summaries import likely, program_shape, space
from bigolens.cost.summary import Charge, InputPath, LoopFact, Operand, Recorded, RecursionRule, StepKind, Summary
from bigolens.library import COLLECTIONS

Resolve = Callable[[Bound], Bound]
_HIGHEST_GUESS = 4
"""A higher degree that rests on guesses is their product, and says nothing."""


def summary_of(run: Run, result: Value) -> Summary:
    summary, constant_sizes = run.summary, run.policy.constant_sizes(run)
    resolve = _resolver(run, constant_sizes)
    charges = [charge for charge in run.scope.charges if resolve(charge.bound).sizes]
    summary.charges = run.policy.review_charges(run, [_resolved(charge, resolve) for charge in charges])
    summary.charges_as_counted = summary.charges
    summary.time = tidy(total(charge.bound for charge in summary.charges))
    summary.loops = {node: LoopFact(fact.rule, resolve(fact.trips)) for node, fact in summary.loops.items()}
    used = space.in_use(run, resolve)
    summary.space = summary.time if run.policy.caps_space(used, summary.time) else tidy(used)
    if run.symbols.has_self_feeding_rows and (summary.time.growth.exponential or summary.space.growth.exponential):
        run.estimate(Doubt(Reason.SELF_FEEDING_ROWS))
    summary.growths = space.growths(run, resolve)
    if result.kind is not None or result.cls is not None:
        summary.result = shapes.of_value(run, result, resolve)
    if run.derivation is not None:
        _complete(run, run.derivation, resolve)
    if summary.time.sizes or summary.space.sizes:
        _weigh_guesses(run, charges, constant_sizes)
    if summary.time_basis == "derived" and (doubt := _looseness(summary, charges, resolve)):
        run.estimate(doubt, space_too=False)
        summary.certain_time = total(resolve(one.bound) for one in charges if one.looseness is None)
    summary.weight, summary.reads_input, summary.prints = run.steps, run.io.reads > 0, run.io.prints > 0
    summary.depends_on_caller |= bool(summary.needs_caller or summary.time.sizes or run.io.reads or _is_telling(result))
    return summary


def _complete(run: Run, derivation: Derivation, resolve: Resolve) -> None:
    derivation.space = space.parts(run, derivation, resolve)
    for solved in derivation.recursions.values():
        solved[:] = [one.resolved(resolve) for one in solved]


def _resolver(run: Run, constant_sizes: Set[Size]) -> Resolve:
    known: dict[Bound, Bound] = {ONE: ONE}

    def spell_out(size: Size) -> Bound | None:
        """All the items in the rows of an input are a graph's edges, a map's total, or else rows × columns."""
        if size.measure != Measure.CELLS:
            return ONE if size in constant_sizes or program_shape.measures_shape(run.summary.function, size) else None
        if InputPath(size.root, size.path) in run.heap.graphs:
            return of(size._replace(measure=Measure.EDGES))
        if InputPath(size.root, size.path) in run.heap.maps:
            return None
        return of(size._replace(measure=Measure.SIZE)) * of(Size(Measure.SIZE, size.root, (*size.path, ELEMENT)))

    def resolve(bound: Bound) -> Bound:
        if bound not in known:
            known[bound] = tidy(run.symbols.resolve(bound).substitute(spell_out))
        return known[bound]

    return resolve


def _resolved(charge: PendingCharge, resolve: Resolve) -> Charge:
    bound = resolve(charge.bound)
    if charge.is_resumed:
        bound = bound.substitute(_all_rows)
    steps = [step.with_factor(resolve(step.factor)) for step in charge.steps]
    is_amortised = any(step.kind is StepKind.AMORTISED for step in steps)
    if is_amortised and bound == tidy(product(step.factor for step in steps if step.kind is not StepKind.CALL)):
        # Amortising gained nothing, so the explanation need not mention it.
        steps = [step._replace(kind=StepKind.LOOP) if step.kind is StepKind.AMORTISED else step for step in steps]
    return Charge(bound, tuple(steps), _operand(charge), _recorded(charge))


def _all_rows(row: Size) -> Bound | None:
    """The iterators that a walk keeps are over the rows of a graph."""
    is_row = row.measure is Measure.SIZE and row.path[-1:] == (ELEMENT,)
    return of(Size(Measure.EDGES, row.root, row.path[:-1])) if is_row else None


def _operand(charge: PendingCharge) -> Operand | None:
    value = charge.operand
    if value is None:
        return None
    is_certain = value.kind is not None and not value.kind_is_guess
    return Operand(value.kind, is_certain, value.name, charge.same_in, charge.changed_in)


def _recorded(charge: PendingCharge) -> Recorded | None:
    once = charge.once
    if once is None or once.holder.path is None or once.holder.born or once.holder.path.root.endswith(")"):
        return None
    return Recorded(once.holder.path, once.name, once.doubt)


def _weigh_guesses(run: Run, charges: list[PendingCharge], constant_sizes: Set[Size]) -> None:
    """Nothing can be resolved after this, since it takes each guess for a constant."""
    summary = run.summary
    run.symbols.forget_guesses()
    resolve, is_guessed = _resolver(run, constant_sizes), summary.time_basis != "derived"
    certain = (
        [without_guesses(resolve(one.bound)) for one in charges]
        if is_guessed
        else [one.bound for one in summary.charges]
    )
    if run.policy.folds_inner_sizes and charges:
        likely.settle(run, certain)
    if summary.time_basis != "estimated":
        return
    summary.certain_time = min(total(certain), summary.time, key=lambda bound: bound.growth)
    summary.certain_space = min(
        without_guesses(space.in_use(run, resolve)), summary.space, key=lambda bound: bound.growth
    )
    if summary.time.growth.degree > _HIGHEST_GUESS and summary.certain_time.growth < summary.time.growth:
        run.give_up(Doubt(Reason.TOO_MANY_GUESSES, cause=summary.doubt))


def _looseness(summary: Summary, charges: list[PendingCharge], resolve: Resolve) -> Doubt | None:
    """A bound is tight if any of the charges that decide it is."""
    leading = [one for one in charges if resolve(one.bound).growth == summary.time.growth]
    doubts = [one.looseness or _multiplied_ceilings(one, resolve) for one in leading]
    return doubts[0] if doubts and all(doubts) else None


def _multiplied_ceilings(charge: PendingCharge, resolve: Resolve) -> Doubt | None:
    """More than two factors for one linked structure, or an inner loop whose length is itself a product."""
    walks_structure = any(step.rule == RecursionRule.STRUCTURAL for step in charge.steps)
    if walks_structure and resolve(charge.bound).growth.degree > 2:
        return Doubt(Reason.MULTIPLIED_CEILINGS)
    if charge.operand is not None and not charge.steps[-1].repeats:
        return None
    repeated = [step for step in charge.steps if step.kind is not StepKind.CALL and resolve(step.factor).sizes]
    is_product = any(resolve(step.factor).growth.degree >= 2 and not step.counts_states for step in repeated[1:])
    return Doubt(Reason.MULTIPLIED_CEILINGS) if is_product else None


def _is_telling(result: Value) -> bool:
    """Whether a caller would learn more of a result by seeing how it comes from the arguments."""
    is_from_call = result.path is not None and result.path.root.endswith("()")
    is_passed_through = result.role is not Role.NEW and not is_from_call
    varies = (result.kind in COLLECTIONS or result.kind in ("number", "truth")) and result.literal is None
    return is_passed_through or varies or result.cls is not None
