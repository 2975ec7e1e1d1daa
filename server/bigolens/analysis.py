"""The pipeline from a lowered module to its report. It does no I/O."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bigolens import ir, runtime, wording
from bigolens.bounds.algebra import Bound
from bigolens.cost.summaries import Summaries
from bigolens.cost.summaries.initialisers import with_initialisers
from bigolens.cost.summaries.whole_file import summarise_program
from bigolens.cost.summary import Step, StepKind, Summary
from bigolens.edits import Edit
from bigolens.kept_reports import KeptReports
from bigolens.linking import Linker
from bigolens.positions import Positions
from bigolens.report import ClassReport, FileReport, FunctionReport, Note
from bigolens.reporting import Reporter, naming_of


@dataclass(slots=True)
class Analysis:
    module: ir.Module
    positions: Positions
    report: FileReport
    summaries: dict[ir.Function, Summary]
    """One for each of `module.functions`, in the order of `report.functions`."""
    program: Summary
    store: Summaries

    def notes_at(self, line: int, column: int) -> list[Note]:
        """What the call, loop or library operation at a position costs."""
        offset = self.positions.offset(line, column)
        function = self._function_at(offset)
        summary = self.summaries.get(function) or self.store.summary(function)
        reporter, naming = Reporter(self.module), naming_of(summary)
        own = [(step, charge) for charge in summary.charges for step in charge.steps if step.function is function]
        under = [(step, charge) for step, charge in own if _points_at(step, offset)]
        if not under:
            return self._callee_notes(summary, offset)
        step, charge = min(under, key=lambda pair: (pair[0].node.end - pair[0].node.start, _falling(pair[1].bound)))
        note = reporter.note(step, naming)
        notes = [*(self._callee_notes(summary, offset) if step.kind is StepKind.CALL else ()), note]
        if charge.bound != step.factor and not step.repeats:
            notes.append(replace(note, text=f"{naming.expression(charge.bound)} in all, with the loops around it"))
        variables = naming.variables(step.factor, charge.bound)
        return [*notes, replace(note, text=", ".join(f"{name} = `{meaning}`" for name, meaning in variables.items()))]

    def _callee_notes(self, summary: Summary, offset: int) -> list[Note]:
        own = set(self.store.overview(summary.function).nodes)
        for node, callee in summary.callees.items():
            if node in own and isinstance(node, ir.Call) and _names_callee(node, offset) and callee.name:
                report = Reporter(callee.module).function_report(self.store.summary(callee))
                time, space = wording.bound(report.time), wording.bound(report.space)
                meanings = "".join(f", {name} = `{meaning}`" for name, meaning in report.time.variables.items())
                text = f"`{callee.qualified_name}` takes {time} time and {space} space{meanings}"
                return [Note(report.name_span, text, None if callee.module is self.module else callee.module.path)]
        return []

    def _function_at(self, offset: int) -> ir.Function:
        holders = [one for one in self.module.functions if one.start <= offset < one.end]
        return max(holders, key=lambda function: function.start, default=self.module.top_level)


def _falling(bound: Bound) -> tuple[float, ...]:
    return tuple(-part for part in bound.growth)


def _names_callee(call: ir.Call, offset: int) -> bool:
    callee = call.callee
    return (callee.owner.end if isinstance(callee, ir.Attr) else callee.start) <= offset <= callee.end


def _points_at(step: Step, offset: int) -> bool:
    """A loop is pointed at by its head, a call by its name."""
    node = step.node
    if isinstance(node, ir.Loop | ir.ForEach):
        return node.start <= offset <= (step.subject or ir.Node(node.start, node.start + 5)).end
    return _names_callee(node, offset) if isinstance(node, ir.Call) else node.start <= offset < node.end


class Analyzer:
    """Keeps summaries between calls, so one instance serves many edits. Not thread-safe."""

    def __init__(self, linker: Linker | None = None, declared_costs: Mapping[str, str] | None = None) -> None:
        """`declared_costs` maps a user's library call to its time: `{"geo.nearest": "log n"}`."""
        self.store = Summaries(linker or Linker(), declared_costs or {})
        self._reports: dict[ir.Module, KeptReports] = {}
        """For the modules that are being edited."""
        runtime.prepare()

    def analyze(self, module: ir.Module) -> Analysis:
        summaries = {function: self.store.summary(function) for function in module.functions}
        program = with_initialisers(self.store, module, summarise_program(self.store, module, summaries))
        reporter = Reporter(module)
        positions = reporter.positions(module)
        report = FileReport(
            module.path,
            module.dialect or module.language,
            program=reporter.function_report(program),
            functions=self._function_reports(reporter),
            classes=[ClassReport(cls.qualified_name, positions.span(cls.start, cls.end)) for cls in module.classes],
        )
        return Analysis(module, positions, report, summaries, program, self.store)

    def _function_reports(self, reporter: Reporter) -> list[FunctionReport]:
        module = reporter.module
        summaries = map(self.store.summary, module.functions)
        if (kept := self._reports.get(module)) is None:
            return [reporter.function_report(summary) for summary in summaries]
        kept.keep_only(module.functions)
        return [kept.of(summary, reporter) for summary in summaries]

    def forget(self, changed: Edit | ir.Module) -> None:
        """Drop the summaries of `changed` and of everything that used them."""
        self.store.forget(changed)
        if isinstance(changed, Edit):
            self._reports.setdefault(changed.module, KeptReports())
        else:
            self._reports.pop(changed, None)
