"""The open documents: their newest views on request, and the background work that completes them."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol.types import Position

from bigolens.lsp import entries
from bigolens.lsp.engine import Engine, folder_of
from bigolens.lsp.entries import Entry, Key, View
from bigolens.lsp.garbage import Collector
from bigolens.lsp.half_typed import HalfTyped
from bigolens.lsp.labelled import LabelStore
from bigolens.lsp.models import Models
from bigolens.lsp.priority import Priority
from bigolens.lsp.project import Answer
from bigolens.lsp.source import Source
from bigolens.report import Note

T = TypeVar("T")
_TYPING_PAUSE = 0.15
_MODEL_PAUSE = 0.3
_HOVER_PATIENCE = 1.0
"""While other files take longer than this, a hover is answered from its own file alone."""
_SHORT_TEXT = 4_000
"""Up to this many characters, analysing the whole document is as good as instant."""
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Document:
    path: str
    view: View | None = None
    answer: Answer | None = None
    epoch: int = -1
    """The session's epoch at which `view` was last known to be right."""
    is_linked: bool = False
    """Until its imports have been followed once, a document is answered from its own text alone."""
    prediction: asyncio.Task[None] | None = None
    revealed: set[Key] = field(default_factory=set)


class Session:
    def __init__(self, models: Models, on_problem: Callable[[str], None], on_view: Callable[[View, bool], None]):
        """`on_view` is also told whether the client should ask again for what it shows."""
        self.folders: list[Path] = []
        self.documents: dict[str, Document] = {}
        """By path, the most recently touched last."""
        self.labels = LabelStore(on_problem)
        self.client_shows_lenses = False
        """Whether it has asked for any. Neovim declares that it can, but asks only if its user has set that up."""
        self._models = models
        self._on_view = on_view
        priority = Priority()
        self._alone = Engine(False, priority, on_problem)
        self._linked = Engine(True, priority, on_problem)
        self._linking: asyncio.Task[None] | None = None
        self._settling: asyncio.Task[None] | None = None
        self._epoch = 0
        self._collector = Collector(self._linked.then)

    def source(self, path: str) -> Source | None:
        return self._linked.sources.get(path)

    def put(self, source: Source) -> None:
        known = self.documents.pop(source.path, None)
        if known and not known.is_linked:
            self._linked.edited.add(source.path)
        self.documents[source.path] = known or Document(source.path, is_linked=self._has_stale_results())
        self._alone.sources = self._linked.sources = self._linked.sources | {source.path: source}
        self._changed(_TYPING_PAUSE if known else 0)

    def close(self, path: str) -> None:
        if document := self.documents.pop(path, None):
            _cancel(document.prediction)
            others = {other: source for other, source in self._linked.sources.items() if other != path}
            self._alone.sources = self._linked.sources = others
            self._alone.release(path)
            self._linked.release(path)
            self._linked.edited.discard(path)
            self._collector.after_closing()
            self._changed(_TYPING_PAUSE)

    def changed_on_disk(self, paths: list[str]) -> None:
        if paths and self.documents:
            self._linked.changed_on_disk.extend(paths)
            self._changed(_TYPING_PAUSE)

    async def consulted(self, paths: list[str]) -> set[str]:
        return await self._linked.consulted(paths) - self.documents.keys()

    def reset(self, folders: list[Path]) -> None:
        self.folders = self.labels.folders = folders
        self.labels.labels_changed()
        self._alone.reset(folders)
        self._linked.reset(folders)
        self._changed(0)

    def model_changed(self) -> None:
        for document in self.documents.values():
            _cancel(document.prediction)
            document.prediction = None
        self._changed(0)

    def labels_changed(self) -> None:
        self.labels.labels_changed()
        self.show_again()

    def show_again(self) -> None:
        for document in self.documents.values():
            if document.view:
                self._on_view(document.view, True)

    def revealed(self, view: View) -> set[Key]:
        """The functions whose on-demand lens has been clicked."""
        document = self.documents.get(view.source.path)
        return document.revealed if document else set()

    async def view(self, path: str) -> View | None:
        """The view of the newest text."""
        document = self.documents.get(path)
        if document and document.epoch == self._epoch:
            return document.view
        reply = await self.ask(path, lambda answer: None)
        return reply[0] if reply else None

    async def ask(self, path: str, question: Callable[[Answer], T]) -> tuple[View, T] | None:
        """The view of the newest text, and what `question` makes of its analysis."""
        if (document := self.documents.get(path)) is None:
            return None
        epoch, engine, last_views = self._epoch, self._engine(document), self._views()

        def job(answer: Answer) -> tuple[Answer, dict[Key, str], T]:
            return (
                answer,
                {} if answer is document.answer else _half_typed_helpers(answer, last_views),
                question(answer),
            )

        if (reply := await engine.ask(path, job)) is None:
            return None
        if engine is not self._engine(document):
            return await self.ask(path, question)
        document.epoch = epoch
        answer, helpers, result = reply
        return self._adopt(document, answer, helpers), result

    async def until_linked(self, path: str) -> None:
        """Wait until the document's imports have been followed."""
        while (document := self.documents.get(path)) and not document.is_linked:
            if self._linking is None or self._linking.done():
                self._linking = background(self._link(document))
            await asyncio.shield(self._linking)

    async def at(self, path: str, uri: str, position: Position) -> tuple[Source, Entry | list[Note]] | None:
        """The function whose name is at a position, or else what the code there costs."""
        if (document := self.documents.get(path)) is None:
            return None
        self._collector.before_hover()
        try:
            async with asyncio.timeout(_HOVER_PATIENCE if document.is_linked else None):
                if document.epoch == self._epoch or len(self._linked.sources[path].text) < _SHORT_TEXT:
                    view = await self.view(path)
                    if view and view.source.has(uri) and (key := view.named_at(*view.source.point(uri, position))):
                        return view.source, view.entries[key]
                return await self._engine(document).glance(path, uri, position, self._views())
        except TimeoutError:
            try:
                return await self._alone.glance(path, uri, position, self._views())
            finally:
                self._alone.release(path)

    def _engine(self, document: Document) -> Engine:
        return self._linked if document.is_linked else self._alone

    def _has_stale_results(self) -> bool:
        """Then what a new document's own text says would be taken for its last good result, and be kept."""
        return any(entry.is_stale for view in self._views().values() for entry in view.entries.values())

    def _views(self) -> dict[str, View]:
        return {path: document.view for path, document in self.documents.items() if document.view}

    def _adopt(self, document: Document, answer: Answer, half_typed_helpers: dict[Key, str]) -> View:
        if document.view and answer is document.answer:
            return document.view
        _cancel(document.prediction)
        document.answer, document.prediction = answer, None
        if error := answer.result.report.error:
            log.info("%s: %s", document.path, error)
        return self._show(document, entries.following(document.view, answer, half_typed_helpers))

    def _show(self, document: Document, view: View) -> View:
        last, document.view = document.view, view
        is_news = last is not None and last.source is view.source
        if self.documents.get(document.path) is document and not (is_news and last == view):
            # VS Code drops its pending request for lenses when the editor loses focus just after an edit.
            self._on_view(view, is_news or (last is not None and _titles(last) != _titles(view)))
        return view

    def _changed(self, pause: float) -> None:
        self._epoch += 1
        self._collector.note_activity()
        self.labels.code_changed(self._linked.sources)
        _cancel(self._settling)
        self._settling = background(self._settle(pause))

    async def _settle(self, pause: float) -> None:
        await asyncio.sleep(pause)
        for path, document in reversed([*self.documents.items()]):
            await self.view(path)
            await self.until_linked(path)
            await self.view(path)
            if document.prediction is None:
                document.prediction = background(self._predict(document, pause and _MODEL_PAUSE))

    async def _link(self, document: Document) -> None:
        await self._linked.ask(document.path, attrgetter("source"))
        document.is_linked, document.epoch = True, -1
        self._alone.release(document.path)

    async def _predict(self, document: Document, pause: float) -> None:
        await asyncio.sleep(pause)
        asked, path = document.answer, document.path
        if asked is None or (analysis := asked.result.analysis) is None:
            return
        report = asked.result.report
        if asked.allows_model and self._models.options.model_enabled:
            from bigolens.inference.units import units_of

            units = await self._linked.ask(path, lambda answer: units_of(analysis) if answer is asked else None)
            if units is None:
                return
            is_in_front = path == next(reversed(self.documents), None)
            said = await self._models.predict(folder_of(path, self.folders), units, is_in_front) if units else []
            if said is not None:
                join = asked.result.with_model
                if not (
                    joined := await self._linked.ask(path, lambda now: join(units, said) if now is asked else None)
                ):
                    return
                report = joined
        if document.view and document.answer is asked:
            self._show(document, entries.joined(document.view, report))


def _half_typed_helpers(answer: Answer, last_views: Mapping[str, View]) -> dict[Key, str]:
    """For each function that rests on a half-typed one, the name of that."""
    if not answer.flawed or (analysis := answer.result.analysis) is None:
        return {}
    functions = analysis.module.functions
    helpers = HalfTyped.among(answer.flawed, last_views).callers(analysis.store, functions)
    return {key: helpers[function] for key, function in entries.keyed(functions).items() if function in helpers}


def _cancel(task: asyncio.Task[None] | None) -> None:
    if task:
        task.cancel()


def background(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    def finish(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            log.error("Internal error", exc_info=task.exception())

    task = asyncio.ensure_future(work)
    task.add_done_callback(finish)
    return task


def _titles(view: View) -> list[str]:
    return [entries.title(entry, None) for entry in view.entries.values()]
