"""Installed outside the checkout, with borrowed dependencies, Big-O Lens gives the same results."""

import json
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from install.checkout import ROOT, run, snapshot
from lsp.editing import COLLATZ

OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


def analyze(scripts, sources):
    return json.loads(run(Path(scripts, "bigolens"), "analyze", ".", "--format", "json", "--no-cache", cwd=sources))


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{snapshot(folder).as_uri()}"


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples", tmp_path_factory.mktemp("sources"), dirs_exist_ok=True)
    # No rule bounds its loop, so the confidence of the estimate can only come from the model.
    (folder / "collatz.py").write_text(COLLATZ)
    return folder


@pytest.fixture(scope="module")
def expected(sources):
    results = analyze(sysconfig.get_path("scripts"), sources)
    [time] = [each["time"] for file in results["files"] for each in file["functions"] if each["name"] == "steps"]
    assert time["basis"] == "estimated"
    assert time["confidence"] is not None
    return results


@pytest.mark.parametrize("source_of", [built_wheel, git_url])
def test_an_installation_gives_the_checkouts_results(source_of, sources, expected, tmp_path):
    home = tmp_path / "environment"
    venv.create(home)
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    # The .pth files of a folder added this way are not read, so the editable checkout stays out of sight.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = Path(paths["scripts"], "python")
    run(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", source_of(tmp_path))

    for package in "bigolens", "bigolens_training", "bigolens_weights":
        assert run(python, "-c", f"import {package}; print({package}.__file__)", cwd=sources).startswith(str(home))
    assert analyze(paths["scripts"], sources) == expected
