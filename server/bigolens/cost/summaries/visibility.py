"""Which sizes the reader of a function can see."""

from __future__ import annotations

import re
from collections.abc import Set
from enum import StrEnum, auto
from functools import cache, cached_property
from itertools import takewhile

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size
from bigolens.bounds.notation import ELEMENT, spelled
from bigolens.cost.summary import InputPath, Step, StepKind
from bigolens.facts.definitions import class_of
from bigolens.facts.overview import Overview
from bigolens.facts.syntax import last_name
from bigolens.languages.registry import LANGUAGES

_NAME = re.compile(r"[A-Za-z_]\w*")


class Sight(StrEnum):
    VISIBLE = auto()
    """An input, or something that the function's text names."""
    HELD = auto()
    """A field of such a thing, which only a callee names."""
    BURIED = auto()
    """Further down than that."""
    FOREIGN = auto()
    """A callee's own."""

    @property
    def remoteness(self) -> int:
        return list(Sight).index(self)


def named_part(size: Size) -> tuple[str, ...]:
    """The start of its path that is as much a name as a parameter is: a field, or a part of a destructured one."""
    return size.path[:1] if size.root == ir.THIS or size.root.startswith(ir.UNNAMED) else ()


class Visibility:
    def __init__(self, overview: Overview, operands: Set[InputPath]) -> None:
        self.function = overview.function
        self._overview = overview
        self._operands = operands
        self.of = cache(self._sight_of)

    @cached_property
    def _names(self) -> set[str | None]:
        receivers = (LANGUAGES[self.function.module.language].receiver, "cls") if class_of(self.function) else ()
        types = (node.type.name for node in self._overview.nodes if isinstance(node, ir.New))
        return {*map(last_name, self._overview.nodes), *types, *receivers}

    @cached_property
    def _steps(self) -> set[str]:
        """A variable that happens to be called like a field shows nothing of it."""
        return {ELEMENT, "key", *(node.name for node in self._overview.nodes if isinstance(node, ir.Attr))}

    def is_own(self, step: Step) -> bool:
        return step.kind is not StepKind.CALL and self.function.encloses(step.function)

    def _sight_of(self, size: Size) -> Sight:
        if size.measure is Measure.GUESS or not self._sees_root(size.root):
            return Sight.FOREIGN
        unseen = len(size.path) - len(self._seen_path(size))
        return Sight.BURIED if unseen > 1 else Sight.HELD if unseen else Sight.VISIBLE

    def _sees_root(self, root: str) -> bool:
        function, owner = self.function, class_of(self.function)
        if root == ir.THIS or root.startswith(("sum(", ir.UNNAMED)):
            return True
        # A call's result goes by the text of the call.
        if all(name in self._names for name in _NAME.findall(root.lstrip("(").partition("(")[0])):
            return True
        is_global = isinstance(function.module.definitions.get(root), ir.Variable)
        return is_global or function.sees_local(root) or (owner is not None and root in owner.fields)

    def _seen_path(self, size: Size) -> tuple[str, ...]:
        opened = (at for at in range(len(size.path), 0, -1) if (size.root, size.path[: at - 1]) in self._operands)
        own_field = size.path[: next(opened, 0)] or named_part(size)
        rest = size.path[len(own_field) :]
        return (*own_field, *takewhile(lambda step: step.removesuffix("()") in self._steps, rest))

    def spelled(self, size: Size) -> str:
        """As much of what it measures as the reader can see."""
        return spelled(size.root, self._seen_path(size), "this").removeprefix("this.")
