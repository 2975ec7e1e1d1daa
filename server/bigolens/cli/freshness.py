"""Whether a cached result's dependencies still hold, without reading the whole project to find out."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from bigolens.cache import Cache, analyser_version
from bigolens.languages import language_of
from bigolens.settings import Settings
from bigolens.sources import source_files
from bigolens.workspace.disk import Disk, digest
from bigolens.workspace.surveyed import Surveyed, SurveyMemory, stamp_of

Answers = Mapping[str, str]
_ANSWERS = msgspec.msgpack.Decoder(dict[str, str])
_PROJECT_WIDE = ("overriding\0", "defining\0")
"""Questions whose answers take reading every file under the root that they name."""
_TEXT = "text\0"
_MOST_FILES = 100_000


class _Edit(NamedTuple):
    """A change that leaves every name that a file had as it was."""

    path: str
    new_names: tuple[str, ...]


@dataclass
class _Project:
    key: str | None
    """None where it changed too recently for its times to be trusted."""
    answers: dict[str, str]
    has_grown: bool = False


class Freshness:
    """Project-wide answers are kept for as long as no source file under their root is touched."""

    def __init__(self, store: Cache) -> None:
        self._cache = store
        self._memory = SurveyMemory(Surveyed())
        self._disk = Disk(self._memory)
        self._projects: dict[str, _Project] = {}
        self._edits: dict[str, set[_Edit] | None] = {}
        """By the key of a record of dependencies: the edits since it was made, or None if it no longer holds."""
        self._answered: dict[str, str] = {}
        self._files_read: dict[str, list[str]] = {}
        self._texts_kept: set[str] = set()
        self._edit_of = cache(self._find_edit)
        self._spells = cache(self._find_spelling)
        self._recalled_roots: set[str] = set()
        self._has_new_surveys = False

    def holds(self, keys: list[str], used: str | None) -> bool:
        """A file that was only searched for names may have been edited, so long as those names mean the same."""
        edits: set[_Edit] = set()
        for key in keys:
            if (found := self._edits_since(key)) is None:
                return False
            edits |= found
        if not edits:
            return True
        if used is None or not {edit.path for edit in edits}.isdisjoint(used.split("\0")):
            return False
        return not any(self._may_seek(key, edit) for edit in edits if edit.new_names for key in keys)

    def keep(self, records: Mapping[str, Answers], surveyed: Surveyed) -> None:
        """Takes what was found during this run."""
        for key, answers in records.items():
            if self._edits.get(key) != set():
                self._edits[key], self._files_read[key] = set(), _files_read(answers)
                self._cache.set(f"asked:{key}", msgspec.msgpack.encode(answers))
                for question, answer in answers.items():
                    self._note(question, answer)
                self._keep_texts(self._files_read[key])
        self._memory.known.update(surveyed)
        self._has_new_surveys |= surveyed != Surveyed()

    def surveyed(self, roots: Iterable[str]) -> Surveyed:
        """What earlier runs found in the files under these roots."""
        for root in set(roots) - self._recalled_roots:
            self._recalled_roots.add(root)
            if stored := self._cache.get(_surveys_key(root)):
                self._memory.known.update(msgspec.msgpack.decode(stored, type=Surveyed))
        return self._memory.known

    def save(self) -> None:
        for root, project in self._projects.items():
            if project.has_grown and project.key and project.key == _state_key(root):
                self._cache.set(project.key, msgspec.msgpack.encode(project.answers))
        if self._has_new_surveys or self._memory.take_learned() != Surveyed():
            for root in self._recalled_roots:
                self._cache.set(_surveys_key(root), msgspec.msgpack.encode(self._memory.known.under(root)))

    def _keep_texts(self, paths: list[str]) -> None:
        for path in set(paths) - self._texts_kept:
            self._texts_kept.add(path)
            if language_of(path):
                text = self._disk.peek(path)
                self._cache.set(f"text:{digest(text)}", text.encode(errors="surrogatepass"))

    def _edits_since(self, key: str) -> set[_Edit] | None:
        if key not in self._edits:
            stored = self._cache.get(f"asked:{key}")
            answers = _ANSWERS.decode(stored) if stored else {}
            self._files_read[key] = _files_read(answers)
            self._edits[key] = self._edits_among(answers) if answers else None
        return self._edits[key]

    def _edits_among(self, answers: Answers) -> set[_Edit] | None:
        edits = set()
        for question, before in answers.items() - self._answered.items():
            now = self._answered[question] = self._answer(question)
            if now != before:
                path = question.removeprefix(_TEXT)
                if path == question or not (edit := self._edit_of(path, before, now)):
                    return None
                edits.add(edit)
        return edits

    def _find_edit(self, path: str, before: str, now: str) -> _Edit | None:
        """By the digests of two texts. The answer is stored, so that only the first run needs a parser."""
        key = _key("edit", path, before, now)
        if not (stored := self._cache.get(key)):
            old, new = self._cache.get(f"text:{before}"), self._disk.peek(path)
            if old is None or digest(new) != now:
                return None
            from bigolens.workspace.local_edits import new_names

            stored = msgspec.msgpack.encode(new_names(path, old.decode(errors="surrogatepass"), new))
            self._cache.set(key, stored)
        names = msgspec.msgpack.decode(stored)
        return None if names is None else _Edit(path, tuple(names))

    def _may_seek(self, key: str, edit: _Edit) -> bool:
        return any(self._spells(path, edit.new_names) for path in self._files_read[key] if path != edit.path)

    def _find_spelling(self, path: str, names: tuple[str, ...]) -> bool:
        text = self._disk.peek(path)
        return any(name in text for name in names)

    def _answer(self, question: str) -> str:
        project, parts = self._project(question), tuple(question.split("\0"))
        if project is None:
            return self._disk.ask(parts)
        if question not in project.answers:
            self.surveyed([parts[1]])
            self._note(question, self._disk.ask(parts))
        return project.answers[question]

    def _note(self, question: str, answer: str) -> None:
        if (project := self._project(question)) and question not in project.answers:
            project.answers[question], project.has_grown = answer, True

    def _project(self, question: str) -> _Project | None:
        if not question.startswith(_PROJECT_WIDE):
            return None
        if (root := question.split("\0")[1]) not in self._projects:
            key = _state_key(root)
            stored = key and self._cache.get(key)
            self._projects[root] = _Project(key, _ANSWERS.decode(stored) if stored else {})
        return self._projects[root]


def _files_read(answers: Answers) -> list[str]:
    return [question.removeprefix(_TEXT) for question in answers if question.startswith(_TEXT)]


def _state_key(root: str) -> str | None:
    files = list(islice(source_files(Path(root), Settings()), _MOST_FILES))
    stamps = list(map(stamp_of, files))
    return None if None in stamps else _key("project", root, files, stamps)


def _surveys_key(root: str) -> str:
    return _key("surveys", root)


def _key(kind: str, *parts: object) -> str:
    return f"{kind}:{hashlib.sha256(ascii((analyser_version(), parts)).encode()).hexdigest()}"
