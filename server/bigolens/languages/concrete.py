"""The concrete syntax of a module, for edits and grades: the tokens and statement forms that the IR leaves out."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from bigolens import ir
from bigolens.languages.document import parse
from bigolens.languages.grammars import Syntax, find, parts

_BLOCKS = ("block", "constructor_body", "statement_block", "compound_statement")
_NOTHING_MAY_PRECEDE = ("case_statement", "explicit_constructor_invocation")
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement", "import_declaration")
_HEADINGS = (*_IMPORTS, "preproc_include", "package_declaration")
_ARGUMENTS = "(_ arguments: (_) @arguments)"
_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    is_name: bool


class Statement(NamedTuple):
    start: int
    end: int
    is_last: bool = False
    """Whether its block ends with it."""


class Concrete:
    def __init__(self, module: ir.Module) -> None:
        self._module = module
        self._source = module.source
        self._parsed = parse(module, module.source)

    def has_error(self, start: int, end: int) -> bool:
        return any(first <= end and start <= last for first, last in self._parsed.errors)

    def still_parses(self, edited: bytes) -> bool:
        """Whether an edited source has no more syntax errors than this one."""
        return len(parse(self._module, edited, self._parsed).errors) <= len(self._parsed.errors)

    def tokens(self, start: int, end: int) -> list[Token]:
        """Those between two offsets, without comments."""
        found, pending = [], [self._parsed.root.descendant_for_byte_range(start, end)]
        while pending:
            node = pending.pop()
            first, last = node.byte_range
            if last <= start or end <= first or (node.is_extra and not node.is_error):
                continue
            if node.child_count:
                pending += reversed(node.children)
            else:
                found.append(Token(self._source[first:last].decode(errors="replace"), first, last, node.type in _NAMES))
        return found

    def other_calls(self, ends: Container[int]) -> list[int]:
        """Where the arguments start, of each call that has none of these ends and is not under `#if 0`."""
        lists = (node for _, node in find(self._parsed, _ARGUMENTS) if node.end_byte not in ends)
        return [
            node.start_byte
            for node in lists
            if node.type != "template_argument_list" and not self._is_switched_off(node)
        ]

    def _is_switched_off(self, node: Syntax) -> bool:
        while (parent := node.parent) is not None:
            test = parent.child_by_field_name("condition") if parent.type.startswith("preproc") else None
            if test and self._module.text(*test.byte_range) == "0" and not node.type.startswith("preproc_el"):
                return True
            node = parent
        return False

    def statements_around(self, start: int, end: int) -> Iterator[Statement]:
        """The statements around a span before which another can be put, innermost first."""
        node = self._parsed.root.descendant_for_byte_range(start, end)
        while (parent := node.parent) is not None:
            if parent.type in _BLOCKS and node.is_named and node.type not in _NOTHING_MAY_PRECEDE:
                yield Statement(node.start_byte, node.end_byte, node == parts(parent)[-1])
            node = parent

    def heading(self) -> list[Statement]:
        """The file's first run of imports, includes or package lines that hold under every condition."""
        found: list[Statement] = []
        for node in self._top_level():
            if node.type in _HEADINGS:
                found.append(Statement(node.start_byte, node.end_byte))
            elif found:
                break
        return found

    def first_statement(self) -> int:
        """Where the code starts, below any docstring."""
        code = (node for node in self._top_level() if [part.type for part in parts(node)] != ["string"])
        return int(next(code).start_byte)

    def _top_level(self) -> list[Syntax]:
        nodes = parts(self._parsed.root)
        if len(nodes) == 1 and self._source.startswith(b"#ifndef", nodes[0].start_byte):
            return parts(nodes[0])[2:]  # An include guard, with its name and its definition.
        return nodes
