"""Linear and binary search."""

from bigolens import ir
from bigolens.algorithms.expressions import BISECT, PRINTS
from bigolens.algorithms.facts import BREAK, RETURN, Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    THIS,
    TWO,
    ZERO,
    Term,
    add,
    atoms,
    elements,
    holder,
    mentions,
    mentions_any,
    middles,
    negate,
    offset,
    operands,
    parts,
    sides,
)

_REPORTS = {*PRINTS, "exit", "format", "str"}


def linear_search(facts: Facts, _: File) -> bool:
    return any(_scans(loop, facts) for loop in facts.loops) or _scans_by_recursion(facts)


def binary_search(facts: Facts, _: File) -> bool:
    if any(call.name == BISECT and call.origin is facts.function for call in facts.calls):
        return True
    forks = any(not _are_opposed(first, second) for first, second in facts.branching)
    if any(map(_halves, facts.loops if forks else facts.bodies)) or any(map(_jumps_by_halves, facts.loops)):
        return True
    return not forks and sum(_halves_entered(call, facts) for call in facts.recursions) > 1


def _scans(loop: Loop, facts: Facts) -> bool:
    if not loop.tests:
        return False
    descends_tree = len({step.value for step in loop.advances}) > len({step.target for step in loop.advances})
    if loop.is_callback or descends_tree or _halves(loop) or _finds_slot(loop, facts):
        return False
    # The loop ends on a match, or notes it.
    found = [negate(atom) for atom in loop.test]
    found += [write.value for write in loop.writes if ("false", write.target) in loop.test and write.value[0] == "=="]
    ways = [way for way in loop.exits if way.target in (BREAK, RETURN)]
    notes = [write for write in loop.writes if _notes_match(write, loop)]
    is_plain = _only_looks(loop)
    notes += [
        call
        for call in loop.calls
        if call.name in PRINTS and (is_plain or (not elements(call.value) and loop.varies(call.value)))
    ]
    notes += [put for put in loop.puts if put.value in loop.counters and (loop.over or THIS)[0] != "call"]
    found += [atom for each in (*ways, *notes) if each.loop is loop for atom in each.guards]
    found += [each for atom in found if atom[0] == "true" and atom[1][0] == "either" for each in operands(atom[1])]
    places = [each for each in (*ways, *notes) if loop.varies(each.value)]
    trusts_predicate = len(loop.calls) == len(facts.loops) == 1 and bool(places)
    equalities = [pair for atom in found if (pair := _as_equality(atom, trusts_predicate))]
    # A scan that goes on to unlink or insert is an operation of its list.
    links = {step.value[2] for step in loop.advances}
    if not equalities or any(write.target[0] == "field" and write.target[2] in links for write in facts.writes):
        return False
    probes = [write.target for write in loop.writes if write.target[0] == "var" and _is_probe(write)]
    cursors = loop.derived([*loop.counters, *(step.target for step in loop.advances), *probes])
    return any(_matches(atom, cursors, loop, facts) for atom in equalities)


def _is_probe(write: Event) -> bool:
    """A position that wraps around or comes from a table, but no fall back to a shorter match: `k = table[k - 1]`."""
    return write.value[0] == "%" or (write.value[0] == "at" and not offset(write.value[2], write.target))


def _finds_slot(loop: Loop, facts: Facts) -> bool:
    """A probe that wraps around a table only to return a position is a part of the hash function."""
    wrapping = [
        write.target
        for write in loop.writes
        if (write.value[0] == "%" and mentions(write.value, write.target))
        or (write.value == ZERO and write.target in loop.steps)
    ]
    return any(way.value in wrapping or (way.value[0] == "list" and way.value[-1] in wrapping) for way in facts.results)


def _only_looks(loop: Loop) -> bool:
    """Whether a loop does nothing but move on and report."""
    return (
        not loop.loops
        and not loop.puts
        and all(call.name in _REPORTS for call in loop.calls)
        and all(write.target in loop.cursors for write in loop.writes)
    )


def _as_equality(atom: Term, trusts_predicate: bool) -> Term | None:
    """The same test by `==`, where it is a comparator's zero, or the loop's only call is asked about a pair."""
    match atom:
        case ("false", ("<=>", left, right)):
            return ("==", left, right)
        case ("==", ("call", str(), _, *_, left, right), zero) if zero == ZERO:
            return ("==", left, right)
        case ("true", ("call", str(), _, ("field" | "var" | "new", *_), left, right)) if trusts_predicate:
            return ("==", left, right)
    return atom if atom[0] == "==" else None


def _notes_match(write: Event, loop: Loop) -> bool:
    """Whether a write raises a flag or keeps a place, and no other branch of the loop takes that back."""
    is_note = (
        write.value[0] == "const"
        or any(offset(write.value, cursor) in (0, 1) for cursor in loop.cursors)
        or (holder(write.value) and loop.varies(write.value))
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
        and not any(part in body.assigned or part[0] == "end" for part in parts(sought))
        for item, sought in sides(atom)
        if item[0] in ("at", "field", "call") and item[-1] not in links and _is_given(sought, facts)
    )


def _is_given(sought: Term, facts: Facts) -> bool:
    """Whether a value comes from outside, unlike a literal, a named constant or an enumeration's member."""
    function = facts.function
    if sought[0] == "const":
        # A demonstration keeps what it looks for in a variable.
        is_held = any(write.value == sought and len(facts.assigned[write.target]) == 1 for write in facts.writes)
        return is_held and function.name in ("", "main")
    if sought[0] == "var" and isinstance(shared := function.module.definitions.get(sought[1]), ir.Variable):
        is_read = any(isinstance(value, ir.Call) and value.args for value, _ in shared.assignments)
        if is_read or shared.is_reassigned:
            return True
    while sought[0] == "field":
        sought = sought[1]
    if sought[0] != "var":
        return sought[0] not in ("const", "len", "new", "list")
    return sought == THIS or sought[1] in function.locals or sought in facts.assigned or not function.name


def _halves(body: Region) -> bool:
    """Whether one branch moves the lower end to the middle, and another the upper end."""
    writes = [write for write in body.writes if write.loop is body.innermost and write.target[0] != "at"]
    halved = [write for write in writes if middles(write.value)]
    for middle in halved:
        marks = [middle.target, *middles(middle.value)]
        moves = [write for write in writes if write.guards and mentions_any(write.value, marks)]
        ends = [move for move in moves if mentions(middle.value, move.target)]
        if any(first.target != second.target and first.guards != second.guards for first in ends for second in ends):
            return True
    # The list itself is cut in half.
    return (
        bool(halved) and sum(write.value[:2] == ("slice", write.target) and bool(write.guards) for write in writes) == 2
    )


def _jumps_by_halves(loop: Loop) -> bool:
    """A position moves on by a stride where the item there allows, and the stride is halved."""
    return any(
        part[2] == move.value
        for stride in loop.writes
        if stride.value == ("/", stride.target, TWO)
        for move in loop.writes
        if move.value == add(move.target, stride.target)
        for atom in move.conditions
        for part in elements(atom)
    )


def _are_opposed(first: Event, second: Event) -> bool:
    """Whether two calls stand under the opposite orders of the same two values."""
    return any(atom[0] == "<" and negate(atom) in second.guards for atom in first.guards)


def _halves_entered(call: Event, facts: Facts) -> int:
    """A segment tree also goes into one half, but without a look at the middle item."""
    given = (
        "list",
        *(("either", *facts.values(each)) if len(facts.values(each)) == 2 else each for each in call.arguments),
    )
    choices = [part for part in parts(given) if part[0] == "either" and all(map(middles, operands(part)))]
    asked = [test.target for test in facts.tests] if choices else call.guards
    is_probed = any(
        part[0] in ("at", "*", "call") and part[1] is not facts.function and middles(part)
        for atom in asked
        for part in parts(atom)
    )
    is_half = any(mentions_any(middle, facts.params) for middle in middles(given))
    return (is_probed and is_half) * (2 if choices else 1)
