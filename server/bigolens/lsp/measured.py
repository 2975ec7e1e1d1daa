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
_ADJECTIVES = {"log n": "logarithmic", "n": "linear", "n^2": "quadratic", "n^3": "cubic"}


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
    if tried > 1:
        facts.append(f"**Worst input:** “{escaped(found.shape)}”, of {tried} shapes that were tried.")
    else:
        facts.append(f"**Input:** “{escaped(found.shape)}”.")
    facts.append(f"**Size:** {escaped(found.inputs)}.")
    if found.at and found.at.seconds is not None:
        mark = " (extrapolated)" if found.at.extrapolated else ""
        facts.append(f"**At n = {found.at.size:,}:** about {duration(found.at.seconds, 2)}{mark}.")
    elif found.at and found.time.growth == "exp":
        facts.append(f"**At n = {found.at.size:,}:** longer than anyone can wait (extrapolated).")
    return facts


def _growth(fitted: Fitted) -> str:
    return " or ".join(map(spoken_name, [fitted.growth, *fitted.alternatives])) if fitted.growth else "no clear growth"


def _beside_bound(fitted: Fitted) -> str:
    verb = "estimates" if fitted.basis == "estimated" else "says"
    text = f"measured {_growth(fitted)}; the analysis {verb} {fitted.bound}"
    here = spoken_name(fitted.bound_growth or "1")
    if fitted.bound_growth not in (None, "1", "exp") and f"O({here})" not in (fitted.bound or ""):
        text += f", which is {here} on these inputs"
    return escaped(text)


def _alone(alone: Alone) -> str:
    text = f"{_adjective(alone.growth) if alone.growth else 'unclear'} in `{alone.size}`"
    if alone.bound_growth and alone.bound_growth != alone.growth:
        text += f" (the bound says {_adjective(alone.bound_growth)})"
    return prose(text)


def _adjective(growth: str) -> str:
    return _ADJECTIVES.get(growth) or spoken_name(growth)


def _details(found: Measurement) -> list[str]:
    blocks = []
    if found.notes:
        blocks += ["#### Notes", bullets([*map(prose, found.notes)])]
    if failures := [f"On “{shape.name}” input it {shape.failure}." for shape in found.shapes if shape.failure]:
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
