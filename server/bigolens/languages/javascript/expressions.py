"""The expressions, patterns and types of JavaScript, TypeScript and JSX."""

from bigolens import ir
from bigolens.languages.braces import Braces, array_of
from bigolens.languages.grammars import Syntax, child_of_kind, parts
from bigolens.languages.javascript.jsdoc import TRANSPARENT_TYPES
from bigolens.languages.limits import MAX_LITERAL_ITEMS

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPING_TYPES = {"type_annotation", "parenthesized_type", "readonly_type", "optional_type", "rest_type"}
_FIXED_TYPES = {"object_type": "object", "function_type": "function", "constructor_type": "function"}
_FIXED_TYPES |= {"type_predicate_annotation": "boolean", "template_literal_type": "string"}
_LITERAL_TYPES = {"string": "string", "number": "number", "true": "boolean", "false": "boolean"}


class JavaScriptExpressions(Braces):
    hoists = True

    on_number = Braces.number
    on_string = Braces.on_string_literal
    on_undefined = on_meta_property = Braces.constant
    on_await_expression = on_as_expression = on_satisfies_expression = on_non_null_expression = Braces.inner
    on_instantiation_expression = on_computed_property_name = on_template_substitution = Braces.inner
    on_spread_element = on_rest_pattern = Braces.spread
    on_augmented_assignment_expression = Braces.on_assignment_expression
    on_shorthand_property_identifier = on_shorthand_property_identifier_pattern = Braces.on_identifier
    on_import = on_type_identifier = Braces.on_identifier

    def on_property_identifier(self, node: Syntax) -> ir.Node:
        return self.constant(node, self.text(node))

    on_private_property_identifier = on_property_identifier

    def on_regex(self, node: Syntax) -> ir.Node:
        return ir.New(node.start_byte, node.end_byte, ir.Type("RegExp"), [self.on_property_identifier(node)])

    def on_type_assertion(self, node: Syntax) -> ir.Node:
        return self.expression(parts(node)[-1])

    def on_template_string(self, node: Syntax) -> ir.Node:
        holes = [self.inner(child) for child in node.named_children if child.type == "template_substitution"]
        return ir.Op(node.start_byte, node.end_byte, "format", holes) if holes else self.on_string_literal(node)

    def on_sequence_expression(self, node: Syntax) -> ir.Node:
        return ir.Op(node.start_byte, node.end_byte, ",", self.operands(node))

    def on_member_expression(self, node: Syntax) -> ir.Node:
        owner = self.expression(node.child(0))
        return ir.Attr(node.start_byte, node.end_byte, owner, self.text(node.child_by_field_name("property")))

    def on_subscript_expression(self, node: Syntax) -> ir.Node:
        return ir.Index(node.start_byte, node.end_byte, self.expression(node.child(0)), self.field(node, "index"))

    def on_call_expression(self, node: Syntax) -> ir.Node:
        callee, arguments = self.expression(node.child(0)), node.child_by_field_name("arguments")
        if isinstance(callee, ir.Name) and callee.id == ir.SUPER:
            callee = ir.Attr(callee.start, callee.end, callee, ir.CONSTRUCTOR)
        args = self.operands(arguments) if arguments.type == "arguments" else [self.expression(arguments)]
        return ir.Call(node.start_byte, node.end_byte, callee, args)

    def on_new_expression(self, node: Syntax) -> ir.Node:
        constructor, arguments = self.field(node, "constructor"), node.child_by_field_name("arguments")
        args = self.operands(arguments) if arguments else []
        if isinstance(constructor, ir.Name | ir.Attr):
            name = constructor.id if isinstance(constructor, ir.Name) else constructor.name
            if isinstance(constructor, ir.Attr):
                self.qualified_type(self.text(node.child_by_field_name("constructor")))
            return ir.New(node.start_byte, node.end_byte, ir.Type(name, self._type_arguments(node)), args)
        return ir.Call(node.start_byte, node.end_byte, constructor, args)

    def on_yield_expression(self, node: Syntax) -> ir.Node:
        self.function.is_generator = True
        value = self.operand(node)
        if value and child_of_kind(node, "*"):
            value = ir.Spread(value.start, value.end, value)
        return ir.Yield(node.start_byte, node.end_byte, value)

    def on_array(self, node: Syntax) -> ir.Node:
        return self.literal(node, "list")

    def on_array_pattern(self, node: Syntax) -> ir.Node:
        items: list[ir.Node] = []
        commas = 0
        for child in node.children:
            if child.type == ",":
                commas += 1
                if len(items) < commas:  # A hole keeps the later names in their places.
                    items.append(self.name(child.start_byte, child.start_byte, "<skipped>"))
                    self.scope.declared["<skipped>"] = 0
            elif child.is_named and not child.is_extra:
                items.append(self.expression(child))
        return ir.Literal(node.start_byte, node.end_byte, "list", items)

    def on_assignment_pattern(self, node: Syntax) -> ir.Node:
        """A default inside a pattern is kept apart, as a parameter's is."""
        self.outside_functions(self.with_calls(node.children_by_field_name("right")))
        return self.field(node, "left")

    on_object_assignment_pattern = on_assignment_pattern

    def on_object(self, node: Syntax) -> ir.Node:
        items = [self._property(child) for child in parts(node)]
        if len(items) > MAX_LITERAL_ITEMS and all(isinstance(part, ir.Const | ir.Literal) for part in ir.walk(items)):
            del items[MAX_LITERAL_ITEMS:]
        return ir.Literal(node.start_byte, node.end_byte, "map", items)

    on_object_pattern = on_object

    def _property(self, node: Syntax) -> ir.Node:
        start, end = node.start_byte, node.end_byte
        name, function = self.method_in(node)
        if function:
            pair: list[ir.Node] = [self.expression(name), self.closure(function, name)]
        elif node.type in ("pair", "pair_pattern"):
            pair = [self.field(node, "key"), self.field(node, "value")]
        elif isinstance(value := self.expression(node), ir.Name):
            pair = [ir.Const(start, end, value.id), value]
        else:
            return value if isinstance(value, ir.Spread) else ir.Spread(start, end, value)
        return ir.Literal(start, end, "tuple", pair)

    def method_in(self, member: Syntax) -> tuple[Syntax, Syntax]:
        """The name and function of an object's or class's member, where it is one."""
        if member.type in ("method_definition", "method_signature", "abstract_method_signature"):
            return member.child_by_field_name("name"), member
        value = member.child_by_field_name("value")
        return (self.member_name(member), value) if value and value.type in FUNCTIONS else (None, None)

    @staticmethod
    def member_name(member: Syntax) -> Syntax:
        return next(filter(None, map(member.child_by_field_name, ("key", "name", "property"))), None)

    def on_arrow_function(self, node: Syntax) -> ir.Node:
        name = node.child_by_field_name("name")
        if name is None:
            return self.closure(node)
        with self.block_scope():  # `(function walk(node) { … walk(node.left) })`: the name exists only here.
            self.declare(self.text(name))
            first_use = len(self.scopes.free)
            closure = self.closure(node, name)
            if all(use.id != closure.function.name for use in self.scopes.free[first_use:]):
                return closure
            return ir.Assign(closure.start, closure.end, self.on_identifier(name), closure)

    on_generator_function = on_function_expression = on_arrow_function

    def on_jsx_element(self, node: Syntax) -> ir.Node:
        embedded = []
        pending = node.named_children[::-1]
        while pending:
            child = pending.pop()
            if child.type in ("jsx_opening_element", "jsx_attribute"):
                pending += child.named_children[::-1]
            elif child.type == "jsx_expression":
                embedded += self.operands(child)
            elif child.type in ("jsx_element", "jsx_self_closing_element"):
                embedded.append(self.expression(child))
        return ir.Op(node.start_byte, node.end_byte, "markup", embedded)

    on_jsx_self_closing_element = on_jsx_element

    def type(self, node: Syntax) -> ir.Type | None:
        return self.nested_type(node, self._type)

    def _type(self, node: Syntax) -> ir.Type | None:
        kind = node.type
        if kind in ("predefined_type", "type_identifier", "identifier", "nested_type_identifier", "member_expression"):
            name = self.qualified_type(self.text(node))
            return (
                None if name in ("any", "unknown", "undefined", "null") else self.known.aliases.get(name, ir.Type(name))
            )
        if kind in _WRAPPING_TYPES:
            return self.type(next(reversed(parts(node)), None))
        if kind in ("required_parameter", "optional_parameter"):
            return self.type(node.child_by_field_name("type"))
        if kind == "intersection_type":
            return self.type(parts(node)[0])
        if kind == "array_type":
            return array_of(self.type(node.child(0)))
        if kind == "generic_type":
            name, args = self.qualified_type(self.text(node.child(0))), self._type_arguments(node)
            return args[0] if name in TRANSPARENT_TYPES and args else self.known.aliases.get(name, ir.Type(name, args))
        if kind == "tuple_type":
            return ir.Type("tuple", tuple(self.type(item) or ir.Type("any") for item in parts(node)))
        if kind == "union_type":
            return self._union(node)
        if kind == "object_type" and (signature := child_of_kind(node, "index_signature")):
            value = self.type(signature.child_by_field_name("type")) or ir.Type("any")
            return ir.Type("Record", (self.type(signature.child_by_field_name("index_type")) or value, value))
        fixed = _LITERAL_TYPES.get(node.child(0).type) if kind == "literal_type" else _FIXED_TYPES.get(kind)
        return ir.Type(fixed) if fixed else None

    def _union(self, node: Syntax) -> ir.Type | None:
        options = [self.type(option) for option in parts(node)]
        return self.either([one for it in options if it for one in (it.args if it.name == "|" else (it,))])

    def _type_arguments(self, node: Syntax) -> tuple[ir.Type, ...]:
        arguments = node.child_by_field_name("type_arguments")
        return tuple(self.type(argument) or ir.Type("any") for argument in parts(arguments)) if arguments else ()
