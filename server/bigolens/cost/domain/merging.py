"""Where paths meet: joining values and states."""

from __future__ import annotations

from collections.abc import Sequence

from bigolens.bounds.exact import Poly
from bigolens.cost.domain import measures, variables
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import State
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Cell, Value, either
from bigolens.library import COLLECTIONS


def join(run: Run, left: Value, right: Value, fork: object = None, sizes: Sequence[Poly] = ()) -> Value:
    """`sizes` are the lengths on each side's own path."""
    if left is right:
        return left
    value = either([left, right], run.clock, fork or object())
    if value.kind in COLLECTIONS:
        sizes = sizes or (measures.size(run, left), measures.size(run, right))
        value.size = run.symbols.one_of(run.clock, sizes, Meaning.BRANCH, value.fork)
    return value


def merge(run: Run, left: State, right: State, fork: object) -> State:
    """The state after two paths of the current scope meet. It leaves the scope's own state to be set."""
    scope, merged = run.scope, {}

    def size_in(state: State, collection: Value) -> Poly:
        scope.state = state
        return measures.size(run, collection)

    def value_in(state: State, cell: Cell) -> Value:
        scope.state = state
        return variables.read(run, cell)

    def is_set_in(state: State, cell: Cell) -> bool:
        scope.state = state
        return variables.is_set(run, cell)

    for place, first in (right | left).items():
        if left.get(place) is right.get(place):
            merged[place] = first
        elif isinstance(place, Value):
            options = [size_in(left, place), size_in(right, place)]
            merged[place] = run.symbols.one_of(run.clock, options, Meaning.BRANCH, fork)
        elif is_set_in(left, place) and is_set_in(right, place):
            one, other = value_in(left, place), value_in(right, place)
            is_sized = one.kind in COLLECTIONS or other.kind in COLLECTIONS
            sizes = (size_in(left, one), size_in(right, other)) if is_sized else ()
            merged[place] = join(run, one, other, fork, sizes)
        else:
            merged[place] = first
    return merged


def merge_all(run: Run, states: list[State]) -> State:
    merged = states[0]
    for state in states[1:]:
        merged = merge(run, merged, state, object())
    return merged
