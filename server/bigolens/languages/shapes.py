"""Code as nested tokens, which comments and formatters leave as they are. Labels store digests of this form."""

import re

from bigolens.languages.grammars import Syntax, parts

_BLOCKS = {"block", "statement_block", "compound_statement"}
_CALLS = {"call", "call_expression", "method_invocation"}
_STRINGS = {"string", "string_literal"}
_TYPE_LISTS = {"union_type", "intersection_type"}
_PUNCTUATION = {"(", ")", ",", ";"}
_QUOTING = re.compile(r"""^\w{0,2}["']|["'\\\s]""")


def shape(root: Syntax, start: int, end: int, own_name: str) -> str:
    """Of the definition between two offsets, without its name: `{def ? {a b} : {return {{a + b} * 2}}}`."""

    def of(node: Syntax, parent: Syntax) -> str:
        if node.type in _STRINGS or node.type == "concatenated_string":
            return _string(node, parent)
        if node.child_count == 0:
            token = _token(node, parent)
            return "?" if token == own_name else token
        inside = (child for child in node.children if start < child.end_byte and child.start_byte < end)
        tokens = [*filter(None, [of(child, node) for child in inside if child.is_error or not child.is_extra])]
        # Nesting says all that parentheses do, and a group of one is no group. `f()` is still not `f`.
        return "{" + " ".join(tokens) + "}" if len(tokens) > 1 or node.type in _CALLS else "".join(tokens)

    found = root.descendant_for_byte_range(start, end)
    if found.parent and found.parent.type == "decorated_definition":
        found, start = found.parent, found.parent.start_byte
    return of(found, found)


def _string(node: Syntax, parent: Syntax) -> str:
    if parent.type == "block" or (parent.type == "expression_statement" and len(parts(parent)) == 1):
        return ""  # a docstring
    pieces = [node] if node.type in _STRINGS else parts(node)
    content = "".join(_QUOTING.sub("", piece.text.decode(errors="replace")) for piece in pieces)
    is_key = parent.type == "pair" and parent.parent.type == "object" and parent.start_byte == node.start_byte
    return content if is_key else f'"{content}"'


def _token(node: Syntax, parent: Syntax) -> str:
    text = "".join(node.text.decode(errors="replace").split())
    if text in _PUNCTUATION or (text in ("{", "}") and parent.type in _BLOCKS):
        return ""
    if text in ("|", "&") and parent.start_byte == node.start_byte and parent.type in _TYPE_LISTS:
        return ""
    if re.match(r"\.?\d", text):  # `.50` is `0.5`, and `1E+5` is `1e5`
        return re.sub(r"(\.\d*?)0+\b", r"\1", text.lower().replace("+", "")).lstrip("0").rstrip(".") or "0"
    return text
