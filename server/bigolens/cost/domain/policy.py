"""The points at which a run may read the code in another way than as one function."""

from __future__ import annotations

from collections.abc import Set
from typing import TYPE_CHECKING

from bigolens import ir
from bigolens.bounds.algebra import Bound, Size
from bigolens.cost.domain.scopes import Count, Scope
from bigolens.cost.domain.values import Value, named
from bigolens.cost.summary import Charge, Shape, Summary

if TYPE_CHECKING:
    from bigolens.cost.domain.run import Run


class Policy:
    """Each run has its own. This one changes nothing; `cost.program` holds the readings of whole programs."""

    steps_for_inlining = 1200
    """Once a call has taken this many steps in place, its further callees are costed by their summaries."""
    deepest_in_place = 3
    """How many helpers may be read in place inside one another. Closures do not count."""
    assumes_memo = False
    """Whether the function is costed as if its results were cached."""
    folds_inner_sizes = True
    """Whether the bound is kept to what the function's own text shows."""
    may_end_by_throwing = False
    """Whether a throw may be the way to stop once the answer is printed."""

    # What there is at the start

    def receiver(self, run: Run) -> Value:
        return named(ir.THIS)

    def initial_global(self, run: Run, shape: Shape, name: str) -> Value | None:
        """None where a global is an input."""
        return None

    def calls_change_globals(self, run: Run) -> bool:
        """Whether any call in a loop may change a global number, as it may a field."""
        return True

    def note_constant(self, run: Run, value: Value, name: str) -> None:
        pass

    # The standard input

    def name_of_line(self, run: Run, name: str) -> str:
        return name

    def is_line_unit_size(self, run: Run) -> bool:
        return run.in_loop

    def note_all_lines(self, lines: Value) -> None:
        """`lines` is the rest of the standard input, not yet stored."""

    def note_unpacked(self, value: Value) -> None:
        """The value is taken apart into a fixed number of names."""

    def note_picked_apart(self, value: Value) -> None:
        """The value is read as a number, or at a fixed position."""

    def note_lookup(self, collection: Value, key: Value) -> None:
        pass

    # Calls

    def reads_by_callee(self, args: list[Value]) -> int:
        """A callee without types cannot know that it is given the input, so handing that over counts as reading."""
        return sum(value.kind == "reader" and value.referent is not None for value in args)

    def insists_on_inlining(self, callee: Summary) -> bool:
        return False

    def run_tasks(self, run: Run, handed_over: list[Value], node: ir.Node) -> bool:
        """Whether it has run the functions that are handed to an unknown call or a thread."""
        return False

    # Counts and totals

    def begin_loop(self, run: Run, scope: Scope) -> None:
        pass

    def review_count(self, run: Run, scope: Scope, count: Count) -> Count:
        return count

    def searched_range(self, width: float) -> Bound | None:
        """What a range of fixed width stands for when it is halved."""
        return None

    def constant_sizes(self, run: Run) -> Set[Size]:
        return frozenset()

    def review_charges(self, run: Run, charges: list[Charge]) -> list[Charge]:
        return charges

    def caps_space(self, space: Bound, time: Bound) -> bool:
        """Memory takes time to fill, so the time replaces a ceiling on space that is higher."""
        return space.growth > time.growth
