"""The meter that instrumented code calls. Built-ins are charged by the operands that they have at run time.

It shares no table with the analysis, so that each can check the other.
"""

from __future__ import annotations

import builtins
import operator
from collections import defaultdict, deque
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, GeneratorType, MethodType
from typing import Any

from . import prices
from .prices import COLLECTIONS, length

PREFIX = "_bigolens_"
_METHODS = "tick enter leave callee contains compare made extended shifting consumed passed_up"
_ITEMS_PER_STEP = 16
"""What runs in C takes that much less of the time allowed."""
_LARGE = 32
_LONG_NUMBER, _BITS_PER_STEP = 1 << 512, 64


class OutOfSteps(BaseException):
    pass


class Meter:
    def __init__(self) -> None:
        self.places: list[tuple[str, int]] = []
        self.own_files: set[str] = set()
        self._prices: dict[Any, prices.Price | None] = {}
        self.reset()
        vars(builtins).update({PREFIX + name: getattr(self, name) for name in _METHODS.split()})

    def reset(self, most_steps: float = float("inf")) -> None:
        self.counts: dict[int, float] = defaultdict(int)
        self.uncounted: set[str] = set()
        self.steps = self.deepest = self._depth = 0
        self._most_steps = most_steps

    def tick(self, place: int) -> bool:
        self.counts[place] += 1
        self.steps += 1
        if self.steps > self._most_steps:
            raise OutOfSteps(self._most_steps)
        return True

    def charge(self, place: int, amount: float) -> None:
        if amount > 0:
            self.counts[place] += amount
            self.steps += 1 + int(amount) // _ITEMS_PER_STEP

    def enter(self, place: int) -> None:
        self.tick(place)
        self._depth += 1
        if self._depth > self.deepest:
            self.deepest = self._depth

    def leave(self, place: int) -> None:
        self._depth -= 1

    def made(self, place: int, value: Any) -> Any:
        if type(value) is not int:
            if isinstance(value, COLLECTIONS):
                self.charge(place, length(value))
            else:
                self._note_foreign(value)
        elif value > _LONG_NUMBER:  # Arithmetic counts as one operation, but this takes real time.
            self.steps += value.bit_length() // _BITS_PER_STEP
        return value

    def _note_foreign(self, value: Any) -> None:
        """An array of another library, whose operators cost what is not known here."""
        if hasattr(type(value), "__array__") and getattr(value, "size", 0) >= _LARGE:
            self.uncounted.add(type(value).__name__)

    def extended(self, place: int, whole: Any, piece: Any) -> Any:
        """`text = text + piece` reuses the text."""
        result = whole + piece
        self.made(place, piece if type(result) is str else result)
        return result

    def contains(self, place: int, item: Any, container: Any, is_negated: bool) -> bool:
        if isinstance(container, (list, tuple, deque, str, bytes)):
            position = prices.position(container, item)
            self.charge(place, length(container) if position < 0 else position + 1)
            return (position < 0) == is_negated
        if isinstance(container, prices.VALUES):
            return self.contains(place, item, list(self.consumed(place, container)), is_negated)
        self._note_foreign(container)
        return (item in self.counted(place, container)) != is_negated

    def compare(self, place: int, left: Any, right: Any, name: str) -> Any:
        if type(left) is not int and isinstance(left, COLLECTIONS) and isinstance(right, COLLECTIONS):
            self.charge(place, prices.compared(left, right, name in ("eq", "ne")))
        return getattr(operator, name)(left, right)

    def shifting(self, place: int, collection: Any) -> Any:
        return _Shifting(self, place, collection) if isinstance(collection, (list, bytearray)) else collection

    def consumed(self, place: int, items: Any) -> Any:
        if isinstance(items, prices.SIZED):
            self.charge(place, length(items))
        return self.counted(place, items)

    def counted(self, place: int, items: Any) -> Any:
        """An iterator of the library's, charged for each item that is taken from it."""
        if not isinstance(items, Iterator) or isinstance(items, GeneratorType):
            return items
        return self._each(place, items, prices.makes_tuples(items))

    def _each(self, place: int, items: Any, makes_tuples: bool = False) -> Iterator[Any]:
        for item in items:
            self.tick(place)
            if makes_tuples:
                self.charge(place, len(item))
            yield item

    def passed_up(self, place: int, items: Any) -> Any:
        """Each item of `yield from` passes through every level."""
        return self._each(place, items) if not isinstance(items, GeneratorType) else self._relayed(place, items)

    def _relayed(self, place: int, items: Any) -> Any:
        sent = None
        while True:
            try:
                item = items.send(sent)
            except StopIteration as end:
                return end.value
            self.tick(place)
            sent = yield item

    def callee(self, place: int, function: Any) -> Any:
        kind = type(function)
        plain = function.__func__ if kind is MethodType else function
        if type(plain) is FunctionType and plain.__code__.co_filename in self.own_files:
            return function
        receiver = getattr(function, "__self__", None) if kind in (BuiltinFunctionType, MethodType) else None
        key = (type(receiver), function.__name__) if isinstance(receiver, prices.RECEIVERS) else function
        if not isinstance(key, (tuple, type, BuiltinFunctionType, FunctionType)):
            price = prices.price_of(function, receiver, self.own_files)
        elif key in self._prices:
            price = self._prices[key]
        else:
            price = self._prices[key] = prices.price_of(function, receiver, self.own_files)
        if price is prices.FREE:
            return function
        return lambda *arguments, **keywords: self._call(place, function, receiver, price, arguments, keywords)

    def _call(
        self, place: int, function: Any, receiver: Any, price: prices.Price | None, arguments: Any, keywords: Any
    ) -> Any:
        if price is None:
            if any(prices.size_of_unknown(each) >= _LARGE for each in (receiver, *arguments)):
                self.uncounted.add(getattr(function, "__qualname__", type(function).__name__))
            return function(*arguments, **keywords)
        if keywords.get("key") is not None:
            keywords["key"] = self.callee(place, keywords["key"])
        if price.calls_first and arguments and arguments[0] is not None:
            arguments = (self.callee(place, arguments[0]), *arguments[1:])
        if price.may_stop_early and arguments:
            arguments = (self._each(place, arguments[0]),)
        elif price.consumes:
            arguments = [self.counted(place, each) for each in arguments]
        result = function(*arguments, **keywords)
        self.charge(place, price.cost(receiver, arguments, result))
        if price.writes_digits and place not in self.counts and arguments and isinstance(arguments[0], int):
            self.charge(place, arguments[0].bit_length())
        return result


class _Shifting:
    """Stands for a list while a slice of it is assigned or an item deleted, which moves all that follows."""

    def __init__(self, meter: Meter, place: int, items: Any) -> None:
        self._meter, self._place, self._items = meter, place, items

    def __getitem__(self, where: Any) -> Any:
        return self._meter.made(self._place, self._items[where])

    def __setitem__(self, where: slice, new: Any) -> None:
        before, covered = len(self._items), range(len(self._items))[where]
        self._items[where] = new
        moved = 0 if len(self._items) == before else len(self._items) - covered.start
        self._meter.charge(self._place, len(covered) + moved)

    def __delitem__(self, where: Any) -> None:
        covered = range(len(self._items))[where]
        self._meter.charge(self._place, len(self._items) - (covered if isinstance(covered, int) else covered.start))
        del self._items[where]
