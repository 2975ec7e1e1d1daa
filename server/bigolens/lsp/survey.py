"""The workspace's hotspots: found in another process, whose memory goes when it does, and kept between sessions."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from bigolens import labels, languages, settings
from bigolens.hotspots import corrections, ranking
from bigolens.hotspots.candidates import Candidates, candidates_of
from bigolens.lsp import listing, tasks
from bigolens.lsp.engine import folder_of
from bigolens.lsp.listing import SurveyedFile
from bigolens.lsp.models import Models
from bigolens.lsp.session import Session, background
from bigolens.report import FileReport
from bigolens.sources import is_peripheral

_SECONDS_BETWEEN_UPDATES = 1.0
_PROJECT_FILES = (labels.FILE_NAME, *settings.FILE_NAMES)


class State(StrEnum):
    NONE = "none"
    RUNNING = "running"
    COMPLETE = "complete"
    OUT_OF_DATE = "outOfDate"
    INCOMPLETE = "incomplete"


_SAVED = msgspec.msgpack.Decoder(tuple[State, int, list[Candidates]])


class Survey:
    """A run replaces each file's results as it reaches the file, so one that is cut short loses nothing."""

    def __init__(self, session: Session, models: Models, on_change: Callable[[dict[str, Any]], None]) -> None:
        self._session = session
        self._models = models
        self._on_change = on_change
        self._state = State.NONE
        self._files: dict[str, Candidates] = {}
        self._hidden = 0
        """How many files of tests and examples the last run left out."""
        self._changed: set[str] = set()
        """The paths that have changed since the last run began."""
        self._is_out_of_date = False
        self._one_run = asyncio.Lock()
        self._progress = 0.0
        self._next_update = 0.0
        self._following: set[asyncio.Task[None]] = set()

    async def hotspots(self) -> dict[str, Any]:
        """What is known without analysing anything."""
        await self._restore()
        return self._hotspots()

    async def run(self, functions: listing.Functions, includes_tests: bool, report: tasks.Report) -> bool:
        async with self._one_run:
            await self._restore()
            self._changed, self._is_out_of_date = set(), False
            self._progress, self._state = 0.0, State.RUNNING
            self._announce()
            try:
                await self._survey_folders(functions, includes_tests, report)
                self._files = {path: file for path, file in self._files.items() if path in functions.paths}
                self._state = State.COMPLETE
            finally:
                if self._state is State.RUNNING:
                    self._state = State.INCOMPLETE
                self._announce()
                saved = self._state, self._hidden, list(self._files.values())
                self._models.cache.set(self._key(), msgspec.msgpack.encode(saved))
        return True

    def outdate(self) -> None:
        """For a change that bears on every file, such as another model."""
        if self._state is not State.NONE:
            self._is_out_of_date = True
            self._announce()

    def changed_on_disk(self, paths: list[str]) -> None:
        if self._state is State.NONE or not (changed := set(filter(self._matters, paths))):
            return
        self._changed |= changed
        self._is_out_of_date = True
        task = background(self._follow(changed))
        self._following.add(task)
        task.add_done_callback(self._following.discard)

    async def _follow(self, changed: set[str]) -> None:
        """Open and deleted files are brought up to date at once. The rest waits for the next run."""
        gone = tuple(os.path.join(path, "") for path in changed if not os.path.exists(path))
        self._files = {path: file for path, file in self._files.items() if not os.path.join(path, "").startswith(gone)}
        has_new_labels = any(os.path.basename(path) == labels.FILE_NAME for path in changed)
        for path in self._files.keys() & self._session.documents.keys():
            if (has_new_labels or path in changed) and (view := await self._session.view(path)):
                self._put(SurveyedFile.open(view, self._session.labels.of(view)))
        self._announce()

    def _matters(self, path: str) -> bool:
        """A folder that is moved or deleted is reported without its files."""
        if folder_of(path, self._session.folders) is None:
            return False
        if languages.is_source(path) or os.path.basename(path) in _PROJECT_FILES or os.path.isdir(path):
            return True
        inside = os.path.join(path, "")
        return any(known.startswith(inside) for known in self._files)

    async def _survey_folders(self, functions: listing.Functions, includes_tests: bool, report: tasks.Report) -> None:
        folders, options = self._session.folders, self._models.options
        percent, hidden = -1, 0
        for number, folder in enumerate(folders):
            placed = await asyncio.to_thread(corrections.placed_in, folder, self._session.labels.rows(str(folder)))
            model = str(self._models.folder_for(folder) or "shipped") if options.model_enabled else "none"
            arguments = str(folder), model, options.model_device, "all" if includes_tests else "own"
            async with tasks.child("Analysing the workspace", "bigolens.cli.survey", *arguments) as lines:
                self._hidden = hidden = hidden + (await anext(lines))["hidden"]
                async for line in lines:
                    path = line["path"]
                    if folder_of(path, folders) == folder:
                        file = await self._newer_in_editor(path) or SurveyedFile.saved(
                            path, msgspec.convert(line["report"], FileReport), placed.get(path, {})
                        )
                        functions.add(file)
                        self._put(file)
                    self._progress = (number + line["progress"]) / len(folders)
                    if percent != (percent := int(100 * self._progress)):
                        report(percent / 100, Path(path).name)
                    if time.monotonic() >= self._next_update:
                        self._announce()

    async def _newer_in_editor(self, path: str) -> SurveyedFile | None:
        """Unsaved text wins over the disk, and so does text that was saved after the run began."""
        if (source := self._session.source(path)) is None:
            return None
        with contextlib.suppress(languages.Refusal):
            if path not in self._changed and source.text == languages.read_source(path):
                return None
        view = await self._session.view(path)
        return SurveyedFile.open(view, self._session.labels.of(view)) if view else None

    def _put(self, file: SurveyedFile) -> None:
        if folder := folder_of(file.path, self._session.folders):
            self._files[file.path] = candidates_of(
                file.path, file.report, is_peripheral(file.path, folder), corrections.classes(file.placed)
            )

    def _announce(self) -> None:
        self._on_change(self._hotspots())
        self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    def _hotspots(self) -> dict[str, Any]:
        files = self._files.values()
        rows = ranking.rank(files)
        return {
            "state": State.OUT_OF_DATE if self._state is State.COMPLETE and self._is_out_of_date else self._state,
            "percentage": int(100 * self._progress) if self._state is State.RUNNING else None,
            "summary": ranking.summary(files, rows),
            "hotspots": [listing.hotspot(row) for row in rows],
            "hidden": self._hidden,
            "errors": [listing.error(file) for file in files if file.error],
        }

    async def _restore(self) -> None:
        if self._state is not State.NONE:
            return
        saved = await asyncio.to_thread(self._models.cache.get, self._key())
        if saved and self._state is State.NONE:
            with contextlib.suppress(msgspec.DecodeError):  # Another version wrote it.
                self._state, self._hidden, files = _SAVED.decode(saved)
                self._files, self._is_out_of_date = {file.path: file for file in files}, True

    def _key(self) -> str:
        return f"hotspots:{list(map(str, self._session.folders))!a}"
