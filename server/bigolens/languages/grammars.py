"""The tree-sitter grammars, each imported on first use."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from bigolens.languages.differences import differing
from bigolens.languages.registry import LANGUAGES

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

Syntax: TypeAlias = Any
"""A tree-sitter node. Its grammar says which children exist, which the library's optional types cannot."""

_DELIMITER = re.compile(rb"""[][(){}"'`*#\\]""")
_REACH_OF_AN_ERROR = 1_000
"""The bytes within which the parser is taken to have recovered, if no error follows."""


@cache
def grammar(name: str) -> Language:
    from tree_sitter import Language

    package, _, function = LANGUAGES[name].grammar.partition(":")
    return Language(getattr(import_module(package), function)())


class Parsed(NamedTuple):
    grammar: str
    source: bytes
    text: bytes
    """What the parser read: the source with the same offsets, but perhaps with parts blanked."""
    tree: Tree
    root: Syntax
    errors: list[tuple[int, int]]
    """The spans of the outermost errors and the missing tokens, in order."""
    first_try: Parsed | None = None
    """Where this is a later one."""
    futile: frozenset[tuple[int, int]] = frozenset()
    """The lines whose blanking mended nothing."""

    def has_error_in(self, node: Syntax) -> bool:
        if not self.errors:
            return False
        position = bisect_left(self.errors, (node.start_byte,))
        return position < len(self.errors) and self.errors[position][1] <= node.end_byte


def parse(name: str, text: bytes, source: bytes | None = None, like: Parsed | None = None) -> Parsed:
    """`like` is an earlier try at the same file, whose tree is reused. Errors may come out otherwise than without."""
    is_alike = like is not None and like.grammar == name
    parsed = _parse(name, text, source, _edited(like, text, *differing(like.text, text)) if like and is_alike else None)
    return parsed._replace(first_try=like.first_try or like) if like else parsed


def reparse(name: str, text: bytes, source: bytes, like: Parsed | None) -> Parsed:
    """The first try at a text, as it comes out without `like`, which is its version before an edit.

    Near an error no part of the old tree is reused, since the parser would skip it whole and recover differently.
    """
    if like is None or (old := like.first_try or like).grammar != name:
        return _parse(name, text, source, None)
    start, old_end, new_end = differing(old.text, text)
    if (
        not old.errors
        and not (parsed := _parse(name, text, source, _edited(old, text, start, old_end, new_end))).errors
    ):
        return parsed
    margin = min(2 * _REACH_OF_AN_ERROR, len(text) - new_end)
    tree = _edited(old, text, max(start - 2 * _REACH_OF_AN_ERROR, 0), old_end + margin, new_end + margin)
    parsed = _parse(name, text, source, tree)
    if not parsed.errors or _far_errors(parsed, start, new_end) == _far_errors(old, start, old_end):
        return parsed
    return _parse(name, text, source, None)


def still_futile(like: Parsed, parsed: Parsed) -> set[tuple[int, int]]:
    """Of the lines from before an edit, those that it cannot bear on: it is far away, and opens and closes nothing."""
    old, new = like.first_try or like, parsed.first_try or parsed
    start, old_end, new_end = differing(old.text, new.text)
    if _DELIMITER.search(old.text, start, old_end) or _DELIMITER.search(new.text, start, new_end):
        return set()
    if _far_errors(old, start, old_end) != _far_errors(new, start, new_end):
        return set()
    growth = new_end - old_end
    earlier = {line for line in like.futile if line[1] < start - _REACH_OF_AN_ERROR}
    return earlier | {(a + growth, b + growth) for a, b in like.futile if a > old_end + _REACH_OF_AN_ERROR}


def _far_errors(parsed: Parsed, start: int, end: int) -> list[object]:
    """Those not wholly near an edit. One that reaches the edit from afar is like no other."""
    low, high, length = start - _REACH_OF_AN_ERROR, end + _REACH_OF_AN_ERROR, len(parsed.text)
    return [
        (first, last) if last < start else (first - length, last - length) if first > end else object()
        for first, last in parsed.errors
        if first < low or last > high
    ]


def _parse(name: str, text: bytes, source: bytes | None, old: Tree | None) -> Parsed:
    from tree_sitter import Parser

    parser = Parser(grammar(name))  # Threads cannot share one.
    tree = parser.parse(text, old) if old else parser.parse(text)
    errors = [(error.start_byte, error.end_byte) for error in _errors_in(tree.root_node)]
    return Parsed(name, source or text, text, tree, tree.root_node, errors)


def _edited(old: Parsed, text: bytes, start: int, old_end: int, new_end: int) -> Tree:
    edges = (text, start), (old.text, old_end), (text, new_end)
    points = [(of.count(b"\n", 0, offset), offset - of.rfind(b"\n", 0, offset) - 1) for of, offset in edges]
    tree = old.tree.copy()
    tree.edit(start, old_end, new_end, points[0], points[1], points[2])
    return tree


def with_line_feeds(source: bytes) -> bytes:
    """The same offsets, with each lone CR made a line break that the grammars know."""
    return re.sub(rb"\r(?!\n)", b"\n", source) if b"\r" in source else source


def parts(node: Syntax) -> list[Syntax]:
    """The named children, less comments and skipped errors."""
    return [child for child in node.named_children if not child.is_extra]


def child_of_kind(node: Syntax, *kinds: str) -> Syntax:
    for child in node.children:
        if child.type in kinds:
            return child
    return None


@cache
def _compiled(grammar_name: str, query: str) -> Any:
    from tree_sitter import Query

    return Query(grammar(grammar_name), query)


def find(parsed: Parsed, query: str) -> list[tuple[str, Syntax]]:
    """What a tree-sitter query captures, in order and outermost first."""
    from tree_sitter import QueryCursor

    captures = QueryCursor(_compiled(parsed.grammar, query)).captures(parsed.root)
    found = [(name, node) for name, nodes in captures.items() for node in nodes]
    return sorted(found, key=lambda it: (it[1].start_byte, -it[1].end_byte))


def blanked(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    """With spaces for the one group that each match captures."""

    def blank(match: re.Match[bytes]) -> bytes:
        start, end = match.span(match.lastindex or 0)
        return text[match.start() : start] + b" " * (end - start) + text[end : match.end()]

    return pattern.sub(blank, text)


def _errors_in(root: Syntax) -> list[Syntax]:
    found = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inside = [] if node.is_error else [child for child in node.children if child.has_error]
        if inside:
            pending.extend(reversed(inside))
        else:
            found.append(node)
    return found
