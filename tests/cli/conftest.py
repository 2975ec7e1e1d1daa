import json
import subprocess
from textwrap import dedent
from typing import NamedTuple

import pytest

from bigolens.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def files(self):
        return {file["path"]: file for file in json.loads(self.out)["files"]}

    @property
    def functions(self):
        return {each["qualified_name"]: each for file in self.files.values() for each in file["functions"]}

    @property
    def findings(self):
        holders = [each for file in self.files.values() for each in (file["program"], *file["functions"]) if each]
        return [finding for holder in holders for finding in holder["findings"]]

    @property
    def rules(self):
        return [finding["rule"] for finding in self.findings]

    @property
    def outcomes(self):
        return [verdict["outcome"] for file in self.files.values() for verdict in file["constraints"]]


class Project:
    """A scratch folder that is the working folder, and the command run in it."""

    def __init__(self, folder, capture):
        self.folder, self._capture = folder, capture

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return path

    def run(self, *arguments):
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        return Run(status, *self._capture.readouterr())

    def analyze(self, *arguments):
        return self.run("analyze", "--no-model", "--format", "json", *(arguments or ["."]))

    def check(self, *arguments):
        return self.run("check", ".", "--no-model", "--format", "json", *arguments)

    def git(self, *arguments):
        settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *settings, *arguments], check=True, capture_output=True)

    def commit(self):
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "state")


@pytest.fixture
def project(tmp_path, monkeypatch, capfd):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("BIGOLENS_CACHE_DIR", str(tmp_path / "cache"))
    return Project(folder, capfd)
