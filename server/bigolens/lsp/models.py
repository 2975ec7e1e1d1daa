"""Which model serves each workspace folder, its retraining, and the status that the client shows."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, Any

from bigolens import labels
from bigolens.files import replace_file
from bigolens.lsp import tasks
from bigolens.lsp.options import Options
from bigolens.lsp.protocol import Failure

if TYPE_CHECKING:
    from bigolens.cache import Cache
    from bigolens.inference.client import ModelClient
    from bigolens.inference.messages import Prediction, Unit

_RESET = "last-reset"
"""A file that each reset changes, which is how a retraining in another window learns of it."""
_RESET_PAUSE = 0.25


@dataclass(eq=False)
class _Model:
    stamp: tuple[int, int] | None
    client: ModelClient
    waiting: int = 0
    has_failed: bool = False


def retrained_folder(workspace: Path) -> Path:
    return labels.private_folder(workspace) / "model"


def _last_reset(workspace: Path) -> bytes | None:
    mark = labels.private_folder(workspace) / _RESET
    return mark.read_bytes() if mark.exists() else None


def _stamp(folder: Path | None) -> tuple[int, int] | None:
    """A model is whole once its `config.json` is there, and retraining puts a new one in its place."""
    try:
        return ((found := (folder / "config.json").stat()).st_ino, found.st_mtime_ns) if folder else None
    except OSError:
        return None


class Models:
    def __init__(self, on_problem: Callable[[str], None], on_status: Callable[[dict[str, str | None]], None]) -> None:
        self.options = Options()
        self._on_problem = on_problem
        self._on_status = on_status
        self._running: dict[Path | None, _Model] = {}
        self.workspace: Path | None = None
        """The folder that the status is about."""
        self._is_training = False
        self._last_problem: str | None = None
        self._status: dict[str, str | None] = {}

    @cached_property
    def cache(self) -> Cache:
        from bigolens.cache import Cache

        return Cache(self._on_problem)

    def configure(self, options: Options) -> bool:
        """Whether that changed anything about the model."""
        before, self.options = self.options, options
        has_changed = any(getattr(before, name) != getattr(options, name) for name in _OWN_OPTIONS)
        self.reload() if has_changed else self._announce()
        return has_changed

    def folder_for(self, workspace: Path | None) -> Path | None:
        """None for the shipped model."""
        if workspace and _stamp(own := retrained_folder(workspace)):
            return own
        return self.options.model_path

    async def predict(self, workspace: Path | None, units: list[Unit], is_urgent: bool) -> list[Prediction] | None:
        model = self._model(self.folder_for(workspace))
        self.workspace = workspace if is_urgent else self.workspace
        model.waiting += 1
        self._announce()
        try:
            predictions = await asyncio.wrap_future(model.client.predict(units, is_urgent))
            model.has_failed |= predictions is None
            return predictions
        finally:
            model.waiting -= 1
            self._announce()

    async def retrain(self, workspace: Path, report: tasks.Report) -> dict[str, Any]:
        """The trainer's last word. Its model takes over in one step, unless any window has asked for a reset since."""
        from bigolens.inference import folder

        if self._is_training:
            raise Failure("The model is being retrained already.")
        last_reset = _last_reset(workspace)
        with TemporaryDirectory(prefix="bigolens-", ignore_cleanup_errors=True) as scratch:
            draft = Path(scratch, "model")
            training = asyncio.ensure_future(self._train(workspace, draft, report))
            self._is_training, self.workspace = True, workspace
            self._announce()
            try:
                while not training.done() and _last_reset(workspace) == last_reset:
                    await asyncio.wait([training], timeout=_RESET_PAUSE)
                with labels.lock(workspace):
                    if _last_reset(workspace) != last_reset:
                        message = "Retraining stopped, because the model was reset."
                        return {"activated": False, "cancelled": True, "message": message}
                    if training.result()["activated"]:
                        folder.copy(draft, retrained_folder(workspace))
                return training.result()
            except folder.ModelError as error:
                raise Failure(str(error)) from None
            finally:
                training.cancel()
                await asyncio.gather(training, return_exceptions=True)
                self._is_training = False
                self._announce()

    async def _train(self, workspace: Path, output: Path, report: tasks.Report) -> dict[str, Any]:
        arguments = ["train", "--labels", str(workspace / labels.FILE_NAME), "--workspace", str(workspace)]
        arguments += ["--output", str(output), "--device", self.options.model_device, "--progress", "json"]
        async with tasks.child("Retraining", "bigolens_training", *arguments) as lines:
            async for line in lines:
                if line.pop("done", False):
                    return line
                report(line["progress"], line["message"])
        raise Failure("Retraining ended without a result.")

    def reset(self, workspace: Path) -> bool:
        """Whether there was a retrained model to delete."""
        own = retrained_folder(workspace)
        with labels.lock(workspace):
            replace_file(own.with_name(_RESET), os.urandom(16))
            if not _stamp(own):
                return False
            (own / "config.json").unlink()
            shutil.rmtree(own)
        self.workspace = workspace
        self.reload()
        return True

    def reload(self) -> None:
        self._last_problem = None
        for folder in [*self._running]:
            self._retire(folder)
        self._announce()

    def close(self) -> None:
        for model in self._running.values():
            model.client.close()

    def _model(self, folder: Path | None) -> _Model:
        from bigolens.inference.client import ModelClient

        stamp = _stamp(folder)  # another editor may have retrained it
        if folder in self._running and self._running[folder].stamp != stamp:
            self._retire(folder)
        if folder not in self._running:
            self._running[folder] = _Model(
                stamp, ModelClient(folder, self.options.model_device, self.cache, self._tell)
            )
        return self._running[folder]

    def _retire(self, folder: Path | None) -> None:
        Thread(target=self._running.pop(folder).client.close, daemon=True).start()

    def _tell(self, problem: str) -> None:
        is_new, self._last_problem = problem != self._last_problem, problem
        if is_new:  # Each folder's model may fail for the same reason.
            self._on_problem(problem)

    def _announce(self) -> None:
        folder = self.folder_for(self.workspace)
        model = self._running.get(folder)
        device = model.client.device if model else None
        kind = "shipped" if folder is None else "custom" if folder == self.options.model_path else "retrained"
        status = {"state": "ready", "device": device, "model": kind, "message": None}
        if self._is_training:
            status["state"] = "training"
        elif not self.options.model_enabled or (model and model.has_failed):
            message = self._last_problem if self.options.model_enabled else "The model is off in the settings."
            status = {"state": "analysisOnly", "device": None, "model": None, "message": message}
        elif model and model.waiting and device is None:
            status["state"] = "loading"
        if status != self._status:
            self._status = status
            self._on_status(status)


_OWN_OPTIONS = ("model_enabled", "model_device", "model_path")
