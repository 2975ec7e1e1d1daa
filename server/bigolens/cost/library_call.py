"""One call of a library operation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.exact import Poly
from bigolens.cost import memory, names
from bigolens.cost.state import Run
from bigolens.cost.values import Value
from bigolens.library import Operation


class Call(NamedTuple):
    run: Run
    operation: Operation
    operands: list[Value]
    node: ir.Node
    subject: ir.Node | None
    keywords: Mapping[str, Value]

    @property
    def callbacks(self) -> list[Value]:
        given = [*self.operands[1:], *(value for name, value in self.keywords.items() if name == "key")]
        key = self.keywords.get("key")
        if key is not None and key.parent is not None and key.step in ("index", "count"):
            # Only a sequence has these methods, whatever else is known of it. They are not its fields.
            (key.parent.fields or {}).pop(str(key.step), None)
            return [names.reference(self.run, ir.External(str(key.step)), key.parent)]
        known = [one for one in given if one.kind == "function" or (one.target is not None and one.kind is None)]
        handed_on = [member for one in given if one.role == "collector" for member in one.members]
        return known or handed_on or (given[:1] if self.operation.needs_callback else [])

    @property
    def spreads(self) -> bool:
        return isinstance(self.node, ir.Call) and any(isinstance(one, ir.Spread) for one in self.node.args)

    def operand(self, position: int) -> Value | None:
        return self.operands[position] if position < len(self.operands) else None

    def number(self, position: int) -> Poly:
        return memory.number(self.run, self.operands[position])
