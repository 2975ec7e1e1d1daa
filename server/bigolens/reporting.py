"""Writing a summary out as a report."""

from bigolens import ir
from bigolens.bounds.algebra import Bound, Size, of
from bigolens.bounds.notation import Naming, growth_class, growth_name
from bigolens.cost.reasons import Doubt
from bigolens.cost.summary import Charge, Step, StepKind, Summary
from bigolens.facts.syntax import excerpt, last_name
from bigolens.hotspots.origins import origin_of
from bigolens.languages.registry import LANGUAGES
from bigolens.library import OPERATIONS, library_for
from bigolens.positions import Positions
from bigolens.report import Basis, Complexity, FunctionReport, Note

_MOST_CHARGES_EXPLAINED = 3
_MOST_NOTES = 8
_MOST_CALLS_NAMED = 6


def naming_of(summary: Summary) -> Naming:
    function = summary.function
    receiver = LANGUAGES[function.module.language].receiver
    return Naming((summary.time, summary.space), [param.name for param in function.params], receiver, summary.labels)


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
        sizes = summary.time.sizes | summary.space.sizes
        explanation = self.notes(sorted(leading, key=lambda charge: charge.steps[0].node.start), naming, sizes)
        assumptions = []
        if calls := summary.unknown_calls:
            verbs = "is unknown and counts" if len(calls) == 1 else "are unknown and count"
            assumptions.append(f"{_listed(calls)} {verbs} as O(1)")
        if summary.remainders:
            assumptions.append(f"plus the inner work of {_listed(summary.remainders)}")
        space_basis = "unknown" if summary.time_basis == "unknown" else summary.space_basis
        reason = doubt_text(summary.doubt, function) if summary.doubt else None
        time = _complexity(summary.time, summary.time_basis, reason, naming)
        origin = origin_of(
            summary, time, self.positions(self.module), lambda charge: self.notes([charge], naming, summary.time.sizes)
        )
        return FunctionReport(
            function.name,
            function.qualified_name,
            span(function.start, function.end),
            span(function.name_start, function.name_end),
            time,
            _complexity(summary.space, space_basis, reason, naming),
            explanation=explanation,
            assumptions=assumptions + summary.assumptions,
            unknown_calls=len(summary.unknown_calls),
            origin=origin,
            has_syntax_error=function.has_syntax_error,
        )

    def notes(self, charges: list[Charge], naming: Naming, defined: frozenset[Size]) -> list[Note]:
        notes: dict[tuple[ir.Node, bool], Note] = {}
        for charge in charges:
            is_shared = any(step.kind is StepKind.AMORTISED for step in charge.steps[:-1])
            calls = [step for step in charge.steps if step.kind is StepKind.CALL]
            # Of a chain of calls, the first says where it starts and the last where the cost is.
            for step in (one for one in charge.steps if one not in calls[1:-1]):
                if is_shared and step is charge.steps[-1]:
                    note = self._note(step, f"{naming.expression(charge.bound)} over all passes")
                elif step.factor.sizes:
                    note = self.note(step, naming)
                    others = naming.variables(*(of(size) for size in step.factor.sizes - defined))
                    note.text += "".join(f", {letter} = `{meaning}`" for letter, meaning in others.items())
                else:
                    continue
                notes.setdefault((step.node, step.kind is StepKind.OPERATION), note)
        return list(notes.values())[:_MOST_NOTES]

    def note(self, step: Step, naming: Naming) -> Note:
        return self._note(
            step, naming.expression(step.factor) if step.kind is StepKind.CALL else f"×{naming.grouped(step.factor)}"
        )

    def _note(self, step: Step, cost: str) -> Note:
        return self.note_at(step.function.module, step.node, f"{step_text(step)}, {cost}")

    def note_at(self, module: ir.Module, node: ir.Node, text: str) -> Note:
        span = self.positions(module).span(node.start, node.end)
        return Note(span, text, None if module is self.module else module.path)


def step_text(step: Step) -> str:
    """An operation whose text starts with a verb gets its name as the subject: "`in` scans `paid`"."""
    node = step.node
    module = step.function.module
    text = step.text.replace("{}", excerpt(module, _collection_of(module, step.subject) or step.subject or node))
    actor = node.op if isinstance(node, ir.Op) else last_name(node.callee) if isinstance(node, ir.Call) else None
    return f"`{actor}` {text}" if actor and lacks_subject(step, text) else text


def doubt_text(doubt: Doubt, function: ir.Function) -> str:
    return doubt.message.replace(ir.THIS, LANGUAGES[function.module.language].receiver)


def lacks_subject(step: Step, text: str) -> bool:
    return step.kind is StepKind.OPERATION and text.partition(" ")[0].endswith("s") and not text.startswith("`")


def _collection_of(module: ir.Module, iterator: ir.Node | None) -> ir.Node | None:
    """`b` for a range that starts at `b.begin()`, `begin(b)` or `b.begin() + 1`."""
    match iterator:
        case ir.Op(op="+" | "-", args=[start, _]):
            return _collection_of(module, start)
        case ir.Call(callee=ir.Attr(owner=collection), args=[]) | ir.Call(args=[collection]):
            operation = library_for(module.language).method(last_name(iterator.callee) or "", None, 0)
            return collection if operation is OPERATIONS["begin"] else None
    return None


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_CALLS_NAMED
    return ", ".join(f"`{name}`" for name in names[:_MOST_CALLS_NAMED]) + (f" and {more} more" if more > 0 else "")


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
