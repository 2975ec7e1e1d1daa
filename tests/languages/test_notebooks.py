import json

import pytest

from bigolens.languages import Refusal, cell_code, language_in, lower, notebook_at
from ir_text import show_all


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("%matplotlib inline\n!pip install a \\\n  b\nlen?\n??f\npip install c\nf()", "f()"),
        ("%%time\nf()", "f()"),
        ("# note\n%%bash\nfor f in *; do echo $f; done", ""),
        ("%timeit -n 3 -r2 -q f(a)\nx = %time g(a)", "f(a); x = g(a)"),
        ("%time for x in a: f(x)", "for x in a {f(x)}"),
        ("files = !ls 'a\nf(files)", "files = _; f(files)"),
        ("while a:\n    !echo (\nf()", "while a {}; f()"),
        ("x = (a\n% b\n!= c)", "x = (!= (% a b) c)"),
        ("ls = cat\nrun (a)\ncd - 1", "ls = cat; run(a); (- cd 1)"),
    ],
)
def test_commands_are_left_out_and_code_is_kept(cell, code):
    text = cell_code(cell, "python")
    module = lower(text, "python")
    assert (show_all(module.top_level.body), module.syntax_errors) == (code, [])
    assert text.count("\n") == cell.count("\n") + 1


def test_code_keeps_its_columns_and_strings_their_text():
    assert cell_code('%time f("""\n%d\n!""")', "python") == '0;    f("""\n%d\n!""")\n'


def saved(tmp_path, content):
    path = tmp_path / "book.ipynb"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def test_format_3_is_read(tmp_path):
    cells = [
        {"cell_type": "heading", "source": "#"},
        {"cell_type": "code", "language": "python", "input": ["a\n", "b"]},
    ]
    assert notebook_at(saved(tmp_path, {"worksheets": [{"cells": cells}]})) == ("python", "a\nb\n", [(2, 1)])


@pytest.mark.parametrize(("kernel", "language"), [("C++17", "cpp"), ("Java", "java"), ("javascript", "javascript")])
def test_other_kernels_are_read(tmp_path, kernel, language):
    cells = [{"cell_type": "code", "source": "%%timeit\nf(1)"}, {"cell_type": "code", "source": "g(2);"}]
    book = notebook_at(saved(tmp_path, {"cells": cells, "metadata": {"kernelspec": {"language": kernel}}}))
    assert (book.language, lower(book.text, language).syntax_errors) == (language, [])


def test_an_empty_file_is_a_notebook_with_no_code(tmp_path):
    assert notebook_at(saved(tmp_path, "")).text.strip() == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"cells": [\n<<<<<<< HEAD', "not a valid notebook.*line 2"),
        ("x = 1", "not a valid notebook"),
        ({"a": 1}, "no `cells`"),
        ({"cells": [{"cell_type": "code", "source": 1}]}, r"cells\[0\].source"),
        ({"cells": [], "metadata": {"kernelspec": {"language": "R"}}}, "language, R, is not supported"),
        ({"cells": [{"cell_type": "code", "source": "a" * 2_000_001}]}, "limit of 2 MB"),
    ],
    ids=range(6),
)
def test_a_notebook_that_cannot_be_read_says_why(tmp_path, content, cause):
    with pytest.raises(Refusal, match=cause):
        notebook_at(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("#!/usr/bin/env python3\r", "python"),
        ("\ufeff#! /usr/bin/python3.11 -u", "python"),
        ("#!/usr/bin/env -S uv run --script", "python"),
        ("#!/usr/bin/env node", "javascript"),
        ("#!/usr/bin/env -S npx tsx", "typescript"),
        ("#!/usr/bin/java --source 17", "java"),
        ("#!/opt/python/bin/bash", None),
        ("python is needed", None),
    ],
)
def test_a_script_is_known_by_its_first_line(tmp_path, line, language):
    (tmp_path / "solve").write_bytes(f"{line}\nx\n".encode())
    assert language_in(tmp_path / "solve") == language
