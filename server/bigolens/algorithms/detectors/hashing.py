"""Hash maps that are written out."""

from collections import Counter

from bigolens import ir
from bigolens.algorithms.facts import Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    THIS,
    Term,
    callee_of,
    elements,
    holder,
    integer,
    is_call,
    linear,
    mentions,
    mentions_any,
    operands,
    parts,
    root,
)

_DEEPEST_DEFINITION = 4
_SMALLEST_TABLE = 5
_LARGEST_BASE = 26
"""A key that is multiplied by no more than this is being read as digits or letters."""


def hash_map(facts: Facts, file: File) -> bool:
    return any(slot[1] in file.once(_hash_tables) for slot in file.about(facts, _slots))


def is_hash_function(facts: Facts) -> bool:
    returned = [value for way in facts.results for value in (way.value, *facts.values(way.value))]
    return not facts.stores and (any(map(_is_reduced, returned)) or _folds_key(facts))


def is_map_part(facts: Facts, file: File) -> bool:
    return is_hash_function(facts) or bool(file.about(facts, _slots))


def _is_reduced(term: Term) -> bool:
    term = term[-1] if is_call(term, "abs") else term
    return _is_remainder(term) or (term[0] == "&" and "const" not in (term[1][0], term[2][0]))


def _folds_key(facts: Facts) -> bool:
    """Whether the result is a number that is mixed from the symbols of the one parameter."""
    return len(facts.params) == 1 and any(
        _mixes(value, facts.params[0], way.value)
        for way in facts.results
        for value in (way.value, *facts.values(way.value))
    )


def _mixes(value: Term, key: Term, total: Term) -> bool:
    return (
        value[0] in ("+", "^")
        and any(holder(part) == key for part in elements(value))
        and any(
            (part[0] == "<<" and part[1] == total) or (part[0] == "times" and part[1] > _LARGEST_BASE)
            for part in parts(value)
        )
    )


def _is_remainder(term: Term) -> bool:
    """Python also formats text with `%`."""
    return bool(term[0] == "%" and term[1][0] != "const" and term[2][0] != "list")


def is_hash(term: Term) -> bool:
    return any(is_call(part, "hash", "hashCode") or part[::2] == ("field", "hashCode()") for part in parts(term))


def _is_slot(index: Term, facts: Facts, file: File, depth: int = 0) -> bool:
    """Whether a position is a key's hash, reduced to the size of the table."""
    if _is_remainder(index):
        is_ring = any(each[:2] == ("field", THIS) for each in linear(index[1])[1])
        is_from_key = mentions_any(index[1], facts.derived(facts.params)) or bool(depth and facts.loops)
        is_ring |= 0 < (integer(index[2]) or 0) < _SMALLEST_TABLE
        return is_hash(index) or (is_from_key and not is_ring)
    if index[0] == "&":
        is_mask = any(side[:2] == ("+", -1) or (side[:2] == ("field", THIS)) for side in index[1:])
        return is_hash(index) or (
            is_mask and mentions_any(index, [*facts.params, *(put.target for put in facts.puts if depth)])
        )
    if index[0] == "field":
        return is_hash(index) and index[1] in facts.params
    if depth == _DEEPEST_DEFINITION:
        return False
    # A helper may return the position, alone or in a tuple, or yield each one to probe.
    if callee := callee_of(root(index)):
        helper = file.facts(callee)
        given = [way.value for way in helper.results] + [put.value for put in helper.puts if put.target == ("yielded",)]
        given += [item for each in given if each[0] == "list" for item in operands(each)]
        return _folds_key(helper) or any(_is_slot(each, helper, file, depth + 1) for each in given)
    if _is_unseen_hash(index, facts) or any(_mixes(index, key, index) for key in facts.params):
        return True
    sources = operands(index) if index[0] in ("+", "*", "either") or is_call(index, "abs") else facts.values(index)
    return any(_is_slot(each, facts, file, depth + 1) for each in sources)


def _is_unseen_hash(index: Term, facts: Facts) -> bool:
    """A function out of sight that turns a key into a position: by the table's size, or to store it with a value."""
    if index[0] != "call" or callee_of(index):
        return False
    match [each for each in index[3:] if each != THIS]:
        case [key, size] if key in facts.params and _is_table_size(size, facts):
            return True
        case [key] | [key, ("field", _, _)] if key in facts.params:
            entries = [each.value for each in (*facts.puts, *facts.stores) if mentions(each.target, index)]
            is_paired = any(key in entry and len(set(entry) & set(facts.params)) > 1 for entry in entries)
            return is_paired and (index[3] == THIS or is_hash(index))
    return False


def _is_table_size(size: Term, facts: Facts) -> bool:
    owner = facts.function.owner
    if size[:2] != ("field", THIS) or not owner or size[2] not in owner.fields:
        return size[0] == "len" and mentions(size, THIS)
    return any(
        isinstance(value, ir.Const) and type(value.value) is int for value, _ in owner.fields[size[2]].assignments
    )


def _slots(facts: Facts, file: File) -> list[Term]:
    """The subscripts of a lasting table by a hash, the position being used here or handed to a helper."""
    if not facts.params:
        return []
    slots = [
        part
        for part in facts.subscripts
        if (keeper := holder(part[1]) or part[1])[0] == "var" and keeper not in facts.assigned
        if _is_slot(part[2], facts, file)
    ]
    for call in facts.calls:
        for position, argument in enumerate(call.arguments):
            if call.callee and argument[0] in ("%", "&", "call") and _is_slot(argument, facts, file):
                helper = file.facts(call.callee)
                slots += [part for part in helper.subscripts if part[2] in helper.params[position : position + 1]]
    return slots


def _is_inside(place: Term, slot: Term, facts: Facts) -> bool:
    while place != slot and (owner := holder(place)):
        place = owner
    return place == slot or slot in facts.values(place)


def _fills(slot: Term, facts: Facts, is_used_elsewhere: bool) -> bool:
    """Whether something made from a parameter goes into a slot. A tally by remainder does not count."""
    given = facts.derived(facts.params)
    kept = [
        (write.target, write.value)
        for write in facts.writes
        if write.target[0] != "var" and write.target not in linear(write.value)[1]
    ]
    kept += [(put.target, put.value) for put in facts.puts]
    # A bucket's own method may do the storing, but so may a server be picked: a map also has a method that reads.
    if is_used_elsewhere:
        kept += [(call.receiver, call.value) for call in facts.calls if call.receiver and call.arguments]
    return any(
        _is_inside(place, slot, facts) and (mentions_any(value, given) or value in facts.assigned)
        for place, value in kept
    )


def _is_filled_by_caller(slot: Term, facts: Facts, file: File) -> bool:
    return any(way.value == slot for way in facts.results) and any(
        call.callee is facts.function and _fills(call.target, caller, is_used_elsewhere=True)
        for caller in file.examined
        for call in caller.calls
    )


def _hash_tables(file: File) -> set[Term]:
    users = Counter(table for facts in file.examined for table in {slot[1] for slot in file.about(facts, _slots)})
    return {
        slot[1]
        for facts in file.examined
        for slot in file.about(facts, _slots)
        if any(_fills(slot, each, users[slot[1]] > 1) for each in file.reach(facts) if slot in each.subscripts)
        or _is_filled_by_caller(slot, facts, file)
        # An array that is given and stepped through is being rotated.
        if slot[1] not in facts.params or not any(loop.counters for loop in facts.loops)
    }
