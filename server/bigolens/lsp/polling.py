"""Notices changes on disk where the client does not: it may watch nothing, and never watches beyond its folders."""

import asyncio
import os
from collections.abc import Callable

from bigolens import labels, settings
from bigolens.lsp.engine import folder_of
from bigolens.lsp.models import retrained_folder
from bigolens.lsp.session import Session

_SECONDS = 2


async def poll(session: Session, client_watches: bool, on_change: Callable[[list[str]], None]) -> None:
    def own_files() -> set[str]:
        names = () if client_watches else (labels.FILE_NAME, *settings.FILE_NAMES)
        return {str(folder / name) for folder in session.folders for name in names}

    before = _stamps(own_files())
    while True:
        await asyncio.sleep(_SECONDS)
        unwatched = [path for path in session.documents if not (client_watches and folder_of(path, session.folders))]
        paths = own_files() | (await session.consulted(unwatched) if unwatched else set())
        now = await asyncio.to_thread(_stamps, paths)
        # A path that is new here may have changed since it was read, so it is looked at again.
        if changed := [path for path in now if now[path] != before.get(path)]:
            on_change(changed)
        before |= now


async def poll_models(session: Session) -> None:
    """Another window may retrain or reset a folder's model."""
    before: dict[str, tuple[int, int]] = {}
    while True:
        now = _stamps({str(retrained_folder(folder) / "config.json") for folder in session.folders})
        if any(before.get(path, stamp) != stamp for path, stamp in now.items()):
            session.model_changed()
        before = now
        await asyncio.sleep(_SECONDS)


def _stamps(paths: set[str]) -> dict[str, tuple[int, int]]:
    def stamp(path: str) -> tuple[int, int]:
        try:
            return (found := os.stat(path)).st_mtime_ns, found.st_size
        except (OSError, ValueError):
            return 0, 0

    return {path: stamp(path) for path in paths}
