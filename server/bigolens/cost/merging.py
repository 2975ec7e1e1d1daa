"""Where paths meet: joining values and states."""

from __future__ import annotations

from bigolens.bounds.exact import Poly
from bigolens.cost import memory
from bigolens.cost.state import Run, State
from bigolens.cost.values import Cell, Value
from bigolens.library import COLLECTIONS


def join(run: Run, left: Value, right: Value, fork: object, sizes: tuple[Poly, Poly] | None = None) -> Value:
    if left is right:
        return left
    value = memory.among("join", run.clock, [left, right])
    value.fork = fork
    value.is_piece = all(member.is_piece or member.literal is not None or _is_short(member) for member in value.members)
    if value.kind in COLLECTIONS:
        value.size = run.symbols.one_of(
            run.clock, sizes or (memory.size(run, left), memory.size(run, right)), "branch", fork
        )
    return value


def _is_short(text: Value) -> bool:
    return text.kind == "string" and text.size is not None and text.size.constant is not None


def merge(run: Run, left: State, right: State, fork: object) -> State:
    """The state after two paths of the current scope meet."""
    scope, merged = run.scope, {}

    def lookup(state: State, place: Cell | Value) -> Value | Poly:
        scope.state = state
        return memory.read(run, place) if isinstance(place, Cell) else memory.size(run, place)

    def was_set(state: State, cell: Cell) -> bool:
        scope.state = state
        return memory.is_set(run, cell)

    for place, first in (right | left).items():
        if left.get(place) is right.get(place):
            merged[place] = first
        elif isinstance(place, Value):
            options = [lookup(left, place), lookup(right, place)]
            merged[place] = run.symbols.one_of(run.clock, options, "branch", fork)  # type: ignore[arg-type]
        elif not (was_set(left, place) and was_set(right, place)):
            merged[place] = first
        else:
            one, other = lookup(left, place), lookup(right, place)
            assert isinstance(one, Value) and isinstance(other, Value)
            is_sized = one.kind in COLLECTIONS or other.kind in COLLECTIONS
            sizes = (lookup(left, one), lookup(right, other)) if is_sized else None
            merged[place] = join(run, one, other, fork, sizes)  # type: ignore[arg-type]
    return merged


def merge_all(run: Run, states: list[State]) -> State:
    merged = states[0]
    for state in states[1:]:
        merged = merge(run, merged, state, object())
    return merged
