import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bigolens import ir
from bigolens.analysis import Analyzer
from bigolens.languages import Refusal, decode, lower, read_source
from bigolens.languages.limits import MAX_BYTES, MAX_DEPTH, MAX_LITERAL_ITEMS
from ir_text import show_all, show_module

CLEAN = "def größe(xs):\n    # café\n    for x in xs:\n        print(x)\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        ("# coding: latin-1\n" + CLEAN).encode("latin-1"),
        CLEAN.encode().replace("é".encode(), b"\xe9"),
        b"# \xff\n" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("    ", "\t").encode(),
        CLEAN.replace("        ", "\t").encode(),
        CLEAN.replace("        ", "\t\t").replace("    ", " ").encode(),
        b"\f\n" + CLEAN.encode(),
    ],
)
def test_a_file_however_saved_gives_the_clean_result(data):
    assert show_module(lower(decode(data, "python"), "python")) == ["größe(xs) {for x in xs {print(x)}}"]


def test_a_tab_is_one_column_where_only_that_lines_up():
    code = "def f(xs):\n for x in xs:\n\t\tg(x)\n  h(x)\n\treturn 1\n"
    assert show_module(lower(code, "python")) == ["f(xs) {for x in xs {g(x); h(x)}; return 1}"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"\x7fELF\0\0", "binary"), (CLEAN.encode("utf-16-le"), "UTF-16"), (b"# coding: hex\n", "coding line")],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(Refusal, match=cause):
        decode(data, "python")


def test_files_that_cannot_be_read_are_refused(tmp_path):
    (tmp_path / "big.py").touch()
    os.truncate(tmp_path / "big.py", 60_000_000)
    (tmp_path / "folder.py").mkdir()
    for name, cause in [("big.py", "limit of 2 MB"), ("folder.py", "regular file"), ("gone.py", "cannot be read")]:
        with pytest.raises(Refusal, match=cause):
            read_source(tmp_path / name)
    with pytest.raises(Refusal, match="limit of 2 MB"):
        lower("é" * (MAX_BYTES - 1), "python")


def test_a_lone_surrogate_and_an_emoji_leave_offsets_right():
    module = lower("x = '\ud800😀'\ndef f(): pass\n", "python")
    (function,) = module.functions
    assert module.text(function.name_start, function.name_end) == "f"


@pytest.mark.parametrize("language", ["python", "java", "javascript", "typescript", "cpp"])
@pytest.mark.parametrize("pair", ["()", ("f(", ")"), ("a[", "]"), ("", ".b()"), ("-(", ")")])
def test_deep_nesting_is_refused(language, pair):
    with pytest.raises(Refusal, match="nested deeper"):
        lower("x = " + pair[0] * 2_000 + "a" + pair[1] * 2_000 + ";", language)


def test_indent_levels_that_crash_the_parser_are_refused():
    with pytest.raises(Refusal, match="indent levels"):
        lower("".join(" " * level + "if x:\n" for level in range(600)) + " " * 600 + "'text'\n", "python")


def test_macros_that_double_are_refused():
    code = "#define M0 " + "x " * 200 + "\n" + "".join(f"#define M{n + 1} M{n} M{n} M{n}\n" for n in range(14))
    with pytest.raises(Refusal, match="macros expand"):
        lower(code + "int y = M14;", "cpp")


LONG = {
    "sum": ("python", "def f(a): return " + "+".join(["a"] * 3_000)),
    "mixed": ("java", "int f(int a) { return " + "+a-".join(["a"] * 1_500) + "; }"),
    "elif": ("python", "def f(a):\n if a: g()\n" + " elif a: g()\n" * 1_000),
    "else if": ("javascript", "function f(a) { if (a) g(); " + "else if (a) g(); " * 1_000 + "}"),
    "switch": ("cpp", "int f(int a) { switch (a) { " + "case 1: return 1; " * 1_000 + "} }"),
    "calls": ("java", "void f(StringBuilder a) { a" + ".append(1)" * (MAX_DEPTH - 10) + "; }"),
    "brackets": ("python", "def f(a): return " + "[" * (MAX_DEPTH - 10) + "]" * (MAX_DEPTH - 10)),
}


@pytest.mark.parametrize("name", LONG)
def test_long_chains_are_analysed(name):
    language, code = LONG[name]
    report = Analyzer().analyze(lower(code, language)).report
    assert [function.name for function in report.functions] == ["f"]
    assert not report.internal_errors


def test_a_huge_table_of_constants_is_cut():
    (assignment,) = lower("x = [" + "1, " * 20_000 + "]", "python").top_level.body
    assert len(assignment.value.items) == MAX_LITERAL_ITEMS


def test_a_long_run_of_comments_keeps_each_one():
    module = lower("def f():\n    g()\n" + "    # note\n" * 20_000 + "    h()\n", "python")
    assert show_module(module) == ["f() {g(); h()}"]
    assert [module.text(*comment) for comment in module.comments] == ["# note"] * 20_000


@pytest.mark.parametrize(
    ("language", "broken"),
    [("python", text) for text in ('"""unclosed', "x = g(a,", "x = [", "x = 'a", "for x in", "a.", "fo x in y:")]
    + [(language, text) for language in ("javascript", "java", "cpp") for text in ("x = g(a,", "if (x) {", 'x = "a')],
)
def test_an_error_costs_only_its_own_function(language, broken):
    head = "function" if language == "javascript" else "void"
    shape = 'def NAME():\n    """Doc."""\n    BODY\n\n' if language == "python" else head + " NAME() {\n    BODY\n}\n\n"
    bodies = {"a": "g();", "b": f"{broken}\n    return;", "c": "g();", "d": "g();"}
    module = lower(
        "".join(shape.replace("NAME", name).replace("BODY", body) for name, body in bodies.items()), language
    )
    assert [(it.name, it.has_syntax_error) for it in module.functions] == [(name, name == "b") for name in bodies]
    assert show_all(module.functions[2].body) == "g()"


@pytest.mark.parametrize(("line", "hides_cost"), [("x = = 1", False), ("x = slow(xs,", True)])
def test_an_error_hides_cost_only_where_a_call_or_loop_could_be(line, hides_cost):
    (function,) = lower(f"def f(xs):\n    {line}\n    for y in xs:\n        g(y)\n", "python").functions
    assert any(isinstance(node, ir.Opaque) and node.hides_cost for node in function.body) == hides_cost
    assert isinstance(function.body[-1], ir.ForEach)


@pytest.mark.parametrize(
    ("language", "path", "code"),
    [
        ("python", "", "def f[T = int](a): return a"),
        ("javascript", "", "function f(a: Array<number>): number { return a; }"),
        ("typescript", "a.ts", "function f(a) { return <any>a; }"),
        ("cpp", "", "int f(vector<int> a = {}) { return a; }"),
    ],
)
def test_valid_code_that_a_grammar_stumbles_over(language, path, code):
    assert show_all(lower(code, language, path).functions[0].body) == "return a"


def test_a_mistyped_keyword_does_not_end_its_function():
    (function,) = lower("def f(xs):\n    n = 0\n    fo x in xs:\n        n += x\n    return n\n", "python").functions
    assert show_all(function.body) == "n = 0; tuple[]; hidden[]; n += x; return n"


def test_an_outdented_comment_parts_no_decorator_from_its_function():
    module = lower('def f():\n    @cache\n # note\n    def g(): return """\n# text"""\n', "python")
    assert (show_all(module.functions[1].decorators), module.top_level.has_syntax_error) == ("cache", False)
    assert [module.text(*comment) for comment in module.comments] == ["# note"]


def test_threads_do_not_share_a_parser():
    with ThreadPoolExecutor(4) as pool:
        counts = set(pool.map(lambda _: len(lower(CLEAN * 100, "python").functions), range(12)))
    assert counts == {100}


def test_only_the_grammar_in_use_is_imported():
    code = (
        "import sys, bigolens.languages as it; it.lower('', 'java'); print([m for m in sys.modules if 'sitter_' in m])"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "tree_sitter_java" in loaded
    assert "tree_sitter_cpp" not in loaded
