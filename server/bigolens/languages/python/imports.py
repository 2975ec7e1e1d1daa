"""Python's imports."""

import os
import re
import sys
from collections.abc import Callable
from functools import cache, cached_property

from bigolens import ir
from bigolens.workspace.inquiry import Inquiry, joined
from bigolens.workspace.survey import Survey

_PACKAGE = "__init__.py"
_NEVER_SHADOWED = frozenset(
    {"array", "bisect", "collections", "copy", "functools", "heapq", "itertools", "math", "queue", "random", "string"}
    | {"io", "operator", "os", "re", "sys", "time", "typing"}
)
"""An exercise saved as `queue.py` is not what its neighbours mean to import."""


class _Survey(Survey):
    class_heading = re.compile(r"class[ \t]+(\w+)(?:\[[^\]]{0,200}\])?\s*(\([^:]{0,500})?")
    function_heading = re.compile(r"\n[ \t]++(?:(?:async )?def[ \t]+(\w+)|(\w++)[ \t]*+=[ \t]*+lambda)")
    renames_imports = True


class Resolver(Inquiry):
    survey = _Survey()

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        if imported := module.imports.get(name):
            source = self._locate(module, imported.source)
            found = self.exported(source, imported.name) if source and imported.name else source
            return found or ir.External(".".join(filter(None, imported)))
        for written in reversed(module.wildcard_imports):
            source = self._starred(module, written)
            if source and _is_public(source, name) and (found := self.lookup(source, name)):
                return found
        return None

    def exported(self, module: ir.Module, name: str) -> ir.Definition | None:
        found = self.lookup(module, name)
        if found is None and os.path.basename(module.path) == _PACKAGE:
            return self._at(joined(module.path, "..", name), may_be_bare=True)
        return found

    @staticmethod
    def import_statement(name: str, imported: ir.Import) -> str:
        source, member = imported
        statement = f"from {source} import {member}" if member else f"import {source}"
        return statement + ("\n" if name == (member or source) else f" as {name}\n")

    def is_importable(self, owner: ir.Class) -> bool:
        return os.path.basename(owner.module.path).removesuffix(".py").isidentifier()

    @cached_property
    def _starred(self) -> Callable[[ir.Module, str], ir.Module | None]:
        """A package's `__init__.py` may have hundreds of these imports, and each name is sought in all of them."""
        return cache(self._locate)

    def _locate(self, importer: ir.Module, source: str) -> ir.Module | None:
        names = source.lstrip(".").split(".")
        if dots := len(source) - len(source.lstrip(".")):
            return self._at(joined(importer.path, *[".."] * dots, *names), may_be_bare=True)
        if names[0] in _NEVER_SHADOWED:
            return None
        is_standard, bases = names[0] in sys.stdlib_module_names, self._search_path(importer.path)
        if is_standard and self.is_file(joined(bases[0], "os.py")):
            return None
        for base in bases[:1] if is_standard else bases:
            found = self._at(joined(base, *names))
            if found and (found is not importer or os.path.basename(found.path) == _PACKAGE):
                return found
        if is_standard:
            return None
        packages = self.search("ending", os.path.join(names[0], _PACKAGE))
        outermost = [path for path in packages if not self.is_file(joined(path, "..", "..", _PACKAGE))]
        if len(outermost) == 1:  # A layout such as `server/shop/`.
            return self._at(joined(outermost[0], "..", "..", *names), may_be_bare=True)
        return next(filter(None, (self._at(joined(base, *names), may_be_bare=True) for base in bases)), None)

    def _search_path(self, path: str) -> list[str]:
        """The folders that may be on `sys.path`: those above the file that are no package, and their `src`."""
        folders = self.folders_above(path)
        plain = [folder for folder in folders if not self.is_file(joined(folder, _PACKAGE))]
        if self.root not in plain:
            plain += [os.path.dirname(self.root), self.root]
        sources = (joined(folder, "src") for folder in plain)
        return plain + [source for source in sources if self.is_folder(source)]

    def _at(self, stem: str, may_be_bare: bool = False) -> ir.Module | None:
        """`may_be_bare` accepts a folder without `__init__.py`."""
        package = os.path.join(stem, _PACKAGE)
        is_folder = self.is_folder(stem)
        found = (self.module(package) if is_folder else None) or self.module(f"{stem}.py")
        return ir.Module(package, "python", b"") if not found and may_be_bare and is_folder else found


def _is_public(module: ir.Module, name: str) -> bool:
    match module.definitions.get("__all__"):
        case ir.Variable(is_reassigned=False, assignments=[(ir.Literal(items=items), _)]):
            return any(not isinstance(item, ir.Const) or item.value == name for item in items)
    return not name.startswith("_")
