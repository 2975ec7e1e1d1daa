"""Second tries at Python that did not parse."""

import re
from itertools import islice

from bigolens.languages.grammars import Parsed, parse
from bigolens.languages.recovery import TOKENS, Recovery, damage

_HEADING = re.compile(rb"\s*(?:async )?(?:def .*\).*|class .*):")
_LINE = re.compile(rb"\S(?:[^\n]*\S)?")
_NEEDS_CONTEXT = re.compile(rb"""^(?:el|except|finally|try|case|match|[]@)}])|[,([{\\]$|\"\"\"|\'\'\'""")


class PythonRecovery(Recovery):
    tokens = re.compile(rb"\#[^\n]*|(?P<long>\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))" + TOKENS, re.S)
    empty_statement = b"(", b")"
    shortest_statement = b"0"

    def suspects(self, parsed: Parsed) -> list[int]:
        """Even a small error may make the parser lose track of the indentation."""
        positions, (first, last) = super().suspects(parsed), parsed.errors[0]
        positions[2:2] = [max(last - 1, first), first, *_lines_that_fail_alone(parsed.text, first, last)]
        return positions

    def may_be_unclosed(self, parsed: Parsed) -> bool:
        return super().may_be_unclosed(parsed) or parsed.text.count(b'"""') % 2 == 1

    def may_blank(self, line: bytes) -> bool:
        return not _HEADING.match(line)

    def is_cleaner(self, retried: Parsed, parsed: Parsed, start: int, end: int) -> bool:
        return damage(retried) < damage(parsed)


def _lines_that_fail_alone(text: bytes, start: int, end: int) -> list[int]:
    found = []
    for line in islice(_LINE.finditer(text, start, end), 200) if text.count(b"\n", start, end) > 1 else ():
        if not _NEEDS_CONTEXT.search(line[0]) and parse("python", line[0] + b" 0" * line[0].endswith(b":")).errors:
            found.append(line.start())
    return found
