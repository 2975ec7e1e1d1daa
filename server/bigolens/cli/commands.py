"""`analyze` and `check`."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from bigolens import extras
from bigolens.cli import explaining, formats, piped, terminal
from bigolens.cli.grades import Results, by_folder
from bigolens.cli.runner import Runner
from bigolens.cli.targets import Target, UsageError, legible, select
from bigolens.cli.terminal import complain, findings_of
from bigolens.contracts.rules import UNCERTAIN
from bigolens.languages import is_source
from bigolens.report import FileReport
from bigolens.settings import SettingsError

_FORMATS = {"json": formats.as_json, "github": formats.as_github, "csv": formats.as_csv}


def run(options: Namespace) -> int:
    gc.disable()  # reports have no cycles, and scanning them again and again costs as much as reading them
    try:
        if options.model:
            _check_model(options.model)
        if options.output and is_source(options.output):
            raise UsageError(f"--output would overwrite the source file {options.output}")
        selection = select(options)
        targets, is_ranked = list(selection.targets.values()), options.command == "analyze" and options.top
        if is_ranked:
            from bigolens.cli import top

            targets = top.ranked_targets(targets, options)
        reports, skipped = _reports(targets, options), list(selection.skipped.values())
        if options.command == "analyze" and options.function:
            reports = explaining.with_only(options.function, reports)
        students = by_folder(reports, skipped, selection.students) if getattr(options, "by_folder", False) else None
        results = Results(reports, skipped, students)
        if is_ranked:
            ranked = top.Top(targets, reports, options.top, hidden=len(selection.targets) - len(targets))
            _write(ranked.as_json() if options.format == "json" else ranked.as_text(), options)
        else:
            _write(_lines(results, options), options)
    except (UsageError, SettingsError) as error:
        complain(str(error))
        return 2
    finally:
        gc.enable()
    for report in reports:
        for fault in report.internal_errors:
            complain(f"{report.path}: {fault}")
    if students and options.format in ("sarif", "github"):
        for student in (each for each in students if each.doubts):
            complain(f"{student.path}: {student.doubts[0]}")
    on_disk = [path for path in options.paths if path != piped.ARGUMENT or options.command != "analyze"]
    if missing := [path for path in on_disk if not os.path.lexists(path)]:
        complain(f"no such file or folder: {', '.join(missing)}")
        return 2
    if not reports and not options.force_exclude:
        complain(f"no source files in {', '.join(options.paths)}")
    return int(any(report.internal_errors for report in reports) or _has_failed(results, options))


def _check_model(folder: Path) -> None:
    from bigolens.inference.folder import ModelError, read_config

    try:
        read_config(folder)
    except ModelError as error:
        raise UsageError(error) from None
    if lack := extras.MODEL.lack("--model"):
        raise UsageError(lack)


def _has_failed(results: Results, options: Namespace) -> bool:
    reports = results.reports
    if options.command == "analyze":
        return bool(reports) and all(report.error for report in reports)
    is_ungraded = any(student.doubts for student in results.students or ()) or (results.skipped and not reports)
    if is_ungraded and not options.allow_uncertain:
        return True
    return any(report.error for report in reports) or any(
        finding.severity == "warning" or (finding.rule == UNCERTAIN and not options.allow_uncertain)
        for report in reports
        for _, finding in findings_of(report)
    )


def _reports(targets: list[Target], options: Namespace) -> list[FileReport]:
    # Findings come from the analysis, so `check` waits for the model only where its answers would show.
    shows_bounds = options.command == "analyze" or options.format in ("json", "csv")
    revision = None
    if getattr(options, "base", None) is not None and targets:
        from bigolens.cli.base import Revision

        revision = Revision(options.base, targets)
    lack = None if options.no_model else extras.MODEL.lack("The model")
    model_for = "none" if options.no_model or lack else "all" if shows_bounds else "constrained"
    with closing(Runner(options, model_for)) as runner:
        is_analyze = options.command == "analyze"
        reports = explaining.reports_of(runner, targets, options) if is_analyze else runner.run(targets)
        if revision:
            revision.keep_what_is_new(targets, reports, runner)
    for target, report in zip(targets, reports, strict=True):
        report.path = legible(target.shown)
        if target.shown != target.path:
            _make_relative(report)
    allowed = (report for target, report in zip(targets, reports, strict=True) if target.project.settings.model)
    if lack and any(shows_bounds or _doubts_an_algorithm(report) for report in allowed):
        complain(f"{lack}. These results are from the analysis alone; --no-model asks for that.")
    return reports


def _doubts_an_algorithm(report: FileReport) -> bool:
    doubted = (each.constraint for each in report.constraints if each.outcome == "uncertain")
    return any(constraint.startswith(("require ", "forbid ")) for constraint in doubted)


def _make_relative(report: FileReport) -> None:
    for function in report.program_and_functions:
        for notes in (function.explanation, *(finding.related for finding in function.findings)):
            for note in notes:
                if note.path and os.path.isabs(note.path):
                    note.path = os.path.relpath(note.path)


def _lines(results: Results, options: Namespace) -> Iterable[str]:
    if options.format == "sarif":
        from bigolens.cli.sarif import as_sarif

        return as_sarif(results)
    if options.format != "text":
        return _FORMATS[options.format](results)
    if options.command == "analyze":
        return map(terminal.printable, terminal.analysis_lines(results.reports, shows_files=not options.function))
    return map(terminal.printable, terminal.check_lines(results))


def _write(lines: Iterable[str], options: Namespace) -> None:
    try:
        if options.output:
            # Spreadsheets take a CSV file without a byte-order mark for the system's own encoding.
            encoding = "utf-8-sig" if options.format == "csv" else "utf-8"
            options.output.write_text("".join(f"{line}\n" for line in lines), encoding)
        else:
            encoding = sys.stdout.encoding if options.format == "text" else "utf-8"
            sys.stdout.buffer.writelines(terminal.encoded(f"{line}\n", encoding) for line in lines)
            sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write the result: {error}") from None
