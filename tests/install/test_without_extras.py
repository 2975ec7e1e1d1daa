"""Without the `model` and `plot` extras. Python is told that their packages are absent."""

import json
import os
import subprocess
import sys

import pytest

from bigolens.inference.folder import SHIPPED
from cli.samples import BINARY_SEARCH, GUESSED, MISSTATED
from lsp.editing import LINEAR, MODERN, TOTAL, Editor

ABSENT = ("matplotlib", "numpy", "safetensors", "scipy", "sklearn", "tokenizers", "torch", "transformers")
ADVICE = 'pip install ".[model]"'


class Light:
    def __init__(self, folder):
        self.project, site = folder / "project", folder / "site"
        self.project.mkdir()
        site.mkdir()
        (site / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({ABSENT}))")
        for name, code in ("guessed.py", GUESSED), ("search.py", BINARY_SEARCH):
            (self.project / name).write_text(code)
        self.full = os.environ | {"BIGOLENS_CACHE_DIR": str(folder / "cache"), "PRE_COMMIT": ""}
        self.environment = self.full | {"PYTHONPATH": str(site)}

    def run(self, *arguments, environment=None):
        command = [sys.executable, "-m", "bigolens", *arguments]
        done = subprocess.run(
            command, cwd=self.project, env=environment or self.environment, capture_output=True, encoding="utf-8"
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done


@pytest.fixture
def light(tmp_path):
    return Light(tmp_path)


@pytest.mark.parametrize("options", [["--explain"], ["--top", "3"]])
def test_results_are_those_of_the_analysis_and_the_lack_is_told_once(light, options):
    done, asked = light.run("analyze", ".", *options), light.run("analyze", ".", *options, "--no-model")
    assert (done.returncode, done.stdout, asked.stderr) == (0, asked.stdout, "")
    (line,) = done.stderr.splitlines()
    assert ADVICE in line


def test_nothing_is_said_where_the_model_would_not_be_asked(light):
    (light.project / "misstated.py").write_text(MISSTATED)
    done = light.run("check", ".")
    assert (done.returncode, done.stderr) == (1, "") and "stated-complexity" in done.stdout
    (light.project / "bigolens.toml").write_text("model = false")
    assert light.run("analyze", ".").stderr == ""


def test_only_constraints_that_need_the_model_are_uncertain(light):
    (light.project / "bigolens.toml").write_text('own-algorithms = ["my_trick", "other_trick"]')
    names = ("--require", "binary_search,kruskal,my_trick", "--forbid", "bubble_sort,kmp,other_trick")
    done = light.run("check", "search.py", *names, "--format", "json")
    outcomes = {each["constraint"]: each["outcome"] for each in json.loads(done.stdout)["files"][0]["constraints"]}
    assert outcomes == dict.fromkeys(("require binary_search", "forbid bubble_sort"), "met") | dict.fromkeys(
        ("require kruskal", "require my_trick", "forbid kmp", "forbid other_trick"), "uncertain"
    )
    assert done.returncode == 1 and done.stderr.count(ADVICE) == 1


def test_installations_with_and_without_the_model_share_a_cache_but_no_results(light, tmp_path):
    def confidence(environment):
        done = light.run("analyze", "guessed.py", "--format", "json", environment=environment)
        return json.loads(done.stdout)["files"][0]["functions"][0]["time"]["confidence"]

    order = (light.environment, light.full, light.environment)
    assert [confidence(each) is not None for each in order] == [False, True, False]

    editor = Editor(light.project, tmp_path / "log", env=light.environment)
    editor.initialize([light.project], MODERN, {})
    uri = editor.show("guessed.py", GUESSED)
    assert ADVICE in editor.wait_for("bigolens/status", lambda status: status["state"] == "analysisOnly")["message"]
    assert "confidence" not in editor.hover(uri, 0, 5)
    assert editor.lenses(editor.show("total.py", TOTAL)) == {0: LINEAR}
    assert editor.command("analyzeWorkspace")["files"] == 3
    assert [ADVICE in each for each in editor.warnings()] == [True]
    assert editor.close() == 0


@pytest.mark.parametrize("command", ["train", "evaluate", "pretrain", "ablation", "check-engine"])
def test_training_says_what_to_install(light, command):
    done = light.run(command)
    assert done.returncode == 2 and ADVICE in done.stderr


def test_a_model_that_is_asked_for_by_name_is_not_passed_over(light):
    done = light.run("analyze", ".", "--model", str(SHIPPED))
    assert (done.returncode, done.stdout) == (2, "") and ADVICE in done.stderr


def test_measuring_needs_an_extra_only_for_its_plot(light):
    (light.project / "total.py").write_text("def total(xs: list[int]):\n    return sum(xs)\n")
    done = light.run("measure", "total.py", "total", "--format", "json")
    assert (json.loads(done.stdout)["time"]["growth"], done.stderr) == ("n", "")
    done = light.run("measure", "total.py", "total", "--plot", "total.png")
    assert (done.returncode, done.stdout) == (2, "") and 'pip install ".[plot]"' in done.stderr
