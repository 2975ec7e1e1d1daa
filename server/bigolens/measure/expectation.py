"""How a bound grows on the inputs that were made. They need not give every size the value n."""

from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Growth, Measure, Size, of
from bigolens.measure.inputs.making import Slot
from bigolens.measure.series import Series

_N = of(Size(Measure.SIZE, "n"))


class Expected(NamedTuple):
    usual: Growth
    most: Growth
    """Higher where a size is a guess, which may stand for all the cells of a grid."""
    unreached: list[Size]
    """The sizes that no input made grow, such as a field that starts empty."""


def expected_growth(bound: Bound, series: Series) -> Expected:
    degrees = {size: _degrees(size, series) for size in bound.sizes}

    def growth(choice: int) -> Growth:
        return bound.substitute(lambda size: _N ** degrees[size][choice] if degrees[size][choice] else ONE).growth

    unreached = sorted(size for size in bound.sizes if _is_unreached(size, series))
    return Expected(growth(0), growth(1), unreached)


def _is_unreached(size: Size, series: Series) -> bool:
    source = series.source
    if source.recipe is None or size.measure is Measure.GUESS or size.root.startswith("sum("):
        return False
    if size.root == ir.THIS:
        return not any(parameter.role == "receiver" for parameter in source.signature)
    return not any(slot.root == size.root for slot in source.slots)


def _degrees(size: Size, series: Series) -> tuple[int, int]:
    """The usual and the most."""
    slots = series.source.slots
    growing = [slot for slot in slots if slot not in series.held]
    own = [slot for slot in growing if slot.root == size.root]
    if series.source.recipe is None:
        return 1, 1
    if size.root.startswith("sum("):
        return 1, _depth(growing) + 1
    if size.measure is Measure.GUESS or not any(slot.root == size.root for slot in slots):
        return 1, _depth(growing)
    if not own:
        return 0, int(bool(size.path))  # An item's value may follow another argument's length.
    inside = _depth([slot for slot in own if slot.path[: len(size.path)] == size.path])
    if size.measure in (Measure.CELLS, Measure.EDGES):
        return inside, inside
    if Slot(size.root, size.path, size.measure is Measure.NUMBER) in own:
        return 1, 1
    if size.measure is Measure.NUMBER:
        return 1, _depth(own)
    return (0, 0) if Slot(size.root, size.path) in series.held else (1, inside)


def _depth(slots: list[Slot]) -> int:
    """How many growing lengths multiply in the largest argument."""
    nested = (
        sum(other.root == slot.root and slot.path[: len(other.path)] == other.path for other in slots) for slot in slots
    )
    return max(nested, default=1)
