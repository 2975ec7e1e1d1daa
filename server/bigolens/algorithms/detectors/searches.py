"""Linear and binary search."""

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, offset
from bigolens.algorithms.events.conditions import Atom, atoms, negate, sides
from bigolens.algorithms.events.expressions import BISECT
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    callee_of,
    elements,
    holder,
    integer,
    is_field_of,
    is_half,
    is_slice_of,
    mentions,
    mentions_any,
    middles,
    parts,
)
from bigolens.algorithms.events.terms import THIS, ZERO, Call, Const, Either, Equal, Falsy, Field, Item, New, Term, Var
from bigolens.algorithms.events.trace import CallEvent, Event, Loop, Region, Store, Trace
from bigolens.facts import roles

_REPORTS = roles.PRINT | roles.REPORT
_DEMONSTRATIONS = ("", "main")
"""The names of top-level code and of a program's entry point."""
_MOST_SCAN_TESTS = 4
_MOST_LOOPS = 4


def linear_search(trace: Trace, _: File) -> bool:
    """`for i in ...: if a[i] == sought: return i`, in a loop or by recursion."""
    # Among many loops, one that stops at an equality is a step of something else.
    is_crowded = len(trace.loops) > _MOST_LOOPS and trace.function.name not in _DEMONSTRATIONS
    return (not is_crowded and any(_scans(loop, trace) for loop in trace.loops)) or _scans_by_recursion(trace)


def is_only_loop(traces: list[Trace], _: File) -> bool:
    return sum(len(trace.loops) for trace in traces) <= 1


def binary_search(trace: Trace, _: File) -> bool:
    """`middle = (low + high) // 2`, and a test moves `low` or `high` there; or a library's search."""
    if any(call.name == BISECT and call.origin is trace.function for call in trace.calls):
        return True
    forks = any(not _are_opposed(first, second) for first, second in trace.branching)
    if any(map(_halves, trace.loops if forks else trace.bodies)) or any(map(_jumps_by_halves, trace.loops)):
        return True
    return not forks and sum(_halves_entered(call, trace) for call in trace.recursions) > 1


def _scans(loop: Loop, trace: Trace) -> bool:
    if not loop.tests or loop.is_callback or _descends_tree(loop) or _halves(loop) or _finds_slot(loop, trace):
        return False
    equalities = _match_conditions(loop, trace)
    if not equalities or _goes_on_to_relink(loop, trace) or _does_more_than_scan(loop, trace):
        return False
    probes = [write.target for write in loop.writes if type(write.target) is Var and _is_probe(write)]
    cursors = loop.derived([*loop.counters, *(step.target for step in loop.advances), *probes])
    return any(_matches(equality, cursors, loop, trace) for equality in equalities)


def _does_more_than_scan(loop: Loop, trace: Trace) -> bool:
    """A parser or a traversal also stops at a match, but it has many cases, jumps ahead or goes deeper."""
    cases = {test.target for test in loop.tests if test.origin is trace.function} - set(loop.test)
    jumps = any(
        write.target in loop.counters and write.value != ZERO and write.is_conditional and not integer(write.change)
        for write in loop.writes
    )
    goes_deeper = any(loop in call.loops for call in trace.recursions)
    return len(cases) > _MOST_SCAN_TESTS or jumps or goes_deeper


def _descends_tree(loop: Loop) -> bool:
    """Whether a cursor has more than one link to follow."""
    return len({step.value for step in loop.advances}) > len({step.target for step in loop.advances})


def _goes_on_to_relink(loop: Loop, trace: Trace) -> bool:
    """A scan that goes on to unlink or insert is an operation of its list."""
    links = {step.value.name for step in loop.advances}
    return any(type(write.target) is Field and write.target.name in links for write in trace.writes)


def _match_conditions(loop: Loop, trace: Trace) -> list[Equal]:
    """The equalities on which the loop ends, or which it notes."""
    outcomes = _outcomes(loop)
    found: list[Term] = [negate(atom) for atom in loop.test]
    found += [write.value for write in loop.writes if type(write.value) is Equal and Falsy(write.target) in loop.test]
    found += [atom for outcome in loop.direct(outcomes) for atom in outcome.guards]
    found += [
        each
        for atom in found
        if type(atom) is terms.Truthy and type(atom.value) is Either
        for each in atom.value.operands
    ]
    trusts_predicate = len(loop.calls) == len(trace.loops) == 1 and any(loop.varies(each.value) for each in outcomes)
    return list(filter(None, (_as_equality(atom, trusts_predicate) for atom in found)))


def _outcomes(loop: Loop) -> list[Event]:
    """What a scan may do on a match: leave, note it, print it or list its position."""
    outcomes = [way for way in loop.exits if way.target in (terms.BREAK, terms.RETURN)]
    outcomes += [write for write in loop.writes if _notes_match(write, loop)]
    outcomes += [call for call in loop.calls if call.name in roles.PRINT and _reports_match(call, loop)]
    if type(loop.over) is not Call and len(loop.puts) == 1:
        outcomes += [put for put in loop.puts if put.value in loop.counters]
    return outcomes


def _reports_match(printing: Event, loop: Loop) -> bool:
    """Whether a loop prints a position, or does nothing but move on and report."""
    if not elements(printing.value) and loop.varies(printing.value):
        return True
    only_moves = not loop.loops and not loop.puts and all(write.target in loop.cursors for write in loop.writes)
    return only_moves and all(call.name in _REPORTS for call in loop.calls)


def _is_probe(write: Event) -> bool:
    """A position that wraps around or comes from a table, but no fall back to a shorter match: `k = table[k - 1]`."""
    value = write.value
    return type(value) is terms.Remainder or (type(value) is Item and not offset(value.index, write.target))


def _finds_slot(loop: Loop, trace: Trace) -> bool:
    """A probe that wraps around a table only to return a position is a part of the hash function."""
    wrapping = [
        write.target
        for write in loop.writes
        if write.wraps_around or (write.value == ZERO and write.target in loop.steps)
    ]
    returned = [way.value for way in trace.results]
    returned += [last for each in returned if type(each) is terms.ListOf for last in each.operands[-1:]]
    return any(each in wrapping for each in returned)


def _as_equality(condition: Term, trusts_predicate: bool) -> Equal | None:
    """The same test by `==`, where it is a comparator's zero, or the loop's only call is asked about a pair."""
    match condition:
        case Falsy(terms.Compare(left, right)):
            return Equal(left, right)
        case Equal(Call(str(), _, [*_, left, right]), zero) if zero == ZERO:
            return Equal(left, right)
        case terms.Truthy(Call(str(), _, [Field() | Var() | New(), left, right])) if trusts_predicate:
            return Equal(left, right)
    return condition if type(condition) is Equal else None


def _notes_match(write: Event, loop: Loop) -> bool:
    """Whether a write raises a flag or keeps a place, and no other branch of the loop takes that back."""
    is_lasting = write.target in loop.starts or holder(write.target) == THIS
    if not (write.guards and is_lasting) or write.target in loop.steps:
        return False
    is_note = (
        type(write.value) is Const
        or any(offset(write.value, cursor) in (0, 1) for cursor in loop.cursors)
        or (holder(write.value) and loop.varies(write.value))
    )
    return bool(is_note) and not any(write.excludes(other) for other in loop.assigned[write.target])


def _scans_by_recursion(trace: Trace) -> bool:
    if len(trace.recursions) != 1 or trace.loops:
        return False
    moved = {param: value for param, value in trace.updates if param != value}
    is_step = all(
        offset(value, param) or is_field_of(value, param) or is_slice_of(value, param) for param, value in moved.items()
    )
    verdicts = [atom for way in trace.results for atom in (*way.guards[-1:], *atoms(way.value))]
    return is_step and any(type(atom) is Equal and _matches(atom, list(moved), trace, trace) for atom in verdicts)


def _matches(equality: Equal, cursors: list[Term], body: Region, trace: Trace) -> bool:
    """Whether an equality sets the current item, or a key of it, against a sought value."""
    return any(
        _is_current_item(item, cursors, body)
        and not (mentions_any(sought, cursors) or body.varies(sought))
        and _is_given(sought, trace)
        for item, sought in sides(equality)
    )


def _is_current_item(term: Term, cursors: list[Term], body: Region) -> bool:
    is_link = type(term) is Field and any(advance.value.name == term.name for advance in body.advances)
    if is_link or type(term) not in (Item, Field, Call):
        return False
    return any(holder(part) and mentions_any(part, cursors) for part in parts(term))


def _is_given(sought: Term, trace: Trace) -> bool:
    """Whether a value comes from outside, unlike a literal, a named constant or an enumeration's member."""
    function = trace.function
    if type(sought) is Const:
        # A demonstration keeps what it looks for in a variable.
        is_held = any(write.value == sought and len(trace.assigned[write.target]) == 1 for write in trace.writes)
        return is_held and function.name in _DEMONSTRATIONS
    if type(sought) is Var and _is_global_input(sought.name, function.module):
        return True
    while type(sought) is Field:
        sought = sought.owner
    if type(sought) is not Var:
        return type(sought) not in (Const, terms.Length, New, terms.ListOf)
    return sought == THIS or sought.name in function.locals or sought in trace.assigned or not function.name


def _is_global_input(name: str, module: ir.Module) -> bool:
    """Whether a module's variable is read in by a call or changed, and so is no constant."""
    shared = module.definitions.get(name)
    return isinstance(shared, ir.Variable) and (
        shared.is_reassigned or any(_may_read_input(value) for value, _ in shared.assignments)
    )


def _may_read_input(value: ir.Node) -> bool:
    """A method of a literal, as in `"(".charCodeAt(0)`, only spells a constant."""
    if not isinstance(value, ir.Call) or not value.args:
        return False
    return not (isinstance(value.callee, ir.Attr) and isinstance(value.callee.owner, ir.Const))


def _halves(body: Region) -> bool:
    """Whether one branch moves the lower end to the middle and another the upper end, or each cuts the list in half."""
    writes = [write for write in body.direct(body.writes) if type(write) is not Store]
    halvings = [write for write in writes if middles(write.value)]
    if not halvings:
        return False
    moves = [write for write in writes if write.guards and not _takes_many(write.value)]
    is_cut = sum(is_slice_of(move.value, move.target) for move in moves) == 2
    return is_cut or any(_moves_both_ends(middle, moves) for middle in halvings)


def _takes_many(value: Term) -> bool:
    """A call may round a middle, but one that gets a half among several arguments gives something else."""
    return type(value) is Call and len(value.operands) > 2


def _moves_both_ends(middle: Event, moves: list[Event]) -> bool:
    spellings = [middle.target, *middles(middle.value)]
    ends = [move for move in moves if mentions_any(move.value, spellings) and mentions(middle.value, move.target)]
    return any(first.target != second.target and first.guards != second.guards for first in ends for second in ends)


def _jumps_by_halves(loop: Loop) -> bool:
    """A position moves on by a stride where the item there allows, and the stride is halved."""
    return any(
        item.index == move.value
        for stride in loop.writes
        if is_half(stride.value) and stride.value.left == stride.target
        for move in loop.writes
        if move.value == add(move.target, stride.target)
        for atom in move.conditions
        for item in elements(atom)
    )


def _are_opposed(first: Event, second: Event) -> bool:
    """Whether two calls stand under the opposite orders of the same two values."""
    return any(type(atom) is terms.Less and negate(atom) in second.guards for atom in first.guards)


def _halves_entered(call: CallEvent, trace: Trace) -> int:
    """How many halves a recursive call may go into. A segment tree also does, but without a look at the middle item."""
    given = [Either(tuple(values)) if len(values := trace.values(each)) == 2 else each for each in call.arguments]
    if not any(mentions_any(middle, trace.params) for each in given for middle in middles(each)):
        return 0
    is_choice = any(type(part) is Either and all(map(middles, part.operands)) for each in given for part in parts(each))
    if not any(_probes_middle(atom, trace) for atom in (trace.tested if is_choice else call.guards)):
        return 0
    return 2 if is_choice else 1


def _probes_middle(atom: Atom, trace: Trace) -> bool:
    """Whether a test reads the item at a middle, its square, or another function of it."""
    probes = (part for part in parts(atom) if type(part) in (Item, terms.Product, Call))
    return any(callee_of(probe) is not trace.function and middles(probe) for probe in probes)
