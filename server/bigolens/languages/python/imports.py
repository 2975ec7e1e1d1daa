"""Python's imports."""

import os
import re
from collections.abc import Callable
from functools import cache, cached_property

from bigolens import ir
from bigolens.edits import Edit
from bigolens.languages.python.locating import PACKAGE, Locator, dotted_imports, is_namespace
from bigolens.workspace.inquiry import Inquiry
from bigolens.workspace.survey import Survey


class _Survey(Survey):
    class_heading = re.compile(r"class[ \t]+(\w+)(?:\[[^\]]{0,200}\])?\s*(\([^:]{0,500})?")
    function_heading = re.compile(r"\n[ \t]++(?:(?:async )?def[ \t]+(\w+)|(\w++)[ \t]*+=[ \t]*+lambda)")
    renames_imports = True

    def function_names(self, text: str) -> set[str]:
        """With the dotted names that the file imports, which show that a folder serves as a package."""
        return super().function_names(text) | dotted_imports(text)


class Resolver(Inquiry):
    survey = _Survey()

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        starred = (
            (written, found)
            for written in reversed(module.wildcard_imports)
            if (source := self._locate(module, written)) and _is_public(source, name)
            if (found := self.lookup(source, name))
        )
        if (imported := module.imports.get(name)) is None:
            return next((found for _, found in starred), None)
        named, outside = self._imported(module, imported), ir.External(".".join(filter(None, imported)))
        # A later `*` that holds the name too replaces it, if that line runs.
        if named and any(found != named and _is_starred_after(module, written, name) for written, found in starred):
            return outside
        return named or outside

    def _imported(self, importer: ir.Module, imported: ir.Import) -> ir.Definition | None:
        source = self._locate(importer, imported.source)
        if not (source and imported.name):
            return source
        if is_namespace(source) and not imported.source.startswith("."):  # Its parts may be in several folders.
            return self._locate(importer, f"{imported.source}.{imported.name}")
        return self.exported(source, imported.name)

    def exported(self, module: ir.Module, name: str) -> ir.Definition | None:
        found = self.lookup(module, name)
        if found is None and os.path.basename(module.path) == PACKAGE:
            return self._locator.below(os.path.dirname(module.path), [name], f"{module.package}.{name}")
        return found

    def member(self, importer: ir.Module, module: ir.Module, name: str) -> ir.Definition | None:
        """A mere folder called `numpy` leaves `numpy.sum` to the library."""
        found = super().member(importer, module, name)
        return found or (ir.External(f"{module.package}.{name}") if is_namespace(module) else None)

    @staticmethod
    def import_statement(name: str, imported: ir.Import) -> str:
        source, member = imported
        statement = f"from {source} import {member}" if member else f"import {source}"
        return statement + ("\n" if name == (member or source) else f" as {name}\n")

    @staticmethod
    def widen(edit: Edit, old_source: bytes) -> bool:
        """What a `*` brings depends on the order of the lines."""
        edit.changes_imports |= bool(edit.module.wildcard_imports and edit.module.top_level in edit.changed)
        return "__all__" not in edit.names

    def is_importable(self, owner: ir.Class) -> bool:
        return os.path.basename(owner.module.path).removesuffix(".py").isidentifier()

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self)

    @cached_property
    def _locate(self) -> Callable[[ir.Module, str], ir.Module | None]:
        """A package's `__init__.py` may have hundreds of `*` imports, and each name is sought in all of them."""
        return cache(self._locator.locate)


def _is_starred_after(module: ir.Module, source: str, name: str) -> bool:
    star = rb"from\s+%b\s+import\s*\*" % re.escape(source.encode())
    mention = re.search(rb"\b%b\b" % re.escape(name.encode()), module.source)
    return bool(re.compile(star).search(module.source, mention.end() if mention else 0))


def _is_public(module: ir.Module, name: str) -> bool:
    match module.definitions.get("__all__"):
        case ir.Variable(is_reassigned=False, assignments=[(ir.Literal(items=items), _)]):
            return any(not isinstance(item, ir.Const) or item.value == name for item in items)
    return not name.startswith("_")
