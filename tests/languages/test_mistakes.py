import pytest

from bigolens.languages import lower
from bigolens.languages.document import Document

JAVA = "class A {\n  int f(int x) {\n    %s\n    return x;\n  }\n}\n"
CPP = "#include <vector>\nint f(int x) {\n  %s\n  return x;\n}\n"
SCRIPT = "function f(x) {\n  %s\n  return x;\n}\n"
BRACED = {"java": JAVA, "cpp": CPP, "javascript": SCRIPT, "typescript": SCRIPT}


def found(code, language):
    module = lower(code, language)
    return [(code.encode().count(b"\n", 0, start) + 1, message) for start, _, message in module.syntax_errors]


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        ("def f(xs):\nreturn xs\n", 2, "indented block"),
        ("if a:\n    b()\n  c()\n", 3, "unindent"),
        ("é = 1\nprint(f([1, 2])\n", 2, "never closed"),
        ("x = 1)\n", 1, "unmatched"),
        ("x = f'{a}\ny = 'b'\n", 1, "unterminated"),
        ("for x in xs\n    f(x)\n", 1, "expected ':'"),
        ("if a:\n\xa0\xa0b()\n", 2, "non-breaking space"),
        ("print(“a”)\n", 1, "curly quote"),
        ("x = 1\nreturn x\n", 2, "outside function"),
        ("def f[T = int](x):\n    y = f'{x['a']}'\n   return y\n", 3, "unindent"),
        ("print 'a'\nif a:\nb()\n", 3, "indented block"),
        ("if a:\n\tb()\n        c()\n", 3, "tabs"),
    ],
)
def test_python_that_would_not_compile(code, line, cause):
    ((at, message),) = found(code, "python")
    assert (at, cause in message) == (line, True)


@pytest.mark.parametrize("language", BRACED)
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("g(x;", "'(' was never closed"),
        ("g(x));", "unmatched ')'"),
        ("if (x > 0) {", "'{' was never closed"),
        ('g("a);', "string is never closed"),
        ("/* note", "comment is never closed"),
        ("g(“a”);", "curly quote"),
        ("x = x – 1;", "en dash"),
        ("x = ;", "expected a value"),
    ],
)
def test_braced_code_that_would_not_compile(language, statement, cause):
    code = BRACED[language] % statement
    ((line, message),) = found(code, language)
    assert cause in message
    assert statement in code.splitlines()[line - 1]


@pytest.mark.parametrize("language", BRACED)
@pytest.mark.parametrize(("statement", "cause"), [("x = g(x)", "expected ';'"), ("\xa0x++;", "non-breaking space")])
def test_what_only_javascript_allows(language, statement, cause):
    messages = [message for _, message in found(BRACED[language] % statement, language)]
    assert [cause in message for message in messages] == ([True] if language in ("java", "cpp") else [])


def test_a_mistake_after_a_macro_is_placed_in_the_written_text():
    code = "#define REP(i, n) for (int i = 0; i < n; i++)\nvoid f() {\n  REP(i, 9) g(i);\n  g(1)\n  g(2);\n}\n"
    assert found(code, "cpp") == [(4, "expected ';'")]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "class A[T: int = bool, *Ts = *tuple[int]]: pass\ntype X[T = int] = list[T]"),
        ("python", "lazy import os\nx = t'{a}' + f'{a['b']}'\ntry: f()\nexcept A, B: g()"),
        ("python", "print 'a'\nif a <> 0777:\n\traise E, `b`\n        exec 'c'"),
        ("python", "x = '“(\xa0'  # it's “(”\nawait x"),
        ("java", "import module java.base;\nclass A extends B { A() { g(); super(); } void f(String @N ... a) {} }"),
        ("java", "class A { int f() { return switch (o) { case B _, C _ -> 1; case P.Q(int x) -> '('; }; } }"),
        ("java", 'class A { String s = """\n "(" “\n"""; }'),
        ("javascript", "const a = <p>it's :) “x”</p>, b = /[(']/, c = `(${`'`}`, d = e / f / g;"),
        ("typescript", "interface A<in out T> {}\nexport type * from 'a';\nclass B { static accessor #x = 1 }"),
        ("cpp", "module;\nexport module a.b;\nimport std;\nimport <vector>;\nexport int f() { return 1'000; }"),
        ("cpp", 'auto s = R"x(")\n)x"; int f(vector<int> a = {}) { switch (a) { case 1 ... 3: return \'(\'; } }'),
    ],
)
def test_valid_code_is_not_flagged(language, code):
    module = lower(code + "\n", language)
    assert (module.syntax_errors, module.top_level.has_syntax_error) == ([], False)


@pytest.mark.parametrize(
    "code",
    [
        '#include "loops.h"\nvoid f() {\n  rep(i, n)\n    g(i);\n}',
        "void f() {\n  TRACE(1)\n  g();\n}",
        "#if 0\nit's (\n#endif\nint a;",
        "#ifdef A\nvoid f() {\n#else\nvoid g() {\n#endif\n}",
    ],
)
def test_what_the_preprocessor_may_explain_is_only_doubted(code):
    module = lower(code + "\n", "cpp")
    assert (module.syntax_errors, module.top_level.has_syntax_error) == ([], True)


def test_mistakes_follow_edits():
    document = Document(JAVA % "x++;", "java")
    assert document.edit(JAVA % "x++")
    assert [error.message for error in document.module.syntax_errors] == ["expected ';'"]
    assert document.edit(JAVA % "x--;")
    assert document.module.syntax_errors == []
