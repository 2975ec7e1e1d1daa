"""Nested loops that no rule amortises, but whose form says that the inner ones share the outer one's range."""

from __future__ import annotations

from bigolens.bounds.algebra import Bound
from bigolens.bounds.exact import Poly
from bigolens.cost import memory
from bigolens.cost.amortisation import Totals
from bigolens.cost.state import InnerLoop, Run, Scope
from bigolens.cost.symbols import Local
from bigolens.cost.trips import link_table
from bigolens.cost.values import Value


def note_loop(scope: Scope, rule: str, passes: Local) -> None:
    """Tell the scopes around a loop what they need to know of it."""
    assert scope.parent is not None
    scope.parent.inner_loops.append(InnerLoop(scope, rule, passes))
    # One pointer that takes two steps for each of another's finds the middle of a list.
    steps = {len(head.members[1].steps_from(head) or ()) for head in _pointers(scope)}
    for outer in scope.nest[1:] if steps >= {1, 2} else ():
        outer.finds_middle = True


def weigh_inner_loops(run: Run, scope: Scope, rule: str, totals: Totals) -> None:
    """Give a likely total to each inner loop whose form suggests one."""
    charged = {size for due in scope.charges for size in due.bound.sizes} if scope.inner_loops else ()
    for inner in (one for one in scope.inner_loops if one.passes.size in charged):
        found = _likely_total(run, scope, rule, inner, totals)
        if found is None:
            continue
        reason, likely = found
        run.estimate(reason, space_too=False)
        totals.assume(inner.passes, memory.settled(run, likely, "guess").bound)
        for due in scope.charges:
            due.steps = tuple(one._replace(rule="guess") if one.node is inner.scope.node else one for one in due.steps)


def _likely_total(run: Run, outer: Scope, rule: str, inner: InnerLoop, totals: Totals) -> tuple[str, Bound] | None:
    if inner.rule in ("counted", "guess") and _extends_a_match(outer, inner.scope):
        return "each match is taken to start from the furthest point that an earlier one reached", totals.passes
    if _strikes_products(run, outer, inner.scope):
        return "each multiple is taken to be struck out once", totals.passes
    is_rewired = outer.relinks and (rule == "structural" or (rule in ("links", "guess") and bool(_pointers(outer))))
    chain = _chain_in_table(run, inner)
    if not (is_rewired or chain) or totals.total(inner.passes) is not None:
        return None
    longest = run.symbols.widened(inner.passes.bound, outer.born)
    if chain is not None and _skips_by_earlier_results(outer, inner.scope, chain[0]):
        return "each link that is followed is taken to skip entries for good", totals.passes
    if chain is not None and _is_own_chain(outer, rule, inner.scope, *chain):
        return "the chains in the table of links are taken not to overlap", totals.passes + longest
    if is_rewired and _takes_a_stretch(outer, inner):
        return "the links change as nested loops follow them, so each node is taken to be passed once", totals.passes
    if is_rewired and inner.rule == "links" and not outer.is_recursion:
        return "the links change while nested loops follow them", totals.passes * longest
    return None


def _chain_in_table(run: Run, inner: InnerLoop) -> tuple[Value, Value] | None:
    """The table whose links a loop follows, and where it starts."""
    for head in inner.scope.heads.values() if inner.rule == "links" else ():
        if len(head.members) > 1 and (table := link_table(run, head.members[-1], head)) is not None:
            return table.base, head.members[0]
    return None


def _skips_by_earlier_results(outer: Scope, inner: Scope, links: Value) -> bool:
    """The prefix function, or the nearest greater item: the walk compares data, and its end is the next link."""
    stored = [write.value for write in outer.writes.get(links, ()) if write.value]
    stores_end = any(value.role in ("after", "join") or _is_computed_after(value, inner) for value in stored)
    return stores_end and bool(inner.tested) and links not in inner.tested and links not in inner.writes


def _is_computed_after(value: Value, loop: Scope) -> bool:
    return value.role == "new" and value.born >= loop.born and value.number is not None and bool(value.number.sizes())


def _is_own_chain(outer: Scope, rule: str, inner: Scope, links: Value, start: Value) -> bool:
    """Adjacency lists in arrays: one table gives each vertex's first edge, and the links give the next."""
    is_first_edge = start.role == "view" and isinstance(start.step, Value) and start.base is not links
    if not is_first_edge or start.born < outer.born or links in outer.writes or links in inner.tested:
        return False
    if not any(table.base is not links for table, _ in inner.lookups):
        return False
    return rule in ("worklist", "marked", "structural") or (isinstance(start.step, Value) and start.step.role != "view")


def _pointers(scope: Scope) -> list[Value]:
    """The variables and fields that a loop moves from node to node."""
    return [
        head
        for head in scope.heads.values()
        if len(head.members) > 1 and head.kind in (None, "object", "foreign") and _is_linked(head.members[1])
    ]


def _is_linked(value: Value) -> bool:
    return isinstance(value.step, str) or (
        value.role in ("join", "after") and any(isinstance(member.step, str) for member in value.members)
    )


def _takes_a_stretch(outer: Scope, inner: InnerLoop) -> bool:
    """Whether a walk from the outer loop's node is cut short by a count, unlinks what it passes, or turns aside."""
    walkers = _pointers(inner.scope)
    if not walkers or not all(walker.members[0].born >= outer.born for walker in walkers):
        return False
    variables = [head for cell, head in inner.scope.heads.items() if head in walkers and not cell.is_field]
    return (
        (inner.rule in ("each", "counted") and not _steps_once(outer))
        or not variables
        or any(_turns_aside(outer, walker) for walker in variables)
    )


def _steps_once(scope: Scope) -> bool:
    return any(head.members[1].parent is head for head in _pointers(scope))


def _turns_aside(outer: Scope, walker: Value) -> bool:
    """One step left and then all the way right, or the like: no two such paths of a tree meet."""
    start, later = walker.members[0], walker.members[1].step
    first = start.members[1].step if start in _pointers(outer) else start.step
    return isinstance(first, str) and isinstance(later, str) and first != later


def _extends_a_match(outer: Scope, inner: Scope) -> bool:
    """Whether a loop compares two places of one text, beside a table of the lengths found so far."""
    compares = any(len(keys) > 1 and text not in outer.writes for text, keys in inner.tested.items())
    return compares and any(table in outer.writes for table in outer.mirrors)


def _strikes_products(run: Run, outer: Scope, inner: Scope) -> bool:
    """The linear sieve: marking the products of this pass's number with the primes so far."""
    if not inner.can_exit:
        return False
    places = [write.key for mark in inner.writes if mark in outer.tested for write in inner.writes[mark]]
    return any(
        factor.role == "element"
        for place in places
        for term in (place.number.terms if place is not None and place.number is not None else ())
        for factor in (run.symbols.within(Poly({term: 1})) if len(term) == 2 else ())
        if factor.row is not None and factor.row.base in outer.writes
    )
