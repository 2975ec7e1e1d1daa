"""Configuration files, however they are saved, broken or changed."""

import json

import pytest

JS, CPP, PYTHON = "export function f() {}", "int f() { return 1; }", "def f(): pass"
MEMBER = {"a.js": "import {f} from 'p'", "package.json": {"workspaces": ["x", "y"]}, "x/index.js": JS}

# The tree, whose first file is the importer; a file that makes `f` resolve, its content, and the home of `f`.
CASES = {
    "tsconfig": (
        {"a.ts": "import {f} from '@/é'", "x/é.ts": JS},
        ("tsconfig.json", {"compilerOptions": {"paths": {"@/*": ["./x/*"]}}}, "x/é.ts"),
    ),
    "base": (
        {"a.ts": "import {f} from 'b'", "x/b.ts": JS, "tsconfig.json": {"extends": "./config/base"}},
        ("config/base.json", {"compilerOptions": {"baseUrl": "../x"}}, "x/b.ts"),
    ),
    "reference": (
        {"a.ts": "import {f} from 'b'", "x/b.ts": JS, "tsconfig.json": {"files": [], "references": [{"path": "c"}]}},
        ("c/tsconfig.json", {"include": ["../*.ts"], "compilerOptions": {"baseUrl": "../x"}}, "x/b.ts"),
    ),
    "main": ({"a.js": "import {f} from './x'", "x/b.js": JS}, ("x/package.json", {"main": "b.js"}, "x/b.js")),
    "member": (MEMBER, ("x/package.json", {"name": "p"}, "x/index.js")),
    "workspaces": (MEMBER | {"x/package.json": {"name": "p"}}, ("package.json", {"workspaces": ["x"]}, "x/index.js")),
    "database": (
        {"a.cpp": '#include "b.h"\n', "x/b.h": CPP},
        ("build/compile_commands.json", [{"directory": "..", "file": "a.cpp", "command": "cc -Ix a.cpp"}], "x/b.h"),
    ),
    "pyproject": (
        {"one/a.py": "from p import f", "x/p/__init__.py": PYTHON},
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['x']\n", "x/p/__init__.py"),
    ),
}
each_case = pytest.mark.parametrize(("files", "configuration"), CASES.values(), ids=CASES)


@each_case
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_way_of_saving_gives_one_result(project, files, configuration, encoding, newline):
    name, content, home = configuration
    text = content if isinstance(content, str) else json.dumps(content, indent="\t", ensure_ascii=False)
    (project.write(files | {name: ""}).root / name).write_text(text, encoding, newline=newline)
    assert project.home(next(iter(files))) == home


def test_tsconfig_may_have_comments_and_last_commas(project):
    files, (name, _, home) = CASES["tsconfig"]
    text = """/* "quoted */ { // it's "here\r "$schema": "https://example.org/*", "compilerOptions": {
        "paths": {"@/*": [".\\\\x\\\\*", /* ] */ ], // */
        }, }, } // end"""
    assert project.write(files | {name: text}).home("a.ts") == home


def test_a_database_may_be_larger_than_a_source_file(project):
    files, (name, entries, home) = CASES["database"]
    others = [{"directory": "..", "file": f"{number}.cpp", "command": "cc -DX" * 200} for number in range(2000)]
    assert project.write(files | {name: others + entries}).home("a.cpp") == home


@each_case
@pytest.mark.parametrize("text", ["", "{", "null", "[[]]", "\0", '"\\ud800"', "[" * 100_000, '{"a":' * 900], ids=len)
def test_a_broken_file_resolves_nothing(project, files, configuration, text):
    assert project.write(files | {configuration[0]: text}).home(next(iter(files))) is None


KEYS = (
    "name version main browser exports imports workspaces dependencies type extends references files include exclude "
    "paths baseUrl outDir rootDir module moduleSuffixes customConditions directory file command arguments"
)
ODD = [None, 1, "", "\\u0000", "a\0b", "[", "!", "/", "..", "**/..", ["", None, {"path": 1}], {"*": [1, "\0"], ".": {}}]


@each_case
@pytest.mark.parametrize("value", ODD, ids=str)
def test_no_value_stops_the_analysis_or_spoils_its_record(project, files, configuration, value):
    (name, content, home), importer = configuration, next(iter(files))
    fields = content[0] if isinstance(content, list) else content if isinstance(content, dict) else {}
    for key in KEYS.split():
        odd = fields | {key: value, "compilerOptions": fields.get("compilerOptions", {}) | {key: value}}
        fresh = project.write(files | {name: [odd] if isinstance(content, list) else odd}).fresh()
        assert fresh.home(importer) in (home, None)
        assert project.is_current(fresh.workspace.dependencies(project.path(importer)))


@each_case
def test_results_follow_a_file_as_it_comes_changes_and_goes(project, files, configuration):
    (name, content, home), importer = configuration, next(iter(files))
    (project.write(files).root / name).unlink(missing_ok=True)
    path = project.path(importer)
    project.workspace.update(path, files[importer], project.load(importer).language)
    assert project.home(importer) is None
    for written, expected in [(content, home), ("{}", None), (content, home), (None, None)]:
        dependencies = project.workspace.dependencies(path)
        assert project.is_current(dependencies)
        project.write({name: written}) if written else (project.root / name).unlink()
        assert not project.is_current(dependencies)
        assert project.workspace.changed_on_disk(project.path(name)) == {path}
        assert project.home(importer) == expected


def test_results_follow_the_import_that_makes_a_folder_a_package(project):
    files = {"pkg/a.py": "from utils import f", "pkg/utils.py": PYTHON, "utils.py": PYTHON, "main.py": ""}
    assert project.write(files).home("pkg/a.py") == "pkg/utils.py"
    project.workspace.update(project.path("main.py"), "import pkg.a", "python")
    assert project.home("pkg/a.py") == "utils.py"
