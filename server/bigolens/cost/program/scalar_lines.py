"""Lines of input that hold a few scalars, so that their length is a constant."""

from __future__ import annotations

from bigolens.bounds.algebra import Measure, Size, total
from bigolens.bounds.exact import symbol
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summary import Charge


def unpacked_lengths(run: Run, unpacked: list[Value]) -> set[Size]:
    """The lengths of the lines that are unpacked into a fixed number of names."""
    pending, lengths = list(dict.fromkeys(unpacked)), set()
    for value in pending:
        if value.role in (Role.VIEW, Role.ANY):
            pending += [member for member in value.members if member not in pending]
        elif value.kind in ("list", "tuple", "iterator"):
            size = run.symbols.at_most(measures.first_size(run, value), 0)
            lengths |= {one for one in size.sizes() if one.root in run.io.names_read and size == symbol(one)}
    return {one for one in lengths if one.measure == Measure.SIZE and not one.path}


def without_first_line(run: Run, charges: list[Charge], picked_apart: list[Value]) -> list[Charge]:
    """With no count before it and no loop over it, a line that is picked apart is likely a few scalars."""
    length = Size(Measure.SIZE, run.io.names_read[0]) if run.io.names_read else None
    on_line = [charge for charge in charges if length in charge.bound.sizes]
    if not on_line or any(step.repeats for charge in on_line for step in charge.steps):
        return charges
    if not any(length in run.symbols.resolve(measures.peak(run, value)).sizes for value in picked_apart):
        return charges
    rest = [charge for charge in charges if charge not in on_line]
    if total(charge.bound for charge in rest).growth >= total(charge.bound for charge in on_line).growth:
        return charges
    run.estimate(Doubt(Reason.SCALAR_FIRST_LINE))
    return rest
