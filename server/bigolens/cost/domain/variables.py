"""Reading variables and fields, and giving values their declared types."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Scope
from bigolens.cost.domain.values import Cell, Role, Value, combined, named
from bigolens.cost.summary import DeclaredType
from bigolens.library import COLLECTIONS, library_for


def read(run: Run, cell: Cell, scope: Scope | None = None) -> Value:
    """What a cell holds. One that a loop may change gets a head at its first read in that loop."""
    scope = scope or run.scope
    value: Value | None = scope.state.get(cell)
    if value is not None:
        return value
    if scope.parent is None or cell.born >= scope.born:
        if cell.initial is None:
            cell.initial = cell.make() if cell.make else named(cell.name)
        return cell.initial
    if (value := scope.heads.get(cell)) is not None:
        return value
    entry = read(run, cell, scope.parent)
    is_shared_number = cell.is_field and entry.kind == "number" and entry.role is not Role.CONSTANT
    if entry.referent is None and (cell.name in scope.assigned or is_shared_number):
        scope.heads[cell] = head(scope, entry)
        return scope.heads[cell]
    return entry


def is_set(run: Run, cell: Cell) -> bool:
    scope: Scope | None = run.scope
    while scope is not None and cell not in scope.state:
        scope = scope.parent
    return scope is not None or cell.initial is not None or cell.is_field


def head(scope: Scope, entry: Value) -> Value:
    value = combined(Role.HEAD, scope.born, [entry])
    value.scope, value.is_unit_size = scope, entry.is_unit_size
    return value


def apply_type(run: Run, value: Value, written: ir.Type | None, home: ir.Module) -> Value:
    if written is None or (value.kind is not None and value.declared is not None):
        return value
    home, written = run.definitions.spelled_out(home, written)
    kind, cls = run.definitions.meaning_of_type(home, written)
    if cls is not None:
        value.cls = value.cls or cls
    if kind is not None:
        if value.kind is None or value.kind_is_guess:
            value.kind, value.kind_is_guess = kind, is_loose(written, home)
        value.declared = DeclaredType(written, home)
    return value


def settle_pointer(run: Run, pointer: Value) -> None:
    """A pointer to a container that is used without a subscript stands for that one container, not for an array."""
    declared = pointer.declared
    if pointer.kind == "array" and declared is not None and declared.written.name == "*" and declared.written.args:
        pointee = declared.written.args[0]
        if run.definitions.meaning_of_type(declared.home, pointee).kind in COLLECTIONS - {"array"}:
            pointer.kind = pointer.declared = pointer.element = None
            apply_type(run, pointer, pointee, declared.home)


def apply_result_type(run: Run, value: Value, function: ir.Function) -> Value:
    return apply_type(run, value, function.returns, function.module)


def is_loose(written: ir.Type, home: ir.Module) -> bool:
    """Whether a type admits several kinds, so that its kind is only the likeliest."""
    return written.name in library_for(home.language).names.loose_types
