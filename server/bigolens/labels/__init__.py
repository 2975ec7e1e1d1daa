"""A workspace's labels: one JSON object a line, which is also what `bigolens train --labels` reads."""

import codecs
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bigolens import wording
from bigolens.files import replace_file
from bigolens.languages.registry import LANGUAGES
from bigolens.report import ALGORITHMS, CLASSES
from bigolens.settings import algorithm_name

FILE_NAME = "bigolens-labels.jsonl"
VERSION = 1
_LOCK_SECONDS = 10
_PLACE_FIELDS = ("path", "overload", "fingerprint", "shape", "helpers")


class LabelsError(Exception):
    """Its message is for the user."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Label:
    path: str = ""
    name: str = ""
    """The qualified name of the function or class; empty for a whole program."""
    is_class: bool = False
    overload: str = ""
    """`2 of 3`, where the file has several of that name."""
    label: str | None = None
    algorithms: list[str] | None = None
    """All of its algorithms; None where the user has not said."""
    language: str
    fingerprint: str = ""
    shape: str = ""
    helpers: str = ""
    """Digests of its text, of its syntax, and of the syntax of what it calls in its file."""
    twins: list[str] = field(default_factory=list)
    """What else in its file had the same shape, and so is not it under a new name."""
    code: str
    is_held_out: bool = False
    fields: dict[str, Any] = field(default_factory=dict)
    """The row as it was read, with whatever other tools put there."""
    lines: tuple[int, ...] = ()
    """Where it stands in the labels file. Of several rows for the same code, the newest is last."""

    @property
    def id(self) -> str:
        return digest(repr(self.fields))

    @property
    def said(self) -> str:
        """`O(n²), linear search`."""
        names = [] if self.algorithms is None else self.algorithms or ["no algorithm"]
        bounds = [wording.CLASS_BOUNDS[self.label]] if self.label else []
        return ", ".join([*bounds, *map(wording.algorithm, names)])

    def over(self, old: "Label") -> "Label":
        """This label, with what it leaves unsaid taken from an earlier one."""
        algorithms = old.algorithms if self.algorithms is None else self.algorithms
        return replace(self, label=self.label or old.label, algorithms=algorithms, lines=old.lines + self.lines)


@dataclass(slots=True)
class Labels:
    rows: list[Label] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A message for each line that is no label."""
    lines: list[str] = field(default_factory=list)

    def put(self, new: Label, old: Label | None = None) -> Label:
        if old:
            self.lines[old.lines[-1] - 1] = _written(new := new.over(old), old.fields)
        else:
            self.lines.append(_written(new, {}))
        return new

    def remove(self, label: Label) -> None:
        for number in label.lines:
            self.lines[number - 1] = ""


def private_folder(workspace: Path) -> Path:
    """For what belongs to a workspace but must not be in it, where a commit could spread or plant it."""
    from platformdirs import user_data_dir

    name = hashlib.sha256(os.fsencode(workspace.resolve())).hexdigest()[:16]
    return Path(os.environ.get("BIGOLENS_DATA_DIR") or user_data_dir("bigolens"), "workspaces", name)


def lock(workspace: Path) -> AbstractContextManager[object]:
    """Keeps other windows from changing the workspace's labels or its model."""
    from filelock import FileLock

    return FileLock(private_folder(workspace) / "labels.lock", timeout=_LOCK_SECONDS)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def dedent(code: str) -> list[str]:
    """The lines of `code`, less its first line's indentation."""
    indent = code[: len(code) - len(code.lstrip(" \t"))]
    return [line.removeprefix(indent).rstrip() for line in re.split(r"\r\n|\r|\n", code)]


def fingerprint(code: str, language: str) -> str:
    """Of whole lines, however they are indented. It identifies the function of a row that has no `shape`."""
    return digest("\n".join(filter(None, dedent(code))) if LANGUAGES[language].is_indented else "".join(code.split()))


def text_of(file: Path) -> str:
    """With line feeds. Spreadsheets and PowerShell write UTF-16, with a byte-order mark."""
    try:
        data = file.read_bytes()
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except OSError as error:
        raise LabelsError(f"{file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LabelsError(f"{file}:{line}: not UTF-8 text; save the file as UTF-8") from error
    return re.sub(r"\r\n?", "\n", text)


def read(file: Path) -> Labels:
    """A workspace that has no labels file has no labels."""
    lines = [] if file.name == FILE_NAME and not os.path.lexists(file) else text_of(file).split("\n")
    return replace(parse(file, json_lines(lines)), lines=lines)


def json_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


@contextmanager
def editing(file: Path) -> Iterator[Labels]:
    """Each line that the block leaves alone is written back as it was, readable or not."""
    try:
        with lock(file.parent):
            yield (stored := read(file))
            replace_file(file, "".join(f"{line}\n" for line in stored.lines if line).encode(errors="backslashreplace"))
    except OSError as error:
        raise LabelsError(f"{file} could not be written, and is unchanged: {error}") from error


def parse(file: Path, records: Iterable[tuple[int, str | dict[str, Any]]]) -> Labels:
    """A record is a line of JSON or a table's row, with its line number."""
    found = Labels()
    for line, record in records:
        try:
            found.rows.append(_parsed(json.loads(record) if isinstance(record, str) else record, line))
        except json.JSONDecodeError as error:
            found.problems.append(f"{file}:{line}: not a JSON object on one line ({error.msg})")
        except ValueError as error:
            found.problems.append(f"{file}:{line}: {error}")
    return found


def _parsed(fields: Any, line: int) -> Label:
    if not isinstance(fields, dict):
        raise ValueError("a row must be an object with `code` and `language`")
    # A spreadsheet or a data frame may have turned the number into text, or given it decimals.
    if not re.fullmatch(rf"{VERSION}([.,]0+)?", version := str(fields.get("version") or VERSION).strip()):
        raise ValueError(f"format version {version} needs a newer Big-O Lens")
    if not (code := _text(fields, "code")):
        raise ValueError("`code` is missing")
    if not (language := _choice(fields, "language", (*LANGUAGES,))):
        raise ValueError("`language` is missing")
    label, algorithms = _choice(fields, "label", CLASSES), _algorithms(fields.get("algorithms"))
    if not label and algorithms is None:
        raise ValueError("a row needs a `label`, `algorithms` or both")
    function, owner = _text(fields, "function").strip(), _text(fields, "labelled_class").strip()
    # Other tools may use these keys for something else.
    texts: dict[str, Any] = {key: fields[key] for key in _PLACE_FIELDS if isinstance(fields.get(key), str)}
    return Label(
        **texts,
        name=function or owner,
        is_class=bool(owner and not function),
        label=label,
        algorithms=algorithms,
        language=language,
        twins=twins if isinstance(twins := fields.get("twins"), list) else [],
        code=code,
        is_held_out=_choice(fields, "split", ("train", "dev", "test")) in ("dev", "test"),
        fields=fields,
        lines=(line,),
    )


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if value is not None and not isinstance(value, str):
        raise ValueError(f"`{key}` must be text")
    return value if value and value.strip() else ""


def _choice(fields: dict[str, Any], key: str, choices: tuple[str, ...]) -> str | None:
    value = _text(fields, key).strip().lower()
    if value and value not in choices:
        raise ValueError(f"`{key}` is {value!r}; use one of {', '.join(choices)}")
    return value or None


def _algorithms(value: object) -> list[str] | None:
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    if isinstance(value, str):
        value = [name.strip("[]\"' ") for name in re.split("[,;]", value)]
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise ValueError("`algorithms` must be a list of names")
    return [*dict.fromkeys(algorithm_name(name) for name in value if name.strip())]


def _written(label: Label, before: dict[str, Any]) -> str:
    own = {
        "version": VERSION,
        "path": label.path,
        "labelled_class" if label.is_class else "function": label.name,
        "overload": label.overload,
        "label": label.label,
        "algorithms": label.algorithms,
        "choices": before.get("choices") if label.algorithms == before.get("algorithms") else len(ALGORITHMS),
        "language": label.language,
        "fingerprint": label.fingerprint,
        "shape": label.shape,
        "helpers": label.helpers,
        "twins": label.twins or None,
        # Versions of one function are near-copies; sharing a group keeps them on one side of a validation split.
        "group": before.get("group") or f"{label.path}:{label.name}",
        "code": label.code,
    }
    kept = {key: value for key, value in before.items() if key not in own}
    return json.dumps({key: value for key, value in own.items() if value not in (None, "")} | kept, ensure_ascii=False)
