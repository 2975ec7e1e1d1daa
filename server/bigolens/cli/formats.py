"""Results for programs: JSON, GitHub annotations and CSV."""

import csv
import io
import math
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from bigolens import wording
from bigolens.cli.grades import Grade, Results
from bigolens.cli.terminal import findings_of
from bigolens.explanation.plain_data import as_data
from bigolens.report import Algorithm, Breakdown, Complexity, FileReport, Finding, FunctionReport, Note, Span
from bigolens.sources import Skipped

Json = dict[str, Any]
_FILE_START = Span(1, 0, 1, 0)
_Item = TypeVar("_Item")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_json(results: Results) -> Iterator[str]:
    """One object, with a line for each file."""
    yield '{"files": ['
    yield from _items(results.reports, _file)
    if results.students is not None:
        yield '], "students": ['
        yield from _items(results.students, _student)
    if results.skipped:
        yield '], "skipped": ['
        yield from _items(results.skipped, Skipped._asdict)
    yield "]}"


def _items(items: list[_Item], write: Callable[[_Item], Json]) -> Iterator[str]:
    return (msgspec.json.encode(write(item)).decode() + "," * (at < len(items)) for at, item in enumerate(items, 1))


def _student(grade: Grade) -> Json:
    return {
        "path": grade.path,
        "outcome": grade.outcome,
        "constraints": grade.outcomes,
        "files": [report.path for report in grade.reports],
        "details": list(_details(grade)),
    }


def _place_in_cells(report: FileReport, item: object) -> None:
    """Gives each place in a notebook its `cell`, and counts its lines from there."""
    if isinstance(item, dict) and "line" in item and "path" not in item:
        item["cell"], item["line"] = report.in_cell(item["line"])
        if "end_line" in item:
            item["end_line"] = max(item["line"], report.in_cell(item["end_line"])[1])
    for part in item.values() if isinstance(item, dict) else item if isinstance(item, list) else ():
        _place_in_cells(report, part)


def in_file(report: FileReport, finding: Finding) -> Finding:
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
    file = {
        "path": report.path,
        "language": report.language,
        "error": report.error,
        "program": report.program and _costs(report.program),
        "algorithms": _algorithms(report.algorithms),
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
    if report.cells:
        _place_in_cells(report, [file["program"], file["functions"]])
    return file


def _costs(function: FunctionReport) -> Json:
    return {
        "time": _complexity(function.time),
        "space": _complexity(function.space),
        "algorithms": _algorithms(function.algorithms),
        "explanation": [_note(note) for note in function.explanation],
        "assumptions": function.assumptions,
        "unknown_calls": function.unknown_calls,
        "has_syntax_error": function.has_syntax_error,
        "findings": [_finding(finding) for finding in function.findings],
        **({"breakdown": as_data(function.breakdown, _note)} if isinstance(function.breakdown, Breakdown) else {}),
    }


def _algorithms(found: list[Algorithm]) -> list[dict[str, object]]:
    return [{"name": each.name, "confidence": each.confidence} for each in found]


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
        "priority": finding.priority,
        **place_of(finding.span),
        "message": finding.message,
        "related": [_note(note) for note in finding.related],
        "fixes": [
            {"title": fix.title, "edits": [{**place_of(edit.span), "text": edit.text} for edit in fix.edits]}
            for fix in finding.fixes
        ],
    }


def place_of(span: Span) -> dict[str, int]:
    return {"line": span.line, "column": span.column + 1, "end_line": span.end_line, "end_column": span.end_column + 1}


def as_github(results: Results) -> Iterator[str]:
    for report in results.reports:
        yield from (_annotation("error", problem, file=report.path) for problem in report.problems)
        for finding in (in_file(report, finding) for _, finding in findings_of(report)):
            line, column, end_line, end_column = place_of(finding.span).values()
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


def as_csv(results: Results) -> Iterator[str]:
    """A row for each file or student, with a column for each constraint, then a row for what else was skipped."""
    grades = [Grade(each.path, [each]) for each in results.reports] if results.students is None else results.students
    constraints = list(dict.fromkeys(name for grade in grades for name in grade.outcomes))
    yield _row(["path", "language", "outcome", "time", "space", "algorithms", "warnings", *constraints, "details"])
    for grade in grades:
        outcomes = grade.outcomes
        yield _row([*_overview(grade), *(outcomes.get(name, "") for name in constraints), "; ".join(_details(grade))])
    listed = {each for grade in grades for each in grade.skipped}
    for path, reason in (each for each in results.skipped if each not in listed):
        yield _row([path, "", "skipped", *[""] * (4 + len(constraints)), reason])


def _overview(grade: Grade) -> list[str]:
    programs = [each.program for each in grade.reports if each.program]
    algorithms = {each.name: each for report in grade.reports for each in report.algorithms}
    return [
        grade.path,
        ", ".join(dict.fromkeys(each.language for each in grade.reports if each.language)),
        grade.outcome,
        wording.time_bound(max(programs, key=lambda each: _rank(each.time))) if programs else "",
        wording.bound(max((each.space for each in programs), key=_rank)) if programs else "",
        wording.algorithms(algorithms.values()),
        str(sum(each.severity == "warning" for report in grade.reports for _, each in findings_of(report))),
    ]


def _rank(bound: Complexity) -> tuple[float, ...]:
    """An unknown bound comes last."""
    from bigolens.contracts.stated import parse_bound  # A cached run seldom needs the algebra.

    growth = parse_bound(bound.growth or "")
    return growth.growth if growth else (math.inf,)


def _details(grade: Grade) -> Iterator[str]:
    def place(path: str) -> str:
        return "" if path == grade.path else f"{os.path.relpath(path, grade.path)} "

    yield from grade.doubts
    for report in grade.reports:
        yield from (place(report.path) + problem for problem in report.problems)
        for _, finding in findings_of(report):
            yield f"{place(report.path)}{report.line_name(finding.span.line)}: {finding.message}"
    yield from (f"{place(path)}skipped: {reason}" for path, reason in grade.skipped)


def _row(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow("'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell for cell in cells)
    return line.getvalue().removesuffix("\r\n")
