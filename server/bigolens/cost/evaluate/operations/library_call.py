"""One call of a library operation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.exact import Poly
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import names
from bigolens.library import COLLECTIONS, Operation


class LibraryCall(NamedTuple):
    run: Run
    operation: Operation
    operands: list[Value]
    """A method's receiver comes first."""
    node: ir.Node
    subject: ir.Node | None
    """The source of the first operand."""
    keywords: Mapping[str, Value] = {}

    @property
    def first(self) -> Value:
        return self.operands[0]

    @property
    def callbacks(self) -> list[Value]:
        special = self.run.library.names
        key = self.keywords.get(special.key_argument)
        if key is not None and key.parent is not None and key.step in special.sequence_methods:
            # Only a sequence has these methods, whatever else is known of it. They are not its fields.
            (key.parent.fields or {}).pop(str(key.step), None)
            return [names.reference(self.run, ir.External(str(key.step)), key.parent)]
        given = self.operands[1:] if key is None else [*self.operands[1:], key]
        known = [one for one in given if one.kind == "function" or (one.referent is not None and one.kind is None)]
        handed_on = [member for one in given if one.role is Role.COLLECTOR for member in one.members]
        # A field's name, or a record to match, may stand in for a function.
        untyped = [one for one in given[:1] if self.operation.needs_callback and one.kind not in COLLECTIONS]
        return known or handed_on or untyped

    @property
    def spreads(self) -> bool:
        return isinstance(self.node, ir.Call) and any(isinstance(one, ir.Spread) for one in self.node.args)

    def operand(self, position: int) -> Value | None:
        return self.operands[position] if position < len(self.operands) else None

    def number(self, position: int) -> Poly:
        return measures.number(self.run, self.operands[position])

    def size(self, position: int = 0) -> Poly:
        return measures.size(self.run, self.operands[position])


Builder = Callable[[LibraryCall], Value]
