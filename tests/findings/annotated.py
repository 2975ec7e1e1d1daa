"""Source examples in which `warns: rule` or `informs: rule` marks each line with a finding, and no other has one."""

import re
from pathlib import Path

from bigolens import findings, languages
from bigolens.analysis import Analyzer
from bigolens.positions import Positions


def read(folder, language):
    return (Path(__file__).parent / folder / f"{language}.txt").read_text("utf-8")


def findings_in(source, language):
    analysis = Analyzer().analyze(languages.lower(source, language))
    findings.attach(analysis)
    return [one for function in (analysis.report.program, *analysis.report.functions) for one in function.findings]


def marked(source, marker):
    """The numbers of the lines with this marker, each with the word that follows it."""
    lines = enumerate(source.splitlines(), 1)
    return {(number, found[1]) for number, line in lines if (found := re.search(rf"\b{marker}: ([\w-]+)", line))}


def applied(source, fix):
    data = source.encode()
    positions = Positions(data)
    for edit in reversed(fix.edits):
        start, end = positions.offset(*edit.span[:2]), positions.offset(*edit.span[2:])
        data = data[:start] + edit.text.encode() + data[end:]
    return data.decode()


def with_all_fixes(source, language):
    for _ in range(50):
        fixes = [fix for finding in findings_in(source, language) for fix in finding.fixes]
        if not fixes:
            return source
        source = applied(source, fixes[0])
    raise AssertionError(f"a fix does not end its warning:\n{source}")
