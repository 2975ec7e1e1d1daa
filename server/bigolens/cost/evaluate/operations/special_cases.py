"""The operation that a call's operands make of a more general one: removing at the end of a list is a `pop`."""

from __future__ import annotations

from collections.abc import Callable

from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain.values import Role, Value, alias_of
from bigolens.cost.evaluate.operations import tables
from bigolens.cost.evaluate.operations.library_call import LibraryCall
from bigolens.cost.reasons import Doubt, Reason
from bigolens.library import HASHED, OPERATIONS, Effect, Operation
from bigolens.library.operations import parse_formula

_SHORTER = parse_formula("s")


def find(call: LibraryCall) -> Operation | None:
    case = CASES.get(call.operation.name)
    return case(call) if case else None


def _remove_all(call: LibraryCall) -> Operation | None:
    if call.operands[-1].kind in ("list", "linked", "deque", "array", "heap"):
        return OPERATIONS["remove_listed"]
    return None if call.operation.variant == "keeps" or call.operands[-1].kind is None else _of_two_sets(call)


def _of_two_sets(call: LibraryCall) -> Operation | None:
    """Only the smaller is gone through."""
    if len(call.operands) != 2 or call.first.kind != "set" or call.operands[1].kind not in ("set", None):
        return None
    if call.operands[1].kind is None:
        call.run.estimate(Doubt(Reason.KIND_BY_USE, call.operands[1].name or call.run.text(call.node)), space_too=False)
    return call.operation._replace(time={"other": _SHORTER}, size=_SHORTER)


def _disjoint(call: LibraryCall) -> Operation | None:
    """Whichever side is a set is the one that is asked."""
    if call.first.kind not in HASHED and call.operands[-1].kind == "set":
        return OPERATIONS["test_each"]
    return _of_two_sets(call)


def _chain(call: LibraryCall) -> Operation | None:
    return OPERATIONS["flat_map"] if call.spreads and len(call.operands) == 1 else None


def _iterate_between(call: LibraryCall) -> Operation | None:
    return OPERATIONS["filter_lazily"] if any(end.is_null for end in call.operands[2:3]) else None


def _collect(call: LibraryCall) -> Operation | None:
    return OPERATIONS["collect_in_order"] if call.operands[-1].kind in ("sorted_set", "sorted_map") else None


def _bisect(call: LibraryCall) -> Operation | None:
    has_many_keys = call.operation.variant == "any" and any(map(tables.is_sequence, call.operands[1:2]))
    return OPERATIONS["bisect_each"] if has_many_keys else None


def _on_table(call: LibraryCall) -> Operation | None:
    return OPERATIONS["elementwise"] if call.first.kind == "table" else None


def _next_place(call: LibraryCall) -> Operation | None:
    collection = call.first.over
    follows_links = collection is not None and (collection.kind == "linked" or collection.kind in HASHED)
    return OPERATIONS["walk"] if follows_links and len(call.operands) == 2 else None


def _reserve(call: LibraryCall) -> Operation | None:
    """Reserving the present size and a little more defeats the doubling, unless it is done once to a new vector."""
    if len(call.operands) != 2 or (call.first.role is Role.NEW and not call.run.in_loop):
        return None
    size = call.size()
    spare = call.number(1) - size
    is_just_more = size.sizes() and set(size.sizes()).isdisjoint(spare.sizes()) and not spare.is_negative
    return OPERATIONS["reserve_more"] if is_just_more else None


def _push(call: LibraryCall) -> Operation | None:
    if len(call.operands) > 2 and call.operands[1].kind == "cursor" and call.first.kind in ("list", "deque"):
        return _insert_at(call) or OPERATIONS["insert_at"]
    return None


def _resize(call: LibraryCall) -> Operation | None:
    """Growing by a few items is as cheap as appending them."""
    is_by_a_few = len(call.operands) > 1 and (call.number(1) - call.size()).constant is not None
    return OPERATIONS["truncate"] if is_by_a_few else None


def _append_text(call: LibraryCall) -> None:
    """`append(count, letter)` and `append(text, start, end)` add as many letters as their numbers say."""
    kinds = [one.kind for one in call.operands[1:]]
    if len(kinds) == 2 and kinds[0] == "number":
        call.operands[1:] = [_run_of(call, "string", call.number(1))]
    elif kinds[1:] == ["number", "number"]:
        # C++ gives a count where Java gives an end, but for an array.
        is_count = call.run.library.copies_values or kinds[0] == "array"
        call.operands[1:] = [_run_of(call, "string", call.number(3) - (ZERO if is_count else call.number(2)))]


def _run_of(call: LibraryCall, kind: str, length: Poly) -> Value:
    """So many items, as a range that takes no memory of its own."""
    return alias_of(call.run.new(kind), length)


def _insert_at(call: LibraryCall) -> Operation | None:
    if call.run.library.copies_values and len(call.operands) == 4 and call.operands[2].kind == "number":
        # `insert(place, count, item)`
        call.operands[2:] = [_run_of(call, "list", call.number(2))]
    return _at_an_end(call, front="push_front", back="push")


def _remove_at(call: LibraryCall) -> Operation | None:
    if len(call.operands) > 1 and call.operands[1].kind == "cursor" and call.first.kind in ("sorted_map", "sorted_set"):
        return OPERATIONS["unlink"]
    return _at_an_end(call, front="pop_front", back="pop")


def _at_an_end(call: LibraryCall, front: str, back: str) -> Operation | None:
    if len(call.operands) < 2 or call.first.kind in HASHED:
        return None
    if call.first.kind is None and call.operands[1].kind == "string":
        call.first.guess_kind("map")
        return None
    position = call.number(1).constant
    if position == 0:
        return OPERATIONS[front]
    return OPERATIONS[back] if position == -1 or _is_near_end(call, 1) else None


def _is_near_end(call: LibraryCall, position: int) -> bool:
    return (call.number(position) - call.size()).constant is not None


def _splice(call: LibraryCall) -> Operation | None:
    """Its operands are the list, where to start, how many to take, and what to put in their place."""
    count, pop = len(call.operands), OPERATIONS["pop"]
    if count < 2:
        return None
    if count == 2:
        if (call.number(1).constant or 0) < 0:
            return pop._replace(result="like", size=())
        # Without a count it takes all the rest.
        call.operands.append(call.run.scalar(call.size() - call.number(1)))
        return call.operation._replace(effect=Effect.TAKES)
    if call.number(1).constant == 0:
        if call.number(2).constant == 0:
            return OPERATIONS["push_front"]
        if count == 3 and not _is_near_end(call, 2):
            return OPERATIONS["take_front"]
    time = pop.time if _is_near_end(call, 1) else call.operation.time
    return call.operation._replace(time=time, effect=Effect.TAKES if count == 3 else Effect.REPLACES)


CASES: dict[str, Callable[[LibraryCall], Operation | None]] = {
    "remove_all": _remove_all,
    "intersect": _of_two_sets,
    "disjoint": _disjoint,
    "chain": _chain,
    "iterate_between": _iterate_between,
    "collect": _collect,
    "bisect": _bisect,
    "abs": _on_table,
    "power": _on_table,
    "next_place": _next_place,
    "reserve": _reserve,
    "resize": _resize,
    "append_text": _append_text,
    "push": _push,
    "insert_at": _insert_at,
    "remove_at": _remove_at,
    "splice": _splice,
}
