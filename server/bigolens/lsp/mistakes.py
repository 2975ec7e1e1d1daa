"""Marks the edited functions whose syntax error the grammar lets pass, as Python's does a `for` without a body."""

from bigolens import ir
from bigolens.languages.differences import differing
from bigolens.languages.document import has_overlooked_mistake


class OverlookedMistakes:
    """Follows one document. Checking all of it would take too long for a keystroke."""

    def __init__(self, was_edited: bool) -> None:
        """Where it `was_edited` before this saw it, any function may be the edited one."""
        self._source: bytes | None = b"" if was_edited else None
        self._marked: list[ir.Function] = []

    def before_edit(self) -> None:
        """An edit keeps most functions as they are, marks included."""
        for function in self._marked:
            function.has_syntax_error = False

    def after_edit(self, module: ir.Module) -> None:
        before, self._source = self._source, module.source
        if before is None:
            return
        names = {function.qualified_name for function in self._marked}
        outermost = [function for function in module.functions if function.outer is None]
        suspects = {each for each in outermost if each.qualified_name in names}
        suspects.update(_edited(outermost, before, module.source))
        broken = [each for each in suspects if not each.has_syntax_error and has_overlooked_mistake(each)]
        inside = [each for each in module.functions if any(outer.encloses(each) for outer in broken)]
        self._marked = [each for each in (*inside, module.top_level) if broken and not each.has_syntax_error]
        for function in self._marked:
            function.has_syntax_error = True


def _edited(functions: list[ir.Function], before: bytes, after: bytes) -> list[ir.Function]:
    """Those that start within the edit, and the last one before it, whose end may be what was deleted."""
    start, _, end = differing(before, after)
    earlier = [function for function in functions if function.start < start]
    return earlier[-1:] + [function for function in functions if start <= function.start < end]
