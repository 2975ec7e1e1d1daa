"""The algorithm checks of the acceptance cases and of fresh ones, with the shipped model, which never saw them."""

import tomllib
from pathlib import Path

import pytest

from bigolens.inference.engine import Engine
from bigolens.inference.folder import SHIPPED
from bigolens_training.corpora import Row
from bigolens_training.evaluation import outcomes

TESTS = Path(__file__).parents[1]


@pytest.mark.parametrize("file", ["cases.toml", "model/fresh_cases.toml"])
def test_algorithm_checks_hold_with_the_model(file):
    cases = tomllib.loads((TESTS / file).read_text(encoding="utf-8"))["case"]
    rows = [Row("", "", case["language"], case["code"], function=case["function"]) for case in cases]
    wrong = []
    for case, outcome in zip(cases, outcomes(rows, Engine.load(SHIPPED, "cpu", pytest.fail)), strict=True):
        own = {each.name for each in outcome.subject.algorithms}
        spurious = outcome.algorithms if case.get("no_algorithms") else own & set(case.get("not_algorithms", ()))
        if names := set(case.get("algorithms", ())) - outcome.algorithms | spurious:
            wrong.append((case["id"], names))
    assert wrong == []
