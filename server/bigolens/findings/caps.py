"""Constant limits that the code shows and the cost analysis does not carry."""

from bigolens import ir
from bigolens.facts.syntax import COMPARISONS, holds, path_of
from bigolens.findings.code import FunctionCode


def is_unpacked(code: FunctionCode, collection: ir.Node | None, before: ir.Node) -> bool:
    """After `x, y = pair` it has two items, where any other number would have been an error."""
    if collection is None or not code.library.unpacks_exactly:
        return False
    source = code.source_of(collection)
    uses = code.mentions(source)
    for use in uses:
        match code.parents.get(use):
            case ir.Assign(target=ir.Literal(items=names)) as unpacking if code.precedes(unpacking, before):
                later = (one for one in uses if one is not use and one.start >= unpacking.start)
                is_altered = any(code.changes(one) or code.assignment_to(one) for one in later)
                if not is_altered and not any(isinstance(name, ir.Spread) for name in names):
                    return True
    return False


def crosses_fixed_window(code: FunctionCode, loop: ir.Node) -> bool:
    """Whether a counter runs to a limit a constant away, as from `n - 1` to `n - 12`, which may be clamped."""
    if not isinstance(loop, ir.Loop):
        return False
    exits = [one.test for one in loop.body if isinstance(one, ir.If) and one.then and _leaves(one.then[-1])]
    tests = [one.args for one in (loop.test, *exits) if isinstance(one, ir.Op) and one.op in COMPARISONS]
    return any(_is_window(code, loop, *ends) or _is_window(code, loop, *reversed(ends)) for ends in tests)


def _leaves(statement: ir.Node) -> bool:
    return isinstance(statement, ir.Return) or (isinstance(statement, ir.Jump) and statement.breaks)


def _is_window(code: FunctionCode, loop: ir.Loop, counter: ir.Node, limit: ir.Node) -> bool:
    if not code.is_local(counter) or not code.is_local(limit):
        return False
    # What happens to the counter afterwards does not matter, where it starts anew just before the loop.
    moves = [one for one in code.definitions(counter) if one.start < loop.end]
    if not moves or moves[0] not in (code.block_of(loop) or ()):
        return False
    match moves, code.definitions(limit):
        case (
            [ir.Assign(op=None, value=ir.Node() as start), ir.Assign(op="+" | "-", value=ir.Const()) as step],
            [ir.Assign(op=None, value=ir.Node() as end), *clamps],
        ):
            base = _base(code, start)
            is_steady = code.is_local(base) and len(code.definitions(base)) + bool(code.parameter(base)) == 1
            is_near = is_steady and path_of(base) == path_of(_base(code, end))
            is_stepped = code.statement_of(step) in loop.body or step in loop.update
            return is_near and is_stepped and all(_narrows(code, one, step) and not holds(loop, one) for one in clamps)
    return False


def _base(code: FunctionCode, value: ir.Node) -> ir.Node:
    """`n` from `n - 12`."""
    match value:
        case ir.Op(op="+" | "-", args=[base, offset]) if code.is_fixed(offset):
            return base
    return value


def _narrows(code: FunctionCode, clamp: ir.Assign | ir.ForEach, step: ir.Assign) -> bool:
    """`if (low < 0) low = 0` only brings the limit nearer to a counter that falls."""
    match code.parents.get(clamp), clamp:
        case ir.If(test=ir.Op(op=op, args=[tested, edge]), otherwise=[]), ir.Assign(op=None, value=ir.Node() as value):
            is_clamp = path_of(tested) == path_of(clamp.target) and code.text(edge) == code.text(value)
            return is_clamp and op in (("<", "<=") if step.op == "-" else (">", ">="))
    return False
