"""Second tries at text that did not parse, so that an unclosed bracket or string costs its line, not the file."""

import re
from collections.abc import Iterator
from itertools import islice

from bigolens.languages.grammars import Parsed, parse

_MOST_TRIES = 6
_MOST_RETRIED_BYTES = 3_000_000
_QUOTED = rb""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_REST = rb"""|%b|(?P<quote>["'])|(?P<open>[([{])|(?P<close>[])}])|\n(?P<indent>[ \t]*+)(?=[^\s#/*{)}\]])""" % _QUOTED
_PYTHON_TOKEN = re.compile(rb"\#[^\n]*|(?P<long>\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))" + _REST, re.S)
_BRACED_TOKEN = re.compile(rb"//[^\n]*|(?P<long>/\*.*?(?:\*/|\Z)|`.*?(?:`|\Z))" + _REST, re.S)
_DEFINITION = re.compile(rb"\n([ \t]*)(?:(?:async )?def \w+\(|class \w+[(:]|\}\r?\n)")
_OPENS_NO_INDENT = re.compile(rb"\s*(?:namespace|extern|switch|class|struct)\b")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}


def damage(parsed: Parsed) -> int:
    return sum(end - start + 1 for start, end in parsed.errors)


def better(parsed: Parsed, grammar: str, text: bytes) -> Parsed:
    """`parsed`, or another reading of the same offsets if that has fewer errors."""
    return min(parsed, parse(grammar, text, parsed.source), key=damage)


def without_unclosed_line(parsed: Parsed) -> Parsed:
    """The parser finds its way back from a small error itself; after an unclosed opening it may not."""
    is_python, text = parsed.grammar == "python", parsed.text
    tries = min(_MOST_TRIES, _MOST_RETRIED_BYTES // (len(text) + 1))
    # A long string may have opened well before the first error, but a bracket is near one.
    suspects = (
        position
        for position, is_bracket in _suspects(text, _PYTHON_TOKEN if is_python else _BRACED_TOKEN)
        if not is_bracket or position < parsed.errors[-1][1]
    )
    for position in islice(suspects, tries):
        line_start = text.rfind(b"\n", 0, position) + 1
        line = text[line_start : text.find(b"\n", position) % (len(text) + 1)].rstrip()
        start, end = line_start + _indent(line), line_start + len(line)
        opening, closing, lone = (b"(", b")", b"0") if is_python else (b"{", b"}", b";")
        filler = opening.ljust(end - start - 1) + closing if end - start > 1 else lone
        retried = parse(parsed.grammar, text[:start] + filler + text[end:], parsed.source)
        if _is_cleaner(retried, parsed, start, end):
            return retried._replace(errors=sorted([*retried.errors, (start, end)]))
    return parsed


def _is_cleaner(retried: Parsed, parsed: Parsed, start: int, end: int) -> bool:
    if all(start <= first and last <= end for first, last in parsed.errors):
        return False
    is_clear = not any(first <= end and start <= last for first, last in retried.errors)
    return is_clear and (not retried.errors or damage(retried) + end - start < damage(parsed))


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _suspects(text: bytes, tokens: re.Pattern[bytes]) -> Iterator[tuple[int, bool]]:
    """Openings that the indentation says have ended, each with whether it is a bracket."""
    opened: list[tuple[int, bytes, int]] = []
    indent = 0
    for token in tokens.finditer(text):
        kind = token.lastgroup
        if kind == "indent":
            indent = len(token["indent"])
            while opened and opened[-1][2] >= indent:
                position = opened.pop()[0]
                if not _OPENS_NO_INDENT.match(text, text.rfind(b"\n", 0, position) + 1):
                    yield position, True
        elif kind == "open":
            opened.append((token.start(), _CLOSERS[token[0]], indent))
        elif kind == "close":
            if any(closer == token[0] for _, closer, _ in opened[-3:]):
                while (last := opened.pop())[1] != token[0]:
                    yield last[0], True
                line = text[text.rfind(b"\n", max(token.start() - 200, 0), token.start()) + 1 : token.start()]
                if len(line) < last[2] and not line.strip():  # It closes something further out.
                    yield last[0], True
            elif token[0] != b"}":
                yield token.start(), True
        elif kind == "quote":
            yield token.start(), True
        elif kind == "long":
            outdented = (len(found[1]) < indent or not found[1] for found in _DEFINITION.finditer(token[0]))
            if token.end() == len(text) or any(outdented):
                yield token.start(), False
    yield from ((position, True) for position, _, _ in reversed(opened))
