"""Whether a cached result's dependencies still hold, without reading the whole project to find out."""

import hashlib
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from bigolens.cache import Cache, analyser_version
from bigolens.settings import Settings
from bigolens.sources import source_files
from bigolens.workspace.disk import Disk

_PROJECT_WIDE = ("overriding\0", "defining\0")
"""Questions whose answers take reading every file under the root that they name."""
_MOST_FILES = 100_000
_COARSEST_FILE_TIME_NS = 2_000_000_000


@dataclass
class _Survey:
    key: str | None
    """None where the project changed too recently for its times to be trusted."""
    answers: dict[str, str]
    has_grown: bool = False


class Freshness:
    """Project-wide answers are kept for as long as no source file under their root is touched."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._disk = Disk()
        self._settled_before = time.time_ns() - _COARSEST_FILE_TIME_NS
        self._surveys: dict[str, _Survey] = {}

    def holds(self, dependencies: Mapping[str, str]) -> bool:
        for question, answer in dependencies.items():
            survey = self._survey(question)
            if survey and question in survey.answers:
                if survey.answers[question] != answer:
                    return False
            elif self._disk.is_current({question: answer}):
                self.note({question: answer})
            else:
                return False
        return True

    def note(self, dependencies: Mapping[str, str]) -> None:
        """Takes answers that were found during this run."""
        for question, answer in dependencies.items():
            if (survey := self._survey(question)) and question not in survey.answers:
                survey.answers[question], survey.has_grown = answer, True

    def save(self) -> None:
        for root, survey in self._surveys.items():
            if survey.has_grown and survey.key and survey.key == self._key(root):
                self._cache.set(survey.key, msgspec.msgpack.encode(survey.answers))

    def _survey(self, question: str) -> _Survey | None:
        if not question.startswith(_PROJECT_WIDE):
            return None
        if (root := question.split("\0")[1]) not in self._surveys:
            key = self._key(root)
            stored = key and self._cache.get(key)
            self._surveys[root] = _Survey(key, msgspec.msgpack.decode(stored, type=dict[str, str]) if stored else {})
        return self._surveys[root]

    def _key(self, root: str) -> str | None:
        files = list(islice(source_files(Path(root), Settings()), _MOST_FILES))
        try:
            states = [os.stat(path) for path in files]
        except OSError:
            return None
        # The change time moves even when a tool puts the old modification time back.
        marks = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in states]
        if any(max(mark[2:]) >= self._settled_before for mark in marks):
            return None
        return "survey:" + hashlib.sha256(ascii((analyser_version(), root, files, marks)).encode()).hexdigest()
