"""The walk over a syntax tree: dispatch, the expressions that all languages have, and syntax errors.

A method `on_<kind>` lowers an expression of that tree-sitter kind; `do_<kind>` appends a statement's nodes.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import Any

from bigolens import ir
from bigolens.languages.grammars import Parsed, Syntax, grammar, parts
from bigolens.languages.limits import MAX_CHAIN, MAX_DEPTH, MAX_LITERAL_ITEMS, Refusal
from bigolens.languages.scopes import Scopes
from bigolens.languages.variables import Write, unpack

Arm = tuple[int, ir.Node, list[ir.Node]]
"""A branch: where it starts, its test and its body."""

_OPERATORS = {"//": "/", ">>>": ">>", "===": "==", "!==": "!=", "<>": "!=", "&&": "and", "||": "or", "??": "or"}
_OPERATORS |= {"bitand": "&", "bitor": "|", "xor": "^", "not_eq": "!=", "<=>": "-", "is": "==", "is not": "!="}
_MAY_COST = re.compile(rb"\b(?:for|while|do|goto|def|in)\b|[\w>\])]\s*\(")


@cache
def _handlers(lowering: Any, grammar_name: str, prefix: str) -> dict[int, Callable[..., Any]]:
    language = grammar(grammar_name)
    kinds = {kind: language.node_kind_for_id(kind) for kind in range(language.node_kind_count)}
    return {
        kind: handler
        for kind, name in kinds.items()
        if language.node_kind_is_named(kind) and (handler := getattr(lowering, f"{prefix}{name}", None))
    }


def operator(token: str) -> str:
    return _OPERATORS.get(token, token)


def own_spelling(token: str) -> str:
    return token if token in ("is", "is not", "//", "<=>") else ""


class Walker:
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
        self.writes: list[Write] = []
        self.errors = list(parsed.errors)
        """Those that no statement has claimed yet."""
        self.depth = 0
        self.loop_depth = 0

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
                result = ir.Op(start, link.end_byte, _OPERATORS.get(token, token), [result, right], own_spelling(token))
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
            self.claim_errors(node, out)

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

    def claim_errors(self, statement: Syntax, out: list[ir.Node]) -> None:
        """The errors that no statement inside this one has claimed."""
        for start, end in self.take_errors(*statement.byte_range):
            hides_cost = _MAY_COST.search(self.source, start, end) is not None
            opaque = ir.Opaque(start, end, [], hides_cost)
            out.insert(len(out) - bool(out and isinstance(out[-1], ir.Return | ir.Jump)), opaque)

    def take_errors(self, start: int, end: int) -> list[tuple[int, int]]:
        first = last = bisect_left(self.errors, (start,))
        while last < len(self.errors) and self.errors[last][1] <= end:
            last += 1
        taken, self.errors[first:last] = self.errors[first:last], []
        return taken

    def _too_deep(self, node: Syntax) -> Refusal:
        line = self.source.count(b"\n", 0, node.start_byte) + 1
        return Refusal(f"line {line} is nested deeper than the limit of {MAX_DEPTH} levels")
