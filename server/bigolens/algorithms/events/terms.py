"""Expressions as immutable records in one normal form, so that equal values compare equal however they were written.

`a.get(i + 1)`, `a[1 + i]` and `a.at(j)` after `j = i + 1` are all `Item(a, Sum(1, (i,)))`. Sums and comparisons are
made by `arithmetic`, and never directly.
"""

from __future__ import annotations

from msgspec import Struct

from bigolens import ir


class Term(Struct, frozen=True, cache_hash=True, gc=False):
    @property
    def operands(self) -> tuple[Term, ...]:
        """The terms directly inside this one."""
        return ()


class Var(Term, frozen=True):
    """A variable. The position of an iterator has no name, and the iterator as its operand."""

    name: str
    operands: tuple[Term, ...] = ()


class Const(Term, frozen=True):
    value: int | float | str | bool | None


class Marker(Term, frozen=True):
    """Something with no spelling in the source, such as a way out of a loop."""

    name: str


class Built(Term, frozen=True):
    """The collection that a comprehension fills."""

    site: int


class Member(Term, frozen=True):
    """A value that is read from a collection or a node."""

    owner: Term

    @property
    def operands(self) -> tuple[Term, ...]:
        return (self.owner,)


class Field(Member, frozen=True):
    """`owner.name`, or `owner.name()` for a getter that is out of sight, whose name keeps its brackets."""

    name: str


class Top(Member, frozen=True):
    """What a stack, queue or heap gives next."""


class Item(Member, frozen=True):
    """`owner[index]`. What a pointer points at is an item of `NULL`."""

    index: Term

    @property
    def operands(self) -> tuple[Term, ...]:
        return self.owner, self.index


class Slice(Term, frozen=True):
    """A bound that is left out is `NULL`."""

    owner: Term
    lower: Term
    upper: Term

    @property
    def operands(self) -> tuple[Term, ...]:
        return self.owner, self.lower, self.upper


class Sum(Term, frozen=True):
    """`constant + operands[0] + operands[1] + ...`; also joined lists and text."""

    constant: int
    operands: tuple[Term, ...]


class Scaled(Term, frozen=True):
    """An operand of a `Sum` whose coefficient is not 1."""

    coefficient: int
    value: Term

    @property
    def operands(self) -> tuple[Term, ...]:
        return (self.value,)


class Call(Term, frozen=True):
    """A call to a function in sight, or to a name. A receiver is the first operand.

    `site` tells two calls with the same operands apart, and is 0 for a pure function.
    """

    callee: ir.Function | str
    site: int
    operands: tuple[Term, ...]

    def __repr__(self) -> str:
        """Without a function's address, since a sum's operands are sorted by this."""
        return f"{self.callee if isinstance(self.callee, str) else self.callee.name}#{self.site}{self.operands}"


class New(Term, frozen=True):
    """A new object. A comprehension has its kind as the type, and its `Built` and its item as operands."""

    type: str
    operands: tuple[Term, ...] = ()


class Variadic(Term, frozen=True):
    operands: tuple[Term, ...]


class ListOf(Variadic, frozen=True): ...  # any collection or tuple that is written out


class Either(Variadic, frozen=True): ...  # one of the operands, by a condition


class And(Variadic, frozen=True): ...


class Format(Variadic, frozen=True): ...  # interpolated text


class OtherOperator(Term, frozen=True):
    operator: str
    operands: tuple[Term, ...]


class Unary(Term, frozen=True):
    value: Term

    @property
    def operands(self) -> tuple[Term, ...]:
        return (self.value,)


class Length(Unary, frozen=True): ...


class Not(Unary, frozen=True): ...


class Binary(Term, frozen=True):
    left: Term
    right: Term

    @property
    def operands(self) -> tuple[Term, ...]:
        return self.left, self.right


class Product(Binary, frozen=True): ...


class Quotient(Binary, frozen=True): ...


class Remainder(Binary, frozen=True): ...


class Power(Binary, frozen=True): ...


class MatrixProduct(Binary, frozen=True): ...


class ShiftLeft(Binary, frozen=True): ...


class BitAnd(Binary, frozen=True): ...


class BitOr(Binary, frozen=True): ...


class Xor(Binary, frozen=True): ...


class Or(Binary, frozen=True): ...


class Compare(Binary, frozen=True): ...  # three-way, as by `compareTo`


# A condition is a run of atoms, each a `Relation` or a `Truth`.
class Relation(Binary, frozen=True): ...


class Less(Relation, frozen=True): ...  # any ordering: `a <= b` and `b > a` too


class Equal(Relation, frozen=True): ...


class Unequal(Relation, frozen=True): ...


class In(Relation, frozen=True): ...


class NotIn(Relation, frozen=True): ...


class Truth(Unary, frozen=True): ...


class Truthy(Truth, frozen=True): ...


class Falsy(Truth, frozen=True): ...  # also `== null`


class FrontRead(Truth, frozen=True): ...  # no test, but the sign that a container is a queue


THIS = Var(ir.THIS)
NULL, ZERO, ONE, TWO, MINUS_ONE = Const(None), Const(0), Const(1), Const(2), Const(-1)
EMPTY = ListOf(())
UNKNOWN = Marker("unknown")
YIELDED = Marker("yielded")
"""The sequence that a generator gives."""
BREAK, CONTINUE, RAISE, RETURN = Marker("break"), Marker("continue"), Marker("raise"), Marker("return")
