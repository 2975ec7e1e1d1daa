"""What a change has made new or worse, from the reports before and after it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bigolens import wording
from bigolens.bounds.algebra import Measure, Size, of
from bigolens.cli.terminal import findings_of, source_lines
from bigolens.contracts import rules
from bigolens.contracts.stated import parse_bound
from bigolens.contracts.verdicts import exceeds
from bigolens.report import Complexity, FileReport, Finding, FunctionReport, Severity

_LINEAR = of(Size(Measure.NUMBER, "n"))


class Change(NamedTuple):
    report: FileReport
    path: str
    former_path: str


class Known(NamedTuple):
    """A finding, with all that may tell that it is an old one."""

    finding: Finding
    holder: FunctionReport
    code: str
    former_path: str


def keep_what_is_new(changes: list[Change], before: dict[str, FileReport], revision: str) -> None:
    """Changes the reports in place. `before` has the old reports by their paths."""
    _drop_known_findings(changes, before)
    for report, _, former_path in changes:
        if former_path in before:
            _add_regressions(report, before[former_path], revision)


def _drop_known_findings(changes: list[Change], before: dict[str, FileReport]) -> None:
    old = [one for path, report in before.items() for one in known_findings(Change(report, path, path))]
    new = [one for change in changes for one in known_findings(change)]
    for identity in _IDENTITIES:
        unpaired = defaultdict(list)
        for one in old:
            unpaired[identity(one)].append(one)
        left = []
        for one in new:
            if unpaired[identity(one)]:
                unpaired[identity(one)].pop()
                one.holder.findings.remove(one.finding)
            else:
                left.append(one)
        old, new = [one for alike in unpaired.values() for one in alike], left


def _in_place(known: Known) -> object:
    return known.finding.rule, known.code, known.former_path, known.holder.qualified_name


def _moved(known: Known) -> object:
    return known.finding.rule, known.code


def _reworded(known: Known) -> object:
    """Avoidable cost whose code was edited, but neither added nor taken away."""
    if not known.finding.priority:
        return _in_place(known)
    return known.finding.rule, known.finding.severity, known.former_path, known.holder.qualified_name


def _extracted(known: Known) -> object:
    """Avoidable cost that is worded as before, up to its bound, in whichever function of the file."""
    return known.finding.message.partition(", which costs")[0], known.finding.severity, known.former_path


_IDENTITIES: list[Callable[[Known], object]] = [_in_place, _moved, _reworded, _extracted]


def known_findings(change: Change) -> Iterator[Known]:
    findings = findings_of(change.report)
    lines = source_lines(change.path) if findings else []
    for function, finding in findings:
        line, column, end_line, end_column = finding.span
        text = "".join(lines[line - 1 : end_line - 1]) + "".join(lines[end_line - 1 : end_line])[:end_column]
        # A constraint's finding points at a name; only its message tells it from another.
        code = finding.message if finding.rule in (rules.BROKEN, rules.UNCERTAIN) else "".join(text[column:].split())
        yield Known(finding, function, code, change.former_path)


def _add_regressions(report: FileReport, before: FileReport, revision: str) -> None:
    namesakes = defaultdict(list)
    for function in before.functions:
        namesakes[function.qualified_name].append(function)
    count = Counter(function.qualified_name for function in report.functions)
    seen: Counter[str] = Counter()
    for function in report.functions:
        name = function.qualified_name
        # Overloads pair off in order, unless one came or went.
        formers = namesakes[name][seen[name] :][:1] if len(namesakes[name]) == count[name] else namesakes[name]
        seen[name] += 1
        function.findings += _regression(function, formers, f"`{name}`", revision)
    if report.program and before.program and not report.functions and not before.functions:
        report.program.findings += _regression(report.program, [before.program], "The program", revision)


def _regression(
    function: FunctionReport, formers: list[FunctionReport], subject: str, revision: str
) -> Iterator[Finding]:
    if not formers or function.may_get_worse:
        return
    former = formers[0]
    if all(_is_worse(function.time, each.time) for each in formers):
        measure, old, new = "time", former.time, function.time
    elif all(_is_worse(function.space, each.space) and not _is_above(each.time, function.time) for each in formers):
        measure, old, new = "space", former.space, function.space
    else:
        return
    message = f"{subject} now takes {wording.bound(new)} {measure}; at {revision} it took {wording.bound(old)}"
    severity: Severity = "warning" if old.basis == new.basis == "derived" else "information"
    yield Finding(rules.WORSE, severity, function.name_span, message, function.explanation[:])


def _is_worse(new: Complexity, old: Complexity) -> bool:
    """Up to linear, a function only reads what it is given."""
    return exceeds(new, _LINEAR) and _is_above(new, old)


def _is_above(new: Complexity, old: Complexity) -> bool:
    if new.growth == old.growth != "exp" or old.growth is None:
        return False
    limit = (parse_bound(old.expression) if old.growth == "exp" else None) or parse_bound(old.growth)
    return limit is not None and exceeds(new, limit)
