"""The cost of a file that is run from its entry point."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bigolens import ir
from bigolens.bounds.algebra import Growth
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
    tried = [one for one in reached if one in summaries]
    candidates = [summaries[one] for one in tried or summaries]
    known = [summary for summary in candidates if summary.time_basis != "unknown"]
    costliest = max(known, key=_cost, default=whole)
    samples = {name for one in tried for name in _sample_names(store, one, costliest.time.is_constant)}
    sampled = [store.interpret(one, samples=samples) for one in tried] if samples else []
    larger = [one for one in sampled if one.time_basis != "unknown" and one.time.growth > costliest.time.growth]
    return max(larger, key=_cost, default=costliest)


def _cost(summary: Summary) -> tuple[Growth, Growth]:
    return summary.time.growth, summary.space.growth


def _sample_names(store: Summaries, function: ir.Function, has_no_sizes: bool) -> Iterator[str]:
    """The fixed values that a loop over a parameter runs up to, or else the fixed tables that are gone through."""
    parameters = {param.name for param in function.params}
    for loop in store.outline(function).nodes:
        if not isinstance(loop, ir.Loop | ir.ForEach):
            continue
        head = loop.test if isinstance(loop, ir.Loop) else loop.iterable
        named = {
            name for name in (_names(head) if head else ()) if name in function.locals or _is_variable(function, name)
        }
        counters = _names(loop.target) if isinstance(loop, ir.ForEach) else named & function.locals
        walked = {
            name
            for node in ir.walk([loop])
            if isinstance(node, ir.Index) and counters & _names(node.index)
            for name in _names(node.owner)
        }
        if walked & parameters:
            yield from named - function.locals
        elif has_no_sizes and not parameters:
            yield from (name for name in walked - function.locals if _is_variable(function, name))


def _is_variable(function: ir.Function, name: str) -> bool:
    is_field = function.owner is not None and name in function.owner.fields
    return is_field or isinstance(function.module.definitions.get(name), ir.Variable)


def _names(node: ir.Node) -> set[str]:
    return {one.id for one in ir.walk([node]) if isinstance(one, ir.Name)}
