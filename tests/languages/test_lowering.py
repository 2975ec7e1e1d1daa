import pytest

from bigolens import ir
from bigolens.languages import lower
from ir_text import show_all, show_function, show_module
from sample_programs import PROGRAMS

AROUND = {"python": "def f():\n    {}\n", "java": "void f() {{ {} }}", "tsx": "function f() {{ {} }}"}
AROUND["cpp"] = AROUND["java"]

BODIES = {
    "python": [
        ("a = b = -1", "a = b = -1"),
        ("a //= 2; a is not None", "a /= 2; (!= a None)"),
        ("0 < a <= 3 and a not in b", "(and (and (< 0 a) (<= a 3)) (not (in a b)))"),
        ("a[1:][::-1], a[i, j]", "a[1:_:_][_:_:-1]; a[tuple[i, j]]"),
        ("g(*a, k=1, **b)", "g(*a, *b, k=1)"),
        ("[*a.keys()]", "list[*a.keys()]"),
        ("f'{a}b' if c else 'd' 'e'", "(?: c (format a) 'de')"),
        ("x = 1; [x for x in x]", "x = 1; list{for x' in x {yield x'}}"),
        ("{k: v for k in a if k for v in k}", "map{for k in a {if k {for v in k {yield tuple[k, v]}}}}"),
        ('print "a", b', "print('a', b)"),
        ("with a as b, c: del b[0]", "b = a; c; (delete b[0])"),
        ("for x in a: break\n    else: g()", "for x in a {break}; if opaque[] {g()}"),
        ("yield from await a", "yield *a"),
        ("g = lambda a=1: a", "g = fn g(a = 1) {return a}"),
        ("match a:\n      case P(l=z): z\n      case _: raise E", "if (type a) {z = a.l; z} else {raise E}"),
    ],
    "java": [
        ("int[][] a = new int[n][], b[] = {};", "a: []<[]<int>> = new []<[]<int>>(n); b: []<[]<[]<int>>> = list[]"),
        ("long x = (long) 1_000L >>> 'a';", "x: long = (>> 1000 97)"),
        ("int gcd = gcd(a, b);", "gcd': int = gcd(a, b)"),
        ("{ int n = 1; } g(n);", "n': int = 1; g(n)"),
        ("for (int i = 0;; i++, --j) ;", "i: int = 0; while _ {} then {i +=post 1; j -= 1}"),
        ("o: for (var a : b) do { continue o; } while (c);", "for a in b {do c {continue 1}}"),
        (
            "while (a) switch (b) { case 1: g(); break; default: continue; }",
            "while a {if (== b 1) {g()} else {continue}}",
        ),
        ("switch (b) { case 1: g(); case 2: h(); }", "if (or (== b 1) (== b 2)) {if opaque[] {g()}; h()}"),
        (
            "return switch (n) { case 1 -> 2; default -> { yield 3; } };",
            "return (, if (== n 1) {<result> = 2} else {<result> = 3} <result>)",
        ),
        ("s.map(String::length).map(v -> v);", "s.map(String.length).map(fn (v) {return v})"),
        ("g(new Runnable() { public void run() { h(); } });", "g(fn run(): void {h()})"),
        ("try (var r = g()) {} catch (E e) { throw e; }", "try {r = g()} catch {raise e} finally {}"),
    ],
    "tsx": [
        ("g(); function g() {}", "g = fn g() {}; g()"),
        ("const {a, b: [, c]} = d!;", "map[tuple['a', a], tuple['b', list[<skipped>, c]]] = d"),
        ("let n; { let n = 1; g(n); } g(n);", "n = _; n' = 1; g(n'); g(n)"),
        ("for (const k in o) a?.[k] ?? `${k}`;", "for k keys o {(or a[k] (format k))}"),
        ("let a: readonly T[] | null = new Array<T>(n);", "a: []<T> = new Array<T>(n)"),
        ("return <A b={c}>d{e}</A>;", "return (markup c e)"),
        ("(function walk() { walk(); })();", "walk = fn walk() {walk()}()"),
    ],
    "cpp": [
        ("std::vector<int> a(n), b{1}, c;", "a: {0} = new {0}(n); b: {0} = list[1]; c: {0} = new {0}()"),
        ("vector<T> a(n, vector<int>(m));", "a: vector<T> = new vector<T>(n, new {0}(m))"),
        ("vector<int> a(b[i]), c(n * m);", "a: {0} = new {0}(b[i]); c: {0} = new {0}((* n m))"),
        ("int a[n][m], b(n), *c;", "a: []<[]<int>> = new []<[]<int>>(n, m); b: int = n; c: *<int> = _"),
        ("for (const auto& [k, v] : m) p->g(*k, &v);", "for tuple[k, v]: auto& in m {{p.g((deref k), (address v))}}"),
        ("auto g = [&](this auto&& g, int i) { g(i); };", "g = fn g(i: int) {{g(i)}}"),
        ("auto g = [&](this auto&& self) { self(); };", "g = fn g() {{self = g; self()}}"),
        ("a = new int*[n];", "a = new []<int>(n)"),
        ("return static_cast<long>(int(x));", "return x"),
        ("again: g(); goto again; goto done; done: ;", "g(); hidden[]; opaque[]"),
        ("EACH(x, xs) { g(); }", "hidden[g()]"),
    ],
}


@pytest.mark.parametrize(("language", "code", "expected"), [(it, *row) for it in BODIES for row in BODIES[it]])
def test_statements(language, code, expected):
    function = lower(AROUND[language].format(code), language).functions[0]
    assert show_all(function.body) == (expected.format("vector<int>") if language == "cpp" else expected)


def test_python_module():
    code = """
import os.path, numpy as np
from ..a import b as c
N = 10
n, m = read()
class A(B[T], metaclass=M):
    x: Optional[List["N"]] = None
    def __init__(me, k: int | None):
        global N
        N += 1
        super().__init__()
        me.y = lambda: me.x
for i in range(n): pass
"""
    module = lower(code, "python")
    assert show_module(module) == [
        "import os = os None",
        "import np = numpy None",
        "import c = ..a b",
        "N = [10] reassigned",
        "n = [read()[0]]",
        "m = [read()[1]]",
        "class A(B<T>) <init>",
        "A.x: List<N> = [None]",
        "A.y = [fn () {return <this>.x}] reassigned",
        "__init__(k: int) {N += 1; <super>.<init>(); <this>.y = fn () {return <this>.x}}",
        "N = 10; tuple[n, m] = read(); for i in range(n) {}",
    ]
    assert (module.top_level.locals, module.functions[0].locals) == ({"i"}, {"k"})


def test_java_module():
    code = """class A extends B implements C {
      static final int M = 3; int[] p;
      @Override
      public A(int... p) { this(); this.p = p; }
      record R(int a) {}
      interface I { int g(); }
    }"""
    module = lower(code, "java")
    assert show_module(module) == [
        "class A(B, C) <init>",
        "A.M: int = [3]",
        "A.p: []<int> = [p] reassigned",
        "class A.R() <init> a",
        "R.a: int = [a] reassigned",
        "class A.I() g",
        "A(*p: []<int>) {<this>.<init>(); <this>.p = p}",
    ]
    assert code[module.functions[0].start :].startswith("public A")
    assert module.definitions["I"].methods["g"][0].is_abstract


def test_typescript_module():
    code = """import a, {b as c} from 'x'; export * from './q';
    type Pair = [number, string]; type Row = {cells: Pair[]};
    export default class Q extends A { g = () => 1; constructor(private a?: Row) { super(); } }"""
    module = lower(code, "typescript")
    assert show_module(module) == [
        "import a = x default",
        "import c = x b",
        "import * = ./q",
        "class Row()",
        "Row.cells: []<tuple<number, string>> = []",
        "class Q(A) g <init>",
        "Q.a: Row = [a] reassigned",
        "g() {return 1}",
        "constructor(a: Row) {<this>.a = a; <super>.<init>()}",
    ]
    assert module.definitions["default"] is module.definitions["Q"]


def test_javascript_prototypes_and_exports():
    code = """function Stack() { this.items = []; }
    Stack.prototype.top = function () {};
    const count = function down(n) { return down(n - 1); };
    module.exports = { total: count, size() {} };"""
    module = lower(code, "javascript")
    assert set(module.definitions["Stack"].methods) == {"top", ir.CONSTRUCTOR}
    assert set(module.definitions["Stack"].fields) == {"items"}
    assert show_function(module.definitions["total"][0]) == "count(n) {return count((- n 1))}"
    assert module.definitions["size"] == [module.functions[-1]]


def test_cpp_module():
    code = """#define N 100
    typedef vector<int> vi; int n;
    struct A : B { A(int x) : B(x), v(x) {} int g(int z = 2); vi v; };
    int A::g(int z) { cin >> n; return std::max(z, N); }
    int max(int a, vi b = {}) {}"""
    assert show_module(lower(code, "cpp"))[:-1] == [
        "import std::max = std max",
        "N = [100]",
        "n: int = [] reassigned",
        "class A(B) g <init>",
        "A.v: vector<int> = [new vector<int>(), new vector<int>(x)] reassigned",
        "A(x: int) {<super>.<init>(x); <this>.v = new vector<int>(x)}",
        "g(z: int = 2): int {(>> cin n); return std::max(z, N)}",
        "max(a: int, b: vector<int> = list[]): int {}",
    ]


def test_macros_are_expanded_and_keep_the_written_positions():
    code = """#define rep(i, n) for (int i = 0; i < n; i++)
#define pb push_back // short
#define all(x) x.begin(), x.end()
void f(int m) { rep(j, m) v.pb("pb"); sort(all(v)); }"""
    module = lower(code, "cpp")
    (function,) = module.functions
    assert show_all(function.body) == (
        "j: int = 0; while (< j m) {v.push_back('pb')} then {j +=post 1}; sort(v.begin(), v.end())"
    )
    assert [module.text(node.start, node.end) for node in function.body[1:]] == [
        'rep(j, m) v.pb("pb");',
        "sort(all(v))",
    ]


def test_macros_of_other_files_do_not_hide_a_class():
    code = "class LIB_EXPORT Table {\n  int size_ GUARDED_BY(mutex_);\n  int size() { return size_; }\n};"
    assert show_module(lower(code, "cpp")) == [
        "class Table() size",
        "Table.size_: int = []",
        "size(): int {return size_}",
    ]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "class A:\n    kept = 1\n    own: int = 1\n"),
        ("python", "class A:\n    kept = own = 1\n    def f(self): self.own = 2\n"),
        ("java", "class A { static int kept; int own; }"),
        ("typescript", "class A { static kept = 1; own = 1; }"),
        ("cpp", "struct A { static const int kept = 1; int own; };"),
    ],
)
def test_static_fields(language, code):
    fields = lower(code, language).classes[0].fields
    assert {name: field.is_static for name, field in fields.items()} == {"kept": True, "own": False}


@pytest.mark.parametrize(
    ("language", "code", "comments"),
    [
        ("python", 'def f():\r\n    """doc"""\r\n    g("#", # one\r\n 1)', ['"""doc"""', "# one"]),
        ("javascript", 'f("//", /* one */ 1); // two', ["/* one */", "// two"]),
    ],
)
def test_comments(language, code, comments):
    module = lower(code, language)
    assert [module.text(*comment) for comment in module.comments] == comments


def test_little_is_opaque():
    bodies = [function.body for language, code in PROGRAMS for function in lower(code, language).functions]
    nodes = [node for body in bodies for node in ir.walk(body)]
    assert sum(isinstance(node, ir.Opaque) for node in nodes) < len(nodes) / 500
