import pytest

from bigolens.analysis import Analyzer
from bigolens.languages import lower
from bigolens.languages.document import Document

NODE = "typedef struct node { int class; struct node *new; } node;\n"


@pytest.mark.parametrize(
    ("code", "growth"),
    [
        (NODE + "void delete(node *this) { int xor = 0; while (this) this = this->new; }", "n"),
        ("int f(a, n)\nint *a;\nint n;\n{ int s = 0; while (n--) s += a[n]; return s; }", "n"),
        ("void f(int n, int *restrict a, int b[static 2]) { struct p q = {.x = 1}; int t[9] = {[2 ... 4] = 3}; }", "1"),
        ("int c(void *a, void *b) { return 0; }\nvoid f(int *a, int n) { qsort(a, n, sizeof *a, c); }", "n log n"),
        ("int c(void *a, void *b) { return 0; }\nvoid f(int *a, int n) { bsearch(a, a, n, sizeof *a, c); }", "log n"),
        ("void f(int n) { int **p = malloc(n * 8); for (int i = 0; i < n; i++) p[i] = malloc(n * 4); }", "n^2"),
        ("void f(int *d, int *s, int n) { for (int i = 0; i < n; i++) memcpy(d + i, s, n * sizeof(int)); }", "n^2"),
        ("void f(int *d, int *s, int n) { for (int i = 0; i < n; i++) memcpy(d, s, sizeof(int)); }", "n"),
        ("int g[9999], h[9999];\nvoid f(void) { memcpy(g, h, sizeof(g)); }", "n"),
        ("void f(char *s, char *t) { for (; *s; s++) if (strchr(t, *s)) putchar(*s); }", "n^2"),
    ],
)
def test_c_has_its_own_forms_and_library(code, growth):
    module = lower(code, "c")
    report = Analyzer().analyze(module).report
    function = report.functions[-1]
    assert (report.language, function.time.growth, function.time.basis) == ("c", growth, "derived")
    assert (module.syntax_errors, module.top_level.has_syntax_error) == ([], False)


def test_mistakes_follow_edits_in_c():
    code = "int f(int new) {\n  new++;\n  return new;\n}\n"
    document = Document(code, "c")
    assert document.edit(code.replace("++;", " = g(1)"))
    assert [error.message for error in document.module.syntax_errors] == ["expected ';'"]
