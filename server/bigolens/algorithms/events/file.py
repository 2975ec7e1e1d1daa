"""The traces of a file's functions, read on demand and kept from one edit to the next."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from bigolens import ir
from bigolens.algorithms.events.gate import is_worth_reading
from bigolens.algorithms.events.hidden_arrays import ArrayMethod, array_methods
from bigolens.algorithms.events.queries import parts
from bigolens.algorithms.events.reader import Context, Reader
from bigolens.algorithms.events.trace import CallEvent, Trace
from bigolens.cost.summary import Summary

T = TypeVar("T")
_DEEPEST_REACH = 2


class File:
    def __init__(
        self, module: ir.Module, summaries: Mapping[ir.Function, Summary], earlier: File | None = None
    ) -> None:
        """`earlier` is the same file before an edit. A function whose summary still stands has not changed."""
        parts.cache_clear()  # Terms name functions, so the cache would keep earlier versions of the file alive.
        self.module = module
        self._context = Context(module, summaries)
        self._traces: dict[ir.Function, Trace] = {}
        self._is_worth: dict[ir.Function, bool] = {}
        self._known: dict[Callable[[File], Any], Any] = {}
        if earlier and earlier.module is module:
            same = {each for each, summary in earlier._context.summaries.items() if summaries.get(each) is summary}
            self._is_worth = {each: earlier._is_worth[each] for each in same}
            self._traces = {each: trace for each, trace in earlier._traces.items() if trace.sources <= same}
        kept = set(self._traces.values())
        for trace in kept:
            if not kept.issuperset(self.reach(trace)):
                trace.answers.clear()
        for function, summary in summaries.items():
            if function not in self._is_worth:
                self._is_worth[function] = is_worth_reading(summary)
        self.examined = [self.trace(function) for function in summaries if self._is_worth[function]]

    def examine_siblings(self, is_telling: Callable[[Trace, File], bool]) -> None:
        """The short methods of a data structure say nothing alone: read them where a neighbour gives a reason."""
        owners = {trace.function.owner for trace in self.examined if self.about(trace, is_telling)}
        read = {trace.function for trace in self.examined}
        siblings = (each for each in self.module.functions if each.owner in owners and each in self._is_worth)
        self.examined += [self.trace(each) for each in siblings if each not in read]

    def reads_input(self, function: ir.Function) -> bool:
        return function in self._context.summaries and self._context.summaries[function].reads_input

    def trace(self, function: ir.Function) -> Trace:
        if function not in self._traces:
            trace = self._read(function, {})
            methods = array_methods(trace)
            self._traces[function] = self._read(function, methods) if methods else trace
        return self._traces[function]

    def _read(self, function: ir.Function, methods: dict[str, ArrayMethod]) -> Trace:
        reader = Reader(function, self._context, methods)
        # Code nested too deeply to follow is generated, and keeps the trace read up to there.
        with suppress(RecursionError):
            reader.block(function.body)
        return reader.trace

    def called(self, calls: list[CallEvent]) -> list[Trace]:
        """The functions that these calls run."""
        return [self.trace(callee) for callee in dict.fromkeys(call.callee for call in calls if call.callee)]

    def reached_by(self, calls: list[CallEvent]) -> list[Trace]:
        """The functions that these calls run, with their helpers."""
        return [each for helper in self.called(calls) for each in self.reach(helper)]

    def reach(self, trace: Trace) -> list[Trace]:
        """A function, its helpers and theirs."""
        found = [trace]
        for _ in range(_DEEPEST_REACH):
            found += [
                each for each in self.called([call for each in found for call in each.calls]) if each not in found
            ]
        return found

    def about(self, trace: Trace, question: Callable[[Trace, File], T]) -> T:
        """The answer to a question that looks no further than a function's helpers, kept while they stay the same."""
        if question not in trace.answers:
            trace.answers[question] = question(trace, self)
        answer: T = trace.answers[question]
        return answer

    def once(self, question: Callable[[File], T]) -> T:
        """The answer to a question about the whole file, worked out once."""
        if question not in self._known:
            self._known[question] = question(self)
        answer: T = self._known[question]
        return answer
