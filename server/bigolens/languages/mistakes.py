"""The mistakes that surely keep Java, JavaScript, C or C++ from compiling.

The grammars reject some valid code, so their errors prove nothing. A mistake is either lexical, such as a bracket
that is never closed, or an error of the grammar's that a known repair takes away.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from bigolens import ir
from bigolens.languages.grammars import Parsed, parse
from bigolens.languages.recovery import CLOSERS

SLASHED_COMMENT = rb"//[^\n]*|/\*.*?\*/"
QUOTED = rb""""(?:\\\r?\n|\\.|[^"\\\n])*+"|'(?:\\\r?\n|\\.|[^'\\\n])*+'"""
_TOKENS = (
    rb"(?P<skipped>%b)|(?P<unclosed>/\*|[\"'])|(?P<open>[([{])|(?P<close>[])}])"
    rb"|(?P<wide>[\xc2-\xf4][\x80-\xbf]+)|(?P<unclear>%b)"
)
_UNFINISHED = re.compile(
    rb"(?<=\s)(?:[-+*/%^|&<>=!]?=|===|[-+/%]) *[;)]"
    rb"|(?<![.\w$#])(?P<keyword>if|while|for|switch) +(?!const|await|not\b|in\b|as\b|[A-Z_]{3})[a-zA-Z]"
)
_LAST_CODE = re.compile(rb"[\w)\]\"'}>+-](?=[ \t\r]*(?:\n|\Z|\}))|\w(?=\s+(?:return|break)\b)")
_CASE = re.compile(rb"\b(?:case +[\w.-]+|default(?= *\r?\n))")
_MOST_ERRORS_TRIED = 5
_MOST_REPAIRS_TRIED = 12


class CannotTell(Exception):
    """The text cannot be split into tokens with certainty."""


class Lexicon(NamedTuple):
    tokens: re.Pattern[bytes]
    skip_unclear: Callable[[Parsed, int], int] | None = None
    """Where the literal ends that may start at an offset."""
    allows_wide_spaces: bool = False


def tokens(skipped: bytes, unclear: bytes = rb"(?!)") -> re.Pattern[bytes]:
    """`skipped` matches the comments and literals, and `unclear` what may start a literal."""
    return re.compile(_TOKENS % (skipped, unclear), re.S | re.M)


def stray_character(start: int, character: str) -> ir.Mistake:
    name = unicodedata.name(character, "character").lower().replace("no-break", "non-breaking")
    name = "curly quote" if character in "“”‘’„" else name
    message = f"a stray {name} (U+{ord(character):04X}) outside strings and comments"
    return ir.Mistake(start, start + len(character.encode()), message)


def mistakes_in(
    parsed: Parsed, lexicon: Lexicon, may_need_no_semicolon: Callable[[bytes, int], bool]
) -> list[ir.Mistake]:
    """Only the first, since the rest may follow from it."""
    code = bytearray(parsed.source)
    try:
        found = next(_lexical(parsed, lexicon, code), None)
    except CannotTell:
        return []
    return [found] if found else list(islice(_grammatical(parsed, bytes(code), may_need_no_semicolon), 1))


def _lexical(parsed: Parsed, lexicon: Lexicon, code: bytearray) -> Iterator[ir.Mistake]:
    """Also blanks the comments in `code`, and fills its literals with quotes."""
    text, position = parsed.source, 0
    opened: list[int] = []
    misaligned: list[int] = []
    while token := lexicon.tokens.search(text, position):
        kind, (start, position), written = token.lastgroup, token.span(), token[0]
        if kind == "unclear" and lexicon.skip_unclear:
            position = lexicon.skip_unclear(parsed, start)
            kind = "skipped" if position > start + 1 else kind
        if kind == "skipped":
            is_comment = written.lstrip().startswith((b"//", b"/*", b"#"))
            code[start:position] = (b" " if is_comment else b'"') * (position - start)
        elif kind == "unclosed":
            yield ir.Mistake(start, position, f"a {'comment' if written == b'/*' else 'string'} is never closed")
        elif kind == "wide" and _is_stray(character := written.decode(errors="replace")[0], lexicon):
            yield stray_character(start, character)
        elif kind == "open":
            opened.append(start)
        elif kind == "close":
            if not opened or CLOSERS[text[opened[-1] : opened[-1] + 1]] != written:
                yield _mismatch(text, opened, start)
            if _indent_at(text, opening := opened.pop()) > _indent_at(text, start) and written == b"}":
                misaligned.append(opening)
    if opened:  # The brace that lacks its partner is usually one that took the partner of a brace further out.
        yield _never_closed(text, next((at for at in misaligned if at > opened[-1]), opened[-1]))


def _is_stray(character: str, lexicon: Lexicon) -> bool:
    category = unicodedata.category(character)
    return category in ("Pi", "Pf", "Pd", "Sm") or (category == "Zs" and not lexicon.allows_wide_spaces)


def _never_closed(text: bytes, start: int) -> ir.Mistake:
    return ir.Mistake(start, start + 1, f"'{chr(text[start])}' was never closed")


def _mismatch(text: bytes, opened: list[int], start: int) -> ir.Mistake:
    if any(CLOSERS[text[at : at + 1]][0] == text[start] for at in opened):
        return _never_closed(text, opened[-1])
    return ir.Mistake(start, start + 1, f"unmatched '{chr(text[start])}'")


def _indent_at(text: bytes, offset: int) -> int:
    line = text[text.rfind(b"\n", max(offset - 200, 0), offset) + 1 or max(offset - 200, 0) : offset + 1]
    return len(line) - len(line.lstrip())


def _grammatical(
    parsed: Parsed, code: bytes, may_need_no_semicolon: Callable[[bytes, int], bool]
) -> Iterator[ir.Mistake]:
    for first, last in parsed.errors[:_MOST_ERRORS_TRIED]:
        # The parser may notice a mistake on the line after it.
        start = code.rfind(b"\n", 0, len(code[: code.rfind(b"\n", 0, first) + 1].rstrip())) + 1
        end = code.find(b"\n", last) % (len(code) + 1)
        for match in _UNFINISHED.finditer(code, start, end):
            if match.start() <= last + 1 and first <= match.end() + 1:
                keyword = (match["keyword"] or b"").decode()
                yield ir.Mistake(*match.span(), f"expected '(' after '{keyword}'" if keyword else "expected a value")
        repairs = [(match.end(), ":") for match in _CASE.finditer(code, start, end)]
        ends = (match.end() for match in _LAST_CODE.finditer(code, start, end))
        repairs += [(at, ";") for at in ends if not may_need_no_semicolon(code, at)]
        for at, mark in repairs[:_MOST_REPAIRS_TRIED]:
            text = parsed.text[:at] + mark.encode() + parsed.text[at:]
            errors = parse(parsed.grammar, text, like=parsed).errors
            if len(errors) < len(parsed.errors) and not any(low <= end and start <= high for low, high in errors):
                yield ir.Mistake(at - 1, at, f"expected '{mark}'")
