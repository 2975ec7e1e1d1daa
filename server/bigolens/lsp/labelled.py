"""The labels of the open documents."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from bigolens import labels
from bigolens.labels import placement
from bigolens.labels.outline import Definition, Outline
from bigolens.labels.placement import Placed
from bigolens.lsp.engine import folder_of
from bigolens.lsp.entries import Entry, View
from bigolens.lsp.source import Source


@dataclass(frozen=True, slots=True)
class Labelled:
    """One version of a document, with its labels."""

    outline: Outline
    placed: dict[Definition, Placed]

    def of(self, entry: Entry) -> Placed | None:
        """A hover's entry may be from a newer version, in which the function has shifted."""
        if entry.is_half_typed or not self.placed:
            return None
        span, namesakes = entry.shown.span, self.outline.namesakes(entry.shown.qualified_name, False)
        nearest = min(namesakes, key=lambda each: (each.span != span, abs(each.span.line - span.line)), default=None)
        return self.placed.get(nearest) if nearest else None


class LabelStore:
    def __init__(self, on_problem: Callable[[str], None]) -> None:
        self.folders: list[Path] = []
        self._on_problem = on_problem
        self._rows: dict[Path, list[labels.Label]] = {}
        self._sources: dict[str, Source] = {}
        self._outlines: WeakKeyDictionary[Source, Outline] = WeakKeyDictionary()
        self._labelled: dict[Source, Labelled] = {}

    def labels_changed(self) -> None:
        self._rows, self._labelled = {}, {}

    def code_changed(self, sources: dict[str, Source]) -> None:
        """A change in any file can send a label to another."""
        self._sources, self._labelled = sources, {}

    def folder(self, root: Path) -> placement.Folder:
        return placement.Folder(root, {path: (each.text, each.language) for path, each in self._sources.items()})

    def rows(self, path: str) -> list[labels.Label]:
        """Those of the workspace folder that holds a file."""
        if (root := folder_of(path, self.folders)) is None:
            return []
        if root not in self._rows:
            self._rows[root] = placement.labels_of(root, self._on_problem)
        return self._rows[root]

    def of(self, view: View) -> Labelled:
        source = view.source
        if source not in self._labelled:
            root = folder_of(source.path, self.folders)
            if source not in self._outlines:
                path = Path(source.path).relative_to(root).as_posix() if root else ""
                found = [Definition(each.qualified_name, each.span) for each in view.report.functions]
                found += [Definition(each.name, each.span, True) for each in view.report.classes]
                self._outlines[source] = Outline(source.text, source.language, path, found)
            outline, rows = self._outlines[source], self.rows(source.path)
            self._labelled[source] = Labelled(outline, self.folder(root).place(rows, outline) if root and rows else {})
        return self._labelled[source]
