import csv
import io
import json

import pytest

from cli.samples import BINARY_SEARCH, LINEAR, QUADRATIC

TASK = ("--max-time=n", "--require=binary_search")
MAIN = "from search import solve\nprint(solve(input().split(), input()))\n"


def rows(project, *options, folder="."):
    run = project.run("check", folder, "--no-model", "--format=csv", *options)
    return {row["path"]: row for row in csv.DictReader(io.StringIO(run.out))}


def outcomes(project, *options, folder="."):
    return {path: row["outcome"] for path, row in rows(project, *options, folder=folder).items()}


@pytest.mark.parametrize("folder", [".", "ann"])
def test_a_students_gitignore_hides_nothing(project, folder):
    project.write("ann/a.py", QUADRATIC)
    project.write("ann/.gitignore", "*.py")
    assert outcomes(project, "--max-time=n", folder=folder)["ann/a.py"] == "broken"
    assert outcomes(project, folder=folder) == {}


def test_the_gitignore_of_whoever_set_the_constraints_holds(project):
    project.write("bigolens.toml", '[[constraints]]\npaths = ["week1/"]\nmax-time = "n"')
    project.write(".gitignore", "build/")
    for folder in ("week1/ann", "site"):
        project.write(f"{folder}/.gitignore", "a.py")
        project.write(f"{folder}/a.py", QUADRATIC)
        project.write(f"{folder}/build/b.py", QUADRATIC)
    assert outcomes(project) == {
        "week1/ann/a.py": "broken",
        "week1/ann/.gitignore": "skipped",
        "week1/ann/build": "skipped",
    }


def test_what_is_skipped_is_listed_once_with_its_reason(project):
    for name in ("a.py", "b.zip", "c.rb", ".d.py", ".git/hooks/e.py", "node_modules/f/g.js", "h.pdf"):
        project.write(name, LINEAR)
    (project.folder / "link").symlink_to(project.folder.parent)
    expected = {".d.py": "hidden", ".git": "hidden", "b.zip": "archive", "c.rb": "language", "h.pdf": "not recognised"}
    expected |= {"link": "link", "node_modules": "dependencies"}
    run = project.check("--max-time=n")
    skipped = {each["path"]: each["reason"] for each in json.loads(run.out)["skipped"]}
    assert (run.status, list(skipped)) == (0, list(expected))
    table, text = rows(project, "--max-time=n"), project.run("check", ".", "--no-model", "--max-time=n").out
    for path, word in expected.items():
        assert word in skipped[path] == table[path]["details"]
        assert f"{path}: skipped: {skipped[path]}" in text
    assert "skipped" not in json.loads(project.check().out)


def test_nothing_but_skipped_files_fails(project):
    project.write("ann.zip", "")
    assert project.check("--max-time=n").status == 1


def test_a_package_marker_gets_no_grade(project):
    project.write("__init__.py", "")
    project.write("a.py", LINEAR)
    assert (outcomes(project, "--max-time=n"), project.check("--max-time=n").status) == (
        {"__init__.py": "", "a.py": "met"},
        0,
    )


def test_one_row_a_student(project):
    files = {
        "ann": {"main.py": MAIN, "search.py": BINARY_SEARCH, "util.py": LINEAR, "todo.py": "", "notes.txt": ""},
        "bob": {"search.py": BINARY_SEARCH, "deep/util.py": QUADRATIC},
        "cat": {"work.zip": ""},
        "dan": {"main.py": "print(input() in input())", "search.py": BINARY_SEARCH},
        "eve": {"search.py": BINARY_SEARCH, "main.py": "print(1"},
        "fay": {"search.py": BINARY_SEARCH, "main.go": ""},
        "gus": {"util.py": LINEAR, "more.py": LINEAR},
        "hal": {"search.py": BINARY_SEARCH, "main.py": "def solve(xs):\n    pass"},
    }
    for student, own in files.items():
        for name, code in own.items():
            project.write(f"{student}/{name}", code)
    (project.folder / "ida").mkdir()
    project.write("jon.py", BINARY_SEARCH)
    project.write("task.md", "")
    table = rows(project, "--by-folder", *TASK)
    assert {path: row["outcome"] for path, row in table.items()} == {
        **dict.fromkeys(("cat", "dan", "eve", "fay", "hal", "ida"), "uncertain"),
        "ann": "met",
        "bob": "broken",
        "gus": "broken",
        "jon.py": "met",
        "task.md": "skipped",
    }
    assert table["ann"]["details"] == "notes.txt skipped: not recognised as source code"
    assert (table["bob"]["time"], table["bob"]["require binary_search"]) == ("O(n²)", "met")
    students = json.loads(project.check("--by-folder", *TASK).out)["students"]
    assert [each["outcome"] for each in students] == [row["outcome"] for row in table.values()][:-1]


def test_a_named_function_need_be_in_one_file(project):
    project.write("ann/search.py", BINARY_SEARCH)
    project.write("ann/util.py", QUADRATIC.replace("solve", "other"))
    run = project.run("check", ".", "--no-model", "--by-folder", "--function=solve", *TASK)
    assert (run.status, run.out.splitlines()[0]) == (0, "ann: met")
    assert outcomes(project, "--by-folder", "--function=find", *TASK) == {"ann": "broken"}


def test_by_folder_needs_a_constraint(project):
    assert project.check("--by-folder").status == 2
