"""The state of one run of the interpreter: frames, loop scopes, what places hold, and the cost so far."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from typing import TYPE_CHECKING, Any, NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Size
from bigolens.bounds.exact import Poly, constant
from bigolens.cost.summary import Step, Summary
from bigolens.cost.symbols import Ceiling, Local, Symbols
from bigolens.cost.values import Cell, Value
from bigolens.library import Library, library_for

if TYPE_CHECKING:
    from bigolens.cost.recursion import SelfCall
    from bigolens.cost.summaries import Summaries

State = dict[Cell | Value, Any]
"""What each cell holds and how long each collection is, where that changed since the scope began."""
Trace = tuple["SelfCall", ...]


class Due:
    """A charge that is still being multiplied by the loops around it."""

    __slots__ = ("bound", "changed_in", "only_at", "removes", "same_in", "steps", "subject")

    def __init__(self, bound: Bound, steps: tuple[Step, ...], subject: Value | None = None) -> None:
        self.bound = bound
        self.steps = steps
        self.subject = subject
        self.only_at: Poly | None = None
        """It is due only in passes where this amount is zero."""
        self.removes = False
        """It is the cost of closing the gap that one item leaves in `subject`."""
        self.same_in: frozenset[ir.Node] = frozenset()
        self.changed_in: frozenset[ir.Node] = frozenset()


class Carried:
    """One measure of a variable or collection that passes hand on: on entry, at the top of a pass, at its end."""

    next: Poly
    exits: list[Poly]
    trimmed: tuple[Poly, float] | None = None
    """For a length that every pass cuts back once it is past a limit: the limit, and by how many."""

    def __init__(self, local: Local, entry: Poly, subject: Value, measure: str) -> None:
        self.local = local
        self.entry = entry
        self.subject = subject
        self.measure = measure


class Guard(NamedTuple):
    """An amount that is positive while a scope goes on.

    `strength` is `must`, `either` (one side of an `or`), `exit` (tested on some paths) or `index` (implied).
    """

    slack: Poly
    strength: str
    subject: Value | None = None
    is_equality: bool = False


class Write(NamedTuple):
    """`value` is None for a removal or an update in place; `calls_before` counts the recursive calls so far."""

    value: Value | None
    calls_before: int
    key: Value | None
    branches: tuple[Branch, ...]
    removes: bool = False


class Batch(NamedTuple):
    """A loop that reads as many cases or lines as the input's first number says, and the names that it gives them."""

    loop: ir.Node
    passes: Size
    names: frozenset[str]


class InnerLoop(NamedTuple):
    scope: Scope
    rule: str
    passes: Local


class Branch:
    def __init__(self, tested: list[Value]) -> None:
        self.tested = tested
        self.resets: dict[Local, Poly] = {}
        """The carried amounts that it sets afresh, and to what."""
        self.moves: dict[Local, Poly] = {}
        """The ones that it moves on, and to where."""


class Scope:
    """A function's body, one loop, or all the calls of one recursion."""

    variable: Value | None = None
    trips: Poly | None = None
    spans: Sequence[Poly] = ()
    divided: Carried | None = None
    is_recursion = False
    is_closed = False
    can_exit = False
    tests_parity = False
    tests_remainder = False
    shifts_by_position = False
    relinks = False
    finds_middle = False
    lookups_in_test = 0
    calls_unknown = False

    def __init__(self, parent: Scope | None, born: int, node: ir.Node, assigned: Set[str], branch_depth: int) -> None:
        self.parent = parent
        self.nest: tuple[Scope, ...] = (self, *parent.nest) if parent else ()
        self.born = born
        self.node = node
        self.assigned = assigned
        self.branch_depth = branch_depth
        self.state: State = {}
        self.charges: list[Due] = []
        self.heads: dict[Cell, Value] = {}
        self.carried: dict[tuple[Value, str], Carried] = {}
        self.guards: list[Guard] = []
        self.continues: list[State] = []
        self.breaks: list[State] = []
        self.traces: set[Trace] = set()
        self.tested: dict[Value, list[Value]] = {}
        """The collections that conditions consult, and by which keys."""
        self.relaxed: set[Value] = set()
        """The tables whose entries are compared by size with other amounts, and so may be improved many times."""
        self.tail = Branch([])
        """The passes that reach the end of the body."""
        self.charges_before_continue = 0
        self.writes: dict[Value, list[Write]] = {}
        self.lookups: list[tuple[Value, Value]] = []
        self.inner_loops: list[InnerLoop] = []
        self.mirrors: list[Value] = []
        """The tables whose earlier entries are cut down to the distance between two moving positions."""
        self.pushes: list[tuple[Value, Value]] = []


class Frame:
    """One call of a function."""

    recursion: Scope | None = None
    yielded: Value | None = None
    has_closures = False

    def __init__(self, function: ir.Function, scope: Scope, born: int, outer: Frame | None, this: Value | None) -> None:
        self.function = function
        self.library: Library = library_for(function.module.language)
        self.scope = scope
        self.born = born
        self.outer = outer
        self.this = this
        self.cells: dict[str, Cell] = {}
        self.results: list[Value] = []
        self.exits: list[State] = []
        self.traces: set[Trace] = set()
        self.self_calls: list[SelfCall] = []


class FoundRecursion(Exception):
    """A function turned out to call itself, so the run starts again with its parameters left symbolic."""

    def __init__(self, function: ir.Function) -> None:
        self.function = function


class Run:
    """Interprets one function, and the closures and small helpers that it calls."""

    evaluate: Callable[[Run, ir.Node], Value]
    execute: Callable[[Run, list[ir.Node]], None]

    def __init__(self, function: ir.Function, summaries: Summaries, mode: str = "function") -> None:
        """`mode` is `function`, `program`, `declaration` for what an initialiser makes, or `memoised` as if cached."""
        self.summaries = summaries
        self.mode = mode
        self.summary = Summary(function)
        self.symbols = Symbols()
        self.clock = 1
        self.node = ir.Node(function.name_start, function.name_end)
        self.scope = Scope(None, 0, self.node, frozenset(), 0)
        self.frame = Frame(function, self.scope, 0, None, None)
        self.frames: list[Frame] = []
        self.branches: list[Branch] = []
        self.traces: set[Trace] = {()}
        self.left_by: str | None = None
        """`return`, `break` or `continue`, once the current path has ended."""
        self.looked_in: list[tuple[Value, Value]] = []
        self.shared: dict[object, Cell] = {}
        self.allocations: list[Value] = []
        self.extra_space: list[Bound] = []
        self.linked = self.new("list", constant(0))
        """Stands for all the records that are linked to others."""
        self.link_targets: list[Value] = []
        self.graphs: set[tuple[str, tuple[str, ...]]] = set()
        self.naming: tuple[ir.Module, ir.Node] | None = None
        """The target of the assignment under way, which names what it reads."""
        self.recursive: set[ir.Function] = set()
        self.samples: Set[str] = frozenset()
        """The constants and fixed tables that stand for a demonstration's input."""
        self.reads = 0
        self.names_read: list[str] = []
        self.unpacked: list[Value] = []
        """The collections that a program takes apart into a fixed number of names."""
        self.picked_apart: list[Value] = []
        """The input that is taken as a number, or as fields at fixed positions."""
        self.indexed_by_input: set[Value] = set()
        self.batches: list[Batch] = []
        self.prints = 0
        self.steps = 0
        self.field_depth = 0

    def new(self, kind: str | None, size: Poly | None = None) -> Value:
        value = Value("new", self.clock, kind)
        if size is not None:
            value.size = size
            self.allocations.append(value)
        return value

    def scalar(self, number: Poly | None = None) -> Value:
        value = Value("new", self.clock, "number")
        value.number = number
        return value

    def local(self, ceiling: Ceiling, role: str = "") -> Local:
        return self.symbols.new(self.clock, ceiling, role)

    def step(self, kind: str, rule: str, node: ir.Node, text: str, subject: ir.Node | None, factor: Bound) -> Step:
        return Step(kind, rule, self.frame.function, node, text, subject, factor)

    def charge(self, step: Step, subject: Value | None = None) -> None:
        if step.factor is not ONE and step.factor.sizes:
            self.scope.charges.append(Due(step.factor, (step,), subject))

    def estimate(self, reason: str, space_too: bool = True) -> None:
        summary = self.summary
        if summary.time_basis == "derived":
            summary.time_basis, summary.reason = "estimated", reason
        if space_too and summary.space_basis == "derived":
            summary.space_basis = "estimated"

    def give_up(self, reason: str) -> None:
        self.summary.time_basis, self.summary.reason = "unknown", reason

    def assume(self, assumption: str) -> None:
        if assumption not in self.summary.assumptions:
            self.summary.assumptions.append(assumption)

    def text(self, node: ir.Node, longest: int = 40) -> str:
        return excerpt(self.frame.function.module, node, longest)

    def open_scopes(self) -> tuple[Scope, ...]:
        """The loops and recursions under way, innermost first."""
        return self.scope.nest

    def open_scope(self, node: ir.Node, assigned: Set[str]) -> Scope:
        self.clock += 1
        self.scope = Scope(self.scope, self.clock, node, assigned, len(self.branches))
        return self.scope


def excerpt(module: ir.Module, node: ir.Node, longest: int = 40) -> str:
    text = " ".join(module.text(node.start, min(node.end, node.start + 8 * longest)).replace("`", "'").split())
    return text if len(text) <= longest else text[: longest - 1] + "…"
