import json
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.client import ResponseError
from bigolens import labels
from bigolens.languages import lower
from lsp.editing import COLLATZ, LINEAR, TOTAL, eventually, span


@pytest.fixture
def file(folder):
    return folder / labels.FILE_NAME


def rows(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def example(number, **said):
    code = f"def f():\n    return '{number}\u2028é'\n"
    return labels.Label(language="python", code=code, fingerprint=labels.fingerprint(code, "python"), **said)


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
    assert editor.lenses(moved)[1] == contradicted
    editor.edit(uri, (1, 13), (1, 14), "1")
    assert editor.lenses(uri)[0] == LINEAR
    editor.command("removeLabel", uri=moved, range=span((1, 9)))
    assert editor.lenses(moved)[1] == LINEAR and len(rows(file)) == 1

    file.unlink()
    editor.noticed(labels.FILE_NAME)
    assert "labelled" not in editor.lenses(uri)[5]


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
    assert rows(file)[0]["code"].startswith("import heapq as hq\ndef helper") and "int[] data" in rows(file)[2]["code"]


def test_unusable_file_is_named_and_left_alone(editor, file):
    file.write_text(before := '{"code": "é"}\n', "utf-16")
    uri = editor.show("a.py", TOTAL)
    assert editor.lenses(uri) == {0: LINEAR}
    assert "not UTF-8" in eventually(editor.warnings)[0]
    with pytest.raises(ResponseError, match="not UTF-8"):
        editor.command("correctEstimate", uri=uri, range=span((0, 5)), label="linear")
    assert file.read_text("utf-16") == before


def test_concurrent_writes_lose_none(file):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: labels.save(file, example(number, label="linear")), range(30)))
    assert len(labels.read(file).by_fingerprint) == 30


def test_bad_rows_are_named_and_kept(file):
    labels.save(file, example(1, label="linear"))
    bad = ["<<<<<<< HEAD", '{"version": 2}', '{"code": "", "language": "java", "label": "fast"}', "[]"]
    file.write_bytes(b"\xef\xbb\xbf" + (file.read_text("utf-8") + "\n".join(bad)).replace("\n", "\r\n").encode())
    labels.save(file, example(1, algorithms=[]))
    found = labels.read(file)
    assert [*found.by_fingerprint.values()] == [example(1, label="linear", algorithms=[])]
    for problem, cause in zip(found.problems, ("2: not JSON", "3: format version 2", "4: `label`", "5: "), strict=True):
        assert f"line {cause}" in problem
    assert file.read_text("utf-8").split("\n")[1:-1] == bad


def test_full_disk_loses_no_label(file, monkeypatch):
    labels.save(file, example(1, label="linear"))

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(labels.LabelsError, match="No space left"):
        labels.save(file, example(2, label="cubic"))
    assert len(rows(file)) == 1
