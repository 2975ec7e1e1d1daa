"""Recognises algorithms from the structure of the IR. Users' names and comments play no part."""

from collections.abc import Callable, Iterable, Mapping
from weakref import WeakKeyDictionary

from bigolens import ir
from bigolens.algorithms.catalogue import CATALOGUE, SCATTERED, Entry, is_structure_part
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.trace import Trace
from bigolens.analysis import Analysis
from bigolens.cost.summaries import Mode, Summaries
from bigolens.cost.summary import Summary
from bigolens.report import ALGORITHMS, Algorithm

_Latest = WeakKeyDictionary[Summaries, tuple[int, File]]
"""The file that each analyser saw last, which in an editor is the one being typed in, and the store's edition then."""
_WHOLE: _Latest = WeakKeyDictionary()
_GLANCED: _Latest = WeakKeyDictionary()
_MOST_NODES = 700
"""About 150 lines."""


def detect(analysis: Analysis) -> None:
    """Fills `algorithms` of the report's functions, classes and file."""
    module, report, store = analysis.module, analysis.report, analysis.store
    # Run as a program, a module's one call to `main` would be followed through the whole file.
    is_script = analysis.program.reads_input or store.overview(module.top_level).has_loops
    top_level = store.summary(module.top_level, Mode.PROGRAM if is_script else Mode.FUNCTION)
    summaries = {**analysis.summaries, module.top_level: top_level}
    file = _file(module, summaries, store, _WHOLE)
    store.pause()
    found = names_by_function(file)
    for function, entry in zip(module.functions, report.functions, strict=True):
        entry.algorithms = _function_tags(function, found.get(function, ()), file)
    for owner, class_entry in zip(module.classes, report.classes, strict=True):
        class_entry.algorithms = _tags(names for function, names in found.items() if function.owner is owner)
    report.algorithms = _tags(found.values())


def of_function(function: ir.Function, summaries: Mapping[ir.Function, Summary], store: Summaries) -> list[Algorithm]:
    """One function's algorithms, as far as these summaries of its file's functions show them."""
    file = _file(function.module, summaries, store, _GLANCED)
    return _function_tags(function, names_by_function(file).get(function, ()), file)


def _file(module: ir.Module, summaries: Mapping[ir.Function, Summary], store: Summaries, latest: _Latest) -> File:
    edition, earlier = latest.get(store, (-1, None))
    file = File(module, summaries, earlier if edition == store.edition else None)
    latest[store] = store.edition, file
    return file


def names_by_function(file: File) -> dict[ir.Function, set[str]]:
    file.examine_siblings(is_structure_part)
    found: dict[ir.Function, set[str]] = {}
    for trace in file.examined:
        for name in _implemented(trace, file):
            for function in (trace.function, *_helpers(trace, CATALOGUE[name].is_part, file)):
                found.setdefault(function, set()).add(name)
    # A nested function starts after the one that holds it, so it is settled first.
    for function in (*reversed(file.module.functions), file.module.top_level):
        if names := found.get(function):
            names -= _restated(names, function, file)
            outer = function.outer
            while outer and not outer.name:
                outer = outer.outer
            if outer:
                found.setdefault(outer, set()).update(names)
    return {function: names for function, names in found.items() if function.module is file.module}


def _restated(names: set[str], function: ir.Function, file: File) -> set[str]:
    """The names that only restate a part of another of the function's algorithms."""
    absorbed = names.intersection(each for name in names for each in CATALOGUE[name].absorbs)
    return {name for name in absorbed if not _stands_alone(CATALOGUE[name], function, file)}


def _stands_alone(entry: Entry, function: ir.Function, file: File) -> bool:
    return entry.stands_alone is not None and any(map(entry.stands_alone, _traces_in(function, file)))


def _traces_in(function: ir.Function, file: File) -> list[Trace]:
    return [trace for trace in file.examined if function.encloses(trace.function)]


def _implemented(trace: Trace, file: File) -> list[str]:
    names = [
        name
        for name, entry in CATALOGUE.items()
        if trace.bodies or not entry.repeats
        if (entry.is_implemented(trace, file) if entry.reads_file else file.about(trace, entry.is_implemented))
    ]
    if not SCATTERED.isdisjoint(names) and _is_sprawling(trace.function, file):
        return [name for name in names if name not in SCATTERED]
    return names


def _is_sprawling(function: ir.Function, file: File) -> bool:
    """A program that reads its input is often written as one function."""
    is_program = function is function.module.top_level or file.reads_input(function)
    return not is_program and len(list(ir.walk(function.body))) > _MOST_NODES


def _helpers(trace: Trace, is_part: Callable[[Trace], bool] | None, file: File) -> list[ir.Function]:
    """The helpers that belong to an algorithm, and those through which it swaps."""
    if not is_part:
        return []
    parts = [trace, *filter(is_part, file.reach(trace))]
    return [*(each.function for each in parts), *(swap.event.origin for each in parts for swap in each.swaps)]


def _function_tags(function: ir.Function, names: Iterable[str], file: File) -> list[Algorithm]:
    tags = _tags([names])
    for tag in tags:
        if is_purpose := CATALOGUE[tag.name].is_purpose:
            tag.is_purpose = is_purpose(_traces_in(function, file), file)
    return tags


def _tags(groups: Iterable[Iterable[str]]) -> list[Algorithm]:
    names = {name for group in groups for name in group}
    return [Algorithm(name, CATALOGUE[name].confidence) for name in sorted(names, key=ALGORITHMS.index)]
