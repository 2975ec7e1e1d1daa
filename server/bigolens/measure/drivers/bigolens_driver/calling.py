"""Finds the function, builds its arguments, and keeps one call from leaving anything for the next."""

from __future__ import annotations

import collections
import functools
import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from .loading import Loader
from .values import Builder

_CACHE: Any = type(functools.lru_cache(len))


class Target:
    def __init__(self, task: dict[str, Any], loader: Loader) -> None:
        function, generator = task["function"], task["generator"]
        module = loader.load(function["path"])
        *owners, self._name = function["name"].split(".")
        self._owner: Any = functools.reduce(getattr, owners, module)
        if self._name.startswith("__") and not self._name.endswith("__") and owners:
            self._name = f"_{owners[-1].lstrip('_')}{self._name}"
        self._needs_receiver: bool = task["needs_receiver"]
        self._generator: Any = None
        if generator:
            home = loader.load(generator["path"])
            self._generator = functools.reduce(getattr, generator["name"].split("."), home)
        found: Any = self._owner if self._name == "__init__" else getattr(self._owner, self._name)
        is_property = isinstance(found, (property, functools.cached_property))
        self._function: Any = (getattr(found, "fget", None) or found.func) if is_property else found
        self._parameters = inspect.signature(self._function).parameters
        self._builder = Builder(module)
        self._restorers = list(_restorers(module, loader.modules))

    def prepared(self, arguments: list[Any], signature: list[Any]) -> Callable[[], object]:
        for restore in self._restorers:
            restore()
        random.seed(0)
        keywords: dict[str, Any] = {}
        given = self._generated(arguments) if self._generator else self._built(arguments, signature, keywords)
        return lambda: _run_to_end(self._function(*given, **keywords))

    def _generated(self, sizes: list[int]) -> list[Any]:
        made = self._generator(*sizes)
        given = list(made) if type(made) is tuple else [made]
        if self._needs_receiver and not (given and isinstance(given[0], self._owner)):
            given.insert(0, self._owner())
        return given

    def _built(self, arguments: list[Any], signature: list[Any], keywords: dict[str, Any]) -> list[Any]:
        given: list[Any] = []
        for_receiver = []
        for (name, kind, role), argument in zip(signature, arguments):  # noqa: B905
            value = self._builder.build(kind, argument)
            if role == "receiver":
                for_receiver.append(value)
            elif role == "spread":
                given += value
            elif name in self._parameters and self._parameters[name].kind is inspect.Parameter.KEYWORD_ONLY:
                keywords[name] = value
            else:
                given.append(value)
        return [self._owner(*for_receiver), *given] if self._needs_receiver else given


def _run_to_end(result: object) -> object:
    if inspect.isgenerator(result) or isinstance(result, (map, filter, zip)) or type(result).__module__ == "itertools":
        collections.deque(result, maxlen=0)  # type: ignore[call-overload]
    elif inspect.iscoroutine(result) or inspect.isasyncgen(result):
        import asyncio  # It takes longer to import than most measurements of a call.

        return asyncio.run(result if inspect.iscoroutine(result) else _drained(result))
    return result


async def _drained(results: Any) -> None:
    async for _ in results:
        pass


def _restorers(module: ModuleType, own_modules: list[ModuleType]) -> Iterator[Callable[[], object]]:
    """For the caches of all the user's modules, and for the variables and tables of the function's own."""
    seen: set[int] = set()
    pending: list[Any] = [vars(module)]
    pending += [each for other in own_modules for each in vars(other).values() if isinstance(each, _CACHE)]
    for held in pending:
        if id(held) in seen:
            continue
        seen.add(id(held))
        if isinstance(held, _CACHE):
            yield held.cache_clear
        elif isinstance(held, (dict, list, set)):
            yield functools.partial(_restore, held, held.copy())
            if held is vars(module):
                pending += [value for name, value in held.items() if not name.startswith("__")]
            elif isinstance(held, list):
                pending += [row for row in held if type(row) is list]
        elif isinstance(held, type) and held.__module__ == module.__name__:
            pending += [getattr(each, "__func__", each) for each in vars(held).values()]
        elif isinstance(held, FunctionType) and held.__module__ == module.__name__:
            pending += [*(held.__defaults__ or ()), *(held.__kwdefaults__ or {}).values(), vars(held)]
            for cell in held.__closure__ or ():
                with suppress(ValueError):
                    pending.append(cell.cell_contents)


def _restore(collection: Any, copy: Any) -> None:
    collection.clear()
    if isinstance(collection, list):
        collection.extend(copy)
    else:
        collection.update(copy)
