"""Java's packages and imports."""

import os
import re

from bigolens import ir
from bigolens.workspace.inquiry import Inquiry, joined
from bigolens.workspace.survey import Survey, stem_of

_ANONYMOUS_CLASS = re.compile(r"new ([\w.]+)(?:<[^;(){}]{0,200}>)?\([^;{}]{0,200}\)\s*\{")


class _Survey(Survey):
    def classes(self, text: str) -> list[tuple[str, str]]:
        return super().classes(text) + [("", base) for base in _ANONYMOUS_CLASS.findall(text)]


class Resolver(Inquiry):
    survey = _Survey()

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        if imported := module.imports.get(name):
            dotted = f"{imported.source}.{name}"
            return self._named(module, dotted) or ir.External(dotted)
        if "." in name:
            return self._named(module, name)
        is_type = name[0].isupper()
        if is_type and (found := self._in_package(module, module.package, name)):
            return found
        for source in (*module.wildcard_imports, *filter(None, [module.type_qualifiers.get(name)])):
            if imported_found := self._named(module, f"{source}.{name}"):
                return imported_found
        return self._inherited_class(module, name) if is_type else None

    def is_importable(self, owner: ir.Class) -> bool:
        while owner.outer:
            owner = owner.outer
        return owner.name == stem_of(owner.module.path)

    def _named(self, importer: ir.Module, dotted: str) -> ir.Definition | None:
        """A package, a class in it, then members: the class is the first name with a capital."""
        names = dotted.split(".")
        first = next((position for position, name in enumerate(names) if name[:1].isupper()), None)
        if not first or names[0] in ("java", "javax"):
            return None
        found: ir.Definition | None = self._in_package(importer, ".".join(names[:first]), names[first])
        for name in names[first + 1 :]:
            found = self.inside(found, name)
        return found

    def _in_package(self, importer: ir.Module, package: str, name: str) -> ir.Class | None:
        """The class in the file of its name. A neighbour's other classes stay its own."""
        file = f"{name}.java"
        ending = os.path.join(*package.split("."), file)
        source_root = joined(importer.path, "..", *[".." for part in importer.package.split(".") if part])
        module = self.module(
            joined(importer.path, "..", file) if package == importer.package else joined(source_root, ending)
        )
        if module is None and package and (path := self.nearest(self.search("ending", ending), importer.path)):
            module = self.module(path)
        found = module.definitions.get(name) if module and module.package == package else None
        return found if isinstance(found, ir.Class) else None

    def _inherited_class(self, module: ir.Module, name: str) -> ir.Class | None:
        lineage = list(module.classes)
        for owner in lineage:
            if owner.module is not module and isinstance(found := self.inside(owner, name), ir.Class):
                return found
            for base in owner.bases:
                if isinstance(parent := self._base(owner.module, base.name), ir.Class) and parent not in lineage:
                    lineage.append(parent)
        return None

    def _base(self, module: ir.Module, name: str) -> ir.Definition | None:
        """Without a search of the bases' bases, which would go round in circles."""
        if name in module.definitions or name in module.imports:
            return self.lookup(module, name)
        return self._in_package(module, module.package, name)
