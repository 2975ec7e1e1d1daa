import random
import shutil

import pytest

from bigolens import ir
from bigolens.languages import Refusal

QUICK = "def find(xs, x):\n    return xs[0]\n"
SLOW = "def find(xs, x):\n    for y in xs:\n        print(y)\n"
FILES = {
    "app.py": "from lib import find\ndef run(xs):\n    for x in xs:\n        find(xs, x)\n",
    "lib/__init__.py": "from .search import find\n",
    "lib/search.py": QUICK,
    "unrelated.py": QUICK,
}


@pytest.fixture
def opened(project):
    project.write(FILES).workspace.update(project.path("app.py"), FILES["app.py"], "python")
    assert project.growth("app.py", "run") == "n"
    return project


def test_unsaved_text_wins_until_it_is_closed(opened):
    helper = opened.path("lib/search.py")
    opened.workspace.update(helper, SLOW, "python")
    assert opened.path("app.py") in opened.workspace.dependents(helper)
    assert opened.growth("app.py", "run") == "n^2"
    opened.workspace.close(helper)
    assert opened.growth("app.py", "run") == "n"


def test_only_a_change_that_matters_affects_an_open_file(opened):
    opened.write({"unrelated.py": SLOW, "lib/search.py": QUICK})
    assert not opened.workspace.changed_on_disk(opened.path("unrelated.py"))
    assert not opened.workspace.changed_on_disk(opened.path("lib/search.py"))
    opened.write({"lib/search.py": SLOW})
    assert opened.workspace.changed_on_disk(opened.path("lib/search.py")) == {opened.path("app.py")}
    assert opened.growth("app.py", "run") == "n^2"


def test_a_folder_may_go_and_come_back(opened):
    shutil.rmtree(opened.path("lib"))
    assert opened.workspace.changed_on_disk(opened.path("lib")) == {opened.path("app.py")}
    assert opened.analysis("app.py").report.functions[0].assumptions
    opened.write({"lib/__init__.py": SLOW})
    assert opened.workspace.changed_on_disk(opened.path("lib")) == {opened.path("app.py")}
    assert opened.growth("app.py", "run") == "n^2"


def test_a_keystroke_makes_one_function_stale(opened):
    module = opened.load("app.py")
    opened.stale.clear()
    assert opened.workspace.update(module.path, FILES["app.py"] + "        sorted(xs)\n", "python") is module
    assert [edit.changed for edit in opened.stale] == [{module.functions[0]}]
    assert opened.growth("app.py", "run") == "n^2 log n"


def test_refused_text_leaves_no_old_result(opened):
    with pytest.raises(Refusal):
        opened.workspace.update(opened.path("lib/search.py"), "(" * 500 + ")" * 500, "python")
    assert opened.analysis("app.py").report.functions[0].assumptions


@pytest.mark.parametrize(
    ("change", "stays"),
    [({"lib/search.py": SLOW}, False), ({"lib/search/__init__.py": SLOW}, False), ({"unrelated.py": SLOW}, True)],
)
def test_dependencies_include_what_was_missing(project, change, stays):
    project.write(FILES).analysis("app.py")
    dependencies = project.workspace.dependencies(project.path("app.py"))
    assert project.is_current(dependencies)
    project.write(change)
    assert project.is_current(dependencies) == stays


def test_dependencies_include_those_of_a_reused_summary(project):
    project.write(FILES | {"outer.py": "import app\ndef go(xs):\n    app.run(xs)\n"})
    project.analysis("app.py"), project.analysis("outer.py")
    dependencies = project.workspace.dependencies(project.path("outer.py"))
    project.write({"lib/search.py": SLOW})
    assert not project.is_current(dependencies)


def test_idle_files_are_dropped_and_needed_ones_kept(opened):
    opened.workspace.most_idle_bytes = 400
    opened.write({f"idle{number}.py": SLOW for number in range(40)}).stale.clear()
    for number in range(40):
        assert opened.growth(f"idle{number}.py", "find") == "n"
    dropped = {module.path for module in opened.stale if isinstance(module, ir.Module)}
    assert len(dropped) > 25
    assert all("idle" in path for path in dropped)


def random_module(generator, names):
    """Functions, a constant and a class that lean on those of other files, in cycles too."""
    other, base = generator.choice(names), generator.choice(names)
    steps = [
        "pass",
        "sorted(xs)",
        f"{other}.f(xs)",
        "g(xs)",
        f"for _ in range({other}.N): print(1)",
        f"{other}.C().m(xs)",
    ]
    steps += [f"for x in xs: {other}.g(xs)", "for x in xs: print(x)"]
    f, g, m = (generator.choice(steps) for _ in range(3))
    heading = generator.choice(["C", f"C({base}.C)"])
    return (
        f"import {other}, {base}\nN = {generator.choice(['8', 'int(input())'])}\n"
        f"def f(xs):\n    {f}\ndef g(xs):\n    {g.replace('g(xs)', 'len(xs)') if g == 'g(xs)' else g}\n"
        f"class {heading}:\n    def m(self, xs):\n        {m}\n    def k(self, xs):\n        self.m(xs)\n"
    )


def results(project, name):
    functions = project.analysis(name).report.functions
    return [(it.qualified_name, it.time, it.space, it.explanation, it.assumptions) for it in functions]


@pytest.mark.parametrize("seed", range(8))
def test_incremental_results_equal_fresh_ones(project, seed):
    generator, names, unsaved = random.Random(seed), ["a", "b", "c", "d"], {}
    project.write({f"{name}.py": random_module(generator, names) for name in names})
    for _ in range(12):
        name = generator.choice(names) + ".py"
        path, action = project.path(name), generator.choice(["type", "type", "paste", "save", "delete", "close"])
        text = random_module(generator, names)
        if action == "type" and path in unsaved:
            lines, row = unsaved[path].splitlines(keepends=True), generator.choice([3, 5, 8])
            lines[row] = text.splitlines(keepends=True)[row]
            text = "".join(lines)
        if action in ("type", "paste"):
            unsaved[path] = text
            project.workspace.update(path, text, "python")
        elif action == "close":
            unsaved.pop(path, None)
            project.workspace.close(path)
        else:
            project.write({name: text}) if action == "save" else (project.root / name).unlink(missing_ok=True)
            project.workspace.changed_on_disk(path)
        for name in (f"{name}.py" for name in names):
            if project.path(name) in unsaved or (project.root / name).exists():
                fresh = project.fresh()
                for path, text in unsaved.items():
                    fresh.workspace.update(path, text, "python")
                assert results(project, name) == results(fresh, name)
