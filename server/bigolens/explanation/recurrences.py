"""A recursion's equation, and the argument that solves it. Where the equation is not known, only the argument."""

import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from bigolens.bounds.algebra import ONE, Bound, Exp, Size, of, tidy
from bigolens.cost.derivation import PROBLEM, Recursion
from bigolens.cost.summary import RecursionRule
from bigolens.explanation.writer import Writer
from bigolens.report import Level

_LEVELS_SHOWN = 3
_POWERS = {1: "", 2: "²", 3: "³"}


class Solved(NamedTuple):
    equation: str
    reasons: list[str]
    levels: tuple[Level, ...] = ()


def solved(recursion: Recursion, writer: Writer) -> Solved:
    if not recursion.is_proved or recursion.calls.is_constant:
        return Solved("", [])
    return _Solver(recursion, writer).solve()


class _Solver:
    def __init__(self, recursion: Recursion, writer: Writer) -> None:
        self._recursion = recursion
        self._writer = writer
        self._width = sum(one.times for one in recursion.subproblems)
        self._first_work = self._work_on(recursion.whole)
        self._is_product = tidy(recursion.calls * self._first_work) == recursion.cost
        """Whether the cost is the number of calls times the most that one does."""

    def solve(self) -> Solved:
        match self._recursion.rule:
            case RecursionRule.DIVIDE:
                return self._divided()
            case RecursionRule.PARTITION:
                return self._partitioned()
            case RecursionRule.STRUCTURAL:
                return self._structural()
            case RecursionRule.MEMOISED:
                return self._memoised()
            case RecursionRule.MARKED:
                return Solved("", ["A call marks its state, and marked states are skipped, so each gets one call."])
            case RecursionRule.BACKTRACKING | RecursionRule.OVERLAPPING | RecursionRule.BRANCHING:
                return self._branching()
            case _:
                return self._chain()

    def _work_on(self, problem: Bound) -> Bound:
        return self._recursion.work.substitute({PROBLEM: problem}.get)

    def _variable(self, is_work_fixed: bool) -> tuple[str, str]:
        """The letter for one call's problem, and its definition. The whole's own letter serves unless it is taken."""
        whole = self._recursion.whole
        is_taken = is_work_fixed and bool(whole.sizes & self._recursion.work.sizes)
        first = self._writer.formula(whole)
        if _as_size(whole) and not is_taken:
            return first, ""
        letter = self._writer.spare_letter("sdxyz")
        return letter, f"Here {letter} is the size of one call's problem, which starts as {first}."

    def _equation(self, letter: str, calls: str, work: str, definition: str, *reasons: str) -> Solved:
        solution = self._writer.big_o(self._recursion.cost)
        whole = self._writer.formula(self._recursion.whole)
        equation = f"T({letter}) = {calls} + {work}, so T({whole}) = {solution}"
        return Solved(equation, [reason for reason in (definition, *reasons) if reason])

    def _divided(self) -> Solved:
        recursion, writer = self._recursion, self._writer
        depth = writer.factor(recursion.depth)
        if not all(one.ratio for one in recursion.subproblems):
            if self._width > 1 and recursion.calls == recursion.depth:
                return Solved("", [f"There are {depth} levels, and only a few calls on each go further down."])
            return Solved("", [f"The problem keeps shrinking by a factor, so there are {depth} levels."])
        letter, definition = self._variable(is_work_fixed=True)
        parts = Counter[Fraction]()
        for one in recursion.subproblems:
            parts[Fraction(one.ratio).limit_denominator(100)] += round(one.times)
        calls = " + ".join(_times(count, f"T({_scaled(ratio, letter)})") for ratio, count in parts.items())
        work = writer.formula_with(recursion.work, PROBLEM, letter)
        found = self._equation(letter, calls, work, definition, self._master_theorem())
        return found._replace(levels=self._levels(parts, letter)) if not definition else found

    def _master_theorem(self) -> str:
        recursion, writer = self._recursion, self._writer
        depth, calls, work = writer.factor(recursion.depth), writer.factor(recursion.calls), self._first_work
        levels = f"Dividing ends after {depth} levels"
        if self._width == 1 and self._is_product:
            return f"{levels}, with one call of {writer.big_o(work)} on each."
        if PROBLEM not in recursion.work.sizes:
            return f"{levels}, and the last holds most of the {calls} calls. Each does {writer.big_o(work)} work."
        if len(recursion.work.terms) > 1:
            return f"{levels}, whose work adds up over {calls} calls."
        if tidy(work * recursion.depth) == recursion.cost:
            each = writer.formula(work)
            return f"{levels}. The calls on one level do O({each}) work together: {depth} levels of {each}."
        if work == recursion.cost:
            return f"{levels}. Each does a fraction of the work of the one above, so the first call outweighs the rest."
        return f"{levels}. The calls multiply faster than their work shrinks, so the last level outweighs the rest."

    def _levels(self, parts: Counter[Fraction], letter: str) -> tuple[Level, ...]:
        """Only for equal parts, and work that is a plain power of their size."""
        recursion = self._recursion
        power = next((power for power in _POWERS if recursion.work == of(PROBLEM) ** power), 0)
        if len(parts) > 1 or not (power or recursion.work.is_constant):
            return ()
        ((ratio, width),) = parts.items()
        growth = width * ratio**power
        most = max(Fraction(1), growth ** (_LEVELS_SHOWN + 1))
        rows = []
        for level in range(_LEVELS_SHOWN):
            work = _scaled(growth**level, letter + _POWERS[power]) if power else str(width**level)
            share = float(growth**level / most)
            rows.append(Level(str(level), str(width**level), _scaled(ratio**level, letter), work, share))
        leaves = self._writer.formula(recursion.calls if width > 1 else ONE)
        last_share = float(growth ** (_LEVELS_SHOWN + 1) / most)
        return (*rows, Level(self._writer.formula(recursion.depth), leaves, "1", leaves, last_share))

    def _partitioned(self) -> Solved:
        worst = "At worst each call splits off one item and leaves all the others to the next"
        if not self._is_product:
            return Solved("", [f"{worst}."])
        letter, definition = self._variable(is_work_fixed=False)
        work = self._writer.formula(self._first_work)
        if definition or self._first_work.is_constant:
            return self._equation(letter, f"T({letter} − 1)", work, definition, f"{worst}.")
        even = f"Even splits would give 2T({letter}/2) + {letter} = O({letter} log {letter}), but that is not certain."
        is_linear = self._recursion.work == of(PROBLEM) and self._width == 2
        levels = f"{worst}: {letter} levels of up to {work}."
        return self._equation(letter, f"T({letter} − 1)", work, "", levels, even * is_linear)

    def _structural(self) -> Solved:
        reason = "Each call goes down to a part that no other call gets, so there is one call for each node."
        if not self._is_product or self._width > 2 or self._recursion.whole.sizes & self._recursion.work.sizes:
            return Solved("", [reason])
        letter, definition = self._variable(is_work_fixed=True)
        work = self._writer.formula(self._recursion.work)
        if self._width == 1:
            worst = "Each call goes down one link, and at worst all the nodes lie on one path."
            return self._equation(letter, f"T({letter} − 1)", work, definition, worst)
        return self._equation(letter, f"T(left) + T({letter} − 1 − left)", work, definition, reason)

    def _memoised(self) -> Solved:
        recursion, writer = self._recursion, self._writer
        reason = "Each state is solved once. Any later call for it only reads the stored result, which is O(1)."
        if not self._is_product:
            return Solved("", [reason])
        states, work = writer.factor(recursion.calls), writer.big_o(recursion.work)
        return Solved(f"T = {states} states × {work} for each = {writer.big_o(recursion.cost)}", [reason])

    def _chain(self) -> Solved:
        recursion, writer = self._recursion, self._writer
        if self._width != 1 or not recursion.subproblems[0].step or not self._is_product:
            return Solved("", [])
        letter, definition = self._variable(is_work_fixed=False)
        reason = f"One call leads to the next: {writer.factor(recursion.calls)} levels"
        reason += f" of up to {writer.formula(recursion.work)}." if recursion.work.sizes else " of O(1)."
        return self._equation(letter, self._steps_down(letter), writer.formula(recursion.work), definition, reason)

    def _branching(self) -> Solved:
        recursion, writer = self._recursion, self._writer
        power = _as_power(recursion.calls)
        if power is None:
            return Solved("", ["The depth is fixed, and each level multiplies the calls by its number of choices."])
        letter, definition = self._variable(is_work_fixed=True)
        if self._width < math.inf:
            calls, choices = self._steps_down(letter), f"Each call makes up to {self._width:g} more"
        elif power.base is None:
            calls, choices = f"{letter}·T({letter} − 1)", "Each level has one choice fewer than the one above"
        elif isinstance(power.base, Bound):
            width = writer.factor(power.base)
            calls, choices = f"{width}·T({letter} − 1)", f"Each call makes up to {width} more"
        elif any(one.step for one in recursion.subproblems):
            # The count is that of subsets, which this form of call does not bear out.
            return Solved("", [])
        else:
            calls, choices = f"T({letter} − 1) + … + T(0)", "Each call makes at most one for each smaller problem"
        depth, count = writer.factor(recursion.depth), writer.factor(recursion.calls)
        reasons = [f"{choices}, and there are {depth} levels, so the calls multiply up to {count}."]
        if recursion.rule is RecursionRule.OVERLAPPING:
            reasons.append("Many have the same arguments, and nothing remembers their results.")
        if not self._is_product:
            return Solved("", reasons)
        return self._equation(letter, calls, writer.formula(recursion.work), definition, *reasons)

    def _steps_down(self, letter: str) -> str:
        """A call whose step is not known is one level further down."""
        parts = Counter[float]()
        for one in self._recursion.subproblems:
            parts[one.step or 1] += round(one.times)
        return " + ".join(_times(count, f"T({letter} − {step:g})") for step, count in parts.items())


def _as_size(bound: Bound) -> Size | None:
    return next((size for size in bound.sizes if bound == of(size)), None)


def _as_power(bound: Bound) -> Exp | None:
    return next((atom for term in bound.terms for atom, _ in term if isinstance(atom, Exp)), None)


def _times(count: int, text: str) -> str:
    return text if count == 1 else f"{count}{text}"


def _scaled(ratio: Fraction, text: str) -> str:
    """`2n/3`."""
    return _times(ratio.numerator, text) + (f"/{ratio.denominator}" if ratio.denominator > 1 else "")
