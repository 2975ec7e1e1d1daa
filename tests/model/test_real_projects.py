import json

import pytest

from bigolens.report import Complexity
from bigolens_training.__main__ import main
from bigolens_training.projects import is_readable

HELPERS = "def total(xs):\n    result = 0\n    for x in xs:\n        result += x\n    return result\n"
ORDERS = """from shop.helpers import total

def totals(xs):
    return [total(xs) for x in xs]

def triples(xs):
    return [a for a in xs for b in xs for c in xs]

def wide(a, b, c, d):
    return total(a) + total(b) * total(c) + total(d)

def first(xs):
    return xs[0]
"""


def row(function="totals", line=3, growth="n^2", **others):
    place = {"repo": "acme/shop", "commit": "abc123", "path": "shop/orders.py", "function": function, "line": line}
    return place | {"growth": growth, "why": "a reason"} | others


@pytest.fixture
def evaluate(tmp_path, capsys):
    def run(rows, *options, folder="shop"):
        (tmp_path / folder / ".git").mkdir(parents=True)
        (package := tmp_path / folder / "shop").mkdir()
        (package / "helpers.py").write_text(HELPERS)
        (package / "orders.py").write_text(ORDERS)
        (labels := tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
        status = main(["evaluate", str(labels), "--checkouts", str(tmp_path), "--no-model", *options])
        return status, *capsys.readouterr()

    return run


def test_functions_are_scored_in_their_project_and_no_held_out_miss_is_written(evaluate, tmp_path):
    rows = [row(), row("triples", 6, "n"), row("wide", 9, "1", also=["n"]), row("first", 12, "log n", split="dev")]
    misses = tmp_path / "misses.jsonl"
    status, out, _ = evaluate(rows, "--split", "all", "--format", "json", "--misses", str(misses))
    figures = json.loads(out)
    assert status == 0 and figures["all"] == figures["shop"]
    expected = {"rows": 4, "right": 0.5, "not_linear": 2, "those_right": 0.5, "derived": 1, "agreement": 0.5}
    assert figures["all"].items() >= (expected | {"false_cubic": 0.25}).items()
    (miss,) = map(json.loads, misses.read_text().splitlines())
    assert (miss["function"], miss["why"], miss["ours"]["expression"]) == ("triples", "a reason", "O(n³)")
    assert miss["ours"]["variables"] and miss["ours"]["explanation"]


@pytest.mark.parametrize("folder", ["shop", "acme/shop", "acme+shop"])
def test_held_out_rows_are_the_default(evaluate, folder):
    _, out, _ = evaluate([row(growth="n"), row(split="dev")], folder=folder)
    assert out.splitlines()[1].split()[:3] == ["all", "1", "100.0%"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repo": "acme/till"}, "no git work tree; check out acme/till there, at abc123"),
        ({"path": "gone.py"}, "gone.py: no such file; is the checkout at abc123?"),
        ({"line": 6}, "orders.py:6: no function `totals`"),
        ({"line": "three"}, "labels.jsonl:1: Expected `int`, got `str` - at `line`"),
    ],
)
def test_what_is_missing_is_named(evaluate, change, message):
    status, _, err = evaluate([row() | change])
    assert status == 2 and message in err


@pytest.mark.parametrize(
    ("expression", "letters", "basis", "expected"),
    [
        ("O(n·m + k)", "nmk", "estimated", True),
        ("O(n·m·k·p)", "nmkp", "derived", False),
        ("O(n² log n + n·m log m + k)", "nmk", "derived", False),
        ("O(?)", "", "unknown", False),
    ],
)
def test_a_readable_bound_is_known_and_short(expression, letters, basis, expected):
    assert is_readable(Complexity(expression, dict.fromkeys(letters, ""), None, None, basis)) is expected


def test_a_package_named_as_its_owner_is_not_taken_for_the_checkout(evaluate):
    assert evaluate([row(repo="shop/shop")])[0] == 0
