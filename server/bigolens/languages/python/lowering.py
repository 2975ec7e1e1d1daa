"""Python's statements and definitions."""

import codecs
import re
from collections.abc import Iterator

from bigolens import ir
from bigolens.languages.grammars import Parsed, Syntax, child_of_kind, parts, reparse, with_line_feeds
from bigolens.languages.python.expressions import PythonExpressions
from bigolens.languages.python.layout import COMMENT, for_the_parser
from bigolens.languages.python.mistakes import compiles, python_errors
from bigolens.languages.python.recovery import PythonRecovery
from bigolens.languages.variables import unpack
from bigolens.languages.walker import Arm, operator

_TEXT = ("string", "string_content", "format_specifier")
_PROPERTIES = {"property", "cached_property", "abstractproperty"}


def _last_name(node: ir.Node) -> str:
    if isinstance(node, ir.Call):
        return _last_name(node.callee)
    return node.name if isinstance(node, ir.Attr) else node.id if isinstance(node, ir.Name) else ""


def _is_placeholder(body: list[ir.Node]) -> bool:
    match body:
        case [ir.Return(raises=True, value=ir.Node() as error)]:
            return _last_name(error) == "NotImplementedError"
    return False


class Python(PythonExpressions):
    hoists = True
    recovery = PythonRecovery()
    mistakes = staticmethod(python_errors)
    unknown_syntax = re.compile(
        rb"\b(?:def|class|type) +\w+ *(\[(?=[^()]*=)(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*\])(?= *[(:=])"
    )

    def __init__(self, module: ir.Module, parsed: Parsed) -> None:
        super().__init__(module, parsed)
        self.not_local: set[str] = set()
        self.module_loop_names: set[str] = set()

    @classmethod
    def first_parse(cls, grammar_name: str, source: bytes, like: Parsed | None) -> Parsed:
        return reparse(grammar_name, for_the_parser(source), source, like)

    @classmethod
    def overlooks_mistake(cls, function_lines: bytes) -> bool:
        text = with_line_feeds(function_lines).removeprefix(codecs.BOM_UTF8)
        if not re.match(rb"\s*(def\s|async\s|@)", text):
            return False  # A lambda's lines may end within a statement.
        text = b"if 1:\n" + text if text[:1].isspace() else text
        return not compiles(text) and bool(python_errors(cls.read("python", text)))

    def comments(self, start: int, end: int) -> Iterator[ir.Comment]:
        root = self.parsed.root
        for match in COMMENT.finditer(self.source, start, end):
            start = match.start()
            while start >= 0 and root.descendant_for_byte_range(start, start + 1).type in _TEXT:
                start = self.source.find(b"#", start + 1, match.end())
            if start >= 0:
                yield ir.Comment(start, match.end())

    def comment_around(self, offset: int) -> ir.Comment | None:
        node = self.parsed.root.descendant_for_byte_range(max(offset - 1, 0), offset)
        while node.type.startswith(("string_", "escape_")):
            node = node.parent
        if node.type == "string":
            is_statement = node.parent.type in ("expression_statement", "block", "module")
            is_plain = is_statement and node.start_byte < offset and isinstance(self.expression(node), ir.Const)
            return ir.Comment(*node.byte_range) if is_plain else None
        line = self.source.rfind(b"\n", 0, offset) + 1, self.source.find(b"\n", offset) % (len(self.source) + 1)
        return next((each for each in self.comments(*line) if each.start < offset <= each.end), None)

    def marks_in_heading(self, node: Syntax) -> object:
        is_decorated = node.parent.type == "decorated_definition"
        return self.source[node.parent.start_byte : node.start_byte] if is_decorated else None

    def ties(self) -> set[str]:
        return super().ties() | self.module_loop_names

    @staticmethod
    def is_special_name(name: str) -> bool:
        return name == "__init__"

    def finish(self) -> None:
        self.module_scope.declared |= dict.fromkeys(self.module_loop_names - self.module.definitions.keys(), 0)
        for name in self.module.imports:  # `x = None` where importing `x` fails must not hide the import.
            if isinstance(self.module.definitions.get(name), ir.Variable) and all(
                isinstance(write.value, ir.Const)
                for write in self.writes
                if isinstance(write.target, ir.Name) and write.target.id == name
            ):
                del self.module.definitions[name]

    def bind(self, target: ir.Node, temporary: bool = False) -> ir.Node:
        for name, _ in ((target, None),) if isinstance(target, ir.Name) else unpack(target, None):
            if not isinstance(name, ir.Name) or name.id in self.not_local:
                continue
            if self.function is not self.module.top_level:
                self.function_scope.declared[name.id] = 0
            elif temporary:
                self.module_loop_names.add(name.id)
            else:
                self.module.definitions.setdefault(name.id, ir.Variable(name.id))
        return target

    def on_assignment(self, node: Syntax) -> ir.Node:
        target, value = self.field(node, "left"), self.optional(node, "right")
        type = self.type(node.child_by_field_name("type"))
        if owner := self.class_body:
            # An annotation declares a field of each instance, as in a dataclass.
            written = node.child_by_field_name("type")
            is_static = not written or re.search(r"\b(ClassVar|Final)\b", self.text(written)) is not None
            given = value
            while isinstance(given, ir.Assign):
                given = given.value
            for name, part in unpack(target, given):
                if isinstance(name, ir.Name):
                    self.add_field(owner, name.id, type, part, is_static)
            return ir.Assign(node.start_byte, node.end_byte, target, value, None, type)
        return self.assign(node, self.bind(target), value, None, type)

    def on_augmented_assignment(self, node: Syntax) -> ir.Node:
        op = operator(node.child_by_field_name("operator").type[:-1])
        return self.assign(node, self.bind(self.field(node, "left")), self.field(node, "right"), op)

    def on_named_expression(self, node: Syntax) -> ir.Node:
        return self.assign(node, self.bind(self.field(node, "name")), self.field(node, "value"))

    def on_as_pattern(self, node: Syntax) -> ir.Node:
        value, alias = self.inner(node), node.child_by_field_name("alias")
        return self.assign(node, self.bind(self.inner(alias)), value) if alias else value

    do_block = do_with_clause = PythonExpressions.each
    do_pass_statement = do_future_import_statement = PythonExpressions.skip
    do_raise_statement = PythonExpressions.raises
    do_assert_statement = PythonExpressions.assertion

    def do_expression_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        for child in parts(node):
            kind = child.type
            if kind == "assignment" and self.source.find(b"lambda", child.start_byte, child.end_byte) > 0:
                name, value = child.child_by_field_name("left"), child.child_by_field_name("right")
                if value and value.type == "lambda" and name.type == "identifier":
                    self._define(value, name, [], out)
                    continue
            lowered = self.expression(child)
            if not isinstance(lowered, ir.Const):
                out.append(lowered)
            elif kind == "string":
                self.module.comments.append(ir.Comment(lowered.start, lowered.end))

    def do_print_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        keyword = node.child(0)
        out.append(ir.Call(node.start_byte, node.end_byte, self.on_identifier(keyword), self.operands(node)))

    do_exec_statement = do_print_statement

    def do_delete_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        deleted = self.inner(node)
        for target in deleted.items if isinstance(deleted, ir.Literal) else [deleted]:
            out.append(ir.Op(node.start_byte, node.end_byte, "delete", [target]))

    def do_nonlocal_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        if self.function is not self.module.top_level:
            self.not_local.update(map(self.text, parts(node)))

    def do_global_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.do_nonlocal_statement(node, out)
        for name in map(self.text, parts(node)):
            self.module.definitions.setdefault(name, ir.Variable(name))

    def do_break_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        if self.loop_depth:
            out.append(ir.Jump(node.start_byte, node.end_byte, node.type == "break_statement"))

    do_continue_statement = do_break_statement

    def do_if_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        arms: list[Arm] = []
        otherwise: list[ir.Node] = []
        for clause in (node, *node.children_by_field_name("alternative")):
            if consequence := clause.child_by_field_name("consequence"):
                arms.append((clause.start_byte, self.field(clause, "condition"), self.body(consequence)))
            else:
                otherwise = self.body(clause.child_by_field_name("body"))
        out += self.branches(arms, otherwise, node.end_byte)

    def do_for_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        target, iterable = self.bind(self.field(node, "left"), temporary=True), self.field(node, "right")
        self.write(target, None)
        out.append(ir.ForEach(node.start_byte, node.end_byte, target, iterable, self._loop_body(node)))
        self._loop_else(node, out)

    def do_while_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        out.append(ir.Loop(node.start_byte, node.end_byte, self.field(node, "condition"), self._loop_body(node), []))
        self._loop_else(node, out)

    def _loop_body(self, node: Syntax) -> list[ir.Node]:
        self.loop_depth += 1
        body = self.body(node.child_by_field_name("body"))
        self.loop_depth -= 1
        return body

    def _loop_else(self, node: Syntax, out: list[ir.Node]) -> None:
        """A `break` skips it, so it follows the loop under a test that could go either way."""
        if clause := node.child_by_field_name("alternative"):
            start, body = clause.start_byte, self.body(clause.child_by_field_name("body"))
            out.append(ir.If(start, clause.end_byte, ir.Opaque(start, start, []), body, []))

    def do_with_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.each(node, out)

    def do_with_item(self, node: Syntax, out: list[ir.Node]) -> None:
        out.append(self.field(node, "value"))
        self.function.managers.append(out[-1])

    def do_try_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        lowered = ir.Try(node.start_byte, node.end_byte, self.body(node.child_by_field_name("body")), [], [])
        for clause in parts(node)[1:]:
            for caught in clause.children_by_field_name("value"):
                if alias := caught.child_by_field_name("alias"):
                    self.bind(self.inner(alias), temporary=True)
            body = self.body(child_of_kind(clause, "block"))
            if clause.type == "else_clause":
                lowered.body += body
            elif clause.type == "finally_clause":
                lowered.final = body
            else:
                lowered.handlers.append(body)
        out.append(lowered)

    def do_match_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        values = [self.expression(value) for value in node.children_by_field_name("subject")]
        value = values[0] if len(values) == 1 else ir.Literal(values[0].start, values[-1].end, "tuple", values)
        subject = self.subject(value, out)
        arms: list[Arm] = []
        otherwise: list[ir.Node] = []
        for clause in node.child_by_field_name("body").children_by_field_name("alternative"):
            start = clause.start_byte
            patterns = [child for child in clause.named_children if child.type == "case_pattern"]
            steps = self._captures(patterns, subject)
            test: ir.Node = ir.Op(start, patterns[-1].end_byte, "type", [self.name(start, start, subject)])
            guard = clause.child_by_field_name("guard")
            if guard:
                test, steps = ir.Op(start, guard.end_byte, ",", [*steps, self.inner(guard)]), []
            body = steps + self.body(clause.child_by_field_name("consequence"))
            if not guard and len(patterns) == 1 and self.text(patterns[0]) == "_":
                otherwise = body
            else:
                arms.append((start, test, body))
        out += self.branches(arms, otherwise, node.end_byte)

    def _captures(self, patterns: list[Syntax], subject: str) -> list[ir.Node]:
        """An assignment for each name that the patterns bind, from the path that leads to it."""
        steps: list[ir.Node] = []
        pending: list[tuple[Syntax, tuple[str | int | None, ...]]] = [
            (pattern, (position,) if len(patterns) > 1 else ()) for position, pattern in enumerate(patterns)
        ]
        for pattern, path in pending:
            kind, inside = pattern.type, parts(pattern)
            if kind == "identifier":
                start, end = pattern.start_byte, pattern.end_byte
                value: ir.Node = self.name(start, end, subject)
                for step in path[:8]:
                    if step is None:
                        value = ir.Slice(start, end, value, ir.Const(start, end, 1), None, None)
                    elif isinstance(step, int):
                        value = ir.Index(start, end, value, ir.Const(start, end, step))
                    else:
                        value = ir.Attr(start, end, value, step)
                steps.append(self.assign(pattern, self.bind(self.on_identifier(pattern)), value))
            elif kind == "keyword_pattern":
                pending += [(child, (*path, self.text(inside[0]))) for child in inside[1:]]
            elif kind == "splat_pattern":
                pending += [(child, (*path[:-1], None)) for child in inside]
            elif kind == "class_pattern":
                for position, child in enumerate(inside[1:]):
                    by_keyword = child_of_kind(child, "keyword_pattern")
                    pending.append((child, path if by_keyword else (*path, f"<field {position}>")))
            elif kind in ("list_pattern", "tuple_pattern", "dict_pattern"):
                pending += [(child, (*path, position)) for position, child in enumerate(inside)]
            elif kind != "dotted_name" or len(inside) == 1:
                pending += [(child, path) for child in inside]
        return steps

    def do_import_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        origin = node.child_by_field_name("module_name")
        source = "".join(self.text(origin).split()) if origin else None
        if source and child_of_kind(node, "wildcard_import"):
            self.module.wildcard_imports.append(source)
        for item in node.children_by_field_name("name"):
            alias = item.child_by_field_name("alias")
            name = self.text(item.child_by_field_name("name") if alias else item)
            local = self.text(alias) if alias else name.partition(".")[0]
            imported = ir.Import(source, name) if source else ir.Import(name if alias else local, None)
            self.add_import(item, local, imported, out)

    do_import_from_statement = do_import_statement

    def do_type_alias_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        name, aliased = self.type(node.child_by_field_name("left")), self.type(node.child_by_field_name("right"))
        if name and aliased:
            self.add_alias(name.name, aliased)

    def do_decorated_definition(self, node: Syntax, out: list[ir.Node]) -> None:
        definition = node.child_by_field_name("definition")
        decorators = [self.inner(child) for child in node.named_children if child.type == "decorator"]
        self.decorate(decorators, in_class=definition.type == "class_definition")
        if definition.type == "class_definition":
            self._class(definition).is_record |= "dataclass" in map(_last_name, decorators)
        elif "overload" not in map(_last_name, decorators):
            self._define(definition, definition.child_by_field_name("name"), decorators, out)

    def do_function_definition(self, node: Syntax, out: list[ir.Node]) -> None:
        self._define(node, node.child_by_field_name("name"), [], out)

    def _define(self, node: Syntax, name: Syntax, decorators: list[ir.Node], out: list[ir.Node]) -> None:
        owner = self.class_body
        if owner is None:
            self.named_function(node, name, out).decorators = decorators
            return
        marks = set(map(_last_name, decorators))
        method = self.new_function(node, name)
        method.decorators = decorators
        method.is_static = "staticmethod" in marks
        method.is_property, method.is_setter = not _PROPERTIES.isdisjoint(marks), "setter" in marks
        owner.methods.setdefault(ir.CONSTRUCTOR if method.name == "__init__" else method.name, []).append(method)
        self.fill(method, node)

    def contents(self, function: ir.Function, node: Syntax) -> str | None:
        outer_not_local, self.not_local = self.not_local, set()
        body, unpacking = node.child_by_field_name("body"), []
        parameters = node.child_by_field_name("parameters")
        for parameter in parts(parameters) if parameters else ():
            unpacking += self._parameter(parameter)
        function.returns = self.type(node.child_by_field_name("return_type"))
        function.body = unpacking + (self.returned(body) if node.type == "lambda" else self.body(body))
        self.not_local = outer_not_local
        owner = function.owner
        if not owner or (function.outer and function.outer.owner is owner) or not function.name:
            return None
        is_declared_abstract = owner.is_interface or "abstractmethod" in map(_last_name, function.decorators)
        function.is_abstract = _is_placeholder(function.body) or (is_declared_abstract and not function.body)
        if function.is_static or not function.params or function.params[0].variadic:
            return None
        return function.params.pop(0).name

    def _parameter(self, node: Syntax) -> list[ir.Node]:
        kind = node.type
        if kind == "identifier":
            self.parameter(node)
        elif not kind.endswith("separator"):
            type, default = self.type(node.child_by_field_name("type")), self.optional(node, "value")
            name = node.named_child(0) if kind.endswith("parameter") else node
            if name.type == "identifier":
                self.parameter(name, type, default)
            elif name.type == "tuple_pattern":
                return [self.assign(name, self.bind(self.expression(name)), self.unnamed_parameter(name))]
            else:
                element = (type,) if type else ()
                is_list = name.type == "list_splat_pattern"
                container = ir.Type("list", element) if is_list else ir.Type("dict", (ir.Type("str"), *element))
                self.parameter(name.named_child(0), container, variadic=True)
        return []

    def do_class_definition(self, node: Syntax, out: list[ir.Node]) -> None:
        self._class(node)

    def _class(self, node: Syntax) -> ir.Class:
        written = node.child_by_field_name("superclasses")
        bases = [base for child in (parts(written) if written else ()) if (base := self.type(child))]
        bases = [base for base in bases if base.name != "object"]
        owner = self.new_class(node, self.text(node.child_by_field_name("name")), bases)
        owner.is_interface = any(base.name == "Protocol" for base in bases)
        owner.is_record = any(base.name == "NamedTuple" for base in bases)
        self.outside_functions(self.expression(base) for base in (parts(written) if written else ()))
        with self.inside(owner):
            if body := self.body(node.child_by_field_name("body")):
                self.initialiser(body, set(owner.fields)).is_static = True
        return owner
