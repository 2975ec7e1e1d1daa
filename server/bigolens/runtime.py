"""Fits CPython to an analysis that recurses deeply and makes many short-lived cycles."""

import gc
import sys
from collections.abc import Callable
from typing import TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])
_PYTHON_FRAMES = 6000
"""Enough for the deepest nesting that the lowerings accept."""
_COLLECT_AFTER = (10_000, 20, 20)
"""At Python's default pace, collecting takes a third of the time."""
_COLLECT_IN_BATCH_AFTER = (10_000, 500, 2)
_STACK_SLOTS = 2**17


def prepare() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))
    gc.set_threshold(*map(max, gc.get_threshold(), _COLLECT_AFTER))


def prepare_for_batch() -> None:
    """Nobody waits on a single answer, so the old objects are scanned seldom, in long pauses."""
    gc.freeze()  # what was imported is never garbage
    gc.set_threshold(*_COLLECT_IN_BATCH_AFTER)
    gc.enable()


def with_roomy_stack(function: _Function) -> _Function:
    """CPython keeps frames in small blocks, and maps and unmaps one whenever a call crosses a block's end.

    A frame that needs just over a power of two gets a block of twice that, whose rest serves all the calls below.
    """
    function.__code__ = function.__code__.replace(co_stacksize=_STACK_SLOTS)
    return function
