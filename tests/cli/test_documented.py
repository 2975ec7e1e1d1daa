import random

import pytest

from bigolens.contracts.documented import write_fix
from bigolens.contracts.statements import statements_in
from bigolens.pipeline import Pipeline
from bigolens.positions import Positions
from bigolens.settings import Settings
from cli.samples import GUESSED, QUADRATIC

TWO_INPUTS = "def solve(xs, ys):\n    return sum(x * y for x in xs for y in ys)\n"
GRID = "def solve(grid):\n    return sum(cell for row in grid for cell in row)\n"
SEEN = "def solve(xs):\n    return len(set(xs))\n"
LOOPS = "int t = 0; for (int x : xs) for (int y : xs) t += x * y; return t;"
JS_LOOPS = LOOPS.replace("int", "let").replace(":", "of")
WORSE = [
    "Time: O(n)",
    "time complexity = O(N log N)",
    "Time Complexity: O(nlogn), Space Complexity: O(1)",
    "Space: O(1) Time: O(n)",
    "@complexity O(n)",
    ":complexity: `O(len(xs))`",
    "O(n)",
    "O(n) time | O(1) space",
    "O(1) space, O(n) time",
    "Runs in O(n) time.",
    "Adds the products. Runs in O(n).",
    "TC - O(n)",
    "Adds the products in O(n).",
    "Adds them.\nThis method is guaranteed to run in O(n) time.",
    " * <p>Time complexity: O(n)",
    "**Runtime**: Θ(n)",
    "Time complexity: linear",
    "Complexity:\n  Time: O(n)\n  Space: O(1)",
    "Time complexity:\n  Best case: O(1)\n  Worst case: O(n)",
    "Time: O(k), where k is the length of xs",
    "Time: O(n), where n is the number of elements",
    "Time: O(1)",
]
SILENT = [
    "Time: O(n^2)",
    "Time: O(n³)",
    "Time: O(k)",
    "Time: O(n + k)",
    "Time: O(n), where n is the number of pairs",
    "Time: O(number of pairs)",
    "Average time: O(n)",
    "Time: O(n) amortized",
    "Time: O(n) per element",
    "Time: O(n) on average, O(n²) in the worst case",
    "Time: O(n) best\n      O(n²) otherwise",
    "A set would make this O(n) time.",
    "TODO: make it O(n)",
    "It could run in O(n).",
    "Adds them.\nFirst we find the largest in O(n).",
    "Each look-up is O(1).",
    "Space: O(n)",
]


def analysed(code, language="python"):
    result = Pipeline([], Settings()).analyze_text("untitled", code, language)
    assert not result.report.internal_errors
    return result


def warnings(code, language="python"):
    functions = analysed(code, language).report.functions
    return [finding for function in functions for finding in function.findings if finding.rule == "stated-complexity"]


def above(text, code):
    return "".join(f"# {line}\n" for line in text.splitlines()) + code


def fixed(code, fix):
    (edit,) = fix.edits
    source, positions = code.encode(), Positions(code.encode())
    return (
        source[: positions.offset(*edit.span[:2])] + edit.text.encode() + source[positions.offset(*edit.span[2:]) :]
    ).decode()


@pytest.mark.parametrize("text", WORSE)
def test_worse_than_stated_and_mended(text):
    for code in (above(text, QUADRATIC), QUADRATIC.replace(":\n", f':\n    """{text}"""\n', 1)):
        (finding,) = warnings(code)
        assert warnings(fixed(code, finding.fixes[0])) == []


@pytest.mark.parametrize("text", SILENT)
def test_silent(text):
    assert warnings(above(text, QUADRATIC)) == []


@pytest.mark.parametrize(
    ("text", "code", "warns"),
    [
        ("Time: O(n + m)", TWO_INPUTS, True),
        ("Time: O(n), n = len(xs)", TWO_INPUTS, True),
        ("Time: O(n)", TWO_INPUTS, False),
        ("Time: O(m * n)", TWO_INPUTS, False),
        ("Time: O(n)", GRID, False),
        ("Time: O(1)", GUESSED, False),
        ("Space: O(1)", SEEN, True),
        ("Space: O(1)", SEEN.replace("len", "list"), False),
    ],
)
def test_variables_must_be_clear(text, code, warns):
    assert bool(warnings(above(text, code))) == warns


@pytest.mark.parametrize(
    ("code", "language", "warns"),
    [
        ("# Time: O(n)\n@decorated\n" + QUADRATIC, "python", True),
        (QUADRATIC.replace(":\n", ":  # O(n)\n", 1), "python", True),
        ("# Time: O(n)\n\n" + QUADRATIC, "python", False),
        ('"""Time: O(n)"""\n' + QUADRATIC, "python", False),
        ("x = 1  # Time: O(n)\n" + QUADRATIC, "python", False),
        (QUADRATIC.replace("= 0", "= 0  # Time: O(1)"), "python", False),
        (QUADRATIC.replace("    total = 0", "    # O(1)\n    total = 0"), "python", False),
        (f"class A {{\n/**\n * Time: O(n)\n */\n@Override\nint f(int[] xs) {{ {LOOPS} }} }}", "java", True),
        (f"// Time: O(n)\nclass A {{ int f(int[] xs) {{ {LOOPS} }} }}", "java", False),
        (f"/** @complexity O(n) */\nexport const f = (xs) => {{ {JS_LOOPS} }};", "typescript", True),
        (f"function f(xs) {{\n// Time: O(n)\n{JS_LOOPS} }}", "javascript", True),
        (f"/// Time: O(n)\ntemplate <class T>\nint f(vector<int>& xs) {{ {LOOPS} }}", "cpp", True),
    ],
)
def test_which_comments_speak_of_the_function(code, language, warns):
    assert bool(warnings(code, language)) == warns


@pytest.mark.parametrize(
    ("before", "after", "language"),
    [
        ("", "@decorated\n" + QUADRATIC, "python"),
        ('def f(xs):\n    """Adds.\n    ', '"""\n    return sum(x * y for x in xs for y in xs)\n', "python"),
        ("class A {\n  /**\n   * Adds é.\n   * ", f"@return it\n   */\n  int f(int[] xs) {{ {LOOPS} }} }}", "java"),
        ("", f"export function f(xs) {{ {JS_LOOPS} }}\r\n", "javascript"),
    ],
)
def test_writing_a_statement(before, after, language):
    code = fixed(before + after, write_fix(analysed(before + after, language).analysis, 0))
    assert code.startswith(before)
    assert code.endswith(after)
    assert "Time: O(n^2), space: O(1), where n = len(xs)" + ("\r\n" if "\r" in after else "\n") in code
    assert write_fix(analysed(code, language).analysis, 0) is None
    assert len(warnings(code.replace("n^2", "n"), language)) == 1


def test_overstated_bound_can_be_updated():
    code = above("Time: O(n^3)", QUADRATIC)
    assert fixed(code, write_fix(analysed(code).analysis, 0)) == above("Time: O(n^2)", QUADRATIC)


def test_mutated_comments_never_raise():
    rng = random.Random(0)
    found = 0
    for number in range(2000):
        one, other = rng.choices(WORSE + SILENT + ["bigolens: max-time O(n); require bfs", "bigolens: ignore[é]"], k=2)
        text = one[: rng.randint(0, len(one))] + rng.choice("()\n é😀,") + other[rng.randint(0, 5) :]
        found += sum(0 <= each.start < each.end <= len(text) for each in statements_in(text))
        if number % 10 == 0:
            warnings(above(text, QUADRATIC))
    assert found > 500


DESCENT = """def find(node, key):
    while node and node.key != key:
        node = node.left if key < node.key else node.right
    return node
"""
INSERTION = """def put(node, key):
    if node is None:
        return key
    if key < node.key:
        node.left = put(node.left, key)
    else:
        node.right = put(node.right, key)
    return node
"""
LEAPS = """def peak(tree, values, low, high):
    best = 0
    while low <= high:
        start = (high & (high + 1)) - 1
        if low <= start:
            best, high = max(best, tree[high]), start
        else:
            best, high = max(best, values[high]), high - 1
    return best
"""
WHOLE_TREE = "def size(node):\n    return 0 if node is None else size(node.left) + size(node.right) + 1\n"
STEPS = "def find(xs, x):\n    at = 0\n    while at < len(xs) and xs[at] != x:\n        at += 1\n    return at\n"


@pytest.mark.parametrize(
    ("text", "code", "warns"),
    [
        ("Time: O(log n)", DESCENT, False),
        ("Time: O(1)", DESCENT, True),
        ("Time: O(log n)", INSERTION, False),
        ("Time: O(log n)", WHOLE_TREE, True),
        ("Time: O(log^2 n)", LEAPS, False),
        ("Time: O(log n)", STEPS, True),
    ],
)
def test_a_logarithm_that_the_analysis_cannot_show_is_not_denied(text, code, warns):
    assert bool(warnings(above(text, code))) == warns
