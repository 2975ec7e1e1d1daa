"""The interpreter: one handler for each kind of node."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from bigolens import ir
from bigolens.cost.domain.policy import Policy
from bigolens.cost.domain.run import CallSite, Run, SummarySource
from bigolens.cost.domain.symbols import MOST_STEPS, OverBudget
from bigolens.cost.domain.values import Value
from bigolens.cost.evaluate import (
    assignments,
    branching,
    calls,
    control,
    expressions,
    literals,
    loops,
    managers,
    names,
    subscripts,
)
from bigolens.facts.definitions import Definitions


class Interpreter(Run):
    def __init__(self, function: ir.Function, definitions: Definitions, source: SummarySource, policy: Policy) -> None:
        super().__init__(function, definitions, source, policy)
        self.handlers: Mapping[type, Callable[[Any, Any], Value | None]] = HANDLERS

    def evaluate(self, node: ir.Node) -> Value:
        self.steps += 1
        return self.handlers[type(node)](self, node) or self.new(None)

    def execute(self, block: list[ir.Node]) -> None:
        outer_tests, with_items = len(self.passed_tests), self.frame.function.managers
        entered: list[tuple[ir.Node, Value]] = []
        for node in block:
            if self.left_by is not None:
                break
            self.steps += 1
            if self.steps > MOST_STEPS:
                raise OverBudget
            value = self.handlers[type(node)](self, node)
            if with_items and node in with_items and value is not None:
                managers.enter(self, node, value)
                entered.append((node, value))
        while entered:
            managers.leave(self, *entered.pop())
        while len(self.passed_tests) > outer_tests:
            branching.discount(self, self.passed_tests.pop())

    def assign(self, target: ir.Node, value: Value) -> None:
        assignments.assign(self, target, value)

    def call(self, callee: Value, site: CallSite) -> Value:
        return calls.call_value(self, callee, site)

    def call_method(self, owner: Value, name: str, site: CallSite, subject: ir.Node | None) -> Value:
        return calls.call_method(self, owner, name, site, subject)


HANDLERS: dict[type, Callable[[Run, Any], Value | None]] = {
    ir.Const: literals.const,
    ir.Literal: literals.collection,
    ir.Build: literals.comprehension,
    ir.Yield: literals.yielded,
    ir.Lambda: literals.closure,
    ir.Spread: expressions.spread,
    ir.Name: names.name,
    ir.Attr: expressions.attribute,
    ir.Op: expressions.operator,
    ir.Index: subscripts.index,
    ir.Slice: subscripts.slice_of,
    ir.Call: calls.call,
    ir.New: calls.new,
    ir.Assign: assignments.assignment,
    ir.If: control.if_else,
    ir.Return: control.return_or_raise,
    ir.Jump: control.jump,
    ir.Try: control.try_catch,
    ir.Opaque: control.opaque,
    ir.Loop: loops.while_loop,
    ir.ForEach: loops.for_each,
}
