"""Writes what the extension installs from: the wheel, the pins, and the requirements in two stages."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Only the model, its training and plots import these, so analysis can start before they are in.
MODEL_PACKAGES = {"matplotlib", "numpy", "safetensors", "scikit-learn", "scipy", "tokenizers", "torch", "transformers"}


def stage_of(requirement: str) -> str:
    return "model" if re.split(r"[^\w.-]", requirement)[0] in MODEL_PACKAGES else "analysis"


def bundle(output: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", output, ROOT], check=True)
    [wheel] = output.glob("*.whl")
    pins = Path(shutil.copy(ROOT / "constraints.txt", output)).read_bytes()
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]

    # A stage's digest changes only with its own inputs, so a new wheel does not bring PyTorch again.
    digests = {}
    for stage, contents in ("analysis", pins + wheel.read_bytes()), ("model", pins):
        listing = "".join(f"{line}\n" for line in requirements if stage_of(line) == stage).encode()
        (output / f"{stage}.txt").write_bytes(listing)
        digests[stage] = hashlib.sha256(listing + contents).hexdigest()
    (output / "manifest.json").write_text(json.dumps({"wheel": wheel.name, "digests": digests}))


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
