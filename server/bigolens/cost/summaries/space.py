"""The memory that a finished run used, and what it added to its inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from bigolens.bounds.algebra import ONE, Bound, total
from bigolens.cost.derivation import Derivation, Held, Use
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.summary import InputGrowth
from bigolens.library import COLLECTIONS, LAZY


def in_use(run: Run, resolve: Callable[[Bound], Bound]) -> Bound:
    whole = total(resolve(extra.bound) for extra in run.heap.extra_space)
    for _, bound in _collections(run, resolve):
        whole += bound
    return whole


def parts(run: Run, derivation: Derivation, resolve: Callable[[Bound], Bound]) -> list[Held]:
    """What `in_use` adds up."""
    found = [Held(extra.use, resolve(extra.bound), derivation.sites[extra]) for extra in run.heap.extra_space]
    by_value: dict[Value, list[Bound]] = {}
    for value, bound in _collections(run, resolve):
        by_value.setdefault(value, []).append(bound)
    for value, bounds in by_value.items():
        use = Use.LINKED if value is run.heap.linked else Use.BUILT if value.role is Role.NEW else Use.ADDED
        copies = resolve(run.heap.copies.get(value, ONE))
        sites = derivation.sites.get(value, ())
        found.append(Held(use, total(bounds), sites, value.name, value.kind, copies, length=bounds[0]))
    return [part for part in found if part.bound.sizes]


def _collections(run: Run, resolve: Callable[[Bound], Bound]) -> Iterator[tuple[Value, Bound]]:
    """A collection with rows comes twice: for their number, and for their items."""
    for value in dict.fromkeys(run.heap.allocations):
        if value.role is not Role.NEW:
            if _is_resized_input(value):
                yield value, _added(run, value, resolve)
        elif _takes_memory(run, value):
            yield value, resolve(measures.peak(run, value) * run.heap.copies.get(value, ONE))
            if value.pool is not None:
                rows = resolve(measures.peak(run, value) * _largest_element(run, value))
                yield value, min(resolve(measures.peak(run, value.pool)), rows, key=lambda bound: bound.growth)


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
