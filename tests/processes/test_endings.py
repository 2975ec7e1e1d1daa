"""However a command ends, nothing that it started stays behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from bigolens.processes import pool
from lsp.editing import COLLATZ, NO_MODEL, Editor, eventually

# Stand-ins for long work, which say when they have begun. Every Python of the command imports this file as it starts.
BUSY = """\
import multiprocessing, os, pathlib, sys

def busy(*_):
    pathlib.Path(os.environ["BEGUN"], str(os.getpid())).touch()
    while True:
        pass

if "bigolens.inference.worker" in sys.orig_argv:
    busy()
if os.environ["BUSY_IN"] == "analysis":
    from bigolens.pipeline import Pipeline
    Pipeline.analyze_file = busy
if method := os.environ.get("START_METHOD"):
    multiprocessing.set_start_method(method, force=True)
"""
PREPARING = """\
from pathlib import Path
from bigolens.processes import leave
from bigolens_training.preparation import prepare

try:
    prepare([], {}, [Path()] * 9, False, 0)
except KeyboardInterrupt:
    leave(130)
"""
SPAWNING = """\
import os, pathlib, subprocess
helper = subprocess.Popen(["sleep", "600"])
pathlib.Path(os.environ["BEGUN"], str(helper.pid)).touch()
while True: pass
def f(n: int): pass
"""
ANALYZE = ("-m", "bigolens", "analyze", ".", "--jobs", "2")
ENDINGS = {
    "Ctrl+C": lambda process: os.killpg(process.pid, signal.SIGINT),
    "SIGINT": lambda process: process.send_signal(signal.SIGINT),
    "SIGTERM": lambda process: process.terminate(),
    "SIGKILL": lambda process: process.kill(),
}


class Scene:
    def __init__(self, folder):
        self.project, self.begun, site = (folder / name for name in ("project", "begun", "site"))
        for each in self.project, self.begun, site:
            each.mkdir()
        (site / "sitecustomize.py").write_text(BUSY)
        for name in "a.py", "b.py":
            (self.project / name).write_text(COLLATZ)
        places = {"PYTHONPATH": site, "BEGUN": self.begun, "BIGOLENS_CACHE_DIR": folder / "cache", "TMPDIR": folder}
        self.environment = os.environ | {name: str(path) for name, path in places.items()} | {"BUSY_IN": "analysis"}

    def end(self, ending, *arguments, **environment):
        """Starts Python, and ends it in the middle of its work."""
        command, environment = [sys.executable, *arguments], self.environment | environment
        process = subprocess.Popen(
            command,
            cwd=self.project,
            env=environment,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
        )
        with self.leaving_nothing(process):
            ENDINGS[ending](process)
            status = process.wait(20)
        assert status == {"SIGTERM": -signal.SIGTERM, "SIGKILL": -signal.SIGKILL}.get(ending, 130)
        assert b"Traceback" not in process.communicate()[1]

    @contextmanager
    def leaving_nothing(self, process):
        begun = eventually(lambda: [int(each.name) for each in self.begun.iterdir()])
        family = psutil.Process(process.pid).children(recursive=True)
        try:
            assert set(begun) <= {each.pid for each in family}
            yield
            deadline = time.monotonic() + 20
            while (alive := [each for each in family if is_alive(each)]) and time.monotonic() < deadline:
                time.sleep(0.02)
            assert [each.cmdline() for each in alive] == []
        finally:
            for each in process, *family:
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


@pytest.mark.parametrize("ending", ENDINGS)
def test_workers_end_with_the_command(scene, ending):
    scene.end(ending, *ANALYZE, "--no-model")


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_workers_end_when_started_as_on_windows_and_macos_or_by_newer_pythons(scene, method):
    scene.end("SIGKILL", *ANALYZE, "--no-model", START_METHOD=method)


@pytest.mark.parametrize("ending", ["Ctrl+C", "SIGKILL"])
def test_a_model_that_is_still_loading_ends_with_the_command(scene, ending):
    scene.end(ending, *ANALYZE, BUSY_IN="model")


@pytest.mark.parametrize("ending", ["Ctrl+C", "SIGKILL"])
def test_the_preparation_of_training_ends_at_once(scene, ending):
    scene.end(ending, "-c", PREPARING)


def test_what_the_measured_code_started_ends_with_a_killed_command(scene):
    (scene.project / "a.py").write_text(SPAWNING)
    scene.end("SIGKILL", "-m", "bigolens", "measure", "a.py", "f", "--allow-io", BUSY_IN="the measured code")


@pytest.mark.parametrize("ending", ["cancel", "kill"])
def test_the_survey_and_its_workers_end_with_the_server(scene, tmp_path, ending):
    editor = Editor(scene.project, tmp_path / "log", env=scene.environment)
    editor.initialize([scene.project], {}, NO_MODEL)
    number, _ = editor.begin("analyzeWorkspace")
    with scene.leaving_nothing(editor.process):
        editor.process.kill() if ending == "kill" else editor.notify("$/cancelRequest", {"id": number})
    editor.process.wait()
    editor.close()


@pytest.mark.parametrize(("platform", "expected"), [("win32", [61, 61, 8]), ("linux", [128, 100, 8])])
def test_only_windows_limits_the_number_of_workers(monkeypatch, platform, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    monkeypatch.setattr(sys, "platform", platform)
    assert [pool.worker_count(wanted) for wanted in (None, 100, 8)] == expected
