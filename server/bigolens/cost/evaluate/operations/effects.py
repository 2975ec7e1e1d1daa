"""What an operation does to its first operand, or to the run."""

from __future__ import annotations

from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost.domain import activity, elements, measures, storing
from bigolens.cost.domain.frames import Exit
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import containers
from bigolens.cost.evaluate.operations import copying, costs
from bigolens.cost.evaluate.operations.library_call import LibraryCall
from bigolens.library import COLLECTIONS, MAPS, OPERATIONS, TEXTS, Effect

_REMOVING = (Effect.TAKES, Effect.CLEARS, Effect.FILLS)


def apply(call: LibraryCall, result: Value) -> None:
    run, effect, collection = call.run, call.operation.effect, call.first
    if effect is Effect.PRINTS:
        run.io.prints += 1
        return
    if effect is Effect.EXITS:
        run.left_by = Exit.RETURN
        for scope in run.scope.nest:
            scope.flow.can_exit = True
        return
    if effect is Effect.OUTPUTS:
        _output(call)
        return
    run.summary.depends_on_caller |= collection.role is not Role.NEW
    if collection.kind == "range":
        # Only Python 2's can be changed, and that is a list.
        collection.kind, collection.iteration = "list", collection.iteration._replace(stride=None)
    if collection.kind is None and effect in (Effect.ADDS, Effect.ADDS_ALL) and collection.role is Role.VIEW:
        collection.members[0].kind = "list"
    adds = effect is Effect.ADDS and len(call.operands) > 1
    if adds:
        _add(call, result)
    else:
        _change(call, result)
    collection.views = None
    activity.note_write(run, collection, call.operands[-1] if adds else None, removes=effect in _REMOVING)


def _output(call: LibraryCall) -> None:
    """An algorithm adds what it reads to the collection behind an inserter."""
    run, sources = call.run, [one for one in call.operands if one.kind in COLLECTIONS]
    for inserter in (one for one in call.operands if one.role is Role.COLLECTOR):
        for source in sources if call.operation.variant == "of_all" else sources[:1]:
            if inserter.pointee.kind in ("sorted_set", "sorted_map"):
                costs.charge(call._replace(operation=OPERATIONS["extend"], operands=[inserter.pointee, source]))
            containers.add_all(run, inserter.pointee, source)
        activity.note_write(run, inserter.pointee)


def _change(call: LibraryCall, result: Value) -> None:
    run, effect, (collection, *given) = call.run, call.operation.effect, call.operands
    if effect is Effect.ADDS_ALL:
        for source in given:
            containers.add_all(run, collection, source)
    elif effect is Effect.REPLACES:
        storing.grow(run, collection, call.number(2).scaled(-1))
        for added in given[2:]:
            is_spread = call.spreads and added is given[-1]
            containers.add_all(run, collection, added if is_spread else elements.tuple_of(run, [added], "list"))
    elif effect is Effect.TAKES:
        storing.grow(run, collection, _taken(call, result).scaled(-1))
    elif effect is Effect.CLEARS:
        storing.resize(run, collection, ZERO)
    elif effect is Effect.RESIZES and given:
        storing.grow(run, collection, call.number(1) - call.size())
        if len(given) > 1:
            containers.fill(run, collection, given[-1], call.node)
    elif effect is Effect.FILLS and given:
        containers.fill(run, collection, given[-1], call.node)


def _taken(call: LibraryCall, result: Value) -> Poly:
    """A range of items goes whole, and so do the items that are handed back as a collection."""
    last = call.operands[-1]
    if call.operation.variant == "counted":
        return call.number(-1)
    if last is not call.first and last.role is Role.ALIAS:
        return call.size(-1)
    gives_items = call.operation.result == "like" and call.operation.size and result.kind not in TEXTS
    return measures.size(call.run, result) if gives_items else UNITY


def _add(call: LibraryCall, result: Value) -> None:
    run, collection, last = call.run, call.first, call.operands[-1]
    if call.spreads or (last.size is not None and last.role is Role.ALIAS):
        costs.charge(call._replace(operation=OPERATIONS["extend"], operands=[collection, last]))
        containers.add_all(run, collection, last)
        return
    is_entry = collection.kind in MAPS or (call.operation.name == "put" and len(call.operands) > 2)
    value = _add_entry(call, result) if is_entry else _add_item(call)
    if collection.kind not in TEXTS and value is not result:
        storing.store(run, collection, value, replaces=collection.kind in MAPS)
    activity.note_push(run, collection, value)


def _add_entry(call: LibraryCall, result: Value) -> Value:
    """Makes room for the key, and gives the value."""
    run, (table, *given) = call.run, call.operands
    pair = given if len(given) > 1 else given[0].items or given
    key, value = pair[0], pair[-1]
    storing.add_key(run, table, key)
    if value.function is not None or (value.referent is not None and len(given) > 2):
        # A function works the value out, as in `merge(key, 1, sum)`.
        value = result
        if len(given) > 2 and given[1].kind == "number":
            storing.count_up(run, table, given[1])
    storing.count_up_if_incremented(run, table, key, value)
    return _as_stored(call, value)


def _add_item(call: LibraryCall) -> Value:
    run, (collection, *given) = call.run, call.operands
    is_built_in_place = len(given) > 1 and call.operation.name == "push" and run.library.copies_values
    value = _as_stored(call, elements.tuple_of(run, given) if is_built_in_place else given[-1])
    is_text = collection.kind in TEXTS and value.kind in TEXTS and not value.is_unit_size
    storing.grow(run, collection, measures.size(run, value) if is_text else UNITY, value)
    return value


def _as_stored(call: LibraryCall, value: Value) -> Value:
    return value if call.first.kind in TEXTS else copying.stored(call, value)
