"""What the calls of the standard library cost, from their receiver, arguments and result."""

from __future__ import annotations

import collections
import itertools
import math
import sys
from collections.abc import Callable, Container, Sequence
from types import ModuleType
from typing import Any, NamedTuple

VALUES: Any = type({}.values())
COLLECTIONS = (list, tuple, str, bytes, bytearray, dict, set, frozenset, collections.deque)
SIZED: Any = (*COLLECTIONS, range, VALUES, type({}.keys()), type({}.items()))
RECEIVERS = (*COLLECTIONS, int, float)
_TUPLE_MAKERS = (zip, itertools.product, itertools.permutations, itertools.combinations)
_SHORT_TEXT = 16
"""A word, or the digits of a number, cost the same whatever their length."""


class Price(NamedTuple):
    cost: Callable[[Any, Sequence[Any], Any], float]
    consumes: bool = False
    """It goes through the iterators that it is given."""
    may_stop_early: bool = False
    calls_first: bool = False
    """Its first argument is a function."""
    writes_digits: bool = False
    """Those of a number count once, and not in each pass of a loop."""


def length(value: Any) -> int:
    if isinstance(value, (str, bytes)):
        return max(len(value), _SHORT_TEXT)
    return len(value) if isinstance(value, SIZED) else 0


def size_of_unknown(value: Any) -> int:
    if hasattr(type(value), "__array__"):
        return int(getattr(value, "size", 0))
    return length(value)


def makes_tuples(items: Any) -> bool:
    return isinstance(items, _TUPLE_MAKERS)


def position(container: Any, item: Any) -> int:
    if isinstance(container, (str, bytes)):
        return container.find(item)
    try:
        return int(container.index(item))
    except ValueError:
        return -1


def compared(left: Any, right: Any, is_equality: bool) -> int:
    """Up to the first difference."""
    if isinstance(left, str) and len(left) <= _SHORT_TEXT:
        return _SHORT_TEXT
    if is_equality and len(left) != len(right):
        return 0
    if left == right or isinstance(left, (dict, set, frozenset)):
        return len(left)
    return 1 + next((at for at, pair in enumerate(zip(left, right)) if pair[0] != pair[1]), len(left))  # noqa: B905


def _log(size: float) -> float:
    return math.log2(size + 2)


def _given(receiver: Any, arguments: Sequence[Any], result: Any) -> float:
    return sum(map(length, arguments))


def _extreme(receiver: Any, arguments: Sequence[Any], result: Any) -> float:
    return length(arguments[0]) if len(arguments) == 1 else 0


def _found(receiver: Any, arguments: Sequence[Any], result: Any) -> float:
    start = arguments[1] if len(arguments) > 1 and isinstance(arguments[1], int) else 0
    return float(max(1, (len(receiver) if result < 0 else result + 1) - start))


def _found_from_end(receiver: Any, arguments: Sequence[Any], result: Any) -> float:
    return float((arguments[2] if len(arguments) > 2 else len(receiver)) - result)


def _shifted(receiver: Any, arguments: Sequence[Any], result: Any) -> float:
    return float((len(receiver) - arguments[0] if arguments[0] >= 0 else -arguments[0]) if arguments else 0)


def _sorted(items: Any) -> float:
    return len(items) * _log(len(items))


def _text_made(receiver: Any, arguments: Sequence[Any], result: Any) -> float:
    return length(result) if arguments and isinstance(arguments[0], COLLECTIONS) and result is not arguments[0] else 0


def _log_of_number(position: int, least_arguments: int = 2) -> Price:
    def cost(receiver: Any, arguments: Sequence[Any], result: Any) -> float:
        is_whole = len(arguments) >= least_arguments and isinstance(arguments[position], int)
        return abs(arguments[position]).bit_length() if is_whole else 0

    return Price(cost)


FREE = Price(lambda receiver, arguments, result: 0)
_GIVEN = Price(_given, consumes=True)
_WHOLE = Price(lambda receiver, arguments, result: length(receiver))
_BOTH = Price(lambda receiver, arguments, result: length(receiver) + _given(receiver, arguments, result), True)
_RESULT = Price(lambda receiver, arguments, result: length(result), consumes=True)
_HALVING = Price(lambda receiver, arguments, result: _log(len(arguments[0]) if hasattr(arguments[0], "__len__") else 0))
_LAZY = Price(FREE.cost, calls_first=True)


def _table(entries: dict[str, Price]) -> dict[str, Price]:
    return {name: price for names, price in entries.items() for name in names.split()}


_FUNCTIONS = _table(
    {
        "list tuple set frozenset dict sum deque Counter OrderedDict heapify prod fsum copy shuffle": _GIVEN,
        "SortedSet SortedDict SortedList sorted": Price(lambda receiver, arguments, result: _sorted(result), True),
        "bytes bytearray sample choices": _RESULT,
        "min max": Price(_extreme, consumes=True),
        "any all": Price(FREE.cost, may_stop_early=True),
        "str repr format bin hex": Price(_text_made, writes_digits=True),
        "int float hash print": Price(_given),
        "map filter starmap takewhile dropwhile": _LAZY,
        "reduce": Price(_given, consumes=True, calls_first=True),
        "next": Price(FREE.cost),
        "heappush heappop heapreplace heappushpop bisect bisect_left bisect_right": _HALVING,
        "insort insort_left insort_right": Price(_given),
        "nlargest nsmallest": Price(lambda _, arguments, result: length(arguments[1]) * _log(len(result)), True),
        "pow": _log_of_number(1, least_arguments=3),
        "gcd lcm": _log_of_number(-1),
        "factorial": Price(lambda receiver, arguments, result: arguments[0]),
    }
)
_FREE_FUNCTIONS = frozenset(("choice", "randint", "randrange", "partial", "lru_cache", "cache", "wraps", "cmp_to_key"))
_FREE_MODULES = frozenset(("builtins", "itertools", "typing", "collections"))
_PRICED_MODULES = _FREE_MODULES | {"math", "heapq", "bisect", "functools", "copy", "random", "sortedcontainers"}
_METHODS = _table(
    {
        "count copy reverse remove": _WHOLE,
        "index find": Price(_found),
        "rindex rfind": Price(_found_from_end),
        "insert": Price(_shifted),
        "sort": Price(lambda receiver, arguments, result: _sorted(receiver)),
        "most_common": Price(lambda receiver, arguments, result: len(receiver) * _log(len(result))),
        "extend extendleft update subtract difference_update startswith endswith issuperset": _GIVEN,
        "union intersection difference symmetric_difference issubset isdisjoint intersection_update": _BOTH,
        "join format zfill ljust rjust center": _RESULT,
        "rotate": Price(lambda receiver, arguments, result: min(len(receiver), abs(arguments[0])) if arguments else 1),
        "total": _WHOLE,
    }
)
_SORTED_METHOD = Price(lambda receiver, arguments, result: _log(len(receiver)))


def price_of(function: Any, receiver: Any, own_files: Container[str]) -> Price | None:
    """None for a call whose cost is not known."""
    name = getattr(function, "__name__", "")
    if type(receiver).__module__.startswith("sortedcontainers"):
        return _SORTED_METHOD
    if isinstance(receiver, RECEIVERS):
        return _method_price(receiver, name)
    if name == "fromkeys":
        return _GIVEN
    unwrapped = getattr(function, "__wrapped__", None) or getattr(function, "func", function)
    home = getattr(unwrapped, "__module__", None) or getattr(receiver, "__module__", None) or ""
    if getattr(sys.modules.get(home), "__file__", None) in own_files:
        return FREE
    package = home.lstrip("_").partition(".")[0]
    if hasattr(function, "__objclass__"):  # Such as `str.lower`, where the receiver is the first argument.
        return Price(_given)
    if package in _PRICED_MODULES and name in _FUNCTIONS:
        return _FUNCTIONS[name]
    is_function = receiver is None or isinstance(receiver, (ModuleType, type))
    return FREE if name in _FREE_FUNCTIONS or (package in _FREE_MODULES and is_function) else None


def _method_price(receiver: Any, name: str) -> Price:
    if isinstance(receiver, list) and name == "pop":
        return Price(_shifted)
    if isinstance(receiver, (set, frozenset)) and name == "remove":
        return FREE
    return _METHODS.get(name, _WHOLE if isinstance(receiver, (str, bytes)) else FREE)
