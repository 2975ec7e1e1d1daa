"""Stops the process before the user's code touches a file, the network or another process."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Container, Iterator
from itertools import takewhile
from types import FrameType
from typing import Any

_READING = frozenset(("open", "os.listdir", "os.scandir", "os.walk", "glob.glob", "pathlib.Path.glob"))
_HARMLESS = frozenset(("os.putenv", "os.unsetenv", "os.add_dll_directory", "socket.gethostname", "socket.__new__"))
_PROCESSES = ("subprocess.", "_posixsubprocess.", "os.system", "os.exec", "os.fork", "os.spawn", "os.posix_spawn")
_OTHER_PROCESSES = ("os.kill", "os.startfile", "pty.", "webbrowser.", "_winapi.")
_NETWORK = ("socket.", "urllib.", "http.", "ftplib.", "smtplib.", "imaplib.", "poplib.", "syslog.")
_FILES = ("os.", "shutil.", "tempfile.", "glob.", "pathlib.", "winreg.", "sqlite3.connect", "dbm.")
_WATCHED = ("open", "ctypes.dlopen", "ctypes.dlsym", *_PROCESSES, *_OTHER_PROCESSES, *_NETWORK, *_FILES)
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


def forbid_io(own_files: Container[str], given_files: Container[str], refuse: Callable[[str], None]) -> None:
    """The process ends at once, since the code could catch an exception and try again.

    A module that the given files import may read while it loads, as packages do for their own data and plug-ins.
    """

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if not event.startswith(_WATCHED) or event in _HARMLESS or _is_in_memory(event, arguments):
            return
        frames = list(_stack())
        frame = next((each for each in frames if each.f_code.co_filename in own_files), None)
        inner = takewhile(lambda name: name not in given_files, (each.f_code.co_filename for each in frames))
        is_importing = any(name.startswith("<frozen importlib") or name.endswith("linecache.py") for name in inner)
        only_reads = event.startswith("ctypes.") or (
            event in _READING and not (event == "open" and arguments[2] & _WRITING)
        )
        if only_reads and (is_importing or frame is None):
            return
        where = f" at {os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else ""
        refuse(_described(event, arguments) + where)
        os._exit(0)

    sys.addaudithook(hook)
    _report_forks()


def _report_forks() -> None:
    """`multiprocessing` starts its processes by a call that raises no event before Python 3.14."""
    if os.name == "posix":
        import _posixsubprocess

        def fork_exec(arguments: Any, *rest: Any) -> Any:
            sys.audit("_posixsubprocess.fork_exec", arguments)

        _posixsubprocess.fork_exec = fork_exec


def _is_in_memory(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "open":
        return isinstance(arguments[0], int) or arguments[0] == os.devnull
    return event.startswith("sqlite3.") and (event != "sqlite3.connect" or arguments[0] == ":memory:")


def _stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


def _described(event: str, arguments: tuple[Any, ...]) -> str:
    if event == "open":
        return f"opens the file {str(arguments[0])!r}"
    if event.startswith(_PROCESSES):
        return f"starts a process (`{event}`)"
    if event.startswith(_NETWORK):
        return f"uses the network (`{event}`)"
    return f"calls `{event}`"
