"""Reading and writing a member that may be a property."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Value
from bigolens.cost.evaluate import hidden_calls, names


def read(run: Run, owner: Value, name: str, node: ir.Node) -> Value:
    if _is_missing(run, owner, name):
        spelled = run.evaluate(ir.Const(node.start, node.end, name))
        with hidden_calls.beside(run, node):
            hidden_calls.follow(run, "missing field", node, owner, spelled)
    value = names.attribute(run, owner, name)
    is_computed = isinstance(value.target, list) and any(one.is_property for one in value.target)
    return run.call(value, CallSite(node, [])) if is_computed else value


def _is_missing(run: Run, owner: Value, name: str) -> bool:
    """Whether a method that may cost something stands in for the member."""
    if owner.cls is None or owner is run.frame.this:
        return False
    stand_ins = hidden_calls.methods_for(run, "missing field", owner, 1)
    if not stand_ins or run.definitions.field(owner.cls, name) or run.definitions.methods(owner.cls, name):
        return False
    return hidden_calls.may_cost(run, stand_ins)


def call_setter(run: Run, owner: Value, target: ir.Attr, value: Value) -> bool:
    """Says whether there is one."""
    methods = run.definitions.methods(owner.cls, target.name) if owner.cls is not None else []
    if setters := [one for one in methods if one.is_setter]:
        hidden_calls.call(run, setters, target, owner, value)
    return bool(setters)
