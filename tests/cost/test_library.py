from collections import Counter

import pytest

from bigolens import languages
from bigolens.analysis import Analyzer
from bigolens.cost.evaluate.operations import results, special_cases
from bigolens.library import KINDS, OPERATIONS, library_for
from bigolens.library.tables import read_table

SECTIONS = {"python": "def f(a: list, b: list, n: int):\n    {}\n", "javascript": "function f(a, b, n) {{ {}; }}"}
SECTIONS["java"] = "class C {{ void f(List<String> a, List<String> b, int n) {{ {}; }} }}"
SECTIONS["cpp"] = "void f(vector<int> a, vector<int> b, int n) {{ {}; }}"


def test_every_result_is_a_kind_or_has_a_builder():
    known = {"", *KINDS, *results.BUILDERS}
    assert {operation.result for operation in OPERATIONS.values()} <= known


def test_bases_and_special_cases_name_operations():
    bases = {operation.base for operation in OPERATIONS.values()} - {""}
    assert bases | special_cases.CASES.keys() <= OPERATIONS.keys()


@pytest.mark.parametrize("language", SECTIONS)
def test_every_name_takes_any_arguments(language):
    data = read_table(f"languages/{languages.LANGUAGES[language].folder}/library.toml")
    names = [name for written in data["functions"].values() for name in written.split()[:1]]
    for owners, section in data.get("namespaces", {}).items():
        names += [f"{owners.split()[0]}.{written.split()[0]}" for written in section.values()]
    names += [f"a.{written.split()[0]}" for table in data["methods"].values() for written in table.values()]
    callees = {name.partition("/")[0] for name in names if "*" not in name}
    for callee in sorted(callees):
        for arguments in ("", "n", "a", "a, b", "n, a, b"):
            code = SECTIONS[language].format(f"{callee}({arguments})")
            (function,) = Analyzer().analyze(languages.lower(code, language)).report.functions
            assert function.time.growth is not None, code


@pytest.mark.parametrize("language", SECTIONS)
def test_no_name_has_two_operations(language):
    data = read_table(f"languages/{languages.LANGUAGES[language].folder}/library.toml")
    for section in (data["functions"], *data["methods"].values(), *data.get("namespaces", {}).values()):
        listed = Counter(name for written in section.values() for name in written.split())
        assert [name for name, count in listed.items() if count > 1] == []


@pytest.mark.parametrize(
    ("language", "name"),
    [
        ("python", "math.unheard_of"),
        ("python", "os.path.unheard_of"),
        ("java", "Collectors.unheardOf"),
        ("java", "Objects.unheardOf"),
        ("javascript", "Math.unheardOf"),
        ("javascript", "default.sortedIndex"),
    ],
)
def test_a_name_that_is_not_listed_has_no_cost_by_its_owner(language, name):
    assert library_for(language).function(name, 1) is None


def test_a_refinement_goes_by_the_name_that_it_refines():
    deep, plain = OPERATIONS["copy_deeply"], OPERATIONS["copy"]
    assert (deep.name, deep.result) == (plain.name, plain.result)
    assert deep.time != plain.time
