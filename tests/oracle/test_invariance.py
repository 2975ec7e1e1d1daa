"""Renaming, comments, formatting and the choice between `for` and `while` change no result."""

import ast
import random
import tomllib
from functools import cache
from pathlib import Path

import pytest

from bigolens.languages.grammars import parse
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from bigolens_training.augmentation.loops import convert_loops
from bigolens_training.augmentation.names import randomise_names
from bigolens_training.augmentation.syntax import descendants

from .programs import program

CASES = tomllib.loads((Path(__file__).parents[1] / "cases.toml").read_text("utf-8"))["case"]
SAMPLES = {case["id"]: (case["code"], case["language"]) for case in CASES}
SAMPLES |= {f"seed {seed}": (program(seed), "python") for seed in range(40)}
REMARKS = ["binary search", "for (i = 0; i < n; i++) sort(xs)", "memoised: é😀", "while True:"]


@cache
def analysed(code, language):
    report = (result := Pipeline([], Settings()).analyze_text("untitled:1", code, language)).report
    assert not (report.error or report.internal_errors)
    return result


def bounds(report):
    functions = (report.program, *report.functions)
    return [(each.time.growth, each.time.basis, each.space.growth, each.space.basis) for each in functions]


def everything(report):
    return bounds(report) + [
        ([each.name for each in function.algorithms], [each.rule for each in function.findings])
        for function in (report.program, *report.functions)
    ]


def renamed(code, language, rng):
    return randomise_names(analysed(code, language).analysis, rng)[0]


def commented(code, language, rng):
    if language != "python":
        return between_tokens(code, language, lambda: f" /* {rng.choice(REMARKS)} */ " * (rng.random() < 0.3))
    lines = ast.unparse(ast.parse(code)).splitlines()
    return "".join(
        f"{' ' * rng.randrange(9)}# {rng.choice(REMARKS)}\n{line}  # {rng.choice(REMARKS)}\n" for line in lines
    )


def reformatted(code, language, rng):
    if language == "python":
        return ast.unparse(ast.parse(code)).replace("    ", "\t").replace(", ", " ,  ").replace("\n", "\r\n\r\n")
    return between_tokens(code, language, lambda: rng.choice(["", "  ", "\t", "\r\n"]))


def between_tokens(code, language, filler):
    """After each bracket and separator, outside text and preprocessor lines."""
    source, pieces, position = code.encode(), [], 0
    tokens = [node for node in descendants(parse(language, source).root) if node.type in ["(", ",", ";", "{"]]
    for end in sorted(node.end_byte for node in tokens):
        if not source[source.rfind(b"\n", 0, end) + 1 :].lstrip().startswith(b"#"):
            pieces += [source[position:end].decode(), filler()]
            position = end
    return "".join(pieces) + source[position:].decode()


def loops_converted(code, language, rng):
    return convert_loops(code, language) or code


# A known limit: once converted it steps behind a flag, and gets an estimate.
LOOSER_WHEN_CONVERTED = {"cpp-sqrt-helper-in-loop"}


@pytest.mark.parametrize(
    ("rewrite", "results", "known"),
    [
        (renamed, everything, set()),
        (commented, everything, set()),
        (reformatted, everything, set()),
        (loops_converted, bounds, LOOSER_WHEN_CONVERTED),
    ],
)
def test_rewriting_changes_no_result(rewrite, results, known):
    changed, rewritten = {}, 0
    for name, (code, language) in SAMPLES.items():
        other = rewrite(code, language, random.Random(name))
        rewritten += other != code
        before, after = (results(analysed(each, language).report) for each in (code, other))
        if before != after:
            changed[name] = next(pair for pair in zip(before, after, strict=False) if pair[0] != pair[1])
    assert changed.keys() == known, changed
    assert rewritten > len(SAMPLES) / 2
