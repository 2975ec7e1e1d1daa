"""Rows run through the analysis and the structural detectors, as the product would run them."""

from bigolens import algorithms, languages
from bigolens.analysis import Analysis, Analyzer
from bigolens.report import FileReport


def analyse(code: str, language: str) -> Analysis:
    analysis = Analyzer().analyze(languages.lower(code, language))
    algorithms.detect(analysis)
    return analysis


def position_of(function: str, report: FileReport) -> int | None:
    """Where the named function is in the report. Among namesakes the outermost, then the first, wins."""
    namesakes = [
        (each.qualified_name != function, each.qualified_name.count("."), position)
        for position, each in enumerate(report.functions)
        if function in (each.name, each.qualified_name)
    ]
    return min(namesakes)[2] if namesakes else None
