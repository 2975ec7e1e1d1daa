"""The `estimate` command's trees, and what it says of a selection."""

import pytest
from markdown_it import MarkdownIt

from benchmarks.client import ResponseError
from lsp.editing import TOTAL, patched, span

PAIRS = """\
from sums import total

def pairs(xs: list[int], ys: list[int]):
    for x in xs:
        for y in ys:
            print("<b>é😀</b> [a](b)", y in xs)

def report(rows):
    return total(rows)
"""
SLOW_IMPORTS = """
import asyncio
from bigolens.lsp.session import Session
async def late(session, document, link=Session._link):
    await asyncio.sleep(0.5)
    await link(session, document)
Session._link = late
"""


@pytest.fixture
def estimate(editor):
    uri = editor.show("pairs.py", PAIRS)
    return lambda *points: editor.command("estimate", uri=uri, range=span(*points), quiet=True)


@pytest.mark.parametrize(
    ("first", "last", "covered", "time"),
    [
        ((3, 6), (4, 12), "all of `pairs`", "O(n²·m)"),
        ((2, 0), (6, 0), "all of `pairs`", "O(n²·m)"),
        ((4, 8), (4, 11), "the whole statements on lines 5 to 6 of `pairs`, for one pass of the loop", "O(n·m)"),
        ((5, 39), (5, 41), "the whole statements on line 6 of `pairs`, for one pass of the loop", "O(n)"),
        ((5, 0), (7, 5), "2 whole functions", "O(n²·m)"),
    ],
)
def test_a_selection_is_widened_and_says_to_what(estimate, first, last, covered, time):
    found = estimate(first, last)
    assert found["covered"].startswith(f"The selection covers {covered}")
    assert found["breakdowns"][0]["tree"]["time"]["bound"] == time


def test_blank_lines_hold_nothing_to_explain(estimate):
    with pytest.raises(ResponseError, match="no function or statement"):
        estimate((6, 0), (7, 0))


def test_a_callee_in_another_file_is_waited_for_and_shown_at_its_own_lines(start, folder):
    (folder / "sums.py").write_text(TOTAL)
    editor = start(command=patched(SLOW_IMPORTS))
    found = editor.command("estimate", uri=editor.show("pairs.py", PAIRS), range=span((8, 5)), quiet=True)
    (call,) = found["breakdowns"][0]["tree"]["time"]["parts"]
    place = call["parts"][0]["place"]
    assert (place["uri"], place["name"]) == ((folder / "sums.py").as_uri(), "sums.py:3")
    assert place["text"] == "for item in items:"


def test_an_editor_without_a_panel_gets_the_tree_as_nested_lists(estimate):
    html = MarkdownIt().render(estimate((3, 5))["markdown"]).partition("Findings")[0]
    assert html.count("<ul>") == 3 and "n·m times × O(n)" in html and "<b>" not in html
