import tomllib
from pathlib import Path

import pytest

from bigolens import languages
from bigolens.analysis import Analyzer

HERE = Path(__file__).parent
FILES = [HERE.parent / "cases.toml", *sorted(HERE.glob("*.toml"))]
CASES = [case for path in FILES for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_bound(case):
    report = Analyzer().analyze(languages.lower(case["code"], case["language"])).report
    by_name = {function.name: function for function in report.functions}
    found = by_name[case["function"]] if "function" in case else report.program
    assert (found.time.growth, found.time.basis) == (case["time"], case.get("basis", "derived"))
    assert found.space.growth == case.get("space", found.space.growth)
    assert bool(found.explanation) == (case["time"] != "1")
