"""A quick look at a file's text that says whether it is worth lowering. It may say yes wrongly, never no."""

import os
import re
from typing import NamedTuple

from bigolens.languages.differences import differing

_WORD = re.compile(r"(?<![\w$])((?:[\w$]+(?:\.|::))*)([\w$]+)")
_RENAMED = re.compile(r"(?<![\w$])([\w$]++)(?: as |: )([\w$]+)")
_LAST_WORD = re.compile(r"([\w$]+)[^\w$]*\Z")
_KEYWORDS = {"extends", "implements", "public", "final", "object"}
_IMPORTS_LENGTH = 10_000
_REACH = 1_200


class Heir(NamedTuple):
    name: str
    bases: frozenset[str]


def stem_of(path: str) -> str:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if name == "index" else name


class Survey:
    """As it stands, for languages with braces."""

    class_heading = re.compile(r"(?:class|interface|struct|enum|record)\b\s*(?!extends\b)([\w$]*)([^;{}]{0,500})\{")
    function_heading = re.compile(
        r"(?<![\w$])(?:(\w+)(?:<[^;{}()]{0,80}>)?::)?(operator\W{1,3}?|[\w$~]+)\s*+"
        r"(?:=\s*(?:async\b|function\b|[(<]|[\w$]+\s*=>)|(?:<[^;(){}]{0,200}>)?\((?=[^;{]{0,800}+\{))"
    )
    renames_imports = False
    method_mark = ""
    """What follows a name in `function_names` where a class may declare such a method."""

    def classes(self, text: str) -> list[tuple[str, str]]:
        """Each class's name, and the rest of its heading."""
        return self.class_heading.findall(text)

    def renamed(self, text: str) -> list[tuple[str, str]]:
        """Each imported name, and its alias."""
        return _RENAMED.findall(text, 0, _IMPORTS_LENGTH) if self.renames_imports else []

    def exported_names(self, path: str) -> set[str]:
        """What other files may call a class of this file, besides its name."""
        return set()

    def function_names(self, text: str) -> set[str]:
        """The names that may be given a body, also as `Class::name`."""
        found = self.function_heading.findall(text)
        return {name for pair in found for name in (*pair, "::".join(pair) if all(pair) else "")}

    def names_in_part(self, part: str, text: str) -> set[str]:
        """Those of `function_names(text)` that stand in this part of it."""
        return self.function_names(part)

    def follow(self, names: set[str], before: bytes, after: bytes) -> set[str] | None:
        """The `function_names` after an edit, from the place alone: no pattern reaches far.

        None if the whole text must be read again, for these or for its heirs.
        """
        start, *ends = differing(before, after)
        start, text = max(start - _REACH, 0), after.decode(errors="replace")
        parts = (each[start : end + _REACH] for each, end in zip((before, after), ends, strict=True))
        old, new = (part.decode(errors="replace") for part in parts)
        if (self.classes(old), self.renamed(old)) != (self.classes(new), self.renamed(new)):
            return None
        were, are = self.names_in_part(old, text), self.names_in_part(new, text)
        words = {word for name in were - are for word in _LAST_WORD.findall(name) or [""]}
        is_elsewhere = any(re.search(rf"{re.escape(word)}(?![\w$])", text) for word in words)
        return None if is_elsewhere else (names - (were - are)) | (are - were)

    def heirs_in(self, text: str) -> tuple[Heir, ...]:
        """The derived classes, with the names that their bases may have where they are defined."""
        words = [(name, _WORD.findall(heading)) for name, heading in self.classes(text)]
        own = {name for name, _ in words}
        foreign = {word for _, found in words for qualifier, word in found if qualifier or word not in own} - _KEYWORDS
        if not foreign:
            return ()
        originals = {alias: original for original, alias in self.renamed(text) if alias in foreign}
        heirs = []
        for name, found in words:
            # A base in this file stands for whatever the file's classes derive from.
            bases = {base for _, word in found for base in ({word} & foreign or (foreign if word in own else ()))}
            if bases:
                heirs.append(Heir(name, frozenset(bases | {originals[base] for base in bases & originals.keys()})))
        return tuple(heirs)
