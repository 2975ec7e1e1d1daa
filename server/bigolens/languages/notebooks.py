"""Jupyter notebooks as one text of code, in which each line of a cell keeps its place."""

import json
import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

import msgspec

from bigolens.languages.limits import Refusal, check_size
from bigolens.report import Cell

_KERNELS = {"python": "i?python|pypy|pyspark", "java": r"i?java\b", "javascript": "javascript|node"}
_KERNELS |= {"typescript": "typescript|deno|tslab", "cpp": r"c\+\+|x?cpp", "c": r"c\d*$"}
_STRING = r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|\\\n|[][(){{}}\n]", re.S)
_OPTIONS = r"(?: +-[nrpfslTD] *[\w.]+| +--?[\w-]+)*"
_RUNS_CODE = re.compile(rf"%%?(?:time|timeit|prun|lprun|mprun|memit){_OPTIONS} +(?=[^\s#-])")
_COMPOUND = re.compile(r"(?:for|while|if|with)\b")
_SHELL_WORDS = "pip|conda|cd|ls|cat|mkdir|rm|cp|mv|run|matplotlib|load_ext"
_COMMAND = re.compile(rf"(?:[%!?]|[\w.*]+\?\??[ \t]*$|(?:{_SHELL_WORDS}) +(?!i[fns]\b)[\w.~-]+(?<!-))(?:\\\n|.)*", re.M)
_ASSIGNED = re.compile(r"[\w., ]+= *(?=[%!])")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*%%(.*)")
_HOLDS_CODE = re.compile(r"(?:time|timeit|capture|prun|memit|debug|python3?)\b|(?:write)?file .*\.py\b")
_OTHER_KERNELS_MAGIC = re.compile(r"^(?:%[%\w]|\?\w|!\w+ ).*", re.M)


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
    """Of the format 3 or 4."""
    try:
        file = msgspec.convert(json.loads(text, strict=False), _File)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"it is not a valid notebook: {error}") from error
    if file.cells is None and file.worksheets is None:
        raise Refusal("it is not a valid notebook: it has no `cells`")
    written = [cell for sheet in file.worksheets or [file] for cell in sheet.cells or ()]
    about = file.metadata
    names = [about.kernelspec.language, about.language_info.name, about.language, *(it.language for it in written)]
    kernel = next(filter(None, [*names, about.kernelspec.name]), "python")
    if not (language := _language_named(kernel)):
        raise Refusal(f"the notebook's language, {kernel}, is not supported")
    pieces, cells, line = [], [], 1
    for number, cell in enumerate(written, 1):
        if cell.cell_type == "code" and _language_named(cell.metadata.vscode.language_id or kernel) == language:
            source = "".join(cell.source or cell.input)
            pieces.append(cell_code(dedent(source) if language == "python" else source, language))
            cells.append(Cell(number, line))
            line += pieces[-1].count("\n")
    check_size(sum(map(len, pieces)))
    return Notebook(language, "".join(pieces), cells)


def _language_named(kernel: str) -> str | None:
    return next((language for language, names in _KERNELS.items() if re.match(names, kernel, re.I)), None)


def cell_code(source: str, language: str) -> str:
    """A cell without what the kernel takes as commands. The code that is left keeps its lines and columns."""
    source = re.sub(r"\r\n?", "\n", source) + "\n"
    if language != "python":
        return _OTHER_KERNELS_MAGIC.sub("", source) + ";\n"  # A cell's last statement needs no semicolon.
    if (magic := _CELL_MAGIC.match(source)) and not _HOLDS_CODE.match(magic[1]):
        return "\n" * source.count("\n")
    return "".join(_statements(source))


def _statements(source: str) -> Iterator[str]:
    """Only where a statement starts can `%` or `!` be a command."""
    position = 0
    while position < len(source):
        start = position + len(source[position : position + 400]) - len(source[position : position + 400].lstrip(" \t"))
        assigned = _ASSIGNED.match(source, start)
        start = assigned.end() if assigned else start
        yield source[position:start]
        if timed := _RUNS_CODE.match(source, start):
            keyword = _COMPOUND.match(source, timed.end())
            start = (keyword or timed).end()
            yield (keyword[0] if keyword else "" if assigned else "0;").ljust(start - timed.start())
        elif command := _COMMAND.match(source, start):
            yield ("_" if assigned else "pass") + "\n" * command[0].count("\n")
            start = command.end()
        position = _statement_end(source, start)
        yield source[start:position]


def _statement_end(source: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(source, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(source)
