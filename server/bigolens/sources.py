"""Finds a folder's source files, leaving out what is ignored, excluded or somebody else's."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from bigolens.languages import is_source
from bigolens.settings import Settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_DEPENDENCY_FOLDERS = {"node_modules", "bower_components", "site-packages", "dist-packages", "vendor", "third_party"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_PROJECT_MARKS = ("pyproject.toml", "setup.py", "package.json", "tsconfig.json", "pom.xml", "CMakeLists.txt")
_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]


def source_files(folder: Path, settings: Settings) -> Iterator[str]:
    """Absolute paths, in order. A folder that cannot be listed is among them, so that it gets its error.

    Links to folders are not followed.
    """
    top = os.path.abspath(folder)
    _, inherited = _repository_of(Path(top))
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
        if current != top and names & _ENVIRONMENT_MARKS:
            continue
        if ".gitignore" in names:
            ignores += _read_ignores(current, ".gitignore")
        folders = []
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            is_wanted = entry.name not in _DEPENDENCY_FOLDERS if is_folder else _is_source(entry.path)
            path = entry.path + os.sep * is_folder
            if is_wanted and entry.name[0] != "." and not settings.excludes(path) and not _is_ignored(path, ignores):
                if is_folder:
                    folders.append((entry.path, ignores))
                elif not (entry.is_symlink() and os.path.isdir(path)):
                    yield path
        pending += reversed(folders)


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


def _is_source(path: str) -> bool:
    return is_source(path) and not path.endswith(".min.js")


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
