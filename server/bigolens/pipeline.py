"""The one place that composes analysis, algorithms, findings, contracts and ignores."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bigolens import algorithms, findings, ir, languages
from bigolens.analysis import Analysis, Analyzer
from bigolens.contracts.comments import Comments
from bigolens.contracts.directives import read_directives
from bigolens.contracts.documented import check_statements
from bigolens.contracts.rules import WORSE
from bigolens.contracts.verdicts import Demand, judge
from bigolens.facts.definitions import Used
from bigolens.report import FileReport
from bigolens.runtime import with_roomy_stack
from bigolens.settings import Settings
from bigolens.workspace.disk import Disk
from bigolens.workspace.linker import Workspace

if TYPE_CHECKING:
    from bigolens.inference.messages import Prediction, Unit

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class Result:
    report: FileReport
    """Complete without the model: show it at once."""
    analysis: Analysis | None = None
    """None where the report has an `error`. Its own report lacks the verdicts."""
    demands: list[Demand] = field(default_factory=list)
    uses: set[Used] = field(default_factory=set)
    """What the stages asked the store for."""

    def with_model(self, units: list[Unit], predictions: list[Prediction]) -> FileReport:
        """A new report with the model's results joined and the constraints judged again."""
        from bigolens.inference.join import join

        return judge(join(self.analysis.report, units, predictions), self.demands) if self.analysis else self.report


class Pipeline:
    """Serves many files and edits, and never raises for one. Not thread-safe."""

    def __init__(self, roots: list[Path], settings: Settings, disk: Disk | None = None) -> None:
        self.settings = settings
        self.workspace = Workspace(roots, lambda changed: self.analyzer.forget(changed), disk)
        self.analyzer: Analyzer = Analyzer(self.workspace, settings.costs)

    def analyze_file(self, path: str) -> Result:
        """The file as the workspace has it: its unsaved text, or else the disk's."""
        return self._run(
            path, languages.language_of(path), lambda: self.workspace.load(path), languages.is_notebook(path)
        )

    def analyze_text(self, path: str, text: str, language: str) -> Result:
        """Make `text` the file's unsaved text, and analyse it."""
        return self._run(path, language, lambda: self.workspace.update(path, text, language))

    @with_roomy_stack
    def _run(self, path: str, language: str | None, lower: Callable[[], ir.Module], has_cells: bool = False) -> Result:
        failed = FileReport(path, language)
        with guarded(failed, "the analysis"):
            try:
                module = lower()
                with self.analyzer.store.noting_uses() as uses:
                    analysis = self._analysis(module)
                    if has_cells:  # The editor sends a notebook's code as text, and knows its cells itself.
                        analysis.report.cells = languages.notebook_at(path).cells
                    return replace(self._completed(analysis), uses=uses)
            except languages.Refusal as refusal:
                failed.error = str(refusal)
        failed.error = failed.error or failed.internal_errors[0]
        return Result(failed)

    def _analysis(self, module: ir.Module) -> Analysis:
        analysis = self.analyzer.analyze(module)
        with guarded(analysis.report, "algorithm detection"):
            algorithms.detect(analysis)
        return analysis

    def _fresh_costs(self, module: ir.Module) -> FileReport:
        return Analyzer(self.workspace, self.settings.costs).analyze(module).report

    def _completed(self, analysis: Analysis) -> Result:
        report, comments = analysis.report, Comments(analysis.module)
        assert report.program is not None
        with guarded(report, "the search for avoidable cost"):
            findings.attach(analysis, self.workspace.is_test(analysis.module))
        with guarded(report, "the check of stated bounds"):
            check_statements(analysis, comments)
        directives = read_directives(analysis, comments, self.settings)
        for owner, problem in directives.problems:
            (report.program if owner is None else report.functions[owner]).findings.append(problem)
        if report.cells:
            _drop_fixes(report)  # Their places are in the code, not in the file's JSON.
        for function in report.program_and_functions:
            function.findings = [each for each in function.findings if not directives.ignores(each.rule, each.span)]
            function.may_get_worse = directives.ignores(WORSE, function.name_span)
        constraints = directives.constraints + [(None, each) for each in self.settings.constraints_for(report.path)]
        if not constraints:
            return Result(report, analysis, [])
        from bigolens.contracts.demands import demands_of  # Most sessions grade nothing, and start sooner.

        demands = demands_of(analysis, constraints, self._analysis, self._fresh_costs)
        return Result(judge(report, demands), analysis, demands)


def _drop_fixes(report: FileReport) -> None:
    for function in report.program_and_functions:
        for finding in function.findings:
            finding.fixes = []


@contextmanager
def guarded(report: FileReport, stage: str) -> Iterator[None]:
    """A fault of ours is logged and recorded, and costs only its own stage."""
    try:
        yield
    except Exception as error:
        _log.exception("Internal error in %s of %s", stage, report.path)
        report.internal_errors.append(f"internal error in {stage}: {error!r}")
