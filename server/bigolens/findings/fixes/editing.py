"""Changes to source text, in the file's own layout."""

import re
from functools import cached_property, lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from bigolens import ir
from bigolens.languages.concrete import Concrete, Statement, Token

Span = ir.Node | ir.Function | Statement | Token
_NEWLINE = re.compile(rb"\r\n|\r|\n")
_MUST_COME_FIRST = re.compile(rb"[^#/]|#!|#.*coding[:=]")
"""A docstring, a `#!` line or a coding line."""
_REST_OF_LINE = re.compile(rb"[ \t]*(?:(?://|#)[^\r\n]*)?(?:\r\n|\r|\n)")


class Change(NamedTuple):
    """Text to put between two offsets of the module's source."""

    start: int
    end: int
    text: str


class Repair(NamedTuple):
    title: str
    changes: list[Change]


def replace(span: Span, text: str) -> Change:
    return Change(span.start, span.end, text)


def insert(offset: int, text: str) -> Change:
    return Change(offset, offset, text)


@lru_cache(maxsize=1)
def _concrete(module: ir.Module, source: bytes) -> Concrete:
    """`source` is a part of the key because an edit changes a module in place."""
    return Concrete(module)


class Editor:
    def __init__(self, module: ir.Module) -> None:
        self._module = module
        self._source = module.source

    @cached_property
    def syntax(self) -> Concrete:
        return _concrete(self._module, self._source)

    def tokens(self, span: Span) -> list[Token]:
        return self.syntax.tokens(span.start, span.end)

    def words(self, span: Span) -> list[str]:
        return [token.text for token in self.tokens(span)]

    def spelled(self, span: Span) -> str:
        """Without spaces and comments."""
        return "".join(self.words(span))

    def occurrences(self, word: str) -> list[Token]:
        """Where a name stands in the file's code, macros included."""
        places = re.finditer(rb"(?<![\w$])" + re.escape(word.encode()) + rb"(?![\w$])", self._source)
        tokens = (token for place in places for token in self.syntax.tokens(*place.span()))
        return [token for token in tokens if not self._source.endswith((b'"', b"'"), 0, token.start)]

    def fresh_name(self, wanted: str) -> str:
        names = (f"{wanted}{number if number > 1 else ''}" for number in count(1))
        return next(name for name in names if name.encode() not in self._source)

    def before(self, statement: Statement, text: str) -> Change:
        """Another statement: on a line of its own, if this one starts a line."""
        indent = self._indent(statement)
        if indent is None:
            return insert(statement.start, f"{text.removesuffix(';')}; ")
        return insert(statement.start - len(indent), indent + text + self._newline)

    def after(self, statement: Statement, text: str) -> Change:
        indent, rest = self._indent(statement), _REST_OF_LINE.match(self._source, statement.end)
        if self._source.endswith((b"\n", b"\r"), 0, statement.end):  # The preprocessor's lines hold their own end.
            return insert(statement.end, (indent or "") + text + self._newline)
        if indent is None or rest is None:
            separator = " " if self._source.endswith((b";", b"}"), 0, statement.end) else "; "
            return insert(statement.end, separator + text)
        return insert(rest.end(), indent + text + self._newline)

    def paragraph_before(self, offset: int, text: str) -> Change:
        """A line above the code at an offset, and above the comments that belong to that code."""
        for comment in reversed(self._module.comments):
            gap = self._source[comment.end : offset]
            is_attached = comment.end <= offset and not gap.strip() and len(_NEWLINE.findall(gap)) == 1
            if is_attached and not _MUST_COME_FIRST.match(self._source, comment.start):
                offset = comment.start
        return insert(offset, text + 2 * self._newline)

    def _indent(self, statement: Statement) -> str | None:
        line_start = max(self._source.rfind(end, 0, statement.start) for end in (b"\n", b"\r")) + 1
        head = self._source[line_start : statement.start]
        return None if head.strip() else head.decode()

    @cached_property
    def _newline(self) -> str:
        found = _NEWLINE.search(self._source)
        return found[0].decode() if found else "\n"

    def checked(self, repair: Repair) -> Repair | None:
        """The repair with its changes in order, if they keep every comment and the result parses."""
        changes = sorted(repair.changes, key=lambda change: (change.start, change.end))
        if any(first.end > second.start for first, second in pairwise(changes)):
            return None
        if any(change.start <= comment.start < change.end for change in changes for comment in self._module.comments):
            return None
        edited = self._source
        for start, end, text in reversed(changes):
            edited = edited[:start] + text.encode() + edited[end:]
        return Repair(repair.title, changes) if self.syntax.still_parses(edited) else None
