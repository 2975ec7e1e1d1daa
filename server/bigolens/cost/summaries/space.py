"""The memory that a finished run used, and what it added to its inputs."""

from __future__ import annotations

from collections.abc import Callable

from bigolens.bounds.algebra import ONE, Bound, total
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.summary import InputGrowth
from bigolens.library import COLLECTIONS, LAZY


def in_use(run: Run, resolve: Callable[[Bound], Bound]) -> Bound:
    whole = total(map(resolve, run.heap.extra_space))
    for value in dict.fromkeys(run.heap.allocations):
        if value.role is not Role.NEW:
            if _is_resized_input(value):
                whole += _added(run, value, resolve)
        elif _takes_memory(run, value):
            whole += resolve(measures.peak(run, value) * run.heap.copies.get(value, ONE))
            if value.pool is not None:
                rows = resolve(measures.peak(run, value) * _largest_element(run, value))
                whole += min(resolve(measures.peak(run, value.pool)), rows, key=lambda bound: bound.growth)
    return whole


def _takes_memory(run: Run, made: Value) -> bool:
    if not (made.sizes_seen or made.pool or measures.first_size(run, made).sizes()):
        return False
    is_one_word = made.is_unit_size and made.kind == "string" and not made.is_sized
    is_view = made.kind in LAZY or made.type_name in run.library.names.view_types
    return not is_one_word and not is_view and not made.is_from_input


def _largest_element(run: Run, collection: Value, depth: int = 3) -> Bound:
    row = elements.element(run, collection)
    parts = [part for member in row.members for part in member.items or ()]
    own = measures.peak(run, row) + total(measures.peak(run, part) for part in parts if part.kind in COLLECTIONS)
    has_rows = depth > 0 and row.kind in COLLECTIONS and elements.element(run, row).kind in COLLECTIONS
    return own * _largest_element(run, row, depth - 1) if has_rows else own


def growths(run: Run, resolve: Callable[[Bound], Bound]) -> list[InputGrowth]:
    return [
        InputGrowth(value.path, _added(run, value, resolve))
        for value in dict.fromkeys(run.heap.allocations)
        if value.path is not None
        and _is_resized_input(value)
        and not (measures.size(run, value) - measures.first_size(run, value)).is_negative
    ]


def _is_resized_input(value: Value) -> bool:
    return bool(value.sizes_seen) and value.role in (Role.INPUT, Role.HEAD) and value.kind not in LAZY


def _added(run: Run, value: Value, resolve: Callable[[Bound], Bound]) -> Bound:
    first = measures.first_size(run, value)
    added = resolve(total(run.symbols.bound(one - first) for one in value.sizes_seen or ()))
    return added.substitute(dict.fromkeys(first.sizes(), ONE).get)
