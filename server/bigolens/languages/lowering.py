"""What all lowerings share above the walk: the module, its functions, classes and declarations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

from bigolens import ir
from bigolens.facts.syntax import is_own_field
from bigolens.languages.grammars import Parsed, Syntax, blanked, parts, reparse
from bigolens.languages.offsets import Expansion
from bigolens.languages.recovery import Recovery, better
from bigolens.languages.variables import Variables
from bigolens.languages.walker import Walker

INITIALISER = "<initialiser>"
_FIELD = "<field>"
_LARGEST_ALIAS = 100


class Known(NamedTuple):
    """The types declared so far. Never changed in place, so a function can be lowered again as it first was."""

    aliases: dict[str, ir.Type]
    classes: frozenset[str] = frozenset()
    namespaces: frozenset[str] = frozenset()


class Origin(NamedTuple):
    kind: int
    """Of its syntax."""
    known: Known


def _size(type: ir.Type) -> int:
    return 1 + sum(map(_size, type.args))


def _does_work(value: ir.Node) -> bool:
    return any(isinstance(node, ir.Call | ir.New | ir.Build) for node in ir.walk([value], into_functions=True))


class Lowering(Walker):
    bare_fields: ClassVar[bool] = False
    """Whether a method may name a field without a receiver."""
    hoists: ClassVar[bool] = False
    """Whether a declaration is visible in its whole scope, not only after it."""
    shares_aliases: ClassVar[bool] = False
    """Whether other files can use this one's names for types."""
    recovery: ClassVar[Recovery] = Recovery()
    unknown_syntax: ClassVar[re.Pattern[bytes]]
    """Valid syntax that the grammar lacks. The group that a match captures can be left out at no loss of cost."""

    def __init__(self, module: ir.Module, parsed: Parsed) -> None:
        super().__init__(module, parsed)
        self.owner: ir.Class | None = None
        self.prefix = ""
        self.known = Known({})
        self._first_imports: set[tuple[ir.Function, str]] = set()
        self.origins: dict[ir.Function, Origin] = {}
        """What it takes to lower each outermost function again."""
        self.announced: set[str] = set()
        """The names of the methods that are declared apart from a body, which takes the declaration's place."""
        self.standard_names: list[ir.Name] = []
        """The uses that `settle_names` may rename."""
        self.fill_outermost: Callable[[ir.Function, Syntax], None] | None = None
        """In place of `fill_contents`."""
        self._function_names: set[str] = set()

    @classmethod
    def parse(cls, grammar_name: str, source: bytes, like: Parsed | None = None) -> Parsed:
        return cls.recovery.recovered(cls.read(grammar_name, source, like), like)

    @classmethod
    def read(cls, grammar_name: str, source: bytes, like: Parsed | None = None) -> Parsed:
        parsed = cls.first_parse(grammar_name, source, like)
        text = blanked(cls.unknown_syntax, parsed.text) if parsed.errors else parsed.text
        return parsed if text == parsed.text else better(parsed, parsed.grammar, text)

    @staticmethod
    def expand(source: bytes) -> Expansion | None:
        """None where no macro is used."""
        return None

    @staticmethod
    def mistakes(parsed: Parsed) -> list[ir.Mistake]:
        raise NotImplementedError

    @classmethod
    def overlooks_mistake(cls, function_lines: bytes) -> bool:
        """For a grammar that accepts much more than the language does."""
        return False

    @classmethod
    def first_parse(cls, grammar_name: str, source: bytes, like: Parsed | None) -> Parsed:
        return reparse(grammar_name, source, source, like)

    def lower_module(self) -> None:
        module, root = self.module, self.parsed.root
        module.top_level.has_syntax_error = bool(self.errors)
        module.top_level.body = self.block([root] if root.is_error else root.named_children)
        self.claim_errors(root, module.top_level.body)
        self.finish()
        for name, aliased in self.known.aliases.items() if self.shares_aliases else ():
            module.definitions.setdefault(name, ir.Class(name, name, 0, 0, module, [aliased], is_alias=True))
        self.settle_names(module)
        self.scopes.never_local += module.definitions
        self.scopes.close_function(self.module_scope, module.top_level)
        Variables(module, self.bare_fields).record(self.writes, self.scopes.free)
        module.functions.sort(key=lambda function: function.start)
        module.comments = sorted([*module.comments, *self.comments(0, len(self.source))])

    def finish(self) -> None:
        """Whatever needs the whole module."""

    def settle_names(self, module: ir.Module) -> None:
        """Renames the uses whose meaning depends on what the whole of `module` defines."""

    def comments(self, start: int, end: int) -> Iterator[ir.Comment]:
        """Those that start between two offsets."""
        raise NotImplementedError

    def comment_around(self, offset: int) -> ir.Comment | None:
        """The comment or docstring that starts before an offset, and reaches it."""
        raise NotImplementedError

    def read_in_comments(self, start: int, end: int) -> object:
        """What the lowering takes from a stretch without code."""
        return None

    def marks_in_heading(self, node: Syntax) -> object:
        """What the lowering takes from a function's heading, or from before it, that its contents do not show."""
        return None

    def keeps_to_itself(self, start: int, end: int) -> bool:
        """False where a function's text may change a class, or the module by a way other than its tables."""
        return True

    def ties(self) -> set[str]:
        """Names that it treats otherwise if a function has one, beside those that it looked up in the definitions."""
        fields = () if self.bare_fields else (each.target.name for each in self.writes if is_own_field(each.target))
        temporaries = (name.rstrip("'") for name in self.module.top_level.locals)
        standard = (name.id.rpartition("::")[2] for name in self.standard_names)
        return {*fields, *temporaries, *standard, *(owner.name for owner in self.module.classes)}

    @staticmethod
    def is_special_name(name: str) -> bool:
        """Whether such a name may make a function a constructor."""
        return False

    @property
    def class_body(self) -> ir.Class | None:
        """The class whose body, outside any method, is being lowered."""
        return self.owner if self.owner is not self.function.owner else None

    @property
    def at_module_level(self) -> bool:
        return self.scope is self.module_scope

    def declare(self, name: str) -> None:
        if self.scope is self.module_scope:
            self.module.definitions.setdefault(name, ir.Variable(name))
        else:
            self.scope.declared.setdefault(name, 0 if self.hoists else len(self.scopes.free))

    @contextmanager
    def block_scope(self) -> Iterator[None]:
        outer, self.scope = self.scope, self.scopes.open()
        yield
        self.scopes.close(self.scope)
        self.scope = outer

    def new_function(self, node: Syntax, name: Syntax = None, nested: bool = False) -> ir.Function:
        """A function without its contents. `name` is the node that names it."""
        text, start = self.text(name) if name else "", node.start_byte
        return ir.Function(
            text,
            self.prefix + (text or "<lambda>"),
            start,
            node.end_byte,
            name.start_byte if name else start,
            name.end_byte if name else start,
            self.module,
            owner=self.owner,
            outer=self.function if nested or self.function is not self.module.top_level else None,
            has_syntax_error=self.parsed.has_error_in(node),
        )

    def fill(self, function: ir.Function, node: Syntax) -> ir.Function:
        """Lowers the parameters and body of `node` into `function`."""
        saved = self.function, self.owner, self.prefix, self.scope, self.function_scope, self.loop_depth
        self.function, self.owner, self.loop_depth = function, function.owner, 0
        self.scope = self.function_scope = self.scopes.open()
        if function.name:
            if function.outer is None:
                self.origins[function] = Origin(node.kind_id, self.known)
            self.prefix = function.qualified_name + "."
            if not function.is_abstract:
                self.module.functions.append(function)
        if self.fill_outermost and function in self.origins:
            self.fill_outermost(function, node)
        else:
            self.fill_contents(function, node)
        self.function, self.owner, self.prefix, self.scope, self.function_scope, self.loop_depth = saved
        return function

    def fill_contents(self, function: ir.Function, node: Syntax) -> None:
        receiver = self.contents(function, node)
        self.outside_functions((param.default for param in function.params if param.default), function)
        if self.errors and (body := node.child_by_field_name("body")):
            self.claim_errors(body, function.body)
            if function in self.origins:  # A mistake among its parameters hides no work of the code around it.
                self.take_errors(max(function.name_end, node.start_byte), node.end_byte)
        self.scopes.close_function(self.function_scope, function, receiver)

    def contents(self, function: ir.Function, node: Syntax) -> str | None:
        """Sets the parameters and body, and returns the name of the receiver where that is a parameter."""
        raise NotImplementedError

    def parameter(
        self, name: Syntax, type: ir.Type | None = None, default: ir.Node | None = None, variadic: bool = False
    ) -> None:
        text = self.text(name)
        self.scope.declared[text] = 0
        self.function.params.append(ir.Param(text, name.start_byte, name.end_byte, type, default, variadic))

    def unnamed_parameter(self, node: Syntax, type: ir.Type | None = None, default: ir.Node | None = None) -> ir.Name:
        name = f"{ir.UNNAMED} {len(self.function.params) + 1}>"
        self.scope.declared[name] = 0
        self.function.params.append(ir.Param(name, node.start_byte, node.end_byte, type, default))
        return self.name(node.start_byte, node.end_byte, name)

    def returned(self, node: Syntax) -> list[ir.Node]:
        """The body of a lambda that is one expression."""
        return [ir.Return(node.start_byte, node.end_byte, self.expression(node))]

    def closure(self, node: Syntax, name: Syntax = None) -> ir.Lambda:
        return ir.Lambda(node.start_byte, node.end_byte, self.fill(self.new_function(node, name, nested=True), node))

    def named_function(self, node: Syntax, name: Syntax, out: list[ir.Node]) -> ir.Function:
        """A definition at module level; elsewhere a local that holds a closure."""
        if self.at_module_level:
            function = self.fill(self.new_function(node, name), node)
            self.define_function(function)
            return function
        self.declare(self.text(name))
        target, closure = self.on_identifier(name), self.closure(node, name)
        out.append(ir.Assign(min(target.start, closure.start), closure.end, target, closure))
        return closure.function

    def define_function(self, function: ir.Function) -> None:
        overloads = self.module.definitions.get(function.name) if function.name in self._function_names else None
        self._function_names.add(function.name)
        if isinstance(overloads, list):
            overloads.append(function)
        else:
            self.module.definitions[function.name] = [function]

    def add_alias(self, name: str, type: ir.Type) -> None:
        if _size(type) < _LARGEST_ALIAS:  # Aliases of aliases can double at each step.
            self.known = self.known._replace(aliases={**self.known.aliases, name: type})

    def bound_type_parameter(self, name: str, bound: ir.Type | None) -> None:
        """A name that has several bounds in one file has none."""
        bounds = self.module.type_bounds
        bounds[name] = bound if bounds.get(name, bound) == bound else None

    def new_class(self, node: Syntax, name: str, bases: list[ir.Type]) -> ir.Class:
        if qualifier := self.module.type_qualifiers.get(name):  # `class Model(base.Model)`
            bases = [base._replace(name=f"{qualifier}.{name}") if base.name == name else base for base in bases]
        created = ir.Class(name, self.prefix + name, node.start_byte, node.end_byte, self.module, bases)
        created.outer = self.owner
        self.module.classes.append(created)
        if not self.prefix or name not in self.module.definitions:
            self.module.definitions[name] = created
        return created

    @contextmanager
    def inside(self, owner: ir.Class) -> Iterator[None]:
        saved = self.owner, self.prefix
        self.owner, self.prefix = owner, owner.qualified_name + "."
        yield
        self.owner, self.prefix = saved

    def add_field(
        self, owner: ir.Class, name: str, type: ir.Type | None, value: ir.Node | None, is_static: bool
    ) -> None:
        variable = owner.fields.setdefault(name, ir.Variable(name, type, is_static=is_static))
        if value:
            variable.assignments.append((value, self.module.top_level))

    def declare_field(self, name: Syntax, type: ir.Type | None, value: ir.Node | None, is_static: bool) -> None:
        assert self.owner
        self.add_field(self.owner, self.text(name).strip("'\""), type, value, is_static)
        target = ir.Name(name.start_byte, name.end_byte, _FIELD)
        declaration = ir.Assign(target.start, max(target.end, value.end if value else 0), target, value, None, type)
        self.initialiser([declaration], {_FIELD}).is_static = is_static

    def initialiser(self, body: list[ir.Node], names: set[str]) -> ir.Function:
        start, end = body[0].start, max(node.end for node in body)
        function = ir.Function("", self.prefix + INITIALISER, start, end, start, start, self.module, [], body, names)
        function.owner, function.outer = self.owner, self.function
        self.module.initialisers.append(function)
        return function

    def initialiser_block(self, owner: ir.Class, node: Syntax, is_static: bool) -> None:
        block = self.new_function(node)
        block.qualified_name, block.is_static = self.prefix + INITIALISER, is_static
        owner.methods.setdefault(INITIALISER, []).append(self.fill(block, node))
        self.module.initialisers.append(block)

    def outside_functions(self, values: Iterable[ir.Node], holder: ir.Function | None = None) -> None:
        """Keeps the expressions that do some work. They see the names of `holder`."""
        for value in filter(_does_work, values):
            self.initialiser([value], set()).outer = holder or self.function

    def with_calls(self, nodes: Iterable[Syntax]) -> list[ir.Node]:
        """Those that call something, of expressions whose values do not matter."""
        written = (node for node in nodes if self.source.find(b"(", *node.byte_range) >= 0)
        return list(filter(_does_work, map(self.expression, written)))

    def assertion(self, node: Syntax, out: list[ir.Node]) -> None:
        """The message is made only on the way to throwing. As a closure it costs nothing, and its calls still show."""
        test = self.inner(node)
        if message := self.with_calls(parts(node)[1:]):
            closure = self.new_function(parts(node)[1], nested=True)
            closure.body = message
            test = ir.Op(test.start, closure.end, "or", [test, ir.Lambda(closure.start, closure.end, closure)])
        out.append(test)

    def decorate(self, decorators: Iterable[ir.Node], in_class: bool) -> None:
        """Applying a decorator costs the same whatever the input, but its arguments may not."""
        for each in decorators:
            self.outside_functions(each.children())
            if in_class and not _does_work(named := each.callee if isinstance(each, ir.Call) else each):
                self.initialiser([named], set())  # A class has no list of its decorators.

    def add_import(self, node: Syntax, local: str, imported: ir.Import, out: list[ir.Node]) -> None:
        """A second import under one name gets a name of its own, and hides the first in a function that lacks it."""
        imports = self.module.imports
        if imports.setdefault(local, imported) == imported:
            self._first_imports.add((self.function, local))
        else:
            imports[rival := f"{local}{ir.RIVAL_MARK}{len(imports)}"] = imported
            if self.function is not self.module.top_level and (self.function, local) not in self._first_imports:
                self.declare(local)
                start, end = node.byte_range
                out.append(self.assign(node, self.name(start, end, local), self.name(start, end, rival)))

    def copy_to_field(self, param: ir.Param) -> ir.Node:
        """`this.x = x`, which records and parameter properties leave unwritten."""
        start, end = param.start, param.end
        target = ir.Attr(start, end, ir.Name(start, end, ir.THIS), param.name)
        value = self.name(start, end, param.name)
        self.write(target, value, param.type)
        return ir.Assign(start, end, target, value)
