"""Whether two pieces of IR are the same but for their offsets."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import Any

from bigolens import ir

Pairs = list[tuple[Any, Any]]
_PLACES = ("start", "end", "name_start", "name_end", "module", "owner", "outer")
_HOLDERS = ("Node", "Function", "Param")


@cache
def _layout(kind: Any) -> tuple[Callable[[Any], object], tuple[str, ...]]:
    """How to read its plain values, and the fields that hold more of the IR."""
    own = [each for each in fields(kind) if each.name not in (_PLACES if kind is ir.Function else _PLACES[:2])]
    inner = tuple(each.name for each in own if any(name in str(each.type) for name in _HOLDERS))
    plain = [each.name for each in own if each.name not in inner]
    return attrgetter("__class__", *plain, *["value.__class__"] * (kind is ir.Const)), inner


def paired(old: object, new: object, kept: Mapping[Any, Any]) -> Pairs | None:
    """Each old node, parameter and function with its new one; None if any differ. `kept` pairs their classes."""
    pairs: Pairs = []
    pending: Pairs = [(old, new)]
    for first, second in pending:
        if first is second:
            continue
        kind: Any = type(first)
        if kind is not type(second):
            return None
        if kind is list:
            if len(first) != len(second):
                return None
            pending += zip(first, second, strict=True)
        elif kind is dict:
            if list(first) != list(second):
                return None
            pending += zip(first.values(), second.values(), strict=True)
        else:
            plain, inner = _layout(first.__class__)
            if plain(first) != plain(second) or (kind is ir.Function and kept.get(second.owner) is not first.owner):
                return None
            pairs.append((first, second))
            for name in inner:
                pending.append((getattr(first, name), getattr(second, name)))
    return pairs
