"""Each program is run before and after its quick fixes. `fixed: rule` marks a finding that must offer one."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bigolens.positions import Positions
from findings.annotated import findings_in, marked, read

ESBUILD = str(Path(__file__).parents[2] / "node_modules" / ".bin" / "esbuild")
RUNNERS = {
    "python": ("main.py", [[sys.executable, "main.py"]]),
    "javascript": ("main.js", [["node", "main.js"]]),
    "typescript": ("main.ts", [[ESBUILD, "main.ts", "--outfile=main.js"], ["node", "main.js"]]),
    "java": ("Main.java", [["java", "-XX:TieredStopAtLevel=1", "Main.java"]]),
    "cpp": ("main.cpp", [["g++", "-std=c++17", "main.cpp", "-o", "main"], ["./main"]]),
}


def applied(source, fix):
    data = source.encode()
    positions = Positions(data)
    for edit in reversed(fix.edits):
        start, end = positions.offset(*edit.span[:2]), positions.offset(*edit.span[2:])
        data = data[:start] + edit.text.encode() + data[end:]
    return data.decode()


def with_all_fixes(source, language):
    while fixes := [fix for finding in findings_in(source, language) for fix in finding.fixes]:
        source = applied(source, fixes[0])
    return source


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
    if not all(shutil.which(command[0]) for command in RUNNERS[language][1] if command[0] != "./main"):
        pytest.skip(f"nothing here runs {language}")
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
