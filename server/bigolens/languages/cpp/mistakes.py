"""The mistakes in C and C++ that neither a condition of the preprocessor nor another file's macro could excuse."""

import re
from functools import partial

from bigolens import ir
from bigolens.languages.grammars import Parsed, parse
from bigolens.languages.mistakes import QUOTED, Lexicon, mistakes_in, tokens

_LITERAL = rb"""//(?:\\\r?\n|[^\n])*|/\*.*?\*/|R"(?P<fence>[^\s()\\]*)\(.*?\)(?P=fence)"|\b\d[\w']*|%b""" % QUOTED
_DIRECTIVE = rb"^[ \t]*\#[ \t]*(?P<directive>\w*)(?:\\\r?\n|%b|//[^\n]*|/\*.*?\*/|[^\n])*" % QUOTED
_PREPROCESSED = re.compile(rb"%b|%b" % (_DIRECTIVE, _LITERAL), re.S | re.M)
_LEXICON = Lexicon(tokens(_LITERAL))
_GUARD = re.compile(rb"\s*#\s*ifndef\s+(\w+).*\s*#\s*define\s+\1\b")
_STANDARD_C = (
    rb"assert|ctype|errno|float|inttypes|limits|math|stdarg|stdbool|stddef|stdint|stdio|stdlib|string|time|unistd"
)
_FOREIGN_HEADER = rb"#\s*include\s*(?!<(?:[a-z_]+|bits/stdc\+\+\.h|(?:%b)\.h)>)\S" % _STANDARD_C
_FOREIGN_MACROS = re.compile(rb"%b|\b_[A-Z]|^[ \t{]*[A-Z]\w*_[A-Z_]+\b" % _FOREIGN_HEADER, re.M)
_MACRO_LIKE = re.compile(rb"\b(?:[A-Z][A-Z\d]*_\w*|[A-Z]{3,}\b|_[_A-Z])")
_PLAIN_STATEMENT = re.compile(rb"\s*(?:return|break|continue)\b|[^(]*(?:[^=!<>]=[^=]|<<|>>|\+\+|--|\.|->)")
_ENUMERATION = re.compile(rb"\benum\b[^{};]*\{[^{};]*\Z")


def cpp_errors(parsed: Parsed) -> list[ir.Mistake]:
    source, is_balanced = _always_compiled(parsed.source)
    if not is_balanced:
        return []
    text = bytes(32 if kept == 32 else read for kept, read in zip(source, parsed.text, strict=True))
    has_foreign_macros = _FOREIGN_MACROS.search(parsed.source) is not None
    return mistakes_in(parse(parsed.grammar, text, source), _LEXICON, partial(_may_be_macro, has_foreign_macros))


def _always_compiled(source: bytes) -> tuple[bytes, bool]:
    """Without the directives and conditional parts, and whether each such part closes the brackets that it opens."""
    kept, part = bytearray(source), bytearray()
    conditions: list[bool] = []
    position, is_balanced = 0, True
    for token in _PREPROCESSED.finditer(source):
        start, directive = token.start(), token["directive"]
        if any(conditions):
            part += source[position:start]
            kept[position : token.end()] = b" " * (token.end() - position)
        position = token.end()
        if directive is None:
            continue
        kept[start:position] = b" " * (position - start)
        is_balanced &= all(part.count(pair[0]) == part.count(pair[1]) for pair in (b"{}", b"()"))
        if directive.startswith(b"if"):
            conditions.append(not _GUARD.match(source, start))
        elif directive == b"endif" and conditions:
            conditions.pop()
    return bytes(kept), is_balanced


def _may_be_macro(has_foreign_macros: bool, code: bytes, at: int) -> bool:
    """A macro may bring its own semicolon, or be the head of a statement."""
    line = code[code.rfind(b"\n", 0, at) + 1 : at]
    if _MACRO_LIKE.match(code[at : at + 400].lstrip()) or _MACRO_LIKE.match(line.lstrip()):
        return True
    if _ENUMERATION.search(code, max(code.rfind(b"{", 0, at) - 100, 0), at):
        return True
    return has_foreign_macros and not _PLAIN_STATEMENT.match(line)
