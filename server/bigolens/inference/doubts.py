"""What the model is told of an estimate: why it is one, and what the guess is made of.

The words are tokens in the vocabulary of trained models, so they may be added to and never changed.
"""

from collections.abc import Iterator

from bigolens import ir
from bigolens.bounds.algebra import Size, total
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summary import Charge, StepKind, Summary
from bigolens.inference.growths import choice_of
from bigolens.report import FunctionReport

_MOST_LISTED = 3


def doubts_of(summary: Summary, report: FunctionReport | None) -> set[str]:
    guess = choice_of(summary.time.growth)
    return {*_holes(summary), *(f"{guess}:{fact}" for fact in _make_up(summary, report))}


def _holes(summary: Summary) -> Iterator[str]:
    """Why the bound is an estimate, and where the guesses stand among the loops that decide it."""
    yield "why:" + (summary.doubt.token if summary.doubt else "")
    for charge in summary.charges:
        steps = [step for step in charge.steps if step.kind is not StepKind.CALL]
        yield from (f"guess:{step.kind}" for step in steps if step.is_guess)
        if charge.bound.growth == summary.time.growth:
            yield "nest:" + ">".join("guess" if step.is_guess else "known" for step in steps)
            yield "rules:" + ">".join(step.kind if step.kind is StepKind.OPERATION else step.rule for step in steps)
            yield from (f"step:{step.kind}:{step.rule}:{choice_of(step.factor.growth)}" for step in steps)


def _make_up(summary: Summary, report: FunctionReport | None) -> Iterator[str]:
    yield f"why:{summary.doubt.reason if summary.doubt else ''}"
    yield f"counted:{choice_of(total(each.bound for each in summary.charges_as_counted).growth)}"
    yield f"certain:{choice_of(summary.certain_time.growth)}"
    yield f"remainders:{bool(summary.remainders)}"
    yield f"recursion:{summary.recursion}"
    yield f"language:{summary.function.module.language}"
    if report and report.origin:
        yield f"shown:{report.origin.shown}:{report.origin.is_square}"
    for charge in summary.charges_as_counted:
        if charge.bound.growth >= summary.time.growth:
            yield from _of_charge(charge, summary.function)


def _of_charge(charge: Charge, function: ir.Function) -> Iterator[str]:
    passes = [step for step in charge.steps if step.kind is not StepKind.CALL and step.factor.sizes]
    sizes = charge.bound.sizes
    places = ["here" if function.encloses(step.function) else "callee" for step in passes]
    yield "places:" + ">".join(places[:_MOST_LISTED])
    yield "measures:" + "+".join(sorted(size.measure for size in sizes)[:_MOST_LISTED])
    yield f"inputs:{min(len({size.root for size in sizes}), _MOST_LISTED)}:{any(size.path for size in sizes)}"
    yield from (f"size:{size.measure}:{_source_of(size, function)}" for size in sizes)
    if passes:
        yield f"last:{passes[-1].rule}:{charge.operand.kind if charge.operand else ''}:{len(passes) > 1}"


def _source_of(size: Size, function: ir.Function) -> str:
    is_parameter = any(param.name == size.root for param in function.params)
    root = "this" if size.root == ir.THIS else "parameter" if is_parameter else "other"
    return f"{root}:{'element' if ELEMENT in size.path else min(len(size.path), 2)}"
