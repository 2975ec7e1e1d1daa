"""Makes one input from a recipe and its sizes. The same recipe and sizes always give the same input.

An input is JSON. A set is a list, a map a list of pairs, and a record an object. Linked nodes are a list of records
whose links are positions in that list, or -1; the first is the root.
"""

import math
import string
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple

from bigolens.bounds.notation import ELEMENT
from bigolens.measure.inputs import structures
from bigolens.measure.inputs.kinds import BIT, NUMBERS, SIZED, Form, Kind, Signature
from bigolens.measure.inputs.shapes import Numbers, Order, Recipe, Values

_SHORT_TEXT = 6
_SHORT_LIST = 3


class Slot(NamedTuple):
    """A length or a number of the input that grows."""

    root: str
    path: tuple[str, ...] = ()
    is_number: bool = False

    def inside(self, step: str) -> "Slot":
        return Slot(self.root, (*self.path, step))


def slots_of(signature: Signature, named: set[Slot]) -> list[Slot]:
    """An item of a collection stays short, unless it is the row of a grid or the bound has `named` its length."""

    def within(kind: Kind, slot: Slot, is_row: bool) -> Iterator[Slot]:
        is_outermost = ELEMENT not in slot.path
        if kind.form in NUMBERS and is_outermost:
            yield slot._replace(is_number=True)
        if kind.form in SIZED and not kind.width and (is_outermost or is_row or slot in named):
            yield slot
        if kind.form is Form.RECORD:
            for name, part in zip(kind.fields, kind.parts, strict=True):
                yield from within(part, slot.inside(name), False)
        elif kind.form in (Form.LIST, Form.MAP, Form.SET):
            item = kind.parts[-1]
            yield from within(item, slot.inside(ELEMENT), kind.form is Form.LIST and item.form is Form.LIST)

    return [slot for parameter in signature for slot in within(parameter.kind, Slot(parameter.name), False)]


def cells(sizes: Mapping[Slot, int]) -> int:
    """About how many items the largest argument has."""
    lengths = {slot: size for slot, size in sizes.items() if not slot.is_number}
    return max((math.prod(lengths[each] for each in lengths if _holds(each, slot)) for slot in lengths), default=0)


def _holds(outer: Slot, inner: Slot) -> bool:
    return outer.root == inner.root and inner.path[: len(outer.path)] == outer.path


def make(recipe: Recipe, sizes: Mapping[Slot, int]) -> list[Any]:
    numbers = [slot for slot in sizes if slot.is_number]
    collections = [each.name for each in recipe.signature if each.kind.form in SIZED]
    made = []
    for parameter in recipe.signature:
        position = collections.index(parameter.name) if parameter.name in collections else 0
        maker = _Maker(recipe, sizes, numbers, position, Random(f"{parameter.name} {max(sizes.values())}"))
        made.append(maker.one(parameter.kind, Slot(parameter.name)))
    return made


class _Maker:
    def __init__(
        self, recipe: Recipe, sizes: Mapping[Slot, int], numbers: list[Slot], position: int, random: Random
    ) -> None:
        """`position` is the argument's among the collections."""
        self._recipe, self._sizes, self._numbers, self._position, self._random = (
            recipe,
            sizes,
            numbers,
            position,
            random,
        )
        self._order = recipe.shape.order
        self._is_apart = recipe.shape.is_disjoint and position > 0

    def one(self, kind: Kind, slot: Slot) -> Any:
        match kind.form:
            case Form.INTEGER | Form.REAL:
                return self._number(slot._replace(is_number=True))
            case Form.TEXT:
                return "".join(self._letters(self._length(slot, _SHORT_TEXT)))
            case Form.LIST:
                return self.many(kind.parts[0], slot.inside(ELEMENT), kind.width or self._length(slot))
            case Form.SET:
                return self._distinct(kind.parts[0], slot.inside(ELEMENT), self._length(slot))
            case Form.MAP:
                keys = self._distinct(kind.parts[0], slot.inside("keys"), self._length(slot))
                return list(zip(keys, self.many(kind.parts[1], slot.inside(ELEMENT), len(keys)), strict=True))
            case Form.ADJACENCY:
                return self._adjacency(kind, slot)
            case Form.NODES:
                return self._nodes(kind, slot)
            case Form.RECORD:
                return {
                    name: self.one(part, slot.inside(name)) for name, part in zip(kind.fields, kind.parts, strict=True)
                }
        return self.many(kind, slot, 1)[0]

    def many(self, kind: Kind, slot: Slot, length: int) -> list[Any]:
        """The items of a collection, in the shape's order."""
        match kind.form:
            case Form.INTEGER | Form.REAL:
                return self._values(length, wants_zero=kind == BIT or slot.path[-2:] == (ELEMENT, ELEMENT))
            case Form.TRUTH:
                return [bool(rank) for rank in self._ranks(length, 2)]
            case Form.CHARACTER:
                return self._letters(length)
            case Form.TEXT:
                return self._words(length, self._length(slot, _SHORT_TEXT))
            case Form.FUNCTION:
                return [None] * length
            case Form.LIST if kind.width > 1 and kind.parts[0].form in NUMBERS:
                return self._rows(length, kind.width)
            case Form.TUPLE if all(part.form in NUMBERS for part in kind.parts):
                return self._rows(length, len(kind.parts))
            case Form.TUPLE:
                return list(zip(*(self.many(part, slot.inside(ELEMENT), length) for part in kind.parts), strict=True))
            case Form.RECORD:
                return self._records(dict(zip(kind.fields, kind.parts, strict=True)), slot, length)
            case Form.LIST:
                width = kind.width or self._length(slot)
                flat = self.many(kind.parts[0], slot.inside(ELEMENT), length * width)
                return [flat[start : start + width] for start in range(0, len(flat), width)]
        return [self.one(kind, slot) for _ in range(length)]

    def _length(self, slot: Slot, short: int = _SHORT_LIST) -> int:
        is_halved = self._order is Order.NEAR_MATCH and self._position > 0 and not slot.path
        return max(1, self._sizes[slot] // (1 + is_halved)) if slot in self._sizes else short

    def _ranks(self, length: int, span: int) -> list[int]:
        """Numbers below `span`. They are all different where the order and the span allow it."""
        random, second = self._random, min(1, span - 1)
        match self._order:
            case Order.RANDOM if span >= length:
                return random.sample(range(span), length)
            case Order.RANDOM:
                return random.choices(range(span), k=length)
            case Order.RISING | Order.FALLING:
                rising = list(range(length)) if span == length else [at * span // length for at in range(length)]
                return rising if self._order is Order.RISING else rising[::-1]
            case Order.TWO_VALUES:
                return random.choices((0, second), k=length)
            case Order.ALTERNATING:
                return ([0, second] * (length // 2 + 1))[:length]
            case Order.NEAR_MATCH:
                return [0] * (length - 1) + [second if self._position or len(self._recipe.signature) == 1 else 0]
        return [second if self._order is Order.EQUAL else 0] * length

    def _values(self, length: int, wants_zero: bool) -> list[int]:
        values = self._recipe.values
        span = 2 if values is Values.BINARY else 3 if values is Values.SMALL else max(length, 2)
        if values is Values.PARENTS:
            return [-1, *structures.parents(self._order, length, self._random)]
        has_few = self._order not in (Order.RANDOM, Order.RISING, Order.FALLING, Order.NEAR_MATCH)
        lowest = int(values is Values.SMALL or (values is Values.FROM_ONE and not (has_few and wants_zero)))
        if self._is_apart and values is Values.FROM_ONE:
            lowest += self._position * max(self._sizes.values())
        ranks = self._ranks(length, span)
        return [rank + lowest for rank in ranks] if lowest else ranks

    def _alphabet(self) -> str:
        alphabet = self._recipe.alphabet
        if not self._recipe.shape.is_disjoint or len(alphabet) < 2:
            return alphabet
        half = len(alphabet) // 2
        return alphabet[half:] if self._is_apart else alphabet[:half]

    def _letters(self, length: int) -> list[str]:
        alphabet = self._alphabet()
        return [alphabet[rank] for rank in self._ranks(length, len(alphabet))]

    def _words(self, length: int, letters: int) -> list[str]:
        alphabet = self._alphabet()
        if self._order not in (Order.RANDOM, Order.RISING, Order.FALLING):
            return [alphabet[rank] * letters for rank in self._ranks(length, len(alphabet))]
        flat = "".join(self._random.choices(alphabet, k=length * letters))
        words = [flat[start : start + letters] for start in range(0, len(flat), letters)]
        return words if self._order is Order.RANDOM else sorted(words, reverse=self._order is Order.FALLING)

    def _distinct(self, kind: Kind, slot: Slot, length: int) -> list[Any]:
        if kind.form is Form.TEXT and slot not in self._sizes:
            return [_word(number + length * self._is_apart) for number in range(length)]
        if kind.form in NUMBERS:
            return list(range(length * self._is_apart, length * (1 + self._is_apart)))
        return list({repr(each): each for each in self.many(kind, slot, length)}.values())

    def _number(self, slot: Slot) -> int:
        if slot not in self._sizes:
            return 1
        size, position, among = self._sizes[slot], self._numbers.index(slot), len(self._numbers)
        match self._recipe.numbers:
            case Numbers.COUNT if position == 0:
                return size
            case Numbers.EQUAL:
                return size
            case Numbers.ENDS:
                first = 0 if cells(self._sizes) else 1
                return size - 1 if among == 1 else first + (size - 1 - first) * position // (among - 1)
            case Numbers.BEYOND:
                return 3 * size + 1 + position * size
            case Numbers.SMALL:
                return 2 + position
            case Numbers.PRIME:
                return next(each for each in range(size - position * size // (2 * among), 1, -1) if _is_prime(each))
        return max(1, size * (position + 1) // (among + 1))

    def _records(self, fields: dict[str, Kind], slot: Slot, length: int) -> list[dict[str, Any]]:
        columns = [self.many(kind, slot.inside(name), length) for name, kind in fields.items()]
        return [{name: column[at] for name, column in zip(fields, columns, strict=True)} for at in range(length)]

    def _rows(self, length: int, width: int) -> list[list[int]]:
        """Edges, intervals or points, each with any further numbers after it."""
        values = self._recipe.values
        span = 2 if values is Values.BINARY else 3 if values is Values.SMALL else max(length, 2)
        lowest = int(values in (Values.FROM_ONE, Values.SMALL))
        pairs = structures.pairs(self._order, length, span, self._recipe.shape.is_disjoint, self._random)
        extras = [self._random.choices(range(lowest, span), k=len(pairs)) for _ in range(width - 2)]
        return [[a + lowest, b + lowest, *rest] for (a, b), *rest in zip(pairs, *extras, strict=True)]

    def _adjacency(self, kind: Kind, slot: Slot) -> list[Any]:
        length, item = self._length(slot), kind.parts[-1].parts[0]
        is_named = kind.parts[0].form is Form.TEXT
        names: list[Any] = [_word(number) if is_named else number for number in range(length)]
        extras = max(item.width, len(item.parts) if item.form is Form.TUPLE else 0) - 1

        def entry(vertex: int) -> Any:
            return (
                [names[vertex], *self._random.choices(range(1, length + 1), k=extras)] if extras > 0 else names[vertex]
            )

        rows = [list(map(entry, row)) for row in structures.adjacency(self._order, length, self._random)]
        return list(zip(names, rows, strict=True)) if len(kind.parts) == 2 else rows

    def _nodes(self, kind: Kind, slot: Slot) -> list[dict[str, Any]]:
        fields = dict(zip(kind.fields, kind.parts, strict=True))
        data = {name: part for name, part in fields.items() if part.form not in (Form.LINK, Form.LINKS)}
        nodes = self._records(data, slot.inside(ELEMENT), self._length(slot))
        return structures.linked(nodes, fields, self._order, self._recipe.shape.is_disjoint, self._random)


def _word(number: int) -> str:
    letters = string.ascii_lowercase
    return "".join(letters[number // len(letters) ** place % len(letters)] for place in range(_SHORT_TEXT))


def _is_prime(number: int) -> bool:
    return number > 1 and all(number % divisor for divisor in range(2, math.isqrt(number) + 1))
