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
_HEADING = re.compile(rb"\s*(?:async )?(?:def .*\).*|class .*):")
_LINE = re.compile(rb"\S(?:[^\n]*\S)?")
_NEEDS_CONTEXT = re.compile(rb"""^(?:el|except|finally|try|case|match|[]@)}])|[,([{\\]$|\"\"\"|\'\'\'""")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}


def damage(parsed: Parsed) -> int:
    return sum(end - start + 1 for start, end in parsed.errors)


def better(parsed: Parsed, grammar: str, text: bytes) -> Parsed:
    """`parsed`, or another reading of the same offsets if that has fewer errors."""
    return min(parsed, parse(grammar, text, parsed.source, parsed), key=damage)


def recovered(parsed: Parsed) -> Parsed:
    """Blanks the lines to blame, one at a time, and counts each as an error."""
    blanked: list[tuple[int, int]] = []
    tries = min(_MOST_TRIES, _MOST_RETRIED_BYTES // (len(parsed.text) + 1))
    lines = _suspect_lines(parsed)
    while tries and parsed.errors and (line := next(lines, None)):
        tries -= 1
        (start, end), text = line, parsed.text
        opening, closing, lone = (b"(", b")", b"0") if parsed.grammar == "python" else (b"{", b"}", b";")
        filler = opening.ljust(end - start - 1) + closing if end - start > 1 else lone
        retried = parse(parsed.grammar, text[:start] + filler + text[end:], parsed.source, parsed)
        if _is_cleaner(retried, parsed, start, end):
            parsed, lines = retried, _suspect_lines(retried)
            blanked.append(line)
    return parsed._replace(errors=sorted({*parsed.errors, *blanked})) if blanked else parsed


def _suspect_lines(parsed: Parsed) -> Iterator[tuple[int, int]]:
    is_python, text = parsed.grammar == "python", parsed.text
    is_balanced = all(text.count(opener) == text.count(closer) for opener, closer in _CLOSERS.items())
    is_confined = all(text.find(b"\n", first, last) < 0 for first, last in parsed.errors)
    tokens = _PYTHON_TOKEN if is_python else _BRACED_TOKEN
    may_be_unclosed = not (is_balanced and is_confined) or (is_python and text.count(b'"""') % 2)
    unclosed = list(islice(_unclosed(text, tokens, parsed.errors[-1][1] + 500), 100)) if may_be_unclosed else []
    # A long string may have opened well before the first error, but a bracket is usually near one.
    unclosed.sort(key=lambda it: it[1] and not any(first - 200 < it[0] < last for first, last in parsed.errors[:50]))
    positions = [position for position, _ in unclosed if position < parsed.errors[-1][1]]
    if is_python:  # Even a small error may make the parser lose track of the indentation.
        first, last = parsed.errors[0]
        positions[2:2] = [max(last - 1, first), first, *_lines_that_fail_alone(text, first, last)]
    for line_start in dict.fromkeys(text.rfind(b"\n", 0, position) + 1 for position in positions):
        line = text[line_start : text.find(b"\n", line_start) % (len(text) + 1)].rstrip()
        if line and not (is_python and _HEADING.match(line)):
            yield line_start + _indent(line), line_start + len(line)


def _lines_that_fail_alone(text: bytes, start: int, end: int) -> list[int]:
    found = []
    for line in islice(_LINE.finditer(text, start, end), 200) if text.count(b"\n", start, end) > 1 else ():
        if not _NEEDS_CONTEXT.search(line[0]) and parse("python", line[0] + b" 0" * line[0].endswith(b":")).errors:
            found.append(line.start())
    return found


def _is_cleaner(retried: Parsed, parsed: Parsed, start: int, end: int) -> bool:
    if any(first <= end and start <= last for first, last in retried.errors):
        return False
    if parsed.grammar == "python":
        return damage(retried) < damage(parsed)
    if all(start <= first and last <= end for first, last in parsed.errors):
        return False
    return not retried.errors or damage(retried) + end - start < damage(parsed)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _unclosed(text: bytes, tokens: re.Pattern[bytes], until: int) -> Iterator[tuple[int, bool]]:
    """Openings that the indentation says have ended, each with whether it is a bracket."""
    opened: list[tuple[int, bytes, int]] = []
    indent = 0
    for token in tokens.finditer(text):
        kind = token.lastgroup
        if kind == "indent":
            if token.start() > until and len(opened) < 2:
                return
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
                indent = last[2]  # What opens after a wrapped heading belongs to its first line.
            elif token[0] != b"}":
                yield token.start(), True
        elif kind == "quote":
            yield token.start(), True
        elif kind == "long":
            outdented = (len(found[1]) < indent or not found[1] for found in _DEFINITION.finditer(token[0]))
            if token.end() == len(text) or any(outdented):
                yield token.start(), False
    yield from ((position, True) for position, _, _ in reversed(opened))
