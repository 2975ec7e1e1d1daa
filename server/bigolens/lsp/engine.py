"""The analysis of the open documents, on a thread of its own so that the server keeps listening."""

import asyncio
import contextlib
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from bigolens import settings
from bigolens.analysis import Analyzer
from bigolens.lsp.source import Source
from bigolens.pipeline import Pipeline, Result
from bigolens.report import FileReport
from bigolens.sources import root_of

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Answer:
    source: Source
    result: Result
    allows_model: bool


@dataclass(slots=True)
class _Project:
    """The files of one folder that share a settings file."""

    root: Path | None
    pipeline: Pipeline
    overlays: dict[str, Source] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)

    def outdate(self, paths: set[str]) -> None:
        for path in paths:
            self.answers.pop(path, None)


def folder_of(path: str, folders: list[Path]) -> Path | None:
    """The innermost workspace folder that holds a file."""
    return max(filter(Path(path).is_relative_to, folders), key=lambda folder: len(folder.parts), default=None)


class Engine:
    """A job reads the newest `sources` when it starts, so versions that were typed past are never analysed."""

    def __init__(self, follows_imports: bool, on_problem: Callable[[str], None]) -> None:
        self.sources: dict[str, Source] = {}
        """Replaced by the server, never changed in place."""
        self.changed_on_disk: deque[str] = deque()
        self._follows_imports = follows_imports
        self._on_problem = on_problem
        self._thread = ThreadPoolExecutor(1, "analysis")
        self._folders: list[Path] = []
        self._projects: dict[tuple[Path | None, str], _Project] = {}
        self._homes: dict[str, _Project] = {}

    async def ask(self, path: str, question: Callable[[Answer], T]) -> T | None:
        """Run `question` on the newest analysis, which is safe to read only then. None if the document is closed."""

        def job() -> T | None:
            answer = self._answer(path, self.sources)
            return question(answer) if answer else None

        return await asyncio.wrap_future(self._thread.submit(job))

    def reset(self, folders: list[Path]) -> None:
        """Start afresh, reading the settings files again."""

        def job() -> None:
            self._folders, self._projects, self._homes = folders, {}, {}

        self._thread.submit(job)

    def release(self, path: str) -> None:
        """Let go of a document, and of its project if it was the last."""

        def job() -> None:
            self._homes.pop(path, None)
            self._catch_up(self.sources)

        self._thread.submit(job)

    def _answer(self, path: str, sources: dict[str, Source]) -> Answer | None:
        self._catch_up(sources)
        if (source := sources.get(path)) is None:
            return None
        project = self._homes.get(path) or self._homes.setdefault(path, self._project_for(path))
        pipeline = project.pipeline
        for other in sources.values() if self._follows_imports and project.root else ():
            if other is not source and project.overlays.get(other.path) is not other:
                self._overlay(project, other)
        if (answer := project.answers.get(path)) and answer.source is source:
            return answer
        if pipeline.settings.excludes(path):
            result = Result(FileReport(path, source.language))
        else:
            result = pipeline.analyze_text(path, source.text, source.language)
            if project.overlays.get(path) is not source:
                project.overlays[path] = source
                project.outdate(pipeline.workspace.dependents(path))
        project.answers[path] = answer = Answer(source, result, pipeline.settings.model)
        return answer

    def _overlay(self, project: _Project, source: Source) -> None:
        if project.root and Path(source.path).is_relative_to(project.root):
            project.overlays[source.path] = source
            with contextlib.suppress(Exception):  # the document's own answer meets the same fault, and reports it
                project.pipeline.workspace.update(source.path, source.text, source.language)
            project.outdate(project.pipeline.workspace.dependents(source.path))

    def _catch_up(self, sources: dict[str, Source]) -> None:
        self._homes = {path: project for path, project in self._homes.items() if path in sources}
        in_use = set(map(id, self._homes.values()))
        self._projects = {key: project for key, project in self._projects.items() if id(project) in in_use}
        changed = {self.changed_on_disk.popleft() for _ in range(len(self.changed_on_disk))}
        for project in self._projects.values():
            workspace = project.pipeline.workspace
            for path in project.overlays.keys() - sources.keys():
                del project.overlays[path]
                project.answers.clear()
                workspace.close(path)
            for path in changed:
                project.outdate(workspace.changed_on_disk(path))

    def _project_for(self, path: str) -> _Project:
        root = (folder_of(path, self._folders) or root_of(Path(path).parent)) if os.path.isabs(path) else None
        try:
            found = settings.load(settings.find(root) or Path(path).parent) if root else settings.Settings()
        except settings.SettingsError as error:
            self._on_problem(f"{error}. The default settings are used.")
            found = settings.Settings()
        key = root, repr(found) if found != settings.Settings(root=found.root) else ""
        if key not in self._projects:
            pipeline = Pipeline([root] if root else [], found)
            if not self._follows_imports:
                pipeline.analyzer = Analyzer(None, found.costs)
            self._projects[key] = _Project(root, pipeline)
        return self._projects[key]
