"""Statements that choose or end a path."""

from __future__ import annotations

import sys
from functools import partial

from bigolens import ir
from bigolens.cost.domain import merging
from bigolens.cost.domain.frames import Exit
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Scope
from bigolens.cost.domain.values import Role, Value, named
from bigolens.cost.evaluate import branching, error_paths, switches
from bigolens.cost.evaluate.operations import copying
from bigolens.cost.reasons import Doubt, Reason
from bigolens.facts.syntax import always_raises
from bigolens.library import COLLECTIONS


def if_else(run: Run, node: ir.If) -> None:
    then, otherwise = (partial(error_paths.execute, run, block) for block in (node.then, node.otherwise))
    holds = switches.outcome(node.test, run.frame.constants) if run.frame.constants else None
    if holds is None:
        branching.branch(run, node.test, then, otherwise)
    else:
        run.evaluate(node.test)
        (then if holds else otherwise)()


def return_or_raise(run: Run, node: ir.Return) -> None:
    frame = run.frame
    if not node.raises:
        _note_result(run, None if node.value is None else copying.returned(run, run.evaluate(node.value), node.value))
    elif node.value is not None:
        with error_paths.leading_to_throw(run):
            run.evaluate(node.value)
    for scope in _own_loops(run):
        scope.flow.can_exit = True
    frame.traces |= run.traces
    run.left_by = Exit.RETURN


def _note_result(run: Run, value: Value | None) -> None:
    frame = run.frame
    is_in_own_loop = run.scope is not frame.scope
    if value is not None:
        # The loop's state ends with it, so only the most that the collection held is known outside.
        is_resized = is_in_own_loop and value.kind in COLLECTIONS and value.role is not Role.VIEW
        frame.results.append(run.any_of(value) if is_resized else value)
    if not is_in_own_loop:
        frame.exits.append(run.scope.state)


def _own_loops(run: Run) -> list[Scope]:
    return [scope for scope in run.scope.nest if scope.born > run.frame.scope.born]


def jump(run: Run, node: ir.Jump) -> None:
    scope = run.scope
    if scope is run.frame.scope:
        return
    # A label leads out of further loops.
    labelled = _own_loops(run)[1 : node.outward + 1]
    for outer in labelled:
        if node.breaks or outer is not labelled[-1]:
            outer.flow.can_exit = True
        else:
            outer.flow.continues.append(outer.state.copy())
            outer.flow.charges_before_continue = sys.maxsize
    if node.breaks or node.outward:
        scope.flow.breaks.append(scope.state)
        scope.flow.can_exit, run.left_by = True, Exit.BREAK
    else:
        scope.flow.continues.append(scope.state)
        scope.flow.charges_before_continue, run.left_by = len(scope.charges), Exit.CONTINUE
    scope.flow.traces |= run.traces


def try_catch(run: Run, node: ir.Try) -> None:
    """Each handler starts where the block before it ended."""
    scope = run.scope
    before, states, exits = scope.state.copy(), [], []
    for block in (node.body, *node.handlers):
        may_catch = block is node.body and not all(map(always_raises, node.handlers))
        run.frame.open_tries += may_catch
        error_paths.execute(run, block)
        run.frame.open_tries -= may_catch
        if run.left_by is None:
            states.append(scope.state)
            before = scope.state
        else:
            exits.append(run.left_by)
        run.left_by, scope.state = None, before.copy()
    if states:
        scope.state = merging.merge_all(run, states)
    run.execute(node.final)
    if not states:
        run.left_by = run.left_by or exits[0]


def opaque(run: Run, node: ir.Opaque) -> Value:
    if node.hides_cost:
        run.estimate(Doubt(Reason.UNREADABLE, run.text(node)))
        for scope in _own_loops(run):
            scope.flow.can_exit = True
    for part in node.parts:
        run.evaluate(part)
    run.left_by = None
    return named(run.text(node, 24))
