import json
import os
import subprocess
import sys
import textwrap

import pytest


class Measurer:
    """Runs `bigolens measure` as a user does, on files in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "scratch").mkdir()

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), "utf-8")
        return name

    def start(self, *arguments, **environment):
        command = [sys.executable, "-m", "bigolens", "measure", *arguments]
        environment = {**os.environ, "TMPDIR": str(self.folder / "scratch"), **environment}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, env=environment, encoding="utf-8", **pipes)

    def run(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        output, errors = process.communicate(timeout=120)
        assert "Traceback" not in errors, errors
        assert list((self.folder / "scratch").iterdir()) == []
        return process.returncode, output, errors

    def result(self, *arguments):
        status, output, errors = self.run(*arguments, "--format", "json")
        assert status == 0, errors
        return json.loads(output)

    def failure(self, *arguments, **environment):
        status, output, errors = self.run(*arguments, **environment)
        assert status != 0 and output == "", output
        return errors


@pytest.fixture
def measurer(tmp_path):
    return Measurer(tmp_path)
