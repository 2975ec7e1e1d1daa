"""Turns an analysis into the units that the model is asked about."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from bigolens import ir
from bigolens.bounds.algebra import Bound, Growth, total, without_guesses
from bigolens.cost.summary import Charge, StepKind, Summary
from bigolens.inference import tokens
from bigolens.inference.doubts import doubts_of
from bigolens.inference.entry_points import entry_points
from bigolens.inference.growths import choice_of, choices_from
from bigolens.inference.messages import Setting, Unit
from bigolens.report import FunctionReport

if TYPE_CHECKING:
    from bigolens.analysis import Analysis

_LINEAR = Growth(False, 1, 0)
_MOST_HELPERS = 12
_MOST_METHODS = 40
_LONGEST_EXERCISE = 12
"""In functions."""


def units_of(analysis: Analysis) -> list[Unit]:
    """Only what has a bound to estimate, or enough structure to be an algorithm."""
    return Units(analysis).needing_model()


class Units:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._positions = {function: position for position, function in enumerate(analysis.summaries)}
        self._written: dict[Summary, tuple[str, str]] = {}

    def needing_model(self) -> list[Unit]:
        analysis = self._analysis
        functions = [
            self.function(position, summary)
            for position, summary in enumerate(analysis.summaries.values())
            if _is_estimated(summary) or _repeats(summary)
        ]
        classes = [
            unit for position, each in enumerate(analysis.module.classes) if (unit := self._class(position, each))
        ]
        program = analysis.program
        is_asked = _is_estimated(program) or (_repeats(program) and program.function not in self._positions)
        return [*functions, *classes, *([self.program()] if is_asked else [])]

    def program(self) -> Unit:
        unit = self._unit(0, self._analysis.program, Setting.PROGRAM)
        unit.kind = "program"
        unit.names_algorithms &= self._analysis.program.function not in self._positions
        return unit

    def function(self, position: int, summary: Summary) -> Unit:
        return self._unit(position, summary, self._setting)

    def _unit(self, position: int, summary: Summary, setting: Setting) -> Unit:
        reached = self._reached(summary)
        unit = Unit("function", position, *self._texts(reached), names_algorithms=_repeats(summary), setting=setting)
        unit.helpers = [self._positions[helper.function] for helper in reached[1:]]
        if unit.names_algorithms:
            unit.entry_points = [self._positions[each] for each in self._entry_points.get(summary.function, ())]
        facts = [f"reads:{summary.reads_input}", f"unknown:{bool(summary.unknown_calls)}"]
        for name, bound, basis in (
            ("time", summary.time, summary.time_basis),
            ("space", summary.space, summary.space_basis),
        ):
            least = bound.growth
            if basis == "estimated":
                least = min(least, _least_time(summary) if name == "time" else summary.certain_space.growth)
                # In a project, one of two nested loops often runs over parts or settings, unless it has a finding.
                floor = min(least, _LINEAR) if setting is Setting.PROJECT and not self._has_finding(summary) else least
                setattr(unit, name, list(choices_from(floor, bound.growth)))
            facts += [f"{name}:{choice_of(bound.growth)}", f"{name}>{choice_of(least)}", f"{name}:{basis}"]
        facts += sorted({f"recursion:{each.recursion}" for each in reached})
        if _is_estimated(summary):
            facts += [f"setting:{unit.setting}", *sorted(doubts_of(summary, self._report_of(summary)))]
        unit.facts = " ".join(tokens.UNIT_FACT + fact.replace(" ", "") for fact in facts)
        return unit

    def _has_finding(self, summary: Summary) -> bool:
        report = self._report_of(summary)
        return report is not None and any(each.priority for each in report.findings)

    def _report_of(self, summary: Summary) -> FunctionReport | None:
        position = self._positions.get(summary.function)
        return None if position is None else self._analysis.report.functions[position]

    def _class(self, position: int, owner: ir.Class) -> Unit | None:
        summaries = self._analysis.summaries
        methods = [summaries[each] for overloads in owner.methods.values() for each in overloads if each in summaries]
        if owner.fields and 2 <= len(methods) <= _MOST_METHODS:
            positions = [self._positions[each.function] for each in methods]
            return Unit("class", position, *self._texts(methods), positions)
        return None

    def _reached(self, summary: Summary) -> list[Summary]:
        """The function, then its helpers in this file, nearest first."""
        reached = [summary]
        seen = {summary.function}
        for each in reached:
            for callee in (*each.callees.values(), *self._closures.get(each.function, ())):
                if callee not in seen and callee in self._positions and len(reached) <= _MOST_HELPERS:
                    seen.add(callee)
                    reached.append(self._analysis.summaries[callee])
        return reached

    @cached_property
    def _closures(self) -> dict[ir.Function, list[ir.Function]]:
        closures: dict[ir.Function, list[ir.Function]] = {}
        for function in self._positions:
            if function.outer and function.outer.name:
                closures.setdefault(function.outer, []).append(function)
        return closures

    @cached_property
    def _setting(self) -> Setting:
        module, summaries = self._analysis.module, self._analysis.summaries
        callees = (callee for summary in summaries.values() for callee in summary.callees.values())
        stands_alone = len(summaries) <= _LONGEST_EXERCISE and all(callee.module is module for callee in callees)
        return Setting.EXERCISE if stands_alone else Setting.PROJECT

    @cached_property
    def _entry_points(self) -> dict[ir.Function, list[ir.Function]]:
        return entry_points(self._analysis.summaries)

    def _texts(self, summaries: Iterable[Summary]) -> tuple[list[str], list[str]]:
        texts = []
        for summary in summaries:
            if summary not in self._written:
                self._written[summary] = tokens.write(summary, self._positions), _source(summary.function)
            texts.append(self._written[summary])
        return [body for body, _ in texts], [source for _, source in texts]


def _is_estimated(summary: Summary) -> bool:
    return "estimated" in (summary.time_basis, summary.space_basis)


def _repeats(summary: Summary) -> bool:
    function = summary.function
    return bool(summary.recursion) or any(function.start <= loop.start < function.end for loop in summary.loops)


def _least_time(summary: Summary) -> Growth:
    return min(total(map(_certain_part, summary.charges)).growth, summary.certain_time.growth)


def _certain_part(charge: Charge) -> Bound:
    """What a charge costs even if each guessed loop, recursion and container in it turns out to be free."""
    guessed = [step.is_guess for step in charge.steps]
    if charge.operand and not charge.operand.kind_is_certain and charge.steps[-1].kind is StepKind.OPERATION:
        guessed[-1] = True
    if not any(guessed):
        return without_guesses(charge.bound)
    # Across a guess the factors may be amortised, so each is certain only by itself.
    return without_guesses(
        total(step.factor for step, is_guess in zip(charge.steps, guessed, strict=True) if not is_guess)
    )


def _source(function: ir.Function) -> str:
    module, position, pieces = function.module, function.start, []
    for start, end in module.comments[bisect_left(module.comments, (position,)) :]:
        if start >= function.end:
            break
        pieces.append(module.text(position, start))
        position = end
    return "".join(pieces) + module.text(position, function.end)
