"""Merge sort: halves or doubling runs, and a merge."""

from itertools import product

from bigolens.algorithms.facts import Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    callee_of,
    comparisons,
    elements,
    holder,
    is_extreme,
    mentions,
    middles,
    operands,
    parts,
)

_MOST_COMPARISONS = 24


def merge_sort(facts: Facts, file: File) -> bool:
    if not facts.branching and not any(_recurses_on_each_half(loop, facts) for loop in facts.loops):
        return any(
            is_merge(facts) or any(map(is_merge, file.called(loop.calls)))
            for loop in facts.loops
            if _grows_runs(loop, facts)
        )
    return (
        any(map(_is_library_merge, facts.calls))
        or any(map(is_merge, file.reach(facts)))
        or any(are_halves(first, second) and _joins(facts, file, first, second) for first, second in facts.branching)
    )


def _is_library_merge(call: Event) -> bool:
    return call.name == "inplace_merge" or (call.name == "merge" and len(call.arguments) == 5)


def _grows_runs(loop: Loop, facts: Facts) -> bool:
    """Runs double in width, by this loop or by recursion, or they start as single items and are put back merged."""
    return (
        (bool(loop.loops) and any(map(_doubles, loop.writes)))
        or any(value == add(param, param) for call in facts.recursions for param, value in facts.passed(call))
        or (
            bool(loop.puts)
            and any(put.value[0] == "list" and len(put.value) == 2 and holder(put.value[1]) for put in facts.puts)
        )
    )


def _doubles(write: Event) -> bool:
    return write.value == add(write.target, write.target) or write.value[:2] in (("**", TWO), ("<<", ONE))


def _recurses_on_each_half(loop: Loop, facts: Facts) -> bool:
    return bool(loop.over and loop.over[0] == "list" and middles(loop.over)) and any(
        call.loop is loop for call in facts.recursions
    )


def is_merge(facts: Facts) -> bool:
    """Whether it repeatedly passes on the smaller of two heads."""
    return _drops_lesser_head(facts) or any(
        _merges(body) for body in (facts.loops if facts.branching else facts.bodies)
    )


def _drops_lesser_head(facts: Facts) -> bool:
    """Each of two recursive calls goes on without the first item of another of two compared sequences."""
    dropped = {
        param for call in facts.recursions for param, value in facts.passed(call) if value[:3] == ("slice", param, ONE)
    }
    is_compared = any({holder(left), holder(right)} == dropped for left, right in facts.compared)
    return len(dropped) == len(facts.recursions) == 2 and not facts.branching and is_compared


def are_halves(first: Event, second: Event) -> bool:
    """Whether two calls get fixed halves, rather than the sides of a pivot."""
    is_computed = any(part[0] == "new" or callee_of(part) for part in parts(first.value))
    return not is_computed and any(mentions(second.value, middle) for middle in middles(first.value))


def _merges(body: Region) -> bool:
    if not body.compared or body.swaps:
        return False
    # A loop that only keeps the smaller head in a variable finds a minimum.
    has_output = body.stores or body.puts or not body.innermost
    writes = [write for write in body.writes if has_output or write.target[0] != "var"]
    outputs = [
        each for each in (*writes, *body.puts, *body.exits, *body.calls) if each.guards or _is_choice(each.value)
    ]
    if has_output and body.innermost and _takes_turns(body):
        return True
    return any(
        _is_choice(first.value)
        if first is second
        else first.target[:2] == second.target[:2] and first.guards != second.guards
        for pair in body.compared[:_MOST_COMPARISONS]
        if pair[0] != pair[1]
        for first, second in product(*([each for each in outputs if _is_head(each.value, side)] for side in pair))
    )


def _takes_turns(body: Region) -> bool:
    """The order of two heads decides which cursor moves up, and the lesser is passed on or shifted into place."""
    moves = [move for steps in body.steps.values() for step, move in steps if step == 1 and move.guards]
    passed = [each.value for each in (*body.stores, *body.puts)]
    return any(
        first.excludes(second) and first.target != second.target
        for left, right in body.compared[:_MOST_COMPARISONS]
        if left[0] == right[0] == "at"
        and any(value in (left, right) or (is_extreme(value) and value[3:] == (left, right)) for value in passed)
        for first in moves
        if first.target == left[2]
        for second in moves
        if second.target == right[2]
    )


def _is_head(value: Term, compared: Term) -> bool:
    """Whether a value that is passed on is the one that was compared, or holds it."""
    match value[0]:
        case "end":
            sources = operands(value[1]) if value[1][0] == "either" else [value[1]]
            return any(holder(part) in sources for part in parts(compared))
        case "var":
            return (
                value == compared
                or compared == ("at", value, ZERO)
                or any(part[:2] == ("field", value) for part in parts(compared))
            )
        case "either" | "+" | "list":
            return any(_is_head(each, compared) for each in operands(value))
    return value[0] == "at" and mentions(compared, value)


def _joins(facts: Facts, file: File, first: Event, second: Event) -> bool:
    """Whether two halves, once done, are put in order by something that is not plainly a merge."""
    later = [call for call in facts.calls if call.order > second.order and call.callee is not facts.function]
    loops = [loop for loop in facts.loops if loop.order > second.order]
    loops += [loop for helper in file.called(later) for loop in helper.loops]
    are_drained = {first.target, second.target} <= {take.target for take in facts.takes}
    return (
        (are_drained and bool(facts.compared))
        or any(map(_reorders, loops))
        or any(_is_handed_halves(call, first, second) for call in later if not call.callee)
    )


def _is_handed_halves(call: Event, first: Event, second: Event) -> bool:
    """Whether a call out of sight gets both results, both slices to fill an array from, or the array and its middle."""
    given = call.arguments
    if not any(part[0] == "slice" for part in parts(first.value)):
        return call.is_unseen_effect and len(given) > 3 and bool(middles(call.value)) and given[0] in first.arguments
    if given[:2] == (first.target, second.target):
        return not is_extreme(call.target)
    return call.is_unseen_effect and len(given) > 2 and {*first.arguments[:1], *second.arguments[:1]} <= set(given)


def _reorders(loop: Loop) -> bool:
    moves = [each for each in (*loop.stores, *loop.puts) if each.value[0] in ("at", "end") and each.is_conditional]
    compared = [pair for move in moves for pair in comparisons(move.guards)]
    return not loop.swaps and any(elements(left) and elements(right) for left, right in compared)


def _is_choice(value: Term) -> bool:
    return "either" in (value[0], (holder(value) or value)[0])
