"""Recursion that a memo or marks cut short: it makes one call for each state."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bigolens.bounds.algebra import ONE, Bound, product, total
from bigolens.cost import memory, traversal
from bigolens.cost.solution import Solution
from bigolens.cost.state import Carried
from bigolens.cost.symbols import Local
from bigolens.cost.values import NUMBER, SIZE, Value

if TYPE_CHECKING:
    from bigolens.cost.recurrences import Recurrence


def by_marks(recurrence: Recurrence, memo: Value | None) -> Solution | None:
    heads = set(recurrence.heads.values())
    arguments = {value for call in recurrence.calls for value in call.arguments.values()}
    marks, keyed_by = [], heads if memo else set()
    for mark in traversal.lasting_marks(recurrence.scope):
        keys = [key for collection, key in recurrence.scope.lookups if collection.base is mark]
        is_keyed = any(key.origins & heads or key in arguments for key in keys)
        if not memo and is_keyed and traversal.marks_what_it_tests(recurrence.scope, mark, heads, arguments):
            marks.append(mark)
            keyed_by |= {head for key in keys for head in key.origins & heads}
            keyed_by = keyed_by or {
                recurrence.heads[name]
                for name in recurrence.heads
                for call in recurrence.calls
                if call.arguments.get(name) in keys
            }
    if not marks and not memo:
        return None
    mark = memo or marks[0]
    stores_results = memo or any(
        write.calls_before and recurrence.frame.results for write in recurrence.scope.writes[mark][-1:]
    )
    rule = "memoised" if stores_results else "marked"
    if (walk := recurrence.by_structure()) is not None:
        if walk.rule == "structural" and not memo and not any(head.kind in (None, "object") for head in keyed_by):
            return None
        return Solution(rule, walk.depth, walk.depth, mark=mark, over_nodes=True)
    keyed = [one for one in recurrence.of_parameters() if one.subject in keyed_by and one.local.exact is None]
    keyed = [
        one for one in keyed if one.measure == (SIZE if one.subject.kind in ("string", "tuple", "list") else NUMBER)
    ]
    known = {one.local: bound for one in keyed if (bound := _range(recurrence, one)) is not None}
    depth = total(bound.log() if _is_bit_set(recurrence, local) else bound for local, bound in known.items())
    if keyed and len(known) == len(keyed):
        states = product(known.values())
        ranges = {local: bound for local, bound in known.items() if not _is_bit_set(recurrence, local)}
        return Solution(rule, states, depth if stores_results else states, mark=mark, ranges=ranges)
    sources = keyed_by | {origin for value in arguments for origin in value.origins}
    places = traversal.reachable_states(recurrence.run, recurrence.scope, sources, marks, arguments)
    follows_rows = any(value.role == "view" for value in arguments)
    if places is not None and (marks or (follows_rows and not known)):
        return Solution(rule, places, depth if known and stores_results else places, mark=mark, ranges=known)
    if memo and not known:
        guess = recurrence.guess(recurrence.candidates(), branches=False)
        return Solution(rule, guess.calls, guess.depth, is_proved=False, mark=mark)
    if not known or any(one.measure == SIZE for one in keyed if one.local not in known):
        return None
    free = [memory.settled(recurrence.run, one.local.bound).bound for one in keyed if one.local not in known]
    states = product((*known.values(), *free))
    return Solution(rule, states, depth, mark=mark, ranges=known)


def _is_bit_set(recurrence: Recurrence, parameter: Local) -> bool:
    passed = [following[parameter.size] for following in recurrence.following.values()]
    return any(local.role == "bits" for poly in passed for local in recurrence.run.symbols.within(poly))


def _range(recurrence: Recurrence, carried: Carried) -> Bound | None:
    """How many values a parameter can take."""
    own, symbols = carried.local, recurrence.run.symbols
    rows = [
        row for call in recurrence.calls for row in recurrence.progress.moves([own.poly], recurrence.following[call])
    ]
    rules = {move.rule for (move,) in rows}
    if rules <= {"same", "shrinks"}:
        return symbols.bound(carried.entry).log()
    if rules <= {"same", "ends", "counted", "shrinks", "bits", "root"}:
        return symbols.bound(carried.entry)
    if all(value.kind == "truth" for call in recurrence.calls if (value := call.arguments.get(carried.subject.name))):
        return ONE
    if _is_bit_set(recurrence, own):
        # A set of bits can be any number up to its highest bit.
        return memory.settled(recurrence.run, own.bound).bound
    limits = [
        guard
        for guard in recurrence.candidates()
        if guard.slack.coefficient(own.size) < 0 and any(c > 0 for c in guard.slack.varying.terms.values())
    ]
    plainest = min(
        limits,
        key=lambda guard: (len(recurrence.progress.heads_in(guard.slack)), guard.strength == "index"),
        default=None,
    )
    if plainest is None:
        return None
    limit = recurrence.progress.limit(plainest.slack)
    is_other_end = len(recurrence.progress.heads_in(plainest.slack)) > 1 or limit.is_constant
    return limit + carried.entry.bound() if is_other_end else limit
