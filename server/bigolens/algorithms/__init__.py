"""Recognises algorithms from the structure of the IR. Users' names and comments play no part."""

from collections.abc import Iterable, Mapping

from bigolens import ir
from bigolens.algorithms.catalogue import CATALOGUE, is_structure_part
from bigolens.algorithms.facts import Facts
from bigolens.algorithms.file import File
from bigolens.analysis import Analysis
from bigolens.cost.summary import Summary
from bigolens.report import ALGORITHMS, Algorithm


def detect(analysis: Analysis) -> None:
    """Fills `algorithms` of the report's functions, classes and file."""
    module, report = analysis.module, analysis.report
    top_level = analysis.store.summary(module.top_level, "program")
    found = names_by_function(module, {**analysis.summaries, module.top_level: top_level})
    for function, entry in zip(module.functions, report.functions, strict=True):
        entry.algorithms = _tags([found[function]]) if function in found else []
    for owner, class_entry in zip(module.classes, report.classes, strict=True):
        class_entry.algorithms = _tags(names for function, names in found.items() if function.owner is owner)
    report.algorithms = _tags(found.values())


def names_by_function(module: ir.Module, summaries: Mapping[ir.Function, Summary]) -> dict[ir.Function, set[str]]:
    file = File(module, summaries)
    file.examine_siblings(is_structure_part)
    found: dict[ir.Function, set[str]] = {}
    for facts in file.examined:
        for name, entry in CATALOGUE.items():
            if (facts.bodies or not entry.repeats) and entry.is_implemented(facts, file):
                parts = [each for each in file.reach(facts) if entry.is_part(each)] if entry.is_part else []
                swappers = _swappers([facts, *parts]) if entry.is_part else []
                for function in (facts.function, *(each.function for each in parts), *swappers):
                    found.setdefault(function, set()).add(name)
    # A nested function starts after the one that holds it, so it is settled first.
    for function in reversed(module.functions):
        if names := found.get(function):
            _absorb(names)
            outer = function.outer
            while outer and not outer.name:
                outer = outer.outer
            if outer:
                found.setdefault(outer, set()).update(names)
    _absorb(found.get(module.top_level, set()))
    return {function: names for function, names in found.items() if function.module is module}


def _swappers(algorithm: list[Facts]) -> list[ir.Function]:
    return [swap.event.origin for facts in algorithm for swap in facts.swaps]


def _absorb(names: set[str]) -> None:
    names -= {absorbed for name in names for absorbed in CATALOGUE[name].absorbs.split()}


def _tags(groups: Iterable[Iterable[str]]) -> list[Algorithm]:
    names = {name for group in groups for name in group}
    return [Algorithm(name, CATALOGUE[name].confidence) for name in sorted(names, key=ALGORITHMS.index)]
