"""What the surveys of saved files found, kept between runs so that one changed file has no other read again."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

import msgspec

from bigolens.workspace.survey import Heir

Stamp = tuple[int, int, int, int]
_Found = TypeVar("_Found")
_COARSEST_FILE_TIME_NS = 2_000_000_000


def stamp_of(path: str) -> Stamp | None:
    """It differs after any change to the file. None where the last one is too recent for that to hold."""
    try:
        state = os.stat(path)
    except OSError:
        return None
    # The change time moves even when a tool puts the old modification time back.
    is_settled = max(state.st_mtime_ns, state.st_ctime_ns) < time.time_ns() - _COARSEST_FILE_TIME_NS
    return (hash(state.st_ino), state.st_size, state.st_mtime_ns, state.st_ctime_ns) if is_settled else None


class Surveyed(msgspec.Struct):
    """By path, each with the stamp that the file had before it was read."""

    heirs: dict[str, tuple[Stamp, tuple[Heir, ...]]] = {}
    functions: dict[str, tuple[Stamp, str]] = {}

    def update(self, other: "Surveyed") -> None:
        self.heirs |= other.heirs
        self.functions |= other.functions

    def under(self, root: str) -> "Surveyed":
        """Less the files that are gone."""
        inside = os.path.join(root, "")
        kept = {path for path in (*self.heirs, *self.functions) if path.startswith(inside) and os.path.exists(path)}
        return Surveyed(
            {path: found for path, found in self.heirs.items() if path in kept},
            {path: found for path, found in self.functions.items() if path in kept},
        )


class SurveyMemory:
    def __init__(self, known: Surveyed) -> None:
        self.known = known
        self._learned = Surveyed()

    def heirs(self, path: str, survey: Callable[[], tuple[Heir, ...]]) -> tuple[Heir, ...]:
        return _recalled(path, survey, self.known.heirs, self._learned.heirs)

    def functions(self, path: str, survey: Callable[[], str]) -> str:
        return _recalled(path, survey, self.known.functions, self._learned.functions)

    def take_learned(self) -> Surveyed:
        """What has been surveyed since this was last asked."""
        learned, self._learned = self._learned, Surveyed()
        return learned


def _recalled(
    path: str,
    survey: Callable[[], _Found],
    known: dict[str, tuple[Stamp, _Found]],
    learned: dict[str, tuple[Stamp, _Found]],
) -> _Found:
    stamp = stamp_of(path)
    if path in known and known[path][0] == stamp:
        return known[path][1]
    found = survey()
    if stamp and path.isprintable():  # A name that is not valid UTF-8 cannot be stored.
        known[path] = learned[path] = stamp, found
    return found
