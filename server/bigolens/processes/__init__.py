"""Child processes that end with this one, however it ends: `pool` for workers, and `group` for other programs."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

_INTERRUPTED = 130


def leave(status: int) -> NoReturn:
    """After Ctrl+C it ends at once: an ordinary exit would wait for the tasks that a pool's workers have begun."""
    if status != _INTERRUPTED:
        sys.exit(status)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
