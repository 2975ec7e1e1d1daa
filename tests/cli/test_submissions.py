"""Each case in submissions/ is headed `=== outcome constraint: title`; `--- name` starts another file."""

import re
from pathlib import Path

import pytest

from bigolens.pipeline import Pipeline
from bigolens.settings import Constraint, Settings

NAMES = {"python": "a.py", "java": "Main.java", "javascript": "a.js", "typescript": "a.ts", "cpp": "a.cpp", "c": "a.c"}
CONSTRAINTS = {
    "calls": lambda name: Constraint(forbid_calls=(name,)),
    "time": lambda bound: Constraint(max_time=bound),
    "require": lambda name: Constraint(require=(name,)),
    "sorting": lambda: Constraint(max_time="n log n", require=("merge_sort",), forbid_calls=("sort",)),
}


def cases():
    for file in sorted(Path(__file__).with_name("submissions").iterdir()):
        _, *parts = re.split(r"(?m)^=== (.*)\n", file.read_text("utf-8"))
        found = dict(zip(parts[::2], parts[1::2], strict=True))
        merge_sort = found.pop("MERGE_SORT", "")
        for head, code in found.items():
            files = [NAMES[file.stem], *re.split(r"(?m)^--- (.*)\n", code.replace("MERGE_SORT", merge_sort))]
            yield pytest.param(head.split(": ")[0].split(), files, id=f"{file.stem}: {head}")


@pytest.mark.parametrize(("head", "files"), list(cases()))
def test_outcome(tmp_path, head, files):
    outcome, kind, *values = head
    for name, code in zip(files[::2], files[1::2], strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code, "utf-8")
    pipeline = Pipeline([tmp_path], Settings(constraints=(CONSTRAINTS[kind](*values),)))
    report = pipeline.analyze_file(str(tmp_path / files[0])).report
    assert {verdict.outcome for verdict in report.constraints} == {outcome}, report.constraints or report.error
