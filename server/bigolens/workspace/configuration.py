"""Reading a project's configuration files, which may hold anything."""

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MANIFEST = "package.json"
_Kind = TypeVar("_Kind", str, list[Any], dict[str, Any])


def json_in(text: str) -> object:
    """None for broken text."""
    try:
        return msgspec.json.decode(text)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def typed(kind: type[_Kind], value: object) -> _Kind:
    """A value of another type counts as an empty one."""
    return value if isinstance(value, kind) else kind()


def strings_in(value: object) -> list[str]:
    """A string, or those of a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def matches_glob(path: str, pattern: str, folder: str) -> bool:
    """Whether a pattern, written in `folder`, matches the path or a folder above it."""
    parts = os.path.normpath(pattern).split(os.sep)
    while parts and parts[0] == "..":
        folder, parts = os.path.dirname(folder), parts[1:]
    inside = os.path.join(folder, "")
    if not path.startswith(inside):
        return False
    return parts in ([], ["."]) or _glob("/" + "/".join(parts)).match_file(path.removeprefix(inside))


@lru_cache(maxsize=256)
def _glob(pattern: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        return GitIgnoreSpec([])
