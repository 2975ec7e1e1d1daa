"""Which function a call means, and which helpers are small enough to read in place."""

from collections.abc import Mapping
from functools import cached_property

from bigolens import ir
from bigolens.algorithms.expressions import EACH, PRINTS
from bigolens.cost.summary import Summary
from bigolens.facts.syntax import last_name
from bigolens.library import library_for

_MOST_HELPER_STATEMENTS = 10
_MOST_METHODS = 7
_MOST_FIELDS = 5
_TASKS = {"RecursiveAction", "RecursiveTask", "Runnable", "Callable", "Thread"}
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

    @cached_property
    def _assigned_to(self) -> dict[ir.Function, str]:
        """The functions that are made members of an object, as `object.member`."""
        holders = {function.outer or self.module.top_level for function in self.module.functions}
        return {
            node.value.function: f"{last_name(node.target.owner)}.{node.target.name}"
            for holder in holders
            for node in holder.body
            if type(node) is ir.Assign and type(node.target) is ir.Attr and type(node.value) is ir.Lambda
        }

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
            if last_name(callee.owner) == "exports":
                return candidates[0]
            member = f"{last_name(callee.owner)}.{name}"
            if assigned := [each for each in candidates if self._assigned_to.get(each) == member]:
                return assigned[0]
            candidates = [each for each in candidates if each.owner and len(each.params) == len(call.args)]
            if len(candidates) != 1 or name in _LIBRARY_METHODS:
                return None
            # A method that calls its namesake on a field mostly delegates, unless its class is made of itself.
            is_link = candidates[0] is caller and (self._is_node(caller.owner) or self._is_rewired(callee.owner))
            return candidates[0] if candidates[0] is not caller or is_link else None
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
        return owner is not None and (
            owner.name == "Array"
            or holds_its_kind(owner)
            or any(
                (isinstance(value, ir.Call) and last_name(value.callee) == owner.name)
                or (isinstance(value, ir.New) and value.type.name == owner.name)
                for variable in owner.fields.values()
                for value, _ in variable.assignments
            )
        )

    def _is_rewired(self, field: ir.Node) -> bool:
        """Whether it is a field of the receiver that this file sets on other objects too."""
        return type(field) is ir.Attr and last_name(field.owner) == ir.THIS and field.name in self._set_on_others

    @cached_property
    def _set_on_others(self) -> set[str]:
        return {
            node.target.name
            for function in self.module.functions
            for node in statements(function.body)
            if type(node) is ir.Assign and type(node.target) is ir.Attr and last_name(node.target.owner) != ir.THIS
        }

    def is_small(self, function: ir.Function) -> bool:
        """Whether it is a few statements without a loop or recursion."""
        if function not in self._small:
            self._small[function] = (
                _is_short(statements(function.body))
                and not function.decorators[function.is_static :]
                and not any(
                    (isinstance(node, ir.Loop | ir.ForEach) and not only_prints(node))
                    or (isinstance(node, ir.Lambda) and len(node.function.body) > 1)
                    or (isinstance(node, ir.Call) and self._repeats(node, function))
                    for node in ir.walk(function.body, into_functions=True)
                )
            )
        return self._small[function]

    def _repeats(self, call: ir.Call, caller: ir.Function) -> bool:
        return last_name(call.callee) in EACH or self.resolve(call, caller) is caller


def _is_short(body: list[ir.Node]) -> bool:
    """A swap may come with any number of calls that draw it."""
    if len(body) <= _MOST_HELPER_STATEMENTS:
        return bool(body)
    stores = sum(type(node) is ir.Assign and type(node.target) is ir.Index for node in body)
    return stores == 2 and sum(type(node) is not ir.Call for node in body) <= _MOST_HELPER_STATEMENTS


def is_small_class(owner: ir.Class | None) -> bool:
    """Whether a class is likely one data structure rather than a part of an application."""
    return bool(owner and len(owner.methods) <= _MOST_METHODS and len(owner.fields) <= _MOST_FIELDS)


def is_task(function: ir.Function) -> bool:
    """Whether a thread may run this method, so that making another object of its class is a recursive call."""
    owner = function.owner
    return bool(owner and not function.params and any(base.name in _TASKS for base in owner.bases))


def only_prints(node: ir.Node) -> bool:
    """Whether it is a loop that just shows a collection."""
    return (
        (type(node) is ir.Loop or type(node) is ir.ForEach)
        and bool(node.body)
        and all(type(each) is ir.Call and last_name(each.callee) in PRINTS for each in node.body)
    )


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


def holds_its_kind(owner: ir.Class) -> bool:
    """Whether a class declares a collection of its own instances."""
    types = [inner for variable in owner.fields.values() if variable.type for inner in variable.type.args]
    for each in types:
        types += each.args
    return any(each.name == owner.name for each in types)
