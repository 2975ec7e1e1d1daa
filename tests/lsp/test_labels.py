import json
import shutil
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks.client import ResponseError
from bigolens import labels
from bigolens.inference.folder import read_config, read_part, write
from bigolens.languages import lower
from lsp.editing import COLLATZ, LINEAR, TOTAL, eventually, span

STORED = Path(__file__).parents[1] / "model" / "format1" / "project"


@pytest.fixture
def file(folder):
    return folder / labels.FILE_NAME


def rows(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def add(file, number, **said):
    with labels.editing(file) as stored:
        stored.put(labels.Label(language="python", code=f"def f():\n    return '{number}\u2028é'\n", **said))


def titles(editor, uri):
    return {lens["command"]["title"]: lens["command"] for lens in editor.ask("codeLens", uri)}


def review(editor):
    return {each["name"]: each for each in editor.command("reviewLabels", quiet=True)["labels"]}


def test_label_shows_at_once_and_follows_its_function(editor, file):
    uri = editor.show("a.py", TOTAL + COLLATZ)
    editor.command("correctEstimate", uri=uri, range=span((7, 4)), label="logn")
    editor.command("correctEstimate", uri=uri, range=span((0, 5)), label="quadratic")
    editor.command("labelAlgorithm", uri=uri, range=span((0, 5)), algorithms=["Running Total"])
    contradicted = f"{LINEAR} · labelled O(n²) · running total (labelled)"
    assert editor.lenses(uri)[0] == contradicted
    assert editor.lenses(uri)[5].startswith("O(log n) time (labelled) · ")
    assert "The derived bound stands" in editor.hover(uri, 0, 5)
    assert {"name": "running_total", "title": "running total"} in editor.command("labelChoices", uri=uri)["algorithms"]
    assert [(row["version"], row["path"], row["label"], row["code"]) for row in rows(file)] == [
        (1, "a.py", "logn", COLLATZ),
        (1, "a.py", "quadratic", TOTAL),
    ]
    assert sorted(path.name for path in editor.folder.iterdir()) == ["a.py", labels.FILE_NAME]

    moved = editor.show("b.py", "def outer():\r\n" + textwrap.indent(TOTAL, "    ").replace("\n", "\r\n"))
    assert editor.lenses(moved)[1] == LINEAR
    editor.retype(uri, "\n" * 5 + COLLATZ)
    assert editor.lenses(moved)[1] == contradicted
    editor.command("removeLabel", uri=moved, range=span((1, 9)))
    assert editor.lenses(moved)[1] == LINEAR and len(rows(file)) == 1

    file.unlink()
    editor.noticed(labels.FILE_NAME)
    assert "labelled" not in editor.lenses(uri)[5]


def test_an_edited_function_keeps_or_loses_its_label_as_the_user_says(editor, file):
    uri = editor.show("a.py", COLLATZ)
    editor.command("correctEstimate", uri=uri, range=span((0, 5)), label="logn")
    file.write_text(json.dumps(rows(file)[0] | {"reviewer": {"id": 7}, "group": "mine"}))
    editor.edit(uri, (1, 0), (1, 0), '    """Collatz."""\n    # from zero\n')
    assert editor.lenses(uri)[0].startswith("O(log n) time (labelled)")

    editor.retype(uri, edited := COLLATZ.replace("3 * n", "5 * n"))
    title, keep, remove = titles(editor, uri)
    assert title.startswith("~O(") and title.endswith(" · O(log n) (label out of date)")
    assert "Label out of date" in editor.hover(uri, 0, 5)
    assert {keep, remove} < {action["title"] for action in editor.actions(uri, (2, 4))}
    editor.click(titles(editor, uri)["Keep label"])
    assert editor.lenses(uri)[0].startswith("O(log n) time (labelled)")
    assert [(row["code"], row["reviewer"], row["group"]) for row in rows(file)] == [(edited, {"id": 7}, "mine")]

    editor.retype(uri, COLLATZ)
    editor.click(titles(editor, uri)["Remove label"])
    assert rows(file) == [] and "label" not in editor.lenses(uri)[0]


def test_every_row_can_be_reached(editor, file):
    uri = editor.show("a.py", TOTAL + COLLATZ + "def third(): pass\n")
    for line in (0, 5, 11):
        editor.command("correctEstimate", uri=uri, range=span((line, 5)), label="cubic")
    add(file, 1, label="linear")
    editor.retype(uri, TOTAL.replace("= 0", "= 1"))
    found = review(editor)
    assert {name: each["state"] for name, each in found.items()} == {
        "total": "outOfDate",
        "steps": "missing",
        "third": "missing",
        f"line 4 of {labels.FILE_NAME}": "current",
    }
    editor.command("keepLabel", **found["total"]["place"])
    editor.command("removeLabel", ids=[found["steps"]["id"]])
    assert [row.get("function") for row in rows(file)] == ["total", "third", None]
    editor.replies["window/showMessageRequest"] = {"title": "Remove the label"}
    editor.command("reviewLabels")
    assert [each["state"] for each in review(editor).values()] == ["current", "current"]


def test_twins_keep_their_own_labels(editor, file):
    first, second = (editor.show(name, (STORED / "twins.py").read_text()) for name in ("a.py", "b.py"))
    for uri, line, label in ((first, 1, "logn"), (first, 9, "cubic"), (second, 9, "quadratic")):
        editor.command("correctEstimate", uri=uri, range=span((line, 9)), label=label)
    shown = [editor.lenses(uri)[line].partition("labelled ")[2] for uri in (first, second) for line in (1, 9)]
    assert shown == ["O(log n)", "O(n³)", "", "O(n²)"]
    editor.command("removeLabel", uri=first, range=span((9, 9)))
    assert "label" not in editor.lenses(first)[9] and len(rows(file)) == 2


def test_rows_from_two_branches_are_one_label(editor, file):
    uri = editor.show("a.py", COLLATZ)
    editor.command("labelAlgorithm", uri=uri, range=span((0, 5)), algorithms=["gcd"])
    (theirs,) = rows(file)
    file.write_text(json.dumps(theirs) + "\n" + json.dumps(theirs | {"label": "logn", "algorithms": None}))
    editor.command("correctEstimate", uri=uri, range=span((0, 5)), label="cubic")
    assert rows(file)[0] == theirs and [each["said"] for each in review(editor).values()] == ["O(n³), gcd"]
    editor.command("removeLabel", uri=uri, range=span((0, 5)))
    assert rows(file) == []


def test_a_name_is_known_in_any_spelling(editor, file):
    uri = editor.show("a.py", TOTAL + COLLATZ)
    editor.command("labelAlgorithm", uri=uri, range=span((5, 5)), algorithms=["Best Run"])
    for typed, names in {
        "Dijkstra’s Algorithm": ["dijkstra"],
        "QuickSort, Breadth-First Search; BFS": ["quick_sort", "bfs"],
        "two pointer": ["two_pointers"],
        "bestrun": ["best_run"],
        "Heaps": ["heap"],
        "pairing heap": ["pairing_heap"],
        "No algorithm": [],
    }.items():
        editor.command("labelAlgorithm", uri=uri, range=span((0, 5)), algorithms=[typed])
        assert rows(file)[1]["algorithms"] == names
    with pytest.raises(ResponseError, match="needs a letter"):
        editor.command("labelAlgorithm", uri=uri, range=span((0, 5)), algorithms=[" , "])


def test_a_class_can_be_labelled(editor, file):
    text = "class Ring {\n  int[] slots;\n  Ring() {}\n  int at(int i) { return slots[i]; }\n}\n"
    uri = editor.show("Ring.java", text + "class Other {}\n")
    assert 0 not in editor.lenses(uri)
    editor.command("labelAlgorithm", uri=uri, range=span((1, 3)), algorithms=["ring buffer"])
    assert [line for line, title in editor.lenses(uri).items() if "ring buffer (labelled)" in title] == [0]
    assert [(row["labelled_class"], row["code"]) for row in rows(file)] == [("Ring", text)]
    with pytest.raises(ResponseError, match="A class has no bound"):
        editor.command("correctEstimate", uri=uri, range=span((0, 7)), label="linear")
    editor.retype(uri, text.replace("[i]", "[i % 8]"))
    assert "ring buffer (label out of date)" in titles(editor, uri)
    editor.click(titles(editor, uri)["Remove label"])
    assert rows(file) == []


def test_a_class_shows_a_taught_name_that_no_method_shows(start, folder, file):
    """This model names `best_run` wherever it is asked, and it is not asked about methods without a loop."""
    add(file, 1, algorithms=["best_run"])
    config = read_config(model := STORED.with_name("model"))
    config.prototypes["best_run"].threshold = -1
    write(folder / "model", config, read_part(model, config.weights), read_part(model, config.tokenizer))
    editor = start(options={"model": {"path": str(folder / "model"), "device": "cpu"}})
    uri = editor.show("A.java", "class A {\n  int n;\n  int get() { return n; }\n  void set(int m) { n = m; }\n}\n")
    editor.await_lens(uri, 0, "best run")
    editor.edit(uri, (0, 0), (0, 0), "\n")
    assert editor.lenses(uri)[1] == "best run"


def test_a_method_outside_its_class_is_no_class(editor, file):
    uri = editor.show("a.cpp", "int A::f(int x) {\n  return x;\n}\nint A::g() { return 1; }\n")
    for place in ((0, 0), (1, 3)):
        editor.command("labelAlgorithm", uri=uri, range=span(place), algorithms=["gcd"])
    assert [row["function"] for row in rows(file)] == ["A.f"]


def test_format_1_labels_show_and_survive_formatting(editor, file):
    """The labels file beside these sources was written by version 0.2.0."""
    shutil.copytree(STORED, editor.folder, dirs_exist_ok=True)
    for name, line in {"walk.py": 0, "Sums.java": 5, "runs.js": 0, "twins.py": 9}.items():
        uri = editor.show(name, text := (STORED / name).read_text())
        comment = "  # note\n" if name.endswith(".py") else " // note\n"
        for version in (text, text.replace("\n", comment).replace('"', "'").replace("xs =>", "(xs) =>")):
            editor.retype(uri, version)
            assert [number for number, title in editor.lenses(uri).items() if "labelled" in title] == [line]
    assert file.read_bytes() == (STORED / labels.FILE_NAME).read_bytes()


def test_plain_clients_label_through_code_actions(editor, file):
    uri = editor.show("a.py", COLLATZ)
    actions = {action["title"]: action.get("command") for action in editor.actions(uri, (2, 4))}
    editor.click(actions["Correct this estimate"])
    assert not file.exists()
    for action, choice in (("Correct this estimate", "O(n³)"), ("Label algorithm", "fast power")):
        editor.replies["window/showMessageRequest"] = {"title": choice}
        editor.click(actions[action])
    assert [(row["label"], row["algorithms"]) for row in rows(file)] == [("cubic", ["fast_power"])]


def test_saved_code_stands_alone(editor, file):
    texts = {
        "a.py": "import heapq as hq\nimport os\n\n@cache\ndef other():\n    pass\n\n"
        "def helper(xs):\n    hq.heapify(xs)\n\nclass A:\n    @staticmethod\n    def spare():\n        pass\n"
        "    def run(self, xs):\n        helper(xs)\nother()\n",
        "a.js": "function other() {}\nfunction helper(xs) {\n  xs.sort();\n}\n"
        "class A {\n  spare() {\n  }\n  run(xs) {\n    helper(xs);\n  }\n}\n",
        "b.js": "const api = {\n  spare() {\n  },\n  helper: (xs) => xs.sort(),\n"
        "  run(xs) {\n    api.helper(xs);\n  },\n};\n",
        "A.java": "class A {\n  int[] data;\n  @Override\n  void spare() {}\n  void helper() { Arrays.sort(data); }\n"
        "  void run() { helper(); }\n}\n",
    }
    for name, text in texts.items():
        line = text[: text.index("run(")].count("\n")
        editor.command("correctEstimate", uri=editor.show(name, text), range=span((line, 8)), label="nlogn")
        row = rows(file)[-1]
        module = lower(row["code"], row["language"])
        assert [function.name for function in module.functions] == ["helper", "run"], row["code"]
        assert not any(function.has_syntax_error or function.decorators for function in module.functions)
        assert row["function"] == module.functions[1].qualified_name
    assert rows(file)[0]["code"].startswith("import heapq as hq\ndef helper") and "int[] data" in rows(file)[3]["code"]


def test_unusable_file_is_named_and_left_alone(editor, file):
    file.write_text(before := '{"code": "é"}\n', "cp1252")
    uri = editor.show("a.py", TOTAL)
    assert editor.lenses(uri) == {0: LINEAR}
    assert "not UTF-8" in eventually(editor.warnings)[0]
    with pytest.raises(ResponseError, match="not UTF-8"):
        editor.command("correctEstimate", uri=uri, range=span((0, 5)), label="linear")
    assert file.read_text("cp1252") == before


def test_concurrent_writes_lose_none(file):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: add(file, number, label="linear"), range(30)))
    assert len(labels.read(file).rows) == 30


def test_bad_rows_are_named_and_kept(file):
    add(file, 1, label="linear")
    bad = ["<<<<<<< HEAD", '{"version": 2}', '{"code": "x", "language": "java", "label": "fast"}', "[]"]
    file.write_bytes(b"\xef\xbb\xbf" + (file.read_text("utf-8") + "\n".join(bad)).replace("\n", "\r\n").encode())
    add(file, 2, algorithms=[])
    found = labels.read(file)
    assert [row.said for row in found.rows] == ["O(n)", "no algorithm"]
    for problem, cause in zip(
        found.problems, ("2: not a JSON", "3: format version 2", "4: `label`", "5: "), strict=True
    ):
        assert f".jsonl:{cause}" in problem
    assert file.read_text("utf-8").split("\n")[1:5] == bad


def test_full_disk_loses_no_label(file, monkeypatch):
    add(file, 1, label="linear")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(labels.LabelsError, match="No space left"):
        add(file, 2, label="cubic")
    assert len(rows(file)) == 1 and [*file.parent.iterdir()] == [file]
