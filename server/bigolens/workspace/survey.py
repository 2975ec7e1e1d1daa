"""A quick look at a file's text that says whether it is worth lowering. It may say yes wrongly, never no."""

import os
import re
from typing import NamedTuple

_WORD = re.compile(r"(?<![\w$])((?:[\w$]+(?:\.|::))*)([\w$]+)")
_PYTHON_CLASS = re.compile(r"class[ \t]+(\w+)(?:\[[^\]]{0,200}\])?\s*(\([^:]{0,500})?")
_BRACED_CLASS = re.compile(r"(?:class|interface|struct|enum|record)\b\s*(?!extends\b)([\w$]*)([^;{}]{0,500})\{")
_ANONYMOUS_CLASS = re.compile(r"new ([\w.]+)(?:<[^;(){}]{0,200}>)?\([^;{}]{0,200}\)\s*\{")
_RENAMED = re.compile(r"(?<![\w$])([\w$]++)(?: as |: )([\w$]+)")
_DEFAULT_IMPORT = re.compile(
    r"""(?:import|const|let|var) ([\w$]+)(?:, \{[^}]*\})?(?: from |\s*=\s*require\()['"]([^'"]+)"""
)
_KEYWORDS = {"extends", "implements", "public", "final", "object"}
_IMPORTS_LENGTH = 10_000
_CALLED = re.compile(r"\b(\w++)\s*\(")
_PYTHON_METHOD = re.compile(r"\n[ \t]++(?:(?:async )?def[ \t]+(\w+)|(\w++)[ \t]*+=[ \t]*+lambda)")
_BRACED_FUNCTION = re.compile(
    r"(?<![\w$])(?:(\w+)(?:<[^;{}()]{0,80}>)?::)?(operator\W{1,3}?|[\w$~]+)\s*+"
    r"(?:=\s*(?:async\b|function\b|[(<]|[\w$]+\s*=>)|(?:<[^;(){}]{0,200}>)?\((?=[^;{]{0,800}+\{))"
)


class Heir(NamedTuple):
    name: str
    bases: frozenset[str]


def stem_of(path: str) -> str:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if name == "index" else name


def heirs_in(text: str, language: str) -> tuple[Heir, ...]:
    """The derived classes, with the names that their bases may have where they are defined."""
    declared = (_PYTHON_CLASS if language == "python" else _BRACED_CLASS).findall(text)
    own = {name for name, _ in declared}
    if language == "java":
        declared += [("", base) for base in _ANONYMOUS_CLASS.findall(text)]
    words = [(name, _WORD.findall(heading)) for name, heading in declared]
    foreign = {word for _, found in words for qualifier, word in found if qualifier or word not in own} - _KEYWORDS
    if not foreign:
        return ()
    renamed = _RENAMED.findall(text, 0, _IMPORTS_LENGTH) if language in ("python", "javascript") else []
    if language == "javascript":
        renamed += [(stem_of(source), alias) for alias, source in _DEFAULT_IMPORT.findall(text)]
    originals = {alias: original for original, alias in renamed if alias in foreign}
    heirs = []
    for name, found in words:
        # A base in this file stands for whatever the file's classes derive from.
        bases = {base for _, word in found for base in ({word} & foreign or (foreign if word in own else ()))}
        if bases:
            heirs.append(Heir(name, frozenset(bases | {originals[base] for base in bases & originals.keys()})))
    return tuple(heirs)


def functions_in(text: str, language: str) -> str:
    """The names that may be given a body, between spaces. C++ adds `Class::name`, and `name(` for prototypes."""
    found = (_PYTHON_METHOD if language == "python" else _BRACED_FUNCTION).findall(text)
    names = {name for pair in found for name in (*pair, "::".join(pair) if all(pair) else "")}
    if language == "cpp" and _BRACED_CLASS.search(text):
        names.update(f"{name}(" for name in _CALLED.findall(text))
    return f" {' '.join(sorted(names))} "
