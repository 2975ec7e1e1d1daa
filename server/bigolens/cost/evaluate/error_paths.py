"""Work that is done only on the way to throwing. A bound is for a call that returns, so none of it is charged."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role
from bigolens.cost.reasons import Doubt, Reason
from bigolens.facts.syntax import always_raises


def execute(run: Run, block: list[ir.Node]) -> None:
    """Interpret one side of a condition, or a handler."""
    if always_raises(block):
        with leading_to_throw(run):
            run.execute(block)
    else:
        run.execute(block)


@contextmanager
def leading_to_throw(run: Run) -> Iterator[None]:
    """The code is still interpreted, since later stages read its loops and calls. Its costs and doubts are undone."""
    if not _is_error(run):
        yield
        return
    summary, heap = run.summary, run.heap
    doubts = summary.time_basis, summary.space_basis, summary.doubt, summary.needs_caller
    accounts: list[list[Any]] = [run.scope.charges, heap.extra_space, summary.unknown_calls, summary.assumptions]
    lengths, allocated = [len(account) for account in accounts], len(heap.allocations)
    yield
    summary.time_basis, summary.space_basis, summary.doubt, summary.needs_caller = doubts
    if len(run.scope.charges) > lengths[0]:
        note_uncharged_work(run)
    for account, length in zip(accounts, lengths, strict=True):
        del account[length:]
    heap.allocations[allocated:] = [value for value in heap.allocations[allocated:] if value.role is not Role.NEW]


def note_uncharged_work(run: Run) -> None:
    """A caller that catches the exception does return after that work, so its bound is not proved."""
    run.summary.has_uncharged_work = True
    if any(frame.open_tries for frame in run.frames):
        run.estimate(Doubt(Reason.CAUGHT))


def _is_error(run: Run) -> bool:
    """A throw is no error where the function catches it, or has no other way to end."""
    function = run.frame.function
    ends_program = run.policy.may_end_by_throwing or function is function.module.top_level
    return not (ends_program or run.frame.open_tries or always_raises(function.body))
