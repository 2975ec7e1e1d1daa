"""The expressions and types of C++."""

import re
from typing import NamedTuple

from bigolens import ir
from bigolens.languages.braces import Braces
from bigolens.languages.grammars import Syntax, child_of_kind, parts

_SIZE_OF_NAME = re.compile(rb"sizeof[ (]+(\w+)[ )]*")
_BEGINNING = re.compile(r"\bc?r?begin\(")
_CASTS = {"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"}
_LIBRARY_TYPES = {"vector", "deque", "list", "forward_list", "array", "bitset", "valarray", "span", "pair", "tuple"}
_LIBRARY_TYPES |= {f"{order}{kind}" for order in ("", "unordered_") for kind in ("set", "multiset", "map", "multimap")}
_LIBRARY_TYPES |= {"string", "basic_string", "string_view", "stringstream", "istringstream", "ostringstream"}
_LIBRARY_TYPES |= {"stack", "queue", "priority_queue", "greater", "less", "optional"}
_NUMBER_TYPES = {"int", "long", "short", "char", "bool", "float", "double", "size_t"}


class Declarator(NamedTuple):
    name: Syntax
    """None where it is abstract."""
    type: ir.Type | None
    sizes: list[Syntax]
    function: Syntax
    """The parameter list's declarator, where this declares a function."""


class CppExpressions(Braces):
    bare_fields = True

    on_char_literal = Braces.character
    on_raw_string_literal = on_concatenated_string = Braces.on_string_literal
    on_conditional_expression = Braces.on_ternary_expression
    on_user_defined_literal = on_co_await_expression = on_extension_expression = on_dependent_name = Braces.inner
    on_template_function = on_template_type = on_template_method = Braces.inner
    on_field_identifier = on_type_identifier = on_namespace_identifier = Braces.on_identifier
    on_primitive_type = on_operator_name = on_destructor_name = Braces.on_identifier
    on_parameter_pack_expansion = Braces.spread
    on_lambda_expression = Braces.closure

    def on_number_literal(self, node: Syntax) -> ir.Node:
        """The parser was given `0` in place of a default argument's `{}`."""
        return self.literal(node, "list") if self.source.startswith(b"{", node.start_byte) else self.number(node)

    def on_sizeof_expression(self, node: Syntax) -> ir.Node:
        return self.constant(node, 8)

    on_alignof_expression = on_offsetof_expression = on_sizeof_expression

    def on_pointer_expression(self, node: Syntax) -> ir.Node:
        lowered = self.unary(node)
        if isinstance(lowered, ir.Op) and lowered.op == "address":
            self.write(lowered.args[0], None)
        return lowered

    def on_binary_expression(self, node: Syntax) -> ir.Node:
        lowered = stream = self._compared_shift(node) or self.binary(node)
        targets = []
        while isinstance(stream, ir.Op) and stream.op == ">>":
            stream, target = stream.args
            targets.append(target)
        # Only a stream's value goes unused or serves as a whole condition.
        if targets and node.parent.type in ("expression_statement", "condition_clause", "comma_expression"):
            for target in targets:
                self.write(target, None)
        return lowered

    def _compared_shift(self, node: Syntax) -> ir.Node | None:
        """The grammar reads `i < n >> 1` as the template `i<n>`, compared with 1."""
        left = node.child(0)
        if left.type != "template_function" or not self.source.startswith(b">>", left.end_byte - 1):
            return None
        shifted = parts(left.child_by_field_name("arguments"))[0]
        shifted = shifted.child(0) if shifted.type == "type_descriptor" else shifted
        shift = ir.Op(shifted.start_byte, node.end_byte, ">>", [self.expression(shifted), self.field(node, "right")])
        return ir.Op(node.start_byte, node.end_byte, "<", [self.expression(left.child(0)), shift])

    def on_comma_expression(self, node: Syntax) -> ir.Node:
        steps, rest = [], node
        while rest.type == "comma_expression":
            steps.append(self.field(rest, "left"))
            rest = rest.child_by_field_name("right")
        return ir.Op(node.start_byte, node.end_byte, ",", [*steps, self.expression(rest)])

    def on_initializer_list(self, node: Syntax) -> ir.Node:
        return self.literal(node, "list")

    def on_initializer_pair(self, node: Syntax) -> ir.Node:
        return self.field(node, "value")

    def on_structured_binding_declarator(self, node: Syntax) -> ir.Node:
        return self.literal(node, "tuple")

    def on_field_expression(self, node: Syntax) -> ir.Node:
        owner = self.expression(node.child(0))
        return ir.Attr(node.start_byte, node.end_byte, owner, self.path(node.child_by_field_name("field"))[-1])

    def on_subscript_expression(self, node: Syntax) -> ir.Node:
        owner = self.expression(node.child(0))
        return ir.Index(node.start_byte, node.end_byte, owner, self.inner(node.child_by_field_name("indices")))

    def path(self, node: Syntax) -> list[str]:
        """The names in `a::b<T>::c`."""
        names = []
        while node:
            if node.type == "dependent_name":
                node = parts(node)[-1]
            elif scope := node.child_by_field_name("scope"):
                names.append(self.text(scope.child_by_field_name("name") or scope))
                node = node.child_by_field_name("name")
            elif name := node.child_by_field_name("name"):
                node = name
            else:
                return [*names, "".join(self.text(node).split())]
        return names or [""]

    def on_qualified_identifier(self, node: Syntax) -> ir.Node:
        start, end = node.start_byte, node.end_byte
        names = self.path(node)[-8:]
        is_standard = names[0] == "std"
        while len(names) > 1 and (names[0] == "std" or names[0] in self.known.namespaces):
            del names[0]
        lowered: ir.Node = ir.Name(start, end, names[0])
        self.scopes.never_local.append(names[0])
        if is_standard and isinstance(lowered, ir.Name):
            self.standard_names.append(lowered)
        for name in names[1:]:
            lowered = ir.Attr(start, end, lowered, name)
        return lowered

    def on_call_expression(self, node: Syntax) -> ir.Node:
        start, end, function = node.start_byte, node.end_byte, node.child(0)
        callee, args = self.expression(function), self.operands(node.child_by_field_name("arguments"))
        if len(args) == 3 and isinstance(args[1], ir.Name):
            args[2] = self._whole_size(args[2], args[:2])
        if isinstance(callee, ir.Name):
            name = self.known.aliases[callee.id].name if callee.id in self.known.aliases else callee.id
            if len(args) == 1 and (name in _CASTS or name in _NUMBER_TYPES or function.type == "primitive_type"):
                return args[0]
        created = self.constructed_type(function, callee)
        return ir.New(start, end, created, args) if created else ir.Call(start, end, callee, args)

    def _whole_size(self, count: ir.Node, arrays: list[ir.Node]) -> ir.Node:
        """In `memcpy(to, from, sizeof from)` the count is the array's length, and no constant."""
        measured = _SIZE_OF_NAME.fullmatch(self.source, count.start, count.end)
        name = measured[1].decode() if measured else None
        if name is None or not any(isinstance(array, ir.Name) and array.id == name for array in arrays):
            return count
        start, end = count.start, count.end
        return ir.Call(start, end, ir.Attr(start, end, self.name(start, end, name), "size"), [])

    def constructed_type(self, written: Syntax, callee: ir.Node) -> ir.Type | None:
        """The type that calling `callee` constructs, where it names one."""
        if not isinstance(callee, ir.Name):
            return None
        if callee.id in self.known.aliases or callee.id in self.known.classes:
            return self.type(written)
        # A bare `set(x)` or `map(x)` is more likely a function of the user's.
        is_plain = written.type == "identifier" and callee.id not in ("string", "vector", "pair", "tuple")
        return self.type(written) if callee.id in _LIBRARY_TYPES and not is_plain else None

    @staticmethod
    def is_scalar(type: ir.Type) -> bool:
        return type.by_reference or type.name in ("*", "auto", *_NUMBER_TYPES) or type.name.endswith("_t")

    def on_compound_literal_expression(self, node: Syntax) -> ir.Node:
        created, value = self.type(node.child_by_field_name("type")), self.field(node, "value")
        if created and isinstance(value, ir.Literal) and (created.name not in _LIBRARY_TYPES or not value.items):
            return ir.New(node.start_byte, node.end_byte, created, value.items)
        return value

    def on_new_expression(self, node: Syntax) -> ir.Node:
        created = self.type(node.child_by_field_name("type")) or ir.Type("auto")
        dimension, arguments = node.child_by_field_name("declarator"), node.child_by_field_name("arguments")
        args = self.operands(arguments) if arguments and not dimension else []
        while dimension and len(args) < 12:
            created = ir.Type("[]", (created,))
            args.append(self.field(dimension, "length"))
            dimension = child_of_kind(dimension, "new_declarator")
        return ir.New(node.start_byte, node.end_byte, created, args, gives_pointer=True)

    def on_delete_expression(self, node: Syntax) -> ir.Node:
        return ir.Op(node.start_byte, node.end_byte, "delete", [self.inner(node)])

    def type(self, node: Syntax) -> ir.Type | None:
        return self.nested_type(node, self._type)

    def _type(self, node: Syntax) -> ir.Type | None:
        kind = node.type
        if kind == "type_descriptor":
            declared = self.declarator(
                node.child_by_field_name("declarator"), self.type(node.child_by_field_name("type"))
            )
            return ir.Type("function") if declared.function else declared.type
        if kind == "sized_type_specifier":
            words = self.text(node).split()
            return ir.Type(next((word for word in ("double", "char", "long", "short") if word in words), "int"))
        if kind in ("placeholder_type_specifier", "decltype"):
            return ir.Type("auto")
        if kind in ("template_type", "template_function"):
            name = self.text(node.child(0))
            args = [self.type(item) or ir.Type("auto") for item in parts(node.child_by_field_name("arguments"))]
            return self.known.aliases.get(name) or ir.Type(name, tuple(args))
        if name := node.child_by_field_name("name"):
            return self.type(name)
        if kind == "dependent_type":
            return self.type(parts(node)[-1])
        if kind.endswith("_specifier"):
            return None
        text = self.text(node)
        return self.known.aliases.get(text) or ir.Type(text)

    def declarator(self, node: Syntax, type: ir.Type | None) -> Declarator:
        sizes: list[Syntax] = []
        function = None
        while node and (kind := node.type).endswith("_declarator") and kind != "structured_binding_declarator":
            element = (type,) if type and len(sizes) < 12 else ()
            if kind.endswith("function_declarator"):
                function = node
            elif kind.endswith("reference_declarator"):
                type = (type or ir.Type("auto"))._replace(by_reference=True)
            elif kind.endswith(("pointer_declarator", "array_declarator")):
                is_array = kind.endswith("array_declarator")
                type = ir.Type("function") if function else ir.Type("[]" if is_array else "*", element)
                sizes = [node.child_by_field_name("size"), *sizes] if is_array else []
                function = None
            if kind.endswith(("reference_declarator", "parenthesized_declarator", "variadic_declarator")):
                node = inside[-1] if (inside := parts(node)) else None
            else:
                node = (
                    node.named_child(0) if kind == "attributed_declarator" else node.child_by_field_name("declarator")
                )
        if node and node.type == "operator_cast":
            function = node.child_by_field_name("declarator")
        return Declarator(node, type, sizes, function)

    def default_value(self, declared: Declarator, start: int, end: int) -> ir.Node | None:
        """What a variable without an initialiser holds: an array, an empty container or a new object."""
        type = declared.type
        if type is None or type.by_reference:
            return None
        if declared.sizes and all(declared.sizes):
            return ir.New(start, end, type, [self.expression(size) for size in declared.sizes])
        if type.args and type.name not in ("*", "[]", "function"):
            return ir.New(start, end, type, [])
        is_class = type.name in _LIBRARY_TYPES or type.name in self.known.classes
        return ir.New(start, end, type, []) if is_class else None

    def _is_range(self, items: list[Syntax]) -> bool:
        """Braces around two iterators stand for the items between them."""
        return len(items) == 2 and _BEGINNING.search(self.text(items[0])) is not None

    def initial_value(self, declared: Declarator, written: Syntax, start: int, end: int) -> ir.Node | None:
        type = declared.type
        if written is None or (declared.sizes and all(declared.sizes) and written.named_child_count <= 1):
            return self.default_value(declared, start, end)
        if written.type not in ("argument_list", "initializer_list"):
            return self.expression(written)
        count = len(parts(written))
        if type is None or self.is_scalar(type):
            if count == 1:
                return self.inner(written)
            return self.literal(written, "list") if count else self.constant(written, 0)
        is_class = type.name in self.known.classes
        if written.type == "argument_list" or not count or is_class or self._is_range(parts(written)):
            return ir.New(start, end, type, self.operands(written))
        return self.expression(written)
