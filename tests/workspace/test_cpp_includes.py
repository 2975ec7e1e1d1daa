import pytest

F = "int f() { return 1; }"
QUOTED, ANGLED = '#include "b.h"\n', "#include <b.h>\n"
HEADERS = dict.fromkeys(("x/b.h", "y/b.h", "with space/b.h", "include/b.h"), F)


def entry(flags, file="src/a.cpp"):
    return {"directory": "ROOT/build", "file": f"ROOT/{file}", "command": f"g++ {flags} -c ROOT/{file}"}


@pytest.mark.parametrize(
    ("include", "flags", "expected"),
    [
        (QUOTED, "-I../x -I../y", "x/b.h"),
        (QUOTED, "-I ROOT/y -I../x", "y/b.h"),
        (QUOTED, "-I'../with space' -DNAME=\\\"-I../x\\\"", "with space/b.h"),
        (QUOTED, "-isystem ../x -I../y", "y/b.h"),
        (QUOTED, "-I../x -I../y -isystem ../x", "y/b.h"),
        (QUOTED, "-idirafter ../x -isystem../y", "y/b.h"),
        (QUOTED, "-I../x -iquote ../y", "y/b.h"),
        (QUOTED, "-iquote ../x -I../y -isystem ../x", "y/b.h"),
        (ANGLED, "-I../x -iquote ../y", "x/b.h"),
        (QUOTED, "/I../x", "x/b.h"),
        (QUOTED, "-I../gone", None),
        (QUOTED, "@flags.rsp", "include/b.h"),
        (QUOTED, "-I'../x", "include/b.h"),
    ],
)
def test_the_compilers_order(project, include, flags, expected):
    project.write(HEADERS | {"src/a.cpp": include, "build/compile_commands.json": [entry(flags)]})
    assert project.home("src/a.cpp") == expected


@pytest.mark.parametrize(("include", "expected"), [(QUOTED, "src/b.h"), (ANGLED, "x/b.h")])
def test_only_quotes_look_beside_the_file(project, include, expected):
    database = [{"directory": ".", "file": "src/a.cpp", "arguments": ["cc", "-I", "x", "src/a.cpp"]}]
    project.write(HEADERS | {"src/a.cpp": include, "src/b.h": F, "compile_commands.json": database})
    assert project.home("src/a.cpp") == expected


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([entry("-I../x"), entry("-I../y", "src/other.cpp")], "x/b.h"),
        ([entry("-I../x"), entry("-I../y")], None),
        ([entry("-I../x", "src/other.cpp"), entry("-I../y", "far/other.cpp")], "x/b.h"),
        ([entry("-I../x", "src/one.cpp"), entry("-I../y", "src/two.cpp")], None),
        ([{"directory": "/gone", "file": "src/a.cpp", "command": "cc -Ix src/a.cpp"}], "include/b.h"),
    ],
)
def test_which_command_counts(project, entries, expected):
    assert (
        project.write(HEADERS | {"src/a.cpp": QUOTED, "compile_commands.json": entries}).home("src/a.cpp") == expected
    )


def test_a_header_is_read_with_the_paths_of_the_file_that_includes_it(project):
    entries = [entry("-I../lib -I../x", "one.cpp"), entry("-I../lib -I../y", "two.cpp")]
    sources = dict.fromkeys(("one.cpp", "two.cpp"), '#include "c.h"\n')
    project.write(HEADERS | sources | {"lib/c.h": QUOTED, "compile_commands.json": entries})
    assert [project.home(name) for name in ("one.cpp", "two.cpp", "lib/c.h")] == ["x/b.h", "y/b.h", None]


@pytest.mark.parametrize(("outside", "expected"), [("b.h", None), ("c.h", "x/b.h")])
def test_a_header_outside_the_workspace_hides_a_later_one(project, outside, expected):
    project.write({f"generated/{outside}": F})
    project.root /= "inside"
    files = HEADERS | {"src/a.cpp": QUOTED, "compile_commands.json": [entry("-I../../generated -I../x")]}
    assert project.fresh().write(files).home("src/a.cpp") == expected


BUILD = {"CMakeLists.txt": ""}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.cpp": ANGLED, "b.h": F}, None),
        ({"a.cpp": ANGLED, "include/b.h": F}, "include/b.h"),
        ({"src/a.cpp": "#include <string.h>\n", "src/string.h": F}, None),
        ({"src/a.cpp": '#include "string.h"\n', "src/string.h": F}, "src/string.h"),
        ({"a.cpp": "#include <sys/time.h>\n", "compat/sys/time.h": F} | BUILD, None),
        ({"src/x/a.cpp": QUOTED, "src/b.h": F}, "src/b.h"),
        ({"src/x/a.cpp": QUOTED, "src/b.h": F, "include/b.h": F}, None),
        ({"one/a.cpp": QUOTED, "two/src/b.h": F}, None),
        ({"one/a.cpp": QUOTED, "two/src/b.h": F} | BUILD, "two/src/b.h"),
        ({"one/a.cpp": QUOTED, "two/src/b.h": F, "three/src/b.h": F} | BUILD, None),
        ({"one/a.cpp": QUOTED, "tests/include/b.h": F} | BUILD, None),
    ],
)
def test_without_a_database_the_layout_must_leave_one_choice(project, files, expected):
    assert project.write(files).home(next(iter(files))) == expected


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        (["one/b.cpp", "two/b.cpp"], "one/b.cpp"),
        (["two/b.cpp", "three/b.cpp"], None),
        (["posix.cpp", "windows.cpp"], None),
        (["b.cpp", "old.cpp"], "b.cpp"),
        (["tests/fake.cpp"], None),
        (["real.cpp", "tests/b.cpp"], "real.cpp"),
    ],
)
def test_a_prototype_has_one_body(project, bodies, expected):
    project.write({"one/a.cpp": QUOTED, "include/b.h": "int f();"} | dict.fromkeys(bodies, QUOTED + F))
    assert project.home("one/a.cpp") == expected


@pytest.mark.parametrize(("modifier", "expected"), [("static ", "real.cpp"), ("", None)])
def test_a_static_namesake_is_no_rival(project, modifier, expected):
    files = {"a.cpp": QUOTED, "b.h": "int f();", "real.cpp": QUOTED + F, "other.cpp": QUOTED + modifier + F}
    assert project.write(files).home("a.cpp") == expected


def test_overloads_may_be_in_different_files(project):
    files = {
        "a.cpp": QUOTED,
        "b.h": "int f();\nint f(int x);",
        "x.cpp": QUOTED + F,
        "y.cpp": QUOTED + "int f(int x) {}",
    }
    assert project.write(files).home("a.cpp") == "x.cpp y.cpp"
