"""tsconfig.json and jsconfig.json: which project a file is in, and what that says of paths."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

from bigolens.languages import language_of
from bigolens.languages.javascript.packages import Conditions, Packages, split_name, star_matches
from bigolens.workspace.configuration import json_in, matches_glob, strings_in, typed
from bigolens.workspace.inquiry import Inquiry, agreed, is_inside, joined

_TSCONFIG, _JSCONFIG = "tsconfig.json", "jsconfig.json"
_STRING = r'("(?:\\.|[^"\\])*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.S)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")
_OWN_FOLDER = "${configDir}"
_MOST_BASES = 20
_OF_A_BASE = Conditions(true=frozenset({"node", "require", "types"}), false=frozenset({"import"}))


class _Setting(NamedTuple):
    value: Any
    folder: str
    """That of the file that wrote it, which its paths start from."""


class Project(NamedTuple):
    path: str
    settings: dict[str, _Setting]
    """The compiler's options with `files`, `include` and `exclude`, inherited ones too."""
    references: list[str]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    def option(self, name: str) -> Any:
        return self.settings[name].value if name in self.settings else None

    def place(self, name: str) -> str | None:
        """An option that is one path."""
        return next(iter(self._places(name)), None)

    def includes(self, path: str) -> bool:
        if path in self._places("files"):
            return True
        allows_javascript = self.path.endswith(_JSCONFIG) or self.option("allowJs") or self.option("checkJs")
        if language_of(path) == "javascript" and not allows_javascript:
            return False
        takes_all = self.option("files") is None and self.option("include") is None
        is_taken = is_inside(path, self.folder) if takes_all else self._matches("include", path)
        return is_taken and not self._matches("exclude", path)

    def aliased(self, source: str) -> list[str] | None:
        """The targets of the exact key of `paths`, or else of the pattern with the longest prefix."""
        table = typed(dict, self.option("paths"))
        stars = {source: ""} if source in table else star_matches(table, source)
        if not stars:
            return None
        best = max(stars, key=lambda pattern: pattern.find("*"))
        base = self.place("baseUrl") or self.settings["paths"].folder
        targets = [each.replace("*", stars[best] or "*", 1) for each in strings_in(table[best])]
        return [os.path.join(*self._anchored(target, base)) for target in targets]

    def source_of(self, output: str) -> str | None:
        """Where the source of a compiled file is, but for its suffix."""
        built = self.place("outDir")
        if not (built and is_inside(output, built)):
            return None
        return os.path.join(self.place("rootDir") or self._common_folder(), os.path.relpath(output, built))

    def _common_folder(self) -> str:
        inputs = self._places("include") + [os.path.dirname(path) for path in self._places("files")]
        if self.option("composite") or not inputs or not all(is_inside(each + os.sep, self.folder) for each in inputs):
            return self.folder
        return os.sep.join(takewhile(lambda part: "*" not in part, os.path.commonpath(inputs).split(os.sep)))

    def _anchored(self, written: str, folder: str) -> tuple[str, str]:
        """The folder that a path starts from, and the path."""
        written = written.replace("\\", "/")
        return (self.folder, written.replace(_OWN_FOLDER, ".")) if _OWN_FOLDER in written else (folder, written)

    def _written(self, name: str) -> list[tuple[str, str]]:
        return [self._anchored(each, self.settings[name].folder) for each in strings_in(self.option(name))]

    def _places(self, name: str) -> list[str]:
        return [joined(*each) for each in self._written(name)]

    def _matches(self, name: str, path: str) -> bool:
        return any(matches_glob(path, pattern, folder) for folder, pattern in self._written(name))


class Projects:
    def __init__(self, files: Inquiry, packages: Packages) -> None:
        self._files, self._packages = files, packages
        self._at = cache(self._read)
        self.of = cache(self._of)

    def _of(self, path: str) -> Project:
        """The nearest project, or the one among its references that includes the file.

        Tests are often left out, yet run with their package's aliases. Another package's file has none.
        """
        for folder in self._files.folders_above(path):
            if projects := self._in(folder):
                package = self._packages.around(path)
                spare = [] if package and is_inside(package.folder, folder) else projects
                including = (project for project in self._with_references(projects) if project.includes(path))
                if found := next(including, None) or next(iter(spare), None):
                    return found
                break
        return Project("", {}, [])

    def building(self, folder: str) -> Iterator[Project]:
        """The projects that may compile the package in this folder."""
        return self._with_references(self._in(folder, ("tsconfig.build.json", _TSCONFIG)))

    def _in(self, folder: str, names: tuple[str, ...] = (_TSCONFIG, _JSCONFIG)) -> list[Project]:
        return [self._at(path) for name in names if self._files.is_file(path := os.path.join(folder, name))]

    def _with_references(self, projects: list[Project]) -> Iterator[Project]:
        paths = [project.path for project in projects]
        for path in paths:
            yield (project := self._at(path))
            paths += [referenced for referenced in project.references if referenced not in paths]

    def _read(self, path: str) -> Project:
        written = (typed(dict, each).get("path") for each in typed(list, self._fields(path).get("references")))
        places = [joined(path, "..", each.replace("\\", "/")) for each in strings_in(list(written))]
        references = [each if each.endswith(".json") else os.path.join(each, _TSCONFIG) for each in places]
        return Project(path, self._settings(path, []), references)

    def _settings(self, path: str, read: list[str]) -> dict[str, _Setting]:
        """A later base overrides an earlier one, and the file overrides them all."""
        read.append(path)
        fields = self._fields(path)
        settings: dict[str, _Setting] = {}
        for written in strings_in(fields.get("extends")):
            if len(read) <= _MOST_BASES and (base := self._base(path, written.replace("\\", "/"))):
                settings |= self._settings(base, read)
        inputs = {name: fields[name] for name in ("files", "include", "exclude") if name in fields}
        own = typed(dict, fields.get("compilerOptions")) | inputs
        return settings | {name: _Setting(value, os.path.dirname(path)) for name, value in own.items()}

    def _base(self, path: str, written: str) -> str | None:
        folder, target = os.path.dirname(path), written
        if not written.startswith(("./", "../")):
            name, target = split_name(written)
            if not (package := self._packages.named(path, name)):
                return None
            folder = package.folder
            if package.has_exports:
                target = agreed(package.exported(target, _OF_A_BASE)) or ""
        stem = joined(folder, target)
        return next(filter(self._files.is_file, (stem, stem + ".json", os.path.join(stem, _TSCONFIG))), None)

    def _fields(self, path: str) -> dict[str, Any]:
        return typed(dict, self._files.configuration(path, _json_with_comments))


def _json_with_comments(text: str) -> object:
    return json_in(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
