"""Rewrites a JavaScript or TypeScript module as a plain function body, on the same lines, for any Node.js to run.

Types are erased, and JSX leaves a list of the expressions in it. Imports and exports become calls on `$module`, which
the driver supplies: `link` takes a source and what to do with its exports, `provide` and `declare` take getters, and
`attempt` takes a part of the top level with what is to stand in for it if it fails.
"""

import json
from collections.abc import Iterator

from bigolens import ir
from bigolens.languages.document import parse
from bigolens.languages.grammars import Syntax, child_of_kind, parts

_TYPES = frozenset(
    """type_annotation type_arguments type_parameters type_predicate_annotation asserts_annotation implements_clause
    accessibility_modifier override_modifier hash_bang_line""".split()  # noqa: SIM905
)
_DECLARED_ONLY = frozenset(
    """type_alias_declaration interface_declaration ambient_declaration function_signature method_signature
    abstract_method_signature index_signature""".split()  # noqa: SIM905
)
_MARKS = frozenset(("?", "!", "readonly", "abstract"))
_MARKED = frozenset(
    """required_parameter optional_parameter public_field_definition method_definition variable_declarator
    non_null_expression abstract_class_declaration""".split()  # noqa: SIM905
)
_NAMES = ("identifier", "shorthand_property_identifier", "type_identifier")
_DEFINITIONS = (
    "arrow_function",
    "function_expression",
    "generator_function",
    "class",
    "number",
    "string",
    "internal_module",
)
_PATTERN_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def as_commonjs(module: ir.Module) -> str:
    return _Rewriting(module).text()


class _Rewriting:
    def __init__(self, module: ir.Module) -> None:
        self._module, self._source = module, module.source
        self._edits: list[tuple[int, int, str]] = []
        self._wrappers: list[tuple[int, int, str]] = []
        self._used: set[str] = set()
        self._imports: list[Syntax] = []
        self._exports: dict[str, str] = {}

    def text(self) -> str:
        root = parse(self._module, self._source).root
        pending = [root]
        while pending:
            pending += self._visit(pending.pop())
        for statement in root.children:
            self._isolate(statement.child_by_field_name("declaration") or statement)
        for statement in self._imports:
            self._import(statement)
        is_strict = any(each.type in ("import_statement", "export_statement") for each in root.children)
        own = {name: name for name in self._module.definitions if name in self._used}
        pieces = [
            '"use strict"; ' * is_strict,
            f"$module.declare({_getters(own)}); $module.provide({_getters(self._exports)}); ",
        ]
        openings = [(start, start, "$module.attempt(() => (") for start, _, _ in self._wrappers]
        closings = [(end, end, f"), {stand_in})") for _, end, stand_in in self._wrappers]
        position = 0
        for start, end, new in sorted([*openings, *self._edits, *closings], key=lambda edit: edit[:2]):
            pieces += [self._between(position, start), new]
            position = end
        return "".join([*pieces, self._between(position, len(self._source))])

    def _between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _text(self, node: Syntax) -> str:
        return self._between(node.start_byte, node.end_byte)

    def _put(self, start: int, end: int, new: str = "") -> None:
        self._edits.append((start, end, new + "\n" * self._source.count(b"\n", start, end)))

    def _replace(self, node: Syntax, new: str = "") -> list[Syntax]:
        self._put(node.start_byte, node.end_byte, new)
        return []

    def _visit(self, node: Syntax) -> list[Syntax]:
        """Gives the nodes inside it that are still to be rewritten."""
        kind = node.type
        if kind in _NAMES:
            self._used.add(self._text(node))
        elif kind in _TYPES and node.parent.type == "arrow_function":
            self._edits.append((node.start_byte, node.end_byte, ""))  # No line may end before an arrow.
            return []
        elif kind in _TYPES or (kind in _MARKS and node.parent.type in _MARKED):
            return self._replace(node)
        elif kind in _DECLARED_ONLY or (
            kind == "public_field_definition" and child_of_kind(node, "declare", "abstract")
        ):
            return self._replace(node, ";")
        elif kind in ("as_expression", "satisfies_expression"):
            self._put(node.children[0].end_byte, node.end_byte)
            return node.children[:1]  # type: ignore[no-any-return]
        elif kind == "required_parameter" and node.children[0].type == "this":
            following = node.next_sibling
            self._put(node.start_byte, (following if following.type == "," else node).end_byte)
            return []
        elif kind == "meta_property" and self._text(node).startswith("import"):
            return self._replace(node, "$module.meta")
        elif kind == "import_statement":
            self._imports.append(node)
            return []
        elif kind == "export_statement":
            return self._export(node)
        elif kind == "enum_declaration":
            return self._enum(node)
        elif kind in ("jsx_element", "jsx_self_closing_element"):
            return self._markup(node)
        elif kind == "method_definition":
            self._assign_parameter_properties(node)
        return node.children  # type: ignore[no-any-return]

    def _isolate(self, statement: Syntax) -> None:
        """What the top level works out may need a browser or a package that is not there, and the function neither."""
        values = []
        if statement.type == "expression_statement" and parts(statement)[0].type != "string":
            values = parts(statement)
        elif statement.type in ("lexical_declaration", "variable_declaration"):
            values = [each.child_by_field_name("value") for each in parts(statement)]
        elif members := child_of_kind(statement, "class_body"):
            values = [each.child_by_field_name("value") for each in parts(members) if child_of_kind(each, "static")]
            values.append(_base_of(statement))
        for value in (each for each in values if each and each.type not in _DEFINITIONS):
            is_plain = value.parent.type == "variable_declarator" and value.parent.children[0].type == "identifier"
            self._wrappers.append((value.start_byte, value.end_byte, "undefined" if is_plain else "class {}"))

    def _import(self, statement: Syntax) -> None:
        if required := child_of_kind(statement, "import_require_clause"):
            self._replace(statement, f"const {self._text(required)};")
            return
        clause = child_of_kind(statement, "import_clause")
        bound = {own: value for own, value in self._bindings(clause) if own in self._used} if clause else {}
        if clause and not bound:  # It brings only types.
            self._replace(statement, ";")
            return
        setters = ", ".join(f"$it => {own} = {value}" for own, value in bound.items())
        declaration = f"var {', '.join(bound)}; " if bound else ""
        self._replace(statement, f"{declaration}$module.link({self._source_of(statement)}, [{setters}]);")

    def _bindings(self, clause: Syntax) -> Iterator[tuple[str, str]]:
        for part in parts(clause):
            if part.type == "identifier":
                yield self._text(part), "$module.defaultOf($it)"
            elif part.type == "namespace_import":
                yield self._text(parts(part)[0]), "$it"
            else:
                yield from ((alias, f"$it[{json.dumps(name)}]") for name, alias in self._specifiers(part))

    def _specifiers(self, listed: Syntax) -> Iterator[tuple[str, str]]:
        for names in map(parts, parts(listed)):
            yield self._text(names[0]).strip("'\""), self._text(names[-1]).strip("'\"")

    def _source_of(self, statement: Syntax) -> str:
        return self._text(statement.child_by_field_name("source"))

    def _export(self, statement: Syntax) -> list[Syntax]:
        declared, clause = statement.child_by_field_name("declaration"), child_of_kind(statement, "export_clause")
        is_default = child_of_kind(statement, "default") is not None
        if child_of_kind(statement, "type", "namespace"):
            return self._replace(statement, ";")
        if statement.child_by_field_name("source"):
            return self._replace(
                statement, f"$module.link({self._source_of(statement)}, [$it => {self._passed_on(statement)}]);"
            )
        if clause:
            self._exports |= {alias: name for name, alias in self._specifiers(clause)}
            self._used.update(self._exports.values())
            return self._replace(statement, ";")
        if declared is None:
            value = parts(statement)[-1]
            self._put(
                statement.start_byte, value.start_byte, "$module.own.default = " if is_default else "module.exports = "
            )
            self._put(statement.end_byte, statement.end_byte, ";")
            return [value]
        if declared.type not in _DECLARED_ONLY:
            self._exports |= {"default" if is_default else name: name for name in self._declared_names(declared)}
        self._put(statement.start_byte, declared.start_byte)
        return [declared]

    def _passed_on(self, statement: Syntax) -> str:
        if clause := child_of_kind(statement, "export_clause"):
            passed = {alias: f"$it[{json.dumps(name)}]" for name, alias in self._specifiers(clause)}
            return f"$module.provide({_getters(passed)})"
        if whole := child_of_kind(statement, "namespace_export"):
            return f"$module.provide({_getters({self._text(whole.children[-1]): '$it'})})"
        return "$module.provideAll($it)"

    def _declared_names(self, declaration: Syntax) -> Iterator[str]:
        if name := declaration.child_by_field_name("name"):
            yield self._text(name)
            return
        pending = [
            each.child_by_field_name("name") for each in parts(declaration) if each.type == "variable_declarator"
        ]
        for pattern in pending:
            if pattern.type in _PATTERN_NAMES:
                yield self._text(pattern)
            pending += parts(pattern)[:1] if pattern.type.endswith("assignment_pattern") else parts(pattern)

    def _enum(self, declaration: Syntax) -> list[Syntax]:
        """Its members are variables too, since one may be defined by another."""
        name, statements, previous = self._text(declaration.child_by_field_name("name")), [], "-1"
        for member in parts(declaration.child_by_field_name("body")):
            key = self._text(parts(member)[0] if member.type == "enum_assignment" else member).strip("'\"")
            value = self._text(parts(member)[-1]) if member.type == "enum_assignment" else f"{previous} + 1"
            previous = f"{name}[{json.dumps(key)}]"
            statements.append(f"with ({name}) {previous} = {' '.join(value.split())};")
            statements.append(f"if (typeof {previous} === 'number') {name}[{previous}] = {json.dumps(key)};")
        body = json.dumps(" ".join(statements) + f" return {name};")
        return self._replace(declaration, f"var {name} = Function({json.dumps(name)}, {body})({{}});")

    def _markup(self, element: Syntax) -> list[Syntax]:
        expressions, pending = [], [element]
        while pending:
            node = pending.pop()
            if node.type != "jsx_expression":
                pending += reversed(node.children)
            elif parts(node):
                expressions.append(parts(node)[0])
        position, separator = element.start_byte, "["
        for expression in expressions:
            inner = parts(expression)[0] if expression.type == "spread_element" else expression
            self._put(position, inner.start_byte, separator)
            position, separator = inner.end_byte, ", "
        self._put(position, element.end_byte, "]" if expressions else "[]")
        return expressions

    def _assign_parameter_properties(self, method: Syntax) -> None:
        parameters, body = parts(method.child_by_field_name("parameters")), method.child_by_field_name("body")
        marked = (each for each in parameters if child_of_kind(each, "accessibility_modifier", "readonly"))
        if names := [self._text(each.child_by_field_name("pattern")) for each in marked]:
            calls = (each.end_byte for each in parts(body) if self._text(each).startswith("super("))
            at = next(calls, body.start_byte + 1)
            self._put(at, at, "".join(f"; this.{name} = {name};" for name in names))


def _base_of(declaration: Syntax) -> Syntax:
    heritage = child_of_kind(declaration, "class_heritage")
    first = parts(heritage)[0] if heritage else None
    if first is None or first.type == "implements_clause":
        return None
    return parts(first)[0] if first.type == "extends_clause" else first


def _getters(values: dict[str, str]) -> str:
    return "{" + ", ".join(f"{json.dumps(name)}: () => {value}" for name, value in values.items()) + "}"
