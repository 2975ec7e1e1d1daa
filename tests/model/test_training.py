import json
import math
import sys
from dataclasses import replace
from random import Random

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from bigolens.bounds.notation import growth_class
from bigolens.contracts.stated import parse_bound
from bigolens.inference.engine import Engine
from bigolens.inference.growths import CHOICES
from bigolens.inference.messages import Setting, Unit
from bigolens.inference.network import Network
from bigolens.inference.units import units_of
from bigolens_training import tcprof, trust
from bigolens_training.__main__ import main
from bigolens_training.analysed import analyse
from bigolens_training.corpora import Row
from bigolens_training.encoders import new_network
from bigolens_training.estimates import Estimates, GrowthTrainer
from bigolens_training.examples import CHOICES_OF_CLASS, Example, concatenations, without_facts
from bigolens_training.generated import generated_rows
from bigolens_training.holes import with_a_hole
from bigolens_training.learner import Learner
from bigolens_training.preparation import examples_of, prepare
from bigolens_training.scores import calibration_error
from bigolens_training.thresholds import SILENT, Addition, threshold_for

torch.set_num_threads(1)


@pytest.fixture
def corpus(tmp_path):
    rows = [row for row in generated_rows(120) if row.time in ("n", "log n", "n^2")][:24]
    lines = [
        {"code": row.code, "language": "python", "label": growth_class(parse_bound(row.time).growth), "split": split}
        for row, split in zip(rows, ["train", "train", "dev"] * 8, strict=True)
    ]
    (path := tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return str(path)


def test_generated_programs_grow_as_labelled():
    def steps(code, size):
        scope, calls = {}, []
        exec(code, scope)
        sys.settrace(count := lambda *event: calls.append(None) or count)
        try:
            scope["work"](list(range(size)))
        finally:
            sys.settrace(None)
        return len(calls)

    degrees = {"1": 0, "sqrt n": 0.5, "n": 1, "n sqrt n": 1.5, "n^2": 2}
    rows = [
        row
        for row in generated_rows(100)
        if row.time in degrees and not any(f"{each} items" in row.code.replace("(", " ") for each in ("sum", "-1 in"))
    ]
    assert len(rows) > 15
    for row in rows:
        assert math.log(steps(row.code, 144) / steps(row.code, 36), 4) == pytest.approx(degrees[row.time], abs=0.24)


def test_an_interrupted_run_resumes_to_the_same_weights(corpus, tmp_path, monkeypatch, capsys):
    def pretrain(name):
        return main(["pretrain", corpus, "--output", str(tmp_path / name), "--epochs", "2", "--generated", "5"])

    save = Learner.save

    def interrupted(self, path):
        save(self, path)
        raise KeyboardInterrupt

    assert pretrain("whole") == 0
    with monkeypatch.context() as patch:
        patch.setattr(Learner, "save", interrupted)
        assert pretrain("resumed") == 130
    assert pretrain("resumed") == 0
    assert "Resuming after epoch 1" in capsys.readouterr().out
    # A file's name holds its checksum.
    assert {each.name for each in (tmp_path / "whole").iterdir()} == {
        each.name for each in (tmp_path / "resumed").iterdir()
    }


def test_held_out_rows_are_never_used():
    rows = [replace(row, corpus="own", held_out=number % 2 == 0) for number, row in enumerate(generated_rows(30))]
    prepared = prepare(rows, {}, [], reads_source=False, seed=0)
    training, validation = ({each.group for each in part} for part in (prepared.training, prepared.validation))
    assert training | validation == {row.group for row in rows if not row.held_out}
    assert not training & validation


HALVING = "def f(n):\n    while n > 1:\n        n //= 2\n"
WANDERING = "def f(n):\n    while n * n % 7 != 3:\n        n = n * 3 ^ 5\n"


@pytest.mark.parametrize(("time", "has_hole"), [("log n", True), ("n", False)])
def test_a_hole_is_made_only_where_label_and_analysis_agree(time, has_hole):
    row = Row("own", "", "python", HALVING, function="f", time=time)
    (whole,) = examples_of([row], {})
    hole = with_a_hole(row, whole, Random(0))
    assert (whole.asked, bool(hole)) == ([], has_hole)
    if hole:
        assert (hole.asked, hole.growths) == (["time"], whole.growths)
        assert "#loop:guess" in hole.units[0].bodies[0]


def test_estimates_are_kept_from_the_encoder_and_calibrated_on_unseen_problems():
    times = ["n^2", "n^2", "n^2", "n"] * 15
    rows = [Row("own", str(at), "python", WANDERING, function="f", time=time) for at, time in enumerate(times)]
    prepared = prepare(rows, {}, [], reads_source=False, seed=0)
    assert len(prepared.estimates) == len(rows)
    assert not any(example.growths for example in prepared.training)
    network = new_network("ir", prepared.training, ["bfs"], seed=0)
    trainer, estimates = GrowthTrainer(network, seed=0), Estimates(prepared.estimates)
    unseen = list(trainer.cross_validated(estimates))
    assert "exercise: 75.0% of 60 time estimates" in next(trust.figures(unseen))
    network = trainer.trained(estimates).network
    network.config.trust = trust.trust_from(unseen)
    (unit,) = prepared.estimates[0].units
    asked, elsewhere = Engine(network).predict([unit, replace(unit, setting=Setting.PROJECT)])
    assert (asked.time.growth, asked.time.confidence) == ("n^2", pytest.approx(0.75, abs=0.05))
    assert elsewhere.time is None


@pytest.mark.parametrize(("problems", "is_followed"), [(40, True), (2, False)])
def test_the_guess_is_left_only_where_the_gain_is_more_than_chance(problems, is_followed):
    unit = Unit("function", 0, [], [], time=["n^2", "n"])
    linear = [[0.92 * (choice == "n") + 0.08 * (choice == "n^2") for choice in CHOICES]]
    unseen = [
        trust.Unseen(Example("", str(at % problems), "", [unit], {"time": {"n" if at < 36 else "n^2"}}), linear)
        for at in range(40)
    ]
    assert (trust.trust_from(unseen)[Setting.EXERCISE]["time"].margin < trust.NEVER) == is_followed


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("roberta", {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 1}),
        ("t5", {"d_model": 8, "d_ff": 8, "d_kv": 8, "num_layers": 2, "num_heads": 1}),
    ],
)
def test_a_hugging_face_encoder_trains_its_last_layer(kind, sizes, corpus, tmp_path):
    words = Tokenizer(models.WordLevel({"?": 0, "<pad>": 1, "for": 2, "while": 3}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=words, model_max_length=32).save_pretrained(tmp_path / "base")
    base = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=4, **sizes))
    base.save_pretrained(tmp_path / "base")
    options = ["--encoder", str(tmp_path / "base"), "--tune-layers", "1", "--rate", "0.1", "--batch-size", "8"]
    assert (
        main(["pretrain", corpus, "--output", str(tmp_path / "out"), "--epochs", "1", "--generated", "0", *options])
        == 0
    )
    network, before = Network.load(tmp_path / "out"), base.state_dict()
    changed = {
        name for name, value in network.encoder.named_parameters() if not value.allclose(before[name], atol=0.01)
    }
    assert changed
    assert all(name.split(".")[2] == "1" for name in changed)
    units = units_of(analyse(WANDERING, "python"))
    assert Engine(network).predict(units)[0].time.growth in units[0].time


class Scripted:
    """A learner that is sure of one class for the first example of the pool, and unsure of the rest."""

    def __init__(self, choice):
        self.sure, self.seen = torch.eye(len(CHOICES))[[CHOICES.index(choice)]], []

    def epoch(self, examples, schedule):
        self.seen.append([(each.group, each.growths["time"]) for each in examples])

    def growths(self, pool):
        return [self.sure * (0.7 if number == 0 else 0.69) + 1e-6 for number in range(len(pool))]


@pytest.mark.parametrize("symbolic", [True, False])
def test_co_training_exchanges_pseudo_labels(symbolic):
    shot, twin = (Example("", name, "", [], {"time": {"1"}}) for name in ("shot", "twin"))
    pool = [Example("", name, "", [], symbolic={"time": "log n"}) for name in ("sure", "unsure")]
    first, second = Scripted("n^2"), Scripted("exp")
    assert list(tcprof.train([first, second], [shot], [twin], pool, 2, symbolic)) == [1, 2]
    by_sym = [("unsure", {"log n"})] * symbolic
    assert first.seen == [[("shot", {"1"})], [("shot", {"1"}), ("sure", {"exp"}), *by_sym]]
    assert second.seen[1] == [("twin", {"1"}), ("sure", CHOICES_OF_CLASS["quadratic"]), *by_sym]


def test_artificial_sampling_prefers_rows_with_loops():
    rows = [Row("", str(number), "", "loop" * (number < 4), label="ab"[number % 2]) for number in range(40)]
    assert {row.group for row in tcprof.shots(rows, 2, Random(0), lambda row: row.code)} == set("0123")
    assert sorted(row.label for row in tcprof.shots(rows, 2, Random(0))) == list("aabb")


def test_the_ablation_sees_no_facts_and_draws_its_plot(corpus, tmp_path):
    (example,) = examples_of(generated_rows(1), {})
    assert "#" in example.units[0].bodies[0]
    assert "#" not in repr(without_facts(example).units)
    options = ["--shots", "1", "--seeds", "1", "--epochs", "2", "--methods", "self", "co+aug+sym"]
    assert main(["ablation", corpus, "--output", str(tmp_path), *options]) == 0
    assert list(json.loads((tmp_path / "ablation.json").read_text())["shots"]["1"]) == ["self", "co+aug+sym"]
    assert (tmp_path / "ablation.png").read_bytes().startswith(b"\x89PNG")


def test_concatenation_joins_labels_in_both_orders():
    (base,) = examples_of(generated_rows(1), {})
    files = [replace(base, language=name, present=frozenset([name]), absent=frozenset("abc") - {name}) for name in "ab"]
    joined = list(concatenations(files * 5, Random(0), share=1))
    assert len(joined) % 2 == 0 < len(joined)
    assert {(each.present, each.absent) for each in joined} == {(frozenset("ab"), frozenset("c"))}


def test_evaluate_scores_a_users_file_and_shows_no_held_out_miss(tmp_path, capsys):
    code = "def f(xs):\n    for x in xs:\n        print(x)\n"
    labels = [("linear", "a", "train"), ("linear", "a", "train"), ("cubic", "b", "train"), ("logn", "b", "dev")]
    rows = [
        {"code": code, "language": "python", "label": label, "group": group, "split": split}
        for label, group, split in labels
    ]
    (own := tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    misses = tmp_path / "misses.jsonl"
    assert (
        main(["evaluate", str(own), "--no-model", "--split", "all", "--format", "json", "--misses", str(misses)]) == 0
    )
    table = json.loads(capsys.readouterr().out)["complexity"]["own: class"]
    expected = {"rows": 4, "accuracy": 0.5, "macro_f1": 2 / 9, "per_problem": 0.5, "derived": 1, "agreement": 0.5}
    assert table["language"]["python"] == pytest.approx(expected)
    assert table["confusion"]["cubic"] == {"linear": 1}
    assert [json.loads(line)["label"] for line in misses.read_text().splitlines()] == ["cubic"]


@pytest.mark.parametrize(
    ("additions", "threshold"),
    [
        ([], 0.99),
        ([(0.995, False, "a")], SILENT),
        ([(0.92, True, group) for group in "abc"] + [(0.85, False, "d")], 0.9),
        ([(0.92, True, "one problem")] * 5, 0.99),
    ],
)
def test_a_threshold_moves_only_on_evidence(additions, threshold):
    assert threshold_for([Addition(*each) for each in additions]) == threshold


def test_calibration_error():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(0.9, False), (0.1, False)]) == pytest.approx(0.5)
