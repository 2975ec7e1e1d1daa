"""JSONL and CSV files: the papers' data sets and users' own labels."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bigolens import labels
from bigolens.languages import LANGUAGES
from bigolens.report import ALGORITHMS, CLASSES
from bigolens.settings import algorithm_name
from bigolens_training.corpora.rows import BadInput, Row, text_of

_MOST_REPORTED = 20


def read_table(path: Path) -> list[Row]:
    """A row's `algorithms` is complete for the names that the file uses anywhere."""
    text = text_of(path)
    rows, problems = [], []
    for line, record in _csv_records(text, path) if path.suffix.lower() == ".csv" else _json_records(text):
        try:
            fields = json.loads(record) if isinstance(record, str) else record
            rows.append((_row(fields, path, line), _lists_algorithms(fields)))
        except json.JSONDecodeError as error:
            problems.append(f"{path}:{line}: not a JSON object on one line ({error.msg})")
        except ValueError as error:
            problems.append(f"{path}:{line}: {error}")
    if problems:
        more = [f"and {len(problems) - _MOST_REPORTED} more"] if len(problems) > _MOST_REPORTED else []
        raise BadInput("\n".join(problems[:_MOST_REPORTED] + more))
    named = frozenset(name for row, _ in rows for name in row.algorithms)
    return [replace(row, absent=(named | row.absent) - row.algorithms) if lists else row for row, lists in rows]


def _json_records(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip())


def _csv_records(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text, newline=None), strict=True)
    line = 1
    try:
        header = [name.strip().lower() for name in next(reader, [])]
        if not {"code", "language"} <= set(header) or len(set(filter(None, header))) < sum(map(bool, header)):
            raise csv.Error("the first line must name each column once, `code` and `language` too, between commas")
        line = reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise csv.Error("more cells than the header has columns; put code between double quotes")
            if any(cell.strip() for cell in cells):
                yield line, dict(zip(header, cells, strict=False))
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{path}:{line}: {error}") from None


def _row(fields: Any, path: Path, line: int) -> Row:
    if not isinstance(fields, dict):
        raise ValueError("a row must be an object with `code` and `language`")
    labels.check_version(fields.get("version") or labels.VERSION)
    if not (code := _text(fields, "code")):
        raise ValueError("`code` is missing")
    if not (language := _choice(fields, "language", (*LANGUAGES, "tsx"))):
        raise ValueError("`language` is missing")
    label = _choice(fields, "label", CLASSES)
    if not label and not _lists_algorithms(fields):
        raise ValueError("a row needs a `label`, `algorithms` or both")
    return Row(
        path.stem,
        origin=f"{path}:{line}",
        group=f"{path.stem}:{fields.get('group') or f'line {line}'}",
        language=language,
        code=code,
        held_out=_choice(fields, "split", ("train", "dev", "test")) in ("dev", "test"),
        function=(_text(fields, "function") or "").strip() or None,
        label=label,
        algorithms=_algorithms(fields.get("algorithms") or []),
        # The editor, which writes `version`, has the user choose among all the built-in names.
        absent=frozenset(ALGORITHMS if fields.get("version") and _lists_algorithms(fields) else ()),
        back_translated=_text(fields, "back_translated"),
        loop_converted=_text(fields, "loop_converted"),
    )


def _lists_algorithms(fields: dict[str, Any]) -> bool:
    return fields.get("algorithms") not in (None, "")


def _text(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    if value is not None and not isinstance(value, str):
        raise ValueError(f"`{key}` must be text")
    return value if value and value.strip() else None


def _choice(fields: dict[str, Any], key: str, choices: tuple[str, ...]) -> str | None:
    value = (_text(fields, key) or "").strip().lower()
    if value and value not in choices:
        raise ValueError(f"`{key}` is {value!r}; use one of {', '.join(choices)}")
    return value or None


def _algorithms(value: object) -> frozenset[str]:
    if isinstance(value, str):
        value = [name.strip("[]\"' ") for name in re.split("[,;]", value)]
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise ValueError("`algorithms` must be a list of names")
    return frozenset(algorithm_name(name) for name in value if name.strip())
