"""The functions' reports, kept from one edit of a file to the next."""

from dataclasses import replace
from typing import NamedTuple

from bigolens import ir
from bigolens.cost.summary import Summary
from bigolens.report import FunctionReport, Span
from bigolens.reporting import Reporter


class _Kept(NamedTuple):
    summary: Summary
    places: list[Span]
    report: FunctionReport


class KeptReports:
    """A report stands while its summary does, and the code that it points at is on the same lines."""

    def __init__(self) -> None:
        self._kept: dict[ir.Function, _Kept] = {}

    def of(self, summary: Summary, reporter: Reporter) -> FunctionReport:
        function = summary.function
        steps = (step for charge in summary.charges for step in charge.steps)
        holders = dict.fromkeys([function, *(step.function for step in steps)])
        if any(holder is holder.module.top_level for holder in holders):
            return reporter.function_report(summary)  # Its statements may move within it.
        places = [reporter.positions(holder.module).span(holder.start, holder.end) for holder in holders]
        places.append(reporter.positions(function.module).span(function.name_start, function.name_end))
        kept = self._kept.get(function)
        if kept is None or kept.summary is not summary or kept.places != places:
            kept = self._kept[function] = _Kept(summary, places, reporter.function_report(summary))
        # Later stages add to it.
        return replace(kept.report, algorithms=[], findings=[], has_syntax_error=function.has_syntax_error)

    def keep_only(self, functions: list[ir.Function]) -> None:
        self._kept = {function: self._kept[function] for function in functions if function in self._kept}
