"""Adding a cost up over the passes of a loop.

The plain total is cost × passes. It is less where the cost is a share of something that the whole loop can only
use up once: a pointer's range, a buffer, the rows of a graph, the unmarked states.
"""

from __future__ import annotations

from collections.abc import Callable

from bigolens.bounds.algebra import LOG_LOG, ONE, Bound, Size, Term, multiply, of, of_terms, sizes_of, total
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost import memory
from bigolens.cost.state import Carried, Run, Scope
from bigolens.cost.symbols import Local
from bigolens.cost.values import SIZE, Value
from bigolens.library import HASHED

_DEEPEST = 24


class Totals:
    def __init__(self, run: Run, scope: Scope, passes: Bound, names_sums: bool = False) -> None:
        """With `names_sums`, the sum of an input's elements is one size, as it is for a table's width."""
        self.names_sums = names_sums
        self.run = run
        self.symbols = run.symbols
        self.scope = scope
        self.passes = passes
        self.special: Callable[[Local], Bound | None] = lambda _: None
        """Totals that only a traversal knows."""
        self.was_amortised = False
        self._totals: dict[Size, Bound | None] = {}
        self._sums: dict[Term, tuple[Bound, bool]] = {}

    def over_loop(self, cost: Bound) -> Bound:
        sums = [self._sum(term, 0) for term in cost.ordered_terms]
        self.was_amortised = any(amortised for _, amortised in sums)
        return total(bound for bound, _ in sums)

    def _inside(self, term: Term) -> list[Local]:
        found = (self.symbols.locals[size] for atom, _ in term for size in sizes_of(atom) if size.measure == "local")
        inside = [local for local in found if local.born >= self.scope.born]
        return sorted(inside, key=lambda local: -int(local.size.root))

    def _sum(self, term: Term, depth: int) -> tuple[Bound, bool]:
        if term not in self._sums:
            self._sums[term] = (self.passes, False)
            self._sums[term] = self._work_out(term, depth)
        return self._sums[term]

    def _work_out(self, term: Term, depth: int) -> tuple[Bound, bool]:
        inside, powers = self._inside(term), dict(term)
        divisors = {of(atom) for atom, power in term if power < 0}
        for local in inside if divisors else ():
            if powers.get(local.size, 0) > 0 and (step := self.symbols.ceiling(local)) in divisors:
                # As much as one step, once for each step.
                (cancelled,) = of_terms([term]).substitute({local.size: step}.get).terms
                return self._sum(cancelled, depth + 1)
        for local in inside:
            if powers.get(local.size, 0) >= 1 and (whole := self.total(local)) is not None:
                return self._highest(multiply(term, frozenset({(local.size, -1)}))) * whole, True
        moving = [local for local in inside if local.role in ("index", "geometric") and local.born == self.scope.born]
        rest = [local for local in inside if local not in moving]
        if rest and depth < _DEEPEST:
            first = rest[0]
            exact = self.symbols.ceiling(first)
            if powers.get(first.size, 0) < 0 and first.exact is not None and len(exact.terms) == 1:
                widened = of_terms([multiply(term, frozenset({(first.size, -powers[first.size])}))])
                widened *= exact ** powers[first.size]
            else:
                widened = of_terms([term]).substitute({first.size: exact}.get)
            sums = [self._sum(part, depth + 1) for part in widened.ordered_terms]
            if first.role == "sieve":
                sums = [(_thinned(bound), amortised) for bound, amortised in sums]
            return total(bound for bound, _ in sums), any(amortised for _, amortised in sums)
        for local in moving:
            power = powers.get(local.size, 0)
            if power and (local.role == "geometric" or power < -1):
                return self._highest(term), True
            if power == -1:
                return self._highest(term) * self.passes.log(), True
        return self._highest(term) * self.passes, False

    def _highest(self, term: Term) -> Bound:
        """The most that a term can be in any pass."""
        return self.symbols.widened(of_terms([term]), self.scope.born)

    def assume(self, local: Local, whole: Bound) -> None:
        self._totals[local.size] = whole

    def total(self, local: Local) -> Bound | None:
        """What a symbol adds up to over all passes, where a rule knows better than multiplying."""
        if local.size not in self._totals:
            self._totals[local.size] = None
            self._totals[local.size] = (
                (
                    self.special(local)
                    or (None if self.scope.is_recursion else local.whole)
                    or self._marked(local)
                    or self._rows(local)
                    or self._flushed(local)
                )
                or self._used_up(local)
                or self._divided(local)
                or self._advanced(local)
            )
        return self._totals[local.size]

    def _marked(self, local: Local) -> Bound | None:
        mark = local.mark
        if mark is None or mark.born >= self.scope.born or mark in (head.base for head in self.scope.heads.values()):
            return None
        if any(write.removes for write in self.scope.writes.get(mark, ())):
            return None
        kept = self.run.local(self._highest(frozenset({(local.size, 1)})))
        kept.born, kept.mark = self.scope.born - 1, mark
        return kept.bound

    def _rows(self, local: Local) -> Bound | None:
        """Passes that each take another row, or another counter, share the whole between them."""
        row = local.row
        if row is None or row.parent is None:
            return None
        if local.role == "nodes":
            # The subtrees under one node's children do not overlap.
            is_child = isinstance(row.parent.step, str) and row.parent.born < self.scope.born
            return memory.extent(self.run, row.parent).bound() if is_child and self._is_new_each_pass(row) else None
        whole = None
        pool = self.scope.carried.get((row.base.held or row, SIZE))
        is_settled = row.parent.born < self.scope.born and (
            pool is None or not any(c > 0 for c in (pool.next - pool.local.poly).terms.values())
        )
        if not isinstance(row.step, str) and is_settled and self._is_new_each_pass(row):
            whole = (
                self._tally(row.parent, row.members[0]) if local.role == "element" else all_rows(self.run, row.parent)
            )
        if whole is None and (local.role == "element" or not row.origins):
            return None
        # A traversal further out may know that no row comes twice.
        part = self.symbols.new(self.scope.born - 1, whole or self.symbols.ceiling(local) * self.passes)
        part.row = row if local.role != "element" else None
        return part.bound

    def _is_new_each_pass(self, row: Value) -> bool:
        index, variable = row.step, self.scope.variable
        if row.is_taken or (variable is not None and (row is variable or row in (variable.items or ()))):
            return True
        if not isinstance(index, Value):
            return False
        if index.role == "head" and index.scope is self.scope and index.number is not None:
            return any(local.exact is not None for local in self.symbols.within(index.number))
        if index.is_taken or (variable is not None and index is (variable.items or (variable,))[0]):
            # The caller's own list of keys may repeat them.
            keys = index.parent
            return (
                keys is None or keys.role != "input" or keys.kind in HASHED or keys.base is row.base or index.is_taken
            )
        is_queued = index.parent is not None and index.parent.base.role == "new"
        return is_queued and isinstance(index.step, Value) and self._is_new_each_pass(index)

    def _tally(self, table: Value, entries: Value) -> Bound | None:
        counted = entries.held
        if counted is not None:
            return memory.settled(self.run, lambda: memory.peak(self.run, counted)).bound
        is_input = table.role == "input" and self.names_sums
        return of(Size("value", f"sum({table.name})")) if is_input else None

    def _flushed(self, local: Local) -> Bound | None:
        """A buffer's length, or a gap between two positions, that the same branch then takes back to nothing."""
        if self.scope.is_recursion or not local.read_in or not isinstance(local.ceiling, Poly):
            return None
        resets = {head: amount for branch in local.read_in for head, amount in branch.resets.items()}
        amount = self.symbols.exactly(local.ceiling)
        for carried in self.scope.carried.values():
            sign = amount.coefficient(carried.local.size)
            if not sign or carried.local not in resets:
                continue
            left = self.symbols.exactly(amount.substitute({carried.local.size: resets[carried.local]}))
            if sign < 0 and left.bound().is_constant:
                return total(map(self._highest, amount.bound().ordered_terms))
            refills = self._moves_against(carried, 1, None) if sign > 0 else None
            if refills is not None and resets[carried.local].constant is not None:
                return carried.entry.bound() + self.over_loop(left.bound()) + refills
        return None

    def _used_up(self, local: Local) -> Bound | None:
        """An inner loop that spends an amount can only spend what there was, plus what the outer loop gives back."""
        for slack in local.slacks if not self.scope.is_recursion else ():
            for (amount,) in self.symbols.paths([slack], self.scope.born) or ():
                for carried in self.scope.carried.values():
                    sign = amount.coefficient(carried.local.size)
                    refills = self._moves_against(carried, sign, local, amount) if sign else None
                    if refills is not None:
                        start = amount.substitute({carried.local.size: carried.entry}).bound()
                        return total(map(self._highest, start.ordered_terms)) + refills
        return None

    def _divided(self, local: Local) -> Bound | None:
        """A number that is only ever divided can be divided log times in all."""
        for carried in self.scope.carried.values() if local.dividend and isinstance(local.ceiling, Bound) else ():
            own = carried.local.poly
            if local.dividend == own and not self.scope.is_recursion:
                after = [path[0] for path in self.symbols.paths([carried.next], self.scope.born) or ()]
                left = [[one.dividend for one in self.symbols.within(amount)] for amount in after if amount != own]
                if left and all(dividends == [own] for dividends in left):
                    return carried.entry.bound().log()
        return None

    def _advanced(self, local: Local) -> Bound | None:
        """An amount that is no more than the step that the loop's own position takes in that pass."""
        if self.scope.is_recursion or not local.read_in or not isinstance(local.ceiling, Poly):
            return None
        for guard in (one for one in self.scope.guards[:2] if one.strength == "must" and not one.is_equality):
            for carried in self.scope.carried.values():
                own = carried.local.poly
                if (
                    guard.slack.coefficient(carried.local.size) != -1
                    or local.ceiling.coefficient(carried.local.size) != -1
                ):
                    continue
                paths = self.symbols.paths([local.ceiling, carried.next, guard.slack + own], self.scope.born) or ()
                if paths and all(
                    (amount + own - after).constant is not None
                    and ((own - after).is_negative or (end - after).constant is not None)
                    for amount, after, end in paths
                ):
                    return total(map(self._highest, (guard.slack + own + local.ceiling).bound().ordered_terms))
        return None

    def _moves_against(self, carried: Carried, sign: float, spent: Local | None, slack: Poly = ZERO) -> Bound | None:
        """How much the loop gives back to an amount that holds `carried` with this sign."""
        # Clamping it in the direction that it is spent gives nothing back.
        paths = self.symbols.paths([carried.next], self.scope.born, ("min" if sign > 0 else "max", carried.local.poly))
        if paths is None:
            return None
        refills, is_spent = ZERO, spent is None
        for (after,) in paths:
            if after.coefficient(carried.local.size) == 1:
                change = (after - carried.local.poly).scaled(sign)
                caught_up = {
                    one.size: one.ceiling for one in self.symbols.within(change) if one.runs_out and one is not spent
                }
                exact = self.symbols.exactly(change.substitute(caught_up))  # type: ignore[arg-type]
                spends = spent is not None and min(change.coefficient(spent.size), exact.coefficient(spent.size)) < 0
                if spent is not None and spent.role == "search" and not (spends or _moves_past(spent, carried)):
                    # A search that finds nothing has covered all the rest, and the next one covers it again.
                    return None
                is_spent |= spends
            elif spent is not None and spent.role == "links" and any(one.row for one in self.symbols.within(after)):
                continue
            else:
                change = slack.substitute({carried.local.size: after}) if spent is not None else after
            refills += change.positive_part
        if not is_spent:
            return None
        return self.over_loop(refills.bound()) if refills.terms else ONE


def _moves_past(search: Local, position: Carried) -> bool:
    """Whether the branch that holds a search always moves the position on by the distance searched."""
    return any(branch.moves.get(position.local, ZERO).coefficient(search.size) > 0 for branch in search.read_in)


def all_rows(run: Run, collection: Value) -> Bound | None:
    """The number of items in all the rows of a collection."""
    while collection.role in ("alias", "head"):
        collection = collection.members[0]
    added = memory.size(run, collection.held).bound() if collection.held is not None else ONE
    if collection.path is not None and collection.role == "input":
        return of(Size("cells", *collection.path)) + added
    rows = [memory.element(run, collection)]
    for row in rows:
        rows += [member for member in row.members if member not in rows]
    is_foreign = any(row.role == "input" or (row.role == "new" and row.held is not None) for row in rows)
    return None if collection.held is None or is_foreign else added


def _thinned(bound: Bound) -> Bound:
    """A harmonic sum over the primes alone is log log n."""
    return of_terms(
        frozenset((atom, power if isinstance(atom, Size) else LOG_LOG) for atom, power in term) for term in bound.terms
    )
