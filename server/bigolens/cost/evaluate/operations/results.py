"""What each operation gives back. Its `result` in the library data names a builder, or a kind."""

from __future__ import annotations

from bigolens.cost.domain import activity
from bigolens.cost.domain.values import Role, Value, origins_of
from bigolens.cost.evaluate.operations import costs, pipelines, scalars, sequences, table_results, tables, texts
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.library import COLLECTIONS

BUILDERS: dict[str, Builder] = {
    name: builder
    for module in (scalars, sequences, pipelines, table_results, texts)
    for name, builder in module.BUILDERS.items()
}
_RUN_OWN_CALLBACKS = ("mapped", "flattened", "fold", "generated")


def produce(call: LibraryCall) -> Value:
    """Record the call, pay for it and its callbacks, and build its result."""
    run, operation = call.run, call.operation
    run.note_operation(call.node, operation.name, call.first.kind)
    if operation.key and len(call.operands) > 1:
        activity.note_lookup(run, call.first, call.operands[1])
        run.summary.depends_on_caller = True
    costs.charge(call)
    if operation.callback and not operation.key and operation.result not in _RUN_OWN_CALLBACKS:
        for callback in call.callbacks:
            pipelines.each(call, callback, lambda _: None)
    result = build(call)
    if operation.layout and result.kind == "table":
        tables.lay_out(run, result, tables.Layout(operation.layout))
    if result.kind == "string" and result.role is Role.NEW:
        result.origins |= origins_of(call.operands)
    return result


def build(call: LibraryCall) -> Value:
    name = call.operation.result
    if name in BUILDERS:
        return BUILDERS[name](call)
    return sequences.sized(call, name) if name in COLLECTIONS else call.run.new(name or None)
