"""An array whose class is out of sight, known by how its methods are used with the positions of loops."""

from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.terms import Term, is_position, linear, mentions


def hidden_roles(facts: Facts) -> dict[str, str]:
    """`element`, `compare`, `swap` or `store` for each such method: items must be both compared and moved."""
    calls = [call for call in facts.calls if call.loop and call.arguments and is_position(call.arguments[0])]
    moves = [call for call in calls if call.is_unseen_effect and len(call.arguments) > 1]
    roles: dict[str, str] = {}
    for probe in calls if moves else ():
        if probe.callee or probe.is_unseen_effect or not (role := _probing_role(probe, facts)):
            continue
        probed = {variable for call in calls if call.name == probe.name for variable in _variables(call)}
        for move in moves:
            if move.receiver == probe.receiver and _variables(move) & probed:
                if is_position(move.arguments[1]):
                    roles |= {probe.name: role, move.name: "swap"}
                elif move.arguments[1][:2] == probe.target[:2]:
                    roles |= {probe.name: role, move.name: "store"}
    return roles


def _probing_role(call: Event, facts: Facts) -> str | None:
    if not all(map(is_position, call.arguments)) or _variables(call).isdisjoint(facts.steps):
        return None
    if len(call.arguments) == 1:
        is_ordered = any(mentions(item, call.target) and other[0] != "const" for item, other in facts.compared)
        return "element" if is_ordered and call.receiver else None
    is_asked = call.name == "compare" or any(mentions(test.target, call.target) for test in facts.tests)
    are_indices = all(variable in facts.assigned or variable in facts.params for variable in _variables(call))
    return "compare" if len(call.arguments) == 2 and is_asked and are_indices and not _is_indexed(call, facts) else None


def _is_indexed(call: Event, facts: Facts) -> bool:
    """Positions that also index a visible array belong to that one."""
    return any(part[2] in call.arguments for part in facts.subscripts)


def _variables(call: Event) -> set[Term]:
    return {variable for argument in call.arguments[:2] if is_position(argument) for variable in linear(argument)[1]}
