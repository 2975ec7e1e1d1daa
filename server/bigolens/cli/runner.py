"""Gets each target's finished report: from the cache if that is current, else from the workers and the model."""

from __future__ import annotations

import hashlib
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from bigolens.cache import Cache, analyser_version
from bigolens.cli.freshness import Freshness
from bigolens.cli.targets import Target
from bigolens.cli.terminal import complain, with_progress
from bigolens.languages.limits import Refusal
from bigolens.languages.sources import read_bytes
from bigolens.report import FileReport

if TYPE_CHECKING:
    from concurrent.futures import Future

    from bigolens.cli.drafting import Draft
    from bigolens.inference.client import ModelClient
    from bigolens.inference.messages import Prediction

_FILES_THAT_NEED_MODEL = 10
"""Among this many changed files, some function will be new to the model."""


class _Entry(NamedTuple):
    report: FileReport
    dependencies: list[str]
    used: str | None
    """These two are as in a `Draft`."""


_ENTRY = msgspec.msgpack.Decoder(_Entry)


class Runner:
    """`model_for` says for which files the model is asked: `all`, `constrained` or `none`."""

    def __init__(self, options: Namespace, model_for: str) -> None:
        self._jobs = options.jobs
        self._model_for = model_for
        self._cache = None if options.no_cache else Cache(complain)
        self._model = None if model_for == "none" else _model_client(options, self._cache)

    def close(self) -> None:
        if self._model:
            self._model.close()

    def run(self, targets: list[Target], is_cached: bool = True) -> list[FileReport]:
        """In the order of `targets`, with progress on standard error if it takes long."""
        reports = with_progress(self.reports(targets, is_cached), len(targets))
        done = {target.path: report for target, report in reports}
        return [done[target.path] for target in targets]

    def reports(self, targets: list[Target], is_cached: bool = True) -> Iterator[tuple[Target, FileReport]]:
        """As they are ready, cached ones first."""
        keys: dict[str, str | None] = {}
        missing = []
        freshness = Freshness(self._cache) if self._cache and is_cached else None
        for target in targets:
            key = keys[target.path] = self._key(target) if freshness else None
            entry = self._cached(key) if key else None
            if entry and freshness and freshness.holds(entry.dependencies, entry.used):
                yield target, entry.report
            else:
                missing.append(target)
        for target, entry, is_complete in self._fresh(missing, freshness) if missing else ():
            # The file may have been saved since its key was made.
            if self._cache and freshness and is_complete and (key := keys[target.path]) and key == self._key(target):
                self._cache.set(key, msgspec.msgpack.encode(entry))
            yield target, entry.report
        if freshness:
            freshness.save()

    def _key(self, target: Target) -> str | None:
        if target.content or target.explained is not None:
            return None
        try:
            digest = hashlib.sha256(read_bytes(target.path))
        except Refusal:
            return None
        model = self._model and (self._model.version, self._model_for)
        digest.update(ascii((target.path, target.project, model, analyser_version())).encode())
        return f"report:{digest.hexdigest()}"

    def _cached(self, key: str) -> _Entry | None:
        if not (stored := self._cache and self._cache.get(key)):
            return None
        try:
            return _ENTRY.decode(stored)
        except msgspec.DecodeError:
            return None

    def _fresh(self, targets: list[Target], freshness: Freshness | None) -> Iterator[tuple[Target, _Entry, bool]]:
        """The model works on one batch while the workers go on with the next."""
        from bigolens.cli.workers import Workers

        waiting: deque[tuple[list[tuple[Target, Draft]], Future[list[Prediction] | None]]] = deque()
        surveyed = freshness.surveyed(target.project.root for target in targets) if freshness else None
        with closing(Workers(targets, self._model_for, self._jobs, surveyed)) as workers:
            if self._model and self._model_for == "all" and len(targets) > _FILES_THAT_NEED_MODEL:
                self._model.warm_up()
            for analysed, done in workers.batches():
                batch = list(zip(analysed, done.drafts, strict=True))
                if freshness:
                    freshness.keep(done.records, done.surveyed)
                if self._model and (units := [unit for _, draft in batch for unit in draft.units]):
                    waiting.append((batch, self._model.predict(units)))
                else:
                    yield from _finished(batch, [])
                while waiting and waiting[0][1].done():
                    batch, answer = waiting.popleft()
                    yield from _finished(batch, answer.result())
        for batch, answer in waiting:
            yield from _finished(batch, answer.result())


def _model_client(options: Namespace, cache: Cache | None) -> ModelClient:
    from bigolens.inference.client import ModelClient

    return ModelClient(options.model, options.device, cache, complain)


def _finished(
    batch: list[tuple[Target, Draft]], predictions: list[Prediction] | None
) -> Iterator[tuple[Target, _Entry, bool]]:
    """With each result, whether it is complete enough to keep."""
    from bigolens.contracts.verdicts import judge
    from bigolens.inference.join import join
    from bigolens.pipeline import guarded

    start = 0
    for target, draft in batch:
        report, end = draft.report, start + len(draft.units)
        if predictions and draft.units:
            with guarded(report, "joining the model's results"):
                report = join(report, draft.units, predictions[start:end])
        start = end
        report = judge(report, draft.demands)
        lacks_model = predictions is None and bool(draft.units)
        is_complete = not (report.error or report.internal_errors or lacks_model)
        yield target, _Entry(report, draft.dependencies, draft.used), is_complete
