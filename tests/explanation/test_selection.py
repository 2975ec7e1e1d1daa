import random

import pytest

from bigolens.explanation.building import explain_made_up
from bigolens.explanation.selection import widen
from explanation.explaining import analysed
from sample_programs import PROGRAMS

PYTHON = """\
import functools
@functools.cache
def pairs(xs: list[int], ys: list[int]):
    found = sorted(xs)
    # every pair
    for x in xs:
        for y in ys:
            found.append(x + y)
        print(x)
    return found

def other(n: int):
    return n
print(other(3))
"""
JAVA = """\
class A {
  int sum(int[] xs, int[] ys) {
    int sum = 0;
    for (int i = 0; i < xs.length; i++) {
      for (int j = 0; j < ys.length; j++) {
        sum += xs[i] * ys[j];
      }
    }
    return sum;
  }
}
"""
JAVASCRIPT = """\
function scan(rows, names) {
  let hits = 0;
  rows.forEach((row) => {
    hits++;
    for (const name of names) hits++;
  });
}
"""


def covered(code, language, first, last):
    """From the start of the text `first` to the end of the next `last`."""
    analysis, start = analysed(code, language), code.index(first)
    functions, statements = widen(analysis.module, start, code.index(last, start) + len(last))
    found = [function.name for function in functions]
    if statements:
        report, _ = explain_made_up(analysis, statements.as_function())
        found.append((report.span.line, report.span.end_line, report.time.expression, statements.is_in_loop))
    return found


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("for x", "ys:", [(6, 9, "O(n·m)", False)]),
        ("for y", "for y", [(7, 8, "O(n)", True)]),
        ("append", "append", [(8, 8, "O(1)", True)]),
        ("append", "print", [(7, 9, "O(n)", True)]),
        ("print(x)", "return", [(6, 10, "O(n·m)", False)]),
        ("    found = ", "(xs)\n", [(4, 4, "O(n log n)", False)]),
        ("def pairs", "return found\n", ["pairs"]),
        ("@functools", "def", ["pairs"]),
        ("ys: list", "sorted", ["pairs"]),
        ("found = ", "return found", ["pairs"]),
        ("# every", "pair", ["pairs"]),
        ("return found", "def other", ["pairs", "other"]),
        ("import", "return n", ["pairs", "other"]),
        ("def other", "(3))", ["other", (14, 14, "O(1)", False)]),
    ],
)
def test_python(first, last, expected):
    assert covered(PYTHON, "python", first, last) == expected


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("for (int i", "j++) {", [(4, 8, "O(n·m)", False)]),
        ("int i = 0", "int i = 0", [(4, 8, "O(n·m)", False)]),
        ("j < ys", "length", [(5, 7, "O(n)", True)]),
        ("sum +=", "sum", [(6, 6, "O(1)", True)]),
        ("class A", "return sum;\n  }\n}", ["sum"]),
    ],
)
def test_a_three_part_loop_keeps_its_initialiser(first, last, expected):
    assert covered(JAVA, "java", first, last) == expected


def test_statements_in_a_callback_are_costed_without_the_call_around_them():
    assert covered(JAVASCRIPT, "javascript", "for (const", "names)") == [(5, 5, "O(n)", False)]
    assert covered(JAVASCRIPT, "javascript", "forEach", "hits++") == [(3, 6, "O(n·m)", False)]


def test_any_selection_can_be_explained():
    chance, explained = random.Random(1), 0
    for language, code in PROGRAMS:
        analysis = analysed(code, language)
        for _ in range(6):
            start = chance.randrange(len(analysis.module.source))
            _, statements = widen(analysis.module, start, start + chance.choice([1, 20, 150]))
            if statements:
                report, tree = explain_made_up(analysis, statements.as_function())
                assert tree.time.bound.endswith(report.time.expression)
                explained += 1
    assert explained > 100
