"""Handing a scope's charges to the scope around it, each added up over the passes that pay it."""

from __future__ import annotations

from bigolens.bounds.algebra import ONE, Bound, Measure, minimum
from bigolens.bounds.exact import Poly
from bigolens.cost.domain.frames import Exit
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import PendingCharge, Scope
from bigolens.cost.domain.symbols import Meaning, Symbols
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.solve import paid_once, tightness
from bigolens.cost.solve.amortisation import Totals
from bigolens.cost.summary import Argument, Saving, Step, StepKind


def pass_on(totals: Totals, step: Step, collection: Value | None) -> None:
    """Charge for the passes of a loop and for everything done in them."""
    scope = totals.scope
    paid_once.note_reading(totals.run, scope.charges)
    if step.factor.sizes:
        scope.outer.charges.append(PendingCharge(step.factor, (step,), collection))
    for charge in scope.charges:
        gap, charge.only_where_zero = charge.only_where_zero, None
        if gap is not None and _is_zero_once(totals.symbols, scope, gap):
            scope.outer.charges.append(charge)
            continue
        if passes_on_once(totals, charge):
            continue
        charge.bound = totals.over_loop(charge.bound)
        saving = totals.saving
        if step.factor.sizes and not saving:
            charge.looseness = charge.looseness or tightness.doubt_about(totals.run, scope, step.rule, charge)
        removals = _all_removals(scope, charge) if charge.removes_item and len(charge.steps) > 1 else None
        if removals is not None:
            charge.bound = minimum(charge.bound, removals)
            saving = saving or Saving(Argument.DRAINED, charge.operand.name if charge.operand else "")
        repeat(scope, charge, step._replace(kind=StepKind.AMORTISED, saving=saving) if saving else step)


def passes_on_once(totals: Totals, charge: PendingCharge) -> bool:
    """Hand on a charge that the passes share, and say whether it is one."""
    is_shared = paid_once.is_shared(totals, charge)
    if is_shared:
        charge.bound = totals.symbols.widened(charge.bound, totals.scope.born)
        totals.scope.outer.charges.append(charge)
    return is_shared


def _is_zero_once(symbols: Symbols, scope: Scope, amount: Poly) -> bool:
    """`if i == last:` holds in one pass."""
    amount = symbols.exactly(amount)
    moving = [local for local in symbols.within(amount) if local.born >= scope.born]
    return len(moving) == 1 and moving[0].meaning is Meaning.INDEX and bool(amount.coefficient(moving[0].size))


def _all_removals(scope: Scope, charge: PendingCharge) -> Bound | None:
    """A list that is never added to can only lose each item once, however deep in loops that happens."""
    length = scope.carried.get((charge.operand, Measure.SIZE)) if charge.operand is not None else None
    if length is None or length.subject.role is Role.HEAD:
        return None
    is_refilled = any(push.collection.base is length.subject.base for push in scope.activity.pushes)
    return None if is_refilled else length.entry.bound() ** 2


def repeat(scope: Scope, charge: PendingCharge, step: Step) -> None:
    """Hand on a charge whose bound is already the total, with the step that explains it."""
    if charge.bound is ONE:
        return
    charge.steps = (step, *charge.steps)
    operand = charge.operand
    if operand is not None:
        is_rebound = operand.role is Role.HEAD and operand.born <= scope.born
        if operand.born < scope.born or is_rebound:
            charge.same_in |= {scope.node}
        if operand.base in scope.activity.writes or (is_rebound and operand.scope is scope):
            charge.changed_in |= {scope.node}
    scope.outer.charges.append(charge)


def pay_once(run: Run, left_by: Exit, first_charge: int, first_call: int) -> None:
    """What is done on the way out of a loop, from these positions on, is not repeated by it."""
    scope = run.scope
    first_charge = max(first_charge, scope.flow.charges_before_continue)
    outside = run.frame.scope if left_by is Exit.RETURN else scope.parent
    if outside is not None and outside is not scope:
        outside.charges += scope.charges[first_charge:]
        del scope.charges[first_charge:]
        for call in run.frame.self_calls[first_call:]:
            call.loops = [loop for loop in call.loops if not outside.born < loop.born <= scope.born]
