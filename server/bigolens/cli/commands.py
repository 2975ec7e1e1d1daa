"""`analyze` and `check`."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import closing

from bigolens.cli import formats, terminal
from bigolens.cli.runner import Runner
from bigolens.cli.targets import Target, UsageError, targets_of
from bigolens.cli.terminal import complain, findings_of
from bigolens.contracts.rules import UNCERTAIN
from bigolens.inference.folder import ModelError, read_config
from bigolens.languages import is_source
from bigolens.report import FileReport
from bigolens.settings import SettingsError

_FORMATS = {"json": formats.as_json, "sarif": formats.as_sarif, "github": formats.as_github, "csv": formats.as_csv}


def run(options: Namespace) -> int:
    gc.disable()  # reports have no cycles, and scanning them again and again costs as much as reading them
    try:
        if options.model:
            read_config(options.model)
        if options.output and is_source(options.output):
            raise UsageError(f"--output would overwrite the source file {options.output}")
        targets = targets_of(options)
        reports = _reports(targets, options)
        _write(reports, options)
    except (UsageError, SettingsError, ModelError) as error:
        complain(str(error))
        return 2
    finally:
        gc.enable()
    for report in reports:
        for fault in report.internal_errors:
            complain(f"{report.path}: {fault}")
    if missing := [path for path in options.paths if not os.path.lexists(path)]:
        complain(f"no such file or folder: {', '.join(missing)}")
        return 2
    if not reports and not options.force_exclude:
        complain(f"no source files in {', '.join(options.paths)}")
    return int(any(report.internal_errors for report in reports) or _has_failed(reports, options))


def _has_failed(reports: list[FileReport], options: Namespace) -> bool:
    if options.command == "analyze":
        return bool(reports) and all(report.error for report in reports)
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
    with closing(Runner(options, "none" if options.no_model else "all" if shows_bounds else "constrained")) as runner:
        reports = runner.run(targets)
        if revision:
            revision.keep_what_is_new(targets, reports, runner)
    for target, report in zip(targets, reports, strict=True):
        report.path = os.fsencode(target.shown).decode(errors="replace")
        if target.shown != target.path:
            _make_relative(report)
    return reports


def _make_relative(report: FileReport) -> None:
    for function in report.program_and_functions:
        for notes in (function.explanation, *(finding.related for finding in function.findings)):
            for note in notes:
                if note.path and os.path.isabs(note.path):
                    note.path = os.path.relpath(note.path)


def _write(reports: list[FileReport], options: Namespace) -> None:
    lines: Iterable[str]
    if options.format != "text":
        lines = _FORMATS[options.format](reports)
    elif options.command == "analyze":
        lines = map(terminal.printable, terminal.analysis_lines(reports, options.explain))
    else:
        lines = map(terminal.printable, terminal.check_lines(reports))
    try:
        if options.output:
            # Spreadsheets take a CSV file without a byte-order mark for the system's own encoding.
            encoding = "utf-8-sig" if options.format == "csv" else "utf-8"
            options.output.write_text("".join(f"{line}\n" for line in lines), encoding)
        else:
            encoding = sys.stdout.encoding if options.format == "text" else "utf-8"
            sys.stdout.buffer.writelines(f"{line}\n".encode(encoding, "backslashreplace") for line in lines)
            sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write the result: {error}") from None
