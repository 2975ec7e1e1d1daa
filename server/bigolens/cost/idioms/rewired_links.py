"""Nested loops that follow links while they change them: Morris traversal, or reversing a list in groups.

    def flatten(node):  # O(n), estimated
        while node:
            if node.left:
                last = node.left
                while last.right:
                    last = last.right
                last.right, node.right, node.left = node.right, node.left, None
            node = node.right

Estimates that each node is passed once, where the inner walk takes a stretch of its own. Otherwise it keeps the
product of the two loops, but as an estimate.
Near misses: loops that change no link, an inner walk that starts from the head each time.
"""

from __future__ import annotations

from bigolens.cost.domain.scopes import InnerLoop, Scope
from bigolens.cost.domain.values import Value
from bigolens.cost.reasons import Reason
from bigolens.cost.solve import links
from bigolens.cost.solve.nesting import Likely, Nest
from bigolens.cost.summary import LoopRule, RecursionRule


def likely_total(nest: Nest) -> Likely | None:
    outer, rule = nest.outer, nest.outer_rule
    if not outer.activity.stores_links:
        return None
    follows_links = rule == RecursionRule.STRUCTURAL or (
        rule in (LoopRule.LINKS, LoopRule.GUESS) and links.pointers(outer)
    )
    if not follows_links or (longest := nest.longest_run()) is None:
        return None
    if _takes_a_stretch(outer, nest.inner):
        return Likely(Reason.REWIRED_ONCE, nest.totals.passes)
    if nest.inner.rule is LoopRule.LINKS and not outer.is_recursion:
        return Likely(Reason.REWIRED, nest.totals.passes * longest)
    return None


def _takes_a_stretch(outer: Scope, inner: InnerLoop) -> bool:
    """Whether a walk from the outer loop's node is cut short by a count, unlinks what it passes, or turns aside."""
    walkers = links.pointers(inner.scope)
    if not walkers or not all(walker.members[0].born >= outer.born for walker in walkers):
        return False
    in_variables = [head for cell, head in inner.scope.heads.items() if head in walkers and not cell.is_field]
    outer_steps_once = any(head.members[1].parent is head for head in links.pointers(outer))
    is_counted = inner.rule in (LoopRule.EACH, LoopRule.COUNTED) and not outer_steps_once
    return is_counted or not in_variables or any(_turns_aside(outer, walker) for walker in in_variables)


def _turns_aside(outer: Scope, walker: Value) -> bool:
    """One step left and then all the way right, or the like: no two such paths of a tree meet."""
    start, later = walker.members[:2]
    first = start.members[1] if start in links.pointers(outer) else start
    return first.is_field and later.is_field and first.step != later.step
