import importlib
import pkgutil
import re
import sys
import textwrap

import pytest

from bigolens import languages
from bigolens.analysis import Analyzer
from bigolens.cost import idioms

NAMES = [module.name for module in pkgutil.iter_modules(idioms.__path__)]


def analyse_and_watch(code, idiom):
    """The report, and whether one of the idiom's functions gave an answer."""
    answers = []

    def watch(frame, event, result):
        name = frame.f_code.co_name
        if event == "return" and frame.f_code.co_filename == idiom.__file__ and name in vars(idiom):
            # An idiom with no result of its own answers through a ceiling.
            answers.append(bool(result) and (not name.startswith("_") or name == "_ceiling"))

    sys.setprofile(watch)
    try:
        return Analyzer().analyze(languages.lower(code, "python")).report, any(answers)
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("name", NAMES)
def test_the_example_in_the_docstring_is_true(name):
    idiom = importlib.import_module(f"{idioms.__name__}.{name}")
    lines = [line for line in idiom.__doc__.splitlines() if line.startswith("    ")]
    code = textwrap.dedent("\n".join(lines))
    function, expression, basis = re.search(r"def (\w+).*# (O\(.*\)), (\w+)", code).groups()
    report, has_answered = analyse_and_watch(code, idiom)
    (time,) = [one.time for one in report.functions if one.name == function]
    assert (time.expression, time.basis, has_answered) == (expression, basis, True)
    assert re.search(r"^(Proves|Estimates) .*^Near misses: ", idiom.__doc__, re.MULTILINE | re.DOTALL)
