"""Which function a call means: the one that the interpreter found, or else the likeliest of that name in the file."""

from collections.abc import Mapping
from functools import cached_property
from typing import Protocol

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import called, holds_its_kind, is_field_of_other, is_own_field, last_name, statements
from bigolens.library import library_for


class Interpreted(Protocol):
    """What the interpreter found out about one function's calls."""

    @property
    def operations(self) -> Mapping[ir.Node, object]: ...

    @property
    def callees(self) -> Mapping[ir.Node, ir.Function]: ...


class CallResolver:
    def __init__(self, module: ir.Module, interpreted: Mapping[ir.Function, Interpreted]) -> None:
        self._module = module
        self._interpreted = interpreted

    def resolve(self, call: ir.Call, caller: ir.Function) -> ir.Function | None:
        """None for a call to the library, to a constructor or to a function that is out of sight."""
        if found := self._interpreted.get(caller):
            if call in found.operations:
                return None
            if (callee := found.callees.get(call)) and callee.name:
                return None if is_constructor(callee) else callee
        name = last_name(call.callee) or ""
        if _hands_itself_on(call, name, caller):
            return caller if isinstance(call.callee, ir.Name) else None
        if name not in self._by_name:
            return None
        if is_field_of_other(call.callee):
            return self._member(call, call.callee, caller)
        return self._nearest(call, self._by_name[name], caller)

    def is_named(self, function: ir.Function) -> bool:
        """Whether it is one of the file's named functions, rather than a closure that is read where it stands."""
        return function in self._by_name.get(function.name, ())

    def may_recurse(self, function: ir.Function) -> bool:
        found = self._interpreted.get(function)
        return found is None or function in found.callees.values()

    def _member(self, call: ir.Call, callee: ir.Attr, caller: ir.Function) -> ir.Function | None:
        """Untyped code rarely says what a receiver is: take this file's only method of the name."""
        namesakes, receiver = self._by_name[callee.name], last_name(callee.owner)
        if receiver in roles.EXPORTS:
            return namesakes[0]
        if assigned := [each for each in namesakes if self._assigned_to.get(each) == (receiver, callee.name)]:
            return assigned[0]
        methods = [each for each in namesakes if each.owner and len(each.params) == len(call.args)]
        if len(methods) != 1 or callee.name in roles.COMMON_METHODS:
            return None
        if methods[0] is not caller:
            return methods[0]
        # A method that calls its namesake on a field mostly delegates, unless its class is made of itself.
        is_relinked = is_own_field(callee.owner) and callee.owner.name in self._set_on_others
        return caller if is_relinked or _is_recursive_type(caller.owner) else None

    def _nearest(self, call: ir.Call, namesakes: list[ir.Function], caller: ir.Function) -> ir.Function | None:
        """The overload that takes as many arguments, from the innermost scope."""
        if isinstance(call.callee, ir.Name) and not library_for(self._module.language).implicit_this:
            namesakes = [each for each in namesakes if not each.owner or each.outer]
        return max(
            namesakes,
            key=lambda each: (
                len(each.params) == len(call.args),
                each.outer is caller,
                each.outer is caller.outer and each.owner is caller.owner,
            ),
            default=None,
        )

    @cached_property
    def _by_name(self) -> dict[str, list[ir.Function]]:
        named: dict[str, list[ir.Function]] = {}
        for function in self._module.functions:
            named.setdefault(function.name, []).append(function)
        return named

    @cached_property
    def _assigned_to(self) -> dict[ir.Function, tuple[str | None, str]]:
        """For each `object.member = function`, the names of the object and the member."""
        holders = {function.outer or self._module.top_level for function in self._module.functions}
        return {
            node.value.function: (last_name(node.target.owner), node.target.name)
            for holder in holders
            for node in holder.body
            if type(node) is ir.Assign and type(node.target) is ir.Attr and type(node.value) is ir.Lambda
        }

    @cached_property
    def _set_on_others(self) -> set[str]:
        """The fields that this file sets on objects other than `this`."""
        return {
            node.target.name
            for function in self._module.functions
            for node in statements(function.body)
            if type(node) is ir.Assign and is_field_of_other(node.target)
        }


def is_task(function: ir.Function) -> bool:
    """Whether a thread may run this method, so that making another object of its class is a recursive call."""
    owner = function.owner
    return bool(owner and not function.params and any(base.name in roles.TASK_TYPES for base in owner.bases))


def has_library_memoiser(function: ir.Function) -> bool:
    return any(is_library_memoiser(function.module, node) for node in function.decorators)


def is_library_memoiser(module: ir.Module, decorator: ir.Node) -> bool:
    return last_name(called(decorator)) in library_for(module.language).names.memoisers


def is_constructor(function: ir.Function) -> bool:
    return function.owner is not None and function in function.owner.methods.get(ir.CONSTRUCTOR, ())


def _hands_itself_on(call: ir.Call, name: str, caller: ir.Function) -> bool:
    """`self(self, ...)`: a closure that cannot name itself recurses through its first parameter."""
    return bool(call.args and caller.params) and last_name(call.args[0]) == name == caller.params[0].name


def _is_recursive_type(owner: ir.Class | None) -> bool:
    if owner is None:
        return False
    values = (value for variable in owner.fields.values() for value, _ in variable.assignments)
    return owner.name in roles.ARRAY_TYPE or holds_its_kind(owner) or any(_makes(value, owner) for value in values)


def _makes(value: ir.Node, owner: ir.Class) -> bool:
    if isinstance(value, ir.New):
        return value.type.name == owner.name
    return isinstance(value, ir.Call) and last_name(value.callee) == owner.name
