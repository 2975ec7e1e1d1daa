"""Abstract values, and the cells that hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from bigolens import ir
from bigolens.bounds.exact import Poly
from bigolens.cost.summary import DeclaredType, InputPath

if TYPE_CHECKING:
    from bigolens.cost.domain.frames import Frame
    from bigolens.cost.domain.scopes import Scope

Route = tuple[object, ...]
"""The field names and indices that lead from one value down to another."""
_LONGEST_PATH = 4


class Role(StrEnum):
    """Where a value comes from, which decides how its measures, elements and fields are made."""

    NEW = auto()
    """Made by the code."""
    INPUT = auto()
    """There before the run, and named by its `path`."""
    CONSTANT = auto()
    """There before the run, with a number or size that never changes."""
    ANY = auto()
    """Stands for all of its `members`, as the one value for every element of a collection does."""
    VIEW = auto()
    """One element or field of `parent`. Its one member stands for all such elements."""
    JOIN = auto()
    """One of its two members, as `fork` chooses."""
    HEAD = auto()
    """A variable at the top of any pass of `scope`. Its members are the value on entry, then those of later passes."""
    AFTER = auto()
    """A variable once the loop that changed it is over."""
    ALIAS = auto()
    """Its one member seen another way: a range of its items, or a map's values."""
    COLLECTOR = auto()
    """Says how a stream is to be collected. Its members are the callbacks."""


class Test(NamedTuple):
    """What a truth value says: `and`, `or`, `not`, `<` or `!=` of its operands."""

    op: str
    operands: Sequence[Value]


class Referent(NamedTuple):
    """The function, class, module or outside name that a value refers to, and what it is bound to."""

    target: ir.Definition
    receiver: Value | None = None
    closure: Frame | None = None


class Undecorated(NamedTuple):
    """What a wrapper calls: the function less its outer `layers` of decorators. The rest is the call from outside."""

    layers: int
    args: Sequence[Value]
    keywords: Mapping[str, Value]
    receiver: Value | None


class Iteration(NamedTuple):
    """How a lazy collection gives its items."""

    sources: Sequence[Value | None] = ()
    """The collections that it goes through side by side; None stands for the position."""
    stride: Poly | None = None
    """For a range, whose `number` is its start."""
    is_endless: bool = False


class Value:
    """A value, whose measures, elements and fields are made when they are first asked for."""

    # Where it comes from
    name = ""
    path: InputPath | None = None
    members: Sequence[Value] = ()
    fork: object = None
    scope: Scope | None = None
    parent: Value | None = None
    """The collection or record that it was read from, by `step`: a field's name, or the index."""
    step: str | Value | None = None
    origins: frozenset[Value] = frozenset()
    """The local collections and recursion parameters that it was computed from."""
    is_taken = False
    """Reading it removed it, so no other pass sees it."""
    is_from_input = False
    """It comes from the standard input."""

    # Its type
    kind_is_guess = False
    declared: DeclaredType | None = None
    cls: ir.Class | None = None
    referent: Referent | None = None
    is_memoised = False
    undecorated: Undecorated | None = None

    # Its measures, which are read through `measures`
    number: Poly | None = None
    size: Poly | None = None
    """The length when it was made; the current one is in the scope's state."""
    sizes_seen: list[Poly] | None = None
    """Every later length."""
    find_size: Callable[[], Poly] | None = None
    """For what is probably a scalar: its length if the code turns out to go through it."""
    extent: Poly | None = None
    is_unit_size = False
    """An element, or text made from one: it counts as O(1) until the code iterates inside it."""
    is_sized = False
    """The code goes through it or takes its length, so it is a collection of some kind."""

    # As a scalar
    literal: ir.Const | None = None
    test: Test | None = None
    divisor: Poly | None = None
    """For a quotient, what was divided by."""
    over: Value | None = None
    """For a cursor, whose `number` is its position: the collection."""
    is_digits = False
    """It is a number written out as text."""

    # Its contents, which are read through `elements`
    element: Value | None = None
    keys: Value | None = None
    items: Sequence[Value] | None = None
    """The value at each position, for as long as that is known."""
    fields: dict[str, Cell] | None = None
    views: dict[object, Value] | None = None
    """The elements read since the last write, by index."""
    pool: Value | None = None
    """A stand-in whose length is a total: of a collection's rows, a table's counters or a function's cache."""
    iteration = Iteration()

    def __init__(self, role: Role, born: int, kind: str | None = None) -> None:
        """`born` is the run's clock, and `kind` one of the library's `KINDS`."""
        self.role = role
        self.born = born
        self.kind = kind

    def take_type_of(self, other: Value) -> None:
        if self.kind is None:
            self.kind, self.kind_is_guess = other.kind, other.kind_is_guess
        if other.declared is not None and self.declared is None:
            self.declared = other.declared
        if other.over is not None and self.over is None:
            self.over = other.over
        if other.cls is not None and self.cls is None:
            self.cls = other.cls
        if other.referent is not None and self.referent is None:
            self.referent = other.referent

    def guess_kind(self, kind: str) -> None:
        self.kind, self.kind_is_guess = kind, True

    @property
    def target(self) -> ir.Definition | None:
        return self.referent.target if self.referent else None

    @property
    def receiver(self) -> Value | None:
        return self.referent.receiver if self.referent else None

    @property
    def closure(self) -> Frame | None:
        return self.referent.closure if self.referent else None

    @property
    def function(self) -> ir.Function | None:
        """The user's function that it refers to; of overloads, the first."""
        return self.referent.target[0] if self.referent and isinstance(self.referent.target, list) else None

    @property
    def type_name(self) -> str:
        return self.declared.written.name if self.declared else ""

    @property
    def is_null(self) -> bool:
        return self.literal is not None and self.literal.value is None

    @property
    def is_blank(self) -> bool:
        """Whether it is a constant or an empty collection, as stands in for what is missing."""
        return self.literal is not None or (
            self.role is Role.NEW and self.size is not None and not self.size.terms and not self.sizes_seen
        )

    @property
    def is_raw_input(self) -> bool:
        """Whether it is input that is still being taken apart, rather than a collection that was kept."""
        if not self.is_from_input:
            return False
        is_words = self.element is not None and self.element.kind == "string" and self.role is Role.NEW
        return not self.name or self.kind == "string" or self.role is Role.INPUT or is_words

    @property
    def is_field(self) -> bool:
        return isinstance(self.step, str)

    @property
    def index(self) -> Value | None:
        """The subscript by which it was read."""
        return self.step if isinstance(self.step, Value) else None

    @property
    def container(self) -> Value | None:
        """The collection that it is an element of."""
        return None if isinstance(self.step, str) else self.parent

    @property
    def pointee(self) -> Value:
        """The collection that a cursor runs over; one that was handed in stands for its own."""
        return self.over or self

    @property
    def walked(self) -> Value:
        """The sequence that a plain iterator goes through, or else the value itself."""
        sources = self.iteration.sources
        source = sources[0] if len(sources) == 1 else None
        return source if source is not None and source.kind in ("list", "array", None) else self

    @property
    def base(self) -> Value:
        """The outermost collection that this is a row of, or the one that it stands for in a loop."""
        value = self
        while True:
            if value.parent is not None and not isinstance(value.step, str):
                value = value.parent
            elif not value.members:
                return value
            elif value.role in STAND_INS:
                value = value.members[0]
            elif value.role is Role.JOIN and value.members[0].born != value.members[1].born:
                # A collection that is made only if none was given.
                value = min(value.members, key=lambda member: member.born)
            else:
                return value

    def route_from(self, ancestor: Value, known: dict[Value, Route | None] | None = None) -> Route | None:
        """None where nothing leads here from `ancestor`."""
        known = {ancestor: ()} if known is None else known
        if self not in known:
            known[self] = self._route_from(ancestor, known)
        return known[self]

    def _route_from(self, ancestor: Value, known: dict[Value, Route | None]) -> Route | None:
        if self.role is Role.JOIN:
            ways = [member.route_from(ancestor, known) for member in self.members if not member.is_blank]
            return min((way for way in ways if way is not None), key=len) if ways and None not in ways else None
        if self.role is Role.ALIAS:
            return self.members[0].route_from(ancestor, known)
        if self.role is Role.HEAD and self.scope is not None and not self.scope.is_recursion:
            above = self.members[0].route_from(ancestor, known)
            return above and (*above, self)
        above = self.parent.route_from(ancestor, known) if self.parent is not None else None
        return None if above is None else (*above, self.step or self)


STAND_INS = frozenset((Role.HEAD, Role.ALIAS))
"""The roles of values that share their contents with their first member."""


class Cell:
    """A variable or field. What it holds now is in the scope's state; `make` gives what it holds at first."""

    __slots__ = ("born", "initial", "is_field", "make", "name")

    def __init__(self, name: str, born: int, make: Callable[[], Value] | None = None, is_field: bool = False) -> None:
        self.name = name
        self.born = born
        self.initial: Value | None = None
        self.make = make
        self.is_field = is_field


def named(root: str, path: tuple[str, ...] = (), born: int = 0) -> Value:
    """An input, whose measures are sizes under this name."""
    value = Value(Role.INPUT, born)
    value.path = InputPath(root, path[:_LONGEST_PATH])
    value.name = ".".join((root, *path)) if path else root
    return value


def combined(role: Role, born: int, members: list[Value]) -> Value:
    """A value with the type and the origins of its members."""
    value = Value(role, born)
    value.members = members
    for member in members:
        if not member.is_null:
            value.take_type_of(member)
        if member.origins:
            value.origins |= member.origins
    if members:
        value.name = members[0].name
    return value


def either(options: list[Value], born: int, fork: object) -> Value:
    """One of two values. Those with the same `fork` take the same side together."""
    value = combined(Role.JOIN, born, options)
    value.fork = fork
    value.is_unit_size = all(one.is_unit_size or one.literal is not None or _is_short_text(one) for one in options)
    return value


def _is_short_text(value: Value) -> bool:
    return value.kind == "string" and value.size is not None and value.size.constant is not None


def alias_of(collection: Value, size: Poly | None = None) -> Value:
    """With a size, it is a range of that many of the collection's items."""
    alias = combined(Role.ALIAS, collection.born, [collection])
    alias.size = size
    return alias


def origins_of(values: Iterable[Value]) -> frozenset[Value]:
    return frozenset().union(*(value.origins for value in values))
