import csv
import io
import json
import shlex
from pathlib import Path

import pytest

from cli.samples import CALLER, GUESSED, LINEAR, MISSTATED, QUADRATIC


def formatted(project, name, *options):
    return project.run("check", ".", "--no-model", "--format", name, *options)


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github", "csv"])
def test_exit_status(project, name):
    project.write("a.py", LINEAR)
    assert formatted(project, name).status == 0
    assert formatted(project, name, "--max-time", "O(1)").status == 1
    assert formatted(project, name, "--max-time", "fast").status == 2
    assert formatted(project, name, "--require", "magic").status == 2
    project.write("binary.py", b"\0")
    run = formatted(project, name)
    assert run.status == 1
    assert "NUL" in run.out


def test_text_shows_the_source_line(project):
    project.write("a.py", MISSTATED.replace("O(n)", "O(n) \x1b[2J"))
    assert formatted(project, "text").out.splitlines()[:3] == [
        "a.py:1:9: warning: `solve` takes O(n²) time, where n = len(xs), but its comment says O(n) [stated-complexity]",
        "    1 | # Time: O(n) ?[2J",
        "      |         ^^^^",
    ]


def test_text_mentions_syntax_errors(project):
    project.write("a.py", LINEAR + "    for x in\n")
    assert "a.py:1: information: a syntax error" in formatted(project, "text").out


def test_sarif(project):
    project.write("my file.py", MISSTATED)
    log = json.loads(formatted(project, "sarif").out)
    (run,) = log["runs"]
    (result,) = run["results"]
    region = {"startLine": 1, "startColumn": 9, "endLine": 1, "endColumn": 13}
    assert (log["version"], result["level"]) == ("2.1.0", "warning")
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "my%20file.py"}, "region": region}}
    ]
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": region, "insertedContent": {"text": "O(n^2)"}}
    ]


def test_github_escapes_names(project):
    project.write("a,b%\n::c.py", MISSTATED)
    (line,) = formatted(project, "github").out.splitlines()
    assert line.startswith("::warning file=a%2Cb%25%0A%3A%3Ac.py,line=1,endLine=1,col=9,endColumn=13,title=")


def test_csv_has_a_row_for_each_submission(project):
    for name, code in (("=1+1.py", LINEAR), ("b, jr.py", QUADRATIC), ("c.py", GUESSED), ("d.py", b"\0")):
        project.write(name, code)
    out = formatted(project, "csv", "--max-time", "n").out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [(row["path"], row["outcome"], row["max-time n"]) for row in rows] == [
        ("'=1+1.py", "met", "met"),
        ("b, jr.py", "broken", "broken"),
        ("c.py", "uncertain", "uncertain"),
        ("d.py", "error", ""),
    ]
    formatted(project, "csv", "--max-time", "n", "--output", "grades.csv")
    assert Path("grades.csv").read_text("utf-8") == "\ufeff" + out


def test_pre_commit_hook_respects_excludes(project):
    hook = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    _, *command = shlex.split(hook.split("entry: ")[1].splitlines()[0])
    project.write("bigolens.toml", 'exclude = ["made/"]')
    project.write("made/a.py", MISSTATED)
    project.write("b.py", MISSTATED)
    assert project.run(*command, "made/a.py").status == 0
    assert project.run(*command, "made/a.py", "b.py").status == project.run("check", "made/a.py").status == 1


def test_base_hides_old_findings_wherever_they_move(project):
    project.write("a.py", MISSTATED)
    project.write("b.py", "# Time: O(1)\n" + LINEAR.replace("solve", "other"))
    project.commit()
    project.git("mv", "a.py", "renamed.py")
    project.git("rm", "b.py")
    project.write("renamed.py", f"x = 1\n\n{MISSTATED}\n# Time: O(1)\n{LINEAR.replace('solve', 'other')}")
    assert (project.check().status, project.check("--base", "HEAD").status) == (1, 0)
    project.write("copy.py", MISSTATED)
    run = project.check("--base", "HEAD")
    assert run.rules == ["stated-complexity"]
    assert run.files["copy.py"]["functions"][0]["findings"]


def test_base_shows_the_callers_that_a_helper_slows(project):
    project.write("caller.py", CALLER)
    project.write("helper.py", LINEAR)
    project.write(".gitattributes", "helper.py export-ignore")
    project.commit()
    project.write("helper.py", QUADRATIC)
    run = project.check("--base", "HEAD")
    assert [finding["message"] for finding in run.findings] == [
        f"`{name}` now takes O(n²) time; at HEAD it took O(n)" for name in ("report", "solve")
    ]
    assert run.status == 1
    project.write("helper.py", "# bigolens: ignore[complexity-regression]\n" + QUADRATIC)
    assert len(project.check("--base", "HEAD").findings) == 1


@pytest.mark.parametrize("code", [LINEAR, "def solve(xs):\n    return len(set(xs))\n"])
def test_base_is_silent_on_improvements(project, code):
    project.write("a.py", QUADRATIC)
    project.commit()
    project.write("a.py", code)
    assert project.check("--base", "HEAD").findings == []


@pytest.mark.parametrize(
    ("result", "status"), [("name.strip().lower()", 0), ("[a + b for a in name for b in name]", 1)]
)
def test_base_fails_only_on_growth_above_linear(project, result, status):
    project.write("a.py", "def key(name: str):\n    return name\n")
    project.commit()
    project.write("a.py", f"def key(name: str):\n    return {result}\n")
    assert project.check("--base", "HEAD").status == status


@pytest.mark.parametrize(
    ("edited", "status"),
    [
        ("def kept(rows, ids: list):\n    return [row for row in rows if row.key in ids]\n", 0),
        ("def chosen(rows, ids: list):\n    return [row.name for row in rows if row.id in ids]\n", 0),
        (
            "def kept(rows, ids: list, tags: list):\n    return [r for r in rows if r.id in ids and r.tag in tags]\n",
            1,
        ),
    ],
)
def test_base_knows_edited_waste_again_but_not_more_of_it(project, edited, status):
    project.write("a.py", "def kept(rows, ids: list):\n    return [row for row in rows if row.id in ids]\n")
    project.commit()
    project.write("a.py", edited)
    assert project.check("--base", "HEAD").status == status


def test_information_does_not_fail_a_check(project):
    project.write("tests/a.py", "def kept(rows, ids: list):\n    return [row for row in rows if row.id in ids]\n")
    run = project.check()
    assert (run.status, [(one["severity"], one["priority"] < 50) for one in run.findings]) == (
        0,
        [("information", True)],
    )


def test_base_needs_a_repository_and_a_revision(project):
    project.write("a.py", LINEAR)
    assert "one git repository" in project.check("--base", "HEAD").err
    project.commit()
    for name in ("nowhere", "--help", ""):
        run = project.check(f"--base={name}")
        assert run.status == 2
        assert "names no commit" in run.err
