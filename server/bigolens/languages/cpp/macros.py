"""Expansion of the `#define` macros that a C++ file defines itself, with a way back to the written offsets."""

import re
from typing import NamedTuple

from bigolens.languages.limits import MAX_BYTES, Refusal
from bigolens.languages.offsets import Expansion

_TEXT = rb"""R"(?P<fence>\w*)\(.*?\)(?P=fence)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,8}'"""
_COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(
    rb"(?P<directive>^[ \t]*\#(?:\\\r?\n|[^\n])*)|%b|%b|\d[\w']*|(?P<word>\w+)" % (_TEXT, _COMMENT), re.S | re.M
)
_BODY_TOKEN = re.compile(
    rb"%b|(?P<comment>%b)|(?P<paste>\s*\#\#\s*)|(?P<quote>\#\s*)?(?P<word>\w+)" % (_TEXT, _COMMENT), re.S
)
_PUNCTUATION = re.compile(rb"%b|%b|[(),]" % (_TEXT, _COMMENT), re.S)
_DEFINE = re.compile(rb"\s*\#\s*(define|undef)\s+(\w+)(?:\(([^)]*)\))?(.*)", re.S)
_DEFINED_NAME = re.compile(rb"define[ \t]+(\w++)(?![ \t]+-?\d[\w.]*+\r?\n)")
_OPENING = re.compile(rb"\s*\(")
NUMBER = re.compile(rb"\s*\(?(?P<number>-?\d[\w.']*)\)?\s*(?://.*|/\*.*)?\Z", re.S)
"""A macro that is a number is lowered as a variable, so that other files see it too."""
_MAX_NESTING = 16
_MAX_ARGUMENTS_BYTES = 20_000


class Macro(NamedTuple):
    params: list[bytes] | None
    body: bytes


def expand(source: bytes) -> Expansion | None:
    """None where no macro is used."""
    if not any(_is_used(name, source) for name in set(_DEFINED_NAME.findall(source))):
        return None
    expansion = Expansion()
    expansion.source = _Expander().expand(source, frozenset(), expansion)
    return expansion if expansion.has_uses else None


def _is_used(name: bytes, source: bytes) -> bool:
    """Whether it occurs outside a directive, as an include guard does not."""
    position = source.find(name)
    while position >= 0:
        if not source[source.rfind(b"\n", 0, position) + 1 : position].lstrip().startswith(b"#"):
            return True
        position = source.find(name, position + 1)
    return False


class _Expander:
    def __init__(self) -> None:
        self._macros: dict[bytes, Macro] = {}
        self._budget = MAX_BYTES
        self._nesting = 0

    def expand(self, text: bytes, active: frozenset[bytes], trace: Expansion | None = None) -> bytes:
        out = bytearray()
        copied = position = 0
        self._nesting += 1
        while token := _TOKEN.search(text, position):
            position, word = token.end(), token["word"]
            if token["directive"] and trace:
                self._define(token[0])
            macro = self._macros.get(word)
            if macro is None or word in active or self._nesting > _MAX_NESTING:
                continue
            arguments: list[bytes] | None = []
            if macro.params is not None:
                arguments, position = _arguments(text, position)
            if arguments is None:
                continue
            replacement = self.expand(self._substitute(macro, arguments, active), active | {word})
            self._budget -= len(replacement) + 10
            if self._budget < 0:
                raise Refusal(f"its macros expand past the limit of {MAX_BYTES // 1_000_000} MB")
            out += text[copied : token.start()]
            if trace:
                trace.expanded += [len(out), len(out) + len(replacement)]
                trace.written += [token.start(), position]
            out += replacement
            copied = position
        self._nesting -= 1
        return bytes(out) + text[copied:]

    def _define(self, directive: bytes) -> None:
        if match := _DEFINE.match(re.sub(rb"\\\r?\n", b" ", directive)):
            action, name, params, body = match.groups()
            self._macros.pop(name, None)
            if action == b"define" and (params is not None or not NUMBER.match(body)):
                names = None if params is None else [param.strip() for param in params.split(b",")]
                self._macros[name] = Macro(names, body.strip())

    def _substitute(self, macro: Macro, arguments: list[bytes], active: frozenset[bytes]) -> bytes:
        params = macro.params or []
        values = dict(zip(params, arguments, strict=False))
        if params and params[-1].endswith(b"..."):
            values[params[-1][:-3].strip() or b"__VA_ARGS__"] = b",".join(arguments[len(params) - 1 :])
        if b"##" not in macro.body:
            values = {name: self.expand(value, active) for name, value in values.items()}

        def replace(token: re.Match[bytes]) -> bytes:
            if token["comment"] or token["paste"]:
                return b""
            return b'""' if token["quote"] else values.get(token["word"], token[0])

        return _BODY_TOKEN.sub(replace, macro.body)


def _arguments(text: bytes, position: int) -> tuple[list[bytes] | None, int]:
    """The arguments that start at `position`, and where they end."""
    if opening := _OPENING.match(text, position):
        arguments, start, depth = [], opening.end(), 1
        for token in _PUNCTUATION.finditer(text, start, start + _MAX_ARGUMENTS_BYTES):
            depth += (token[0] == b"(") - (token[0] == b")")
            if depth == 0 or (depth == 1 and token[0] == b","):
                arguments.append(text[start : token.start()].lstrip())
                start = token.end()
            if depth == 0:
                return arguments, start
    return None, position
