"""An array whose class is out of sight, known by how its methods are used with the positions of loops."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from bigolens.algorithms.events.arithmetic import addends, is_position
from bigolens.algorithms.events.queries import any_mentions, mentions
from bigolens.algorithms.events.terms import Call, Const, Term
from bigolens.algorithms.events.trace import CallEvent, Trace
from bigolens.facts import roles


class Access(Enum):
    READ = auto()  # array.f(i)
    COMPARE = auto()  # array.f(i, j)
    SWAP = auto()  # array.f(i, j)
    STORE = auto()  # array.f(i, item)


class ArrayMethod(NamedTuple):
    access: Access
    is_array_given: bool
    """Whether the array is the first argument rather than the receiver."""


def array_methods(trace: Trace) -> dict[str, ArrayMethod]:
    """Such methods by name. Items must be both probed, by reading or comparing, and moved."""
    calls = [call for call in trace.calls if call.loop and not call.callee and call.arguments]
    moves = [call for call in calls if call.is_unseen_effect and len(call.arguments) > 1]
    if not moves:
        return {}
    found: dict[str, ArrayMethod] = {}
    for probe in calls:
        is_given = len(probe.arguments) == 3 and not trace.varies(probe.arguments[0])
        probing = _probing(probe, _positions(probe, is_given), trace)
        if not probing or _acts_on_every_pair(probe, _positions(probe, is_given), moves, trace):
            continue
        probed = _variables(each for call in calls if call.name == probe.name for each in _positions(call, is_given))
        for move in moves:
            if moving := _moving(move, probe, is_given, probed):
                found[probe.name] = ArrayMethod(probing, is_given)
                found[move.name] = ArrayMethod(moving, is_given)
    return found


def _positions(call: CallEvent, is_array_given: bool) -> tuple[Term, ...]:
    return call.arguments[1:] if is_array_given else call.arguments


def _probing(call: CallEvent, positions: tuple[Term, ...], trace: Trace) -> Access | None:
    variables = _variables(positions)
    if call.is_unseen_effect or not all(map(is_position, positions)) or variables.isdisjoint(trace.steps):
        return None
    if len(positions) == 1:
        is_ordered = any(mentions(item, call.target) and type(other) is not Const for item, other in trace.compared)
        return Access.READ if is_ordered and call.receiver else None
    is_asked = call.name in roles.COMPARATOR or any_mentions(trace.tested, call.target)
    are_own = all(variable in trace.assigned or variable in trace.params for variable in variables)
    # Positions that also index a visible array belong to that one.
    are_taken = any(item.index in positions for item in trace.subscripts)
    return Access.COMPARE if len(positions) == 2 and is_asked and are_own and not are_taken else None


def _acts_on_every_pair(probe: CallEvent, positions: tuple[Term, ...], moves: list[CallEvent], trace: Trace) -> bool:
    """Asking about each pair and acting on that very pair is more often a graph or a grid than a sort."""
    is_every_pair = len(_variables(positions) & trace.steps.keys()) == 2 and probe.name not in roles.COMPARATOR
    return is_every_pair and all(set(move.arguments) == set(probe.arguments) for move in moves)


def _moving(move: CallEvent, probe: CallEvent, is_array_given: bool, probed: set[Term]) -> Access | None:
    if move.receiver != probe.receiver or (is_array_given and move.arguments[0] != probe.arguments[0]):
        return None
    match _positions(move, is_array_given):
        case [first, second, *_] if is_position(first) and _variables((first, second)) & probed:
            if is_position(second):
                return Access.SWAP
            if type(second) is Call and second.callee == probe.name:
                return Access.STORE
    return None


def _variables(arguments: Iterable[Term]) -> set[Term]:
    return {variable for argument in arguments if is_position(argument) for variable in addends(argument)}
