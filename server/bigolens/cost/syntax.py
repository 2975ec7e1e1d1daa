"""Facts that one look at a function's nodes gives, before it is interpreted."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from bigolens import ir
from bigolens.library import Library, library_for


class Outline:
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

    def passes_on(self, position: int, name: str) -> bool:
        """Whether every recursive call hands this parameter on as it is."""

        def is_handed_on(call: ir.Call) -> bool:
            argument = call.args[position] if position < len(call.args) else (call.keywords or {}).get(name)
            return isinstance(argument, ir.Name) and argument.id == name

        return bool(self.self_calls) and all(map(is_handed_on, self.self_calls))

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


def last_name(node: ir.Node) -> str | None:
    return node.id if type(node) is ir.Name else node.name if type(node) is ir.Attr else None


def assigned_in(nodes: list[ir.Node], library: Library | None = None) -> set[str]:
    """The variables and fields that these nodes may rebind; with a library, by its `swap` too."""
    names: set[str] = set()
    for node in ir.walk(nodes, into_functions=True):
        if type(node) is ir.Assign or type(node) is ir.ForEach:
            names.update(_rebound(node.target))
        elif type(node) is ir.Call and library is not None and _is_swap(node, library):
            sides = [node.callee.owner, *node.args] if type(node.callee) is ir.Attr else node.args
            names.update(filter(None, map(last_name, sides)))
    return names


def _rebound(target: ir.Node) -> Iterator[str]:
    """A pattern rebinds its leaves, and not the names in their subscripts."""
    if type(target) is ir.Literal or type(target) is ir.Spread:
        for part in target.children():
            yield from _rebound(part)
    elif name := last_name(target):
        yield name


def _is_swap(call: ir.Call, library: Library) -> bool:
    operation = library.function(last_name(call.callee) or "", len(call.args))
    return operation is not None and operation.name == "swap"


def joins_by_rank(functions: list[ir.Function]) -> bool:
    """Whether one of these compares two entries of one table and then links one index to the other."""
    for function in functions:
        nodes = list(ir.walk(function.body, into_functions=True))
        links = {
            frozenset((last_name(node.target.index), last_name(node.value)))
            for node in nodes
            if isinstance(node, ir.Assign) and isinstance(node.target, ir.Index) and isinstance(node.value, ir.Name)
        }
        for node in nodes:
            if isinstance(node, ir.Op) and node.op in ("<", ">", "<=", ">="):
                compared = frozenset(last_name(side.index) for side in node.args if isinstance(side, ir.Index))
                if len(compared) == 2 and compared in links:
                    return True
    return False
