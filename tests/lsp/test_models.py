import os
import shutil
from contextlib import suppress

import psutil
import pytest

from benchmarks.client import ResponseError
from bigolens.inference.folder import SHIPPED
from bigolens.lsp.models import retrained_folder
from lsp.editing import COLLATZ, LINEAR, TOTAL, eventually, span

STATUS = "bigolens/status"
TRAINER = """\
import json, pathlib, shutil, subprocess, sys, time
from bigolens.inference.folder import SHIPPED

given = dict(zip(sys.argv[2::2], sys.argv[3::2]))
plan = pathlib.Path(given["--labels"]).with_name("plan").read_text()
helper = plan == "hang" and subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid
print(json.dumps({"progress": 0.5, "message": str(helper)}), flush=True)
if plan == "crash":
    sys.exit("out of memory")
time.sleep(600 * bool(helper))
if plan == "reset at the last moment":
    from bigolens.lsp.models import Models
    Models(print, print).reset(pathlib.Path(given["--workspace"]))
shutil.copytree(SHIPPED, given["--output"])
print(json.dumps({"done": True, "activated": True, "message": "Better."}))
"""


@pytest.fixture
def quick_trainer(tmp_path):
    """An environment whose trainer does at once what the workspace's file `plan` says."""
    (package := tmp_path / "trainer" / "bigolens_training").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "__main__.py").write_text(TRAINER)
    return os.environ | {"PYTHONPATH": str(package.parent)}


def state(editor, name, since=0):
    return editor.wait_for(STATUS, lambda status: status["state"] == name, since)


def model_workers(server):
    with suppress(psutil.NoSuchProcess):  # One that was retired may end meanwhile.
        return [child for child in server.children() if "bigolens.inference.worker" in child.cmdline()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_model_joins_later_and_its_death_is_told_once(start, tmp_path):
    (results := tmp_path / "cache" / "results").mkdir(parents=True)
    (results / "cache.db").write_bytes(b"not a database" * 1000)
    editor = start(options={"model": {"device": "cpu"}})
    editor.write("torch.py", "open('ran', 'w')")
    uri = editor.show("a.py", COLLATZ + TOTAL)
    assert editor.lenses(uri)[0].startswith("~O(") and "confidence" not in editor.hover(uri, 0, 5)
    state(editor, "loading")
    editor.wait_for("workspace/codeLens/refresh")
    assert editor.heard(STATUS)[-1] == {"state": "ready", "device": "cpu", "model": "shipped", "message": None}
    assert "% confidence" in editor.hover(uri, 0, 5)
    editor.edit(uri, (0, 0), (0, 0), "\n")
    assert "% confidence" in editor.hover(uri, 1, 5)

    server = psutil.Process(editor.process.pid)
    assert not (editor.folder / "ran").exists()
    assert not psutil.LINUX or not any("torch" in mapped.path for mapped in server.memory_maps())
    (worker,) = model_workers(server)
    worker.kill()
    editor.retype(uri, COLLATZ.replace("count += 1", "count += n") + TOTAL)
    assert "stopped unexpectedly" in state(editor, "analysisOnly")["message"]
    editor.retype(uri, COLLATZ.replace("count += 1", "count -= n") + TOTAL)
    assert editor.lenses(uri)[6] == LINEAR
    damaged, died = editor.warnings()
    assert "cache" in damaged and "analysis alone" in died

    seen = len(editor.received)
    editor.command("reloadModel")
    state(editor, "loading", seen)
    (worker,) = eventually(lambda: model_workers(server))
    editor.configure(model={"enabled": False})
    eventually(lambda: has_ended(worker))


def test_missing_model_leaves_the_analysis(start, tmp_path):
    editor = start(options={"model": {"path": str(tmp_path / "nowhere")}})
    uri = editor.show("a.py", TOTAL + COLLATZ)
    assert "holds no Big-O Lens model" in state(editor, "analysisOnly")["message"]
    assert editor.lenses(uri)[0] == LINEAR and len(eventually(editor.warnings)) == 1


def test_retrained_model_serves_its_own_folder_until_reset(start, folder, quick_trainer):
    editor = start(options={}, folders=[folder / "a", folder / "b"], env=quick_trainer)
    editor.write("b/plan", "finish")
    editor.write("bigolens_training/__init__.py", "open('ran', 'w')")
    result = editor.command("retrain", uri=(folder / "b").as_uri())
    assert result == {"activated": True, "cancelled": False, "message": "Better."}
    assert [(status["state"], status["model"]) for status in editor.heard(STATUS)[1:]] == [
        ("training", "shipped"),
        ("ready", "retrained"),
    ]
    assert editor.heard("$/progress")[1]["value"]["percentage"] == 50
    assert [path.name for path in (folder / "b").iterdir()] == ["plan"] and not (folder / "ran").exists()
    for name, model in (("a/a.py", "shipped"), ("b/a.py", "retrained")):
        seen = len(editor.received)
        editor.show(name, COLLATZ)
        assert state(editor, "loading", seen)["model"] == model
    assert "no retrained model" in editor.command("resetModel")["message"]
    editor.command("resetModel", uri=(folder / "b").as_uri())
    assert editor.heard(STATUS)[-1]["model"] == "shipped" and not retrained_folder(folder / "b").exists()


@pytest.mark.parametrize("how", ["progress", "request", "leaving", "killed"])
def test_cancelling_kills_the_trainer_and_keeps_the_model(start, folder, quick_trainer, how):
    shutil.copytree(SHIPPED, retrained_folder(folder))
    editor = start(env=quick_trainer)
    editor.write("plan", "hang")
    number, result = editor.begin("retrain", token=7)
    report = editor.wait_for("$/progress", lambda params: params["value"]["kind"] == "report")
    helper = psutil.Process(int(report["value"]["message"]))
    trainer = helper.parent()
    assert editor.lenses(editor.show("a.py", TOTAL)) == {0: LINEAR}
    with pytest.raises(ResponseError, match="already"):
        editor.command("retrain")
    if how == "progress":
        editor.notify("window/workDoneProgress/cancel", {"token": 7})
        assert result.result(60)["cancelled"]
    elif how == "request":
        editor.notify("$/cancelRequest", {"id": number})
        assert "canceled" in str(result.exception(60))
    else:
        editor.process.kill() if how == "killed" else editor.process.stdin.close()
        editor.process.wait(60)
    eventually(lambda: has_ended(helper) and has_ended(trainer))
    assert (retrained_folder(folder) / "config.json").exists()


@pytest.mark.parametrize("window", ["same", "second"])
def test_a_reset_stops_a_retraining(start, folder, quick_trainer, window):
    shutil.copytree(SHIPPED, retrained_folder(folder))
    editor = start(options={}, env=quick_trainer)
    editor.write("plan", "hang")
    _, result = editor.begin("retrain", token=7)
    report = editor.wait_for("$/progress", lambda params: params["value"]["kind"] == "report")
    helper = psutil.Process(int(report["value"]["message"]))
    (editor if window == "same" else start()).command("resetModel")
    assert "was reset" in result.result(60)["message"]
    eventually(lambda: has_ended(helper))
    assert editor.heard(STATUS)[-1]["model"] == "shipped" and not retrained_folder(folder).exists()


def test_a_second_window_follows_a_reset(start, folder):
    shutil.copytree(SHIPPED, retrained_folder(folder))
    editor = start(options={})
    editor.show("a.py", COLLATZ)
    assert state(editor, "loading")["model"] == "retrained"
    start().command("resetModel")
    editor.wait_for(STATUS, lambda status: status["model"] == "shipped")


def test_a_model_finished_after_a_reset_is_dropped_and_the_next_is_not(start, folder, quick_trainer):
    editor = start(env=quick_trainer)
    for plan, is_kept in (("reset at the last moment", False), ("finish", True)):
        editor.write("plan", plan)
        assert editor.command("retrain")["activated"] == retrained_folder(folder).exists() == is_kept


def test_crashed_trainer_says_why(start, quick_trainer):
    editor = start(env=quick_trainer)
    editor.write("plan", "crash")
    with pytest.raises(ResponseError, match="Retraining failed: out of memory"):
        editor.command("retrain")
    assert editor.heard("$/progress")[-1]["value"]["kind"] == "end"


def test_real_trainer_reads_the_labels_and_asks_for_more(editor):
    editor.command("correctEstimate", uri=editor.show("a.py", COLLATZ), range=span((0, 5)), label="logn")
    result = editor.command("retrain")
    assert not result["activated"] and "at least" in result["message"]
