"""Everything in a module that holds source offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, KeysView
from dataclasses import dataclass, field

from bigolens import ir

Spanned = ir.Node | ir.Param | ir.Function | ir.Class


@dataclass
class Expansion:
    """A source with its macros expanded."""

    source: bytes = b""
    expanded: list[int] = field(default_factory=lambda: [0])
    """Where the pieces start: written text and replacements in turn."""
    written: list[int] = field(default_factory=lambda: [0])

    @property
    def has_uses(self) -> bool:
        return len(self.written) > 1

    def expanded_at(self, written_offset: int) -> int:
        piece = bisect_right(self.written, written_offset) - 1
        return self.expanded[piece] + (0 if piece % 2 else written_offset - self.written[piece])

    def start(self, offset: int) -> int:
        """The written offset. Whatever came from a macro spans the macro's use."""
        return self._restored(offset, bisect_right(self.expanded, offset) - 1, 0)

    def end(self, offset: int) -> int:
        return self._restored(offset, max(bisect_left(self.expanded, offset) - 1, 0), 1)

    def uses(self, written_source: bytes) -> dict[tuple[int, int], str]:
        """The macro's name for each span that was replaced."""
        spans = zip(self.written[1::2], self.written[2::2], strict=True)
        return {(start, end): written_source[start:end].partition(b"(")[0].strip().decode() for start, end in spans}

    def _restored(self, offset: int, piece: int, side: int) -> int:
        return self.written[piece + side] if piece % 2 else self.written[piece] + offset - self.expanded[piece]


def spanned_in(roots: Iterable[ir.Node | ir.Function], but: Container[Spanned] = ()) -> KeysView[Spanned]:
    """The nodes, functions and parameters at and under `roots`, each once. In this order they lie close in memory."""
    found: dict[Spanned, None] = {}
    pending = list(roots)
    while pending:
        item = pending.pop()
        if item in found or item in but:
            continue
        found[item] = None
        if isinstance(item, ir.Function):
            found.update((param, None) for param in item.params if param not in but)
            pending += [*item.body, *item.decorators, *(param.default for param in item.params if param.default)]
        else:
            pending += (item.function,) if isinstance(item, ir.Lambda) else item.children()
    return found.keys()


def variables_of(module: ir.Module) -> list[ir.Variable]:
    fields = [variable for owner in module.classes for variable in owner.fields.values()]
    return fields + [found for found in module.definitions.values() if isinstance(found, ir.Variable)]


def functions_of(module: ir.Module) -> list[ir.Function]:
    """Those that its tables hold, each once."""
    found = [*module.functions, *module.initialisers]
    found += [method for owner in module.classes for overloads in owner.methods.values() for method in overloads]
    found += [function for each in module.definitions.values() if isinstance(each, list) for function in each]
    return list(dict.fromkeys(found))


def spanned_in_module(module: ir.Module, but: Container[Spanned] = ()) -> list[Spanned]:
    """All but `top_level` itself and the comments."""
    values = (value for variable in variables_of(module) for value, _ in variable.assignments)
    return [*spanned_in([*module.top_level.body, *functions_of(module), *values], but), *module.classes]


def move(items: Iterable[Spanned], expansion: Expansion) -> None:
    """From the expanded offsets to the written ones."""
    start, end = expansion.start, expansion.end
    for item in items if expansion.has_uses else ():
        item.start = start(item.start)
        item.end = max(item.start, end(item.end))
        if isinstance(item, ir.Function):
            item.name_start = start(item.name_start)
            item.name_end = max(item.name_start, end(item.name_end))
