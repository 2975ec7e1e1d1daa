"""Work that its own effect keeps from being done again: a lazily filled field, a reader that moves on.

Such a charge names the value whose state records the work. A loop that keeps to that same value does not repeat it.
"""

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Once, PendingCharge, Scope, Tested
from bigolens.cost.domain.values import Cell, Role, Value, named
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import marking
from bigolens.cost.solve.amortisation import Totals
from bigolens.cost.summary import LoopRule, RecursionRule, StepKind
from bigolens.facts.syntax import is_null, last_name


def note_fill(run: Run, tested: Tested) -> None:
    """Where the code under a test ends: mark its charges, if it has filled the variable that the test found blank."""
    charges = run.scope.charges[tested.first_charge :]
    for node, value in _found_blank(tested.test, tested.condition, tested.holds) if charges else ():
        cells = [place for place in reversed(run.scope.state) if type(place) is Cell]
        cell = next((one for one in cells if one.name == last_name(node)), None)
        if cell is None or (fill := run.scope.state[cell]) is value:
            continue
        holder = value.base
        field = next((one for one in cells if one.is_field and run.scope.state[one] is fill), cell)
        if field is not cell and run.frame.this is not None:
            # The variable is a copy of the field, which gets the same value.
            cell, holder = field, run.frame.this
        if _may_fill(fill, cell.is_field):
            doubt = None if _surely_fills(fill) else Doubt(Reason.FILLED_ONCE, cell.name)
            for charge in charges:
                charge.once = Once(holder, cell.name, doubt)


def _found_blank(test: ir.Node, condition: Value, holds: bool) -> list[tuple[ir.Node, Value]]:
    """The variables and fields that are null or false on this side."""
    if isinstance(test, ir.Name | ir.Attr):
        return [] if holds else [(test, condition)]
    if not isinstance(test, ir.Op) or condition.test is None:
        return []
    operands = condition.test.operands
    if test.op == "not":
        return _found_blank(test.args[0], operands[0], not holds)
    if test.op == ("and" if holds else "or") and len(operands) == len(test.args):
        return [found for pair in zip(test.args, operands, strict=True) for found in _found_blank(*pair, holds)]
    if test.op == ("==" if holds else "!=") and is_null(test.args[1]) and last_name(test.args[0]):
        difference = operands[0].test if holds else condition.test
        return [(test.args[0], difference.operands[0])] if difference else []
    return []


def _may_fill(value: Value, is_field: bool) -> bool:
    """The outcome of a search may be false again and again."""
    if value.literal is not None:
        return bool(value.literal.value)
    return value.kind != "truth" and (value.kind is not None or is_field)


def _surely_fills(value: Value) -> bool:
    return value.role is Role.NEW and value.kind is not None


def note_call(run: Run, charges: list[PendingCharge]) -> None:
    """Where a function ends: mark its charges, if it is cached for good or is a reader's."""
    function = run.frame.function
    if charges and function.decorators and not function.params and run.definitions.is_memoised(function):
        for charge in charges:
            charge.once = Once(run.frame.this or named(function.name), "", None)
    note_reading(run, charges)


def note_reading(run: Run, charges: list[PendingCharge]) -> None:
    """Mark the charges of a method that moves its object's position on: all its calls read each item once."""
    function, reader = run.frame.function, run.frame.this
    if not charges or reader is None or not run.definitions.is_reader_method(function):
        return
    for charge in charges:
        if charge.once is None and _is_reading(charge):
            charge.once = Once(reader, "", Doubt(Reason.CONSUMED, function.qualified_name))


def _is_reading(charge: PendingCharge) -> bool:
    """A pass over some other collection is work of its own."""
    repeats = [step for step in charge.steps if step.repeats]
    if repeats:
        return all(isinstance(step.node, ir.Loop) or step.kind is StepKind.RECURSION for step in repeats)
    return charge.operand is None or charge.operand.kind in ("string", "builder", "array", "cursor")


def note_resumed(run: Run, iterator: Value, charges: list[PendingCharge]) -> None:
    """Mark the charges of a loop over an iterator that is kept in a collection: it goes on where it last stopped."""
    kept_in = iterator.container
    if iterator.kind == "iterator" and kept_in is not None and iterator.index is not None and run.in_loop:
        for charge in charges:
            charge.once = charge.once or Once(kept_in.base, "", Doubt(Reason.RESUMED, kept_in.name))


def is_shared(totals: Totals, charge: PendingCharge) -> bool:
    """Whether the passes of a loop share the charge. Where that is only likely, the bound becomes an estimate."""
    run, scope, activity = totals.run, totals.scope, totals.scope.activity
    is_recorded = charge.once is not None and charge.once.holder.born < scope.born
    once = charge.once if is_recorded else _search_from_unmarked(scope, charge)
    if once is None or len(activity.rebinds.get(once.name, ())) > 1:
        return False
    may_be_reset = once.name and once.holder.role is Role.INPUT and activity.calls_unread
    if not once.doubt and not may_be_reset:
        return True
    if totals.passes.is_constant or (run.summary.time_basis == "derived" and _has_proved_total(totals, charge)):
        return False
    run.estimate(once.doubt or Doubt(Reason.FILLED_ONCE, once.name), space_too=False)
    return True


def _has_proved_total(totals: Totals, charge: PendingCharge) -> bool:
    """No general rule knows that an iterator goes on where it stopped."""
    totals.over_loop(charge.bound)
    return totals.saving is not None and not charge.is_resumed


def _search_from_unmarked(scope: Scope, charge: PendingCharge) -> Once | None:
    """A search from each place that is not yet marked, whose finds are then marked: one for each component."""
    activity = scope.activity
    if scope.variable is None or not any(map(_is_search, scope.charges)):
        return None
    for mark in marking.tested_and_written(scope):
        is_own_work = _is_search(charge) or (charge.steps[-1].rule == "extend" and charge.operand is mark)
        is_marked_by_search = mark in activity.extended or any(mark in one.activity.writes for one in scope.children)
        is_start_tested = scope.variable in activity.tested[mark] and not activity.removes_from(mark)
        if is_own_work and is_marked_by_search and is_start_tested:
            return Once(mark, "", Doubt(Reason.DISJOINT_SEARCHES, mark.name))
    return None


def _is_search(charge: PendingCharge) -> bool:
    return any(step.rule in (LoopRule.WORKLIST, LoopRule.GUESS, RecursionRule.MARKED) for step in charge.steps)
