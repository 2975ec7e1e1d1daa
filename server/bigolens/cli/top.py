"""`analyze --top`: the editor's ranking of what to speed up."""

import os
from argparse import Namespace
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from bigolens import labels, wording
from bigolens.cli.targets import Target
from bigolens.cli.terminal import complain, printable
from bigolens.hotspots import ranking
from bigolens.hotspots.candidates import Candidates, Row, candidates_of
from bigolens.report import FileReport, Span
from bigolens.sources import is_peripheral

_MOST_CALLERS_NAMED = 3


def ranked_targets(targets: list[Target], options: Namespace) -> list[Target]:
    """Tests can take longer to analyse than all the rest. Whoever names only tests wants to see them."""
    own = [each for each in targets if not is_peripheral(each.path, each.project.root)]
    return own if own and not options.include_tests else targets


class Top:
    """`hidden` is the number of files that `ranked_targets` left out."""

    def __init__(self, targets: list[Target], reports: list[FileReport], most: int, hidden: int) -> None:
        self._reports = {target.path: report for target, report in zip(targets, reports, strict=True)}
        files = list(self._candidates(targets))
        rows = ranking.rank(files)
        self._summary = ranking.summary(files, rows)
        self._rows = rows[:most]
        self._more, self._hidden = len(rows) - len(self._rows), hidden

    def as_text(self) -> Iterator[str]:
        return map(printable, self._lines())

    def as_json(self) -> Iterator[str]:
        errors = [{"path": report.path, "error": report.error} for report in self._reports.values() if report.error]
        counts = {"more": self._more, "hidden": self._hidden}
        hotspots = [self._object(row) for row in self._rows]
        yield msgspec.json.encode({"summary": self._summary, "hotspots": hotspots, **counts, "errors": errors}).decode()

    def _candidates(self, targets: list[Target]) -> Iterator[Candidates]:
        labels_in = cache(_labels_in)
        for target in targets:
            home = _labels_home(target)
            labelled = labels_in(home).get(target.path, {}) if home else {}
            yield candidates_of(target.path, self._reports[target.path], False, labelled)

    def _lines(self) -> Iterator[str]:
        yield self._summary
        yield from (f"{report.path}: error: {report.error}" for report in self._reports.values() if report.error)
        for section, numbered in groupby(enumerate(self._rows, 1), lambda pair: pair[1].section):
            yield from ("", ranking.TITLES[section])
            for number, row in numbered:
                time = "" if row.rule else row.time  # A finding states its own cost.
                yield f"{number:>4}  " + "  ".join(filter(None, (row.name, time, self._place(row))))
                yield from (f"        {detail}" for detail in _details(row))
        left_out = [f"{self._more:,} more with a larger --top."] if self._more else []
        if self._hidden:
            left_out.append(f"--include-tests adds {wording.counted(self._hidden, 'file')} of tests and examples.")
        if left_out:
            yield from ("", " ".join(left_out))

    def _place(self, row: Row) -> str:
        report = self._reports[row.path]
        cell, line = report.in_cell(row.span.line)
        return f"{report.path}:cell {cell}:{line}" if cell else f"{report.path}:{line}"

    def _object(self, row: Row) -> dict[str, Any]:
        report = self._reports[row.path]
        cell, line = report.in_cell(row.span.line)
        place = {"path": report.path, "line": line, "column": row.span.column + 1} | ({"cell": cell} if cell else {})
        about = {"time": row.time, "variables": row.variables, "rule": row.rule, "reasons": row.reasons}
        return {"section": row.section, "name": row.name, **place, **about, "callers": row.callers}


def _details(row: Row) -> Iterator[str]:
    if row.rule:
        yield f"{row.reasons[0]} [{row.rule}]"
    else:
        yield from filter(None, (", ".join(row.variables), *row.reasons))
    if row.callers:
        names = ", ".join(row.callers[:_MOST_CALLERS_NAMED]) + ", …" * (len(row.callers) > _MOST_CALLERS_NAMED)
        yield f"also the cost of {wording.counted(len(row.callers), 'caller')}: {names}"


def _labels_home(target: Target) -> Path | None:
    """The editor keeps labels in the folder that it has open, which may lie anywhere above the file."""
    return next((folder for folder in Path(target.path).parents if os.path.isfile(folder / labels.FILE_NAME)), None)


def _labels_in(home: Path) -> dict[str, dict[Span, str]]:
    from bigolens.hotspots import corrections  # Placing labels takes the parsers, which a cached run does without.
    from bigolens.labels import placement

    placed = corrections.placed_in(home, placement.labels_of(home, complain))
    return {path: corrections.classes(own) for path, own in placed.items()}
