"""Recognises algorithms from the structure of the IR. Users' names and comments play no part."""

from collections.abc import Iterable, Mapping

from bigolens import ir
from bigolens.algorithms.catalogue import CATALOGUE, WITHOUT_REPETITION
from bigolens.algorithms.file import File
from bigolens.algorithms.structures import is_structure_part
from bigolens.analysis import Analysis
from bigolens.cost.summary import Summary
from bigolens.report import ALGORITHMS, Algorithm


def detect(analysis: Analysis) -> None:
    """Fills `algorithms` of the report's functions, classes and file."""
    module, report = analysis.module, analysis.report
    found = names_by_function(
        module, {**analysis.summaries, module.top_level: analysis.store.summary(module.top_level, "program")}
    )
    for function, entry in zip(module.functions, report.functions, strict=True):
        entry.algorithms = _tags([found.get(function, ())])
    for owner, class_entry in zip(module.classes, report.classes, strict=True):
        class_entry.algorithms = _tags(names for function, names in found.items() if function.owner is owner)
    report.algorithms = _tags(found.values())


def names_by_function(module: ir.Module, summaries: Mapping[ir.Function, Summary]) -> dict[ir.Function, set[str]]:
    file = File(module, summaries)
    file.examine_siblings(is_structure_part)
    found: dict[ir.Function, set[str]] = {}
    for facts in file.examined:
        for name, entry in (CATALOGUE if facts.bodies else WITHOUT_REPETITION).items():
            if entry.is_implemented(facts, file):
                helpers = [each.function for each in file.reach(facts) if entry.is_part(each)] if entry.is_part else []
                for function in (facts.function, *helpers):
                    found.setdefault(function, set()).add(name)
    # Inner functions come later in the source, so this reaches each before the one that holds it.
    for function in sorted({*found, *module.functions}, key=lambda function: -function.start) if found else ():
        if names := found.get(function):
            names -= {absorbed for name in names for absorbed in CATALOGUE[name].absorbs}
            outer = function.outer
            while outer and not outer.name:
                outer = outer.outer
            if outer:
                found.setdefault(outer, set()).update(names)
    return found


def _tags(groups: Iterable[Iterable[str]]) -> list[Algorithm]:
    names = {name for group in groups for name in group}
    return [Algorithm(name, CATALOGUE[name].confidence) for name in sorted(names, key=ALGORITHMS.index)]
