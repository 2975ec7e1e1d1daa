"""Abstract values, and the places that hold them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound
from bigolens.bounds.exact import Poly

if TYPE_CHECKING:
    from bigolens.cost.state import Frame, Scope

NUMBER, SIZE, EXTENT = "value", "len", "nodes"
"""The three measures of a value: its magnitude, its length, and how many nodes can be reached from it."""
Steps = tuple[object, ...]


class Test(NamedTuple):
    """What a truth value says: `and`, `or`, `not`, `<` or `!=` of its operands."""

    op: str
    operands: Sequence[Value]


class Value:
    """A value, whose measures, elements and fields are made when they are first asked for.

    `role` says where they come from: an `input` names them by its `path`; a `view` is one element or field of
    a collection, and `any` stands for all of its `members`; a `join` is one of two members; a `head` is a
    variable at the top of a pass; a `new` value was made by the code.
    """

    kind: str | None = None
    kind_is_guess = False
    type: ir.Type | None = None
    type_home: ir.Module | None = None
    cls: ir.Class | None = None
    name = ""
    path: tuple[str, tuple[str, ...]] | None = None
    members: Sequence[Value] = ()
    fork: object = None
    scope: Scope | None = None

    number: Poly | None = None
    size: Poly | None = None
    """The length when it was made; later lengths are in the state."""
    extent: Poly | None = None
    divisor: Poly | None = None
    """For a quotient, what was divided by."""
    literal: ir.Const | None = None
    test: Test | None = None
    over: Value | None = None
    """For a cursor, whose `number` is its position: the collection."""
    stride: Poly | None = None
    """For a range, whose `number` is its start."""

    sources: Sequence[Value | None] = ()
    """For an iterator, the collections that it goes through side by side; None stands for the position."""

    element: Value | None = None
    keys: Value | None = None
    items: Sequence[Value] | None = None
    fields: dict[str, Cell] | None = None
    views: dict[object, Value] | None = None
    held: Value | None = None
    """Its length is the number of items in all the rows that this collection owns."""
    sizes_seen: list[Poly] | None = None
    added_keys: Sequence[Value | None] = ()
    """For a set or map, the key of each addition; None where many were added at once."""
    limit: Poly | None = None
    """The length past which adding drops an item."""
    capacity: Bound | None = None
    copies: Bound | None = None
    """How many of it are alive at once."""

    parent: Value | None = None
    """The collection or record that it was read from, by `step`: a field's name, or the index."""
    step: str | Value | None = None
    is_taken = False
    """Whether reading it removed it, so that no other pass sees it."""
    origins: frozenset[Value] = frozenset()
    """The local collections and recursion parameters that it was computed from."""
    is_piece = False
    """An element, or text made from one: it counts as O(1) until the code iterates inside it."""
    is_digits = False
    """It is a number written out as text."""
    is_sized = False
    """The code goes through it or takes its length, so it is a collection of some kind."""
    is_endless = False
    is_read = False
    """It comes from the program's input."""
    is_stream = False
    """It is the lines of the standard input, not yet stored."""

    target: ir.Definition | None = None
    """The function, class, module or outside name that it refers to."""
    closure: Frame | None = None
    receiver: Value | None = None
    is_memoised = False

    def __init__(self, role: str, born: int, kind: str | None = None) -> None:
        self.role = role
        self.born = born
        self.kind = kind

    def take_type_of(self, other: Value) -> None:
        if self.kind is None:
            self.kind, self.kind_is_guess = other.kind, other.kind_is_guess
        if self.type is None and other.type is not None:
            self.type, self.type_home = other.type, other.type_home
        if other.over is not None and self.over is None:
            self.over = other.over
        if self.cls is None and other.cls is not None:
            self.cls = other.cls
        if self.target is None and other.target is not None:
            self.target, self.closure, self.receiver = other.target, other.closure, other.receiver

    @property
    def is_being_read(self) -> bool:
        """Whether it is input that is still being taken apart, rather than a collection that was kept."""
        is_words = self.element is not None and self.element.kind == "string" and self.role == "new"
        return self.is_read and (not self.name or self.kind == "string" or self.role == "input" or is_words)

    @property
    def is_blank(self) -> bool:
        """Whether it is a constant or an empty collection, as stands in for what is missing."""
        return self.literal is not None or (
            self.role == "new" and self.size is not None and not self.size.terms and not self.sizes_seen
        )

    @property
    def pointee(self) -> Value:
        """The collection that a cursor runs over; one that was handed in stands for its own."""
        return self.over or self

    @property
    def walked(self) -> Value:
        """The sequence that a plain iterator goes through, or else the value itself."""
        source = self.sources[0] if len(self.sources) == 1 else None
        return source if source is not None and source.kind in ("list", "array", None) else self

    @property
    def base(self) -> Value:
        """The outermost collection that this is a row of, or the one that it stands for in a loop."""
        value = self
        while True:
            if value.parent is not None and not isinstance(value.step, str):
                value = value.parent
            elif value.role in ("head", "alias"):
                value = value.members[0]
            elif value.role == "join" and value.members[0].born != value.members[1].born:
                # A collection that is made only if none was given.
                value = min(value.members, key=lambda member: member.born)
            else:
                return value

    def steps_from(self, ancestor: Value, known: dict[Value, Steps | None] | None = None) -> Steps | None:
        """The fields and elements that lead here from `ancestor`, if any do."""
        known = {ancestor: ()} if known is None else known
        if self not in known:
            known[self] = self._steps_from(ancestor, known)
        return known[self]

    def _steps_from(self, ancestor: Value, known: dict[Value, Steps | None]) -> Steps | None:
        if self.role == "join":
            ways = [member.steps_from(ancestor, known) for member in self.members if not member.is_blank]
            return min((way for way in ways if way is not None), key=len) if ways and None not in ways else None
        if self.role == "alias":
            return self.members[0].steps_from(ancestor, known)
        if self.role == "head" and self.scope is not None and not self.scope.is_recursion:
            above = self.members[0].steps_from(ancestor, known)
            return above and (*above, self)
        above = self.parent.steps_from(ancestor, known) if self.parent is not None else None
        return None if above is None else (*above, self.step or self)


class Cell:
    """A variable or field. What it holds now is in the state."""

    __slots__ = ("born", "initial", "is_field", "make", "name")

    def __init__(self, name: str, born: int, make: Callable[[], Value] | None = None, is_field: bool = False) -> None:
        self.name = name
        self.born = born
        self.initial: Value | None = None
        self.make = make
        self.is_field = is_field


class Shape(NamedTuple):
    """What is left of a value outside the run that made it."""

    kind: str | None = None
    cls: ir.Class | None = None
    type: ir.Type | None = None
    type_home: ir.Module | None = None
    target: ir.Definition | None = None
    number: float | Bound | None = None
    size: float | Bound | None = None
    element: Shape | None = None
    is_memoised: bool = False
    is_piece: bool = False
    is_constant: bool = False
    """Whether its number or size stays as it starts."""
