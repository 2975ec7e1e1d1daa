"""A walk over adjacency lists without marks, which ends only if they form a tree.

    def count(neighbours: list[list[int]], node: int, parent: int):  # O(V + E), derived
        size = 1
        for other in neighbours[node]:
            if other != parent:
                size += count(neighbours, other, node)
        return size

Proves one call for each vertex where the walk hands on its parent to skip it. Otherwise it estimates that, since
the lists may form an acyclic graph whose paths meet. Nothing makes a tree of a map that is handed in, in which any
two entries may name the same key, so there it estimates one call for each path.
Near misses: marks that are undone, or copied for each call.
"""

from __future__ import annotations

from collections.abc import Callable

from bigolens.bounds.algebra import exponential
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import marking
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule
from bigolens.library import MAPS


def solve(recurrence: Recurrence) -> Solution | None:
    if recurrence.copies_marks():
        return None
    for head in recurrence.heads.values():
        states = marking.reachable_states(recurrence.run, recurrence.scope, {head}, [])
        if states is None or not all(one.role is Role.VIEW and head in one.origins for one in recurrence.passed(head)):
            continue
        skips_parent = len(recurrence.heads) > 1 and all(head in call.arguments.values() for call in recurrence.calls)
        if not skips_parent and _follows_given_map(recurrence, head):
            paths = exponential(2.0, states)
            return Solution(RecursionRule.OVERLAPPING, paths, states, doubt=Doubt(Reason.SHARED_NODES))
        if skips_parent or not recurrence.undoes():
            branches = _number_of_branches(recurrence) if skips_parent and not _heeds_marks(recurrence) else None
            return Solution(RecursionRule.STRUCTURAL, states, states, is_proved=skips_parent, adds_up_to_calls=branches)
    return None


def solve_if_surely_a_tree(recurrence: Recurrence) -> Solution | None:
    walk = solve(recurrence)
    return walk if walk and walk.adds_up_to_calls else None


def _follows_given_map(recurrence: Recurrence, head: Value) -> bool:
    """Whether the calls branch over the entry of an input map, and nothing that they write can stop them."""
    activity = recurrence.scope.activity
    if not recurrence.branches or recurrence.memo or any(mark in activity.tested for mark in activity.writes):
        return False
    tables = [one.base for one in recurrence.passed(head)]
    given = [table for table in tables if table.role is Role.INPUT and table.path is not None]
    # The function around may well have made the map from a list of parents.
    is_made_nearby = any(recurrence.frame.function.is_outer_variable(one.path.root) for one in given if one.path)
    is_read_only = all(table.kind in MAPS and table not in activity.writes for table in tables)
    return is_read_only and given == tables and not is_made_nearby


def _heeds_marks(recurrence: Recurrence) -> bool:
    """Marks that are tested on the way down guard against cycles."""
    return any(mark in call.tested for call in recurrence.calls for mark in recurrence.scope.activity.writes)


def _number_of_branches(recurrence: Recurrence) -> Callable[[Local], bool]:
    """A tree has fewer edges than nodes, so the lengths of the rows add up to the calls."""
    walked = recurrence.walked()
    return lambda local: local.meaning is not Meaning.ELEMENT and bool(local.row and local.row.origins & walked)
