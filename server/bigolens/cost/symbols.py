"""Local symbols: amounts that are not known exactly, with what is known about them.

The value of a variable at the top of a pass, a loop's number of passes and the outcome of a branch are each a
symbol. Ceilings are worked out on demand, since most amounts never reach a cost.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from functools import cache, reduce
from typing import TYPE_CHECKING

from bigolens.bounds.algebra import ONE, Bound, Size, minimum, of, total
from bigolens.bounds.exact import Poly, symbol

if TYPE_CHECKING:
    from bigolens.cost.state import Branch
    from bigolens.cost.values import Value

Ceiling = Poly | Bound | Callable[[], "Poly | Bound"]
SETTLED = -1
"""The birth of a symbol whose ceiling holds over the whole run, so that no loop needs to look inside it."""
MOST_STEPS = 30_000
"""The work limit for one function, in nodes interpreted and in symbols."""
_MOST_PATHS = 48


class OverBudget(Exception):
    """The function takes more work than the stated limit."""


class Local:
    """`role` is one of: `index` or `geometric` (how it moves over its loop's passes), `lowest_bit`, `remainder`,
    `search` (the distance that one covers), `bits`, `sieve` (the passes of a loop that strikes out multiples) and
    `min`, `max` or `branch` for `options`."""

    role = ""
    exact: Poly | None = None
    options: Sequence[Poly] = ()
    fork: object = None
    """Symbols with the same fork take the same option together."""
    slacks: Sequence[Poly] = ()
    """For a number of passes: the amounts, as they stood before the loop, that each pass uses up."""
    runs_out = False
    """It is a number of passes that always equals its ceiling."""
    whole: Bound | None = None
    """What it adds up to over any loop: it is the size of one of several disjoint parts."""
    dividend: Poly | None = None
    """It is what a loop that divides this amount leaves of it, or the number of that loop's passes."""
    mark: Value | None = None
    """It is a total over all runs for as long as this mark is kept."""
    row: Value | None = None
    """It is the length of this one row of a nested collection."""
    read_in: Sequence[Branch] = ()
    """It is a buffer's length, read inside these branches."""

    def __init__(self, size: Size, born: int, ceiling: Ceiling) -> None:
        self.size = size
        self.born = born
        self.ceiling = ceiling
        self.poly = symbol(size)

    @property
    def bound(self) -> Bound:
        return of(self.size)


@cache
def _local_size(number: int) -> Size:
    return Size("local", str(number))


class Symbols:
    def __init__(self) -> None:
        self.locals: dict[Size, Local] = {}
        self._resolved: dict[Size, Bound] = {}

    def new(self, born: int, ceiling: Ceiling, role: str = "") -> Local:
        if len(self.locals) >= MOST_STEPS:
            raise OverBudget
        size = _local_size(len(self.locals))
        local = self.locals[size] = Local(size, born, ceiling)
        local.role = role
        return local

    def one_of(self, born: int, options: Sequence[Poly], role: str, fork: object = None) -> Poly:
        if all(option == options[0] for option in options[1:]):
            return options[0]
        combine = minimum if role == "min" else Bound.__add__
        local = self.new(born, lambda: reduce(combine, map(self.bound, options)), role)
        local.options = options
        local.fork = fork or local
        return local.poly

    def within(self, poly: Poly) -> list[Local]:
        return [self.locals[size] for size in poly.sizes() if size.measure == "local"]

    def is_found(self, position: Poly) -> bool:
        """Whether it comes from a search, which ends within the text however often it is resumed."""
        return any(local.role == "search" for local in self.within(position))

    def limit(self, local: Local) -> Poly | Bound:
        if local.exact is not None:
            return local.exact
        if callable(local.ceiling):
            # An amount that feeds itself adds nothing to its own ceiling.
            work_out, local.ceiling = local.ceiling, ONE
            local.ceiling = work_out()
        return local.ceiling

    def ceiling(self, local: Local) -> Bound:
        limit = self.limit(local)
        return limit if isinstance(limit, Bound) else self.bound(limit)

    def bound(self, poly: Poly, depth: int = 4) -> Bound:
        """A bound on an amount, after letting its parts cancel: `i - max(0, i - k)` is at most k."""
        if depth and len(poly.terms) > 1 and any(c < 0 and term for term, c in poly.terms.items()):
            poly = self.exactly(poly)
            choices = {
                local: local.role == ("min" if coefficient > 0 else "max")
                for local in self.within(poly)
                if local.options and (coefficient := poly.coefficient(local.size))
            }
            if choices:
                # Where any option will do, it is picked last, once the others are known.
                local = min(choices, key=choices.__getitem__)
                bounds = [self.bound(poly.substitute({local.size: one}), depth - 1) for one in local.options]
                return reduce(minimum, bounds) if choices[local] else total(bounds)
        return poly.bound()

    def exactly(self, poly: Poly) -> Poly:
        for _ in range(8):
            found = {local.size: local.exact for local in self.within(poly) if local.exact is not None}
            if not found:
                break
            poly = poly.substitute(found)
        return poly

    def paths(
        self, polys: Sequence[Poly], since: int, keeping: tuple[str, Poly] | None = None
    ) -> list[list[Poly]] | None:
        """What the amounts are together on each way through the branches taken since then; None if too many.

        With `keeping`, a `min` or `max` that has that amount as an option takes it.
        """
        finished: list[list[Poly]] = []
        pending: list[tuple[list[Poly], dict[object, int]]] = [(list(polys), {})]
        for _ in range(8 * _MOST_PATHS):
            if not pending:
                return finished
            current, taken = pending.pop()
            current = [self.exactly(poly) for poly in current]
            open_choices = [
                local
                for poly in current
                for local in self.within(poly)
                if local.options and local.born >= since and poly.coefficient(local.size)
            ]
            if not open_choices:
                if current not in finished:
                    finished.append(current)
                continue
            fork, options = open_choices[0].fork, open_choices[0].options
            if keeping is not None and open_choices[0].role == keeping[0] and keeping[1] in options:
                taken = {**taken, fork: options.index(keeping[1])}
            for side in [taken[fork]] if fork in taken else range(len(options)):
                found = {local.size: local.options[side] for local in open_choices if local.fork is fork}
                pending.append(([poly.substitute(found) for poly in current], {**taken, fork: side}))
        return None

    def at_most(self, poly: Poly, since: int, keep: Sequence[Size]) -> Poly:
        """The amount with symbols made since then raised to their ceilings, where these are exact."""
        for _ in range(8):
            poly = self.exactly(poly)
            for local in sorted(self.within(poly), key=lambda local: -int(local.size.root)):
                if local.born >= since and local.size not in keep and poly.coefficient(local.size) > 0:
                    limit = self.limit(local)
                    if isinstance(limit, Poly):
                        poly = poly.substitute({local.size: limit})
                        break
            else:
                break
        return poly

    def forget_guesses(self) -> None:
        """From now on, resolve each guess to a constant."""
        self._resolved = {size: ONE for size, local in self.locals.items() if local.role == "guess"}

    def resolve(self, bound: Bound) -> Bound:
        """The bound in terms of inputs alone. Only for when every loop is closed."""
        return bound.substitute(self._resolve_size)

    def _resolve_size(self, size: Size) -> Bound | None:
        return self._widen(size, SETTLED, frozenset(), self._resolved)

    def widened(self, bound: Bound, since: int, keep: Set[Size] = frozenset()) -> Bound:
        """The bound with every symbol made since then, but those to keep, raised to its ceiling."""
        known: dict[Size, Bound] = {}
        return bound.substitute(lambda size: self._widen(size, since, keep, known))

    def _widen(self, size: Size, since: int, keep: Set[Size], known: dict[Size, Bound]) -> Bound | None:
        def is_open(one: Size) -> bool:
            return one.measure == "local" and one not in keep and self.locals[one].born >= since

        if size in known or not is_open(size):
            return known.get(size)
        if not any(map(is_open, self.ceiling(self.locals[size]).sizes - known.keys())):
            known[size] = self.ceiling(self.locals[size]).substitute(known.get)
            return known[size]
        # Tarjan's algorithm, since symbols whose ceilings name one another have to be raised together.
        order: dict[Size, int] = {}
        stack: list[Size] = []

        def visit(current: Size) -> int:
            lowest = order[current] = len(order)
            stack.append(current)
            for other in sorted(self.ceiling(self.locals[current]).sizes):
                if is_open(other) and other not in known:
                    lowest = min(lowest, order[other] if other in order else visit(other))
            if lowest == order[current]:
                cycle = stack[stack.index(current) :]
                del stack[-len(cycle) :]
                known.update(dict.fromkeys(cycle, ONE))
                whole = total(self.ceiling(self.locals[one]).substitute(known.get) for one in cycle)
                known.update(dict.fromkeys(cycle, whole))
            return lowest

        visit(size)
        return known[size]
