"""The tree-sitter grammars, each imported on first use."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

Syntax: TypeAlias = Any
"""A tree-sitter node. Its grammar says which children exist, which the library's optional types cannot."""


@cache
def grammar(name: str) -> Language:
    from tree_sitter import Language

    if name in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{name}")())
    return Language(import_module(f"tree_sitter_{name}").language())


def parse(name: str, source: bytes, edited: Tree | None = None) -> Tree:
    from tree_sitter import Parser

    parser = Parser(grammar(name))  # Threads cannot share one.
    return parser.parse(source, edited) if edited else parser.parse(source)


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


def errors_in(root: Syntax) -> list[Syntax]:
    """The outermost error nodes and the missing tokens, in source order."""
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
