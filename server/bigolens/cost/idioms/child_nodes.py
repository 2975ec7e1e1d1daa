"""A method that calls its own name on receivers without a type: a list of children, or two links that it tests.

    class Tree:
        def __init__(self, left, right):
            self.left, self.right = left, right

        def size(self):  # O(n), derived
            return 1 + (self.left.size() if self.left else 0) + (self.right.size() if self.right else 0)

Proves nothing: it takes the receivers to be of the same class, and the report lists that as an assumption.
Near misses: a wrapper that hands the call on to one field, a method that takes and returns nothing.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value
from bigolens.facts.overview import Overview
from bigolens.facts.syntax import last_name


def is_child(run: Run, receiver: Value, name: str, args: list[Value]) -> bool:
    function, this = run.frame.function, run.frame.this
    if name != function.name or function.owner is None or this is None or len(args) != len(function.params):
        return False
    route, overview = receiver.route_from(this), run.overview
    gives = function.is_generator or any(isinstance(one, ir.Return) and one.value for one in overview.nodes)
    if not route or not (args or gives):
        return False
    is_element_of_field = len(route) == 2 and not isinstance(route[1], str)
    return is_element_of_field or (
        len(route) == 1 and len(_tested_receivers(overview) & set(run.definitions.fields(function.owner))) > 1
    )


def _tested_receivers(overview: Overview) -> set[str | None]:
    receivers = {last_name(call.callee.owner) for call in overview.self_calls if isinstance(call.callee, ir.Attr)}
    tested = {last_name(one) for node in overview.nodes if isinstance(node, ir.If | ir.Op) for one in node.children()}
    return receivers & tested
