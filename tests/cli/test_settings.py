import pytest

from bigolens import settings
from bigolens.sources import root_of, source_files


def listed(project, folder="."):
    top = project.folder / folder
    return [path.removeprefix(f"{top}/") for path in source_files(top, settings.load(top))]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bigolens.toml", 'exclude = ["x"]'),
        ("bigolens.toml", '[tool.bigolens]\nexclude = ["x"]'),
        ("bigolens.toml", '\ufeff# é\r\nexclude = ["x"]\r\n'),
        ("pyproject.toml", '[tool.bigolens]\nexclude = ["x"]'),
    ],
)
def test_nearest_file_is_used(project, name, text):
    project.write(name, text)
    project.write("src/pyproject.toml", '[project]\nname = "other"')
    found = settings.load(project.write("src/a.py", ""))
    assert (found.exclude, found.root) == (("x",), str(project.folder))


def test_search_stops_at_the_repository(project):
    project.write("bigolens.toml", 'exclude = ["x"]')
    project.write("inner/.git/HEAD", "")
    assert settings.load(project.folder / "inner").exclude == ()


def test_model_and_dotted_costs(project):
    project.write("bigolens.toml", 'model = false\n[costs]\ngeo.nearest = "log n"\n"geo.join" = "n m"')
    found = settings.load(project.folder)
    assert (found.costs, found.model) == ({"geo.nearest": "log n", "geo.join": "n m"}, False)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("exclud = []", "`exclud`; did you mean `exclude`"),
        ('exclude = "x"', "exclude"),
        ('root = "/"', "`root`"),
        ('model = "/some/folder"', "model"),
        ('ignore = ["stated-complexty"]', "`stated-complexity`"),
        ('ignore = ["constraint-broken"]', "unknown rule"),
        ('costs = {f = "n^n"}', "`n^n` for `f`"),
        ("costs = {f = 1}", "`f`"),
        ('[[constraints]]\nmax-time = "O(n"', "max-time"),
        ('[[constraints]]\nmax-time = "nlgo n"', "max-time"),
        ('[[constraints]]\nmaxtime = "n"', "maxtime"),
        ('[[constraints]]\npaths = ["x"]', "needs max-time"),
        ('[[constraints]]\nrequire = ["binary_serch"]', "`binary_search`"),
        ("exclude = [", "end of document"),
        ("model = true".encode("utf-16"), "UTF-8"),
    ],
)
def test_wrong_settings_are_named_with_their_file(project, text, named):
    project.write("bigolens.toml", text)
    project.write("a.py", "")
    run = project.check()
    assert run.status == 2
    assert named in run.err
    assert "bigolens.toml" in run.err


def test_declared_costs_reach_the_analysis(project):
    project.write("a.py", "import geo\n\ndef f(points):\n    for p in points:\n        geo.nearest(points, p)\n")
    assert project.analyze().functions["f"]["unknown_calls"] == 1
    project.write("bigolens.toml", '[costs]\n"geo.nearest" = "log n"')
    time = project.analyze().functions["f"]["time"]
    assert (time["growth"], time["basis"]) == ("n log n", "derived")


def test_folders_leave_out_what_is_not_the_users(project):
    kept = ["a.py", "keep.gen.py", "src/B.java", "src/venv/c.ts"]
    others = ["node_modules/x/i.js", ".hidden/a.py", "env/lib/a.py", "env/pyvenv.cfg", "app.min.js", "notes.txt"]
    for name in (*kept, *others, "build/a.py", "x.gen.py", "src/y.gen.py", "src/local.py", "made/a.py"):
        project.write(name, "")
    project.write(".gitignore", "\ufeffbuild/\r\n*.gen.py\r\n!keep.gen.py\r\n!\r\n[z-a]\r\n")
    project.write("src/.gitignore", "/local.py")
    project.write("bigolens.toml", 'exclude = ["./made"]')
    assert listed(project) == kept


def test_ignores_from_above_apply_unless_the_folder_itself_is_ignored(project):
    for name in (".git/HEAD", "src/a.py", "src/a.gen.py", "submissions/b.py"):
        project.write(name, "")
    project.write(".gitignore", "*.gen.py\nsubmissions/")
    assert (listed(project, "src"), listed(project, "submissions")) == (["a.py"], ["b.py"])
    assert [root_of(project.folder / name).name for name in ("src", "submissions")] == ["project", "submissions"]


def test_symlink_loops_end(project):
    project.write("src/a.py", "x = 1")
    (project.folder / "src/again").symlink_to("..")
    (project.folder / "self.py").symlink_to("self.py")
    files = project.analyze().files
    assert {path: bool(file["error"]) for path, file in files.items()} == {"self.py": True, "src/a.py": False}
