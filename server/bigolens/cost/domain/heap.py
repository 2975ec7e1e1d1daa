"""The accounts from which a run's space is worked out."""

from __future__ import annotations

from dataclasses import dataclass

from bigolens import ir
from bigolens.bounds.algebra import Bound
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.derivation import Use
from bigolens.cost.domain.values import Cell, Role, Value
from bigolens.cost.summary import InputPath


@dataclass(slots=True, eq=False)
class ExtraSpace:
    use: Use
    bound: Bound


class Heap:
    def __init__(self, born: int) -> None:
        self.linked = Value(Role.NEW, born, "list")
        """Stands for all the records that are linked to others."""
        self.linked.size = ZERO
        self.link_targets: list[Value] = []
        self.allocations = [self.linked]
        """The collections that were made, and the inputs that were added to."""
        self.extra_space: list[ExtraSpace] = []
        """Stacks, and the working memory of calls."""
        self.graphs: set[InputPath] = set()
        """The inputs that are used as adjacency lists."""
        self.maps: set[InputPath] = set()
        """The inputs whose rows are found by key. Those have no common width, so they count by their total."""
        self.shared: dict[ir.Variable, Cell] = {}
        """The globals, static fields and captured variables."""
        self.added_keys: dict[Value, list[Value | None]] = {}
        """For a set or map, the key of each addition; None where many were added at once."""
        self.max_length: dict[Value, Poly] = {}
        """The length past which adding to a collection drops an item."""
        self.capacity: dict[Value, Bound] = {}
        """The most that a collection holds, where a traversal knows better than the sum of its additions."""
        self.copies: dict[Value, Bound] = {}
        """How many of a collection are alive at once."""
        self.field_depth = 0
        """How many reads of a field are under way, each for the sake of the one before."""

    def hold(self, use: Use, bound: Bound) -> None:
        if bound.sizes:
            self.extra_space.append(ExtraSpace(use, bound))

    def note_graph(self, rows: Value) -> None:
        if rows.path is not None:
            self.graphs.add(rows.path)
