"""Local symbols: amounts that are not known exactly, with what is known about them.

The value of a variable at the top of a pass, a loop's number of passes and the outcome of a branch are each a
symbol. Ceilings are worked out on demand, since most amounts never reach a cost.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from enum import StrEnum, auto
from functools import cache, reduce
from typing import TYPE_CHECKING, Final, NamedTuple

from bigolens.bounds.algebra import (
    ONE,
    Bound,
    Measure,
    Size,
    Term,
    exponential,
    minimum,
    of,
    of_terms,
    total,
    without_sizes,
)
from bigolens.bounds.exact import Poly, symbol

if TYPE_CHECKING:
    from bigolens.cost.domain.scopes import Branch
    from bigolens.cost.domain.values import Value

Ceiling = Poly | Bound | Callable[[], "Poly | Bound"]
INVARIANT = -1
"""The birth of a symbol whose ceiling holds over the whole run, so that no loop needs to look inside it."""
MOST_STEPS = 30_000
"""The work limit for one function, in nodes interpreted and in symbols."""
_MOST_PATHS = 48
_MOST_SUBSTITUTIONS = 8
_LOCAL: Final = Measure.LOCAL
"""The innermost loops read this, and before Python 3.12 an enum's member takes five times as long to find."""


class OverBudget(Exception):
    """The function takes more work than the stated limit."""


class Meaning(StrEnum):
    """What a symbol stands for, where a rule needs to know."""

    INDEX = auto()
    """It goes up by one in each pass of its loop."""
    GEOMETRIC = auto()
    """It is multiplied or divided in each pass of its loop."""
    BRANCH = auto()
    """One of its `options`, as are the next two."""
    MIN = auto()
    MAX = auto()
    ELEMENT = auto()
    """The number in one element of a collection."""
    REMAINDER = auto()
    BITS = auto()
    """The outcome of a bitwise operation."""
    LOWEST_BIT = auto()
    SEARCH = auto()
    """The distance that a search covers."""
    LINKS = auto()
    """The passes of a loop that follows links."""
    NODES = auto()
    """The passes or calls of a traversal, one for each node."""
    SIEVE = auto()
    """The passes of a loop that runs only for primes."""
    GUESS = auto()


class Local:
    exact: Poly | None = None
    """Set through `Symbols.set_exact`."""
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
    """It is the length of this one row of a nested collection, or the number in this one element."""
    read_in: Sequence[Branch] = ()
    """It is a buffer's length, read inside these branches."""

    def __init__(self, size: Size, born: int, ceiling: Ceiling, meaning: Meaning | None) -> None:
        self.size = size
        self.born = born
        self.ceiling = ceiling
        self.meaning = meaning
        self.poly = symbol(size)

    @property
    def bound(self) -> Bound:
        return of(self.size)

    @property
    def serial(self) -> int:
        """Symbols are numbered in the order in which they are made."""
        return int(self.size.root)


class Clamp(NamedTuple):
    """Asks that a `MIN` or `MAX` which has `amount` as an option take it."""

    meaning: Meaning
    amount: Poly


@cache
def _local_size(serial: int) -> Size:
    return Size(_LOCAL, str(serial))


class Symbols:
    def __init__(self) -> None:
        self.locals: dict[Size, Local] = {}
        self._resolved: dict[Size, Bound] = {}
        self._exact: dict[Size, Poly] = {}
        self._outcomes: dict[tuple[Poly, int, Clamp | None], list[Poly]] = {}
        """Every inner loop asks again about every amount that the outer one carries."""
        self.has_self_feeding_rows = False
        """Set by `resolve`: rows are filled from other rows of their table, and so were taken to multiply."""

    def new(self, born: int, ceiling: Ceiling, meaning: Meaning | None = None) -> Local:
        if len(self.locals) >= MOST_STEPS:
            raise OverBudget
        size = _local_size(len(self.locals))
        local = self.locals[size] = Local(size, born, ceiling, meaning)
        return local

    def one_of(self, born: int, options: Sequence[Poly], meaning: Meaning, fork: object = None) -> Poly:
        if all(option == options[0] for option in options[1:]):
            return options[0]
        combine = minimum if meaning is Meaning.MIN else Bound.__add__
        local = self.new(born, lambda: reduce(combine, map(self.bound, options)), meaning)
        local.options = options
        local.fork = fork or local
        return local.poly

    def set_exact(self, local: Local, exact: Poly | None) -> None:
        local.exact = exact
        self._outcomes.clear()
        if exact is None:
            self._exact.pop(local.size, None)
        else:
            self._exact[local.size] = exact

    def within(self, poly: Poly) -> list[Local]:
        return [self.locals[size] for size in poly.sizes() if size.measure is _LOCAL]

    def involves(self, poly: Poly, meaning: Meaning) -> bool:
        return meaning in [local.meaning for local in self.within(poly)]

    def predates(self, poly: Poly, born: int) -> bool:
        """Whether all its symbols are older, which makes it the same in each pass of a scope that was born then."""
        return all(local.born < born for local in self.within(poly))

    def limit(self, local: Local) -> Poly | Bound:
        if local.exact is not None:
            return local.exact
        if callable(local.ceiling):
            # An amount that feeds itself adds nothing to its own ceiling.
            work_out, local.ceiling = local.ceiling, ONE
            local.ceiling = work_out()
        return local.ceiling

    def ceiling(self, local: Local) -> Bound:
        return self.as_bound(self.limit(local))

    def as_bound(self, amount: Poly | Bound) -> Bound:
        return amount if isinstance(amount, Bound) else self.bound(amount)

    def bound(self, poly: Poly, depth: int = 4) -> Bound:
        """A bound on an amount, after letting its parts cancel: `i - max(0, i - k)` is at most k."""
        if depth and len(poly.terms) > 1 and any(c < 0 and term for term, c in poly.terms.items()):
            poly = self.exactly(poly)
            any_option_will_do = {
                local: local.meaning is (Meaning.MIN if coefficient > 0 else Meaning.MAX)
                for local in self.within(poly)
                if local.options and (coefficient := poly.coefficient(local.size))
            }
            if any_option_will_do:
                # A free choice is made last, once the others are known.
                local = min(any_option_will_do, key=any_option_will_do.__getitem__)
                bounds = [self.bound(poly.substitute({local.size: one}), depth - 1) for one in local.options]
                return reduce(minimum, bounds) if any_option_will_do[local] else total(bounds)
        return poly.bound()

    def exactly(self, poly: Poly) -> Poly:
        """The amount with each symbol that has turned out to be exact replaced."""
        for _ in range(_MOST_SUBSTITUTIONS):
            before, poly = poly, poly.substitute(self._exact)
            if poly is before:
                break
        return poly

    def outcomes(self, poly: Poly, since: int, clamp: Clamp | None = None) -> list[Poly]:
        """What one amount is on each of the `paths`; nothing if there are too many."""
        key = poly, since, clamp
        if (found := self._outcomes.get(key)) is None:
            found = self._outcomes[key] = [amount for (amount,) in self.paths([poly], since, clamp)]
        return found

    def paths(self, polys: Sequence[Poly], since: int, clamp: Clamp | None = None) -> list[list[Poly]]:
        """What the amounts are together on each way through the branches taken since then; nothing if too many."""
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
            if clamp is not None and open_choices[0].meaning is clamp.meaning and clamp.amount in options:
                taken = {**taken, fork: options.index(clamp.amount)}
            for side in [taken[fork]] if fork in taken else range(len(options)):
                found = {local.size: local.options[side] for local in open_choices if local.fork is fork}
                pending.append(([poly.substitute(found) for poly in current], {**taken, fork: side}))
        return []

    def at_most(self, poly: Poly, since: int, keep: Container[Size] = ()) -> Poly:
        """The amount with symbols made since then raised to their ceilings, where these are exact."""
        for _ in range(_MOST_SUBSTITUTIONS):
            poly = self.exactly(poly)
            for local in newest_first(self.within(poly)):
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
        self._resolved = {size: ONE for size, local in self.locals.items() if local.meaning is Meaning.GUESS}

    def resolve(self, bound: Bound) -> Bound:
        """The bound in terms of inputs alone. Only for when every loop is closed."""
        return bound.substitute(self._resolve_size)

    def _resolve_size(self, size: Size) -> Bound | None:
        return self._widen(size, INVARIANT, frozenset(), self._resolved)

    def widened(self, bound: Bound, since: int, keep: Container[Size] = ()) -> Bound:
        """The bound with every symbol made since then, but those to keep, raised to its ceiling."""
        known: dict[Size, Bound] = {}
        return bound.substitute(lambda size: self._widen(size, since, keep, known))

    def _widen(self, size: Size, since: int, keep: Container[Size], known: dict[Size, Bound]) -> Bound | None:
        def is_open(one: Size) -> bool:
            return one.measure is _LOCAL and one not in keep and self.locals[one].born >= since

        if size in known or not is_open(size):
            return known.get(size)
        ceiling = self.ceiling(self.locals[size])
        if not any(is_open(one) and one not in known for one in ceiling.sizes):
            known[size] = ceiling.substitute(known.get)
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
                ceilings = [self.ceiling(self.locals[one]) for one in cycle]
                rates = total(_rate(term, cycle) for one in ceilings for term in one.terms).substitute(known.get)
                known.update(dict.fromkeys(cycle, ONE))
                whole = total(one.substitute(known.get) for one in ceilings)
                if known is self._resolved and rates.sizes and self._holds_row_length(cycle):
                    self.has_self_feeding_rows = True
                    whole = exponential(2.0, total(map(of, rates.sizes)))
                known.update(dict.fromkeys(cycle, whole))
            return lowest

        visit(size)
        return known[size]

    def _holds_row_length(self, cycle: list[Size]) -> bool:
        """Of a list: a set or map runs out of keys."""
        rows = (self.locals[one].row for one in cycle if self.locals[one].meaning is not Meaning.ELEMENT)
        return any(row is not None and row.kind == "list" for row in rows)


def _rate(term: Term, cycle: list[Size]) -> Bound:
    """What a term multiplies the symbols of a cycle by."""
    others = without_sizes(term, set(cycle))
    return ONE if others == term else of_terms([others])


def newest_first(symbols: list[Local]) -> list[Local]:
    return sorted(symbols, key=lambda local: -local.serial) if len(symbols) > 1 else symbols
