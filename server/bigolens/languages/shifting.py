"""Moving a module's offsets after an edit, without a look at the functions before it."""

from collections.abc import Iterable

from bigolens import ir
from bigolens.languages.offsets import Spanned, spanned_in, spanned_in_module, variables_of


class Places:
    """Everything in a module that holds offsets, by the outermost function that it is in."""

    def __init__(
        self, module: ir.Module, functions: Iterable[ir.Function], known: dict[ir.Function, list[Spanned]]
    ) -> None:
        """`known` has what is inside the functions that have not changed."""
        values = _values_by_function(module)
        self.inside = {each: known.get(each) or _contents(each, values.get(each, [])) for each in functions}
        self.outside = spanned_in_module(module, but={item for items in self.inside.values() for item in items})
        """With those functions themselves."""

    def renew(self, function: ir.Function) -> None:
        self.inside[function] = _contents(function, _values_by_function(function.module).get(function, []))

    def shift(self, offset: int, growth: int, with_ends_there: bool) -> None:
        """For text that grew just before `offset`. What is inside a function around that place stays."""
        for function, items in self.inside.items():
            if function.start >= offset:
                shift_whole(items, growth)
        last_unmoved = offset - with_ends_there
        for item in self.outside:
            if item.start < offset and item.end > last_unmoved:
                item.end += growth
        shift_whole([item for item in self.outside if item.start >= offset], growth)


def shift_whole(items: list[Spanned], growth: int) -> None:
    function = ir.Function
    for item in items:
        item.start += growth
        item.end += growth
        if type(item) is function:
            item.name_start += growth
            item.name_end += growth


def _values_by_function(module: ir.Module) -> dict[ir.Function, list[ir.Node]]:
    found: dict[ir.Function, list[ir.Node]] = {}
    for variable in variables_of(module):
        for value, holder in variable.assignments:
            while holder.outer:
                holder = holder.outer
            found.setdefault(holder, []).append(value)
    return found


def _contents(function: ir.Function, values: list[ir.Node]) -> list[Spanned]:
    """Without the defaults that it has from its prototype."""
    defaults = [param.default for param in function.params if param.default and param.default.start > function.start]
    return [*spanned_in([*function.body, *defaults, *values]), *function.params]
