"""What all lowerings share: dispatch, functions, classes, scopes and syntax errors.

A method `on_<kind>` lowers an expression of that tree-sitter kind; `do_<kind>` appends a statement's nodes.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar, NamedTuple

from bigolens import ir
from bigolens.languages.grammars import Parsed, Syntax, grammar, parse, parts
from bigolens.languages.limits import MAX_CHAIN, MAX_DEPTH, MAX_LITERAL_ITEMS, Refusal
from bigolens.languages.recovery import recovered
from bigolens.languages.scopes import Scopes
from bigolens.languages.variables import Variables, Write, unpack

Arm = tuple[int, ir.Node, list[ir.Node]]
"""A branch: where it starts, its test and its body."""

_OPERATORS = {"//": "/", ">>>": ">>", "===": "==", "!==": "!=", "<>": "!=", "&&": "and", "||": "or", "??": "or"}
_OPERATORS |= {"bitand": "&", "bitor": "|", "xor": "^", "not_eq": "!=", "<=>": "-", "is": "==", "is not": "!="}
_LARGEST_ALIAS = 100
_MAY_COST = re.compile(rb"\b(?:for|while|do|goto|def|in)\b|[\w>\])]\s*\(")


class Known(NamedTuple):
    """The types declared so far. Never changed in place, so a function can be lowered again as it first was."""

    aliases: dict[str, ir.Type]
    classes: frozenset[str] = frozenset()
    namespaces: frozenset[str] = frozenset()


@cache
def _handlers(lowering: Any, grammar_name: str, prefix: str) -> dict[int, Callable[..., Any]]:
    language = grammar(grammar_name)
    kinds = {kind: language.node_kind_for_id(kind) for kind in range(language.node_kind_count)}
    return {
        kind: handler
        for kind, name in kinds.items()
        if language.node_kind_is_named(kind) and (handler := getattr(lowering, f"{prefix}{name}", None))
    }


def _size(type: ir.Type) -> int:
    return 1 + sum(map(_size, type.args))


def operator(token: str) -> str:
    return _OPERATORS.get(token, token)


class Lowering:
    bare_fields: ClassVar[bool] = False
    """Whether a method may name a field without a receiver."""
    hoists: ClassVar[bool] = False
    """Whether a declaration is visible in its whole scope, not only after it."""

    def __init__(self, module: ir.Module, parsed: Parsed) -> None:
        self.module = module
        self.parsed = parsed
        self.source = parsed.source
        kind: Any = type(self)
        self.expressions: dict[int, Callable[..., ir.Node]] = _handlers(kind, parsed.grammar, "on_")
        self.statements = _handlers(kind, parsed.grammar, "do_")
        self.scopes = Scopes()
        self.scope = self.function_scope = self.module_scope = self.scopes.open()
        self.function = module.top_level
        self.owner: ir.Class | None = None
        self.prefix = ""
        self.writes: list[Write] = []
        self.known = Known({})
        self.origins: dict[ir.Function, tuple[int, Known]] = {}
        """For each outermost function, its kind of syntax and what was known before it."""
        self.errors = list(parsed.errors)
        """Those that no statement has claimed yet."""
        self.depth = 0
        self.loop_depth = 0

    @classmethod
    def parse(cls, grammar_name: str, source: bytes) -> Parsed:
        return recovered(cls.first_parse(grammar_name, source))

    @classmethod
    def first_parse(cls, grammar_name: str, source: bytes) -> Parsed:
        return parse(grammar_name, source)

    def lower_module(self) -> None:
        module, root = self.module, self.parsed.root
        module.top_level.has_syntax_error = bool(self.errors)
        module.top_level.body = self.block([root] if root.is_error else root.named_children)
        self._claim_errors(root, module.top_level.body)
        self.finish()
        self.settle_names(module)
        self.scopes.never_local += module.definitions
        self.scopes.close_function(self.module_scope, module.top_level)
        Variables(module, self.bare_fields).record(self.writes, self.scopes.free)
        module.functions.sort(key=lambda function: function.start)
        module.comments = sorted([*module.comments, *self.comments(root)])

    def finish(self) -> None:
        """Whatever needs the whole module."""

    def settle_names(self, module: ir.Module) -> None:
        """Renames the uses whose meaning depends on what the whole of `module` defines."""

    def comments(self, root: Syntax) -> Iterator[ir.Comment]:
        raise NotImplementedError

    def text(self, node: Syntax) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    # Expressions

    def expression(self, node: Syntax) -> ir.Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self._too_deep(node)
        handler = self.expressions.get(node.kind_id)
        lowered = handler(self, node) if handler else self.opaque(node)
        self.depth -= 1
        return lowered

    def field(self, node: Syntax, name: str) -> ir.Node:
        child = node.child_by_field_name(name)
        return self.expression(child) if child else self.unknown(node)

    def optional(self, node: Syntax, name: str) -> ir.Node | None:
        child = node.child_by_field_name(name)
        return self.expression(child) if child else None

    def inner(self, node: Syntax) -> ir.Node:
        """The first part of a node that leaves no trace itself."""
        return self.operand(node) or self.unknown(node)

    def operand(self, node: Syntax) -> ir.Node | None:
        for child in node.named_children:
            if not child.is_extra:
                return self.expression(child)
        return None

    def operands(self, node: Syntax) -> list[ir.Node]:
        return [self.expression(child) for child in node.named_children if not child.is_extra]

    def opaque(self, node: Syntax) -> ir.Node:
        return ir.Opaque(node.start_byte, node.end_byte, self.operands(node))

    def unknown(self, node: Syntax) -> ir.Node:
        return ir.Opaque(node.start_byte, node.end_byte, [])

    def constant(self, node: Syntax, value: int | float | str | bool | None = None) -> ir.Node:
        return ir.Const(node.start_byte, node.end_byte, value)

    def on_true(self, node: Syntax) -> ir.Node:
        return self.constant(node, True)

    def on_false(self, node: Syntax) -> ir.Node:
        return self.constant(node, False)

    def on_identifier(self, node: Syntax) -> ir.Name:
        start, end = node.start_byte, node.end_byte
        name = ir.Name(start, end, self.source[start:end].decode("utf-8", "replace"))
        self.scopes.free.append(name)
        return name

    def name(self, start: int, end: int, identifier: str) -> ir.Name:
        name = ir.Name(start, end, identifier)
        self.scopes.free.append(name)
        return name

    def number(self, node: Syntax) -> ir.Node:
        return self.number_at(node.start_byte, node.end_byte)

    def number_at(self, start: int, end: int) -> ir.Node:
        digits = self.source[start:end]
        if len(digits) < 19 and digits.isdigit():
            return ir.Const(start, end, int(digits))
        digits = digits.lower().translate(None, b"_'")
        try:
            value: float = int(digits.rstrip(b"ulzn"), 0)
        except ValueError:
            try:
                value = float(digits.rstrip(b"fdlju"))
            except ValueError:
                return ir.Opaque(start, end, [])
        return ir.Const(start, end, value)

    def literal(self, node: Syntax, kind: str) -> ir.Node:
        children = parts(node)
        items = [self.expression(child) for child in children[:MAX_LITERAL_ITEMS]]
        if len(children) > MAX_LITERAL_ITEMS and not all(
            isinstance(part, ir.Const | ir.Literal) for part in ir.walk(items)
        ):
            items += [self.expression(child) for child in children[MAX_LITERAL_ITEMS:]]
        return ir.Literal(node.start_byte, node.end_byte, kind, items)

    def spread(self, node: Syntax) -> ir.Node:
        return ir.Spread(node.start_byte, node.end_byte, self.inner(node))

    def unary(self, node: Syntax) -> ir.Node:
        token = node.child(0).type
        operand = self.expression(parts(node)[-1])
        if token == "+":
            return operand
        if token == "-" and isinstance(operand, ir.Const) and isinstance(operand.value, int | float):
            return self.constant(node, -operand.value)
        spelling = {"-": "neg", "!": "not", "compl": "~", "typeof": "type", "void": ",", "*": "deref", "&": "address"}
        return ir.Op(node.start_byte, node.end_byte, spelling.get(token, token), [operand])

    def binary(self, node: Syntax) -> ir.Node:
        """Walks down the left side in a loop: a sum of a thousand terms is that deep."""
        kind, spine = node.kind_id, [node]
        while (left := spine[-1].child_by_field_name("left")).kind_id == kind:
            spine.append(left)
        start, result = node.start_byte, self.expression(left)
        if len(spine) > MAX_CHAIN:
            terms = [result, *[self.field(link, "right") for link in reversed(spine)]]
            if all(link.child_by_field_name("operator").type == "+" for link in spine):
                return ir.Op(start, node.end_byte, "+", terms)
            return ir.Opaque(start, node.end_byte, terms)
        self.depth += len(spine) - 1
        for link in reversed(spine):
            token = link.child_by_field_name("operator").type
            right = self.expression(link.child_by_field_name("right"))
            if token == "instanceof":
                result = ir.Op(start, link.end_byte, "type", [result])
            else:
                result = ir.Op(start, link.end_byte, _OPERATORS.get(token, token), [result, right])
        self.depth -= len(spine) - 1
        return result

    def assign(
        self, node: Syntax, target: ir.Node, value: ir.Node | None, op: str | None = None, type: ir.Type | None = None
    ) -> ir.Assign:
        if value:
            self.write(target, None if op else value, type)
        return ir.Assign(node.start_byte, node.end_byte, target, value, op, type)

    def write(self, target: ir.Node, value: ir.Node | None, type: ir.Type | None = None) -> None:
        while isinstance(value, ir.Assign) and not value.op:
            value = value.value
        if isinstance(target, ir.Literal):
            for part, given in unpack(target, value):
                self.write(part, given)
        elif not isinstance(target, ir.Index):
            self.writes.append(Write(target, value, self.function, self.loop_depth > 0, type))

    def qualified_type(self, written: str) -> str:
        """A type's last name; what stood before it is kept for the linker."""
        if "." not in written:
            return written
        qualifier, _, name = written.rpartition(".")
        self.module.type_qualifiers.setdefault(name, qualifier)
        return name

    @staticmethod
    def either(options: list[ir.Type | None]) -> ir.Type | None:
        """A union, whose null options have been left out."""
        present = tuple(dict.fromkeys(option for option in options if option))
        return ir.Type("|", present) if len(present) > 1 else present[0] if present else None

    # Statements

    def block(self, nodes: list[Syntax]) -> list[ir.Node]:
        out: list[ir.Node] = []
        for node in nodes:
            self.statement(node, out)
        return out

    def statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self._too_deep(node)
        if handler := self.statements.get(node.kind_id):
            handler(self, node, out)
        elif node.is_error:
            self._salvage(node, out)
        elif node.is_named and not node.is_extra:
            out.append(self.expression(node))
        self.depth -= 1
        if self.errors:
            self._claim_errors(node, out)

    def skip(self, node: Syntax, out: list[ir.Node]) -> None:
        """A statement that does nothing when the program runs."""

    def each(self, node: Syntax, out: list[ir.Node]) -> None:
        """A statement that only groups others."""
        for child in node.named_children:
            self.statement(child, out)

    def body(self, node: Syntax) -> list[ir.Node]:
        out: list[ir.Node] = []
        if node:
            self.statement(node, out)
        return out

    def do_return_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        out.append(ir.Return(node.start_byte, node.end_byte, self.operand(node)))

    def raises(self, node: Syntax, out: list[ir.Node]) -> None:
        out.append(ir.Return(node.start_byte, node.end_byte, self.operand(node), raises=True))

    def branches(self, arms: list[Arm], otherwise: list[ir.Node], end: int) -> list[ir.Node]:
        """A chain of `If`. A long one is halved under an opaque test, which keeps the IR shallow."""
        if len(arms) > MAX_CHAIN:
            start, half = arms[0][0], len(arms) // 2
            first, second = self.branches(arms[:half], [], arms[half][0]), self.branches(arms[half:], otherwise, end)
            return [ir.If(start, end, ir.Opaque(start, start, []), first, second)]
        for start, test, then in reversed(arms):
            otherwise = [ir.If(start, end, test, then, otherwise)]
        return otherwise

    def subject(self, value: ir.Node, out: list[ir.Node]) -> str:
        """The name under which the tests of a `switch` or `match` read its value."""
        if isinstance(value, ir.Name):
            return value.id
        self.scope.declared.setdefault("<subject>", 0)
        out.append(ir.Assign(value.start, value.end, self.name(value.start, value.end, "<subject>"), value))
        return "<subject>"

    def _salvage(self, error: Syntax, out: list[ir.Node]) -> None:
        """Keeps the whole statements and definitions that the parser found inside an error."""
        for child in error.named_children:
            if child.kind_id in self.statements or child.is_error:
                self.statement(child, out)

    def _claim_errors(self, statement: Syntax, out: list[ir.Node]) -> None:
        """The errors that no statement inside this one has claimed."""
        first = last = bisect_left(self.errors, (statement.start_byte,))
        while last < len(self.errors) and self.errors[last][1] <= statement.end_byte:
            last += 1
        for start, end in self.errors[first:last]:
            hides_cost = _MAY_COST.search(self.source, start, end) is not None
            opaque = ir.Opaque(start, end, [], hides_cost)
            out.insert(len(out) - bool(out and isinstance(out[-1], ir.Return | ir.Jump)), opaque)
        del self.errors[first:last]

    def _too_deep(self, node: Syntax) -> Refusal:
        line = self.source.count(b"\n", 0, node.start_byte) + 1
        return Refusal(f"line {line} is nested deeper than the limit of {MAX_DEPTH} levels")

    # Definitions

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
                self.origins[function] = node.kind_id, self.known
            self.prefix = function.qualified_name + "."
            if not function.is_abstract:
                self.module.functions.append(function)
        receiver = self.contents(function, node)
        if self.errors and (body := node.child_by_field_name("body")):
            self._claim_errors(body, function.body)
        self.scopes.close_function(self.function_scope, function, receiver)
        self.function, self.owner, self.prefix, self.scope, self.function_scope, self.loop_depth = saved
        return function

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
        name = f"<argument {len(self.function.params) + 1}>"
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
        overloads = self.module.definitions.get(function.name)
        if isinstance(overloads, list):
            overloads.append(function)
        else:
            self.module.definitions[function.name] = [function]

    def add_alias(self, name: str, type: ir.Type) -> None:
        if _size(type) < _LARGEST_ALIAS:  # Aliases of aliases can double at each step.
            self.known = self.known._replace(aliases={**self.known.aliases, name: type})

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

    def copy_to_field(self, param: ir.Param) -> ir.Node:
        """`this.x = x`, which records and parameter properties leave unwritten."""
        start, end = param.start, param.end
        target = ir.Attr(start, end, ir.Name(start, end, ir.THIS), param.name)
        value = self.name(start, end, param.name)
        self.write(target, value, param.type)
        return ir.Assign(start, end, target, value)
