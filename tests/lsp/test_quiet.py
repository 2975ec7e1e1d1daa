"""What the editor shows, and what it leaves to the hover."""

import pytest

from bigolens import wording
from bigolens.lsp import entries, markdown
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from lsp.editing import COLLATZ, LINEAR, SHOP, TOTAL, span

EVERYTHING = span((0, 0), (999, 0))
TAGGED = """\
def dedupe(items):
    seen, kept = set(), []
    for item in items:
        if item not in seen:
            seen.add(item)
            kept.append(item)
    return kept
def count(folder):
    total = 1
    for child in folder.children:
        total += count(child)
    return total
def reach(graph, node, seen):
    seen.add(node)
    for other in graph[node]:
        if other not in seen:
            reach(graph, other, seen)
def position(items, wanted):
    for index in range(len(items)):
        if items[index] == wanted:
            return index
def publish(items, wanted):
    for item in items:
        print(item)
    for index in range(len(items)):
        if items[index] == wanted:
            return index
"""


def test_everyday_tags_are_on_the_lens_only_where_they_are_the_purpose(editor):
    report = Pipeline([], Settings()).analyze_text("untitled:1", TAGGED, "python").report
    found = [wording.algorithms(function.algorithms) for function in report.functions]
    assert found == ["hash lookup", "dfs", "dfs", "linear search", "linear search"]
    uri = editor.show("tagged.py", TAGGED)
    lenses = editor.lenses(uri)
    assert [title.partition("space")[2] for title in lenses.values()] == ["", "", " · dfs", " · linear search", ""]
    assert all(name in editor.hover(uri, line, 5) for name, line in zip(found, lenses, strict=True))


def test_unknown_calls_are_one_mark_and_the_hover_names_them(editor):
    calls = "".join(f"    call{number}()\n" for number in range(8))
    uri = editor.show("calls.py", f"def many():\n{calls}" + TOTAL)
    assert editor.lenses(uri) == {0: "O(1) + ? time · O(1) space", 9: LINEAR}
    hover = editor.hover(uri, 0, 5)
    assert "8 unknown calls" in hover and "`call4`, `call5` and 2 more are unknown and count as O(1)" in hover


def test_hover_gives_a_shared_doubt_once(editor):
    uri = editor.show("steps.py", COLLATZ.replace("count = 0", "count = []").replace("+= 1", "+= [n]"))
    hover = editor.hover(uri, 0, 5)
    assert "Time and space are estimated: " in hover and hover.count("estimated") == 1


def test_hover_leaves_a_cost_to_its_warning_where_the_client_shows_both(editor):
    uri = editor.show("shop.py", SHOP)
    assert "O(n·m)" in editor.hover(uri, 2, 42)
    editor.configure(diagnosticsInHover=True)
    assert editor.hover(uri, 2, 42) is None
    assert "O(n·m)" in editor.hover(uri, 0, 7) and "log n" in editor.hover(uri, 7, 6)
    editor.configure(diagnosticsInHover=True, diagnostics="off")
    assert "O(n·m)" in editor.hover(uri, 2, 42)


def test_hover_leaves_the_bounds_to_the_hint_where_the_client_shows_both(editor):
    uri = editor.show("sums.py", TOTAL + "def f(items):\n    return items[0]\n")
    assert "O(n) time" in editor.hover(uri, 0, 4)
    editor.configure(diagnosticsInHover=True)
    assert [hint["range"] for hint in editor.diagnostics(uri)] == [span((0, 4), (0, 6))]
    assert ["O(n) time" in editor.hover(uri, 0, column) for column in (4, 5, 6)] == [False, False, True]
    assert "len(items)" in editor.hover(uri, 0, 4)
    assert "O(1) time" in editor.hover(uri, TOTAL.count("\n"), 4)
    editor.configure(diagnosticsInHover=True, diagnostics="findings")
    assert "O(n) time" in editor.hover(uri, 0, 4)


def test_hover_keeps_an_estimate_that_a_label_replaces_in_the_hint(editor):
    uri = editor.show("steps.py", COLLATZ)
    editor.configure(diagnosticsInHover=True)
    assert " time · " not in editor.hover(uri, 0, 4)
    editor.command("correctEstimate", uri=uri, range=span((0, 4)), label="cubic")
    assert " time · " in editor.hover(uri, 0, 4)


def test_inlay_hints_give_way_to_lenses(editor):
    uri = editor.show("shop.py", SHOP)

    def hinted_lines():
        return [hint["position"]["line"] for hint in editor.ask("inlayHint", uri, range=EVERYTHING)]

    editor.configure(inlayHints=True)
    assert hinted_lines() == [0, 5, 18]  # as in Helix, which asks for no lenses
    editor.wait_for("workspace/inlayHint/refresh")
    seen = len(editor.received)
    editor.lenses(uri)
    editor.wait_for("workspace/inlayHint/refresh", since=seen)
    assert hinted_lines() == []
    editor.configure(inlayHints=True, codeLens="onDemand")
    editor.click(editor.ask("codeLens", uri)[1]["command"])
    assert hinted_lines() == [0, 18]
    editor.configure(inlayHints=True, codeLens="off")
    assert hinted_lines() == [0, 5, 18]


def test_inlay_hints_fit_and_their_tooltip_has_the_rest(editor):
    editor.configure(inlayHints=True)
    uri = editor.show("shop.py", SHOP)
    hint = editor.ask("inlayHint", uri, range=EVERYTHING)[1]
    assert hint["label"] == "O(log n) time · O(1) space · binary search"
    editor.edit(uri, (15, 11), (15, 13), "missing()")
    hint = editor.ask("inlayHint", uri, range=EVERYTHING)[1]
    assert hint["label"] == "O(log n) + ? time · O(1) space"
    assert hint["tooltip"]["value"] == editor.hover(uri, 5, 5) and "binary search" in hint["tooltip"]["value"]


def test_overlong_bound_is_cut_before_the_mark_of_a_stale_hint():
    (function,) = Pipeline([], Settings()).analyze_text("untitled:1", TOTAL, "python").report.functions
    function.time.expression = "O(n² log n + m² log m + k² log k + n·m·k)"
    hint = entries.hint(entries.Entry(function, function, "total"), None)
    assert len(hint) == 43 and hint.startswith("O(n² log n") and hint.endswith("… (stale)")


def test_messages_have_no_backticks(editor):
    uri = editor.show("ids.py", SHOP.replace("p.order_id", "int(p)").replace("o.id", "int(o)"))
    warning = editor.diagnostics(uri)[0]
    titles = [action["title"] for action in editor.actions(uri, (2, 42), only=["quickfix"])]
    editor.command("estimate", uri=uri, range=span((0, 5)))
    shown = editor.wait_for("window/showMessage")["message"]
    for text in (warning["message"], warning["relatedInformation"][0]["message"], titles[0], shown):
        assert "`" not in text
    assert "‘paid’" in warning["message"] and "n = len(orders)" in warning["message"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`x in b` scans `b` (n = `len(b)`)", "‘x in b’ scans ‘b’ (n = len(b))"),
        ("`a * b[i]` and `c\\d`", "‘a * b[i]’ and ‘c\\d’"),
        ("2 * __x__ [a](b) <c> \\ ` ~", "2 * __x__ [a](b) <c> \\ ` ~"),
    ],
)
def test_plain_text_keeps_the_users_characters(text, expected):
    assert wording.plain(text) == markdown.as_plain_text(f"**{markdown.prose(text)}**") == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("cpp", "void f(std::vector<int>& b) { std::sort(b.begin(), b.end()); }", "`sort` sorts `b`"),
        ("cpp", "void f(std::vector<int>& b) { std::sort(std::begin(b) + 1, std::end(b)); }", "`sort` sorts `b`"),
        ("python", "def f(b):\n    return sorted(b.begin())", "`sorted` sorts `b.begin()`"),
    ],
)
def test_range_of_iterators_goes_by_its_collection(language, text, expected):
    (function,) = Pipeline([], Settings()).analyze_text("untitled:1", text, language).report.functions
    assert function.explanation[0].text.startswith(f"{expected}, ")
