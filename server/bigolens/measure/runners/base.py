"""What the runners share: the life of the driver's process, and its protocol.

A driver first answers `{}`, or a `note`, when the code is loaded. Each request is then
`[effort, arguments, signature]`, where the arguments are the sizes if there is a generator. The driver calls the
function on fresh arguments until `effort` seconds have passed, and answers with the least `wall` and `cpu` seconds of
one call. Any answer may instead be an `error`, or say what was `refused`.
"""

import re
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from msgspec import Raw

from bigolens.measure.inputs.kinds import Signature
from bigolens.measure.options import Options
from bigolens.measure.process import Forbidden, OutOfTime, Process, Stopped
from bigolens.measure.result import CannotMeasure, Refused
from bigolens.measure.subject import Subject

DRIVERS = Path(__file__).parent.parent / "drivers"
_LOADING_ALLOWED, _COMPILING_ALLOWED = 15, 90
"""In multiples of the time limit."""
_LEAST_LIMIT = 0.3
_BUILDING_ALLOWED = 15
"""Making an input may take this many times as long as a call may."""
_SECONDS_BEFORE_PREEMPTION = 0.002
_MOST_ERROR_LINES = 5
_LACKING = re.compile("does not exist|No such file|not found|[Uu]ndefined")
_COMPLAINT = re.compile(r"\b(error|sorry|undefined)\b")


class Cause(Enum):
    ERROR = auto()
    STACK = auto()
    LIMIT = auto()


class Failure(Exception):
    """One call gave no cost. The message follows the function's name."""

    def __init__(self, message: str, cause: Cause = Cause.ERROR) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(slots=True)
class Sample:
    cost: float
    """Operations or seconds."""
    effort: float
    """What it took to get, in the runner's own measure."""
    counts: Mapping[int, float] = field(default_factory=dict)
    depth: int | None = None
    peak_bytes: int | None = None


class Runner:
    counts = False
    enough = 0.02
    """The effort of one call at which the sizes stop growing."""
    most_cells = 1 << 16
    warm_up = 0.0
    """Seconds of calls after which a just-in-time compiler has done most of its work."""

    def __init__(self, subject: Subject, signature: Signature, options: Options, folder: Path) -> None:
        self.subject, self.options, self.folder = subject, options, folder
        self.environment: dict[str, str] = {}
        self.keeps_state = False
        """Whether a call could leave results behind for the next, so that each needs a new process."""
        self.note: str | None = None
        self._process: Process | None = None
        self._is_loaded = False
        self._waited = 0.0
        self.command = self.prepare(signature)

    def prepare(self, signature: Signature) -> list[str]:
        """Writes and compiles what the driver needs, and gives the command that starts it."""
        raise NotImplementedError

    def start(self) -> Process:
        if self._process is None:
            self._process, self._is_loaded = self._spawn(self.command), False
        return self._process

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
        self._process = None

    def sample(self, arguments: Raw, signature: Signature, effort: float, expected: float | None) -> Sample:
        """`expected` is the most effort that a call on a smaller input took, if any has ended."""
        limit = self.options.time_limit
        if expected is not None:
            limit = max(limit * _LEAST_LIMIT, 30 * expected)
        if self.keeps_state:
            self.close()
        answer = self.ask([0 if self.keeps_state else effort, arguments, signature], limit + 3 * effort)
        # A long call may have waited for a core.
        if not 0 <= answer["wall"] <= self._waited:
            self.close()
            raise Failure("overwrote memory that is not its own")
        is_long = _SECONDS_BEFORE_PREEMPTION < answer["cpu"] < answer["wall"]
        seconds = max(answer["cpu" if is_long else "wall"], 1e-9)
        return Sample(seconds, max(seconds, (self._waited - effort) / _BUILDING_ALLOWED))

    def ask(self, request: list[Any], seconds: float) -> dict[str, Any]:
        process = self.start()
        if not self._is_loaded:
            try:
                self.note = self._answer(process, _LOADING_ALLOWED * self.options.time_limit).get("note")
            except Failure as failure:
                raise CannotMeasure(f"loading {Path(self.subject.module.path).name} {failure}") from None
            self._is_loaded = True
        started = time.monotonic()
        process.send(request)
        answer = self._answer(process, seconds)
        self._waited = time.monotonic() - started
        return answer

    def _answer(self, process: Process, seconds: float) -> dict[str, Any]:
        try:
            answer = process.answer(seconds)
            while self.serve(answer, process):
                answer = process.answer(seconds)
        except Forbidden as forbidden:
            raise Refused(f"the code {forbidden}") from None
        except Stopped as stopped:
            self._process = None
            raise Failure(str(stopped), Cause.LIMIT if isinstance(stopped, OutOfTime) else Cause.ERROR) from None
        if "refused" in answer:
            raise Refused(f"the code {answer['refused']}")
        if "error" in answer:
            if answer.get("is_last"):
                self.close()
            raise Failure(answer["error"], Cause[answer.get("cause", "error").upper()])
        return answer

    def serve(self, answer: dict[str, Any], process: Process) -> bool:
        """Replies to a question of the driver's, if the answer is one."""
        return False

    def compile(self, command: list[str], advice: str) -> None:
        process = self._spawn(command)
        try:
            status, output = process.finish(_COMPILING_ALLOWED * self.options.time_limit)
        except Stopped as stopped:
            raise CannotMeasure(f"the compiler {stopped}") from None
        finally:
            process.close()
        if status:
            lines = [line for line in output.splitlines() if _COMPLAINT.search(line)] or [output.strip()]
            shown = "\n".join(lines[:_MOST_ERROR_LINES]).replace(f"{self.folder}/", "")
            hint = f"\n{advice}" if _LACKING.search(shown) else ""
            raise CannotMeasure(f"{Path(self.subject.module.path).name} does not compile:\n{shown}{hint}")

    def _spawn(self, command: list[str]) -> Process:
        return Process(command, self.folder, self.environment, self.options.memory_limit)


def program(purpose: str, *names: str) -> str:
    """The full path of the first that is installed."""
    for name in names:
        if found := shutil.which(name):
            return str(Path(found).absolute())
    raise CannotMeasure(f"`{names[0]}` was not found; {purpose}")
