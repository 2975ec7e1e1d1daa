"""Which sizes the reader of a function can see, and what to call the others."""

from __future__ import annotations

import re
from enum import StrEnum, auto
from functools import cached_property
from itertools import takewhile

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size
from bigolens.bounds.notation import ELEMENT, spelled
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.facts.definitions import class_of
from bigolens.facts.overview import Overview
from bigolens.facts.syntax import excerpt, last_name

_CALLED_NAME = re.compile(r"(\w+)\(\)$")
_FIRST_NAME = re.compile(r"\w+")


class Sight(StrEnum):
    VISIBLE = auto()
    """An input, or something that the function's text names."""
    HELD = auto()
    """A field of such a thing, which only a callee names."""
    BURIED = auto()
    """Further down than that."""
    FOREIGN = auto()
    """A callee's own."""


class Visibility:
    def __init__(self, overview: Overview, names_read: list[str]) -> None:
        """`names_read` are the roots of what came from the standard input."""
        self.function = overview.function
        self._overview = overview
        self._names_read = names_read

    @cached_property
    def _names(self) -> set[str | None]:
        return set(map(last_name, self._overview.nodes))

    @cached_property
    def _steps(self) -> set[str]:
        """A variable that happens to be called like a field shows nothing of it."""
        return {ELEMENT, "key", *(node.name for node in self._overview.nodes if isinstance(node, ir.Attr))}

    def is_own(self, step: Step) -> bool:
        return step.kind is not StepKind.CALL and self.function.encloses(step.function)

    def of(self, size: Size) -> Sight:
        if size.measure is Measure.GUESS or not self._sees_root(size.root):
            return Sight.FOREIGN
        unseen = len(size.path) - len(self._seen_path(size))
        return Sight.BURIED if unseen > 1 else Sight.HELD if unseen else Sight.VISIBLE

    def _sees_root(self, root: str) -> bool:
        function, owner = self.function, class_of(self.function)
        if root == ir.THIS or root in self._names_read or root.startswith("sum("):
            return True
        name = _CALLED_NAME.search(root) or _FIRST_NAME.search(root)
        if name is None or name[name.lastindex or 0] in self._names:
            return True
        is_global = isinstance(function.module.definitions.get(root), ir.Variable)
        return is_global or function.sees_local(root) or (owner is not None and root in owner.fields)

    def _seen_path(self, size: Size) -> tuple[str, ...]:
        own_field = size.path[:1] if size.root == ir.THIS else ()
        rest = size.path[len(own_field) :]
        return (*own_field, *takewhile(lambda step: step.removesuffix("()") in self._steps, rest))

    def spelled(self, size: Size) -> str:
        """As much of what it measures as the reader can see."""
        return spelled(size.root, self._seen_path(size), "this").removeprefix("this.")

    def labels(self, sizes: frozenset[Size], charges: list[Charge]) -> dict[Size, str]:
        """A size that is out of sight goes by the input that holds it, or by the code that pays for it."""
        found = {}
        for size in sizes:
            sight = self.of(size)
            if sight in (Sight.HELD, Sight.BURIED):
                found[size] = f"{'edges in' if size.measure is Measure.EDGES else 'size of'} {self.spelled(size)}"
            elif sight is Sight.FOREIGN and (label := self._by_payer(size, charges)):
                found[size] = label
        # `len(G)` and what a callee finds in `G` are one thing.
        lengths = {size: f"size of {self.spelled(size)}" for size in sizes if size.measure is Measure.SIZE}
        return {size: label for size, label in lengths.items() if label in found.values()} | found

    def _by_payer(self, size: Size, charges: list[Charge]) -> str | None:
        steps = (step for charge in charges for step in charge.steps if size in step.factor.sizes)
        step = next((step for step in steps if self.function.encloses(step.function)), None)
        if step is None or (size.measure is Measure.GUESS and (step.is_guess or step.kind is StepKind.CALL)):
            return None
        source = excerpt(step.function.module, step.subject or step.node, 32)
        is_condition = isinstance(step.node, ir.Loop)
        return f"passes of the loop on {source}" if is_condition else f"size of {source}"
