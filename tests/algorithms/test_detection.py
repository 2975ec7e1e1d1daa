"""Each programs/LANGUAGE[-TOPIC].txt holds short programs, headed `=== title: every algorithm in it`."""

import re
import tomllib
from pathlib import Path

import pytest

from bigolens import algorithms, languages
from bigolens.analysis import Analyzer
from bigolens.facts import roles
from bigolens.library.tables import read_table
from bigolens.report import DETECTED_ALGORITHMS
from bigolens.workspace.linker import Workspace
from bigolens_training import corpora

HERE = Path(__file__).parent
PROGRAMS = [
    pytest.param(row.language, row.code, row.algorithms.intersection(DETECTED_ALGORITHMS), id=row.group)
    for row in corpora.read(HERE / "programs")
]
CASES = tomllib.loads((HERE.parent / "cases.toml").read_text(encoding="utf-8"))["case"]


def report_of(code, language="python"):
    analysis = Analyzer().analyze(languages.lower(code, language))
    algorithms.detect(analysis)
    return analysis.report


def names(entry):
    return {algorithm.name for algorithm in entry.algorithms}


@pytest.mark.parametrize(("language", "code", "expected"), PROGRAMS)
def test_program(language, code, expected):
    assert names(report_of(code, language)) == expected


@pytest.mark.parametrize(
    ("lines", "start", "is_named"), [(50, "pass", True), (200, "pass", False), (200, "text = input()", True)]
)
def test_a_sprawling_function_gets_no_name_from_scattered_signs(lines, start, is_named):
    scan = "i, j = 0, len(text) - 1\n while i < j:\n  if text[i] != text[j]: return\n  i += 1\n  j -= 1"
    code = f"def work(text, log):\n {start}\n" + " log.write(text, 1)\n" * lines + f" {scan}\n"
    assert ("two_pointers" in names(report_of(code).functions[0])) == is_named


def test_programs_cover_every_algorithm():
    assert {name for program in PROGRAMS for name in program.values[2]} == set(DETECTED_ALGORITHMS)


@pytest.mark.parametrize(
    "case", [case for case in CASES if case.keys() & {"algorithms", "not_algorithms"}], ids=lambda case: case["id"]
)
def test_acceptance_case(case):
    report = report_of(case["code"], case["language"])
    function = next(each for each in report.functions if each.name == case["function"])
    assert names(report) >= set(case.get("algorithms", ()))
    assert not names(function) & set(case.get("not_algorithms", ()))


@pytest.mark.parametrize("search", ["sortedIndex", "sortedLastIndexOf"])
@pytest.mark.parametrize(
    "header",
    ["", "const _ = require('lodash');", "import _ from 'lodash';", "import * as _ from 'lodash-es';"],
)
def test_a_search_of_lodash_is_named_and_priced_however_it_is_imported(header, search):
    found, other = report_of(
        f"{header} function f(a, x) {{ return _.{search}(a, x); }} function g(a) {{ return _.sortedUniq(a); }}",
        "javascript",
    ).functions
    assert (names(found), found.time.expression) == ({"binary_search"}, "O(log n)")
    assert not names(other)


@pytest.mark.parametrize(("other", "expected"), [("a[0]", {"dfs", "dynamic_programming"}), ("b[-1]", {"dfs"})])
def test_a_subtree_state_may_be_read_from_the_end(other, expected):
    code = f"def f(t):\n if not t: return [0, 0]\n a, b = f(t.left), f(t.right)\n return [t.x, max(a[-1], {other})]"
    assert names(report_of(code)) == expected


def test_a_list_that_is_appended_to_itself_is_survived():
    assert not names(report_of("def f(out, k):\n for _ in range(k):\n  out.append(out[-k] + out)"))


@pytest.mark.parametrize(
    ("decorator", "is_memoised"),
    [("cache", True), ("functools.lru_cache(None)", True), ("traced(cache)", False), ("cache.invalidates", False)],
)
def test_only_a_memoising_decorator_makes_dynamic_programming(decorator, is_memoised):
    report = report_of(f"@{decorator}\ndef f(n):\n return n if n < 2 else f(n - 1) + f(n - 2)")
    assert ("dynamic_programming" in names(report)) == is_memoised
    assert (report.functions[0].time.expression == "O(n)") == is_memoised


def test_the_roles_in_use_are_those_of_the_table():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(roles.__file__).parents[1].rglob("*.py"))
    asked = set(re.findall(r"\broles\.([A-Z_]+)", source))
    united = set(re.findall(r'"([A-Z_]+)"', Path(roles.__file__).read_text(encoding="utf-8")))
    assert not asked - vars(roles).keys()
    assert not read_table("library/roles.toml").keys() - asked - united


def test_parts_and_their_class_are_tagged_but_drivers_are_not():
    report = report_of("""
class Sorter:
    def swap(self, a, i, j):
        a[i], a[j] = a[j], a[i]
    def log(self, a):
        print(a)
    def split(self, a, lo, hi):
        k = lo
        for j in range(lo, hi):
            if a[j] < a[hi]:
                self.swap(a, j, k)
                k += 1
        self.swap(a, k, hi)
        return k
    def run(self, a, lo, hi):
        if lo < hi:
            k = self.split(a, lo, hi)
            self.log(a)
            self.run(a, lo, k - 1)
            self.run(a, k + 1, hi)
class Other:
    def main(self, lists):
        for a in lists:
            Sorter().run(a, 0, len(a) - 1)
""")
    assert {each.name: names(each) for each in report.functions if each.algorithms} == {
        name: {"quick_sort"} for name in ("swap", "split", "run")
    }
    assert [names(each) for each in report.classes] == [{"quick_sort"}, set()]


def test_a_function_has_the_tags_of_those_nested_in_it():
    report = report_of("def outer(a, b):\n def inner(a, b):\n  return inner(b, a % b) if b else a\n return inner(a, b)")
    assert [names(each) for each in report.functions] == [{"gcd"}, {"gcd"}]


@pytest.mark.parametrize(
    "body",
    [
        "  x = x0\n" + "".join(f"  x{i + 1} = g(x{i}, x{i})\n" for i in range(200)),
        "  if x == 0: a[0] = 0\n" + "".join(f"  elif x == {i}: a[{i}] = 1\n" for i in range(1, 600)),
        "  x = x" + ".step()" * 60 + "\n",
        "".join(f"  if a[{i}] < x: b[{i}] = f(x + {i + 1}, b)\n" for i in range(200)),
    ],
    ids=["doubling temporaries", "long chain of cases", "long chain of calls", "many recursive calls"],
)
def test_generated_code_is_survived(body):
    assert names(report_of(f"def f(a, b):\n for x in a:\n{body}")) == set()


def test_tags_follow_an_edit_to_a_helper(tmp_path):
    path = str(tmp_path / "sorts.py")
    analyzer = Analyzer(workspace := Workspace([tmp_path], lambda changed: analyzer.forget(changed)))

    def tags_after(swapped):
        code = f"""
def x(a, i, j):
    a[i], a[j] = {swapped}
def f(a):
    for _ in a:
        for j in range(len(a) - 1):
            if a[j] > a[j + 1]:
                x(a, j, j + 1)
def g(a, b):
    return g(b, a % b) if b else a
"""
        analysis = analyzer.analyze(workspace.update(path, code, "python"))
        algorithms.detect(analysis)
        return [names(each) for each in analysis.report.functions]

    sorting = [{"bubble_sort"}, {"bubble_sort"}, {"gcd"}]
    assert tags_after("a[j], a[i]") == sorting
    assert tags_after("a[j], 0") == [set(), set(), {"gcd"}]
    assert tags_after("a[j], a[i]") == sorting


def test_an_algorithm_is_found_through_a_helper_in_another_file(tmp_path):
    (tmp_path / "tools.py").write_text(
        "def p(a, i, j):\n return a[i] > a[j]\ndef q(a, i):\n a[i], a[i + 1] = a[i + 1], a[i]\n"
    )
    code = "from tools import *\ndef f(a, n):\n for _ in a:\n  for j in range(n):\n   if p(a, j, j + 1): q(a, j)\n"
    workspace = Workspace([tmp_path], lambda changed: None)
    analysis = Analyzer(workspace).analyze(workspace.update(str(tmp_path / "main.py"), code, "python"))
    algorithms.detect(analysis)
    assert names(analysis.report.functions[0]) == {"bubble_sort"}
