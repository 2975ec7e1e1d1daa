"""The model's answers added to a report. A derived bound always stands."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from bigolens.inference.growths import GROWTHS
from bigolens.inference.messages import Estimate, Prediction, Unit
from bigolens.inference.regrowth import with_growth
from bigolens.report import LEARNED_ALGORITHMS, Algorithm, Complexity, FileReport, FunctionReport


def join(report: FileReport, units: Sequence[Unit], predictions: Sequence[Prediction]) -> FileReport:
    """A new report; the given one is left as it is."""
    before = report
    report = replace(report, functions=list(map(replace, report.functions)), classes=list(map(replace, report.classes)))
    report.program = report.program and replace(report.program)
    # Helpers come before their callers, and methods before their class.
    for unit, prediction in sorted(zip(units, predictions, strict=True), key=lambda pair: len(pair[0].helpers)):
        found = [Algorithm(name, round(confidence, 2)) for name, confidence in prediction.algorithms.items()]
        report.algorithms = _extended(report.algorithms, found)
        if unit.kind == "class":
            owner = report.classes[unit.position]
            owner.algorithms = _extended(owner.algorithms, found)
        elif function := report.functions[unit.position] if unit.kind == "function" else report.program:
            _estimate(function, prediction)
            _name(function, found, unit, prediction, report.functions)
    _withdraw_replaced(report, before, units, predictions)
    return report


def _name(
    function: FunctionReport,
    found: list[Algorithm],
    unit: Unit,
    prediction: Prediction,
    functions: list[FunctionReport],
) -> None:
    """A helper's algorithm is its caller's only if the caller does a part of it, or is its entry point."""
    theirs = {each.name for helper in unit.helpers for each in functions[helper].algorithms}
    own = [each for each in found if each.name not in theirs or each.name in prediction.own]
    function.algorithms = _extended(function.algorithms, own)
    learned = [each for each in function.algorithms if each.name in LEARNED_ALGORITHMS]
    for entry in unit.entry_points:
        functions[entry].algorithms = _extended(functions[entry].algorithms, learned)


def _withdraw_replaced(
    report: FileReport, before: FileReport, units: Sequence[Unit], predictions: Sequence[Prediction]
) -> None:
    """A name leaves a class or the file when it has left each of the functions that had it."""
    wrong_at_top: set[str] = set()
    for unit, prediction in zip(units, predictions, strict=True):
        if unit.kind == "program" and not unit.helpers:
            wrong_at_top.update(prediction.replaced)
        elif unit.kind == "function" and prediction.replaced:
            names = {each.name for each in report.functions[unit.position].algorithms}
            wrong = names.intersection(prediction.replaced) if names.issuperset(_learned(prediction)) else set()
            # A helper has a detector's name for being a part of what was misread.
            for at in (unit.position, *unit.helpers, *unit.entry_points):
                report.functions[at].algorithms = _without(report.functions[at].algorithms, wrong)
    pairs = list(zip(before.functions, report.functions, strict=True))
    for owner in report.classes:
        methods = [(old, new) for old, new in pairs if owner.span[:2] <= old.span[:2] < owner.span[2:]]
        owner.algorithms = _without(owner.algorithms, _gone(methods, ()))
    report.withdrawn = sorted(_gone(pairs, wrong_at_top))
    report.algorithms = _without(report.algorithms, report.withdrawn)


def _learned(prediction: Prediction) -> set[str]:
    return prediction.algorithms.keys() & LEARNED_ALGORITHMS


def _gone(pairs: list[tuple[FunctionReport, FunctionReport]], also: Collection[str]) -> set[str]:
    had = {each.name for old, _ in pairs for each in old.algorithms}
    return had.union(also) - {each.name for _, new in pairs for each in new.algorithms}


def _extended(known: list[Algorithm], found: Iterable[Algorithm]) -> list[Algorithm]:
    """A learned name says most, so it goes first."""
    names = {each.name for each in known}
    added = [each for each in found if each.name not in names]
    return sorted(known + added, key=lambda each: each.name not in LEARNED_ALGORITHMS)


def _without(known: list[Algorithm], names: Collection[str]) -> list[Algorithm]:
    return [each for each in known if each.name not in names]


def _estimate(function: FunctionReport, prediction: Prediction) -> None:
    letters = function.time.variables or function.space.variables
    time = _estimated(function.time, prediction.time, letters)
    space = _estimated(function.space, prediction.space, letters)
    if time.growth in GROWTHS and space.growth in GROWTHS and GROWTHS[space.growth] > GROWTHS[time.growth]:
        # Nothing fills more memory than it has time for, so the estimates contradict each other or the analysis.
        time, space = (
            each if each.growth == own.growth else own for each, own in ((time, function.time), (space, function.space))
        )
    function.assumptions = function.assumptions + [
        f"the model estimates {new.expression} {name}, where the rules alone would guess {old.expression}"
        for name, old, new in (("time", function.time, time), ("space", function.space, space))
        if old.growth != new.growth
    ]
    function.time, function.space = time, space


def _estimated(bound: Complexity, estimate: Estimate | None, letters: dict[str, str]) -> Complexity:
    if not estimate or bound.basis != "estimated":
        return bound
    bound = replace(bound, confidence=round(estimate.confidence, 2))
    if estimate.growth == bound.growth or not (growth := GROWTHS.get(estimate.growth)):
        return bound
    return with_growth(bound, growth, letters)
