"""Second tries at text that did not parse, so that an unclosed bracket or string costs its line, not the file."""

import re
from collections.abc import Iterator
from itertools import islice

from bigolens.languages.grammars import Parsed, parse, still_futile

_MOST_TRIES = 6
_MOST_RETRIED_BYTES = 3_000_000
_QUOTED = rb""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
TOKENS = rb"""|%b|(?P<quote>["'])|(?P<open>[([{])|(?P<close>[])}])|\n(?P<indent>[ \t]*+)(?=[^\s#/*{)}\]])""" % _QUOTED
_DEFINITION = re.compile(rb"\n([ \t]*)(?:(?:async )?def \w+\(|class \w+[(:]|\}\r?\n)")
_OPENS_NO_INDENT = re.compile(rb"\s*(?:namespace|extern|switch|class|struct)\b")
CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}


def damage(parsed: Parsed) -> int:
    return sum(end - start + 1 for start, end in parsed.errors)


def better(parsed: Parsed, grammar: str, text: bytes) -> Parsed:
    """`parsed`, or another reading of the same offsets if that has fewer errors."""
    return min(parsed, parse(grammar, text, parsed.source, parsed), key=damage)


class Recovery:
    """As it stands, for languages with braces."""

    tokens = re.compile(rb"//[^\n]*|(?P<long>/\*.*?(?:\*/|\Z)|`.*?(?:`|\Z))" + TOKENS, re.S)
    empty_statement = b"{", b"}"
    shortest_statement = b";"

    def recovered(self, parsed: Parsed, like: Parsed | None = None) -> Parsed:
        """Blanks the lines to blame, one at a time, and counts each as an error. `like` is from before an edit."""
        futile = still_futile(like, parsed) if like and like.futile and parsed.errors else set()
        blanked: list[tuple[int, int]] = []
        tries = min(_MOST_TRIES, _MOST_RETRIED_BYTES // (len(parsed.text) + 1))
        lines = self._suspect_lines(parsed)
        while tries and parsed.errors and (line := next(lines, None)):
            tries -= 1
            if line in futile and not blanked:
                continue
            (start, end), text, (opening, closing) = line, parsed.text, self.empty_statement
            filler = opening.ljust(end - start - 1) + closing if end - start > 1 else self.shortest_statement
            retried = parse(parsed.grammar, text[:start] + filler + text[end:], parsed.source, parsed)
            is_sound_there = not any(first <= end and start <= last for first, last in retried.errors)
            if is_sound_there and self.is_cleaner(retried, parsed, start, end):
                parsed, lines = retried, self._suspect_lines(retried)
                blanked.append(line)
            elif damage(retried) >= damage(parsed) and not blanked:
                futile.add(line)
        errors = sorted({*parsed.errors, *blanked}) if blanked else parsed.errors
        return parsed._replace(errors=errors, futile=frozenset(futile))

    def _suspect_lines(self, parsed: Parsed) -> Iterator[tuple[int, int]]:
        text = parsed.text
        for line_start in dict.fromkeys(text.rfind(b"\n", 0, position) + 1 for position in self.suspects(parsed)):
            line = text[line_start : text.find(b"\n", line_start) % (len(text) + 1)].rstrip()
            if line and self.may_blank(line):
                yield line_start + len(line) - len(line.lstrip()), line_start + len(line)

    def suspects(self, parsed: Parsed) -> list[int]:
        """Offsets, the likeliest first."""
        if not self.may_be_unclosed(parsed):
            return []
        errors = parsed.errors
        unclosed = list(islice(_unclosed(parsed.text, self.tokens, errors[-1][1] + 500), 100))
        # A long string may have opened well before the first error, but a bracket is usually near one.
        unclosed.sort(key=lambda it: it[1] and not any(first - 200 < it[0] < last for first, last in errors[:50]))
        return [position for position, _ in unclosed if position < errors[-1][1]]

    def may_be_unclosed(self, parsed: Parsed) -> bool:
        text = parsed.text
        is_balanced = all(text.count(opener) == text.count(closer) for opener, closer in CLOSERS.items())
        return not (is_balanced and all(text.find(b"\n", first, last) < 0 for first, last in parsed.errors))

    def may_blank(self, line: bytes) -> bool:
        return True

    def is_cleaner(self, retried: Parsed, parsed: Parsed, start: int, end: int) -> bool:
        if all(start <= first and last <= end for first, last in parsed.errors):
            return False
        return not retried.errors or damage(retried) + end - start < damage(parsed)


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
            opened.append((token.start(), CLOSERS[token[0]], indent))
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
        elif kind == "long" and _runs_on(token, indent):
            yield token.start(), False
    yield from ((position, True) for position, _, _ in reversed(opened))


def _runs_on(token: re.Match[bytes], indent: int) -> bool:
    """Whether a long string or comment reaches the file's end, or holds a definition further out than it starts."""
    outdented = (len(found[1]) < indent or not found[1] for found in _DEFINITION.finditer(token[0]))
    return token.end() == len(token.string) or any(outdented)
