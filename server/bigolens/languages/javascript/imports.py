"""What a name that is imported or required stands for."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from bigolens import ir
from bigolens.edits import Edit
from bigolens.languages.javascript.exports import exports_in
from bigolens.languages.javascript.locating import Locator
from bigolens.workspace.inquiry import Inquiry, agreed
from bigolens.workspace.survey import Survey, stem_of

_DEFAULT_IMPORT = re.compile(
    r"""(?:import|const|let|var) ([\w$]+)(?:, \{[^}]*\})?(?: from |\s*=\s*require\()['"]([^'"]+)"""
)


class _Survey(Survey):
    """A default export goes by the name of its file."""

    renames_imports = True

    def renamed(self, text: str) -> list[tuple[str, str]]:
        return super().renamed(text) + [(stem_of(source), alias) for alias, source in _DEFAULT_IMPORT.findall(text)]

    def exported_names(self, path: str) -> set[str]:
        return {stem_of(path)}


class Resolver(Inquiry):
    survey = _Survey()

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        imported = module.imports.get(name)
        return imported and self._imported(module, imported)

    def exported(self, module: ir.Module, name: str) -> ir.Definition | None:
        return self._guarded(self._exported, module, name)

    def imported(self, importer: ir.Module, source: str) -> ir.Module | None:
        return self._locate(importer, source)

    @staticmethod
    def widen(edit: Edit, old_source: bytes) -> bool:
        before, now = exports_in(old_source), exports_in(edit.module.source)
        edit.names |= {name for name, _ in before.items() ^ now.items()}
        edit.names |= {name for name, own in now.items() if own in edit.names}
        return bool(before) == bool(now)

    def _imported(self, importer: ir.Module, imported: ir.Import) -> ir.Definition:
        found = None
        if source := self._locate(importer, imported.source):
            found = self.exported(source, imported.name) if imported.name else self._whole(source)
        return found or ir.External(".".join(filter(None, imported)))

    def _exported(self, module: ir.Module, name: str) -> ir.Definition | None:
        whole = self._whole(module)
        if name == "default":
            return self._own(module, name) or whole
        if whole is not module:
            member = self.exported(whole, name) if isinstance(whole, ir.Module) else self.inside(whole, name)
            if member:
                return member
        return self._passed_on(module, name) if module.wildcard_imports else self._own(module, name)

    def _own(self, module: ir.Module, name: str) -> ir.Definition | None:
        """A module may export one thing under the name that it uses for another."""
        origin = exports_in(module.source).get(name, name)
        return self._imported(module, origin) if isinstance(origin, ir.Import) else self.lookup(module, origin)

    def _passed_on(self, barrel: ir.Module, name: str) -> ir.Definition | None:
        """Through `export *`. A CommonJS module does not list its exports, so its name counts only without a rival."""
        unlisted = []
        for module in self._starred(barrel):
            exports = exports_in(module.source)
            if name in exports:
                return self._own(module, name)
            if not exports and (found := self.lookup(module, name)):
                unlisted.append(found)
        return agreed(unlisted)

    def _starred(self, barrel: ir.Module) -> Iterator[ir.Module]:
        """The module, and those whose names it passes on. Each is loaded only when it is reached."""
        modules = [barrel]
        yield barrel
        for module in modules:
            for written in module.wildcard_imports:
                if (source := self._locate(module, written)) and source not in modules:
                    modules.append(source)
                    yield source

    def _whole(self, module: ir.Module) -> ir.Definition:
        return self.lookup(module, ir.WHOLE_EXPORT) or module

    @cached_property
    def _locate(self) -> Callable[[ir.Module, str], ir.Module | None]:
        return cache(Locator(self).locate)
