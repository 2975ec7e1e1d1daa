"""One file's way from text to the IR."""

import sys
from importlib import import_module

from bigolens import ir
from bigolens.languages.grammars import parse, with_line_feeds
from bigolens.languages.limits import MAX_DEPTH, Refusal, check_size
from bigolens.languages.lowering import Lowering

_LOWERINGS = {"python": "Python", "java": "Java", "javascript": "JavaScript", "typescript": "JavaScript", "cpp": "Cpp"}
_FRAMES_PER_LEVEL = 12


class Document:
    def __init__(self, text: str, language: str, path: str = "") -> None:
        grammar = "tsx" if language == "typescript" and path.lower().endswith(".tsx") else language
        language = "typescript" if language == "tsx" else language
        if language not in _LOWERINGS:
            raise Refusal(f"{language!r} is not one of the languages: {', '.join(_LOWERINGS)}")
        check_size(len(text))
        source = text.encode(errors="replace")
        check_size(len(source))
        name = _LOWERINGS[language]
        lowering: type[Lowering] = getattr(import_module(f"bigolens.languages.{name.lower()}"), name)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_LEVEL * MAX_DEPTH))
        self.module = ir.Module(path, language, source)
        prepared = lowering.prepare(with_line_feeds(source))
        expansion = None
        if language == "cpp":
            from bigolens.languages.macros import expand

            if expansion := expand(prepared):
                prepared = expansion.source
        lowering(self.module, grammar, prepared).lower_module(parse(grammar, prepared).root_node)
        if expansion:
            expansion.restore_offsets(self.module)


def lower(text: str, language: str, path: str = "") -> ir.Module:
    return Document(text, language, path).module
