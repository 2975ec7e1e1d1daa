"""Worker processes that end with their parent."""

import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import parent_process
from threading import Thread
from typing import ParamSpec, TypeVar

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")
_MOST_ON_WINDOWS = 61
"""It waits for at most 63 handles at once, and the executor has two of its own."""


def worker_count(wanted: int | None = None) -> int:
    """By default, one for each core that this process may use."""
    count = wanted or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    return min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count


class Pool(ProcessPoolExecutor):
    def __init__(self, count: int | None = None, initializer: Callable[[], object] | None = None) -> None:
        super().__init__(worker_count(count), initializer=_prepare, initargs=(initializer,))

    def submit(self, task: Callable[_Given, _Result], /, *args: _Given.args, **named: _Given.kwargs) -> Future[_Result]:
        """This starts the workers. They inherit the mask, so Ctrl+C cannot reach one before it can ignore that."""
        if sys.platform == "win32":
            return super().submit(task, *args, **named)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return super().submit(task, *args, **named)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def __exit__(self, error: object, *_: object) -> None:
        """After an error nobody wants the results, so it does not wait for them."""
        self.shutdown(wait=error is None, cancel_futures=error is not None)


def end_with_parent() -> None:
    """For a process that `multiprocessing` started. Ctrl+C is left to the parent, whose end follows."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_wait_for_parent, daemon=True).start()


def _wait_for_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _prepare(initializer: Callable[[], object] | None) -> None:
    end_with_parent()
    if initializer:
        initializer()
