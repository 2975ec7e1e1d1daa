"""A workspace's labels: one JSON object a line, which is also what `bigolens train --labels` reads."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from bigolens.report import CLASSES
from bigolens.settings import algorithm_name

FILE_NAME = "bigolens-labels.jsonl"
VERSION = 1
_LOCK_SECONDS = 10


class LabelsError(Exception):
    """Its message is for the user."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Label:
    path: str = ""
    function: str = ""
    label: str | None = None
    algorithms: list[str] | None = None
    """All of the function's algorithms; None where the user has not said."""
    language: str
    fingerprint: str = ""
    code: str


@dataclass(slots=True)
class Labels:
    by_fingerprint: dict[str, Label] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def private_folder(workspace: Path) -> Path:
    """For what belongs to a workspace but must not be in it, where a commit could spread or plant it."""
    from platformdirs import user_data_dir

    name = hashlib.sha256(os.fsencode(workspace.resolve())).hexdigest()[:16]
    return Path(os.environ.get("BIGOLENS_DATA_DIR") or user_data_dir("bigolens"), "workspaces", name)


def dedent(code: str) -> list[str]:
    """The lines of `code`, less its first line's indentation."""
    indent = code[: len(code) - len(code.lstrip(" \t"))]
    return [line.removeprefix(indent).rstrip() for line in re.split(r"\r\n|\r|\n", code)]


def fingerprint(code: str, language: str) -> str:
    """Identifies a function, given as whole lines, wherever it stands and however it is indented."""
    text = "\n".join(filter(None, dedent(code))) if language == "python" else "".join(code.split())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def check_version(written: object) -> None:
    """A spreadsheet or a data frame may have turned the number into text, or given it a point."""
    if str(written).removesuffix(".0") != str(VERSION):
        raise ValueError(f"format version {written} needs a newer Big-O Lens")


def read(file: Path) -> Labels:
    """The usable rows, and a message for each of the others."""
    labels = Labels()
    try:
        lines = _lines(file)
    except LabelsError as error:
        return Labels(problems=[str(error)])
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                label = _parse(line)
                labels.by_fingerprint[label.fingerprint or fingerprint(label.code, label.language)] = label
        except ValueError as error:
            labels.problems.append(f"{file}, line {number}: {error}")
    return labels


def save(file: Path, new: Label) -> None:
    """Add a label. What it leaves unsaid is kept from an earlier label of the same function."""

    def merged(old: Label | None) -> Label:
        if old is None:
            return new
        algorithms = old.algorithms if new.algorithms is None else new.algorithms
        return replace(new, label=new.label or old.label, algorithms=algorithms)

    _rewrite(file, new.fingerprint, merged)


def remove(file: Path, function_fingerprint: str) -> None:
    _rewrite(file, function_fingerprint, lambda _: None)


def _rewrite(file: Path, function_fingerprint: str, change: Callable[[Label | None], Label | None]) -> None:
    """Replace one function's row. Every other line is kept as it is, readable or not."""
    from filelock import FileLock

    lock = private_folder(file.parent) / "labels.lock"
    scratch = file.with_name(f".{file.name}.new")
    try:
        with FileLock(lock, timeout=_LOCK_SECONDS):
            lines = [line for line in _lines(file) if line.strip()]
            own = [index for index, line in enumerate(lines) if _is_row_of(line, function_fingerprint)]
            label = change(_parse(lines[own[-1]]) if own else None)
            lines = [line for index, line in enumerate(lines) if index not in own]
            if label:
                lines.insert(own[0] if own else len(lines), _row(label))
            scratch.unlink(missing_ok=True)
            with scratch.open("x", encoding="utf-8", newline="\n") as stream:
                stream.writelines(f"{line}\n" for line in lines)
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(file)
    except OSError as error:
        raise LabelsError(f"{file} could not be written, and is unchanged: {error}") from error


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text(encoding="utf-8-sig").split("\n")
    except FileNotFoundError:
        return []
    except UnicodeDecodeError as error:
        raise LabelsError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise LabelsError(f"{file} could not be read: {error.strerror}") from error


def _is_row_of(line: str, function_fingerprint: str) -> bool:
    try:
        label = _parse(line)
    except ValueError:
        return False
    return (label.fingerprint or fingerprint(label.code, label.language)) == function_fingerprint


def _row(label: Label) -> str:
    fields = {key: value for key, value in asdict(label).items() if value is not None}
    code = fields.pop("code")
    # Versions of one function are near-copies; sharing a group keeps them on one side of a validation split.
    row = {"version": VERSION, **fields, "group": f"{label.path}:{label.function}", "code": code}
    return json.dumps(row, ensure_ascii=False)


def _parse(line: str) -> Label:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg})") from error
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    check_version(row.get("version", VERSION))
    texts = {key: row.get(key, "") for key in ("path", "function", "fingerprint")}
    texts |= {key: row.get(key) for key in ("language", "code")}
    if wrong := [key for key, value in texts.items() if not isinstance(value, str)]:
        raise ValueError(f"`{wrong[0]}` must be text")
    label, algorithms = row.get("label"), row.get("algorithms")
    if label is not None and label not in CLASSES:
        raise ValueError(f"`label` is {label!r}, not one of {', '.join(CLASSES)}")
    if algorithms is not None and not (isinstance(algorithms, list) and all(isinstance(a, str) for a in algorithms)):
        raise ValueError("`algorithms` must be a list of names")
    return Label(**texts, label=label, algorithms=algorithms and [*map(algorithm_name, algorithms)])
