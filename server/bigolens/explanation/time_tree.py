"""A part for each step of the charges.

A part's cost is the sum of the charges that run through it, so the tree adds up to the bound. Its arithmetic is
checked against that cost: a product is written only where it holds, and otherwise the total stands with its argument.
"""

from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, tidy, total
from bigolens.cost.derivation import Derivation, Recursion
from bigolens.cost.summary import LoopRule, RecursionRule, StepKind, Summary
from bigolens.explanation import recurrences, sentences
from bigolens.explanation.branches import Branch, branches_of
from bigolens.explanation.free_work import FreeWork
from bigolens.explanation.writer import Writer, source_order
from bigolens.facts.syntax import holds
from bigolens.report import Account, Part
from bigolens.reporting import step_text

_MOST_PARTS = 10
_SHRINKING = "Deeper calls have smaller problems, so this costs less there than in the first call."
_NOT_MULTIPLIED = "The estimate takes the runs to share this work, and does not multiply it."
_PAID_ONCE = "It stands in a loop or recursion, but only one pass pays for it, or the passes share it."


class _Repeats(NamedTuple):
    """How often the code at some place runs in the whole call."""

    runs: Bound
    unit: str = "time"
    """`level` where the calls on one level of a recursion share the work of the first."""


class _Around(NamedTuple):
    """What the loops and recursions around a part do to it."""

    repeats: tuple[_Repeats, ...] = (_Repeats(ONE),)
    """The ways to count its runs. There are several only in divide and conquer, where the runs differ in size."""

    @property
    def is_dividing(self) -> bool:
        return len(self.repeats) > 1

    def fitting(self, each: Bound, whole: Bound) -> _Repeats | None:
        return next((one for one in self.repeats if tidy(one.runs * each) == whole), None)


def account(summary: Summary, derivation: Derivation, writer: Writer) -> Account:
    bound = writer.big_o(summary.time)
    tree, branches = _Tree(summary, derivation, writer), branches_of(summary.charges)
    parts = tree.parts(branches, _Around())
    if not branches:
        parts = tree.free_work.parts_in(summary.function.module, summary.function.body)
    return Account(bound, _conclusion(summary, branches, writer), parts, writer.take_letters())


def _conclusion(summary: Summary, branches: list[Branch], writer: Writer) -> str:
    if not branches:
        known = " that could be read" if summary.unknown_calls else ""
        return f"No loop, recursion or call{known} grows with the input."
    return writer.sum_of([branch.cost for branch in branches], summary.time)


class _Tree:
    def __init__(self, summary: Summary, derivation: Derivation, writer: Writer) -> None:
        self._summary = summary
        self._derivation = derivation
        self._writer = writer
        self.free_work = FreeWork(summary, writer)

    def parts(self, branches: list[Branch], around: _Around) -> list[Part]:
        shown = sorted(branches, key=self._is_dominant, reverse=True)
        if len(shown) > _MOST_PARTS + 1:
            del shown[_MOST_PARTS:]
        parts, others = [], []
        for branch in branches:
            if any(branch is one for one in shown):
                parts.append(self._part(branch, around))
                if any(_stands_in(branch, other) for other in branches):
                    parts[-1].reasons.append(_PAID_ONCE)
            else:
                others.append(branch)
        if others:
            cost = self._writer.big_o(tidy(total(one.cost for one in others)))
            parts.append(Part(f"{len(others)} more parts", cost=cost, is_dominant=any(map(self._is_dominant, others))))
        return parts

    def _is_dominant(self, branch: Branch) -> bool:
        return not branch.cost.terms.isdisjoint(self._summary.time.terms)

    def _part(self, branch: Branch, around: _Around) -> Part:
        step = branch.step
        part = Part(step_text(step), self._writer.place(step.function.module, step.node))
        part.cost, part.is_dominant = self._writer.big_o(branch.cost), self._is_dominant(branch)
        part.is_guess = step.is_guess
        if step.kind is StepKind.RECURSION:
            self._fill_recursion(part, branch, around)
        elif step.repeats:
            self._fill_loop(part, branch, around)
        elif step.kind is StepKind.CALL:
            self._fill_call(part, branch, around)
        else:
            self._fill_operation(part, branch, around)
        return part

    def _fill_loop(self, part: Part, branch: Branch, around: _Around) -> None:
        step = branch.step
        if step.rule == LoopRule.CASES:
            part.count, inner = "each test case is costed by itself", around
        elif branch.factor.is_constant:
            part.count, inner = "a fixed number of passes", around
            part.reasons += [sentences.FIXED_LOOP] * (step.rule == LoopRule.CONSTANT)
        else:
            inner = _Around((_Repeats(self._count_repeats(part, branch, around, "passes")),))
            if sentence := None if part.reasons else sentences.of_loop(step.rule):
                part.reasons.append(sentence)
        part.parts = self._with_free_work(self.parts(branch.inner, inner), step.function.module, [step.node])

    def _fill_recursion(self, part: Part, branch: Branch, around: _Around) -> None:
        recursion = self._recursion(branch)
        if recursion:
            part.equation, part.reasons, levels = recurrences.solved(recursion, self._writer)
            part.levels, part.is_guess = list(levels), not recursion.is_proved
        if branch.factor.is_constant:
            part.count, inner = "a fixed number of calls", around
        else:
            inner = _Around((_Repeats(self._count_repeats(part, branch, around, "calls")),))
        if branch.step.rule == RecursionRule.DIVIDE:
            starts = around.repeats[0].runs
            depth = recursion.depth if recursion else branch.factor.log()
            inner = _Around((*inner.repeats, _Repeats(starts * depth, "level"), _Repeats(starts)))
        function = recursion.function if recursion else branch.step.function
        part.parts = self._with_free_work(self.parts(branch.inner, inner), function.module, function.body)

    def _recursion(self, branch: Branch) -> Recursion | None:
        """None where a callee's summary gave the step, or where an estimate has cut the recursion's cost down."""
        found = self._derivation.recursions.get(branch.step.node, ())
        return next((one for one in found if one.calls == branch.factor and one.cost <= branch.cost), None)

    def _count_repeats(self, part: Part, branch: Branch, around: _Around, noun: str) -> Bound:
        """Says how many passes or calls there are, and gives their number in the whole call."""
        writer, each = self._writer, branch.factor
        most = tidy(around.repeats[0].runs * each)
        if branch.own_charges:
            count = tidy(total(charge.bound for charge in branch.own_charges))
        else:
            # A callee's summary keeps only its costliest charges.
            count = most if most <= branch.cost else branch.cost
        repeats = around.fitting(each, count)
        if repeats is None and not branch.own_charges:
            part.count = f"at most {writer.factor(count)} {noun} in all"
        elif repeats is None:
            part.count = f"{writer.factor(count)} {noun} in all{self._not(most, count, around)}"
            self._add_saving(part, branch, around)
        elif repeats.runs.is_constant:
            part.count = f"{writer.factor(count)} {noun}" + " over all levels" * around.is_dividing
        else:
            product = f"{writer.factor(repeats.runs)} {repeats.unit}s × {writer.factor(each)} {noun}"
            part.count = f"{product} = {writer.formula(count)}"
        return count

    def _fill_call(self, part: Part, branch: Branch, around: _Around) -> None:
        inner = branch.inner
        self._count_runs(part, branch, around, argues=not inner)
        part.parts = self.parts(inner, around)
        if callee := self._summary.callees.get(branch.step.node) or (inner and inner[0].step.function):
            is_named = bool(callee.name) and callee.qualified_name in branch.step.text
            part.callee = self._writer.definition(callee) if is_named else None
        part.is_guess = not inner

    def _fill_operation(self, part: Part, branch: Branch, around: _Around) -> None:
        use, operand = self._summary.operations.get(branch.step.node), branch.charges[0].operand
        kind = use.kind if use and use.name == branch.step.rule else operand.kind if operand else None
        part.reasons += filter(None, [sentences.of_costly_operation(branch.step.rule, kind)])
        self._count_runs(part, branch, around, argues=True)

    def _count_runs(self, part: Part, branch: Branch, around: _Around, argues: bool) -> None:
        """`argues` is false where the parts inside it say why it is less than a product."""
        writer, each = self._writer, branch.factor
        repeats = around.fitting(each, branch.cost)
        if repeats is None:
            most = tidy(around.repeats[0].runs * each)
            if around.repeats[0].runs.sizes:
                part.count = f"{writer.big_o(branch.cost)} in all{self._not(most, branch.cost, around)}"
            if argues:
                self._add_saving(part, branch, around)
        elif repeats.runs.sizes:
            part.count = f"{writer.factor(repeats.runs)} {repeats.unit}s × {writer.big_o(each)}"
        elif around.is_dividing:
            part.count = f"{writer.big_o(each)} over all levels"

    def _not(self, product: Bound, actual: Bound, around: _Around) -> str:
        """The product that a reader would expect, if that is more and takes no new letter."""
        writer = self._writer
        if around.is_dividing or not actual.growth < product.growth or not writer.has_letters_for(product):
            return ""
        return f", not {writer.formula(product)}"

    def _add_saving(self, part: Part, branch: Branch, around: _Around) -> None:
        if saving := branch.saving:
            part.reasons.append(sentences.of_saving(saving))
        elif around.is_dividing:
            part.reasons.append(_SHRINKING)
        elif self._summary.time_basis == "estimated" and around.repeats[0].runs.sizes:
            part.reasons.append(_NOT_MULTIPLIED)

    def _with_free_work(self, parts: list[Part], module: ir.Module, code: list[ir.Node]) -> list[Part]:
        return sorted(parts + self.free_work.parts_in(module, code), key=source_order)


def _stands_in(branch: Branch, other: Branch) -> bool:
    """Whether it is written in the body of a loop that stands beside it in the tree."""
    loop, step = other.step.node, branch.step
    is_loop = isinstance(loop, ir.Loop | ir.ForEach) and other.step.function is step.function and other.step.repeats
    return is_loop and any(holds(statement, step.node) for statement in getattr(loop, "body", ()))
