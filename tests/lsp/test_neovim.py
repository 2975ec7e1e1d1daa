import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lsp.editing import LINEAR, SERVE


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_neovim_shows_results_and_follows_an_edit(folder, tmp_path):
    (folder / "a.py").write_text("# \f\ndef größe(xs):\n    return '😀', sum(xs)\n", "utf-8")
    homes = {f"XDG_{kind}_HOME": str(tmp_path / "nvim") for kind in ("CACHE", "DATA", "STATE", "CONFIG")}
    script = {"SERVER": json.dumps(SERVE), "SCRIPT": str(Path(__file__).with_name("neovim.lua"))}
    command = ["nvim", "--headless", "--clean", "-n", "a.py", "+lua dofile(vim.env.SCRIPT)", "+qa!"]
    run = subprocess.run(command, cwd=folder, env=os.environ | homes | script, capture_output=True, timeout=300)
    assert (folder / "seen.json").exists(), run.stderr.decode()
    seen = json.loads((folder / "seen.json").read_bytes())
    assert seen["diagnostic"] == [1, 4, 11, f"größe: {LINEAR}"]
    assert "`n = len(xs)`" in seen["hover"]
    assert seen["lens"] == "O(n log n) time · O(n) space" and seen["edited"][0] == 1
