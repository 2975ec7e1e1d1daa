"""What a hook and a code-scanning service need."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

from cli.samples import LINEAR, MISSTATED

EXAMPLE = Path(__file__).parents[2] / "docs/github-actions.yml"
SEARCHES = """\
def common(left: list[int], right: list[int]):
    return [x for x in left if x in right]


def shared(left: list[int], right: list[int]):
    return [x for x in left if x in right]
"""
FILES = (
    *("a.py", "src/b.py", "src/kept.py", "src/made.py", ".hidden.py", ".github/c.py", "old/d.py", "built/e.py"),
    *("node_modules/x/f.py", "src/vendor/g.py", "env/lib/h.py", "app.min.js", "README.md"),
)


def sarif(project, *options):
    (run,) = json.loads(project.run("check", ".", "--no-model", "--format", "sarif", *options).out)["runs"]
    return run


def fingerprints(project):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in sarif(project)["results"]]


@pytest.mark.parametrize(
    ("options", "read"),
    [
        ((), ["a.py", "src/b.py", "src/kept.py"]),
        (("--exclude", "a.py"), ["src/b.py", "src/kept.py"]),
        (("--max-time", "n"), ["a.py", "built/e.py", "src/b.py", "src/kept.py", "src/made.py"]),
    ],
)
def test_named_files_are_skipped_as_in_a_folder(project, options, read):
    project.git("init")
    for name in FILES:
        project.write(name, LINEAR)
    project.write("bigolens.toml", 'exclude = ["old"]')
    project.write(".gitignore", "built/\n")
    project.write("src/.gitignore", "*.py\n!b.py\n!kept.py\n")
    project.write("env/pyvenv.cfg", "")
    named = project.run("check", "--force-exclude", "--no-model", "--format", "json", *options, *FILES)
    assert sorted(named.files) == sorted(project.check(*options).files) == read


def test_a_missing_file_is_an_error_though_exclusions_are_forced(project):
    assert project.run("check", "--force-exclude", "gone.py").status == 2


def test_each_rule_explains_itself(project):
    project.write("a.py", LINEAR)
    rules = {rule["id"]: rule for rule in sarif(project)["tool"]["driver"]["rules"]}
    for rule in rules.values():
        assert 40 < len(rule["fullDescription"]["text"]) <= 1024  # GitHub's limit
        assert rule["help"]["text"].split()[:8] == rule["fullDescription"]["text"].split()[:8]
        assert "```" not in rule["help"]["text"] and ".md" not in rule["help"]["markdown"]
    assert "```python" in rules["repeated-lookup"]["help"]["markdown"]
    assert "\nQuick fix: " in rules["repeated-lookup"]["help"]["text"]


def test_fingerprints_tell_alike_findings_apart_and_outlast_edits_around_them(project):
    project.write("a.py", SEARCHES)
    project.write("b.py", SEARCHES + "\n\n" + SEARCHES)
    before = fingerprints(project)
    assert len(set(before)) == len(before) == 6
    project.write("a.py", "import os\n" + SEARCHES.replace("    return", "    print(os)\n    return") + LINEAR)
    assert fingerprints(project) == before
    project.write("a.py", SEARCHES.replace("[x for x in left if x in right]", "left", 1))
    assert fingerprints(project) == before[1:]


def test_a_refused_file_is_a_notice_beside_the_findings(project):
    project.write("a.py", MISSTATED)
    project.write("binary.py", b"\0")
    run = sarif(project)
    (invocation,) = run["invocations"]
    (notice,) = invocation["toolExecutionNotifications"]
    assert invocation["executionSuccessful"] and notice["level"] == "warning" and len(run["results"]) == 1
    assert notice["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "binary.py"


def test_the_example_workflows_commands_give_what_it_uploads(project):
    steps = yaml.safe_load(EXAMPLE.read_text())["jobs"]["bigolens"]["steps"]
    commands = [shlex.split(step["run"])[1:] for step in steps if step.get("run", "").startswith("bigolens")]
    (uploaded,) = [step["with"]["sarif_file"] for step in steps if "upload-sarif" in step.get("uses", "")]
    project.write("old.py", MISSTATED)
    project.commit()
    project.write("new.py", SEARCHES)
    project.commit()
    annotated, _ = (project.run(*command) for command in commands)
    assert annotated.status == 1 and "file=new.py" in annotated.out and "old.py" not in annotated.out
    assert len(json.loads(Path(uploaded).read_text())["runs"][0]["results"]) == 3
