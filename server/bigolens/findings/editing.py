"""Small changes to source text that several fixes share."""

from __future__ import annotations

import re
from itertools import count

from bigolens import ir
from bigolens.findings.code import Code
from bigolens.findings.rule import Change

_NEWLINE = re.compile(rb"\r\n|\r|\n")
_COMMENT = re.compile(rb"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


def replace(node: ir.Node, text: str) -> Change:
    return Change(node.start, node.end, text)


def rename_method(call: ir.Call, name: str) -> Change:
    assert isinstance(call.callee, ir.Attr)
    return Change(call.callee.end - len(call.callee.name), call.callee.end, name)


def newline(code: Code) -> str:
    found = _NEWLINE.search(code.module.source)
    return found[0].decode() if found else "\n"


def is_unused(code: Code, name: str) -> bool:
    return re.search(rb"\b" + re.escape(name.encode()) + rb"\b", code.module.source) is None


def fresh_name(code: Code, base: str, suffix: str) -> str:
    name = base + (f"_{suffix}" if code.language in ("python", "cpp") else suffix.title())
    return next(one for number in count(1) if is_unused(code, one := f"{name}{number if number > 1 else ''}"))


def line_start(code: Code, statement: ir.Node) -> tuple[int, str] | None:
    """Where a statement's line starts, and its indent, if another statement can stand on the line above."""
    source = code.module.source
    start = max(source.rfind(b"\n", 0, statement.start), source.rfind(b"\r", 0, statement.start)) + 1
    line = source[start : statement.start]
    head = line.lstrip()
    indent = line[: len(line) - len(head)].decode()
    if code.language == "python":
        return None if head or source.startswith(b"elif", statement.start) else (start, indent)
    # A declaration's node may start at its name, and an arrow function's expression is lowered to a `Return`.
    is_first = not head or (
        isinstance(statement, ir.Assign) and re.fullmatch(rb"[\w\s<>,&*\[\].?]+", head.replace(b"::", b""))
    )
    if (
        not is_first
        or head.startswith(b"else")
        or (isinstance(statement, ir.Return) and not source.startswith((b"return", b"throw"), statement.start))
    ):
        return None
    # C++ refuses a `case` that jumps over a declaration.
    if code.language == "cpp" and re.search(rb"\bswitch\b", source[code.function.start : start]):
        return None
    before = _COMMENT.sub(b"", source[code.function.start : start]).rstrip()
    is_later = code.language == "javascript" and statement in (code.block_of(statement) or [])[1:]
    is_in_block = before.endswith((b";", b"{", b"}")) or (is_later and not before.endswith((b":", b",")))
    return (start, indent) if is_in_block else None


def insert_before(code: Code, statement: ir.Node, text: str) -> Change | None:
    place = line_start(code, statement)
    return place and Change(place[0], place[0], place[1] + text + newline(code))


def insert_after(code: Code, statement: ir.Node, text: str) -> Change | None:
    place, end = line_start(code, statement), _NEWLINE.search(code.module.source, statement.end)
    if place is None or end is None:
        return None
    if not re.fullmatch(rb"\s*;?\s*((//|#).*)?", code.module.source[statement.end : end.start()]):
        return None
    return Change(end.end(), end.end(), place[1] + text + newline(code))


def imported(code: Code, *names: str) -> list[Change] | None:
    """What makes classes of `java.util` or `collections`, or C++ headers, known. None if a name means another thing."""
    module, source = code.module, code.module.source
    if code.language == "cpp":
        known = [name for name in names if re.search(rf"#\s*include\s*<({name}|bits/stdc\+\+\.h)>".encode(), source)]
        lines = [f"#include <{name}>" for name in names if name not in known]
        first = re.search(rb"^#\s*(include|if(?!ndef))", source, re.MULTILINE)
    else:
        home = "collections" if code.language == "python" else "java.util"
        known = [name for name in names if module.imports.get(name) == (home, name)]
        missing = [name for name in names if name not in known]
        if any(name in module.imports or name in module.definitions for name in missing):
            return None
        if code.language == "java":
            lines = [] if home in module.wildcard_imports else [f"import {home}.{name};" for name in missing]
            first = re.search(rb"^import\b|^package\b.*?;[^\r\n]*(?:\r\n|\r|\n)(?P<below>)", source, re.MULTILINE)
        else:
            if not all(is_unused(code, name) for name in missing):
                return None
            return [_python_import(code, f"from {home} import {name}") for name in missing]
    at = 0 if first is None else first.end() if first.lastgroup else first.start()
    return [Change(at, at, "".join(line + newline(code) for line in lines))] if lines else []


def _python_import(code: Code, line: str) -> Change:
    """Below the comments, docstring and future imports that must come first."""
    preamble = rb"""(?:[ \t]*(?:\#[^\r\n]*|[rRuU]?(\"\"\"|'''|"|')(?s:.*?)\1[ \t]*
        |from\s+__future__\s+import\s*(?:\([^)]*\)|[^\r\n]*))?(?:\r\n|\r|\n))*"""
    found = re.match(preamble, code.module.source, re.VERBOSE)
    at = found.end() if found else 0
    return Change(at, at, line + newline(code))
