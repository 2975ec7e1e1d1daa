"""Products that are a ceiling on the cost, but that the code gives no reason to think any input reaches.

Multiplying an inner cost by a loop's passes is always safe. It is tight if the inner cost can be at its highest in
most passes. In the cases here that depends on the data, so a bound that rests on one is an estimate.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Measure
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import InnerLoop, PendingCharge, Scope
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import marking
from bigolens.cost.summary import LoopRule
from bigolens.library import HASHED


def doubt_about(run: Run, scope: Scope, rule: str, charge: PendingCharge) -> Doubt | None:
    """For a charge that each pass of `scope`, which `rule` counted, pays in full."""
    operand = charge.operand
    if operand is not None and charge.steps[-1].repeats and _may_stay_small(run, operand):
        return Doubt(Reason.MAY_STAY_SMALL, operand.name or operand.base.name)
    nodes = {step.node for step in charge.steps}
    inner_loops = (one for one in scope.inner_loops if one.scope.node in nodes)
    return Doubt(Reason.MAY_NOT_REPEAT) if any(_may_not_repeat(run, scope, rule, one) for one in inner_loops) else None


def _may_not_repeat(run: Run, scope: Scope, rule: str, inner: InnerLoop) -> bool:
    shares_nodes = inner.rule is LoopRule.LINKS and rule == LoopRule.WORKLIST
    return (
        shares_nodes
        or _runs_when_unmarked(scope, inner)
        or _is_skipped_over(run, scope, inner)
        or _counts_down_an_entry(run, inner)
    )


def _may_stay_small(run: Run, collection: Value) -> bool:
    """Letters and computed keys may repeat, and what is added to a table may spread over its rows."""
    base = collection.base
    if base.role is not Role.NEW:
        return False
    if collection.container is not None:
        is_any_row = collection.index is None or collection.index.literal is None
        return is_any_row and collection.kind != "array" and base.pool is not None and bool(base.pool.sizes_seen)
    keys = run.heap.added_keys.get(base, [None])
    are_items = all(key is not None and key.role is Role.VIEW and key.kind != "character" for key in keys)
    return collection.kind in HASHED and not are_items


def _runs_when_unmarked(scope: Scope, inner: InnerLoop) -> bool:
    """It writes to the table whose entries decide whether it runs."""
    deciding = {table for branch in inner.passes.read_in for table in branch.tested}
    deciding |= {table for table in marking.tested_and_written(scope) if scope.flow.has_continue}
    return not deciding.isdisjoint(inner.scope.activity.writes)


def _is_skipped_over(run: Run, scope: Scope, inner: InnerLoop) -> bool:
    """It scans until the data stops it, and the outer loop's position jumps by the length of such a scan."""
    if inner.passes.runs_out or inner.rule is not LoopRule.COUNTED:
        return False
    scans = {one.passes.size for one in scope.inner_loops}
    tested = {size for guard in scope.flow.guards if guard.is_stated for size in guard.slack.sizes()}
    positions = (one for one in scope.carried.values() if one.measure is Measure.NUMBER and one.local.size in tested)
    outcomes = (after for one in positions for after in run.symbols.outcomes(one.next, scope.born))
    return any(not scans.isdisjoint(after.sizes()) for after in outcomes)


def _counts_down_an_entry(run: Run, inner: InnerLoop) -> bool:
    """It may run for as long as an entry is large, unless one of its other exits comes first."""
    is_by_entry = any(run.symbols.involves(slack, Meaning.ELEMENT) for slack in inner.passes.slacks)
    stops = sum(guard.is_stated for guard in inner.scope.flow.guards) + (inner.rule is LoopRule.EACH)
    return is_by_entry and inner.rule in (LoopRule.COUNTED, LoopRule.EACH) and stops > 1
