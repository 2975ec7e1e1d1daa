"""How results are put into words, the same in the editor and the terminal. All of it is plain text."""

import re
from collections.abc import Iterable

from bigolens.report import Algorithm, Complexity, FunctionReport

CLASS_BOUNDS = {
    "constant": "O(1)",
    "logn": "O(log n)",
    "linear": "O(n)",
    "nlogn": "O(n log n)",
    "quadratic": "O(n²)",
    "cubic": "O(n³)",
    "exponential": "O(2ⁿ)",
}
CODE = re.compile(r"`([^`]+)`(?!`)")
"""How a message quotes code."""
_MEANING = re.compile(rf"(?<=\w = ){CODE.pattern}")
_EVERYDAY_ALGORITHMS = frozenset({"hash_lookup", "dfs", "linear_search"})
"""Ordinary code does these in passing."""


def plain(message: str) -> str:
    """For a place that would show the backticks: ‘x in b’ scans ‘b’ (n = len(b))."""
    return CODE.sub(r"‘\1’", _MEANING.sub(r"\1", message))


def notification(message: str) -> str:
    """Editors make a link of `[a](b)` in one, and messages quote users' names."""
    return plain(message).replace("](", "] (")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def bound(complexity: Complexity) -> str:
    """`O(n log n)`, `~O(n²)` for an estimate, or `O(?)`."""
    return ("~" if complexity.basis == "estimated" else "") + complexity.expression


def time_bound(function: FunctionReport) -> str:
    """`O(n) + 2 unknown calls`."""
    return bound(function.time) + _unknown_calls(function)


def marked_time(function: FunctionReport) -> str:
    """`O(n) + ?` where there are unknown calls."""
    has_mark = function.unknown_calls and function.time.basis != "unknown"
    return bound(function.time) + (" + ?" if has_mark else "")


def bounds(function: FunctionReport) -> str:
    """`O(n·m) time · O(n) space`, or `O(n) time + 2 unknown calls · O(1) space`."""
    return f"{bound(function.time)} time{_unknown_calls(function)} · {bound(function.space)} space"


def headline(function: FunctionReport) -> str:
    """`O(log n) time · O(1) space · binary search`."""
    return " · ".join(filter(None, (bounds(function), algorithms(function.algorithms))))


def algorithm(name: str) -> str:
    return name.replace("_", " ")


def algorithms(found: Iterable[Algorithm]) -> str:
    return ", ".join(algorithm(each.name) for each in found)


def telling(found: Iterable[Algorithm]) -> list[Algorithm]:
    """Those that say what a function is for."""
    return [each for each in found if each.is_purpose or each.name not in _EVERYDAY_ALGORITHMS]


def variables(function: FunctionReport) -> list[str]:
    """`n = len(orders)` for each letter of either bound."""
    return [f"{letter} = {size}" for letter, size in (function.space.variables | function.time.variables).items()]


def doubt(complexity: Complexity) -> str | None:
    """`estimated, 82% confidence: <reason>`, or None for a derived bound."""
    if complexity.basis == "derived":
        return None
    confidence = "" if complexity.confidence is None else f", {complexity.confidence:.0%} confidence"
    return complexity.basis + confidence + (f": {complexity.reason}" if complexity.reason else "")


def doubts(function: FunctionReport) -> str:
    """`Time (82% confidence) and space are estimated: <reason>`, or nothing where both are derived."""
    by_cause: dict[str, list[str]] = {}
    for measure, complexity in (("time", function.time), ("space", function.space)):
        if complexity.basis != "derived":
            cause = complexity.basis + (f": {complexity.reason}" if complexity.reason else "")
            confidence = "" if complexity.confidence is None else f" ({complexity.confidence:.0%} confidence)"
            by_cause.setdefault(cause, []).append(measure + confidence)
    return " ".join(
        f"{' and '.join(measures).capitalize()} {'are' if len(measures) > 1 else 'is'} {cause}."
        for cause, measures in by_cause.items()
    )


def _unknown_calls(function: FunctionReport) -> str:
    return f" + {counted(function.unknown_calls, 'unknown call')}" if function.unknown_calls else ""
