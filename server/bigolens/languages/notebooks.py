"""Jupyter notebooks as one text of code, in which each line of a cell keeps its place."""

import json
import re
from textwrap import dedent
from typing import NamedTuple

import msgspec

from bigolens.languages.limits import Refusal, check_size
from bigolens.languages.registry import LANGUAGES
from bigolens.report import Cell

_USUAL_KERNEL = "ipython"
_COMMAND = re.compile(r"^(?:%[%\w]|\?\w|!\w+ ).*", re.M)


class OtherLanguage(Refusal):
    pass


class Notebook(NamedTuple):
    language: str
    text: str
    cells: list[Cell]


class _Kernel(msgspec.Struct):
    name: str | None = None
    language: str | None = None


class _EditorMetadata(msgspec.Struct, rename="camel"):
    language_id: str | None = None


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)
    language_info: _Kernel = msgspec.field(default_factory=_Kernel)
    language: str | None = None
    vscode: _EditorMetadata = msgspec.field(default_factory=_EditorMetadata)


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    input: str | list[str] = ""
    """Where format 3 has the source."""
    language: str | None = None
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


class _File(msgspec.Struct):
    cells: list[_Cell] | None = None
    worksheets: "list[_File] | None" = None
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def read_notebook(text: str) -> Notebook:
    """Of the format 3 or 4. Editors start a new notebook as an empty file."""
    try:
        file = msgspec.convert(json.loads(text, strict=False), _File) if text.strip() else _File(cells=[])
    except (ValueError, RecursionError) as error:
        raise Refusal(f"it is not a valid notebook: {error}") from error
    if file.cells is None and file.worksheets is None:
        raise Refusal("it is not a valid notebook: it has no `cells`")
    written = [cell for sheet in file.worksheets or [file] for cell in sheet.cells or ()]
    about = file.metadata
    names = [about.kernelspec.language, about.language_info.name, about.language, *(it.language for it in written)]
    kernel = next(filter(None, [*names, about.kernelspec.name]), _USUAL_KERNEL)
    if not (language := _language_named(kernel)):
        raise OtherLanguage(f"the notebook's language, {kernel}, is not supported")
    pieces, cells, line = [], [], 1
    for number, cell in enumerate(written, 1):
        if cell.cell_type == "code" and _language_named(cell.metadata.vscode.language_id or kernel) == language:
            source = "".join(cell.source or cell.input)
            pieces.append(cell_code(dedent(source) if LANGUAGES[language].is_indented else source, language))
            cells.append(Cell(number, line))
            line += pieces[-1].count("\n")
    check_size(sum(map(len, pieces)))
    return Notebook(language, "".join(pieces), cells)


def _language_named(kernel: str) -> str | None:
    return next((it.name for it in LANGUAGES.values() if re.match(it.kernels, kernel, re.I)), None)


def cell_code(source: str, language: str) -> str:
    """A cell without what the kernel takes as commands. The code that is left keeps its lines and columns."""
    source, entry = re.sub(r"\r\n?", "\n", source) + "\n", LANGUAGES[language]
    if entry.cells:
        return str(entry.load(entry.cells)(source))
    return _COMMAND.sub("", source) + ";\n"  # A cell's last statement needs no semicolon.
