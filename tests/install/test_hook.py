"""The hook, installed from the package index and run by pre-commit itself."""

import json
import os
import re
import subprocess
import sys
import time

import pytest

from cli.samples import LINEAR, MISSTATED
from install.checkout import AS_TESTER, ROOT, run, snapshot

MISSTATED_C = "// Time: O(1)\nint sum(int n) { int s = 0; for (int i = 0; i < n; i++) s += i; return s; }\n"
NOTEBOOK = {"cells": [{"cell_type": "code", "source": MISSTATED}], "metadata": {}, "nbformat": 4}
READ = {
    "src/a.py": MISSTATED,
    "sum.c": MISSTATED_C,
    "tool": "#!/usr/bin/env python\n" + MISSTATED,
    "notes.ipynb": json.dumps(NOTEBOOK),
}
SKIPPED = {
    **dict.fromkeys(("vendor/a.py", ".github/a.py", "old/a.py", "built/a.py", "README.md"), MISSTATED),
    "bigolens.toml": 'exclude = ["old"]\n',
    ".gitignore": "built/\n",
}


class Repository:
    def __init__(self, folder):
        self.folder, self.home = folder / "project", folder / "pre-commit"
        source = snapshot(folder)
        revision = run("git", "--git-dir", source, "rev-parse", "HEAD").strip()
        hooks = [{"repo": source.as_uri(), "rev": revision, "hooks": [{"id": "bigolens"}]}]
        self.environment = os.environ | {
            "PRE_COMMIT_HOME": str(self.home),
            "BIGOLENS_CACHE_DIR": str(folder / "cache"),
            "PIP_CONSTRAINT": (ROOT / "constraints.txt").as_uri(),
        }
        run("git", "init", self.folder)
        self.add({".pre-commit-config.yaml": json.dumps({"repos": hooks})})
        started = time.monotonic()
        run(sys.executable, "-m", "pre_commit", "install", "--install-hooks", cwd=self.folder, env=self.environment)
        self.seconds = time.monotonic() - started

    def add(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text)
        run("git", "add", "--force", *files, cwd=self.folder)

    def commit(self):
        command = ["git", *AS_TESTER, "commit", "--message", "Change"]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, encoding="utf-8")
        return done.returncode, done.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Repository(tmp_path_factory.mktemp("hook"))


@pytest.fixture
def repository(installed):
    run("git", *AS_TESTER, "commit", "--no-verify", "--allow-empty", "--message", "Before", cwd=installed.folder)
    return installed


def test_it_is_small(installed):
    megabytes = sum(each.lstat().st_size for each in installed.home.rglob("*")) / 1e6
    print(f"The hook took {installed.seconds:.0f} s to install, and {megabytes:.0f} MB")
    assert megabytes < 100


def test_it_stops_a_commit_for_what_check_reports_and_for_nothing_else(repository):
    repository.add(SKIPPED | {"fine.py": LINEAR})
    status, said = repository.commit()
    assert status == 0 and "Passed" in said

    repository.add(READ | {name: text + "\n" for name, text in SKIPPED.items()})
    status, said = repository.commit()
    assert status == 1 and "model" not in said
    assert set(re.findall(r"^([^\s:]+):.* warning", said, re.MULTILINE)) == set(READ), said


def test_a_constraint_that_needs_the_model_says_how_the_hook_gets_it(repository):
    repository.add(dict.fromkeys(("one.py", "two.py"), "# bigolens: forbid kruskal\n" + LINEAR))
    status, said = repository.commit()
    assert status == 1 and said.count("only the model names it") == 2
    assert said.count('additional_dependencies: [".[model]"]') == 1
