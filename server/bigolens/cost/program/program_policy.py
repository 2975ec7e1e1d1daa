"""Reading a function as the entry point of a program, such as a contest solution, that reads its input."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound, Size, tidy, total, without_guesses
from bigolens.bounds.exact import UNITY, as_poly
from bigolens.cost.domain import shapes
from bigolens.cost.domain.policy import Policy
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.scopes import Count, Scope
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import names
from bigolens.cost.program import cases, limits, scalar_lines
from bigolens.cost.program.cases import Batch
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summary import PROGRAM_HELPER_WEIGHT, RECURSION_WEIGHT, Charge, LoopRule, Shape, Summary


class _Traffic(NamedTuple):
    """How much a program had read and printed when a loop began."""

    reads: int
    names: int
    prints: int


class ProgramPolicy(Policy):
    def __init__(self) -> None:
        self.steps_for_inlining = 3600
        self.deepest_in_place = 10
        self.folds_inner_sizes = False
        self.may_end_by_throwing = True
        self._unpacked: list[Value] = []
        self._picked_apart: list[Value] = []
        self._all_lines: set[Value] = set()
        self._indexed_by_input: set[Value] = set()
        self._traffic: dict[Scope, _Traffic] = {}
        self._batches: list[Batch] = []

    # Nothing has run before it, so there are no inputs but what it reads.

    def receiver(self, run: Run) -> Value:
        return run.new("object")

    def initial_global(self, run: Run, shape: Shape, name: str) -> Value | None:
        return shapes.as_initialised(run, shape, name, 0)

    def calls_change_globals(self, run: Run) -> bool:
        """A script's globals are its ordinary variables."""
        return run.library.implicit_this

    # The standard input

    def name_of_line(self, run: Run, name: str) -> str:
        """One line's length says nothing about the next one's."""
        while name in run.io.names_read:
            name += "'"
        return name

    def is_line_unit_size(self, run: Run) -> bool:
        return False

    def note_all_lines(self, lines: Value) -> None:
        self._all_lines.add(lines)

    def note_unpacked(self, value: Value) -> None:
        self._unpacked.append(value)

    def note_picked_apart(self, value: Value) -> None:
        self._picked_apart.append(value)

    def note_lookup(self, collection: Value, key: Value) -> None:
        stored = key.members[0].members if key.role is Role.VIEW else ()
        if key.kind == "number" and (key.is_from_input or any(one.is_from_input for one in stored)):
            self._indexed_by_input.add(collection)

    # Calls

    def reads_by_callee(self, args: list[Value]) -> int:
        return 0

    def insists_on_inlining(self, callee: Summary) -> bool:
        """Its helpers share its globals, and the names of what it reads."""
        if callee.recursion or callee.reads_input:
            return callee.weight <= RECURSION_WEIGHT
        return callee.depends_on_caller and callee.weight <= PROGRAM_HELPER_WEIGHT

    def run_tasks(self, run: Run, handed_over: list[Value], node: ir.Node) -> bool:
        """A function that a program hands over is its work, as in a thread, and runs once."""
        name, tasks = run.library.operators.get("run", ""), []
        for value in handed_over:
            if value.function is not None:
                tasks.append(value)
            elif value.cls is not None and (methods := run.definitions.methods(value.cls, name)):
                tasks.append(names.reference(run, methods, value))
        for task in tasks:
            run.call(task, CallSite(node, []))
        return bool(tasks)

    # Counts and totals

    def begin_loop(self, run: Run, scope: Scope) -> None:
        self._traffic[scope] = _Traffic(run.io.reads, len(run.io.names_read), run.io.prints)

    def review_count(self, run: Run, scope: Scope, count: Count) -> Count:
        return limits.count(run, scope, count, self._indexed_by_input) or self._as_cases(run, scope, count) or count

    def _as_cases(self, run: Run, scope: Scope, count: Count) -> Count | None:
        """An outermost loop that reads, after at most one number, goes over test cases or a batch of lines."""
        before = self._traffic[scope]
        is_over_lines = scope.variable is not None and scope.variable.parent in self._all_lines
        if not scope.is_outermost or before.reads > 1 or not (is_over_lines or run.io.reads > before.reads):
            return None
        if count.rule not in (LoopRule.EACH, LoopRule.COUNTED, LoopRule.GUESS):
            return None
        if run.io.prints > before.prints and not cases.builds_on_earlier_passes(scope):
            if is_over_lines:
                run.estimate(Doubt(Reason.LINES_ARE_CASES), space_too=False)
            return Count(LoopRule.CASES, UNITY)
        sizes = run.symbols.bound(as_poly(count.trips)).sizes
        if before.reads == 1 and len(sizes) == 1 and not min(sizes).path:
            self._batches.append(Batch(scope.node, min(sizes), frozenset(run.io.names_read[before.names :])))
        return None

    def searched_range(self, width: float) -> Bound | None:
        return limits.searched_range(width)

    def constant_sizes(self, run: Run) -> Set[Size]:
        return scalar_lines.unpacked_lengths(run, self._unpacked)

    def review_charges(self, run: Run, charges: list[Charge]) -> list[Charge]:
        """A reading that the code does not settle makes an estimate of the bound that it decides."""
        pooled = [cases.pooled(charge, self._batches) for charge in charges]
        kept = scalar_lines.without_first_line(run, pooled, self._picked_apart)
        time = tidy(total(charge.bound for charge in kept))
        if total(charge.bound for charge in charges).growth > time.growth:
            run.estimate(Doubt(Reason.POOLED_CASES), space_too=False)
        if limits.LIMIT in time.sizes and without_guesses(time).growth < time.growth:
            run.estimate(Doubt(Reason.INPUT_LIMIT))
        return kept

    def caps_space(self, space: Bound, time: Bound) -> bool:
        """Reading fills memory, and is not counted as time."""
        return False
