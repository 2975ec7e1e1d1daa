"""Parsing C++ around what its grammar takes for errors."""

import re

from bigolens.languages.grammars import Parsed, blanked, reparse
from bigolens.languages.recovery import better

# The grammar takes `= {}` in a parameter list, and `new int*[n]`, for errors.
_EMPTY_BRACES_DEFAULT = re.compile(rb"=(\s*)\{\}(?=\s*[,)])")
_ARRAY_OF_POINTERS = re.compile(rb"new [\w:<> ]{1,80}+(?P<blank>\*+)(?= ?\[)")
# Macros from other files: `class EXPORT Name`, `EXPORT Status f()`, `int size_ GUARDED_BY(mutex_);`.
_EXPORTED_CLASS = re.compile(
    rb"(?:class|struct) (?P<blank>[A-Z][A-Z0-9_]{2,})(?= +(?!final\b)\w+(?: final)?\s*(?:\{\s*\n|:\s))"
)
_ANNOTATION = re.compile(
    rb"(?:^\s*(?=\w+ +[\w:<>]+[ *&]+[\w:]+\()|(?<=[\w)\]])(?<!return)(?<!else) |^\s+(?=\w+\(\w+_\)))"
    rb"(?P<blank>[A-Z]+_[A-Z0-9_]+(?:\([^()]*\))?(?=\s*[;{]| +[A-Za-z]))"
)
_MODULES = re.compile(rb"""^[ \t]*(?:export +)?(?:module|import)\b *(?:[\w.:]*|<.*>|".*") *;|^[ \t]*export\b""", re.M)


def parse_cpp(grammar: str, source: bytes, like: Parsed | None) -> Parsed:
    text = blanked(_EXPORTED_CLASS, _EMPTY_BRACES_DEFAULT.sub(rb"=\g<1>0 ", source))
    text = blanked(_ARRAY_OF_POINTERS, text)
    if b"import" in text or b"export" in text or b"module" in text:
        text = blanked(_MODULES, text)
    parsed = reparse(grammar, text, source, like)
    if not parsed.errors:
        return parsed
    lines = text.split(b"\n")
    for row in {text.count(b"\n", 0, edge) + step for span in parsed.errors[:500] for edge in span for step in (0, 1)}:
        lines[row : row + 1] = [blanked(_ANNOTATION, line) for line in lines[row : row + 1]]
    return parsed if (retried := b"\n".join(lines)) == text else better(parsed, grammar, retried)
