"""Instruments the project's other files only once their code is seen to run. A large package has hundreds."""

from __future__ import annotations

import ast
import gc
import sys
import tokenize
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, FunctionType
from typing import Any

from .counting import Meter
from .instrument import Instrument


def instrument_what_runs(call: Callable[[], object], meter: Meter) -> None:
    """Makes the call under a profiler, which also sees operators and properties."""
    seen: set[str] = set()

    def note(frame: FrameType, event: str, argument: Any) -> None:
        seen.add(frame.f_code.co_filename)

    sys.setprofile(note)
    try:
        call()
    finally:
        sys.setprofile(None)
        instrument_files(seen & meter.plain_files, meter)


def instrument_files(paths: set[str], meter: Meter) -> None:
    """Gives each of their functions new code. Closures that are made later take theirs from it."""
    if not paths:
        return
    new: dict[tuple[object, ...], CodeType] = {}
    for path in sorted(paths):
        with tokenize.open(path) as file:
            tree = Instrument(meter, path).visit(ast.parse(file.read(), path))
        new.update((_key(code), code) for code in _within(compile(tree, path, "exec", dont_inherit=True)))
    meter.plain_files -= paths
    gc.unfreeze()
    for each in gc.get_objects():
        if type(each) is FunctionType and each.__code__.co_filename in paths and each.__name__ != "<lambda>":
            each.__code__ = new.get(_key(each.__code__), each.__code__)
    gc.freeze()


def _key(code: CodeType) -> tuple[object, ...]:
    return code.co_filename, code.co_firstlineno, code.co_name, code.co_freevars


def _within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _within(constant)
