"""One grade for each file, or for each student's folder."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from bigolens.contracts import rules
from bigolens.report import FileReport, Finding, Role, Span, Verdict
from bigolens.sources import Reason, Skipped

_MAY_BE_WORK = (Reason.ARCHIVE, Reason.OTHER_LANGUAGE, Reason.LINK, Reason.EMPTY, Reason.DEPENDENCIES)


@dataclass(slots=True)
class Grade:
    path: str
    reports: list[FileReport] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why a student's folder is not `met`, whatever its files are."""

    @property
    def outcomes(self) -> dict[str, str]:
        """By constraint."""
        found = defaultdict(list)
        for verdict in (each for report in self.reports for each in report.constraints):
            found[verdict.constraint].append(verdict.outcome)
        return {constraint: _gravest(outcomes) for constraint, outcomes in found.items()}

    @property
    def outcome(self) -> str:
        errors = ["error" for report in self.reports if report.problems]
        return _gravest([*errors, *self.outcomes.values(), *("uncertain" for _ in self.doubts)])


@dataclass(slots=True)
class Results:
    reports: list[FileReport]
    skipped: list[Skipped]
    students: list[Grade] | None
    """None without `--by-folder`."""


def by_folder(reports: list[FileReport], skipped: list[Skipped], student_of: dict[str, str]) -> list[Grade]:
    """Takes from the reports what another file of the same student makes good."""
    grades: dict[str, Grade] = {}
    for report in reports:
        grades.setdefault(student_of[report.path], Grade(student_of[report.path])).reports.append(report)
    for each in skipped:
        student = student_of[each.path]
        if student != each.path or each.reason in _MAY_BE_WORK:
            grades.setdefault(student, Grade(student)).skipped.append(each)
    for grade in grades.values():
        _share(grade.reports)
        unread = [each.path for each in grade.skipped if each.reason is Reason.OTHER_LANGUAGE]
        if not grade.outcomes:
            grade.doubts.append("no code was found to grade")
        elif unread:
            grade.doubts.append(f"{os.path.relpath(unread[0], grade.path)} holds code that cannot be read")
    return sorted(grades.values(), key=lambda grade: grade.path)


def _gravest(outcomes: Iterable[str]) -> str:
    return min(outcomes, key=("error", "broken", "uncertain", "met").index, default="")


def _share(reports: list[FileReport]) -> None:
    """A required algorithm or a named function need be in one file only, and only one need hold code."""
    from bigolens.contracts.verdicts import Kind  # A cached run seldom needs the algebra.

    with_code = [report for report in reports if report.role in (Role.PROGRAM, Role.LIBRARY)]
    names = {f".{function.qualified_name}" for report in with_code for function in report.functions}
    required = defaultdict(list)
    for report in reports if with_code else ():
        for verdict in list(report.constraints):
            kind, _, value = verdict.constraint.partition(" ")
            is_required = kind == Kind.REQUIRE and verdict.function is None
            if kind == Kind.FUNCTION:
                if any(name.endswith(f".{value}") for name in names):
                    _withdraw(report, verdict)
            elif report.role is Role.SUPPORT and (is_required or verdict.outcome == "uncertain"):
                _withdraw(report, verdict)
            elif is_required:
                required[value].append((report, verdict))
    for verdicts in required.values():
        _settle(verdicts)


def _settle(verdicts: list[tuple[FileReport, Verdict]]) -> None:
    """Keeps the best verdict on a required algorithm: an entry point's, where there is one."""

    def merit(pair: tuple[FileReport, Verdict]) -> int:
        return ("broken", "uncertain", "met").index(pair[1].outcome)

    programs = [pair for pair in verdicts if pair[0].role is Role.PROGRAM]
    (holder, best), (chosen, kept) = max(verdicts, key=merit), max(programs or verdicts, key=merit)
    for report, verdict in verdicts:
        is_flawed = verdict.outcome == "uncertain" and report.flaw and verdict.message.startswith(report.flaw)
        if verdict is not kept and not is_flawed:
            _withdraw(report, verdict)
    if kept.outcome == "broken" and best.outcome != "broken" and chosen.program:
        # The entry point may be a tool of the student's, and the other file the work that was set.
        has = "has" if best.outcome == "met" else "may have"
        message = f"{os.path.basename(holder.path)} {has} the required algorithm, but this program does not reach it"
        _withdraw(chosen, kept)
        chosen.constraints.append(replace(kept, outcome="uncertain", message=message))
        chosen.program.findings.append(Finding(rules.UNCERTAIN, "information", Span(1, 0, 1, 0), message))


def _withdraw(report: FileReport, verdict: Verdict) -> None:
    report.constraints.remove(verdict)
    standing = "; ".join(each.message for each in report.constraints)
    for function in report.program_and_functions:
        function.findings = [
            each
            for each in function.findings
            if each.rule not in (rules.BROKEN, rules.UNCERTAIN) or each.message in standing
        ]
