"""Writing a summary out as a report."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.algebra import Bound
from bigolens.cost.notation import Naming, growth_class, growth_name
from bigolens.cost.state import excerpt
from bigolens.cost.summary import Charge, Step, Summary
from bigolens.positions import Positions
from bigolens.report import Basis, Complexity, FunctionReport, Note

_MOST_CHARGES_EXPLAINED = 3
_MOST_NOTES = 8
_MOST_CALLS_NAMED = 6


def naming_of(summary: Summary) -> Naming:
    function = summary.function
    receiver = "self" if function.module.language == "python" else "this"
    return Naming((summary.time, summary.space), [param.name for param in function.params], receiver)


class Reporter:
    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self._positions = {module: Positions(module.source)}

    def positions(self, module: ir.Module) -> Positions:
        if module not in self._positions:
            self._positions[module] = Positions(module.source)
        return self._positions[module]

    def function_report(self, summary: Summary) -> FunctionReport:
        function, naming = summary.function, naming_of(summary)
        span = self.positions(self.module).span
        leading = summary.leading_charges[:_MOST_CHARGES_EXPLAINED]
        explanation = self.notes(sorted(leading, key=lambda charge: charge.steps[0].node.start), naming)
        assumptions = [f"`{name}` is unknown and counts as O(1)" for name in summary.unknown_calls[:_MOST_CALLS_NAMED]]
        if (more := len(summary.unknown_calls) - _MOST_CALLS_NAMED) > 0:
            assumptions.append(f"{more} more unknown calls count as O(1)")
        space_basis = "unknown" if summary.time_basis == "unknown" else summary.space_basis
        return FunctionReport(
            function.name,
            function.qualified_name,
            span(function.start, function.end),
            span(function.name_start, function.name_end),
            _complexity(summary.time, summary.time_basis, summary.reason, naming),
            _complexity(summary.space, space_basis, summary.reason, naming),
            explanation=explanation,
            assumptions=assumptions + summary.assumptions,
            unknown_calls=len(summary.unknown_calls),
            has_syntax_error=function.has_syntax_error,
        )

    def notes(self, charges: list[Charge], naming: Naming) -> list[Note]:
        steps = {(step.node, step.kind == "operation"): step for charge in charges for step in charge.steps}
        shown = [step for step in steps.values() if step.factor.sizes or step.kind == "call"]
        return [self.note(step, naming) for step in shown[:_MOST_NOTES]]

    def note(self, step: Step, naming: Naming) -> Note:
        module = step.function.module
        text = step.text.replace("{}", excerpt(module, step.subject or step.node))
        if step.kind == "amortised":
            text += f", ×{naming.grouped(step.factor)}; the work inside is shared between its passes"
        elif step.kind == "call":
            text += f", {naming.expression(step.factor)}"
        else:
            text += f", ×{naming.grouped(step.factor)}"
        span = self.positions(module).span(step.node.start, step.node.end)
        return Note(span, text, None if module is self.module else module.path)


def _complexity(bound: Bound, basis: Basis, reason: str | None, naming: Naming) -> Complexity:
    if basis == "unknown":
        return Complexity("O(?)", {}, None, None, basis, reason=reason)
    growth = bound.growth
    return Complexity(
        naming.expression(bound),
        naming.variables(bound),
        growth_name(growth),
        growth_class(growth),
        basis,
        reason=None if basis == "derived" else reason,
    )
