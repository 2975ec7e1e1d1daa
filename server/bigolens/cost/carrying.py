"""Closing a loop or recursion: what its variables can reach, what it costs, and the state that follows it."""

from __future__ import annotations

from functools import partial

from bigolens.bounds.algebra import ONE, Bound, exponential, minimum, total
from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost import memory, merging, storing, traversal
from bigolens.cost.amortisation import Totals
from bigolens.cost.state import Carried, Due, Run, Scope, State
from bigolens.cost.summary import Step
from bigolens.cost.values import EXTENT, NUMBER, SIZE, Cell, Value
from bigolens.library import COLLECTIONS, HASHED


def read_ends(run: Run, scope: Scope, end: State) -> None:
    """Note what each carried amount is at the end of a pass, and where the loop is left."""
    states = [end, *scope.breaks]
    scope.state = {}
    for state in states:
        for place in list(state):
            if isinstance(place, Value) and place.born < scope.born:
                memory.size(run, place)
    cells = {head: cell for cell, head in scope.heads.items()}
    for head, cell in cells.items():
        if head.kind is None:
            head.take_type_of(end.get(cell, head))
        if head.kind == "number":
            memory.number(run, head)
        elif head.kind in COLLECTIONS:
            memory.size(run, head)
    done = 0
    # Reading one amount may bring up another.
    while done < len(scope.carried):
        for carried in list(scope.carried.values())[done:]:
            amounts = []
            for state in states:
                scope.state = state
                holder = state.get(cells.get(carried.subject, carried.subject)) if carried.subject in cells else None
                amounts.append(memory.measure(run, holder or carried.subject, carried.measure))
            carried.next, *carried.exits = amounts
            done += 1
    scope.state = end
    scope.is_closed = True
    for cell, head in scope.heads.items():
        head.members = [*head.members, *(state[cell] for state in states if cell in state)]


def settle_unchanged(scope: Scope) -> None:
    for carried in scope.carried.values():
        if carried.next == carried.local.poly:
            carried.local.exact = carried.entry
    # Two positions that start together and end each pass together are one.
    positions: dict[tuple[Poly, Poly], Carried] = {}
    for carried in scope.carried.values() if not scope.is_recursion else ():
        if carried.measure == NUMBER and carried.local.exact is None:
            first = positions.setdefault((carried.entry, carried.next), carried)
            carried.local.exact = None if first is carried else first.local.poly


def bound_heads(run: Run, scope: Scope, totals: Totals, passes: Poly) -> None:
    """Give each changing amount its ceiling."""
    index = None
    for carried in scope.carried.values():
        local = carried.local
        if local.exact is not None or local.role == "geometric":
            continue
        step = run.symbols.exactly(carried.next - local.poly)
        if not scope.is_recursion and all(inner.born < scope.born for inner in run.symbols.within(step)):
            index = index or run.symbols.new(scope.born, passes, "index")
            local.exact = carried.entry + step * index.poly
        else:
            local.ceiling = partial(highest, run, scope, totals, carried)


def highest(run: Run, scope: Scope, totals: Totals, carried: Carried) -> Bound:
    own = carried.local.size
    start = run.symbols.bound(carried.entry)
    if (window := _window(run, scope, carried)) is not None:
        return window
    for guard in scope.guards:
        slack = run.symbols.exactly(guard.slack)
        if guard.strength == "must" and not guard.is_equality and slack.coefficient(own) < 0:
            limit = slack.substitute({own: ZERO})
            if all(local.born < scope.born for local in run.symbols.within(limit)):
                return start + limit.bound()
    paths = run.symbols.paths([carried.next], scope.born)
    if paths is None:
        return start + totals.over_loop(run.symbols.bound(carried.next))
    parts, heads = [start], [one.local.size for one in scope.carried.values()]
    for (after,) in paths:
        raised = run.symbols.at_most(after, scope.born, heads)
        if carried.measure == SIZE and any(local.role == "min" for local in run.symbols.within(raised)):
            # Lists that are walked side by side give no more items than the first of them has.
            firsts = {local.size: local.options[0] for local in run.symbols.within(raised) if local.role == "min"}
            first = run.symbols.at_most(raised.substitute(firsts), scope.born, heads)
            raised = first if first.coefficient(own) == 1 and first.offset > 0 else raised
        is_fed = raised.coefficient(own) and not after.coefficient(own)
        after = raised if is_fed or run.symbols.is_found(after) else after
        ratio = after.coefficient(own)
        rest = after.plus(carried.local.poly, -ratio)
        if _multiplies(run, scope, carried, raised):
            most = _repeated_growth(run, scope, carried, start, totals.passes)
            parts.append(memory.settled(run, most, "guess").bound)
        elif ratio == 1:
            parts.append(totals.over_loop(rest.bound()) if rest.terms and not rest.is_negative else ONE)
        else:
            parts.append(run.symbols.bound(rest))
    return total(parts)


def _window(run: Run, scope: Scope, carried: Carried) -> Bound | None:
    """The most that a collection holds if no pass adds more than is trimmed off it."""
    if carried.trimmed is None:
        return None
    limit, taken = carried.trimmed
    paths = run.symbols.paths([carried.next], scope.born) or ()
    gains = [(after - carried.local.poly).positive_part.constant for (after,) in paths]
    is_kept_short = gains and all(gain is not None and gain <= taken for gain in gains)
    return run.symbols.bound(carried.entry) + run.symbols.bound(limit) if is_kept_short else None


def _repeated_growth(run: Run, scope: Scope, carried: Carried, start: Bound, passes: Bound) -> Bound:
    """What an amount that feeds itself likely reaches. A frontier of places that never repeat runs out of them."""
    doubled = start * exponential(2.0, passes)
    if carried.measure != SIZE:
        return doubled
    if scope.is_recursion and any(write.removes for write in scope.writes.get(carried.subject, ())):
        run.estimate(f"`{carried.subject.name}` is taken to get back only what was taken from it")
        return start
    frontier, marks = carried.subject, traversal.lasting_marks(scope)
    places = (
        traversal.reachable_states(run, scope, {frontier.base}, marks) if marks or frontier.kind in HASHED else None
    )
    if places is None:
        run.estimate(f"`{frontier.name}` grows by its own length, which may double it each time")
    else:
        run.estimate(f"`{frontier.name}` is taken to hold each place that it leads to at most once")
    return places or doubled


def _multiplies(run: Run, scope: Scope, carried: Carried, raised: Poly) -> bool:
    """Whether an amount feeds its own growth."""
    own = carried.local.size
    if raised.coefficient(own) > 1:
        return True
    rest = raised.plus(carried.local.poly, -raised.coefficient(own)).bound()
    fed = [term for term in run.symbols.widened(rest, scope.born, {own}).terms if dict(term).get(own, 0) >= 1]
    return any(len(term) > 1 or dict(term)[own] > 1 for term in fed) or (
        bool(fed) and raised.coefficient(own) > 0 and carried.measure == SIZE
    )


def leave(run: Run, scope: Scope, totals: Totals, passes: Poly) -> None:
    """Make the enclosing scope current, with everything as the last pass left it."""
    assert scope.parent is not None
    end, run.scope = scope.state, scope.parent
    after = {key: _final(run, scope, totals, carried, passes) for key, carried in scope.carried.items()}
    for (subject, _), amount in after.items():
        if subject.scope is not scope and amount is not scope.carried[subject, SIZE].entry:
            storing.resize(run, subject, amount)
    rebound = {place: value for state in (*scope.breaks, end) for place, value in state.items()}
    for cell, head in scope.heads.items():
        if cell in rebound:
            run.scope.state[cell] = _last_value(run, head, after)
        elif (head, SIZE) in after and head.sizes_seen:
            storing.resize(run, head.members[0], after[head, SIZE])
    for place, value in rebound.items():
        if isinstance(place, Cell) and place not in scope.heads and place.born < scope.born:
            is_set = memory.is_set(run, place) and scope.variable is not value
            value = _counter_after(run, scope, value, passes)
            run.scope.state[place] = merging.join(run, value, memory.read(run, place), object()) if is_set else value
        elif isinstance(place, Cell) and place.is_field and place.born >= scope.born:
            # A record made in a pass may be kept, and its fields read later.
            place.initial = value


def _counter_after(run: Run, scope: Scope, counter: Value, passes: Poly) -> Value:
    """A range's variable stays where the last pass left it, so another loop can take up from there."""
    if counter is not scope.variable or counter.role != "new" or counter.number is None or passes.constant is not None:
        return counter
    positions = [local.size for local in run.symbols.within(counter.number) if local.born == scope.born]
    return run.scalar(counter.number.substitute(dict.fromkeys(positions, passes)))


def _last_value(run: Run, head: Value, after: dict[tuple[Value, str], Poly]) -> Value:
    value = memory.among("any", run.clock, list(head.members))
    value.role = "after"
    value.number, value.size, value.extent = (after.get((head, which)) for which in (NUMBER, SIZE, EXTENT))
    if value.kind in COLLECTIONS and any(member.role == "new" and member.kind != "cursor" for member in head.members):
        value.role, value.held = "new", head.members[0].held
        run.allocations.append(value)
    return value


def _final(run: Run, scope: Scope, totals: Totals, carried: Carried, passes: Poly) -> Poly:
    local, symbols = carried.local, run.symbols
    if carried.next == local.poly and all(exit == local.poly for exit in carried.exits):
        return carried.entry
    if carried is scope.divided:
        quotient = run.local(carried.entry)
        quotient.dividend = carried.entry
        return quotient.poly
    if scope.parent is not None and scope.parent.parent is None and memory.distinct_keys(run, carried.subject) is ONE:
        return run.local(carried.entry.bound()).poly
    if (most := carried.subject.capacity or _window(run, scope, carried)) is not None:
        return run.local(most).poly
    paths = symbols.paths([carried.next], scope.born) if local.exact is None else [[carried.next]]
    steps = [after - local.poly for (after,) in paths or ()]
    leaving = [symbols.exactly(exit - local.poly) for exit in carried.exits]
    if paths is None or any(local.size in step.sizes() or run.symbols.is_found(step) for step in steps + leaving):
        ends = [local.poly, carried.next, *carried.exits]
        if paths is not None and all(step.coefficient(local.size) == -1 for step in steps) and not carried.exits:
            ends = [carried.entry, carried.next]
        return memory.settled(run, lambda: total(map(symbols.bound, ends))).poly
    steps = [symbols.exactly(step) for step in steps]
    offsets = [step.offset for step in steps]
    surely = min(offsets) if min(offsets) > 0 else max(offsets) if max(offsets) < 0 else 0
    if len(steps) == 1 and all(inner.born < scope.born for inner in symbols.within(steps[0])):
        amount, steps = carried.entry + steps[0] * passes, []
    else:
        amount = carried.entry.plus(passes, surely)
    for sign in (1, -1):
        moves = [step.plus(UNITY, -surely).scaled(sign) for step in steps]
        gains = [move.positive_part for move in moves]
        last = total(move.scaled(sign).bound() for move in leaving)
        if any(gain.terms for gain in gains):
            amount = amount.plus(_gained(run, totals, gains, passes, carried.measure == NUMBER), sign)
        if last.sizes:
            amount = amount.plus(run.local(last).poly, sign)
    if carried.measure == SIZE and not amount.terms and any(move.offset > 0 for move in leaving):
        return UNITY
    return amount


def _gained(run: Run, totals: Totals, gains: list[Poly], passes: Poly, is_number: bool) -> Poly:
    if all(gain.constant is not None for gain in gains):
        return run.local(passes.scaled(max(gain.offset for gain in gains))).poly
    gains = [gain for gain in gains if gain.terms]
    most = run.symbols.at_most(gains[0], totals.scope.born, ()) if len(gains) == 1 and not is_number else None
    if (
        most is not None
        and (passes.constant or most.constant)
        and all(one.born < totals.scope.born for one in run.symbols.within(most))
    ):
        # A loop further out must see that this multiplies.
        return run.local(most * passes).poly
    if is_number:
        totals = Totals(run, totals.scope, totals.passes, names_sums=True)
    return run.local(lambda: totals.over_loop(total(gain.bound() for gain in gains))).poly


def pass_charges_on(run: Run, scope: Scope, totals: Totals, step: Step, subject: Value | None) -> None:
    """Charge the enclosing scope for the passes and for everything done in them."""
    assert scope.parent is not None
    if step.factor.sizes:
        scope.parent.charges.append(Due(step.factor, (step,), subject))
    for due in scope.charges:
        gap, due.only_at = due.only_at, None
        if gap is not None and _passes_zero_once(run, scope, gap):
            scope.parent.charges.append(due)
            continue
        due.bound = totals.over_loop(due.bound)
        removals = _all_removals(run, scope, due) if due.removes and len(due.steps) > 1 else None
        if removals is not None:
            due.bound = minimum(due.bound, removals)
        repeat(scope, due, step._replace(kind="amortised") if totals.was_amortised or removals else step)


def _all_removals(run: Run, scope: Scope, due: Due) -> Bound | None:
    """A list that is never added to can only lose each item once, however deep in loops that happens."""
    length = scope.carried.get((due.subject, SIZE)) if due.subject is not None else None
    if length is None or length.subject.role == "head" or length.subject.base in (one.base for one, _ in scope.pushes):
        return None
    return length.entry.bound() ** 2


def _passes_zero_once(run: Run, scope: Scope, amount: Poly) -> bool:
    """`if i == last:` holds in one pass."""
    amount = run.symbols.exactly(amount)
    moving = [local for local in run.symbols.within(amount) if local.born >= scope.born]
    return len(moving) == 1 and moving[0].role == "index" and bool(amount.coefficient(moving[0].size))


def repeat(scope: Scope, due: Due, step: Step) -> None:
    assert scope.parent is not None
    if due.bound is ONE:
        return
    due.steps = (step, *due.steps)
    subject = due.subject
    if subject is not None:
        is_rebound = subject.role == "head" and subject.born <= scope.born
        if subject.born < scope.born or is_rebound:
            due.same_in |= {scope.node}
        if subject.base in scope.writes or (is_rebound and subject.scope is scope):
            due.changed_in |= {scope.node}
    scope.parent.charges.append(due)
