import pytest

from .comparison import compare
from .counting import measure

SIGNATURE = "def run(xs, ys, n, graph, head):\n    "
GROWTHS = [(False, 0, 0), (False, 0, 1), (False, 0.5, 0), (False, 1, 0), (False, 1, 1), (False, 2, 0), (True, 0, 0)]


@pytest.mark.parametrize(
    ("body", "growth"),
    [
        ("return len(xs)", (False, 0, 0)),
        ("while n: n //= 2", (False, 0, 1)),
        ("for i in range(int(n**0.5)): pass", (False, 0.5, 0)),
        ("s = set(xs); return [x in s for x in ys]", (False, 1, 0)),
        ("return [sum(xs) for _ in range(50)], sorted(xs)", (False, 1, 1)),
        ("return [x in xs for x in ys]", (False, 2, 0)),
        ("for i in range(2**n): pass", (True, 0, 0)),
    ],
)
def test_counting_tells_known_growths_apart(body, growth):
    measured = measure(SIGNATURE + body)
    assert [each for each in GROWTHS if measured.agrees_with(*each)] == [growth]


def test_derived_bounds_agree_with_counted_operations():
    results = [compare(seed) for seed in range(40)]
    assert [str(each) for each in results if each.outcome == "disagrees"] == []
    assert sum(each.outcome == "agrees" for each in results) >= 36
