"""Loads the user's modules, instrumented if there is a meter."""

from __future__ import annotations

import ast
import builtins
import importlib
import io
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from .counting import Meter
from .instrument import Instrument
from .prelude import supply_missing_names


class _Input(io.TextIOWrapper):
    """An empty standard input that tells whether it was looked at."""

    was_used = False

    def __getattribute__(self, name: str) -> Any:
        _Input.was_used = True
        return super().__getattribute__(name)


class Loader:
    def __init__(self, task: dict[str, Any], meter: Meter | None) -> None:
        self._root, self._meter = os.path.join(task["root"], ""), meter
        self.own_files: set[str] = meter.own_files if meter else set()
        self._plain_files: set[str] = meter.plain_files if meter else set()
        self.texts = {each["path"]: each["text"] for each in (task["function"], task["generator"]) if each}
        sys.stdin = _Input(io.BytesIO())
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def load(self, path: str) -> ModuleType:
        """Under its name in its package, so that relative imports work. It is never `__main__`."""
        if found := next((each for each in self.modules if each.__file__ == path), None):
            return found
        folder, file = os.path.split(path)
        parts = [] if file == "__init__.py" else [os.path.splitext(file)[0]]
        while os.path.isfile(os.path.join(folder, "__init__.py")):
            folder, package = os.path.split(folder)
            parts.insert(0, package)
        sys.path[:1] = [folder]
        sys.path += [self._root, os.path.join(self._root, "src")]
        name = ".".join(parts)
        if parts[0] not in sys.modules and file.endswith(".py") and all(map(str.isidentifier, parts)):
            module = importlib.import_module(name)
            if getattr(module, "__file__", None) == path:
                return module
        name = f"_measured_{len(self.own_files)}"
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path
        self.execute(module, path)
        return module

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader):
            if spec.loader.path in self.texts:
                spec.loader = _GivenSource(self, spec.loader)
            elif self._is_own(spec.loader.path):
                self.own_files.add(spec.loader.path)
                self._plain_files.add(spec.loader.path)
        return spec

    def _is_own(self, path: str) -> bool:
        is_installed = "site-packages" in path or path.startswith(os.path.dirname(os.__file__) + os.sep)
        return path.startswith(self._root) and not is_installed

    @property
    def modules(self) -> list[ModuleType]:
        """The user's."""
        return [
            each
            for each in list(sys.modules.values())
            if isinstance(each, ModuleType) and vars(each).get("__file__") in self.own_files
        ]

    def execute(self, module: ModuleType, path: str) -> None:
        tree = ast.parse(self.texts[path], path)
        self.own_files.add(path)
        supply_missing_names(tree, vars(builtins))
        if self._meter:
            tree = Instrument(self._meter, path).visit(tree)
        # A script's statements that read its input fail, and so may those after them. Its functions are still defined.
        futures = [each for each in tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
        _Input.was_used = False
        for statement in tree.body:
            try:
                exec(_compiled([*futures, statement], path), vars(module))
            except (Exception, SystemExit):
                if not _Input.was_used:
                    raise


def _compiled(statements: list[ast.stmt], path: str) -> CodeType:
    return compile(ast.Module(statements, []), path, "exec", dont_inherit=True)


class _GivenSource(SourceFileLoader):
    def __init__(self, loader: Loader, plain: SourceFileLoader) -> None:
        super().__init__(plain.name, plain.path)
        self._loader = loader

    def exec_module(self, module: ModuleType) -> None:
        self._loader.execute(module, self.path)
