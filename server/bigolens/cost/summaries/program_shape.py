"""The program's own shape is constant: an object's attributes, a class's bases, methods and type arguments."""

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size
from bigolens.library import library_for


def measures_shape(function: ir.Function, size: Size) -> bool:
    if size.measure is Measure.GUESS:
        return False
    names = library_for(function.module.language).names
    declared = next((param.type for param in function.params if param.name == size.root), None)
    if declared is not None and declared.name in names.shape_types:
        return True
    # The values of an object's attributes are data again.
    if size.path:
        return size.path[-1].removesuffix("()") in names.shape_members
    called, is_call, _ = size.root.partition("(")
    return bool(is_call) and called.rpartition(".")[2] in names.shape_members
