"""Which variable a name means, and where that variable is bound and mentioned."""

from collections.abc import Container
from functools import cached_property
from typing import NamedTuple

from bigolens import ir
from bigolens.facts.syntax import path_of
from bigolens.facts.tree import Tree


class Place(NamedTuple):
    """A variable or a field of one."""

    declarer: ir.Function
    path: str


class Bindings(Tree):
    """The lowerings rename what shadows within a function. What a closure shadows is told apart here."""

    def declarer(self, node: ir.Node) -> ir.Function:
        """The closure whose own variable this is, or else the function."""
        name = path_of(node).partition(".")[0]
        if name in self._closures_names:
            for closure in self.closures_around(node):
                if name in closure.function.locals:
                    return closure.function
        return self.function

    @cached_property
    def _closures_names(self) -> set[str]:
        return {name for node in self.nodes if isinstance(node, ir.Lambda) for name in node.function.locals}

    @cached_property
    def _mentions(self) -> dict[Place, list[ir.Node]]:
        mentions: dict[Place, list[ir.Node]] = {}
        for node in self.nodes:
            if path := path_of(node):
                mentions.setdefault(Place(self.declarer(node), path), []).append(node)
        return mentions

    def mentions(self, place: ir.Node, among: Container[ir.Node] | None = None) -> list[ir.Node]:
        """Where a variable or field is named."""
        found = self._mentions.get(Place(self.declarer(place), path_of(place)), ())
        return [node for node in found if among is None or node in among]

    def definitions(self, place: ir.Node) -> list[ir.Assign | ir.ForEach]:
        """The assignments and loops that bind a variable."""
        return [found for one in self.mentions(place) if (found := self.assignment_to(one)) and self.binds(found)]

    def binds(self, assignment: ir.Assign | ir.ForEach) -> bool:
        """Whether the target gets another value, where `+=` on a collection only changes the one that it has."""
        return True

    def is_local(self, node: ir.Node) -> bool:
        return isinstance(node, ir.Name) and node.id in self.declarer(node).locals

    def parameter(self, node: ir.Node | None) -> ir.Param | None:
        """Of the function itself."""
        if not isinstance(node, ir.Name) or self.declarer(node) is not self.function:
            return None
        return self.any_parameter(node)

    def any_parameter(self, name: ir.Name) -> ir.Param | None:
        """Of the function or of a closure in it."""
        return next((one for one in self.declarer(name).params if one.name == name.id), None)

    def only_definition(self, node: ir.Node) -> ir.Assign | None:
        """The one plain assignment to a local variable."""
        if not isinstance(node, ir.Name) or self.any_parameter(node) or not self.is_local(node):
            return None
        match self.definitions(node):
            case [ir.Assign(target=ir.Name(), op=None) as definition]:
                return definition
        return None
