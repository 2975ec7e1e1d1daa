"""The cost of a file that is run from its entry point."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from bigolens import ir
from bigolens.cost.program import demonstrations
from bigolens.cost.summaries.running import Mode
from bigolens.cost.summaries.store import Summaries
from bigolens.cost.summary import Summary
from bigolens.library import library_for


def summarise_program(store: Summaries, module: ir.Module, summaries: Mapping[ir.Function, Summary]) -> Summary:
    name = library_for(module.language).entry_point
    entries = (one for one in module.functions if one.name == name and (one.is_static or one.owner is None))
    whole = store.summary(next(entries, module.top_level))
    if whole.reads_input or any(summary.reads_input for summary in summaries.values()):
        program = store.summary(whole.function, Mode.PROGRAM)
        if program.reads_input:
            return program
    return _costliest_function(store, whole, summaries)


def _costliest_function(store: Summaries, entry: Summary, summaries: Mapping[ir.Function, Summary]) -> Summary:
    """Without input it is a demonstration, or a library, and its functions' own sizes are all there is to go by."""
    tried = _reached(entry, summaries)
    spared = base_cases([entry, *summaries.values()])
    costliest = _costliest((summaries[one] for one in tried or summaries if one not in spared), default=entry)
    has_no_sizes = costliest.time.is_constant
    samples = {name for one in tried for name in demonstrations.sample_names(store.overview(one), has_no_sizes)}
    sampled = [store.interpret(one, samples=samples) for one in tried] if samples else []
    return _costliest((one for one in sampled if one.time.growth > costliest.time.growth), default=costliest)


def base_cases(summaries: Iterable[Summary]) -> set[ir.Function]:
    """The helpers that are only ever given the small cases of a recursion, and so cost its callers nothing."""
    small: set[ir.Function] = set()
    other: set[ir.Function] = set()
    for summary in summaries:
        free = summary.small_calls if summary.recursion else set()
        paid = {step.node for charge in summary.charges for step in charge.steps} if free else set()
        for node, callee in summary.callees.items():
            (small if node in free and node not in paid else other).add(callee)
    return small - other


def _reached(entry: Summary, summaries: Mapping[ir.Function, Summary]) -> list[ir.Function]:
    reached = list(dict.fromkeys(entry.callees.values()))
    for function in reached:
        if function in summaries:
            reached += [one for one in summaries[function].callees.values() if one not in reached]
    return [one for one in reached if one in summaries]


def _costliest(candidates: Iterable[Summary], default: Summary) -> Summary:
    known = (one for one in candidates if one.time_basis != "unknown")
    return max(known, key=lambda one: (one.time.growth, one.space.growth), default=default)
