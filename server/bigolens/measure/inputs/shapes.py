"""The shapes of input that are tried, and the variations on each for code that rejects it."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from bigolens.measure.inputs.kinds import NUMBERS, SIZED, Form, Signature


class Order(Enum):
    RANDOM = auto()
    RISING = auto()
    FALLING = auto()
    LOWEST = auto()
    """Every item is the lowest value."""
    EQUAL = auto()
    TWO_VALUES = auto()
    ALTERNATING = auto()
    NEAR_MATCH = auto()
    """All equal. Later collections are half as long, and differ in their last item."""


class Values(Enum):
    """The range of the numbers inside collections."""

    FROM_ONE = auto()
    FROM_ZERO = auto()
    SMALL = auto()
    """From 1 to 3."""
    BINARY = auto()
    PARENTS = auto()
    """Each is an earlier position, and the first is -1."""


class Numbers(Enum):
    """The parameters that are numbers."""

    MIDDLE = auto()
    COUNT = auto()
    """The first is n, as a count of vertices or items is."""
    ENDS = auto()
    """From 0 up to n - 1, as the bounds of a range are."""
    BEYOND = auto()
    """Above every item, and above the sum of any two."""
    SMALL = auto()
    PRIME = auto()
    EQUAL = auto()


class Shape(NamedTuple):
    name: str
    order: Order
    numbers: Numbers = Numbers.MIDDLE
    is_disjoint: bool = False
    """No two collections have an item in common."""


class Recipe(NamedTuple):
    """With the sizes, all that makes one input."""

    shape: Shape
    signature: Signature
    values: Values
    numbers: Numbers
    alphabet: str


_OF_COLLECTIONS = (
    Shape("random", Order.RANDOM),
    Shape("sorted", Order.RISING, Numbers.COUNT),
    Shape("reversed", Order.FALLING, Numbers.ENDS),
    Shape("all equal", Order.EQUAL),
    Shape("no match", Order.RANDOM, Numbers.BEYOND, is_disjoint=True),
    Shape("all lowest", Order.LOWEST, Numbers.COUNT),
    Shape("two values", Order.TWO_VALUES, Numbers.SMALL),
    Shape("alternating", Order.ALTERNATING, Numbers.COUNT),
    Shape("near match", Order.NEAR_MATCH, Numbers.BEYOND),
)
_OF_NUMBERS = (
    Shape("round numbers", Order.RANDOM, Numbers.COUNT),
    Shape("primes", Order.RANDOM, Numbers.PRIME),
    Shape("rising numbers", Order.RANDOM, Numbers.ENDS),
    Shape("equal numbers", Order.RANDOM, Numbers.EQUAL),
)


def has_collections(signature: Signature) -> bool:
    return any(kind.form in SIZED for parameter in signature for kind in parameter.kind.within())


def shapes_for(signatures: list[Signature]) -> tuple[Shape, ...]:
    return _OF_COLLECTIONS if has_collections(signatures[0]) else _OF_NUMBERS


def recipes(shape: Shape, signatures: list[Signature], alphabets: list[str]) -> Iterator[Recipe]:
    """Those that stray least from the shape come first."""
    ranked = []
    for rank, signature in enumerate(signatures):
        inner = {kind.form for parameter in signature for part in parameter.kind.parts for kind in part.within()}
        outer = {parameter.kind.form for parameter in signature}
        is_text = not {Form.TEXT, Form.CHARACTER}.isdisjoint(inner | outer)
        options = (
            list(Values) if not inner.isdisjoint(NUMBERS) else [Values.FROM_ONE],
            _numbers(shape, signature) if not outer.isdisjoint(NUMBERS) else [shape.numbers],
            alphabets if is_text else alphabets[:1],
        )
        for values, numbers, alphabet in product(*map(enumerate, options)):
            recipe = Recipe(shape, signature, values[1], numbers[1], alphabet[1])  # type: ignore[arg-type]
            ranked.append((1.5 * rank + values[0] + numbers[0] + alphabet[0], recipe))
    return (recipe for _, recipe in sorted(ranked, key=lambda pair: pair[0]))


def _numbers(shape: Shape, signature: Signature) -> list[Numbers]:
    if any(parameter.kind.name == "*" for parameter in signature):
        # A number beside a pointer is its length, and nothing would stop a read past the end.
        several = sum(parameter.kind.form in NUMBERS for parameter in signature) > 1
        return [Numbers.ENDS if several and shape.numbers is Numbers.ENDS else Numbers.COUNT]
    others = (Numbers.COUNT, Numbers.MIDDLE, Numbers.SMALL) if has_collections(signature) else (Numbers.MIDDLE,)
    return list(dict.fromkeys((shape.numbers, *others)))
