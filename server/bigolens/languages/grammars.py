"""The tree-sitter grammars, each imported on first use."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from bigolens.languages.registry import LANGUAGES

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

Syntax: TypeAlias = Any
"""A tree-sitter node. Its grammar says which children exist, which the library's optional types cannot."""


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

    def has_error_in(self, node: Syntax) -> bool:
        if not self.errors:
            return False
        position = bisect_left(self.errors, (node.start_byte,))
        return position < len(self.errors) and self.errors[position][1] <= node.end_byte


def parse(name: str, text: bytes, source: bytes | None = None, like: Parsed | None = None) -> Parsed:
    """`like` is a similar text, whose tree is reused."""
    from tree_sitter import Parser

    parser = Parser(grammar(name))  # Threads cannot share one.
    tree = parser.parse(text, _edited(like, text)) if like and like.grammar == name else parser.parse(text)
    errors = [(error.start_byte, error.end_byte) for error in _errors_in(tree.root_node)]
    return Parsed(name, source or text, text, tree, tree.root_node, errors)


def _edited(old: Parsed, text: bytes) -> Tree:
    start = common_prefix(old.text, text)
    kept = common_prefix(old.text[start:][::-1], text[start:][::-1])
    edges = (text, start), (old.text, len(old.text) - kept), (text, len(text) - kept)
    points = [(of.count(b"\n", 0, offset), offset - of.rfind(b"\n", 0, offset) - 1) for of, offset in edges]
    tree = old.tree.copy()
    tree.edit(start, edges[1][1], edges[2][1], points[0], points[1], points[2])
    return tree


def common_prefix(first: bytes, second: bytes) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if first[low:middle] == second[low:middle] else (low, middle - 1)
    return low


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
