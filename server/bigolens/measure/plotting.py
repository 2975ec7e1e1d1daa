"""A measurement as a picture."""

from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from bigolens.measure.drawing import cost_of
from bigolens.measure.result import Measurement
from bigolens.measure.verdict import spoken_name

FORMATS = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}


def plot(found: Measurement, path: Path) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    sizes = [point.size for point in found.points]
    growths = filter(None, [found.time.growth, *found.time.alternatives])
    axes.loglog(
        sizes,
        list(map(cost_of, found.points)),
        "o",
        label=f"measured: {' or '.join(map(spoken_name, growths)) or 'unclear'}",
    )
    if bounds := [point.bound for point in found.points if point.bound]:
        axes.loglog(sizes, bounds, "--", color="gray", label=f"analysis: {found.time.bound}")
    axes.set_title(f"{found.function}: {found.verdict}", parse_math=False)
    axes.set_xlabel(f"{found.inputs} ({found.shape} input)", parse_math=False)
    axes.set_ylabel("operations" if found.method == "counted" else "seconds")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=150)
