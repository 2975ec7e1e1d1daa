"""An in-order walk with a stack: go down one side of a tree, then take a node back and turn to its other side.

    def smallest(node, count: int):  # O(n + m), derived
        above = []
        for _ in range(count):
            while node:
                above.append(node)
                node = node.left
            node = above.pop().right

Proves that all the descents together pass each node once, however the outer loop is counted.
Near misses: a walk that starts again from the root, or from the side that it has come down.
"""

from __future__ import annotations

from bigolens.bounds.algebra import Measure
from bigolens.cost.domain import measures
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.solve import links
from bigolens.cost.solve.nesting import Likely, Nest
from bigolens.cost.summary import LoopRule


def likely_total(nest: Nest) -> Likely | None:
    outer, inner = nest.outer, nest.inner.scope
    if nest.inner.rule is not LoopRule.LINKS or outer.is_recursion:
        return None
    for walker in links.pointers(inner):
        start, lower = walker.members[:2]
        stacks = {push.collection.base for push in inner.activity.pushes if push.value is walker}
        is_fed_elsewhere = any(
            one.collection.base in stacks and one.value is not walker for one in outer.activity.pushes
        )
        if is_fed_elsewhere or not any(map(outer.activity.removes_from, stacks)):
            continue
        is_carried = start.scope is outer and len(start.members) > 1
        if not _goes_on(start.members[1] if is_carried else start, walker, lower.step, stacks):
            continue
        if is_carried and not any(_holds_some(nest, stack) for stack in stacks):
            return Likely(None, measures.extent(nest.totals.run, start.members[0]).bound())
        return Likely(None, nest.totals.symbols.widened(nest.inner.passes.bound, outer.born))
    return None


def _holds_some(nest: Nest, stack: Value) -> bool:
    length = nest.outer.carried.get((stack, Measure.SIZE))
    return length is None or bool(length.entry.terms)


def _goes_on(start: Value, walker: Value, side: object, stacks: set[Value]) -> bool:
    """Whether the next descent starts where this one ended, or on the other side of a node from the stack."""
    if start.role is Role.JOIN:
        return all(_goes_on(option, walker, side, stacks) for option in start.members)
    if start.is_null or (start.role is Role.AFTER and start.members[0] is walker.members[0]):
        return True
    node = start.parent
    return start.is_field and start.step != side and node is not None and node.base in stacks
