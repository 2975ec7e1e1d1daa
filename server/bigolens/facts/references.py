"""What each name in the code may stand for, through imports, aliases, destructuring and declared types."""

from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from bigolens import ir
from bigolens.facts.definitions import Definitions
from bigolens.facts.syntax import arguments, takes
from bigolens.facts.writes import possible_values
from bigolens.library import OPERATIONS, Library, library_for

_PLAIN = frozenset((ir.Const, ir.Op, ir.If, ir.Loop, ir.Return, ir.Literal))


class Outside(NamedTuple):
    """A library's name, with imports spelled out."""

    name: str
    owners: tuple[str, ...] = ()
    """What may stand before it: a module imported whole, or the type of its receiver."""
    is_member: bool = False
    """Whether it follows a dot on a value, of which the name says nothing."""

    def is_among(self, names: Collection[str]) -> bool:
        return not _runs_of_parts(self.name).isdisjoint(names)


class Instance(NamedTuple):
    """A value of a library's type."""

    type: str


class Usage(Enum):
    CALLED = auto()
    PASSED = auto()
    STORED = auto()
    NAMED = auto()


Meaning = ir.Function | ir.Class | ir.Module | Outside | Instance


class Reference(NamedTuple):
    node: ir.Node
    usage: Usage
    meanings: list[Meaning]
    """A class stands for its instances too."""

    def is_among(self, names: Collection[str]) -> bool:
        return any(isinstance(each, Outside) and each.is_among(names) for each in self.meanings)


@lru_cache(maxsize=4096)
def _runs_of_parts(dotted: str) -> frozenset[str]:
    parts = dotted.replace("/", ".").replace(".prototype.", ".").split(".")
    return frozenset(".".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end))


class References:
    """A variable stands for all that is ever assigned to it. Good until a file changes."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._variables: dict[ir.Function, dict[str, ir.Variable]] = {}
        self._held: dict[tuple[ir.Variable, bool], list[Meaning]] = {}
        self._names: dict[tuple[str, ir.Function, bool], list[Meaning]] = {}
        self._entries: dict[ir.Node, ir.Variable] = {}
        self._found: dict[ir.Node, list[Reference]] = {}

    def within(self, statements: Iterable[ir.Node], function: ir.Function) -> Iterator[Reference]:
        """A nested function is a reference, and its body is left to the caller."""
        for statement in statements:
            if statement not in self._found:
                self._found[statement] = [each for each in self._scan(statement, function) if each.meanings]
            yield from self._found[statement]

    def leading(self, statement: ir.Node, function: ir.Function) -> list[Reference]:
        """Those that a statement starts with, such as both calls of `expect(a).toEqual(b)`."""
        return [each for each in self.within([statement], function) if each.node.start == statement.start]

    def _scan(self, statement: ir.Node, function: ir.Function) -> Iterator[Reference]:
        usages: dict[ir.Node, Usage | None] = {}
        for node in ir.walk([statement]):
            if type(node) in _PLAIN:
                continue
            if isinstance(node, ir.Call | ir.New):
                usages |= dict.fromkeys(node.children(), Usage.PASSED)
            if isinstance(node, ir.Call):
                usages[node.callee] = None
                yield Reference(node, Usage.CALLED, self.called(node, function))
            elif isinstance(node, ir.New):
                yield Reference(node, Usage.CALLED, self.of_type(node.type, function.module))
            elif isinstance(node, ir.Assign | ir.ForEach):
                usages[node.target] = None
                if isinstance(node, ir.Assign) and node.value:
                    usages[node.value] = Usage.STORED
                    if node.type and _declares_objects(function) and not isinstance(node.value, ir.New):
                        yield Reference(node, Usage.NAMED, self.of_type(node.type, function.module))
                elif node.type and _declares_objects(function):
                    yield Reference(node, Usage.CALLED, self.of_type(node.type, function.module))
            elif isinstance(node, ir.Name | ir.Attr | ir.Index | ir.Lambda):
                if isinstance(node, ir.Attr):
                    usages[node.owner] = None
                if usage := usages.get(node, Usage.NAMED):
                    yield Reference(node, usage, self.of(node, function))

    def called(self, call: ir.Call, function: ir.Function) -> list[Meaning]:
        found = self.of(call.callee, function)
        library = library_for(function.module.language)
        if isinstance(call.callee, ir.Name) and library.implicit_this:
            # Where none of the user's overloads takes the arguments, the library's does.
            overloads = [each for each in found if isinstance(each, ir.Function) and each.name == call.callee.id]
            has_defaults_elsewhere = call.callee.id in function.module.declared_only
            fitting = [each for each in overloads if takes(each, len(arguments(call)), has_defaults_elsewhere)]
            if overloads and not any(_takes_range(each) or not _gives_range(call, library) for each in fitting):
                return [Outside(call.callee.id)] if library.function(call.callee.id, len(call.args)) else found
        return [*found, *self._fetched(call, found, function)]

    def callees(self, call: ir.Call, function: ir.Function) -> list[ir.Function]:
        """All of the user's functions that a call may run, where `calls.py` picks the likeliest."""
        return [each for each in self.called(call, function) if isinstance(each, ir.Function)]

    def of(self, node: ir.Node, function: ir.Function, wants_items: bool = False) -> list[Meaning]:
        match node:
            case ir.Name():
                if (key := (node.id, function, wants_items)) not in self._names:
                    self._names[key] = self._named(*key)
                return self._names[key] + _shadowed_later(node, function)
            case ir.Attr():
                return self._attribute(node, function, wants_items)
            case ir.Index(owner=owner, index=index):
                keys = self.values(index, function) if _is_by_subscript(function) else ()
                names = [key.value for key in keys if isinstance(key, ir.Const) and isinstance(key.value, str)]
                items = self.of(owner, function, wants_items=True)
                return list(
                    dict.fromkeys([*items, *(each for name in names for each in self._member(items, name, function))])
                )
            case ir.Lambda():
                return [node.function]
            case ir.Call() | ir.New():
                return self._result(node, function)
            case ir.Op(op="?:" | "or" | "," | "address" | "deref") | ir.Assign() | ir.Literal():
                parts = [node.value] if isinstance(node, ir.Assign) else node.children()
                if wants_items or not isinstance(node, ir.Literal):
                    return [each for part in parts if part for each in self.of(part, function, wants_items)]
        return []

    def of_type(self, written: ir.Type, module: ir.Module) -> list[Meaning]:
        """The type, then its arguments."""
        name = written.name
        found = self._defined(self._definitions.lookup(module, name), module, False)
        if not found and name.isidentifier():
            first, dot, rest = module.type_qualifiers.get(name, "").partition(".")
            qualifier = ".".join(filter(None, module.imports.get(first, [first]))) + dot + rest
            found = [Outside(f"{qualifier}.{name}") if first else Outside(name, (*module.wildcard_imports,))]
        return found + [each for argument in written.args for each in self.of_type(argument, module)]

    def values(self, node: ir.Node, function: ir.Function) -> list[ir.Node]:
        """What is assigned to a variable; any other expression is its own value."""
        variable = self.variable(node.id, function) if isinstance(node, ir.Name) else None
        return [value for value, _ in variable.assignments] if variable else [node]

    def variable(self, name: str, function: ir.Function) -> ir.Variable | None:
        holder: ir.Function | None = function
        while holder and name not in holder.locals:
            holder = holder.outer
        if holder is None and not isinstance(function.module.definitions.get(name), ir.Variable):
            return None
        holder = holder or function.module.top_level
        if holder not in self._variables:
            self._variables[holder] = possible_values(holder)
        return self._variables[holder].setdefault(name, ir.Variable(name))

    def _attribute(self, node: ir.Attr, function: ir.Function, wants_items: bool) -> list[Meaning]:
        objects = self.values(node.owner, function) if _is_by_subscript(function) else ()
        entries = [(each, function) for value in objects if (each := _entry(value, node.name))]
        if not objects or len(entries) < len(objects):
            return self._member(self.of(node.owner, function), node.name, function, wants_items)
        # As a variable, since a property's value may name the property.
        variable = self._entries.setdefault(entries[0][0], ir.Variable(node.name, None, entries))
        return self._defined(variable, function.module, wants_items)

    def _named(self, name: str, function: ir.Function, wants_items: bool) -> list[Meaning]:
        module, owner = function.module, function.owner
        library = library_for(module.language)
        if name in (ir.THIS, ir.SUPER):
            first = int(name == ir.SUPER)
            return [*self._definitions.lineage(owner)[first : first + 1]] if owner else []
        while owner and library.implicit_this and not function.sees_local(name):
            if (members := self._in_class(owner, name, wants_items)) is not None:
                return members
            owner = owner.outer
        imported = self._definitions.lookup(module, name) if not function.sees_local(name) else None
        # An import inside a function is listed with the module's, beside any definition of that name.
        also: list[Meaning] = [Outside(".".join(filter(None, module.imports[name])))] if name in module.imports else []
        if rivals := [each for each in module.imports if also and each.startswith(name + ir.RIVAL_MARK)]:
            also = [] if function.sees_local(name) else [*also, *self._at_top_level(rivals, module)]
        if variable := self.variable(name, function):
            return self._defined(variable, module, wants_items) + self._defined(imported, module, wants_items) + also
        if imported is None:
            return [Outside(name, (*module.wildcard_imports,))]
        found = self._defined(imported, module, wants_items)
        return found + also if name in module.definitions or rivals else found

    def _at_top_level(self, imports: list[str], module: ir.Module) -> list[Meaning]:
        """What those imports stand for that no function keeps to itself."""
        kept = {each.id for one in module.functions for each in ir.walk(one.body, True) if isinstance(each, ir.Name)}
        return [each for name in imports if name not in kept for each in self._named(name, module.top_level, False)]

    def _defined(self, found: ir.Definition | None, module: ir.Module, wants_items: bool) -> list[Meaning]:
        if not isinstance(found, ir.Variable):
            if isinstance(found, ir.External):
                return [Outside(found.name)]
            return [*found] if isinstance(found, list) else [found] if found else []
        if (found, wants_items) not in self._held:
            self._held[found, wants_items] = []  # A variable may be assigned from itself.
            held = [each for value, holder in found.assignments for each in self.of(value, holder, wants_items)]
            if found.type and not wants_items:
                held += _instances(self.of_type(found.type, module)[:1])
            self._held[found, wants_items] = list(dict.fromkeys(held))
        return self._held[found, wants_items]

    def _in_class(self, owner: ir.Class, name: str, wants_items: bool) -> list[Meaning] | None:
        field = self._definitions.field(owner, name)
        held = self._defined(field.variable, field.home, wants_items) if field else []
        nested = [each for each in owner.module.classes if each.outer is owner and each.name == name]
        found = [*self._definitions.methods(owner, name), *held, *nested]
        return found if found or field else None

    def _member(
        self, owners: list[Meaning], name: str, function: ir.Function, wants_items: bool = False
    ) -> list[Meaning]:
        module = function.module
        is_forwarded = name in library_for(module.language).names.forwarders or name == ir.CONSTRUCTOR
        found: list[Meaning] = []
        is_resolved = False
        for owner in owners:
            members: list[Meaning] | None = None
            if isinstance(owner, ir.Class):
                members = self._in_class(owner, name, wants_items)
            elif isinstance(owner, ir.Module):
                members = self._defined(self._definitions.member(module, owner, name), owner, wants_items) or None
            elif isinstance(owner, Instance):
                members = [Outside(name, (owner.type,), is_member=True)]
            elif is_forwarded:
                members = [owner]
            elif isinstance(owner, Outside) and not owner.is_member:
                members = [owner._replace(name=f"{owner.name}.{name}")]
            is_resolved |= members is not None
            found += members or ()
        return found if is_resolved else [Outside(name, is_member=True), *(owners if is_forwarded else ())]

    def _result(self, node: ir.Call | ir.New, function: ir.Function) -> list[Meaning]:
        if isinstance(node, ir.New):
            return _instances(self.of_type(node.type, function.module)[:1])
        callees = self.of(node.callee, function)
        types = [each for each in callees if not isinstance(each, Outside) or _is_type(each)]
        return self._fetched(node, callees, function) or _instances(types)

    def _fetched(self, call: ir.Call, callees: list[Meaning], function: ir.Function) -> list[Meaning]:
        """What `require("x")` or `getattr(owner, "x")` gives."""
        names, reference = library_for(function.module.language).names, Reference(call, Usage.CALLED, callees)
        match call.args:
            case [ir.Const(value=str(source)), *_] if reference.is_among(names.importers):
                return [Outside(source)]
            case [owner, ir.Const(value=str(name)), *_] if reference.is_among(names.getters):
                return self._member(self.of(owner, function), name, function)
        return []


def _gives_range(call: ir.Call, library: Library) -> bool:
    """`f(v.begin(), v.end())` or `f(a, a + n)`."""
    match call.args:
        case [ir.Call(callee=ir.Attr(name=name)), _, *_]:
            return library.method(name, None, 0) is OPERATIONS["begin"]
        case [ir.Name(id=first), ir.Op(op="+", args=[ir.Name(id=second), _]), *_]:
            return first == second
    return False


def _takes_range(function: ir.Function) -> bool:
    return len({param.type for param in function.params[:2]}) == 1


def _shadowed_later(node: ir.Name, function: ir.Function) -> list[Meaning]:
    """A built-in function that a script names before it defines its own."""
    own = function.module.definitions.get(node.id) if function is function.module.top_level else None
    is_early = isinstance(own, list) and node.start < own[0].start and not _declares_objects(function)
    return [Outside(node.id)] if is_early and library_for(function.module.language).function(node.id, 1) else []


def _declares_objects(function: ir.Function) -> bool:
    """Elsewhere a type is an annotation, which runs nothing."""
    return library_for(function.module.language).implicit_this


def _is_by_subscript(function: ir.Function) -> bool:
    """Whether `a["b"]` is `a.b`."""
    return library_for(function.module.language).objects_are_maps


def _is_type(name: Outside) -> bool:
    return name.name.rpartition(".")[2][:1].isupper()


def _instances(types: list[Meaning]) -> list[Meaning]:
    return [
        Instance(each.name) if isinstance(each, Outside) else each
        for each in types
        if isinstance(each, Outside | ir.Class)
    ]


def _entry(literal: ir.Node, key: str) -> ir.Node | None:
    for item in literal.items if isinstance(literal, ir.Literal) and literal.kind == "map" else ():
        match item:
            case ir.Literal(items=[ir.Const(value=written), value]) if written == key:
                return value
    return None
