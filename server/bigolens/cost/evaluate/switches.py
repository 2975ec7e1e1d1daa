"""Branches that a constant or default argument switches off: `Graph()` copies no other graph."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.frames import Constants
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value


def constants_of(run: Run, function: ir.Function, arguments: dict[str, Value], node: ir.Node) -> Constants:
    """A literal counts only where the call spells it out or hands it on, since a field may have changed unseen."""
    if not isinstance(node, ir.Call | ir.New):
        return {}
    keywords = (node.keywords or {}) if isinstance(node, ir.Call) else {}
    written = [*node.args, *keywords.values()]
    may_give_more = any(isinstance(one, ir.Spread) for one in written)
    spelled = [run.frame.constants.get(one.id) if isinstance(one, ir.Name) else one for one in written]
    found = {}
    for param in function.params:
        if param.name not in arguments:
            if isinstance(param.default, ir.Const) and not may_give_more:
                found[param.name] = param.default
        elif (literal := arguments[param.name].literal) is not None and literal in spelled:
            found[param.name] = literal
    rebound = run.definitions.overview(function).assigned if found else set()
    return {name: literal for name, literal in found.items() if name not in rebound}


def decides_a_branch(run: Run, function: ir.Function, constants: Constants) -> bool:
    nodes = run.definitions.overview(function).nodes if constants else ()
    return any(outcome(node.test, constants) is not None for node in nodes if isinstance(node, ir.If))


def outcome(test: ir.Node, constants: Constants) -> bool | None:
    """None where the constants do not settle it."""
    match test:
        case ir.Name(id=name) if name in constants:
            return bool(constants[name].value)
        case ir.Op(op="not", args=[operand]):
            opposite = outcome(operand, constants)
            return None if opposite is None else not opposite
        case ir.Op(op="and" | "or" as op, args=operands):
            outcomes, decisive = {outcome(operand, constants) for operand in operands}, op == "or"
            return decisive if decisive in outcomes else None if None in outcomes else not decisive
        case ir.Op(op="==" | "!=" as op, args=[ir.Name(id=name), ir.Const(value=other)]) if name in constants:
            given = constants[name].value
            # The languages differ on whether 0 equals false or null.
            is_comparable = type(given) is type(other) or (None in (given, other) and 0 not in (given, other))
            return (given == other) == (op == "==") if is_comparable else None
    return None
