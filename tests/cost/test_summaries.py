import pytest

from bigolens import languages
from bigolens.analysis import Analyzer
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


STORE = """
class Store:
    def read(self, key):
        return None
    def count(self, keys: list):
        return sum(1 for key in keys if self.read(key))
"""
HEIR = """
from store import Store
class Heir(Store):
    def __init__(self, rows: list):
        self.rows = rows
    def read(self, key):
        return {}
"""


@pytest.mark.parametrize(
    ("path", "result", "basis"),
    [
        ("heir.py", "self.rows.count(key)", "estimated"),
        ("heir.py", "self.rows[key]", "derived"),
        ("test_store.py", "self.rows.count(key)", "derived"),
        ("latest_store.py", "self.rows.count(key)", "estimated"),
    ],
)
def test_a_call_costs_what_the_implementations_outside_the_tests_share(tmp_path, path, result, basis):
    count = report_of(tmp_path, {"store.py": STORE, path: HEIR.format(result)}).functions[1]
    assert (count.time.growth, count.time.basis) == ("n", basis)
    assert any("`Heir.read`" in line for line in count.assumptions) == (basis == "estimated")


FETCHING = """
import os
def plugins():
    return sum(1 for entry in os.listdir("plugins"))
def once():
    return plugins()
def each(names: list):
    return [plugins() for name in names]
"""


def test_a_callees_own_work_is_named_and_gets_a_letter_only_where_there_is_no_other(tmp_path):
    _, once, each = report_of(tmp_path, {"a.py": FETCHING}).functions
    assert (once.time.expression, once.time.variables) == ("O(n)", {"n": "work in plugins"})
    assert (each.time.expression, each.time.variables) == ("O(n)", {"n": "len(names)"})
    assert "plus the inner work of `plugins`" in each.assumptions


@pytest.mark.parametrize(
    ("body", "expression", "variables"),
    [
        ("sum(a) + sum(b) + sum(c)", "O(n + m + k)", {"n": "len(a)", "m": "len(b)", "k": "len(c)"}),
        ("sum(a) + sum(b) + sum(c) + sum(d)", "O(n)", {"n": "len(a) + len(b) + len(c) + len(d)"}),
        (
            "[b.count(x) + c.count(x) + d.count(x) for x in a]",
            "O(n·m)",
            {"n": "len(a)", "m": "len(b) + len(c) + len(d)"},
        ),
        ("sorted(a), sorted(b), sorted(c)", "O(n log n)", {"n": "len(a) + len(b) + len(c)"}),
    ],
)
def test_sizes_share_a_letter_where_the_bound_would_be_too_long(tmp_path, body, expression, variables):
    code = f"def f(a: list, b: list, c: list, d: list):\n    return {body}\n"
    time = report_of(tmp_path, {"a.py": code}).functions[0].time
    assert (time.expression, time.variables) == (expression, variables)


@pytest.mark.parametrize("lines", [0, 800])
def test_code_before_a_loop_does_not_change_its_bound(tmp_path, lines):
    helper = "def drop_below(stack: list, x):\n    while stack and stack[-1] < x:\n        stack.pop()\n"
    loop = "    stack = []\n    for x in xs:\n        drop_below(stack, x)\n        stack.append(x)\n"
    code = helper + "def f(xs: list, a):\n" + "    a = a + 1\n" * lines + loop
    assert report_of(tmp_path, {"a.py": code}).functions[1].time.growth == "n"


def test_an_input_and_what_a_callee_finds_in_it_have_one_letter(tmp_path):
    code = "def weight(bag):\n    return sum(bag.stones)\ndef f(bag):\n    return weight(bag) + sum(bag)\n"
    time = report_of(tmp_path, {"a.py": code}).functions[1].time
    assert (time.expression, time.variables) == ("O(n)", {"n": "size of bag"})


DEFINITIONS = {
    "types.ts": "export type Ids = readonly string[] & { brand: 1 };",
    "ids.h": "typedef set<int> Ids;",
    "shelf.js": "module.exports = class Shelf { holds(item) { return [...this.items].includes(item); } };",
}


@pytest.mark.parametrize(
    ("name", "code", "growth"),
    [
        ("a.ts", 'import { Ids } from "./types";\nconst f = (a: Ids, b: Ids) => a.every((x) => b.includes(x));', "n^2"),
        ("a.cc", '#include "ids.h"\nvoid add(Ids* ids) { ids->insert(1); }', "log n"),
        ("a.js", '/** @import S from "./shelf" */\n/** @param {S} s */\nconst f = (s) => s.holds(1);', "n"),
        ("a.js", '/** @typedef {import("./shelf")} S */\n/** @param {S=} s */\nconst f = (s) => s.holds(1);', "n"),
    ],
)
def test_a_type_keeps_its_meaning_in_another_file(tmp_path, name, code, growth):
    function = report_of(tmp_path, {name: code, **DEFINITIONS}).functions[0]
    assert (function.time.growth, function.time.basis, function.unknown_calls) == (growth, "derived", 0)


def test_aliases_that_name_each_other_say_nothing(tmp_path):
    files = {
        "use.ts": 'import { A } from "./a";\nconst f = (a: A) => a.includes(1);',
        "a.ts": 'import { B } from "./b";\nexport type A = B;',
        "b.ts": 'import { A } from "./a";\nexport type B = A;',
    }
    report = report_of(tmp_path, files)
    assert (report.internal_errors, report.functions[0].unknown_calls) == ([], 1)


def test_a_destructured_parameter_goes_by_the_names_of_its_parts(tmp_path):
    code = "const List = ({ rows, picked }) => rows.filter((row) => picked.includes(row));"
    assert report_of(tmp_path, {"a.js": code}).functions[0].time.variables == {"n": "len(picked)", "m": "len(rows)"}


def test_an_edit_elsewhere_in_the_module_changes_a_parameters_kind():
    code = "def kept(names, banned):\n    return [n for n in names if n not in banned]\n"
    code += "def clean(names):\n    return kept(names, {}(names))\n"
    pipeline = Pipeline([], Settings())
    reports = [pipeline.analyze_text("untitled:a", code.format(kind), "python").report for kind in ("list", "set")]
    assert [report.functions[0].time.growth for report in reports] == ["n^2", "n"]


GRAPHS = """
def reach(rows, start):
    seen, stack = {start}, [start]
    while stack:
        for other in rows[stack.pop()]:
            if other not in seen:
                seen.add(other)
                stack.append(other)
def forward(graph, start):
    reach(graph.successors, start)
def twice(graph, other, start):
    reach(graph, start)
    forward(%s, start)
"""


@pytest.mark.parametrize(
    ("second", "things"), [("graph", ["edges in graph"]), ("other", ["edges in graph", "edges in other"])]
)
def test_the_edges_of_one_graph_have_one_letter(tmp_path, second, things):
    variables = report_of(tmp_path, {"a.py": GRAPHS % second}).functions[2].time.variables
    assert sorted(part for meaning in variables.values() for part in meaning.split(" + ") if "edges" in part) == things


@pytest.mark.parametrize(("stored", "grows_with_calls"), [("depths[node] = 1", False), ("log.append(node)", True)])
def test_space_that_rests_on_an_estimated_count_of_calls_is_estimated(stored, grows_with_calls):
    source = f"""\
def measure(graph, root):
    depths, log, path = {{}}, [], set()
    def visit(node):
        path.add(node)
        for child in graph[node]:
            if child not in path:
                visit(child)
        path.remove(node)
        {stored}
    visit(root)
"""
    for summary in Analyzer().analyze(languages.lower(source, "python")).summaries.values():
        assert (summary.space_basis, bool(summary.space.growth.exponential)) == ("estimated", grows_with_calls)
