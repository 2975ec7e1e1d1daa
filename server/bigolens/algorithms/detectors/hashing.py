"""Hash maps that are written out, and look-ups in built-in ones."""

from bigolens.algorithms.facts import Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import THIS, Term, callee_of, holder, is_call, linear, mentions_any, operands, parts

_DEEPEST_DEFINITION = 3


def hash_map(facts: Facts, file: File) -> bool:
    return any(slot[1] in file.once(_hash_tables) for slot in file.about(facts, _slots))


def hash_lookup(facts: Facts, _: File) -> bool:
    """A map or set that the function builds is asked about a different key each time, or counts distinct items."""
    for use in facts.own(facts.lookups):
        is_repeated = any(loop.varies(use.value) for loop in use.loops) or (
            facts.recursions and mentions_any(use.value, facts.params)
        )
        if is_repeated and _is_built_here(use.target, facts):
            return True
    sets = {
        ("len", put.target)
        for put in facts.puts
        if put.end == "keyed" and put.loop and _is_built_here(put.target, facts)
    }
    return any(call.name == "Counter" and call.arguments for call in facts.calls) or any(
        mentions_any(each.target, sets) or mentions_any(each.value, sets)
        for each in (*facts.tests, *facts.writes, *facts.results)
        if sets
    )


def _is_built_here(container: Term, facts: Facts) -> bool:
    """Settings and registries that are handed in are looked into by all code, which is no algorithm."""
    if container[0] != "var":
        return container[0] in ("call", "new")
    outer = facts.function.outer
    is_captured = outer is not None and container[1] in outer.locals - {param.name for param in outer.params}
    return container not in facts.params and (container in facts.assigned or is_captured)


def is_hash_function(facts: Facts) -> bool:
    returned = [value for way in facts.results for value in (way.value, *facts.values(way.value))]
    return not facts.stores and any(map(_is_remainder, returned))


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
        return is_hash(index) or (is_from_key and not is_ring)
    if index[0] == "&":
        is_mask = any(side[:2] == ("+", -1) for side in index[1:])
        return is_hash(index) or (is_mask and mentions_any(index, facts.params))
    if index[0] == "field":
        return is_hash(index) and index[1] in facts.params
    if depth == _DEEPEST_DEFINITION:
        return False
    if callee := callee_of(index):
        helper = file.facts(callee)
        return any(_is_slot(way.value, helper, file, depth + 1) for way in helper.results)
    sources = operands(index) if index[0] in ("+", "either") or is_call(index, "abs") else facts.values(index)
    return any(_is_slot(each, facts, file, depth + 1) for each in sources)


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


def _fills(slot: Term, facts: Facts) -> bool:
    """Whether something made from a parameter goes into a slot. A tally by remainder does not count."""
    given = facts.derived(facts.params)
    kept = [
        (write.target, write.value)
        for write in facts.writes
        if write.target[0] != "var" and write.target not in linear(write.value)[1]
    ]
    kept += [(put.target, put.value) for put in facts.puts]
    kept += [(call.receiver, call.value) for call in facts.calls if call.receiver and call.arguments]
    return any(
        _is_inside(place, slot, facts) and (mentions_any(value, given) or value in facts.assigned)
        for place, value in kept
    )


def _is_filled_by_caller(slot: Term, facts: Facts, file: File) -> bool:
    return any(way.value == slot for way in facts.results) and any(
        call.callee is facts.function and _fills(call.target, caller)
        for caller in file.examined
        for call in caller.calls
    )


def _hash_tables(file: File) -> set[Term]:
    return {
        slot[1]
        for facts in file.examined
        for slot in file.about(facts, _slots)
        if slot not in facts.subscripts or _fills(slot, facts) or _is_filled_by_caller(slot, facts, file)
        # An array that is given and stepped through is being rotated.
        if slot[1] not in facts.params or not any(loop.counters for loop in facts.loops)
    }
