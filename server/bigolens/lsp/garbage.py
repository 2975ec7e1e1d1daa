"""When the server collects its garbage.

The IR and the summaries are full of cycles and live long, so only a full collection frees them. Python makes one after
a count of young ones, which an editor's session may never reach.
"""

import asyncio
import gc
import sys
from collections.abc import Callable

_GROWTH = 1.3
_FEW_BLOCKS = 2_000_000
"""So many are collected in a few tenths of a second. More must wait until the user is idle."""
_IDLE_SECONDS = 10
_LONGEST_DELAY = 0.05


class Collector:
    def __init__(self, schedule: Callable[[Callable[[], None]], None]) -> None:
        """`schedule` runs a job after those that let go of things."""
        self._schedule = schedule
        self._blocks = sys.getallocatedblocks()
        """Those in use after the last full collection."""
        self._idle: asyncio.TimerHandle | None = None

    def after_closing(self) -> None:
        if self._blocks < _FEW_BLOCKS:
            self._schedule(self._collect_if_grown)

    def note_activity(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._schedule, self._collect_if_grown)

    def before_hover(self) -> None:
        """Even a young collection waits until the answer has most likely gone out."""
        self.note_activity()
        if gc.isenabled():
            gc.disable()
            asyncio.get_running_loop().call_later(_LONGEST_DELAY, gc.enable)

    def _collect_if_grown(self) -> None:
        """It takes time in proportion to what is alive, so it waits for growth in the same proportion."""
        if sys.getallocatedblocks() > _GROWTH * self._blocks:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
