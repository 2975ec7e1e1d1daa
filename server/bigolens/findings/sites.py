"""A part of a function's time, seen from the loop that repeats it."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

from bigolens import ir
from bigolens.cost.algebra import ONE, Bound
from bigolens.cost.summary import Charge, Operand, Step
from bigolens.cost.syntax import assigned_in
from bigolens.findings.code import Code, free_names, holds, inside, method_call

_REPEATS_ITSELF = frozenset(("sum_lists", "contains_all", "remove_all", "overlapping"))
_REPEATING = ("loop", "amortised", "recursion")
_NO_OPERAND = Operand(None, False, "")


def repeating_loop(charge: Charge, function: ir.Function) -> int | None:
    """Which step is the innermost loop of this function that makes many passes over the last step."""
    steps, found = charge.steps, None
    # A helper's loop counts as this function's where all that it repeats is a callback from here.
    is_callback = not steps[-1].function.name and is_own(steps[-1], function)
    for at, step in enumerate(steps):
        if step.kind == "call" and not is_callback:
            break
        if step is steps[-1]:
            return at if step.rule in _REPEATS_ITSELF else found
        if step.kind in _REPEATING and (step.factor.growth >= (False, 0.5, 0) or step.rule == "divide"):
            found = at
    return found


def is_own(step: Step, function: ir.Function) -> bool:
    holder = step.function
    while holder is not function and not holder.name and holder.outer is not None:
        holder = holder.outer
    return holder is function or (not holder.name and not function.name and holder.module is function.module)


class Site:
    def __init__(self, code: Code, charge: Charge, depth: int, code_of: Callable[[ir.Function], Code]) -> None:
        self.code = code
        self.charge = charge
        self.depth = depth
        self.loop = charge.steps[depth]
        self.work = charge.steps[-1]
        self.operand = charge.operand or _NO_OPERAND
        self.code_of = code_of
        self.is_recursion = self.loop.kind == "recursion"

    @property
    def is_own(self) -> bool:
        return is_own(self.work, self.code.function)

    @property
    def home(self) -> Code:
        """The function that does the work, which may be a helper."""
        return self.code if self.is_own else self.code_of(self.work.function)

    @property
    def anchor(self) -> ir.Node:
        """The expression in this function that leads to the work."""
        own = [step for step in self.charge.steps if is_own(step, self.code.function)]
        return (own[-1] if self.is_own else next(step for step in own if step.kind == "call")).node

    @property
    def is_direct(self) -> bool:
        """Whether no helper's loop stands between this loop and the work."""
        between = self.charge.steps[self.depth + 1 : -1]
        return not any(step.kind in _REPEATING and step.factor.growth.degree for step in between)

    @property
    def is_same(self) -> bool:
        """Whether every pass works on the same collection."""
        return self._is_among(self.loop, self.operand.same_in)

    @property
    def is_changed(self) -> bool:
        return self._is_among(self.loop, self.operand.changed_in)

    def _is_among(self, step: Step, loops: frozenset[ir.Node]) -> bool:
        if step.kind == "recursion":
            return any(type(loop) is ir.Node for loop in loops)
        return step.node in loops

    @cached_property
    def body(self) -> list[ir.Node]:
        """Every node that runs again on each pass."""
        match self.loop.node:
            case _ if self.is_recursion:
                return self.code.nodes
            case _ if not is_own(self.loop, self.code.function):
                return [one for node in self.code.ancestors(self.anchor) if _is_lambda(node) for one in inside(node)]
            case ir.ForEach(target=target, body=body):
                return inside(target, *body)
            case ir.Call(args=args, keywords=keywords):
                return inside(*filter(_is_lambda, inside(*args, *(keywords or {}).values())))
        return inside(self.loop.node)

    @cached_property
    def varying(self) -> set[str]:
        """The variables and fields that may hold something else on each pass."""
        names = assigned_in([node for node in self.body if isinstance(node, ir.Assign | ir.ForEach)])
        if isinstance(self.loop.node, ir.ForEach):
            names |= free_names(self.loop.node.target)
        for node in self.body:
            if isinstance(node, ir.Lambda):
                names |= node.function.locals
        for position, param in enumerate(self.code.function.params if self.is_recursion else ()):
            calls = [node for node, callee in self.code.summary.callees.items() if callee is self.code.function]
            passed = [call.args[position : position + 1] for call in calls if isinstance(call, ir.Call)]
            if not all(one and isinstance(one[0], ir.Name) and one[0].id == param.name for one in passed):
                names.add(param.name)
        return names

    @property
    def collection(self) -> ir.Node | None:
        """The expression that the work is done on."""
        subject = self.work.subject
        if (call := method_call(subject)) and self.home.operation(subject) == "begin":
            return call[0]
        return subject

    @property
    def label(self) -> str:
        """The collection's name, for a message."""
        return self.home.quoted(self.collection or self.work.node)

    @property
    def when(self) -> str:
        if self.is_recursion:
            return "in every recursive call"
        if self.loop.rule == "each" and self.loop.subject is not None and self.loop.function.module is self.code.module:
            return f"for each item of {self.code.quoted(self.loop.subject)}"
        return "on every pass of the loop"

    def after(self, each: Bound = ONE, once: Bound = ONE) -> Bound:
        """The cost when a pass pays `each`, and `once` is paid whenever the collection is another."""
        loops = [step for step in self.charge.steps[: self.depth + 1] if step.kind in _REPEATING]
        anew = [step for step in loops[:-1] if not self._is_among(step, self.operand.same_in)]
        return _product(loops) * each + _product(anew) * once

    def is_in_loop(self, node: ir.Node) -> bool:
        return self.is_recursion or holds(self.loop.node, node)


def _product(steps: list[Step]) -> Bound:
    return math.prod((step.factor for step in steps), start=ONE)  # type: ignore[call-overload,no-any-return]


def _is_lambda(node: ir.Node) -> bool:
    return isinstance(node, ir.Lambda)
