"""The facts of a whole file, read on demand."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.reading import Reader
from bigolens.algorithms.scope import Scope, statements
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
        self.examined = [self.facts(each) for each in functions if _is_worth_reading(each, summaries.get(each))]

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


def _is_worth_reading(function: ir.Function, summary: Summary | None) -> bool:
    """Most functions hold no algorithm, which their statements and summary show without a look at expressions."""
    if summary and (
        summary.recursion or summary.loops or any(kind == "heap" for _, kind in summary.operations.values())
    ):
        return True
    for node in statements(function.body):
        if type(node) is ir.Loop or type(node) is ir.ForEach:
            return True
        if type(node) is ir.Assign and (_reduces(node.value) or _reduces(node.target) or _may_relink(node)):
            return True
        if type(node) is ir.Return and _reduces(node.value):
            return True
    return not summary and len(function.module.source) < 9000


def _may_relink(node: ir.Assign) -> bool:
    """`node.link = other`, or `head = head.link`."""
    target, value = node.target, node.value
    if type(target) is ir.Attr and _last_name(target.owner) != ir.THIS:
        return type(value) is ir.Name or type(value) is ir.Attr
    return type(value) is ir.Attr and _last_name(value.owner) == _last_name(target)


def _last_name(node: ir.Node) -> str:
    return node.id if type(node) is ir.Name else node.name if type(node) is ir.Attr else ""


def _reduces(node: ir.Node | None) -> bool:
    """Whether a value is a remainder, or is looked up by one."""
    while type(node) is ir.Index or (type(node) is ir.Call and len(node.args) == 1):
        node = node.index if type(node) is ir.Index else node.args[0]
    return type(node) is ir.Op and node.op == "%" and type(node.args[0]) is not ir.Const
