"""One run of the interpreter: its state, and the interfaces through which it calls upward."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import NamedTuple, Protocol

from bigolens import ir
from bigolens.bounds.algebra import Bound
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.derivation import Derivation
from bigolens.cost.domain.frames import Exit, Frame, Trace
from bigolens.cost.domain.heap import Heap
from bigolens.cost.domain.policy import Policy
from bigolens.cost.domain.scopes import Branch, Lookup, PendingCharge, Scope, Tested
from bigolens.cost.domain.symbols import INVARIANT, Ceiling, Local, Meaning, Symbols
from bigolens.cost.domain.values import Role, Test, Value, combined
from bigolens.cost.reasons import Doubt
from bigolens.cost.summary import OperationUse, Shape, Step, StepKind, Summary
from bigolens.facts.definitions import Definitions
from bigolens.facts.overview import Overview
from bigolens.facts.syntax import excerpt
from bigolens.library import Library


class CallSite(NamedTuple):
    """A call whose arguments have been evaluated."""

    node: ir.Node
    args: list[Value]
    keywords: Mapping[str, Value] = {}

    @property
    def written(self) -> list[ir.Node]:
        """The source of the arguments. Those of an operator are its last operands."""
        node = self.node
        if isinstance(node, ir.Call | ir.New):
            return node.args
        operands = list(node.children()) if isinstance(node, ir.Op | ir.Assign | ir.Index) else []
        return operands[len(operands) - len(self.args) :]


class Evaluator(Protocol):
    """Nodes nest, and library calls run callbacks. All such mutual recursion goes through these methods."""

    def evaluate(self, node: ir.Node) -> Value: ...

    def execute(self, block: list[ir.Node]) -> None: ...

    def assign(self, target: ir.Node, value: Value) -> None: ...

    def call(self, callee: Value, site: CallSite) -> Value: ...

    def call_method(self, owner: Value, name: str, site: CallSite, subject: ir.Node | None) -> Value: ...


class SummarySource(Protocol):
    """The outcomes of other runs, which are made on demand."""

    withheld_loops: set[ir.Node]
    """Loops that get a guess although a rule bounds them: training learns from such holes."""

    def of(self, callee: ir.Function) -> Summary | None: ...

    def shape(self, variable: ir.Variable, home: ir.Module) -> Shape: ...

    def is_on_cycle(self, function: ir.Function) -> bool: ...

    def is_on_small_cycle(self, function: ir.Function) -> bool: ...


class InputOutput:
    """What a run has read from the standard input, and printed."""

    def __init__(self) -> None:
        self.reads = 0
        self.prints = 0
        self.names_read: list[str] = []
        self.destination: tuple[ir.Module, ir.Node] | None = None
        """The target of the assignment under way, which names what it reads."""


class Run(Evaluator):
    """The state of interpreting one function, and the closures and small helpers that it calls."""

    derivation: Derivation | None = None
    """Only in a run that is made for an explanation."""

    def __init__(
        self, function: ir.Function, definitions: Definitions, summaries: SummarySource, policy: Policy
    ) -> None:
        self.definitions = definitions
        self.summaries = summaries
        self.policy = policy
        self.summary = Summary(function)
        self.clock = 1
        """Goes up with each scope, so that a `born` tells what was there before a loop."""
        self.steps = 0
        self.symbols = Symbols()
        self.heap = Heap(self.clock)
        self.io = InputOutput()
        self.recursive: set[ir.Function] = set()
        """The functions that are known to call themselves."""

        # The current path
        self.scope = Scope(None, 0, name_node(function), frozenset(), 0)
        self.frame = Frame(function, self.scope, 0, None, None)
        self.frames: list[Frame] = []
        self.branches: list[Branch] = []
        self.passed_tests: list[Tested] = []
        """The conditions whose other side has left, and which so hold to the end of their block."""
        self.traces: set[Trace] = {()}
        self.left_by: Exit | None = None
        self.lookups: list[Lookup] = []
        """All so far, each by the base of its collection."""

    @property
    def library(self) -> Library:
        return self.frame.library

    @property
    def module(self) -> ir.Module:
        return self.frame.function.module

    @property
    def overview(self) -> Overview:
        return self.definitions.overview(self.frame.function)

    @property
    def in_loop(self) -> bool:
        """Whether a loop or recursion is under way."""
        return self.scope.parent is not None

    @property
    def is_unconditional(self) -> bool:
        """Whether every pass of the current scope gets here."""
        return len(self.branches) == self.scope.branch_depth and not self.scope.flow.continues

    @property
    def is_on_every_path(self) -> bool:
        return not self.branches and not self.passed_tests

    def branches_in(self, scope: Scope) -> list[Branch]:
        return self.branches[scope.branch_depth :]

    def open_scope(self, node: ir.Node, assigned: Set[str]) -> Scope:
        self.clock += 1
        scope = Scope(self.scope, self.clock, node, assigned, len(self.branches))
        self.scope.children.append(scope)
        self.scope = scope
        return scope

    def text(self, node: ir.Node, longest: int = 40) -> str:
        return excerpt(self.module, node, longest)

    # Making values and symbols

    def new(self, kind: str | None, size: Poly | None = None) -> Value:
        """With a size, it takes up that much memory."""
        value = Value(Role.NEW, self.clock, kind)
        if size is not None:
            value.size = size
            self.heap.allocations.append(value)
        return value

    def scalar(self, number: Poly | None = None) -> Value:
        value = Value(Role.NEW, self.clock, "number")
        value.number = number
        return value

    def cursor(self, collection: Value, position: Poly) -> Value:
        value = self.scalar(position)
        value.kind, value.over = "cursor", collection
        return value

    def truth(self, op: str, *operands: Value) -> Value:
        value = Value(Role.NEW, self.clock, "truth")
        value.test = Test(op, operands)
        return value

    def is_positive(self, amount: Poly) -> Value:
        return self.truth("<", self.scalar(ZERO), self.scalar(amount))

    def any_of(self, *members: Value) -> Value:
        return combined(Role.ANY, self.clock, list(members))

    def local(self, ceiling: Ceiling, meaning: Meaning | None = None) -> Local:
        """An amount that may differ from pass to pass."""
        return self.symbols.new(self.clock, ceiling, meaning)

    def invariant(self, ceiling: Ceiling, meaning: Meaning | None = None) -> Local:
        """An amount whose ceiling holds over the whole run."""
        return self.symbols.new(INVARIANT, ceiling, meaning)

    # Recording costs

    def step(self, kind: StepKind, rule: str, node: ir.Node, text: str, subject: ir.Node | None, factor: Bound) -> Step:
        return Step(kind, rule, self.frame.function, node, text, subject, factor)

    def charge(
        self,
        name: str,
        node: ir.Node,
        text: str,
        subject: ir.Node | None,
        cost: Poly | Bound,
        operand: Value | None = None,
    ) -> None:
        """Pay for an abstract operation, unless its cost is constant."""
        bound = self.symbols.as_bound(cost)
        if bound.sizes:
            step = self.step(StepKind.OPERATION, name, node, text, subject, bound)
            self.scope.charges.append(PendingCharge(bound, (step,), operand))

    def note_operation(self, node: ir.Node, name: str, kind: str | None) -> None:
        self.summary.operations[node] = OperationUse(name, kind)

    def estimate(self, doubt: Doubt, space_too: bool = True) -> None:
        """The first doubt is the one that is shown."""
        summary = self.summary
        if summary.time_basis == "derived":
            summary.time_basis, summary.doubt = "estimated", doubt
        if space_too and summary.space_basis == "derived":
            summary.space_basis = "estimated"

    def give_up(self, doubt: Doubt | None) -> None:
        self.summary.time_basis, self.summary.doubt = "unknown", doubt

    def assume(self, assumption: str) -> None:
        if assumption not in self.summary.assumptions:
            self.summary.assumptions.append(assumption)


def name_node(function: ir.Function) -> ir.Node:
    return ir.NameOf(function)
