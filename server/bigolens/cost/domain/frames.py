"""The calls that are under way, and the recursive calls that each has met."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from types import MappingProxyType
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.exact import Poly
from bigolens.cost.domain.scopes import Scope, State, Tested
from bigolens.cost.domain.symbols import Local
from bigolens.cost.domain.values import Cell, Value
from bigolens.library import Library, library_for


class Exit(IntEnum):
    """How a path ends. A higher one resumes nearer by."""

    RETURN = 1
    BREAK = 2
    CONTINUE = 3


@dataclass(eq=False)
class SelfCall:
    """A place where a function calls itself."""

    node: ir.Node
    function: ir.Function
    """The one that holds `node`, which may be a helper or closure of the recursive one."""
    arguments: dict[str, Value]
    sizes: dict[Value, Poly]
    """The lengths, at the call, of its arguments and of the collections that changed on the way to it."""
    loops: list[Scope]
    """The loops that repeat it."""
    result: Value
    result_size: Local
    result_number: Local
    allocations_before: int
    moved: set[Value]
    """The shared numbers that have taken a step on the way to it."""
    tested: set[Value]
    """The collections that conditions have consulted by then."""
    conditions: list[Tested]
    """What has to hold for it to be made."""


Trace = tuple[SelfCall, ...]
"""The recursive calls on one path through a function."""


Constants = Mapping[str, ir.Const]
"""The parameters that are given a literal, and keep it."""


class Invocation(NamedTuple):
    """A function of the user's, with the arguments of one call by parameter."""

    function: ir.Function
    arguments: dict[str, Value]
    this: Value | None
    callee: Value | None = None
    """The value that was called, which may be a closure or memoised."""
    constants: Constants = MappingProxyType({})

    @property
    def closure(self) -> Frame | None:
        return self.callee.closure if self.callee else None

    @property
    def with_receiver(self) -> dict[str, Value]:
        return {**self.arguments, ir.THIS: self.this} if self.this else self.arguments


class Frame:
    """One call of a function."""

    recursion: Scope | None = None
    yielded: Value | None = None
    """The collection that a generator or comprehension is filling."""
    first_step = 0
    has_closures = False
    open_tries = 0
    """How many `try` blocks with a handler are under way."""
    is_fragment = False
    """Only one initialiser in the function is evaluated, so its locals are not bound and its calls not followed."""

    def __init__(self, function: ir.Function, scope: Scope, born: int, outer: Frame | None, this: Value | None) -> None:
        """`outer` is the frame that a closure was made in."""
        self.function = function
        self.library: Library = library_for(function.module.language)
        self.scope = scope
        self.born = born
        self.outer = outer
        self.this = this
        self.constants: Constants = {}
        self.cells: dict[str, Cell] = {}
        self.results: list[Value] = []
        self.exits: list[State] = []
        self.traces: set[Trace] = set()
        self.self_calls: list[SelfCall] = []


class FoundRecursion(Exception):
    """A function turned out to call itself, so the run starts again with its parameters left symbolic."""

    def __init__(self, function: ir.Function) -> None:
        self.function = function
