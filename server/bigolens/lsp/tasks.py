"""Long work: child processes that print JSON lines, shown as progress that the user can cancel."""

import asyncio
import contextlib
import json
import logging
import os
import sys
import time
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, TypeVar

from lsprotocol import types

from bigolens.lsp.protocol import Failure, Protocol
from bigolens.processes.group import Group

T = TypeVar("T")
Report = Callable[[float, str], None]
_LONGEST_LINE = 1 << 26
_SECONDS_TO_CLEAN_UP = 5
log = logging.getLogger(__name__)


class ChildFailed(Failure):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name} failed: {reason.splitlines()[-1]}")
        self.reason = reason
        """All that the child wrote to standard error."""


async def with_progress(
    protocol: Protocol,
    token: types.ProgressToken | None,
    title: str,
    work: Callable[[Report], Coroutine[Any, Any, T]],
) -> T | None:
    """What `work` gives, or None if the user cancels it."""
    progress = protocol.progress
    if token is None:
        if not protocol.supports("window.work_done_progress"):
            return await work(lambda share, message: None)
        await progress.create_async(token := str(uuid.uuid4()))
    progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True, percentage=0))

    def report(share: float, message: str) -> None:
        update = types.WorkDoneProgressReport(cancellable=True, message=message, percentage=round(100 * share))
        progress.report(token, update)

    task = asyncio.ensure_future(work(report))
    cancellation = progress.tokens[token]
    cancellation.add_done_callback(lambda _: task.cancel())
    try:
        return await task
    except asyncio.CancelledError:
        if cancellation.cancelled():
            return None
        raise
    finally:
        progress.end(token, types.WorkDoneProgressEnd())


@contextlib.asynccontextmanager
async def child(
    name: str, module: str, *arguments: str, cleans_up: bool = False
) -> AsyncIterator[AsyncIterator[dict[str, Any]]]:
    """The objects that a Python module prints. Leaving the block kills it, with any processes of its own.

    So does the server's death. One that `cleans_up` is interrupted instead, and given time for that.
    """
    tether = ["bigolens.lsp.tether"] if cleans_up else []
    group = None if cleans_up else Group()
    process = await _started([sys.executable, "-m", *tether, module, *arguments], group)
    assert process.stdout and process.stderr
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, process.pid, min(19, os.nice(0) + 10))
    output, errors = process.stdout, asyncio.ensure_future(process.stderr.read())

    async def objects() -> AsyncIterator[dict[str, Any]]:
        async for line in output:
            if line.startswith(b"{") and line.endswith(b"\n"):
                yield json.loads(line)
        if status := await process.wait():
            text = (await errors).decode(errors="replace").strip()
            log.error("%s stopped with status %s:\n%s", name, status, text)
            raise ChildFailed(name, text if text and status > 0 else "it was killed")

    try:
        yield objects()
    finally:
        if group:
            group.close()
        else:
            await _interrupt(process)
        errors.cancel()
        await process.wait()


async def _started(command: list[str], group: Group | None) -> asyncio.subprocess.Process:
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=asyncio.subprocess.DEVNULL if group else asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=not group,
            process_group=group.id if group else None,
            limit=_LONGEST_LINE,
        )
    except BaseException:  # The user may cancel just then.
        if group:
            group.close()
        raise
    if group:
        group.add(process.pid)
    return process


async def _interrupt(process: asyncio.subprocess.Process) -> None:
    assert process.stdin
    process.stdin.close()
    deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
    while process.returncode is None and time.monotonic() < deadline:
        with contextlib.suppress(asyncio.CancelledError):  # `shutdown` cancels the task, and `exit` does so again.
            await asyncio.sleep(0.02)
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
