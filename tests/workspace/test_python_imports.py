"""The first file of each case is the importer."""

import pytest

from bigolens import ir

F = "def f(): pass"
UTILS = "from utils import f\n"
GUARD = "if __name__ == '__main__': f()\n"
SIBLING = {"pkg/utils.py": F}
BOTH = SIBLING | {"utils.py": F}


def home(project, files):
    return project.write(files).home(next(iter(files)))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pkg/a.py": UTILS} | BOTH, "pkg/utils.py"),
        ({"pkg/a.py": UTILS + "from . import b"} | BOTH, "utils.py"),
        ({"pkg/a.py": UTILS + "from . import b"} | SIBLING, None),
        ({"pkg/a.py": UTILS + "import pkg.b", "pkg/b.py": ""} | BOTH, "utils.py"),
        ({"pkg/a.py": UTILS, "main.py": "from pkg.a import f"} | BOTH, "utils.py"),
        ({"pkg/a.py": UTILS, "main.py": "from pkg import (\n  b as c,\n  a,\n)"} | BOTH, "utils.py"),
        ({"pkg/a.py": UTILS, "main.py": "from pkg import b as a"} | BOTH, "pkg/utils.py"),
        ({"pkg/a.py": UTILS, "main.py": "import os, pkg.a"} | SIBLING, None),
        ({"pkg/a.py": UTILS, "main.py": "import pkg.utils"} | BOTH, None),
        ({"pkg/a.py": UTILS + GUARD, "main.py": "import pkg.utils"} | BOTH, "pkg/utils.py"),
        ({"pkg/a.py": UTILS + GUARD, "main.py": "import pkg.a"} | BOTH, None),
        ({"pkg/test_a.py": UTILS, "main.py": "import pkg.utils"} | BOTH, "pkg/utils.py"),
        ({"src/co/pkg/a.py": UTILS, "src/co/pkg/utils.py": F, "tests/t.py": "import co.pkg.a"}, None),
        ({"one/pkg/a.py": UTILS, "one/pkg/utils.py": F, "two/main.py": "import pkg.a"}, "one/pkg/utils.py"),
        ({"top/pkg/a.py": UTILS, "top/pkg/utils.py": F, "top/__init__.py": ""}, None),
        ({"top/pkg/a.py": UTILS + GUARD, "top/pkg/utils.py": F, "top/__init__.py": ""}, "top/pkg/utils.py"),
        ({"pkg/a.py": UTILS, "pkg/__init__.py": ""} | BOTH, "utils.py"),
        ({"pkg/a.py": UTILS + GUARD, "pkg/__init__.py": ""} | BOTH, None),
        ({"a.py": UTILS + "from . import b", "__init__.py": "", "utils.py": F}, None),
        ({"a.py": UTILS, "__init__.py": "", "utils.py": F}, "utils.py"),
        ({"app/a.py": "from app.b import f", "app/b.py": F, "app/app.py": ""}, "app/b.py"),
        (
            {"shop/manage.py": "from shop.b import f", "shop/shop/__init__.py": "", "shop/shop/b.py": F},
            "shop/shop/b.py",
        ),
    ],
)
def test_a_sibling_is_imported_by_a_script_but_not_inside_a_package(project, files, expected):
    assert home(project, files) == expected


DOTTED = "from p.q import f"
INSERT = "import sys\nsys.path.insert(0, 'lib')\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"tests/test_a.py": DOTTED, "tests/p/q.py": F, "src/p/__init__.py": "", "src/p/q.py": F}, "src/p/q.py"),
        ({"tools/a.py": DOTTED, "tools/p/q.py": F, "src/p/__init__.py": "", "src/p/q.py": F}, None),
        ({"tools/a.py": DOTTED, "tools/p/r.py": F, "src/p/__init__.py": "", "src/p/q.py": F}, "src/p/q.py"),
        ({"a.py": DOTTED, "p/r.py": "", "src/p/q.py": F}, "src/p/q.py"),
        ({"a.py": DOTTED, "p.py": "", "p/q.py": F}, None),
        ({"a.py": DOTTED, "p.py": "", "p/q.py": F, "p/__init__.py": ""}, "p/q.py"),
        ({"x/a.py": DOTTED, "x/p/__init__.py": "", "p/__init__.py": "", "p/q.py": F}, None),
        ({"p/a.py": "from . import f", "p.py": F}, None),
        ({"p/a.py": "from . import f", "p.py": F, "p/__init__.py": F}, "p/__init__.py"),
        ({"a.py": "from email.utils import f", "email/utils.py": F}, None),
        ({"a.py": "from email.utils import f", "email/utils.py": F, "email/__init__.py": ""}, "email/utils.py"),
        ({"src/a.py": "from types import f", "src/types.py": F, "src/__init__.py": ""}, None),
        ({"a.py": "from abc import f", "abc.py": F}, None),
        ({"x/tests/a.py": UTILS, "x/src/utils.py": F, "utils.py": F}, "x/src/utils.py"),
        ({"a.py": INSERT + UTILS, "utils.py": F, "lib/utils.py": F}, None),
        ({"a.py": INSERT + UTILS, "utils.py": F, "other/utils.py": F}, "utils.py"),
        ({"a.py": UTILS + "from b import *", "utils.py": F, "b.py": F}, None),
        ({"a.py": "from b import *\n" + UTILS, "utils.py": F, "b.py": F}, "utils.py"),
        ({"a.py": UTILS + "from b import *", "utils.py": F, "b.py": UTILS}, "utils.py"),
    ],
)
def test_what_hides_what(project, files, expected):
    assert home(project, files) == expected


@pytest.mark.parametrize(
    ("folder", "files", "is_installed"),
    [
        ("two", {}, False),
        ("two", {"two/pyproject.toml": ""}, True),
        ("two/src", {"two/setup.py": ""}, True),
        ("two", {"pyproject.toml": "[project]\nname = 'two'"}, False),
        ("two", {"pyproject.toml": "[tool.setuptools.packages.find]\nwhere = ['two']"}, True),
        ("two", {"pyproject.toml": "[tool"}, False),
        ("tests/data", {"tests/data/setup.py": ""}, False),
        ("examples/x", {"examples/x/setup.py": ""}, False),
    ],
)
def test_a_distant_package_counts_only_if_a_project_installs_it(project, folder, files, is_installed):
    package = f"{folder}/utils/__init__.py"
    assert home(project, {"one/a.py": UTILS, package: F} | files) == (package if is_installed else None)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (UTILS + "from b import f", None),
        (UTILS + "from installed import f", None),
        ("def g():\n    " + UTILS + "from b import f", None),
        (UTILS + "def g():\n    from b import f", "utils.py"),
        (UTILS + "from alias import f", "utils.py"),
        ("try:\n    " + UTILS + "except ImportError:\n    from installed import f", "utils.py"),
    ],
)
def test_two_imports_under_one_name(project, code, expected):
    assert home(project, {"a.py": code, "utils.py": F, "b.py": F, "alias.py": UTILS}) == expected


def test_a_namespace_package_spans_folders(project):
    project.write({"a.py": "from p import q, r", "p/q.py": F, "src/p/r.py": F})
    assert (project.home("a.py", "q.f"), project.home("a.py", "r.f")) == ("p/q.py", "src/p/r.py")


def test_a_mere_folder_does_not_take_a_librarys_names(project):
    project.write({"a.py": "import numpy", "numpy/notes.txt": ""})
    assert project.lookup("a.py", "numpy.sum") == ir.External("numpy.sum")
