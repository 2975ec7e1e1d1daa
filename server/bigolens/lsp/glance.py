"""What is at one place, found without analysing the rest of the file."""

from bigolens import algorithms, ir
from bigolens.analysis import Analysis
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.lsp.entries import Entry, View, succeeding
from bigolens.lsp.half_typed import HalfTyped
from bigolens.report import FileReport, Note
from bigolens.reporting import Reporter
from bigolens.runtime import with_roomy_stack


@with_roomy_stack
def glance(
    store: Summaries, module: ir.Module, last: View | None, half_typed: HalfTyped, line: int, column: int
) -> Entry | list[Note]:
    """The function whose name is there, or else what the call, loop or operation there costs.

    The function lacks its findings, and the algorithms that only its callers or siblings show it to be part of.
    """
    reporter = Reporter(module)
    positions = reporter.positions(module)
    offset = positions.offset(line, column)
    function = next((each for each in module.functions if each.name_start <= offset <= each.name_end), None)
    if function is None:
        report = FileReport(module.path, module.language)
        notes = Analysis(module, positions, report, {}, Summary(module.top_level), store).notes_at(line, column)
        around = [each for each in module.functions if each.start <= offset < each.end]
        if notes and around and (helper := half_typed.helper_of(store, around[-1])):
            warning = f"This may be too low, since `{helper}` has a syntax error."
            notes.append(Note(positions.span(offset, offset), warning))
        return notes
    namesakes = [each for each in module.functions if each.qualified_name == function.qualified_name]
    old = last.entries.get((function.qualified_name, namesakes.index(function))) if last else None
    if (unanalysed := succeeding(old, reporter.function_report(Summary(function)))).is_stale:
        return unanalysed
    summary = store.summary(function)
    nested = (each for each in module.functions if function.start <= each.start < function.end)
    helpers = (each for each in summary.callees.values() if each.module is module and each.name)
    found = reporter.function_report(summary)
    summaries = {each: store.summary(each) for each in (*nested, *helpers)}
    found.algorithms = algorithms.of_function(function, summaries, store)
    return succeeding(old, found, half_typed.helper_of(store, function))
