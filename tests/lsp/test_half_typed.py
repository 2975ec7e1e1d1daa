"""The callers of a helper with a syntax error keep their last result."""

import pytest

from lsp.editing import CONSTANT, LINEAR, TOTAL

STALE = f"{LINEAR} (stale)"
CALLERS = """\
def report(rows):
    return total(rows)
def monthly(rows):
    return report(rows)
def apart(rows):
    return max(rows)
"""
BROKEN = {
    "statement": TOTAL.replace("in items:", "in"),
    "loop without a body": "def total(items):\n    for item in []:\n",
    "no body": "def total(items):\n    \n",
    "assignment that runs on": TOTAL.replace("= 0", "=").replace("in items", "in []"),
    "heading": TOTAL.replace("(items)", "(items"),
    "unclosed quote": TOTAL.replace("0", '"""'),
}
BRACED = {
    "sum.js": "function total(xs) { let t = 0; for (const x of xs) t += x; return t; }\n"
    "function use(xs) { return total(xs); }\n",
    "sum.ts": "function total(xs: number[]) { let t = 0; for (const x of xs) t += x; return t; }\n"
    "function use(xs: number[]) { return total(xs); }\n",
    "Sum.java": "class Sum { int total(int[] xs) { int t = 0; for (int x : xs) t += x; return t; }\n"
    "int use(int[] xs) { return total(xs); } }\n",
    "sum.cpp": "int total(const std::vector<int>& xs) { int t = 0; for (int x : xs) t += x; return t; }\n"
    "int use(const std::vector<int>& xs) { return total(xs); }\n",
}


def test_callers_in_the_same_file(editor):
    uri = editor.show("shop.py", CALLERS + TOTAL)
    assert editor.lenses(uri) == dict.fromkeys((0, 2, 4, 6), LINEAR)
    for name, helper in BROKEN.items():
        editor.retype(uri, CALLERS + helper)
        assert editor.lenses(uri) == {0: STALE, 2: STALE, 4: LINEAR, 6: STALE}, name
        assert "syntax error in `total`" in editor.hover(uri, 2, 5)
        editor.retype(uri, CALLERS + TOTAL)
        assert editor.lenses(uri) == dict.fromkeys((0, 2, 4, 6), LINEAR), name
    editor.retype(uri, CALLERS + "def total(items):\n    pass\n")
    assert editor.lenses(uri) == {0: CONSTANT, 2: CONSTANT, 4: LINEAR, 6: CONSTANT}


def test_callers_in_other_files_through_a_closed_one(editor):
    helper = editor.show("helper.py", TOTAL)
    editor.await_lens(helper, 0, LINEAR)  # Only a function that has had a result counts as half-typed.
    editor.write("middle.py", "from helper import total as add_up\ndef report(rows):\n    return add_up(rows)\n")
    uri = editor.show("main.py", "from middle import report\ndef monthly(rows):\n    return report(rows)\n")
    namesake = editor.show("other.py", "def use(cart):\n    return cart.total()\n")
    editor.await_lens(uri, 1, LINEAR)
    unrelated = editor.lenses(namesake)
    for name, text in BROKEN.items():
        editor.retype(helper, text)
        assert editor.lenses(uri) == {1: STALE}, name
        editor.write("helper.py", text)
        editor.noticed("helper.py")
        editor.edit(namesake, (2, 0), (2, 0), "#")
        assert (editor.lenses(uri), editor.lenses(namesake)) == ({1: STALE}, unrelated), name
    editor.retype(helper, "def total(items):\n    return 0\n")
    assert editor.lenses(uri) == {1: CONSTANT}


def test_caller_without_a_last_result_is_unknown(editor):
    helper = editor.show("helper.py", TOTAL)
    editor.lenses(helper)
    editor.retype(helper, BROKEN["no body"])
    assert editor.lenses(helper) == {0: STALE}
    uri = editor.show("main.py", "from helper import total\n" + CALLERS)
    unknown = "O(?) time · O(?) space (stale)"
    assert editor.lenses(uri) == {1: unknown, 3: unknown, 5: LINEAR}
    editor.retype(helper, "def total(items):\n    return 0\n")
    assert editor.lenses(uri) == {1: CONSTANT, 3: CONSTANT, 5: LINEAR}


def test_callers_in_every_language(editor):
    for name, text in BRACED.items():
        uri = editor.show(name, text)
        assert editor.lenses(uri) == {0: LINEAR, 1: LINEAR}
        editor.retype(uri, text.replace("xs) t +=", ") t +="))
        assert editor.lenses(uri) == {0: STALE, 1: STALE}, name


def test_broken_heading_makes_no_function_of_a_loop(editor):
    text = "class A {\n int total(int[] xs) {\n  int t = 0;\n  for (int x : xs) {\n   t += x;\n  }\n  return t;\n }\n}"
    uri = editor.show("A.java", text)
    assert editor.lenses(uri) == {1: LINEAR}
    editor.retype(uri, text.replace("int[] xs) {", "int[] xs"))
    assert editor.lenses(uri) == {1: STALE}


def test_hover_in_a_long_file(editor):
    uri = editor.show("long.py", CALLERS + TOTAL + "".join(TOTAL.replace("total", f"sum{n}") for n in range(60)))
    editor.lenses(uri)
    editor.edit(uri, (8, 16), (8, 21), "")
    assert LINEAR in (hover := editor.hover(uri, 2, 5)) and "syntax error in `total`" in hover
    assert "Stale" not in editor.hover(uri, 4, 5)
    assert "may be too low" in editor.hover(uri, 1, 12) and "may be too low" not in editor.hover(uri, 5, 12)


def test_mistake_stays_while_another_function_is_edited(editor):
    uri = editor.show("shop.py", CALLERS + TOTAL)
    editor.lenses(uri)
    editor.edit(uri, (9, 0), (10, 0), "")
    assert editor.lenses(uri)[0] == STALE
    editor.edit(uri, (5, 11), (5, 20), "rows[0]")
    assert editor.lenses(uri) == {0: STALE, 2: STALE, 4: CONSTANT, 6: STALE}


@pytest.mark.parametrize("edited", ["def total(items):\n    return 0\n", "def totals(items):\n    return 0\n", ""])
def test_finished_edit_is_not_stale_though_the_file_has_an_error_elsewhere(editor, edited):
    flaw = "def odd(a):\n    return a +* 2 $\n"
    uri = editor.show("shop.py", flaw + CALLERS + TOTAL)
    assert editor.lenses(uri)[2] == LINEAR
    editor.retype(uri, flaw + CALLERS + edited)
    assert editor.lenses(uri)[2].startswith("O(1)") and "stale" not in str(editor.lenses(uri))


def test_helper_that_never_parsed_freezes_nothing(editor):
    uri = editor.show("shop.py", CALLERS + BROKEN["statement"])
    editor.lenses(uri)
    editor.edit(uri, (1, 11), (1, 11), "sorted(rows), ")
    assert "O(n log n)" in (title := editor.lenses(uri)[0]) and "stale" not in title


def test_caller_keeps_its_own_warning_and_its_label(editor):
    text = "def both(a: list, b: list):\n    total(a)\n    return [x for x in a if x in b]\n"
    uri = editor.show("shop.py", text + TOTAL)
    place = editor.ask("codeLens", uri)[0]["range"]
    editor.command("labelAlgorithm", uri=uri, range=place, algorithms=["join"])
    before = editor.lenses(uri)[0]
    editor.retype(uri, text + BROKEN["statement"])
    assert "join (labelled)" in before and editor.lenses(uri)[0] == f"{before} (stale)"
    assert [each["code"] for each in editor.diagnostics(uri) if each["severity"] == 2] == ["repeated-lookup"]
