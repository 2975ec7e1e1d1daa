"""Which function a call means, and which helpers are small enough to read in place."""

from collections.abc import Mapping
from functools import cached_property

from bigolens import ir
from bigolens.cost.summary import Summary
from bigolens.cost.syntax import last_name
from bigolens.library import library_for

_MOST_HELPER_STATEMENTS = 8
_LIBRARY_METHODS = {
    "get",
    "set",
    "put",
    "add",
    "append",
    "push",
    "pop",
    "remove",
    "insert",
    "size",
    "contains",
    "equals",
}


class Scope:
    def __init__(self, module: ir.Module, summaries: Mapping[ir.Function, Summary]) -> None:
        self.module = module
        self.summaries = summaries
        self._small: dict[ir.Function, bool] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[ir.Function]]:
        named: dict[str, list[ir.Function]] = {}
        for function in self.module.functions:
            named.setdefault(function.name, []).append(function)
        return named

    def is_reported(self, function: ir.Function) -> bool:
        return function in self._by_name.get(function.name, ())

    def is_recursive(self, function: ir.Function) -> bool:
        summary = self.summaries.get(function)
        return summary is None or function in summary.callees.values()

    def operations(self, function: ir.Function) -> dict[ir.Node, tuple[str, str | None]]:
        summary = self.summaries.get(function)
        return summary.operations if summary else {}

    def resolve(self, call: ir.Call, caller: ir.Function) -> ir.Function | None:
        summary = self.summaries.get(caller)
        if summary and call in summary.operations:
            return None
        if summary and (known := summary.callees.get(call)) and known.name:
            return None if known.owner and known in known.owner.methods.get(ir.CONSTRUCTOR, ()) else known
        # Untyped code rarely says what a receiver is: take this file's only method of the name.
        callee = call.callee
        name = last_name(callee) or ""
        # A C++ closure recurses through a parameter that it hands on.
        if call.args and [last_name(call.args[0])] == [name] == [param.name for param in caller.params[:1]]:
            return caller if isinstance(callee, ir.Name) else None
        candidates = self._by_name.get(name)
        if not candidates:
            return None
        if isinstance(callee, ir.Attr) and last_name(callee.owner) != ir.THIS:
            candidates = [each for each in candidates if each.owner and len(each.params) == len(call.args)]
            if len(candidates) != 1 or name in _LIBRARY_METHODS:
                return None
            # A method that calls its namesake on a field mostly delegates, unless its class is made of itself.
            return candidates[0] if candidates[0] is not caller or self._is_node(caller.owner) else None
        if isinstance(callee, ir.Name) and not library_for(self.module.language).implicit_this:
            candidates = [each for each in candidates if not each.owner or each.outer]
        return max(
            candidates,
            key=lambda each: (
                len(each.params) == len(call.args),
                each.outer is caller,
                each.outer is caller.outer and each.owner is caller.owner,
            ),
            default=None,
        )

    def _is_node(self, owner: ir.Class | None) -> bool:
        return owner is not None and any(
            (isinstance(value, ir.Call) and last_name(value.callee) == owner.name)
            or (isinstance(value, ir.New) and value.type.name == owner.name)
            for variable in owner.fields.values()
            for value, _ in variable.assignments
        )

    def is_small(self, function: ir.Function) -> bool:
        """Whether it is a few statements without a loop or recursion."""
        if function not in self._small:
            self._small[function] = (
                0 < len(statements(function.body)) <= _MOST_HELPER_STATEMENTS
                and not function.decorators[function.is_static :]
                and not any(
                    isinstance(node, ir.Loop | ir.ForEach | ir.Lambda)
                    or (isinstance(node, ir.Call) and self.resolve(node, function) is function)
                    for node in ir.walk(function.body)
                )
            )
        return self._small[function]


def statements(body: list[ir.Node]) -> list[ir.Node]:
    """The statements of a body at every depth, without entering expressions."""
    found = list(body)
    for node in found:
        if type(node) is ir.If:
            found += node.then
            found += node.otherwise
        elif type(node) is ir.Loop or type(node) is ir.ForEach or type(node) is ir.Try:
            found += node.body
    return found
