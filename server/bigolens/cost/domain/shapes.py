"""Passing values between runs: what a field, a global or a callee's result is like."""

from __future__ import annotations

from collections.abc import Callable

from bigolens import ir
from bigolens.bounds.algebra import Bound
from bigolens.bounds.exact import Poly, constant
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.domain import elements, measures, variables
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Referent, Role, Value, combined, named
from bigolens.cost.summary import DeclaredType, Shape
from bigolens.library import COLLECTIONS, FIXED_LENGTH


def of_value(run: Run, value: Value, resolve: Callable[[Bound], Bound], depth: int = 2) -> Shape:
    def amount(poly: Poly) -> float | Bound:
        return resolve(run.symbols.bound(poly)) if poly.constant is None else poly.constant

    is_collection = value.kind in COLLECTIONS
    has_elements = is_collection and depth > 0 and value.element is not None
    size = amount(measures.first_size(run, value) if value.role in (Role.ANY, Role.VIEW) else measures.size(run, value))
    return Shape(
        kind=None if value.kind_is_guess else value.kind,
        cls=value.cls,
        declared=value.declared,
        target=value.target,
        number=amount(measures.number(run, value)) if value.kind == "number" else None,
        size=size if is_collection else None,
        element=of_value(run, elements.element(run, value), resolve, depth - 1) if has_elements else None,
        is_memoised=value.is_memoised,
        is_unit_size=value.is_unit_size and value.kind == "string",
    )


def of_variable(run: Run, variable: ir.Variable, values: list[Value], home: ir.Module) -> Shape:
    """What a variable is like, given the values that are assigned to it."""
    assigned = [of_value(run, value, run.symbols.resolve) for value in values if not value.is_null]
    shape = next((one for one in assigned if one.kind or one.cls or one.target), Shape())
    if variable.type is not None:
        home_of_type, written = run.definitions.spelled_out(home, variable.type)
        shape = _with_declared_type(run, shape, DeclaredType(written, home_of_type))
    if shape.kind == "number":
        return shape._replace(is_constant=not variable.is_reassigned and _is_fixed(shape.number))
    is_table = bool(assigned) and all(_is_fixed(one.size) and one.size != 0 for one in assigned)
    if not is_table or (isinstance(shape.size, int | float) and shape.size > measures.LARGEST_ALPHABET):
        return shape
    is_rebound = variable.is_reassigned and (shape.kind == "string" or (len(values) > 1 and shape.kind != "array"))
    return shape._replace(is_constant=not is_rebound and not run.definitions.may_grow(home, variable.name, shape.kind))


def _with_declared_type(run: Run, shape: Shape, declared: DeclaredType) -> Shape:
    kind, cls = run.definitions.meaning_of_type(declared.home, declared.written)
    if kind is not None:
        keeps_kind = shape.kind is not None and not run.library.copies_values
        shape = shape._replace(kind=shape.kind if keeps_kind else kind, declared=declared)
    return shape._replace(cls=shape.cls or cls)


def _is_fixed(amount: float | Bound | None) -> bool:
    return amount is not None and (not isinstance(amount, Bound) or amount.is_constant)


def _typed(value: Value, shape: Shape) -> Value:
    value.kind, value.cls, value.declared, value.is_memoised = shape.kind, shape.cls, shape.declared, shape.is_memoised
    if shape.target is not None:
        value.referent = Referent(shape.target)
    if shape.declared is not None and shape.size is None:
        value.kind_is_guess = variables.is_loose(*shape.declared)
    return value


def as_input(run: Run, shape: Shape, root: str, path: tuple[str, ...] = ()) -> Value:
    """A value of this shape that was there before the run began."""
    if shape.is_constant:
        value = as_new(run, shape._replace(element=None), born=0)
        value.role, value.name = Role.CONSTANT, ".".join((root, *path))
        run.policy.note_constant(run, value, path[-1] if path else root)
    else:
        value = _typed(named(root, path), shape)
    if (element := shape.element or _growable_rows(run, shape)) is not None:
        rows = element._replace(is_constant=_has_constant_rows(shape, element))
        value.element = combined(Role.ANY, 0, [as_input(run, rows, root, (*path, ELEMENT))])
    return value


def _growable_rows(run: Run, shape: Shape) -> Shape | None:
    """A fixed table of lists, sets or records is constant, but they are not."""
    if not shape.is_constant or shape.kind != "array" or shape.declared is None or not shape.declared.written.args:
        return None
    rows = _with_declared_type(run, Shape(), shape.declared._replace(written=shape.declared.written.args[0]))
    return rows if rows.cls or (rows.kind in COLLECTIONS and rows.kind not in FIXED_LENGTH) else None


def _has_constant_rows(shape: Shape, rows: Shape) -> bool:
    is_small = isinstance(rows.size, int | float) and 0 < rows.size <= measures.LARGEST_ALPHABET
    if (is_small or (_is_fixed(rows.size) and rows.kind in ("array", "tuple"))) and rows.kind != "string":
        return True
    is_table = shape.is_constant and (rows.kind != "number" or shape.kind in ("tuple", "list"))
    return is_table and rows.size != 0 and _is_fixed(rows.size or rows.number)


def as_new(run: Run, shape: Shape, born: int, substitute: Callable[[Bound], Bound] | None = None) -> Value:
    """`substitute` puts this run's sizes in place of those of the run that made the shape."""

    def amount(known: float | Bound | None) -> Poly | None:
        if isinstance(known, Bound):
            return run.symbols.new(born, substitute(known) if substitute else known).poly
        return None if known is None else constant(known)

    value = _typed(Value(Role.NEW, born), shape)
    value.is_unit_size = shape.is_unit_size
    value.number, value.size = amount(shape.number), amount(shape.size)
    if shape.element is not None:
        value.element = combined(Role.ANY, born, [as_new(run, shape.element, born, substitute)])
    return value


def as_initialised(run: Run, shape: Shape, name: str, born: int) -> Value:
    """A field of an object that this run made, or a global of the program, before anything is assigned to it."""
    is_room_for_input = shape.kind == "array" and bool(shape.size)
    is_as_long_as_input = isinstance(shape.size, Bound) and shape.size.sizes and shape.kind == "iterator"
    if shape.is_constant or is_room_for_input or is_as_long_as_input or shape.kind in (None, "object"):
        value = as_input(run, shape, name)
        value.born = born
        return value
    size = shape.size if isinstance(shape.size, int | float) else 0
    value = as_new(run, shape._replace(number=0, size=size, element=None), born)
    value.name = name
    run.heap.allocations.append(value)
    return value
