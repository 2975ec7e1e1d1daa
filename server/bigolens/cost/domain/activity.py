"""Recording what the code does to collections, in every scope that is open."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import Poly
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Guard, Lookup, Push, Strength, Write
from bigolens.cost.domain.values import Role, Value

_MOST_IMPLIED_GUARDS = 32


def note_write(run: Run, collection: Value, value: Value | None = None, removes: bool = False) -> None:
    if not run.in_loop:
        return
    base = collection.base
    calls_before = sum(len(frame.self_calls) for frame in run.frames)
    # The place that is written was looked up a moment ago.
    key = next((lookup.key for lookup in reversed(run.lookups[-3:]) if lookup.collection is base), None)
    way_to_call = next((frame.self_calls[-1].conditions for frame in reversed(run.frames) if frame.self_calls), ())
    write = Write(value, calls_before, key, tuple(run.branches), removes, way_to_call)
    for scope in run.scope.nest:
        scope.activity.writes.setdefault(base, []).append(write)


def note_rebind(run: Run, name: str, target: ir.Node) -> None:
    for scope in run.scope.nest:
        scope.activity.rebinds.setdefault(name, set()).add(target)


def note_push(run: Run, collection: Value, value: Value) -> None:
    for scope in run.scope.nest:
        scope.activity.pushes.append(Push(collection, value))


def note_lookup(run: Run, collection: Value, key: Value) -> None:
    base = collection.base
    lookup = Lookup(collection, key)
    run.lookups.append(lookup if base is collection else Lookup(base, key))
    for scope in run.scope.nest:
        scope.activity.lookups.append(lookup)
    run.policy.note_lookup(base, key)
    if key.parent is not None and key.parent.parent is collection:
        # The items of its rows are its own keys.
        run.heap.note_graph(collection)


def note_tested(run: Run, collection: Value, key: Value) -> None:
    for scope in run.scope.nest:
        scope.activity.tested.setdefault(collection, []).append(key)


def note_modulus(run: Run, dividend: Poly, modulus: Poly) -> None:
    for scope in run.scope.nest:
        scope.activity.moduli.append((dividend, modulus))


def note_in_range(run: Run, collection: Value, key: Value) -> None:
    """Code that works keeps its subscripts in range, which bounds the loop that moves them."""
    scope = run.scope
    if not run.in_loop or scope.variable is not None or len(scope.flow.guards) >= _MOST_IMPLIED_GUARDS:
        return
    is_row_of_this_pass = collection.role is Role.VIEW and collection.born >= scope.born
    if key.role is not Role.VIEW and collection.born <= scope.born and not is_row_of_this_pass:
        position = measures.number(run, key)
        room = measures.size(run, collection) - position
        scope.flow.guards += [Guard(room, Strength.IMPLIED), Guard(position, Strength.IMPLIED)]
