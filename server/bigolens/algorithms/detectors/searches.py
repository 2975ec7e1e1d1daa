"""Linear and binary search."""

from bigolens.algorithms.expressions import BISECT, PRINTS
from bigolens.algorithms.facts import BREAK, RETURN, Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    THIS,
    Term,
    atoms,
    elements,
    holder,
    mentions,
    mentions_any,
    middles,
    offset,
    parts,
    sides,
)


def linear_search(facts: Facts, _: File) -> bool:
    return any(_scans(loop, facts) for loop in facts.loops) or _scans_by_recursion(facts)


def binary_search(facts: Facts, _: File) -> bool:
    if any(call.name == BISECT and call.origin is facts.function for call in facts.calls):
        return True
    if any(map(_halves, facts.loops if facts.branching else facts.bodies)):
        return True
    return not facts.branching and sum(_recurses_into_half(call, facts) for call in facts.recursions) > 1


def _scans(loop: Loop, facts: Facts) -> bool:
    descends_tree = len({step.value for step in loop.advances}) > len({step.target for step in loop.advances})
    if loop.is_callback or descends_tree or _halves(loop):
        return False
    # The loop ends on a match, or notes it.
    equalities = [atom for atom in loop.test if atom[0] == "!="]
    ways = [way for way in loop.exits if way.target in (BREAK, RETURN)]
    notes = [write for write in loop.writes if _notes_match(write, loop)]
    notes += [
        call for call in loop.calls if call.name in PRINTS and not elements(call.value) and loop.varies(call.value)
    ]
    notes += [put for put in loop.puts if put.value in loop.counters]
    equalities += [atom for each in (*ways, *notes) if each.loop is loop for atom in each.guards if atom[0] == "=="]
    # A scan that goes on to unlink or insert is an operation of its list.
    links = {step.value[2] for step in loop.advances}
    if not equalities or any(write.target[0] == "field" and write.target[2] in links for write in facts.writes):
        return False
    probes = [write.target for write in loop.writes if write.target[0] == "var" and write.value[0] in ("%", "at")]

    cursors = loop.derived([*loop.counters, *(step.target for step in loop.advances), *probes])
    return any(_matches(atom, cursors, loop, facts) for atom in equalities)


def _notes_match(write: Event, loop: Loop) -> bool:
    """Whether a write raises a flag or keeps a place, and no other branch of the loop takes that back."""
    is_note = (
        write.value[0] == "const" or write.value in loop.cursors or (holder(write.value) and loop.varies(write.value))
    )
    is_lasting = write.target in loop.starts or holder(write.target) == THIS
    if not (write.guards and is_note and is_lasting) or write.target in loop.steps:
        return False
    return not any(write.excludes(other) for other in loop.assigned[write.target])


def _scans_by_recursion(facts: Facts) -> bool:
    if len(facts.recursions) != 1 or facts.loops:
        return False
    moved = {param: value for param, value in facts.passed(facts.recursions[0]) if param != value}
    is_step = all(
        offset(value, param) or value[:2] in (("field", param), ("slice", param)) for param, value in moved.items()
    )
    verdicts = [atom for way in facts.results for atom in (*way.guards[-1:], *atoms(way.value))]
    return is_step and any(atom[0] == "==" and _matches(atom, list(moved), facts, facts) for atom in verdicts)


def _matches(atom: Term, cursors: list[Term], body: Region, facts: Facts) -> bool:
    """Whether an equality sets the current item, or a key of it, against a sought value."""
    links = [advance.value[2] for advance in body.advances]
    return any(
        any(holder(part) and mentions_any(part, cursors) for part in parts(item))
        and not mentions_any(sought, cursors)
        and not any(part in body.assigned for part in parts(sought))
        for item, sought in sides(atom)
        if item[0] in ("at", "field", "call") and item[-1] not in links and _is_given(sought, facts)
    )


def _is_given(sought: Term, facts: Facts) -> bool:
    """Whether a value comes from outside, unlike a literal, a named constant or an enumeration's member."""
    while sought[0] == "field":
        sought = sought[1]
    if sought[0] != "var":
        return sought[0] not in ("const", "len", "new", "list")
    return sought == THIS or sought[1] in facts.function.locals or sought in facts.assigned or not facts.function.name


def _halves(body: Region) -> bool:
    """Whether one branch moves the lower end to the middle, and another the upper end."""
    writes = [write for write in body.writes if write.loop is body.innermost and write.target[0] != "at"]
    halved = [write for write in writes if middles(write.value)]
    for middle in halved:
        marks = [middle.target, *middles(middle.value)]
        moves = [write for write in writes if write.guards and mentions_any(write.value, marks)]
        if len({move.target for move in moves if mentions(middle.value, move.target)}) > 1:
            return True
    # The list itself is cut in half.
    return sum(write.value[:2] == ("slice", write.target) for write in halved) == 2


def _recurses_into_half(call: Event, facts: Facts) -> bool:
    """A segment tree also goes into one half, but without a look at the middle item."""
    is_probed = any(part[0] in ("at", "*") and middles(part) for atom in call.guards for part in parts(atom))
    return is_probed and any(mentions_any(middle, facts.params) for middle in middles(call.value))
