"""Recursion that a memo or marks cut short: it makes one call for each state.

Holds where the mark is looked at before the calls, is written at the place that was looked at, and is never taken back.
It is an estimate where a stored result can pass for a missing one.
"""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from bigolens.bounds.algebra import ONE, Bound, Measure, product, total
from bigolens.bounds.exact import ZERO
from bigolens.cost.domain.scopes import Activity, Carried
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value, origins_of
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import conditions, descending, marking, movement, structural
from bigolens.cost.solve.movement import Motion
from bigolens.cost.solve.recurrence import Recurrence, Solution
from bigolens.cost.summary import RecursionRule
from bigolens.library import MAPS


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
        found = _by_parameters(recurrence, cache)
        if found and cache.marks and all(_may_store_blank(recurrence, mark) for mark in cache.marks):
            return found._replace(doubt=Doubt(Reason.BLANK_RESULT, cache.table.name))
        return found
    is_keyed_by_node = not cache.marks or any(head.kind in (None, "object") for head in cache.keyed_by)
    if walk.rule is RecursionRule.STRUCTURAL and not is_keyed_by_node:
        return None
    return Solution(cache.rule, walk.depth, walk.depth, mark=cache.table, over_nodes=True)


def _may_store_blank(recurrence: Recurrence, memo: Value) -> bool:
    """Whether a result that the function returns as a literal also passes its test for "not computed yet"."""
    stored = [write.value for write in recurrence.scope.activity.writes[memo] if write.calls_before]
    numbers = [value.number or ZERO for value in stored if value is not None and value.literal is None]
    if all(number.offset > 0 for number in numbers):
        return False
    way = [one for one in recurrence.calls[0].conditions if conditions.reads_entry(one.condition, memo)]
    literals = filter(None, map(conditions.literal_of, recurrence.frame.results))
    return bool(way) and any(
        all(conditions.outcome_with(one.condition, memo, result.value) is one.holds for one in way)
        for result in literals
        if result.value is not None
    )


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
        if (
            is_keyed
            and _is_handed_on(recurrence, mark)
            and _is_consulted_first(recurrence, mark)
            and _marks_what_it_tests(activity, mark, heads, arguments)
        ):
            marks.append(mark)
            keyed_by = (keyed_by | (origins_of(keys) & heads)) or _given_as(recurrence, keys)
    if not marks:
        return None
    stores_results = activity.writes[marks[0]][-1].calls_before and recurrence.frame.results
    return _Cache(marks[0], marks, keyed_by, RecursionRule.MEMOISED if stores_results else RecursionRule.MARKED)


def _is_handed_on(recurrence: Recurrence, mark: Value) -> bool:
    """A table that comes as a parameter must reach each call, and not be left to a new default or copied."""
    shares_defaults = recurrence.run.library.shares_defaults
    holders = [name for name, head in recurrence.heads.items() if head.members[0] is mark]
    given = (call.arguments.get(name) for name in holders for call in recurrence.calls)
    return all(shares_defaults if value is None else value.base is mark for value in given)


def _is_consulted_first(recurrence: Recurrence, mark: Value) -> bool:
    """A call that is made before the mark is looked at, and then another, is not cut short by it."""
    return all(mark in trace[0].tested for trace in recurrence.traces if len(trace) > 1)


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
    paced = [one for one in keyed if ranges and one.local not in ranges and _keeps_pace(recurrence, cache, one, ranges)]
    ranges |= {one.local: depth + one.entry.bound() for one in paced}
    unbounded = [one for one in keyed if one.local not in ranges]
    if unbounded or not keyed:
        found = _by_places(recurrence, cache, ranges, depth)
        return found or _with_unbounded(recurrence, cache, ranges, depth, unbounded)
    states = product(ranges.values())
    ranges = {local: bound for local, bound in ranges.items() if not _is_bit_set(recurrence, local)}
    depth = depth if cache.rule is RecursionRule.MEMOISED else states
    return Solution(cache.rule, states, depth, mark=cache.table, ranges=ranges)


def _keeps_pace(recurrence: Recurrence, cache: _Cache, parameter: Carried, ranges: dict[Local, Bound]) -> bool:
    """Whether a number only ever takes a fixed step, or becomes the step that a bounded parameter takes."""
    symbols, own = recurrence.run.symbols, parameter.local
    if parameter.measure is not Measure.NUMBER or cache.rule is not RecursionRule.MEMOISED:
        return False
    takes_step = False
    for following in recurrence.following.values():
        steps = [symbols.exactly(following[local.size] - local.poly).varying for local in ranges]
        outcomes = [after.varying for after in symbols.outcomes(following[own.size], recurrence.scope.born)]
        if not outcomes or any(after != own.poly and after not in steps for after in outcomes):
            return False
        takes_step |= any(after.terms and after in steps for after in outcomes)
    # Elsewhere the dimensions of an array, or the most that the number reaches, say more.
    return takes_step or (bool(cache.marks) and cache.table.kind in MAPS)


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
        # Dividing by 2 or by 3 reaches n / 2ⁱ3ʲ for all i and j.
        divisors = {1 / move.ratio for table in tables for (move,) in table if move.motion is Motion.SHRINKS}
        bases = {next((prime for prime in (2, 3, 5, 7) if round(one, 6) % prime == 0), 2) for one in divisors}
        return run.symbols.bound(parameter.entry).log() ** max(len(bases), 1)
    if motions.isdisjoint((Motion.GROWS, Motion.EUCLID, Motion.OTHER)):
        return run.symbols.bound(parameter.entry)
    passed = (call.arguments.get(parameter.subject.name) for call in recurrence.calls)
    if all(value is None or value.kind == "truth" for value in passed):
        return ONE
    if _is_bit_set(recurrence, own):
        # A set of bits can be any number up to its highest bit.
        return run.invariant(own.bound).bound
    return _upper_limit(recurrence, parameter, may_fall=Motion.COUNTED in motions)


def _upper_limit(recurrence: Recurrence, parameter: Carried, may_fall: bool) -> Bound | None:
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
    return limit + parameter.entry.bound() if is_other_end or may_fall else limit
