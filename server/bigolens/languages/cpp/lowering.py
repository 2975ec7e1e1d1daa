"""The statements and definitions of C++."""

import re

from bigolens import ir
from bigolens.facts.syntax import free_names
from bigolens.languages.cpp.expressions import CppExpressions, Declarator
from bigolens.languages.cpp.macros import NUMBER, expand
from bigolens.languages.cpp.mistakes import cpp_errors
from bigolens.languages.cpp.parsing import parse_cpp
from bigolens.languages.grammars import Parsed, Syntax, child_of_kind, parts

_VIRTUAL = re.compile(rb"\b(?:virtual|override)\b|=\s*0\s*;")
_RECORDS = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")


class Cpp(CppExpressions):
    expand = staticmethod(expand)
    mistakes = staticmethod(cpp_errors)
    shares_aliases = True
    unknown_syntax = re.compile(
        rb"(?=[()civt])(?:\((this )(?= *\w)|\bcase +[\w']+( \.\.\. [\w']+)|\bif +(!? *consteval)\b"
        rb"|\)\s*(static)(?=\s*(?:\{|->))"
        rb"|\bva_arg\(\w+,[\w ]+(\*+)|\btypeid\(((?:unsigned |long )*(?:int|long|char|bool|float|double))\))"
    )

    def __init__(self, module: ir.Module, parsed: Parsed) -> None:
        super().__init__(module, parsed)
        self.partial_classes: dict[str, ir.Class] = {}
        self.constants: set[str] = set()

    @classmethod
    def first_parse(cls, grammar_name: str, source: bytes, like: Parsed | None) -> Parsed:
        return parse_cpp(grammar_name, source, like)

    do_compound_statement = CppExpressions.scoped
    do_declaration_list = do_init_statement = CppExpressions.each
    do_template_declaration = do_attributed_statement = CppExpressions.each
    do_co_return_statement = CppExpressions.do_return_statement
    do_template_parameter_list = do_requires_clause = do_concept_definition = CppExpressions.skip
    do_access_specifier = do_attribute_declaration = do_static_assert_declaration = CppExpressions.skip
    do_using_declaration = do_namespace_alias_definition = do_template_instantiation = CppExpressions.skip
    do_preproc_call = do_preproc_function_def = CppExpressions.skip

    def finish(self) -> None:
        for owner in self.module.classes:  # A method whose body is in another file may write any field.
            if any(method.is_abstract for overloads in owner.methods.values() for method in overloads):
                for name in owner.fields.keys() - self.constants:
                    owner.fields[name].is_reassigned = True

    def settle_names(self, module: ir.Module) -> None:
        """`std::max` must not come to mean the file's own `max`."""
        own = {function.name for function in module.functions if not function.outer}.union(module.definitions)
        for name in self.standard_names:
            if name.id in own:
                self.module.imports[f"std::{name.id}"] = ir.Import("std", name.id)
                name.id = f"std::{name.id}"

    # Statements

    def on_condition_clause(self, node: Syntax) -> ir.Node:
        steps = self.body(node.child_by_field_name("initializer"))
        value = node.child_by_field_name("value")
        if value.type == "declaration":
            self.statement(value, steps)
        else:
            steps.append(self.expression(value))
        if len(steps) == 1:
            return steps[0]
        return ir.Op(node.start_byte, node.end_byte, ",", steps) if steps else self.unknown(node)

    def do_for_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.counted_loop(node, out, "initializer", "update")

    def do_for_range_loop(self, node: Syntax, out: list[ir.Node]) -> None:
        with self.block_scope():
            out += self.body(node.child_by_field_name("initializer"))
            iterable, declared = self.field(node, "right"), self._declared(node)
            target = self._bind(declared.name) if declared.name else self.unknown(node)
            out.append(
                ir.ForEach(node.start_byte, node.end_byte, target, iterable, self.loop_body(node), declared.type)
            )

    def do_switch_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.labelled_cases(node, self.field(node, "condition"), out)

    def do_case_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        """A label deeper inside its `switch`, or under `#if`."""
        self.each(node, out)

    def do_goto_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        """Only a jump backwards can repeat anything."""
        label = self.text(node.child_by_field_name("label")).encode()
        pattern = rb"%b(?<!\w%b)\s*:(?!:)" % ((re.escape(label),) * 2)  # With the label first it is found sooner.
        backwards = re.search(pattern, self.source[self.function.start : node.start_byte])
        out.append(ir.Opaque(node.start_byte, node.end_byte, [], backwards is not None))

    def do_co_yield_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.function.is_generator = True
        out.append(ir.Yield(node.start_byte, node.end_byte, self.operand(node)))

    def do_expression_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        super().do_expression_statement(node, out)
        unfinished = self.errors and node.child(node.child_count - 1).is_missing
        if unfinished and out and isinstance(out[-1], ir.Call) and self.function is not self.module.top_level:
            out.append(ir.Opaque(node.start_byte, node.end_byte, [], hides_cost=True))  # Another file's loop macro.

    def declare_caught(self, clause: Syntax) -> None:
        for parameter in parts(clause.child_by_field_name("parameters")):
            if name := self._declared(parameter).name:
                self.declare(self.text(name))

    # The preprocessor and namespaces

    def do_preproc_include(self, node: Syntax, out: list[ir.Node]) -> None:
        path = self.text(node.child_by_field_name("path")).strip()
        if path.startswith('"') or (path.startswith("<") and "." in path and "bits/" not in path):
            self.module.wildcard_imports.append(path[1:-1])

    def do_preproc_def(self, node: Syntax, out: list[ir.Node]) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if value and (match := NUMBER.match(self.source, value.start_byte, value.end_byte)):
            constant = self.number_at(*match.span("number"))
            variable = ir.Variable(self.text(name), None, [(constant, self.module.top_level)])
            self.module.definitions[variable.name] = variable

    def do_preproc_if(self, node: Syntax, out: list[ir.Node]) -> None:
        """Either side may be compiled, unless the test is `0`."""
        test = node.child_by_field_name("condition") or node.child_by_field_name("name")
        alternative = node.child_by_field_name("alternative")
        statements = [child for child in node.named_children if child not in (test, alternative)]
        then = [] if test and self.text(test) == "0" else self.block(statements)
        otherwise, start = self.body(alternative), node.start_byte
        if test and self.function is not self.module.top_level:
            out.append(ir.If(start, node.end_byte, ir.Opaque(start, start, []), then, otherwise))
        else:
            out += then + otherwise

    do_preproc_ifdef = do_preproc_elif = do_preproc_elifdef = do_preproc_else = do_preproc_if

    def do_namespace_definition(self, node: Syntax, out: list[ir.Node]) -> None:
        """A namespace's members are the module's."""
        if name := node.child_by_field_name("name"):
            for part in self.text(name).split("::"):
                if part != "std":
                    self.module.definitions.setdefault(part.strip(), self.module)
                    self.known = self.known._replace(namespaces=self.known.namespaces | {part.strip()})
        self.statement(node.child_by_field_name("body"), out)

    do_linkage_specification = do_namespace_definition

    # Variables and types

    def _declared(self, node: Syntax) -> Declarator:
        return self.declarator(node.child_by_field_name("declarator"), self.type(node.child_by_field_name("type")))

    def _bind(self, name: Syntax) -> ir.Node:
        if name.type == "identifier":
            self.declare(self.text(name))
            return self.on_identifier(name)
        for part in parts(name) if name.type == "structured_binding_declarator" else ():
            self.declare(self.text(part))
        return self.expression(name)

    def _specifier(self, node: Syntax, name: Syntax = None) -> ir.Type | None:
        """The type before the declarators, which may itself define a class."""
        written = node.child_by_field_name("type")
        if written and written.type in _RECORDS and written.child_by_field_name("body"):
            return ir.Type(self._record(written, name))
        return self.type(written)

    def do_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        base, owner = self._specifier(node), self.class_body
        in_body = not owner and self.function is not self.module.top_level
        for declarator in node.children_by_field_name("declarator"):
            declared = self.declarator(declarator, base)
            if declared.name is None:
                continue
            start, end = declarator.start_byte, declarator.end_byte
            written = declarator.child_by_field_name("value") or self._default_after(declarator)
            if declared.function and not in_body:
                self._prototype(node, declared)
            elif owner:
                self._field(declared, declarator, written, self.source[node.start_byte : start].split())
            elif written and written.type == "lambda_expression" and declared.name.type == "identifier":
                self.named_function(written, declared.name, out)
            elif not self.source.startswith(b"extern", node.start_byte) or written:
                if declared.function:
                    value: ir.Node | None = self._construction(declared, start, end)
                else:
                    value = self.initial_value(declared, written, start, end)
                target = self._bind(declared.name)
                self._type_variable(target, declared.type)
                if value:
                    self.write(target, value)
                out.append(ir.Assign(start, max(end, value.end if value else 0), target, value, None, declared.type))

    do_field_declaration = do_declaration

    def _field(self, declared: Declarator, declarator: Syntax, written: Syntax, specifiers: list[bytes]) -> None:
        if written and written.type == "lambda_expression":
            value: ir.Node | None = self.closure(written, declared.name)
        else:
            value = self.initial_value(declared, written, declarator.start_byte, declarator.end_byte)
        self.declare_field(declared.name, declared.type, value, b"static" in specifiers)
        if b"const" in specifiers or b"constexpr" in specifiers:
            self.constants.add(self.text(declared.name))

    def _type_variable(self, target: ir.Node, type: ir.Type | None) -> None:
        if self.at_module_level and isinstance(target, ir.Name):
            variable = self.module.definitions.get(target.id)
            if isinstance(variable, ir.Variable):
                variable.type = type

    @staticmethod
    def _default_after(declarator: Syntax) -> Syntax:
        """Fields and conditions keep an initialiser beside its declarator."""
        following = declarator.next_sibling
        if following and following.type == "=":
            return following.next_named_sibling
        return following if following and following.type == "initializer_list" else None

    def _construction(self, declared: Declarator, start: int, end: int) -> ir.Node:
        """`vector<int> counts(n)`, which the grammar reads as declaring a function."""
        args = [self._argument(item) for item in parts(declared.function.child_by_field_name("parameters"))]
        type = declared.type or ir.Type("auto")
        return args[0] if len(args) == 1 and self.is_scalar(type) else ir.New(start, end, type, args)

    def _argument(self, parameter: Syntax) -> ir.Node:
        start, end = parameter.start_byte, parameter.end_byte
        head, rest = parameter.child_by_field_name("type"), parameter.child_by_field_name("declarator")
        if head is None:
            return self.unknown(parameter)
        value = self.expression(head)
        suffixes: list[Syntax] = []
        while rest and len(suffixes) < 12:
            suffixes.append(rest)
            rest = rest.child_by_field_name("declarator")
        if suffixes and suffixes[0].type == "pointer_declarator" and suffixes[-1].type == "identifier":
            return ir.Op(start, end, "*", [value, self.on_identifier(suffixes[-1])])
        for suffix in reversed(suffixes):
            if size := suffix.child_by_field_name("size"):
                value = ir.Index(start, suffix.end_byte, value, self.expression(size))
            elif inside := suffix.child_by_field_name("parameters") if self.depth < 100 else None:
                self.depth += 10
                args = [self._argument(item) for item in parts(inside)]
                self.depth -= 10
                created = self.constructed_type(head, value)
                value = ir.New(start, end, created, args) if created else ir.Call(start, end, value, args)
            else:
                return ir.Opaque(start, end, [value])
        return value

    def do_type_definition(self, node: Syntax, out: list[ir.Node]) -> None:
        declarators = node.children_by_field_name("declarator")
        base = self._specifier(node, declarators[0] if declarators else None)
        for declared in (self.declarator(declarator, base) for declarator in declarators):
            self._alias(declared.name, ir.Type("function") if declared.function else declared.type)

    def do_alias_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        self._alias(node.child_by_field_name("name"), self.type(node.child_by_field_name("type")))

    def _alias(self, name: Syntax, type: ir.Type | None) -> None:
        if name and type and type.name != self.text(name):
            self.add_alias(self.text(name), type)

    def do_class_specifier(self, node: Syntax, out: list[ir.Node]) -> None:
        if node.child_by_field_name("body"):
            self._record(node)
        elif name := node.child_by_field_name("name"):
            self.module.declared_only.add(self.text(name))

    do_struct_specifier = do_union_specifier = do_enum_specifier = do_class_specifier

    def _record(self, node: Syntax, alias: Syntax = None) -> str:
        written, body = node.child_by_field_name("name") or alias, node.child_by_field_name("body")
        name = self.path(written)[-1] if written else f"struct${len(self.module.classes) + 1}"
        if node.type == "enum_specifier":
            self._enumerators(name, node, body)
            return "int"
        clause = child_of_kind(node, "base_class_clause")
        listed = [base for base in parts(clause) if base.type != "access_specifier"] if clause else []
        self.known = self.known._replace(classes=self.known.classes | {name})
        with self.inside(self.new_class(node, name, [base for item in listed if (base := self.type(item))])):
            self.body(body)
        return name

    def _enumerators(self, name: str, node: Syntax, body: Syntax) -> None:
        self.add_alias(name, ir.Type("int"))
        owner = self.new_class(node, name, []) if node.child_by_field_name("name") else None
        for position, member in enumerate(item for item in parts(body) if item.type == "enumerator"):
            value = self.optional(member, "value") or self.constant(member, position)
            self.outside_functions([value])
            variable = ir.Variable(self.text(member.child(0)), ir.Type("int"), is_static=True)
            variable.assignments.append((value, self.module.top_level))
            if owner:
                owner.fields[variable.name] = variable
            if not child_of_kind(node, "class", "struct"):
                self.module.definitions.setdefault(variable.name, variable)

    # Functions

    def do_friend_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        if definition := child_of_kind(node, "function_definition"):
            self.statement(definition, out)

    def do_function_definition(self, node: Syntax, out: list[ir.Node]) -> None:
        declared, body = self._declared(node), node.child_by_field_name("body")
        if not self.class_body and self.function is not self.module.top_level:  # Another file's loop macro.
            out.append(ir.Opaque(node.start_byte, node.end_byte, self.body(body), hides_cost=True))
        elif declared.name and declared.function and (body or child_of_kind(node, "try_statement")):
            self._function(node, declared, is_abstract=False)
        elif declared.name and child_of_kind(node, "pure_virtual_clause"):
            self._prototype(node, declared)
        elif declared.name and self.class_body and self.text(declared.name).endswith(("==", "<=>")):
            self.class_body.is_record |= child_of_kind(node, "default_method_clause") is not None
        elif body:
            self.each(body, out)

    def _prototype(self, node: Syntax, declared: Declarator) -> None:
        if self.class_body and declared.function:
            self._function(node, declared, is_abstract=True)
        elif declared.name.type == "identifier":
            self.module.declared_only.add(self.text(declared.name))
            parameters = parts(declared.function.child_by_field_name("parameters")) if declared.function else ()
            self.outside_functions(filter(None, (self.optional(it, "default_value") for it in parameters)))

    def _function(self, node: Syntax, declared: Declarator, is_abstract: bool) -> None:
        *qualifiers, name = self.path(declared.name)
        owner = self.class_body or (self._class_named(qualifiers[-1], node) if qualifiers else None)
        function = self.new_function(node, declared.name)
        function.name = name = name.partition("(")[0] if declared.name.type == "operator_cast" else name
        function.name_start = max(function.name_start, function.name_end - len(name.encode()))
        function.qualified_name = f"{owner.qualified_name}.{name}" if owner else name
        function.owner, function.is_abstract = owner, is_abstract
        is_friend = node.parent.type == "friend_declaration"
        function.is_static = owner is not None and (is_friend or self.source.startswith(b"static", node.start_byte))
        function.is_virtual = self.marks_in_heading(node)
        if is_abstract:
            self.announced.add(name)
        self.fill(function, node)
        if owner is None:
            self.define_function(function)
            return
        overloads = owner.methods.setdefault(ir.CONSTRUCTOR if name == owner.name else name, [])
        for prototype in overloads if not is_abstract else ():
            if prototype.is_abstract and len(prototype.params) == len(function.params):
                function.is_static, function.is_virtual = prototype.is_static, prototype.is_virtual
                for param, announced in zip(function.params, prototype.params, strict=True):
                    param.default = param.default or announced.default
                overloads.remove(prototype)
                break
        overloads.append(function)

    def marks_in_heading(self, node: Syntax) -> bool:
        """Whether it is virtual."""
        body = node.child_by_field_name("body")
        return _VIRTUAL.search(self.source, node.start_byte, body.start_byte if body else node.end_byte) is not None

    def _class_named(self, name: str, node: Syntax) -> ir.Class | None:
        found = self.module.definitions.get(name)
        if isinstance(found, ir.Class | ir.Module):
            return found if isinstance(found, ir.Class) else None
        if name not in self.partial_classes:
            partial = ir.Class(
                name, name, node.start_byte, node.end_byte, self.module, [ir.Type(name)], is_partial=True
            )
            self.partial_classes[name] = partial
            self.module.classes.append(partial)
        self.partial_classes[name].end = node.end_byte
        return self.partial_classes[name]

    def closure(self, node: Syntax, name: Syntax = None) -> ir.Lambda:
        made = super().closure(node, name)
        if captures := node.child_by_field_name("captures"):
            named = [one for one in captures.named_children if one.type == "identifier"]
            by_reference = {self.text(one) for one in named if one.prev_sibling.type == "&"}
            copies_all = any(self.text(one) == "=" for one in captures.named_children)
            captured = free_names(made) if copies_all else set(map(self.text, named))
            made.copied = tuple(sorted(captured - by_reference))
        return made

    def contents(self, function: ir.Function, node: Syntax) -> None:
        declared = self._declared(node)
        signature = declared.function
        parameters = signature and signature.child_by_field_name("parameters")
        for parameter in parts(parameters) if parameters else ():
            self._parameter(parameter)
        trailing = signature and child_of_kind(signature, "trailing_return_type")
        function.returns = self.type(parts(trailing)[0]) if trailing else declared.type
        if function.is_abstract:
            return
        if captures := node.child_by_field_name("captures"):
            for capture in captures.named_children:
                if capture.type == "lambda_capture_initializer":
                    value = self.field(capture, "right")
                    function.body.append(self.assign(capture, self._bind(capture.child_by_field_name("left")), value))
        elif initialisers := child_of_kind(node, "field_initializer_list"):
            function.body += [self._field_initialiser(item) for item in parts(initialisers)]
        body = node.child_by_field_name("body") or child_of_kind(node, "try_statement")
        function.body += self.block(body.named_children if body.type == "compound_statement" else [body])

    def _parameter(self, node: Syntax) -> None:
        declared, default = self._declared(node), self.optional(node, "default_value")
        if self.text(node) == "void":
            return
        if self.source.startswith(b"this ", node.start_byte):  # C++23: the lambda's name for itself.
            if (
                declared.name
                and self.function.name not in ("", self.text(declared.name))
                and node.parent.parent.type.startswith("abstract")
            ):
                start, end = declared.name.start_byte, declared.name.end_byte
                itself = self.name(start, end, self.function.name)
                self.function.body.append(ir.Assign(start, end, self._bind(declared.name), itself))
            return
        type = ir.Type("function") if declared.function else declared.type
        if declared.name:
            self.parameter(declared.name, type, default, node.type == "variadic_parameter_declaration")
        else:
            self.unnamed_parameter(node, type, default)

    def _field_initialiser(self, node: Syntax) -> ir.Node:
        start, end, inside, owner = node.start_byte, node.end_byte, parts(node), self.function.owner
        name, written = self.path(inside[0])[-1], inside[-1]
        if owner and (name == owner.name or any(base.name == name for base in owner.bases)):
            receiver = ir.Name(start, start, ir.THIS if name == owner.name else ir.SUPER)
            return ir.Call(start, end, ir.Attr(start, end, receiver, ir.CONSTRUCTOR), self.operands(written))
        target = ir.Attr(start, inside[0].end_byte, ir.Name(start, start, ir.THIS), name)
        field = owner.fields.get(name) if owner else None
        value = self.initial_value(Declarator(None, field.type if field else None, [], None), written, start, end)
        return self.assign(node, target, value)

    def do_field_declaration_list(self, node: Syntax, out: list[ir.Node]) -> None:
        """Fields first: a constructor's initialisers need their types, wherever they are declared."""
        members = node.named_children
        functions = ("function_definition", "template_declaration")
        self.block([member for member in members if member.type not in functions])
        self.block([member for member in members if member.type in functions])
