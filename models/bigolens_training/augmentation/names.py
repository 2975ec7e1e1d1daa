"""Identifier randomisation: each of the user's names becomes one to three random letters, one to one."""

import keyword
from itertools import count
from random import Random
from string import ascii_letters

from bigolens import ir
from bigolens.analysis import Analysis
from bigolens.languages.grammars import Syntax
from bigolens_training.augmentation.syntax import Rewriter, descendants

_MEANINGFUL = {"main", "self", "cls", "constructor", "_"}
_RESERVED = {*keyword.kwlist, "do", "int", "new", "var", "let", "of", "asm", "xor", "std", "NaN"}


def randomise_names(analysis: Analysis, random: Random) -> tuple[str, dict[str, str]]:
    """The new text and the renaming."""
    module = analysis.module
    renaming: dict[str, str] = {}

    def rename(source: Rewriter, node: Syntax) -> str | None:
        return renaming.get(source.original(node)) if node.type.endswith("identifier") else None

    source = Rewriter(module.source.decode(), module.language, rename)
    taken = _RESERVED | {source.original(node) for node in descendants(source.root) if not node.children}
    for name in sorted(_own_names(analysis) - _MEANINGFUL - module.imports.keys()):
        if not name.startswith("__"):
            drawn = ("".join(random.choices(ascii_letters, k=random.randint(1, 3))) for _ in count())
            taken.add(renaming.setdefault(name, next(each for each in drawn if each not in taken)))
    return source.result(), renaming


def _own_names(analysis: Analysis) -> set[str]:
    """What the file declares, less the names that it also uses for a library's members and keywords."""
    module = analysis.module
    functions = [module.top_level, *module.functions]
    own = {name for function in functions for name in (function.name, *function.locals)}
    own |= {name for owner in module.classes for name in (owner.name, *owner.fields)} | module.definitions.keys()
    for summary in (analysis.program, *analysis.summaries.values()):
        used = [node.callee if isinstance(node, ir.Call) else node for node in summary.operations]
        own -= {node.name for node in used if isinstance(node, ir.Attr)}
        own -= {keyword for node in summary.operations if isinstance(node, ir.Call) for keyword in node.keywords or ()}
    return own
