import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from benchmarks.client import PATIENCE, ResponseError
from bigolens import labels
from bigolens.lsp import measured
from bigolens.measure.result import Fitted, Measurement, Point, ShapeTried
from lsp.editing import LINEAR, TOTAL, eventually, span

ASK = "window/showMessageRequest"
TOP = span((0, 5))
MISJUDGED = """\
def count_up(n: int):
    i = 0
    while str(i) != str(n * n):
        i += 1
"""
AREA = """\
def area(shapes):
    return sum(shape.area() for shape in shapes)


class Square:
    def area(self):
        return 1


def describe(shape):
    return "a shape"


def make_squares(n):
    return ([Square() for _ in range(n)],)
"""
SLEEPER = "import time\ntime.sleep(60)\n\n\n" + TOTAL


def marking(marker):
    return f"def total(items: list[int]):\n    open({str(marker)!r}, 'w').close()\n    return sum(items)\n"


def permit(editor, **argument):
    editor.command("allowMeasuring", **{"allow": True, "python": sys.executable, "quiet": True} | argument)


def measure(editor, uri, **argument):
    return editor.command("measure", uri=uri, **{"range": TOP, "quiet": True} | argument)


@pytest.fixture
def scratch(tmp_path):
    (path := tmp_path / "scratch").mkdir()
    return path


@pytest.fixture
def permitted(start, scratch):
    permit(editor := start(env=os.environ | {"TMPDIR": str(scratch)}))
    return editor


def test_a_function_is_measured_with_progress_and_a_plain_message(permitted, scratch):
    uri = permitted.show("-a b.py", "def total(items):\n    return 0\n\n\n" + TOTAL)
    other = permitted.show("other.py", TOTAL)
    permitted.retype(other, MISJUDGED)
    found = measure(permitted, uri, range=span((6, 8)), token="run", quiet=False, at=10**6)
    assert (found["state"], found["measurement"]["verdict"], found["label"]) == ("measured", "agrees", None)
    assert found["measurement"]["time"]["growth"] == "n"
    assert "At n = 1,000,000:** about" in found["texts"]["facts"] and "(extrapolated)" in found["texts"]["facts"]
    assert "`other.py` has unsaved changes" in found["texts"]["details"]
    assert permitted.heard("window/showMessage")[-1]["message"].startswith("total: agrees.")
    assert {"begin", "report", "end"} == {each["value"]["kind"] for each in permitted.heard("$/progress")}
    assert [*scratch.iterdir()] == []


def test_nothing_runs_until_the_user_says_so_whatever_the_folder_says(start, folder, tmp_path):
    marker = tmp_path / "ran"
    (folder / "measuring.json").write_text(json.dumps({"python": sys.executable}))
    editor = start(options={"model": {"enabled": False}, "allow": True, "python": sys.executable})
    uri = editor.show("a.py", marking(marker))
    with pytest.raises(ResponseError, match="needs your permission"):
        measure(editor, uri, allowIo=True, allow=True, python=sys.executable)
    for reply in (None, {"title": "Do not run code here"}):
        editor.replies[ASK] = reply
        assert measure(editor, uri, allowIo=True, quiet=False)["state"] == "cancelled"
    assert len(editor.heard(ASK)) == 2 and not marker.exists()


def test_the_chosen_interpreter_is_remembered_outside_the_folder_until_it_is_changed(start, folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / ".venv"], check=True)
    python = str(folder / ".venv/bin/python")
    (next(folder.glob(".venv/lib/*/site-packages")) / "only_here.py").touch()
    first = start(replies={ASK: {"title": f"Run with {python} (The folder's .venv)"}})
    assert [each["path"] for each in first.command("measurePermission")["interpreters"]] == [python, sys.executable]
    text = TOTAL + "import only_here\n"
    assert measure(first, first.show("a.py", text), quiet=False)["state"] == "measured"
    assert sorted(path.name for path in folder.iterdir()) == [".venv", "a.py"]

    second = start()
    uri = second.show("a.py", text)
    assert second.command("measurePermission", uri=uri)["python"] == python
    with pytest.raises(ResponseError, match="absolute path"):
        permit(second, python=".venv/bin/python")
    permit(second)
    assert "only_here" in measure(second, uri)["reason"]
    second.command("allowMeasuring", allow=False)
    with pytest.raises(ResponseError, match="needs your permission"):
        measure(first, uri)


def test_a_file_outside_the_workspace_needs_its_own_permission(permitted, tmp_path):
    (tmp_path / "loose").mkdir()
    (path := tmp_path / "loose" / "a.py").write_text(MISJUDGED)
    permitted.open(uri := path.as_uri(), "python", MISJUDGED)
    with pytest.raises(ResponseError, match="permission to run code in loose"):
        measure(permitted, uri)


def test_only_a_user_who_asks_is_offered_the_code_action(editor):
    uri = editor.show("a.py", TOTAL)

    def is_offered(**context):
        return any(action["title"].startswith("Measure") for action in editor.actions(uri, (0, 5), **context))

    assert is_offered(triggerKind=1)
    assert not any([is_offered(triggerKind=2), is_offered(only=["source"]), is_offered(only=["source.bigolens"])])


def test_code_that_uses_a_file_runs_only_when_allowed_and_only_that_once(permitted, tmp_path):
    uri = permitted.show("a.py", marking(marker := tmp_path / "written"))
    permitted.replies[ASK] = {"title": "Allow for this run"}
    assert measure(permitted, uri, quiet=False)["state"] == "measured"
    assert "opens the file" in permitted.heard(ASK)[0]["message"]
    marker.unlink()
    refused = measure(permitted, uri)
    assert refused["state"] == "refused" and "--allow-io" not in refused["message"]
    assert not marker.exists()


def test_a_failure_gives_its_input_and_a_generator_mends_it(permitted):
    uri = permitted.show("a.py", AREA)
    failed = measure(permitted, uri)
    assert failed["state"] == "failed" and failed["needsGenerator"]
    assert "AttributeError" in failed["reason"] and "shapes = [" in failed["reason"]
    assert "def make(n)" in failed["reason"] and "--" not in failed["reason"]
    assert permitted.command("measureChoices", uri=uri, range=TOP)["generators"] == ["make_squares", "describe"]
    permitted.write("inputs/b.py", "from a import Square\n\n\ndef make(n):\n    return ([Square()] * n,)\n")
    assert measure(permitted, uri, generator="inputs/b.py:make")["measurement"]["time"]["growth"] == "n"


def test_what_is_not_on_the_disk_is_not_measured(permitted):
    uri = permitted.show("a.py", TOTAL.replace("\n", "\r\n"))
    permitted.retype(uri, MISJUDGED)
    with pytest.raises(ResponseError, match=r"Save a\.py first"):
        measure(permitted, uri)
    permitted.open("untitled:Untitled-1", "python", TOTAL)
    with pytest.raises(ResponseError, match="Save this document as a file"):
        measure(permitted, "untitled:Untitled-1")
    cell = {"uri": "vscode-notebook-cell:/n.ipynb#1", "languageId": "python", "version": 0, "text": TOTAL}
    cells = [{"kind": 2, "document": cell["uri"]}]
    notebook = {"uri": permitted.write("n.ipynb", "{}"), "notebookType": "jupyter", "version": 0, "cells": cells}
    permitted.notify("notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": [cell]})
    with pytest.raises(ResponseError, match="notebook"):
        measure(permitted, cell["uri"])


def test_a_contradicted_estimate_becomes_a_label_unless_the_function_has_changed(permitted, folder):
    uri = permitted.show("a.py", MISJUDGED)
    label = measure(permitted, uri)["label"]
    saving = {"uri": uri, "function": ["count_up", 0], "label": label["name"], "version": label["version"]}
    for text, complaint in ((MISJUDGED.replace("n * n", "n"), "has changed since"), (TOTAL, "no longer in this file")):
        permitted.retype(uri, text)
        with pytest.raises(ResponseError, match=complaint):
            permitted.command("correctEstimate", **saving)
    assert not (folder / labels.FILE_NAME).exists()
    permitted.retype(uri, TOTAL + MISJUDGED)
    permitted.command("correctEstimate", **saving)
    row = json.loads((folder / labels.FILE_NAME).read_bytes())
    assert (row["version"], row["function"], row["label"], row["code"]) == (1, "count_up", "quadratic", MISJUDGED)


def test_a_plain_client_is_asked_about_the_label(permitted):
    uri = permitted.show("a.py", MISJUDGED)
    permitted.replies[ASK] = {"title": "Save the label"}
    assert measure(permitted, uri, quiet=False)["message"].endswith("Labelled count_up as O(n²).")
    assert permitted.lenses(uri)[0].startswith("O(n²) time (labelled)")


def test_a_derived_bound_gets_no_label(permitted):
    uri = permitted.show(
        "a.py", "def once(items: list[int]):\n    for item in items:\n        if sum(items) >= 0: break\n"
    )
    found = measure(permitted, uri)
    assert (found["measurement"]["verdict"], found["measurement"]["time"]["basis"]) == ("faster", "derived")
    assert found["label"] is None


def test_the_users_text_stays_text_in_markdown():
    markup = "<b>[a](b)"
    unclear, shapes = Fitted(None, bound="O(?)"), [ShapeTried("random", None, None, markup)]
    points = [Point(4, seconds=0.002)]
    found = Measurement(
        "a.js", "f", "javascript", "timed", unclear, unclear, "inconclusive", markup, "random", markup, points
    )
    found.shapes, found.notes = shapes, [markup]
    text = "".join(measured.texts(found).values())
    assert text.count(r"\<b\>\[a\](b)") == 4 and markup not in text
    assert "| n | Time |" in text and "Space" not in text


@pytest.mark.parametrize("ending", ["cancel", "cancel the request", "shut down", "close the stream", "kill"])
def test_the_server_answers_meanwhile_and_no_ending_leaves_anything_behind(permitted, scratch, ending):
    uri = permitted.show("a.py", SLEEPER)
    number, result = permitted.begin("measure", "run", uri=uri, range=span((4, 5)), quiet=True)
    server = psutil.Process(permitted.process.pid)
    family = eventually(lambda: len(found := server.children(recursive=True)) >= 5 and found)
    assert [*scratch.iterdir()] and permitted.lenses(uri)[4] == LINEAR
    with pytest.raises(ResponseError, match="Another function is being measured"):
        measure(permitted, uri, range=span((4, 5)))

    ended = time.monotonic()
    if ending == "cancel":
        permitted.notify("window/workDoneProgress/cancel", {"token": "run"})
        assert result.result(PATIENCE)["state"] == "cancelled"
    elif ending == "cancel the request":
        permitted.notify("$/cancelRequest", {"id": number})
    elif ending == "shut down":
        assert permitted.close() == 0
    else:
        permitted.process.kill() if ending == "kill" else permitted.process.stdin.close()
        permitted.process.wait(PATIENCE)
    eventually(lambda: not any(map(is_alive, family)))
    assert time.monotonic() - ended < 30 and [*scratch.iterdir()] == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
