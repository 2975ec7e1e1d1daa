"""A store of bytes in the user's cache folder. Whatever goes wrong with it, the caller just sees misses."""

import hashlib
import os
import shutil
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock, Thread

import diskcache
import platformdirs

from bigolens.languages.registry import LANGUAGES

_PATIENCE_SECONDS = 2.0
_PAUSE_SECONDS = 60.0


@cache
def analyser_version() -> str:
    """It changes with any of the code and data that a result comes from."""
    digest = hashlib.sha256(sys.version.encode())
    for folder, inner, names in os.walk(os.path.dirname(__file__)):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        for path in sorted(os.path.join(folder, name) for name in names):
            state = os.stat(path)  # Reading them all would be a tenth of a cached run.
            digest.update(ascii((path, state.st_size, state.st_mtime_ns)).encode())
    for name in ("tree_sitter", *sorted({it.grammar.partition(":")[0] for it in LANGUAGES.values()})):
        # Installing rewrites this file, and asking for the package's version takes longer than a cached run.
        if (spec := find_spec(name)) and spec.origin:
            digest.update(f"{spec.origin}{os.stat(spec.origin).st_mtime_ns}".encode())
    return digest.hexdigest()


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """diskcache unpickles any row that is marked as pickled. Ours are all inline bytes."""

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> bytes | None:
        return value if mode == diskcache.core.MODE_RAW and isinstance(value, bytes) else None


class Cache:
    """Safe to share between threads. `on_problem` is told of the first failure only."""

    def __init__(self, on_problem: Callable[[str], None]) -> None:
        self.folder = Path(os.environ.get("BIGOLENS_CACHE_DIR") or platformdirs.user_cache_dir("bigolens")) / "results"
        self._on_problem = on_problem
        self._has_complained = False
        self._store: diskcache.Cache | None = None
        self._opening = Lock()
        self._paused_until = {"read": 0.0, "written": 0.0}

    def get(self, key: str) -> bytes | None:
        with self._guard("read"):
            if (store := self._open("read")) is not None and (packed := store.get(key)):
                return zlib.decompress(packed)
        return None

    def set(self, key: str, value: bytes) -> None:
        with self._guard("written"):
            if (store := self._open("written")) is not None:
                # Compressing also adds the checksum that SQLite lacks.
                store.set(key, zlib.compress(value, 1))

    def clear(self) -> None:
        with self._guard("written"):
            if (store := self._open("written")) is not None:
                store.clear()

    def _open(self, action: str) -> diskcache.Cache | None:
        with self._opening:
            if time.monotonic() < self._paused_until[action]:
                return None
            if self._store is None:
                # diskcache waits a minute on another process's lock when it opens, whatever its timeout.
                opener = Thread(target=self._connect, daemon=True)
                opener.start()
                opener.join(_PATIENCE_SECONDS)
                if opener.is_alive():
                    self._fail("opened", diskcache.Timeout())
            return self._store

    def _connect(self) -> None:
        with self._guard("opened"):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            store = diskcache.Cache(self.folder, _PATIENCE_SECONDS, _BytesOnly, disk_min_file_size=sys.maxsize)
            self._store, self._paused_until = store, dict.fromkeys(self._paused_until, 0.0)

    @contextmanager
    def _guard(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a damaged database makes diskcache raise almost anything
            self._fail(action, error)

    def _fail(self, action: str, error: Exception) -> None:
        if type(error) in (sqlite3.DatabaseError, zlib.error):
            self._store = None
            shutil.rmtree(self.folder, ignore_errors=True)
            message = f"The cache in {self.folder} was damaged and has been emptied."
        else:
            cause = "another process holds its lock" if isinstance(error, diskcache.Timeout) else error
            message = f"The cache in {self.folder} cannot be {action} ({cause}). Going on without it."
        for paused in ("written",) if action == "written" else self._paused_until:
            self._paused_until[paused] = time.monotonic() + _PAUSE_SECONDS
        if not self._has_complained:
            self._has_complained = True
            self._on_problem(message)
