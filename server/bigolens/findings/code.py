"""One function as the rules see it: the facts of its source, with its summary and its helpers at hand."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from bigolens import ir
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.facts.access import Accesses
from bigolens.facts.syntax import excerpt
from bigolens.facts.uses import Uses


class FunctionCode(Uses):
    def __init__(self, summary: Summary, store: Summaries, known: dict[ir.Function, FunctionCode]) -> None:
        super().__init__(summary.function, summary.operations, summary.callees)
        self.summary = summary
        self.store = store
        self._known = known
        self.answers: dict[object, Any] = {}
        """What has been worked out about this function, by question."""

    def other(self, function: ir.Function) -> FunctionCode:
        """The code of a helper, or of the named function around a callback."""
        while not function.name and function.outer is not None:
            function = function.outer
        if function not in self._known:
            self._known[function] = FunctionCode(self.store.summary(function), self.store, self._known)
        return self._known[function]

    def quoted(self, node: ir.Node) -> str:
        return f"`{excerpt(self.module, node)}`"

    @cached_property
    def types(self) -> Accesses:
        return Accesses(self, self.store.lookup)

    @cached_property
    def is_pure(self) -> bool:
        """Whether calling the function again with the same arguments evidently does nothing new."""
        summary = self.summary
        if summary.prints or summary.reads_input or summary.growths or self.function.is_generator:
            return False
        return not any(map(self.has_effect, self.nodes))
