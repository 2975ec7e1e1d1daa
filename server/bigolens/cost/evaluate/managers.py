"""`with`: a manager is entered where it is named, and left where the block around it ends."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value
from bigolens.cost.evaluate import hidden_calls

_EXIT_ARGUMENTS = 3


def enter(run: Run, item: ir.Node, manager: Value) -> None:
    with hidden_calls.beside(run, item):
        entered = hidden_calls.follow(run, "enter", item, manager)
    if entered is not None and isinstance(item, ir.Assign):
        run.assign(item.target, entered)


def leave(run: Run, item: ir.Node, manager: Value) -> None:
    """It is left on the way out of a `return` too."""
    left_by, run.left_by = run.left_by, None
    with hidden_calls.beside(run, item):
        hidden_calls.follow(run, "exit", item, manager, *(run.new(None) for _ in range(_EXIT_ARGUMENTS)))
    run.left_by = left_by
