"""The model as the editor and the command line see it: futures from a worker process, and no torch."""

from __future__ import annotations

import hashlib
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from queue import Empty, PriorityQueue
from threading import Lock, Thread
from typing import TYPE_CHECKING

import msgspec

from bigolens import extras
from bigolens.inference.folder import SHIPPED, Config, ModelError, read_config
from bigolens.inference.messages import Prediction, Unit
from bigolens.processes.group import Group

if TYPE_CHECKING:
    from bigolens.cache import Cache

IDLE_SECONDS = 300.0
UNITS_AT_ONCE = 256
"""An urgent request waits for at most this many other units."""
_CLOSING, _URGENT, _ORDINARY = range(3)


@dataclass
class Reply:
    """One line from the worker."""

    device: str = ""
    predictions: list[Prediction] = field(default_factory=list)
    problem: str | None = None
    failure: str | None = None


@dataclass
class _Request:
    units: Sequence[Unit]
    future: Future[list[Prediction] | None] = field(default_factory=Future)
    predictions: list[Prediction] = field(default_factory=list)

    def finish(self, result: list[Prediction] | None) -> None:
        with suppress(InvalidStateError):  # it was cancelled meanwhile
            self.future.set_result(result)


class ModelClient:
    """The worker starts on the first answer that the cache lacks, and exits when idle.

    If it cannot start or dies, `on_problem` is told once and every later uncached answer is None.
    """

    def __init__(
        self, model_dir: Path | str | None, device: str, cache: Cache | None, on_problem: Callable[[str], None]
    ) -> None:
        self.device: str | None = None
        self.version = "unavailable"
        self._folder = Path(model_dir).absolute() if model_dir else SHIPPED
        self._lack = extras.MODEL.lack("it")
        # Another installation may have left answers in the cache, and results must not depend on that.
        self._wanted_device, self._cache, self._on_problem = device, None if self._lack else cache, on_problem
        self._config: Config | None = None
        with suppress(ModelError):  # reported by the first request
            self._config = read_config(self._folder)
            self.version = self._config.version
        self._worker: subprocess.Popen[bytes] | None = None
        self._group: Group | None = None
        self._has_failed = self._is_closed = False
        self._lock = Lock()
        self._arrivals = count()
        self._requests: PriorityQueue[tuple[int, int, _Request | None]] = PriorityQueue()
        self._thread = Thread(target=self._serve, name="model", daemon=True)
        self._thread.start()

    def predict(self, units: Sequence[Unit], urgent: bool = False) -> Future[list[Prediction] | None]:
        """Cancelling the future drops the work that is left."""
        request = _Request(units)
        with self._lock:
            if self._is_closed or not units:
                request.finish(None if units else [])
            else:
                self._requests.put((_URGENT if urgent else _ORDINARY, next(self._arrivals), request))
        return request.future

    def warm_up(self) -> None:
        """Start loading the model now, beside the analysis."""
        with suppress(ModelError, OSError):  # reported by the first request
            self._start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._requests.put((_CLOSING, next(self._arrivals), None))
            if self._worker:
                self._worker.kill()
        self._thread.join(timeout=2)

    def _serve(self) -> None:
        while not (self._is_closed and self._requests.empty()):
            try:
                entry = self._requests.get(timeout=IDLE_SECONDS)
            except Empty:
                self._stop()
                continue
            if not (request := entry[2]) or request.future.cancelled():
                continue
            answers = self._answer(request.units[len(request.predictions) :][:UNITS_AT_ONCE])
            request.predictions += answers or []
            if answers and len(request.predictions) < len(request.units):
                self._requests.put(entry)
            else:
                request.finish(answers and request.predictions)
        self._stop()

    def _answer(self, units: Sequence[Unit]) -> list[Prediction] | None:
        questions = [self._question(unit) for unit in units]
        keys = [f"model:{self.version}:{hashlib.sha256(question).hexdigest()}" for question in questions]
        known = {key: found for key in keys if self._cache and (found := self._cache.get(key))}
        if missing := {key: question for key, question in zip(keys, questions, strict=True) if key not in known}:
            if self._has_failed:
                return None
            try:
                fresh = self._ask(b"[%s]\n" % b",".join(missing.values()))
            except (ModelError, OSError) as error:
                self._has_failed = True
                self._stop()
                if not self._is_closed:
                    self._on_problem(f"The model is unavailable: {error}. Going on with the analysis alone.")
                return None
            for key, prediction in zip(missing, fresh, strict=True):
                known[key] = msgspec.json.encode(prediction)
                if self._cache:
                    self._cache.set(key, known[key])
        return [msgspec.json.decode(known[key], type=Prediction) for key in keys]

    def _question(self, unit: Unit) -> bytes:
        """Only what the model reads, so that a renamed or moved function is found in the cache."""
        unread: dict[str, list[str]] = {"bodies" if self._config and self._config.reads == "source" else "sources": []}
        return msgspec.json.encode(replace(unit, position=0, helpers=[], entry_points=[], **unread))  # type: ignore[arg-type]

    def _ask(self, line: bytes) -> list[Prediction]:
        worker = self._start()
        assert worker.stdin and worker.stdout
        with suppress(OSError):  # a worker that could not load has left its reason to be read
            worker.stdin.write(line)
            worker.stdin.flush()
        try:
            reply = msgspec.json.decode(worker.stdout.readline(), type=Reply)
        except msgspec.DecodeError:
            raise ModelError("its process stopped unexpectedly") from None
        if reply.failure:
            raise ModelError(reply.failure)
        if reply.problem:
            self._on_problem(reply.problem)
        self.device = reply.device
        return reply.predictions

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed or self._has_failed:
                raise ModelError("it was closed")
            if self._lack:
                raise ModelError(self._lack)
            if not self._worker:
                self._config = self._config or read_config(self._folder)
                # -P keeps the working folder, which may be a stranger's code, from shadowing imports.
                command = [sys.executable, "-P", "-m", "bigolens.inference.worker"]
                arguments = [str(self._folder), self._wanted_device]
                self._group = group = self._group or Group()
                self._worker = subprocess.Popen(
                    command + arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=group.id
                )
                group.add(self._worker.pid)
            return self._worker

    def _stop(self) -> None:
        with self._lock:
            worker, group = self._worker, self._group
            self._worker = self._group = None
        if group:
            group.close()
        if worker:
            with suppress(OSError), worker:
                worker.kill()
