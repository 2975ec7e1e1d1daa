"""The one place that composes analysis, algorithms, findings, contracts and ignores."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from bigolens import ir, languages
from bigolens.analysis import Analysis, Analyzer
from bigolens.report import FileReport
from bigolens.settings import Settings
from bigolens.workspace import Workspace

if TYPE_CHECKING:
    from bigolens.inference.units import Prediction, Unit

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class Result:
    report: FileReport
    """Complete without the model: show it at once."""
    analysis: Analysis | None = None
    """None where the report has an `error`."""

    def with_model(self, units: list[Unit], predictions: list[Prediction]) -> FileReport:
        """A new report with the model's results joined and the constraints judged again."""
        from bigolens.inference.join import join

        return join(self.report, units, predictions)


class Pipeline:
    """Serves many files and edits, and never raises for one. Not thread-safe."""

    def __init__(self, roots: list[Path], settings: Settings) -> None:
        self.settings = settings
        self.workspace = Workspace(roots, lambda changed: self.analyzer.forget(changed))
        self.analyzer: Analyzer = Analyzer(self.workspace, settings.costs)

    def analyze_file(self, path: str) -> Result:
        """The file as the workspace has it: its unsaved text, or else the disk's."""
        return self._run(path, languages.language_of(path), lambda: self.workspace.load(path))

    def analyze_text(self, path: str, text: str, language: str) -> Result:
        """Make `text` the file's unsaved text, and analyse it."""
        return self._run(path, language, lambda: self.workspace.update(path, text, language))

    def _run(self, path: str, language: str | None, lower: Callable[[], ir.Module]) -> Result:
        try:
            analysis = self.analyzer.analyze(lower())
        except languages.Refusal as refusal:
            return Result(FileReport(path, language, str(refusal)))
        except Exception as error:
            _log.exception("Internal error in %s", path)
            return Result(FileReport(path, language, f"internal error: {error!r}"))
        for name, entry in (("bigolens.algorithms", "detect"), ("bigolens.findings", "attach")):
            if find_spec(name) and (stage := getattr(import_module(name), entry, None)):
                stage(analysis)
        return Result(analysis.report, analysis)
