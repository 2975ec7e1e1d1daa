"""One file's way from text to the IR."""

import os
import sys

from bigolens import ir
from bigolens.languages.grammars import Parsed, with_line_feeds
from bigolens.languages.limits import MAX_DEPTH, Refusal, check_size
from bigolens.languages.lowering import Lowering
from bigolens.languages.offsets import move_all
from bigolens.languages.patching import Patcher
from bigolens.languages.registry import BY_SUFFIX, LANGUAGES

_FRAMES_PER_LEVEL = 12


class Document:
    """A module that can follow edits."""

    def __init__(self, text: str, language: str, path: str = "") -> None:
        if language not in LANGUAGES:
            raise Refusal(f"{language!r} is not one of the languages: {', '.join(LANGUAGES)}")
        self._grammar, self._kind = _grammar_of(language, path), _lowering_of(language)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_LEVEL * MAX_DEPTH))
        name, read_as = LANGUAGES[language].name, LANGUAGES[language].read_as
        self.module = ir.Module(path, read_as or name, _encoded(text), read_as and name, find_mistakes=_mistakes)
        source = with_line_feeds(self.module.source)
        expansion = self._kind.expand(source)
        parsed = self._kind.parse(self._grammar, expansion.source if expansion else source)
        lowering = self._kind(self.module, parsed)
        lowering.lower_module()
        if expansion:
            move_all(self.module, expansion.start, expansion.end)
            self.module.macro_uses = expansion.uses(source)
        self._patcher = None if expansion else Patcher(lowering)

    def edit(self, text: str) -> ir.Function | None:
        """Gives the one function that was lowered again in place, or None, with nothing changed, if more must be."""
        try:
            written = _encoded(text)
            source = with_line_feeds(written)
            if self._patcher is None or self._kind.expand(source):
                return None
            return self._patcher.patch(written, lambda old: self._kind.parse(self._grammar, source, old))
        except Refusal:
            return None


def parse(module: ir.Module, source: bytes, like: Parsed | None = None) -> Parsed:
    """A module's source, or an edited one, with its macros as they are written."""
    language = module.dialect or module.language
    return _lowering_of(language).parse(_grammar_of(language, module.path), with_line_feeds(source), like)


def has_overlooked_mistake(function: ir.Function) -> bool:
    """Whether an outermost function cannot compile, though the grammar has taken it."""
    source = function.module.source
    line_start = max(source.rfind(b"\n", 0, function.start), source.rfind(b"\r", 0, function.start)) + 1
    return _lowering_of(function.module.language).overlooks_mistake(source[line_start : function.end])


def _grammar_of(language: str, path: str) -> str:
    """A suffix may call for another grammar of the same language, as `.tsx` does."""
    by_suffix = BY_SUFFIX.get(os.path.splitext(path)[1].lower(), language)
    return by_suffix if LANGUAGES[by_suffix].name == language else language


def _lowering_of(language: str) -> type[Lowering]:
    kind: type[Lowering] = LANGUAGES[language].load(LANGUAGES[language].lowering)
    return kind


def _mistakes(module: ir.Module) -> list[ir.Mistake]:
    language, source = module.dialect or module.language, with_line_feeds(module.source)
    kind = _lowering_of(language)
    expansion = kind.expand(source)
    found = kind.mistakes(kind.read(_grammar_of(language, module.path), expansion.source if expansion else source))
    if expansion:
        return [ir.Mistake(expansion.start(start), expansion.end(end), message) for start, end, message in found]
    return found


def _encoded(text: str) -> bytes:
    check_size(len(text))
    source = text.encode(errors="replace")  # An editor may hold a lone surrogate.
    check_size(len(source))
    return source
