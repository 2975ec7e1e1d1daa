"""The user's labels, on the functions of files that need not be open."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from bigolens import labels
from bigolens.labels import placement
from bigolens.labels.placement import Placed, State
from bigolens.report import Span


def placed_in(root: Path, rows: list[labels.Label]) -> dict[str, dict[Span, Placed]]:
    """By the absolute path of a file as it is on the disk, and the span of a function."""
    found: defaultdict[str, dict[Span, Placed]] = defaultdict(dict)
    for placed in placement.Folder(root).survey(rows):
        if placed.definition and not placed.definition.is_class:
            found[os.path.abspath(root / placed.path)][placed.definition.span] = placed
    return dict(found)


def classes(placed: Mapping[Span, Placed]) -> dict[Span, str]:
    """A label that is out of date corrects nothing."""
    return {span: each.label.label for span, each in placed.items() if each.state is State.CURRENT and each.label.label}
