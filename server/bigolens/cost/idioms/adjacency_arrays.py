"""Adjacency lists in arrays: one table gives each vertex's first edge, and a table of links the next.

    def weigh(first: list[int], after: list[int], weights: list[int]):  # O(n + m), estimated
        whole = 0
        for vertex in range(len(first)):
            edge = first[vertex]
            while edge != -1:
                whole += weights[edge]
                edge = after[edge]

Estimates that the chains do not overlap.
Near misses: links that the outer loop writes, a walk that reads nothing but the links, vertices that may repeat.
"""

from __future__ import annotations

from bigolens.cost.domain.values import Role
from bigolens.cost.reasons import Reason
from bigolens.cost.solve import links
from bigolens.cost.solve.nesting import Likely, Nest
from bigolens.cost.summary import LoopRule, RecursionRule

_ONCE_EACH = (LoopRule.WORKLIST, RecursionRule.MARKED, RecursionRule.STRUCTURAL)


def likely_total(nest: Nest) -> Likely | None:
    outer, inner = nest.outer, nest.inner.scope
    chain = links.chain_in(inner) if nest.inner.rule is LoopRule.LINKS else None
    if chain is None or (longest := nest.longest_run()) is None:
        return None
    table, start = chain.table.base, chain.variable.members[0]
    vertex = start.index if start.role is Role.VIEW and start.base is not table and start.born >= outer.born else None
    if vertex is None or table in outer.activity.writes or table in inner.activity.tested:
        return None
    reads_edges = any(lookup.collection.base is not table for lookup in inner.activity.lookups)
    if reads_edges and (nest.outer_rule in _ONCE_EACH or vertex.role is not Role.VIEW):
        return Likely(Reason.DISJOINT_CHAINS, nest.totals.passes + longest)
    return None
