"""A linked list that is cut in two where a fast and a slow pointer find its middle.

    def split(head):  # O(n log n), estimated
        if not head or not head.next:
            return
        slow, fast = head, head.next
        while fast and fast.next:
            slow, fast = slow.next, fast.next.next
        second, slow.next = slow.next, None
        split(head)
        split(second)

Estimates that the two calls get the two halves, since it does not check the cut.
Near misses: pointers that move at the same pace, a single call.
"""

from __future__ import annotations

from bigolens.cost.domain import measures
from bigolens.cost.domain.scopes import Scope
from bigolens.cost.solve import links
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule
from bigolens.library import MAYBE_RECORDS


def solve(recurrence: Recurrence) -> Solution | None:
    lists = [head for head in recurrence.heads.values() if head.kind in MAYBE_RECORDS]
    if not lists or max(map(len, recurrence.traces)) != 2 or not any(map(_finds_middle, recurrence.scope.children)):
        return None
    nodes = measures.extent(recurrence.run, lists[0].members[0]).bound()
    return Solution(RecursionRule.DIVIDE, nodes, nodes.log(), is_proved=False, over_nodes=True)


def _finds_middle(scope: Scope) -> bool:
    paces = {len(head.members[1].route_from(head) or ()) for head in links.pointers(scope)}
    return (paces >= {1, 2} and not scope.is_recursion) or any(map(_finds_middle, scope.children))
