"""Adding a cost up over the passes of a loop.

The plain total is cost × passes. It is less where the cost is a share of something that the whole loop can only
use up once: a pointer's range, a buffer, the rows of a graph, the unmarked states.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bigolens.bounds.algebra import LOG_LOG, ONE, Bound, Measure, Size, Term, divided, of, of_terms, sizes_of, total
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.domain.symbols import Clamp, Local, Meaning, newest_first
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import marking
from bigolens.cost.summary import Argument, Saving
from bigolens.library import HASHED, MAPS

KnownTotal = Callable[[Local], Bound | None]
_DEEPEST = 24


class _Sum(NamedTuple):
    bound: Bound
    saving: Saving | None = None


class Totals:
    def __init__(self, run: Run, scope: Scope, passes: Bound, names_sums: bool = False) -> None:
        """With `names_sums`, the sum of an input's elements is one size, as it is for a table's width."""
        self.run = run
        self.symbols = run.symbols
        self.scope = scope
        self.passes = passes
        self.names_sums = names_sums
        self.by_traversal: KnownTotal = lambda _: None
        """The totals that follow from visiting each state once."""
        self.saving: Saving | None = None
        """Why the latest `over_loop` found less than cost × passes, if it did."""
        self._savings: dict[Size, Saving] = {}
        self._totals: dict[Size, Bound | None] = {}
        self._sums: dict[Term, _Sum] = {}
        self._spending: list[Local] = []
        """The inner loops whose totals are being worked out from their refills."""
        self._circular: set[Local] = set()
        """Those that refill one another, as two stacks do that hand the same items back and forth."""

    def over_loop(self, cost: Bound) -> Bound:
        whole, self.saving = self._sum_all(cost, 0)
        return whole

    def _sum_all(self, cost: Bound, depth: int) -> _Sum:
        self._circular.update(local for local in self._spending if local.size in cost.sizes)
        sums = [self._sum(term, depth) for term in cost.ordered_terms]
        return _Sum(total(one.bound for one in sums), _first_saving(sums))

    def _sum(self, term: Term, depth: int) -> _Sum:
        if term not in self._sums:
            # A term that its own total depends on counts as a constant there.
            self._sums[term] = _Sum(self.passes)
            self._sums[term] = self._work_out(term, depth)
        return self._sums[term]

    def _work_out(self, term: Term, depth: int) -> _Sum:
        powers, varying = dict(term), self._varying_in(term)
        if (cancelled := self._cancelled(term, varying)) is not None:
            return self._sum(cancelled, depth + 1)
        for local in varying:
            if powers.get(local.size, 0) >= 1 and (whole := self.total(local)) is not None:
                return _Sum(self._highest(divided(term, local.size)) * whole, self._savings[local.size])
        counters = [local for local in varying if self._is_counter(local)]
        others = [local for local in varying if local not in counters]
        if others and depth < _DEEPEST:
            return self._sum_with_ceiling(term, others[0], depth)
        for local in counters:
            power = powers.get(local.size, 0)
            if power and (local.meaning is Meaning.GEOMETRIC or power < -1):
                # A geometric or convergent series is of the order of its largest term.
                return _Sum(self._highest(term), Saving(Argument.GEOMETRIC))
            if power == -1:
                # The harmonic series.
                return _Sum(self._highest(term) * self.passes.log(), Saving(Argument.HARMONIC))
        return _Sum(self._highest(term) * self.passes)

    def _varying_in(self, term: Term) -> list[Local]:
        found = (self.symbols.locals.get(size) for atom, _ in term for size in sizes_of(atom))
        return newest_first([local for local in found if local is not None and local.born >= self.scope.born])

    def _is_counter(self, local: Local) -> bool:
        return local.born == self.scope.born and local.meaning in (Meaning.INDEX, Meaning.GEOMETRIC)

    def _cancelled(self, term: Term, varying: list[Local]) -> Term | None:
        """Work of as much as one step, done once for each step: k × n/k is n."""
        divisors = {of(atom) for atom, power in term if power < 0}
        if not divisors:
            return None
        for local in varying:
            if dict(term).get(local.size, 0) > 0 and (step := self.symbols.ceiling(local)) in divisors:
                (cancelled,) = of_terms([term]).substitute({local.size: step}.get).terms
                return cancelled
        return None

    def _sum_with_ceiling(self, term: Term, local: Local, depth: int) -> _Sum:
        """Put one symbol's ceiling in its place, which may bring up symbols that have totals."""
        ceiling, power = self.symbols.ceiling(local), dict(term).get(local.size, 0)
        if power < 0 and local.exact is not None and len(ceiling.terms) == 1:
            widened = of_terms([divided(term, local.size, power)]) * ceiling**power
        else:
            widened = of_terms([term]).substitute({local.size: ceiling}.get)
        if local.meaning is not Meaning.SIEVE:
            return self._sum_all(widened, depth + 1)
        sums = [self._sum(part, depth + 1) for part in widened.ordered_terms]
        return _Sum(total(_over_primes(one.bound) for one in sums), _first_saving(sums) and Saving(Argument.PRIMES))

    def _highest(self, term: Term) -> Bound:
        """The most that a term can be in any pass."""
        return self.symbols.widened(of_terms([term]), self.scope.born)

    def _highest_of(self, amount: Poly) -> Bound:
        return total(map(self._highest, amount.bound().ordered_terms))

    def assume(self, local: Local, whole: Bound) -> None:
        self._totals[local.size] = whole
        self._savings[local.size] = Saving(Argument.IDIOM)

    def _by(self, argument: Argument, local: Local, whole: Bound | None, subject: Value | None = None) -> Bound | None:
        """Notes the argument for a total, if there is one."""
        if whole is not None:
            self._savings[local.size] = Saving(argument, subject.name if subject else "")
        return whole

    def total(self, local: Local) -> Bound | None:
        """What a symbol adds up to over all passes, where a rule knows better than multiplying."""
        if local.size not in self._totals:
            self._totals[local.size] = None
            self._totals[local.size] = self._by_rules(local)
        return self._totals[local.size]

    def _by_rules(self, local: Local) -> Bound | None:
        table, is_loop = local.row and local.row.parent, not self.scope.is_recursion
        whole = (
            self._by(Argument.VISITED, local, self.by_traversal(local), table)
            or self._by(Argument.PIECES, local, local.whole if is_loop else None)
            or self._by(Argument.MARKED, local, self._marked(local), local.mark)
            or self._by(Argument.ROWS, local, self._rows(local), table)
        )
        if whole is not None or not is_loop:
            return whole
        return (
            self._by(Argument.FLUSHED, local, self._flushed(local))
            or self._used_up(local)
            or self._by(Argument.DIVIDED, local, self._divided(local))
            or self._by(Argument.ADVANCED, local, self._advanced(local))
        )

    def _marked(self, local: Local) -> Bound | None:
        """Work that marks what it visits is done once in all, if the marks outlast this loop's passes."""
        mark, scope = local.mark, self.scope
        if mark is None or mark.born >= scope.born or scope.activity.removes_from(mark):
            return None
        if any(head.base is mark for head in scope.heads.values()):
            return None
        kept = self.symbols.new(scope.born - 1, self._highest(frozenset({(local.size, 1)})))
        kept.mark = mark
        return kept.bound

    def _rows(self, local: Local) -> Bound | None:
        """Passes that each take another row, or another counter, share the whole between them."""
        row = local.row
        if row is None or row.parent is None:
            return None
        if local.meaning is Meaning.NODES:
            # The subtrees under one node's children do not overlap.
            is_child = row.parent.is_field and row.parent.born < self.scope.born
            return measures.extent(self.run, row.parent).bound() if is_child and self._is_new_each_pass(row) else None
        is_counter, whole = local.meaning is Meaning.ELEMENT, None
        if not row.is_field and self._has_fixed_rows(row.parent, row) and self._is_new_each_pass(row):
            is_keyed = row.index is not None and row.index.role is Role.VIEW and row.index.kind != "number"
            table = row.parent
            whole = self._all_counters(table, row) if is_counter else elements.all_rows(self.run, table, is_keyed)
        if whole is None and (is_counter or not row.origins):
            return None
        # A traversal further out may know that no row comes twice.
        part = self.symbols.new(self.scope.born - 1, whole or self.symbols.ceiling(local) * self.passes)
        part.row = None if is_counter else row
        return part.bound

    def _has_fixed_rows(self, table: Value, row: Value) -> bool:
        items = self.scope.carried.get((row.base.pool or row, Measure.SIZE))
        return table.born < self.scope.born and (items is None or not items.change.positive_part.terms)

    def _is_new_each_pass(self, row: Value) -> bool:
        index, variable = row.index, self.scope.variable
        given = [] if variable is None else variable.items or [variable]
        if row.is_taken or row is variable or row in given:
            return True
        if index is None:
            return False
        if index.role is Role.HEAD and index.scope is self.scope and index.number is not None:
            return any(local.exact is not None for local in self.symbols.within(index.number))
        if index.is_taken:
            return True
        if index in given[:1]:
            return _has_distinct_keys(index.parent, row) or self._likely_has_distinct_keys(index, row)
        if variable is not None and index.parent is variable and index.kind is None:
            return self._likely_has_distinct_keys(variable, row)
        is_queued = index.parent is not None and index.parent.base.role is Role.NEW
        return is_queued and index.index is not None and self._is_new_each_pass(index)

    def _likely_has_distinct_keys(self, key: Value, row: Value) -> bool:
        """Without types, a loop whose items are a table's keys is more likely over a set of nodes than over queries."""
        keys, table = key.parent, row.parent
        if keys is None or table is None or keys.kind is not None or table.kind not in (None, *MAPS):
            return False
        self.run.estimate(Doubt(Reason.DISTINCT_KEYS, table.name or table.base.name), space_too=False)
        return True

    def _all_counters(self, table: Value, counter: Value) -> Bound | None:
        if (counted := counter.members[0].pool) is not None:
            return measures.final_peak(self.run, counted).bound
        is_named = self.names_sums and table.role is Role.INPUT
        return of(Size(Measure.NUMBER, f"sum({table.name})")) if is_named else None

    def _flushed(self, local: Local) -> Bound | None:
        """A buffer's length, or a gap between two positions, that the same branch then takes back to nothing."""
        if not local.read_in or not isinstance(local.ceiling, Poly):
            return None
        resets = {head: amount for branch in local.read_in for head, amount in branch.resets.items()}
        amount = self.symbols.exactly(local.ceiling)
        for carried in self.scope.carried.values():
            sign = amount.coefficient(carried.local.size)
            if not sign or carried.local not in resets:
                continue
            left = self.symbols.exactly(amount.substitute({carried.local.size: resets[carried.local]}))
            if sign < 0 and left.bound().is_constant:
                return self._highest_of(amount)
            refills = self._refills(carried, 1) if sign > 0 else None
            if refills is not None and resets[carried.local].constant is not None:
                return carried.entry.bound() + self.over_loop(left.bound()) + refills
        return None

    def _used_up(self, local: Local) -> Bound | None:
        """An inner loop that spends an amount can only spend what there was, plus what the outer loop gives back."""
        for slack in local.slacks:
            for amount in self.symbols.outcomes(slack, self.scope.born):
                for carried in self.scope.carried.values():
                    sign = amount.coefficient(carried.local.size)
                    self._spending.append(local)
                    refills = self._refills(carried, sign, local, amount) if sign else None
                    self._spending.pop()
                    if local in self._circular and (whole := self._handed_back(carried)):
                        return self._by(Argument.IDIOM, local, whole)
                    if refills is not None:
                        self._savings[local.size] = _spending(self.scope, carried, refills)
                        return self._highest_of(amount.substitute({carried.local.size: carried.entry})) + refills
        return None

    def _handed_back(self, carried: Carried) -> Bound | None:
        """Loops that even two amounts out mostly move little. One that empties a collection returns all it holds."""
        if marking.lasting_marks(self.scope):
            return None
        self.run.estimate(Doubt(Reason.HANDED_BACK, carried.subject.name), space_too=False)
        is_emptied = any(one.measure is Measure.SIZE and one.next == ZERO for one in self.scope.carried.values())
        return self.passes * (self.passes + carried.entry.bound()) if is_emptied else None

    def _divided(self, local: Local) -> Bound | None:
        """A number that is only ever divided can be divided log times in all."""
        if local.dividend is None or not isinstance(local.ceiling, Bound):
            return None
        for carried in self.scope.carried.values():
            own = carried.local.poly
            if local.dividend == own:
                changed = [after for after in self.symbols.outcomes(carried.next, self.scope.born) if after != own]
                if changed and all([one.dividend for one in self.symbols.within(after)] == [own] for after in changed):
                    return carried.entry.bound().log()
        return None

    def _advanced(self, local: Local) -> Bound | None:
        """An amount that is no more than the step that the loop's own position takes in that pass."""
        width = local.ceiling
        if not local.read_in or not isinstance(width, Poly):
            return None
        for guard in (one for one in self.scope.flow.guards[:2] if one.is_firm):
            for carried in self.scope.carried.values():
                if guard.slack.coefficient(carried.local.size) == width.coefficient(carried.local.size) == -1:
                    limit = guard.slack + carried.local.poly
                    if self._always_steps_by(carried, width, limit):
                        return self._highest_of(limit + width)
        return None

    def _always_steps_by(self, position: Carried, width: Poly, limit: Poly) -> bool:
        own, paths = position.local.poly, self.symbols.paths([width, position.next, limit], self.scope.born)
        return bool(paths) and all(
            (step + own - after).constant is not None
            and ((own - after).is_negative or (end - after).constant is not None)
            for step, after, end in paths
        )

    def _refills(self, carried: Carried, sign: float, spent: Local | None = None, slack: Poly = ZERO) -> Bound | None:
        """How much the loop gives back to a slack that holds `carried` with this sign; None if it is never spent."""
        # Clamping it in the direction that it is spent gives nothing back.
        clamp = Clamp(Meaning.MIN if sign > 0 else Meaning.MAX, carried.local.poly)
        outcomes = self.symbols.outcomes(carried.next, self.scope.born, clamp)
        refills, is_spent = ZERO, spent is None
        for after in outcomes:
            if after.coefficient(carried.local.size) == 1:
                change = (after - carried.local.poly).scaled(sign)
                if spent is not None and self._spends(change, spent):
                    is_spent = True
                elif spent is not None and _may_search_again(spent, carried):
                    return None
            elif spent is None:
                change = after
            elif spent.meaning is Meaning.LINKS and any(one.row for one in self.symbols.within(after)):
                # Following one more link of a failure table gives nothing back.
                continue
            else:
                change = slack.substitute({carried.local.size: after})
            refills += change.positive_part
        if not outcomes or not is_spent:
            return None
        return self.over_loop(refills.bound()) if refills.terms else ONE

    def _spends(self, change: Poly, spent: Local) -> bool:
        caught_up = {
            one.size: one.ceiling
            for one in self.symbols.within(change)
            if one.runs_out and one is not spent and isinstance(one.ceiling, Poly)
        }
        exact = self.symbols.exactly(change.substitute(caught_up))
        return min(change.coefficient(spent.size), exact.coefficient(spent.size)) < 0


def _first_saving(sums: list[_Sum]) -> Saving | None:
    return next((one.saving for one in reversed(sums) if one.saving), None)


def _spending(scope: Scope, carried: Carried, refills: Bound) -> Saving:
    name = next((cell.name for cell, head in scope.heads.items() if head is carried.subject), carried.subject.name)
    if carried.measure is Measure.SIZE:
        return Saving(Argument.DRAINED, name)
    return Saving(Argument.REFILLED if refills.sizes else Argument.ONE_WAY, name)


def _has_distinct_keys(keys: Value | None, row: Value) -> bool:
    """Only a list of keys that the caller made may repeat them."""
    return keys is None or keys.role is not Role.INPUT or keys.kind in HASHED or keys.base is row.base


def _may_search_again(distance: Local, position: Carried) -> bool:
    """A search that finds nothing has covered all the rest, and unless its branch moves on, so will the next."""
    return distance.meaning is Meaning.SEARCH and not any(
        branch.moves.get(position.local, ZERO).coefficient(distance.size) > 0 for branch in distance.read_in
    )


def _over_primes(bound: Bound) -> Bound:
    """A harmonic sum over the primes alone is log log n."""
    return of_terms(
        frozenset((atom, power if isinstance(atom, Size) else LOG_LOG) for atom, power in term) for term in bound.terms
    )
