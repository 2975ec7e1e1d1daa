"""The open files of one folder that share a settings file, and their analyses."""

import contextlib
import time
from dataclasses import dataclass, field
from pathlib import Path

from bigolens import ir
from bigolens.cost.summaries import Summaries
from bigolens.lsp.mistakes import OverlookedMistakes
from bigolens.lsp.source import Source
from bigolens.pipeline import Pipeline, Result
from bigolens.report import FileReport
from bigolens.runtime import with_roomy_stack

_MOMENT = 0.003


@dataclass(frozen=True, slots=True)
class Answer:
    source: Source
    result: Result
    allows_model: bool
    flawed: dict[Source, ir.Module]
    """See `Project.flawed`."""


@dataclass(slots=True)
class Project:
    root: Path | None
    pipeline: Pipeline
    overlays: dict[str, Source] = field(default_factory=dict)
    mistakes: dict[str, OverlookedMistakes] = field(default_factory=dict)
    pending: dict[str, list[ir.Function]] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)

    @property
    def store(self) -> Summaries:
        return self.pipeline.analyzer.store

    def overlay(self, source: Source, was_edited: bool = False) -> None:
        if self.overlays.get(source.path) is not source:
            self.overlays[source.path] = source
            mistakes = self.mistakes.setdefault(source.path, OverlookedMistakes(was_edited))
            mistakes.before_edit()
            with _left_to_the_answer():
                mistakes.after_edit(self.pipeline.workspace.update(source.path, source.text, source.language))
            self.outdate(self._affected_by(source))

    def module(self, source: Source) -> ir.Module | None:
        """None if the document is excluded or refused."""
        with _left_to_the_answer():
            if not self.pipeline.settings.excludes(source.path):
                return self.pipeline.workspace.load(source.path)
        return None

    @with_roomy_stack
    def work_on(self, source: Source) -> bool:
        """Summarise functions for a moment. Whether none is left."""
        deadline = time.perf_counter() + _MOMENT
        if source.path not in self.answers and (module := self.module(source)):
            with _left_to_the_answer():
                pending = self.pending.setdefault(source.path, module.functions[::-1])
                while pending:
                    self.store.summary(pending[-1])
                    pending.pop()
                    if time.perf_counter() > deadline:
                        return False
        return True

    def answer(self, source: Source) -> Answer:
        if source.path not in self.answers:
            if self.pipeline.settings.excludes(source.path):
                result = Result(FileReport(source.path, source.language))
            else:
                result = self.pipeline.analyze_text(source.path, source.text, source.language)
            self.answers[source.path] = Answer(source, result, self.pipeline.settings.model, self.flawed(source))
        return self.answers[source.path]

    def flawed(self, source: Source) -> dict[Source, ir.Module]:
        """The open documents with a syntax error, among this one and those that it rests on."""
        found = {}
        for other in self.overlays.values():
            module = self.module(other)
            if module and module.top_level.has_syntax_error and source.path in self._affected_by(other):
                found[other] = module
        return found

    def _affected_by(self, source: Source) -> set[str]:
        return {source.path, *self.pipeline.workspace.dependents(source.path)}

    def outdate(self, paths: set[str]) -> None:
        for path in paths:
            self.answers.pop(path, None)
            self.pending.pop(path, None)


def _left_to_the_answer() -> contextlib.suppress:
    """The pipeline will meet the same refusal or fault, and report it."""
    return contextlib.suppress(Exception)
