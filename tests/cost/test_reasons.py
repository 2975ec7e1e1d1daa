import json
from pathlib import Path

import pytest

import bigolens_weights
from bigolens import languages
from bigolens.analysis import Analyzer
from bigolens.cost import reasons
from bigolens.cost.reasons import Doubt, Reason
from bigolens.inference.units import units_of


@pytest.mark.parametrize("reason", Reason, ids=lambda reason: reason.name)
def test_every_reason_has_a_message_that_keeps_the_users_text(reason):
    message = Doubt(reason, "a{b}").message
    assert "{}" not in message
    assert ("a{b}" in message) == ("{}" in reasons._MESSAGES[reason])


def test_the_shipped_model_knows_no_reason_that_is_gone():
    (path,) = Path(bigolens_weights.__file__).parent.glob("tokenizer-*.json")
    known = {token.partition(":why:")[2] for token in json.loads(path.read_text("utf-8")) if ":why:" in token}
    doubts = [Doubt(reason) for reason in Reason]
    doubts += [Doubt(Reason.TOO_MANY_GUESSES, cause=doubt) for doubt in doubts]
    assert known
    assert known - {""} <= {doubt.token for doubt in doubts} | set(Reason)


def test_rewording_a_message_leaves_the_models_input_alone(monkeypatch):
    monkeypatch.setitem(reasons._MESSAGES, Reason.UNBOUNDED_LOOP, "`{}` is a mystery")
    code = "def f(n: int):\n    while n != 1:\n        n = 3 * n + 1 if n % 2 else n // 2\n"
    analysis = Analyzer().analyze(languages.lower(code, "python"))
    assert analysis.report.functions[0].time.reason == "`n != 1` is a mystery"
    assert "#unit:why:noruleboundstheloop" in units_of(analysis)[0].facts.split()
