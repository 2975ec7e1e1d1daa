import random
import shutil

import pytest

from bigolens.lsp import entries
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from lsp.editing import CONSTANT, LINEAR, SHOP, TOTAL, eventually, patched

CALLER = "from lib.helper import total\n\n\ndef report(rows):\n    return total(rows)\n"
INSTANT = "def total(items):\n    return 0\n"
UNRESOLVED = "+ ? time"


def test_results_follow_other_files(editor):
    helper = editor.write("lib/helper.py", TOTAL)
    uri = editor.show("main.py", CALLER)
    assert UNRESOLVED in (first := editor.lenses(uri)[3]) or first == LINEAR
    editor.await_lens(uri, 3, LINEAR)
    assert f"[helper.py:3]({helper}#L3)" in editor.hover(uri, 3, 5)

    editor.open(helper, "python", TOTAL)
    editor.await_lens(helper, 0, LINEAR)
    seen = len(editor.received)
    editor.retype(helper, INSTANT)
    editor.wait_for("workspace/codeLens/refresh", since=seen)
    assert editor.lenses(uri) == {3: CONSTANT}
    editor.hide(helper)
    assert editor.lenses(uri) == {3: LINEAR}

    editor.write("lib/helper.py", INSTANT)
    editor.noticed("lib/helper.py")
    assert editor.lenses(uri) == {3: CONSTANT}
    shutil.move(editor.folder / "lib", editor.folder / "moved")
    editor.noticed("lib", "moved")
    assert UNRESOLVED in editor.lenses(uri)[3]
    editor.write("lib/helper.py", TOTAL)
    editor.noticed("lib")
    assert editor.lenses(uri) == {3: LINEAR}
    assert editor.wait_for("client/registerCapability")["registrations"][0]["registerOptions"]["watchers"]


def test_changes_are_noticed_without_the_clients_help(start):
    editor = start({})
    uri = editor.show("main.py", CALLER)
    editor.await_lens(uri, 3, UNRESOLVED)
    for text, title in ((TOTAL, LINEAR), (INSTANT, CONSTANT)):
        editor.write("lib/helper.py", text)
        editor.await_lens(uri, 3, title)


def test_finding_points_into_the_other_file(editor):
    helper = editor.write("helper.py", "def has(items: list, x):\n    return x in items\n")
    text = "from helper import has\ndef common(a: list, b: list):\n    return [x for x in a if has(b, x)]\n"
    uri = editor.show("main.py", text)
    (warning,) = eventually(lambda: [each for each in editor.diagnostics(uri) if each["severity"] == 2])
    places = [each["location"] for each in warning["relatedInformation"]]
    assert (helper, 1) in [(place["uri"], place["range"]["start"]["line"]) for place in places]


def test_each_folder_has_its_own_files_and_settings(start, folder):
    editor = start(folders=[folder / "a"])
    editor.write("a/lib/helper.py", TOTAL)
    editor.write("b/lib/helper.py", INSTANT)
    added = [{"uri": (folder / "b").as_uri(), "name": "b"}]
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": []}})
    first, second = editor.show("a/app/main.py", CALLER), editor.show("b/app/main.py", CALLER)
    editor.await_lens(first, 3, LINEAR)
    editor.await_lens(second, 3, CONSTANT)

    editor.write("b/bigolens.toml", 'exclude = ["app"]')
    editor.noticed("b/bigolens.toml")
    assert editor.lenses(second) == {}
    editor.await_lens(first, 3, LINEAR)
    editor.write("b/bigolens.toml", 'exclude = ["app"]\nmodel = "./mine"')
    editor.noticed("b/bigolens.toml")
    editor.await_lens(second, 3, CONSTANT)
    assert "bigolens.toml" in eventually(editor.warnings)[0]


def test_analyse_the_workspace(editor):
    editor.write("shop.py", SHOP)
    editor.write("node_modules/other.py", TOTAL)
    broken = editor.write("binary.py", "\0")
    editor.retype(editor.show("unsaved.py", INSTANT), TOTAL)
    for name in ("bigolens.py", "json.py", "msgspec.py"):
        editor.write(name, "open('ran', 'w')\n")
    result = editor.command("analyzeWorkspace")
    assert [(row["name"], row["time"], row["warnings"]) for row in result["functions"]] == [
        ("unpaid", "O(n·m)", 1),
        ("total", "O(n)", 0),
        ("find", "O(log n)", 0),
    ]
    assert result["functions"][2]["range"]["start"] == {"line": 5, "character": 4}
    assert (result["files"], result["cancelled"], [each["uri"] for each in result["errors"]]) == (6, False, [broken])
    kinds = [params["value"]["kind"] for params in editor.heard("$/progress")]
    assert (kinds[0], kinds[1], kinds[-1]) == ("begin", "report", "end")
    assert not (editor.folder / "ran").exists()


def test_cancel_the_analysis_of_the_workspace(editor):
    for number in range(300):
        editor.write(f"shop{number}.py", SHOP * 20)
    _, result = editor.begin("analyzeWorkspace", token="survey")
    editor.wait_for("$/progress", lambda params: params["value"]["kind"] == "report")
    editor.notify("window/workDoneProgress/cancel", {"token": "survey"})
    assert result.result(60)["cancelled"] and 0 < result.result()["files"] < 300


def test_open_file_is_answered_while_its_imports_are_slow(start):
    stall = "import time, bigolens.workspace.linker as w; w.Workspace._dependency = lambda *_: time.sleep(3600)"
    editor = start(command=patched(stall))
    editor.write("lib/helper.py", TOTAL)
    uri = editor.show("main.py", CALLER)
    assert UNRESOLVED in editor.lenses(uri)[3]
    editor.retype(uri, CALLER + TOTAL.replace("total", "own"))
    assert LINEAR in editor.hover(uri, 5, 5)


@pytest.mark.parametrize("seed", range(2))
def test_after_random_changes_results_equal_a_fresh_run(editor, seed):
    choose, names = random.Random(seed).choice, [f"part{number}.py" for number in range(4)]
    bodies = ["return 0", "return sum(xs)", "return sorted(xs)", "return g(xs)", "return [g(xs) for x in xs]"]

    def text_of(name):
        imported = choose(names[names.index(name) + 1 :] or ["none"]).removesuffix(".py")
        return f"from {imported} import f as g\ndef f(xs):\n    {choose(bodies)}\n"

    unsaved = {}
    for _ in range(40):
        name, event = choose(names), choose(["type", "type", "write", "delete", "close"])
        path = editor.folder / name
        if event == "type" and name in unsaved:
            unsaved[name] = text_of(name)
            editor.retype(path.as_uri(), unsaved[name])
        elif event == "type":
            editor.open(path.as_uri(), "python", unsaved.setdefault(name, text_of(name)))
            editor.hover(path.as_uri(), 1, 4)
        elif event == "close" and unsaved.pop(name, None):
            editor.hide(path.as_uri())
        else:
            path.unlink(missing_ok=True) if event == "delete" else editor.write(name, text_of(name))
            editor.noticed(name)
        fresh = Pipeline([editor.folder], Settings())
        for own, text in unsaved.items():
            fresh.workspace.update(str(editor.folder / own), text, "python")
        for own in unsaved:
            (expected,) = fresh.analyze_file(str(editor.folder / own)).report.functions
            editor.await_lens((editor.folder / own).as_uri(), 1, entries.title(entries.Entry(expected, expected), None))
