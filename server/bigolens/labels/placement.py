"""Which function or class each label belongs to now, and whether it has been edited since.

A label is for one definition. It stays while its file has one of that name, and only then follows its code elsewhere.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bigolens import labels, languages, settings
from bigolens.labels import Label
from bigolens.labels.outline import Definition, Outline, last_part
from bigolens.sources import source_files

_RESEMBLANCE = 0.6
"""The share of its lines that an edited function must have kept to be known under another name or in another file."""
_outline_of = lru_cache(maxsize=16)(Outline.of)


class State(StrEnum):
    CURRENT = "current"
    OUT_OF_DATE = "outOfDate"
    MISSING = "missing"


class Placed(NamedTuple):
    label: Label
    state: State
    path: str = ""
    definition: Definition | None = None


class _Identity(NamedTuple):
    shape: str
    helpers: str


def label_of(file: Outline, definition: Definition, code: str) -> Label:
    """A row that says nothing yet, with all that it takes to know the definition again."""
    shape = file.shape(definition)
    return Label(
        path=file.path,
        name=definition.name,
        is_class=definition.is_class,
        overload=file.overload(definition),
        language=file.language,
        fingerprint=file.fingerprint(definition),
        shape=shape,
        helpers=file.helpers(definition),
        twins=[each.name for each in file.definitions if each.name != definition.name and file.shape(each) == shape],
        code=code,
    )


def subject_of(label: Label, code: Outline) -> Definition | None:
    """What a label is about, in its own `code`. Failing its digests, the outermost of that name, then the first."""

    def rank(each: Definition) -> tuple[bool, bool, bool, int]:
        is_same = code.shape(each) == label.shape if label.shape else code.fingerprint(each) == label.fingerprint
        return each.name != label.name, not is_same, code.overload(each) != label.overload, each.name.count(".")

    similar = code.by_last_part.get(last_part(label.name), ())
    return min((each for each in similar if each.is_class == label.is_class), key=rank, default=None)


def distinct(rows: Iterable[Label]) -> list[Label]:
    """Rows for the same code in the same place, as a merge of two branches leaves them, are one label."""
    places: dict[object, list[Label]] = {}
    for row in rows:
        place = (row.path, row.name, row.is_class, row.overload) if row.path and row.name else row
        known = places.setdefault(place, [])
        old = next((each for each in known if _identity(each).shape == _identity(row).shape), None)
        known[:] = [*(each for each in known if each is not old), row.over(old) if old else row]
    return sorted((label for known in places.values() for label in known), key=lambda label: label.lines[-1])


def labels_of(root: Path, on_problem: Callable[[str], None]) -> list[Label]:
    """As many of a folder's labels as can be read. `on_problem` is told of the first that cannot."""
    try:
        found = labels.read(root / labels.FILE_NAME)
    except labels.LabelsError as error:
        found = labels.Labels(problems=[str(error)])
    for problem in found.problems[:1]:
        on_problem(problem)
    return distinct(found.rows)


@dataclass(frozen=True, slots=True)
class Folder:
    root: Path
    unsaved: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The text and language of open documents, by absolute path."""

    def place(self, rows: list[Label], file: Outline) -> dict[Definition, Placed]:
        """The labels of one file's definitions. Where two want the same one, the newer gets it."""
        placed: dict[Definition, Placed] = {}
        own = [row for row in rows if row.path == file.path and file.namesakes(row.name, row.is_class)]
        others = [row for row in rows if row not in own]
        steps: list[tuple[list[Label], Callable[[Label, Outline], list[Definition]], State]] = [
            (own, _unchanged, State.CURRENT),
            (others, _moved, State.CURRENT),
            (own, _edited, State.OUT_OF_DATE),
            (others, _moved_and_edited, State.OUT_OF_DATE),
        ]
        for waiting, candidates, state in steps:
            for row in waiting[::-1]:
                free = [each for each in candidates(row, file) if each not in placed]
                if free and (row.path == file.path or not self._is_at_home(row)):
                    best = max(free, key=lambda each: _closeness(row, file, each))
                    placed[best] = Placed(row, state, file.path, best)
                    waiting.remove(row)
        return placed

    def survey(self, rows: list[Label]) -> list[Placed]:
        """Where each label is. One whose file cannot be read, or that names no place, is taken to be current."""
        found = {row: Placed(row, State.CURRENT) for row in rows}

        def look_in(path: str) -> None:
            for each in self.place(rows, _outline_of(*self._read(path), path)).values():
                if found[each.label].state not in (State.CURRENT, each.state):
                    found[each.label] = each

        for path in {row.path for row in rows if row.path}:
            with suppress(languages.Refusal):
                self._read(path)
                found |= {row: Placed(row, State.MISSING) for row in rows if row.name and row.path == path}
        for path in self._paths_to_search(found):
            with suppress(languages.Refusal):
                look_in(path)
        return [*found.values()]

    def _paths_to_search(self, found: dict[Label, Placed]) -> Iterator[str]:
        """The labels' own files, then those that mention a label which is still missing."""
        yield from (homes := sorted({row.path for row in found if row.path}))
        if names := {last_part(row.name) for row, placed in found.items() if placed.state is State.MISSING}:
            for whole in source_files(self.root, settings.load(self.root)):
                with suppress(languages.Refusal):
                    path = Path(os.path.relpath(whole, self.root)).as_posix()
                    text, _ = self._read(path)
                    if path not in homes and any(name in text for name in names):
                        yield path

    def _is_at_home(self, row: Label) -> bool:
        try:
            return (row.name, row.is_class) in _names_in(*self._read(row.path), row.path)
        except languages.Refusal:
            return True

    def _read(self, path: str) -> tuple[str, str]:
        """A file's text and language. One that is gone, or outside the folder, is empty."""
        whole = os.path.abspath(self.root / path)
        if whole in self.unsaved:
            return self.unsaved[whole]
        if not (os.path.isfile(whole) and Path(whole).is_relative_to(os.path.abspath(self.root))):
            return "", "python"
        if not (language := languages.language_in(whole)):
            raise languages.Refusal("not a source file")
        return languages.read_source(whole), language


@lru_cache(maxsize=256)
def _names_in(text: str, language: str, path: str) -> set[tuple[str, bool]]:
    return {(each.name, each.is_class) for each in _outline_of(text, language, path).definitions}


@lru_cache(maxsize=4096)
def _identity(row: Label) -> _Identity:
    """A row that has no `shape` gets that of its code."""
    if not row.shape:
        with suppress(languages.Refusal):
            if subject := subject_of(row, code := Outline.of(row.code, row.language)):
                return _Identity(code.shape(subject), code.helpers(subject))
    return _Identity(row.shape or _fingerprint(row), row.helpers)


def _fingerprint(row: Label) -> str:
    return row.fingerprint or labels.fingerprint(row.code, row.language)


def _is_same(row: Label, file: Outline, definition: Definition) -> bool:
    has_same_text = not row.shape and file.fingerprint(definition) == _fingerprint(row)
    return has_same_text or bool(row.name and file.shape(definition) == _identity(row).shape)


def _may_be(row: Label, definition: Definition) -> bool:
    return definition.is_class == row.is_class and definition.name not in row.twins


def _unchanged(row: Label, file: Outline) -> list[Definition]:
    return [each for each in file.namesakes(row.name, row.is_class) if _is_same(row, file, each)]


def _edited(row: Label, file: Outline) -> list[Definition]:
    namesakes = file.namesakes(row.name, row.is_class)
    count = row.overload.rpartition(" ")[2]
    may_be_deleted = count.isdecimal() and len(namesakes) < int(count)
    return [each for each in namesakes if not may_be_deleted or _resemblance(row, file, each) >= _RESEMBLANCE]


def _moved(row: Label, file: Outline) -> list[Definition]:
    """Under any name in its own file, or under its own name in another. A twin with other helpers is not it."""
    near = file.definitions if row.path == file.path or not row.name else file.by_last_part.get(last_part(row.name), [])
    same = (each for each in near if _may_be(row, each) and _is_same(row, file, each))
    return [each for each in same if not row.name or file.helpers(each) in ("", _identity(row).helpers)]


def _moved_and_edited(row: Label, file: Outline) -> list[Definition]:
    near = file.namesakes(row.name, row.is_class)
    if row.name and row.path == file.path:
        near = [each for each in file.definitions if _may_be(row, each) and not _is_same(row, file, each)]
    return [each for each in near if _resemblance(row, file, each) >= _RESEMBLANCE]


def _closeness(row: Label, file: Outline, definition: Definition) -> tuple[bool, bool, bool, float]:
    """The code of an overload may hold its siblings too, so the order among them counts for more than a few lines."""
    resemblance, has_same_place = _resemblance(row, file, definition), file.overload(definition) == row.overload
    return definition.name == row.name, resemblance >= _RESEMBLANCE, has_same_place, resemblance


def _resemblance(row: Label, file: Outline, definition: Definition) -> float:
    """The share of a definition's lines, lone brackets aside, that the label's code has too."""
    old = {"".join(line.split()) for line in row.code.splitlines()}
    lines = ["".join(line.split()) for line in file.lines(definition) if any(map(str.isalnum, line))]
    return sum(line in old for line in lines) / max(len(lines), 1)
