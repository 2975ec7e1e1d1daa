"""The traps of pygls, and of running as an editor's child."""

import gc
import graphlib
import inspect
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygls.workspace import PositionCodec

from benchmarks.client import ResponseError
from bigolens import ir
from bigolens.lsp.project import Project
from bigolens.lsp.protocol import split_lines
from bigolens.lsp.source import Source
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from lsp.editing import CONSTANT, LINEAR, MODERN, SERVE, TOTAL, eventually, patched, span


@given(st.text("a\r\n\f\x1c\x85\u2028"))
def test_only_cr_and_lf_end_lines(text):
    assert [line.encode() for line in split_lines(text)] == text.encode().splitlines(keepends=True)


@pytest.mark.parametrize(("encoding", "codec", "width"), [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2)])
def test_positions_follow_the_clients_encoding(start, encoding, codec, width):
    editor = start({**MODERN, "general": {"positionEncodings": [encoding, "utf-32"]}})
    assert editor.server["capabilities"]["positionEncoding"] == encoding
    line = "/* 😀é */ function größe(xs) { const s = '😀'; for (const x of xs) s; }"

    def column(text):
        return len(line[: line.index(text)].encode(codec)) // width

    for number, ending in enumerate(("\n", "\r\n", "\r")):
        uri = editor.show(f"wide{number}.js", ending.join(["/* \f \u2028 \x85 */", "\f", line, ""]))
        (lens,) = editor.ask("codeLens", uri)
        assert lens["range"] == span((2, column("größe")), (2, column("(xs")))
        assert lens["command"]["title"] == LINEAR
        assert "len(xs)" in editor.hover(uri, 2, column("ße"))
        editor.edit(uri, (2, column("xs) s")), (2, column(") s;")), "[1]")
        assert editor.lenses(uri) == {2: CONSTANT}


def test_answers_follow_a_burst_of_edits(editor):
    editor.open(uri := "untitled:1", "python", "")
    line = column = 0
    for character in "# \ud800\n" + TOTAL:
        editor.edit(uri, (line, column), (line, column), character)
        editor.start("textDocument/codeLens", {"textDocument": {"uri": uri}})
        line, column = (line + 1, 0) if character == "\n" else (line, column + 1)
    assert editor.lenses(uri) == {1: LINEAR}
    assert editor.hover(uri, 99, 99) is None
    editor.hide(uri)
    editor.edit(uri, (0, 0), (1, 0), "")
    assert editor.hover(uri, 0, 0) is None and editor.warnings() == []


def test_commands_take_any_arity_and_name_wrong_arguments(editor):
    for arguments in ({}, {"arguments": []}, {"arguments": [None]}, {"arguments": [{"new": 1}, "more"]}):
        params = {"command": "bigolens.lsp.clearCache", **arguments}
        assert editor.request("workspace/executeCommand", params)["message"] == "The cache is cleared."
    uri = editor.show("total.py", TOTAL)
    for name, argument, message in (
        ("estimate", {"uri": 3}, r"wrong argument.*uri"),
        ("estimate", {"uri": uri}, "needs a ‘range’"),
        ("estimate", {}, "Open a Python"),
        ("correctEstimate", {"uri": uri, "range": span((0, 5)), "label": "fast"}, "not one of the classes"),
        ("nothing", {}, "no command"),
    ):
        with pytest.raises(ResponseError, match=message):
            editor.command(name, **argument)


def test_stray_output_does_not_reach_the_stream(start):
    noisy = "import bigolens.pipeline as p; r = p.Comments; p.Comments = lambda m: print('oops', flush=True) or r(m)"
    editor = start(command=patched(noisy))
    assert editor.lenses(editor.show("total.py", TOTAL)) == {0: LINEAR}
    assert "oops" in editor.log.read_text()


def test_a_long_analysis_blocks_neither_messages_nor_leaving(start):
    editor = start(command=patched("import time, bigolens.pipeline as p; p.Comments = lambda _: time.sleep(3600)"))
    uri = editor.show("total.py", TOTAL)
    requests = [editor.start("textDocument/codeLens", {"textDocument": {"uri": uri}}) for _ in range(40)]
    assert editor.command("labelChoices")["classes"]
    editor.notify("$/cancelRequest", {"id": requests[0][0]})
    assert "canceled" in str(requests[0][1].exception(60))


def test_notifications_leave_nothing_behind(start):
    spy = "import bigolens.lsp.server as s; s.Server.tell = lambda own, _: print(len(own.protocol._request_futures))"
    editor = start({}, command=patched("import sys; sys.stdout = sys.stderr\n" + spy))
    uri = editor.show("total.py", TOTAL)
    for _ in range(100):
        editor.edit(uri, (5, 0), (5, 0), "#")
    editor.command("clearCache")
    assert int(editor.log.read_text()) < 5


def test_edits_leave_no_old_module_behind():
    project = Project(None, Pipeline([], Settings()))
    text = inspect.getsource(graphlib)
    for number in range(8):
        edited = text.replace("self._nfinished = 0", f"self._nfinished = self.spare{number} = 0") + f"x{number} = 0\n"
        project.overlay(source := Source("untitled:leak", "python", edited, [], [0], PositionCodec()))
        assert project.answer(source).result.report.functions
    gc.collect()
    gc.collect()  # What a weak table held is garbage only once its key has gone.
    assert sum(type(each) is ir.Module and each.path == "untitled:leak" for each in gc.get_objects()) <= 2


def test_server_leaves_when_the_editor_dies(editor):
    editor.lenses(editor.show("total.py", TOTAL))
    editor.process.stdin.close()
    assert eventually(editor.process.poll) == 1


def test_exit_without_a_client():
    assert subprocess.run(SERVE, stdin=subprocess.DEVNULL, capture_output=True, timeout=120).stdout == b""
