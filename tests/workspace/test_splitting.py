"""Where code is kept changes no result."""

import re

import pytest

from bigolens import findings
from bigolens.analysis import Analyzer
from bigolens.languages import LANGUAGES, lower
from sample_programs import CASES

_DEFINITION = {
    "python": r"^(?:@.*\n)*(?:async def|def|class) (\w+).*\n(?:(?:[ )].*)?\n)*",
    "java": r"^(?:\w+ )*(?:class|interface|record) (\w+).*\n(?:(?: .*)?\n)*(?:\}\n)?",
    "javascript": r"^(?:export )?(?:async )?(?:function\*?|class|interface) (\w+).*\n(?:(?:[ )].*)?\n)*(?:\}\n)?",
    "cpp": r"^(?:(?:struct|class) |[\w:<>, *&]+[ *&](?=\w+\())(\w+).*\{\n(?:(?: .*)?\n)*\};?\n",
}
_DEFINITION["typescript"] = _DEFINITION["javascript"]


def split(language, code):
    """A file for each top-level function and class, and one for the rest, all importing each other."""
    pattern, suffix = re.compile(_DEFINITION[language], re.M), LANGUAGES[language].suffixes[0]
    pieces, rest = {}, pattern.sub("", code)
    for match in pattern.finditer(code):
        pieces[match[1]] = pieces.get(match[1], "") + match[0]
    files = {}
    for name, piece in pieces.items():
        others = [other for other in pieces if other != name]
        if language == "python":
            head = "from rest import *\n" + "".join(f"from part_{other} import {other}\n" for other in others)
            files[f"part_{name}.py"] = head + piece
        elif language == "java":
            files[f"{name}.java"] = rest + piece
        elif language == "cpp":
            files[f"{name}.h"] = "".join(f'#include "{other}.h"\n' for other in ["rest", *others]) + piece
        else:
            head = "".join(f"import {{ {other} }} from './{other}';\n" for other in others)
            files[name + suffix] = f"{head}{rest}export {piece.removeprefix('export ')}"
    return files, {"rest.py": rest, "rest.h": rest}


def outcomes(analysis):
    findings.attach(analysis)
    return {
        it.qualified_name: (it.time.growth, it.time.basis, it.space.growth, [finding.rule for finding in it.findings])
        for it in analysis.report.functions
    }


SPLITTABLE = [case for case in CASES if len(split(case["language"], case["code"])[0]) > 1]


@pytest.mark.parametrize("case", SPLITTABLE, ids=lambda case: case["id"])
def test_splitting_a_case_into_modules_changes_nothing(project, case):
    files, shared = split(case["language"], case["code"])
    project.write(files | shared)
    whole = outcomes(Analyzer().analyze(lower(case["code"], case["language"])))
    parts = {name: outcome for file in files for name, outcome in outcomes(project.analysis(file)).items()}
    assert parts
    assert parts == {name: whole[name] for name in parts}


def test_independent_submissions_keep_their_own_results(project):
    files = {f"s{number}{LANGUAGES[case['language']].suffixes[0]}": case for number, case in enumerate(CASES[::3])}
    project.write({name: case["code"] for name, case in files.items()})
    for name, case in files.items():
        assert outcomes(project.analysis(name)) == outcomes(Analyzer().analyze(lower(case["code"], case["language"])))
