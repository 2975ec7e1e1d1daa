"""Linear search, binary search and look-ups in built-in maps and sets."""

from bigolens.algorithms.facts import Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import TWO, Term, elements, holder, linear, mentions, mentions_any, parts, sides

_LIBRARY_SEARCHES = {
    "bisect",
    "bisect_left",
    "bisect_right",
    "lower_bound",
    "upper_bound",
    "binarySearch",
    "binary_search",
}


def _matches(atom: Term, cursors: list[Term], body: Region) -> bool:
    """Whether an equality sets the current item, or a key of it, against a sought value."""
    for item, sought in sides(atom):
        is_item = item[0] in ("at", "field", "call") and mentions_any(item, cursors)
        is_item = is_item and any(part[0] in ("at", "field") for part in parts(item))
        if is_item and sought[0] not in ("const", "len") and not mentions_any(sought, cursors):
            return not any(part in body.assigned for part in parts(sought))
    return False


def _scans(loop: Loop, facts: Facts) -> bool:
    if loop.is_callback or _halves(loop):
        return False
    cursors = [*loop.counters, *(advance.target for advance in loop.advances)]
    cursors += [write.target for write in loop.writes if write.target[0] == "var" and write.value[0] in ("%", "at")]
    cursors = loop.derived(cursors)
    if any(atom[0] == "!=" and _matches(atom, cursors, loop) for atom in loop.test):
        return True
    leaving = [way for way in loop.exits if way.target != ("continue",) and way.target != ("raise",)]
    noting = [
        write
        for write in loop.writes
        if write.target[0] == "var"
        and (write.value[0] == "const" or write.value in cursors)
        and write.target not in loop.steps
    ]
    return any(
        atom[0] == "==" and _matches(atom, cursors, loop)
        for event in (*leaving, *noting)
        if event.loop is loop
        for atom in event.guards
    )


def linear_search(facts: Facts, _: File) -> bool:
    if any(_scans(loop, facts) for loop in facts.loops):
        return True
    if len(facts.recursions) != 1 or facts.loops:
        return False
    moved = [(param, value) for param, value in facts.passed(facts.recursions[0]) if param != value]
    cursors = [
        param
        for param, value in moved
        if linear(value)[1] == {param: 1} or value[:2] in (("field", param), ("slice", param))
    ]
    return len(cursors) == len(moved) and any(
        atom[0] == "==" and _matches(atom, cursors, facts) and not way.guards[-1][0] == "!="
        for way in facts.results
        for atom in way.guards[-1:]
    )


def _middles(term: Term) -> list[Term]:
    return [part for part in parts(term) if part[0] == "/" and part[2] == TWO]


def _halves(loop: Loop) -> bool:
    """Whether one branch moves the lower end to the middle, and another the upper end."""
    writes = [write for write in loop.writes if write.loop is loop and write.target[0] != "at"]
    halved = [write for write in writes if _middles(write.value)]
    if not halved:
        return False
    for middle in halved:
        ends = [
            write
            for write in writes
            if write.is_conditional
            and mentions(middle.value, write.target)
            and (mentions(write.value, middle.target) or set(_middles(write.value)) & set(_middles(middle.value)))
        ]
        if any(first.target != second.target for first in ends for second in ends):
            return True
    # The list itself is cut in half.
    return sum(write.value[:2] == ("slice", write.target) for write in halved) == 2


def _recurses_into_half(facts: Facts, call: Event) -> bool:
    middles = _middles(call.value)
    probes = [part for atom in call.guards for part in elements(atom) if holder(part) and _middles(part[2])]
    narrows = any(mentions_any(middle, facts.params) for middle in middles)
    return narrows and bool(
        probes
        or (not facts.stores and any(part[0] == "*" and _middles(part) for atom in call.guards for part in parts(atom)))
    )


def binary_search(facts: Facts, _: File) -> bool:
    if any(map(_halves, facts.loops)) or any(call.target[1] in _LIBRARY_SEARCHES for call in facts.calls):
        return True
    return (
        len(facts.recursions) >= 2
        and not facts.branching
        and any(_recurses_into_half(facts, call) for call in facts.recursions)
    )


def hash_lookup(facts: Facts, _: File) -> bool:
    """A map or set that the function builds is asked about a different key on each pass of a loop."""
    for use in facts.hashed:
        if use.loop and use.target not in facts.params and any(loop.varies(use.value) for loop in use.loops):
            is_built = use.target in facts.assigned or use.target[0] in ("call", "new")
            asked = [test.target for test in facts.tests] + [
                event.value for event in (*facts.writes, *facts.puts, *facts.exits)
            ]
            element, member = ("at", use.target, use.value), ("in", use.value, use.target)
            if is_built and any(mentions_any(term, (element, member, ("out", *member[1:]))) for term in asked):
                return True
    return False
