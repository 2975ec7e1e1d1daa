"""One file's way from text to the IR."""

import os
import sys

from bigolens import ir
from bigolens.edits import Edit
from bigolens.languages.grafting import Graft, has_same_outline
from bigolens.languages.grammars import Parsed, with_line_feeds
from bigolens.languages.limits import MAX_DEPTH, Refusal, check_size
from bigolens.languages.lowering import Lowering
from bigolens.languages.offsets import Expansion, move, spanned_in_module
from bigolens.languages.patching import Patcher
from bigolens.languages.reading import Reading
from bigolens.languages.registry import BY_SUFFIX, LANGUAGES
from bigolens.languages.reuse import Imprint, Reuse
from bigolens.languages.shifting import Places

_FRAMES_PER_LEVEL = 12


class Document:
    """A module that can follow edits."""

    def __init__(self, text: str, language: str, path: str = "") -> None:
        self._language, self._path = language, path
        self._places: Places
        self._imprints: dict[ir.Function, Imprint] = {}
        self._lower(_read(text, language, path))
        self.text = text

    def edit(self, text: str) -> Edit | None:
        """None where `module` is now another object. A `Refusal` leaves all as it was."""
        reading = _read(text, self._language, self._path, self._patcher.reading.parsed)
        if edit := self._patcher.patch(reading):
            self._imprints = {function: it for function, it in self._imprints.items() if function not in edit.changed}
        else:
            edit = self._lower(reading, self.module)
        self.text = text
        return edit

    def _lower(self, reading: Reading, old: ir.Module | None = None) -> Edit | None:
        reuse = Reuse(reading, self._imprints, self._places if old else None)
        lowering = _lowering(reading, self._language, self._path)
        module, watch = lowering.module, reuse.attach(lowering)
        _run(lowering, reading, reuse)
        is_alike = old is not None and has_same_outline(old, module)
        if reuse.twins and not (is_alike and reuse.has_held):
            self._imprints = {}
            return self._lower(reading, old)
        origins, ties, edit = lowering.origins, lowering.ties() | watch.end(), None
        self._imprints, lowering.fill_outermost = reuse.imprints(module), None
        if old and is_alike:
            reuse.move_shared()
            module.functions.sort(key=lambda function: function.start)
            graft = Graft(old, module, reuse)
            module, origins, edit = old, {graft.kept(each): origin for each, origin in origins.items()}, graft.edit
            self._imprints = {graft.kept(each): graft.kept_imprint(it) for each, it in self._imprints.items()}
        unchanged = {
            each: self._places.inside[each] for each in reuse.twins.values() if edit and each not in edit.changed
        }
        self.module, self._places = module, Places(module, origins, unchanged)
        self._patcher = Patcher(module, reading, lowering, origins, ties, self._places)
        return edit


def lower(text: str, language: str, path: str) -> ir.Module:
    reading = _read(text, language, path)
    lowering = _lowering(reading, language, path)
    _run(lowering, reading)
    return lowering.module


def _read(text: str, language: str, path: str, like: Parsed | None = None) -> Reading:
    if language not in LANGUAGES:
        raise Refusal(f"{language!r} is not one of the languages: {', '.join(LANGUAGES)}")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_LEVEL * MAX_DEPTH))
    kind, written = _lowering_of(language), _encoded(text)
    source = with_line_feeds(written)
    expansion = kind.expand(source) or Expansion(source)
    return Reading(written, kind.parse(_grammar_of(language, path), expansion.source, like), expansion)


def _lowering(reading: Reading, language: str, path: str) -> Lowering:
    name, read_as = LANGUAGES[language].name, LANGUAGES[language].read_as
    module = ir.Module(path, read_as or name, reading.written, read_as and name, find_mistakes=_mistakes)
    return _lowering_of(language)(module, reading.parsed)


def _run(lowering: Lowering, reading: Reading, reuse: Reuse | None = None) -> None:
    module, expansion = lowering.module, reading.expansion
    lowering.lower_module()
    if expansion.has_uses:
        move(spanned_in_module(module, but=reuse.shared if reuse else ()), expansion)
        module.comments = [ir.Comment(expansion.start(first), expansion.end(last)) for first, last in module.comments]
        module.macro_uses = expansion.uses(reading.written)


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
