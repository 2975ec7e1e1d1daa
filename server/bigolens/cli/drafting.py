"""What a worker process does: it analyses batches of files with one pipeline."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from bigolens.analysis import Analysis
from bigolens.cli.targets import Project, Target, functions_named
from bigolens.contracts.verdicts import Demand, Kind
from bigolens.inference.messages import Unit
from bigolens.languages.limits import MAX_BYTES
from bigolens.pipeline import Pipeline, guarded
from bigolens.report import FileReport
from bigolens.workspace.disk import Disk
from bigolens.workspace.surveyed import Surveyed, SurveyMemory

_SECONDS_PER_FILE = 30
_BYTES_PER_SECOND = 4000


@dataclass(slots=True)
class Draft:
    """A file's result before the model has joined and the constraints are judged."""

    report: FileReport
    demands: list[Demand] = field(default_factory=list)
    units: list[Unit] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    """The keys of their records."""
    used: str | None = None
    """The files whose code was used, with a NUL between them. The others were only searched for names."""


@dataclass(slots=True)
class Batch:
    number: int
    drafts: list[Draft]
    records: dict[str, dict[str, str]] = field(default_factory=dict)
    """The answers behind the drafts' dependencies, unless this process has sent them before."""
    surveyed: Surveyed = field(default_factory=Surveyed)


class Drafter:
    """`wants_units` says for which files the model will be asked: `all`, `constrained` or `none`.

    Without `surveyed`, nothing will be cached.
    """

    def __init__(self, wants_units: str, most_idle_bytes: int, surveyed: Surveyed | None) -> None:
        self._wants_units, self._most_idle_bytes = wants_units, most_idle_bytes
        self._memory = None if surveyed is None else SurveyMemory(surveyed)
        self._pipeline: tuple[Project, Pipeline] | None = None
        self._sent: set[str] = set()

    def encoded_batch(self, number: int, targets: list[Target]) -> bytes:
        batch = Batch(number, [])
        for target in targets:
            with _time_limit(target):
                draft = self._draft(target, batch)
            if draft.report.internal_errors:
                self._pipeline = None  # the fault may have left it half-way through a change
            batch.drafts.append(draft)
        if self._memory:
            batch.surveyed = self._memory.take_learned()
        try:
            return msgspec.msgpack.encode(batch)
        except UnicodeEncodeError:
            return msgspec.msgpack.encode(_without_bad_names(batch))

    def _pipeline_of(self, project: Project) -> Pipeline:
        if self._pipeline is None or self._pipeline[0] != project:
            self._pipeline = project, Pipeline([Path(project.root)], project.settings, Disk(self._memory))
            self._pipeline[1].workspace.most_idle_bytes = self._most_idle_bytes
        return self._pipeline[1]

    def _draft(self, target: Target, batch: Batch) -> Draft:
        pipeline, content = self._pipeline_of(target.project), target.content
        result = pipeline.analyze_text(target.path, *content) if content else pipeline.analyze_file(target.path)
        if not result.analysis:
            return Draft(result.report)
        draft = Draft(result.analysis.report, result.demands)
        if self._memory:
            with guarded(draft.report, "the search for dependencies"):
                records = pipeline.workspace.dependencies(target.path)
                draft.dependencies = [record.key for record in records]
                batch.records |= {record.key: record.answers for record in records if record.key not in self._sent}
                self._sent.update(draft.dependencies)
                if not result.demands:  # Grading reads code through stores of its own.
                    used = result.analysis.store.modules_behind(result.uses)
                    draft.used = "\0".join(sorted(module.path for module in used))
        if target.explained is not None:
            with guarded(draft.report, "the explanation"):
                _explain(result.analysis, target.explained)
        is_wanted = self._wants_units == "all" or (self._wants_units == "constrained" and result.demands)
        if target.project.settings.model and is_wanted:
            with guarded(draft.report, "the model's input"):
                self._add_units(draft, result.analysis)
        return draft

    def _add_units(self, draft: Draft, analysis: Analysis) -> None:
        from bigolens.inference.units import units_of

        units = units_of(analysis)
        seeks_algorithm = any(each.kind in (Kind.REQUIRE, Kind.FORBID) for each in draft.demands)
        if not units:
            draft.report.withdrawn = []  # The model has nothing to say.
        elif self._wants_units == "all" or seeks_algorithm or any(unit.time or unit.space for unit in units):
            draft.units = units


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


def _without_bad_names(batch: Batch) -> Batch:
    """A result whose record is left out is never taken from the cache."""
    problem = "its name, or that of a file it uses, is not valid UTF-8"
    batch.drafts = [
        draft if _is_encodable(draft) else Draft(FileReport("", draft.report.language, problem))
        for draft in batch.drafts
    ]
    batch.records = {key: answers for key, answers in batch.records.items() if _is_encodable(answers)}
    return batch


def _is_encodable(item: object) -> bool:
    try:
        return bool(msgspec.msgpack.encode(item))
    except UnicodeEncodeError:
        return False


def _explain(analysis: Analysis, wanted: str) -> None:
    from bigolens.explanation.building import explain

    report, summaries = analysis.report, list(analysis.summaries.values())
    for position in functions_named(wanted, report) if wanted else range(len(summaries)):
        report.functions[position].breakdown = explain(analysis, summaries[position])
    # A file that costs what one of its functions does needs no breakdown of its own.
    program = analysis.program
    if report.program and not wanted and program not in summaries and (program.time.sizes or not summaries):
        report.program.breakdown = explain(analysis, program)
