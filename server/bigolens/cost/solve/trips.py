"""The general rules for the number of passes of a `while` loop, and the guess where no rule holds."""

from __future__ import annotations

from itertools import permutations

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size, of, total
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Count, Guard, Scope, Strength
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.solve import counting, movement
from bigolens.cost.solve.movement import SAME, Motion, MoveTable
from bigolens.cost.solve.progress import Progress
from bigolens.cost.summary import LoopRule
from bigolens.facts.syntax import last_name


class WhileLoop:
    """What a rule is given: a loop whose one pass is over."""

    def __init__(self, run: Run, progress: Progress, flags: list[Value]) -> None:
        """`flags` holds the values that its condition tests."""
        self.run = run
        self.progress = progress
        self.scope = scope = progress.scope
        self.flags = flags
        implied = [guard for guard in scope.flow.guards if not guard.is_stated]
        lengths = [one.local.poly for one in scope.carried.values() if one.measure is not Measure.NUMBER]
        self.stated = progress.moving([guard for guard in scope.flow.guards if guard.is_stated])
        self.implied = progress.moving(implied + [Guard(length, Strength.IMPLIED) for length in lengths])


def is_endless(run: Run, scope: Scope, flags: list[Value]) -> bool:
    """Whether it has no exit, and its condition is a constant or waits for something outside."""
    waits = not scope.activity.writes and all(
        flag.kind in ("truth", None) and flag.role is Role.INPUT and not (flag.is_unit_size or flag.is_from_input)
        for flag in flags
    )
    if scope.flow.can_exit or not (waits or all(flag.literal for flag in flags)):
        return False
    # A function that works a result out is meant to get to it, by some way that is out of sight.
    results = (node.value for node in run.overview.nodes if isinstance(node, ir.Return) and not node.raises)
    return all(result is None or isinstance(result, ir.Const) for result in results)


def by_progress(loop: WhileLoop) -> Count | None:
    """Every pass uses up some of an amount that must stay positive."""
    sets_flag = any(flag.role is Role.HEAD and flag.kind == "truth" for flag in loop.flags)
    return by_guards(loop.progress, loop.stated + loop.implied, sets_flag)


def by_guards(progress: Progress, guards: list[Guard], sets_flag: bool = False) -> Count | None:
    """The guards that every pass tests are tried alone first."""
    tested = [guard for guard in guards if guard.strength is Strength.MUST]
    if 0 < len(tested) < len(guards):
        table = _possible_moves(progress, tested, sets_flag)
        is_by_data = any(movement.is_by_data(progress, move) for row in table for move in row)
        if not is_by_data and (found := counting.best(progress, tested, table)):
            return _with_other_slacks(progress, found, guards)
    return counting.best(progress, guards, _possible_moves(progress, guards, sets_flag)) if guards else None


def _with_other_slacks(progress: Progress, found: Count, guards: list[Guard]) -> Count:
    """An outer loop may amortise an inner one by any amount that it uses up."""
    if found.rule is LoopRule.CONSTANT or progress.scope.is_outermost:
        return found
    wider = counting.best(progress, guards, movement.moves(progress, [guard.slack for guard in guards]))
    return found._replace(slacks=[*found.slacks, *wider.slacks]) if wider else found


def _possible_moves(progress: Progress, guards: list[Guard], sets_flag: bool) -> MoveTable:
    """A path that changes nothing would repeat for ever, and one that sets the loop's flag is its last."""
    table = movement.moves(progress, [guard.slack for guard in guards])
    changing = movement.changing_paths(table)
    if 0 < len(changing) < len(table) and (sets_flag or not _can_change_course(progress, guards)):
        return changing
    return table


def _can_change_course(progress: Progress, guards: list[Guard]) -> bool:
    """Whether a pass that moves no guard can still change what the next one's branches do."""
    scope = progress.scope
    if scope.activity.writes or scope.activity.calls_unknown:
        return True
    guarded = {one for guard in guards if guard.is_stated for one in progress.carried_in(guard.slack)}
    others = {one.subject.name for one in progress.carried.values() if one not in guarded}
    tests = [node.test for node in ir.walk([scope.node]) if isinstance(node, ir.If)] if others else []
    return any(last_name(node) in others for node in ir.walk(tests))


def by_division(loop: WhileLoop) -> Count | None:
    return divisions(loop.progress)


def divisions(progress: Progress) -> Count | None:
    """A number or an interval that every pass divides runs out, whatever the condition asks of it."""
    numbers = [one.local.poly for one in progress.carried.values() if one.measure is Measure.NUMBER][:5]
    intervals = [one - other for one, other in permutations(numbers, 2)]
    for amount in numbers + intervals if progress.scope.activity.moduli else intervals:
        moves = [move for (move,) in movement.moves(progress, [amount]) if move is not SAME]
        if moves and all(move.motion is Motion.SHRINKS for move in moves):
            return counting.count(progress, amount, moves)
    return None


def guess(loop: WhileLoop) -> Count:
    """The span of its guards, or else the first collection that it consults, or else a size of its own."""
    run, scope, progress = loop.run, loop.scope, loop.progress
    spans = total([progress.span_bound(guard.slack) for guard in loop.stated if not guard.is_equality])
    bases = (lookup.collection.base for lookup in scope.activity.lookups)
    consulted = next((base for base in bases if base.born < scope.born), None)
    walked = ONE if consulted is None else measures.cells_of(run, consulted)
    passes = likely_or_named(run, spans if spans.sizes else walked, _name_of_passes(run, scope.node))
    is_logarithmic = movement.scales_a_number(progress) or any(
        not movement.exponents_against(guard.slack).isdisjoint(progress.carried) for guard in loop.stated
    )
    return Count(LoopRule.GUESS, passes.log() if is_logarithmic else passes)


def _name_of_passes(run: Run, loop: ir.Node) -> str:
    test = loop.test if isinstance(loop, ir.Loop) else None
    is_telling = test is not None and not isinstance(test, ir.Const)
    return f"passes of the loop on {run.text(test, 32)}" if test and is_telling else "passes of the loop"


def likely_or_named(run: Run, likely: Bound, name: str) -> Bound:
    """A guess is never constant: where `likely` turns out so, it becomes a size with this name."""
    named = of(Size(Measure.GUESS, name))
    return run.invariant(lambda: likely if run.symbols.resolve(likely).sizes else named, Meaning.GUESS).bound
