"""A program and all that it starts, which end together: on `close`, or when this process dies, even if it is killed.

Start the program with `process_group=group.id`, then call `group.add(pid)`: POSIX needs the one, and Windows the other.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

if sys.platform == "win32":
    from bigolens.processes.job import Job as Group
else:

    class Group:
        """Its leader is a shell that waits for the end of a pipe from this process, and then kills the group."""

        def __init__(self) -> None:
            self._leader = subprocess.Popen(
                "read _; kill -s KILL 0",
                shell=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            self.id: int | None = self._leader.pid

        def add(self, pid: int) -> None:
            """The program joined as it started."""

        def close(self) -> None:
            if self._leader.returncode is None:  # Afterwards its number may be another's.
                with self._leader, suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._leader.pid, signal.SIGKILL)


__all__ = ["Group"]
