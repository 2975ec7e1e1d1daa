"""Analyses files in worker processes, so that all cores work and a crash costs one file."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Future, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from bigolens.analysis import Analysis
from bigolens.cli.targets import Project, Target, functions_named
from bigolens.contracts.verdicts import Demand, Kind
from bigolens.inference.messages import Unit
from bigolens.inference.units import units_of
from bigolens.languages import language_of
from bigolens.languages.limits import MAX_BYTES
from bigolens.pipeline import Pipeline, guarded
from bigolens.processes.pool import Pool, worker_count
from bigolens.report import FileReport

_MOST_FILES_IN_BATCH = 16
_BATCHES_PER_WORKER = 16
_SECONDS_PER_FILE = 30
_BYTES_PER_SECOND = 4000


@dataclass(slots=True)
class Draft:
    """A file's result before the model has joined and the constraints are judged."""

    report: FileReport
    demands: list[Demand] = field(default_factory=list)
    units: list[Unit] = field(default_factory=list)
    dependencies: dict[str, str] = field(default_factory=dict)


_DRAFTS = msgspec.msgpack.Decoder(list[Draft])
_pipeline: tuple[Project, Pipeline] | None = None


class Workers:
    """`wants_units` says for which files the model will be asked: `all`, `constrained` or `none`."""

    def __init__(self, targets: list[Target], wants_units: str, jobs: int | None) -> None:
        self._count = min(worker_count(jobs), len(targets))
        self._wants_units = wants_units
        size = min(_MOST_FILES_IN_BATCH, len(targets) // (self._count * _BATCHES_PER_WORKER) + 1)
        self._start([targets[start : start + size] for start in range(0, len(targets), size)], self._count)

    def drafts(self) -> Iterator[list[tuple[Target, Draft]]]:
        """Batches, as they are finished."""
        lost: list[Target] = []
        for future in as_completed(self._batches):
            batch = self._batches.pop(future)
            try:
                yield list(zip(batch, _DRAFTS.decode(future.result()), strict=True))
            except BrokenProcessPool:
                lost += batch
        self._pool.shutdown()
        if lost:
            yield from self._one_by_one(lost)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _start(self, batches: list[list[Target]], count: int) -> None:
        self._pool = Pool(count, _prepare)
        self._batches: dict[Future[bytes], list[Target]] = {
            self._pool.submit(_analyze, batch, self._wants_units): batch for batch in batches
        }

    def _one_by_one(self, targets: list[Target]) -> Iterator[list[tuple[Target, Draft]]]:
        """A dead process fails every waiting batch, so the file to blame is found by going on singly."""
        self._start([], 1)
        for target in targets:
            try:
                (draft,) = _DRAFTS.decode(self._pool.submit(_analyze, [target], self._wants_units).result())
            except BrokenProcessPool:
                fault = "internal error: the process that analysed it died, perhaps for lack of memory"
                draft = Draft(FileReport("", language_of(target.path), fault, internal_errors=[fault]))
                self._start([], 1)
            yield [(target, draft)]
        self._pool.shutdown()


def _prepare() -> None:
    gc.freeze()  # what was imported is never garbage
    gc.enable()


def _analyze(targets: list[Target], wants_units: str) -> bytes:
    global _pipeline
    drafts = []
    for target in targets:
        with _time_limit(target):
            draft = _draft(target, wants_units)
        if draft.report.internal_errors:
            _pipeline = None  # the fault may have left it half-way through a change
        drafts.append(msgspec.Raw(_encoded(draft)))
    return msgspec.msgpack.encode(drafts)


@contextmanager
def _time_limit(target: Target) -> Iterator[None]:
    """The analysis has its own limits on work; this is for a fault that gets past them. Windows has no such timer."""
    seconds = _SECONDS_PER_FILE
    with suppress(OSError):
        size = len(target.content.text) if target.content else os.path.getsize(target.path)
        seconds += min(size, MAX_BYTES) // _BYTES_PER_SECOND

    def interrupt(*_: object) -> None:
        raise TimeoutError(f"stopped after {seconds} s of processor time")

    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, interrupt)
        signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    yield
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, 0)


def _encoded(draft: Draft) -> bytes:
    try:
        return msgspec.msgpack.encode(draft)
    except UnicodeEncodeError:
        problem = "its name, or that of a file it uses, is not valid UTF-8"
        return msgspec.msgpack.encode(Draft(FileReport("", draft.report.language, problem)))


def _draft(target: Target, wants_units: str) -> Draft:
    global _pipeline
    if _pipeline is None or _pipeline[0] != target.project:
        _pipeline = target.project, Pipeline([Path(target.project.root)], target.project.settings)
    pipeline = _pipeline[1]
    content = target.content
    result = pipeline.analyze_text(target.path, *content) if content else pipeline.analyze_file(target.path)
    if not result.analysis:
        return Draft(result.report)
    draft = Draft(result.analysis.report, result.demands)
    with guarded(draft.report, "the search for dependencies"):
        draft.dependencies = pipeline.workspace.dependencies(target.path)
    if target.explained is not None:
        with guarded(draft.report, "the explanation"):
            _explain(result.analysis, target.explained)
    if target.project.settings.model and (wants_units == "all" or (wants_units == "constrained" and result.demands)):
        with guarded(draft.report, "the model's input"):
            units = units_of(result.analysis)
            seeks_algorithm = any(each.kind in (Kind.REQUIRE, Kind.FORBID) for each in draft.demands)
            if not units:
                draft.report.withdrawn = []  # The model has nothing to say.
            elif wants_units == "all" or seeks_algorithm or any(unit.time or unit.space for unit in units):
                draft.units = units
    return draft


def _explain(analysis: Analysis, wanted: str) -> None:
    from bigolens.explanation.building import explain

    report, summaries = analysis.report, list(analysis.summaries.values())
    for position in functions_named(wanted, report) if wanted else range(len(summaries)):
        report.functions[position].breakdown = explain(analysis, summaries[position])
    # A file that costs what one of its functions does needs no breakdown of its own.
    program = analysis.program
    if report.program and not wanted and program not in summaries and (program.time.sizes or not summaries):
        report.program.breakdown = explain(analysis, program)
