"""What keeps Python code from compiling in every version of the language.

This interpreter's own compiler judges, once the syntax of older and newer versions is put out of its sight.
Compiling runs nothing.
"""

import ast
import re
import warnings

from bigolens import ir
from bigolens.languages.grammars import Parsed, Syntax, find
from bigolens.languages.mistakes import stray_character
from bigolens.positions import Positions

_OTHER_VERSIONS = """
(print_statement) @older (exec_statement) @older (raise_statement (expression_list) @older)
(parameters (tuple_pattern) @older) (lambda_parameters (tuple_pattern) @older) (comparison_operator "<>") @older
(for_in_clause ",") @older
(integer) @integer (string) @string (except_clause) @handler
(type_alias_statement) @newer (function_definition (type_parameter) @generic)
(class_definition (type_parameter) @generic)
"""
_OLDER_LITERAL = re.compile(rb"0\d*[1-9]\d*$|\w+[lL]$|`|(?i:ur)")
_FORMATTED = re.compile(rb"(?i)r?[ft]")
_IN_EVERY_VERSION = re.compile(
    r"never closed|unmatched|does not match|unterminated|indent|^invalid.* character|expected ':'"
)
_LINE_NUMBER = re.compile(r" \(detected at line \d+\)| on line \d+")
"""In a notebook it would not be the cell's."""
_IN_SOME_VERSION = re.compile(r"unpacking cannot be used in (dict )?comprehension|future|call to 'exec'")


def python_errors(parsed: Parsed) -> list[ir.Mistake]:
    """Only the first, since the compiler stops there."""
    if compiles(parsed.source):
        return []
    text, is_python2 = _in_this_version(parsed)
    if is_python2 and b"\t" in text:
        is_sound = compiles(text.expandtabs())  # Python 2 lets tabs and spaces mix.
        text = b"" if is_sound else text
    error = _complaint(text)
    if error is None or _IN_SOME_VERSION.search(error.msg) or (is_python2 and not _IN_EVERY_VERSION.search(error.msg)):
        return []
    start = Positions(text).offset(error.lineno or 1, max((error.offset or 1) - 1, 0))
    character = text[start : start + 4].decode(errors="ignore")[:1]
    if "character" in error.msg and not character.isascii():
        return [stray_character(start, character)]
    return [ir.Mistake(start, start + len(character.encode()), _LINE_NUMBER.sub("", error.msg))]


def compiles(text: bytes) -> bool:
    return _complaint(text) is None


def _complaint(text: bytes) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text.decode(errors="replace"), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):  # Too deep for the compiler to tell.
        pass
    return None


def _in_this_version(parsed: Parsed) -> tuple[bytes, bool]:
    """The same offsets with a stand-in for each form of another version, and whether any is Python 2's."""
    text, is_python2, done = bytearray(parsed.text), False, 0
    for kind, node in find(parsed, _OTHER_VERSIONS):
        start, end = node.byte_range
        if start < done or node.has_error:
            continue
        written = parsed.text[start:end]
        if kind == "older" or (kind in ("integer", "string") and _OLDER_LITERAL.match(written)):
            stand_in, is_python2 = b"''" if kind == "string" else b"_", True
        elif kind == "string" and _FORMATTED.match(written) and node.named_child_count > 2 and _is_closed(written):
            stand_in = b"''"
        elif kind == "handler" and (commas := [child for child in node.children if child.type == ","]):
            start, end, stand_in = commas[0].start_byte, _last_caught(node).end_byte, b""
        elif kind in ("newer", "generic"):
            stand_in = b"0" if kind == "newer" else b""
        else:
            continue
        text[start:end], done = stand_in.ljust(end - start), end
    return bytes(text), is_python2


def _is_closed(string: bytes) -> bool:
    """The grammar lets a quote on a later line close a one-line string."""
    return string.endswith((b'"""', b"'''")) or b"\n" not in re.sub(rb"(?s)\{.*\}|\\\r?\n", b"", string)


def _last_caught(handler: Syntax) -> Syntax:
    return handler.children_by_field_name("value")[-1]
