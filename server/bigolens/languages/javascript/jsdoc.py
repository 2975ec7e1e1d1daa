"""The types in JSDoc comments, which are JavaScript's annotations."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bigolens import ir
from bigolens.languages.walker import Walker

TRANSPARENT_TYPES = {"Readonly", "Partial", "Required", "NonNullable", "Promise", "Awaited"}
_SAY_NOTHING = {"any", "unknown", "undefined", "null", "void", "typeof", "keyof", "new"}
_BOXED = {"String": "string", "Number": "number", "Boolean": "boolean", "Function": "function", "Object": "object"}
_BRACED = r"\{((?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+)\}"
_TAG = re.compile(rf"@(param|arg|returns?|type|typedef)\s*{_BRACED}[ \t]*\[?([\w$.]*)")
_IMPORT = re.compile(r"""@import\s+([\w$]*),?\s*(?:\{([^{}]*)\})?\s*from\s*['"]([^'"]+)""")
_IMPORTED_TYPE = re.compile(r"""\s*import\(['"]([^'"]+)['"]\)(?:\.([\w$]+))?(?:<.*>)?\s*""", re.S)
_TOKEN = re.compile(r"""=>|\[\]|[A-Za-z_$][\w$]*(?:\.[\w$]+)*|"[^"]*"|'[^']*'|[<>(){}\[\]|,]""")
_CLOSERS = {"<": ">", "(": ")", "{": "}", "[": "]"}
_MOST_TOKENS = 100
_LONGEST_COMMENT = 20_000


class Tag(NamedTuple):
    name: str
    written_type: str
    subject: str
    """The parameter or type that it describes."""


def tags_in(comment: str) -> list[Tag]:
    return [Tag(*found) for found in _TAG.findall(comment)]


def tags_before(source: bytes, offset: int) -> list[Tag]:
    """Those of the comment that stands right before a declaration."""
    end = offset
    while end and source[end - 1] in b" \t\r\n":
        end -= 1
    if not source.endswith(b"*/", 0, end):
        return []
    start = source.rfind(b"/*", max(0, end - _LONGEST_COMMENT), end)
    return tags_in(source[start:end].decode(errors="replace")) if source.startswith(b"/**", start) else []


def imports_in(comment: str) -> Iterator[tuple[str, ir.Import]]:
    """Each type that it brings in, under its local name."""
    for tag in tags_in(comment):
        if tag.name == "typedef" and (match := _IMPORTED_TYPE.fullmatch(tag.written_type)):
            yield tag.subject, ir.Import(match[1], match[2])
    for default, listed, source in _IMPORT.findall(comment):
        if default:
            yield default, ir.Import(source, "default")
        for words in filter(None, (item.replace("*", " ").split() for item in listed.split(","))):
            yield words[-1], ir.Import(source, words[0])


def type_of(written: str, aliases: Mapping[str, ir.Type]) -> ir.Type | None:
    tokens = _TOKEN.findall(written)
    is_readable = len(tokens) <= _MOST_TOKENS and "import" not in tokens
    return _TypeReader(tokens, aliases).union() if is_readable else None


class _TypeReader:
    def __init__(self, tokens: list[str], aliases: Mapping[str, ir.Type]) -> None:
        self._left = tokens[::-1]
        self._aliases = aliases

    def union(self) -> ir.Type | None:
        options = [self._array()]
        while self._takes("|"):
            options.append(self._array())
        return Walker.either(options)

    def _array(self) -> ir.Type | None:
        found = self._single()
        while self._takes("[]"):
            found = ir.Type("[]", (found,) if found else ())
        return found

    def _single(self) -> ir.Type | None:
        self._takes("readonly")
        if not self._left or self._left[-1] in (*_CLOSERS.values(), ",", "|"):
            return None
        token = self._left.pop()
        if token in _CLOSERS:
            return self._bracketed(token)
        if token[0] in "'\"":
            return ir.Type("string")
        args = self._listed(">") if self._takes("<") else ()
        if token in TRANSPARENT_TYPES:
            return args[0] if args else None
        if token in ("Object", "object") and args:
            return ir.Type("Record", args)
        name = _BOXED.get(token, token.rpartition(".")[2])
        return None if name in _SAY_NOTHING else self._aliases.get(name, ir.Type(name, args))

    def _bracketed(self, opener: str) -> ir.Type | None:
        inside = self._listed(_CLOSERS[opener])
        if self._takes("=>"):
            self.union()
            return ir.Type("function")
        if opener == "(":
            return inside[0] if inside else None
        return ir.Type("tuple", inside) if opener == "[" else ir.Type("object")

    def _listed(self, closer: str) -> tuple[ir.Type, ...]:
        items = []
        while self._left and not self._takes(closer):
            before = len(self._left)
            items.append(self.union() or ir.Type("any"))
            if not self._takes(",") and len(self._left) == before:
                self._left.pop()
        return tuple(items)

    def _takes(self, token: str) -> bool:
        is_next = self._left[-1:] == [token]
        if is_next:
            self._left.pop()
        return is_next
