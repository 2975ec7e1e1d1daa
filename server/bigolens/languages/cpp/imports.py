"""C++'s includes, and the bodies of the functions that headers declare."""

import re
from collections.abc import Iterator
from functools import cached_property

from bigolens import ir
from bigolens.languages.cpp.locating import Locator
from bigolens.languages.registry import CPP_HEADERS
from bigolens.workspace.disk import Question
from bigolens.workspace.inquiry import Inquiry
from bigolens.workspace.survey import Survey, stem_of

_MOST_HEADERS = 300
_MOST_DEFINING_FILES = 16
_PROTOTYPE = re.compile(r"^[ \t]*+(?!return\b|else\b)\w[\w:<>,*& ]{0,200}[ *&>](\w++)\s*\([^;{}]{0,800}\)[\w ]*;", re.M)
_PROTOTYPE_MARK = ";"
_CALLED = re.compile(r"\b(\w++)\s*\(")


def is_header(path: str) -> bool:
    return path.lower().endswith(CPP_HEADERS)


def _signature(function: ir.Function) -> object:
    return tuple(param.type for param in function.params)


class _Survey(Survey):
    method_mark = "("

    def function_names(self, text: str) -> set[str]:
        return self.names_in_part(text, text)

    def names_in_part(self, part: str, text: str) -> set[str]:
        """A class may hold only the prototype."""
        called = _CALLED.findall(part) if self.class_heading.search(text) else ()
        announced = (name + _PROTOTYPE_MARK for name in _PROTOTYPE.findall(part))
        return super().function_names(part).union((name + self.method_mark for name in called), announced)


class Resolver(Inquiry):
    survey = _Survey()

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        if name in module.imports:
            return ir.External(".".join(filter(None, module.imports[name])))
        overloads: list[ir.Function] = []
        for header in self._visible(module):
            found = header.definitions.get(name) if header is not module else None
            if found and not isinstance(found, list):
                return overloads or found
            defined = found if isinstance(found, list) else []
            bodies = self._function_bodies(header, name, module) if name in header.declared_only else []
            overloads += [function for function in defined + bodies if function not in overloads]
        return overloads or self._announced_class(module, name)

    def _announced_class(self, header: ir.Module, name: str) -> ir.Class | None:
        """`class Table;` means the class that the header's own source file sees."""
        for suffix in (".cpp", ".cc", ".cxx", ".c") if name in header.declared_only and is_header(header.path) else ():
            path = self.nearest(self.search("ending", stem_of(header.path) + suffix), header.path)
            source = self.module(path) if path else None
            if source and header in self._visible(source) and isinstance(found := self.lookup(source, name), ir.Class):
                return found
        return None

    def member(self, importer: ir.Module, module: ir.Module, name: str) -> ir.Definition | None:
        """A namespace spans files, so its members are sought from the importer."""
        return super().member(importer, importer, name)

    def exported(self, module: ir.Module, name: str) -> ir.Definition | None:
        """The importer's own `f` is the last thing `util::f` may mean."""
        found = self.resolve(module, name)
        if isinstance(found, list):
            found = [function for function in found if function.module is not module]
        return found or module.definitions.get(name)

    @staticmethod
    def names_sought(question: Question) -> set[str]:
        if question[0] != "defining":
            return Inquiry.names_sought(question)
        owner, _, name = question[3].removesuffix(_PROTOTYPE_MARK).rpartition("::")
        return {name, ir.CONSTRUCTOR} if name == owner else {name}

    def is_importable(self, owner: ir.Class) -> bool:
        return is_header(owner.module.path)

    def bodies(self, owner: ir.Class, name: str) -> list[ir.Function]:
        declared = owner.methods.get(name, [])
        if not self.is_importable(owner) or not any(method.is_abstract for method in declared):
            return declared
        written = f"{owner.name}::{owner.name if name == ir.CONSTRUCTOR else name}"
        found = [
            method
            for module in self._defining(written)
            for partial in module.classes
            if partial.is_partial and partial.name == owner.name and self.lookup(module, owner.name) is owner
            for method in partial.methods.get(name, ())
        ]
        found = self._linked(found, owner.module, owner.module)
        arities = {len(method.params) for method in found}
        return [method for method in declared if not (method.is_abstract and len(method.params) in arities)] + found

    def is_declared_elsewhere(self, function: ir.Function) -> bool:
        return bool(set(self.search("defining", "cpp", function.name + _PROTOTYPE_MARK)) - {function.module.path})

    def _function_bodies(self, header: ir.Module, name: str, caller: ir.Module) -> list[ir.Function]:
        """Only from files that include the header: a name alone proves nothing."""
        found: list[ir.Function] = []
        for module in self._defining(name) if is_header(header.path) else ():
            if module is not header and header in self._visible(module):
                defined = module.definitions.get(name)
                if isinstance(defined, list) and module is not caller:
                    found += [each for each in defined if not module.source.startswith(b"static ", each.start)]
                for partial in module.classes:  # `int util::f() { … }`, where the header opens the namespace.
                    if partial.is_partial and header.definitions.get(partial.name) is header:
                        found += partial.methods.get(name, ())
        return self._linked(found, header, caller)

    def _defining(self, name: str) -> Iterator[ir.Module]:
        paths = self.search("defining", "cpp", name)
        return filter(None, map(self.module, paths if len(paths) <= _MOST_DEFINING_FILES else ()))

    def _linked(self, bodies: list[ir.Function], header: ir.Module, caller: ir.Module) -> list[ir.Function]:
        """A program links one body for each signature: that of the header's own source file, or else the nearest."""
        rivals: dict[object, set[str]] = {}
        for body in bodies:
            if self.is_test(header.path) or self.may_use(caller.path, body.module.path):
                rivals.setdefault(_signature(body), set()).add(body.module.path)
        chosen = {}
        for signature, paths in rivals.items():
            namesakes = [path for path in paths if stem_of(path) == stem_of(header.path)]
            chosen[signature] = self.nearest(namesakes or [*paths], caller.path)
        return [body for body in bodies if chosen.get(_signature(body)) == body.module.path]

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self)

    @cached_property
    def _included(self) -> dict[ir.Module, list[ir.Module]]:
        return {}

    def _visible(self, module: ir.Module) -> list[ir.Module]:
        """The module and all that it includes, nearest first."""
        if module not in self._included:
            visible = self._included[module] = [module]
            for includer in visible:
                for written in includer.wildcard_imports if len(visible) < _MOST_HEADERS else ():
                    if (header := self._locator.locate(module, includer, written)) and header not in visible:
                        visible.append(header)
        return self._included[module]
