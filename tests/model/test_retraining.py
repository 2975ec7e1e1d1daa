# ruff: noqa: E501
import json
import shutil
from pathlib import Path

import pytest

from bigolens.inference import folder
from bigolens.inference.engine import Engine
from bigolens.inference.network import Network
from bigolens.labels import FILE_NAME
from bigolens_training import lessons, retraining
from bigolens_training.__main__ import main
from bigolens_training.corpora import Row
from bigolens_training.evaluation import outcomes
from bigolens_training.learner import Learner
from bigolens_training.preparation import examples_of
from bigolens_training.teaching import teach

TAUGHT = [
    ("python", "def f(xs):\n best = run = xs[0]\n for x in xs[1:]:\n  run = max(x, run + x)\n  best = max(best, run)\n return best"),
    ("python", "def f(a):\n s = m = 0\n for i in range(len(a)):\n  s = max(s + a[i], 0)\n  m = max(m, s)\n return m"),
    ("python", "def f(a):\n s = m = 0\n for x in a:\n  s += x\n  if s > m:\n   m = s\n  if s < 0:\n   s = 0\n return m"),
    ("java", "class A { int f(int[] a) { int s = a[0], m = s; for (int i = 1; i < a.length; i++) {\n s = Math.max(a[i], s + a[i]); m = Math.max(m, s); } return m; } }"),
    ("javascript", "function f(a) { let s = 0, m = 0; for (const x of a) {\n s = Math.max(0, s + x); if (s > m) m = s; } return m; }"),
]  # fmt: skip
UNSEEN = [
    ("cpp", "int g(vector<int>& v) { int here = 0, top = INT_MIN; for (int e : v) {\n here = max(e, here + e); top = max(top, here); } return top; }"),
    ("java", "class B { long g(long[] v) { long t = 0, b = 0; for (long e : v) {\n t += e; if (t < 0) t = 0; if (b < t) b = t; } return b; } }"),
]  # fmt: skip
OTHERS = [
    ("python", "def f(xs):\n total = 0\n for x in xs:\n  total += x\n return total"),
    ("python", "def f(xs):\n seen = {}\n for i, x in enumerate(xs):\n  if x in seen:\n   return i\n  seen[x] = i"),
]


def puzzle(number):
    return f"def f(n):\n    while n != 1:\n        n = (n * n + {number}) % {1000 + number} ^ n >> 1\n    return n\n"


@pytest.fixture(autouse=True)
def little_background(monkeypatch):
    monkeypatch.setattr(retraining, "_GENERATED", 40)
    monkeypatch.setattr(retraining, "_ORDINARY_MODULES", ("textwrap",))


@pytest.fixture
def train(tmp_path, capsys):
    def run(rows, *options, labels=tmp_path / "labels.jsonl"):
        with labels.open("a" if labels.name == FILE_NAME else "w") as stream:
            stream.write("\n".join(map(json.dumps, rows)))
        main(["train", "--labels", str(labels), "--output", str(tmp_path / "model"), "--progress", "json", *options])
        *steps, last = map(json.loads, capsys.readouterr().out.splitlines())
        assert [step["progress"] for step in steps] == sorted(step["progress"] for step in steps)
        return last

    return run


def answers(model, sources):
    return list(outcomes([Row("", "", *source) for source in sources], Engine.load(model, "cpu", pytest.fail)))


@pytest.fixture
def commented(tmp_path):
    (workspace := tmp_path / "commented").mkdir()
    for number in range(4):
        (workspace / f"m{number}.py").write_text("# Time: O(n^2)\n" + puzzle(number).replace(">> 1", f">> {number}"))
    return workspace


def test_comments_are_no_labels(train, commented):
    result = train([], "--workspace", str(commented), labels=commented / FILE_NAME)
    assert not result["activated"] and "found 0 labels: add 4 more" in result["message"]


def test_a_new_algorithm_is_found_in_other_code_and_no_bound_changes(train, tmp_path, commented):
    rows = [{"language": language, "code": code, "algorithms": ["Best Run"]} for language, code in TAUGHT]
    result = train(rows, "--workspace", str(commented))
    assert "Learned to name best run from 5 examples.\nNo bound changes." in result["message"]
    old, new = (Network.load(model).state_dict() for model in (folder.SHIPPED, tmp_path / "model"))
    assert all(new[name].equal(old[name]) for name in old)
    assert result["activated"], result["message"]
    assert "0 → 1 of 1 on held-back labels" in result["message"]
    found = ["best_run" in each.algorithms for each in answers(tmp_path / "model", UNSEEN + OTHERS)]
    assert found == [True, True, False, False]


def ring(name, slots, head):
    return (
        f"class {name}:\n def __init__(self, size):\n  self.{slots} = [None] * size\n  self.{head} = self.count = 0\n"
        f" def push(self, x):\n  self.{slots}[(self.{head} + self.count) % len(self.{slots})] = x\n  self.count += 1\n"
        f" def pop(self):\n  x = self.{slots}[self.{head}]\n  self.{head} = (self.{head} + 1) % len(self.{slots})\n"
        "  self.count -= 1\n  return x\n"
    )


def test_a_class_label_is_learned(train, tmp_path):
    rows = [{"labelled_class": f"R{n}", "code": ring(f"R{n}", f"s{n}", f"h{n}") + OTHERS[0][1]} for n in range(4)]
    assert train([row | {"language": "python", "algorithms": ["ring"]} for row in rows])["activated"]
    unseen = ring("Recent", "items", "first") + " def full(self):\n  return self.count == len(self.items)\n"
    other = "class Shop:\n def __init__(self):\n  self.items = []\n def add(self, x):\n  self.items.append(x)\n"
    found = answers(tmp_path / "model", [("python", unseen), ("python", other + OTHERS[0][1])])
    assert ["ring" in {name.name for name in each.report.classes[0].algorithms} for each in found] == [True, False]
    assert "ring" not in found[1].algorithms


def test_format_1_labels_train_and_the_report_accounts_for_each_row(train, tmp_path):
    workspace = shutil.copytree(Path(__file__).with_name("format1") / "project", tmp_path / "project")
    (workspace / "runs.js").unlink()
    extra = [{"tool": "another"}, {"language": "python", "code": "def f():\n return 1", "algorithms": ["best_run"]}]
    result = train(extra, "--workspace", str(workspace), labels=workspace / FILE_NAME)
    assert result["activated"] and result["outOfDate"] == 1
    for sentence in (
        "Retrained on 3 labels.",
        "best run from 2 examples",
        "Too few labels were of use",
        "Not used: B.find (twins.py). The bound is derived",
        ".jsonl:5: `code` is missing",
        "Not used: line 6. An algorithm needs a loop",
        "Out of date in the saved files: best (runs.js). Learned from the code as it was",
        "Next: label about 10 examples of best run",
    ):
        assert sentence in result["message"]
    overload = lessons.read(workspace / FILE_NAME, None, lambda *_: None).examples[1].units[0]
    assert "int from" in overload.sources[0]


def test_labels_that_teach_nothing_save_no_model(train, tmp_path):
    result = train([{"language": "python", "function": "f", "code": OTHERS[0][1], "label": "cubic"}] * 4)
    assert result["message"].startswith("None of the labels") and not (tmp_path / "model").exists()


def test_an_added_name_shows_the_measured_precision_and_yields_to_a_counter_example():
    network, (language, code) = Network.load(folder.SHIPPED), OTHERS[0]
    network.algorithms[-1].bias.data[list(network.config.thresholds).index("trie")] = 100
    network.config.thresholds["trie"], network.config.precision = 0.9, 0.8
    (example,) = examples_of([Row("", "", language, code, function="f", absent=frozenset(["trie"]))], {})
    assert Engine(network).predict(example.units)[0].algorithms == {"trie": 0.8}
    teach(Learner(network, 0, 1, 0), [example], [])
    assert Engine(network).predict(example.units)[0].algorithms == {}


def test_labels_and_comments_change_estimates(train, tmp_path):
    (workspace := tmp_path / "workspace").mkdir()
    (workspace / "stated.py").write_text("# Time: O(n^2)\n" + puzzle(2).replace("!= 1", "> 2"))
    (workspace / "pool.py").write_text(puzzle(3).replace("^", "|"))
    rows = [{"language": "python", "code": puzzle(number), "label": "quadratic"} for number in (5, 6, 7, 8)]
    result = train(rows, "--workspace", str(workspace))
    assert result["activated"], result["message"]
    assert "from 4 labels and 1 bound stated in comments, which changes 2 of 2 other" in result["message"]
    before, after = (
        answers(model, [("python", puzzle(9))])[0].subject.time for model in (folder.SHIPPED, tmp_path / "model")
    )
    assert before.growth_class != after.growth_class == "quadratic"


def test_a_worse_model_is_not_saved(train, tmp_path, monkeypatch):
    def ruined(shipped, *_):
        network = retraining.with_own_growth_head(shipped)
        network.config.thresholds["trie"] = -1.0
        return network

    monkeypatch.setattr(retraining, "_trained", ruined)
    result = train([{"language": "python", "code": puzzle(number), "label": "cubic"} for number in range(4)])
    assert not result["activated"]
    assert not (tmp_path / "model").exists()


def test_too_few_labels_and_a_missing_function_are_named(train):
    row = {"language": "python", "code": puzzle(1), "label": "linear"}
    assert "add 3 more" in train([row])["message"]
    assert "labels.jsonl:2: the code has no function named g" in train([row, row | {"function": "g"}])["message"]


def test_an_interrupted_save_leaves_the_previous_model(tmp_path, monkeypatch):
    config, replace_file = folder.read_config(folder.SHIPPED), folder.replace_file
    folder.write(tmp_path, config, b"old", b"{}")

    def killed_at_the_end(path, data):
        if path.name == "config.json":
            raise KeyboardInterrupt
        replace_file(path, data)

    monkeypatch.setattr(folder, "replace_file", killed_at_the_end)
    with pytest.raises(KeyboardInterrupt):
        folder.write(tmp_path, config, b"new", b"{}")
    assert folder.read_part(tmp_path, folder.read_config(tmp_path).weights) == b"old"


def test_another_programs_folder_is_not_overwritten(train, tmp_path):
    (tmp_path / "model").mkdir()
    (theirs := tmp_path / "model" / "config.json").write_text('{"port": 80}')
    assert "not a Big-O Lens model" in train([])["message"]
    assert theirs.read_text() == '{"port": 80}'
