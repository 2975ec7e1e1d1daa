"""The state after a loop or recursion: each variable and length as the last pass left it."""

from __future__ import annotations

from bigolens.bounds.algebra import ONE, Measure, total
from bigolens.bounds.exact import UNITY, Poly
from bigolens.cost.domain import measures, merging, storing, variables
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Cell, Role, Value, combined
from bigolens.cost.solve import ceilings, shares
from bigolens.cost.solve.amortisation import Totals
from bigolens.library import COLLECTIONS

_Finals = dict[tuple[Value, Measure], Poly]


def leave(totals: Totals, passes: Poly) -> None:
    """Make the enclosing scope current."""
    run, scope = totals.run, totals.scope
    run.scope = scope.outer
    finals = {key: _final(totals, carried, passes) for key, carried in scope.carried.items()}
    for (subject, _), amount in finals.items():
        if subject.scope is not scope and amount is not scope.carried[subject, Measure.SIZE].entry:
            storing.resize(run, subject, amount)
    rebound = {place: value for state in (*scope.flow.breaks, scope.state) for place, value in state.items()}
    for cell, head in scope.heads.items():
        if cell in rebound:
            run.scope.state[cell] = _last_value(run, head, finals)
        elif (head, Measure.SIZE) in finals and head.sizes_seen:
            storing.resize(run, head.members[0], finals[head, Measure.SIZE])
    for place, value in rebound.items():
        if isinstance(place, Cell):
            _keep_assignment(run, scope, place, value, passes)


def _keep_assignment(run: Run, scope: Scope, cell: Cell, value: Value, passes: Poly) -> None:
    if cell.born >= scope.born:
        if cell.is_field:
            # A record made in a pass may be kept, and its fields read later.
            cell.initial = value
    elif cell not in scope.heads:
        if value is scope.variable:
            value = _last_counter(run, scope, value, passes)
        elif variables.is_set(run, cell):
            # There may have been no pass.
            value = merging.join(run, value, variables.read(run, cell))
        run.scope.state[cell] = value


def _last_counter(run: Run, scope: Scope, counter: Value, passes: Poly) -> Value:
    """A range's variable stays where the last pass left it, so another loop can take up from there."""
    if counter.role is not Role.NEW or counter.number is None or passes.constant is not None:
        return counter
    positions = [local.size for local in run.symbols.within(counter.number) if local.born == scope.born]
    return run.scalar(counter.number.substitute(dict.fromkeys(positions, passes)))


def _last_value(run: Run, head: Value, finals: _Finals) -> Value:
    value = combined(Role.AFTER, run.clock, list(head.members))
    value.number = finals.get((head, Measure.NUMBER))
    value.size = finals.get((head, Measure.SIZE))
    value.extent = finals.get((head, Measure.EXTENT))
    if value.kind in COLLECTIONS and any(one.role is Role.NEW and one.kind != "cursor" for one in head.members):
        value.role, value.pool = Role.NEW, head.members[0].pool
        run.heap.allocations.append(value)
    return value


def _final(totals: Totals, carried: Carried, passes: Poly) -> Poly:
    run, scope, own = totals.run, totals.scope, carried.local
    if carried.next == own.poly and all(amount == own.poly for amount in carried.exits):
        return carried.entry
    if (known := _known_final(totals, carried)) is not None:
        return known.poly
    if (change := shares.total_change(run.symbols, scope, carried, passes)) is not None:
        return carried.entry + run.local(change).poly
    outcomes = run.symbols.outcomes(carried.next, scope.born) if own.exact is None else [carried.next]
    steps = [after - own.poly for after in outcomes]
    last_steps = [run.symbols.exactly(amount - own.poly) for amount in carried.exits]
    if not steps or any(
        own.size in one.sizes() or run.symbols.involves(one, Meaning.SEARCH) for one in steps + last_steps
    ):
        return _any_value_taken(run, carried, steps)
    return _after_steps(totals, carried, [run.symbols.exactly(step) for step in steps], last_steps, passes)


def _known_final(totals: Totals, carried: Carried) -> Local | None:
    """Where more is known of an amount than its steps say."""
    run, scope = totals.run, totals.scope
    if carried is scope.divided:
        quotient = run.local(carried.entry)
        quotient.dividend = carried.entry
        return quotient
    if scope.is_outermost and (
        measures.distinct_keys(run, carried.subject) is ONE or ceilings.is_only_cut(totals, carried)
    ):
        return run.local(carried.entry.bound())
    most = run.heap.capacity.get(carried.subject) or (carried.known_ceiling() if carried.known_ceiling else None)
    return None if most is None else run.local(most)


def _any_value_taken(run: Run, carried: Carried, steps: list[Poly]) -> Poly:
    """An amount that does not move by steps ends as something that a pass gave it."""
    is_always_reset = steps and not carried.exits and all(step.coefficient(carried.local.size) == -1 for step in steps)
    ends = [carried.entry, carried.next] if is_always_reset else [carried.local.poly, carried.next, *carried.exits]
    return run.invariant(lambda: total(map(run.symbols.bound, ends))).poly


def _after_steps(totals: Totals, carried: Carried, steps: list[Poly], last_steps: list[Poly], passes: Poly) -> Poly:
    """Its entry, plus the step that every path takes in each pass, plus and minus a symbol for what only some take."""
    offsets = [step.offset for step in steps]
    surely = min(offsets) if min(offsets) > 0 else min(max(offsets), 0)
    if len(steps) == 1 and totals.symbols.predates(steps[0], totals.scope.born):
        amount, extras = carried.entry + steps[0] * passes, []
    else:
        amount, extras = carried.entry.plus(passes, surely), [step.plus(UNITY, -surely) for step in steps]
    for sign in (1, -1):
        gains = [extra.scaled(sign).positive_part for extra in extras]
        if any(gain.terms for gain in gains):
            amount = amount.plus(_gained(totals, gains, passes, carried.measure is Measure.NUMBER).poly, sign)
        last = total(step.scaled(sign).bound() for step in last_steps)
        if last.sizes:
            amount = amount.plus(totals.run.local(last).poly, sign)
    if carried.measure is Measure.SIZE and not amount.terms and any(step.offset > 0 for step in last_steps):
        return UNITY
    return amount


def _gained(totals: Totals, gains: list[Poly], passes: Poly, is_number: bool) -> Local:
    run, scope = totals.run, totals.scope
    if all(gain.constant is not None for gain in gains):
        return run.local(passes.scaled(max(gain.offset for gain in gains)))
    gains = [gain for gain in gains if gain.terms]
    if is_number:
        totals = Totals(run, scope, totals.passes, names_sums=True)
    elif len(gains) == 1:
        most = run.symbols.at_most(gains[0], scope.born)
        if (length := _length_of_fixed_table(run, passes)) is not None and run.symbols.predates(most, scope.born):
            return run.local(most * length)
        if (passes.constant or most.constant) and run.symbols.predates(most, scope.born):
            # An exact ceiling lets a loop further out see that this multiplies.
            return run.local(most * passes)
    return run.local(lambda: totals.over_loop(total(gain.bound() for gain in gains)))


def _length_of_fixed_table(run: Run, passes: Poly) -> Poly | None:
    """A table that is written out has a symbol for its length, until the loops around show that it does not change."""
    lengths = {one.local.size: one for scope in run.scope.nest for one in scope.carried.values()}
    limit = run.symbols.at_most(passes, 0, lengths)
    is_fixed = any(limit == one.local.poly and one.entry.constant for one in lengths.values())
    return limit if is_fixed else None
