"""The include paths of compile_commands.json."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bigolens.workspace.configuration import json_in, strings_in, typed
from bigolens.workspace.inquiry import is_inside, joined

_FLAG = re.compile(r"(-iquote|-isystem|-idirafter|--include-directory=?|[-/]I|[-/]external:I|[-/]imsvc)(.*)", re.S)
_ORDINARY = ("-I", "/I", "--include-directory", "--include-directory=")


class SearchPath(NamedTuple):
    quoted: tuple[str, ...]
    angled: tuple[str, ...]


class _Command(NamedTuple):
    """Less the name of its source file, so that a target's files in one folder share a command."""

    directory: str
    line: str | tuple[str, ...]


class Database:
    def __init__(self, text: str) -> None:
        self._entries = [typed(dict, entry) for entry in typed(list, json_in(text))]
        self._commands = cache(self._commands_by_file)
        self._search_path = cache(_search_path)
        self.paths_under = cache(self._paths_under)

    def paths_of(self, home: str, file: str) -> set[SearchPath]:
        """`home` is the folder that holds the database."""
        return set(filter(None, map(self._search_path, self._commands(home).get(file, ()))))

    def _paths_under(self, home: str, folder: str) -> set[SearchPath]:
        return {path for file in self._commands(home) if is_inside(file, folder) for path in self.paths_of(home, file)}

    def _commands_by_file(self, home: str) -> dict[str, set[_Command]]:
        found: dict[str, set[_Command]] = {}
        for entry in self._entries:
            directory, file = joined(home, typed(str, entry.get("directory"))), typed(str, entry.get("file"))
            name = os.path.basename(file)
            words = tuple(word for word in strings_in(typed(list, entry.get("arguments"))) if name not in word)
            line = words or typed(str, entry.get("command")).replace(name, "_")
            if name and line:
                found.setdefault(joined(directory, file), set()).add(_Command(directory, line))
        return found


def _search_path(command: _Command) -> SearchPath | None:
    """In the compiler's order. None where the line cannot be split, or keeps flags in a response file."""
    try:
        # On Windows a backslash separates folders, and escapes nothing.
        words = shlex.split(command.line.replace(os.sep, "/")) if isinstance(command.line, str) else command.line
    except ValueError:
        return None
    if any(word.startswith("@") and not word.endswith(".modmap") for word in words):
        return None
    flags = [(flag, joined(command.directory, folder)) for flag, folder in _flags(iter(words))]
    last = [folder for flag, folder in flags if flag == "-idirafter"]
    system = [folder for flag, folder in flags if flag not in (*_ORDINARY, "-iquote", "-idirafter")]
    # A system folder keeps its late place, however else it is named.
    early = [(flag, folder) for flag, folder in flags if folder not in system + last]
    angled = (*(folder for flag, folder in early if flag in _ORDINARY), *system, *last)
    return SearchPath((*(folder for flag, folder in early if flag == "-iquote"), *angled), angled)


def _flags(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if match := _FLAG.fullmatch(word):
            yield match[1], match[2] or next(words, "")
