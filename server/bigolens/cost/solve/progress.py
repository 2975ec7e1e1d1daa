"""The amounts that a scope changes, and the guards that bound them."""

from __future__ import annotations

from collections.abc import Sequence

from bigolens.bounds.algebra import Bound, Measure
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Guard, Scope, Strength
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.library import COLLECTIONS, HASHED, SCALARS


class Progress:
    def __init__(self, run: Run, scope: Scope, position: Carried | None = None) -> None:
        """`position` is the count of a `for` loop's passes, which its exits may test."""
        self.symbols = run.symbols
        self.scope = scope
        self.carried = {one.local.size: one for one in scope.carried.values() if one.local.exact is None}
        if position is not None:
            position.next = position.local.poly + UNITY
            self.carried[position.local.size] = position
        unequal = [guard for guard in scope.flow.guards if guard.is_equality and guard.strength is Strength.MUST]
        self.never_zero = [guard.slack for guard in unequal[:4]]
        self.between_calls: list[Value] = []
        """The conditions that choose one recursive call or another."""

    def choices_in(self, amount: Poly) -> list[Value]:
        """The conditions that choose between the values that a pass can give an amount."""
        found = []
        for local in self.symbols.within(amount):
            if local.born >= self.scope.born and local.fork in self.scope.flow.conditions:
                found.append(self.scope.flow.conditions[local.fork])
                found += [condition for option in local.options for condition in self.choices_in(option)]
        return found

    def carried_in(self, poly: Poly) -> list[Carried]:
        return [self.carried[size] for size in poly.sizes() if size in self.carried]

    def at_entry(self, poly: Poly) -> Poly:
        return poly.substitute({one.local.size: one.entry for one in self.carried_in(poly)})

    def at_most(self, poly: Poly) -> Poly:
        """A ceiling in terms of the top of a pass."""
        return self.symbols.at_most(poly, self.scope.born, self.carried)

    def span(self, slack: Poly) -> Poly:
        """How much of an amount there is to use up."""
        start = self.symbols.exactly(self.at_entry(slack))
        # Counting up to zero starts from a negative input.
        return start if self.symbols.within(start) else start.absolute

    def span_bound(self, slack: Poly) -> Bound:
        return self.symbols.bound(self.span(slack))

    def limit(self, slack: Poly) -> Bound:
        """The fixed end that a rising variable runs up to."""
        rising = [one.local.size for one in self.carried_in(slack) if slack.coefficient(one.local.size) <= 0]
        terms = {
            frozenset(factor for factor in term if factor[0] not in rising): coefficient
            for term, coefficient in slack.positive_part.terms.items()
        }
        return self.at_entry(Poly(terms)).bound()

    def moving(self, guards: Sequence[Guard], most: int = 12) -> list[Guard]:
        """The guards that a changing amount can use up, in terms of the top of a pass."""
        found: dict[Poly, Guard] = {}
        for guard in guards:
            slack = self.symbols.exactly(guard.slack)
            if not self.carried_in(slack):
                slack = self.at_most(slack)
            guard = guard if slack is guard.slack else guard._replace(slack=slack)
            if self._can_run_out(guard):
                found.setdefault(slack.varying, guard)
        sure = [guard for guard in found.values() if not self._may_stay_put(guard.slack)]
        has_other_exit = any(guard.is_stated for guard in sure)
        return (sure if has_other_exit else list(found.values()))[:most]

    def _may_stay_put(self, slack: Poly) -> bool:
        """Multiplying never takes 0 up to a fixed limit, nor any other number up to 0."""
        rising, *others = self.carried_in(slack)
        if others or slack.varying != rising.local.poly.scaled(-1) or rising.measure is not Measure.NUMBER:
            return False
        own = rising.local.size
        changed = [one for one in self.symbols.outcomes(rising.next, self.scope.born) if one != rising.local.poly]
        terms = [(term, weight) for one in changed for term, weight in one.terms.items() if own in dict(term)]
        is_multiplied = any(weight > 1 or term != {(own, 1)} for term, weight in terms)
        return is_multiplied and (slack.offset <= 1 or not rising.entry.constant)

    def _can_run_out(self, guard: Guard) -> bool:
        changing = self.carried_in(guard.slack)
        if not changing or not all(map(_fits_kind, changing)):
            return False
        if any(one.subject.kind in HASHED and guard.slack.coefficient(one.local.size) < 0 for one in changing):
            # Adding to a set need not make it larger.
            return False
        if guard.is_equality and any(self.symbols.involves(one.next, Meaning.SEARCH) for one in changing):
            # A search gives its mark of failure in one jump.
            return False
        targets = (one for one in self.symbols.within(guard.slack) if one.born >= self.scope.born)
        return not any(self._moves_away(one, guard, changing) for one in targets if one.size not in self.carried)

    def _moves_away(self, target: Local, guard: Guard, changing: list[Carried]) -> bool:
        """An amount that each pass reads afresh is somewhere else by the time that a variable has jumped to it."""
        if target.options:
            return any(map(self.carried_in, target.options))
        if target.row is not None and self.scope.activity.removes_from(target.row.base):
            return True
        outcomes = (after for one in changing for after in self.symbols.outcomes(one.next, self.scope.born))
        return guard.is_equality or any(after == target.poly for after in outcomes)


def _fits_kind(carried: Carried) -> bool:
    """A test on a value of unknown kind speaks of all its measures, and its assignments then show which it has."""
    subject, is_number = carried.subject, carried.measure is Measure.NUMBER
    if subject.kind in SCALARS:
        return is_number
    if carried.measure is Measure.SIZE and subject.kind is None:
        return subject.role is not Role.HEAD
    if is_number and subject.kind in (None, "foreign"):
        return not any(later.parent is not None and later.is_field for later in subject.members[1:])
    return not is_number or subject.kind not in COLLECTIONS
