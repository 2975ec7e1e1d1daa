"""Estimates with a known answer: code whose derived time matches its label, with one loop denied its rule."""

from dataclasses import replace
from random import Random

from bigolens import ir, languages
from bigolens.analysis import Analyzer
from bigolens_training.corpora import Row
from bigolens_training.examples import Example, example_of

HOLES = "holes"


def with_a_hole(row: Row, whole: Example, random: Random) -> Example | None:
    """`whole` is the row's own example. Counted `for` loops are left alone, since real holes are seldom there."""
    if whole.units[0].time or whole.symbolic["time"] not in whole.growths.get("time", ()):
        return None
    module = languages.lower(row.code, row.language)
    nodes = (node for function in (module.top_level, *module.functions) for node in ir.walk(function.body))
    if not (loops := [node for node in nodes if isinstance(node, ir.Loop) and not node.update]):
        return None
    analyzer = Analyzer()
    analyzer.store.withheld_loops.add(random.choice(loops))
    example = example_of(row, analyzer.analyze(module))
    # The detectors have not read this analysis, so it teaches nothing about algorithms.
    subject = replace(example.units[0], names_algorithms=False)
    return replace(example, corpus=HOLES, units=[subject]) if subject.time else None
