"""Where a node stands in its function."""

from collections.abc import Iterator
from functools import cached_property

from bigolens import ir
from bigolens.facts.syntax import holds, inside


class Tree:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.module = function.module

    @cached_property
    def nodes(self) -> list[ir.Node]:
        return inside(*self.function.body)

    @cached_property
    def parents(self) -> dict[ir.Node, ir.Node]:
        return {
            child: node
            for node in self.nodes
            for child in (node.function.body if isinstance(node, ir.Lambda) else node.children())
        }

    def ancestors(self, node: ir.Node, until: ir.Node | None = None) -> Iterator[ir.Node]:
        parent = self.parents.get(node)
        while parent is not None and parent is not until:
            yield parent
            parent = self.parents.get(parent)

    def is_within(self, node: ir.Node, *kinds: type[ir.Node]) -> bool:
        return any(isinstance(one, kinds) for one in self.ancestors(node))

    def closures_around(self, node: ir.Node) -> list[ir.Lambda]:
        """Innermost first."""
        return [one for one in self.ancestors(node) if isinstance(one, ir.Lambda)]

    def text(self, node: ir.Node) -> str:
        return self.module.text(node.start, node.end)

    def block_of(self, node: ir.Node) -> list[ir.Node] | None:
        """The list of statements that holds this node, if it is a statement."""
        match self.parents.get(node):
            case None:
                blocks = [self.function.body]
            case ir.If(then=then, otherwise=otherwise):
                blocks = [then, otherwise]
            case ir.Loop(body=body) | ir.ForEach(body=body) | ir.Lambda(function=ir.Function(body=body)):
                blocks = [body]
            case ir.Try(body=body, handlers=handlers, final=final):
                blocks = [body, *handlers, final]
            case _:
                blocks = []
        return next((block for block in blocks if node in block), None)

    def is_statement(self, node: ir.Node) -> bool:
        return self.block_of(node) is not None

    def statement_of(self, node: ir.Node) -> ir.Node:
        """The nearest statement around a node; the loops of a comprehension are part of their expression."""
        chain = [node, *self.ancestors(node)]
        builds = [at for at, one in enumerate(chain) if isinstance(one, ir.Build)]
        return next(filter(self.is_statement, chain[builds[-1] if builds else 0 :]))

    def precedes(self, statement: ir.Node, node: ir.Node) -> bool:
        """Whether a statement runs on every way to a node."""
        block = self.block_of(statement) or ()
        return statement.end <= node.start and any(one in block for one in (node, *self.ancestors(node)))

    def runs_with(self, node: ir.Node, later: ir.Node) -> bool:
        """Whether no test of its own stands between a node and the block or expression that holds a later one."""
        for part in (node, *self.ancestors(node)):
            parent, block = self.parents.get(part), self.block_of(part)
            if block is not None:
                return any(holds(statement, later) for statement in block)
            if isinstance(parent, ir.Op) and parent.op in ("?:", "and", "or") and part is not parent.args[0]:
                return False
            if parent is not None and holds(parent, later):
                return True
        return False

    def consumer(self, node: ir.Node) -> ir.Node | None:
        """The expression or statement that uses a value: for a method's receiver, the call."""
        parent = self.parents.get(node)
        above = self.parents.get(parent) if isinstance(parent, ir.Attr) else None
        return above if isinstance(above, ir.Call) and above.callee is parent else parent

    def assignment_to(self, node: ir.Node) -> ir.Assign | ir.ForEach | None:
        """The assignment or loop that has this node as its target, or as a part of its pattern."""
        parent = self.parents.get(node)
        if isinstance(parent, ir.Literal | ir.Spread):
            return self.assignment_to(parent)
        return parent if isinstance(parent, ir.Assign | ir.ForEach) and parent.target is node else None

    def is_tested(self, node: ir.Node) -> bool:
        """Whether only the truth of a value is used."""
        match user := self.parents.get(node):
            case ir.If(test=test) | ir.Loop(test=test) | ir.Op(op="not" | "?:", args=[test, *_]):
                return test is node
            case ir.Op(op="and" | "or"):
                return self.is_tested(user)
        return False
