"""The file that an import names. `sys.path` is not known, so it is judged from the layout and the imports."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import accumulate

from bigolens import ir
from bigolens.workspace.inquiry import Inquiry, agreed, is_inside, joined

PACKAGE = "__init__.py"
_NEVER_SHADOWED = frozenset(
    {"array", "bisect", "collections", "copy", "functools", "heapq", "itertools", "math", "queue", "random", "string"}
    | {"io", "operator", "os", "re", "sys", "time", "typing"}
    | {"abc", "atexit", "builtins", "codecs", "encodings", "errno", "gc", "marshal", "posix", "site", "stat"}
)
"""An exercise saved as `queue.py` is not what its neighbours mean to import, and the last are part of Python itself."""
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib", "python")
_IMPORT = re.compile(r"^[ \t]*+(?:from[ \t]++([\w.]++)[ \t]++)?import\b[ \t]*+(\([^)]{0,5000}|.*)", re.M)
_DOTTED = re.compile(r"\bas\s+\w+|#.*|(\w[\w.]*)")
_MAIN_GUARD = re.compile(rb"""\A#!|__name__\s*==\s*['"]__main__""")
_CHANGES_PATH = re.compile(rb"sys\.path(?:\.insert|\[:0\]|\s*=[^=])")
_PYTEST_FILE = re.compile(r"test_.*|.*_test\.py|conftest\.py")
_FIXTURES = re.compile(r"fixtures?|examples?|samples?|stubs|docs?|_?vendor(ed)?")


class _Standing(Enum):
    """What a folder is to a file below it."""

    ON_THE_PATH = auto()
    PACKAGE = auto()
    EITHER = auto()


class Locator:
    def __init__(self, files: Inquiry) -> None:
        self._files = files
        self._homes = cache(self._homes_of)
        self._dotted_imports = cache(lambda source: dotted_imports(source.decode(errors="replace")))

    def locate(self, importer: ir.Module, source: str) -> ir.Module | None:
        names = list(filter(None, source.split(".")))
        if dots := _dots(source):
            return self.below(joined(importer.path, *[".."] * dots), names, source)
        if not names or names[0] in _NEVER_SHADOWED:
            return None
        homes = self._homes(importer, names[0])
        if homes and self._file_of(os.path.join(homes[-1], names[0])):
            is_disputed = any(self._offers(part, importer, source) for part in homes[:-1])
            return None if is_disputed else self.below(homes[-1], names, source)
        found = [module for home in homes if (module := self.below(home, names, source))]
        return next((module for module in found if not is_namespace(module)), found[0] if found else None)

    def _offers(self, part: str, importer: ir.Module, source: str) -> bool:
        """Whether a nearer folder has what is imported. It loses to a package, but a script may not see that."""
        stem = os.path.join(part, *source.split("."))
        members = [each.name for each in importer.imports.values() if each.source == source and each.name]
        is_there = any(map(self._file_of, [stem, *(os.path.join(stem, member) for member in members)]))
        return is_there and not _is_collected(importer)

    def below(self, folder: str, names: list[str], dotted: str) -> ir.Module | None:
        """`a.py` hides a folder `a` without `__init__.py`, and everything in that."""
        for position, name in enumerate(names, 1):
            folder = os.path.join(folder, name)
            if (path := self._file_of(folder)) and not _is_package_file(path):
                return self._files.module(path) if position == len(names) else None
        package = os.path.join(folder, PACKAGE)
        if self._files.is_file(package):
            return self._files.module(package)
        return ir.Module(package, "python", b"", package=dotted) if self._files.is_folder(folder) else None

    def _file_of(self, stem: str) -> str | None:
        if self._files.is_folder(stem) and self._is_package(stem):
            return os.path.join(stem, PACKAGE)
        return f"{stem}.py" if self._files.is_file(f"{stem}.py") else None

    def _is_package(self, folder: str) -> bool:
        return self._files.holds_any(folder, [PACKAGE])

    def _homes_of(self, importer: ir.Module, name: str) -> list[str]:
        """The folders with a mere folder of this name, up to the first with a module or a package of it."""
        is_standard, parts = name in sys.stdlib_module_names, []
        for folder in self._search_path(importer.path, is_standard):
            stem = os.path.join(folder, name)
            path = self._file_of(stem)
            if path == importer.path and not _is_package_file(path):
                continue
            if not path:
                if self._files.is_folder(stem) and self._standing(folder, importer, name) is not _Standing.PACKAGE:
                    parts.append(folder)
            elif (standing := self._standing(folder, importer, name)) is not _Standing.PACKAGE:
                is_sure = standing is _Standing.ON_THE_PATH and not self._may_be_overtaken(importer, path, name)
                return [*parts, folder] if is_sure else []
        if is_standard:
            return []
        if installed := self._installed(importer.path, name):
            return [*parts, installed]
        is_sure = all(self._standing(part, importer, name) is _Standing.ON_THE_PATH for part in parts)
        return parts if is_sure else []

    def _search_path(self, path: str, is_standard: bool) -> list[str]:
        """The folders above the file, and their `src`. Only the nearest can come before the standard library."""
        folders = self._files.folders_above(path)
        if self._is_package(self._files.root):
            folders.insert(-1, os.path.dirname(self._files.root))
        if is_standard:
            home = next((folder for folder in folders if not self._is_package(folder)), self._files.root)
            return [] if self._files.holds_any(home, ["os.py"]) else [home]
        found = []
        for folder in folders:
            source = os.path.join(folder, "src")
            has_source = self._files.is_folder(source) and not self._is_package(folder)
            found += [folder, source] if has_source and source not in folders else [folder]
        return found

    def _standing(self, folder: str, importer: ir.Module, name: str) -> _Standing:
        """A script's folder is on the path. A package's is not, with or without `__init__.py`."""
        if not (is_inside(importer.path, folder) and is_inside(folder + os.sep, self._files.root)):
            return _Standing.ON_THE_PATH
        inner = os.path.relpath(importer.path, folder).removesuffix(".py").split(os.sep)
        sources = [imported.source for imported in importer.imports.values()] + importer.wildcard_imports
        if any(_dots(source) >= len(inner) for source in sources):
            return _Standing.PACKAGE
        if inner[0] == name and len(inner) > 1 and not self._is_package(folder):  # It imports its own package.
            return _Standing.ON_THE_PATH
        is_collected = _is_collected(importer)
        is_script = len(inner) == 1 and not is_collected and _is_script(importer)
        names_folder = any(self._leads_into(folder, source) for source in self._dotted_imports(importer.source))
        if self._is_package(folder) and folder != self._files.root and os.path.basename(folder) != "src":
            return _Standing.EITHER if is_script and not names_folder else _Standing.PACKAGE
        if is_collected and not self._is_package(folder):  # pytest puts a test's folder on the path.
            return _Standing.ON_THE_PATH
        if names_folder or self._is_imported_from_above(folder, inner[0]):
            return _Standing.EITHER if is_script else _Standing.PACKAGE
        is_nested = any(map(self._is_package, self._files.folders_above(folder)[:-1]))
        if not is_script and (is_nested or self._is_imported_from_above(folder, name)):
            return _Standing.EITHER
        return _Standing.ON_THE_PATH

    def _leads_into(self, folder: str, source: str) -> bool:
        """Whether an import reaches one of the folder's modules by way of the folder's own name."""
        first, _, rest = source.partition(".")
        if first != os.path.basename(folder) or not rest or self._is_package(os.path.join(folder, first)):
            return False
        return bool(self._file_of(os.path.join(folder, rest.partition(".")[0])))

    def _is_imported_from_above(self, folder: str, name: str) -> bool:
        """Whether some file imports `name` as a part of the folder."""
        while folder != self._files.root and os.path.basename(folder).isidentifier():
            folder, name = os.path.dirname(folder), f"{os.path.basename(folder)}.{name}"
            reach = os.path.dirname(folder) if os.path.basename(folder) == "src" else folder
            if any(is_inside(path, reach) for path in self._files.search("defining", "python", name)):
                return True
        return False

    def _may_be_overtaken(self, importer: ir.Module, path: str, name: str) -> bool:
        """Whether the file puts a folder first on `sys.path` that may hold another module of this name."""
        if not _CHANGES_PATH.search(importer.source):
            return False
        for ending in (f"{name}.py", os.path.join(name, PACKAGE)):
            for rival in set(self._files.search("ending", ending)) - {path, importer.path}:
                home = rival.removesuffix(os.sep + ending)
                quoted = rb"""['"/\\]%b['"/\\]""" % re.escape(os.fsencode(os.path.basename(home)))
                if is_inside(importer.path, home) or re.search(quoted, importer.source):
                    return True
        return False

    def _installed(self, importer: str, name: str) -> str | None:
        """The folder of the only package of this name that one of the workspace's projects installs."""
        homes = (joined(path, "..", "..") for path in self._files.search("ending", os.path.join(name, PACKAGE)))
        return agreed(home for home in homes if self._is_installed(home, name, importer))

    def _is_installed(self, home: str, name: str, importer: str) -> bool:
        """A fixture, or another submission's package, is not."""
        if self._is_package(home) or not is_inside(home, self._files.root):
            return False
        common = os.path.commonpath([home, importer])
        apart = os.path.relpath(home, common)
        if self._files.is_test(apart + os.sep) or any(map(_FIXTURES.fullmatch, apart.split(os.sep))):
            return False
        project, folder = os.path.split(home)
        if self._files.holds_any(home, _PROJECT_FILES):
            return True
        if folder in _SOURCE_FOLDERS and (project == common or self._files.holds_any(project, _PROJECT_FILES)):
            return True
        for above in self._files.folders_above(home):
            named = self._files.configuration(os.path.join(above, "pyproject.toml"), _tools_strings) or ()
            if any(joined(above, each) in (home, os.path.join(home, name)) for each in named):
                return True
        # A layout such as `server/shop/` beside `tests/`.
        return project == common and self._files.is_test(os.path.relpath(importer, common).split(os.sep)[0] + os.sep)


def dotted_imports(text: str) -> set[str]:
    """`from a.b import c` gives `a.b` and `a.b.c`."""
    found: set[str] = set()
    for source, imported in _IMPORT.findall(text):
        for name in (source, *(f"{source}.{each}" for each in _DOTTED.findall(imported) if each)):
            found.update(list(accumulate(name.lstrip(".").split("."), "{}.{}".format))[1:])
    return found


def is_namespace(module: ir.Module) -> bool:
    """A folder without `__init__.py`. Its `package` is the name that it was imported by."""
    return bool(module.package)


def _is_package_file(path: str) -> bool:
    return os.path.basename(path) == PACKAGE


def _dots(source: str) -> int:
    return len(source) - len(source.lstrip("."))


def _is_collected(module: ir.Module) -> bool:
    return bool(_PYTEST_FILE.fullmatch(os.path.basename(module.path)))


def _is_script(module: ir.Module) -> bool:
    stem, suffix = os.path.splitext(os.path.basename(module.path))
    return suffix != ".py" or not stem.isidentifier() or bool(_MAIN_GUARD.search(module.source))


def _tools_strings(text: str) -> set[str]:
    """Every build tool has its own key for the folder of the packages, so any string under `[tool]` may name it."""
    try:
        return set(_strings_in(tomllib.loads(text).get("tool")))
    except (ValueError, RecursionError):
        return set()


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)
