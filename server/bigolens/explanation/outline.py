"""A breakdown as a tree of plain text, for the terminal and for editors without a panel."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace

from bigolens.report import Account, Breakdown, Level, Note, Part

DOMINANT = "★"
_WIDTH = 100
_NARROWEST = 50
PlaceName = Callable[[Note], str]


def lines(breakdown: Breakdown, place_name: PlaceName, defined: dict[str, str]) -> Iterator[str]:
    """`defined` has the letters that the reader has been given already."""
    for name, account in (("Time", breakdown.time), ("Space", breakdown.space)):
        yield from _account(name, account, place_name, defined)
    if breakdown.grounds:
        yield "The estimate rests on"
        yield from _parts(breakdown.grounds, "", place_name)
    yield from (f"assumes: {assumption}" for assumption in breakdown.assumptions)


def headline(part: Part) -> str:
    """Its cost, what it is, and how the cost comes about."""
    cost = f"{DOMINANT} " * part.is_dominant + f"{part.cost}  " * bool(part.cost)
    return cost + part.text + f": {part.count}" * bool(part.count) + " (a guess)" * part.is_guess


def _account(name: str, account: Account, place_name: PlaceName, defined: dict[str, str]) -> Iterator[str]:
    letters = ", ".join(f"{one} = {meaning}" for one, meaning in account.letters.items() if defined.get(one) != meaning)
    yield f"{name} {account.bound}" + f"  ({letters})" * bool(letters)
    yield from _wrapped(account.conclusion, "│  " if account.parts else "   ")
    yield from _parts(_with_callees_once(account.parts, []), "", place_name)


def _with_callees_once(parts: list[Part], shown: list[object]) -> list[Part]:
    """A panel keeps a callee closed. In text, one that comes again with the same figures is not spelled out again."""
    kept = []
    for part in parts:
        figures = part.callee and part.parts and _figures(part)
        if figures and figures in shown:
            kept.append(replace(part, parts=[], reasons=[*part.reasons, "Inside, it is as above."]))
        else:
            shown.append(figures)
            kept.append(replace(part, parts=_with_callees_once(part.parts, shown)))
    return kept


def _figures(part: Part) -> object:
    return part.text, part.count, part.cost, [_figures(inner) for inner in part.parts if inner.cost]


def _parts(parts: list[Part], indent: str, place_name: PlaceName, last_place: str = "") -> Iterator[str]:
    for part in parts:
        is_last = part is parts[-1]
        yield f"{indent}{'└─' if is_last else '├─'} {headline(part)}"
        inner = indent + ("   " if is_last else "│  ")
        beside = inner + ("│  " if part.parts else "   ")
        place = place_name(part.place) if part.place else ""
        if part.place and place != last_place:
            yield f"{beside}{place}: {part.place.text}"
        last_place = place
        if part.equation:
            yield beside + part.equation
        for reason in part.reasons:
            yield from _wrapped(reason, beside)
        yield from (beside + row for row in _table(part.levels))
        yield from _parts(part.parts, inner, place_name, place)


def _wrapped(text: str, indent: str) -> list[str]:
    width = max(_WIDTH - len(indent), _NARROWEST)
    return [indent + line for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)]


def _table(levels: list[Level]) -> list[str]:
    if not levels:
        return []
    rows = [("level", "calls", "size", "work"), *((one.level, one.calls, one.size, one.work) for one in levels)]
    rows.insert(-1, ("…", "", "", ""))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
