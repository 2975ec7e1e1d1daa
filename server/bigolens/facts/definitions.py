"""Looking up classes, methods, fields and types through the linker, noting what each summary relied on."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bigolens import ir
from bigolens.edits import Edit
from bigolens.facts.calls import is_library_memoiser
from bigolens.facts.overview import Overview
from bigolens.facts.syntax import called
from bigolens.facts.usage import Usage
from bigolens.library import COLLECTIONS, RECORDS, Library, Operation, declared_operation, library_for
from bigolens.linking import Linker

Used = ir.Function | ir.Variable | ir.Module | ir.Class | str
"""A class stands for the list of its members, and a text for a name or a key that was looked up."""
_LONGEST_CHAIN_OF_ALIASES = 4
_BUILT_IN = "<built-in method>"
_POSITION = "position "
"""Before a field's name, the key of whether its class reads at it."""


class TypeMeaning(NamedTuple):
    kind: str | None
    """A type from elsewhere is `foreign`; one that says nothing, such as a type parameter, has none."""
    cls: ir.Class | None = None
    """For a type of the user's."""


class Field(NamedTuple):
    variable: ir.Variable
    home: ir.Module


class Definitions:
    def __init__(self, linker: Linker, declared_costs: Mapping[str, str]) -> None:
        self._linker = linker
        self._declared = {name: declared_operation(cost) for name, cost in declared_costs.items()}
        self._uses: list[set[Used]] = [set()]
        self._overviews: dict[ir.Module, dict[ir.Function, Overview]] = {}
        self._usages: dict[ir.Module, Usage] = {}
        self._positions: dict[ir.Module, dict[ir.Class, set[str]]] = {}
        self._edited: set[ir.Module] = set()
        self._lineages: dict[ir.Class, tuple[list[ir.Class], set[Used]]] = {}

    def note_use(self, *used: Used) -> None:
        if len(self._uses) > 1:
            self._uses[-1].update(used)

    def overview(self, function: ir.Function) -> Overview:
        overviews = self._overviews.setdefault(function.module, {})
        if function not in overviews:
            overviews[function] = Overview(function)
        return overviews[function]

    def forget_syntax(self, changed: Edit | ir.Module) -> None:
        if isinstance(changed, ir.Module):
            self._overviews.pop(changed, None)
            self._usages.pop(changed, None)
            self._positions.pop(changed, None)
            self._edited.discard(changed)
            self._lineages.clear()
            return
        overviews = self._overviews.get(changed.module, {})
        for function in overviews.keys() & changed.changed:
            del overviews[function]
        if changed.names:
            self._lineages.clear()
        if any(map(library_for(changed.module.language).is_built_in, changed.names)):
            changed.names.add(_BUILT_IN)
        if changed.changed or changed.names:
            self._edited.add(changed.module)

    def new_uses(self) -> list[Edit]:
        """What the edited modules show otherwise of their collections and fields than before, by the keys of that."""
        edits = []
        while self._edited:
            edits.append(edit := Edit(module := self._edited.pop(), is_local=True))
            if before := self._usages.pop(module, None):
                edit.names = self.usage(module).differences_from(before)
            for cls, names in self._positions.pop(module, {}).items():
                edit.names.update(_POSITION + name for name in names ^ self._read_as_positions(cls))
        return edits

    def usage(self, module: ir.Module, *keys: str) -> Usage:
        """`keys` are those that will be looked up in it."""
        if module not in self._usages:
            outermost = (function for function in (module.top_level, *module.functions) if function.outer is None)
            self._usages[module] = Usage(list(map(self.overview, outermost)), library_for(module.language))
        self.note_use(module, *keys)
        return self._usages[module]

    def may_grow(self, module: ir.Module, name: str, kind: str | None) -> bool:
        if kind in ("array", "tuple", "string"):
            return False
        usage = self.usage(module, name)
        return name in usage.added_to or (kind == "map" and name in usage.stored_into)

    def is_reader_method(self, function: ir.Function) -> bool:
        """Whether it moves on a field that its class reads at."""
        owner = class_of(function)
        if owner is None:
            return False
        overview = self.overview(function)
        steps = (self.methods(owner, name) for name in overview.own_methods_in_loops)
        movers = [function, *(method for methods in steps for method in methods)]
        self.note_use(*movers[1:])
        moved = {name for one in movers for name in self.overview(one).fields_moved_on if self.field(owner, name)}
        if not moved:
            return False
        self.note_use(*(_POSITION + name for name in moved))
        return any(moved & self._read_as_positions(cls) for cls in self.lineage(owner))

    def _read_as_positions(self, cls: ir.Class) -> set[str]:
        known = self._positions.setdefault(cls.module, {})
        if cls not in known:
            methods = (method for same in cls.methods.values() for method in same)
            known[cls] = {name for method in methods for name in self.overview(method).fields_read_as_positions}
        return known[cls]

    def _noted(self, found: ir.Definition | None) -> ir.Definition | None:
        if isinstance(found, ir.Class):
            self.note_use(found.module)
        elif isinstance(found, ir.Module):
            self.note_use(found)
        elif isinstance(found, list):
            self.note_use(*(function.module for function in found))
        elif isinstance(found, ir.Variable):
            self.note_use(*(holder.module for _, holder in found.assignments))
        return found

    def lookup(self, module: ir.Module, name: str) -> ir.Definition | None:
        self.note_use(module, name)
        return self._noted(self._linker.lookup(module, name))

    def is_declared_elsewhere(self, function: ir.Function) -> bool:
        self.note_use(function.name)
        return self._linker.is_declared_elsewhere(function)

    def member(self, importer: ir.Module, module: ir.Module, name: str) -> ir.Definition | None:
        self.note_use(name)
        return self._noted(self._linker.member(importer, module, name))

    def spelled_out(self, module: ir.Module, written: ir.Type) -> tuple[ir.Module, ir.Type]:
        """What another file's alias or a bounded type parameter stands for, and where that is written."""
        self.note_use(written.name)
        written = module.type_bounds.get(written.name) or written
        for _ in range(_LONGEST_CHAIN_OF_ALIASES):
            found = self.lookup(module, written.name)
            if not isinstance(found, ir.Class) or not found.is_alias:
                break
            module, written = found.module, found.bases[0]._replace(by_reference=written.by_reference)
        return module, written

    def meaning_of_type(self, module: ir.Module, written: ir.Type) -> TypeMeaning:
        module, written = self.spelled_out(module, written)
        if written.name == "*" and written.args:
            is_pointer = self.spelled_out(module, written.args[0])[1].name == "*"
            pointee = TypeMeaning("array") if is_pointer else self.meaning_of_type(module, written.args[0])
            return pointee if pointee.kind in RECORDS else TypeMeaning("array")
        found = self.lookup(module, written.name)
        if isinstance(found, ir.Class):
            return TypeMeaning(self.kind_of_class(found), found)
        library = library_for(module.language)
        if written.name in library.names.open_types or len(written.name) == 1:
            return TypeMeaning(None)
        return TypeMeaning(library.types.get(written.name, "foreign"))

    def kind_of_class(self, cls: ir.Class) -> str:
        """A class that extends a library collection is one. Being iterable is not enough."""
        library = library_for(cls.module.language)
        bases = (base.name for ancestor in self.lineage(cls) for base in ancestor.bases)
        kinds = (library.types.get(name) for name in bases if name not in library.names.loose_types)
        return next((kind for kind in kinds if kind in COLLECTIONS and kind not in ("tuple", "iterator")), "object")

    def lineage(self, cls: ir.Class) -> list[ir.Class]:
        """A class and its bases, nearest first."""
        if cls not in self._lineages:
            found = [cls]
            for current in found:
                bases = (self.lookup(current.module, base.name) for base in current.bases)
                found += [base for base in bases if isinstance(base, ir.Class) and base not in found]
            names = (base.name for ancestor in found for base in ancestor.bases)
            self._lineages[cls] = found, {*names, *(ancestor.module for ancestor in found)}
        found, uses = self._lineages[cls]
        if len(self._uses) > 1:
            self._uses[-1] |= uses
        return found

    def methods(self, cls: ir.Class, name: str) -> list[ir.Function]:
        return next(self._defined(self.lineage(cls), name), [])

    def inherited(self, cls: ir.Class | None, name: str) -> list[ir.Function]:
        return next(self._defined(self.lineage(cls)[1:], name), []) if cls is not None else []

    def overrides(self, cls: ir.Class, name: str) -> list[list[ir.Function]] | None:
        """None where there are too many to read."""
        self.note_use(name)
        declared = [method for owner in self.lineage(cls) for method in owner.methods.get(name, ())]
        if declared and not any(method.is_virtual for method in declared):
            return []
        below = self._linker.overriding(cls, name)
        self.note_use(cls.module, *(one.module for one in below or ()))
        return None if below is None else list(self._defined(below, name))

    def _defined(self, classes: list[ir.Class], name: str) -> Iterator[list[ir.Function]]:
        self.note_use(name)
        return filter(None, (self._linker.methods(cls, name) for cls in classes))

    def field(self, cls: ir.Class, name: str) -> Field | None:
        self.note_use(name)
        for owner in self.lineage(cls):
            if name in owner.fields:
                return Field(owner.fields[name], owner.module)
        return None

    def fields(self, cls: ir.Class) -> dict[str, ir.Variable]:
        """All of its own."""
        self.note_use(cls)
        return cls.fields

    def methods_named(self, cls: ir.Class, names: set[str], library: Library) -> list[ir.Function]:
        """Its own methods that have one of these names, or a built-in one."""
        self.note_use(_BUILT_IN, *names)
        named = (name for name in cls.methods if name in names or library.is_built_in(name))
        return [method for name in named for method in cls.methods[name]]

    def decorators(self, function: ir.Function) -> list[ir.Node]:
        """The outermost first, with those that the module applies by hand."""
        if function.owner is not None or function.outer is not None:
            return function.decorators
        self.note_use(function.name)
        by_hand = self.overview(function.module.top_level).rebindings.get(function.name)
        return [*by_hand, *function.decorators] if by_hand else function.decorators

    def named_by(self, module: ir.Module, node: ir.Node) -> ir.Definition | None:
        """What a bare name, or a name after that of a module, means."""
        if isinstance(node, ir.Attr):
            owner = self.named_by(module, node.owner)
            return self.member(module, owner, node.name) if isinstance(owner, ir.Module) else None
        return self.lookup(module, node.id) if isinstance(node, ir.Name) else None

    def is_memoised(self, function: ir.Function) -> bool:
        """Whether a decorator caches its results."""
        module = function.module
        return any(
            is_library_memoiser(module, node) or self.is_own_memoiser(module, node)
            for node in self.decorators(function)
        )

    def is_own_memoiser(self, module: ir.Module, decorator: ir.Node) -> bool:
        """Whether a decorator of the user's own keeps a table that its wrapper tests and fills."""
        found = self.named_by(module, called(decorator))
        if isinstance(found, ir.Class):
            found = self.methods(found, library_for(module.language).operators.get("call", ""))
        if not found or not isinstance(found, list):
            return False
        self.note_use(found[0])
        return self.overview(found[0]).keeps_results

    def declared(self, name: str) -> Operation | None:
        return self._declared.get(name) if self._declared else None

    def library_function(self, library: Library, name: str, arity: int) -> Operation | None:
        return self.declared(name) or library.function(name, arity)


def method_around(function: ir.Function | None) -> ir.Function | None:
    """The function itself if it is a method, or the nearest method that it is nested in."""
    while function is not None and function.owner is None:
        function = function.outer
    return function


def class_of(function: ir.Function) -> ir.Class | None:
    method = method_around(function)
    return method.owner if method else None


def is_imported(module: ir.Module, node: ir.Node | None) -> bool:
    """Whether a dotted name starts with an import."""
    while isinstance(node, ir.Attr):
        node = node.owner
    return isinstance(node, ir.Name) and node.id in module.imports
