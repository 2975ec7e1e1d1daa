"""Trying the rules on each function's charges, and reporting the waste whose removal lowers a loop's growth."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bigolens import ir
from bigolens.analysis import Analysis
from bigolens.bounds.algebra import ONE, Bound, total
from bigolens.bounds.notation import ELEMENT, Naming
from bigolens.cost.summaries import Mode
from bigolens.cost.summary import Charge, Summary
from bigolens.facts.syntax import holds
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.rules import RULES
from bigolens.findings.sites import ITEMS, PASSES, Site, is_own, repeating_loop
from bigolens.library import library_for
from bigolens.report import Finding
from bigolens.reporting import Reporter, naming_of


class Found(NamedTuple):
    rule: Rule
    site: Site
    waste: Waste

    @property
    def node(self) -> ir.Node:
        return self.waste.node if self.waste.is_own or self.site.is_own else self.site.anchor

    @property
    def collection(self) -> str:
        return self.waste.about or self.site.operand.name or self.site.label

    def removes(self, charge: Charge) -> bool:
        module = (self.site.code.function if self.waste.is_own else self.site.work.function).module
        steps = charge.steps[self.site.depth :]
        parts = (self.waste.node, *self.waste.also)
        return charge is self.site.charge or any(
            step.function.module is module and holds(part, step.node) for step in steps[1:] for part in parts
        )


def attach(analysis: Analysis) -> None:
    """Add the findings to the report of each function, and those of top-level code to the program's."""
    report, module, search = analysis.report, analysis.module, _Search(analysis)
    for summary, function in zip(analysis.summaries.values(), report.functions, strict=True):
        function.findings += search.findings(summary)
    if report.program is not None and not library_for(module.language).entry_point:
        script = analysis.store.summary(module.top_level)
        script = analysis.store.summary(module.top_level, Mode.PROGRAM) if script.reads_input else script
        report.program.findings += search.findings(script)


class _Search:
    def __init__(self, analysis: Analysis) -> None:
        self.store = analysis.store
        self.positions = analysis.positions
        self.module = analysis.module
        self.helpers: dict[ir.Function, FunctionCode] = {}

    def findings(self, summary: Summary) -> list[Finding]:
        if summary.is_free_of_waste or summary.function.has_syntax_error:
            return []
        findings = self._own_findings(summary) if summary.charges else []
        for callback in self._unrun_callbacks(summary) if summary.unknown_calls else ():
            findings += self.findings(self.store.summary(callback))
        summary.is_free_of_waste = not findings
        return findings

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

    def _own_findings(self, summary: Summary) -> list[Finding]:
        found = list(self._waste(summary))
        worthwhile: list[Found] = []
        # Moving work out of the loop is the last resort: any other fix that covers it goes first.
        for one in sorted(found, key=lambda one: (one.waste.counts_logs, one.node.start, -one.node.end)):
            if _lowers_growth(one, found) and not any(_repeats(one, other) for other in worthwhile):
                worthwhile.append(one)
        return [self._finding(one) for one in sorted(worthwhile, key=lambda one: one.node.start)]

    def _waste(self, summary: Summary) -> Iterator[Found]:
        code = FunctionCode(summary, self.store, self.helpers)
        for charge in summary.charges:
            depth = repeating_loop(charge, summary.function)
            if depth is None or not charge.steps[-1].factor.sizes:
                continue
            site = Site(code, charge, depth)
            if site.is_far_fetched:
                continue
            for rule in _rules_for(site.work.rule):
                if (waste := rule.detect(site)) is not None:
                    if not site.is_of_fixed_size and (site.loop is site.work or not site.runs_once):
                        yield Found(rule, site, waste)
                    break

    def _finding(self, found: Found) -> Finding:
        site, waste, span = found.site, found.waste, self.positions.span
        naming = naming_of(site.code.summary)
        if (plain := site.in_plain_sizes()) and (restated := found.rule.detect(plain)):
            site, waste, naming = plain, restated, Naming((), [], "")
        now = site.charge.bound
        cost = naming.expression(now)
        after = "" if waste.after is None else f": that costs {naming.expression(waste.after)}"
        meanings = naming.variables(now, waste.after or now).items()
        legend = ", ".join(f"{letter} = {_spelled(meaning)}" for letter, meaning in meanings)
        message = f"{waste.problem}, which costs {cost} ({legend}). {waste.remedy}{after}."
        steps = [step for step in site.charge.steps[site.depth :] if step.factor.sizes and step.kind != "call"]
        elsewhere = [step for step in steps if not is_own(step, site.code.function) or step.node is not found.node]
        reporter = Reporter(self.module)
        related = [reporter.note(step, naming) for step in elsewhere]
        finding = Finding(
            found.rule.name, "warning", span(found.node.start, found.node.end), message, related, priority=50
        )
        # Fixes are written in the language that a dialect is only read as.
        if waste.repair and not self.module.dialect:
            from bigolens.findings.fixes import offer  # Most files need none, and the server starts sooner.

            offer(finding, site.code, waste.repair, self.positions)
        return finding


def _spelled(meaning: str) -> str:
    return meaning if meaning in (PASSES.root, ITEMS.root) else f"`{meaning}`"


def _may_repeat(function: ir.Function) -> bool:
    return any(isinstance(node, ir.Loop | ir.ForEach | ir.Lambda) for node in ir.walk(function.body))


@cache
def _rules_for(step: str) -> list[Rule]:
    return [rule for rule in RULES.values() if step in rule.steps]


def _repeats(one: Found, other: Found) -> bool:
    """One warning is enough for a place, and for all that one loop does to one collection."""
    same_loop = one.rule is other.rule and one.site.loop.node is other.site.loop.node
    same_place = (one.node.start, one.node.end) == (other.node.start, other.node.end)
    same_collection = same_loop and one.collection == other.collection
    return same_place or same_collection or other.removes(one.site.charge)


def _lowers_growth(found: Found, others: list[Found]) -> bool:
    """Whether the loop grows more slowly once all its waste is gone. It may also do work that no fix removes."""
    site, after = found.site, found.waste.after
    now = site.charge.bound
    if after is not None and after.growth >= now.growth:
        return False
    if site.loop is site.work:
        return True
    left = [
        charge.bound
        for charge in site.code.summary.charges
        if len(charge.steps) > site.depth + 1
        and charge.steps[site.depth].node is site.loop.node
        and not any(other.removes(charge) for other in others)
    ]
    whole = total(left)
    needed, wasted = _without_elements(whole, now).growth, now.growth
    if not found.waste.counts_logs:
        needed, wasted = needed._replace(logs=0), wasted._replace(logs=0)
    return not now <= whole and needed < wasted


def _without_elements(bound: Bound, wasted: Bound) -> Bound:
    """Going through each item's own parts is one pass over the input, and a guess at other work hides no waste."""
    minor = (size for size in bound.sizes - wasted.sizes if ELEMENT in size.path or size.measure == "guess")
    return bound.substitute(dict.fromkeys(minor, ONE).get)
