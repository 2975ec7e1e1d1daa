"""Whether a union keeps a disjoint-set forest shallow, by putting the smaller tree under the larger."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from bigolens import ir
from bigolens.facts.syntax import called, free_names, last_name

_Link = tuple[str | None, str | None]
"""The names in `table[child] = root`."""


class Balance(IntEnum):
    NONE = 0
    LIKELY = 1
    """Two ranks are compared, but the code does not show which root that puts under the other."""
    PROVED = 2


class _Comparison(NamedTuple):
    """`ranks[smaller] < ranks[larger]`, in any spelling."""

    ranks: str | None
    smaller: str | None
    larger: str | None


def of_unions_in(function: ir.Function, table: str | None) -> Balance:
    """`table` names the one that holds the links."""
    nodes = list(ir.walk(function.body, into_functions=True))
    stored, found = links_stored(nodes, table), Balance.NONE
    changed = {last_name(target.owner) for target in _entries_assigned(nodes)}
    branches = {node.test: node for node in nodes if isinstance(node, ir.If)}
    for node in nodes:
        compared = _comparison(node)
        if compared is None or compared.ranks not in changed:
            continue
        if {(compared.smaller, compared.larger), (compared.larger, compared.smaller)} & stored:
            branch = branches.get(node)
            found = max(found, Balance.LIKELY if branch is None else _of_branch(function, branch, compared, nodes))
    return found


def links_stored(nodes: Iterable[ir.Node], table: str | None = None) -> set[_Link]:
    """In the named table, or else in any."""
    return {
        (last_name(node.target.index), node.value.id)
        for node in nodes
        if isinstance(node, ir.Assign) and isinstance(node.target, ir.Index) and isinstance(node.value, ir.Name)
        if table in (None, last_name(node.target.owner))
    }


def _entries_assigned(nodes: Iterable[ir.Node]) -> list[ir.Index]:
    return [node.target for node in nodes if isinstance(node, ir.Assign) and isinstance(node.target, ir.Index)]


def _comparison(node: ir.Node) -> _Comparison | None:
    if not isinstance(node, ir.Op) or node.op not in ("<", ">", "<=", ">="):
        return None
    smaller, larger = node.args if node.op.startswith("<") else reversed(node.args)
    if not isinstance(smaller, ir.Index) or not isinstance(larger, ir.Index):
        return None
    compared = _Comparison(last_name(smaller.owner), last_name(smaller.index), last_name(larger.index))
    return compared if compared.smaller != compared.larger else None


def _of_branch(function: ir.Function, branch: ir.If, compared: _Comparison, nodes: list[ir.Node]) -> Balance:
    """The side on which the comparison holds links the two roots, or exchanges them for a link that follows."""
    right, wrong = (compared.smaller, compared.larger), (compared.larger, compared.smaller)
    then = list(ir.walk(branch.then))
    linked, everywhere = links_stored(then), links_stored(nodes)
    exchanges = _exchanges(function, then, compared)
    if exchanges:
        right, wrong = wrong, right
        linked = links_stored(node for node in nodes if node.start >= branch.start)
    is_in_links = any(
        links_stored([node]) & {right, wrong}
        for node in nodes
        if isinstance(node, ir.Assign) and isinstance(node.target, ir.Index)
        if last_name(node.target.owner) == compared.ranks
    )
    if is_in_links:
        # The table of links holds each root's size as a negative number.
        right, wrong = wrong, right
    if right in linked and (exchanges or wrong in everywhere):
        return Balance.PROVED
    return Balance.LIKELY if wrong not in linked and {right, wrong} <= everywhere else Balance.NONE


def _exchanges(function: ir.Function, block: list[ir.Node], compared: _Comparison) -> bool:
    roots, assigned = {compared.smaller, compared.larger}, set()
    for node in block:
        if isinstance(node, ir.Assign) and isinstance(node.target, ir.Name | ir.Literal):
            assigned |= free_names(node.target)
        elif isinstance(node, ir.Call) and last_name(called(node)) in ("swap", function.name):
            assigned |= free_names(*node.args)
    return roots <= assigned
