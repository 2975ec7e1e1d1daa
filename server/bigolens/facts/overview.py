"""Facts that one look at a function's nodes gives, before it is interpreted."""

from __future__ import annotations

from functools import cached_property
from itertools import takewhile

from bigolens import ir
from bigolens.facts.syntax import filled_name, is_null, last_name
from bigolens.facts.writes import assigned_in
from bigolens.library import library_for


class Overview:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self._variables: dict[str, ir.Variable] | None = None

    @cached_property
    def nodes(self) -> list[ir.Node]:
        return list(ir.walk(self.function.body, into_functions=True))

    @cached_property
    def has_loops(self) -> bool:
        return not {ir.Loop, ir.ForEach, ir.Lambda}.isdisjoint(map(type, self.nodes))

    @cached_property
    def assigned(self) -> set[str]:
        return assigned_in(self.function.body)

    @cached_property
    def self_calls(self) -> list[ir.Call]:
        return [node for node in self.nodes if type(node) is ir.Call and last_name(node.callee) == self.function.name]

    @cached_property
    def uses(self) -> frozenset[tuple[str, str]]:
        """Each variable or field with a method called on it, or `[]=` for a store into it."""
        found = set()
        for node in self.nodes:
            if type(node) is ir.Call and type(node.callee) is ir.Attr:
                found.add((last_name(node.callee.owner) or "", node.callee.name))
            elif type(node) is ir.Assign and type(node.target) is ir.Index:
                found.add((last_name(node.target.owner) or "", "[]="))
        return frozenset(found)

    @cached_property
    def suggested_kinds(self) -> dict[str, str]:
        suggests = library_for(self.function.module.language).suggests
        return {name: suggests[use] for name, use in sorted(self.uses, reverse=True) if use in suggests}

    def is_subscripted_by_keys(self, name: str | None) -> bool:
        """Whether a variable or field has computed subscripts, and nothing says that they are positions."""
        subscripts = (node for node in self.nodes if isinstance(node, ir.Index) and last_name(node.owner) == name)
        if all(isinstance(node.index, ir.Const) for node in subscripts):
            return False
        library = library_for(self.function.module.language)
        return not any(
            isinstance(node, ir.Call)
            and (operation := library.function(last_name(node.callee) or "", len(node.args))) is not None
            and operation.name in ("size", "enumerate")
            and any(last_name(argument) == name for argument in node.args)
            for node in self.nodes
        )

    def passes_on(self, position: int, name: str) -> bool:
        """Whether every recursive call hands this parameter on as it is."""

        def is_handed_on(call: ir.Call) -> bool:
            argument = _argument(call, position, name)
            return isinstance(argument, ir.Name) and argument.id == name

        return bool(self.self_calls) and all(map(is_handed_on, self.self_calls))

    @cached_property
    def first_call_fills(self) -> list[ir.Node]:
        """The opening statements such as `if hi is None: hi = len(xs)`, where every recursive call gives the value."""
        opening = takewhile(lambda node: isinstance(node, ir.If) or filled_name(node), self.function.body)
        given = {param.name for at, param in enumerate(self.function.params) if self._always_gives(at, param.name)}
        return [node for node in opening if filled_name(node) in given]

    def _always_gives(self, position: int, name: str) -> bool:
        arguments = [_argument(call, position, name) for call in self.self_calls]
        is_given = bool(arguments) and not any(one is None or is_null(one) for one in arguments)
        return is_given and not self.passes_on(position, name)

    def variable(self, name: str) -> ir.Variable:
        """A local variable as a nested function sees it."""
        if self._variables is None:
            self._variables = {
                param.name: ir.Variable(param.name, param.type, is_reassigned=True) for param in self.function.params
            }
            for node in self.nodes:
                if isinstance(node, ir.Assign | ir.ForEach):
                    for target in ir.walk([node.target]) if isinstance(node.target, ir.Literal) else [node.target]:
                        if isinstance(target, ir.Name):
                            self._note_assignment(self._variables, target, node)
        return self._variables.setdefault(name, ir.Variable(name, is_reassigned=True))

    def _note_assignment(self, found: dict[str, ir.Variable], target: ir.Name, node: ir.Assign | ir.ForEach) -> None:
        is_first = target.id not in found
        variable = found.setdefault(target.id, ir.Variable(target.id, node.type))
        if isinstance(node, ir.Assign) and node.value is not None and node.op is None and target is node.target:
            variable.assignments.append((node.value, self.function))
        variable.is_reassigned |= not (is_first and variable.assignments)


def _argument(call: ir.Call, position: int, name: str) -> ir.Node | None:
    return call.args[position] if position < len(call.args) else (call.keywords or {}).get(name)
