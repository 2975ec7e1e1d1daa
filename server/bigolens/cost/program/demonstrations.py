"""Programs that read nothing, and try their functions on small constants that stand for an input."""

from __future__ import annotations

from collections.abc import Iterator, Set

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size
from bigolens.bounds.exact import symbol
from bigolens.cost.domain.policy import Policy
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.facts.overview import Overview

_LARGEST_SAMPLE = 25
"""Anything longer is more likely an alphabet than something written out to try a function on."""


class DemonstrationPolicy(Policy):
    def __init__(self, samples: Set[str]) -> None:
        self._samples = samples

    def note_constant(self, run: Run, value: Value, name: str) -> None:
        amount = value.number or value.size
        if name in self._samples and amount is not None and 1 < (amount.constant or 0) <= _LARGEST_SAMPLE:
            run.estimate(Doubt(Reason.SAMPLE, value.name))
            if value.kind == "number":
                value.number = symbol(Size(Measure.GUESS, value.name))
            else:
                value.size = symbol(Size(Measure.GUESS, f"len({value.name})"))


def sample_names(overview: Overview, has_no_sizes: bool) -> Iterator[str]:
    """The fixed values that a loop over a parameter runs up to, or else the fixed tables that are gone through."""
    function = overview.function
    parameters = {param.name for param in function.params}
    for loop in overview.nodes:
        if not isinstance(loop, ir.Loop | ir.ForEach):
            continue
        in_head = _names(loop.test if isinstance(loop, ir.Loop) else loop.iterable)
        counters = _names(loop.target) if isinstance(loop, ir.ForEach) else in_head & function.locals
        subscripts = [node for node in ir.walk([loop]) if isinstance(node, ir.Index) and counters & _names(node.index)]
        walked = {name for node in subscripts for name in _names(node.owner)}
        if walked & parameters:
            yield from _outer_variables(function, in_head)
        elif has_no_sizes and not parameters:
            yield from _outer_variables(function, walked)


def _outer_variables(function: ir.Function, names: set[str]) -> Iterator[str]:
    for name in names - function.locals:
        is_field = function.owner is not None and name in function.owner.fields
        if is_field or isinstance(function.module.definitions.get(name), ir.Variable):
            yield name


def _names(node: ir.Node | None) -> set[str]:
    return {one.id for one in ir.walk([node]) if isinstance(one, ir.Name)} if node else set()
