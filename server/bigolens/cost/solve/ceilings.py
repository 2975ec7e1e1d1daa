"""The most that each loop-carried amount can be at the top of any pass."""

from __future__ import annotations

from functools import partial

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size, exponential, total
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import conditions, marking
from bigolens.cost.solve.amortisation import Totals
from bigolens.facts.syntax import method_call, path_of
from bigolens.library import HASHED, TEXTS


def bound_carried(totals: Totals, passes: Poly) -> None:
    """An amount with a fixed step is exact. The others get ceilings that are worked out on demand."""
    symbols, scope, index = totals.symbols, totals.scope, None
    for carried in scope.carried.values():
        local = carried.local
        if local.exact is not None or local.meaning is Meaning.GEOMETRIC:
            continue
        step = symbols.exactly(carried.change)
        if not scope.is_recursion and symbols.predates(step, scope.born):
            index = index or symbols.new(scope.born, passes, Meaning.INDEX)
            symbols.set_exact(local, carried.entry + step * index.poly)
        else:
            local.ceiling = partial(highest, totals, carried)


def highest(totals: Totals, carried: Carried) -> Bound:
    symbols, scope = totals.symbols, totals.scope
    start = symbols.bound(carried.entry)
    if carried.known_ceiling and (known := carried.known_ceiling()):
        return known
    for guard in scope.flow.guards:
        if guard.is_firm and (slack := symbols.exactly(guard.slack)).coefficient(carried.local.size) < 0:
            limit = slack.substitute({carried.local.size: ZERO})
            if symbols.predates(limit, scope.born):
                return start + limit.bound()
    if is_only_cut(totals, carried):
        return start
    outcomes = symbols.outcomes(carried.next, scope.born)
    if not outcomes:
        return start + totals.over_loop(symbols.bound(carried.next))
    heads = [one.local.size for one in scope.carried.values()]
    return total([start, *(_reached_by(totals, carried, after, start, heads) for after in outcomes)])


def _reached_by(totals: Totals, carried: Carried, after: Poly, start: Bound, heads: list[Size]) -> Bound:
    """How far the path that makes it `after` can take it, if every pass goes that way."""
    run, own = totals.run, carried.local.size
    raised = _raised(totals, carried, after, heads)
    feeds_itself = raised.coefficient(own) and not after.coefficient(own)
    if feeds_itself or run.symbols.involves(after, Meaning.SEARCH):
        after = raised
    if _multiplies(totals, carried, raised):
        reached = _guess_at_doubling(totals, carried, start)
        is_joined_to_itself = raised.coefficient(own) > 1 and carried.subject.kind in (*TEXTS, "list")
        is_plain = is_joined_to_itself and reached.growth.exponential
        return reached if is_plain else run.invariant(reached, Meaning.GUESS).bound
    ratio = after.coefficient(own)
    rest = after.plus(carried.local.poly, -ratio)
    if ratio != 1:
        return run.symbols.bound(rest)
    return totals.over_loop(rest.bound()) if rest.terms and not rest.is_negative else ONE


def _raised(totals: Totals, carried: Carried, after: Poly, heads: list[Size]) -> Poly:
    """A ceiling on the next value in terms of the top of the pass."""
    symbols, born = totals.symbols, totals.scope.born
    raised = symbols.at_most(after, born, heads)
    firsts = {local.size: local.options[0] for local in symbols.within(raised) if local.meaning is Meaning.MIN}
    if not firsts or carried.measure is not Measure.SIZE:
        return raised
    # Lists that are walked side by side give no more items than the first of them has.
    by_first = symbols.at_most(raised.substitute(firsts), born, heads)
    return by_first if by_first.coefficient(carried.local.size) == 1 and by_first.offset > 0 else raised


def _multiplies(totals: Totals, carried: Carried, raised: Poly) -> bool:
    """Whether a pass adds to an amount in proportion to the amount itself."""
    own = carried.local.size
    ratio = raised.coefficient(own)
    if ratio > 1:
        return True
    added = totals.symbols.widened(raised.plus(carried.local.poly, -ratio).bound(), totals.scope.born, {own})
    fed = [term for term in added.terms if dict(term).get(own, 0) >= 1]
    is_superlinear = any(len(term) > 1 or dict(term)[own] > 1 for term in fed)
    return is_superlinear or (bool(fed) and ratio > 0 and carried.measure is Measure.SIZE)


def is_only_cut(totals: Totals, length: Carried) -> bool:
    """Whether all that a loop does to a collection is to put a slice of it in its place."""
    activity, operations, collection = totals.scope.activity, totals.run.summary.operations, length.subject
    is_only_rebound = collection.name in activity.rebinds and collection.base not in activity.writes
    if length.measure is not Measure.SIZE or totals.scope.is_recursion or not is_only_rebound:
        return False
    cuts = {
        node.target
        for node in ir.walk([totals.scope.node])
        if isinstance(node, ir.Assign) and node.op is None and node.value in operations
        if operations[node.value].name == "slice" and _sliced_name(node.value) == collection.name
    }
    return activity.rebinds[collection.name] == cuts


def _sliced_name(node: ir.Node | None) -> str:
    call = method_call(node)
    return path_of(node.owner if isinstance(node, ir.Slice) else call.receiver if call else None)


def _guess_at_doubling(totals: Totals, carried: Carried, start: Bound) -> Bound:
    """It doubles in each pass, unless it is a frontier of places that never repeat and so run out."""
    run, scope, frontier = totals.run, totals.scope, carried.subject
    doubled = start * exponential(2.0, totals.passes)
    if carried.measure is not Measure.SIZE:
        return doubled
    if scope.is_recursion and scope.activity.removes_from(frontier):
        run.estimate(Doubt(Reason.PUT_BACK, frontier.name))
        return start
    if _is_padded(scope, frontier):
        run.estimate(Doubt(Reason.LOOSE_LENGTHS))
        return start + totals.passes
    marks = marking.lasting_marks(scope)
    places = marking.reachable_states(run, scope, {frontier.base}, marks) if marks or frontier.kind in HASHED else None
    # Among other guesses, the lengths that seem to feed one another are mostly guesses too.
    has_other_doubt = run.summary.doubt is not None and run.summary.doubt.reason is not Reason.DOUBLING
    if places is None and (scope.activity.calls_unknown or has_other_doubt):
        run.estimate(Doubt(Reason.LOOSE_LENGTHS))
        return start + totals.passes
    run.estimate(Doubt(Reason.FRONTIER if places else Reason.DOUBLING, frontier.name))
    return places or doubled


def _is_padded(scope: Scope, collection: Value) -> bool:
    """Whether an inner loop tests the collection's length before it adds to it."""
    for inner in scope.children:
        length = inner.carried.get((collection, Measure.SIZE))
        tested = (leaf.number for one in inner.flow.conditions.values() for leaf in conditions.leaves(one))
        if length is not None and length.local.poly in tested:
            return True
    return False
