"""Breakdowns of source text, and ways to look into them."""

from textwrap import dedent

from bigolens import languages
from bigolens.analysis import Analyzer
from bigolens.explanation.building import explain


def analysed(code, language="python"):
    return Analyzer().analyze(languages.lower(dedent(code).lstrip("\n"), language))


def breakdown(code, language="python"):
    """Of the last function."""
    analysis = analysed(code, language)
    return explain(analysis, list(analysis.summaries.values())[-1])


def everything(parts):
    for part in parts:
        yield part
        yield from everything(part.parts)


def part(account, text):
    """The first whose text holds this."""
    return next(each for each in everything(account.parts) if text in each.text)


def reasons(account):
    return " ".join(reason for each in everything(account.parts) for reason in each.reasons)
