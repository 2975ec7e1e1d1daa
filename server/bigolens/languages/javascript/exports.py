"""The names that an ES module exports. Its definitions also hold what it keeps to itself."""

import re
from functools import lru_cache

from bigolens import ir

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
_EXPORT = re.compile(
    rb"//[^\n]*|(?m:^)[ \t]*/\*(?s:.*?)\*/|(?<![\w$.])export\b\s*(?:"
    rb"(?:type\s*)?\{(?P<list>[^{}]*)\}(?:\s*from\s*['\"](?P<source>[^'\"\n]+))?"
    rb"|(?P<default>default)\b"
    rb"|(?:(?:declare|abstract|async|const|let|var|function|class|interface|enum|type|namespace|as)\b[\s*]*|\*\s*)+"
    rb"(?P<name>[\w$\x80-\xff]+))"
)
Exports = dict[str, str | ir.Import]
"""For each exported name, the module's own name for it, or where it comes from."""


@lru_cache(maxsize=128)
def exports_in(source: bytes) -> Exports:
    exports: Exports = {}
    for match in _EXPORT.finditer(source) if b"export" in source else ():
        if match.lastgroup is None:  # A comment.
            continue
        part = {key: value.decode(errors="replace") for key, value in match.groupdict(b"").items()}
        if name := part["name"] or part["default"]:
            exports[name] = name
        for words in filter(None, map(str.split, _COMMENT.sub("", part["list"]).split(","))):
            original = words[-3] if len(words) > 2 else words[-1]
            exports[words[-1]] = ir.Import(part["source"], original) if part["source"] else original
    return exports
