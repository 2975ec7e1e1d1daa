"""pygls, with the faults that this server would trip over mended."""

import logging
import re
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NoReturn
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.workspace import TextDocument, Workspace

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Failure(JsonRpcException):
    """A request that cannot be carried out. Its message is for the user."""

    CODE = types.LSPErrorCodes.RequestFailed


logging.getLogger("pygls.protocol.json_rpc").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], Failure))
)


def split_lines(text: str) -> list[str]:
    """Lines as the protocol counts them. `str.splitlines` alone also breaks at form feeds and U+2028."""
    lines = text.splitlines(keepends=True)
    breaks = text.count("\n") + text.count("\r") - text.count("\r\n")
    return lines if len(lines) == breaks + (text[-1:] not in "\r\n") else _LINE.findall(text)


class _TextDocument(TextDocument):
    @property
    def lines(self) -> Sequence[str]:
        return split_lines(self.source)


class _Workspace(Workspace):
    def _create_text_document(
        self, doc_uri: str, source: str | None = None, version: int | None = None, language_id: str | None = None
    ) -> TextDocument:
        return _TextDocument(doc_uri, source, version, language_id, position_codec=self.position_codec)

    def update_text_document(
        self, text_doc: types.VersionedTextDocumentIdentifier, change: types.TextDocumentContentChangeEvent
    ) -> None:
        if unquote(text_doc.uri) in self.text_documents:  # VS Code sends a reverted document's change after its close
            super().update_text_document(text_doc, change)


class Protocol(LanguageServerProtocol):
    def mend_workspace(self) -> None:
        """Call while initialising, before any document is open."""
        old = self.workspace
        folders = list(old.folders.values())
        self._workspace = _Workspace(old.root_uri, workspace_folders=folders, position_encoding=old.position_encoding)

    def supports(self, capability: str) -> bool:
        """Whether the client has a capability, such as `window.work_done_progress`."""
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown

    @lsp_method(types.EXIT)
    def lsp_exit(self, *args: object) -> NoReturn:
        """pygls closes the stream first, and then reports each late message's failure on it, without end."""
        sys.exit()

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """pygls's own handler hides the progress token, insists on exact arity and lets a cancelled command run on."""
        if command := self.fm.commands.get(params.command):
            return await command(params)
        raise Failure(f"Big-O Lens has no command {params.command!r}.")

    def _execute_handler(
        self, msg_id: int | str, handler: Any, callback: Any, args: Any = None, kwargs: Any = None
    ) -> None:
        # pygls keeps the future of each notification for ever, which is a leak per keystroke.
        def finish(future: Future[Any]) -> None:
            self._request_futures.pop(msg_id, None)
            callback(future)

        super()._execute_handler(msg_id, handler, finish, args, kwargs)
