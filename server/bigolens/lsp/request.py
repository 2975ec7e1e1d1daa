"""One run of a command: its argument, and the folder, document and place that it names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from lsprotocol import types

from bigolens import wording
from bigolens.lsp.engine import folder_of
from bigolens.lsp.entries import Key, View
from bigolens.lsp.protocol import Failure
from bigolens.lsp.server import Server
from bigolens.lsp.source import path_of

Outcome = dict[str, Any]


class Argument(msgspec.Struct, rename="camel"):
    uri: str | None = None
    range: dict[str, dict[str, int]] | None = None
    function: Key | None = None
    """In place of `range`, for a client that acts on an earlier result: the lines may have moved since."""
    version: str | None = None
    label: str | None = None
    algorithms: list[str] | None = None
    ids: list[str] | None = None
    at: Annotated[int, msgspec.Meta(gt=0)] | None = None
    generator: str | None = None
    allow_io: bool = False
    allow: bool | None = None
    python: str | None = None
    include_tests: bool = True
    quiet: bool = False


@dataclass
class Request:
    server: Server
    argument: Argument
    token: types.ProgressToken | None

    def folder(self) -> Path:
        folders, uri = self.server.session.folders, self.argument.uri
        if folder := folder_of(self.server.path_of(uri), folders) if uri else next(iter(folders), None):
            return folder
        raise Failure(f"{Path(path_of(uri)).name} is not in a workspace folder." if uri else "Open a folder first.")

    async def selection(self) -> tuple[View, tuple[int, int], tuple[int, int]]:
        uri = self.argument.uri or ""
        if (view := await self.server.view_of(uri)) is None:
            raise Failure("Open a Python, Java, JavaScript, TypeScript, C or C++ file first.")
        if view.report.error:
            raise Failure(f"This file is not analysed: {view.report.error}")
        if key := self.argument.function:
            if key not in view.entries:
                raise Failure(f"{key[0]} is no longer in this file.")
            name = view.entries[key].shown.name_span[:2]
            return view, name, name
        try:
            start, end = (types.Position(**(self.argument.range or {})[side]) for side in ("start", "end"))
        except (KeyError, TypeError, ValueError):
            raise Failure("The command needs a `range` with a `start` and an `end` position.") from None
        return view, view.source.point(uri, start), view.source.point(uri, end)

    async def function(self) -> tuple[View, Key]:
        view, start, _ = await self.selection()
        if (key := view.named_at(*start) or view.innermost(start[0])) is None:
            raise Failure("Put the cursor in a function first.")
        return view, key

    async def choice(self, question: str, titles: dict[str, str]) -> str | None:
        """The key of the title that the user picks."""
        actions = [types.MessageActionItem(title) for title in titles.values()]
        params = types.ShowMessageRequestParams(types.MessageType.Info, wording.notification(question), actions)
        chosen = await self.server.window_show_message_request_async(params)
        return next((name for name, title in titles.items() if chosen and title == chosen.title), None)
