import random
from collections import Counter

import pytest

from bigolens import ir
from bigolens.cost.summaries import Summaries
from bigolens.languages import language_of
from bigolens.languages.document import Document
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from bigolens.workspace.disk import family_of, resolver_of
from incremental.following import edited, follow_analysis, follow_lowering
from sample_programs import DENSE, PROGRAMS

MACROS = "#define ll long long\n#define rep(i, n) for (ll i = 0; i < n; i++)\n"
MACROS += (
    "// Sums.\nll f(ll n) {\n  ll s = 0;\n  rep(i, n) s += g(i);\n  return s;\n}\nll g(ll k) {\n  rep(j, k) k--;\n}\n"
)


@pytest.mark.parametrize(("language", "text"), [*DENSE.items(), ("cpp", MACROS)], ids=[*DENSE, "macros"])
def test_the_module_equals_a_fresh_one_on_dense_syntax(language, text):
    assert follow_lowering(language, text, random.Random(1), 150)[True] > 75


def test_the_module_equals_a_fresh_one_on_the_cases():
    kept = sum((follow_lowering(*case, random.Random(seed), 6) for seed, case in enumerate(PROGRAMS)), Counter())
    assert kept[True] > 3 * kept[False]


def test_the_report_equals_a_fresh_one():
    for seed, case in enumerate([*DENSE.items(), ("cpp", MACROS)]):
        follow_analysis(*case, random.Random(seed), 20)
    for seed, case in enumerate(PROGRAMS[::2]):
        follow_analysis(*case, random.Random(seed), 4)


@pytest.mark.parametrize("language", DENSE)
def test_the_survey_follows_an_edit(language):
    survey, generator = resolver_of(family_of(language)).survey, random.Random(1)
    module, followed = Document(DENSE[language] * 4, language).module, 0
    names = set(" ".join(survey.function_names(DENSE[language] * 4)).split())
    for text in (edited(module, generator) for _ in range(60)):
        if (found := survey.follow(names, module.source, text.encode())) is not None:
            followed += 1
            assert set(" ".join(found).split()) == set(" ".join(survey.function_names(text)).split())
    assert followed > 20


SOURCE = "class A:\n    def f(self, xs):\n        self.n = 1\n        return 0\n\n    def g(self):\n        return 2\n"


@pytest.fixture
def whole_lowerings(monkeypatch):
    """Has an entry for each time that a whole file is lowered again."""
    calls, lower = [], Document._lower
    monkeypatch.setattr(Document, "_lower", lambda *args: calls.extend(args[2:]) or lower(*args))
    return calls


@pytest.mark.parametrize(
    ("old", "new", "is_local"),
    [
        ("return 0", "return len(xs)", True),
        ("return 0", "return max(xs,", True),
        ("return 0", "return 0  # é", True),
        ("xs)", "xs, ys: list)", True),
        ("def f", "def first", True),
        ("class A", "# A note.\nclass A", True),
        ("self.n", "self.m", False),
        ("class A", "import os\nclass A", False),
        ("    def g", "    def h(self): pass\n    def g", False),
    ],
)
def test_an_edit_leaves_the_other_functions_as_they_are(whole_lowerings, old, new, is_local):
    document = Document(SOURCE, "python")
    other = document.module.functions[1]
    (statement,) = other.body
    assert other not in document.edit(SOURCE.replace(old, new)).changed
    assert (document.module.functions[-1], other.body) == (other, [statement])
    assert document.module.text(statement.start, statement.end) == "return 2"
    assert is_local == (not whole_lowerings)


@pytest.mark.parametrize(
    ("language", "text", "typed"),
    [
        (
            "java",
            "class A {\n  void f() {\n    g();\n    |\n    g();\n  }\n  void h() {}\n}\n",
            "count = max(count, 1);",
        ),
        ("java", "class A {\n  void f(int a|) {}\n  void f() {}\n}\n", ", int count"),
        ("java", "class A {\n  void f|(int a) {}\n  void f() {}\n}\n", "irst"),
        ("typescript", "export const f| = (a: number) => {\n  return a;\n};\n", "irst"),
        ("javascript", "/** Adds|.\n * @param {number} a */\nfunction f(a) {}\n", " one"),
        ("python", '"""A module|."""\ndef f(a):\n    pass\n', " of ours"),
        ("cpp", MACROS.replace("  return s", "  |\n  return s"), "s = max(s, 1);"),
        ("cpp", MACROS.replace("f(ll n", "f|(ll n"), "irst"),
        ("cpp", MACROS.replace("Sums", "Sums|"), " all"),
    ],
)
def test_no_keystroke_lowers_the_whole_file(whole_lowerings, language, text, typed):
    document = Document(text.replace("|", ""), language)
    for length in range(len(typed)):
        assert document.edit(text.replace("|", typed[: length + 1]))
    assert not whole_lowerings


def test_a_fields_assignment_follows_the_edit():
    document = Document(SOURCE, "python")
    assert document.edit(SOURCE.replace("n = 1", "n = []"))
    ((value, holder),) = document.module.classes[0].fields["n"].assignments
    assert isinstance(value, ir.Literal)
    assert holder is document.module.functions[0]


RING = "".join(f"def f{at}(x):\n    return f{(at + 1) % 8}(x - 1)\n" for at in range(8))
RING += "LIMIT = 3\ndef limited(x):\n    return sorted(x)[:LIMIT]\ndef alone(x):\n    return missing(x)\n"


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("def f0", "# A note.\ndef f0", []),
        ("def f0", "import os\ndef f0", []),
        ("f4(x - 1)", "f4(x - 2)", ["f2", "f3"]),
        ("def alone", "def apart", ["apart"]),
        ("LIMIT = 3", "LIMIT = 4", ["limited"]),
        ("def alone", "def missing(x):\n    return sum(x)\ndef alone", ["alone", "missing"]),
    ],
)
def test_only_what_read_the_change_is_interpreted_again(monkeypatch, old, new, again):
    pipeline = Pipeline([], Settings())
    pipeline.analyze_text("untitled:a", RING, "python")
    interpreted, interpret = [], Summaries.interpret
    monkeypatch.setattr(Summaries, "interpret", lambda *args: interpreted.append(args[1].name) or interpret(*args))
    pipeline.analyze_text("untitled:a", RING.replace(old, new), "python")
    assert sorted(filter(None, interpreted)) == again


SLOW = "{ let n = 0; for (const x of xs) n += x; return n; }"


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        (
            {
                "lib.py": "def tota(xs):\n    return sum(xs)\n",
                "mid.py": "from lib import total as added\n",
                "app.py": "from mid import added as go\ndef run(xs):\n    return go(xs)\n",
            },
            "tota",
            "total",
        ),
        (
            {
                "lib.ts": f"export const a = 1;\nfunction total(xs: number[]) {SLOW}\n",
                "index.ts": 'export * from "./lib";\n',
                "app.ts": 'import { total } from "./index";\nfunction run(xs: number[]) { return total(xs); }\n',
            },
            "function",
            "export function",
        ),
        (
            {
                "Heir.java": "class Heir implements Base { int su(int[] xs) { Arrays.sort(xs); return 0; } }",
                "Base.java": "interface Base { int sum(int[] xs); default int run(int[] xs) { return sum(xs); } }",
            },
            "su(",
            "sum(",
        ),
        (
            {
                "lib.cc": '#include "lib.h"\nint tota(int n) { while (n > 0) n--; return n; }\n',
                "lib.h": "int total(int n);\n",
                "app.cc": '#include "lib.h"\nint run(int n) { return total(n); }\n',
            },
            "tota",
            "total",
        ),
    ],
    ids=["alias", "export", "override", "prototype"],
)
def test_a_name_typed_in_the_first_file_reaches_the_last(tmp_path, files, old, new):
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    first, *_, last = files
    pipeline, language = Pipeline([tmp_path], Settings()), language_of(first)
    modules, is_constant = set(), []
    for text in (files[first], files[first].replace(old, new), files[first]):
        modules.add(pipeline.workspace.update(str(tmp_path / first), text, language))
        is_constant.append(pipeline.analyze_file(str(tmp_path / last)).report.functions[-1].time.growth == "1")
    assert (len(modules), is_constant) == (1, [True, False, True])
