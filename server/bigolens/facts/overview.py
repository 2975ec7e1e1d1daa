"""Facts that one look at a function's nodes gives, before it is interpreted."""

from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from bigolens import ir
from bigolens.facts import decorators, kinds, readers
from bigolens.facts.syntax import filled_name, free_names, is_null, is_own_field, last_name
from bigolens.facts.tree import Tree
from bigolens.facts.writes import assigned_in, plain_assignments
from bigolens.library import library_for


class MethodUse(NamedTuple):
    receiver: str
    """The last name of a variable or field."""
    method: str


class Overview(Tree):
    @cached_property
    def has_loops(self) -> bool:
        return not {ir.Loop, ir.ForEach, ir.Lambda}.isdisjoint(map(type, self.nodes))

    @cached_property
    def assigned(self) -> set[str]:
        return assigned_in(self.function.body)

    @cached_property
    def rebindings(self) -> dict[str, list[ir.Node]]:
        return decorators.rebindings(self.function.body)

    @cached_property
    def captured(self) -> set[str]:
        """The names that its nested named functions use from further out."""
        return free_names(*(node for node in self.nodes if type(node) is ir.Lambda and node.function.name))

    @cached_property
    def self_calls(self) -> list[ir.Call]:
        """By name alone, where `Uses.self_calls` has those that the interpreter resolved."""
        return [node for node in self.nodes if type(node) is ir.Call and last_name(node.callee) == self.function.name]

    @cached_property
    def method_uses(self) -> set[MethodUse]:
        callees = (node.callee for node in self.nodes if type(node) is ir.Call)
        return {MethodUse(last_name(one.owner) or "", one.name) for one in callees if type(one) is ir.Attr}

    @cached_property
    def stored_into(self) -> set[str]:
        """The variables and fields that are written through a subscript."""
        targets = (node.target for node in self.nodes if type(node) is ir.Assign)
        return {last_name(one.owner) or "" for one in targets if type(one) is ir.Index}

    @cached_property
    def keeps_results(self) -> bool:
        """Whether it fills a table that it also asks for a key: by `in`, by a method, or inside a `try`."""
        library = library_for(self.module.language)
        asked = {last_name(node.args[1]) for node in self.nodes if isinstance(node, ir.Op) and node.op == "in"}
        tried = ir.walk(part for node in self.nodes if isinstance(node, ir.Try) for part in node.body)
        results = (node.value for node in tried if isinstance(node, ir.Return))
        asked |= {last_name(one.owner) for one in results if isinstance(one, ir.Index)}
        filled = set(self.stored_into)
        for receiver, method in self.method_uses:
            if (operation := library.method(method, "map", 2)) and operation.key:
                (filled if operation.effect else asked).add(receiver)
        return not filled.isdisjoint(asked)

    @cached_property
    def suggested_kinds(self) -> dict[str, str]:
        suggests = library_for(self.function.module.language).suggests
        return {name: suggests[method] for name, method in sorted(self.method_uses, reverse=True) if method in suggests}

    @cached_property
    def kinds_by_use(self) -> set[tuple[str, str]]:
        return set(kinds.kinds_shown(self.nodes, library_for(self.module.language)))

    @cached_property
    def own_methods_in_loops(self) -> list[str]:
        """The names that its `while` loops call bare or on the receiver."""
        inside = ir.walk(node for node in self.nodes if type(node) is ir.Loop)
        callees = (node.callee for node in inside if type(node) is ir.Call)
        return sorted({last_name(one) or "" for one in callees if type(one) is ir.Name or is_own_field(one)})

    @cached_property
    def fields_moved_on(self) -> set[str]:
        return readers.fields_moved_on(self)

    @cached_property
    def fields_read_as_positions(self) -> set[str]:
        return readers.fields_read_as_positions(self)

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
        return self._variables.setdefault(name, ir.Variable(name, is_reassigned=True))

    @cached_property
    def _variables(self) -> dict[str, ir.Variable]:
        return plain_assignments(self.function, self.nodes)


def _argument(call: ir.Call, position: int, name: str) -> ir.Node | None:
    return call.args[position] if position < len(call.args) else (call.keywords or {}).get(name)
