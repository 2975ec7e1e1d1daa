"""The server: it hands the client's events to the session, and tells the client what came of them."""

import asyncio
import logging
import os
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from bigolens import __version__, labels, settings, wording
from bigolens.languages import registry
from bigolens.lsp import diagnostics, options, polling, source
from bigolens.lsp.entries import View
from bigolens.lsp.models import Models
from bigolens.lsp.protocol import Protocol
from bigolens.lsp.session import Session, background
from bigolens.lsp.survey import Survey

SECTION = "bigolens"
_BUSY_FOLDERS = frozenset({".git", "__pycache__", "node_modules", "site-packages"})
"""Tools write thousands of files in these, which matter only to a document that is in one itself."""
_REFRESHES = {
    "code_lens": types.WORKSPACE_CODE_LENS_REFRESH,
    "inlay_hint": types.WORKSPACE_INLAY_HINT_REFRESH,
    "diagnostics": types.WORKSPACE_DIAGNOSTIC_REFRESH,
}
log = logging.getLogger(__name__)


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        cells = [types.NotebookCellLanguage(language) for language in registry.BY_EDITOR_ID]
        notebooks = types.NotebookDocumentSyncOptions([types.NotebookDocumentFilterWithCells(cells)])
        super().__init__(SECTION, __version__, notebook_document_sync=notebooks, protocol_cls=Protocol)
        self.options = options.Options()
        self.models = Models(self.warn_once, lambda status: self.protocol.notify("bigolens/status", status))
        self.session = Session(self.models, self.warn_once, self._on_view)
        self.survey = Survey(self.session, self.models, partial(self.protocol.notify, "bigolens/hotspots"))
        self.measuring = asyncio.Lock()
        """Two measurements at once would disturb each other's times."""
        self._initial_options: object = None
        self._warnings: set[str] = set()
        self._is_refresh_due = False
        self._listen()

    def path_of(self, uri: str) -> str:
        """The session's name for a document, or for the notebook of a cell."""
        notebook = self.workspace.get_notebook_document(cell_uri=uri)
        return source.path_of(notebook.uri if notebook else uri)

    async def view_of(self, uri: str) -> View | None:
        view = await self.session.view(self.path_of(uri))
        return view if view and view.source.has(uri) else None

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, wording.notification(message)))

    def warn_once(self, message: str) -> None:
        """Safe to call from any thread."""

        def warn() -> None:
            if message not in self._warnings:
                self._warnings.add(message)
                log.warning("%s", message)
                self.tell(f"Big-O Lens: {message}", types.MessageType.Warning)

        self._loop.call_soon_threadsafe(warn)

    def forget_warnings(self) -> None:
        self._warnings.clear()

    def refresh(self) -> None:
        """Have the client ask again for what it shows. Calls in quick succession count as one."""

        def send() -> None:
            self._is_refresh_due = False
            for feature, method in _REFRESHES.items():
                if self.protocol.supports(f"workspace.{feature}.refresh_support"):
                    self.protocol.send_request(method)

        if not self._is_refresh_due:
            self._is_refresh_due = True
            self._loop.call_later(0.02, send)

    def diagnostics_of(self, view: View, uri: str) -> list[types.Diagnostic]:
        return diagnostics.of(view, uri, self.options, self.session.labels.of(view).of)

    def _listen(self) -> None:
        handlers: dict[str, Any] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._configuration_changed,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: lambda _: self._read_folders(),
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._files_changed,
        }
        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            handlers[method] = lambda params: self._read(params.text_document.uri)
        for event in ("didOpen", "didChange", "didClose"):
            handlers[f"notebookDocument/{event}"] = lambda params: self._read(params.notebook_document.uri)
        for method, handler in handlers.items():
            self.protocol.fm.features[method] = handler

    def _initialize(self, params: types.InitializeParams) -> None:
        self._loop = asyncio.get_running_loop()
        self.protocol.mend_workspace()
        self.protocol.mend_capabilities()
        self._initial_options = params.initialization_options
        self.options, _ = options.parse(self._initial_options)
        self._read_folders()

    def _initialized(self, params: types.InitializedParams) -> None:
        self._configure(None)
        self._pull_configuration()
        suffixes = ",".join(suffix[1:] for suffix in registry.BY_SUFFIX)
        watchers = [
            types.FileSystemWatcher(f"**/*.{{{suffixes},toml,json,jsonl}}", types.WatchKind.Change),
            # A folder that is moved or deleted is reported without its files.
            types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete),
        ]
        self._register("did_change_watched_files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, {"watchers": watchers})
        self._register("did_change_configuration", types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": SECTION})
        watches = self.protocol.supports("workspace.did_change_watched_files.dynamic_registration")
        self._polling = background(polling.poll(self.session, watches, self._on_disk))
        self._model_polling = background(polling.poll_models(self.session))

    def _register(self, capability: str, method: str, register_options: object) -> None:
        if self.protocol.supports(f"workspace.{capability}.dynamic_registration"):
            registration = types.Registration(method, method, register_options)
            self.client_register_capability(types.RegistrationParams([registration]))

    def _configuration_changed(self, params: types.DidChangeConfigurationParams) -> None:
        if params.settings:
            self._configure(params.settings)
        else:
            self._pull_configuration()

    def _pull_configuration(self) -> None:
        if self.protocol.supports("workspace.configuration"):
            params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            self.workspace_configuration(params, lambda sections: self._configure(sections[0]))

    def _configure(self, section: object) -> None:
        before = self.options
        self.options, problems = options.parse(self._initial_options, section)
        for problem in problems:
            self.warn_once(problem)
        if self.models.configure(self.options):
            self.session.model_changed()
            self.survey.outdate()
        if self.options != before:
            self.session.show_again()
            self.refresh()

    def _read_folders(self) -> None:
        known = self.workspace.folders.values()
        uris = [folder.uri for folder in known] if known or self.session.folders else [self.workspace.root_uri or ""]
        self.session.reset([Path(path) for path in map(to_fs_path, uris) if path])
        self.survey.outdate()
        if self.models.workspace not in self.session.folders:
            self.models.workspace = next(iter(self.session.folders), None)

    def _read(self, uri: str) -> None:
        path = source.path_of(uri)
        before = self.session.source(path)
        if text := source.read(self.workspace, uri):
            self.session.put(text)
        else:
            self.session.close(path)
        for gone in set(before.uris if before else ()) - set(text.uris if text else ()):
            if not self.protocol.supports("text_document.diagnostic"):
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(gone, []))

    def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        unread = _BUSY_FOLDERS.difference(*(path.split(os.sep) for path in self.session.documents))
        paths = (to_fs_path(change.uri) for change in params.changes)
        self._on_disk([path for path in paths if path and unread.isdisjoint(path.split(os.sep))])

    def _on_disk(self, paths: list[str]) -> None:
        names = set(map(os.path.basename, paths))
        if labels.FILE_NAME in names:
            self.session.labels_changed()
        if names.intersection(settings.FILE_NAMES):
            self._read_folders()
        else:
            self.session.changed_on_disk(paths)
        self.survey.changed_on_disk(paths)

    def _on_view(self, view: View, needs_refresh: bool) -> None:
        if needs_refresh:
            self.refresh()
        if not self.protocol.supports("text_document.diagnostic"):
            self._loop.call_soon(self._publish, view)  # after the answer that a request may be waiting for

    def _publish(self, view: View) -> None:
        for uri in view.source.uris if view.source is self.session.source(view.source.path) else ():
            found = self.diagnostics_of(view, uri)
            version = self.workspace.get_text_document(uri).version
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))
