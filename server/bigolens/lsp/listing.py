"""The results of analysing the workspace, as the client gets them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec
from lsprotocol import types

from bigolens import wording
from bigolens.hotspots.candidates import Candidates, Row, falling
from bigolens.labels.placement import Placed
from bigolens.lsp import entries
from bigolens.lsp.entries import Entry, View
from bigolens.lsp.labelled import Labelled
from bigolens.lsp.source import uri_of
from bigolens.report import FileReport, Span

_MOST_NAMED = 5


@dataclass(frozen=True, slots=True)
class SurveyedFile:
    path: str
    report: FileReport
    entries: list[Entry]
    placed: Mapping[Span, Placed]
    """The labels, by the span of their function."""
    range_of: Callable[[Span], types.Range]

    @classmethod
    def saved(cls, path: str, report: FileReport, placed: Mapping[Span, Placed]) -> Self:
        return cls(path, report, [Entry(function, function) for function in report.functions], placed, _range)

    @classmethod
    def open(cls, view: View, labelled: Labelled) -> Self:
        found = list(view.entries.values())
        report = replace(view.report, functions=[entry.shown for entry in found])
        placed = {entry.shown.span: label for entry in found if (label := labelled.of(entry))}
        return cls(view.source.path, report, found, placed, view.source.range)


class Functions:
    """Every function of one run that has a cost or a finding, callers and tests included."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self._rows: list[tuple[tuple[object, ...], dict[str, Any]]] = []

    def add(self, file: SurveyedFile) -> None:
        self.paths.add(file.path)
        uri = uri_of(file.path)
        for entry in file.entries:
            function, time = entry.shown, entry.shown.time
            if time.growth == "1" and not function.findings:
                continue
            row = {
                "uri": uri,
                "range": msgspec.to_builtins(file.range_of(function.name_span)),
                "name": function.qualified_name,
                "title": entries.title(entry, file.placed.get(function.span)),
                "time": wording.time_bound(function),
                "space": wording.bound(function.space),
                "class": time.growth_class,
                "basis": time.basis,
                "algorithms": [each.name for each in function.algorithms],
                "warnings": sum(finding.severity == "warning" for finding in function.findings),
            }
            self._rows.append(((time.growth is None, falling(time.growth), uri, function.name_span), row))

    def costliest_first(self) -> list[dict[str, Any]]:
        return [row for _, row in sorted(self._rows, key=lambda pair: pair[0])]


def outcome(found: dict[str, Any], functions: Functions, cancelled: bool) -> dict[str, Any]:
    """For a client without a view of its own, the message names the first hotspots."""
    files = len(functions.paths)
    message = f"Cancelled after {wording.counted(files, 'file')}. " * cancelled + found["summary"]
    if first := [row for row in found["hotspots"] if not row["isPeripheral"]][:_MOST_NAMED]:
        message += " Look first at: " + ", ".join(f"{row['name']} {row['rule'] or row['time']}" for row in first)
    return found | {
        "functions": functions.costliest_first(),
        "files": files,
        "cancelled": cancelled,
        "message": message,
    }


def hotspot(row: Row) -> dict[str, Any]:
    return {
        "section": row.section,
        "uri": uri_of(row.path),
        "range": msgspec.to_builtins(_range(row.span)),
        "name": row.name,
        "time": row.time,
        "variables": row.variables,
        "rule": row.rule,
        "reasons": list(map(wording.plain, row.reasons)),
        "callers": row.callers,
        "isPeripheral": row.is_peripheral,
    }


def error(file: Candidates) -> dict[str, Any]:
    return {"uri": uri_of(file.path), "message": file.error}


def _range(span: Span) -> types.Range:
    return types.Range(types.Position(span.line - 1, span.column), types.Position(span.end_line - 1, span.end_column))
