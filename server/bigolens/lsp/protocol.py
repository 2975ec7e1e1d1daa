"""pygls, with the faults that this server would trip over mended."""

import logging
import re
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NoReturn
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.protocol.json_rpc import RPCMessage
from pygls.workspace import TextDocument, Workspace

from bigolens import wording

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Failure(JsonRpcException):
    """A request that cannot be carried out. Its message is for the user."""

    CODE = types.LSPErrorCodes.RequestFailed

    def __init__(self, message: str) -> None:
        super().__init__(wording.plain(message))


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

    def _apply_incremental_change(self, change: types.TextDocumentContentChangePartial) -> None:
        """pygls writes the text out again line by line."""
        lines = self.lines
        edited = self._position_codec.range_from_client_units(lines, change.range)
        start, end = (sum(map(len, lines[: at.line])) + at.character for at in (edited.start, edited.end))
        self._source = self.source[:start] + change.text + self.source[end:]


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
    def mend_capabilities(self) -> None:
        """Call while initialising. pygls would announce the kinds of code actions to any client."""
        if not self.takes_code_actions():
            self.fm.feature_options.pop(types.TEXT_DOCUMENT_CODE_ACTION, None)

    def mend_workspace(self) -> None:
        """Call while initialising, before any document is open."""
        old = self.workspace
        folders = list(old.folders.values())
        self._workspace = _Workspace(old.root_uri, workspace_folders=folders, position_encoding=old.position_encoding)

    def supports(self, capability: str) -> bool:
        """Whether the client has a capability, such as `window.work_done_progress`."""
        return bool(self._capability(capability))

    def prefers_markdown(self) -> bool:
        formats = self._capability("text_document.hover.content_format")
        return bool(formats) and formats[0] == types.MarkupKind.Markdown

    def takes_code_actions(self) -> bool:
        """Without that, a client knows only commands."""
        return self.supports("text_document.code_action.code_action_literal_support")

    def _capability(self, path: str) -> Any:
        found: object = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    def handle_message(self, message: RPCMessage) -> None:
        """pygls serves a request that comes too early, and never answers one that comes too late."""
        method = getattr(message, "method", None)
        if method is None or (refusal := self._refusal(method)) is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=refusal.to_response_error())

    def _refusal(self, method: str) -> JsonRpcException | None:
        if method == types.EXIT:
            return None
        if self._shutdown:
            return JsonRpcInvalidRequest("The server has been shut down.")
        if method == types.INITIALIZE:
            return JsonRpcInvalidRequest("The server is already initialised.") if self._workspace else None
        return None if self._workspace else JsonRpcServerNotInitialized("The server is not initialised yet.")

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
