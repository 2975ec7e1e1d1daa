"""Finds a folder's source files, leaving out what is ignored, excluded or somebody else's."""

import os
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bigolens.languages import is_source
from bigolens.settings import Settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_DEPENDENCY_FOLDERS = {
    *("node_modules", "bower_components", "site-packages", "dist-packages", "vendor", "third_party"),
    *("__pycache__", "__MACOSX"),
}
_ARCHIVES = {"zip", "tar", "gz", "tgz", "bz2", "xz", "zst", "7z", "rar", "jar"}
_CODE = {
    *("cs", "go", "rs", "rb", "kt", "swift", "scala", "php", "hs", "ml", "lua", "pl", "r", "jl", "dart", "m"),
    *("pas", "f90", "ex", "erl", "clj", "rkt", "scm", "lisp", "groovy", "vb", "fs", "zig", "pyx", "asm"),
}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_PROJECT_MARKS = ("pyproject.toml", "setup.py", "package.json", "tsconfig.json", "pom.xml", "CMakeLists.txt")
_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]
_TEST_PATH = re.compile(
    r"(^|/)(tests?|testing|__tests__|__mocks__)/|(^|/)(test[_.]|testutil|conftest\.)|([_.](test|spec)|Tests?)\.\w+$"
)
_PERIPHERAL_PATH = re.compile(
    r"(^|/)(tests?[-_][^/]+|[^/]+[-_]tests?|e2e|fixtures|bench|benchmarks?|examples|samples|demos|docs?|_?vendor(ed)?)/"
    r"|(^|/)bench(mark)?s?[_.]|([_.](bench|benchmark|perftest|stories)|Benchmarks?)\.\w+$"
)
_HEAD_BYTES = 4096
_OPENING_COMMENTS = re.compile(r"(?:\s|(?://|#(?!\s*(?:include|define))).*|/\*(?s:.*?)(?:\*/|\Z))*")
_GENERATED_MARKS = (("@generated",), ("generated", "do not edit"), ("/* eslint-disable */", "@ts-nocheck"))
"""All the phrases of one. A file that is exempt from every check is a tool's output, or a copy."""


class Reason(StrEnum):
    ARCHIVE = "an archive; unpack it to have it read"
    DEPENDENCIES = "a folder of dependencies or generated files"
    EMPTY = "an empty folder"
    EXCLUDED = "excluded by the settings or --exclude"
    HIDDEN = "hidden, as its name starts with a dot"
    IGNORED = "ignored by git"
    LINK = "a link to a folder"
    MINIFIED = "minified code"
    NO_SOURCE = "not recognised as source code"
    OTHER_LANGUAGE = "in a language that is not supported"


class Skipped(NamedTuple):
    path: str
    reason: Reason


def source_files(folder: Path, settings: Settings, only: Set[str] | None = None) -> Iterator[str]:
    return (each for each in contents(folder, settings, only=only) if isinstance(each, str))


def contents(
    folder: Path, settings: Settings, trusted: Path | None = None, only: Set[str] | None = None
) -> Iterator[str | Skipped]:
    """The absolute paths of source files, in order, and what is left out: a folder stands for all that it holds.

    With `trusted`, only the ignore files of that folder and those above it count.
    With `only`, no other files and folders than these are looked at.
    A folder that cannot be listed is among the source files, so that it gets its error.
    """
    top = os.path.abspath(folder)
    _, inherited = _repository_of(Path(top))
    inherited = tuple(each for each in inherited if trusted is None or trusted.is_relative_to(each[0]))
    # Whoever names an ignored folder wants its files.
    pending = [(top, () if _is_ignored(os.path.join(top, ""), inherited) else inherited)]
    while pending:
        current, ignores = pending.pop()
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError:
            yield current
            continue
        names = {entry.name for entry in entries}
        if current != top and (not names or names & _ENVIRONMENT_MARKS):
            yield Skipped(current, Reason.DEPENDENCIES if names else Reason.EMPTY)
            continue
        if ".gitignore" in names and (trusted is None or trusted.is_relative_to(current)):
            ignores += _read_ignores(current, ".gitignore")
        folders = []
        for entry in entries if only is None else (each for each in entries if each.path in only):
            if reason := _why_skipped(entry, settings, ignores):
                yield Skipped(entry.path, reason)
            elif entry.is_dir(follow_symlinks=False):
                folders.append((entry.path, ignores))
            else:
                yield entry.path
        pending += reversed(folders)


def _why_skipped(entry: os.DirEntry[str], settings: Settings, ignores: _Ignores) -> Reason | None:
    is_folder = entry.is_dir(follow_symlinks=False)
    path = entry.path + os.sep * is_folder
    if entry.name[0] == ".":
        return Reason.HIDDEN
    if settings.excludes(path):
        return Reason.EXCLUDED
    if is_folder and entry.name in _DEPENDENCY_FOLDERS:
        return Reason.DEPENDENCIES
    if entry.is_symlink() and os.path.isdir(path):
        return Reason.LINK
    if not is_folder and not is_source(path):
        suffix = os.path.splitext(entry.name)[1][1:].lower()
        return Reason.ARCHIVE if suffix in _ARCHIVES else Reason.OTHER_LANGUAGE if suffix in _CODE else Reason.NO_SOURCE
    if path.endswith(".min.js"):
        return Reason.MINIFIED
    return Reason.IGNORED if _is_ignored(path, ignores) else None


def is_test_path(relative: str) -> bool:
    """Whether a path from the project's root is that of test code."""
    return bool(_TEST_PATH.search(relative.replace(os.sep, "/")))


def is_peripheral_path(relative: str) -> bool:
    """Whether it is that of tests, benchmarks, examples or a copy of another project: code that is seldom sped up."""
    return is_test_path(relative) or bool(_PERIPHERAL_PATH.search(relative.replace(os.sep, "/")))


def is_peripheral(path: str, root: str | Path) -> bool:
    """By its path from the project's root, or because its opening comments say that nobody edits it."""
    if is_peripheral_path(os.path.relpath(path, root)):
        return True
    head = ""
    if os.path.isfile(path):  # Opening a pipe would block.
        with suppress(OSError), open(path, "rb") as file:
            head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").lower()
    comments = found[0] if (found := _OPENING_COMMENTS.match(head)) else ""
    return any(all(phrase in comments for phrase in phrases) for phrases in _GENERATED_MARKS)


def root_of(folder: Path) -> Path:
    """Where imports are resolved: the repository; failing that, the nearest project folder or the folder itself."""
    repository, ignores = _repository_of(folder)
    if repository and not _is_ignored(os.path.join(folder, ""), ignores):
        return repository
    # A folder that a repository ignores is no part of that project.
    above = takewhile(lambda each: each != repository, (folder, *folder.parents))
    return next((each for each in above if any(os.path.exists(each / mark) for mark in _PROJECT_MARKS)), folder)


def _repository_of(folder: Path) -> tuple[Path | None, _Ignores]:
    """With the ignore files that apply to the folder from above."""
    repository = next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)
    if not repository:
        return None, ()
    ignores = _read_ignores(str(repository), ".git/info/exclude")
    for parent in reversed(folder.parents):
        if parent.is_relative_to(repository):
            ignores += _read_ignores(str(parent), ".gitignore")
    return repository, ignores


def _read_ignores(folder: str, name: str) -> _Ignores:
    try:
        lines = Path(folder, name).read_text("utf-8-sig", "surrogateescape").split("\n")
    except OSError:
        return ()
    patterns = tuple(line for line in lines if line and not line.startswith("#"))
    return ((os.path.join(folder, ""), _compiled(patterns)),) if patterns else ()


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    """Git lets a malformed pattern match nothing, where pathspec rejects the whole file."""
    from pathspec import GitIgnoreSpec

    valid = []
    for pattern in patterns:
        with suppress(ValueError, re.error):
            valid.append(GitIgnoreSpec.from_lines([pattern]))
    return GitIgnoreSpec([each for spec in valid for each in spec.patterns])


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for prefix, spec in reversed(ignores):
        if (is_ignored := spec.check_file(path[len(prefix) :]).include) is not None:
            return is_ignored
    return False
