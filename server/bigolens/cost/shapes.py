"""Carrying values between runs: what a field, a global or a callee's result is like."""

from __future__ import annotations

from collections.abc import Callable

from bigolens import ir
from bigolens.bounds.algebra import Bound, Size
from bigolens.bounds.exact import Poly, constant, symbol
from bigolens.bounds.notation import ELEMENT
from bigolens.cost import memory
from bigolens.cost.state import Run
from bigolens.cost.values import Shape, Value
from bigolens.library import COLLECTIONS, library_for

_LARGEST_SAMPLE = 25
"""Anything longer is more likely an alphabet than something written out to try a function on."""


def of_value(run: Run, value: Value, resolve: Callable[[Bound], Bound], depth: int = 2) -> Shape:
    def amount(poly: Poly) -> float | Bound:
        return resolve(run.symbols.bound(poly)) if poly.constant is None else poly.constant

    is_collection = value.kind in COLLECTIONS
    has_elements = is_collection and depth > 0 and value.element is not None
    size = amount(memory.first_size(run, value) if value.role in ("any", "view") else memory.size(run, value))
    return Shape(
        None if value.kind_is_guess else value.kind,
        value.cls,
        value.type,
        value.type_home,
        value.target,
        amount(memory.number(run, value)) if value.kind == "number" else None,
        size if is_collection else None,
        of_value(run, memory.element(run, value), resolve, depth - 1) if has_elements else None,
        value.is_memoised,
        value.is_piece and value.kind == "string",
    )


def of_variable(run: Run, variable: ir.Variable, values: list[Value], home: ir.Module) -> Shape:
    """What a variable is like, given the values that are assigned to it."""
    known = [value for value in values if value.literal is None or value.literal.value is not None]
    shapes = [of_value(run, value, run.symbols.resolve) for value in known]
    shape = next((one for one in shapes if one.kind or one.cls or one.target), Shape())
    kind, cls = run.summaries.meaning_of_type(home, variable.type) if variable.type else (None, None)
    if variable.type is not None and kind is not None:
        keeps_kind = shape.kind is not None and not run.frame.library.copies_values
        shape = shape._replace(kind=shape.kind if keeps_kind else kind, type=variable.type, type_home=home)
    shape = shape._replace(cls=shape.cls or cls)
    if shape.kind == "number":
        return shape._replace(is_constant=not variable.is_reassigned and _is_fixed(shape.number))
    is_filled = bool(shapes) and all(_is_fixed(one.size) and one.size != 0 for one in shapes)
    if not is_filled or (isinstance(shape.size, int | float) and shape.size > memory.LARGEST_ALPHABET):
        return shape
    is_rebound = variable.is_reassigned and (shape.kind == "string" or (len(values) > 1 and shape.kind != "array"))
    return shape._replace(is_constant=not is_rebound and not run.summaries.may_grow(home, variable.name, shape.kind))


def _is_fixed(amount: float | Bound | None) -> bool:
    return amount is not None and (not isinstance(amount, Bound) or amount.is_constant)


def _typed(value: Value, shape: Shape) -> Value:
    value.kind, value.cls, value.type, value.type_home, value.target = shape[:5]
    value.is_memoised = shape.is_memoised
    if shape.type is not None and shape.type_home is not None and shape.size is None:
        value.kind_is_guess = shape.type.name in library_for(shape.type_home.language).loose_types
    return value


def as_input(run: Run, shape: Shape, root: str, path: tuple[str, ...] = ()) -> Value:
    """A value of this shape that was there before the run began."""
    if shape.is_constant:
        value = as_new(run, shape._replace(element=None), lambda bound: bound, born=0)
        value.role, value.name = "constant", ".".join((root, *path))
        if (root, *path)[-1] in run.samples:
            _stand_for_input(run, value)
    else:
        value = _typed(memory.named(root, path), shape)
    if shape.element is not None:
        rows = shape.element
        is_small = isinstance(rows.size, int | float) and 0 < rows.size <= memory.LARGEST_ALPHABET
        fixed = (is_small or (_is_fixed(rows.size) and rows.kind in ("array", "tuple"))) and rows.kind != "string"
        is_table = shape.is_constant and (rows.kind != "number" or shape.kind in ("tuple", "list"))
        rows = rows._replace(is_constant=fixed or (is_table and rows.size != 0 and _is_fixed(rows.size or rows.number)))
        value.element = memory.among("any", 0, [as_input(run, rows, root, (*path, ELEMENT))])
    return value


def _stand_for_input(run: Run, value: Value) -> None:
    amount = value.number or value.size
    if amount is not None and 1 < (amount.constant or 0) <= _LARGEST_SAMPLE:
        run.estimate(f"`{value.name}` is fixed, but is taken to be a sample of the input")
        if value.kind == "number":
            value.number = symbol(Size("guess", value.name))
        else:
            value.size = symbol(Size("guess", f"len({value.name})"))


def as_new(run: Run, shape: Shape, substitute: Callable[[Bound], Bound], born: int) -> Value:
    def amount(known: float | Bound | None) -> Poly | None:
        if isinstance(known, Bound):
            return run.symbols.new(born, substitute(known)).poly
        return None if known is None else constant(known)

    value = _typed(Value("new", born), shape)
    value.is_piece = shape.is_piece
    value.number, value.size = amount(shape.number), amount(shape.size)
    if shape.element is not None:
        value.element = memory.among("any", born, [as_new(run, shape.element, substitute, born)])
    return value


def as_initialised(run: Run, shape: Shape, name: str, born: int) -> Value:
    """A field of an object that this run made, or a global of the program, before anything is assigned to it."""
    is_room = (isinstance(shape.size, Bound) and shape.size.sizes) or (shape.size and not shape.is_constant)
    if shape.is_constant or (is_room and shape.kind == "array") or shape.kind in (None, "object"):
        value = as_input(run, shape, name)
        value.born = born
        return value
    size = shape.size if isinstance(shape.size, int | float) else 0
    value = as_new(run, shape._replace(number=0, size=size, element=None), lambda bound: bound, born)
    value.name = name
    run.allocations.append(value)
    return value
