"""Each program is run before and after its quick fixes. `fixed: rule` marks a finding that must offer one."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bigolens.findings import RULES
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from findings.annotated import findings_in, marked, read, with_all_fixes
from findings.differential.comparison import differences, fixed_programs
from findings.differential.runners import ESBUILD, TOOLS

CASES = tomllib.loads((Path(__file__).parent / "advice.toml").read_text("utf-8"))["case"]
RUNNERS = {
    "python": ("main.py", [[sys.executable, "main.py"]]),
    "javascript": ("main.js", [["node", "main.js"]]),
    "typescript": ("main.ts", [[ESBUILD, "main.ts", "--outfile=main.js"], ["node", "main.js"]]),
    "java": ("Main.java", [["java", "-XX:TieredStopAtLevel=1", "Main.java"]]),
    "cpp": ("main.cpp", [["g++", "-std=c++17", "main.cpp", "-o", "main"], ["./main"]]),
}


def require_tools(language):
    if not all(map(shutil.which, TOOLS[language])):
        pytest.skip(f"nothing here runs {language}")


def output_of(source, language, folder):
    name, commands = RUNNERS[language]
    (folder / name).write_text(source, "utf-8")
    for command in commands:
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
        assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.mark.parametrize("language", RUNNERS)
def test_a_fix_is_offered_only_where_it_is_safe(language):
    source = read("fixes", language)
    found = findings_in(source, language)
    assert {(one.span.line, one.rule) for one in found if one.fixes} == marked(source, "fixed")
    assert {(one.span.line, one.rule) for one in found if not one.fixes} == marked(source, "warns")


@pytest.mark.parametrize("language", RUNNERS)
def test_the_fixes_keep_behaviour_and_end_their_warnings(language, tmp_path):
    require_tools(language)
    before = read("fixes", language)
    after = with_all_fixes(before, language)
    assert len(findings_in(after, language)) == len(marked(before, "warns"))
    assert output_of(after, language, tmp_path) == output_of(before, language, tmp_path) != ""


@pytest.mark.parametrize("language", ["python", "java"])
def test_fixes_follow_the_files_line_ends_and_indents(language):
    def restyled(source):
        return source.replace("    ", "\t").replace("\n", "\r\n").replace("names", "nämes")

    source = read("fixes", language)
    assert with_all_fixes(restyled(source), language) == restyled(with_all_fixes(source, language))


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_an_include_goes_before_a_conditional_one(line_end):
    lines = ["#include <vector>", "#ifdef DEBUG", "#include <cassert>", "#endif"]
    lines += ["void drain(int n) {", "  std::vector<int> q(n, 1);", "  while (!q.empty()) q.erase(q.begin());", "}"]
    assert with_all_fixes(line_end.join(lines), "cpp").split(line_end)[1:3] == ["#include <deque>", "#ifdef DEBUG"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_finding_has_a_fix_or_says_what_one_needs(case):
    [finding] = findings_in(case["code"], case["language"])
    assert finding.message.partition(" A quick fix needs ")[2].removesuffix(".") == case.get("needs", "")
    assert with_all_fixes(case["code"], case["language"]) == case.get("fixed", case["code"])


@pytest.mark.parametrize("language", RUNNERS)
def test_composed_programs_print_the_same_after_their_fixes(language, tmp_path):
    require_tools(language)
    pairs, _ = fixed_programs(language, 20, seed=1)
    assert len(pairs) == 20
    assert differences(language, pairs, tmp_path) == []


def test_the_comparison_sees_a_fix_that_changes_the_output(tmp_path):
    assert len(differences("python", [("print(1)", "print(1)"), ("print(1)", "print(2)")], tmp_path)) == 1


def test_a_signature_stays_while_another_file_declares_the_function(tmp_path):
    (tmp_path / "prices.cpp").write_text(RULES["copied-argument"].docs.split("```")[1].removeprefix("cpp"))
    pipeline, offered = Pipeline([tmp_path], Settings()), []
    for other in ("bool rises(std::vector<double>, int);\n", "bool falls() {\n  return rises(all, 1);\n}\n"):
        (tmp_path / "main.cpp").write_text(other)
        pipeline.workspace.changed_on_disk(str(tmp_path / "main.cpp"))
        [finding] = pipeline.analyze_file(str(tmp_path / "prices.cpp")).report.functions[1].findings
        offered.append(bool(finding.fixes))
    assert offered == [False, True]
