"""Following links that are kept in a table: a disjoint-set forest, or a failure function.

    def find(parent: list[int], x: int):  # O(n), derived
        while parent[x] != x:
            x = parent[x]
        return x

Proves one link for each entry, given that the links have no cycle. Path compression or union by rank makes that
logarithmic, and both together constant. Ranks count where they are kept up and put the smaller root under the larger.
Near misses: a subscript that does not come from the variable itself, a recursion with a second changing parameter,
a comparison of ranks that decides nothing or goes the wrong way.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure
from bigolens.bounds.exact import UNITY
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Count, Scope
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import balancing, links
from bigolens.cost.solve.balancing import Balance
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule, RecursionRule
from bigolens.edits import NEW_FUNCTION


def count(loop: WhileLoop) -> Count | None:
    scope = loop.scope
    if (chain := links.chain_in(scope)) is None:
        return None
    depth = _chain_length(loop.run, scope, chain.table)
    carried = scope.carried.get((chain.variable, Measure.NUMBER))
    is_failure_table = chain.variable.members[0].role is Role.HEAD and chain.table.base not in scope.activity.writes
    if carried is not None and is_failure_table and _stays_positive(scope, carried):
        # It leads to a shorter prefix, so each link gives back at least one step.
        carried.next = carried.local.poly - UNITY
        return Count(LoopRule.LINKS, depth, [carried.entry])
    return Count(LoopRule.LINKS, depth)


def solve(recurrence: Recurrence) -> Solution | None:
    if len(recurrence.heads) != 1:
        return None
    (head,) = recurrence.heads.values()
    tables = [links.table_between(head, value) for value in recurrence.passed(head)]
    if tables[0] is None or not all(tables):
        return None
    depth = _chain_length(recurrence.run, recurrence.scope, tables[0])
    return Solution(RecursionRule.DECREASE, depth, depth)


def _stays_positive(scope: Scope, carried: Carried) -> bool:
    return any(guard.slack.coefficient(carried.local.size) > 0 for guard in scope.flow.guards if guard.subject is None)


def _chain_length(run: Run, scope: Scope, table: Value) -> Bound:
    entries, function = measures.final_peak(run, table).bound, run.frame.function
    name = _name_in_source(run, table)
    compresses = table.base in scope.activity.writes or any(
        balancing.links_stored(ir.walk(loop.body), name)
        for loop in run.overview.nodes
        if isinstance(loop, ir.Loop | ir.ForEach) and loop.start > scope.node.start
    )
    relatives = [other for other in function.module.functions if other.owner is function.owner]
    unions = [function.outer] if function.outer is not None else relatives
    union = max(unions, key=lambda one: balancing.of_unions_in(one, name), default=function)
    balance = balancing.of_unions_in(union, name)
    is_ranked = balance is not Balance.NONE
    if balance is Balance.LIKELY:
        run.estimate(Doubt(Reason.BALANCED, union.name), space_too=False)
    run.definitions.note_use(NEW_FUNCTION, *relatives)
    if compresses and is_ranked:
        run.assume("union-find with path compression and ranks counts as O(1), amortised")
        return ONE
    return entries.log() if (compresses or is_ranked) and _stops_at_root(scope, table) else entries


def _stops_at_root(scope: Scope, table: Value) -> bool:
    """It tests an entry, or compares a variable with the one that trails it."""
    heads = set(scope.heads.values())
    trails = any(head.members[-1] in heads - {head} for head in heads)
    return table.base in scope.activity.tested or trails


def _name_in_source(run: Run, table: Value) -> str:
    """A helper may know the table by another name than its caller does."""
    cells = run.frame.cells.values()
    own = (cell.name for cell in cells if cell.initial is not None and cell.initial.base is table.base)
    return next(own, table.base.name.rpartition(".")[2])
