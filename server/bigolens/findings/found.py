"""Waste that a rule has found, and how it stands to the other work of its loop."""

from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound, Log, of_terms, total
from bigolens.cost.summary import Charge, StepKind
from bigolens.facts.syntax import holds, path_of
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site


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

    @property
    def macro(self) -> str | None:
        """The name of the macro whose expansion holds the work."""
        work = self.site.work
        return work.function.module.macro_uses.get((work.node.start, work.node.end))

    @property
    def causes(self) -> list[object]:
        """The work itself, which several loops may reach, and the collection that one function misuses."""
        site, code, rule = self.site, self.site.code, self.rule.name
        if self.macro:
            return [(rule, self.macro)]
        causes: list[object] = [(rule, site.work.node)]
        variable = self.waste.variable or site.collection
        if self.rule.mends_collection and (self.waste.about or path_of(site.collection)):
            causes.append((rule, code.function, self.collection))
        elif site.is_own and variable is not None and path_of(variable):
            # The branches and inner loops of one statement.
            *_, statement = site.anchor, *code.ancestors(site.anchor)
            causes.append((rule, statement, code.declarer(variable), path_of(variable), self.waste.about))
        return causes

    def removes(self, charge: Charge) -> bool:
        """Whether the fix does away with a charge: it is part of the waste, or only handles its result."""
        module = (self.site.code.function if self.waste.is_own else self.site.work.function).module
        below = charge.steps[0 if self.site.is_across_calls else self.site.depth + 1 :]
        parts = (self.waste.node, *self.waste.also)
        return charge.steps[-1] is self.site.work or any(
            holds(part, step.node) or (step.kind is StepKind.OPERATION and holds(step.node, part))
            for step in below
            if step.function.module is module
            for part in parts
        )

    def is_covered_by(self, other: "Found") -> bool:
        """One finding is enough for a place, and for all that one loop does to one collection."""
        is_same_loop = self.rule is other.rule and self.site.loop.node is other.site.loop.node
        is_same_place = (self.node.start, self.node.end) == (other.node.start, other.node.end)
        is_same_collection = is_same_loop and self.collection == other.collection
        return is_same_place or is_same_collection or other.removes(self.site.charge)


def lowers_growth(found: Found, others: list[Found]) -> bool:
    """Whether a term of the loop's cost goes once all its waste is gone. Work on other sizes hides none."""
    now, after = found.waste.cost or found.site.charge.bound, found.waste.after
    if after is not None and after.growth >= now.growth:
        return False
    if found.site.loop is found.site.work:
        return True
    return not (now if found.waste.counts_logs else _without_logs(now)) <= needed_work(found, others)


def needed_work(found: Found, others: list[Found]) -> Bound:
    """What the loop costs with all its waste gone."""
    site = found.site
    left = [one for one in site.code.summary.charges_as_counted if not any(other.removes(one) for other in others)]
    if site.is_across_calls:
        return site.loop.factor * total(charge.bound for charge in left)
    inner = (one for one in left if len(one.steps) > site.depth + 1 and one.steps[site.depth].node is site.loop.node)
    return total(charge.bound for charge in inner if not _is_special_case(site, charge))


def _is_special_case(site: Site, charge: Charge) -> bool:
    """Whether other work waits for a count to come to one value, and the waste does not."""
    code, node = site.code, charge.steps[site.depth + 1].node
    branches = (one for one in code.ancestors(node, site.loop.node) if isinstance(one, ir.If))
    tests = (one.test for one in branches if any(holds(part, node) for part in one.then))
    equalities = (test for test in tests if isinstance(test, ir.Op) and test.op == "==")
    if not any(code.operation(side) == "size" for test in equalities for side in test.args):
        # So it is for a helper's own work, which stands in no statement of this function.
        return False
    return not any(holds(one, site.anchor) for one in code.block_of(code.statement_of(node)) or ())


def _without_logs(bound: Bound) -> Bound:
    return of_terms(frozenset(factor for factor in term if not isinstance(factor[0], Log)) for term in bound.terms)
