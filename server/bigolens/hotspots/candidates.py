"""The little that the ranking needs of one file's report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cache
from pathlib import PurePath

from bigolens import wording
from bigolens.bounds.algebra import ONE
from bigolens.contracts.rules import BAD_DIRECTIVE, UNCERTAIN
from bigolens.contracts.stated import parse_bound
from bigolens.report import COSTLY_CLASSES, FileReport, Finding, FunctionReport, Span
from bigolens.sources import is_peripheral_path

_TOP_LEVEL = "top-level code"
_NOT_ABOUT_COST = (BAD_DIRECTIVE, UNCERTAIN)


class Section(StrEnum):
    """In the order of the ranking."""

    FINDINGS = auto()
    COSTLIEST = auto()
    UNLIKELY = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    section: Section
    path: str
    span: Span
    """Of the finding, or of the function's name."""
    name: str
    time: str
    """The function's bound, as it is shown."""
    variables: list[str]
    """`n = len(orders)`."""
    reasons: list[str]
    """The finding's message, or the steps that make the bound."""
    rule: str | None = None
    is_peripheral: bool = False
    callers: list[str] = field(default_factory=list)
    """The functions that cost as much only because they call this one."""


@dataclass(frozen=True, slots=True)
class Flagged:
    row: Row
    priority: int
    growth: str | None


@dataclass(frozen=True, slots=True)
class Costly:
    """A function that the analysis or the user holds to be quadratic or worse."""

    row: Row
    growth: str | None
    """None where the model or the user has overruled the analysis with something cheaper."""
    shown: str | None
    """As much of the growth as the code plainly shows."""
    source: tuple[str, str]
    """The file and the name of the function in which the cost arises."""
    calls: int = 0
    """How many calls lead there."""
    is_certain: bool = False
    is_square: bool = False
    finding: Span | None = None
    """The finding that tells of this cost."""

    @property
    def is_source(self) -> bool:
        return self.source == (self.row.path, self.row.name)


@dataclass(frozen=True, slots=True)
class Candidates:
    path: str
    is_peripheral: bool
    error: str | None
    functions: int
    flagged: list[Flagged]
    costly: list[Costly]


def candidates_of(path: str, report: FileReport, is_peripheral: bool, labelled: Mapping[Span, str]) -> Candidates:
    """`labelled` has the class that the user has given a function, by the function's span."""
    flagged, costly = [], []
    for function in report.program_and_functions:
        is_program = function is report.program
        label = None if is_program else labelled.get(function.span)
        row = _row(path, function, label, is_peripheral)
        # A file's bound may be that of one of its functions, which has a row of its own.
        if is_program and function.qualified_name:
            row = replace(row, name=_TOP_LEVEL, time="", variables=[])
        elif (cost := _costly(row, function, label)) and (cost.is_source or not is_program):
            costly.append(cost)
        flagged += [_flagged(row, function, each) for each in function.findings if each.rule not in _NOT_ABOUT_COST]
    return Candidates(path, is_peripheral, report.error, len(report.functions), flagged, costly)


def _row(path: str, function: FunctionReport, label: str | None, is_peripheral: bool) -> Row:
    time = function.time
    is_overruled = label is not None and label != time.growth_class
    reasons = list(_steps(function))
    if is_overruled:
        reasons = [f"the analysis gives {wording.bound(time)}"]
    elif doubt := None if label else wording.doubt(time):
        reasons.append(doubt)
    return Row(
        section=Section.COSTLIEST,
        path=path,
        span=function.name_span,
        name=function.qualified_name or _TOP_LEVEL,
        time=f"{wording.CLASS_BOUNDS[label]} (labelled)" if label else wording.bound(time),
        variables=[] if label else [f"{letter} = {size}" for letter, size in time.variables.items()],
        reasons=reasons,
        is_peripheral=is_peripheral,
    )


def _steps(function: FunctionReport) -> Iterator[str]:
    if origin := function.origin:
        if origin.time.growth != function.time.growth:
            meanings = "".join(f", {letter} = `{size}`" for letter, size in origin.time.variables.items())
            yield f"the model has overruled the rules, which give {origin.time.expression}{meanings}"
        yield from origin.steps


def _flagged(row: Row, function: FunctionReport, finding: Finding) -> Flagged:
    section = Section.FINDINGS if finding.severity == "warning" else Section.UNLIKELY
    row = replace(row, section=section, span=finding.span, reasons=[finding.message], rule=finding.rule)
    return Flagged(row, finding.priority, function.time.growth)


def _costly(row: Row, function: FunctionReport, label: str | None) -> Costly | None:
    time, origin = function.time, function.origin
    growth = (label or time.growth) if (label or time.growth_class) in COSTLY_CLASSES else None
    finding = _finding_on(function)
    if growth and label:
        return Costly(row, growth, label, (row.path, row.name), is_certain=True, finding=finding)
    if origin is None:
        return None  # Where only the model says quadratic, no line can be pointed to, and it is seldom right.
    is_raised = falling(time.growth) < falling(origin.time.growth)
    matters = origin.shown and not is_raised and not _is_out_of_hand(origin.path, row.path)
    return Costly(
        replace(row, section=Section.COSTLIEST if matters else Section.UNLIKELY),
        growth,
        origin.shown,
        (origin.path or row.path, origin.function or _TOP_LEVEL),
        origin.calls,
        is_certain=time.basis == "derived",
        is_square=origin.is_square,
        finding=finding,
    )


def _is_out_of_hand(source: str | None, caller: str) -> bool:
    """Whether a cost arises in a copy of another project, or the like, that the caller is no part of."""
    if source is None:
        return False
    shared = next((folder for folder in PurePath(source).parents if PurePath(caller).is_relative_to(folder)), "")
    return is_peripheral_path(source.removeprefix(str(shared)))


@cache
def falling(growth: str | None) -> tuple[float, ...]:
    """Sorts growths (`n^2`) and classes (`quadratic`) from the costliest down."""
    return tuple(-part for part in (parse_bound(growth or "") or ONE).growth)


def _finding_on(function: FunctionReport) -> Span | None:
    """The warning inside the loop, or on the call, that makes the time."""
    if function.origin is None or (place := function.origin.span) is None:
        return None
    warnings = (each.span for each in function.findings if each.severity == "warning")
    return next((span for span in warnings if span.line <= place.end_line and place.line <= span.end_line), None)
