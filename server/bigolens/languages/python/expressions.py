"""Python's expressions and annotations."""

import re

from bigolens import ir
from bigolens.languages.grammars import Syntax, parts
from bigolens.languages.limits import MAX_CHAIN
from bigolens.languages.lowering import Lowering
from bigolens.languages.variables import unpack
from bigolens.languages.walker import operator, own_spelling

_TYPE_TOKEN = re.compile(r"[\w.]+|[][|,(]")
_TRANSPARENT_TYPES = {"Optional", "Final", "ClassVar", "Annotated", "Required", "NotRequired"}
_BUILT = {"list_comprehension": "list", "set_comprehension": "set", "dictionary_comprehension": "map"}
_MAX_TYPE_TOKENS = 100


class PythonExpressions(Lowering):
    on_integer = on_float = Lowering.number
    on_none = on_ellipsis = Lowering.constant
    on_parenthesized_expression = on_await = on_chevron = on_parenthesized_list_splat = Lowering.inner
    on_binary_operator = on_boolean_operator = Lowering.binary
    on_unary_operator = on_not_operator = Lowering.unary
    on_list_splat = on_dictionary_splat = on_list_splat_pattern = Lowering.spread
    on_lambda = Lowering.closure

    def on_tuple(self, node: Syntax) -> ir.Node:
        return self.literal(node, "tuple")

    on_expression_list = on_pattern_list = on_pair = on_tuple

    def on_tuple_pattern(self, node: Syntax) -> ir.Node:
        return self.inner(node) if node.child_count == 3 else self.on_tuple(node)

    def on_list(self, node: Syntax) -> ir.Node:
        return self.literal(node, "list")

    on_list_pattern = on_list

    def on_set(self, node: Syntax) -> ir.Node:
        return self.literal(node, "set")

    def on_dictionary(self, node: Syntax) -> ir.Node:
        return self.literal(node, "map")

    def on_string(self, node: Syntax) -> ir.Node:
        start, end = node.start_byte, node.end_byte
        written = self.source[start:end]
        quoted = written.lstrip(b"rRbBuUfFtT")
        if len(quoted) < len(written) and b"{" in quoted and (holes := self._interpolations(node)):
            return ir.Op(start, end, "format", holes)
        quote = 3 if quoted.startswith((b'"""', b"'''")) else 1
        return ir.Const(start, end, quoted[quote:-quote].decode("utf-8", "replace"))

    def _interpolations(self, node: Syntax) -> list[ir.Node]:
        return [self.field(child, "expression") for child in node.named_children if child.type == "interpolation"]

    def on_concatenated_string(self, node: Syntax) -> ir.Node:
        pieces = self.operands(node)
        texts = [str(piece.value) for piece in pieces if isinstance(piece, ir.Const)]
        if len(texts) == len(pieces):
            return self.constant(node, "".join(texts))
        return ir.Op(node.start_byte, node.end_byte, "format", pieces)

    def on_attribute(self, node: Syntax) -> ir.Node:
        owner = self.expression(node.child(0))
        name = node.child_by_field_name("attribute")
        end = name.end_byte
        text = self.source[name.start_byte : end].decode("utf-8", "replace")
        member = ir.CONSTRUCTOR if text == "__init__" else text
        if isinstance(owner, ir.Spread):  # The grammar reads `[*a.f()]` with `*a` as the owner.
            return ir.Spread(node.start_byte, end, ir.Attr(owner.value.start, end, owner.value, member))
        return ir.Attr(node.start_byte, end, owner, member)

    def on_subscript(self, node: Syntax) -> ir.Node:
        start, end = node.start_byte, node.end_byte
        owner, indices = self.expression(node.child(0)), node.children_by_field_name("subscript")
        if len(indices) == 1 and indices[0].type != "slice":
            return ir.Index(start, end, owner, self.expression(indices[0]))
        if len(indices) == 1:
            return ir.Slice(start, end, owner, *self._bounds(indices[0]))
        items = [self.expression(index) for index in indices]
        return ir.Index(start, end, owner, ir.Literal(indices[0].start_byte, indices[-1].end_byte, "tuple", items))

    def _bounds(self, node: Syntax) -> tuple[ir.Node | None, ir.Node | None, ir.Node | None]:
        bounds: list[ir.Node | None] = [None, None, None]
        position = 0
        for child in node.children:
            if child.type == ":":
                position += 1
            elif not child.is_extra:
                bounds[position] = self.expression(child)
        return bounds[0], bounds[1], bounds[2]

    def on_slice(self, node: Syntax) -> ir.Node:
        """One of several indices, as in NumPy: the built-in `slice`."""
        start, end = node.start_byte, node.end_byte
        bounds = [bound or self.constant(node) for bound in self._bounds(node)]
        return ir.Call(start, end, ir.Name(start, start, "slice"), bounds)

    def on_call(self, node: Syntax) -> ir.Node:
        start, end = node.start_byte, node.end_byte
        callee, arguments = self.expression(node.child(0)), node.child_by_field_name("arguments")
        if isinstance(callee, ir.Name) and callee.id == "super":
            return ir.Name(start, end, ir.SUPER)
        if arguments.type == "generator_expression":
            return ir.Call(start, end, callee, [self.expression(arguments)])
        call = ir.Call(start, end, callee, [])
        for argument in arguments.named_children:
            if argument.type == "keyword_argument":
                call.keywords = call.keywords or {}
                call.keywords[self.text(argument.child(0))] = self.field(argument, "value")
            elif not argument.is_extra:
                call.args.append(self.expression(argument))
        if isinstance(callee, ir.Spread):  # The grammar reads `[*a.f()]` as a call of `*a.f`.
            call.start, call.callee = callee.value.start, callee.value
            return ir.Spread(start, end, call)
        return call

    def on_comparison_operator(self, node: Syntax) -> ir.Node:
        children = [child for child in node.children if not child.is_extra]
        if len(children) > 2 * MAX_CHAIN:
            return self.opaque(node)
        result = None
        for position in range(1, len(children) - 1, 2):
            left, token, right = children[position - 1], children[position].type, children[position + 1]
            start, end = left.start_byte, right.end_byte
            # A middle operand is lowered twice, which nesting must not compound.
            first = self.unknown(left) if result and left.descendant_count > 30 else self.expression(left)
            test = ir.Op(start, end, "in" if token == "not in" else operator(token), [first, self.expression(right)])
            test.spelled = own_spelling(token)
            if token == "not in":
                test = ir.Op(start, end, "not", [test])
            result = ir.Op(result.start, end, "and", [result, test]) if result else test
        return result or self.opaque(node)

    def on_conditional_expression(self, node: Syntax) -> ir.Node:
        then, test, otherwise = self.operands(node)
        return ir.Op(node.start_byte, node.end_byte, "?:", [test, then, otherwise])

    def on_yield(self, node: Syntax) -> ir.Node:
        self.function.is_generator = True
        value = self.operand(node)
        if value and node.child(1).type == "from":
            value = ir.Spread(value.start, value.end, value)
        return ir.Yield(node.start_byte, node.end_byte, value)

    def on_generator_expression(self, node: Syntax) -> ir.Node:
        element, *clauses = parts(node)
        build = ir.Build(node.start_byte, node.end_byte, _BUILT.get(node.type, "iterator"), [])
        body = build.body
        self.depth += len(clauses)
        with self.block_scope():
            for clause in clauses:
                inner: list[ir.Node] = []
                start, end = clause.start_byte, clause.end_byte
                if clause.type == "if_clause":
                    body.append(ir.If(start, end, self.inner(clause), inner, []))
                else:
                    items = [self.expression(item) for item in clause.children_by_field_name("right") if item.is_named]
                    iterable = items[0] if len(items) == 1 else ir.Literal(items[0].start, end, "tuple", items)
                    visible_from = len(self.scopes.free)
                    target = self.field(clause, "left")
                    for name, _ in unpack(target, None):
                        if isinstance(name, ir.Name):
                            self.scope.declared.setdefault(name.id, visible_from)
                    body.append(ir.ForEach(start, end, target, iterable, inner))
                body = inner
            body.append(ir.Yield(element.start_byte, element.end_byte, self.expression(element)))
        self.depth -= len(clauses)
        return build

    on_list_comprehension = on_set_comprehension = on_dictionary_comprehension = on_generator_expression

    def type(self, node: Syntax) -> ir.Type | None:
        """Read from the text, which serves quoted annotations too."""
        if node is None or node.type == "keyword_argument":
            return None
        tokens = _TYPE_TOKEN.findall(self.text(node))[:_MAX_TYPE_TOKENS]
        return self._union(tokens[::-1])

    def _union(self, tokens: list[str]) -> ir.Type | None:
        options = [self._single(tokens)]
        while tokens and tokens[-1] == "|":
            tokens.pop()
            options.append(self._single(tokens))
        return self.either(options)

    def _single(self, tokens: list[str]) -> ir.Type | None:
        name = self.qualified_type(tokens.pop()) if tokens and tokens[-1] not in "[]|," else ""
        args: list[ir.Type | None] = []
        if tokens and tokens[-1] == "[":
            while tokens and tokens.pop() != "]":
                args.append(self._union(tokens))
        if name == "Union":
            return self.either(args)
        if name in _TRANSPARENT_TYPES:
            return args[0] if args else None
        if name in ("", "None", "("):
            return None
        return self.known.aliases.get(name) or ir.Type(name, tuple(arg for arg in args if arg))
