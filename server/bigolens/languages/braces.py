"""The statements and expressions that Java, JavaScript and C++ share."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bigolens import ir
from bigolens.languages.grammars import Parsed, Syntax, child_of_kind, parts
from bigolens.languages.limits import MAX_CHAIN
from bigolens.languages.lowering import Lowering
from bigolens.languages.walker import Arm, operator

_COMMENT_START = re.compile(rb"/[/*]")
_ESCAPES = {"n": 10, "t": 9, "r": 13, "b": 8, "f": 12, "v": 11, "a": 7}


class Case(NamedTuple):
    start: int
    labels: list[ir.Node] | None
    """None for `default`."""
    body: list[ir.Node]
    falls_through: bool


class Braces(Lowering):
    def __init__(self, module: ir.Module, parsed: Parsed) -> None:
        super().__init__(module, parsed)
        self.labels: dict[str, int] = {}
        """How many loops lie outside each label."""
        self.breaks_a_loop = False
        self.type_depth = 0

    on_parenthesized_expression = Lowering.inner
    on_binary_expression = Lowering.binary
    on_unary_expression = Lowering.unary
    on_null = Lowering.constant
    do_throw_statement = Lowering.raises
    do_else_clause = Lowering.each

    def fill_contents(self, function: ir.Function, node: Syntax) -> None:
        outer, self.labels = self.labels, {}
        super().fill_contents(function, node)
        self.labels = outer

    def comments(self, start: int, end: int) -> Iterator[ir.Comment]:
        position = start
        while match := _COMMENT_START.search(self.source, position, end):
            position = match.end()
            node = self.parsed.root.descendant_for_byte_range(match.start(), position)
            if node.type.endswith("comment"):
                position = node.end_byte
                yield ir.Comment(node.start_byte, position - self.source.endswith(b"\r", 0, position))

    def comment_around(self, offset: int) -> ir.Comment | None:
        node = self.parsed.root.descendant_for_byte_range(max(offset - 1, 0), offset)
        is_inside = node.type.endswith("comment") and node.start_byte < offset
        return next(self.comments(*node.byte_range), None) if is_inside else None

    def on_this(self, node: Syntax) -> ir.Node:
        return ir.Name(node.start_byte, node.end_byte, ir.THIS)

    def on_super(self, node: Syntax) -> ir.Node:
        return ir.Name(node.start_byte, node.end_byte, ir.SUPER)

    def on_cast_expression(self, node: Syntax) -> ir.Node:
        return self.field(node, "value")

    def on_string_literal(self, node: Syntax) -> ir.Node:
        start, end = node.start_byte, node.end_byte
        return ir.Const(start, end, self.source[start:end].lstrip(b"LuUR8")[1:-1].decode("utf-8", "replace"))

    def character(self, node: Syntax) -> ir.Node:
        written = self.text(node).partition("'")[2][:-1] or "\0"
        if escape := re.fullmatch(r"\\(?:[ux]+([0-9a-fA-F]{1,8})|([0-7]{1,3})|(.))", written):
            hexadecimal, octal, letter = escape.groups()
            code = (
                int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else _ESCAPES.get(letter, ord(letter))
            )
            return self.constant(node, code)
        return self.constant(node, ord(written[0]))

    def on_ternary_expression(self, node: Syntax) -> ir.Node:
        args = [self.field(node, name) for name in ("condition", "consequence", "alternative")]
        return ir.Op(node.start_byte, node.end_byte, "?:", args)

    def on_assignment_expression(self, node: Syntax) -> ir.Node:
        token = node.child_by_field_name("operator")
        op = operator(token.type[:-1]) if token else None
        return self.assign(node, self.field(node, "left"), self.field(node, "right"), op or None)

    def on_update_expression(self, node: Syntax) -> ir.Node:
        first, last = node.child(0), node.child(node.child_count - 1)
        postfix = first.is_named
        token, operand = (last, first) if postfix else (first, last)
        step = self.assign(node, self.expression(operand), self.constant(token, 1), token.type[0])
        step.postfix = postfix
        return step

    def scoped(self, node: Syntax, out: list[ir.Node]) -> None:
        outer, self.scope = self.scope, self.scopes.open()
        for child in node.named_children:
            self.statement(child, out)
        self.scopes.close(self.scope)
        self.scope = outer

    def do_expression_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        if value := self.operand(node):
            self.effects(value, out)

    @staticmethod
    def effects(value: ir.Node, out: list[ir.Node]) -> None:
        """An expression whose value is dropped: `i++, j--` is two statements."""
        if isinstance(value, ir.Op) and value.op == ",":
            out += value.args
        elif not isinstance(value, ir.Const):
            out.append(value)

    def do_if_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        arms: list[Arm] = []
        clause = node
        while clause and clause.type == "if_statement":
            test = self.field(clause, "condition")
            arms.append((clause.start_byte, test, self.body(clause.child_by_field_name("consequence"))))
            clause = clause.child_by_field_name("alternative")
            if clause and clause.type == "else_clause":
                clause = parts(clause)[-1]
        out += self.branches(arms, self.body(clause), node.end_byte)

    def loop_body(self, node: Syntax) -> list[ir.Node]:
        outer, self.breaks_a_loop = self.breaks_a_loop, True
        self.loop_depth += 1
        body = self.body(node.child_by_field_name("body"))
        self.loop_depth -= 1
        self.breaks_a_loop = outer
        return body

    def do_while_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        test, test_first = self.field(node, "condition"), node.type == "while_statement"
        out.append(ir.Loop(node.start_byte, node.end_byte, test, self.loop_body(node), [], test_first))

    do_do_statement = do_while_statement

    def counted_loop(self, node: Syntax, out: list[ir.Node], initialiser: str, update: str) -> None:
        with self.block_scope():
            for step in node.children_by_field_name(initialiser):
                if step.kind_id in self.statements:
                    self.statement(step, out)
                elif step.is_named:
                    self.effects(self.expression(step), out)
            condition = node.child_by_field_name("condition")
            test = self.expression(condition) if condition and condition.type != "empty_statement" else None
            steps: list[ir.Node] = []
            for step in node.children_by_field_name(update):
                self.effects(self.expression(step), steps)
            out.append(ir.Loop(node.start_byte, node.end_byte, test, self.loop_body(node), steps))

    def do_labeled_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        label, *statements = parts(node)
        self.labels[self.text(label)] = self.loop_depth
        out += self.block(statements)

    def do_break_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        breaks, label = node.type == "break_statement", parts(node)
        outward = self.loop_depth - 1 - self.labels.get(self.text(label[0]), self.loop_depth) if label else 0
        if self.loop_depth and outward >= 0 and (label or not breaks or self.breaks_a_loop):
            out.append(ir.Jump(node.start_byte, node.end_byte, breaks, outward))

    do_continue_statement = do_break_statement

    def do_try_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        lowered = ir.Try(node.start_byte, node.end_byte, [], [], [])
        for clause in parts(node):
            if clause.type == "catch_clause":
                with self.block_scope():
                    self.declare_caught(clause)
                    lowered.handlers.append(self.body(clause.child_by_field_name("body")))
            elif clause.type == "finally_clause":
                lowered.final = self.block(parts(clause))
            else:
                self.statement(clause, lowered.body)
        out.append(lowered)

    def declare_caught(self, clause: Syntax) -> None:
        raise NotImplementedError

    @contextmanager
    def switch_scope(self) -> Iterator[None]:
        outer, self.breaks_a_loop = self.breaks_a_loop, False
        with self.block_scope():
            yield
        self.breaks_a_loop = outer

    def case(self, node: Syntax, labels: list[ir.Node] | None, statements: list[Syntax]) -> Case:
        body, last = self.block(statements), statements[-1] if statements else None
        while last and last.child_count and last.child(0).type == "{" and (inside := parts(last)):
            last = inside[-1]
        leaves = last and last.type.startswith(("break_", "continue_", "return_", "throw_", "yield_"))
        return Case(node.start_byte, labels, body, not leaves)

    def switch(self, subject: str, cases: list[Case], end: int) -> list[ir.Node]:
        """Cases that fall into one another share an arm, in which each but the last may be skipped."""
        arms: list[Arm] = []
        otherwise: list[ir.Node] = []
        group: list[Case] = []
        for case in cases:
            group.append(case)
            if case.falls_through and case is not cases[-1]:
                continue
            body: list[ir.Node] = [
                ir.If(first.start, first.body[-1].end, ir.Opaque(first.start, first.start, []), first.body, [])
                for first in group[:-1]
                if first.body
            ]
            if any(member.labels is None for member in group):
                otherwise = body + case.body
            else:
                labels = [label for member in group for label in member.labels or ()]
                arms.append((group[0].start, self._matches(subject, labels, case.start), body + case.body))
            group = []
        return self.branches(arms, otherwise, end)

    def _matches(self, subject: str, labels: list[ir.Node], start: int) -> ir.Node:
        if not labels or len(labels) > MAX_CHAIN:
            return ir.Op(start, start, "type", [self.name(start, start, subject)])
        test, *others = [
            ir.Op(label.start, label.end, "==", [self.name(label.start, label.start, subject), label])
            for label in labels
        ]
        for other in others:
            test = ir.Op(test.start, other.end, "or", [test, other])
        return test

    def labelled_cases(self, node: Syntax, value: ir.Node, out: list[ir.Node]) -> None:
        """A `switch` whose cases each hold one `value` and their statements."""
        with self.switch_scope():
            subject, cases = self.subject(value, out), []
            for case in parts(node.child_by_field_name("body")):
                label = case.child_by_field_name("value")
                statements = [child for child in parts(case) if child != label] if child_of_kind(case, ":") else [case]
                cases.append(self.case(case, [self.expression(label)] if label else None, statements))
            out += self.switch(subject, cases, node.end_byte)

    def nested_type(self, node: Syntax, read: Callable[[Syntax], ir.Type | None]) -> ir.Type | None:
        """Cuts off a type that is written deeper than any cost depends on."""
        if node is None or self.type_depth > 12:
            return None
        self.type_depth += 1
        found = read(node)
        self.type_depth -= 1
        return found


def array_of(element: ir.Type | None, dimensions: int = 1) -> ir.Type | None:
    for _ in range(min(dimensions, 12)):
        element = ir.Type("[]", (element,) if element else ())
    return element
