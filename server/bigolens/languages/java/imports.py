"""Java's packages and imports."""

import os
import re
from functools import cached_property

from bigolens import ir
from bigolens.workspace.inquiry import Inquiry, joined
from bigolens.workspace.survey import Survey, stem_of

_ANONYMOUS_CLASS = re.compile(r"new ([\w.]+)(?:<[^;(){}]{0,200}>)?\([^;{}]{0,200}\)\s*\{")
_BUILD_FILES = ("pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts", "build.xml")
_CLASS_KEYWORD = re.compile(rb"(?<![.\w])(?:class|interface|enum|record)\s")


class _Survey(Survey):
    def classes(self, text: str) -> list[tuple[str, str]]:
        return super().classes(text) + [("", base) for base in _ANONYMOUS_CLASS.findall(text)]


class Resolver(Inquiry):
    survey = _Survey()

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        if "." in name:
            return self._named(module, name)
        found = self._imported(module, name) or self._on_demand(module, name)
        inherited = self._inherited_classes(module).get(name)
        if inherited is None or inherited is found:
            return found
        # An inherited class hides the others, but only inside its heir, and a name has one meaning in a file.
        return inherited if found is None or self._is_inherited_throughout(module, inherited) else None

    def _imported(self, module: ir.Module, name: str) -> ir.Definition | None:
        """By a single import, or from the file's own package."""
        if imported := module.imports.get(name):
            dotted = f"{imported.source}.{name}"
            return self._named(module, dotted) or ir.External(dotted)
        return self._in_package(module, module.package, name, is_implied=True) if name[:1].isupper() else None

    def _on_demand(self, module: ir.Module, name: str) -> ir.Definition | None:
        """Static methods of one name are overloads, whichever classes they come from."""
        methods: list[ir.Function] = []
        for source in (*module.wildcard_imports, *filter(None, [module.type_qualifiers.get(name)])):
            found = self._named(module, f"{source}.{name}")
            if isinstance(found, list):
                methods += [method for method in found if method.is_static and method not in methods]
            elif found and not (isinstance(found, ir.Class) and _is_hidden(found, module)):
                return methods or found
        return methods or None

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

    def _in_package(self, importer: ir.Module, package: str, name: str, is_implied: bool = False) -> ir.Class | None:
        """The class in the file of its name. A neighbour's other classes stay its own."""
        file = f"{name}.java"
        ending = os.path.join(*package.split("."), file)
        source_root = joined(importer.path, "..", *[".." for part in importer.package.split(".") if part])
        module = self.module(
            joined(importer.path, "..", file) if package == importer.package else joined(source_root, ending)
        )
        if module is None and package:
            paths = [path for path in self.search("ending", ending) if self.may_use(importer.path, path)]
            paths = [path for path in paths if not is_implied or self._is_built_with(importer.path, path)]
            module = self.module(path) if (path := self.nearest(paths, importer.path)) else None
        found = module.definitions.get(name) if module and module.package == package else None
        return found if isinstance(found, ir.Class) else None

    def _is_built_with(self, importer: str, path: str) -> bool:
        """Two submissions may use one package name, and the other's `Stack` is then not this one's."""
        common = os.path.commonpath([importer, path])
        is_its_test = self.is_test(os.path.relpath(importer, common).split(os.sep)[0] + os.sep)
        return is_its_test or "src" in common.split(os.sep)[-2:] or self.holds_any(common, _BUILD_FILES)

    @cached_property
    def _inherited(self) -> dict[ir.Module, dict[str, ir.Class]]:
        return {}

    def _inherited_classes(self, module: ir.Module) -> dict[str, ir.Class]:
        if module not in self._inherited:
            found = self._inherited[module] = {}
            for owner in self._lineage(module.classes):
                for inner in owner.module.classes if owner.module is not module else ():
                    if inner.outer is owner and not _is_hidden(inner, module):
                        found.setdefault(inner.name, inner)
        return self._inherited[module]

    def _is_inherited_throughout(self, module: ir.Module, inner: ir.Class) -> bool:
        outermost = [owner for owner in module.classes if owner.outer is None]
        is_in_heading = any(base.name == inner.name for owner in outermost for base in owner.bases)
        return not is_in_heading and all(inner.outer in self._lineage([owner]) for owner in outermost)

    def _lineage(self, heirs: list[ir.Class]) -> list[ir.Class]:
        lineage = list(heirs)
        for owner in lineage:
            for base in owner.bases:
                if isinstance(parent := self._base(owner.module, base.name), ir.Class) and parent not in lineage:
                    lineage.append(parent)
        return lineage

    def _base(self, module: ir.Module, name: str) -> ir.Definition | None:
        """Without a search of the bases' bases, which would go round in circles."""
        return module.definitions.get(name) or self._imported(module, name) or self._on_demand(module, name)


def _is_hidden(owner: ir.Class, importer: ir.Module) -> bool:
    """Whether its modifiers keep it from that file."""
    keyword = _CLASS_KEYWORD.search(owner.module.source, owner.start)
    modifiers = set(owner.module.source[owner.start : keyword.start() if keyword else owner.start].split())
    if owner.module.package == importer.package or (owner.outer and owner.outer.is_interface):
        return b"private" in modifiers
    return modifiers.isdisjoint((b"public", b"protected"))
