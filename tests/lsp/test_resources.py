"""The server's memory, and that a hover does not wait for the rest of the work."""

from lsp.editing import LINEAR, SHOP, TOTAL, eventually, patched, span

COUNTING = """
import gc
from bigolens import ir
from bigolens.lsp import commands, garbage
from bigolens.workspace import linker
linker.MOST_IDLE_BYTES, garbage._GROWTH = 20_000, 1.01
async def alive(request):
    return {"modules": sum(type(each) is ir.Module for each in gc.get_objects())}
commands._COMMANDS["alive"] = alive
"""
ENDLESS = """
from bigolens import findings
attach = findings.attach
def endless(analysis, is_test):
    print("busy" * (b"endless" in analysis.module.source), flush=True)
    while b"endless" in analysis.module.source:
        analysis.store.pause()
    attach(analysis, is_test)
findings.attach = endless
"""


def test_closed_files_and_their_imports_leave_the_memory(start):
    editor = start(command=patched(COUNTING))
    editor.show("open.py", TOTAL)
    for number in range(40):
        editor.write(f"lib{number}.py", SHOP * 10)
        uri = editor.show(f"app{number}.py", f"from lib{number} import find\ndef run(xs):\n    return find(xs, 1)\n")
        editor.await_lens(uri, 1, "log n")
        editor.hide(uri)
    alive = editor.request("workspace/executeCommand", {"command": "bigolens.lsp.alive"})
    assert 1 <= alive["modules"] < 25


def test_a_hover_and_an_edit_cut_into_the_analysis_of_the_rest(start):
    editor = start(command=patched(ENDLESS))
    uri = editor.show("long.py", TOTAL + SHOP * 10)
    editor.command("estimate", uri=uri, range=span((0, 5)))
    editor.edit(uri, (5, 0), (5, 0), "# endless\n")
    eventually(lambda: "busy" in editor.log.read_text())
    assert "O(n)" in editor.hover(uri, 0, 5)
    editor.edit(uri, (5, 0), (6, 0), "")
    assert editor.lenses(uri)[0] == LINEAR
