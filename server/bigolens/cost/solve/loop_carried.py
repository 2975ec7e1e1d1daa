"""What one pass does to the loop-carried amounts."""

from __future__ import annotations

from bigolens.bounds.algebra import Measure
from bigolens.bounds.exact import Poly
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Branch, Carried, Scope, State
from bigolens.cost.domain.values import Value
from bigolens.library import COLLECTIONS


def note_changes(run: Run, taken: Branch) -> None:
    """Record which carried amounts the current path has reset, and which it has moved on."""
    scope = run.scope
    if not scope.carried:
        return
    now = {head: scope.state.get(cell, head) for cell, head in scope.heads.items()}
    for carried in scope.carried.values():
        current = now.get(carried.subject, carried.subject)
        if current is carried.subject and current not in scope.state:
            continue
        amount = scope.state.get(current, current.size) if carried.measure is Measure.SIZE else current.number
        if amount is not None:
            (taken.moves if amount.coefficient(carried.local.size) else taken.resets)[carried.local] = amount


def close_pass(run: Run, scope: Scope, end: State) -> None:
    """Note what each carried amount is at the end of a pass, and at each `break`."""
    states = [end, *scope.flow.breaks]
    _carry_what_changed(run, scope, states)
    cells = {head: cell for cell, head in scope.heads.items()}
    done = 0
    # Reading one amount may bring up another.
    while done < len(scope.carried):
        for carried in list(scope.carried.values())[done:]:
            subject, amounts = carried.subject, []
            for state in states:
                scope.state = state
                current = state.get(cells[subject], subject) if subject in cells else subject
                amounts.append(measures.measure(run, current, carried.measure))
            carried.next, *carried.exits = amounts
            done += 1
    scope.state = end
    scope.is_closed = True
    for cell, head in scope.heads.items():
        head.members = [*head.members, *(state[cell] for state in states if cell in state)]


def _carry_what_changed(run: Run, scope: Scope, states: list[State]) -> None:
    """What a pass changes is carried even if the pass never measured it."""
    scope.state = {}
    for state in states:
        for place in list(state):
            if isinstance(place, Value) and place.born < scope.born:
                measures.size(run, place)
    for cell, head in list(scope.heads.items()):
        if head.kind is None:
            head.take_type_of(states[0].get(cell, head))
        carry_by_kind(run, head)


def carry_by_kind(run: Run, head: Value) -> None:
    if head.kind == "number":
        measures.number(run, head)
    elif head.kind in COLLECTIONS:
        measures.size(run, head)


def fix_unchanged(run: Run, scope: Scope) -> None:
    """An amount that no pass changes equals its entry, and two that start and move together equal each other."""
    for carried in scope.carried.values():
        if carried.next == carried.local.poly:
            run.symbols.set_exact(carried.local, carried.entry)
    if scope.is_recursion:
        return
    positions: dict[tuple[Poly, Poly], Carried] = {}
    for carried in scope.carried.values():
        if carried.measure is Measure.NUMBER and carried.local.exact is None:
            first = positions.setdefault((carried.entry, carried.next), carried)
            run.symbols.set_exact(carried.local, None if first is carried else first.local.poly)
