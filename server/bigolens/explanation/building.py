"""Putting a function's breakdown together."""

from collections.abc import Iterator
from dataclasses import replace

from bigolens import ir, wording
from bigolens.analysis import Analysis
from bigolens.cost.derivation import Derivation
from bigolens.cost.summaries import Summaries
from bigolens.cost.summaries.retracing import retrace
from bigolens.cost.summaries.running import Mode
from bigolens.cost.summary import Summary
from bigolens.explanation import grounds, sentences, space_tree, time_tree
from bigolens.explanation.writer import Writer
from bigolens.report import Account, Breakdown, FunctionReport, Part
from bigolens.reporting import Reporter


def explain(analysis: Analysis, summary: Summary) -> Breakdown:
    """Of one of the analysis's functions, or of its program. It has the rules' bounds; `shown` fits it to others."""
    reporter = Reporter(analysis.module)
    return _breakdown(reporter, summary, _derivation(analysis.store, summary), reporter.function_report(summary))


def explain_made_up(analysis: Analysis, function: ir.Function) -> tuple[FunctionReport, Breakdown]:
    """Of a function that stands for a selection, and so has no summary yet."""
    reporter = Reporter(analysis.module)
    summary, derivation = retrace(analysis.store, function)
    report = reporter.function_report(summary)
    return report, _breakdown(reporter, summary, derivation, report)


def _derivation(store: Summaries, summary: Summary) -> Derivation:
    """The time's tree comes from the summary itself. The details count only if a new run gives the same bounds."""
    for mode in (Mode.FUNCTION, Mode.PROGRAM) if summary.time_basis != "unknown" else ():
        again, derivation = retrace(store, summary.function, mode)
        if (again.time, again.space) == (summary.time, summary.space):
            return derivation
    return Derivation()


def _breakdown(reporter: Reporter, summary: Summary, derivation: Derivation, report: FunctionReport) -> Breakdown:
    if summary.time_basis == "unknown":
        time = Account(wording.bound(report.time), f"There is no honest bound: {report.time.reason}.")
        return Breakdown(time, Account(wording.bound(report.space), "It is not known either."), [], report.assumptions)
    writer = Writer(reporter, summary)
    summary = _in_its_letters(summary, writer)
    time, space = time_tree.account(summary, derivation, writer), space_tree.account(summary, derivation, writer)
    time.bound, space.bound = wording.bound(report.time), wording.bound(report.space)
    _without_repeats(time.parts + space.parts)
    return Breakdown(time, space, grounds.of_estimate(summary, derivation, writer), report.assumptions)


def _in_its_letters(summary: Summary, writer: Writer) -> Summary:
    """Sizes that share a letter become one, so that the tree's arithmetic is the one that the reader sees."""
    charges = [
        charge._replace(
            bound=writer.merged(charge.bound),
            steps=tuple(step.with_factor(writer.merged(step.factor)) for step in charge.steps),
        )
        for charge in summary.charges
    ]
    return replace(summary, time=writer.merged(summary.time), space=writer.merged(summary.space), charges=charges)


def _without_repeats(parts: list[Part]) -> None:
    """A general fact is told where it is first read, and an argument once among siblings."""
    told: set[str] = set()
    for part in _in_reading_order(parts):
        part.reasons = [reason for reason in part.reasons if reason not in told]
        told |= sentences.GENERAL.intersection(part.reasons)
    _without_repeats_among_siblings(parts)


def _in_reading_order(parts: list[Part]) -> Iterator[Part]:
    """What is inside a callee or off the dominant path comes last, since a panel may keep it closed."""
    closed: list[Part] = []
    waiting = parts[::-1]
    while waiting:
        part = waiting.pop()
        yield part
        if part.callee or (part.cost and not part.is_dominant):
            closed += part.parts
        else:
            waiting += part.parts[::-1]
    if closed:
        yield from _in_reading_order(closed)


def _without_repeats_among_siblings(parts: list[Part]) -> None:
    told: set[str] = set()
    for part in sorted(parts, key=lambda part: not part.is_dominant):
        part.reasons = [reason for reason in part.reasons if reason not in told]
        told.update(part.reasons)
        _without_repeats_among_siblings(part.parts)
