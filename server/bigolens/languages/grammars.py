"""The tree-sitter grammars, each imported on first use."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from tree_sitter import Language

Syntax: TypeAlias = Any
"""A tree-sitter node. Its grammar says which children exist, which the library's optional types cannot."""


@cache
def grammar(name: str) -> Language:
    from tree_sitter import Language

    if name in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{name}")())
    return Language(import_module(f"tree_sitter_{name}").language())


class Parsed(NamedTuple):
    grammar: str
    source: bytes
    text: bytes
    """What the parser read: the source with the same offsets, but perhaps with parts blanked."""
    root: Syntax
    errors: list[tuple[int, int]]
    """The spans of the outermost errors and the missing tokens, in order."""

    def has_error_in(self, node: Syntax) -> bool:
        if not self.errors:
            return False
        position = bisect_left(self.errors, (node.start_byte,))
        return position < len(self.errors) and self.errors[position][1] <= node.end_byte


def parse(name: str, text: bytes, source: bytes | None = None) -> Parsed:
    from tree_sitter import Parser

    root = Parser(grammar(name)).parse(text).root_node  # Threads cannot share a parser.
    return Parsed(name, source or text, text, root, [(error.start_byte, error.end_byte) for error in _errors_in(root)])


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
