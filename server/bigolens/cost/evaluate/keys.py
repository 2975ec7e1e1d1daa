"""A collection or instance as a key: finding it in a set or map hashes it, or compares it at each level of a tree."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value
from bigolens.cost.evaluate import hidden_calls, records
from bigolens.cost.evaluate.operations import contents

_TREES = ("sorted_set", "sorted_map")


def look_up(run: Run, collection: Value, key: Value, node: ir.Node) -> None:
    if key.cls is None and key.kind not in run.library.keyed_by_contents:
        return
    first_charge = len(run.scope.charges)
    if key.cls is None:
        _go_through(run, key, node)
    elif collection.kind in _TREES:
        _call_if_costly(run, "order", node, key, key)
    else:
        hash_instance(run, key, node)
        _call_if_costly(run, "equals", node, key, key)
    # A text in a key counts as O(1), as it does where it is the key itself.
    made = run.scope.charges[first_charge:]
    run.scope.charges[first_charge:] = [one for one in made if not (one.operand and one.operand.kind == "string")]
    if collection.kind in _TREES:
        levels = run.symbols.bound(measures.size(run, collection)).log()
        for charge in run.scope.charges[first_charge:]:
            charge.bound *= levels


def _go_through(run: Run, key: Value, node: ir.Node) -> None:
    if not (key.is_unit_size or key.kind_is_guess or records.is_fixed_tuple(key)):
        run.charge("hash", node, "`{}` goes through every item of its key", node, contents.deep_size(run, key), key)


def hash_instance(run: Run, value: Value, node: ir.Node) -> None:
    if not _call_if_costly(run, "hash", node, value) and _goes_by_fields(run, value):
        records.go_through(run, value, node, "hash", "`{}` hashes every item in the fields")


def compare_instances(run: Run, left: Value, right: Value, node: ir.Node) -> None:
    if not _call_if_costly(run, "equals", node, left, right) and _goes_by_fields(run, left):
        records.go_through(run, left, node, "equals", "`{}` compares every item in the fields")


def _goes_by_fields(run: Run, value: Value) -> bool:
    return value.cls is not None and records.is_compared_by_fields(run, value.cls)


def _call_if_costly(run: Run, action: str, node: ir.Node, receiver: Value, *args: Value) -> bool:
    """Says whether the class has a method for the action."""
    methods = hidden_calls.methods_for(run, action, receiver, len(args))
    if not receiver.is_unit_size and hidden_calls.may_cost(run, methods):
        with hidden_calls.beside(run, node):
            hidden_calls.follow(run, action, node, receiver, *args)
    return bool(methods)
