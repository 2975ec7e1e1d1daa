"""Choosing among the functions that share a name: overloads by their parameters, overrides by their cost."""

from __future__ import annotations

from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Growth
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summary import Summary
from bigolens.facts.syntax import always_raises, method_call, path_of, takes
from bigolens.library import COLLECTIONS, SCALARS


def choose(run: Run, candidates: list[ir.Function], args: list[Value]) -> ir.Function:
    if len(candidates) == 1:
        return candidates[0]

    def fit(function: ir.Function) -> tuple[bool, int, bool, bool, bool]:
        params = function.params
        fits = takes(function, len(args))
        score = sum(_likeness(run, function, param, value) for param, value in zip(params, args, strict=False))
        # Overloads hand on to one another far more often than they call themselves.
        return fits, score, len(params) == len(args), not function.is_abstract, function is not run.frame.function

    return max(reversed(candidates), key=fit)


def _likeness(run: Run, function: ir.Function, param: ir.Param, value: Value) -> int:
    if param.type is None or value.kind is None:
        return 0
    kind, cls = run.definitions.meaning_of_type(function.module, param.type)
    if (value.declared is not None and value.declared.written.name == param.type.name) or (cls and cls is value.cls):
        return 3
    if kind == value.kind:
        return 2
    if kind is None:
        return 1
    is_alike = all((kind in family) == (value.kind in family) for family in (SCALARS, COLLECTIONS))
    return 0 if is_alike and "string" not in (kind, value.kind) else -3


def accepts(run: Run, function: ir.Function, args: list[Value]) -> bool:
    """Whether no argument is of another type than its parameter. A number may be converted to an instance."""
    return takes(function, len(args)) and None not in _fits(run, function, args)


def is_made_for(run: Run, function: ir.Function, args: list[Value]) -> bool:
    """Whether it accepts them, and names the type of an instance or collection among them."""
    return accepts(run, function, args) and any(_fits(run, function, args))


def _fits(run: Run, function: ir.Function, args: list[Value]) -> list[bool | None]:
    """For each argument: True where its type is named, False where it may fit, and None where it cannot."""
    fits: list[bool | None] = []
    for param, value in zip(function.params, args, strict=False):
        kind, cls = run.definitions.meaning_of_type(function.module, param.type) if param.type else (None, None)
        if kind is None or value.kind is None or (value.kind in SCALARS and (cls or kind in SCALARS)):
            fits.append(False)
        elif cls is not None:
            fits.append((value.cls is not None and cls in run.definitions.lineage(value.cls)) or None)
        else:
            fits.append(kind in COLLECTIONS if kind == value.kind or kind == "foreign" else None)
    return fits


class Override(NamedTuple):
    function: ir.Function
    has_rivals: bool = False
    is_shared: bool = True
    """False where even the cheapest has no cost that the others surely share."""


def shared_override(run: Run, cls: ir.Class, declared: ir.Function, args: list[Value]) -> Override:
    """The cheapest implementation, whose cost is what all of them share. It is an estimate if another costs more."""
    found = run.definitions.overrides(cls, declared.name)
    if found is None:
        run.assume(f"`{declared.qualified_name}` is overridden in too many places to read them")
        run.estimate(Doubt(Reason.UNREAD_OVERRIDES, declared.qualified_name))
    overrides = [choose(run, same_name, args) for same_name in found or ()]
    written = [function for function in (declared, *overrides) if not function.is_abstract]
    run.definitions.note_use(*written)
    candidates = [one for one in written if not always_raises(one.body) and not _forwards(one)] or written
    if len(candidates) < 2:
        return Override(candidates[0] if candidates else declared)
    summaries = {function: _summary(run, function) for function in candidates}
    cheapest, *others = sorted(candidates, key=lambda function: _growth(summaries[function]))
    if dearer := [one for one in others if not _is_covered(summaries[one], summaries[cheapest])]:
        costliest = dearer[-1].qualified_name
        run.estimate(Doubt(Reason.COSTLIER_OVERRIDE, costliest))
        run.assume(f"`{declared.name}` counts as its cheapest implementation; `{costliest}` may cost more")
    least = summaries[cheapest]
    is_proved = all(one is not None and one.time_basis == "derived" for one in summaries.values())
    is_sure = least is not None and (least.time.is_constant or (is_proved and least.time.growth.degree >= 1))
    return Override(cheapest, has_rivals=True, is_shared=is_sure or not dearer or _is_in_arguments(least))


def _is_in_arguments(summary: Summary | None) -> bool:
    names = {param.name for param in summary.function.params} if summary else set()
    return summary is not None and all(size.root in names and not size.path for size in summary.time.sizes)


def _forwards(method: ir.Function) -> bool:
    """A wrapper that only hands the call on, to another object or its base, costs what the other implementations do."""
    match method.body:
        case [ir.Return(value=only)] | [only] | [only, ir.Return(value=ir.Name(id=ir.THIS))]:
            call = method_call(only)
            return call is not None and call.name == method.name and path_of(call.receiver) not in ("", ir.THIS)
    return False


def _summary(run: Run, function: ir.Function) -> Summary | None:
    """None for one that leads back here, or has no bound."""
    summary = None if any(frame.function is function for frame in run.frames) else run.summaries.of(function)
    return summary if summary is not None and summary.time_basis != "unknown" else None


def _growth(summary: Summary | None) -> Growth:
    return Growth(True, 0, 0) if summary is None else summary.time.growth


def _is_covered(summary: Summary | None, by: Summary | None) -> bool:
    """The same growth is not enough, since one size may be a word's length and the other a table's."""
    if summary is None or by is None:
        return False
    return summary.time_basis == "derived" and summary.time <= by.time and summary.space <= by.space
