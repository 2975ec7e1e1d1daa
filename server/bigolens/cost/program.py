"""The cost of a file that is run from its entry point."""

from __future__ import annotations

from collections.abc import Mapping

from bigolens import ir
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.library import library_for


def summarise_program(store: Summaries, module: ir.Module, summaries: Mapping[ir.Function, Summary]) -> Summary:
    name = library_for(module.language).entry_point
    entries = [one for one in module.functions if one.name == name and (one.is_static or one.owner is None)]
    entry = entries[0] if entries else module.top_level
    whole = store.summary(entry)
    if whole.reads_input or any(summary.reads_input for summary in summaries.values()):
        run = store.summary(entry, "program")
        if run.reads_input:
            return run
    # Without input it is a demonstration, or a library, and its functions' own sizes are all there is to go by.
    reached = list(dict.fromkeys(whole.callees.values()))
    for function in reached:
        if function in summaries:
            reached += [one for one in summaries[function].callees.values() if one not in reached]
    candidates = [summaries[one] for one in reached if one in summaries] or list(summaries.values())
    known = [summary for summary in candidates if summary.time_basis != "unknown"]
    return max(known, key=lambda summary: (summary.time.growth, summary.space.growth), default=whole)
