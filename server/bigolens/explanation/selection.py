"""Widening selected text to what can be costed: whole functions, or whole statements of one block."""

from typing import NamedTuple

from bigolens import ir
from bigolens.facts.syntax import BLOCKS, holds

_WORK = (ir.Call, ir.Loop, ir.ForEach)


class Statements(NamedTuple):
    holder: ir.Function
    nodes: list[ir.Node]
    is_in_loop: bool = False

    def as_function(self) -> ir.Function:
        """One that sees the holder's variables as a closure does."""
        start, end = min(node.start for node in self.nodes), max(node.end for node in self.nodes)
        part = ir.Function("selection", "selection", start, end, start, start, self.holder.module, outer=self.holder)
        part.body, part.managers = self.nodes, self.holder.managers
        part.is_generator, part.has_syntax_error = self.holder.is_generator, self.holder.has_syntax_error
        return part


class Covered(NamedTuple):
    functions: list[ir.Function]
    statements: Statements | None = None


def widen(module: ir.Module, start: int, end: int) -> Covered:
    """Text in a function that touches none of its statements, such as a comment, stands for the function."""
    text = module.source[start:end]
    chosen = ir.Node(start + len(text) - len(text.lstrip()), start + len(text.rstrip()))
    if chosen.start >= chosen.end:
        chosen = ir.Node(start, start)
    around = [function for function in module.functions if holds(_extent(function), chosen)]
    if not around:
        return _at_top_level(module, chosen)
    holder = max(around, key=lambda function: function.start)
    statements = None if _touches_head(holder, chosen) else _narrowest(Statements(holder, holder.body), chosen)
    if statements is None or statements.nodes == holder.body:
        return Covered([holder])
    return Covered([], statements)


def _at_top_level(module: ir.Module, chosen: ir.Node) -> Covered:
    touched = [function for function in module.functions if _overlap(_extent(function), chosen)]
    functions = [one for one in touched if not any(other is not one and holds(other, one) for other in touched)]
    statements = _narrowest(Statements(module.top_level, module.top_level.body), chosen)
    if statements and functions and not any(isinstance(node, _WORK) for node in ir.walk(statements.nodes)):
        # Between functions, imports and constants are not what the user is asking about.
        statements = None
    return Covered(functions, statements)


def _extent(function: ir.Function) -> ir.Node:
    """With its decorators, whose nodes start after the `@`."""
    return ir.Node(min([function.start, *(node.start - 1 for node in function.decorators)]), function.end)


def _overlap(one: ir.Node, other: ir.Node) -> bool:
    return one.start < other.end and other.start < one.end


def _touches_head(function: ir.Function, chosen: ir.Node) -> bool:
    return chosen.start < max([function.name_end, *(param.end for param in function.params)])


def _narrowest(block: Statements, chosen: ir.Node) -> Statements | None:
    """The touched statements of the innermost block that holds all that is touched."""
    touched = [node for node in block.nodes if _overlap(node, chosen)]
    if not touched:
        return None
    if len(touched) == 1 and (inner := _inside(block, touched[0], chosen)):
        return inner
    # A `for` loop's initialiser is a statement of its own inside the loop's text, and neither goes without the other.
    whole = ir.Node(min(node.start for node in touched), max(node.end for node in touched))
    return block._replace(nodes=[node for node in block.nodes if _overlap(node, whole)])


def _inside(block: Statements, statement: ir.Node, chosen: ir.Node) -> Statements | None:
    """None if the selection takes in the statement's head, or several of its blocks."""
    if chosen.start <= statement.start:
        return None
    is_in_loop = block.is_in_loop or isinstance(statement, ir.Loop | ir.ForEach)
    blocks = [getattr(statement, name) for name in BLOCKS.get(type(statement), ())]
    blocks += statement.handlers if isinstance(statement, ir.Try) else []
    inner = [Statements(block.holder, nodes, is_in_loop) for nodes in blocks]
    head = [node for node in statement.children() if not any(node in nodes for nodes in blocks)]
    if any(_overlap(node, chosen) for node in head):
        closures = (node.function for node in ir.walk(head) if isinstance(node, ir.Lambda))
        around = (one for one in closures if holds(one, chosen) and not _touches_head(one, chosen))
        inner = [Statements(one, one.body, is_in_loop) for one in around]
    found = [narrow for one in inner if (narrow := _narrowest(one, chosen))]
    return found[0] if len(found) == 1 else None
