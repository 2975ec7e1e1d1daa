"""Turning a finished run into a summary, in terms of the function's inputs."""

from __future__ import annotations

from collections.abc import Callable, Set

from bigolens.bounds.algebra import ONE, Bound, Measure, Size, of, product, tidy, total, without_guesses
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.domain import shapes
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import PendingCharge
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summaries import sharing, space
from bigolens.cost.summaries.folding import Folding
from bigolens.cost.summaries.visibility import Visibility
from bigolens.cost.summary import Charge, InputPath, LoopFact, Operand, StepKind, Summary
from bigolens.library import COLLECTIONS

Resolve = Callable[[Bound], Bound]
_HIGHEST_GUESS = 4
"""A higher degree that rests on guesses is their product, and says nothing."""


def summary_of(run: Run, result: Value) -> Summary:
    summary, constant_sizes = run.summary, run.policy.constant_sizes(run)
    resolve = _resolver(run, constant_sizes)
    charges = [_resolved(charge, resolve) for charge in run.scope.charges if resolve(charge.bound).sizes]
    summary.charges = run.policy.review_charges(run, charges)
    summary.time = _time_of(summary)
    summary.loops = {node: LoopFact(fact.rule, resolve(fact.trips)) for node, fact in summary.loops.items()}
    used = space.in_use(run, resolve)
    summary.space = summary.time if run.policy.caps_space(used, summary.time) else tidy(used)
    if run.policy.folds_inner_sizes and summary.charges:
        _fold(run)
    summary.growths = space.growths(run, resolve)
    if result.kind is not None or result.cls is not None:
        summary.result = shapes.of_value(run, result, resolve)
    if summary.time_basis == "estimated" and (summary.time.sizes or summary.space.sizes):
        run.symbols.forget_guesses()
        _find_certain_part(run, _resolver(run, constant_sizes))
    summary.weight, summary.reads_input, summary.prints = run.steps, run.io.reads > 0, run.io.prints > 0
    summary.depends_on_caller |= bool(summary.needs_caller or summary.time.sizes or run.io.reads or _is_telling(result))
    return summary


def _fold(run: Run) -> None:
    """Take the products that nothing in the function's own text bears out from its bounds, and name what is left."""
    summary = run.summary
    visibility = Visibility(run.definitions.overview(summary.function), run.io.names_read)
    folding, totals = Folding(visibility), {}

    def lowered_by(rule: Callable[[Charge], Charge]) -> Bound | None:
        before, summary.charges = summary.charges, list(map(rule, summary.charges))
        time = summary.time if summary.charges == before else folding.without_needless_stand_ins(_time_of(summary))
        return None if time == summary.time else time

    if time := lowered_by(folding.charge):
        summary.remainders = list(dict.fromkeys(folding.callees.values()))
        _lower(run, time, tidy(folding.space(summary.space, time)), Doubt(Reason.FOLDED, summary.remainders[0]))
    if time := lowered_by(sharing.with_guesses_shared):
        _lower(run, time, summary.space, Doubt(Reason.SHARED_GUESSES, summary.function.name))
    wholes = sorted({whole for charge in summary.charges for whole in sharing.wholes_in(charge.bound)})
    if time := lowered_by(sharing.with_parts_added_up):
        _lower(run, time, summary.space, Doubt(Reason.PARTS_ADD_UP, visibility.spelled(wholes[0])))
        totals = {whole: f"total size of {visibility.spelled(whole)}" for whole in wholes}
    summary.labels = totals | visibility.labels(summary.time.sizes | summary.space.sizes, summary.charges)


def _time_of(summary: Summary) -> Bound:
    return tidy(total(charge.bound for charge in summary.charges))


def _lower(run: Run, time: Bound, used: Bound, doubt: Doubt) -> None:
    """Put likelier bounds in place of the proved ones."""
    summary = run.summary
    used = time if run.policy.caps_space(used, time) else used
    run.estimate(doubt, space_too=used != summary.space)
    summary.time, summary.space = time, used


def _resolver(run: Run, constant_sizes: Set[Size]) -> Resolve:
    known: dict[Bound, Bound] = {ONE: ONE}

    def spell_out(size: Size) -> Bound | None:
        """All the items in the rows of an input are a graph's edges, or else rows × columns."""
        if size.measure != Measure.CELLS:
            return ONE if size in constant_sizes else None
        if InputPath(size.root, size.path) in run.heap.graphs:
            return of(size._replace(measure=Measure.EDGES))
        return of(size._replace(measure=Measure.SIZE)) * of(Size(Measure.SIZE, size.root, (*size.path, ELEMENT)))

    def resolve(bound: Bound) -> Bound:
        if bound not in known:
            known[bound] = tidy(run.symbols.resolve(bound).substitute(spell_out))
        return known[bound]

    return resolve


def _resolved(charge: PendingCharge, resolve: Resolve) -> Charge:
    bound = resolve(charge.bound)
    steps = [step.with_factor(resolve(step.factor)) for step in charge.steps]
    is_amortised = any(step.kind is StepKind.AMORTISED for step in steps)
    if is_amortised and bound == tidy(product(step.factor for step in steps if step.kind is not StepKind.CALL)):
        # Amortising gained nothing, so the explanation need not mention it.
        steps = [step._replace(kind=StepKind.LOOP) if step.kind is StepKind.AMORTISED else step for step in steps]
    value = charge.operand
    if value is None:
        return Charge(bound, tuple(steps))
    is_certain = value.kind is not None and not value.kind_is_guess
    return Charge(bound, tuple(steps), Operand(value.kind, is_certain, value.name, charge.same_in, charge.changed_in))


def _find_certain_part(run: Run, resolve: Resolve) -> None:
    """`resolve` takes each guess for a constant."""
    summary = run.summary
    certain = without_guesses(total(resolve(charge.bound) for charge in run.scope.charges))
    summary.certain_time = min(certain, summary.time, key=lambda bound: bound.growth)
    summary.certain_space = without_guesses(space.in_use(run, resolve))
    if summary.time.growth.degree > _HIGHEST_GUESS and summary.certain_time.growth < summary.time.growth:
        run.give_up(Doubt(Reason.TOO_MANY_GUESSES, cause=summary.doubt))


def _is_telling(result: Value) -> bool:
    """Whether a caller would learn more of a result by seeing how it comes from the arguments."""
    is_from_call = result.path is not None and result.path.root.endswith("()")
    is_passed_through = result.role is not Role.NEW and not is_from_call
    varies = (result.kind in COLLECTIONS or result.kind in ("number", "truth")) and result.literal is None
    return is_passed_through or varies or result.cls is not None
