"""The model's answers added to a report. A derived bound and a detected algorithm always stand."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bigolens.bounds import algebra
from bigolens.bounds.notation import Naming, growth_class
from bigolens.inference.growths import GROWTHS
from bigolens.inference.messages import Estimate, Prediction, Unit
from bigolens.report import Algorithm, Complexity, FileReport, FunctionReport

_N = algebra.of(algebra.Size(algebra.Measure.NUMBER, "n"))


def join(report: FileReport, units: Sequence[Unit], predictions: Sequence[Prediction]) -> FileReport:
    """A new report; the given one is left as it is."""
    report = replace(report, functions=list(report.functions), classes=list(report.classes))
    # Helpers come before their callers, and methods before their class.
    for unit, prediction in sorted(zip(units, predictions, strict=True), key=lambda pair: len(pair[0].helpers)):
        theirs = {each.name for helper in unit.helpers for each in report.functions[helper].algorithms}
        found = [Algorithm(name, round(confidence, 2)) for name, confidence in prediction.algorithms.items()]
        own = [each for each in found if each.name not in theirs]
        report.algorithms = _extended(report.algorithms, found)
        if unit.kind == "class":
            owner = report.classes[unit.position]
            report.classes[unit.position] = replace(owner, algorithms=_extended(owner.algorithms, found))
        elif unit.kind == "function":
            report.functions[unit.position] = _joined(report.functions[unit.position], prediction, own)
        elif report.program:
            report.program = _joined(report.program, prediction, own)
    return report


def _extended(known: list[Algorithm], found: Iterable[Algorithm]) -> list[Algorithm]:
    names = {each.name for each in known}
    return known + [each for each in found if each.name not in names]


def _joined(function: FunctionReport, prediction: Prediction, algorithms: list[Algorithm]) -> FunctionReport:
    time, space = _estimated(function.time, prediction.time), _estimated(function.space, prediction.space)
    if time.growth in GROWTHS and space.growth in GROWTHS and GROWTHS[space.growth] > GROWTHS[time.growth]:
        # Nothing fills more memory than it has time for, so the estimates contradict each other or the analysis.
        time, space = (
            each if each.growth == own.growth else own for each, own in ((time, function.time), (space, function.space))
        )
    overruled = [
        f"the model estimates {new.expression} {name}, where the rules alone would guess {old.expression}"
        for name, old, new in (("time", function.time, time), ("space", function.space, space))
        if old.growth != new.growth
    ]
    return replace(
        function,
        time=time,
        space=space,
        algorithms=_extended(function.algorithms, algorithms),
        assumptions=function.assumptions + overruled,
    )


def _estimated(bound: Complexity, estimate: Estimate | None) -> Complexity:
    if not estimate or bound.basis != "estimated":
        return bound
    bound = replace(bound, confidence=round(estimate.confidence, 2))
    if estimate.growth == bound.growth or not (growth := GROWTHS.get(estimate.growth)):
        return bound
    formula = algebra.exponential(2.0, _N) if growth.exponential else algebra.ONE
    for factor, power in ((_N, growth.degree), (_N.log(), growth.logs)):
        formula *= factor**power if power else algebra.ONE
    return replace(
        bound,
        expression=Naming([formula], [], "").expression(formula),
        variables={} if formula.is_constant else {"n": "the size of the input"},
        growth=estimate.growth,
        growth_class=growth_class(growth),
    )
