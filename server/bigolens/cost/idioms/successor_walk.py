"""Deleting from a search tree: the walk for a successor starts only where the search ends.

    def delete(node, key):  # O(n), estimated
        if key < node.key:
            node.left = delete(node.left, key)
        elif key > node.key:
            node.right = delete(node.right, key)
        else:
            node.key = least(node.right).key
            node.right = delete(node.right, node.key)
        return node

    def least(node):
        return least(node.left) if node.left else node

Estimates that a second walk down the structure runs once in all.
Near misses: a recursion that goes down both sides, or that has no third call.
"""

from __future__ import annotations

from bigolens.cost.domain.scopes import PendingCharge
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import LoopRule, RecursionRule


def runs_once(recurrence: Recurrence, solution: Solution, charge: PendingCharge) -> bool:
    is_search = solution.rule is RecursionRule.STRUCTURAL and all(len(trace) == 1 for trace in recurrence.traces)
    is_walk = charge.steps[-1].rule in (LoopRule.LINKS, RecursionRule.STRUCTURAL)
    return is_search and len(recurrence.calls) > 2 and is_walk
