"""A measurement as text for a terminal."""

import math
from collections.abc import Iterator

from bigolens.measure.result import Fitted, Measurement, Point
from bigolens.measure.verdict import spoken_name

_CHART_WIDTH = 36
_UNITS = (
    (3.156e7, "years"),
    (86400, "days"),
    (3600, "h"),
    (60, "min"),
    (1, "s"),
    (1e-3, "ms"),
    (1e-6, "µs"),
    (1e-9, "ns"),
)
_MOST_FAILURES_SHOWN = 2


def lines(found: Measurement) -> Iterator[str]:
    yield f"{found.function}: {found.verdict}. {found.reason}"
    yield ""
    yield f"  time   {_beside_bound(found.time)}"
    for alone in found.sizes:
        yield f"         {spoken_name(alone.growth) if alone.growth else 'unclear'} in {alone.size} alone"
    if found.language == "python":
        yield f"  space  {_beside_bound(found.space)}"
    ran = sum(shape.size is not None for shape in found.shapes)
    yield f"  input  {found.shape}{f', the costliest of {ran} shapes' if ran > 1 else ''}; {found.inputs}"
    if found.at:
        expected = f"about {duration(found.at.seconds, 2)}" if found.at.seconds is not None else _no_forecast(found)
        yield f"  at n = {found.at.size:,}: {expected} (extrapolated)"
    yield ""
    yield from _chart(found)
    failures = [f"On {shape.name} input it {shape.failure}." for shape in found.shapes if shape.failure]
    if remarks := [*found.notes, *failures[:_MOST_FAILURES_SHOWN]]:
        yield ""
        yield from remarks


def _no_forecast(found: Measurement) -> str:
    return "longer than anyone can wait" if found.time.growth else "not known"


def _beside_bound(fitted: Fitted) -> str:
    measured = " or ".join(map(spoken_name, [fitted.growth, *fitted.alternatives])) if fitted.growth else "unclear"
    return f"measured {measured}; the analysis says {fitted.bound}"


def cost_of(point: Point) -> float:
    return point.operations or point.seconds or 0


def _chart(found: Measurement) -> Iterator[str]:
    """A row for each size, with the cost on a logarithmic scale."""
    costs = [math.log(cost_of(point)) for point in found.points]
    low, span = min(costs) - 1, max(max(costs) - min(costs), 3) + 2

    def column(cost: float) -> int:
        return round((math.log(cost) - low) / span * (_CHART_WIDTH - 1))

    rows = [["n", "operations", "time", "memory"]]
    charts = ["● measured" + "  · bound" * any(point.bound for point in found.points) + "  (log scale)"]
    for point in found.points:
        operations = f"{point.operations:,}" if point.operations else ""
        memory = "" if point.peak_bytes is None else f"{point.peak_bytes / 1000:,.1f} kB"
        rows.append([f"{point.size:,}", operations, duration(point.seconds) if point.seconds else "", memory])
        marks = ({column(point.bound): "·"} if point.bound else {}) | {column(cost_of(point)): "●"}
        charts.append("".join(marks.get(at, " ") for at in range(_CHART_WIDTH)))
    widths = {at: max(map(len, cells)) for at, cells in enumerate(zip(*rows, strict=True)) if any(cells[1:])}
    for row, chart in zip(rows, charts, strict=True):
        yield ("  " + "  ".join(row[at].rjust(width) for at, width in widths.items()) + f"  │ {chart}").rstrip()


def duration(seconds: float, digits: int = 3) -> str:
    scale, unit = next((each for each in _UNITS if seconds >= each[0]), _UNITS[-1])
    rounded = float(f"{seconds / scale:.{digits}g}")
    return f"{rounded:,g} {unit}"
