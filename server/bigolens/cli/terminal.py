"""Results as text for people."""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from bigolens import languages, wording
from bigolens.cli.grades import Grade, Results
from bigolens.explanation import outline
from bigolens.report import Breakdown, FileReport, Finding, FunctionReport, Note

_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_PLAIN = str.maketrans("├└─│★−", "+`-|*-")
_WIDEST_EXCERPT = 160
_SECONDS_BEFORE_BAR = 2
_SECONDS_BETWEEN_LOG_LINES = 30
_Item = TypeVar("_Item")


def printable(text: str) -> str:
    """Source text and file names must not steer the terminal."""
    return text if text.isprintable() else _CONTROLS.sub("?", text)


def encoded(line: str, encoding: str) -> bytes:
    """A pipe on Windows has no characters to draw a tree with, and escapes in their place would bury it."""
    try:
        return line.encode(encoding)
    except UnicodeEncodeError:
        return line.translate(_PLAIN).encode(encoding, "backslashreplace")


def complain(message: str) -> None:
    print(f"bigolens: {printable(message)}", file=sys.stderr)


def with_progress(files: Iterator[_Item], total: int) -> Iterator[_Item]:
    """Once a run is long: a bar in a terminal, a line now and then in a log."""
    is_terminal = sys.stderr.isatty()
    due = time.monotonic() + (_SECONDS_BEFORE_BAR if is_terminal else _SECONDS_BETWEEN_LOG_LINES)
    for done, item in enumerate(files, 1):
        yield item
        if time.monotonic() < due:
            continue
        if is_terminal:
            from tqdm import tqdm

            yield from tqdm(files, total=total, initial=done, unit="file", leave=False)
        else:
            print(f"Analysed {done:,} of {wording.counted(total, 'file')}", file=sys.stderr)
            due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES


def findings_of(report: FileReport) -> list[tuple[FunctionReport, Finding]]:
    holders = report.program_and_functions
    return sorted(((each, finding) for each in holders for finding in each.findings), key=lambda pair: pair[1].span)


def source_lines(path: str) -> list[str]:
    try:
        return re.split(r"\r\n?|\n", languages.read_source(path))
    except languages.Refusal:
        return []


def analysis_lines(reports: list[FileReport], shows_files: bool = True) -> Iterator[str]:
    """Without `shows_files`, a file's line is only its path."""
    for report in reports:
        if report.program is None:
            yield f"{report.path}: error: {report.error}"
            continue
        yield from _file_lines(report, report.program) if shows_files else [f"{report.path}:"]
        for function in report.functions:
            variables = ", ".join(wording.variables(function))
            line = _line(report, function.name_span.line)
            title = f"  {line:>4}  {function.qualified_name}: {wording.headline(function)}"
            yield f"{title}  ({variables})" if variables else title
            yield from (f"          {detail}".rstrip() for detail in _details(report, function))
        yield from (f"  {verdict.constraint}: {verdict.outcome}" for verdict in report.constraints)


def _file_lines(report: FileReport, program: FunctionReport) -> Iterator[str]:
    yield " · ".join(filter(None, (f"{report.path}: {wording.bounds(program)}", wording.algorithms(report.algorithms))))
    if isinstance(program.breakdown, Breakdown):
        yield from (f"  {line}".rstrip() for line in _explained(report, program, program.breakdown, {}))
    else:
        yield from (f"  {_finding(report, finding)}" for finding in program.findings)


def _details(report: FileReport, function: FunctionReport) -> Iterator[str]:
    if function.has_syntax_error:
        yield "has a syntax error"
    if isinstance(function.breakdown, Breakdown):
        yield from _explained(report, function, function.breakdown, function.space.variables | function.time.variables)
        return
    if function.time.basis == "unknown" and (doubt := wording.doubt(function.time)):
        yield doubt
    yield from (_finding(report, finding) for finding in function.findings)


def _explained(report: FileReport, function: FunctionReport, tree: Breakdown, letters: dict[str, str]) -> Iterator[str]:
    yield from outline.lines(tree, lambda note: _place(report, note), letters)
    for finding in function.findings:
        yield _finding(report, finding)
        yield from (f"   quick fix: {fix.title}" for fix in finding.fixes)
    yield ""


def check_lines(results: Results) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for report in results.reports:
        if report.error:
            counts["error"] += 1
            yield f"{report.path}: error: {report.error}"
        elif flawed := [each for each in (*report.functions, report.program) if each and each.has_syntax_error]:
            counts["note"] += 1
            place = f"{report.path}:{_line(report, flawed[0].name_span.line)}"
            yield f"{place}: information: a syntax error here may hide findings"
        findings = findings_of(report)
        lines = source_lines(report.path) if findings else []
        for _, finding in findings:
            counts["warning" if finding.severity == "warning" else "note"] += 1
            yield _finding(report, finding)
            yield from _excerpt(lines, finding, report.in_cell(finding.span.line)[1])
            yield from (f"      = {_note(report, note)}" for note in finding.related)
            yield from (f"      = quick fix: {fix.title}" for fix in finding.fixes)
            yield ""
    yield from (f"{path}: skipped: {reason}" for path, reason in results.skipped)
    yield from map(_grade, results.students or ())
    yield from _totals(results, counts)


def _grade(student: Grade) -> str:
    unmet = [f"{constraint} is {outcome}" for constraint, outcome in student.outcomes.items() if outcome != "met"]
    causes = "; ".join(student.doubts + unmet)
    return f"{student.path}: {student.outcome}" + f" ({causes})" * bool(causes)


def _totals(results: Results, counts: Counter[str]) -> Iterator[str]:
    def tally(outcomes: list[str]) -> str:
        shown = ("met", "broken", "uncertain", *["error"] * ("error" in outcomes))
        return ", ".join(f"{outcomes.count(each):,} {each}" for each in shown)

    parts = [wording.counted(counts[noun], noun) for noun in ("warning", "note") if counts[noun]] or ["no findings"]
    parts += [f"{counts['error']:,} not analysed"] if counts["error"] else []
    parts += [f"{len(results.skipped):,} skipped"] if results.skipped else []
    yield f"Checked {wording.counted(len(results.reports), 'file')}: {', '.join(parts)}."
    if results.students is not None:
        yield f"Students: {tally([student.outcome for student in results.students])}."
    elif outcomes := [verdict.outcome for report in results.reports for verdict in report.constraints]:
        yield f"Constraints: {tally([*outcomes])}."


def _finding(report: FileReport, finding: Finding) -> str:
    place = f"{report.path}:{_line(report, finding.span.line)}:{finding.span.column + 1}"
    return f"{place}: {finding.severity}: {finding.message} [{finding.rule}]"


def _line(report: FileReport, line: int) -> str:
    cell, line = report.in_cell(line)
    return f"cell {cell}:{line}" if cell else str(line)


def _place(report: FileReport, note: Note) -> str:
    return f"{note.path}:{note.span.line}" if note.path else report.line_name(note.span.line)


def _note(report: FileReport, note: Note) -> str:
    return f"{_place(report, note)}: {note.text}"


def _excerpt(lines: list[str], finding: Finding, number: int) -> Iterator[str]:
    line, column, end_line, end_column = finding.span
    if finding.span[:2] == finding.span[2:] or line > len(lines):
        return
    start = 0 if column < _WIDEST_EXCERPT // 2 else column - _WIDEST_EXCERPT // 4
    text = lines[line - 1][start : start + _WIDEST_EXCERPT].rstrip()
    marked = text[column - start : end_column - start if end_line == line else None]
    yield f"{number:>5} | {text}"
    yield "      | " + re.sub(r"[^\t]", " ", text[: column - start]) + "^" * max(1, len(marked))
