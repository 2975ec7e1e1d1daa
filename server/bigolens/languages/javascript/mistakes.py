"""The literals of JavaScript, which only their context tells from operators."""

import re

from bigolens import ir
from bigolens.languages.grammars import Parsed
from bigolens.languages.mistakes import QUOTED, SLASHED_COMMENT, CannotTell, Lexicon, mistakes_in, tokens

_LITERALS = ("regex", "template_string", "template_literal_type", "jsx_element", "jsx_self_closing_element")
_BEFORE_A_VALUE = re.compile(rb"(?:[(,=:[!&|?{;]|=>|\breturn)\s*\Z")
_WHOLE = re.compile(rb"/(?:\\.|\[(?:\\.|[^]\\\n])*\]|[^/\\\n])+/|`(?:\\.|\$(?!\{)|\$\{[^`}]*\}|[^`\\$])*`", re.S)


def _literal_end(parsed: Parsed, start: int) -> int:
    node, text = parsed.root.descendant_for_byte_range(start, start + 1), parsed.source
    is_in_error = any(first <= start < last for first, last in parsed.errors)
    while node and node.start_byte == start:
        if node.type in _LITERALS and not node.has_error:
            return int(node.end_byte)
        is_in_error |= node.type in _LITERALS
        node = node.parent
    is_template = text.startswith(b"`", start)
    if is_in_error and (is_template or _BEFORE_A_VALUE.search(text, max(start - 80, 0), start)):
        if whole := _WHOLE.match(text, start):
            return whole.end()
        if is_template or b"</" in text or b"/>" in text:
            raise CannotTell
    return start + 1


_LEXICON = Lexicon(tokens(rb"\A#![^\n]*|%b|%b" % (SLASHED_COMMENT, QUOTED), rb"[/`]|<(?=[\w>])"), _literal_end, True)


def javascript_errors(parsed: Parsed) -> list[ir.Mistake]:
    return mistakes_in(parsed, _LEXICON, lambda code, at: True)
