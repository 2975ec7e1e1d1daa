"""A quick look at a file's text that says whether it is worth lowering. It may say yes wrongly, never no."""

import os
import re
from typing import NamedTuple

_WORD = re.compile(r"(?<![\w$])((?:[\w$]+(?:\.|::))*)([\w$]+)")
_PYTHON_CLASS = re.compile(r"class[ \t]+(\w+)(?:\[[^\]]{0,200}\])?\s*(\([^:]{0,500})?")
_BRACED_CLASS = re.compile(r"(?:class|interface|struct|enum|record)\b\s*(?!extends\b)([\w$]*)([^;{}]{0,500})\{")
_ANONYMOUS_CLASS = re.compile(r"new ([\w.]+)(?:<[^;(){}]{0,200}>)?\([^;{}]{0,200}\)\s*\{")
_RENAMED = re.compile(r"""([\w$]+)(?: as |: )@|@(?: from |\s*=\s*require\()['"][^'"]*?([\w$-]+)(?:\.\w+)?['"]""")
_PYTHON_METHOD = re.compile(r"def[ \t]+(\w+)|(\w+)[ \t]*=[ \t]*lambda")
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
    """The classes that may have a base in another file, with the names that the base may have there."""
    declared = (_PYTHON_CLASS if language == "python" else _BRACED_CLASS).findall(text)
    own = {name for name, _ in declared}
    if language == "java":
        declared += [("", base) for base in _ANONYMOUS_CLASS.findall(text)]
    heirs = []
    for name, heading in declared:
        bases = {word for qualifier, word in _WORD.findall(heading) if qualifier or word not in own}
        bases -= {"extends", "implements", "public", "object"}
        for base in list(bases) if language in ("python", "javascript") else ():
            bases.update(_original_names(text, base))
        if bases:
            heirs.append(Heir(name, frozenset(bases)))
    if heirs:  # Whoever derives from a class of this file that derives from another one.
        heirs += [
            Heir(name, frozenset().union(*(heir.bases for heir in heirs))) for name in _local_heirs(declared, own)
        ]
    return tuple(heirs)


def _local_heirs(declared: list[tuple[str, str]], own: set[str]) -> list[str]:
    return [name for name, heading in declared if any(word in own for _, word in _WORD.findall(heading))]


def _original_names(text: str, alias: str) -> list[str]:
    """What an import calls `alias`: an exported name, or the stem of the file whose default it is."""
    names = []
    position = text.find(alias)
    for _ in range(3):  # An import is among the first mentions.
        if position < 0:
            break
        nearby = text[max(position - 80, 0) : position + 200].replace(alias, "@")
        names += [renamed or stem for renamed, stem in _RENAMED.findall(nearby)]
        position = text.find(alias, position + 1)
    return names


def functions_in(text: str, language: str) -> str:
    """The names that may be given a body, between spaces; C++'s `Class::name` both with and without its class."""
    found = (_PYTHON_METHOD if language == "python" else _BRACED_FUNCTION).findall(text)
    names = {name for pair in found for name in (*pair, "::".join(pair))}
    return f" {' '.join(sorted(names))} "
