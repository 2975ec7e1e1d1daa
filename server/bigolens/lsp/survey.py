"""Analyses whole folders in another process, whose memory goes when it does."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec
from lsprotocol import types

from bigolens import wording
from bigolens.labels.placement import Placed
from bigolens.lsp import entries, tasks
from bigolens.lsp.engine import folder_of
from bigolens.lsp.entries import Entry
from bigolens.lsp.models import Models
from bigolens.lsp.session import Session
from bigolens.lsp.source import uri_of
from bigolens.report import CLASSES, FileReport, Span


class Survey:
    def __init__(self, session: Session, models: Models) -> None:
        self._session = session
        self._models = models
        self._files = 0
        self._functions: list[tuple[tuple[int, bool, str], dict[str, Any]]] = []
        self._errors: list[dict[str, str]] = []

    async def run(self, report: tasks.Report) -> bool:
        folders, options = self._session.folders, self._models.options
        percent = -1
        for number, folder in enumerate(folders):
            model = str(self._models.folder_for(folder) or "shipped") if options.model_enabled else "none"
            arguments = str(folder), model, options.model_device
            async with tasks.child("Analysing the workspace", "bigolens.cli.survey", *arguments) as lines:
                async for line in lines:
                    if folder_of(line["path"], folders) == folder:
                        await self._add_file(line["path"], line["report"])
                    if percent != (percent := int(100 * (number + line["progress"]) / len(folders))):
                        report(percent / 100, Path(line["path"]).name)
        return True

    def outcome(self, cancelled: bool) -> dict[str, Any]:
        self._functions.sort(key=lambda pair: (pair[1]["uri"], pair[1]["range"]["start"]["line"]))
        self._functions.sort(key=lambda pair: pair[0], reverse=True)
        functions = [row for _, row in self._functions]
        message = f"{'Cancelled after' if cancelled else 'Analysed'} {wording.counted(self._files, 'file')}."
        if self._errors:
            message += f" {len(self._errors)} could not be analysed."
        if functions:
            message += " Costliest: " + ", ".join(f"{row['name']} {row['time']}" for row in functions[:5])
        counts = {"files": self._files, "cancelled": cancelled, "message": message}
        return {"functions": functions, "errors": self._errors, **counts}

    async def _add_file(self, path: str, saved: dict[str, Any]) -> None:
        self._files += 1
        if view := await self._session.view(path):
            label_of = self._session.labels.of(view).of
            self._add(path, view.report, view.entries.values(), label_of, view.source.range)
        else:
            report = msgspec.convert(saved, FileReport)
            found = (Entry(function, function) for function in report.functions)
            self._add(path, report, found, lambda entry: None, _range)

    def _add(
        self,
        path: str,
        report: FileReport,
        found: Iterable[Entry],
        label_of: Callable[[Entry], Placed | None],
        range_of: Callable[[Span], types.Range],
    ) -> None:
        uri = uri_of(path)
        if report.error:
            self._errors.append({"uri": uri, "message": report.error})
        for entry in found:
            function, time = entry.shown, entry.shown.time
            if time.growth == "1" and not function.findings:
                continue
            row = {
                "uri": uri,
                "range": msgspec.to_builtins(range_of(function.name_span)),
                "name": function.qualified_name,
                "title": entries.title(entry, label_of(entry)),
                "time": wording.time_bound(function),
                "space": wording.bound(function.space),
                "class": time.growth_class,
                "basis": time.basis,
                "algorithms": [each.name for each in function.algorithms],
                "warnings": sum(finding.severity == "warning" for finding in function.findings),
            }
            # Within a class, growths sort by their spelling, once those without a power of n come first.
            growth = time.growth or ""
            rank = CLASSES.index(time.growth_class) if time.growth_class else -1
            self._functions.append(((rank, growth.startswith("n"), growth), row))


def _range(span: Span) -> types.Range:
    return types.Range(types.Position(span.line - 1, span.column), types.Position(span.end_line - 1, span.end_column))
