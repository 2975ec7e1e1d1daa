"""What is at one place, found without analysing the rest of the file."""

from typing import NamedTuple

from bigolens import algorithms, ir
from bigolens.analysis import Analysis
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.lsp.entries import Key
from bigolens.report import FileReport, FunctionReport, Note
from bigolens.reporting import Reporter


class Definition(NamedTuple):
    key: Key
    report: FunctionReport
    """Without findings, and without the algorithms that only its callers reveal it to be part of."""


def glance(store: Summaries, module: ir.Module, line: int, column: int) -> Definition | list[Note]:
    """The function whose name is there, or else what the call, loop or operation there costs."""
    reporter = Reporter(module)
    positions = reporter.positions(module)
    offset = positions.offset(line, column)
    function = next((each for each in module.functions if each.name_start <= offset <= each.name_end), None)
    if function is None:
        report = FileReport(module.path, module.language)
        return Analysis(module, positions, report, {}, Summary(module.top_level), store).notes_at(line, column)
    summary = store.summary(function)
    summaries = {each: Summary(each) for each in (*module.functions, module.top_level)}
    nested = (each for each in module.functions if function.start <= each.start < function.end)
    summaries |= {each: store.summary(each) for each in (*nested, *summary.callees.values()) if each in summaries}
    found = reporter.function_report(summary)
    found.algorithms = algorithms.of_function(function, summaries)
    namesakes = [each for each in module.functions if each.qualified_name == function.qualified_name]
    return Definition((function.qualified_name, namesakes.index(function)), found)
