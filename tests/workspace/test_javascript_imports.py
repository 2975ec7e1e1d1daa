"""Each case is a tree, what `app/in/a.ts` or `a.js` imports there, and the file that defines `f`."""

import pytest

F = "export function f() {}"
PRIVATE = "function f() {}\nexport function other() {}"


def defining(*names):
    return dict.fromkeys(names, F)


def home(project, files, source, importer="app/in/a.ts"):
    is_required = importer.endswith(".cjs")
    line = f"const {{f}} = require('{source}')" if is_required else f"import {{f}} from '{source}'"
    return project.write(files | {importer: line}).home(importer)


TWINS = defining("app.ts", "app/index.ts", "app/in.ts", "app/in/index.ts", "app/in/lib.ts", "app/in/lib/index.ts")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("..", "app/index.ts"),
        ("../", "app/index.ts"),
        ("../../app", "app.ts"),
        (".", "app/in/index.ts"),
        ("./lib/..", "app/in/index.ts"),
        ("./lib/", "app/in/lib/index.ts"),
        ("./lib/.", "app/in/lib/index.ts"),
        ("./lib", "app/in/lib.ts"),
        ("./lib.js", "app/in/lib.ts"),
        ("lib", None),
        ("", None),
    ],
)
def test_a_folder_is_not_the_file_of_its_name(project, source, expected):
    assert home(project, TWINS, source) == expected


@pytest.mark.parametrize(
    ("files", "source", "importer", "expected"),
    [
        (defining(".b.ts"), ".b", "a.ts", None),
        (defining(".b.ts"), "./.b", "a.ts", ".b.ts"),
        (defining("b/index.js") | {"b.json": {}}, "./b", "a.cjs", None),
        (defining("b.js") | {"b.json": {}}, "./b", "a.cjs", "b.js"),
        (defining("b.svelte.ts") | {"b.svelte": ""}, "./b.svelte", "a.ts", None),
        (defining("b.svelte.ts"), "./b.svelte", "a.ts", "b.svelte.ts"),
        (defining("b.ts", "b.js"), "./b", "a.ts", "b.ts"),
        (defining("b.ts", "b.js"), "./b", "a.js", "b.js"),
        (defining("b.ts", "b/index.js"), "./b", "a.js", None),
        (defining("b.ts", "b/index.ts"), "./b", "a.js", "b.ts"),
        (defining("b.d.ts", "b/index.js"), "./b", "a.ts", "b/index.js"),
        (defining("b/index.js", "b/c.js") | {"b/package.json": {"main": "c"}}, "./b", "a.cjs", "b/c.js"),
        (defining("b/index.js") | {"b/package.json": {"main": "gone"}}, "./b", "a.cjs", "b/index.js"),
        (defining("b/index.js") | {"b/package.json": "{"}, "./b", "a.cjs", None),
        (defining("b/c.js", "b/d.js") | {"b/package.json": {"main": "c", "browser": "d"}}, "./b", "a.js", None),
        (defining("node_modules/b/index.js"), "./node_modules/b", "a.js", None),
    ],
)
def test_files_and_folders(project, files, source, importer, expected):
    assert home(project, files, source, importer) == expected


def options(**given):
    return {"compilerOptions": given}


def alias(folder):
    return options(paths={"@/*": [f"./{folder}/*"]})


ALIASED = defining("x/b.ts", "y/b.ts", "app/x/b.ts", "x/b.ios.ts", "x/util.ts", "x/@/c.ts")
SOLUTION = {"files": [], "references": [{"path": "./tsconfig.node.json"}, {"path": "./tsconfig.app.json"}]}
BASES = {"x.json": alias("x"), "y.json": alias("y"), "via.json": {"extends": "./y"}}


@pytest.mark.parametrize(
    ("files", "source", "expected"),
    [
        ({"tsconfig.json": {"extends": ["./x", "./via"]}} | BASES, "@/b", "y/b.ts"),
        ({"tsconfig.json": {"extends": ["./via", "./x"]}} | BASES, "@/b", "x/b.ts"),
        ({"tsconfig.json": {"extends": "./x"} | options(paths=None)} | BASES, "@/b", None),
        ({"tsconfig.json": {"extends": "./tsconfig.json"} | alias("x")}, "@/b", "x/b.ts"),
        ({"app/tsconfig.json": {"extends": "../x"}} | BASES, "@/b", "x/b.ts"),
        (
            {"app/tsconfig.json": {"extends": "../x"}, "x.json": options(paths={"@/*": ["${configDir}/x/*"]})},
            "@/b",
            "app/x/b.ts",
        ),
        (
            {
                "package.json": {"workspaces": ["cfg"]},
                "cfg/package.json": {"name": "cfg"},
                "cfg/base.json": alias("../y"),
            }
            | {"tsconfig.json": {"extends": "cfg/base.json"}},
            "@/b",
            "y/b.ts",
        ),
        (
            {"tsconfig.json": SOLUTION, "tsconfig.node.json": {"include": ["*.config.ts"]} | alias("x")}
            | {"tsconfig.app.json": {"include": ["app/**/*"]} | alias("y")},
            "@/b",
            "y/b.ts",
        ),
        (
            {"tsconfig.json": SOLUTION, "tsconfig.node.json": {"exclude": ["**/in"]} | alias("x")}
            | {"tsconfig.app.json": {"files": ["app/in/a.ts"]} | alias("y")},
            "@/b",
            "y/b.ts",
        ),
        ({"tsconfig.json": {"references": [{"path": "./x"}]}, "x/tsconfig.json": alias("../y")}, "@/b", None),
        ({"tsconfig.json": {"exclude": ["app"]} | alias("x")}, "@/b", "x/b.ts"),
        ({"tsconfig.json": {"exclude": ["app"]} | alias("x"), "app/package.json": {}}, "@/b", None),
        ({"tsconfig.json": alias("x"), "app/package.json": {}}, "@/b", "x/b.ts"),
        ({"tsconfig.json": alias("x"), "app/tsconfig.json": "{"}, "@/b", None),
        ({"tsconfig.json": options(paths={"@/*": ["./x/*"], "@/b": ["./y/b"]})}, "@/b", "y/b.ts"),
        ({"tsconfig.json": options(baseUrl="x", paths={"@/*": ["gone/*"]})}, "@/c", None),
        ({"tsconfig.json": options(baseUrl="x")}, "@/c", "x/@/c.ts"),
        ({"tsconfig.json": options(baseUrl="x")}, "util", None),
        ({"tsconfig.json": options(baseUrl="x")}, "b", "x/b.ts"),
        ({"tsconfig.json": options(baseUrl="x"), "package.json": {"dependencies": {"b": "1"}}}, "b", None),
        ({"tsconfig.json": options(moduleSuffixes=[".ios", ""])}, "../../x/b", "x/b.ios.ts"),
    ],
)
def test_tsconfig(project, files, source, expected):
    assert home(project, ALIASED | files, source) == expected


def test_javascript_belongs_to_the_configuration_that_allows_it(project):
    files = ALIASED | {"tsconfig.json": alias("x"), "jsconfig.json": alias("y")}
    assert (home(project, files, "@/b", "a.ts"), home(project, files, "@/b", "a.js")) == ("x/b.ts", "y/b.ts")


PACKAGE = defining("pk/p/index.js", "pk/p/b.js", "pk/p/c.js", "pk/p/lib/b.js", "pk/p/src/main.ts")
MONOREPO = PACKAGE | {"package.json": {"workspaces": ["app", "pk/*"]}}
DUAL = {"import": "./b.js", "require": "./c.js"}


@pytest.mark.parametrize(
    ("fields", "source", "importer", "expected"),
    [
        ({}, "p", "a.js", "index.js"),
        ({}, "p/lib/b", "a.js", "lib/b.js"),
        ({"main": "b.js"}, "p", "a.js", "b.js"),
        ({"main": "b.js", "exports": "./c.js"}, "p", "a.js", "c.js"),
        ({"exports": "./c.js"}, "p/b.js", "a.js", None),
        ({"exports": "./gone.js"}, "p", "a.js", None),
        ({"exports": "./../p/b.js"}, "p", "a.js", None),
        ({"exports": DUAL}, "p", "a.js", "b.js"),
        ({"exports": DUAL}, "p", "a.cjs", "c.js"),
        ({"exports": DUAL}, "p", "a.mts", "b.js"),
        ({"exports": DUAL}, "p", "a.ts", None),
        ({"exports": {"types": "./c.js", "default": "./b.js"}}, "p", "a.ts", "b.js"),
        ({"exports": {"browser": "./c.js", "default": "./b.js"}}, "p", "a.js", None),
        ({"exports": {"default": "./b.js", "browser": "./c.js"}}, "p", "a.js", "b.js"),
        ({"exports": {"import": {"require": "./c.js"}, "default": "./b.js"}}, "p", "a.js", "b.js"),
        ({"exports": {"source": "./src/main.ts", "default": "./gone.js"}}, "p", "a.js", "src/main.ts"),
        ({"exports": {"./*": "./*.js", "./x/*": "./lib/*.js"}}, "p/x/b", "a.js", "lib/b.js"),
        ({"exports": {"./*": "./*.js", "./lib/*": None}}, "p/lib/b", "a.js", None),
        ({"exports": {"./*": "./*.js", "./lib/*": None}}, "p/b", "a.js", "b.js"),
    ],
)
def test_what_a_package_offers(project, fields, source, importer, expected):
    files = MONOREPO | {"pk/p/package.json": {"name": "p"} | fields}
    assert home(project, files, source, f"app/{importer}") == (expected and f"pk/p/{expected}")


@pytest.mark.parametrize(
    ("workspaces", "wanted", "is_linked"),
    [
        (["pk/*"], None, True),
        ({"packages": ["./pk/**"]}, "*", True),
        (["pk/*", "!pk/p"], "*", False),
        (["*"], "*", False),
        (None, "*", False),
        (["pk/*"], "^1.1.0", True),
        (["pk/*"], "~1.1.0", False),
        (["pk/*"], "^2.0.0", False),
        (["pk/*"], "npm:other@1", False),
        (None, "workspace:^", True),
        (None, "workspace:other@*", False),
        (None, "file:../pk/p", True),
    ],
)
def test_a_package_is_linked_only_where_installing_would_link_it(project, workspaces, wanted, is_linked):
    files = {"package.json": {"workspaces": workspaces}, "pk/p/package.json": {"name": "p", "version": "1.2.0"}}
    files["app/package.json"] = {"dependencies": {"p": wanted} if wanted else {}}
    assert home(project, PACKAGE | files, "p") == ("pk/p/index.js" if is_linked else None)


def test_two_packages_of_one_name_leave_it_open(project):
    files = MONOREPO | defining("pk/q/index.js") | {f"pk/{name}/package.json": {"name": "p"} for name in "pq"}
    assert home(project, files, "p") is None


@pytest.mark.parametrize("built", [{}, defining("pk/p/dist/main.js")])
@pytest.mark.parametrize("entry", ["main", "exports"])
@pytest.mark.parametrize(
    "tsconfig", [options(outDir="dist", rootDir="src"), options(outDir="dist") | {"include": ["src/**/*"]}]
)
def test_a_compiled_entry_leads_to_its_source(project, built, entry, tsconfig):
    files = {"pk/p/package.json": {"name": "p", entry: "./dist/main.js"}, "pk/p/tsconfig.json": tsconfig}
    assert home(project, MONOREPO | files | built, "p") == "pk/p/src/main.ts"


@pytest.mark.parametrize(
    ("source", "expected"),
    [("#b", "app/b.js"), ("#lib/c", "app/c.js"), ("#p", "pk/p/index.js"), ("#top", None), ("app/own", "app/c.js")],
)
def test_a_package_has_names_for_itself(project, source, expected):
    imports = {"#b": "./b.js", "#lib/*": "./*.js", "#p": "p"}
    files = {
        "package.json": {"workspaces": ["pk/*"], "imports": {"#top": "./app/b.js"}},
        "app/package.json": {"name": "app", "imports": imports, "exports": {"./own": "./c.js"}},
        "pk/p/package.json": {"name": "p"},
    }
    assert home(project, PACKAGE | defining("app/b.js", "app/c.js") | files, source) == expected


STARS = "export * from './x'\nexport * from './y'"
SPREAD = "module.exports = {...require('./x'), ...require('./y')}"


@pytest.mark.parametrize(
    ("barrel", "x", "expected"),
    [
        (STARS, PRIVATE, "y.js"),
        (STARS, f"// {F}\n/*\n{F}\n*/\n{PRIVATE}", "y.js"),
        (STARS, "import {f} from './z'\nexport const other = f", "y.js"),
        (STARS, "export * from './b'", "y.js"),
        (f"{PRIVATE}\n{STARS}", "", "y.js"),
        (f"{F}\n{STARS}", "", "b.js"),
        (f"{PRIVATE}\nexport {{ f, }}\n{STARS}", "", "b.js"),
        (f"{PRIVATE}\nexport {{f}} from './y'", "", "y.js"),
        ("import {f} from './z'\nexport {f} from './y'", "", "y.js"),
        (f"import {{f as g}} from './y'\n{PRIVATE}\nexport {{g as f}}", "", "y.js"),
        ("function f() {}\nmodule.exports = require('./y')", "", "y.js"),
        (SPREAD, "function f() {}\nexports.other = f", "y.js"),
    ],
)
def test_a_name_that_a_module_keeps_to_itself_is_not_passed_on(project, barrel, x, expected):
    assert home(project, defining("y.js", "z.js") | {"b.js": barrel, "x.js": x}, "./b", "a.js") == expected


@pytest.mark.parametrize(("x", "expected"), [("function f() {}", None), ("function g() {}", "y.js")])
def test_commonjs_rivals_leave_a_name_open(project, x, expected):
    assert home(project, {"b.js": SPREAD, "x.js": x, "y.js": "exports.f = () => 1"}, "./b", "a.cjs") == expected
