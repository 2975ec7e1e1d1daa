"""Hovers go first: other work steps aside for them, on whichever thread it runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupted(BaseException):
    """Unwinds a job, which is then started again. It is no `Exception`, since those are reported as faults."""


class Priority:
    def __init__(self) -> None:
        self._hovers: list[object] = []
        """The engine of each one that is waiting or under way."""
        self._no_hover = threading.Event()
        self._no_hover.set()

    @contextmanager
    def hover(self, engine: object) -> Iterator[None]:
        self._hovers.append(engine)
        self._no_hover.clear()
        try:
            yield
        finally:
            self._hovers.remove(engine)
            if not self._hovers:
                self._no_hover.set()

    def step_aside(self, engine: object) -> None:
        """Gives up the thread if a hover needs it, and else waits: two threads only slow each other down."""
        while self._hovers:
            if engine in self._hovers:
                raise Interrupted
            self._no_hover.wait(0.01)
