"""A part for each step of the charges.

A part's cost is the sum of the charges that run through it, so the tree adds up to the bound.
"""

from collections.abc import Sequence

from bigolens import ir
from bigolens.bounds.algebra import tidy, total
from bigolens.cost.derivation import Derivation, Recursion
from bigolens.cost.summary import LoopRule, RecursionRule, Step, StepKind, Summary
from bigolens.explanation import arithmetic, recurrences, sentences
from bigolens.explanation.arithmetic import Around, Count, Division
from bigolens.explanation.branches import Branch, branches_of, nested
from bigolens.explanation.free_work import FreeWork
from bigolens.explanation.writer import Writer, source_order
from bigolens.facts.syntax import BLOCKS, excerpt, holds, statements_in
from bigolens.report import Account, Part
from bigolens.reporting import doubt_text, lacks_subject, step_text

_MOST_PARTS = 10


def account(summary: Summary, derivation: Derivation, writer: Writer) -> Account:
    bound = writer.big_o(summary.time)
    tree, branches = _Tree(summary, derivation, writer), branches_of(summary.charges)
    if branches:
        branches = tree.placed(branches, Around())
        parts, conclusion = tree.parts(branches), writer.sum_of([one.cost for one in branches], summary.time)
    else:
        parts = tree.with_free_work([], summary.function.module, summary.function.body)
        conclusion = f"No loop, recursion or {'known ' * bool(summary.unknown_calls)}call grows with the input."
    return Account(bound, conclusion, parts, writer.take_letters())


class _Tree:
    def __init__(self, summary: Summary, derivation: Derivation, writer: Writer) -> None:
        self._summary = summary
        self._derivation = derivation
        self._writer = writer
        self._free_work = FreeWork(summary, writer)
        self._arounds: dict[Branch, Around] = {}

    def placed(self, branches: list[Branch], around: Around, guests: Sequence[Branch] = ()) -> list[Branch]:
        """A guest keeps what was around it where it was charged."""
        self._arounds |= dict.fromkeys(branches, around)
        return nested([*branches, *guests])

    def parts(self, branches: list[Branch], host: Branch | None = None) -> list[Part]:
        ranked = sorted(branches, key=self._is_dominant, reverse=True)
        others = ranked[_MOST_PARTS:] if len(ranked) > _MOST_PARTS + 1 else []
        parts = [self._part(branch, host, branches) for branch in branches if branch not in others]
        if others:
            cost = self._writer.big_o(tidy(total(one.cost for one in others)))
            parts.append(Part(f"{len(others)} more parts", cost=cost, is_dominant=any(map(self._is_dominant, others))))
        return parts

    def with_free_work(self, parts: list[Part], module: ir.Module, code: list[ir.Node]) -> list[Part]:
        return sorted(parts + self._free_work.parts_in(module, code), key=source_order)

    def _is_dominant(self, branch: Branch) -> bool:
        return not branch.cost.terms.isdisjoint(self._summary.time.terms)

    def _inside(self, branch: Branch, around: Around) -> list[Part]:
        return self.parts(self.placed(branch.inner, around, branch.guests), branch)

    def _part(self, branch: Branch, host: Branch | None, siblings: list[Branch]) -> Part:
        step, around = branch.step, self._arounds[branch]
        part = Part(_text(step), self._writer.place(step.function.module, step.node), is_guess=step.is_guess)
        part.cost, part.is_dominant = self._writer.big_o(branch.cost), self._is_dominant(branch)
        if step.kind is StepKind.RECURSION:
            self._fill_recursion(part, branch, around)
        elif step.repeats:
            self._fill_loop(part, branch, around)
        elif step.kind is StepKind.CALL:
            self._fill_call(part, branch, around)
        else:
            self._fill_operation(part, branch, around)
        if host and branch in host.guests:
            part.count = _as_total(part, branch, around)
            part.reasons.append(_why_once(branch, host.step))
        elif recursion := next((other.step for other in siblings if _is_in_recursion(step, other.step)), None):
            part.reasons.append(_why_once(branch, recursion))
        return part

    def _fill_loop(self, part: Part, branch: Branch, around: Around) -> None:
        step, counted = branch.step, self._summary.loops.get(branch.step.node)
        if step.rule == LoopRule.CASES:
            part.count = "each test case is costed by itself"
        elif branch.factor.sizes:
            around = self._count_repeats(part, branch, around, "passes")
            if not part.reasons:
                part.reasons += filter(None, [sentences.of_loop(step.rule)])
        elif branch.own_charges or (counted and counted.trips.sizes) or step.is_guess:
            part.count, part.is_guess = "its passes are not counted", True
            part.reasons.append(sentences.NOT_MULTIPLIED)
        else:
            part.count = "a fixed number of passes"
            part.reasons.append(sentences.FIXED_LOOP)
        part.parts = self.with_free_work(self._inside(branch, around), step.function.module, [step.node])

    def _fill_recursion(self, part: Part, branch: Branch, around: Around) -> None:
        recursion, inner = self._recursion(branch), around
        if recursion:
            part.equation, part.reasons, levels = recurrences.solved(recursion, self._writer)
            part.levels, part.is_guess = list(levels), not recursion.is_proved
        if branch.factor.sizes:
            inner = self._count_repeats(part, branch, around, "calls")
        else:
            part.count = "a fixed number of calls" if recursion else "its calls are not counted"
        if branch.step.rule == RecursionRule.DIVIDE:
            division = Division(around.runs, recursion.depth, recursion.whole) if recursion else None
            inner = Around(inner.runs, division, shrinks=True)
        function = recursion.function if recursion else branch.step.function
        part.parts = self.with_free_work(self._inside(branch, inner), function.module, function.body)

    def _recursion(self, branch: Branch) -> Recursion | None:
        """None where a callee's summary gave the step, or where an estimate has cut the recursion's cost down."""
        found = (one.resolved(self._writer.merged) for one in self._derivation.recursions.get(branch.step.node, ()))
        return next((one for one in found if one.calls == branch.factor and one.cost <= branch.cost), None)

    def _count_repeats(self, part: Part, branch: Branch, around: Around, noun: str) -> Around:
        """Gives what is around the parts inside it."""
        count = arithmetic.of_repeats(branch, around, noun, self._writer)
        self._show_count(part, count, branch, around)
        return around.repeated(count.amount)

    def _fill_call(self, part: Part, branch: Branch, around: Around) -> None:
        inner, count = branch.inner, arithmetic.of_runs(branch, around, self._writer)
        # The parts inside it give the argument for a total.
        self._show_count(part, count._replace(is_total=count.is_total and not inner), branch, around)
        part.parts, part.is_guess = self._inside(branch, around), not inner
        candidates = (self._summary.callees.get(branch.step.node), *(one.step.function for one in inner))
        callee = next((one for one in candidates if one and f"`{one.qualified_name}`" in part.text), None)
        part.callee = self._writer.definition(callee) if callee and callee.name else None

    def _fill_operation(self, part: Part, branch: Branch, around: Around) -> None:
        use, operand = self._summary.operations.get(branch.step.node), branch.charges[0].operand
        kind = use.kind if use and use.name == branch.step.rule else operand.kind if operand else None
        part.reasons += filter(None, [sentences.of_costly_operation(branch.step.rule, kind)])
        self._show_count(part, arithmetic.of_runs(branch, around, self._writer), branch, around)

    def _show_count(self, part: Part, count: Count, branch: Branch, around: Around) -> None:
        part.count = count.text
        if not count.is_total:
            return
        if saving := branch.saving:
            part.reasons.append(sentences.of_saving(saving))
        elif around.shrinks:
            part.reasons.append(sentences.SHRINKING)
        elif self._summary.time_basis == "estimated":
            part.reasons.append(sentences.NOT_MULTIPLIED)


def _text(step: Step) -> str:
    """A subscript has no name to be the subject of "finds a place in `ages`", so it stands there whole."""
    text, source = step_text(step), f"`{excerpt(step.function.module, step.node)}`"
    return f"{source} {text}" if lacks_subject(step, text) and source not in text else text


def _is_in_recursion(step: Step, other: Step) -> bool:
    """Whether its code is in the body of a recursion that only stands beside it in the tree."""
    is_solved = other.kind is StepKind.RECURSION and not other.is_guess
    return is_solved and other.function is step.function and step.kind is not StepKind.RECURSION


def _as_total(part: Part, branch: Branch, around: Around) -> str:
    """Under a loop that does not multiply it, a bare count would be read as that of each pass."""
    is_bare = around.runs.is_constant and branch.factor.sizes and not part.count.endswith(" in all")
    return f"{part.count or part.cost} in all" if is_bare or not part.count else part.count


def _why_once(branch: Branch, repeating: Step) -> str:
    recorded = branch.charges[0].recorded
    if recorded and recorded.doubt is None:
        return sentences.KEPT
    if recorded and recorded.doubt:
        return f"It is not multiplied, since {doubt_text(recorded.doubt, branch.step.function)}."
    loop = repeating.node
    if not isinstance(loop, ir.Loop | ir.ForEach):
        return sentences.PAID_ONCE
    inner = (getattr(one, name) for one in statements_in(loop.body) for name in BLOCKS.get(type(one), ()))
    around = (block for block in (loop.body, *inner) if any(holds(one, branch.step.node) for one in block))
    leaves = (isinstance(last, ir.Return) or (isinstance(last, ir.Jump) and last.breaks) for *_, last in around)
    return sentences.ON_THE_WAY_OUT if any(leaves) else sentences.PAID_ONCE
