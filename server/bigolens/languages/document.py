"""One file's way from text to the IR."""

import sys
from importlib import import_module

from bigolens import ir
from bigolens.languages.grammars import with_line_feeds
from bigolens.languages.limits import MAX_DEPTH, Refusal, check_size
from bigolens.languages.lowering import Lowering
from bigolens.languages.macros import expand
from bigolens.languages.offsets import move_all
from bigolens.languages.patching import Patcher

_LOWERINGS = {"python": "Python", "java": "Java", "javascript": "JavaScript", "typescript": "JavaScript", "cpp": "Cpp"}
_LOWERINGS |= {"c": "C"}
_FRAMES_PER_LEVEL = 12


def lower(text: str, language: str, path: str = "") -> ir.Module:
    return Document(text, language, path).module


class Document:
    """A module that can follow edits."""

    def __init__(self, text: str, language: str, path: str = "") -> None:
        self._grammar = _grammar_of("cpp" if language == "c" else language, path)
        language = "typescript" if language == "tsx" else language
        if language not in _LOWERINGS:
            raise Refusal(f"{language!r} is not one of the languages: {', '.join(_LOWERINGS)}")
        self._kind = _lowering_of(language)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_LEVEL * MAX_DEPTH))
        language, dialect = ("cpp", "c") if language == "c" else (language, "")
        self.module = ir.Module(path, language, _encoded(text), dialect=dialect, find_mistakes=_mistakes)
        source = with_line_feeds(self.module.source)
        expansion = expand(source) if language == "cpp" else None
        parsed = self._kind.parse(self._grammar, expansion.source if expansion else source)
        lowering = self._kind(self.module, parsed)
        lowering.lower_module()
        if expansion:
            move_all(self.module, expansion.start, expansion.end)
        self._patcher = None if expansion else Patcher(lowering)

    def edit(self, text: str) -> ir.Function | None:
        """Gives the one function that was lowered again in place, or None, with nothing changed, if more must be."""
        try:
            written = _encoded(text)
            source = with_line_feeds(written)
            if self._patcher is None or (self.module.language == "cpp" and expand(source)):
                return None
            return self._patcher.patch(written, lambda old: self._kind.parse(self._grammar, source, old))
        except Refusal:
            return None


def _grammar_of(language: str, path: str) -> str:
    return "tsx" if language == "typescript" and path.lower().endswith(".tsx") else language


def _lowering_of(language: str) -> type[Lowering]:
    name = _LOWERINGS[language]
    kind: type[Lowering] = getattr(import_module(f"bigolens.languages.{name.lower()}"), name)
    return kind


def _mistakes(module: ir.Module) -> list[ir.Mistake]:
    kind, source = _lowering_of(module.dialect or module.language), with_line_feeds(module.source)
    expansion = expand(source) if module.language == "cpp" else None
    found = kind.mistakes(
        kind.read(_grammar_of(module.language, module.path), expansion.source if expansion else source)
    )
    if expansion:
        return [ir.Mistake(expansion.start(start), expansion.end(end), message) for start, end, message in found]
    return found


def _encoded(text: str) -> bytes:
    check_size(len(text))
    source = text.encode(errors="replace")  # An editor may hold a lone surrogate.
    check_size(len(source))
    return source
