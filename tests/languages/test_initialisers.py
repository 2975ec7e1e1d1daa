import pytest

from bigolens import ir
from bigolens.analysis import Analyzer
from bigolens.languages import lower

PAIRS = "for (int x : a) for (int y : a) t += x * y;"
JAVA = "class A { static int[] a = load(); static int t; %s public static void main(String[] args) { t++; } }"
CPP = "vector<int> a = load(); int t; %s int main() { return t; }"
PYTHON = "a = input().split()\n%s\ndef main(): return 1\nmain()\n"
SCRIPT = "let a = [], t = 0; function add(x) { a.push(x); } %s"


@pytest.mark.parametrize(
    ("language", "code", "growth"),
    [
        ("java", JAVA % f"static {{ {PAIRS} }}", "n^2"),
        ("java", JAVA % "{ Arrays.sort(a); }", "n log n"),
        ("java", JAVA % "int[] b = Arrays.stream(a).sorted().toArray();", "n log n"),
        ("java", JAVA % "enum E { X(Arrays.stream(a).sorted().toArray()); E(int[] b) {} }", "n log n"),
        ("java", JAVA % "static int[] b = {3, 1}; static { Arrays.sort(b); }", "1"),
        ("cpp", CPP % f"int u = [] {{ {PAIRS} return t; }}();", "n^2"),
        ("cpp", CPP % "struct S { int k = (sort(a.begin(), a.end()), 1); };", "n log n"),
        ("python", PYTHON % "class T:\n    b = a\n    for x in b:\n        for y in b: print(x, y)", "n^2"),
        ("cpp", CPP % "int f(int k = (sort(a.begin(), a.end()), 1));", "n log n"),
        ("python", PYTHON % "def f(b=sorted(a)): pass", "n log n"),
        ("python", PYTHON % "@tables[sorted(a)[0]]\ndef f(): pass", "n log n"),
        ("python", PYTHON % "def f(b=lambda: sorted(a)): pass", "1"),
        ("python", PYTHON % "@table([x + y for x in a for y in a])\nclass T: pass", "n^2"),
        ("python", PYTHON % "class T(base(sorted(a))): pass", "n log n"),
        ("javascript", "function f(a, b = [...a].sort()) { return b[0]; }", "n log n"),
        ("javascript", SCRIPT % "class A { static { for (const x of a) for (const y of a) t += x * y; } }", "n^2"),
        ("typescript", SCRIPT % "class A { b = a.toSorted(); }", "n log n"),
        ("typescript", SCRIPT % "export class A { @table(a.toSorted()) f() {} }", "n log n"),
        ("typescript", SCRIPT % "@table(a.toSorted()) export class A {}", "n log n"),
    ],
)
def test_code_outside_functions_counts_toward_the_program(language, code, growth):
    assert Analyzer().analyze(lower(code, language)).report.program.time.growth == growth


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", "class A { private Heap<Integer> pq; }"),
        ("cpp", "class A { lib::Heap<int> pq; };"),
        ("typescript", "class A { pq: Heap<number>; }"),
        ("python", "class A:\n    pq: Heap[int]"),
    ],
)
def test_a_fields_type_has_a_place(language, code):
    module = lower(code, language)
    (declaration,) = (node for part in module.initialisers for node in part.body if isinstance(node, ir.Assign))
    assert (declaration.type.name, module.text(declaration.start, declaration.end)[:2]) == ("Heap", "pq")


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", f"class A {{ int t; Consumer<int[]> solve = a -> {{ {PAIRS} }}; }}"),
        ("cpp", f"struct A {{ int t; function<void(vector<int>&)> solve = [&](vector<int>& a) {{ {PAIRS} }}; }};"),
    ],
)
def test_a_lambda_in_a_field_is_a_function_of_its_name(language, code):
    (function,) = Analyzer().analyze(lower(code, language)).report.functions
    assert (function.qualified_name, function.time.growth) == ("A.solve", "n^2")
