"""Telling a pointer to an instance from the instance. One value stands for both, so only the source can tell."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value


def is_pointer(run: Run, value: Value, source: ir.Node) -> bool:
    if not run.library.copies_values or value.cls is None:
        return False
    match source:
        case ir.Op(op="deref" | "address" as op):
            return op == "address"
        case ir.Name(id=ir.THIS):
            return True
        case ir.Name(id=name) if (written := _type_of_variable(run, name)) is not None:
            return is_pointer_type(run, written, run.module)
        case ir.Call() if (callee := run.summary.callees.get(source)) and callee.returns:
            return is_pointer_type(run, callee.returns, callee.module)
    return value.type_name == "*" or value is run.frames[0].this


def any_among(run: Run, values: list[Value], sources: list[ir.Node]) -> bool:
    return any(is_pointer(run, value, source) for value, source in zip(values, sources, strict=False))


def is_pointer_type(run: Run, written: ir.Type, home: ir.Module) -> bool:
    return run.definitions.spelled_out(home, written)[1].name in ("*", "[]")


def _type_of_variable(run: Run, name: str) -> ir.Type | None:
    """None where the type is left to be inferred."""
    if name not in run.frame.function.locals:
        return None
    written = run.overview.variable(name).type
    return written if written and run.definitions.meaning_of_type(run.module, written).kind else None
