"""The facts of a whole file, read on demand."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.gate import is_worth_reading
from bigolens.algorithms.reading import Reader
from bigolens.algorithms.scope import Scope
from bigolens.cost.summary import Summary

T = TypeVar("T")
_DEEPEST_REACH = 2


class File:
    def __init__(self, module: ir.Module, summaries: Mapping[ir.Function, Summary]) -> None:
        self.module = module
        self._scope = Scope(module, summaries)
        self._facts: dict[ir.Function, Facts] = {}
        self._known: dict[Callable[[File], Any], Any] = {}
        functions = (*module.functions, module.top_level)
        self.examined = [self.facts(each) for each in functions if is_worth_reading(summaries[each])]

    def examine_siblings(self, is_telling: Callable[[Facts], bool]) -> None:
        """The short methods of a data structure say nothing alone: read them where a neighbour gives a reason."""
        owners = {facts.function.owner for facts in self.examined if is_telling(facts)}
        read = {facts.function for facts in self.examined}
        self.examined += [
            self.facts(each) for each in self.module.functions if each.owner in owners and each not in read
        ]

    def facts(self, function: ir.Function) -> Facts:
        if function not in self._facts:
            reader = Reader(function, self._scope)
            # Code nested too deeply to follow is generated, and keeps the facts read up to there.
            with suppress(RecursionError):
                reader.block(function.body)
            self._facts[function] = reader.facts
        return self._facts[function]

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

    def once(self, question: "Callable[[File], T]") -> T:
        """The answer to a question about the whole file, worked out once."""
        if question not in self._known:
            self._known[question] = question(self)
        answer: T = self._known[question]
        return answer
