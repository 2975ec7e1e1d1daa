"""What a library operation runs of the user's code, or goes through, to print, hash or compare its operands."""

from __future__ import annotations

from bigolens.cost.domain import elements
from bigolens.cost.domain.values import Value
from bigolens.cost.evaluate import hidden_calls, keys, loops
from bigolens.cost.evaluate.operations import costs
from bigolens.cost.evaluate.operations.library_call import LibraryCall
from bigolens.library import COLLECTIONS, HASHED

_WRITES_OPERANDS = frozenset(("print", "format", "append_text"))
_ORDERS_ITEMS = frozenset(("min", "max", "heapify", "heap_push", "heap_pop", "heap_replace", "bisect"))


def prepare(call: LibraryCall) -> None:
    """Pays for that work, and puts its text in place of each instance that is written out."""
    run, operation, first = call.run, call.operation, call.first
    if operation.name in _WRITES_OPERANDS:
        call.operands[:] = [hidden_calls.text(run, one, call.node) for one in call.operands]
    elif operation.name == "hash":
        for one in call.operands:
            keys.hash_instance(run, one, call.node)
    elif operation.name == "equals" and first.cls is not None:
        keys.compare_instances(run, first, call.operands[-1], call.node)
    elif operation.key and len(call.operands) > 1 and first.kind in HASHED:
        keys.look_up(run, first, call.operands[1], call.node)
    elif operation.key and len(call.operands) > 1 and call.operands[1].cls is not None:
        _for_each_step(call, "equals", call.operands[1])
    elif (operation.compares or operation.name in _ORDERS_ITEMS) and not call.callbacks:
        _order(call)


def _order(call: LibraryCall) -> None:
    first = call.first
    has_known_items = first.element is not None or first.declared is not None
    if first.kind in COLLECTIONS and has_known_items and elements.element(call.run, first).cls is not None:
        _for_each_step(call, "order", elements.view(call.run, first))


def _for_each_step(call: LibraryCall, action: str, compared: Value) -> None:
    """Each step of a search or a sort compares an item."""
    run = call.run
    if not hidden_calls.may_cost(run, hidden_calls.methods_for(run, action, compared, 1)):
        return
    steps = costs.amount(run, costs.time_of(run, call.operation, call.first), call.operands)

    def compare(item: Value) -> None:
        hidden_calls.follow(run, action, call.node, compared, item)

    with hidden_calls.beside(run, call.node):
        loops.over(run, call.node, call.subject, call.first, frozenset(), compare, times=steps)
