"""Hash maps that are written out."""

from collections import Counter

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import addends
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    callee_of,
    elements,
    holder,
    integer,
    is_call,
    is_field_of,
    is_getter,
    mentions,
    mentions_any,
    parts,
    root,
)
from bigolens.algorithms.events.terms import THIS, BitAnd, Call, Const, Field, Item, ListOf, Remainder, Sum, Term, Var
from bigolens.algorithms.events.trace import Trace
from bigolens.facts import roles

_DEEPEST_DEFINITION = 4
_SMALLEST_TABLE = 5
_LARGEST_BASE = 26
"""A key that is multiplied by no more than this is being read as digits or letters."""


def hash_map(trace: Trace, file: File) -> bool:
    """`table[hash(key) % size]`, in a lasting table that the file fills."""
    return any(slot.owner in file.once(_hash_tables) for slot in file.about(trace, _slots))


def is_hash_function(trace: Trace) -> bool:
    returned = [value for way in trace.results for value in trace.with_values(way.value)]
    return not trace.stores and (any(map(_is_reduced, returned)) or _folds_key(trace))


def is_map_part(trace: Trace, file: File) -> bool:
    return is_hash_function(trace) or bool(file.about(trace, _slots))


def _is_reduced(term: Term) -> bool:
    """`x % size` or `x & mask`."""
    if is_call(term, roles.ABS) and term.operands:
        term = term.operands[-1]
    if type(term) is BitAnd:
        return Const not in map(type, term.operands)
    return type(term) is Remainder and not _formats_text(term)


def _formats_text(term: Remainder) -> bool:
    return type(term.left) is Const or type(term.right) is ListOf


def _folds_key(trace: Trace) -> bool:
    """Whether the result is a number that is mixed from the symbols of the one parameter."""
    return len(trace.params) == 1 and any(
        _mixes(value, trace.params, way.value) for way in trace.results for value in trace.with_values(way.value)
    )


def _mixes(value: Term, keys: list[Term], total: Term) -> bool:
    """`total * 31 + key[i]` or `(total << 5) ^ key[i]`."""
    if type(value) not in (Sum, terms.Xor) or not any(item.owner in keys for item in elements(value)):
        return False
    return any(
        (type(part) is terms.ShiftLeft and part.left == total)
        or (type(part) is terms.Scaled and part.coefficient > _LARGEST_BASE)
        for part in parts(value)
    )


def is_hash(term: Term) -> bool:
    return any(is_call(part, roles.HASH) or is_getter(part, roles.HASH) for part in parts(term))


def _is_slot(index: Term, trace: Trace, file: File, depth: int = 0) -> bool:
    """Whether a position is a key's hash, reduced to the size of the table. `depth` counts definitions followed."""
    if type(index) is Remainder and not _formats_text(index):
        return is_hash(index) or _is_remainder_of_key(index, trace, is_indirect=depth > 0)
    if type(index) is BitAnd:
        return is_hash(index) or _is_masked_key(index, trace, is_indirect=depth > 0)
    if type(index) is Field:
        return is_hash(index) and index.owner in trace.params
    if depth == _DEEPEST_DEFINITION:
        return False
    if callee := callee_of(root(index)):
        helper = file.trace(callee)
        return _folds_key(helper) or any(_is_slot(each, helper, file, depth + 1) for each in _given_by(helper))
    if _is_unseen_hash(index, trace) or _mixes(index, trace.params, index):
        return True
    is_computed = type(index) in (Sum, terms.Product, terms.Either) or is_call(index, roles.ABS)
    sources = index.operands if is_computed else trace.values(index)
    return any(_is_slot(each, trace, file, depth + 1) for each in sources)


def _is_remainder_of_key(index: Remainder, trace: Trace, is_indirect: bool) -> bool:
    """A ring buffer's position comes from a field instead, or has few values."""
    is_ring = any(is_field_of(each, THIS) for each in addends(index.left))
    if is_ring or 0 < (integer(index.right) or 0) < _SMALLEST_TABLE:
        return False
    return mentions_any(index.left, trace.derived(trace.params)) or bool(is_indirect and trace.loops)


def _is_masked_key(index: BitAnd, trace: Trace, is_indirect: bool) -> bool:
    """`key & (size - 1)` or `key & this.mask`."""
    has_mask = any((type(side) is Sum and side.constant == -1) or trace.own_field(side) for side in index.operands)
    digests = [put.target for put in trace.puts] if is_indirect else []
    return has_mask and mentions_any(index, [*trace.params, *digests])


def _given_by(helper: Trace) -> list[Term]:
    """A helper may return the position, alone or in a tuple, or yield each one to probe."""
    given = [way.value for way in helper.results] + [put.value for put in helper.puts if put.target is terms.YIELDED]
    return given + [item for each in given if type(each) is ListOf for item in each.operands]


def _is_unseen_hash(index: Term, trace: Trace) -> bool:
    """A function out of sight that turns a key into a position: by the table's size, or to store it with a value."""
    if type(index) is not Call or callee_of(index):
        return False
    match [each for each in index.operands if each != THIS]:
        case [key, size] if key in trace.params and _is_table_size(size, trace):
            return True
        case [key] | [key, Field()] if key in trace.params:
            entries = [each.value.operands for each in (*trace.puts, *trace.stores) if mentions(each.target, index)]
            is_paired = any(key in entry and len(set(entry) & set(trace.params)) > 1 for entry in entries)
            return is_paired and (index.operands[0] == THIS or is_hash(index))
    return False


def _is_table_size(size: Term, trace: Trace) -> bool:
    """The length of a field, or a field that is set to a number."""
    if field := trace.own_field(size):
        return any(isinstance(value, ir.Const) and type(value.value) is int for value, _ in field.assignments)
    return type(size) is terms.Length and mentions(size, THIS)


def _slots(trace: Trace, file: File) -> list[Item]:
    """The subscripts of a lasting table by a hash, the position being used here or handed to a helper."""
    if not trace.params:
        return []
    slots = [item for item in trace.subscripts if _is_lasting(item.owner, trace) and _is_slot(item.index, trace, file)]
    # Another object's method is handed a number, whatever that object does with it.
    for call in (each for each in trace.calls if each.receiver in (None, THIS)):
        for position, argument in enumerate(call.arguments):
            if call.callee and type(argument) in (Remainder, BitAnd, Call) and _is_slot(argument, trace, file):
                helper = file.trace(call.callee)
                slots += [item for item in helper.subscripts if item.index in helper.params[position : position + 1]]
    return slots


def _is_lasting(table: Term, trace: Trace) -> bool:
    """Whether it is, or is kept in, a variable that the function does not set."""
    keeper = holder(table) or table
    return type(keeper) is Var and keeper not in trace.assigned


def _is_inside(place: Term, slot: Term, trace: Trace) -> bool:
    while place != slot and (owner := holder(place)):
        place = owner
    return slot in trace.with_values(place)


def _fills(slot: Term, trace: Trace, is_used_elsewhere: bool) -> bool:
    """Whether something made from a parameter goes into a slot. A tally by remainder does not count."""
    given = trace.derived(trace.params)
    writes = [each for each in trace.writes if type(each.target) is not Var and each.target not in addends(each.value)]
    kept = [(each.target, each.value) for each in (*writes, *trace.puts)]
    # A bucket's own method may do the storing, but so may a server be picked: a map also has a method that reads.
    if is_used_elsewhere:
        kept += [(call.receiver, call.value) for call in trace.calls if call.receiver and call.arguments]
    return any(
        _is_inside(place, slot, trace) and (mentions_any(value, given) or value in trace.assigned)
        for place, value in kept
    )


def _is_filled_by_caller(slot: Term, trace: Trace, file: File) -> bool:
    return any(way.value == slot for way in trace.results) and any(
        call.callee is trace.function and _fills(call.target, caller, is_used_elsewhere=True)
        for caller in file.examined
        for call in caller.calls
    )


def _hash_tables(file: File) -> set[Term]:
    users = Counter(table for trace in file.examined for table in {slot.owner for slot in file.about(trace, _slots)})
    return {
        slot.owner
        for trace in file.examined
        for slot in file.about(trace, _slots)
        if any(_fills(slot, each, users[slot.owner] > 1) for each in file.reach(trace) if slot in each.subscripts)
        or _is_filled_by_caller(slot, trace, file)
        # An array that is given and stepped through is being rotated.
        if slot.owner not in trace.params or not any(loop.counters for loop in trace.loops)
    }
