"""What the user asks of a measurement."""

import sys
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Options:
    at: int | None = None
    allow_io: bool = False
    python: str = sys.executable
    time_limit: float = 1.0
    """Seconds of processor time for one call on a small input. Loading and compiling get a multiple of it."""
    memory_limit: int = 2048
    """Megabytes."""
    progress: Callable[[float, str], None] = lambda share, message: None
