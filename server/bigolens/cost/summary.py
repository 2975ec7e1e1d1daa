"""What the analysis knows about one function when it is done. Later stages read the costs through these records."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size
from bigolens.cost.reasons import Doubt
from bigolens.report import Basis

WEIGHTS = SHORT_WEIGHT, HELPER_WEIGHT, PROGRAM_HELPER_WEIGHT, RECURSION_WEIGHT = 60, 300, 1500, 2000
"""The most nodes that a callee may take and still be interpreted in place."""


class StepKind(StrEnum):
    LOOP = auto()
    """Also a library call that runs a callback on each element."""
    AMORTISED = auto()
    """A loop over which the steps below it are a total."""
    CALL = auto()
    RECURSION = auto()
    OPERATION = auto()


class LoopRule(StrEnum):
    """How a loop's passes were counted. The values are tokens in the vocabulary of trained models."""

    CONSTANT = auto()
    EACH = auto()
    COUNTED = auto()
    GEOMETRIC = auto()
    ROOT = auto()
    HALVING = auto()
    EUCLID = auto()
    BITS = auto()
    LINKS = auto()
    DRAINING = auto()
    FLAG = auto()
    WORKLIST = auto()
    CASES = auto()
    """A program's test cases."""
    LIMIT = auto()
    """Up to a constant that stands for the limit of a program's input. A summary shows it as a guess."""
    ENDLESS = auto()
    GUESS = auto()


class RecursionRule(StrEnum):
    """How a recursion's calls were counted. The values are tokens in the vocabulary of trained models."""

    DIVIDE = auto()
    DECREASE = auto()
    PARTITION = auto()
    CONSUMING = auto()
    """A summary shows this and `PARTITION` as `DECREASE`."""
    STRUCTURAL = auto()
    MEMOISED = auto()
    MARKED = auto()
    BACKTRACKING = auto()
    OVERLAPPING = auto()
    """Subproblems are solved again."""
    BRANCHING = auto()
    GUESS = auto()


class Argument(StrEnum):
    """Why work that is repeated adds up to less than its most, times the repeats."""

    MARKED = auto()
    VISITED = auto()
    """A traversal meets each node once."""
    ROWS = auto()
    PIECES = auto()
    FLUSHED = auto()
    DRAINED = auto()
    """Each item is taken out at most once."""
    ONE_WAY = auto()
    """A position never moves back."""
    REFILLED = auto()
    """A number falls no further than it has risen."""
    DIVIDED = auto()
    ADVANCED = auto()
    GEOMETRIC = auto()
    HARMONIC = auto()
    PRIMES = auto()
    IDIOM = auto()


class Saving(NamedTuple):
    argument: Argument
    subject: str = ""
    """The variable that the argument is about, if it has a name."""


class Step(NamedTuple):
    """One link in a derivation, made by the rule that made its `factor`."""

    kind: StepKind
    rule: str
    """A `LoopRule`, a `RecursionRule`, or the name of an abstract operation."""
    function: ir.Function
    node: ir.Node
    text: str
    """`{}` stands for the source of `subject`."""
    subject: ir.Node | None
    factor: Bound
    saving: Saving | None = None
    """Why the steps below it are a total."""

    def with_factor(self, factor: Bound) -> Step:
        return Step(self.kind, self.rule, self.function, self.node, self.text, self.subject, factor, self.saving)

    @property
    def repeats(self) -> bool:
        return self.kind not in (StepKind.CALL, StepKind.OPERATION)

    @property
    def counts_states(self) -> bool:
        return self.kind is StepKind.RECURSION or self.rule == LoopRule.WORKLIST

    @property
    def is_guess(self) -> bool:
        is_named = self.rule == LoopRule.EACH and any(size.measure is Measure.GUESS for size in self.factor.sizes)
        return is_named or self.rule in (LoopRule.GUESS, RecursionRule.GUESS)


class Operand(NamedTuple):
    """The collection that an operation works on, or that a loop runs over."""

    kind: str | None
    kind_is_certain: bool
    """False where the kind comes only from how the value is used."""
    name: str
    """How the summarised function knows it (`paid`, `<this>.members`), or empty."""
    same_in: frozenset[ir.Node] = frozenset()
    """The enclosing loops in each of whose passes this is the same collection."""
    changed_in: frozenset[ir.Node] = frozenset()
    """The enclosing loops that add to it, remove from it, write into it or rebind its variable."""


class InputPath(NamedTuple):
    """An input, by the variable that it is reached from and the fields and elements on the way."""

    root: str
    steps: tuple[str, ...] = ()


class Recorded(NamedTuple):
    """The input whose state keeps a charge from being paid again: a field that it fills, or a reader."""

    path: InputPath
    name: str
    doubt: Doubt | None


class Charge(NamedTuple):
    """A part of the time, with the steps that make it, outermost first."""

    bound: Bound
    steps: tuple[Step, ...]
    operand: Operand | None = None
    recorded: Recorded | None = None


class LoopFact(NamedTuple):
    rule: LoopRule
    trips: Bound


class OperationUse(NamedTuple):
    """An abstract operation, and the kind of container that it is applied to."""

    name: str
    kind: str | None


class InputGrowth(NamedTuple):
    path: InputPath
    amount: Bound


class DeclaredType(NamedTuple):
    written: ir.Type
    home: ir.Module
    """Where its names are looked up."""


class Shape(NamedTuple):
    """What is left of a value outside the run that made it."""

    kind: str | None = None
    cls: ir.Class | None = None
    declared: DeclaredType | None = None
    target: ir.Definition | None = None
    number: float | Bound | None = None
    size: float | Bound | None = None
    element: Shape | None = None
    is_memoised: bool = False
    is_unit_size: bool = False
    is_constant: bool = False
    """Whether its number or size stays as it starts."""


@dataclass(slots=True, eq=False)
class Summary:
    function: ir.Function
    time: Bound = ONE
    space: Bound = ONE
    time_basis: Basis = "derived"
    space_basis: Basis = "derived"
    doubt: Doubt | None = None
    """Why the time is not derived."""
    certain_time: Bound = ONE
    certain_space: Bound = ONE
    """Where the basis is `estimated`: the bounds if every guess made in this function turned out constant."""
    charges: list[Charge] = field(default_factory=list)
    """Every part of the time that is not constant, dominated parts included."""
    charges_as_counted: list[Charge] = field(default_factory=list)
    """The same before an estimate's factors are folded and shared, which may drop the very work that a loop repeats."""
    unknown_calls: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    remainders: list[str] = field(default_factory=list)
    """The callees whose inner work the time leaves out."""
    labels: dict[Size, str] = field(default_factory=dict)
    """What to call the sizes that the function's text does not name."""
    recursion: RecursionRule | None = None
    loops: dict[ir.Node, LoopFact] = field(default_factory=dict)
    operations: dict[ir.Node, OperationUse] = field(default_factory=dict)
    """For each library call, subscript and `in`."""
    callees: dict[ir.Node, ir.Function] = field(default_factory=dict)
    """With `loops` and `operations`, this also covers the closures and helpers that were interpreted in place."""
    operands: set[InputPath] = field(default_factory=set)
    """The instances that hidden calls work on. An operator names no field, so theirs count as named."""
    small_calls: set[ir.Node] = field(default_factory=set)
    """The calls that a test on the way to them has made cheaper."""
    result: Shape | None = None
    growths: list[InputGrowth] = field(default_factory=list)
    weight: int = 0
    """The number of nodes interpreted."""
    depends_on_caller: bool = False
    """What a caller knows of the arguments could change its cost or its effects."""
    needs_caller: bool = False
    """It calls a function that it is given, or guessed the kind of a collection."""
    free_of_waste_in: int = -1
    """The store's edition in which the search for avoidable cost found none. That search also reads other code."""
    has_uncharged_work: bool = False
    """On the way to throwing."""
    reads_input: bool = False
    prints: bool = False

    @property
    def reason(self) -> str | None:
        return self.doubt.message if self.doubt else None

    @property
    def outside_view(self) -> tuple[object, ...]:
        """Everything that a caller's analysis reads."""
        costs = self.time, self.space, self.time_basis, self.space_basis, self.doubt, self.leading_charges
        effects = self.result, self.growths, self.reads_input, self.prints, self.unknown_calls, self.assumptions
        weight_class = bisect_left(WEIGHTS, self.weight)
        in_place = self.recursion, bool(self.loops), self.depends_on_caller, self.needs_caller, weight_class
        return costs, effects, in_place, self.has_uncharged_work

    @property
    def leading_charges(self) -> list[Charge]:
        """One charge for each term of the time."""
        left, chosen = set(self.time.terms), []
        for charge in sorted(self.charges, key=lambda charge: (charge.bound.growth, len(charge.steps)), reverse=True):
            if left & charge.bound.terms:
                left -= charge.bound.terms
                chosen.append(charge)
        return chosen
