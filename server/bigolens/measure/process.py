"""A child process that answers JSON lines, held to limits on time and memory. Closing it ends all that it started."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import msgspec
import psutil

from bigolens.processes.group import Group

_POLL_SECONDS = 0.02
_POLLS_A_CENSUS = 15
"""Finding a process's descendants reads the whole table of processes."""
_WAITING_ALLOWED = 8
"""How many times its processor time a call may take by the clock, since the machine may be busy."""


class Stopped(Exception):
    """The process is gone. The message says why, to follow the name of what it ran."""


class OutOfTime(Stopped):
    pass


class Forbidden(Stopped):
    """The system ended it for a call that its driver had ruled out."""


class Process:
    def __init__(self, command: list[str], folder: Path, environment: Mapping[str, str], megabytes: int) -> None:
        self._megabytes = megabytes
        (folder / "work").mkdir(exist_ok=True)
        self._errors = folder / f"errors-{id(self)}.txt"
        self._group = Group()
        with self._errors.open("wb") as errors:
            self._child = psutil.Popen(
                command,
                cwd=folder / "work",
                env={**os.environ, **environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                process_group=self._group.id,
            )
        self._group.add(self._child.pid)
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with self._child.stdout as output:
            for line in output:
                self._lines.put(line)
        self._lines.put(b"")

    def send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # The next answer says why it went.
            self._child.stdin.write(msgspec.json.encode(message) + b"\n")
            self._child.stdin.flush()

    def answer(self, seconds: float) -> dict[str, Any]:
        for line in self._output(seconds):
            with suppress(msgspec.DecodeError):  # Runtimes and native code print lines of their own.
                return msgspec.json.decode(line, type=dict[str, Any])
        status = self.close()
        if sys.platform == "linux" and status == -signal.SIGSYS:
            raise Forbidden("made a system call for a file, the network or a process")
        raise Stopped(_ending(status, self.error_text()))

    def finish(self, seconds: float) -> tuple[int, str]:
        """Waits for a program that needs no input, such as a compiler. Gives its status and all that it printed."""
        output = b"".join(self._output(seconds)).decode(errors="replace")
        with suppress(psutil.TimeoutExpired):
            self._child.wait(seconds)
        return self.close(), output + self.error_text()

    def _output(self, seconds: float) -> Iterator[bytes]:
        """Its lines until it ends, within one allowance of time."""
        deadline, most_time = time.monotonic() + _WAITING_ALLOWED * seconds, self._used()[0] + seconds
        for polls in count(1):
            with suppress(Empty):
                if not (line := self._lines.get(timeout=_POLL_SECONDS)):
                    return
                yield line
            spent, megabytes = self._used(with_descendants=polls % _POLLS_A_CENSUS == 0)
            if megabytes > self._megabytes:
                self.close()
                raise Stopped(f"used more than {self._megabytes:,} MB of memory")
            if spent > most_time or time.monotonic() > deadline:
                self.close()
                raise OutOfTime(f"did not end within {seconds:.2g} s")

    def _used(self, with_descendants: bool = False) -> tuple[float, float]:
        """Its own processor time, and the memory."""
        with suppress(psutil.Error):
            family = [self._child, *(self._child.children(recursive=True) if with_descendants else ())]
            times = self._child.cpu_times()
            return times.user + times.system, sum(each.memory_info().rss for each in family) / 2**20
        return 0, 0

    def error_text(self) -> str:
        with self._errors.open(errors="replace") as errors:
            return errors.read(20_000)

    def close(self) -> int:
        with suppress(psutil.Error):  # The measured code may have left the group.
            for process in (*self._child.children(recursive=True), self._child):
                with suppress(psutil.Error):
                    process.kill()
        self._group.close()
        with suppress(OSError):
            self._child.stdin.close()
        return int(self._child.wait() or 0)


def _ending(status: int, errors: str) -> str:
    said = next((line.strip() for line in reversed(errors.splitlines()) if line.strip()), "")
    if "heap out of memory" in errors:
        return "ran out of memory"
    if status >= 0:
        return f"ended the process with status {status}" + (f": {said}" if said else "")
    if "Assertion" in said:
        return "failed an assertion: " + said.partition("Assertion")[2].strip().removesuffix(" failed.")
    return f"crashed ({signal.strsignal(-status)})" + (f": {said}" if said else "")
