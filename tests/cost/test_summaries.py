import pytest

from bigolens.pipeline import Pipeline
from bigolens.settings import Settings

CUTOFF = """
import heapq
def few(xs):
    return [x for _, x in sorted((sum(y < x for y in xs), x) for x in xs)]
def order(xs):
    if len(xs) <= 16:
        return few(xs)
    return list(heapq.merge(order(xs[: len(xs) // 2]), order(xs[len(xs) // 2 :])))
"""


def report_of(folder, files):
    """That of the first file."""
    for name, code in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(code, encoding="utf-8")
    return Pipeline([folder], Settings()).analyze_file(str(folder / next(iter(files)))).report


@pytest.mark.parametrize(
    ("rest", "growth"), [("", "n log n"), ("def other(xs):\n    return few(xs)\n", "n^2"), ("few([2, 1])\n", "n^2")]
)
def test_a_helper_for_small_cases_is_not_the_files_cost_unless_it_has_other_callers(tmp_path, rest, growth):
    assert report_of(tmp_path, {"a.py": CUTOFF + rest}).program.time.growth == growth
