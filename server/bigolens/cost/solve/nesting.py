"""An inner loop that no rule amortises, as the idioms that may know its total see it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bigolens.bounds.algebra import Bound
from bigolens.cost.domain.scopes import InnerLoop, Scope
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve.amortisation import Totals
from bigolens.cost.summary import LoopRule, RecursionRule


class Likely(NamedTuple):
    """What an inner loop's passes are taken to add up to, and why. Without a reason it is proved."""

    reason: Reason | None
    total: Bound


class Nest(NamedTuple):
    totals: Totals
    outer_rule: LoopRule | RecursionRule
    inner: InnerLoop

    @property
    def outer(self) -> Scope:
        return self.totals.scope

    def longest_run(self) -> Bound | None:
        """The most passes that the inner loop makes at a time; None where a general rule has their total."""
        if self.totals.total(self.inner.passes) is not None:
            return None
        return self.totals.symbols.widened(self.inner.passes.bound, self.outer.born)


def estimate_totals(
    totals: Totals, rule: LoopRule | RecursionRule, likely_total: Callable[[Nest], Likely | None]
) -> None:
    run, scope = totals.run, totals.scope
    if not scope.inner_loops:
        return
    charged = {size for charge in scope.charges for size in charge.bound.sizes}
    for inner in (one for one in scope.inner_loops if one.passes.size in charged):
        likely = likely_total(Nest(totals, rule, inner))
        if likely is None:
            continue
        if likely.reason is None:
            totals.assume(inner.passes, likely.total)
            continue
        run.estimate(Doubt(likely.reason), space_too=False)
        totals.assume(inner.passes, run.invariant(likely.total, Meaning.GUESS).bound)
        for charge in scope.charges:
            charge.steps = tuple(
                step._replace(rule=LoopRule.GUESS) if step.node is inner.scope.node else step for step in charge.steps
            )
