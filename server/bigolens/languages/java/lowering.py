"""Java's expressions, statements and definitions."""

import re

from bigolens import ir
from bigolens.languages.braces import Braces, Case, array_of
from bigolens.languages.grammars import Parsed, Syntax, child_of_kind, parts
from bigolens.languages.mistakes import QUOTED, SLASHED_COMMENT, Lexicon, mistakes_in, tokens

_LEXICON = Lexicon(tokens(rb'\A#![^\n]*|"""(?:\\.|[^\\])*?"""|%b|%b' % (SLASHED_COMMENT, QUOTED)))
_ESCAPED_PUNCTUATION = re.compile(rb"(?i)\\u+00(?:0[ad]|2[2789]|[57][bcd]|3b)")
_RESULT = "<result>"
_CONTAINERS = ("Map", "List", "Set", "Queue", "Deque")


class Java(Braces):
    bare_fields = True
    unknown_syntax = re.compile(
        rb"\A(#!.*)|\b(import +module +[\w.]+ *;)|(@\w+ *)(?=\.\.\.)|\bcase +(final )|\bcase +((?:[\w.]+ +_, *)+)"
        rb"|\b(?:case|instanceof) +((?:\w+\.)+)(?=\w+\()|[;}]\s*(?:supe|thi)([rs])(?=\()"
    )

    on_decimal_integer_literal = on_hex_integer_literal = on_octal_integer_literal = Braces.number
    on_binary_integer_literal = on_decimal_floating_point_literal = Braces.number
    on_null_literal = on_class_literal = on_underscore_pattern = Braces.constant
    on_character_literal = Braces.character
    on_lambda_expression = Braces.closure
    on_type_identifier = Braces.on_identifier
    on_generic_type = on_guard = on_dimensions_expr = Braces.inner
    do_block = do_constructor_body = do_synchronized_statement = Braces.scoped
    do_resource_specification = Braces.each
    do_try_with_resources_statement = Braces.do_try_statement
    do_module_declaration = do_annotation_type_declaration = Braces.skip

    @staticmethod
    def mistakes(parsed: Parsed) -> list[ir.Mistake]:
        """The compiler reads a Unicode escape as its character even outside strings."""
        if parsed.errors and _ESCAPED_PUNCTUATION.search(parsed.source):
            return []
        return mistakes_in(parsed, _LEXICON, lambda code, at: False)

    def type(self, node: Syntax) -> ir.Type | None:
        return self.nested_type(node, self._type)

    def _type(self, node: Syntax) -> ir.Type | None:
        kind = node.type
        if kind == "array_type":
            return self._with_dimensions(self.type(node.child_by_field_name("element")), node)
        if kind == "generic_type":
            name, arguments = parts(node)
            args = [self.type(argument) or ir.Type("Object") for argument in parts(arguments)]
            return ir.Type(self.qualified_type(self.text(name)), tuple(args))
        if kind == "wildcard" and child_of_kind(node, "super"):
            return None
        if kind in ("wildcard", "annotated_type"):
            return self.type(inside[-1]) if (inside := parts(node)) else None
        name = self.qualified_type(self.text(node))
        return None if name == "var" else ir.Type(name)

    def _type_parameters(self, declaration: Syntax) -> None:
        listed = declaration.child_by_field_name("type_parameters")
        for parameter in parts(listed) if listed else ():
            name, bound = child_of_kind(parameter, "type_identifier"), child_of_kind(parameter, "type_bound")
            if name:
                self.bound_type_parameter(self.text(name), self.type(next(iter(parts(bound)), None)) if bound else None)

    def _with_dimensions(self, element: ir.Type | None, node: Syntax) -> ir.Type | None:
        dimensions = node.child_by_field_name("dimensions")
        return array_of(element, self.text(dimensions).count("[")) if dimensions else element

    def _declared_type(self, node: Syntax) -> ir.Type | None:
        return self._with_dimensions(self.type(node.child_by_field_name("type")), node)

    def _local(self, name: Syntax) -> ir.Name:
        self.declare(self.text(name))
        return self.on_identifier(name)

    # Expressions

    def on_field_access(self, node: Syntax) -> ir.Node:
        name = node.child_by_field_name("field")
        if name.type == "this":
            return self.on_this(node)
        return ir.Attr(node.start_byte, node.end_byte, self.expression(node.child(0)), self.text(name))

    def on_array_access(self, node: Syntax) -> ir.Node:
        return ir.Index(node.start_byte, node.end_byte, self.expression(node.child(0)), self.field(node, "index"))

    def on_method_invocation(self, node: Syntax) -> ir.Node:
        start, name, owner = node.start_byte, node.child_by_field_name("name"), self.optional(node, "object")
        callee: ir.Node
        if owner:
            callee = ir.Attr(start, name.end_byte, owner, self.text(name))
        else:
            callee = ir.Name(start, name.end_byte, self.text(name))
            self.scopes.never_local.append(callee.id)
        return ir.Call(start, node.end_byte, callee, self.operands(node.child_by_field_name("arguments")))

    def on_explicit_constructor_invocation(self, node: Syntax) -> ir.Node:
        receiver = self.field(node, "constructor")
        callee = ir.Attr(receiver.start, receiver.end, receiver, ir.CONSTRUCTOR)
        return ir.Call(node.start_byte, node.end_byte, callee, self.operands(node.child_by_field_name("arguments")))

    def on_method_reference(self, node: Syntax) -> ir.Node:
        owner, name = node.child(0), self.text(node.child(node.child_count - 1))
        if owner.type in ("array_type", "scoped_type_identifier") and (named := self.type(owner)):
            lowered: ir.Node = ir.Name(owner.start_byte, owner.end_byte, named.name)
        else:
            lowered = self.expression(owner)
        return ir.Attr(node.start_byte, node.end_byte, lowered, ir.CONSTRUCTOR if name == "new" else name)

    def on_instanceof_expression(self, node: Syntax) -> ir.Node:
        value = self.field(node, "left")
        if name := node.child_by_field_name("name"):
            value = self.assign(node, self._local(name), value, None, self.type(node.child_by_field_name("right")))
        return ir.Op(node.start_byte, node.end_byte, "type", [value])

    def on_array_initializer(self, node: Syntax) -> ir.Node:
        return self.literal(node, "list")

    def on_array_creation_expression(self, node: Syntax) -> ir.Node:
        if value := self.optional(node, "value"):
            return value
        dimensions = node.children_by_field_name("dimensions")
        sizes = [self.expression(size) for size in dimensions if size.type == "dimensions_expr"]
        unsized = sum(self.text(rest).count("[") for rest in dimensions if rest.type == "dimensions")
        created = array_of(self.type(node.child_by_field_name("type")), len(sizes) + unsized)
        return ir.New(node.start_byte, node.end_byte, created or ir.Type("[]"), sizes)

    def on_object_creation_expression(self, node: Syntax) -> ir.Node:
        created = self.type(node.child_by_field_name("type")) or ir.Type("Object")
        args, body = self.operands(node.child_by_field_name("arguments")), child_of_kind(node, "class_body")
        if body:
            members = parts(body)
            is_thread = created.name == "Thread"
            extends_container = not is_thread and (args or created.name.endswith(_CONTAINERS))
            if not (extends_container or is_thread) and len(members) == 1 and members[0].type == "method_declaration":
                method = self._method(members[0], nested=True)
                return ir.Lambda(node.start_byte, node.end_byte, self.fill(method, members[0]))
            anonymous = self.new_class(node, f"{created.name}${len(self.module.classes) + 1}", [created])
            self._members(anonymous, body)
            created = created if extends_container else ir.Type(anonymous.name)
        return ir.New(node.start_byte, node.end_byte, created, args)

    def on_switch_expression(self, node: Syntax) -> ir.Node:
        start, end = node.start_byte, node.end_byte
        steps: list[ir.Node] = []
        with self.block_scope():
            self.declare(_RESULT)
            self.do_switch_expression(node, steps, gives_value=True)
            return ir.Op(start, end, ",", [*steps, self.name(end, end, _RESULT)])

    # Statements

    def do_switch_expression(self, node: Syntax, out: list[ir.Node], gives_value: bool = False) -> None:
        value = self.field(node, "condition")
        with self.switch_scope():
            subject = self.subject(value, out)
            cases = [self._case(case, subject, gives_value) for case in parts(node.child_by_field_name("body"))]
            out += self.switch(subject, cases, node.end_byte)

    def _case(self, node: Syntax, subject: str, gives_value: bool) -> Case:
        children = parts(node)
        headers = [child for child in children if child.type == "switch_label"]
        labels: list[ir.Node] = []
        steps: list[ir.Node] = []
        for label in (label for header in headers for label in parts(header)):
            if label.type == "pattern":
                start = label.start_byte
                steps += self._bind_pattern(label, self.name(start, start, subject))
            else:
                (steps if label.type == "guard" else labels).append(self.expression(label))
        is_default = any(child_of_kind(header, "default") for header in headers)
        case = self.case(node, None if is_default else labels, children[len(headers) :])
        if node.type == "switch_rule":
            if gives_value and children[-1].type == "expression_statement":
                case.body[:] = [self._result(children[-1], case.body[-1] if case.body else self.inner(children[-1]))]
            case = case._replace(falls_through=False)
        case.body[:0] = steps
        return case

    def _bind_pattern(self, pattern: Syntax, value: ir.Node) -> list[ir.Node]:
        inside = parts(pattern)[0]
        if inside.type != "type_pattern":
            return []
        written, name = parts(inside)
        return [self.assign(inside, self._local(name), value, None, self.type(written))]

    def _result(self, node: Syntax, value: ir.Node) -> ir.Node:
        return self.assign(node, self.name(node.start_byte, node.start_byte, _RESULT), value)

    def do_yield_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        out.append(self._result(node, self.inner(node)))

    do_assert_statement = Braces.assertion

    def do_local_variable_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        declared = self.type(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            value = self.optional(declarator, "value")
            target = self._local(declarator.child(0))
            out.append(self.assign(declarator, target, value, None, self._with_dimensions(declared, declarator)))

    def do_resource(self, node: Syntax, out: list[ir.Node]) -> None:
        if name := node.child_by_field_name("name"):
            value = self.field(node, "value")
            out.append(self.assign(node, self._local(name), value, None, self._declared_type(node)))

    def declare_caught(self, clause: Syntax) -> None:
        self.declare(self.text(child_of_kind(clause, "catch_formal_parameter").child_by_field_name("name")))

    def do_for_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        self.counted_loop(node, out, "init", "update")

    def do_enhanced_for_statement(self, node: Syntax, out: list[ir.Node]) -> None:
        iterable, declared = self.field(node, "value"), self._declared_type(node)
        with self.block_scope():
            target = self._local(node.child_by_field_name("name"))
            out.append(ir.ForEach(node.start_byte, node.end_byte, target, iterable, self.loop_body(node), declared))

    # Definitions

    def do_package_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        self.module.package = "".join(self.text(parts(node)[-1]).split())

    def do_import_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        written = "".join(self.text(parts(node)[0]).split())
        if child_of_kind(node, "asterisk"):
            self.module.wildcard_imports.append(written)
        else:
            source, _, name = written.rpartition(".")
            self.module.imports[name] = ir.Import(source, name)

    def do_method_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        """A method outside any class, as in a snippet."""
        self.define_function(self.fill(self._method(node), node))

    def do_class_declaration(self, node: Syntax, out: list[ir.Node]) -> None:
        self._type_parameters(node)
        bases = []
        for clause in node.named_children:
            if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                listed = parts(child_of_kind(clause, "type_list") or clause)
                bases += [base for written in listed if (base := self.type(written))]
        owner = self.new_class(node, self.text(node.child_by_field_name("name")), bases)
        owner.is_interface = node.type == "interface_declaration"
        self._members(owner, node.child_by_field_name("body"))
        if node.type == "record_declaration":
            owner.is_record = True
            self._record_members(owner, node)

    do_interface_declaration = do_enum_declaration = do_record_declaration = do_class_declaration

    def _record_members(self, owner: ir.Class, node: Syntax) -> None:
        """The constructor and accessors that the compiler writes."""
        with self.inside(owner):
            constructor = self.fill(self.new_function(node), node)
            constructors = owner.methods.setdefault(ir.CONSTRUCTOR, [])
            if all(len(written.params) != len(constructor.params) for written in constructors):
                constructors.append(constructor)
            for param in constructor.params:
                self.add_field(owner, param.name, param.type, None, False)
                start, end = param.start, param.end
                name = f"{owner.qualified_name}.{param.name}"
                accessor = ir.Function(param.name, name, start, end, start, end, self.module, owner=owner)
                read = ir.Attr(start, end, ir.Name(start, end, ir.THIS), param.name)
                accessor.body, accessor.returns = [ir.Return(start, end, read)], param.type
                owner.methods.setdefault(param.name, [accessor])

    def _members(self, owner: ir.Class, body: Syntax) -> None:
        with self.inside(owner):
            for member in body.named_children:
                kind = member.type
                if kind in ("method_declaration", "constructor_declaration", "compact_constructor_declaration"):
                    method = self._method(member)
                    key = method.name if kind == "method_declaration" else ir.CONSTRUCTOR
                    owner.methods.setdefault(key, []).append(self.fill(method, member))
                elif kind in ("field_declaration", "constant_declaration"):
                    declared = self.type(member.child_by_field_name("type"))
                    is_static = owner.is_interface or child_of_kind(member.child(0), "static") is not None
                    for declarator in member.children_by_field_name("declarator"):
                        name, written = declarator.child(0), declarator.child_by_field_name("value")
                        is_lambda = written and written.type == "lambda_expression"
                        value = self.closure(written, name) if is_lambda else self.optional(declarator, "value")
                        self.declare_field(name, self._with_dimensions(declared, declarator), value, is_static)
                elif kind in ("static_initializer", "block"):
                    self.initialiser_block(owner, member, is_static=kind != "block")
                elif kind == "enum_constant":
                    self.add_field(
                        owner, self.text(member.child_by_field_name("name")), ir.Type(owner.name), None, True
                    )
                    if arguments := member.child_by_field_name("arguments"):
                        args = self.operands(arguments)
                        self.outside_functions([ir.New(member.start_byte, member.end_byte, ir.Type(owner.name), args)])
                    if overrides := member.child_by_field_name("body"):
                        name = f"{owner.name}${len(self.module.classes) + 1}"
                        self._members(self.new_class(member, name, [ir.Type(owner.name)]), overrides)
                elif kind == "enum_body_declarations":
                    self._members(owner, member)
                else:
                    self.statement(member, [])

    def _method(self, node: Syntax, nested: bool = False) -> ir.Function:
        method = self.new_function(node, node.child_by_field_name("name"), nested)
        method.is_abstract = node.child_by_field_name("body") is None
        if (modifiers := node.child(0)).type == "modifiers":
            method.is_static = child_of_kind(modifiers, "static") is not None
            method.is_virtual = child_of_kind(modifiers, "final", "private") is None
            keywords = (child for child in modifiers.children if not child.is_named)
            method.start = next(keywords, node.child(1)).start_byte  # Past the annotations.
        return method

    def contents(self, function: ir.Function, node: Syntax) -> None:
        self._type_parameters(node)
        kind = node.type
        header = node.parent.parent if kind == "compact_constructor_declaration" else node
        parameters = header.child_by_field_name("parameters")
        for parameter in (
            () if not parameters else [parameters] if parameters.type == "identifier" else parts(parameters)
        ):
            if parameter.type == "identifier":
                self.parameter(parameter)
            elif parameter.type == "formal_parameter":
                self.parameter(parameter.child_by_field_name("name"), self._declared_type(parameter))
            elif parameter.type == "spread_parameter":
                written = [child for child in parts(parameter) if not child.type.endswith(("modifiers", "annotation"))]
                self.parameter(written[-1].child(0), array_of(self.type(written[0])), variadic=True)
        function.returns = self._declared_type(node)
        body = node if kind == "block" else node.child_by_field_name("body") or child_of_kind(node, "block")
        if body and kind != "record_declaration":
            is_block = body.type in ("block", "constructor_body")
            function.body = self.block(body.named_children) if is_block else self.returned(body)
        if header.type == "record_declaration":
            function.body += [self.copy_to_field(param) for param in function.params]
