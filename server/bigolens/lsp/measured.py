"""A measurement in words, for a client that draws the plot itself."""

from bigolens.lsp.markdown import bullets, escaped, prose
from bigolens.measure.drawing import duration
from bigolens.measure.result import Alone, Fitted, Measurement
from bigolens.measure.verdict import spoken_name

_HEADLINES = {
    "agrees": "Agrees with the bound",
    "slower": "Slower than the bound",
    "faster": "Faster than the bound",
    "inconclusive": "Inconclusive",
}


def texts(found: Measurement) -> dict[str, str]:
    """`verdict`, `facts` and `details` are Markdown, and the plot's texts are plain."""
    return {
        "verdict": f"**{_HEADLINES[found.verdict]}.** {prose(found.reason)}",
        "facts": bullets(_facts(found)),
        "details": "\n\n".join(_details(found)),
        "pointsLegend": f"measured: {_growth(found.time)}",
        "boundLegend": f"bound: {found.time.bound}",
    }


def _facts(found: Measurement) -> list[str]:
    facts = [f"**Time:** {_beside_bound(found.time)}."]
    if found.sizes:
        facts.append(f"**Each size alone:** {'; '.join(map(_alone, found.sizes))}.")
    if found.space.growth or any(point.peak_bytes is not None for point in found.points):
        facts.append(f"**Space:** {_beside_bound(found.space)}.")
    tried = sum(shape.size is not None for shape in found.shapes)
    costliest = f", the costliest of {tried} shapes tried" if tried > 1 else ""
    facts.append(f"**Input:** {escaped(found.shape)}{costliest}; {escaped(found.inputs)}.")
    if found.at and found.at.seconds is not None:
        mark = " (extrapolated)" if found.at.extrapolated else ""
        facts.append(f"**At n = {found.at.size:,}:** about {duration(found.at.seconds, 2)}{mark}.")
    elif found.at and found.time.growth == "exp":
        facts.append(f"**At n = {found.at.size:,}:** longer than anyone can wait (extrapolated).")
    return facts


def _growth(fitted: Fitted) -> str:
    return " or ".join(map(spoken_name, [fitted.growth, *fitted.alternatives])) if fitted.growth else "no clear growth"


def _beside_bound(fitted: Fitted) -> str:
    estimated = " (an estimate)" if fitted.basis == "estimated" else ""
    return escaped(f"measured {_growth(fitted)}; the analysis says {fitted.bound}{estimated}")


def _alone(alone: Alone) -> str:
    growth = spoken_name(alone.growth) if alone.growth else "unclear"
    differs = alone.bound_growth and alone.bound_growth != alone.growth
    bound = f" (the bound says {spoken_name(alone.bound_growth or '')})" if differs else ""
    return prose(f"{growth} in `{alone.size}`{bound}")


def _details(found: Measurement) -> list[str]:
    blocks = []
    if found.notes:
        blocks += ["#### Notes", bullets([*map(prose, found.notes)])]
    if failures := [f"On {shape.name} input it {shape.failure}." for shape in found.shapes if shape.failure]:
        blocks += ["#### Inputs that failed", bullets([*map(escaped, failures)])]
    return [*blocks, "#### Points", _table(found)]


def _table(found: Measurement) -> str:
    points = found.points
    columns = {
        "n": [f"{point.size:,}" for point in points],
        "Operations": [f"{point.operations:,}" if point.operations else "" for point in points],
        "Time": [duration(point.seconds) if point.seconds else "" for point in points],
        "Memory": ["" if point.peak_bytes is None else f"{point.peak_bytes / 1000:,.1f} kB" for point in points],
    }
    filled = [[heading, "---", *cells] for heading, cells in columns.items() if any(cells)]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*filled, strict=True))
