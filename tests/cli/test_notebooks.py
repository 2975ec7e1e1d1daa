import json

import pytest

from bigolens.pipeline import Pipeline
from bigolens.settings import Settings

COMMON = "%%time\ndef common(a: list[int], b: list[int]):\n    return [x for x in a if x in b]"


@pytest.fixture
def book(project):
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 3_000_000}}
    cells = [
        {"cell_type": "markdown", "source": "# def x("},
        {"cell_type": "code", "source": ["!ls\n", "import os"], "outputs": [picture]},
        {"cell_type": "code", "source": COMMON.splitlines(keepends=True)},
    ]
    project.write("book.ipynb", json.dumps({"nbformat": 4, "cells": cells}).encode())
    return project


def test_json_gives_places_by_cell_and_no_edits(book):
    for _ in range(2):  # The second run is cached.
        run = book.check()
        (finding,), function = run.findings, run.functions["common"]
        assert (function["cell"], function["line"], function["end_line"]) == (3, 2, 3)
        assert (finding["cell"], finding["line"], finding["column"], finding["fixes"]) == (3, 3, 29, [])


@pytest.mark.parametrize("format", ["text", "csv", "sarif", "github"])
def test_every_format_names_the_cell(book, format):
    out = book.run("check", ".", "--no-model", "--format", format).out
    assert ("book.ipynb:cell 3:3:29" if format == "text" else "cell 3, line 3: `x in b`") in out


def test_a_folders_c_files_scripts_and_notebooks_are_found(book):
    book.write("sum.h", "int sum(int *a, int n);")
    book.write(
        "sum.c", '#include "sum.h"\nint sum(int *a, int n) { int new = 0; while (n--) new += a[n]; return new; }'
    )
    book.write("main.c", '#include "sum.h"\nint twice(int *a, int n) { return 2 * sum(a, n); }')
    book.write("solve", "#!/usr/bin/env node\nfunction f(xs) { return xs.sort(); }")
    book.write("Makefile", "all:\n")
    run = book.analyze()
    languages = {"book.ipynb": "python", "main.c": "c", "solve": "javascript", "sum.c": "c", "sum.h": "cpp"}
    assert {path: file["language"] for path, file in run.files.items()} == languages
    assert run.functions["twice"]["time"]["growth"] == "n"


def test_a_notebook_in_another_language_is_an_error_only_where_it_is_named(project):
    project.write("a.py", "print(input())")
    project.write("r.ipynb", json.dumps({"metadata": {"kernelspec": {"language": "R"}}, "cells": []}).encode())
    found, graded = project.run("check", "."), project.run("check", ".", "--no-model", "--max-time=n")
    assert (found.status, "r.ipynb" in found.out) == (0, False)
    assert "r.ipynb: skipped: in a language that is not supported" in graded.out
    assert [project.run("check", "r.ipynb", *more).status for more in ([], ["--force-exclude"])] == [1, 0]
    project.write("cut.ipynb", '{"cells": [')
    assert project.run("check", ".").status == 1


def test_c_gets_advice_without_a_fix(project):
    project.write("a.c", "int f(const char *s) { int c = 0; for (int i = 0; i < strlen(s); i++) c++; return c; }")
    (finding,) = project.check().findings
    assert (finding["rule"], finding["fixes"], "quick fix" in finding["message"]) == ("repeated-work", [], False)


def test_a_notebook_that_is_open_in_the_editor_keeps_its_fixes(book):
    text = COMMON.removeprefix("%%time")
    report = Pipeline([book.folder], Settings()).analyze_text(str(book.folder / "book.ipynb"), text, "python").report
    assert (report.cells, len(report.functions[0].findings[0].fixes)) == ([], 1)
