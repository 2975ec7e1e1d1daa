"""Repetition that the analysis takes to be linear, and that an argument beyond it may show to be logarithmic."""

from itertools import combinations

from bigolens import ir
from bigolens.cost.summary import LoopRule, RecursionRule, Step, Summary
from bigolens.facts.syntax import free_names, inside, last_name
from bigolens.facts.tree import Tree


def may_take_shortcut(summary: Summary) -> bool:
    """As a descent of a balanced tree does, or the leaps of a Fenwick tree."""
    return any(_may_be_short(step) for charge in summary.charges for step in charge.steps)


def _may_be_short(step: Step) -> bool:
    if step.rule == RecursionRule.STRUCTURAL:
        return _follows_one_path(step.function)
    return step.rule == LoopRule.LINKS or (isinstance(step.node, ir.Loop) and _leaps(step.node))


def _follows_one_path(function: ir.Function) -> bool:
    code = Tree(function)
    calls = [one for one in code.nodes if isinstance(one, ir.Call) and last_name(one.callee) == function.name]
    is_repeated = any(code.is_within(call, ir.ForEach) for call in calls)
    return not is_repeated and not any(code.runs_with(one, other) for one, other in combinations(calls, 2))


def _leaps(loop: ir.Loop) -> bool:
    """Whether a variable of its test is set to something that it works out, and does not only move by a step."""
    tested = free_names(*filter(None, [loop.test]))
    moves = (one for one in inside(loop) if isinstance(one, ir.Assign) and free_names(one.target) & tested)
    return any(not isinstance(one.target, ir.Index | ir.Attr) and not _is_step(one) for one in moves)


def _is_step(move: ir.Assign) -> bool:
    match move:
        case ir.Assign(op="+" | "-", value=ir.Const()):
            return True
        case ir.Assign(op="", value=ir.Op(op="+" | "-", args=[ir.Name(id=name), ir.Const()])):
            return name == last_name(move.target)
    return False
