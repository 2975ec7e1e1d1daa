"""One function as the rules see it: the facts of its source, with its summary and its helpers at hand."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from bigolens import ir
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.facts.access import Accesses
from bigolens.facts.constants import is_fixed
from bigolens.facts.syntax import excerpt, inside, last_name, path_of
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

    def head_of(self, node: ir.Node) -> ir.Node:
        """What to mark for a loop or a search: the loop's head, or a call from its method's name on."""
        match node:
            case ir.ForEach(iterable=last) | ir.Loop(test=ir.Node() as last, test_first=True):
                return ir.Node(node.start, max(last.end, node.start))
            case ir.Call(callee=ir.Attr() as method):
                return ir.Node(method.end - len(method.name), node.end)
        return node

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

    @cached_property
    def is_known_pure(self) -> bool:
        """Whether that is so of all that it calls too, and nothing unknown is among that."""
        reached = [self]
        for code in reached:
            if not code.is_pure or not all(map(code.is_known_call, code.calls)):
                return False
            reached += {self.other(callee) for callee in code.callees.values()} - set(reached)
        return True

    @cached_property
    def calls(self) -> list[ir.Call]:
        return [one for one in self.nodes if isinstance(one, ir.Call)]

    def is_known_call(self, call: ir.Call) -> bool:
        """Whether the code that it runs is the library's, or one function of the project."""
        is_constructor = last_name(call.callee) in self.library.types
        return bool(self.operation(call)) or call in self.callees or is_constructor

    def is_constant(self, collection: ir.Node | None) -> bool:
        """Whether the source fixes a collection's size: it is a named constant, an enum or an import."""
        return collection is not None and bool(path_of(source := self.source_of(collection))) and self.is_fixed(source)

    def is_fixed(self, node: ir.Node) -> bool:
        return not any(map(self.is_local, inside(node))) and is_fixed(node, self.function, self.store)
