"""A text's functions and classes, and the digests by which a label knows one of them again."""

import re
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from bigolens import ir, labels, languages
from bigolens.languages.document import parse
from bigolens.languages.shapes import shape
from bigolens.positions import Positions
from bigolens.report import Span


class Definition(NamedTuple):
    name: str
    """Qualified."""
    span: Span
    is_class: bool = False


def last_part(name: str) -> str:
    return name.rpartition(".")[2]


class Outline:
    def __init__(self, text: str, language: str, path: str, definitions: list[Definition]) -> None:
        """`path` is as a label gives it: from the top of the workspace folder."""
        self.language, self.path, self.definitions = language, path, definitions
        self._source = text.encode(errors="replace")
        self.shape, self.lines = cache(self._shape), cache(self._lines)
        self.by_last_part: dict[str, list[Definition]] = {}
        for definition in definitions:
            self.by_last_part.setdefault(last_part(definition.name), []).append(definition)

    @classmethod
    def of(cls, text: str, language: str, path: str = "") -> "Outline":
        module = languages.lower(text, language, path)
        span = Positions(module.source).span
        found = [Definition(each.qualified_name, span(each.start, each.end)) for each in module.functions]
        found += [Definition(each.qualified_name, span(each.start, each.end), True) for each in module.classes]
        return cls(text, language, path, found)

    def namesakes(self, name: str, is_class: bool) -> list[Definition]:
        similar = self.by_last_part.get(last_part(name), ())
        return [each for each in similar if (each.name, each.is_class) == (name, is_class)]

    def overload(self, definition: Definition) -> str:
        namesakes = self.namesakes(definition.name, definition.is_class)
        return f"{namesakes.index(definition) + 1} of {len(namesakes)}" if len(namesakes) > 1 else ""

    def fingerprint(self, definition: Definition) -> str:
        return labels.fingerprint("".join(self.lines(definition)), self.language)

    def helpers(self, definition: Definition) -> str:
        """Tells twins apart by what they mention: functions of the same class, or of none. Empty if there is none."""
        names = set(re.findall(r"\w+", self._tokens(definition))) & self.by_last_part.keys()
        owner = definition.name.removesuffix(last_part(definition.name))
        near = (each for name in names for each in self.by_last_part[name] if each.name in (name, owner + name))
        found = sorted(map(self.shape, near))
        return labels.digest(" ".join(found)) if found else ""

    def _shape(self, definition: Definition) -> str:
        return labels.digest(self._tokens(definition))

    def _tokens(self, definition: Definition) -> str:
        start, end = self._positions.offset(*definition.span[:2]), self._positions.offset(*definition.span[2:])
        with suppress(RecursionError):
            return shape(self._tree, start, end, last_part(definition.name))
        return self.fingerprint(definition)

    def _lines(self, definition: Definition) -> list[str]:
        start, end = (self._positions.offset(line, 0) for line in (definition.span.line, definition.span.end_line + 1))
        return [line.decode() for line in self._source[start:end].splitlines(keepends=True)]

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self._source)

    @cached_property
    def _tree(self) -> object:
        return parse(ir.Module(self.path, self.language, self._source), self._source).root
