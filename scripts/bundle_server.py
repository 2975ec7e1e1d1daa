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
# PyTorch names these itself, and its builds for other versions of CUDA need other ones.
CUDA_PINS = re.compile(r"^(cuda-|nvidia-|triton=).*\n", re.MULTILINE)


def bundle(output: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", output, ROOT], check=True)
    [wheel] = output.glob("*.whl")
    pins = CUDA_PINS.sub("", (ROOT / "constraints.txt").read_text("utf-8"))
    (output / "constraints.txt").write_text(pins, "utf-8")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]

    # A stage's digest changes only with its own inputs, so a new wheel does not bring PyTorch again.
    digests = {}
    for stage, requirements, contents in (
        ("analysis", project["dependencies"], wheel.read_bytes()),
        ("model", project["optional-dependencies"]["model"], b""),
    ):
        listing = "".join(f"{line}\n" for line in requirements).encode()
        (output / f"{stage}.txt").write_bytes(listing)
        digests[stage] = hashlib.sha256(listing + pins.encode() + contents).hexdigest()
    [torch] = re.findall(r"^torch==(\S+)", pins, re.MULTILINE)
    (output / "manifest.json").write_text(json.dumps({"wheel": wheel.name, "torch": torch, "digests": digests}))


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
