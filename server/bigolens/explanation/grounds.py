"""What an estimate rests on: each doubt at its place, with what it puts into the bound."""

from bigolens.bounds.algebra import Bound, tidy, total
from bigolens.cost.derivation import Derivation, Site
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summary import Step, StepKind, Summary
from bigolens.explanation.writer import Writer
from bigolens.facts.syntax import holds
from bigolens.report import Part
from bigolens.reporting import doubt_text

_MOST_DOUBTS = 8
_ABOUT_THE_COUNT = (Reason.UNBOUNDED_LOOP, Reason.UNBOUNDED_RECURSION, Reason.LONG_CYCLE, Reason.INPUT_LIMIT)


def of_estimate(summary: Summary, derivation: Derivation, writer: Writer) -> list[Part]:
    if summary.doubt is None or "estimated" not in (summary.time_basis, summary.space_basis):
        return []
    doubts = {summary.doubt: None} | derivation.doubts
    parts = [_part(summary, doubt, site, writer) for doubt, site in doubts.items()]
    # Those that give the bound a factor matter most.
    parts.sort(key=lambda part: not part.count)
    if len(parts) > _MOST_DOUBTS + 1:
        parts[_MOST_DOUBTS:] = [Part(f"{len(parts) - _MOST_DOUBTS} more guesses")]
    certain = summary.certain_time
    if summary.time_basis == "estimated" and certain.growth < summary.time.growth and writer.has_letters_for(certain):
        parts.append(
            Part("if the guessed sizes turned out to be constant", count=f"the time would be {writer.big_o(certain)}")
        )
    return parts


def _part(summary: Summary, doubt: Doubt, site: Site | None, writer: Writer) -> Part:
    part = Part(doubt_text(doubt, summary.function))
    if shared := [charge for charge in summary.charges if charge.recorded and charge.recorded.doubt == doubt]:
        first, cost = shared[0].steps[0], tidy(total(charge.bound for charge in shared))
        part.place, part.count = writer.place(first.function.module, first.node), _in_all(cost, writer)
        return part
    step = _step_in_doubt(summary, doubt, site)
    if step:
        site = Site(step.function, step.node)
    if site:
        part.place = writer.place(site.function.module, site.node)
    if step:
        part.count = _effect(summary, doubt, step, writer)
    return part


def _effect(summary: Summary, doubt: Doubt, step: Step, writer: Writer) -> str:
    """Nothing where that would take a letter that the bound does not have."""
    if step.repeats and doubt.reason not in _ABOUT_THE_COUNT:
        inside = (charge for charge in summary.charges if any(_is_within(one, step) for one in charge.steps))
        return _in_all(tidy(total(charge.bound for charge in inside)), writer)
    if not writer.has_letters_for(step.factor):
        return ""
    if step.repeats:
        return f"counted as {writer.factor(step.factor)} {'calls' if step.kind is StepKind.RECURSION else 'passes'}"
    return f"counted as {writer.big_o(step.factor)}"


def _in_all(cost: Bound, writer: Writer) -> str:
    return f"counted as {writer.big_o(cost)} in all" if writer.has_letters_for(cost) else ""


def _is_within(inner: Step, outer: Step) -> bool:
    return inner.function is outer.function and holds(outer.node, inner.node)


def _step_in_doubt(summary: Summary, doubt: Doubt, site: Site | None) -> Step | None:
    """A recursion is solved after its last statement, so its doubt has no place of its own."""
    steps = [step for charge in summary.charges for step in charge.steps if step.factor.sizes]
    if doubt.reason is Reason.UNBOUNDED_RECURSION:
        recursions = (step for step in steps if step.kind is StepKind.RECURSION)
        if found := next((step for step in recursions if step.function.name == doubt.subject), None):
            return found
    at_site = (step for step in steps if site and step.node is site.node)
    return max(at_site, key=lambda step: step.factor.growth, default=None)
