"""The file that an `#include` names: by the build's include paths, or else by the layout."""

import os
import re
from functools import cache

from bigolens import ir
from bigolens.languages.cpp.compile_commands import Database, SearchPath
from bigolens.workspace.inquiry import Inquiry, agreed, joined

_DATABASES = ("compile_commands.json", os.path.join("build", "compile_commands.json"))
_INCLUDE_FOLDERS = ("include", "includes", "inc", "src", "lib", "headers")
_BUILD_FILES = ("CMakeLists.txt", "Makefile", "makefile", "Makefile.am", "meson.build", "MODULE.bazel", "WORKSPACE")
_SYSTEM_HEADER = re.compile(
    r"(assert|complex|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal|std[a-z]+|string|strings|threads"
    r"|time|uchar|wchar|wctype|conio|dirent|dlfcn|endian|fcntl|getopt|glob|io|malloc|memory|netdb|poll|process|pthread"
    r"|regex|sched|search|semaphore|syslog|termios|unistd|windows|(sys|arpa|net|netinet|linux)/.*)\.h"
)


class Locator:
    def __init__(self, files: Inquiry) -> None:
        self._files = files
        self._builds = cache(self._builds_of)
        self._by_layout = cache(self._likely)

    def locate(self, unit: ir.Module, includer: ir.Module, written: str) -> ir.Module | None:
        """`unit` is the file being compiled, whose include paths also serve the headers that it reaches."""
        path = self._path(unit.path, includer, written)
        return self._files.module(path) if path else None

    def _path(self, unit: str, includer: ir.Module, written: str) -> str | None:
        is_angled = _is_angled(includer, written)
        if not is_angled and self._files.is_file(beside := joined(includer.path, "..", written)):
            return beside
        is_compiled, builds = self._builds(unit)
        for search_paths in builds:
            hits = (self._first(each.angled if is_angled else each.quoted, written) for each in search_paths)
            if found := set(filter(None, hits)):
                return agreed(found)
        return None if is_compiled else self._by_layout(includer.path, written, is_angled)

    # The compilation database

    def _builds_of(self, unit: str) -> tuple[bool, list[set[SearchPath]]]:
        """Whether the database compiles this file, and the include paths to try.

        A header has no command of its own, so it gets those of the other files, the nearest first.
        """
        above = self._files.folders_above(unit)
        for path in (joined(folder, name) for folder in above for name in _DATABASES):
            if database := self._files.configuration(path, Database):
                home = os.path.dirname(path)
                if own := database.paths_of(home, unit):
                    return True, [own]
                return False, [database.paths_under(home, folder) for folder in above]
        return False, []

    def _first(self, folders: tuple[str, ...], written: str) -> str | None:
        """A header outside the workspace is not read, but it hides those after it."""
        return next(filter(self._files.exists, (joined(folder, written) for folder in folders)), None)

    # The layout

    def _likely(self, includer: str, written: str, is_angled: bool) -> str | None:
        """The only candidate in a folder above the includer or in its `include`; failing any, in the same build."""
        if is_angled and _SYSTEM_HEADER.fullmatch(written):
            return None
        above, ending = self._files.folders_above(includer), os.path.normpath(written)
        is_bare = os.sep not in ending
        # `<zlib.h>` beside a file of that name is a wrapper's way to reach the real one.
        near = [each for each in above if not (is_angled and is_bare) or os.path.basename(each) in _INCLUDE_FOLDERS]
        near += [joined(each, name) for each in above for name in _INCLUDE_FOLDERS]
        paths = (joined(folder, written) for folder in near if self._files.is_folder(folder))
        if found := {path for path in paths if path != includer and self._files.is_file(path)}:
            return agreed(found)
        others = self._files.search("ending", ending)
        return agreed(path for path in others if self._is_in_the_build(path, ending, includer))

    def _is_in_the_build(self, path: str, ending: str, includer: str) -> bool:
        """Another submission's `util.h` is not, nor a test's stand-in."""
        folder = path.removesuffix(os.sep + ending)
        if path == includer or not (os.sep in ending or os.path.basename(folder) in _INCLUDE_FOLDERS):
            return False
        return self._files.may_use(includer, path) and self._files.holds_any(
            os.path.commonpath([path, includer]), _BUILD_FILES
        )


def _is_angled(includer: ir.Module, written: str) -> bool:
    name = written.encode()
    return b'"%b"' % name not in includer.source and b"<%b>" % name in includer.source
