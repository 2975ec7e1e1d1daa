"""After one file's change, which cached results stand."""

import pytest

from bigolens.cli.runner import Runner

FILES = {
    "kit/__init__.py": "from kit.used import *\nfrom kit.searched import *\n",
    "kit/used.py": "def scan(xs):\n    return helper(xs)\ndef helper(xs):\n    return sum(xs)\n",
    "kit/searched.py": "def other(xs):\n    return 1\n",
    "app.py": "import kit\ndef run(xs):\n    return kit.scan(xs), kit.later(xs)\n",
}
SORTS = "def {}(xs):\n    return sorted(xs)\n"


@pytest.mark.parametrize(
    ("name", "text", "stands"),
    [
        ("kit/searched.py", SORTS.format("other"), True),
        ("kit/searched.py", "# A remark.\n" + FILES["kit/searched.py"], True),
        ("kit/searched.py", FILES["kit/searched.py"] + SORTS.format("unheard_of"), True),
        ("kit/searched.py", FILES["kit/searched.py"] + SORTS.format("later"), False),
        ("kit/searched.py", FILES["kit/searched.py"] + SORTS.format("scan"), False),
        ("kit/searched.py", FILES["kit/searched.py"] + "from kit.used import helper as later\n", False),
        ("kit/searched.py", "def other(:\n" + "(" * 600, False),
        ("kit/used.py", FILES["kit/used.py"].replace("sum", "sorted"), False),
    ],
)
def test_a_result_stands_unless_it_used_the_code_or_a_name_that_changed(project, monkeypatch, name, text, stands):
    def noting(self, targets, freshness):
        analysed.extend(target.shown for target in targets)
        return fresh(self, targets, freshness)

    for each, content in FILES.items():
        project.write(each, content)
    project.analyze()
    project.write(name, text)
    expected, analysed, fresh = project.analyze(".", "--no-cache").out, [], Runner._fresh
    monkeypatch.setattr(Runner, "_fresh", noting)
    assert project.analyze().out == expected
    assert ("app.py" not in analysed) == stands
    assert project.analyze().out == expected
