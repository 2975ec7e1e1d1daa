"""Recursion that a memo or marks cut short: it makes one call for each state."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from bigolens.bounds.algebra import ONE, Bound, Measure, product, total
from bigolens.cost.domain.scopes import Activity, Carried
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value, origins_of
from bigolens.cost.solve import descending, marking, movement, structural
from bigolens.cost.solve.movement import Motion
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule


class _Cache(NamedTuple):
    """What keeps a state from being solved twice."""

    table: Value
    marks: list[Value]
    """The collections in the code that do so; none where a decorator keeps the table."""
    keyed_by: set[Value]
    """The parameters that make up a state."""
    rule: RecursionRule


def by_states(recurrence: Recurrence) -> Solution | None:
    cache = _find_cache(recurrence)
    if cache is None:
        return None
    if (walk := structural.by_structure(recurrence)) is None:
        return _by_parameters(recurrence, cache)
    is_keyed_by_node = not cache.marks or any(head.kind in (None, "object") for head in cache.keyed_by)
    if walk.rule is RecursionRule.STRUCTURAL and not is_keyed_by_node:
        return None
    return Solution(cache.rule, walk.depth, walk.depth, mark=cache.table, over_nodes=True)


def _arguments(recurrence: Recurrence) -> set[Value]:
    return {value for call in recurrence.calls for value in call.arguments.values()}


def _find_cache(recurrence: Recurrence) -> _Cache | None:
    heads, arguments = set(recurrence.heads.values()), _arguments(recurrence)
    if recurrence.memo is not None:
        return _Cache(recurrence.memo, [], heads, RecursionRule.MEMOISED)
    activity, marks = recurrence.scope.activity, []
    keyed_by: set[Value] = set()
    for mark in marking.lasting_marks(recurrence.scope):
        keys = [lookup.key for lookup in activity.lookups if lookup.collection.base is mark]
        is_keyed = not heads.isdisjoint(origins_of(keys)) or not arguments.isdisjoint(keys)
        if is_keyed and _marks_what_it_tests(activity, mark, heads, arguments):
            marks.append(mark)
            keyed_by = (keyed_by | (origins_of(keys) & heads)) or _given_as(recurrence, keys)
    if not marks:
        return None
    stores_results = activity.writes[marks[0]][-1].calls_before and recurrence.frame.results
    return _Cache(marks[0], marks, keyed_by, RecursionRule.MEMOISED if stores_results else RecursionRule.MARKED)


def _given_as(recurrence: Recurrence, keys: list[Value]) -> set[Value]:
    """The parameters to which a call passes one of the keys."""
    heads = recurrence.heads
    return {heads[name] for name in heads for call in recurrence.calls if call.arguments.get(name) in keys}


def _marks_what_it_tests(activity: Activity, mark: Value, parameters: Set[Value], arguments: Set[Value]) -> bool:
    """Whether a recursion writes the very place that it, or its caller, looked at first."""

    def is_same(tested: Value, written: Value | None) -> bool:
        if written is None or tested is written or tested.kind in ("tuple", "string", "list"):
            return True
        if written in parameters and (tested in arguments or tested.role is Role.VIEW):
            return True
        if tested in parameters and written in arguments:
            return True
        if tested.number is None or written.number is None:
            return tested.role is written.role is Role.VIEW
        if tested.role is written.role is Role.NEW and len(written.origins.intersection(parameters)) > 1:
            # Several parameters packed into one key.
            return True
        passed = [argument.number for argument in arguments]
        return tested.number == written.number or (written in parameters and tested.number in passed)

    return any(is_same(tested, write.key) for tested in activity.tested[mark] for write in activity.writes[mark])


def _by_parameters(recurrence: Recurrence, cache: _Cache) -> Solution | None:
    """The states are the combinations of the values that the parameters can take."""
    keyed = [one for one in recurrence.carried_parameters() if one.subject in cache.keyed_by and _is_in_key(one)]
    ranges = {one.local: bound for one in keyed if (bound := _range(recurrence, one)) is not None}
    depth = total(bound.log() if _is_bit_set(recurrence, local) else bound for local, bound in ranges.items())
    unbounded = [one for one in keyed if one.local not in ranges]
    if unbounded or not keyed:
        found = _by_places(recurrence, cache, ranges, depth)
        return found or _with_unbounded(recurrence, cache, ranges, depth, unbounded)
    states = product(ranges.values())
    ranges = {local: bound for local, bound in ranges.items() if not _is_bit_set(recurrence, local)}
    depth = depth if cache.rule is RecursionRule.MEMOISED else states
    return Solution(cache.rule, states, depth, mark=cache.table, ranges=ranges)


def _is_in_key(parameter: Carried) -> bool:
    telling = Measure.SIZE if parameter.subject.kind in ("string", "tuple", "list") else Measure.NUMBER
    return parameter.local.exact is None and parameter.measure is telling


def _by_places(recurrence: Recurrence, cache: _Cache, ranges: dict[Local, Bound], depth: Bound) -> Solution | None:
    """The states are the places in the collections that the arguments subscript."""
    arguments = _arguments(recurrence)
    sources = cache.keyed_by | origins_of(arguments)
    places = marking.reachable_states(recurrence.run, recurrence.scope, sources, cache.marks, arguments)
    follows_rows = not ranges and any(value.role is Role.VIEW for value in arguments)
    if places is None or not (cache.marks or follows_rows):
        return None
    depth = depth if ranges and cache.rule is RecursionRule.MEMOISED else places
    return Solution(cache.rule, places, depth, mark=cache.table, ranges=ranges)


def _with_unbounded(
    recurrence: Recurrence, cache: _Cache, ranges: dict[Local, Bound], depth: Bound, unbounded: list[Carried]
) -> Solution | None:
    """A number that no guard bounds can take every value up to the most that it reaches."""
    if not ranges and not cache.marks:
        guessed = descending.guess_at_states(recurrence)
        return Solution(cache.rule, guessed, guessed, is_proved=False, mark=cache.table)
    if not ranges or any(one.measure is Measure.SIZE for one in unbounded):
        return None
    states = product([*ranges.values(), *(recurrence.run.invariant(one.local.bound).bound for one in unbounded)])
    return Solution(cache.rule, states, depth, mark=cache.table, ranges=ranges)


def _is_bit_set(recurrence: Recurrence, parameter: Local) -> bool:
    symbols = recurrence.run.symbols
    return any(symbols.involves(following[parameter.size], Meaning.BITS) for following in recurrence.following.values())


def _range(recurrence: Recurrence, parameter: Carried) -> Bound | None:
    """How many values a parameter can take."""
    run, own = recurrence.run, parameter.local
    tables = [movement.moves(recurrence.progress, [own.poly], following) for following in recurrence.following.values()]
    motions = {move.motion for table in tables for (move,) in table}
    if motions <= {Motion.SAME, Motion.SHRINKS}:
        return run.symbols.bound(parameter.entry).log()
    if motions.isdisjoint((Motion.GROWS, Motion.EUCLID, Motion.OTHER)):
        return run.symbols.bound(parameter.entry)
    passed = (call.arguments.get(parameter.subject.name) for call in recurrence.calls)
    if all(value is None or value.kind == "truth" for value in passed):
        return ONE
    if _is_bit_set(recurrence, own):
        # A set of bits can be any number up to its highest bit.
        return run.invariant(own.bound).bound
    return _upper_limit(recurrence, parameter)


def _upper_limit(recurrence: Recurrence, parameter: Carried) -> Bound | None:
    progress = recurrence.progress
    limits = [
        guard
        for guard in recurrence.guards
        if guard.slack.coefficient(parameter.local.size) < 0 and guard.slack.varying.positive_part.terms
    ]
    if not limits:
        return None
    plainest = min(limits, key=lambda guard: (len(progress.carried_in(guard.slack)), not guard.is_stated))
    limit = progress.limit(plainest.slack)
    is_other_end = len(progress.carried_in(plainest.slack)) > 1 or limit.is_constant
    return limit + parameter.entry.bound() if is_other_end else limit
