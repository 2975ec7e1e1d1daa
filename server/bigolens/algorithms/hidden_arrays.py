"""An array whose class is out of sight, known by how its methods are used with the positions of loops."""

from collections.abc import Iterable

from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.terms import Term, is_position, linear, mentions


def hidden_roles(facts: Facts) -> dict[str, str]:
    """`element`, `compare`, `swap` or `store` for each such method: items must be both compared and moved.

    ` given` follows the role where the array is the first argument rather than the receiver.
    """
    calls = [call for call in facts.calls if call.loop and not call.callee and call.arguments]
    moves = [call for call in calls if call.is_unseen_effect and len(call.arguments) > 1]
    roles: dict[str, str] = {}
    for probe in calls if moves else ():
        skipped = int(len(probe.arguments) == 3 and not facts.varies(probe.arguments[0]))
        if probe.is_unseen_effect or not (role := _probing_role(probe, probe.arguments[skipped:], facts)):
            continue
        # Asking about each pair and acting on that very pair is more often a graph or a grid than a sort.
        is_every_pair = len(_variables(probe.arguments[skipped:]) & facts.steps.keys()) == 2 and probe.name != "compare"
        if is_every_pair and all(set(move.arguments) == set(probe.arguments) for move in moves):
            continue
        probed = _variables(each for call in calls if call.name == probe.name for each in call.arguments[skipped:])
        for move in moves:
            is_same_array = (move.receiver, move.arguments[:skipped]) == (probe.receiver, probe.arguments[:skipped])
            match move.arguments[skipped:]:
                case [first, second, *_] if (
                    is_same_array and is_position(first) and _variables((first, second)) & probed
                ):
                    if is_position(second) or second[:2] == probe.target[:2]:
                        roles[probe.name] = role + " given" * skipped
                        roles[move.name] = ("swap" if is_position(second) else "store") + " given" * skipped
    return roles


def _probing_role(call: Event, positions: Term, facts: Facts) -> str | None:
    variables = _variables(positions)
    if not all(map(is_position, positions)) or variables.isdisjoint(facts.steps):
        return None
    if len(positions) == 1:
        is_ordered = any(mentions(item, call.target) and other[0] != "const" for item, other in facts.compared)
        return "element" if is_ordered and call.receiver else None
    is_asked = call.name == "compare" or any(mentions(test.target, call.target) for test in facts.tests)
    are_own = all(variable in facts.assigned or variable in facts.params for variable in variables)
    # Positions that also index a visible array belong to that one.
    are_taken = any(part[2] in positions for part in facts.subscripts)
    return "compare" if len(positions) == 2 and is_asked and are_own and not are_taken else None


def _variables(arguments: Iterable[Term]) -> set[Term]:
    return {variable for argument in arguments if is_position(argument) for variable in linear(argument)[1]}
