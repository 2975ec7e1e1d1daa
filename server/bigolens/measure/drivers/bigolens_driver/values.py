"""Builds Python values from the plain data of `inputs/making.py`."""

from __future__ import annotations

import collections
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import prelude

_PLAIN = frozenset(("integer", "truth", "character"))
_CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "deque": collections.deque,
    "iterator": iter,
    "generator": iter,
    "frozenset": frozenset,
    "counter": lambda pairs: collections.Counter(dict(pairs)),
    "ordereddict": collections.OrderedDict,
    "ndarray": lambda items: importlib.import_module("numpy").array(items),
}


class Record:
    """An object of a class that is not known."""


class Builder:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def build(self, kind: list[Any], data: Any) -> Any:
        form, parts, name, _, _ = kind
        if form in _PLAIN:
            return bool(data % 2) if name == "bool" else data
        if form == "real":
            return float(data)
        if form == "text":
            return data.encode() if name == "bytes" else bytearray(data.encode()) if name == "bytearray" else data
        if form == "function":
            return lambda *given: given[0] if given else None
        if form == "tuple":
            return tuple(map(self.build, parts, data))
        if form in ("record", "nodes"):
            return self._records(kind, data if form == "nodes" else [data])[0]
        if len(parts) == 2:
            pairs = [(_hashable(self.build(parts[0], key)), self.build(parts[1], value)) for key, value in data]
            return _CONTAINERS.get(name.lower(), dict)(pairs)
        is_plain = parts[0][0] in _PLAIN and parts[0][2] != "bool"
        items = list(data) if is_plain else [self.build(parts[0], each) for each in data]
        if form == "set":
            return _CONTAINERS.get(name.lower(), set)(map(_hashable, items))
        return _CONTAINERS[name.lower()](items) if name.lower() in _CONTAINERS else items

    def _records(self, kind: list[Any], data: list[dict[str, Any]]) -> list[Any]:
        _, parts, name, fields, _ = kind
        cls = self._class(name)
        if issubclass(cls, tuple):
            return [cls(*map(self.build, parts, each.values())) for each in data]
        records: list[Any] = [{} if issubclass(cls, dict) else object.__new__(cls) for _ in data]
        store: Any = dict.__setitem__ if issubclass(cls, dict) else object.__setattr__
        for field, part in zip(fields, parts):  # noqa: B905
            for record, each in zip(records, data):  # noqa: B905
                if part[0] == "link":
                    value = records[each[field]] if each[field] >= 0 else None
                elif part[0] == "links":
                    value = [records[at] for at in each[field]]
                else:
                    value = self.build(part, each[field])
                store(record, field, value)
        return records

    def _class(self, name: str) -> Any:
        if name == "dict":
            return dict
        own: object = self._module
        for part in name.split("."):
            own = getattr(own, part, None)
        is_concrete = isinstance(own, type) and not getattr(own, "_is_protocol", False)
        return own if is_concrete else getattr(prelude, name, Record)


def _hashable(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
