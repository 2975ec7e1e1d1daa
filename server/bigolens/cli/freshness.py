"""Whether a cached result's dependencies still hold, without reading the whole project to find out."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from bigolens.cache import Cache, analyser_version
from bigolens.settings import Settings
from bigolens.sources import source_files
from bigolens.workspace.disk import Disk
from bigolens.workspace.surveyed import Surveyed, SurveyMemory, stamp_of

Answers = Mapping[str, str]
_ANSWERS = msgspec.msgpack.Decoder(dict[str, str])
_PROJECT_WIDE = ("overriding\0", "defining\0")
"""Questions whose answers take reading every file under the root that they name."""
_MOST_FILES = 100_000


@dataclass
class _Project:
    key: str | None
    """None where it changed too recently for its times to be trusted."""
    answers: dict[str, str]
    has_grown: bool = False


class Freshness:
    """Project-wide answers are kept for as long as no source file under their root is touched."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._memory = SurveyMemory(Surveyed())
        self._disk = Disk(self._memory)
        self._projects: dict[str, _Project] = {}
        self._holds: dict[str, bool] = {}
        """By the key of a record of dependencies."""
        self._recalled_roots: set[str] = set()
        self._has_new_surveys = False

    def holds(self, keys: Iterable[str]) -> bool:
        return all(map(self._record_holds, keys))

    def keep(self, records: Mapping[str, Answers], surveyed: Surveyed) -> None:
        """Takes what was found during this run."""
        for key, answers in records.items():
            if not self._holds.get(key):
                self._holds[key] = True
                self._cache.set(f"asked:{key}", msgspec.msgpack.encode(answers))
                for question, answer in answers.items():
                    self._note(question, answer)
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

    def _record_holds(self, key: str) -> bool:
        if key not in self._holds:
            stored = self._cache.get(f"asked:{key}")
            answers = _ANSWERS.decode(stored).items() if stored else None
            self._holds[key] = answers is not None and all(self._answer(asked) == was for asked, was in answers)
        return self._holds[key]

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


def _state_key(root: str) -> str | None:
    files = list(islice(source_files(Path(root), Settings()), _MOST_FILES))
    stamps = list(map(stamp_of, files))
    return None if None in stamps else _key("project", root, files, stamps)


def _surveys_key(root: str) -> str:
    return _key("surveys", root)


def _key(kind: str, *parts: object) -> str:
    return f"{kind}:{hashlib.sha256(ascii((analyser_version(), parts)).encode()).hexdigest()}"
