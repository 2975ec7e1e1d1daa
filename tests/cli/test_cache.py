import os
import pickle
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import diskcache
import pytest

import bigolens
from bigolens.cache import Cache


@pytest.fixture
def problems(tmp_path, monkeypatch):
    monkeypatch.setenv("BIGOLENS_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("bigolens.cache._PATIENCE_SECONDS", 1.0)
    return []


def filled(problems):
    """A cache with one entry, written by a process that has ended."""
    code = "from bigolens.cache import Cache; Cache(print).set('key', b'value' * 100)"
    subprocess.run([sys.executable, "-c", code], check=True)
    return Cache(problems.append)


def database(cache):
    return closing(sqlite3.connect(cache.folder / "cache.db", isolation_level=None))


def test_round_trip_and_clear(problems):
    cache = Cache(problems.append)
    large = os.urandom(200_000)
    cache.set("large", large)
    cache.set("empty", b"")
    assert (cache.get("large"), cache.get("empty"), cache.get("other")) == (large, b"", None)
    cache.clear()
    assert (cache.get("large"), problems) == (None, [])


def test_lives_in_the_users_cache_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("BIGOLENS_CACHE_DIR", raising=False)
    monkeypatch.chdir(tmp_path)
    assert "bigolens" in Cache(print).folder.parts
    assert not Cache(print).folder.is_relative_to(tmp_path)


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_pickled_rows_are_not_loaded(problems, tmp_path):
    cache = filled(problems)
    payload = pickle.dumps(MakesFolder(tmp_path / "unpickled"))
    with database(cache) as connection:
        connection.execute("UPDATE Cache SET mode = ?, value = ?", (diskcache.core.MODE_PICKLE, payload))
    assert cache.get("key") is None
    assert not (tmp_path / "unpickled").exists()


def damage_header(cache):
    (cache.folder / "cache.db").write_bytes(b"no database" * 1000)


def damage_entries(cache):
    """Opening still works; reading does not."""
    with database(cache) as connection:
        ((page,),) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'Cache'")
        ((size,),) = connection.execute("PRAGMA page_size")
    with open(cache.folder / "cache.db", "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


def damage_value(cache):
    with database(cache) as connection:
        ((value,),) = connection.execute("SELECT value FROM Cache")
        connection.execute("UPDATE Cache SET value = ?", (value[:-1] + bytes([value[-1] ^ 1]),))


@pytest.mark.parametrize("damage", [damage_header, damage_entries, damage_value])
def test_damage_is_told_once_and_heals(problems, damage):
    cache = filled(problems)
    damage(cache)
    assert [cache.get("key"), cache.set("key", b"x"), cache.get("key")] == [None] * 3
    assert len(problems) == 1
    assert "damaged" in problems[0]
    later = Cache(problems.append)
    later.set("key", b"new")
    assert (later.get("key"), len(problems)) == (b"new", 1)


@pytest.mark.parametrize("obstacle", ["file", "read-only"])
def test_unusable_folder(problems, tmp_path, obstacle):
    if obstacle == "file":
        (tmp_path / "results").touch()
    elif os.geteuid() == 0:
        # Permissions do not bind root, but SQLite fails the same way where it cannot create its file.
        (tmp_path / "results" / "cache.db").mkdir(parents=True)
    else:
        (tmp_path / "results").mkdir(0o500)
    cache = Cache(problems.append)
    assert [cache.set("key", b"x"), cache.get("key"), cache.clear()] == [None] * 3
    assert len(problems) == 1
    assert "cannot be opened" in problems[0]


@pytest.mark.parametrize("is_open", [False, True])
def test_lock_is_not_waited_for(problems, is_open):
    cache = filled(problems)
    if is_open:
        assert cache.get("key")
    with database(cache) as connection:
        connection.execute("BEGIN IMMEDIATE")
        start = time.monotonic()
        for number in range(100):
            cache.set(str(number), b"x")
        assert time.monotonic() - start < 30
        assert bool(cache.get("key")) == is_open
    assert len(problems) == 1
    assert "lock" in problems[0]


def test_full_disk_keeps_what_is_stored(problems):
    cache = filled(problems)
    assert cache.get("key")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        cache.set("large", os.urandom(1_000_000))
        cache.set("larger", os.urandom(2_000_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (cache.get("key"), cache.get("large")) == (b"value" * 100, None)
    assert len(problems) == 1
    assert "cannot be written" in problems[0]


def test_several_writers_lose_nothing(problems):
    code = """
import sys, bigolens.cache
bigolens.cache._PATIENCE_SECONDS = 30  # the test machine may be busy
cache = bigolens.cache.Cache(sys.exit)
for number in range(100):
    cache.set(f"{sys.argv[1]}{number}", b"x")
"""
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    cache = Cache(problems.append)
    assert all(cache.get(f"{name}{number}") for name in "abcd" for number in range(100))


def test_analyser_version_follows_code_and_data(tmp_path):
    copy = shutil.copytree(Path(bigolens.__file__).parent, tmp_path / "bigolens")
    command = [sys.executable, "-c", "from bigolens.cache import analyser_version; print(analyser_version())"]
    versions = [subprocess.check_output(command, cwd=tmp_path) for _ in range(2)]
    for name in ("bounds/algebra.py", "library/operations.toml"):
        (copy / name).write_bytes((copy / name).read_bytes() + b"\n")
        versions.append(subprocess.check_output(command, cwd=tmp_path))
    assert versions[0] == versions[1]
    assert len(set(versions)) == 3
