"""The acceptance cases' algorithm checks, with the shipped model. It is never trained on them."""

import tomllib
from pathlib import Path

import pytest

from bigolens.inference.engine import Engine
from bigolens.inference.folder import SHIPPED
from bigolens_training.corpora import Row
from bigolens_training.evaluation import outcomes

CASES = tomllib.loads((Path(__file__).parents[1] / "cases.toml").read_text(encoding="utf-8"))["case"]


def test_algorithm_checks_hold_with_the_model():
    rows = [Row("", "", case["language"], case["code"], function=case["function"]) for case in CASES]
    wrong = []
    for case, outcome in zip(CASES, outcomes(rows, Engine.load(SHIPPED, "cpu", pytest.fail)), strict=True):
        own = {each.name for each in outcome.subject.algorithms}
        if names := set(case.get("algorithms", ())) - outcome.algorithms | own & set(case.get("not_algorithms", ())):
            wrong.append((case["id"], names))
    assert wrong == []
