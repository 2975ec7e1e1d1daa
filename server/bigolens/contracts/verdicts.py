"""Judges demands against a report. It needs no code, so it can run again once the model's results have joined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from bigolens import wording
from bigolens.bounds.algebra import Bound, Measure, Size, of
from bigolens.contracts import rules
from bigolens.contracts.stated import parse_bound
from bigolens.report import (
    DETECTED_ALGORITHMS,
    LEARNED_ALGORITHMS,
    SURE_OF_LEARNED,
    Algorithm,
    Complexity,
    FileReport,
    Finding,
    FunctionReport,
    Note,
    Outcome,
    Span,
    Verdict,
)

_SURE = 0.95
"""The confidence from which the model's word alone settles a constraint."""
_START = Span(1, 0, 1, 0)
PROGRAM = -1
"""The program's position, before the functions'."""


class Kind(StrEnum):
    FUNCTION = "function"
    MAX_TIME = "max-time"
    MAX_SPACE = "max-space"
    REQUIRE = "require"
    FORBID = "forbid"
    FORBID_CALLS = "forbid-calls"

    @property
    def is_limit(self) -> bool:
        return self in (Kind.MAX_TIME, Kind.MAX_SPACE)


class Use(NamedTuple):
    """A forbidden call, or a mention that may be one. `path` is set for another file."""

    span: Span
    path: str | None
    is_certain: bool
    called: str


class Flaw(NamedTuple):
    span: Span
    message: str
    hides_code: bool = False


class Demand(NamedTuple):
    """`target` and `reached` are positions in the report's functions; no target means the whole file."""

    kind: Kind
    value: str
    target: int | None
    reached: Sequence[int] = ()
    is_recognised: bool = False
    """Whether the algorithm shows in the structure of a reached function, in any file."""
    uses: Sequence[Use] = ()
    doubt: str | None = None
    """Why what is not found may be there all the same."""
    unused: str | None = None
    """Says where a required algorithm lies that the entry point does not reach."""
    flaw: Flaw | None = None
    """Why it cannot be met, whatever it asks."""
    costs: dict[int, FunctionReport] | None = None
    """By position, the functions that cost less without their self-tests."""


class _Objection(NamedTuple):
    outcome: Outcome
    function: FunctionReport
    message: str
    span: Span | None = None
    related: Sequence[Note] = ()


def judge(report: FileReport, demands: list[Demand]) -> FileReport:
    """A new report with a verdict for each demand, and findings for those that are not met."""
    if not demands or report.program is None:
        return report
    program, *functions = (replace(each, findings=[*each.findings]) for each in report.program_and_functions)
    report = replace(report, program=program, functions=functions, constraints=[])
    for demand in demands:
        subject = program if demand.target is None else functions[demand.target]
        objections = _gravest(demand, _without_tests(report, demand.costs or {}))
        for outcome, function, message, span, related in objections:
            place = span or function.name_span
            finding = Finding(rules.BROKEN, "warning", place, message, list(related))
            if outcome == "uncertain":
                finding = replace(finding, rule=rules.UNCERTAIN, severity="information")
            if finding not in function.findings:
                function.findings.append(finding)
        name = None if demand.target is None else subject.qualified_name
        outcome = objections[0].outcome if objections else "met"
        message = "; ".join(dict.fromkeys(each.message for each in objections))
        if demand.flaw and demand.flaw.span != _START and objections[0].span is demand.flaw.span:
            message += f" ({report.line_name(demand.flaw.span.line)})"  # Unlike a finding, a verdict has no place.
        report.constraints.append(Verdict(f"{demand.kind} {demand.value}", name, outcome, message))
    return report


def exceeds(complexity: Complexity, limit: Bound) -> bool:
    """With every size set to n. Exponentials, which share one growth, are told apart by their expressions."""
    growth = parse_bound(complexity.growth or "")
    if growth is None:
        return False
    if not (growth.growth.exponential and limit.growth.exponential):
        return growth.growth > limit.growth
    n = of(Size(Measure.NUMBER, "n"))
    return not (parse_bound(complexity.expression) or growth).substitute(lambda _: n) <= limit.substitute(lambda _: n)


def _without_tests(report: FileReport, costs: dict[int, FunctionReport]) -> FileReport:
    """Each function still shares its list of findings with the report's."""
    program, *functions = (
        replace(costs[at], algorithms=each.algorithms, findings=each.findings) if at in costs else each
        for at, each in enumerate(report.program_and_functions, PROGRAM)
    )
    return replace(report, program=replace(program, name_span=_START), functions=functions)


def _gravest(demand: Demand, report: FileReport) -> list[_Objection]:
    assert report.program is not None
    subject = report.program if demand.target is None else report.functions[demand.target]
    objections = list(_objections(demand, report, subject))
    broken = [each for each in objections if each.outcome == "broken"]
    # A file that does not compile may be misread: its loops nested wrongly, or its algorithm unseen.
    if demand.flaw and demand.flaw.hides_code and demand.kind.is_limit:
        broken = []
    if demand.flaw and not (broken and demand.kind is not Kind.REQUIRE):
        span, message, hides_code = demand.flaw
        if broken and not hides_code:
            return [
                _Objection("broken", subject, f"{message}, and {wording.algorithm(demand.value)} is required", span)
            ]
        return [_Objection("uncertain", subject, message, span)]
    return broken or objections


def _objections(demand: Demand, report: FileReport, subject: FunctionReport) -> Iterator[_Objection]:
    if demand.kind is Kind.FUNCTION:
        yield _Objection("broken", subject, f"There is no function `{demand.value}`, which the constraints name")
    elif demand.kind.is_limit:
        each = [report.functions[index] for index in demand.reached]
        found = [objection for function in each if (objection := _against_limit(demand, report, function))]
        whole = _against_limit(demand, report, subject)
        yield from found
        if whole and all(objection.outcome not in ("broken", whole.outcome) for objection in found):
            yield whole
    else:
        reached = [subject, *(report.functions[index] for index in demand.reached)]
        search = _against_call if demand.kind is Kind.FORBID_CALLS else _against_algorithm
        yield from search(demand, report, reached)


def _against_limit(demand: Demand, report: FileReport, function: FunctionReport) -> _Objection | None:
    measure = demand.kind.removeprefix("max-")
    complexity = function.time if measure == "time" else function.space
    limit = parse_bound(demand.value)
    assert limit is not None
    cost = f"{_called(function, report)} takes {wording.bound(complexity)} {measure}"
    doubt = wording.doubt(complexity)
    if not doubt and not function.has_syntax_error and exceeds(complexity, limit):
        related = function.explanation if measure == "time" else []
        return _Objection("broken", function, f"{cost}, over the limit of {demand.value}", related=related)
    if doubt := doubt or _blind_spot([function]):
        return _Objection("uncertain", function, f"{cost}; the limit of {demand.value} is uncertain ({doubt})")
    return None


def _against_algorithm(demand: Demand, report: FileReport, reached: list[FunctionReport]) -> Iterator[_Objection]:
    def confidence(algorithms: Sequence[Algorithm]) -> float:
        return max((each.confidence for each in algorithms if each.name == demand.value), default=0.0)

    subject, name = reached[0], wording.algorithm(demand.value)
    holder = max([*reached[1:], subject], key=lambda function: confidence(function.algorithms))
    sureness = confidence([*holder.algorithms, *_of_classes(report, reached)])
    holder = holder if confidence(holder.algorithms) else subject
    status = "required" if demand.kind is Kind.REQUIRE else "forbidden"
    sureness = 0.0 if demand.unused else sureness
    is_unheard = demand.value not in DETECTED_ALGORITHMS and report.withdrawn is None
    is_sure = sureness >= (SURE_OF_LEARNED if demand.value in LEARNED_ALGORITHMS else _SURE)
    if (demand.is_recognised and demand.value not in (report.withdrawn or ())) or is_sure:
        if demand.kind is Kind.FORBID:
            yield _Objection("broken", holder, f"{_called(holder, report)} uses {name}, which is forbidden")
    elif sureness:
        message = f"{_called(holder, report)} may use {name}, which is {status} ({sureness:.0%} confidence)"
        yield _Objection("uncertain", holder, message)
    elif doubt := "only the model names it" if is_unheard else demand.doubt or _blind_spot(reached):
        message = f"{_called(subject, report)} shows no {name}, which is {status}, but that is uncertain ({doubt})"
        yield _Objection("uncertain", subject, message)
    elif demand.kind is Kind.REQUIRE:
        message = demand.unused or f"{_called(subject, report)} shows no {name}, which is required"
        yield _Objection("broken", subject, message)


def _of_classes(report: FileReport, reached: list[FunctionReport]) -> list[Algorithm]:
    """What the model sees only in the whole of a class, one of whose methods is reached."""
    of_functions = {each.name for function in report.functions for each in function.algorithms}
    starts = [function.span[:2] for function in reached if function is not report.program]
    used = (each for each in report.classes if any(each.span[:2] <= start < each.span[2:] for start in starts))
    return [found for each in used for found in each.algorithms if found.name not in of_functions]


def _against_call(demand: Demand, report: FileReport, reached: list[FunctionReport]) -> Iterator[_Objection]:
    subject = reached[0]
    for span, path, is_certain, called in demand.uses:
        outcome: Outcome = "broken" if is_certain else "uncertain"
        verb = "calls" if is_certain else "may call"
        around = [each for each in report.functions if not path and each.span[:2] <= span[:2] < each.span[2:]]
        holder = around[-1] if around else subject
        ban = "is forbidden" if called == f"`{demand.value}`" else f"the ban on `{demand.value}` forbids"
        message = f"{_called(holder, report)} {verb} {called}, which {ban}"
        related = [Note(span, f"{called} is used here", path)] if path else []
        yield _Objection(outcome, holder, message, None if path else span, related)
    if not demand.uses and (doubt := demand.doubt or _blind_spot(reached)):
        message = f"{_called(subject, report)} shows no forbidden call, but that is uncertain ({doubt})"
        yield _Objection("uncertain", subject, message)


def _blind_spot(functions: list[FunctionReport]) -> str | None:
    if any(function.has_syntax_error for function in functions):
        return "part of the code could not be parsed"
    if unresolved := next((function for function in functions if function.unknown_calls), None):
        return "; ".join(unresolved.assumptions[:3]) or wording.counted(unresolved.unknown_calls, "unknown call")
    return None


def _called(function: FunctionReport, report: FileReport) -> str:
    return "The program" if function is report.program else f"`{function.qualified_name}`"
