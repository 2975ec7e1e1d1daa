"""`analyze --function` and `analyze --explain`."""

import os
from argparse import Namespace
from collections.abc import Iterator

from bigolens.cli.runner import Runner
from bigolens.cli.targets import Target, UsageError, functions_named
from bigolens.explanation.shown import as_shown
from bigolens.function_names import Candidate, suggestions
from bigolens.report import Breakdown, FileReport, Note, Part


def reports_of(runner: Runner, targets: list[Target], options: Namespace) -> list[FileReport]:
    """In the order of `targets`, and with breakdowns if those are asked for."""
    if not options.explain:
        return runner.run(targets)
    wanted, reports = options.function or "", {}
    if wanted and len(targets) > 1:
        # A breakdown is never cached, so the cached reports say which files are worth analysing again.
        reports = dict(zip((each.path for each in targets), runner.run(targets), strict=True))
    needed = [each for each in targets if not reports or functions_named(wanted, reports[each.path])]
    explained = runner.run([each._replace(explained=wanted) for each in needed])
    for target, report in zip(needed, explained, strict=True):
        reports[target.path] = report
        for function in report.program_and_functions:
            if isinstance(function.breakdown, Breakdown):
                function.breakdown = as_shown(function.breakdown, function)
                _make_relative(function.breakdown, target)
    return [reports[each.path] for each in targets]


def with_only(wanted: str, reports: list[FileReport]) -> list[FileReport]:
    """The files that have a function of that name, with it alone, and those that could not be searched."""
    everything = [Candidate(each.qualified_name, 0, None) for report in reports for each in report.functions]
    for report in reports:
        report.functions = [report.functions[position] for position in functions_named(wanted, report)]
    if not any(report.functions for report in reports) and not all(report.error for report in reports):
        where = reports[0].path if len(reports) == 1 else "these files"
        raise UsageError(f"no function `{wanted}` in {where}{suggestions(wanted, everything) * (len(reports) == 1)}")
    return [report for report in reports if report.functions or report.problems]


def _make_relative(breakdown: Breakdown, target: Target) -> None:
    """As the paths of other notes are, where the user gave a relative one."""
    for note in _notes(breakdown.time.parts + breakdown.space.parts + breakdown.grounds):
        if target.shown != target.path and note.path and os.path.isabs(note.path):
            note.path = os.path.relpath(note.path)


def _notes(parts: list[Part]) -> Iterator[Note]:
    for part in parts:
        yield from filter(None, (part.place, part.callee))
        yield from _notes(part.parts)
