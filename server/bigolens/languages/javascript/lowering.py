"""The statements, definitions and modules of JavaScript and TypeScript."""

import re

from bigolens import ir
from bigolens.facts.syntax import is_own_field
from bigolens.languages.grammars import Parsed, Syntax, child_of_kind, parts, reparse
from bigolens.languages.javascript import jsdoc
from bigolens.languages.javascript.expressions import FUNCTIONS, JavaScriptExpressions
from bigolens.languages.javascript.mistakes import javascript_errors
from bigolens.languages.recovery import better
from bigolens.languages.variables import unpack

_EXPORT = re.compile(r"(?:module\.)?exports\.([\w$]+)")
_PROTOTYPE = re.compile(r"([\w$]+)\.prototype(?:\.([\w$]+))?")
_REACHES_OUT = re.compile(rb"prototype|export\b")
_REQUIRE = re.compile(r"""(?:require|await import)\(\s*['"`]([^'"`]+)['"`]\s*\)(?:\.([\w$]+))?""")
_TSX_SIGNS = {
    "javascript": re.compile(rb"@flow|import type |\w\): |\(\w+\??: |(?:let|const|var) \w+: "),
    "typescript": re.compile(rb"</\w*>|/>"),
}
_DOCUMENTED_AS_PART_OF = frozenset(
    ("variable_declarator", "lexical_declaration", "variable_declaration", "export_statement", "assignment_expression")
) | {"pair", "field_definition"}
_PROPERTY_MARKS = ("accessibility_modifier", "readonly", "override_modifier")


def _is_subject(node: Syntax) -> bool:
    """Whether a comment before its parent describes it: the first of several variables, or what a name is given."""
    return not (node.prev_named_sibling if node.type == "variable_declarator" else node.next_named_sibling)


class JavaScript(JavaScriptExpressions):
    mistakes = staticmethod(javascript_errors)
    shares_aliases = True
    unknown_syntax = re.compile(
        rb"\bstatic +(accessor )|[<,] *((?:in +out|in|out) )(?= *[A-Z])|\bexport +(type )(?= *\*)|\bimport +(defer )"
        rb"|['\"] +((?:with|assert) *\{[^{}]*\})|\bfor *\(((?:await +)?using )|(\bimport\(['\"][^()]*\)\.)(?=[A-Z])"
        rb"|\btypeof +import(\([^()]*\))|\n[ \t]*(<[A-Z][\w, ]*>)(?=\()"
    )

    def __init__(self, module: ir.Module, parsed: Parsed) -> None:
        super().__init__(module, parsed)
        self.exported_as: dict[str, str] = {}
        self.prototypes: list[ir.Class] = []
        self.has_jsdoc = module.language == "javascript" and b"/**" in module.source
        self.documented_imports: dict[str, ir.Import] = {}

    @classmethod
    def first_parse(cls, grammar_name: str, source: bytes, like: Parsed | None) -> Parsed:
        """The TSX grammar also reads Flow's annotations, and JSX in a file that is not named `.tsx`."""
        parsed = reparse(grammar_name, source, source, like)
        may_be_tsx = grammar_name != "tsx" and parsed.errors and _TSX_SIGNS[grammar_name].search(source)
        return better(parsed, "tsx", source) if may_be_tsx else parsed

    do_statement_block = JavaScriptExpressions.scoped
    do_with_statement = do_ambient_declaration = JavaScriptExpressions.each
    do_empty_statement = do_debugger_statement = do_hash_bang_line = JavaScriptExpressions.skip
    do_function_signature = do_import_alias = JavaScriptExpressions.skip

    def lower_module(self) -> None:
        for child in self.parsed.root.named_children if self.has_jsdoc else ():
            if child.type == "comment" and self.source.find(b"@", *child.byte_range) >= 0:
                self._define_types(self.text(child))
        super().lower_module()

    def finish(self) -> None:
        module = self.module
        for name, imported in self.documented_imports.items():
            if name not in module.definitions:
                module.imports.setdefault(name, imported)
        for write in self.writes:  # A function that sets `this.x` is a constructor.
            target, function = write.target, write.function
            if is_own_field(target) and function.name[:1].isupper() and not function.owner:
                self._prototype_class(function.name, function.start, function.end)
        for owner in self.prototypes:
            self._adopt_constructor(owner)
        for alias, name in self.exported_as.items():
            if name in module.definitions:
                module.definitions.setdefault(alias, module.definitions[name])
            elif name in module.imports:
                module.imports.setdefault(alias, module.imports[name])

    @staticmethod
    def is_special_name(name: str) -> bool:
        return name == "constructor" or name[:1].isupper()

    def keeps_to_itself(self, start: int, end: int) -> bool:
        return _REACHES_OUT.search(self.source, start, end) is None

    # JSDoc

    def marks_in_heading(self, node: Syntax) -> object:
        return self._documented(node, "param", "arg"), self._documented(node, "return", "returns"), self.has_jsdoc

    def read_in_comments(self, start: int, end: int) -> object:
        if self.module.language != "javascript":
            return None
        texts = [self.module.text(*comment) for comment in self.comments(start, end)]
        tags = [tag for text in texts for tag in (*jsdoc.tags_in(text), *jsdoc.imports_in(text))]
        return tags, jsdoc.tags_before(self.source, end), b"/**" in self.source

    def _define_types(self, comment: str) -> None:
        self.documented_imports |= jsdoc.imports_in(comment)
        for tag in jsdoc.tags_in(comment):
            if tag.name == "typedef" and (aliased := jsdoc.type_of(tag.written_type, self.known.aliases)):
                self.add_alias(tag.subject, aliased)

    def _documented(self, node: Syntax, *names: str) -> dict[str, ir.Type | None]:
        """The types that the tags with these names give, by what each describes. TypeScript ignores them."""
        if not self.has_jsdoc:
            return {}
        while (parent := node.parent) and parent.type in _DOCUMENTED_AS_PART_OF and _is_subject(node):
            node = parent
        tags = jsdoc.tags_before(self.source, node.start_byte)
        return {tag.subject: jsdoc.type_of(tag.written_type, self.known.aliases) for tag in tags if tag.name in names}

    def _documented_type(self, node: Syntax) -> ir.Type | None:
        return next(iter(self._documented(node, "type").values()), None)

    # Statements

    def bind(self, target: ir.Node, in_function: bool = False) -> ir.Node:
        block = self.scope
        self.scope = self.function_scope if in_function else block
        for name, _ in ((target, None),) if isinstance(target, ir.Name) else unpack(target, None):
            if isinstance(name, ir.Name) and name.id != "<skipped>":
                self.declare(name.id)
        self.scope = block
        return target

    def do_lexical_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        is_var = node.type == "variable_declaration"
        for declarator in parts(node):
            name, value = declarator.child(0), declarator.child_by_field_name("value")
            if value and self._require(name, value, out):
                continue
            if value and name.type == "identifier" and self._define(name, value, out):
                continue
            target, declared = (
                self.bind(self.expression(name), is_var),
                self.type(declarator.child_by_field_name("type")),
            )
            if value and not declared and value.type == "as_expression":
                declared = self.type(parts(value)[-1]) if len(parts(value)) > 1 else None
            declared = declared or self._documented_type(declarator)
            out.append(self.assign(declarator, target, self.expression(value) if value else None, None, declared))

    do_variable_declaration = do_using_declaration = do_lexical_declaration

    def do_expression_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        value = node.child(0)
        if value.type == "internal_module":
            self.statement(value, out)
        elif value.type != "assignment_expression":
            super().do_expression_statement(node, out)
        elif not self._define_by_assignment(value, out):
            target, given = self.field(value, "left"), self.field(value, "right")
            out.append(self.assign(value, target, given, None, self._documented_type(node)))

    def do_for_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.counted_loop(node, out, "initializer", "increment")

    def do_for_in_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        iterable, kind = self.field(node, "right"), node.child_by_field_name("kind")
        over_keys = node.child_by_field_name("operator").type == "in"
        with self.block_scope():
            target = self.field(node, "left")
            if kind:
                self.bind(target, kind.type == "var")
            self.write(target, None)
            body = self.loop_body(node)
            out.append(ir.ForEach(node.start_byte, node.end_byte, target, iterable, body, None, over_keys))

    def do_switch_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.labelled_cases(node, self.field(node, "value"), out)

    def declare_caught(self, clause: Syntax) -> None:
        if caught := self.optional(clause, "parameter"):
            self.bind(caught)

    # Functions

    def do_function_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        hoisted: list[ir.Node] = []
        self.named_function(node, node.child_by_field_name("name"), hoisted)
        position = 0
        while position < len(out) and isinstance(first := out[position], ir.Assign) and type(first.value) is ir.Lambda:
            position += 1
        out[position:position] = hoisted

    do_generator_function_declaration = do_function_declaration

    def _define(self, name: Syntax, value: Syntax, out: list[ir.Node]) -> bool:
        """Whether giving `value` this name defines a function or a class."""
        if value.type in FUNCTIONS:
            first_use, own_name = len(self.scopes.free), value.child_by_field_name("name")
            self.named_function(value, name, out)
            for use in self.scopes.free[first_use:] if own_name else ():
                if use.id == self.text(own_name):
                    use.id = self.text(name)
        elif value.type == "class":
            self._class(value, self.text(name))
        elif value.type == "object" and self.at_module_level and any(self.method_in(m)[1] for m in parts(value)):
            self._members(self.new_class(value, self.text(name), []), value, all_static=True)
        else:
            return False
        return True

    def contents(self, function: ir.Function, node: Syntax) -> None:
        body, steps = node.child_by_field_name("body"), function.body
        if parameters := node.child_by_field_name("parameters"):
            for parameter in parts(parameters):
                self._parameter(parameter, steps)
        elif parameter := node.child_by_field_name("parameter"):
            self.parameter(parameter)
        function.returns = self.type(node.child_by_field_name("return_type"))
        documented = self._documented(node, "param", "arg")
        for param in function.params:
            param.type = param.type or documented.get(param.name)
        function.returns = function.returns or next(iter(self._documented(node, "return", "returns").values()), None)
        if body:
            steps += self.block(body.named_children) if body.type == "statement_block" else self.returned(body)

    def _parameter(self, node: Syntax, steps: list[ir.Node]) -> None:
        pattern, declared, default = node, None, None
        if node.type.endswith("_parameter"):
            pattern, default = node.child_by_field_name("pattern"), self.optional(node, "value")
            declared = self.type(node.child_by_field_name("type"))
        elif node.type == "assignment_pattern":
            pattern, default = node.child_by_field_name("left"), self.field(node, "right")
        if pattern is None or pattern.type == "this":
            return
        variadic = pattern.type == "rest_pattern"
        pattern = parts(pattern)[0] if variadic else pattern
        if pattern.type == "identifier":
            self.parameter(pattern, declared, default, variadic)
            if pattern is not node and child_of_kind(node, *_PROPERTY_MARKS):
                steps.append(self.copy_to_field(self.function.params[-1]))
        else:
            whole = self.unnamed_parameter(pattern, declared, default)
            self.function.params[-1].variadic = variadic
            steps.append(self.assign(pattern, self.bind(self.expression(pattern)), whole))

    # Classes

    def do_class_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        self._class(node, self.text(node.child_by_field_name("name")))

    do_abstract_class_declaration = do_interface_declaration = do_class_declaration

    def on_class(self, node: Syntax) -> ir.Node:
        name = node.child_by_field_name("name")
        owner = self._class(node, self.text(name) if name else f"class${len(self.module.classes) + 1}")
        return ir.Name(node.start_byte, node.end_byte, owner.name)

    def _class(self, node: Syntax, name: str) -> ir.Class:
        heritage = child_of_kind(node, "class_heritage", "extends_type_clause")
        written = [
            base
            for clause in (parts(heritage) if heritage else ())
            for base in (parts(clause) if clause.type.endswith("_clause") else [clause])
        ]
        owner = self.module.definitions.get(name)
        is_interface = node.type == "interface_declaration"
        if not (is_interface and isinstance(owner, ir.Class)):  # Interfaces of one name merge.
            owner = self.new_class(node, name, [])
            owner.is_interface = is_interface
        owner.bases += [base for syntax in written if (base := self.type(syntax))]
        body = node.child_by_field_name("body")
        if heritage and self.source.find(b"(", *heritage.byte_range) >= 0:
            self.outside_functions(self.expression(base) for base in written if base.type == "call_expression")
        if (
            self.source.find(b"@", node.parent.start_byte if node.parent.parent else node.start_byte, node.end_byte)
            >= 0
        ):
            holders = (node.parent, node, body, *parts(body))
            decorators = (it for holder in holders for it in holder.children_by_field_name("decorator"))
            self.decorate(map(self.inner, decorators), in_class=True)
        self._members(owner, body)
        return owner

    def _members(self, owner: ir.Class, body: Syntax, all_static: bool = False) -> None:
        with self.inside(owner):
            for member in parts(body):
                name, function = self.method_in(member)
                is_static = all_static or child_of_kind(member, "static") is not None
                if function:
                    method = self._method(owner, name, function)
                    method.is_static = is_static
                    method.is_property = child_of_kind(member, "get") is not None
                    method.is_setter = child_of_kind(member, "set") is not None
                elif member.type == "class_static_block":
                    self.initialiser_block(owner, member, is_static=True)
                elif member.type == "shorthand_property_identifier":
                    self.declare_field(member, None, self.expression(member), is_static)
                elif name := self.member_name(member) if member.type != "index_signature" else None:
                    declared, value = self.type(member.child_by_field_name("type")), self.optional(member, "value")
                    self.declare_field(name, declared or self._documented_type(member), value, is_static)

    def _method(self, owner: ir.Class, name: Syntax, node: Syntax) -> ir.Function:
        method = self.new_function(node, name)
        method.is_abstract = node.child_by_field_name("body") is None
        overloads = owner.methods.setdefault(ir.CONSTRUCTOR if method.name == "constructor" else method.name, [])
        if method.is_abstract:
            self.announced.add(method.name)
        else:  # Signatures only describe the one implementation.
            overloads[:] = [overload for overload in overloads if not overload.is_abstract]
        overloads.append(method)
        return self.fill(method, node)

    def _prototype_class(self, name: str, start: int, end: int) -> ir.Class:
        owner = next((known for known in self.module.classes if known.name == name), None)
        if owner is None:
            owner = ir.Class(name, name, start, end, self.module)
            self.module.classes.append(owner)
            self.prototypes.append(owner)
        owner.start, owner.end = min(owner.start, start), max(owner.end, end)
        return owner

    def _adopt_constructor(self, owner: ir.Class) -> None:
        """Without one, the prototype is a built-in's or another file's, and the name stays theirs."""
        constructor = next((it for it in self.module.functions if it.name == owner.name and not it.owner), None)
        if constructor is None:
            return
        owner.methods[ir.CONSTRUCTOR], owner.start = [constructor], min(owner.start, constructor.start)
        self.module.definitions[owner.name] = owner
        constructor.owner = owner
        for node in ir.walk(constructor.body, into_functions=True):
            if isinstance(node, ir.Lambda):
                node.function.owner = owner

    def do_type_alias_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        name, value = self.text(node.child_by_field_name("name")), node.child_by_field_name("value")
        aliased = self.type(value)
        if aliased == ir.Type("object") and value.type == "object_type":
            if name not in self.module.definitions:
                owner = self.new_class(node, name, [])
                owner.is_interface = True
                self._members(owner, value)
        elif aliased:
            self.add_alias(name, aliased)

    def do_enum_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        owner = self.new_class(node, self.text(node.child_by_field_name("name")), [])
        for position, member in enumerate(parts(node.child_by_field_name("body"))):
            value = self.optional(member, "value") or self.constant(member, position)
            self.outside_functions([value])
            self.add_field(owner, self.text(member.child_by_field_name("name") or member), None, value, True)

    # Modules

    def do_internal_module(self, node: Syntax, out: list[ir.Node]) -> None:
        """A namespace's members are the module's."""
        self.module.definitions.setdefault(self.text(node.child_by_field_name("name")), self.module)
        if body := node.child_by_field_name("body"):
            self.each(body, out)

    do_module = do_internal_module

    def do_import_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        clause = child_of_kind(node, "import_clause", "import_require_clause")
        written = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
        if not (clause and written):
            return
        source, imports = self.text(written)[1:-1], self.module.imports
        for item in parts(clause):
            if item.type == "identifier":
                imports[self.text(item)] = ir.Import(source, "default" if clause.type == "import_clause" else None)
            elif item.type == "namespace_import":
                imports[self.text(parts(item)[0])] = ir.Import(source, None)
            elif item.type == "named_imports":
                imports.update({alias: ir.Import(source, name) for alias, name in self._specifiers(item).items()})

    def _specifiers(self, clause: Syntax) -> dict[str, str]:
        names = ((item.child_by_field_name("alias"), item.child_by_field_name("name")) for item in parts(clause))
        return {self.text(alias or name): self.text(name) for alias, name in names if name}

    def _require(self, target: Syntax, value: Syntax, out: list[ir.Node]) -> bool:
        while value.type in ("parenthesized_expression", "as_expression") and (inside := parts(value)):
            value = inside[0]
        if not self.source.startswith((b"require", b"await import"), value.start_byte):
            return False
        match = _REQUIRE.fullmatch(self.text(value))
        if match and target.type == "identifier":
            self.add_import(target, self.text(target), ir.Import(match[1], match[2]), out)
            return True
        if match and target.type == "object_pattern" and not match[2]:
            for item in parts(target):
                name, alias = item.child_by_field_name("key") or item, item.child_by_field_name("value") or item
                self.add_import(alias, self.text(alias), ir.Import(match[1], self.text(name)), out)
            return True
        return False

    def on_call_expression(self, node: Syntax) -> ir.Node:
        """A `require` inside an expression is an import, named by its own text."""
        is_require = node.child(0).type == "identifier" and self.source.startswith(b"require", node.start_byte)
        if is_require and (match := _REQUIRE.fullmatch(self.text(node))):
            self.module.imports[match[0]] = ir.Import(match[1], None)
            return self.on_identifier(node)
        return super().on_call_expression(node)

    def do_export_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        declaration, clause = node.child_by_field_name("declaration"), child_of_kind(node, "export_clause")
        if written := node.child_by_field_name("source"):
            source = self.text(written)[1:-1]
            if clause:
                for alias, name in self._specifiers(clause).items():
                    self.module.imports.setdefault(alias, ir.Import(source, name))
            elif namespace := child_of_kind(node, "namespace_export"):
                self.module.imports[self.text(namespace.child(namespace.child_count - 1))] = ir.Import(source, None)
            else:
                self.module.wildcard_imports.append(source)
        elif clause:
            self.exported_as |= self._specifiers(clause)
        elif declaration:
            self.statement(declaration, out)
            if child_of_kind(node, "default") and (name := declaration.child_by_field_name("name")):
                self.exported_as["default"] = self.text(name)
        elif keyword := child_of_kind(node, "default", "="):
            self._export("default" if keyword.type == "default" else ir.WHOLE_EXPORT, keyword, parts(node)[-1], out)

    def _export(self, alias: str, name: Syntax, value: Syntax, out: list[ir.Node]) -> None:
        """`name` is the text that names the value, where it has no name of its own."""
        if value.type in ("identifier", "shorthand_property_identifier"):
            self.exported_as[alias] = self.text(value)
        elif match := _REQUIRE.fullmatch(self.text(value)):
            self.module.imports.setdefault(alias, ir.Import(match[1], match[2]))
        elif value.type == "object" and alias == ir.WHOLE_EXPORT:
            for member in parts(value):
                key = self.member_name(member) or member
                given = member.child_by_field_name("value") or member
                if member.type != "spread_element":
                    self._export(self.text(key).strip("'\""), key, given, out)
                elif match := _REQUIRE.fullmatch(self.text(parts(member)[0])):
                    self.module.wildcard_imports.append(match[1])
        else:
            if alias in ("default", ir.WHOLE_EXPORT) and value.type in (*FUNCTIONS, "class"):
                name = value.child_by_field_name("name") or name
            if value.type == "method_definition":
                self.named_function(value, name, out)
            elif not self._define(name, value, out):
                self.declare(self.text(name))
                out.append(self.assign(value, self.on_identifier(name), self.expression(value)))
            self.exported_as[alias] = self.text(name)

    def _define_by_assignment(self, node: Syntax, out: list[ir.Node]) -> bool:
        """Whether the assignment is to `exports` or a prototype, or gives a function a name."""
        target, value = node.child(0), node.child_by_field_name("right")
        if target.type != "member_expression":
            is_new = target.type == "identifier" and self.text(target) not in self.module.definitions
            return self.at_module_level and is_new and value.type in FUNCTIONS and self._define(target, value, out)
        written, name = self.text(target), target.child_by_field_name("property")
        if self.at_module_level and (written == ir.WHOLE_EXPORT or _EXPORT.fullmatch(written)):
            self._export(ir.WHOLE_EXPORT if written == ir.WHOLE_EXPORT else self.text(name), name, value, out)
            return True
        match = _PROTOTYPE.fullmatch(written)
        if match and value.type in (FUNCTIONS if match[2] else ("object",)):
            owner = self._prototype_class(match[1], node.start_byte, node.end_byte)
            if match[2]:
                with self.inside(owner):
                    self._method(owner, name, value)
            else:
                self._members(owner, value)
            return True
        if value.type in FUNCTIONS:
            out.append(self.assign(node, self.expression(target), self.closure(value, name)))
            return True
        return False
