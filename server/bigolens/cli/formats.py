"""Results for programs: JSON, SARIF, GitHub annotations and CSV."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from bigolens import __version__, wording
from bigolens.cli.terminal import findings_of
from bigolens.report import Complexity, FileReport, Finding, FunctionReport, Note, Span

Json = dict[str, Any]
_FILE_START = Span(1, 0, 1, 0)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_json(reports: list[FileReport]) -> Iterator[str]:
    """One object, with a line for each file."""
    yield '{"files": ['
    for position, report in enumerate(reports, 1):
        file = _file(report)
        if report.cells:
            _place_in_cells(report, [file["program"], file["functions"]])
        yield msgspec.json.encode(file).decode() + "," * (position < len(reports))
    yield "]}"


def _place_in_cells(report: FileReport, item: object) -> None:
    """Gives each place in a notebook its `cell`, and counts its lines from there."""
    if isinstance(item, dict) and "line" in item and "path" not in item:
        item["cell"], item["line"] = report.in_cell(item["line"])
        if "end_line" in item:
            item["end_line"] = max(item["line"], report.in_cell(item["end_line"])[1])
    for part in item.values() if isinstance(item, dict) else item if isinstance(item, list) else ():
        _place_in_cells(report, part)


def _in_file(report: FileReport, finding: Finding) -> Finding:
    """For formats that point into the file itself: a notebook's places go into the messages."""
    if not report.cells:
        return finding
    related = [
        note if note.path else Note(_FILE_START, f"{report.line_name(note.span.line)}: {note.text}")
        for note in finding.related
    ]
    message = f"{report.line_name(finding.span.line)}: {finding.message}"
    return replace(finding, span=_FILE_START, message=message, related=related)


def _file(report: FileReport) -> Json:
    return {
        "path": report.path,
        "language": report.language,
        "error": report.error,
        "program": report.program and _costs(report.program),
        "algorithms": report.algorithms,
        "functions": [
            {
                "name": function.name,
                "qualified_name": function.qualified_name,
                "line": function.name_span.line,
                "end_line": function.span.end_line,
                **_costs(function),
            }
            for function in report.functions
        ],
        "constraints": report.constraints,
        "internal_errors": report.internal_errors,
    }


def _costs(function: FunctionReport) -> Json:
    return {
        "time": _complexity(function.time),
        "space": _complexity(function.space),
        "algorithms": function.algorithms,
        "explanation": [_note(note) for note in function.explanation],
        "assumptions": function.assumptions,
        "unknown_calls": function.unknown_calls,
        "has_syntax_error": function.has_syntax_error,
        "findings": [_finding(finding) for finding in function.findings],
    }


def _complexity(bound: Complexity) -> Json:
    return {
        "expression": bound.expression,
        "variables": bound.variables,
        "growth": bound.growth,
        "class": bound.growth_class,
        "basis": bound.basis,
        "confidence": bound.confidence,
        "reason": bound.reason,
    }


def _note(note: Note) -> Json:
    return {"line": note.span.line, "text": note.text} | ({"path": note.path} if note.path else {})


def _finding(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        **_place(finding.span),
        "message": finding.message,
        "related": [_note(note) for note in finding.related],
        "fixes": [
            {"title": fix.title, "edits": [{**_place(edit.span), "text": edit.text} for edit in fix.edits]}
            for fix in finding.fixes
        ],
    }


def _place(span: Span) -> dict[str, int]:
    return {"line": span.line, "column": span.column + 1, "end_line": span.end_line, "end_column": span.end_column + 1}


def as_sarif(reports: list[FileReport]) -> Iterator[str]:
    from bigolens.rules import rule_titles

    rules = [{"id": name, "shortDescription": {"text": title}} for name, title in rule_titles().items()]
    problems = [
        {"level": "error", "message": _message(problem), "locations": [{"physicalLocation": _artifact(report.path)}]}
        for report in reports
        for problem in _problems(report)
    ]
    run = {
        "tool": {"driver": {"name": "Big-O Lens", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not problems, "toolExecutionNotifications": problems}],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(report.path, _in_file(report, finding)) for report in reports for _, finding in findings_of(report)
        ],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    yield msgspec.json.format(msgspec.json.encode(log)).decode()


def _result(path: str, finding: Finding) -> Json:
    fixes = [
        {
            "description": _message(fix.title),
            "artifactChanges": [
                {
                    **_artifact(path),
                    "replacements": [
                        {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.text}}
                        for edit in fix.edits
                    ],
                }
            ],
        }
        for fix in finding.fixes
    ]
    return {
        "ruleId": finding.rule,
        "level": "warning" if finding.severity == "warning" else "note",
        "message": _message(finding.message),
        "locations": [_location(path, finding.span)],
        "relatedLocations": [
            {"id": number, **_location(note.path or path, note.span), "message": _message(note.text)}
            for number, note in enumerate(finding.related)
        ],
        "fixes": fixes,
    }


def _message(text: str) -> Json:
    """In SARIF, `[text](target)` is a link."""
    return {"text": text.replace("](", "\\](")}


def _artifact(path: str) -> Json:
    file = Path(path)
    return {"artifactLocation": {"uri": file.as_uri() if file.is_absolute() else quote(file.as_posix())}}


def _location(path: str, span: Span) -> Json:
    return {"physicalLocation": {**_artifact(path), "region": _region(span)}}


def _region(span: Span) -> Json:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), _place(span).values(), strict=True))


def as_github(reports: list[FileReport]) -> Iterator[str]:
    for report in reports:
        yield from (_annotation("error", problem, file=report.path) for problem in _problems(report))
        for finding in (_in_file(report, finding) for _, finding in findings_of(report)):
            line, column, end_line, end_column = _place(finding.span).values()
            columns = {"col": column, "endColumn": end_column} if line == end_line else {}
            level = "warning" if finding.severity == "warning" else "notice"
            title = f"Big-O Lens ({finding.rule})"
            yield _annotation(
                level, finding.message, file=report.path, line=line, endLine=end_line, **columns, title=title
            )


def _annotation(level: str, message: str, **properties: object) -> str:
    def escaped(text: object, special: str) -> str:
        return str(text).translate({ord(each): f"%{ord(each):02X}" for each in "%\r\n" + special})

    listed = ",".join(f"{key}={escaped(value, ':,')}" for key, value in properties.items())
    return f"::{level} {listed}::{escaped(message, '')}"


def as_csv(reports: list[FileReport]) -> Iterator[str]:
    """A row for each file, with a column for each constraint."""
    verdicts = [_outcomes(report) for report in reports]
    constraints = list(dict.fromkeys(name for each in verdicts for name in each))
    yield _row(["path", "language", "outcome", "time", "space", "algorithms", "warnings", *constraints, "details"])
    for report, outcomes in zip(reports, verdicts, strict=True):
        findings = [finding for _, finding in findings_of(report)]
        program, problems = report.program, _problems(report)
        yield _row(
            [
                report.path,
                report.language or "",
                "error" if problems else _worst(list(outcomes.values())),
                wording.time_bound(program) if program else "",
                wording.bound(program.space) if program else "",
                wording.algorithms(report.algorithms),
                str(sum(finding.severity == "warning" for finding in findings)),
                *(outcomes.get(name, "") for name in constraints),
                "; ".join(problems + [f"{report.line_name(each.span.line)}: {each.message}" for each in findings]),
            ]
        )


def _outcomes(report: FileReport) -> dict[str, str]:
    outcomes: dict[str, str] = {}
    for verdict in report.constraints:
        outcomes[verdict.constraint] = _worst([verdict.outcome, outcomes.get(verdict.constraint, "")])
    return outcomes


def _worst(outcomes: list[str]) -> str:
    return next((each for each in ("broken", "uncertain", "met") if each in outcomes), "")


def _row(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow("'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell for cell in cells)
    return line.getvalue().removesuffix("\r\n")


def _problems(report: FileReport) -> list[str]:
    return [report.error] if report.error else report.internal_errors
