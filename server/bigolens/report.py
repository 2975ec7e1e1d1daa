"""The plain result that the editor and the terminal present."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import UNSET, UnsetType

Basis = Literal["derived", "estimated", "unknown"]
Severity = Literal["warning", "information"]
Outcome = Literal["met", "broken", "uncertain"]

CLASSES = ("constant", "logn", "linear", "nlogn", "quadratic", "cubic", "exponential")
COSTLY_CLASSES = CLASSES[CLASSES.index("quadratic") :]
DETECTED_ALGORITHMS = (
    *("insertion_sort", "merge_sort", "selection_sort", "quick_sort", "bubble_sort", "linear_search"),
    *("binary_search", "linked_list", "hash_map", "hash_lookup", "heap_sort", "counting_sort", "bfs", "dfs"),
    *("dijkstra", "topological_sort", "union_find", "dynamic_programming", "backtracking", "two_pointers"),
    *("sliding_window", "prefix_sum", "monotonic_stack", "heap", "trie", "sieve", "gcd", "fast_power"),
)
LEARNED_ALGORITHMS = (
    *("kruskal", "prim", "bellman_ford", "floyd_warshall", "a_star", "strongly_connected_components", "max_flow"),
    *("kmp", "rabin_karp", "z_algorithm", "manacher", "segment_tree", "fenwick_tree", "balanced_tree", "lru_cache"),
    *("quickselect", "kadane", "radix_sort", "shell_sort", "bucket_sort"),
)
"""These have no detector: only the model names them."""
ALGORITHMS = DETECTED_ALGORITHMS + LEARNED_ALGORITHMS
SURE_OF_LEARNED = 0.6
"""From this confidence a learned name replaces a detector's, and settles a constraint. Its head understates it."""


class Role(StrEnum):
    """What a file under constraints is to its submission."""

    PROGRAM = "program"
    """It has an entry point. That is looked for only where an algorithm is required."""
    LIBRARY = "library"
    SUPPORT = "support"
    """It holds only tests or declarations, or nothing."""


class Span(NamedTuple):
    """Lines count from 1, columns in code points from 0. The end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class Cell(NamedTuple):
    """A notebook's cell of code. `number` counts cells of every kind, from 1."""

    number: int
    first_line: int


@dataclass(slots=True)
class Complexity:
    expression: str
    """`O(n·m)`, or `O(?)` where the basis is unknown. The `~` of an estimate is added for display."""
    variables: dict[str, str]
    growth: str | None
    growth_class: str | None
    basis: Basis
    confidence: float | None = None
    reason: str | None = None
    """Why the bound is not derived."""


@dataclass(slots=True)
class Algorithm:
    name: str
    confidence: float
    is_purpose: bool = False
    """Set on an everyday technique, such as a linear search, where it is what the function is for."""


@dataclass(slots=True)
class Note:
    """A remark about a place. `text` is plain, with code between backticks; `path` is set for another file."""

    span: Span
    text: str
    path: str | None = None


@dataclass(slots=True)
class Edit:
    span: Span
    text: str


@dataclass(slots=True)
class Fix:
    title: str
    edits: list[Edit]


@dataclass(slots=True)
class Finding:
    rule: str
    severity: Severity
    span: Span
    message: str
    related: list[Note] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)
    priority: int = 0
    """How likely avoidable cost is to matter, from 1 to 100. Other findings have 0."""


@dataclass(slots=True)
class Origin:
    """Where a time that is quadratic or worse arises: in the function itself, or in one that it calls."""

    function: str
    path: str | None
    """Set for another file."""
    calls: int
    """How many calls lead there."""
    span: Span | None
    """The loops, and the operation or call in them, with which it begins."""
    time: Complexity
    """As the analysis has it, whatever the model makes of it. The steps are in its letters."""
    steps: list[str]
    """How this part of the time comes about."""
    shown: str | None
    """As much of the growth as comes from plainly repeated work, if any does."""
    is_square: bool
    """Whether a size is multiplied by itself."""


@dataclass(slots=True)
class Level:
    """A row of a recursion tree."""

    level: str
    calls: str
    size: str
    work: str
    share: float
    """Its work, as a fraction of the costliest row's."""


@dataclass(slots=True)
class Part:
    """A loop, call, operation or collection in a breakdown. Its texts are plain, with code between backticks."""

    text: str
    place: Note | None = None
    """Its `text` is the source line."""
    count: str = ""
    """How its cost comes about: `n times × O(m) each`."""
    cost: str = ""
    """With the parts inside it, over the whole call of the function that is explained."""
    is_dominant: bool = False
    """Whether it gives a term of the bound."""
    is_guess: bool = False
    equation: str = ""
    """A recursion's recurrence, with its solution."""
    reasons: list[str] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    callee: Note | None = None
    """The name of the function that it calls, where that is defined."""
    parts: list["Part"] = field(default_factory=list)


@dataclass(slots=True)
class Account:
    """Where the time, or the space, goes."""

    bound: str
    conclusion: str
    """How the parts give the bound."""
    parts: list[Part] = field(default_factory=list)
    letters: dict[str, str] = field(default_factory=dict)
    """All that it uses, which may be more than the bound has."""


@dataclass(slots=True)
class Breakdown:
    time: Account
    space: Account
    grounds: list[Part] = field(default_factory=list)
    """What an estimate rests on."""
    assumptions: list[str] = field(default_factory=list)


@dataclass(slots=True)
class FunctionReport:
    name: str
    qualified_name: str
    span: Span
    name_span: Span
    time: Complexity
    space: Complexity
    algorithms: list[Algorithm] = field(default_factory=list)
    explanation: list[Note] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    unknown_calls: int = 0
    findings: list[Finding] = field(default_factory=list)
    origin: Origin | None = None
    has_syntax_error: bool = False
    may_get_worse: bool = False
    """Whether the user has switched off the comparison with a base revision."""
    breakdown: Breakdown | UnsetType = UNSET
    """Only where it was asked for. Unset, it takes no room in the cache."""


@dataclass(slots=True)
class ClassReport:
    name: str
    span: Span
    algorithms: list[Algorithm] = field(default_factory=list)


@dataclass(slots=True)
class Verdict:
    """How the file, or one `function`, stands against a constraint such as `max-time O(n)`."""

    constraint: str
    function: str | None
    outcome: Outcome
    message: str


@dataclass(slots=True)
class FileReport:
    path: str
    language: str | None
    error: str | None = None
    program: FunctionReport | None = None
    """The file run from its entry point; its findings are those of top-level code. None only with an `error`."""
    algorithms: list[Algorithm] = field(default_factory=list)
    functions: list[FunctionReport] = field(default_factory=list)
    classes: list[ClassReport] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    """Only in a notebook, whose spans count the lines of all its code."""
    constraints: list[Verdict] = field(default_factory=list)
    internal_errors: list[str] = field(default_factory=list)
    """Faults of this tool that left the report incomplete."""
    withdrawn: list[str] | None = None
    """The detectors' names that the model has replaced with others. None until the model has been heard."""
    role: Role | None = None
    flaw: str | None = None
    """Why a file under constraints can meet none."""

    @property
    def problems(self) -> list[str]:
        return [self.error] if self.error else self.internal_errors

    def in_cell(self, line: int) -> tuple[int | None, int]:
        """The number of the cell that holds a line, and the line's number there."""
        cell = next((cell for cell in reversed(self.cells) if cell.first_line <= line), None)
        return (cell.number, line - cell.first_line + 1) if cell else (None, line)

    def line_name(self, line: int) -> str:
        cell, line = self.in_cell(line)
        return f"cell {cell}, line {line}" if cell else f"line {line}"

    @property
    def program_and_functions(self) -> list[FunctionReport]:
        return [self.program, *self.functions] if self.program else []
