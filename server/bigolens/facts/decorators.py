"""What a decorator of the user's own puts in place of a function, by the form of its text."""

from typing import NamedTuple

from bigolens import ir
from bigolens.facts.syntax import last_name, statements


class Wrapping(NamedTuple):
    decorator: ir.Function
    """It takes the decorated function."""
    wrapper: ir.Function | None
    """None where the decorator gives the function back."""


def wrapping_by(function: ir.Function, has_arguments: bool) -> Wrapping | None:
    """With arguments, `function` makes the decorator. None where its text does not show what it gives."""
    decorator = _returned_closure(function) if has_arguments else function
    if decorator is None or not decorator.params:
        return None
    if all(last_name(one) == decorator.params[0].name for one in _results(decorator)):
        return Wrapping(decorator, None)
    wrapper = _returned_closure(decorator)
    return Wrapping(decorator, wrapper) if wrapper else None


def _results(function: ir.Function) -> list[ir.Node]:
    returns = (one for one in statements(function.body) if isinstance(one, ir.Return) and not one.raises)
    return [one.value for one in returns if one.value is not None]


def _returned_closure(function: ir.Function) -> ir.Function | None:
    """Also one that is handed through a call, as in `return update_wrapper(wrapper, function)`."""
    closures = [one.function for one in ir.walk(function.body) if isinstance(one, ir.Lambda)]
    named = {one.name: one for one in closures}
    for result in reversed(_results(function)):
        for node in result.args[:1] if isinstance(result, ir.Call) else [result]:
            if isinstance(node, ir.Lambda):
                return node.function
            if isinstance(node, ir.Name) and node.id in named:
                return named[node.id]
    return None


def rebindings(body: list[ir.Node]) -> dict[str, list[ir.Node]]:
    """The decorators that are applied by hand, as in `f = cache(f)`, for each name. The outermost comes first."""
    found: dict[str, list[ir.Node]] = {}
    for statement in body:
        match statement:
            case ir.Assign(target=ir.Name(id=name), value=ir.Call(callee=decorator, args=[ir.Name(id=given), *_])):
                if given == name:
                    found.setdefault(name, []).insert(0, decorator)
    return found
