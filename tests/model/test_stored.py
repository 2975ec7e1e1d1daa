"""What users stored with format 1 keeps its meaning. The files in `format1/` are never made again."""

from pathlib import Path

import pytest

from bigolens import labels
from bigolens.inference.engine import Engine
from bigolens_training import corpora
from bigolens_training.evaluation import outcomes

STORED = Path(__file__).with_name("format1")
WANDERING = "def f(n):\n    while n != 1:\n        n = (n * n + 9) % 1009 ^ n >> 1\n    return n\n"
BEST_RUN = """int g(vector<int>& v) {
    int here = 0, top = INT_MIN;
    for (int e : v) { here = max(e, here + e); top = max(top, here); }
    return top;
}"""


def test_a_stored_model_gives_the_answers_that_it_gave():
    rows = [corpora.Row("", "", "python", WANDERING), corpora.Row("", "", "cpp", BEST_RUN)]
    wandering, best_run = outcomes(rows, Engine.load(STORED / "model", "cpu", pytest.fail))
    time = wandering.subject.time
    assert (time.growth, time.confidence, wandering.algorithms) == ("n^3", 0.75, set())
    assert {each.name: each.confidence for each in best_run.report.algorithms}["best_run"] == 0.68


def test_stored_labels_open_in_the_editor_and_in_training():
    stored = labels.read(STORED / labels.FILE_NAME)
    assert stored.problems == []
    assert all(labels.fingerprint(each.code, "python") == each.fingerprint for each in stored.rows)
    in_editor = [(each.label, set(each.algorithms or ())) for each in stored.rows]
    in_training = [(row.label, row.algorithms) for row in corpora.read(STORED / labels.FILE_NAME)]
    assert in_editor == in_training == [("cubic", set()), (None, {"best_run"})]
