"""Trying the rules on each function's charges, and keeping the waste whose removal lowers a loop's growth."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bigolens import ir
from bigolens.analysis import Analysis
from bigolens.cost.summaries import Mode
from bigolens.cost.summary import Summary
from bigolens.findings import messages, ranking
from bigolens.findings.code import FunctionCode
from bigolens.findings.found import Found, lowers_growth
from bigolens.findings.repetition import site_across_calls, site_in_loop
from bigolens.findings.rule import Rule
from bigolens.findings.rules import RULES
from bigolens.findings.sites import Site
from bigolens.library import library_for
from bigolens.report import Finding, FunctionReport, Note


class _Entry(NamedTuple):
    found: Found
    finding: Finding
    holder: FunctionReport


def attach(analysis: Analysis, is_test: bool = False) -> None:
    """Add the findings to the report of each function, and those of top-level code to the program's."""
    report, module, search = analysis.report, analysis.module, _Search(analysis, is_test)
    holders = list(zip(analysis.summaries.values(), report.functions, strict=True))
    if report.program is not None and not library_for(module.language).entry_point:
        script = analysis.store.summary(module.top_level)
        script = analysis.store.summary(module.top_level, Mode.PROGRAM) if script.reads_input else script
        holders.append((script, report.program))
    entries = [entry for summary, holder in holders for entry in search.entries(summary, holder)]
    for entry in sorted(_merged(entries), key=lambda entry: entry.finding.span):
        entry.holder.findings.append(entry.finding)


def _merged(entries: list[_Entry]) -> Iterator[_Entry]:
    """Of the findings that one change would end, the likeliest stands, and points to the others."""
    kept: dict[object, _Entry] = {}
    for entry in sorted(entries, key=lambda one: (one.found.site.is_across_calls, -one.finding.priority)):
        causes = entry.found.causes
        first = next((kept[cause] for cause in causes if cause in kept), None)
        if first is None:
            yield entry
        elif not entry.found.site.is_across_calls:
            first.finding.related.append(Note(entry.finding.span, "the same waste is here too"))
        kept |= dict.fromkeys(causes, first or entry)


class _Search:
    def __init__(self, analysis: Analysis, is_test: bool) -> None:
        self.store = analysis.store
        self.positions = analysis.positions
        self.module = analysis.module
        self.is_test = is_test
        self.helpers: dict[ir.Function, FunctionCode] = {}

    def entries(self, summary: Summary, holder: FunctionReport) -> list[_Entry]:
        entries = []
        if summary.free_of_waste_in != self.store.edition:
            self.store.pause()
            entries = [_Entry(found, finding, holder) for found, finding in self._own_findings(summary)]
            summary.free_of_waste_in = -1 if entries else self.store.edition
        for callback in self._unrun_callbacks(summary) if summary.unknown_calls else ():
            entries += self.entries(self.store.summary(callback), holder)
        return entries

    def _unrun_callbacks(self, summary: Summary) -> Iterator[ir.Function]:
        """A callback that goes to an unknown function is no part of this one's cost, but it runs at some time."""
        ran, pending = set(summary.callees.values()), [summary.function]
        while pending:
            for node in ir.walk(pending.pop().body):
                if isinstance(node, ir.Lambda) and not node.function.name:
                    if node.function in ran:
                        pending.append(node.function)
                    elif _may_repeat(node.function):
                        yield node.function

    def _own_findings(self, summary: Summary) -> Iterator[tuple[Found, Finding]]:
        found = list(self._waste(summary)) if summary.charges_as_counted else []
        worthwhile: list[Found] = []
        # Moving work out of the loop is the last resort: any other fix that covers it goes first.
        for one in sorted(found, key=lambda one: (one.waste.counts_logs, one.node.start, -one.node.end)):
            if any(map(one.is_covered_by, worthwhile)) or not lowers_growth(one, found):
                continue
            if finding := self._finding(one, ranking.priority(one, found, self.is_test)):
                worthwhile.append(one)
                yield one, finding

    def _waste(self, summary: Summary) -> Iterator[Found]:
        code = FunctionCode(summary, self.store, self.helpers)
        for charge in summary.charges_as_counted:
            if not _rules_for(charge.steps[-1].rule) or not charge.steps[-1].factor.sizes:
                continue
            if found := _detect(site_in_loop(code, charge)) or _detect(site_across_calls(code, charge)):
                yield found

    def _finding(self, found: Found, priority: int) -> Finding | None:
        if (worded := messages.worded(found)) is None:
            return None
        span = self.positions.span(found.node.start, found.node.end)
        severity = ranking.severity(priority)
        finding = Finding(found.rule.name, severity, span, worded.message, worded.related, priority=priority)
        # Fixes are written in the language that a dialect is only read as.
        is_fixable = not (
            self.module.dialect or found.site.is_across_calls or found.site.code.function.has_syntax_error
        )
        if found.waste.repair and is_fixable:
            from bigolens.findings.fixes import offer  # Most files need none, and the server starts sooner.

            offer(finding, found.site.code, found.waste.repair, self.positions)
        return finding


def _detect(site: Site | None) -> Found | None:
    if site is None or site.is_far_fetched:
        return None
    for rule in _rules_for(site.work.rule):
        if (rule.across_calls or not site.is_across_calls) and (waste := rule.detect(site)) is not None:
            is_repeated = not site.is_of_fixed_size and (site.loop is site.work or not site.runs_once)
            return Found(rule, site, waste) if is_repeated and site.is_readable else None
    return None


def _may_repeat(function: ir.Function) -> bool:
    return any(isinstance(node, ir.Loop | ir.ForEach | ir.Lambda) for node in ir.walk(function.body))


@cache
def _rules_for(step: str) -> list[Rule]:
    return [rule for rule in RULES.values() if step in rule.steps]
