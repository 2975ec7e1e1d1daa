"""The facts of a whole file, read on demand and kept from one edit to the next."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.gate import is_worth_reading
from bigolens.algorithms.hidden_arrays import hidden_roles
from bigolens.algorithms.reading import Reader
from bigolens.algorithms.scope import Scope
from bigolens.algorithms.terms import parts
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
        self._scope = Scope(module, summaries)
        self._facts: dict[ir.Function, Facts] = {}
        self._is_worth: dict[ir.Function, bool] = {}
        self._known: dict[Callable[[File], Any], Any] = {}
        if earlier and earlier.module is module:
            same = {each for each, summary in earlier._scope.summaries.items() if summaries.get(each) is summary}
            self._is_worth = {each: earlier._is_worth[each] for each in same}
            self._facts = {each: facts for each, facts in earlier._facts.items() if facts.sources <= same}
        kept = set(self._facts.values())
        for facts in kept:
            if not kept.issuperset(self.reach(facts)):
                facts.answers.clear()
        for function, summary in summaries.items():
            if function not in self._is_worth:
                self._is_worth[function] = is_worth_reading(summary)
        self.examined = [self.facts(function) for function in summaries if self._is_worth[function]]

    def examine_siblings(self, is_telling: Callable[[Facts, File], bool]) -> None:
        """The short methods of a data structure say nothing alone: read them where a neighbour gives a reason."""
        owners = {facts.function.owner for facts in self.examined if self.about(facts, is_telling)}
        read = {facts.function for facts in self.examined}
        siblings = (each for each in self.module.functions if each.owner in owners and each in self._is_worth)
        self.examined += [self.facts(each) for each in siblings if each not in read]

    def facts(self, function: ir.Function) -> Facts:
        if function not in self._facts:
            facts = self._read(function, {})
            roles = hidden_roles(facts)
            self._facts[function] = self._read(function, roles) if roles else facts
        return self._facts[function]

    def _read(self, function: ir.Function, roles: dict[str, str]) -> Facts:
        reader = Reader(function, self._scope, roles)
        # Code nested too deeply to follow is generated, and keeps the facts read up to there.
        with suppress(RecursionError):
            reader.block(function.body)
        return reader.facts

    def called(self, calls: list[Event]) -> list[Facts]:
        """The functions that these calls run."""
        return [self.facts(callee) for callee in dict.fromkeys(call.callee for call in calls if call.callee)]

    def reach(self, facts: Facts) -> list[Facts]:
        """A function, its helpers and theirs."""
        found = [facts]
        for _ in range(_DEEPEST_REACH):
            found += [
                each for each in self.called([call for each in found for call in each.calls]) if each not in found
            ]
        return found

    def about(self, facts: Facts, question: Callable[[Facts, File], T]) -> T:
        """The answer to a question that looks no further than a function's helpers, kept while they stay the same."""
        if question not in facts.answers:
            facts.answers[question] = question(facts, self)
        answer: T = facts.answers[question]
        return answer

    def once(self, question: Callable[[File], T]) -> T:
        """The answer to a question about the whole file, worked out once."""
        if question not in self._known:
            self._known[question] = question(self)
        answer: T = self._known[question]
        return answer
