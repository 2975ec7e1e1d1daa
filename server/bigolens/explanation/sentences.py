"""The standing arguments of a breakdown. Each must hold wherever the rule that it is filed under applies."""

from bigolens.cost.summary import Argument, LoopRule, Saving
from bigolens.library import HASHED, OPERATIONS

_BY_LOOP_RULE = {
    LoopRule.GEOMETRIC: "Multiplying or dividing in each pass covers the range in a logarithmic number of passes.",
    LoopRule.HALVING: "Each pass keeps only a fraction of the interval, so twice the range costs about one pass more.",
    LoopRule.ROOT: "The counter grows step by step but is compared as a power, so it stops at a root of the limit.",
    LoopRule.EUCLID: "Two remainders in a row at least halve the number, so the passes are logarithmic in it.",
    LoopRule.BITS: "Each pass deals with one bit, and a number has logarithmically many.",
    LoopRule.DRAINING: "Each pass takes something out, so there are no more passes than items.",
    LoopRule.FLAG: "Each sweep may move an item only one place, so it can take a sweep for each item.",
    LoopRule.WORKLIST: "Each node or state is expanded only once, however many ways lead to it.",
}

_BY_ARGUMENT = {
    Argument.MARKED: "What it visits is marked in {marks} and skipped from then on, so all its runs share one visit "
    "to each.",
    Argument.VISITED: "Each node is expanded only once, so the work on its neighbours or children adds up to one "
    "pass over them all.",
    Argument.ROWS: "Each time it is on another entry of {table}, so the entries' sizes add up and do not multiply.",
    Argument.PIECES: "The pieces do not overlap, so together they are no larger than the whole.",
    Argument.FLUSHED: "It handles only what has built up since the last time, so each item is handled once.",
    Argument.DRAINED: "An item that is taken out of {collection} is gone, so in all no more can come out than went in.",
    Argument.ONE_WAY: "{position} only moves one way and is never set back, so all the runs share one sweep.",
    Argument.REFILLED: "{position} can only move back as far as it has moved on, so the steps on pay for those back.",
    Argument.DIVIDED: "The number is only ever divided, and that can happen logarithmically often in all.",
    Argument.ADVANCED: "The outer loop then skips what this has covered, so no item is covered twice.",
    Argument.GEOMETRIC: "The work changes by a factor from pass to pass, and such a series, as in 1 + 2 + 4 + …, adds "
    "up to a multiple of its largest term.",
    Argument.HARMONIC: "The work shrinks as 1, 1/2, 1/3, …, and that harmonic series adds up to only a logarithm.",
    Argument.PRIMES: "It runs only for primes, and 1/2 + 1/3 + 1/5 + 1/7 + … adds up to only a double logarithm.",
    Argument.IDIOM: "This is a known pattern, in which the passes share their work and do not each start afresh.",
}

_SCAN = "Nothing says where a value is in a sequence, so the items are compared one by one."
_SHIFT = "An array keeps its items side by side, so those behind the place have to move."
_COPY = "The result is built item by item, so it costs its length although it is one expression."
_SORT = "Sorting by comparisons takes a logarithmic number of them for each item."
_HEAP = "A heap is a balanced tree, and an item moves along one path of it, which is logarithmic in its size."
_TREE = "A sorted collection is a balanced tree, whose height is logarithmic in its size."
_BY_OPERATION = {
    **dict.fromkeys(("contains", "index", "find_key", "remove", "count"), _SCAN),
    **dict.fromkeys(("push_front", "pop_front", "insert_at", "remove_at", "insort", "splice"), _SHIFT),
    **dict.fromkeys(("slice", "concat", "spread"), _COPY),
    **dict.fromkeys(("sort", "sort_in_place", "sort_copy", "sort_lazily"), _SORT),
    **dict.fromkeys(("heap_push", "heap_pop", "heap_replace"), _HEAP),
    "bisect": "Each comparison halves the range that is left.",
    "pass_by_value": "A parameter that is no reference gets a copy of the whole argument.",
}
_LINKS = "A linked list reaches a position only by following the links that lead to it."

HASHING = "A hash table works out where a key belongs from the key itself, so it need not search: O(1) on average."
INDEXING = "An item's place in memory follows from its index, so no other item is touched."
APPENDING = "An append is O(1) amortised: a full array is copied to a much larger one, which happens ever more rarely."
AT_THE_END = "Taking the last item moves no other."
AT_EITHER_END = "A queue adds and removes at its ends without moving the other items."
FIXED_LOOP = "The number of passes does not depend on the input, so it is only a constant factor."

SHRINKING = "Deeper calls have smaller problems, so this costs less there than in the first call."
NOT_MULTIPLIED = "The estimate takes its runs to share this work, and does not multiply it."
PAID_ONCE = "It is not multiplied by the passes or calls around it: it runs once, or its runs share the work."
ON_THE_WAY_OUT = "It is only on the way out of the loop, so it runs once."
KEPT = "Its result is kept, so it is paid for only the first time."

STACK = "Only the calls on one path wait at the same time, each in a frame of its own, so the depth is what counts."
CHAIN = "A structure that is not balanced may be one long path."
COPIES = "Each call that waits keeps its own."
SMALLER_FRAMES = (
    "The calls that wait at one time have ever smaller problems, so together they hold about what the first does."
)
CAPPED = "Filling memory takes time, so it holds no more than the time allows."
LOWERED = "The estimate takes this to be no larger than the bound."
UNTRACED = "This bound is for the function as a whole. It could not be traced to single collections or calls."
SORTING_ROOM = "The library's sort needs this much room while it runs."

GENERAL = frozenset(
    (*_BY_LOOP_RULE.values(), *_BY_OPERATION.values(), _TREE, _LINKS, FIXED_LOOP, STACK, CHAIN, SMALLER_FRAMES)
) | {HASHING, INDEXING, APPENDING, AT_THE_END, AT_EITHER_END}
"""What a reader needs to be told only once. The others say why one part's figure is what it is."""


def of_loop(rule: str) -> str | None:
    return next((sentence for own, sentence in _BY_LOOP_RULE.items() if own == rule), None)


def of_saving(saving: Saving) -> str:
    name = f"`{saving.subject}`" if saving.subject.replace(".", "_").isidentifier() else ""
    return _BY_ARGUMENT[saving.argument].format(
        marks=name or "a table",
        table=name or "the table",
        collection=name or "the collection",
        position=name or "The position",
    )


def of_costly_operation(name: str, kind: str | None) -> str | None:
    operation = OPERATIONS.get(name)
    if operation and kind in operation.time and operation.time_for(kind) != operation.time_for(None):
        # The kind has a time of its own, so the argument for an array does not hold.
        is_logarithmic = any(function == "log" for term in operation.time_for(kind) for function, _, _ in term)
        if is_logarithmic:
            return _HEAP if kind == "heap" else _TREE
        return _LINKS if kind == "linked" and name in ("at", "set_at") else None
    if kind == "linked" and _BY_OPERATION.get(name) is _SHIFT:
        return _LINKS
    return None if kind in HASHED and _BY_OPERATION.get(name) in (_SCAN, _SHIFT) else _BY_OPERATION.get(name)


def of_free_operation(name: str, kind: str | None) -> str | None:
    """None where it is not free on this kind, or where nobody would wonder why it is."""
    operation = OPERATIONS.get(name)
    if operation is None or any(operation.time_for(kind)):
        return None
    if kind in ("map", "set"):
        return HASHING if operation.key else None
    if kind in ("deque", "linked") and name in ("push", "add", "push_front", "pop", "pop_front", "dequeue"):
        return AT_EITHER_END
    if kind == "list" and name in ("push", "add"):
        return APPENDING
    if kind == "list" and name == "pop":
        return AT_THE_END
    return INDEXING if kind in ("list", "array", "tuple", "string") and name in ("at", "set_at") else None
