"""One version of an open file or notebook, and the way between the report's spans and the client's positions."""

import os
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec, Workspace

from bigolens import languages
from bigolens.languages.registry import BY_EDITOR_ID
from bigolens.lsp.protocol import split_lines
from bigolens.report import Note, Span


def path_of(uri: str) -> str:
    """A file's path. Any other document goes by its URI."""
    return to_fs_path(uri) or uri


def uri_of(path: str) -> str:
    return str(from_fs_path(path)) if os.path.isabs(path) else path


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    language: str
    text: str
    uris: list[str]
    """The file's URI, or those of a notebook's cells, which are analysed as one text."""
    first_lines: list[int]
    """How many lines of `text` come before each of `uris`."""
    codec: PositionCodec

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def point(self, uri: str, position: types.Position) -> tuple[int, int]:
        """The report's line and column for a client's position."""
        shifted = types.Position(position.line + self.first_lines[self._part(uri)], position.character)
        found = self.codec.position_from_client_units(self.lines, shifted)
        return found.line + 1, found.character

    def has(self, uri: str) -> bool:
        return unquote(uri) in map(unquote, self.uris)

    def holds(self, uri: str, span: Span) -> bool:
        return len(self.uris) == 1 or self._part_at(span.line) == self._part(uri)

    def location(self, span: Span) -> types.Location:
        part = self._part_at(span.line)
        start, end = self._position(part, *span[:2]), self._position(part, *span[2:])
        return types.Location(self.uris[part], types.Range(start, end))

    def range(self, span: Span) -> types.Range:
        return self.location(span).range

    def place(self, note: Note) -> types.Location:
        if note.path is None or note.path == self.path:
            return self.location(note.span)
        # Another file's text is not at hand to convert columns with, so its notes point at whole lines.
        lines = types.Range(types.Position(note.span.line - 1, 0), types.Position(note.span.line, 0))
        return types.Location(uri_of(note.path), lines)

    def _position(self, part: int, line: int, column: int) -> types.Position:
        before = "".join(self.lines[line - 1 : line])[:column]
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return types.Position(line - 1 - self.first_lines[part], units)

    def _part(self, uri: str) -> int:
        return 0 if len(self.uris) == 1 else [*map(unquote, self.uris)].index(unquote(uri))

    def _part_at(self, line: int) -> int:
        return bisect_right(self.first_lines, line - 1) - 1


def read(workspace: Workspace, uri: str) -> Source | None:
    """The newest text of an open file or notebook; None if it is closed or in no language of ours."""
    if notebook := workspace.get_notebook_document(notebook_uri=uri):
        return _notebook(workspace, notebook)
    if (document := workspace.text_documents.get(unquote(uri))) is None:
        return None
    path = path_of(uri)
    language = BY_EDITOR_ID.get(document.language_id or "") or languages.language_of(path)
    return Source(path, language, document.source, [document.uri], [0], workspace.position_codec) if language else None


def _notebook(workspace: Workspace, notebook: types.NotebookDocument) -> Source | None:
    cells = [workspace.text_documents.get(unquote(cell.document)) for cell in notebook.cells]
    known = [(cell, BY_EDITOR_ID[cell.language_id]) for cell in cells if cell and cell.language_id in BY_EDITOR_ID]
    if not known:
        return None
    language = known[0][1]
    lines: list[str] = []
    uris, first_lines = [], []
    for cell in (cell for cell, own in known if own == language):
        uris.append(cell.uri)
        first_lines.append(len(lines))
        lines += split_lines(languages.cell_code(cell.source, language))
    return Source(path_of(notebook.uri), language, "".join(lines), uris, first_lines, workspace.position_codec)
