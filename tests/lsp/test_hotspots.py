import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.client import PATIENCE
from lsp.editing import SHOP, TOTAL, span

PAIRS = "def pairs(xs):\n    return [(a, b) for a in xs for b in xs]\n"
CALLER = "from geometry import pairs\n\n\ndef report(points):\n    return pairs(points)\n"


def names(found):
    return [row["name"] for row in found["hotspots"]]


def announced(editor, state, since):
    return editor.wait_for("bigolens/hotspots", lambda found: found["state"] == state, since)


def after_change(editor, *paths):
    since = len(editor.received)
    editor.noticed(*paths)
    return announced(editor, "outOfDate", since)


def test_the_editor_and_the_terminal_rank_alike(editor):
    for name, text in {"shop.py": SHOP, "geometry.py": PAIRS, "main.py": CALLER, "tests/a.py": PAIRS}.items():
        editor.write(name, text)
    assert editor.command("hotspots")["state"] == "none"
    found = editor.command("analyzeWorkspace")
    command = [sys.executable, "-m", "bigolens", "analyze", editor.folder, "--top=9", "--no-model", "--format=json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    shown = [row for row in found["hotspots"] if not row["isPeripheral"]]
    assert (
        [(row["name"], row["range"]["start"]["line"] + 1, row["callers"]) for row in shown]
        == [(row["name"], row["line"], row["callers"]) for row in printed["hotspots"]]
        == [("unpaid", 3, []), ("pairs", 1, ["report"])]
    )
    assert (found["state"], len(found["hotspots"]), found["summary"]) == ("complete", 3, printed["summary"])
    assert found["message"].endswith("Look first at: unpaid repeated-lookup, pairs O(n²)")


def test_tests_wait_until_they_are_asked_for(start):
    editor = start()
    editor.write("shop.py", SHOP)
    editor.write("tests/a.py", PAIRS)
    found = editor.command("analyzeWorkspace", includeTests=False)
    assert (names(found), found["files"], found["hidden"]) == (["unpaid"], 1, 1)
    assert start().command("hotspots")["hidden"] == 1
    found = editor.command("analyzeWorkspace")
    assert (names(found), found["files"], found["hidden"]) == (["unpaid", "pairs"], 2, 0)


def test_a_saved_or_deleted_file_is_followed_at_once(editor):
    editor.write("lib/shop.py", SHOP)
    uri = editor.show("geometry.py", TOTAL)
    assert names(editor.command("analyzeWorkspace")) == ["unpaid"]
    editor.retype(uri, PAIRS)
    editor.write("geometry.py", PAIRS)
    assert names(after_change(editor, "geometry.py")) == ["unpaid", "pairs"]
    shutil.rmtree(editor.folder / "lib")
    assert names(after_change(editor, "lib")) == ["pairs"]


def test_other_files_leave_the_results_current(editor):
    editor.write("geometry.py", PAIRS)
    editor.command("analyzeWorkspace")
    editor.write("notes.txt", "")
    editor.noticed("notes.txt")
    editor.command("hotspots")
    assert editor.command("hotspots")["state"] == "complete"


def test_another_folder_outdates_the_results(editor, tmp_path):
    editor.write("geometry.py", PAIRS)
    editor.command("analyzeWorkspace")
    (other := tmp_path / "other").mkdir()
    (other / "shop.py").write_text(SHOP)
    event = {"added": [{"uri": other.as_uri(), "name": "other"}], "removed": []}
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": event})
    announced(editor, "outOfDate", 0)
    assert names(editor.command("analyzeWorkspace")) == ["unpaid", "pairs"]


def test_a_correction_holds_for_a_closed_file(editor):
    editor.write("main.py", CALLER)
    uri = editor.show("geometry.py", PAIRS)
    assert names(editor.command("analyzeWorkspace")) == ["pairs"]
    editor.command("correctEstimate", uri=uri, range=span((0, 5)), label="linear")
    assert names(after_change(editor, "bigolens-labels.jsonl")) == []
    editor.hide(uri)
    found = editor.command("analyzeWorkspace")
    assert names(found) == [] and "labelled O(n)" in found["functions"][0]["title"]


def test_results_outlive_the_server_and_a_cancelled_run(start):
    first = start()
    first.write("zoo.py", PAIRS)
    first.command("analyzeWorkspace")
    editor = start()
    found = editor.command("hotspots")
    assert (found["state"], names(found)) == ("outOfDate", ["pairs"])
    editor.write("zoo.py", PAIRS + "\n")
    for number in range(300):
        editor.write(f"shop{number}.py", SHOP * 20)
    _, result = editor.begin("analyzeWorkspace", token="survey")
    editor.wait_for("bigolens/hotspots", lambda found: found["state"] == "running" and "unpaid" in names(found))
    editor.notify("window/workDoneProgress/cancel", {"token": "survey"})
    found = result.result(PATIENCE)
    assert (found["state"], names(found)[0], names(found)[-1]) == ("incomplete", "unpaid", "pairs")


def test_a_run_that_fails_keeps_the_last_results(editor):
    editor.write("geometry.py", PAIRS)
    editor.command("analyzeWorkspace")
    editor.write("bigolens.toml", "exclude = 3")
    with pytest.raises(Exception, match=r"bigolens\.toml"):
        editor.command("analyzeWorkspace")
    found = editor.command("hotspots")
    assert (found["state"], names(found)) == ("incomplete", ["pairs"])
