# ruff: noqa: E501
"""Which definition a label belongs to after the code has changed."""

from dataclasses import replace
from pathlib import Path

import pytest

from bigolens import labels
from bigolens.labels import placement
from bigolens.labels.outline import Outline
from bigolens.languages import language_of

TWINS = (Path(__file__).parents[1] / "model/format1/project/twins.py").read_text()
PYTHON = """\
def f(xs, sep = ','):
    total = .50
    for (i, x) in enumerate(xs):
        if (x > 0xff and x != 'it\\'s'): total += (x + i) * 2
        log(f'{x+1} ' 'seen', [x, i])
    return total, u'done'
"""
SCRIPT = """\
const f = xs => {
  let seen = new Set, n = 0
  for (const x of xs) if (x.a && x.b || x % 2 == 1) seen.add({'key': x, b: 'c'})
  return xs.map(x => x * 1.50)
}
"""
JAVA = "class A {\n  int f(int[] a) {\n    for (int x : a) if (x > 0) return (x);\n    return -1;\n  }\n}\n"
CPP = "#define rep(i, n) for (int i = 0; i < n; i++)\nint f(vector<vector<int> > &v) {\n  rep(i, 9) g(v);\n  return 0;\n}\n"
OVERLOADS = """\
class A {
  int f(int x) {
    return x;
  }
  int f(int[] xs) {
    Arrays.sort(xs);
    return xs[0];
  }
}
"""
LONG = (
    "def f(xs):\n    best = run = 0\n    for x in xs:\n        run = max(x, run + x)\n        best = max(best, run)\n"
)


def labelled(path, text, name, nth=0):
    file = Outline.of(text, language_of(path), path)
    definition = file.namesakes(name, False)[nth]
    return replace(placement.label_of(file, definition, "".join(file.lines(definition))), label="linear")


@pytest.fixture
def fate(folder):
    def of(label, files):
        for path, text in files.items():
            (folder / path).write_bytes(text.encode())
        (found,) = placement.Folder(folder).survey([label])
        shown = [
            (each.state, path, each.definition.name, each.definition.span.line)
            for path, text in files.items()
            for each in placement.Folder(folder).place([label], Outline.of(text, language_of(path), path)).values()
        ]
        assert [each[:2] for each in shown] == ([] if found.state == "missing" else [found[1:3]])
        return shown[0] if shown else "missing"

    return of


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.py",
            PYTHON,
            'def f(\r\n\txs,\r\n\tsep=",",\r\n):  # why\r\n\t"""Sums."""\r\n\ttotal = 0.5\r\n\r\n# outdented\r\n'
            '\tfor i, x in enumerate(xs):\r\n\t\tif x > 0xFF and x != "it\'s":\r\n\t\t\ttotal += (\r\n\t\t\t\t(x + i)  # a\r\n'
            '\t\t\t\t* 2\r\n\t\t\t)\r\n\t\tlog(f"{x + 1} seen", [x, i,],)\r\n\treturn (total, \\\r\n "done")  # end\r\n',
        ),
        (
            "a.js",
            SCRIPT,
            "/** Doc. */\nconst f = (xs) => {\n    let seen = new Set(),\n        n = 0; // é\n"
            "    for (const x of xs) {\n        if ((x.a && x.b) || x % 2 == 1) {\n"
            '            seen.add({\n key: x, /* c */ b: "c",\n });\n        }\n    }\n'
            "    return xs.map((x) => x * 1.5);\n};\n",
        ),
        (
            "a.tsx",
            "function f(xs: Array<number>): any { return <ul id='a'>Some text {xs.map(x => <li/>)}</ul> }",
            'function f(\n  xs: Array<number>,\n): any {\n  return (\n    <ul id="a">\n      Some\n      text\n'
            "      {xs.map((x) => (\n        <li />\n      ))}\n    </ul>\n  );\n}\n",
        ),
        (
            "A.java",
            JAVA,
            "class A\n{\n  /** Doc. */\n  int f(int[] a)\n  {\n    for (int x : a) { // each\n"
            "      if (x > 0) {\n return x;\n }\n }\n    return -1; }\n}\n",
        ),
        ("a.ts", "function f(x: A | B | C) {}", "function f(\n  x:\n    | A\n    | B\n    | C,\n) {}"),
        ("a.c", "int f(int *new) { return *new; }", "int\nf (int* new)\n{\n  return (*new); /* ! */\n}"),
        ("a.cpp", CPP, CPP.replace("> > &v) {", ">>& v)\n{ /* nine */").replace("rep(i, 9) g", "rep (i,9)\n g")),
    ],
)
def test_comments_and_formatting_leave_a_label_current(fate, path, before, after):
    assert fate(labelled(path, before, "A.f" if path == "A.java" else "f"), {path: after})[0] == "current"


@pytest.mark.parametrize(
    ("path", "before", "old", "new"),
    [
        ("a.py", PYTHON, "(x + i) * 2", "x + i * 2"),
        ("a.py", PYTHON, "    return", "        return"),
        ("a.py", PYTHON, "def f", "@cache\ndef f"),
        ("a.py", PYTHON, "','", "'#'"),
        ("a.py", PYTHON, "return total", "return total()"),
        ("a.py", PYTHON, "[x, i]", "{x, i}"),
        ("a.py", PYTHON, "* 2", "* 20"),
        ("a.js", SCRIPT, "x.a && x.b || x % 2 == 1", "x.a && (x.b || x % 2 == 1)"),
        ("a.js", SCRIPT, "'c'", "c"),
        ("A.java", JAVA, "if (x > 0) return (x);\n    return -1;", "{ if (x > 0) return (x);\n    return -1; }"),
        ("a.cpp", CPP, "&v", "v"),
    ],
)
def test_a_real_edit_outdates_it(fate, path, before, old, new):
    label = labelled(path, before, "A.f" if path == "A.java" else "f")
    assert fate(label, {path: before.replace(old, new)})[0] == "outOfDate"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": LONG, "b.py": LONG}, ("current", "a.py", "f", 1)),
        ({"b.py": "\n" + LONG}, ("current", "b.py", "f", 2)),
        ({"a.py": "from b import f\n", "b.py": LONG}, ("current", "b.py", "f", 1)),
        ({"a.py": LONG.replace("def f", "def g")}, ("current", "a.py", "g", 1)),
        ({"a.py": LONG + LONG.replace("def f", "def g")}, ("current", "a.py", "f", 1)),
        ({"a.py": LONG + "    return best\n", "b.py": LONG}, ("outOfDate", "a.py", "f", 1)),
        ({"a.py": LONG.replace("def f", "def g") + "    return best\n"}, ("outOfDate", "a.py", "g", 1)),
        ({"b.py": LONG + "    return best\n"}, ("outOfDate", "b.py", "f", 1)),
        ({"a.py": "def g(xs):\n    return xs\n", "b.py": "def f(xs):\n    return xs\n"}, "missing"),
    ],
)
def test_a_label_leaves_its_place_only_with_its_code(fate, files, expected):
    assert fate(labelled("a.py", LONG, "f"), files) == expected


def test_a_twin_inherits_nothing(fate):
    label, only_b = labelled("a.py", TWINS, "A.find"), TWINS[TWINS.index("class B") :]
    assert fate(label, {"a.py": only_b}) == "missing"
    assert fate(label, {"a.py": "", "b.py": only_b}) == "missing"
    assert fate(label, {"a.py": TWINS.replace("class A", "class C")}) == ("current", "a.py", "C.find", 2)
    plain = LONG + LONG.replace("def f", "def g")
    assert fate(labelled("a.py", plain, "f"), {"a.py": plain[len(LONG) :]}) == "missing"


def test_overloads_and_namesakes_keep_their_own(fate):
    label, lines = labelled("A.java", OVERLOADS, "A.f", 1), OVERLOADS.splitlines(keepends=True)
    swapped = "".join([lines[0], *lines[4:8], *lines[1:4], lines[8]])
    assert fate(label, {"A.java": swapped}) == ("current", "A.java", "A.f", 2)
    assert fate(label, {"A.java": OVERLOADS.replace("[0]", "[1]")}) == ("outOfDate", "A.java", "A.f", 5)
    assert fate(label, {"A.java": swapped.replace("[0]", "[1]")}) == ("outOfDate", "A.java", "A.f", 2)
    assert fate(label, {"A.java": "".join([*lines[:4], lines[8]])}) == "missing"
    assert fate(labelled("a.py", LONG * 2, "f", 1), {"a.py": LONG * 2}) == ("current", "a.py", "f", 6)


def test_a_row_without_a_place_shows_on_its_code(folder):
    row = labels.Label(language="python", code=LONG, label="cubic")
    placed = placement.Folder(folder).place(
        [row], Outline.of(PYTHON.replace("def f", "def g") + LONG, "python", "a.py")
    )
    assert [(each.name, found.state) for each, found in placed.items()] == [("f", "current")]
