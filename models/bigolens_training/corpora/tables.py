"""JSONL files and spreadsheets' tables: the papers' data sets and users' own labels."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bigolens import labels
from bigolens.labels import Label
from bigolens.report import ALGORITHMS, DETECTED_ALGORITHMS
from bigolens_training.corpora.rows import BadInput, Row, text_of

_MOST_REPORTED = 20
_DELIMITERS = ",;\t"
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?.*\n', re.IGNORECASE)


def read_table(path: Path) -> list[Row]:
    found = read_labels(path)
    refuse(found.problems)
    return rows_of(found.rows, path)


def read_labels(path: Path) -> labels.Labels:
    text = text_of(path)
    is_table = path.suffix.lower() in (".csv", ".tsv") or (path.suffix.lower() == ".txt" and text.lstrip()[:1] != "{")
    return labels.parse(path, _records(text, path) if is_table else labels.json_lines(text.split("\n")))


def refuse(problems: Sequence[str]) -> None:
    if problems:
        more = [f"and {len(problems) - _MOST_REPORTED} more"] if len(problems) > _MOST_REPORTED else []
        raise BadInput("\n".join([*problems[:_MOST_REPORTED], *more]))


def rows_of(found: Sequence[Label], path: Path) -> list[Row]:
    """A row's `algorithms` is complete for the names that the file uses anywhere."""
    named = frozenset(name for label in found for name in label.algorithms or ())
    return [_row(label, named, path) for label in found]


def _row(label: Label, named: frozenset[str], path: Path) -> Row:
    fields, line, present = label.fields, label.lines[-1], frozenset(label.algorithms or ())
    # The editor, which writes `version`, has the user choose among the first `choices` of the built-in names.
    choices = fields["choices"] if isinstance(fields.get("choices"), int) else len(DETECTED_ALGORITHMS)
    considered = named.union(ALGORITHMS[:choices] if fields.get("version") else ())
    return Row(
        path.stem,
        origin=f"{path}:{line}",
        group=f"{path.stem}:{fields.get('group') or f'line {line}'}",
        language=label.language,
        code=label.code,
        held_out=label.is_held_out,
        function=None if label.is_class else label.name or None,
        label=label.label,
        algorithms=present,
        absent=frozenset() if label.algorithms is None else considered - present,
        back_translated=_version(fields, "back_translated"),
        loop_converted=_version(fields, "loop_converted"),
    )


def _version(fields: dict[str, Any], key: str) -> str | None:
    code = fields.get(key)
    return code if isinstance(code, str) and code.strip() else None


def _records(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    skipped, delimiter, header = _header(text, path)
    reader = csv.reader(io.StringIO(text).readlines()[skipped:], delimiter=delimiter, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise csv.Error("more cells than the header has columns; put code between double quotes")
            if any(cell.strip() for cell in cells):
                yield line, dict(zip(header, cells, strict=False))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{path}:{line}: {error}") from None


def _header(text: str, path: Path) -> tuple[int, str, list[str]]:
    """The number of the line that names the columns, their delimiter and their names.

    Code is full of commas and semicolons, so only that line can say which one separates cells.
    """
    stated = _DELIMITER_LINE.match(text)
    for number, line in enumerate(io.StringIO(text), 1):
        for delimiter in stated[1] if stated else _DELIMITERS:
            header = [
                name.strip().lower() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            ]
            if {"code", "language"} <= set(header):
                if repeated := [name for name in header if name and header.count(name) > 1]:
                    raise BadInput(f"{path}:{number}: two columns are named `{repeated[0]}`")
                return number, delimiter, header
    raise BadInput(f"{path}:1: no line names the columns `code` and `language`, between commas, semicolons or tabs")
