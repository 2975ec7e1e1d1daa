import json
import subprocess
import sys
from pathlib import Path

import pytest

from bigolens.analysis import Analyzer
from bigolens.languages import LANGUAGES, language_of, lower
from bigolens.languages.registry import BY_EDITOR_ID
from bigolens.workspace.disk import resolver_of
from bigolens.workspace.inquiry import Inquiry


@pytest.mark.parametrize("key", LANGUAGES)
def test_an_entry_leads_to_all_its_parts(key):
    language = LANGUAGES[key]
    module = lower("f(1);\n", key)
    assert Analyzer().analyze(module).report.language == language.name == language_of(f"a{language.suffixes[0]}")
    assert module.syntax_errors == []
    assert issubclass(resolver_of(language.folder), Inquiry)


def test_the_extension_starts_for_every_language():
    manifest = json.loads((Path(__file__).parents[2] / "package.json").read_text(encoding="utf-8"))
    assert set(manifest["activationEvents"]) == {f"onLanguage:{editor_id}" for editor_id in BY_EDITOR_ID}


def test_the_analysis_loads_no_lowering():
    code = "import sys, bigolens.analysis; sys.exit([name for name in sys.modules if 'lowering' in name] or 0)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
