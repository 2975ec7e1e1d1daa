from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from markdown_it import MarkdownIt

from benchmarks.client import ResponseError
from lsp.editing import CONSTANT, LINEAR, MODERN, NO_MODEL, SHOP, TOTAL, span

SUMS = {
    "Sum.java": "class Sum {\n  int total(int[] xs) { int t = 0; for (int x : xs) t += x; return t; }\n}\n",
    "sum.js": "\nfunction total(xs) { let t = 0; for (const x of xs) t += x; return t; }\n",
    "sum.ts": "\nfunction total(xs: number[]) { let t = 0; for (const x of xs) t += x; return t; }\n",
    "sum.tsx": "\nfunction total(xs: number[]) { let t = 0; for (const x of xs) t += x; return <b>{t}</b>; }\n",
    "sum.cpp": "\nint total(const std::vector<int>& xs) { int t = 0; for (int x : xs) t += x; return t; }\n",
}


def applied(text, edits):
    lines = text.split("\n")

    def offset(position):
        return sum(len(line) + 1 for line in lines[: position["line"]]) + position["character"]

    for edit in sorted(edits, key=lambda edit: offset(edit["range"]["start"]))[::-1]:
        text = text[: offset(edit["range"]["start"])] + edit["newText"] + text[offset(edit["range"]["end"]) :]
    return text


def test_lenses_and_hovers(editor):
    uri = editor.show("shop.py", SHOP)
    assert editor.lenses(uri) == {
        0: "O(n·m) time · O(n + m) space",
        5: "O(log n) time · O(1) space · binary search",
        18: CONSTANT,
    }
    hover = editor.hover(uri, 0, 6)
    assert "**O(n·m) time" in hover and "`n = len(orders)`, `m = len(payments)`" in hover
    assert f"[line 3]({uri}#L3): " in hover
    assert "binary search" in editor.hover(uri, 5, 5)
    assert editor.hover(uri, 3, 0) is None


def test_hovers_on_calls_loops_and_operations(editor):
    uri = editor.show("use.py", TOTAL + "\ndef use(rows, xs: list):\n    xs.sort()\n    return total(rows)\n")
    assert "×n" in editor.hover(uri, 2, 5)
    assert "n log n" in editor.hover(uri, 7, 8) or "m log m" in editor.hover(uri, 7, 8)
    assert "total" in (call := editor.hover(uri, 8, 12)) and "O(n)" in call


def test_hovers_in_a_long_file_need_not_wait_for_the_rest(editor):
    uri = editor.show("long.py", SHOP + "".join(TOTAL.replace("total", f"total{number}") for number in range(100)))
    places = [(0, 6), (5, 5), (7, 6), (2, 42), (20, 5)]
    early = [editor.hover(uri, *place) for place in places]
    assert len(editor.lenses(uri)) == 103
    assert early == [editor.hover(uri, *place) for place in places] and "binary search" in early[1]
    editor.edit(uri, (19, 11), (19, 19), "sorted(items)")
    assert "O(n log n) time" in editor.hover(uri, 18, 5)
    editor.edit(uri, (22, 16), (22, 21), "")
    assert LINEAR in (stale := editor.hover(uri, 20, 5)) and "Stale" in stale


def test_every_language(editor):
    for name, text in SUMS.items():
        uri = editor.show(name, text)
        assert editor.lenses(uri) == {1: LINEAR}, name
        assert "`n = len(xs)`" in editor.hover(uri, 1, text.split("\n")[1].index("total"))
    assert editor.lenses(editor.show("notes.txt", TOTAL)) == {}


def test_users_text_stays_text(editor):
    text = "def __f__(*a):\n    for x in a['[b](command:evil) <img src=x> `c` ~~d~~']:\n        __g__(x, a)\n"
    uri = editor.show("odd) [name].py", text)
    renderer = MarkdownIt().enable("strikethrough")
    renderer.validateLink = lambda _: True
    for markdown in (editor.hover(uri, 0, 5), editor.command("estimate", uri=uri, range=span((0, 5)))["markdown"]):
        html = renderer.render(markdown)
        assert "__g__" in html and "<img" not in html and "<s>" not in html
        assert html.count("<a ") == html.count(f'<a href="{uri}#L') > 0
    assert not any("](" in params["message"] for params in editor.heard("window/showMessage"))


def test_diagnostics_pulled(editor):
    uri = editor.show("shop.py", SHOP)
    finding, quadratic, logarithmic = editor.diagnostics(uri)
    assert (finding["severity"], finding["range"]["start"]["line"]) == (2, 2)
    link = urlparse(finding["codeDescription"]["href"])
    assert finding["code"] in Path(unquote(link.path)).read_text().split("\n")[int(link.fragment[1:]) - 1]
    assert (quadratic["severity"], quadratic["range"]) == (4, span((0, 4), (0, 10)))
    assert (logarithmic["severity"], logarithmic["message"]) == (4, "find: " + editor.lenses(uri)[5])
    editor.configure(diagnostics="findings")
    assert editor.diagnostics(uri) == [finding]
    editor.configure(diagnostics="off")
    assert editor.diagnostics(uri) == []
    assert editor.heard("textDocument/publishDiagnostics") == []


def test_diagnostics_pushed(start):
    editor, pushed = start({}), "textDocument/publishDiagnostics"
    uri = editor.show("total.py", TOTAL)
    assert [each["message"] for each in editor.wait_for(pushed)["diagnostics"]] == [f"total: {LINEAR}"]
    editor.retype(uri, SHOP)
    assert editor.wait_for(pushed, lambda params: len(params["diagnostics"]) == 3)["version"] > 0
    editor.hide(uri)
    assert editor.wait_for(pushed, lambda params: not params["diagnostics"])["uri"] == uri


def test_quick_fix(editor):
    uri = editor.show("ids.py", text := SHOP.replace("p.order_id", "int(p)").replace("o.id", "int(o)"))
    assert editor.actions(uri, (19, 5), only=["quickfix"]) == []
    fix = editor.actions(uri, (2, 42), triggerKind=2)[0]
    assert editor.actions(uri, (2, 42), only=["quickfix"]) == [fix]
    assert {action["kind"] for action in editor.actions(uri, (2, 42), only=["source"])} == {"source.bigolens"}
    assert fix["kind"] == "quickfix" and fix["diagnostics"][0]["severity"] == 2
    editor.retype(uri, applied(text, fix["edit"]["changes"][uri]))
    assert editor.lenses(uri)[0].startswith("O(n + m) time")


def test_action_that_states_the_complexity(editor):
    uri = editor.show("total.py", TOTAL)
    assert editor.actions(uri, (0, 5), triggerKind=2) == []
    (edit,) = (action["edit"] for action in editor.actions(uri, (0, 5)) if "edit" in action)
    assert "O(n)" in applied(TOTAL, edit["changes"][uri])


def test_lens_modes_and_inlay_hints_apply_live(editor):
    uri = editor.show("total.py", TOTAL + "def one():\n    return 1\n")
    assert editor.ask("inlayHint", uri, range=span((0, 0), (9, 0))) == []
    editor.configure(codeLens="onDemand", inlayHints=True)
    assert editor.lenses(uri) == {0: "Estimate complexity", 5: "Estimate complexity"}
    (hint,) = editor.ask("inlayHint", uri, range=span((0, 0), (2, 0)))
    assert (hint["label"], hint["position"]) == (LINEAR, {"line": 0, "character": 17})
    editor.wait_for("workspace/codeLens/refresh")
    seen = len(editor.received)
    editor.click(editor.ask("codeLens", uri)[0]["command"])
    editor.wait_for("workspace/codeLens/refresh", since=seen)
    editor.edit(uri, (0, 0), (0, 0), "\n")
    assert editor.lenses(uri) == {1: LINEAR, 6: "Estimate complexity"}
    editor.configure(codeLens="off")
    assert editor.lenses(uri) == {}


def test_settings_are_pulled_and_wrong_ones_named(start):
    capabilities = {**MODERN, "workspace": {"configuration": True}}
    settings = {"codeLens": "sometimes", "diagnostics": "off", "model": {"path": "models/mine"}}
    editor = start(capabilities, NO_MODEL, replies={"workspace/configuration": [settings]})
    editor.wait_for("window/showMessage", lambda params: "bigolens.model.path" in params["message"])
    assert 'bigolens.codeLens is "sometimes"' in editor.warnings()[0]
    uri = editor.show("total.py", TOTAL)
    assert (editor.lenses(uri), editor.diagnostics(uri)) == ({0: LINEAR}, [])


def test_half_typed_function_keeps_its_result(editor):
    uri = editor.show("shop.py", TOTAL + "\n\n" + SHOP)
    before = editor.lenses(uri)
    editor.edit(uri, (4, 0), (4, 0), "    for other in\n")
    moved = {line + (line > 0): title for line, title in before.items()}
    assert editor.lenses(uri) == moved | {0: f"{LINEAR} (stale)"}
    assert "Stale" in editor.hover(uri, 0, 5)
    editor.edit(uri, (4, 16), (4, 16), ' """')
    assert editor.lenses(uri).keys() == moved.keys()
    editor.edit(uri, (4, 16), (4, 20), " sorted(items): pass")
    assert editor.lenses(uri) == moved | {0: "O(n log n) time · O(n) space"}
    editor.retype(uri, "x = 1\n")
    assert editor.lenses(uri) == {}


def test_estimate_a_function_or_a_selection(editor):
    uri = editor.show("shop.py", SHOP)
    whole = editor.command("estimate", uri=uri, range=span((9, 3)), quiet=True)
    assert (whole["class"], whole["algorithms"]) == ("logn", ["binary_search"])
    assert whole["markdown"].startswith("### find\n") and whole["range"] == span((5, 4), (5, 8))
    assert editor.heard("window/showMessage") == []
    part = editor.command("estimate", uri=uri, range=span((1, 0), (2, 0)))
    assert part["class"] == "linear" and "len(payments)" in part["markdown"]
    assert editor.wait_for("window/showMessage")["message"].startswith("Selection: O(")
    with pytest.raises(ResponseError, match="cursor in a function"):
        editor.command("estimate", uri=uri, range=span((3, 0)))


def test_refused_file_says_why_and_spoils_nothing(editor):
    huge, fine = editor.show("huge.py", "x = 1\n" * 400_000), editor.show("fine.py", TOTAL)
    assert "larger than the limit" in editor.diagnostics(huge)[0]["message"]
    assert editor.lenses(fine) == {0: LINEAR}
    editor.retype(huge, TOTAL)
    editor.edit(huge, (5, 0), (500_000, 0), "")
    assert editor.lenses(huge) == {0: LINEAR}


def test_untitled_document_without_a_folder(start):
    editor = start(folders=[])
    editor.open(uri := "untitled:Untitled-1", "python", TOTAL)
    assert editor.lenses(uri) == {0: LINEAR}
    assert "- line 3: " in editor.hover(uri, 0, 5)
    with pytest.raises(ResponseError, match="not in a workspace folder"):
        editor.command("correctEstimate", uri=uri, range=span((0, 5)), label="linear")


def test_notebook_cells_see_each_other(editor):
    notebook = (editor.folder / "book.ipynb").as_uri()
    texts = {"markdown": "# def x(", "python": "%time x = 1\n" + TOTAL.rstrip()}
    cells = [*texts.items(), ("python", "def twice(rows):\n    return total(rows)")]
    uris = [f"vscode-notebook-cell:/book.ipynb#W{number}%3D" for number in range(3)]
    documents = [
        {"uri": uri, "languageId": language, "version": 0, "text": text}
        for uri, (language, text) in zip(uris, cells, strict=True)
    ]
    structure = [{"kind": 2, "document": uri} for uri in uris]
    header = {"uri": notebook, "notebookType": "jupyter-notebook", "version": 0, "cells": structure}
    editor.notify("notebookDocument/didOpen", {"notebookDocument": header, "cellTextDocuments": documents})
    assert [editor.lenses(uri) for uri in uris] == [{}, {1: LINEAR}, {0: LINEAR}]
    assert [each["range"] for each in editor.diagnostics(uris[2])] == [span((0, 4), (0, 9))]
    assert "- line 2: " in editor.hover(uris[2], 0, 5)
    assert editor.hover(uris[0], 0, 3) is None
    change = {"document": {"uri": uris[1], "version": 1}, "changes": [{"range": span((3, 16), (3, 21)), "text": "[1]"}]}
    changed = {"notebookDocument": {"uri": notebook, "version": 1}, "change": {"cells": {"textContent": [change]}}}
    editor.notify("notebookDocument/didChange", changed)
    assert editor.lenses(uris[2]) == {0: CONSTANT}
