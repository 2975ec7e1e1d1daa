"""A buffer that is moved to a multiple of its room when it is full. The copies add up to what was put in it, so each
addition is O(1), as it is for the library's lists."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import Size
from bigolens.bounds.exact import Poly
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import PendingCharge, Tested
from bigolens.cost.domain.values import Cell, Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import conditions
from bigolens.cost.summary import StepKind
from bigolens.facts.syntax import COMPARISONS, last_name

_BUFFERS = ("array", "list")


def amortise(run: Run, tested: Tested) -> None:
    """Drop the charges under a test of a field's room, if it has been given a multiple of that room."""
    charges = run.scope.charges
    if len(charges) <= tested.first_charge:
        return
    fields = [(place, value) for place, value in run.scope.state.items() if isinstance(place, Cell) and place.is_field]
    names = set(map(last_name, ir.walk([tested.test])))
    # The room may be the buffer's own length, or a number that is kept beside it.
    rooms = [value.size if value.kind in _BUFFERS else value.number for cell, value in fields if cell.name in names]
    buffers = [value.size for _, value in fields if value.role is Role.NEW and value.kind in _BUFFERS]
    if all(any(_is_multiple(run, tested, one) for one in amounts) for amounts in (rooms, buffers)):
        # Moving is linear, so anything costlier is other work.
        charges[tested.first_charge :] = [one for one in charges[tested.first_charge :] if one.bound.growth.degree > 1]
    elif _is_regrown_by_helper(run, tested, charges[tested.first_charge :]):
        run.estimate(Doubt(Reason.REGROWN, run.text(tested.test)), space_too=False)
        del charges[tested.first_charge :]


def _is_regrown_by_helper(run: Run, tested: Tested, charges: list[PendingCharge]) -> bool:
    """Whether the work is a call that allocates, multiplies by a constant, and sets what the test compares."""
    is_comparison = isinstance(tested.test, ir.Op) and tested.test.op in COMPARISONS
    if not is_comparison or any(charge.steps[0].kind is not StepKind.CALL for charge in charges):
        return False
    compared = set(map(last_name, ir.walk([tested.test])))
    for helper in {charge.steps[-1].function for charge in charges if charge.steps[-1].rule == "allocate"}:
        overview = run.definitions.overview(helper)
        if compared & (overview.assigned - helper.locals) and any(map(_multiplies, overview.nodes)):
            return True
    return False


def _multiplies(node: ir.Node) -> bool:
    match node:
        case ir.Assign(op="*" | "<<", value=ir.Const()) | ir.Op(op="*" | "<<", args=[_, ir.Const()]):
            return True
    return False


def _is_multiple(run: Run, tested: Tested, amount: Poly | None) -> bool:
    if amount is None:
        return False
    room = _compared(tested.condition) - _given(run)
    return any(one.coefficient(size) > 1 for one in run.symbols.outcomes(amount, run.scope.born) for size in room)


def _compared(condition: Value) -> set[Size]:
    return {size for leaf in conditions.leaves(condition) if leaf.number is not None for size in leaf.number.sizes()}


def _given(run: Run) -> set[Size]:
    """A multiple of what the caller asks for may be far more than the buffer held."""
    arguments = (run.frame.cells[one.name].initial for one in run.frame.function.params if one.name in run.frame.cells)
    return {size for one in arguments if one and one.number is not None for size in one.number.sizes()}
