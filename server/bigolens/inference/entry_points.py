"""The functions that are only a way in to another, as `sort(items)` is to `sort_range(items, 0, len(items))`."""

from collections import defaultdict
from collections.abc import Mapping

from bigolens import ir
from bigolens.cost.summary import Summary
from bigolens.facts.syntax import statements

_MOST_STATEMENTS = 12


def entry_points(summaries: Mapping[ir.Function, Summary]) -> dict[ir.Function, list[ir.Function]]:
    """For each function, those that it is nested in and those of its file that lead to it, through any others."""
    direct: dict[ir.Function, list[ir.Function]] = defaultdict(list)
    for function, summary in summaries.items():
        if function.outer and function.outer in summaries:
            direct[function].append(function.outer)
        if worker := _worker(summary, summaries):
            direct[worker].append(function)
    found = {function: list(dict.fromkeys(nearest)) for function, nearest in direct.items()}
    for function, entries in found.items():
        for entry in entries:
            entries += [each for each in direct.get(entry, ()) if each is not function and each not in entries]
    return found


def _worker(summary: Summary, summaries: Mapping[ir.Function, Summary]) -> ir.Function | None:
    """The one function that does all the work of a short caller, which takes input and has no loop of its own."""
    function, body = summary.function, list(statements(summary.function.body))
    if len(body) > _MOST_STATEMENTS or any(isinstance(each, ir.Loop | ir.ForEach) for each in body):
        return None
    called = {callee for node, callee in summary.callees.items() if function.start <= node.start < function.end}
    working = [each for each in called if each in summaries and not summaries[each].time.is_constant]
    if len(working) != 1 or summary.recursion or summary.reads_input:
        return None
    worker = working[0]
    is_demonstration = summary.prints and not summaries[worker].prints
    takes_input = bool(function.params) or (function.owner is not None and function.owner is worker.owner)
    return worker if takes_input and not is_demonstration else None
