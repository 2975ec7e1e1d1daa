"""Analyses files in worker processes, so that all cores work and a crash costs one file."""

from __future__ import annotations

import multiprocessing
import re
from collections.abc import Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from bigolens import runtime
from bigolens.cli.drafting import Batch, Draft, Drafter
from bigolens.cli.targets import Target
from bigolens.languages import language_of
from bigolens.processes.pool import Pool, worker_count
from bigolens.report import FileReport
from bigolens.workspace.linker import MOST_IDLE_BYTES
from bigolens.workspace.surveyed import Surveyed

if TYPE_CHECKING:
    from multiprocessing.sharedctypes import SynchronizedArray

_MOST_FILES_IN_BATCH = 16
_BATCHES_PER_WORKER = 32
_IDLE_BYTES_IN_ALL = 40_000_000
_IDLE_BYTES_PER_WORKER = 12_000_000
"""Dropping a file drops all that calls into it, so a worker keeps as much source as memory allows."""
_BATCH = msgspec.msgpack.Decoder(Batch)


class _Worker:
    """Neighbouring files call the same code, so each process goes through a stretch of its own."""

    def __init__(self, batches: list[list[Target]], claimed: SynchronizedArray[int], drafter: Drafter) -> None:
        self._batches, self._claimed, self._drafter = batches, claimed, drafter
        self._last: int | None = None

    def next_batch(self) -> bytes:
        with self._claimed.get_lock():
            number = self._last = next_unclaimed(bytes(self._claimed[:]), self._last)
            self._claimed[number] = 1
        return self._drafter.encoded_batch(number, self._batches[number])


def next_unclaimed(claimed: bytes, last: int | None) -> int:
    """The one after a worker's last; else the middle of the longest free stretch, which another may have begun."""
    following = 0 if last is None else last + 1
    if claimed[following : following + 1] == b"\0":
        return following
    longest = max(re.finditer(b"\0+", claimed), key=lambda stretch: len(stretch[0]))
    return (longest.start() + longest.end()) // 2


_worker: _Worker


def _prepare(worker: _Worker) -> None:
    global _worker
    _worker = worker
    runtime.prepare_for_batch()


def _next_batch() -> bytes:
    return _worker.next_batch()


class Workers:
    """`wants_units` and `surveyed` are as for a `Drafter`."""

    def __init__(self, targets: list[Target], wants_units: str, jobs: int | None, surveyed: Surveyed | None) -> None:
        count = min(worker_count(jobs), len(targets))
        idle_bytes = max(MOST_IDLE_BYTES, min(_IDLE_BYTES_PER_WORKER, _IDLE_BYTES_IN_ALL // count))
        self._drafter = Drafter(wants_units, idle_bytes, surveyed)
        size = min(_MOST_FILES_IN_BATCH, len(targets) // (count * _BATCHES_PER_WORKER) + 1)
        self._start([targets[start : start + size] for start in range(0, len(targets), size)], count)

    def batches(self) -> Iterator[tuple[list[Target], Batch]]:
        """As they are finished."""
        lost = dict(enumerate(self._batches))
        for future in as_completed(self._futures):
            self._futures.remove(future)
            with suppress(BrokenProcessPool):
                batch = _BATCH.decode(future.result())
                yield lost.pop(batch.number), batch
        self._pool.shutdown()
        yield from self._one_by_one([target for targets in lost.values() for target in targets])

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _start(self, batches: list[list[Target]], count: int) -> None:
        worker = _Worker(batches, multiprocessing.Array("b", len(batches)), self._drafter)
        self._batches, self._pool = batches, Pool(count, partial(_prepare, worker))
        self._futures = {self._pool.submit(_next_batch) for _ in batches}

    def _one_by_one(self, targets: list[Target]) -> Iterator[tuple[list[Target], Batch]]:
        """A dead process fails every waiting batch. A lone worker goes in order, so its first failure is to blame."""
        while targets:
            self._start([[target] for target in targets], 1)
            done = 0
            for future in as_completed(self._futures):
                with suppress(BrokenProcessPool):
                    batch = _BATCH.decode(future.result())
                    yield [targets[batch.number]], batch
                    done += 1
            self._pool.shutdown()
            for target in targets[done : done + 1]:
                fault = "internal error: the process that analysed it died, perhaps for lack of memory"
                report = FileReport("", language_of(target.path), fault, internal_errors=[fault])
                yield [target], Batch(0, [Draft(report)])
            targets = targets[done + 1 :]
