"""Linear search, binary search and look-ups in built-in maps and sets."""

from bigolens.algorithms.facts import Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import THIS, TWO, Term, holder, linear, mentions, mentions_any, parts, sides

LIBRARY_SEARCHES = {
    "bisect",
    "bisect_left",
    "bisect_right",
    "lower_bound",
    "upper_bound",
    "binarySearch",
    "binary_search",
}


def _matches(atom: Term, cursors: list[Term], body: Region, facts: Facts) -> bool:
    """Whether an equality sets the current item, or a key of it, against a sought value."""
    links = [advance.value[2] for advance in body.advances]
    return any(
        item[0] in ("at", "field", "call")
        and item[-1] not in links
        and any(holder(part) and mentions_any(part, cursors) for part in parts(item))
        and sought[0] not in ("const", "len", "new", "list")
        and not mentions_any(sought, cursors)
        and not any(part in body.assigned for part in parts(sought))
        and _is_given(sought, facts)
        for item, sought in sides(atom)
    )


def _is_given(sought: Term, facts: Facts) -> bool:
    """Whether a value comes from outside, unlike an enumeration's member or a named constant."""
    while sought[0] == "field":
        sought = sought[1]
    return (
        sought[0] != "var"
        or sought == THIS
        or sought[1] in facts.function.locals
        or not facts.function.name
        or sought in facts.assigned
    )


def _scans(loop: Loop, facts: Facts) -> bool:
    if (
        loop.is_callback
        or _halves(loop)
        or len({step.value for step in loop.advances}) > len({step.target for step in loop.advances})
    ):
        return False
    cursors = [*loop.counters, *(advance.target for advance in loop.advances)]
    cursors += [write.target for write in loop.writes if write.target[0] == "var" and write.value[0] in ("%", "at")]
    cursors += [("field", atom[1][1], "next") for atom in loop.test if atom[1][::2] == ("field", "hasNext")]
    cursors = loop.derived(cursors)
    if any(atom[0] == "!=" and _matches(atom, cursors, loop, facts) for atom in loop.test):
        return True
    leaving = [way for way in loop.exits if way.target in (("break",), ("return",))]
    noting = [
        write
        for write in loop.writes
        if write.target[0] == "var"
        and (write.value[0] == "const" or write.value in cursors)
        and write.target not in loop.steps
    ]
    return any(
        atom[0] == "==" and _matches(atom, cursors, loop, facts)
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
        atom[0] == "==" and _matches(atom, cursors, facts, facts) and not way.guards[-1][0] == "!="
        for way in facts.results
        for atom in way.guards[-1:]
    )


def _middles(term: Term) -> list[Term]:
    return [part for part in parts(term) if part[0] == "/" and part[2] == TWO]


def _halves(body: Region) -> bool:
    """Whether one branch moves the lower end to the middle, and another the upper end."""
    own = body if isinstance(body, Loop) else None
    writes = [
        write for write in body.writes if write.loop is own and write.target[0] != "at" and write.value[0] != "const"
    ]
    halved = [write for write in writes if _middles(write.value)]
    for middle in halved:
        ends = {
            write.target
            for write in writes
            if write.guards
            and mentions(middle.value, write.target)
            and (mentions(write.value, middle.target) or set(_middles(write.value)) & set(_middles(middle.value)))
        }
        if len(ends) > 1:
            return True
    # The list itself is cut in half.
    return sum(write.value[:2] == ("slice", write.target) for write in halved) == 2


def _recurses_into_half(facts: Facts, call: Event) -> bool:
    middles = _middles(call.value)
    probes = [part for atom in call.guards for part in parts(atom) if part[0] in ("at", "*") and _middles(part)]
    return any(mentions_any(middle, facts.params) for middle in middles) and bool(probes)


def binary_search(facts: Facts, _: File) -> bool:
    if any(map(_halves, facts.loops)) or any(call.target[1] in LIBRARY_SEARCHES for call in facts.calls):
        return True
    if facts.branching or not facts.recursions:
        return False
    return _halves(facts) or sum(_recurses_into_half(facts, call) for call in facts.recursions) > 1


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
