"""Clients that can do less than VS Code, and messages that come at the wrong time."""

import pytest

from benchmarks.client import PATIENCE, ResponseError, position
from lsp.editing import LINEAR, MODERN, NO_MODEL, SHOP, TOTAL, Editor

FIXABLE = SHOP.replace("p.order_id", "int(p)").replace("o.id", "int(o)")


@pytest.mark.parametrize("formats", [None, ["plaintext"], ["plaintext", "markdown"]])
def test_hover_in_plain_text(start, formats):
    editor = start({"textDocument": {"hover": {"contentFormat": formats}}})
    uri = editor.show("total.py", TOTAL.replace("items", "_my_items_"))
    contents = editor.ask("hover", uri, position=position(0, 5))["contents"]
    assert contents["kind"] == "plaintext"
    assert contents["value"].split("\n\n") == [LINEAR, "‘n = len(_my_items_)’", "- line 3: loop over ‘_my_items_’, ×n"]


def test_actions_are_commands_for_a_client_without_literals(start, editor):
    assert "quickfix" in editor.server["capabilities"]["codeActionProvider"]["codeActionKinds"]
    literal = editor.actions(uri := editor.show("ids.py", FIXABLE), (2, 42))[0]

    old = start({"workspace": {"applyEdit": True}}, replies={"workspace/applyEdit": {"applied": True}})
    assert old.server["capabilities"]["codeActionProvider"] is True
    commands = old.actions(old.show("ids.py", FIXABLE), (2, 42))
    assert all(each.keys() == {"title", "command", "arguments"} for each in commands)
    assert [each["title"] for each in commands] == [each["title"] for each in editor.actions(uri, (2, 42))]
    old.click(commands[0])
    assert old.wait_for("workspace/applyEdit")["edit"] == literal["edit"]
    old.replies["workspace/applyEdit"] = {"applied": False, "failureReason": "read-only"}
    with pytest.raises(ResponseError, match="read-only"):
        old.click(commands[0])
    with pytest.raises(ResponseError, match="needs the edit"):
        old.command("applyEdit")


def test_no_edit_is_offered_to_a_client_that_cannot_apply_it(start):
    editor = start({})
    commands = {each["command"] for each in editor.actions(editor.show("ids.py", FIXABLE), (2, 42))}
    assert "bigolens.lsp.estimate" in commands and "bigolens.lsp.applyEdit" not in commands


def test_requests_before_initialize_and_after_shutdown_are_refused(folder, tmp_path):
    editor = Editor(folder, tmp_path / "server.log")
    with editor.process:
        try:
            uri = editor.show("total.py", TOTAL)
            with pytest.raises(ResponseError, match="not initialised") as early:
                editor.lenses(uri)
            editor.initialize([folder], MODERN, NO_MODEL)
            assert editor.lenses(uri) == {}
            with pytest.raises(ResponseError, match="already initialised") as repeated:
                editor.initialize([folder], MODERN, NO_MODEL)
            assert editor.lenses(editor.show("total.py", TOTAL)) == {0: LINEAR}
            editor.request("shutdown", None)
            editor.retype(uri, SHOP)
            with pytest.raises(ResponseError, match="shut down") as late:
                editor.lenses(uri)
            editor.notify("exit", None)
            assert editor.process.wait(PATIENCE) == 0
        finally:
            editor.process.kill()
    assert [each.value.code for each in (early, repeated, late)] == [-32002, -32600, -32600]
    assert "Traceback" not in editor.log.read_text()
