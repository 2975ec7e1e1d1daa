"""Starting the runs that make a function's summary or a variable's shape."""

from __future__ import annotations

from collections.abc import Callable, Set
from enum import StrEnum, auto

from bigolens import ir
from bigolens.cost.domain import shapes, variables
from bigolens.cost.domain.frames import FoundRecursion, Frame, Invocation
from bigolens.cost.domain.policy import Policy
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.symbols import MOST_STEPS, OverBudget
from bigolens.cost.domain.values import Value, named
from bigolens.cost.evaluate import functions
from bigolens.cost.program.demonstrations import DemonstrationPolicy
from bigolens.cost.program.program_policy import ProgramPolicy
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summaries import resolving
from bigolens.cost.summary import Shape, Summary
from bigolens.facts.definitions import method_around

_MOST_INITIALISERS = 4


class Mode(StrEnum):
    FUNCTION = auto()
    PROGRAM = auto()
    """As the entry point of a program that reads its input."""
    MEMOISED = auto()
    """As if its results were cached."""


def policy_for(mode: Mode, samples: Set[str]) -> Policy:
    if mode == Mode.PROGRAM:
        return ProgramPolicy()
    policy = DemonstrationPolicy(samples) if samples else Policy()
    policy.assumes_memo = mode == Mode.MEMOISED
    return policy


def summarise(new_run: Callable[[], Run]) -> Summary:
    """A run starts again each time that it finds a function to be recursive."""
    recursive: set[ir.Function] = set()
    while True:
        run = new_run()
        run.recursive, function = recursive, run.frame.function
        try:
            result = functions.enter(run, Invocation(function, _inputs(run, function), _receiver(run, function)))
            return resolving.summary_of(run, result)
        except FoundRecursion as found:
            recursive.add(found.function)
        except (OverBudget, RecursionError):
            doubt = Doubt(Reason.OVER_BUDGET, f"{MOST_STEPS:,}")
            return Summary(function, time_basis="unknown", space_basis="unknown", doubt=doubt)


def shape_of(run: Run, variable: ir.Variable, home: ir.Module) -> Shape:
    assigned = []
    for node, holder in variable.assignments[:_MOST_INITIALISERS]:
        run.frame = Frame(holder, run.scope, 0, None, _receiver(run, holder))
        run.frame.is_fragment = True
        run.frames = [run.frame]
        assigned.append(run.evaluate(node))
    return shapes.of_variable(run, variable, assigned, home)


def _inputs(run: Run, function: ir.Function) -> dict[str, Value]:
    inputs = {}
    for param in function.params:
        value = inputs[param.name] = variables.apply_type(run, named(param.name), param.type, function.module)
        if param.variadic and value.kind != "map":
            value.kind, value.declared = "list", None
        elif value.kind is None and isinstance(param.default, ir.Literal):
            value.kind = param.default.kind
    return inputs


def _receiver(run: Run, function: ir.Function) -> Value | None:
    method = method_around(function)
    if method is None or method.owner is None or (method.is_static and run.library.implicit_this):
        return None
    this = run.policy.receiver(run)
    this.kind, this.cls, this.origins = run.definitions.kind_of_class(method.owner), method.owner, frozenset({this})
    return this
