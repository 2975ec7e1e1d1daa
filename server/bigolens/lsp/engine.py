"""The analysis of the open documents, on a thread of its own so that the server keeps listening."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from lsprotocol.types import Position

from bigolens import settings
from bigolens.analysis import Analyzer
from bigolens.lsp.entries import Entry, View
from bigolens.lsp.glance import glance
from bigolens.lsp.half_typed import HalfTyped
from bigolens.lsp.priority import Interrupted, Priority
from bigolens.lsp.project import Answer, Project
from bigolens.lsp.source import Source
from bigolens.pipeline import Pipeline, guarded
from bigolens.report import FileReport, Note
from bigolens.sources import root_of

T = TypeVar("T")


def folder_of(path: str, folders: list[Path]) -> Path | None:
    """The innermost workspace folder that holds a file."""
    return max(filter(Path(path).is_relative_to, folders), key=lambda folder: len(folder.parts), default=None)


class Engine:
    """A job reads the newest `sources` when it starts, so versions that were typed past are never analysed."""

    def __init__(self, follows_imports: bool, priority: Priority, on_problem: Callable[[str], None]) -> None:
        self.sources: dict[str, Source] = {}
        """Replaced by the server, never changed in place."""
        self.edited: set[str] = set()
        """The documents that were edited while only the other engine followed them."""
        self.changed_on_disk: deque[str] = deque()
        self._follows_imports = follows_imports
        self._priority = priority
        self._on_problem = on_problem
        self._on_pause: Callable[[], None] = lambda: None
        """What the job under way does between its steps."""
        self._thread = ThreadPoolExecutor(1, "analysis")
        self._folders: list[Path] = []
        self._projects: dict[tuple[Path | None, str], Project] = {}
        self._homes: dict[str, Project] = {}

    async def ask(self, path: str, question: Callable[[Answer], T]) -> T | None:
        """Run `question` on the newest analysis, which is safe to read only then. None if the document is closed.

        Functions are analysed a few at a time, so that requests take turns. A hover or an edit cuts in at once.
        """

        def job() -> tuple[bool, T | None]:
            sources = self.sources

            def step_aside() -> None:
                self._priority.step_aside(self)
                if self.sources is not sources:
                    raise Interrupted

            self._on_pause = step_aside
            try:
                step_aside()
                if (found := self._open(path)) is None:
                    return True, None
                project, source = found
                return (True, question(project.answer(source))) if project.work_on(source) else (False, None)
            except Interrupted:
                return False, None

        while not (reply := await asyncio.wrap_future(self._thread.submit(job)))[0]:
            pass
        return reply[1]

    async def glance(
        self, path: str, uri: str, position: Position, last_views: Mapping[str, View]
    ) -> tuple[Source, Entry | list[Note]] | None:
        is_over = False

        def stop_if_cancelled() -> None:
            if is_over:
                raise Interrupted

        def job() -> tuple[Source, Entry | list[Note]] | None:
            self._on_pause = stop_if_cancelled
            if (found := self._open(path)) and found[1].has(uri) and (module := found[0].module(found[1])):
                project, source = found
                with guarded(FileReport(path, source.language), "a hover"):
                    half_typed = HalfTyped.among(project.flawed(source), last_views)
                    point = source.point(uri, position)
                    return source, glance(project.store, module, last_views.get(path), half_typed, *point)
            return None

        try:
            with self._priority.hover(self):
                return await asyncio.wrap_future(self._thread.submit(job))
        finally:
            is_over = True

    async def consulted(self, paths: list[str]) -> set[str]:
        """The files, present or not, that these documents' results rest on."""

        def job() -> set[str]:
            homes = (self._homes[path].pipeline.workspace.dependencies(path) for path in paths if path in self._homes)
            questions = (question.split("\0") for records in homes for record in records for question in record.answers)
            return {question[1] for question in questions if question[0] in ("text", "file")}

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

    def then(self, job: Callable[[], None]) -> None:
        """Run something once the jobs so far are done."""
        self._thread.submit(job)

    def _open(self, path: str) -> tuple[Project, Source] | None:
        """A document's project, with all that has happened since the last job."""
        self._catch_up(sources := self.sources)
        if path not in sources:
            return None
        project = self._homes.get(path) or self._homes.setdefault(path, self._project_for(path))
        for other in sources.values() if self._follows_imports else ():
            if project.root and other.path.startswith(os.path.join(project.root, "")):
                project.overlay(other, other.path in self.edited)
        project.overlay(sources[path], path in self.edited)
        return project, sources[path]

    def _catch_up(self, sources: dict[str, Source]) -> None:
        self._homes = {path: project for path, project in self._homes.items() if path in sources}
        in_use = set(map(id, self._homes.values()))
        self._projects = {key: project for key, project in self._projects.items() if id(project) in in_use}
        changed = {self.changed_on_disk.popleft() for _ in range(len(self.changed_on_disk))}
        for project in self._projects.values():
            workspace = project.pipeline.workspace
            for path in project.overlays.keys() - sources.keys():
                project.outdate(set(project.overlays))
                del project.overlays[path], project.mistakes[path]
                workspace.close(path)
            for path in changed:
                project.outdate(workspace.changed_on_disk(path))

    def _project_for(self, path: str) -> Project:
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
            pipeline.analyzer.store.pause = lambda: self._on_pause()
            self._projects[key] = Project(root, pipeline)
        return self._projects[key]
