import csv
import io
import json

import pytest

from bigolens_training import corpora

CODE = 'def f(xs):\n    return [x, "é"] in xs\n'
CSV = (
    'Code, Language ,label,algorithms\n"def f(xs):\n    return [x, ""é""] in xs\n",Python,Linear ,"my scan; bfs"\n,,,\n'
)


def written(folder, name, text, encoding="utf-8"):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("text", [CSV, "\ufeff" + CSV.replace("\n", "\r\n")])
def test_csv_as_a_spreadsheet_saves_it(tmp_path, text):
    (row,) = corpora.read(written(tmp_path, "own.csv", text))
    assert (row.code, row.language, row.label, row.algorithms) == (CODE, "python", "linear", {"my_scan", "bfs"})


@pytest.mark.parametrize(
    ("name", "head", "delimiter", "encoding"),
    [
        ("own.csv", "", ";", "utf-8-sig"),
        ("own.csv", "", "\t", "utf-8"),
        ("own.csv", "sep=|\r\n", "|", "utf-8"),
        ("own.csv", "Labels, first batch;;\r\n;;\r\n", ";", "utf-8"),
        ("own.TSV", "", "\t", "utf-8"),
        ("own.txt", "", "\t", "utf-16"),
    ],
)
def test_other_delimiters_read_like_commas(tmp_path, name, head, delimiter, encoding):
    code = 'int f(int a, int b) {\n\tfor (;;) g("é", a, b);\n}'
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([["language", "code", "algorithms"], ["cpp", code, "bfs; a,b"]])
    (row,) = corpora.read(written(tmp_path, name, head + table.getvalue(), encoding))
    assert (row.code, row.language, row.algorithms) == (code, "cpp", {"bfs", "a", "b"})


@pytest.mark.parametrize("name", ["binary-search", " Binary Search", "binary_search"])
def test_every_spelling_of_a_name_is_one_algorithm(tmp_path, name):
    text = json.dumps({"code": CODE, "language": "python", "algorithms": [name]})
    (row,) = corpora.read(written(tmp_path, "own.jsonl", text))
    assert row.algorithms == {"binary_search"}


def test_only_names_that_the_file_uses_count_as_absent(tmp_path):
    rows = [{"algorithms": ["bfs"]}, {"algorithms": [], "split": "dev"}, {"label": "linear"}]
    text = "\n\n".join(json.dumps({"code": CODE, "language": "python", **row}) for row in rows)
    found = corpora.read(written(tmp_path, "own.jsonl", text))
    assert [(row.absent, row.held_out) for row in found] == [(set(), False), ({"bfs"}, True), (set(), False)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '\n{"code": "x", "language": "python", "label": "fast"}', "a.jsonl:2: `label` is 'fast'"),
        ("a.jsonl", '{"code": "x", "language": "go", "label": "linear"}', ":1: `language` is 'go'"),
        ("a.jsonl", '{"code": "x", "language": "java"}', "needs a `label`, `algorithms` or both"),
        ("a.jsonl", '{"version": 2}\n[]\n{', "(?s):1: format version 2.*:2: a row must be.*:3: not a JSON"),
        ("a.jsonl", "", "no labelled code"),
        ("a.csv", CSV + "x,python,slow\n", "a.csv:6: `label`"),
        ("a.csv", "code|language|label\nx|python|linear", "a.csv:1: .*commas, semicolons or tabs"),
        ("a.csv", "sep=;\ncode;language;label\nx;python;slow", "a.csv:3: `label`"),
        ("a.csv", "code,language,label\nf(a,b),python,linear", "a.csv:2: more cells"),
    ],
)
def test_a_bad_row_is_reported_with_its_line(tmp_path, name, text, message):
    with pytest.raises(corpora.BadInput, match=message):
        corpora.read(written(tmp_path, name, text))


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(corpora.BadInput, match=r"a\.csv:3: not UTF-8"):
        corpora.read(written(tmp_path, "a.csv", CSV, "cp1252"))


SOLUTION = (
    "class Solution:\n    def step(self, x):\n        pass\n\n    def solve (self, xs, k):\n        self.step(k)\n"
)


@pytest.mark.parametrize(
    ("statement", "time", "space"),
    [
        (r"The time complexity is $O(n \times \log k)$, and the space complexity is $O(1)$.", "n log n", "1"),
        (r"The time complexity is $O(n \times M)$, and the space complexity is $O(n)$.", None, "n"),
        ("The time complexity is $O(n)$. Ignoring the answer, the space complexity is $O(1)$.", "n", None),
        ("The time complexity is $O(m)$, where $m$ is the maximum value.", None, None),
    ],
)
def test_doocs_keeps_bounds_in_input_sizes(tmp_path, statement, time, space):
    page = f"<!-- solution:start -->\n### Solution 1: Sorting + BFS\n{statement}\n"
    page += f"<!-- tabs:start -->\n```python\n{SOLUTION}```"
    written(tmp_path, "solution/0000-0099/0015.Made Up/README_EN.md", page)
    (row,) = corpora.read(tmp_path)
    assert (row.function, row.time, row.space, row.held_out, row.algorithms) == ("solve", time, space, True, {"bfs"})
    assert "trie" in row.absent
    assert "linear_search" not in row.absent


def test_kamyu_gives_each_solution_its_own_header(tmp_path):
    written(tmp_path, "0001-1000.md", "0007 | [Made Up](x) | [Python](./Python/made-up.py) |\n")
    headers = ["O(nlogn)\n# Space: O(n)\nimport heapq", "O(n^2)\n# Space: O(h)", "O(n) on average\n# Space: O(h)"]
    written(tmp_path, "Python/made-up.py", "".join(f"# Time:  {header}\n\n{SOLUTION}\n" for header in headers))
    rows = corpora.read(tmp_path)
    assert [(row.time, row.space, row.held_out) for row in rows] == [("n log n", "n", False), ("n^2", None, False)]
    assert rows[1].code.count("class Solution") == 1
    assert "import heapq" in rows[1].code


def test_textbook_paths_name_algorithms(tmp_path):
    for name in ("DIRECTORY.md", "sorts/HeapSort.java", "sorts/test/HeapSortTest.java", "trees/binary_search_tree.py"):
        written(tmp_path, name, "x")
    row, other = corpora.read(tmp_path)
    assert not other.algorithms and "kmp" in other.absent and "binary_search" not in other.absent
    assert row.algorithms == {"heap_sort"}
    assert "heap" not in row.absent


def test_short_programs_as_windows_saves_them(tmp_path):
    written(tmp_path, "java-own.txt", "\ufeff=== first: BFS heap\r\nclass A {}\r\n=== second:\r\nclass B {}\r\n")
    first, second = corpora.read(tmp_path)
    assert (first.language, first.code.strip(), first.algorithms) == ("java", "class A {}", {"bfs", "heap"})
    assert "bfs" in second.absent - second.algorithms


def test_a_version_with_a_point_is_the_same_version(tmp_path):
    text = json.dumps({"version": 1.0, "code": CODE, "language": "python", "label": "linear"})
    assert [row.label for row in corpora.read(written(tmp_path, "own.jsonl", text))] == ["linear"]
